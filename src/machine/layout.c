// Orders the allocated blocks so that few branches are taken, and removes the jumps that this makes needless.
#include "machine/model.h"
#include "machine/passes.h"

typedef enum { NO_JUMP, JUMP, BRANCH_AND_JUMP } Ending;

typedef struct {
    BlockId destination;    // the first block with code that it leads to: itself, if it is placed
    BlockId previous, next; // in the order, which is a ring through block 0
    BlockId added_block;    // one that selection did not make, and that is to follow it
    BlockId last, leaving;  // for a loop's header: the loop's last block, and the last that may leave it; or 0
    Ending ending;
} Link;

static bool branches_to_block(const MachineInst *inst) {
    return (inst->place.kind == PLACE_BLOCK) & ((inst->flags & INST_BRANCHES) != 0);
}

// Following only one backward edge keeps empty loops finite.
static Link *find_destinations(const MachineFunction *mf) {
    Link *links = ARENA_NEW(mf->arena, Link, mf->blocks.count);
    for (BlockId id = mf->blocks.count; id-- > 0;) {
        const MachineBlock *block = &mf->blocks.items[id];
        links[id] = (Link){.destination = id};
        if (block->insts.count != 1 || block->insts.items->opcode != MI_JUMP || !id || block->loop == id) continue;
        const BlockId to = block->insts.items->place.id;
        if (to > id)
            links[id].destination = links[to].destination;
        else if (mf->blocks.items[to].loop == to || mf->blocks.items[to].insts.count > 1)
            links[id].destination = to;
    }
    return links;
}

static void skip_empty_successors(const MachineFunction *mf, Link *links, BlockId id) {
    const InstArray *insts = &mf->blocks.items[id].insts;
    MachineInst *end = insts->items + insts->count, *first = end;
    for (; first > insts->items && branches_to_block(first - 1); first--)
        first[-1].place.id = links[first[-1].place.id].destination;
    if (first == end || end[-1].opcode != MI_JUMP) return;
    end[-1].operand_count = 0;
    links[id].ending = end - first > 1 ? BRANCH_AND_JUMP : JUMP;
}

// Puts the blocks from `first` to `last`, which are not in the order, just before another.
static inline void insert_before(Link *links, BlockId first, BlockId last, BlockId before) {
    links[first].previous = links[before].previous;
    links[last].next = before;
    links[links[before].previous].next = first;
    links[before].previous = last;
}

// If a loop ends with a plain jump back, turns it round so that a block that may leave it comes last.
static void rotate_loop(const MachineFunction *mf, Link *links, BlockId header) {
    const BlockId last = links[header].last, leaving = links[header].leaving;
    if (leaving == last || links[last].ending != JUMP || ARRAY_LAST(mf->blocks.items[last].insts).place.id != header)
        return;
    const BlockId first = links[leaving].next;
    links[leaving].next = links[last].next;
    links[links[last].next].previous = leaving;
    insert_before(links, first, last, header);
}

static bool may_leave_loop(const MachineFunction *mf, const Link *links, BlockId id) {
    const MachineBlock *block = &mf->blocks.items[id];
    if (links[id].ending != BRANCH_AND_JUMP) return false;
    const MachineInst *jump = &ARRAY_LAST(block->insts);
    const BlockId taken = jump[-1].place.id, other = jump->place.id, next = links[id].next;
    const MachineBlock *away = &mf->blocks.items[taken == next ? other : taken];
    return (taken == next || other == next) && !away->is_cold && away->loop != block->loop &&
           away->loop_depth <= block->loop_depth;
}

static void rotate_loops(const MachineFunction *mf, Link *links) {
    const MachineBlock *blocks = mf->blocks.items;
    IndexArray headers = {0};
    for (BlockId id = links[0].next; id && !blocks[id].is_cold; id = links[id].next) {
        const BlockId loop = blocks[id].loop;
        if (loop == NO_BLOCK) continue;
        if (loop == id) ARRAY_PUSH(mf->arena, headers, id);
        links[loop].last = id;
        if (may_leave_loop(mf, links, id)) links[loop].leaving = id;
    }
    for (uint32_t i = 0; i < headers.count; i++)
        if (links[headers.items[i]].leaving) rotate_loop(mf, links, headers.items[i]);
}

// Of two ways out of a block, one that stays in more loops is likelier; a block's frequency has all its ways in.
static bool is_likelier(const MachineFunction *mf, const MachineBlock *from, BlockId one, BlockId other) {
    const MachineBlock *first = &mf->blocks.items[one], *second = &mf->blocks.items[other];
    if (first->is_cold != second->is_cold) return second->is_cold;
    const uint32_t first_depth = min_u32(first->loop_depth, from->loop_depth);
    const uint32_t second_depth = min_u32(second->loop_depth, from->loop_depth);
    return first_depth != second_depth ? first_depth > second_depth : first->frequency > second->frequency;
}

