// Sets a planner up from a target's moves, turns the recipes that the search finds into plans, and checks them.
#include "shuffle/search.h"

// A constant or a zero that is made before a loop still takes a register.
enum { LOOP_DISCOUNT = 8 };

// One register of zeros often serves several moves.
enum { ZERO_COST = INSTRUCTION - 3 };

// Two rows may say the same, as a shift by words does among those by bytes.
static bool repeats_cheaper_option(const Options *options, const Option *option) {
    for (const Option *other = options->listed.items; other < options->listed.items + options->listed.count; other++)
        if (other->keeps[0] == option->keeps[0] && masks_equal(&other->pattern, &option->pattern) &&
            other->move->flags == option->move->flags && other->cost <= option->cost &&
            other->move->shape != SHAPE_PACK)
            return true;
    return false;
}

static void add_listed(ShufflePlanner *planner, Options *options, Option option) {
    const ParameterRange range = move_parameters(option.move, option.width);
    for (option.parameter = range.first; option.parameter < range.end; option.parameter += range.step) {
        Goal effect;
        option.pattern =
            move_pattern(&(MoveUse){.move = option.move, .width = option.width, .parameter = option.parameter});
        goal_init(&effect, &option.pattern);
        option.from_b = effect.from[1];
        option.zeros = effect.zeros;
        option.granule = goal_unit(&effect);
        for (uint32_t k = 0; k < 2; k++) option.keeps[k] = bytes_read(&effect, k);
        if (options->listed.count == MAX_LISTED)
            fail(planner->arena->errors, ERROR_INTERNAL, NO_POSITION, "too many moves");
        if (!repeats_cheaper_option(options, &option)) ARRAY_PUSH(planner->arena, options->listed, option);
    }
}

static bool adapt_move(const Target *target, Move *move, uint32_t width) {
    const MoveSet *set = target->arch->moves;
    return move->widths & width && (!set->adapt || set->adapt(target, move, width));
}

static void list_options(ShufflePlanner *planner, Options *options, uint32_t width) {
    const MoveSet *set = planner->target.arch->moves;
    options->is_ready = true;
    ARRAY_RESERVE(planner->arena, options->listed, MAX_LISTED / 2U);
    ARRAY_RESERVE(planner->arena, options->computed, 1U);
    for (const Move *row = set->moves; row < set->moves + set->count; row++) {
        Move adapted = *row;
        if (!adapt_move(&planner->target, &adapted, width)) continue;
        const Move *move = arena_copy(planner->arena, &adapted, sizeof adapted);
        const uint32_t cost = move->cost + move->constant_cost / (planner->is_in_loop ? LOOP_DISCOUNT : 1U);
        const Option option = {.width = width, .operand_count = move_operand_count(move), .cost = cost, .move = move};
        if (shape_is_listed(move->shape))
            add_listed(planner, options, option);
        else
            ARRAY_PUSH(planner->arena, options->computed, option);
    }
}

void planner_index_place(ShufflePlanner *planner, Options *options, uint32_t place) {
    OptionSet *sets = ARENA_ZEROED(planner->arena, OptionSet, MASK_BYTES);
    for (uint32_t k = 0; k < options->listed.count; k++) {
        const uint32_t origin = options->listed.items[k].pattern.bytes[place];
        if (origin < BYTE_ZERO) sets[label_byte(origin)].words[k / 64] |= UINT64_C(1) << k % 64;
    }
    options->bringing[place] = sets;
}

void planner_prepare(ShufflePlanner *planner, uint32_t greatest_width) {
    for (uint32_t width = 8; width <= greatest_width; width *= 2)
        if (!planner->options[width / 16].is_ready) list_options(planner, &planner->options[width / 16], width);
}

ShufflePlanner *shuffle_planner(ShufflePlanner **known, Arena *arena, const Target *target, bool is_in_loop) {
    ShufflePlanner *planner = *known;
    for (; planner; planner = planner->next)
        if (planner->target.arch == target->arch && planner->target.features == target->features &&
            planner->target.layout.big_endian == target->layout.big_endian && planner->is_in_loop == is_in_loop)
            return planner;
    const MoveSet *set = target->arch->moves;
    planner = ARENA_NEW(arena, ShufflePlanner, 1);
    *planner = (ShufflePlanner){.next = *known,
                                .arena = arena,
                                .target = *target,
                                .is_in_loop = is_in_loop,
                                .block_bytes = set->block_bytes,
                                .cheapest = INSTRUCTION};
    for (const Move *row = set->moves; row < set->moves + set->count; row++) {
        Move move = *row;
        if (!adapt_move(target, &move, set->block_bytes)) continue;
        planner->cheapest = min_u32(planner->cheapest, move.cost);
        planner->picks_in_halves |= move.shape == SHAPE_PICK && move.variant == PICK_IN_EVEN_SPANS;
        planner->has_byte_table |= move.shape == SHAPE_TABLE && move.unit == 1;
    }
    for (uint8_t leaf = 0; leaf < SATISFIED_BY_NOTHING; leaf++)
        planner->leaves[leaf] = (Recipe){.leaf = leaf, .reads = (uint8_t)(leaf < MAX_SOURCES ? 1 << leaf : 0)};
    planner->leaves[SATISFIED_BY_ZERO].cost = ZERO_COST / (is_in_loop ? LOOP_DISCOUNT : 1U);
    return *known = planner;
}

