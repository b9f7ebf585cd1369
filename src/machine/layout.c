// Orders the allocated blocks so that few branches are taken, and removes the jumps that this makes needless.
#include "machine/model.h"
#include "machine/passes.h"

// The order, as a ring through block 0.
typedef struct {
    BlockId previous, next;
    bool is_placed;
} Link;

static MachineInst *final_jump(const MachineBlock *block) {
    return block->insts.count && ARRAY_LAST(block->insts).opcode == MI_JUMP ? &ARRAY_LAST(block->insts) : NULL;
}

static bool branches_to_block(const MachineInst *inst) {
    return inst->place.kind == PLACE_BLOCK && (inst->flags & INST_BRANCHES || inst->opcode == MI_JUMP);
}

// The conditional branch just before the final jump.
static MachineInst *last_branch(const MachineBlock *block) {
    MachineInst *jump = final_jump(block);
    return jump && block->insts.count > 1 && branches_to_block(jump - 1) ? jump - 1 : NULL;
}

// By block: the first with code that it leads to. Following only one backward edge keeps empty loops finite.
static const BlockId *find_destinations(const MachineFunction *mf) {
    BlockId *destinations = ARENA_NEW(mf->arena, BlockId, mf->blocks.count);
    for (BlockId id = mf->blocks.count; id-- > 0;) {
        const MachineBlock *block = &mf->blocks.items[id];
        const MachineInst *jump = id && block->insts.count == 1 && block->loop != id ? final_jump(block) : NULL;
        destinations[id] = id;
        if (!jump) continue;
        const MachineBlock *target = &mf->blocks.items[jump->place.id];
        if (jump->place.id > id)
            destinations[id] = destinations[jump->place.id];
        else if (target->loop == jump->place.id || target->insts.count > 1)
            destinations[id] = jump->place.id;
    }
    return destinations;
}

static void skip_empty_blocks(MachineFunction *mf, const BlockId *destinations) {
    for (BlockId id = 0; id < mf->blocks.count; id++) mf->blocks.items[id].predecessors.count = 0;
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        MachineBlock *block = &mf->blocks.items[id];
        const uint32_t successor_count = destinations[id] == id ? block->successors.count : 0;
        for (uint32_t i = block->insts.count; i && branches_to_block(&block->insts.items[i - 1]); i--)
            block->insts.items[i - 1].place.id = destinations[block->insts.items[i - 1].place.id];
        if (final_jump(block)) final_jump(block)->operand_count = 0;
        block->successors.count = 0;
        for (uint32_t i = 0; i < successor_count; i++) {
            const BlockId to = destinations[block->successors.items[i]];
            IndexArray *predecessors = &mf->blocks.items[to].predecessors;
            if (predecessors->count && ARRAY_LAST(*predecessors) == id) continue;
            ARRAY_PUSH(mf->arena, *predecessors, id);
            block->successors.items[block->successors.count++] = to;
        }
    }
    for (uint32_t i = 0; i < mf->jump_tables.count; i++) {
        IndexArray *table = &mf->jump_tables.items[i];
        for (uint32_t entry = 0; entry < table->count; entry++) table->items[entry] = destinations[table->items[entry]];
    }
}

// Moves the blocks from `first` to `last`, which may be in no order yet, to just before another.
static void insert_before(Link *links, BlockId first, BlockId last, BlockId before) {
    if (links[first].is_placed) {
        links[links[first].previous].next = links[last].next;
        links[links[last].next].previous = links[first].previous;
    }
    links[first].previous = links[before].previous;
    links[first].is_placed = true;
    links[last].next = before;
    links[links[before].previous].next = first;
    links[before].previous = last;
}

// If a loop ends with a plain jump back, turns it round so that a block that may leave it comes last.
static void rotate_loop(const MachineFunction *mf, Link *links, BlockId header, BlockId last, BlockId leaving) {
    const MachineBlock *latch = &mf->blocks.items[last];
    const MachineInst *jump = final_jump(latch);
    if (!leaving || leaving == last || !jump || jump->place.id != header || last_branch(latch)) return;
    insert_before(links, links[leaving].next, last, header);
}

