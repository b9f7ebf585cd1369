// Gives each computed goto a jump of its own, so that the processor can predict each by itself.
//
// Up to here they all go through one block, which keeps the edges few and gives every label the same registers. Now
// that those are chosen, a jump that leads there by a short straight way can simply be replaced with that way's code.
#include "machine/passes.h"

enum { LONGEST_WAY = 24 }; // in instructions, the jumps between its blocks included

// The block that this one only goes on to, or 0.
static BlockId next_block(const MachineBlock *block) {
    const InstArray *insts = &block->insts;
    if (!insts->count || ARRAY_LAST(*insts).opcode != MI_JUMP) return 0;
    return insts->count > 1 && insts->items[insts->count - 2].flags & INST_BRANCHES ? 0 : ARRAY_LAST(*insts).place.id;
}

static bool soon_jumps_to_label(const MachineFunction *mf, BlockId id) {
    for (uint32_t length = 0; id; id = next_block(&mf->blocks.items[id])) {
        const MachineBlock *block = &mf->blocks.items[id];
        length += block->insts.count;
        if (length > LONGEST_WAY) return false;
        for (uint32_t i = 0; i < block->insts.count; i++)
            if (block->insts.items[i].flags & INST_CALLS || block->insts.items[i].opcode == MI_ASSEMBLY) return false;
        if (block->jumps_to_label) return true;
    }
    return false;
}

static void replace_jump(MachineFunction *mf, MachineBlock *block) {
    const MachineBlock *next = &mf->blocks.items[next_block(block)];
    block->insts.count--;
    for (uint32_t i = 0; i < next->insts.count; i++) {
        MachineInst copy = next->insts.items[i];
        if (copy.operand_count)
            copy.operands = arena_copy(mf->arena, copy.operands, copy.operand_count * sizeof *copy.operands);
        ARRAY_PUSH(mf->arena, block->insts, copy);
    }
    block->jumps_to_label = next->jumps_to_label;
}

void copy_jumps_to_labels(MachineFunction *mf) {
    MachineBlock *blocks = mf->blocks.items;
    uint32_t *lost_entries = ARENA_ZEROED(mf->arena, uint32_t, mf->blocks.count);
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        const BlockId join = next_block(&blocks[id]);
        if (blocks[join].predecessors.count < 2 || !soon_jumps_to_label(mf, join)) continue;
        lost_entries[join]++;
        while (!blocks[id].jumps_to_label) replace_jump(mf, &blocks[id]);
    }
    for (BlockId id = 1; id < mf->blocks.count; id++)
        if (lost_entries[id] == blocks[id].predecessors.count) blocks[id].insts.count = 0;
}
