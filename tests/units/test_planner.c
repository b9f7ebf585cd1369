// Plans masks on every target and replays each plan: all the masks of two and four lanes, and seeded random ones.
// It is built for both sizes of mask.
#include "shuffle/planner.h"
#include "target/registry.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

typedef struct {
    const char *triple, *cpu;
    uint32_t most_for_four_words; // the mean cost of those masks, in hundredths of an instruction
} Machine;

static const Machine machines[] = {
    {"x86_64-linux-gnu", "x86-64-v4", 190},   {"x86_64-linux-gnu", "icelake-server", 190},
#ifndef WIDE_PLANNER
    {"x86_64-linux-gnu", "knl", 190},         {"x86_64-linux-gnu", "x86-64", 200},
    {"x86_64-linux-gnu", "core2", 200},       {"x86_64-linux-gnu", "x86-64-v2", 200},
    {"x86_64-linux-gnu", "sandybridge", 190}, {"x86_64-linux-gnu", "x86-64-v3", 190},
    {"aarch64-linux-gnu", "generic", 250},    {"armv7-linux-gnueabihf", "cortex-a15", 300},
    {"powerpc64le-linux-gnu", "pwr8", 320},   {"powerpc64le-linux-gnu", "pwr9", 300},
    {"powerpc64-linux-gnu", "pwr9", 300},
#endif
};

typedef struct {
    Errors errors;
    Arena arena;
    Target target;
    ShuffleMemory memory;
    bool is_in_loop;
    uint64_t random;
} Bench;

static void open_bench(Bench *bench, const Machine *machine, bool is_in_loop) {
    bench->arena = (Arena){.errors = &bench->errors};
    const Platform platform = find_platform(machine->triple, NULL, &bench->errors, NO_POSITION);
    const Features features = cpu_features(platform, machine->cpu, &bench->errors);
    bench->target = choose_target(platform, features, NULL, &bench->errors).target;
    bench->target.shuffles = &bench->memory;
    bench->is_in_loop = is_in_loop;
    bench->random = 1;
}

static uint32_t next_random(Bench *bench, uint32_t bound) {
    bench->random = bench->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(bench->random >> 33) % bound;
}

// A choice is a lane of the sources laid end to end; past those, zero and then undefined.
static ByteMask mask_of_choices(const uint32_t *choices, uint32_t lanes, uint32_t unit, uint32_t sources) {
    ByteMask mask = mask_of_anything();
    for (uint32_t i = 0; i < lanes * unit; i++) {
        const uint32_t choice = choices[i / unit];
        if (choice < sources * lanes) mask.bytes[i] = byte_label(choice / lanes, choice % lanes * unit + i % unit);
        if (choice == sources * lanes) mask.bytes[i] = BYTE_ZERO;
    }
    return mask;
}

static uint32_t check_mask(Bench *bench, const ByteMask *mask) {
    const Plan plan =
        plan_shuffle(&bench->target, &(ShuffleRequest){*mask, NO_COST_LIMIT, bench->is_in_loop}, &bench->arena);
    const ByteMask *result = &replay_plan(&plan, &bench->arena)[plan.result];
    for (const PlanStep *step = plan.steps.items; step < plan.steps.items + plan.steps.count; step++)
        if (step->use.move->flags & USES_MASK)
            assert_true(step->use.width / step->use.move->unit <= bench->target.mask_lanes);
    for (uint32_t i = 0; i < MASK_BYTES; i++)
        if (mask->bytes[i] != BYTE_ANY) assert_int_equal(result->bytes[i], mask->bytes[i]);
    return plan.cost;
}

// Returns the mean cost in hundredths of an instruction.
static uint32_t check_every_mask(Bench *bench, uint32_t lanes, uint32_t unit, uint32_t kinds) {
    uint32_t count = 1, instructions = 0;
    for (uint32_t i = 0; i < lanes; i++) count *= kinds;
    for (uint32_t number = 0; number < count; number++) {
        uint32_t choices[4];
        for (uint32_t i = 0, rest = number; i < lanes; i++, rest /= kinds) choices[i] = rest % kinds;
        const ByteMask mask = mask_of_choices(choices, lanes, unit, 2);
        instructions += (check_mask(bench, &mask) + 2) / INSTRUCTION;
    }
    return 100 * instructions / count;
}

static void check_short_masks(Bench *bench, const Machine *machine) {
    open_bench(bench, machine, false);
    assert_in_range(check_every_mask(bench, 4, 4, 8), 100, machine->most_for_four_words);
    for (uint32_t unit = 1; unit <= 8; unit *= 2) {
        check_every_mask(bench, 2, unit, 6);
        if (4 * unit <= bench->target.vector_bytes) check_every_mask(bench, 4, unit, unit == 4 ? 10 : 8);
    }
}