static bool may_leave_loop(const MachineFunction *mf, const Link *links, BlockId id) {
    const MachineBlock *block = &mf->blocks.items[id];
    const MachineInst *branch = last_branch(block);
    if (!branch) return false;
    const BlockId taken = branch->place.id, other = branch[1].place.id, next = links[id].next;
    const MachineBlock *away = &mf->blocks.items[taken == next ? other : taken];
    return (taken == next || other == next) && !away->is_cold && away->loop != block->loop &&
           away->loop_depth <= block->loop_depth;
}

static void rotate_loops(const MachineFunction *mf, Link *links) {
    BlockId *last = ARENA_ZEROED(mf->arena, BlockId, mf->blocks.count);
    BlockId *leaving = ARENA_ZEROED(mf->arena, BlockId, mf->blocks.count);
    for (BlockId id = 1; id < mf->blocks.count; id++) {
        const MachineBlock *block = &mf->blocks.items[id];
        if (!links[id].is_placed || block->is_cold || block->loop == NO_BLOCK) continue;
        last[block->loop] = id;
        if (may_leave_loop(mf, links, id)) leaving[block->loop] = id;
    }
    for (BlockId id = 1; id < mf->blocks.count; id++)
        if (last[id] && links[id].is_placed && !mf->blocks.items[id].is_cold)
            rotate_loop(mf, links, id, last[id], leaving[id]);
}

// Of two ways out of a block, one that stays in more loops is likelier; a block's frequency has all its ways in.
static bool is_likelier(const MachineFunction *mf, const MachineBlock *from, BlockId one, BlockId other,
                        const float *frequencies) {
    const MachineBlock *first = &mf->blocks.items[one], *second = &mf->blocks.items[other];
    if (first->is_cold != second->is_cold) return second->is_cold;
    const uint32_t first_depth = min_u32(first->loop_depth, from->loop_depth);
    const uint32_t second_depth = min_u32(second->loop_depth, from->loop_depth);
    return first_depth != second_depth ? first_depth > second_depth : frequencies[one] > frequencies[other];
}

static void shorten_ending(const MachineFunction *mf, MachineBlock *block, BlockId next, const float *frequencies) {
    MachineInst *jump = final_jump(block), *branch = last_branch(block);
    const MachineModel *model = mf->target->arch->model;
    if (branch && jump->place.id != next && model->invert_branch) {
        const BlockId taken = branch->place.id, other = jump->place.id;
        if ((taken == next || is_likelier(mf, block, other, taken, frequencies)) && model->invert_branch(branch)) {
            branch->place.id = other;
            jump->place.id = taken;
        }
    }
    if (jump && jump->place.id == next) block->insts.count--;
}

// Aligns the first block of each loop.
static void align_loops(const MachineFunction *mf) {
    for (uint32_t rank = 1; rank < mf->layout.count && mf->target->optimization; rank++) {
        MachineBlock *block = &mf->blocks.items[mf->layout.items[rank]];
        const MachineBlock *before = &mf->blocks.items[mf->layout.items[rank - 1]];
        if (block->loop == NO_BLOCK || block->is_cold || block->loop == before->loop ||
            block->loop_depth < before->loop_depth)
            continue;
        block->alignment = mf->target->arch->model->loop_alignment;
    }
}

void lay_out_blocks(MachineFunction *mf, const float *frequencies) {
    ARRAY_RESERVE(mf->arena, mf->layout, mf->blocks.count);
    mf->layout.items[mf->layout.count++] = 0;
    if (mf->blocks.count == 1) return;
    const BlockId *destinations = find_destinations(mf);
    skip_empty_blocks(mf, destinations);
    Link *links = ARENA_ZEROED(mf->arena, Link, mf->blocks.count);
    for (uint32_t cold = 0; cold < 2; cold++)
        for (BlockId id = 1; id < mf->blocks.count; id++)
            if (destinations[id] == id && mf->blocks.items[id].is_cold == cold) insert_before(links, id, id, 0);
    rotate_loops(mf, links);
    for (BlockId id = links[0].next; id; id = links[id].next) mf->layout.items[mf->layout.count++] = id;
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const BlockId next = rank + 1 < mf->layout.count ? mf->layout.items[rank + 1] : NO_BLOCK;
        shorten_ending(mf, &mf->blocks.items[mf->layout.items[rank]], next, frequencies);
    }
    align_loops(mf);
}
