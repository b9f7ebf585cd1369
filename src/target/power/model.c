// POWER's registers, and its hooks for the passes over machine code.
#include "target/power/emit.h"
#include "target/power/frame.h"

#define FROM_TO(first, last) (UINT64_MAX >> (63 - (last)) & UINT64_MAX << (first))
#define INTEGER_REGISTERS (FROM_TO(3, 11) | FROM_TO(14, 31))

static const RegClass classes[] = {
    [POWER_GPR] = {BANK_INTEGER, 1, INTEGER_REGISTERS},
    [POWER_FPR] = {BANK_VECTOR, 1, FROM_TO(0, 31)},
    [POWER_VR] = {BANK_VECTOR, 1, FROM_TO(32, 63)},
    [POWER_VSR] = {BANK_VECTOR, 1, FROM_TO(0, 63)},
};

#define UP2(n) VECTOR_REG(n), VECTOR_REG((n) + 1)
#define UP6(n) UP2(n), UP2((n) + 2), UP2((n) + 4)

static const PhysReg integer_order[] = {3,  4,  5,  6,  7,  8,  9,  10, 11, 30, 29, 28, 27, 26,
                                        25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 31, NO_REG};

// Values that may be anywhere leave the AltiVec registers to those that may not.
static const PhysReg vector_order[] = {UP6(0),  UP6(6),  UP2(12), UP6(34), UP6(40), UP6(46), UP2(32),
                                       UP6(52), UP6(58), UP6(14), UP6(20), UP6(26), NO_REG};

static RegClassId class_of(Type type) {
    if (is_vector(type)) return POWER_VSR;
    return is_float(type) ? POWER_FPR : POWER_GPR;
}

// A callee that may have another TOC has to come back, for r2 to be restored. One that takes arguments in memory,
// or may be given some, needs a save area that this function's caller need not have made.
static bool can_tail_call(const Selector *s, const Symbol *callee) {
    (void)s;
    return callee && power_shares_toc(callee);
}

// The usual unwinder of big-endian systems is built without AltiVec, so it restores none of those registers.
static void constrain_call(Selector *s, MachineInst *call) {
    enum { FIRST_SAVED = 20, SAVED = 12 };
    if (!s->target->layout.big_endian || !(node_at(s->fn, s->root)->aux & CALL_IS_INVOKED)) return;
    Operand *operands = select_new_operands(s, SAVED + (uint32_t)call->operand_count);
    uint32_t count = 0, i = 0;
    for (; i < call->operand_count && call->operands[i].flags & OPERAND_DEF; i++) operands[count++] = call->operands[i];
    for (uint32_t number = FIRST_SAVED; number < FIRST_SAVED + SAVED; number++)
        operands[count++] = fixed_operand(def_operand(NO_VREG, POWER_VR), POWER_ALTIVEC_REG(number));
    for (; i < call->operand_count; i++) operands[count++] = call->operands[i];
    call->operands = operands;
    call->operand_count = (uint16_t)count;
}

static bool invert_branch(MachineInst *branch) {
    if (branch->opcode != PPC_BC) return false;
    branch->condition ^= PPC_NOT;
    return true;
}

const MachineModel power_model = {
    .classes = classes,
    .class_count = POWER_CLASS_COUNT,
    .allocatable = {{INTEGER_REGISTERS, FROM_TO(0, 63)}},
    .order = {integer_order, vector_order},
    .callee_saved = {{FROM_TO(14, 31), FROM_TO(14, 31) | FROM_TO(52, 63)}},
    .callee_saved_vector_bytes = 16,
    .callee_saved_scalars_only = FROM_TO(14, 31),
    .frame_pointer = POWER_FRAME_POINTER,
    .loop_alignment = 4,
    .class_of = class_of,
    .select = power_select,
    .has_instruction = power_has_instruction,
    .emit = power_emit,
    .branch = power_branch,
    .jump_through_table = power_jump_through_table,
    .jump_to_label = power_jump_to_label,
    .caught = {3, 4},
    .constrain_call = constrain_call,
    .can_tail_call = can_tail_call,
    .before_allocation = power_improve,
    .invert_branch = invert_branch,
    .finish = power_finish,
};
