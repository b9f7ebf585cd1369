// ARMv7's registers, and its hooks for the passes over machine code.
#include "target/armv7/arch.h"

#define R(number) INTEGER_REG(number)
#define FOUR_DOUBLES(first) VECTOR_REG(first), VECTOR_REG((first) + 1), VECTOR_REG((first) + 2), VECTOR_REG((first) + 3)

enum { ALLOCATABLE_CORE = 0x5FFF, EVEN_DOUBLES = 0x55555555 };

static const RegClass classes[ARM_CLASS_COUNT] = {
    [ARM_CLASS_CORE] = {BANK_INTEGER, 1, ALLOCATABLE_CORE},
    [ARM_CLASS_D] = {BANK_VECTOR, 1, UINT32_MAX},
    [ARM_CLASS_Q] = {BANK_VECTOR, 2, EVEN_DOUBLES},
    [ARM_CLASS_LOW_D] = {BANK_VECTOR, 1, 0xFFFF},
    [ARM_CLASS_LOW_Q] = {BANK_VECTOR, 2, EVEN_DOUBLES & 0xFFFF},
    [ARM_CLASS_LOWEST_D] = {BANK_VECTOR, 1, 0xFF},
    [ARM_CLASS_EVEN_D] = {BANK_VECTOR, 1, EVEN_DOUBLES},
};

static const PhysReg core_order[] = {R(0), R(1), R(2), R(3), R(12), R(14), R(4),  R(5),
                                     R(6), R(7), R(8), R(9), R(10), R(11), NO_REG};

// The high registers come first, to leave the low ones to floats.
static const PhysReg vector_order[] = {FOUR_DOUBLES(16), FOUR_DOUBLES(20), FOUR_DOUBLES(24),
                                       FOUR_DOUBLES(28), FOUR_DOUBLES(0),  FOUR_DOUBLES(4),
                                       FOUR_DOUBLES(8),  FOUR_DOUBLES(12), NO_REG};

static bool invert_branch(MachineInst *branch) {
    if (branch->condition == ARM_ALWAYS) return false;
    branch->condition ^= 1;
    return true;
}

const MachineModel armv7_model = {
    .classes = classes,
    .class_count = ARM_CLASS_COUNT,
    .allocatable = {{ALLOCATABLE_CORE, UINT32_MAX}},
    .order = {core_order, vector_order},
    .callee_saved = {{0xFF0, 0xFF00}},
    .callee_saved_vector_bytes = 16,
    .frame_pointer = R(ARM_FP),
    .class_of = armv7_class_of,
    .select = armv7_select,
    .has_instruction = armv7_has_instruction,
    .emit = armv7_emit,
    .branch = armv7_branch,
    .jump_through_table = armv7_jump_through_table,
    .jump_to_label = armv7_jump_to_label,
    .caught = {R(0), R(1)},
    .tail_callee = R(ARM_IP),
    .drops_weak_branches = true,
    .before_allocation = armv7_improve,
    .invert_branch = invert_branch,
    .finish = armv7_finish,
};
