// Value numbering over a short window, so that no value lives much longer for it.
#include "machine/repeats.h"

#include "machine/model.h"

enum { SLOTS = 64, WINDOW = 48 };

static bool may_repeat(const MachineFunction *mf, const MachineInst *inst) {
    if (inst->opcode < MI_FIRST_TARGET_OPCODE || inst->operand_count < 2 || !is_vector(inst->type)) return false;
    if (inst->flags & ~INST_COMMUTES || (inst->place.kind != PLACE_NONE && inst->place.kind != PLACE_CONSTANT))
        return false;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const Operand *operand = &inst->operands[i];
        if (!operand->vreg || operand->flags & OPERAND_FIXED || (operand->flags & OPERAND_DEF) != (i == 0))
            return false;
    }
    return mf->target->arch->model->classes[inst->operands[0].reg_class].bank == BANK_VECTOR;
}

static bool are_alike(const MachineFunction *mf, const MachineInst *x, const MachineInst *y) {
    if (x->opcode != y->opcode || x->flags != y->flags || x->type != y->type || x->imm != y->imm ||
        x->condition != y->condition || x->operand_count != y->operand_count || x->place.kind != y->place.kind ||
        x->place.id != y->place.id || x->place.mode != y->place.mode || x->place.offset != y->place.offset ||
        mf->vregs.items[x->operands[0].vreg].type != mf->vregs.items[y->operands[0].vreg].type)
        return false;
    for (uint32_t i = 1; i < x->operand_count; i++)
        if (x->operands[i].vreg != y->operands[i].vreg || x->operands[i].flags != y->operands[i].flags) return false;
    return true;
}

static uint32_t slot_of(const MachineInst *inst) {
    const uint32_t operands = inst->operands[1].vreg * 31 + inst->operands[inst->operand_count - 1].vreg;
    return ((operands * 31 + inst->opcode) * 31 + (uint32_t)inst->imm + inst->place.id) * 0x9E3779B1U >> 16 &
           (SLOTS - 1);
}

static void rename_operands(MachineInst *inst, const Vreg *replacements) {
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        if (replacements[operand->vreg]) operand->vreg = replacements[operand->vreg];
}

// Blocks are in an order that puts each def before its uses.
void drop_repeated_instructions(MachineFunction *mf) {
    Vreg *replacements = NULL;
    uint32_t recent[SLOTS] = {0}; // places in a block; a stale one does no harm
    for (MachineBlock *block = mf->blocks.items; block < mf->blocks.items + mf->blocks.count; block++) {
        MachineInst *insts = block->insts.items;
        uint32_t kept = 0, first = 0;
        for (uint32_t i = 0; i < block->insts.count; i++) {
            MachineInst *inst = &insts[i];
            if (replacements) rename_operands(inst, replacements);
            if (inst->flags & INST_CALLS) first = kept;
            if (may_repeat(mf, inst)) {
                uint32_t *place = &recent[slot_of(inst)];
                if (*place >= first && *place < kept && kept - *place <= WINDOW &&
                    are_alike(mf, &insts[*place], inst) && may_repeat(mf, &insts[*place])) {
                    if (!replacements) replacements = ARENA_ZEROED(mf->arena, Vreg, mf->vregs.count);
                    replacements[inst->operands[0].vreg] = insts[*place].operands[0].vreg;
                    continue;
                }
                *place = kept;
            }
            if (kept != i) insts[kept] = *inst;
            kept++;
        }
        block->insts.count = kept;
    }
}
