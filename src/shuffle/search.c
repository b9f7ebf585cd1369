// The branch-and-bound search: remembers goals, orders the strategies, and prices their candidates.
#include "shuffle/search.h"

// A request's budget is in steps. Once they are spent, only the strategies that completeness rests on are left below
// the top level, and they stop at their first success.
enum { BUDGET = 1000, MAX_DEPTH = 12 };

// A goal takes one step, or more if there is a table to fall back on, since a long search then has less to gain.
// But a request with few lanes has few goals in all, and it pays to visit most of them.
enum { STEP_WITH_TABLES = 16, STEP_WITH_FEW_LANES = 4 };

// Guesses seldom pay below the top level, and would use up the steps of surer strategies.
enum { GUESSING_STEPS = 64, GUESSING_STEPS_WITH_FEW_LANES = 250 };

// From this cost on, a plan gives way only to a shorter one.
enum { LONG_PLAN = 4 * INSTRUCTION - 4 };

// Failure under a higher limit says only that the search was cut short.
enum { HIGHEST_TRUSTED_LIMIT = 64 * INSTRUCTION };

// Tie-breakers: a step that must wait for another; an operand read twice, which cannot stay in memory; a source
// destroyed, which may be needed later; and a result away from the first source, where a returned value belongs.
enum { WAITING_COST = 1, DOUBLED_COST = 1, DESTROYING_COST = 1, MISPLACED_COST = 1 };

// One register of zeros often serves several moves.
enum { ZERO_COST = INSTRUCTION - 3 };

#define SOURCE_LEAF(k) {.leaf = (k), .reads = 1 << (k)}
#ifdef WIDE_PLANNER
#define SOURCE_LEAVES SOURCE_LEAF(0), SOURCE_LEAF(1)
#else
#define SOURCE_LEAVES SOURCE_LEAF(0), SOURCE_LEAF(1), SOURCE_LEAF(2), SOURCE_LEAF(3)
#endif
#define LEAVES(zero_cost)                                                                                              \
    {                                                                                                                  \
        SOURCE_LEAVES, {.leaf = SATISFIED_BY_ZERO, .cost = zero_cost}, { .leaf = SATISFIED_BY_ANYTHING }               \
    }

// Outside a loop, and in one.
static const Recipe leaves[2][SATISFIED_BY_NOTHING] = {LEAVES(ZERO_COST), LEAVES(ZERO_COST / LOOP_DISCOUNT)};

// What this request's search has found out about a goal.
struct Memo {
    ByteMask mask;
    Memo *next; // in its bucket
    const Recipe *best;
    uint32_t nothing_below; // a search under this limit has failed
    bool is_open;           // it is being searched
};

// Where a strategy is tried.
typedef enum {
    GUESSING, // on the request itself, and on the first of its parts
    REFINING, // also on its parts, while the budget lasts
    ESSENTIAL,
} Need;

typedef struct {
    void (*run)(Search *search);
    uint32_t least_instructions;
    Need need;
} Strategy;

// The earlier ones tend to find tight bounds quickly.
static const Strategy strategies[] = {
    {end_with_separating_move, 2, REFINING}, {gather_then_permute, 2, REFINING}, {cross_blocks, 2, REFINING},
    {lower_upper_blocks, 0, ESSENTIAL},      {cross_word_halves, 2, ESSENTIAL},  {widen_bytes, 2, ESSENTIAL},
    {end_with_blend, 2, ESSENTIAL},          {end_with_pack, 2, ESSENTIAL},      {gather_words, 3, ESSENTIAL},
    {end_with_join, 0, ESSENTIAL},           {move_then_pick, 2, GUESSING},      {end_with_any_move, 2, GUESSING},
};

static inline void begin_search(Search *search, Planner *planner, const ByteMask *mask, uint32_t limit) {
    Repertoire *moves = planner->moves;
    planner->steps += planner->step;
    search->planner = planner;
    search->moves = moves;
    search->limit = limit;
    goal_init(&search->goal, mask);
    Reach *reach = &moves->reaches[width_index(search->goal.width)][width_index(search->goal.read_width)];
    if (!reach->widest) *reach = find_reach(moves, search->goal.width, search->goal.read_width);
    search->reach = *reach;
}

static const Recipe *end_search(const Search *search, uint32_t limit) {
    if (search->limit == limit) return NULL;
    Recipe *recipe = ARENA_NEW(search->planner->arena, Recipe, 1);
    *recipe = search->best;
    return recipe;
}

static bool allows_two_moves(const Planner *planner, uint32_t limit) {
    return limit > 2 * planner->moves->cheapest + INSTRUCTION / 2;
}