uint32_t shuffle_cost(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit) {
    const Recipe *recipe = solve(planner, mask, EFFORT_FULL, limit);
    return recipe ? recipe->cost : limit;
}

static uint32_t add_step(Plan *plan, Arena *arena, const PlanStep *step) {
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        const PlanStep *other = &plan->steps.items[i];
        if (other->use.move == step->use.move && other->use.parameter == step->use.parameter &&
            masks_equal(&other->use.control, &step->use.control) &&
            !memcmp(other->operands, step->operands, sizeof step->operands))
            return PLAN_FIRST_STEP + i;
    }
    ARRAY_PUSH(arena, plan->steps, *step);
    return PLAN_FIRST_STEP + plan->steps.count - 1;
}

// Recipes nest no deeper than the search did.
static uint32_t add_recipe(Plan *plan, Arena *arena, const Recipe *recipe, const uint32_t *sources) {
    if (recipe->kind == RECIPE_LEAF)
        return recipe->leaf == SATISFIED_BY_ZERO ? PLAN_ZERO : sources[recipe->leaf < MAX_SOURCES ? recipe->leaf : 0];
    PlanStep step = {.use = recipe->use, .operand_count = recipe->operand_count};
    // An operand that destroys a source comes after those that only read it.
    for (uint32_t round = 0; round < 2; round++)
        for (uint32_t k = 0; k < recipe->operand_count; k++)
            if ((recipe->operands[k]->destroys != 0) == round)
                step.operands[k] = add_recipe(plan, arena, recipe->operands[k], sources);
    return recipe->kind == RECIPE_MOVE ? add_step(plan, arena, &step)
                                       : add_recipe(plan, arena, recipe->then, step.operands);
}

static ByteMask replay_step(const PlanStep *step, const ByteMask *values) {
    const Move *move = step->use.move;
    ByteMask result = mask_of_anything();
    if (move->shape == SHAPE_OR) {
        for (uint32_t i = 0; i < step->use.width; i++) {
            const uint8_t a = values[step->operands[0]].bytes[i], b = values[step->operands[1]].bytes[i];
            result.bytes[i] = a == BYTE_ZERO ? b : b == BYTE_ZERO ? a : BYTE_ANY;
        }
        return result;
    }
    const ByteMask pattern = move_pattern(&step->use);
    const Places required_zeros = move_required_zeros(move, step->use.width);
    for (uint32_t i = 0; i < step->use.width; i++) {
        const uint32_t origin = result.bytes[i] = pattern.bytes[i];
        if (origin >= BYTE_ZERO) continue;
        const uint8_t *operand = values[step->operands[label_source(origin)]].bytes;
        result.bytes[i] = operand[label_byte(origin)];
        FOR_EACH_PLACE(j, required_zeros & whole_lanes(1U << label_byte(origin), 2U * move->unit)) {
            if (operand[j] != BYTE_ZERO) result.bytes[i] = BYTE_ANY;
        }
    }
    return result;
}

ByteMask *replay_plan(const Plan *plan, Arena *arena) {
    ByteMask *values = ARENA_NEW(arena, ByteMask, PLAN_FIRST_STEP + plan->steps.count);
    for (uint32_t label = 0; label < MAX_SOURCES * MASK_BYTES; label++)
        values[label_source(label)].bytes[label_byte(label)] = (uint8_t)label;
    memset(&values[PLAN_ZERO], BYTE_ZERO, sizeof *values);
    for (uint32_t i = 0; i < plan->steps.count; i++)
        values[PLAN_FIRST_STEP + i] = replay_step(&plan->steps.items[i], values);
    return values;
}

static void check_plan(const Plan *plan, const ByteMask *mask, Arena *scratch) {
    const ByteMask *result = &replay_plan(plan, scratch)[plan->result];
    for (uint32_t w = 0; w < MASK_WORDS; w++)
        if ((mask->words[w] ^ result->words[w]) & wanted_bytes(mask->words[w]))
            fail(scratch->errors, ERROR_INTERNAL, NO_POSITION, "a shuffle's plan does not give its mask");
}

Plan plan_shuffle(ShufflePlanner *planner, const ByteMask *mask, Arena *scratch) {
    static const uint32_t sources[MAX_SOURCES] = {0, 1, 2, 3};
    const uint32_t id = memo_number(planner, mask);
    if (planner->memos.items[id].plan) return *planner->memos.items[id].plan;
    const Recipe *recipe = solve(planner, mask, EFFORT_FULL, NO_COST_LIMIT);
    if (!recipe) fail(scratch->errors, ERROR_INTERNAL, NO_POSITION, "no plan was found for a shuffle");
    Plan plan = {.cost = recipe->cost};
    plan.result = add_recipe(&plan, scratch, recipe, sources);
    check_plan(&plan, mask, scratch);
    if (plan.steps.count)
        plan.steps.items = arena_copy(planner->arena, plan.steps.items, plan.steps.count * sizeof(PlanStep));
    plan.steps.capacity = plan.steps.count;
    planner->memos.items[id].plan = arena_copy(planner->arena, &plan, sizeof plan);
    return plan;
}