static void shorten_ending(const MachineFunction *mf, MachineBlock *block, const Link *link) {
    if (!link->ending) return;
    MachineInst *jump = &ARRAY_LAST(block->insts);
    const BlockId next = link->next; // nothing jumps to block 0
    const MachineModel *model = mf->target->arch->model;
    if ((link->ending == BRANCH_AND_JUMP) & (jump->place.id != next) && model->invert_branch) {
        MachineInst *branch = jump - 1;
        const BlockId taken = branch->place.id, other = jump->place.id;
        if ((taken == next || is_likelier(mf, block, other, taken)) && model->invert_branch(branch)) {
            branch->place.id = other;
            jump->place.id = taken;
        }
    }
    block->insts.count -= jump->place.id == next;
}

static bool begins_loop(const MachineBlock *block, const MachineBlock *before) {
    return (block->loop != NO_BLOCK) & !block->is_cold & (block->loop != before->loop) &
           (block->loop_depth >= before->loop_depth);
}

// For each edge's block, the one that it follows: it goes just before the join, or after the fork if the edge goes
// back.
static const BlockId *place_edge_blocks(const MachineFunction *mf, uint32_t selected_count) {
    BlockId *places = ARENA_NEW(mf->arena, BlockId, mf->blocks.count - selected_count);
    for (BlockId id = selected_count; id < mf->blocks.count; id++) {
        const MachineBlock *block = &mf->blocks.items[id];
        places[id - selected_count] = max_u32(block->predecessors.items[0], block->successors.items[0] - 1);
    }
    return places;
}

static void chain_block(Link *links, BlockId id, BlockId after) {
    links[id].added_block = links[after].added_block;
    links[after].added_block = id;
}

// Links the blocks that have code, in their order but with the cold ones last. Returns whether any is in a loop.
static bool link_blocks(const MachineFunction *mf, Link *links, uint32_t selected_count) {
    BlockId first_cold = 0;
    bool has_loops = false;
    for (BlockId selected = 0; selected < selected_count; selected++) {
        BlockId id = selected;
        do {
            const MachineBlock *block = &mf->blocks.items[id];
            if (links[id].destination != id) continue;
            skip_empty_successors(mf, links, id);
            insert_before(links, id, id, block->is_cold ? 0 : first_cold);
            if (block->is_cold && !first_cold) first_cold = id;
            has_loops |= block->loop != NO_BLOCK;
        } while ((id = links[id].added_block));
    }
    for (uint32_t i = 0; i < mf->labels.count; i++)
        mf->labels.items[i].block = links[mf->labels.items[i].block].destination;
    for (BlockId id = 0; mf->fn->handlers && id < selected_count; id++)
        mf->blocks.items[id].landing_pad = links[mf->blocks.items[id].landing_pad].destination;
    for (const IndexArray *table = mf->jump_tables.items; table < mf->jump_tables.items + mf->jump_tables.count;
         table++)
        for (uint32_t i = 0; i < table->count; i++) table->items[i] = links[table->items[i]].destination;
    return has_loops;
}

void lay_out_blocks(MachineFunction *mf, uint32_t selected_count) {
    ARRAY_PUSH(mf->arena, mf->layout, 0);
    if (mf->blocks.count == 1) return;
    if (mf->labels.count) copy_jumps_to_labels(mf);
    const uint32_t allocated_count = mf->blocks.count;
    const BlockId *places = place_edge_blocks(mf, selected_count);
    if (mf->target->optimization >= 2) {
        defer_prologue(mf, selected_count);
        merge_tails(mf, selected_count);
    }
    ARRAY_RESERVE(mf->arena, mf->layout, mf->blocks.count);
    Link *links = find_destinations(mf);
    for (BlockId id = selected_count; id < mf->blocks.count; id++)
        chain_block(links, id,
                    id < allocated_count ? places[id - selected_count] : mf->blocks.items[id].predecessors.items[0]);
    const bool tends_loops = link_blocks(mf, links, selected_count) && mf->target->optimization;
    if (tends_loops) rotate_loops(mf, links);
    const uint32_t alignment = tends_loops ? mf->target->arch->model->loop_alignment : 0;
    for (BlockId id = 0;; id = links[id].next) {
        MachineBlock *block = &mf->blocks.items[id], *next = &mf->blocks.items[links[id].next];
        shorten_ending(mf, block, &links[id]);
        if (!links[id].next) break;
        mf->layout.items[mf->layout.count++] = links[id].next;
        next->alignment = (uint8_t)(alignment * begins_loop(next, block));
    }
}
