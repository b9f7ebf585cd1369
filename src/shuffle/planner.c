// Turns the recipes that the search finds into plans, and checks them.
#include "shuffle/search.h"

static const Recipe *solve_afresh(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit) {
    arena_reset(planner->arena);
    planner->goals = (Interner){0};
    planner->memos.count = planner->memos.capacity = planner->depth = 0;
    return solve(planner, mask, EFFORT_FULL, limit);
}

uint32_t shuffle_cost(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit) {
    const Recipe *recipe = solve_afresh(planner, mask, limit);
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
    const Recipe *recipe = solve_afresh(planner, mask, NO_COST_LIMIT);
    if (!recipe) fail(scratch->errors, ERROR_INTERNAL, NO_POSITION, "no plan was found for a shuffle");
    Plan plan = {.cost = recipe->cost};
    plan.result = add_recipe(&plan, scratch, recipe, sources);
    check_plan(&plan, mask, scratch);
    return plan;
}
