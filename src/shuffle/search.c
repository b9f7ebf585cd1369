// The branch-and-bound search: remembers goals, orders the strategies, and prices their candidates.
#include "shuffle/search.h"

// As a shuffle's search uses up its steps, strategies drop out. In the end only those that completeness rests on
// are left, and they stop at their first success.
enum { GUESSING = 250, REFINING = 1000, ESSENTIAL = UINT16_MAX, MAX_DEPTH = 12 };

// With a table to fall back on, a long search has less to gain.
enum { STEP_WITH_TABLES = 16 };

// From this cost on, a plan gives way only to a shorter one.
enum { LONG_PLAN = 4 * INSTRUCTION - 4 };

// Failure under a higher limit says only that the search was cut short.
enum { HIGHEST_TRUSTED_LIMIT = 64 * INSTRUCTION };

// Tie-breakers: a step that must wait for another; an operand read twice, which cannot stay in memory; a source
// destroyed, which may be needed later; and a result away from the first source, where a returned value belongs.
enum { WAITING_COST = 1, DOUBLED_COST = 1, DESTROYING_COST = 1, MISPLACED_COST = 1 };

typedef struct {
    void (*run)(Search *search);
    uint32_t least_instructions;
    uint32_t steps; // it is tried until the search has taken this many
} Strategy;

// The earlier ones tend to find tight bounds quickly.
static const Strategy strategies[] = {
    {end_with_separating_move, 2, REFINING}, {gather_then_permute, 2, REFINING}, {cross_blocks, 2, REFINING},
    {lower_upper_blocks, 0, ESSENTIAL},      {cross_word_halves, 2, ESSENTIAL},  {widen_bytes, 2, ESSENTIAL},
    {end_with_blend, 2, ESSENTIAL},          {end_with_pack, 2, ESSENTIAL},      {end_with_join, 0, ESSENTIAL},
    {move_then_pick, 2, GUESSING},           {end_with_any_move, 2, GUESSING},
};

static void begin_search(Search *search, ShufflePlanner *planner, const ByteMask *mask, uint32_t limit) {
    if (planner->steps < REFINING) planner->steps += planner->has_byte_table ? STEP_WITH_TABLES : 1;
    search->planner = planner;
    search->limit = limit;
    goal_init(&search->goal, mask);
    const uint32_t least = search->goal.width;
    const uint32_t greatest = max_u32(max_u32(least, search->goal.read_width), planner->block_bytes);
    search->narrowest = &planner->options[least / 16];
    search->widest = &planner->options[greatest / 16];
    for (Options *options = search->narrowest; options <= search->widest; options++)
        if (!options->is_ready) planner_list_options(planner, options);
}

static const Recipe *end_search(const Search *search, uint32_t limit) {
    if (search->limit == limit) return NULL;
    Recipe *recipe = ARENA_NEW(search->planner->arena, Recipe, 1);
    *recipe = search->best;
    return recipe;
}

static void run_strategies(Search *search) {
    ShufflePlanner *planner = search->planner;
    const uint32_t first_limit = search->limit;
    match_one_move(search);
    if (search->limit <= 2 * planner->cheapest + INSTRUCTION / 2) return;
    search->unit = goal_unit(&search->goal);
    planner->depth++;
    for (const Strategy *strategy = strategies; strategy < strategies + COUNT_OF(strategies); strategy++) {
        const uint32_t steps = planner->depth > MAX_DEPTH ? REFINING : planner->depth == 1 ? 0 : planner->steps;
        if (steps >= REFINING && (search->limit < first_limit || first_limit < HIGHEST_TRUSTED_LIMIT)) break;
        if (steps < strategy->steps && is_worth(search, strategy->least_instructions)) strategy->run(search);
    }
    planner->depth--;
}

static uint32_t memo_number(ShufflePlanner *planner, const ByteMask *mask) {
    const uint32_t id = intern(&planner->goals, planner->arena, mask, sizeof *mask);
    if (id == planner->memos.count) ARRAY_PUSH(planner->arena, planner->memos, (Memo){0});
    return id;
}

