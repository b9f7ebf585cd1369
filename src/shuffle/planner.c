// The shuffle planner: answers a request with a plan, checks the plan, and remembers the answer.
//
// Why a search. The usual way to lower a shuffle is a long list of special cases for each target, each of which knows
// one sequence of instructions. Such a list is never complete, and a new instruction helps only in the cases that are
// written for it. Here a target says only what each instruction does to bytes and what it costs (moves.h), and one
// search puts them together for every target.
//
// What is searched. A goal is a mask: for each byte of a register, a byte of one of four sources, zero, or anything
// (mask.h). Lane types are gone, so a move on any lanes can serve any shuffle. Trying sequences forward from the
// sources is hopeless: there are hundreds of moves, on any two earlier values, and a plan may take ten. But most moves
// can be run backward. If the last move is a zip, then the goal says what its operands must hold:
//
//     goal   a1 b3 a0 b2    =    zip of    a1 a0 .  .    and    b3 b2 .  .
//
// Those are goals again, and easier ones: each has one source, and half of it may be anything. So a goal is solved by
// matching it against single moves, and then by strategies, each of which proposes a few ways to split it:
//
//   - last_move.c chooses the last move, as above. It prefers moves that separate the sources, since their operands
//     are surely simpler than the goal.
//   - first_move.c and words.c choose a route instead: for each byte of the goal, the byte of an intermediate value
//     that it passes through. That makes a goal of each such value, and one more with those values as its sources.
//     It suits last moves such as pshufd, which have too many parameters to try.
//
// How it ends. The search is branch and bound (search.c). The best cost so far, less what a candidate has spent, is the
// limit for its parts. Where there is a byte table, the first match gives a limit of two to four instructions, and
// little is left to try. Elsewhere, a few strategies make progress on any goal: parting the sources with a blend,
// making each block by itself, packing bytes from words, and pairing words. The others only shorten plans. Below
// the top level they drop out as the request uses up its budget of goals, first those that merely guess. So a plan is
// short, but not proven shortest.
//
// Why it is quick. Nearly all the time goes to goals that fail to match one move. The build lists each move with each
// parameter and indexes those by place (options.h), so that a few ANDs of bit sets leave one or two to compare. The
// same sets pick the candidates for a last move, 64 at a time. A process only has to find which rows its CPU has
// (repertoire.c).
//
// Why nothing is learnt. What the search finds for a part depends on how much budget was left, and on which goals were
// open above it. If that were kept for the next request, a function's code would depend on the functions before it,
// and on which thread compiled them. So each search starts from nothing, and only whole answers are kept, under the
// whole request. Finding one, or forgetting all, can change nothing but the time taken.
//
// Registers of 64 bytes. Masks of that size would slow every search, so these sources are built a second time for them
// (width.h). A shuffle goes to that build only if it reads or gives more than 32 bytes.
//
// The search gives a tree of recipes, which this file flattens into steps, sharing equal ones. It then runs the steps
// on byte labels and compares the result with the mask, so that a faulty strategy gives an error, not wrong code.
#include "shuffle/search.h"

// With this many, all are forgotten.
enum { MAX_ANSWERS = 8 * ANSWER_BUCKETS };

struct Answer {
    Answer *next; // in its bucket
    const Repertoire *moves;
    ShuffleRequest request;
    Plan plan; // its cost is the request's limit if there is none
    bool is_checked;
};

#ifndef WIDE_PLANNER
void shuffle_memory_init(ShuffleMemory *memory, Errors *errors) {
    *memory = (ShuffleMemory){.tables.errors = errors, .plans.errors = errors, .work.errors = errors};
}

void shuffle_memory_free(ShuffleMemory *memory) {
    arena_free(&memory->tables);
    arena_free(&memory->plans);
    arena_free(&memory->work);
}
#endif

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

static ByteMask replay_or(const PlanStep *step, const ByteMask *values) {
    const ByteMask *a = &values[step->operands[0]], *b = &values[step->operands[1]];
    const Places whole = place_range(0, step->use.width);
    ByteMask result = mask_of_anything();
    mask_take(&result, whole & places_labelled(a, BYTE_ZERO), b);
    mask_take(&result, whole & places_labelled(b, BYTE_ZERO), a);
    return result;
}

