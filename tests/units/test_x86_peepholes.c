// The replay accepts x86's late peepholes, and rejects faulty ones that are much like them.
#include "target/x86/arch.h"
#include "units/bench.h"

#define R(reg) register_operand(reg)

enum { COPY, SUM, TEST, ZERO, SET };

static void build(Bench *bench, uint8_t condition) {
    open_bench(bench, "x86_64-linux-gnu", "x86-64");
    ARRAY_PUSH(&bench->arena, bench->mf.layout, 0);
    APPEND(bench, X86_MOV, TYPE_I64, R(RAX), R(RDI));
    APPEND(bench, X86_ADD, TYPE_I64, flagged_operand(R(RAX), OPERAND_DEF), R(RAX), R(RSI));
    APPEND(bench, X86_TEST, TYPE_I64, R(RAX), R(RAX));
    APPEND(bench, X86_MOV_IMM, TYPE_I32, R(RDX));
    APPEND(bench, X86_SET, TYPE_I32, R(RCX))->condition = condition;
}

static void polish(Bench *bench) {
    x86_polish(&bench->mf);
    drop_nothings(bench->insts);
    assert_int_equal(bench->insts->count, SET); // one fewer
}

static void the_real_ones_pass(void **state) {
    (void)state;
    static const uint8_t conditions[] = {CC_E, CC_L}; // the test goes, or the copy does
    for (uint32_t i = 0; i < COUNT_OF(conditions); i++) {
        Bench bench;
        build(&bench, conditions[i]);
        expect(&bench, polish, NULL);
    }
}

static void (*fault)(MachineFunction *mf, MachineBlock *block);
static void run_fault(Bench *bench) { run_peephole(&bench->mf, &(const Peephole){fault, x86_replay}); }

// A sum's overflow flag is not that of a test.
static void drop_test(MachineFunction *mf, MachineBlock *block) {
    (void)mf;
    block->insts.items[TEST].opcode = MI_NOTHING;
}

static void clear_under_live_flags(MachineFunction *mf, MachineBlock *block) {
    MachineInst *clear = &block->insts.items[ZERO];
    *clear = (MachineInst){
        .opcode = X86_XOR, .type = TYPE_I32, .operands = ARENA_NEW(mf->arena, Operand, 3), .operand_count = 3};
    for (uint32_t i = 0; i < 3; i++) clear->operands[i] = R(RDX);
}

// It goes on adding to the register that is no longer copied to.
static void merge_into_wrong_lea(MachineFunction *mf, MachineBlock *block) {
    (void)mf;
    block->insts.items[COPY].opcode = MI_NOTHING;
    block->insts.items[SUM].opcode = X86_LEA;
    block->insts.items[SUM].place = (Place){.kind = PLACE_REGISTER, .has_index = true};
}

static void faulty_ones_are_caught(void **state) {
    (void)state;
    void (*const faults[])(MachineFunction *, MachineBlock *) = {drop_test, clear_under_live_flags,
                                                                 merge_into_wrong_lea};
    for (uint32_t i = 0; i < COUNT_OF(faults); i++) {
        Bench bench;
        build(&bench, CC_L);
        fault = faults[i];
        expect(&bench, run_fault, "a peephole has changed");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_real_ones_pass), cmocka_unit_test(faulty_ones_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