static const Recipe *solve_fully(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit) {
    const uint32_t id = memo_number(planner, mask);
    const Memo memo = planner->memos.items[id];
    if (memo.best) return memo.best->cost < limit ? memo.best : NULL;
    if (memo.is_open || limit <= memo.nothing_below) return NULL;
    if (planner->depth == 0) planner->steps = 0;

    planner->memos.items[id].is_open = true;
    Search search;
    begin_search(&search, planner, mask, limit);
    run_strategies(&search);
    const Recipe *best = end_search(&search, limit);
    planner->memos.items[id] = (Memo){best, min_u32(limit, HIGHEST_TRUSTED_LIMIT), false};
    return best;
}

static const Recipe *solve_unsatisfied(ShufflePlanner *planner, const ByteMask *mask, Effort effort, uint32_t limit) {
    if (effort == EFFORT_LEAF || limit <= planner->cheapest) return NULL;
    if (effort == EFFORT_FULL && limit > 2 * planner->cheapest + INSTRUCTION / 2)
        return solve_fully(planner, mask, limit);
    Search search;
    begin_search(&search, planner, mask, limit);
    match_one_move(&search);
    return end_search(&search, limit);
}

const Recipe *solve(ShufflePlanner *planner, const ByteMask *mask, Effort effort, uint32_t limit) {
    const uint32_t leaf = mask_satisfied_by(mask);
    if (leaf == SATISFIED_BY_NOTHING) return solve_unsatisfied(planner, mask, effort, limit);
    return planner->leaves[leaf].cost < limit ? &planner->leaves[leaf] : NULL;
}

// Solves several masks for less than `limit` in all, leaving room for the later ones. Returns their cost, or `limit`.
static uint32_t solve_all(ShufflePlanner *planner, const ByteMask *masks, uint32_t count, Effort effort, uint32_t limit,
                          const Recipe **recipes) {
    uint32_t cost = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t leaf = mask_satisfied_by(&masks[k]);
        if (leaf == SATISFIED_BY_NOTHING && effort == EFFORT_LEAF) return limit;
        recipes[k] = leaf == SATISFIED_BY_NOTHING ? NULL : &planner->leaves[leaf];
        cost += recipes[k] ? recipes[k]->cost : planner->cheapest;
    }
    for (uint32_t k = 0; k < count && cost < limit; k++) {
        if (recipes[k]) continue;
        cost -= planner->cheapest;
        recipes[k] = solve_unsatisfied(planner, &masks[k], effort, limit - cost);
        if (!recipes[k]) return limit;
        cost += recipes[k]->cost;
    }
    return min_u32(cost, limit);
}

// Adds the cost of the operands, and of the copies that keep a source alive. `destroyed` has a bit for each operand.
static void add_operands(Recipe *recipe, const Recipe *const *operands, uint32_t destroyed) {
    uint32_t needed_last = 0, copied = 0;
    bool waits = false;
    for (uint32_t k = 0; k < recipe->operand_count; k++) {
        const Recipe *operand = recipe->operands[k] = operands[k];
        if (k > 0 && operand == operands[k - 1]) continue;
        recipe->cost += operand->cost;
        recipe->reads |= operand->reads;
        copied |= recipe->destroys & operand->destroys;
        recipe->destroys |= operand->destroys;
        waits |= operand->kind != RECIPE_LEAF;
        if (operand->kind == RECIPE_LEAF) needed_last |= operand->reads;
    }
    recipe->cost += count_ones(copied | (needed_last & recipe->destroys)) * INSTRUCTION + waits * WAITING_COST;
    for (uint32_t k = 0; k < recipe->operand_count; k++)
        if (destroyed >> k & 1 && operands[k]->kind == RECIPE_LEAF) recipe->destroys |= operands[k]->reads;
}

static void consider(Search *search, const Recipe *recipe) {
    if (recipe->cost >= search->limit) return;
    search->limit = recipe->cost - (recipe->cost >= LONG_PLAN ? INSTRUCTION / 2 : 0);
    search->best = *recipe;
}

static uint32_t move_cost(const Search *search, const Option *option, const ByteMask *control) {
    if (!(option->move->flags & IMMEDIATE_MASKS) || search->planner->is_in_loop) return option->cost;
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t low = control->bytes[i], high = control->bytes[i + 8];
        if (low != BYTE_ANY && high != BYTE_ANY && label_source(low) != label_source(high)) return option->cost;
    }
    return option->move->cost + (uint32_t)INSTRUCTION;
}