static ByteMask replay_step(const PlanStep *step, const ByteMask *values) {
    const Move *move = step->use.move;
    if (move->shape == SHAPE_OR) return replay_or(step, values);
    const Places required_zeros = move_required_zeros(move, step->use.width);
    Scattered operands;
    memset(operands.values, BYTE_ANY, MAX_SOURCES * sizeof(ByteMask));
    operands.labels[BYTE_ZERO] = BYTE_ZERO;
    operands.labels[BYTE_ANY] = BYTE_ANY;
    for (uint32_t k = 0; k < step->operand_count; k++) {
        const ByteMask *value = &values[step->operands[k]];
        const Places spoilt = required_zeros & ~places_labelled(value, BYTE_ZERO);
        operands.values[k] = spoilt ? mask_filled(value, whole_lanes(spoilt, 2U * move->unit), BYTE_ANY) : *value;
    }
    const ByteMask pattern = shape_is_listed(move->shape) ? step->use.control : move_pattern(&step->use);
    ByteMask result = mask_of_anything();
    for (uint32_t i = 0; i < step->use.width; i++) result.bytes[i] = operands.labels[pattern.bytes[i]];
    return result;
}

ByteMask *replay_plan(const Plan *plan, Arena *arena) {
    ByteMask *values = ARENA_NEW(arena, ByteMask, PLAN_FIRST_STEP + plan->steps.count);
    for (uint32_t k = 0; k < MAX_SOURCES; k++) {
        FOR_EACH_PART(p) set_part(&values[k], p, part_of(&identity_mask, p) + byte_label(k, 0));
    }
    memset(&values[PLAN_ZERO], BYTE_ZERO, sizeof *values);
    for (uint32_t i = 0; i < plan->steps.count; i++)
        values[PLAN_FIRST_STEP + i] = replay_step(&plan->steps.items[i], values);
    return values;
}

static void check_plan(const Plan *plan, const ByteMask *mask, Arena *scratch) {
    const ByteMask *result = &replay_plan(plan, scratch)[plan->result];
    if (~(places_alike(mask, result, 0xFF) | places_labelled(mask, BYTE_ANY)))
        fail(scratch->errors, ERROR_INTERNAL, NO_POSITION, "a shuffle's plan does not give its mask");
}

static Plan copy_plan(const Plan *plan, Arena *arena) {
    Plan copy = *plan;
    copy.steps.items = ARENA_NEW(arena, PlanStep, plan->steps.count);
    copy.steps.capacity = plan->steps.count;
    for (uint32_t i = 0; i < plan->steps.count; i++) copy.steps.items[i] = plan->steps.items[i];
    return copy;
}

static Plan search_for_plan(Repertoire *moves, const ShuffleRequest *request, ShuffleMemory *memory) {
    static const uint32_t sources[] = {0, 1, 2, 3};
    arena_reset(&memory->work);
    const Recipe *recipe = search_for_recipe(moves, request, &memory->work);
    if (!recipe) return (Plan){.cost = request->limit};
    Plan plan = {.cost = recipe->cost};
    plan.result = add_recipe(&plan, &memory->work, recipe, sources);
    return copy_plan(&plan, &memory->plans);
}

static bool requests_equal(const ShuffleRequest *x, const ShuffleRequest *y) {
    return x->limit == y->limit && x->is_in_loop == y->is_in_loop && masks_equal(&x->mask, &y->mask);
}

// The answer lasts until the next call.
static Answer *answer_to(const Target *target, const ShuffleRequest *request) {
    ShuffleMemory *memory = target->shuffles;
    Repertoire *moves = repertoire_of(target);
    Answer **bucket = &memory->answers[BUILD][mask_hash(&request->mask) % ANSWER_BUCKETS];
    for (Answer *known = *bucket; known; known = known->next)
        if (known->moves == moves && requests_equal(&known->request, request)) return known;
    if (memory->answer_count == MAX_ANSWERS) {
        arena_reset(&memory->plans);
        memset(memory->answers, 0, sizeof memory->answers);
        memory->answer_count = 0;
    }
    Answer *answer = ARENA_NEW(&memory->plans, Answer, 1);
    *answer = (Answer){*bucket, moves, *request, search_for_plan(moves, request, memory), false};
    memory->answer_count++;
    return *bucket = answer;
}

uint32_t shuffle_cost(const Target *target, const ShuffleRequest *request) {
    return answer_to(target, request)->plan.cost;
}

Plan plan_shuffle(const Target *target, const ShuffleRequest *request, Arena *arena) {
    Answer *answer = answer_to(target, request);
    if (answer->plan.cost == request->limit)
        fail(arena->errors, ERROR_INTERNAL, NO_POSITION, "no plan was found for a shuffle");
    if (!answer->is_checked) check_plan(&answer->plan, &request->mask, arena);
    answer->is_checked = true;
    return copy_plan(&answer->plan, arena);
}
