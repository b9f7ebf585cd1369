// POWER's registers, and its hooks for the passes over machine code.
#include "machine/model.h"
#include "target/flags.h"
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

static Arg select_node(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    Arg result = has_rule_for(power_memory_types, &node) ? power_select_memory(s, ref) : arg_none();
    if (result.kind == ARG_NONE && has_rule_for(power_lanes_types, &node)) result = power_select_lanes(s, ref);
    if (result.kind == ARG_NONE && has_rule_for(power_intrinsics_types, &node))
        result = power_select_intrinsics(s, ref);
    if (result.kind == ARG_NONE && has_rule_for(power_vector_types, &node)) result = power_select_vector(s, ref);
    return result.kind == ARG_NONE ? power_select_scalar(s, ref) : result;
}

// A jump's argument and its parameter had better be in the same half of the bank.
static void share_wishes(const MachineFunction *mf, const MachineInst *jump, bool *wants_altivec) {
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Vreg argument = jump->operands[i].vreg, parameter = mf->blocks.items[jump->place.id].parameters.items[i];
        const bool is_loop_carried = mf->blocks.items[jump->place.id].loop == jump->place.id;
        if (is_loop_carried && mf->vregs.items[argument].reg_class == POWER_VR) wants_altivec[parameter] = true;
        wants_altivec[argument] |= wants_altivec[parameter];
    }
}

static void narrow_operands(MachineFunction *mf, const MachineInst *inst, bool *wants_altivec) {
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        if (operand->flags & OPERAND_TIED) wants_altivec[operand->vreg] |= wants_altivec[inst->operands[0].vreg];
        if (operand->flags & OPERAND_FIXED) continue;
        if (!(operand->flags & OPERAND_DEF))
            wants_altivec[operand->vreg] |= operand->reg_class == POWER_VR;
        else if (operand->reg_class == POWER_VSR && wants_altivec[operand->vreg])
            mf->vregs.items[operand->vreg].reg_class = operand->reg_class = POWER_VR;
    }
}

// A value that could be made in any of the 64 registers is made in the half that its users need.
// What a loop's parameters need reaches the end of its body in a second walk.
static void narrow_classes(MachineFunction *mf) {
    bool *wants_altivec = ARENA_ZEROED(mf->arena, bool, mf->vregs.count);
    for (uint32_t walk = 0; walk < 2; walk++) {
        for (uint32_t b = mf->blocks.count; b-- > 0;) {
            const MachineBlock *block = &mf->blocks.items[b];
            if (walk == 1 && block->loop_depth == 0) continue;
            for (uint32_t i = block->insts.count; i-- > 0;) {
                const MachineInst *inst = &block->insts.items[i];
                if (inst->opcode == MI_JUMP) share_wishes(mf, inst, wants_altivec);
                narrow_operands(mf, inst, wants_altivec);
            }
            for (uint32_t i = 0; i < block->parameters.count; i++) {
                VregInfo *parameter = &mf->vregs.items[block->parameters.items[i]];
                if (wants_altivec[block->parameters.items[i]] && parameter->reg_class == POWER_VSR)
                    parameter->reg_class = POWER_VR;
            }
        }
    }
}

// A compare's answer stays in the condition register, but no other instruction is worth its record form.
static const FlagRules flag_rules = {.reach = 64};

static bool is_compare(uint32_t opcode) {
    return opcode == PPC_CMP || opcode == PPC_CMPL || opcode == PPC_CMPI || opcode == PPC_CMPLI || opcode == PPC_FCMPU;
}

static void before_allocation(MachineFunction *mf) {
    // A short vector is at the end of its register that no short store reads, and an f32 has a double's format.
    for (Vreg vreg = 1; vreg < mf->vregs.count; vreg++) {
        Type *type = &mf->vregs.items[vreg].type;
        if (is_vector(*type) || is_float(*type)) *type = is_vector(*type) ? POWER_BYTES : TYPE_F64;
    }
    power_remove_swaps(mf);
    power_count_loops(mf);
    for (uint32_t i = 0; i < mf->blocks.count; i++)
        if (drop_covered_compares(&flag_rules, &mf->blocks.items[i].insts, is_compare))
            drop_nothings(&mf->blocks.items[i].insts);
    narrow_classes(mf);
    for (uint32_t i = 0; i < mf->frame.slots.count; i++)
        mf->frame.uses_frame_pointer |= mf->frame.slots.items[i].alignment > 16;
}

// A callee that may have another TOC has to come back, for r2 to be restored. One that takes arguments in memory,
// or may be given some, needs a save area that this function's caller need not have made.
static bool can_tail_call(const Selector *s, const Symbol *callee) {
    (void)s;
    return callee && power_shares_toc(callee);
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
    .select = select_node,
    .has_instruction = power_has_instruction,
    .emit = power_emit,
    .branch = power_branch,
    .jump_through_table = power_jump_through_table,
    .can_tail_call = can_tail_call,
    .before_allocation = before_allocation,
    .invert_branch = invert_branch,
    .finish = power_finish,
};