static void set_budget(const Search *top) {
    Planner *planner = top->planner;
    const bool is_small = has_few_lanes(top);
    planner->guessing_steps = is_small ? GUESSING_STEPS_WITH_FEW_LANES : GUESSING_STEPS;
    planner->step = !top->moves->has_byte_table ? 1 : is_small ? STEP_WITH_FEW_LANES : STEP_WITH_TABLES;
}

static void run_strategies(Search *search) {
    Planner *planner = search->planner;
    const uint32_t first_limit = search->limit;
    match_one_move(search);
    if (!allows_two_moves(planner, search->limit)) return;
    search->unit = goal_unit(&search->goal);
    const bool is_top = planner->depth++ == 0;
    if (is_top) set_budget(search);
    for (const Strategy *strategy = strategies; strategy < strategies + COUNT_OF(strategies); strategy++) {
        const uint64_t steps = is_top ? 0 : planner->depth > MAX_DEPTH ? BUDGET : planner->steps;
        if (steps >= BUDGET && (search->limit < first_limit || first_limit < HIGHEST_TRUSTED_LIMIT)) break;
        const Need least_need = steps < planner->guessing_steps ? GUESSING : steps < BUDGET ? REFINING : ESSENTIAL;
        if (strategy->need >= least_need && is_worth(search, strategy->least_instructions)) strategy->run(search);
    }
    planner->depth--;
}

static Memo *memo_of(Planner *planner, const ByteMask *mask) {
    Memo **bucket = &planner->memos[mask_hash(mask) % MEMO_BUCKETS];
    for (Memo *memo = *bucket; memo; memo = memo->next)
        if (masks_equal(&memo->mask, mask)) return memo;
    Memo *memo = ARENA_NEW(planner->arena, Memo, 1);
    *memo = (Memo){.mask = *mask, .next = *bucket};
    return *bucket = memo;
}

static const Recipe *solve_fully(Planner *planner, const ByteMask *mask, uint32_t limit) {
    Memo *memo = memo_of(planner, mask);
    if (memo->best) return memo->best->cost < limit ? memo->best : NULL;
    if (memo->is_open || limit <= memo->nothing_below) return NULL;
    memo->is_open = true;
    Search search;
    begin_search(&search, planner, mask, limit);
    run_strategies(&search);
    memo->is_open = false;
    memo->nothing_below = min_u32(limit, HIGHEST_TRUSTED_LIMIT);
    return memo->best = end_search(&search, limit);
}

static const Recipe *solve_in_one_move(Planner *planner, const ByteMask *mask, uint32_t limit) {
    Search search;
    begin_search(&search, planner, mask, limit);
    match_one_move(&search);
    return end_search(&search, limit);
}

static inline const Recipe *solve_unsatisfied(Planner *planner, const ByteMask *mask, Effort effort, uint32_t limit) {
    if (effort == EFFORT_LEAF || limit <= planner->moves->cheapest) return NULL;
    return effort == EFFORT_FULL && allows_two_moves(planner, limit) ? solve_fully(planner, mask, limit)
                                                                     : solve_in_one_move(planner, mask, limit);
}

// Null unless a source, or zero, is what the mask asks for.
static inline const Recipe *leaf_for(const Planner *planner, const ByteMask *mask) {
    const uint32_t leaf = mask_satisfied_by(mask);
    return leaf == SATISFIED_BY_NOTHING ? NULL : &planner->leaves[leaf];
}

// The best recipe that costs less than `limit`, or null.
static const Recipe *solve(Planner *planner, const ByteMask *mask, Effort effort, uint32_t limit) {
    const Recipe *leaf = leaf_for(planner, mask);
    if (!leaf) return solve_unsatisfied(planner, mask, effort, limit);
    return leaf->cost < limit ? leaf : NULL;
}

const Recipe *search_for_recipe(Repertoire *moves, const ShuffleRequest *request, Arena *arena) {
    Planner planner = {moves, arena, leaves[request->is_in_loop], .is_in_loop = request->is_in_loop};
    // Strategies do not work for a small gain on the limit, which is right when that is a plan in hand. A request's is
    // not, and to miss a plan of two moves is a high price for so short a search.
    const uint32_t enough_for_two = 2 * INSTRUCTION + SMALL_GAIN + 1;
    const bool allows_two = request->limit > 2 * INSTRUCTION + WAITING_COST;
    const uint32_t limit = allows_two ? max_u32(request->limit, enough_for_two) : request->limit;
    const Recipe *recipe = solve(&planner, &request->mask, EFFORT_FULL, limit);
    return recipe && recipe->cost < request->limit ? recipe : NULL;
}

