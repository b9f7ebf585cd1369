// Finds where a function needs landing marks, and which registers it is to zero when it leaves.
#include "machine/defences.h"

#include "machine/model.h"

static bool returns_twice(const MachineInst *inst) {
    return inst->opcode == MI_CALL && inst->call & CALL_RETURNS_TWICE;
}

static void mark_block(MachineFunction *mf, InstArray *insts, const MachineInst *mark, bool is_landing) {
    bool is_changed = is_landing;
    for (uint32_t i = 0; i < insts->count; i++) is_changed |= returns_twice(&insts->items[i]);
    if (!is_changed) return;
    InstArray out = {0};
    if (is_landing) ARRAY_PUSH(mf->arena, out, *mark);
    for (uint32_t i = 0; i < insts->count; i++) {
        ARRAY_PUSH(mf->arena, out, insts->items[i]);
        if (returns_twice(&insts->items[i])) ARRAY_PUSH(mf->arena, out, *mark);
    }
    *insts = out;
}

void mark_landings(MachineFunction *mf, const MachineInst *mark, bool marks_cases) {
    bool *is_landing = ARENA_ZEROED(mf->arena, bool, mf->blocks.count);
    for (uint32_t i = 0; i < mf->labels.count; i++) is_landing[mf->labels.items[i].block] = true;
    for (uint32_t i = 0; i < mf->layout.count; i++)
        is_landing[mf->blocks.items[mf->layout.items[i]].landing_pad] = true;
    for (uint32_t table = 0; marks_cases && table < mf->jump_tables.count; table++)
        for (uint32_t i = 0; i < mf->jump_tables.items[table].count; i++)
            is_landing[mf->jump_tables.items[table].items[i]] = true;
    for (uint32_t i = 0; i < mf->layout.count; i++) {
        const BlockId id = mf->layout.items[i];
        mark_block(mf, &mf->blocks.items[id].insts, mark, id && is_landing[id]);
    }
}

static void add_operands(RegSet *set, const MachineInst *inst) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const PhysReg reg = inst->operands[i].reg;
        if (reg != NO_REG) set->banks[reg_bank(reg)] |= UINT64_C(1) << reg_number(reg);
    }
}

void choose_cleared_registers(MachineFunction *mf, uint64_t scratch) {
    const MachineModel *model = mf->target->arch->model;
    const uint32_t defences = mf->fn->defences;
    RegSet used = defences & DEFENCE_CLEARS_UNUSED ? model->allocatable : mf->frame.written;
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const InstArray insts = mf->blocks.items[mf->layout.items[rank]].insts;
        for (uint32_t i = 0; i < insts.count; i++) add_operands(&used, &insts.items[i]);
    }
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        used.banks[bank] &= model->allocatable.banks[bank] & ~model->callee_saved.banks[bank];
    used.banks[BANK_INTEGER] |= scratch;
    if (model->present_vectors) used.banks[BANK_VECTOR] &= model->present_vectors(mf->target);
    if (!(defences & DEFENCE_CLEARS_VECTORS)) used.banks[BANK_VECTOR] = 0;
    mf->frame.cleared = used;
}

RegSet registers_to_clear(const MachineFunction *mf, const MachineInst *exit) {
    RegSet passed = {{0}}, cleared = mf->frame.cleared;
    add_operands(&passed, exit);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) cleared.banks[bank] &= ~passed.banks[bank];
    return cleared;
}