static bool is_upper_block(const Recipe *recipe) {
    return recipe->kind == RECIPE_MOVE && recipe->use.move->shape == SHAPE_UPPER;
}

static uint32_t copies_to_join(const Recipe *low, const Recipe *high) {
    const bool are_rivals = low->kind == RECIPE_LEAF && is_upper_block(high);
    return (uint32_t)is_upper_block(low) + (high->kind == RECIPE_LEAF || high == low || are_rivals);
}

void try_recipes(Search *search, const Option *option, uint32_t parameter, const ByteMask *control,
                 const Recipe *const *operands) {
    const Move *move = option->move;
    const uint32_t destroyed = move->flags & (DESTROYS_A | DESTROYS_B);
    Recipe recipe = {.kind = RECIPE_MOVE,
                     .operand_count = (uint8_t)option->operand_count,
                     .cost = move_cost(search, option, control),
                     .use = {.move = move, .width = option->width, .parameter = parameter}};
    if (control) recipe.use.control = *control;
    add_operands(&recipe, operands, destroyed);
    if (option->operand_count == 2) {
        const bool is_shared = operands[0] == operands[1];
        if (is_shared && destroyed == (DESTROYS_A | DESTROYS_B)) recipe.cost += INSTRUCTION;
        if (!is_shared && move->flags & PREPARES_EACH) recipe.cost += move->cost - (uint32_t)INSTRUCTION;
        if (move->flags & RENAMES) recipe.cost += copies_to_join(operands[0], operands[1]) * INSTRUCTION;
        recipe.cost += is_shared * DOUBLED_COST;
    }
    if (destroyed == DESTROYS_A || destroyed == DESTROYS_B) {
        const Recipe *overwritten = operands[destroyed == DESTROYS_B];
        if (overwritten->kind == RECIPE_LEAF) recipe.cost += DESTROYING_COST;
        if (!(overwritten->reads & 1)) recipe.cost += MISPLACED_COST;
    }
    consider(search, &recipe);
}

void try_move(Search *search, const Option *option, uint32_t parameter, const ByteMask *control,
              const ByteMask *operands, Effort effort) {
    const uint32_t cost = move_cost(search, option, control);
    const Recipe *recipes[2];
    ByteMask merged;
    if (cost >= search->limit) return;
    if (option->operand_count == 2 && masks_merge(&operands[0], &operands[1], &merged)) {
        // One value can be both operands. Merging loses what made the parts simpler than the goal.
        const bool loses_nothing = masks_equal(&merged, &operands[0]) || masks_equal(&merged, &operands[1]);
        const Effort merged_effort = effort == EFFORT_FULL && !loses_nothing ? EFFORT_ONE_MOVE : effort;
        recipes[0] = recipes[1] = solve(search->planner, &merged, merged_effort, search->limit - cost);
        if (recipes[0]) try_recipes(search, option, parameter, control, recipes);
        if (mask_satisfied_by(&operands[0]) == SATISFIED_BY_ANYTHING ||
            mask_satisfied_by(&operands[1]) == SATISFIED_BY_ANYTHING || cost >= search->limit)
            return;
    }
    const uint32_t limit = search->limit - cost;
    if (solve_all(search->planner, operands, option->operand_count, effort, limit, recipes) < limit)
        try_recipes(search, option, parameter, control, recipes);
}

void try_route(Search *search, const Route *route, Effort first, Effort then) {
    ShufflePlanner *planner = search->planner;
    if (search->limit <= planner->cheapest || masks_equal(&route->then, &search->goal.mask)) return;
    uint32_t count = MAX_SOURCES;
    while (count > 1 && mask_satisfied_by(&route->first[count - 1]) == SATISFIED_BY_ANYTHING) count--;
    const Recipe *operands[MAX_SOURCES];
    const uint32_t limit = search->limit - planner->cheapest;
    const uint32_t cost = solve_all(planner, route->first, count, first, limit, operands);
    if (cost == limit || cost == 0) return;
    const Recipe *rest = solve(planner, &route->then, then, search->limit - cost);
    if (!rest) return;
    Recipe recipe = {.kind = RECIPE_SEQUENCE, .operand_count = (uint8_t)count, .cost = rest->cost, .then = rest};
    add_operands(&recipe, operands, rest->destroys);
    consider(search, &recipe);
}
