// Orders the allocated blocks so that few branches are taken, and removes the jumps that this makes needless.
#include "machine/model.h"
#include "machine/passes.h"

// A block's place in the order, which is a ring through block 0, and how it ends.
typedef struct {
    BlockId previous, next;
    bool is_placed;
    bool is_cold;
    MachineInst *jump, *branch; // its final jump, and the conditional branch just before that; or null
} Link;

static MachineInst *final_jump(const MachineBlock *block) {
    return block->insts.count && ARRAY_LAST(block->insts).opcode == MI_JUMP ? &ARRAY_LAST(block->insts) : NULL;
}

static bool branches_to_block(const MachineInst *inst) {
    return inst->place.kind == PLACE_BLOCK && (inst->flags & INST_BRANCHES || inst->opcode == MI_JUMP);
}

// By block: the first with code that it leads to. Clears the predecessors, which are about to change.
// Following only one backward edge keeps empty loops finite.
static const BlockId *find_destinations(const MachineFunction *mf) {
    BlockId *destinations = ARENA_NEW(mf->arena, BlockId, mf->blocks.count);
    for (BlockId id = mf->blocks.count; id-- > 0;) {
        MachineBlock *block = &mf->blocks.items[id];
        block->predecessors.count = 0;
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

static void skip_empty_successors(const MachineFunction *mf, BlockId id, const BlockId *destinations, Link *link) {
    MachineBlock *block = &mf->blocks.items[id];
    MachineInst *end = block->insts.items + block->insts.count, *first = end;
    for (; first > block->insts.items && branches_to_block(first - 1); first--)
        first[-1].place.id = destinations[first[-1].place.id];
    link->is_cold = block->is_cold;
    link->jump = final_jump(block);
    link->branch = link->jump && end - first > 1 ? end - 2 : NULL;
    if (link->jump) link->jump->operand_count = 0;
    const uint32_t successor_count = block->successors.count;
    block->successors.count = 0;
    for (uint32_t i = 0; i < successor_count; i++) {
        const BlockId to = destinations[block->successors.items[i]];
        IndexArray *predecessors = &mf->blocks.items[to].predecessors;
        if (predecessors->count && ARRAY_LAST(*predecessors) == id) continue;
        ARRAY_PUSH(mf->arena, *predecessors, id);
        block->successors.items[block->successors.count++] = to;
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
static void rotate_loop(Link *links, BlockId header, BlockId last, BlockId leaving) {
    const Link *latch = &links[last];
    if (!leaving || leaving == last || !latch->jump || latch->jump->place.id != header || latch->branch) return;
    insert_before(links, links[leaving].next, last, header);
}

static bool may_leave_loop(const MachineFunction *mf, const Link *links, BlockId id) {
    const MachineBlock *block = &mf->blocks.items[id];
    const MachineInst *branch = links[id].branch;
    if (!branch) return false;
    const BlockId taken = branch->place.id, other = branch[1].place.id, next = links[id].next;
    const MachineBlock *away = &mf->blocks.items[taken == next ? other : taken];
    return (taken == next || other == next) && !away->is_cold && away->loop != block->loop &&
           away->loop_depth <= block->loop_depth;
}

static void rotate_loops(const MachineFunction *mf, Link *links) {
    BlockId *last = ARENA_ZEROED(mf->arena, BlockId, mf->blocks.count);
    BlockId *leaving = ARENA_ZEROED(mf->arena, BlockId, mf->blocks.count);
    for (BlockId id = links[0].next; id && !links[id].is_cold; id = links[id].next) {
        const BlockId loop = mf->blocks.items[id].loop;
        if (loop == NO_BLOCK) continue;
        last[loop] = id;
        if (may_leave_loop(mf, links, id)) leaving[loop] = id;
    }
    for (BlockId id = 1; id < mf->blocks.count; id++)
        if (last[id] && links[id].is_placed && !links[id].is_cold) rotate_loop(links, id, last[id], leaving[id]);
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

static void shorten_ending(const MachineFunction *mf, MachineBlock *block, const Link *link, const float *frequencies) {
    MachineInst *jump = link->jump, *branch = link->branch;
    const BlockId next = link->next; // nothing jumps to block 0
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

static bool begins_loop(const MachineBlock *block, const MachineBlock *before) {
    return block->loop != NO_BLOCK && !block->is_cold && block->loop != before->loop &&
           block->loop_depth >= before->loop_depth;
}

// Links the blocks that have code, in their order but with the cold ones last.
static Link *link_blocks(const MachineFunction *mf) {
    const BlockId *destinations = find_destinations(mf);
    Link *links = ARENA_ZEROED(mf->arena, Link, mf->blocks.count);
    BlockId first_cold = 0;
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        if (destinations[id] != id) {
            mf->blocks.items[id].successors.count = 0;
            continue;
        }
        skip_empty_successors(mf, id, destinations, &links[id]);
        if (id) insert_before(links, id, id, links[id].is_cold ? 0 : first_cold);
        if (links[id].is_cold && !first_cold) first_cold = id;
    }
    for (uint32_t i = 0; i < mf->jump_tables.count; i++) {
        const IndexArray *table = &mf->jump_tables.items[i];
        for (uint32_t entry = 0; entry < table->count; entry++) table->items[entry] = destinations[table->items[entry]];
    }
    return links;
}

void lay_out_blocks(MachineFunction *mf, const float *frequencies) {
    ARRAY_RESERVE(mf->arena, mf->layout, mf->blocks.count);
    mf->layout.items[mf->layout.count++] = 0;
    if (mf->blocks.count == 1) return;
    Link *links = link_blocks(mf);
    rotate_loops(mf, links);
    for (BlockId id = 0;; id = links[id].next) {
        MachineBlock *block = &mf->blocks.items[id], *next = &mf->blocks.items[links[id].next];
        shorten_ending(mf, block, &links[id], frequencies);
        if (!links[id].next) break;
        mf->layout.items[mf->layout.count++] = links[id].next;
        if (mf->target->optimization && begins_loop(next, block))
            next->alignment = mf->target->arch->model->loop_alignment;
    }
}
