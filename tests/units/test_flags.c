// The allocator's checker finds a reader of the condition flags that has lost its writer.
#include "machine/allocator/check.h"
#include "machine/passes.h"
#include "target/x86/arch.h"
#include "units/bench.h"

static const char complaint[] = "does not find the flags";

enum { FIRST_COMPARE = 2, ROOT, FIRST_SET, SECOND_COMPARE };

// The float lives through a call, so it has to be reloaded between a compare and the instruction that reads its flags.
static void build(Bench *bench) {
    open_bench(bench, "x86_64-linux-gnu", "x86-64");
    MachineFunction *mf = &bench->mf;
    const Vreg number = machine_new_vreg(mf, X86_CLASS_GPR, TYPE_I64),
               real = machine_new_vreg(mf, X86_CLASS_XMM, TYPE_F32);
    APPEND(bench, MI_ENTRY, TYPE_VOID, fixed_operand(def_operand(number, X86_CLASS_GPR), RDI),
           fixed_operand(def_operand(real, X86_CLASS_XMM), VECTOR_REG(0)));
    append(bench, MI_CALL, TYPE_VOID, NULL, 0)->flags = INST_CALLS | INST_WRITES_FLAGS;
    mf->frame.has_calls = true;
    for (uint32_t round = 0; round < 2; round++) {
        APPEND(bench, X86_CMP_IMM, TYPE_I64, use_operand(number, X86_CLASS_GPR))->flags = INST_WRITES_FLAGS;
        if (round == 0)
            APPEND(bench, X86_FSQRT, TYPE_F32,
                   def_operand(machine_new_vreg(mf, X86_CLASS_XMM, TYPE_F32), X86_CLASS_XMM),
                   use_operand(real, X86_CLASS_XMM));
        APPEND(bench, X86_SET, TYPE_I32, def_operand(machine_new_vreg(mf, X86_CLASS_GPR, TYPE_I32), X86_CLASS_GPR))
            ->flags = INST_READS_FLAGS;
    }
    append(bench, MI_RETURN, TYPE_VOID, NULL, 0)->flags = INST_BRANCHES;
}

static void allocate(Bench *bench) { allocate_registers(&bench->mf); }

static void sound_allocation_passes(void **state) {
    (void)state;
    Bench bench;
    build(&bench);
    expect(&bench, allocate, NULL);
}

static bool fold_into_flag_writer(MachineFunction *mf, MachineInst *inst, uint32_t operand, const MachineInst *recipe,
                                  uint32_t slot) {
    inst->flags |= INST_WRITES_FLAGS;
    return x86_fold_reload(mf, inst, operand, recipe, slot);
}

static void a_reload_that_writes_flags_is_caught(void **state) {
    (void)state;
    Bench bench;
    build(&bench);
    MachineModel model = x86_model;
    Arch arch = *bench.target.arch;
    model.fold_reload = fold_into_flag_writer;
    arch.model = &model;
    bench.target.arch = &arch;
    expect(&bench, allocate, complaint);
}

static void put_constant_before_reader(Bench *bench) {
    const FlagUsers *users = note_flag_users(&bench->mf);
    bench->insts->items[ROOT] = (MachineInst){.opcode = X86_XOR, .flags = INST_REPEATABLE | INST_WRITES_FLAGS};
    check_flag_users(&bench->mf, users);
}

static void a_constant_that_writes_flags_is_caught(void **state) {
    (void)state;
    Bench bench;
    build(&bench);
    expect(&bench, put_constant_before_reader, complaint);
}

static void swap_compares(Bench *bench) {
    const FlagUsers *users = note_flag_users(&bench->mf);
    MachineInst *insts = bench->insts->items;
    const MachineInst first = insts[FIRST_COMPARE];
    insts[FIRST_COMPARE] = insts[SECOND_COMPARE];
    insts[SECOND_COMPARE] = first;
    check_flag_users(&bench->mf, users);
}

static void reordered_writers_are_caught(void **state) {
    (void)state;
    Bench bench;
    build(&bench);
    expect(&bench, swap_compares, complaint);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_allocation_passes), cmocka_unit_test(a_reload_that_writes_flags_is_caught),
        cmocka_unit_test(a_constant_that_writes_flags_is_caught), cmocka_unit_test(reordered_writers_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
