// AArch64's registers, and its hooks for the passes over machine code.
#include "target/aarch64/arch.h"
#include "target/aarch64/emit.h"

#define GENERAL_REGISTERS (UINT64_C(0x7FFFFFFF) & ~(UINT64_C(1) << A64_SCRATCH))
#define V(number) VECTOR_REG(number)

static const RegClass classes[A64_CLASS_COUNT] = {
    [A64_CLASS_GENERAL] = {BANK_INTEGER, 1, GENERAL_REGISTERS},
    [A64_CLASS_VECTOR] = {BANK_VECTOR, 1, 0xFFFFFFFF},
    [A64_CLASS_LOW_VECTOR] = {BANK_VECTOR, 1, 0xFFFF},
};

static const PhysReg general_order[] = {8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 7,  6,  5,  4,  3,     2,
                                        1, 0, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 30, 29, NO_REG};

static const PhysReg vector_order[] = {V(0),  V(1),  V(2),  V(3),  V(4),  V(5),  V(6),  V(7),  V(16), V(17), V(18),
                                       V(19), V(20), V(21), V(22), V(23), V(24), V(25), V(26), V(27), V(28), V(29),
                                       V(30), V(31), V(8),  V(9),  V(10), V(11), V(12), V(13), V(14), V(15), NO_REG};

static Arg strip_signature(Selector *s, Ref address) {
    const Operand operands[] = {fixed_operand(general_def(s, TYPE_I64), A64_LINK),
                                fixed_operand(general_use(s, address), A64_LINK)};
    aarch64_append(s, A64_XPACLRI, TYPE_I64, operands, COUNT_OF(operands));
    return arg_reg(operands[0].vreg);
}

const MachineModel aarch64_model = {
    .classes = classes,
    .class_count = A64_CLASS_COUNT,
    .allocatable = {{GENERAL_REGISTERS, 0xFFFFFFFF}},
    .order = {general_order, vector_order},
    .callee_saved = {{0x3FF80000, 0xFF00}},
    .callee_saved_vector_bytes = 8,
    .frame_registers = UINT64_C(1) << A64_SP | UINT64_C(1) << A64_FRAME | UINT64_C(1) << A64_LINK,
    .frame_pointer = A64_FRAME,
    .loop_alignment = 4,
    .class_of = aarch64_class_of,
    .select = aarch64_select,
    .has_instruction = aarch64_has_instruction,
    .emit = aarch64_emit,
    .branch = aarch64_branch,
    .jump_through_table = aarch64_jump_through_table,
    .jump_to_label = aarch64_jump_to_label,
    .caught = {0, 1},
    .tail_callee = A64_TAIL_CALLEE,
    .drops_weak_branches = true,
    .before_allocation = aarch64_improve,
    .strip_signature = strip_signature,
    .invert_branch = aarch64_invert_branch,
    .finish = aarch64_finish,
};