// Solves the masks that have no recipe yet, for less than `limit` in all, leaving room for the later ones.
// Returns the cost of all, or `limit`.
static inline uint32_t solve_rest(Planner *planner, const ByteMask *masks, uint32_t count, Effort effort,
                                  uint32_t limit, const Recipe **recipes) {
    const uint32_t cheapest = planner->moves->cheapest;
    uint32_t cost = 0;
    for (uint32_t k = 0; k < count; k++) cost += recipes[k] ? recipes[k]->cost : cheapest;
    for (uint32_t k = 0; k < count && cost < limit; k++) {
        if (recipes[k]) continue;
        cost -= cheapest;
        recipes[k] = solve_unsatisfied(planner, &masks[k], effort, limit - cost);
        if (!recipes[k]) return limit;
        cost += recipes[k]->cost;
    }
    return min_u32(cost, limit);
}

// A candidate's price, and what it does to the sources.
typedef struct {
    uint32_t cost, reads, destroys;
} Tally;

// Adds up the operands, and the copies that keep a source alive. `destroyed` has a bit for each operand.
static Tally tally_operands(const Recipe *const *operands, uint32_t count, uint32_t destroyed) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    Tally tally = {0, 0, 0};
    uint32_t needed_last = 0, copied = 0, destroyed_last = 0;
    bool waits = false;
    for (uint32_t k = 0; k < count; k++) {
        const Recipe *operand = operands[k];
        if (operand->kind == RECIPE_LEAF && destroyed >> k & 1) destroyed_last |= operand->reads;
        if (k > 0 && operand == operands[k - 1]) continue;
        tally.cost += operand->cost;
        tally.reads |= operand->reads;
        copied |= tally.destroys & operand->destroys;
        tally.destroys |= operand->destroys;
        waits |= operand->kind != RECIPE_LEAF;
        if (operand->kind == RECIPE_LEAF) needed_last |= operand->reads;
    }
    tally.cost += sizes[copied | (needed_last & tally.destroys)] * (uint32_t)INSTRUCTION + waits * WAITING_COST;
    tally.destroys |= destroyed_last;
    return tally;
}

// Makes a candidate the best, unless it is no better. The caller fills in the rest of the recipe.
static bool accept(Search *search, RecipeKind kind, Tally tally, const Recipe *const *operands, uint32_t count) {
    if (tally.cost >= search->limit) return false;
    search->limit = tally.cost - (tally.cost >= LONG_PLAN ? INSTRUCTION / 2 : 0);
    Recipe *best = &search->best;
    best->kind = (uint8_t)kind;
    best->operand_count = (uint8_t)count;
    best->reads = (uint8_t)tally.reads;
    best->destroys = (uint8_t)tally.destroys;
    best->cost = tally.cost;
    for (uint32_t k = 0; k < count; k++) best->operands[k] = operands[k];
    return true;
}

static bool repeats_every_eight_bytes(const ByteMask *control) {
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t low = control->bytes[i], high = control->bytes[i + 8];
        if (low != BYTE_ANY && high != BYTE_ANY && label_source(low) != label_source(high)) return false;
    }
    return true;
}

static inline uint32_t move_cost(const Search *search, const PricedMove *priced, const ByteMask *control) {
    if (priced->move.flags & IMMEDIATE_MASKS && !search->planner->is_in_loop && repeats_every_eight_bytes(control))
        return priced->move.cost + (uint32_t)INSTRUCTION;
    return price(search, priced);
}

static bool is_upper_block(const Recipe *recipe) {
    return recipe->kind == RECIPE_MOVE && recipe->use.move->shape == SHAPE_UPPER;
}

static uint32_t copies_to_join(const Recipe *low, const Recipe *high) {
    const bool are_rivals = low->kind == RECIPE_LEAF && is_upper_block(high);
    return (uint32_t)is_upper_block(low) + (high->kind == RECIPE_LEAF || high == low || are_rivals);
}

static bool takes_mask(const Recipe *recipe, const PricedMove *masking) {
    while (recipe->kind == RECIPE_SEQUENCE) recipe = recipe->then;
    return recipe->kind == RECIPE_MOVE && recipe->use.width == masking->width &&
           recipe->use.move->flags / TAKES_MASK == masking->move.unit &&
           (masking->operand_count == 1 || recipe->use.move->shape != SHAPE_TABLE || recipe->operand_count == 1);
}

