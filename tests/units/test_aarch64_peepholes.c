// The replay accepts a step that is folded into an AArch64 load, unless it has passed another reader of the base.
#include "target/aarch64/arch.h"
#include "units/bench.h"

#define USE(number) register_operand(INTEGER_REG(number))
#define DEF(number) flagged_operand(USE(number), OPERAND_DEF)

enum { LOAD, COPY, STEP, STEP_BYTES = 8 };

static void build(Bench *bench, uint32_t copied) {
    open_bench(bench, "aarch64-linux-gnu", "generic");
    ARRAY_PUSH(&bench->arena, bench->mf.layout, 0);
    APPEND(bench, A64_LDR, TYPE_I64, DEF(1), USE(0))->place = (Place){.kind = PLACE_REGISTER};
    APPEND(bench, MI_COPY, TYPE_I64, DEF(2), USE(copied));
    APPEND(bench, A64_ADD_IMM, TYPE_I64, DEF(0), USE(0))->imm = STEP_BYTES;
}

static void fold(Bench *bench) {
    aarch64_fold_steps(&bench->mf);
    assert_int_equal(bench->insts->items[STEP].opcode, MI_NOTHING);
}

static void the_real_one_passes(void **state) {
    (void)state;
    Bench bench;
    build(&bench, 1);
    expect(&bench, fold, NULL);
}

static void fold_regardless(MachineFunction *mf, MachineBlock *block) {
    (void)mf;
    block->insts.items[LOAD].place = (Place){.kind = PLACE_REGISTER, .mode = MODE_POST, .offset = STEP_BYTES};
    block->insts.items[STEP].opcode = MI_NOTHING;
}

static void run_fault(Bench *bench) { run_peephole(&bench->mf, &(const Peephole){fold_regardless, aarch64_replay}); }

static void a_faulty_one_is_caught(void **state) {
    (void)state;
    Bench bench;
    build(&bench, 0);
    expect(&bench, run_fault, "a peephole has changed");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_real_one_passes), cmocka_unit_test(a_faulty_one_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
