// Improves selected code while it is still SSA, and narrows the classes of its vectors.
#include "target/flags.h"
#include "target/power/emit.h"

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

void power_improve(MachineFunction *mf) {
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