void try_recipes(Search *search, const PricedMove *priced, uint32_t parameter, const ByteMask *control,
                 const Recipe *const *operands) {
    const Move *move = &priced->move;
    const uint32_t destroyed = move->flags & (DESTROYS_A | DESTROYS_B);
    Tally tally = tally_operands(operands, priced->operand_count, destroyed);
    tally.cost += move_cost(search, priced, control);
    if (move->flags & USES_MASK && !takes_mask(operands[priced->operand_count - 1], priced)) tally.cost += INSTRUCTION;
    if (priced->operand_count == 2) {
        const bool is_shared = operands[0] == operands[1];
        if (is_shared && destroyed == (DESTROYS_A | DESTROYS_B)) tally.cost += INSTRUCTION;
        if (!is_shared && move->flags & PREPARES_EACH) tally.cost += move->cost - (uint32_t)INSTRUCTION;
        if (move->flags & RENAMES) tally.cost += copies_to_join(operands[0], operands[1]) * INSTRUCTION;
        tally.cost += is_shared * DOUBLED_COST;
    }
    if (destroyed == DESTROYS_A || destroyed == DESTROYS_B) {
        const Recipe *overwritten = operands[destroyed == DESTROYS_B];
        if (overwritten->kind == RECIPE_LEAF) tally.cost += DESTROYING_COST;
        if (!(overwritten->reads & 1)) tally.cost += MISPLACED_COST;
    }
    if (accept(search, RECIPE_MOVE, tally, operands, priced->operand_count))
        search->best.use = (MoveUse){move, priced->width, parameter, control ? *control : mask_of_anything()};
}

// One value can be both operands. Merging loses what made the parts simpler than the goal.
static void try_one_value_for_both(Search *search, const PricedMove *priced, uint32_t parameter,
                                   const ByteMask *control, const ByteMask *operands, Effort effort) {
    ByteMask merged;
    if (!masks_merge(&operands[0], &operands[1], &merged)) return;
    if (effort == EFFORT_FULL && !masks_equal(&merged, &operands[0]) && !masks_equal(&merged, &operands[1]))
        effort = EFFORT_ONE_MOVE;
    const Recipe *both = solve(search->planner, &merged, effort, search->limit - move_cost(search, priced, control));
    if (both) try_recipes(search, priced, parameter, control, (const Recipe *[]){both, both});
}

void try_move(Search *search, const PricedMove *priced, uint32_t parameter, const ByteMask *control,
              const ByteMask *operands, Effort effort) {
    Planner *planner = search->planner;
    const uint32_t cost = move_cost(search, priced, control);
    if (cost >= search->limit) return;
    if (priced->operand_count == 1) {
        const Recipe *operand = solve(planner, &operands[0], effort, search->limit - cost);
        if (operand) try_recipes(search, priced, parameter, control, &operand);
        return;
    }
    // The operands of a masked move merge into the goal itself.
    if (!(priced->move.flags & USES_MASK)) try_one_value_for_both(search, priced, parameter, control, operands, effort);
    const Recipe *recipes[] = {leaf_for(planner, &operands[0]), leaf_for(planner, &operands[1])};
    const Recipe *anything = &planner->leaves[SATISFIED_BY_ANYTHING];
    if (recipes[0] == anything || recipes[1] == anything || cost >= search->limit) return;
    const uint32_t limit = search->limit - cost;
    if (solve_rest(planner, operands, 2, effort, limit, recipes) < limit)
        try_recipes(search, priced, parameter, control, recipes);
}

static uint32_t values_read(const ByteMask *route) {
    uint32_t count = MAX_SOURCES;
    while (count > 1 && !places_from(route, count - 1)) count--;
    return count;
}

void try_route(Search *search, const ByteMask *route, Effort first, Effort then) {
    Planner *planner = search->planner;
    if (search->limit <= search->moves->cheapest || masks_equal(route, &search->goal.mask)) return;
    const uint32_t count = values_read(route), limit = search->limit - search->moves->cheapest;
    Scattered intermediate;
    scatter_goal(&search->goal, route, count, &intermediate);
    const Recipe *operands[MAX_SOURCES];
    for (uint32_t k = 0; k < count; k++) operands[k] = leaf_for(planner, &intermediate.values[k]);
    const uint32_t cost = solve_rest(planner, intermediate.values, count, first, limit, operands);
    if (cost == limit || cost == 0) return;
    const Recipe *rest = solve(planner, route, then, search->limit - cost);
    if (!rest) return;
    Tally tally = tally_operands(operands, count, rest->destroys);
    tally.cost += rest->cost;
    if (accept(search, RECIPE_SEQUENCE, tally, operands, count)) search->best.then = rest;
}
