// Turns a branch around a few finished instructions into a condition on each of them.
#include "target/armv7/arch.h"

enum { MOST_PREDICATED = 4 };

static bool can_predicate(const MachineInst *inst) {
    if (inst->opcode < MI_FIRST_TARGET_OPCODE) return inst->opcode == MI_JUMP;
    const ArmRow *row = armv7_row(inst->opcode);
    if (inst->condition != ARM_ALWAYS || row->bits >> 28 || inst->opcode >= ARM_VAND) return false;
    const bool calls = inst->opcode == ARM_BL || inst->opcode == ARM_BLX;
    return !calls && !(row->flags & INST_WRITES_FLAGS) && row->latency < 10;
}

// By block: whether a branch, a jump table, a label or an exception leads to it.
static const bool *find_targets(const MachineFunction *mf) {
    bool *is_target = ARENA_ZEROED(mf->arena, bool, mf->blocks.count);
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const InstArray *insts = &mf->blocks.items[mf->layout.items[rank]].insts;
        for (uint32_t i = insts->count; i && insts->items[i - 1].place.kind == PLACE_BLOCK; i--)
            is_target[insts->items[i - 1].place.id] = true;
        is_target[mf->blocks.items[mf->layout.items[rank]].landing_pad] = true;
    }
    for (uint32_t i = 0; i < mf->labels.count; i++) is_target[mf->labels.items[i].block] = true;
    for (const IndexArray *table = mf->jump_tables.items; table < mf->jump_tables.items + mf->jump_tables.count;
         table++)
        for (uint32_t i = 0; i < table->count; i++) is_target[table->items[i]] = true;
    return is_target;
}

static bool is_candidate(const MachineBlock *block) {
    if (block->insts.count == 0 || block->insts.count > MOST_PREDICATED) return false;
    for (uint32_t i = 0; i < block->insts.count; i++)
        if (!can_predicate(&block->insts.items[i])) return false;
    return true;
}

void armv7_predicate(MachineFunction *mf) {
    const bool *is_target = find_targets(mf);
    for (uint32_t rank = 0; rank + 2 < mf->layout.count; rank++) {
        InstArray *before = &mf->blocks.items[mf->layout.items[rank]].insts;
        MachineBlock *skipped = &mf->blocks.items[mf->layout.items[rank + 1]];
        if (before->count == 0 || is_target[mf->layout.items[rank + 1]]) continue;
        const MachineInst branch = ARRAY_LAST(*before);
        if (branch.opcode != ARM_B || branch.condition == ARM_ALWAYS || branch.place.kind != PLACE_BLOCK) continue;
        if (branch.place.id != mf->layout.items[rank + 2] || !is_candidate(skipped)) continue;
        before->count--;
        for (MachineInst *inst = skipped->insts.items; inst < skipped->insts.items + skipped->insts.count; inst++) {
            if (inst->opcode == MI_JUMP) inst->opcode = ARM_B;
            inst->condition = branch.condition ^ 1;
        }
        rank++;
    }
}
