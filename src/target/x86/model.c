// x86-64's registers, and its hooks for the passes over machine code.
#include "target/x86/arch.h"
#include "target/x86/emit.h"

static RegClassId class_of(Type type) {
    if (!is_vector(type)) return is_float(type) ? X86_CLASS_VECTOR : X86_CLASS_GPR;
    return is_mask(type) ? X86_CLASS_MASK : X86_CLASS_VECTOR;
}

static void constrain_call(Selector *s, MachineInst *call) {
    const Type ymm = VECTOR_TYPE(TYPE_I8, 32);
    const List arguments = node_list(s->fn, node_at(s->fn, s->root));
    for (uint32_t i = 0; i < arguments.count; i++)
        if (x86_is_wide(type_of(s->fn, arguments.items[i]))) call->condition = CALL_PASSES_YMM;
    if (call->condition) call->type = ymm;
    for (uint32_t i = 0; i < call->operand_count && call->operands[i].flags & OPERAND_DEF; i++)
        if (x86_is_wide(s->mf->vregs.items[call->operands[i].vreg].type)) call->type = ymm;
}

static bool invert_branch(MachineInst *branch) {
    branch->condition ^= 1;
    return true;
}

enum { GPRS = 0xFFFF & ~(1 << RSP), XMMS = 0xFFFF };
#define VECTORS UINT64_C(0xFFFFFFFF)
#define MASKS (UINT64_C(0xFE) << (K0 - VECTOR_REG(0)))

static uint64_t present_vectors(const Target *target) {
    return target_has(target, X86_HAS_AVX512F) ? VECTORS | MASKS : XMMS;
}

static const RegClass classes[] = {[X86_CLASS_GPR] = {BANK_INTEGER, 1, GPRS},
                                   [X86_CLASS_XMM] = {BANK_VECTOR, 1, XMMS},
                                   [X86_CLASS_VECTOR] = {BANK_VECTOR, 1, VECTORS},
                                   [X86_CLASS_MASK] = {BANK_VECTOR, 1, MASKS}};
static const PhysReg gpr_order[] = {RAX, RDX, RSI, RDI, RCX, R8, R9, R10, R11, RBX, R14, R15, R12, R13, RBP, NO_REG};
#define FOUR_XMMS(first) VECTOR_REG(first), VECTOR_REG((first) + 1), VECTOR_REG((first) + 2), VECTOR_REG((first) + 3)
static const PhysReg xmm_order[] = {FOUR_XMMS(0),  FOUR_XMMS(4),  FOUR_XMMS(8),  FOUR_XMMS(12), FOUR_XMMS(16),
                                    FOUR_XMMS(20), FOUR_XMMS(24), FOUR_XMMS(28), K0 + 1,        K0 + 2,
                                    K0 + 3,        FOUR_XMMS(36), NO_REG};

const MachineModel x86_model = {
    .classes = classes,
    .class_count = COUNT_OF(classes),
    .allocatable = {{GPRS, VECTORS | MASKS}},
    .mask_registers = MASKS,
    .order = {gpr_order, xmm_order},
    .callee_saved = {{1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15, 0}},
    .frame_registers = UINT64_C(1) << RSP,
    .frame_pointer = RBP,
    .loop_alignment = 4,
    .class_of = class_of,
    .select = x86_select,
    .has_instruction = x86_has_instruction,
    .emit = x86_emit,
    .branch = x86_branch,
    .jump_through_table = x86_jump_through_table,
    .jump_to_label = x86_jump_to_label,
    .caught = {RAX, RDX},
    .tail_callee = R11,
    .splits_conditions = true,
    .present_vectors = present_vectors,
    .constrain_call = constrain_call,
    .before_allocation = x86_improve,
    .fold_reload = x86_fold_reload,
    .invert_branch = invert_branch,
    .finish = x86_finish,
};