static ByteMask random_mask(Bench *bench) {
    const uint32_t unit = 1U << next_random(bench, MASK_BYTES / 32 + 2), sources = 1 + next_random(bench, MAX_SOURCES);
    const uint32_t lanes = (min_u32(bench->target.vector_bytes, MASK_BYTES) >> next_random(bench, 2)) / unit;
    const uint32_t zeros = next_random(bench, 3), undefined = next_random(bench, 8);
    uint32_t choices[MASK_BYTES];
    for (uint32_t i = 0; i < lanes; i++) {
        choices[i] = next_random(bench, sources * lanes);
        if (next_random(bench, 8) + 1 < zeros * 2) choices[i] = sources * lanes;
        if (next_random(bench, 8) + 2 < undefined) choices[i] = sources * lanes + 1;
    }
    return mask_of_choices(choices, lanes, unit, sources);
}

static void check_random_masks(Bench *bench, const Machine *machine) {
    enum { ROUNDS = 400 };
    for (uint32_t is_in_loop = 0; is_in_loop < 2; is_in_loop++) {
        if (is_in_loop) arena_free(&bench->arena);
        open_bench(bench, machine, is_in_loop);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            const ByteMask mask = random_mask(bench);
            check_mask(bench, &mask);
        }
    }
}

static void assert_plans_equal(const Plan *x, const Plan *y) {
    assert_int_equal(x->cost, y->cost);
    assert_int_equal(x->result, y->result);
    assert_int_equal(x->steps.count, y->steps.count);
    for (uint32_t i = 0; i < x->steps.count; i++) {
        const PlanStep *a = &x->steps.items[i], *b = &y->steps.items[i];
        assert_memory_equal(a->use.move, b->use.move, sizeof(Move));
        assert_int_equal(a->use.width, b->use.width);
        assert_int_equal(a->use.parameter, b->use.parameter);
        assert_memory_equal(&a->use.control, &b->use.control, sizeof(ByteMask));
        assert_memory_equal(a->operands, b->operands, sizeof a->operands);
    }
}

// One memory is first asked about the same mask under lower limits, and with the other cost of constants.
static void check_against_fresh_memory(Bench *bench, const Machine *machine) {
    enum { ROUNDS = 40, MOST_INSTRUCTIONS = 5 };
    open_bench(bench, machine, false);
    ShuffleMemory unused;
    Target fresh = bench->target;
    fresh.shuffles = &unused;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const ShuffleRequest request = {random_mask(bench), NO_COST_LIMIT, round % 2};
        for (uint32_t limit = INSTRUCTION; limit <= MOST_INSTRUCTIONS * INSTRUCTION; limit += INSTRUCTION)
            assert_in_range(shuffle_cost(&bench->target, &(ShuffleRequest){request.mask, limit, round % 2}), 0, limit);
        shuffle_cost(&bench->target, &(ShuffleRequest){request.mask, NO_COST_LIMIT, !request.is_in_loop});
        shuffle_memory_init(&unused, &bench->errors);
        const Plan plan = plan_shuffle(&bench->target, &request, &bench->arena);
        const Plan alone = plan_shuffle(&fresh, &request, &bench->arena);
        assert_plans_equal(&plan, &alone);
        shuffle_memory_free(&unused);
    }
}

static void on_machine(void (*check)(Bench *, const Machine *), const Machine *machine) {
    Bench *bench = test_calloc(1, sizeof *bench);
    if (setjmp(bench->errors.escape)) fail_msg("%s: %s", machine->cpu, bench->errors.message);
    shuffle_memory_init(&bench->memory, &bench->errors);
    check(bench, machine);
    shuffle_memory_free(&bench->memory);
    arena_free(&bench->arena);
    test_free(bench);
}

static void on_every_machine(void (*check)(Bench *, const Machine *)) {
    for (const Machine *machine = machines; machine < machines + COUNT_OF(machines); machine++)
        on_machine(check, machine);
}

static void short_masks_are_planned(void **state) {
    (void)state;
    on_every_machine(check_short_masks);
}

static void random_masks_are_planned(void **state) {
    (void)state;
    on_every_machine(check_random_masks);
}

static void plans_do_not_depend_on_earlier_requests(void **state) {
    (void)state;
    on_every_machine(check_against_fresh_memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_masks_are_planned),
                                       cmocka_unit_test(random_masks_are_planned),
                                       cmocka_unit_test(plans_do_not_depend_on_earlier_requests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
