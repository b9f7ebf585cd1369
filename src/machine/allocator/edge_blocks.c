// Gives an edge from a fork to a join a block of its own, once it turns out to need code.
#include "machine/allocator/frequencies.h"

BlockId edge_loop(const Allocator *a, const JoinEdge *edge) {
    const MachineBlock *from = &a->mf->blocks.items[edge->from], *to = &a->mf->blocks.items[edge->to];
    if (to->loop == edge->to && edge->from < edge->to) return to->outer_loop;
    return to->loop_depth <= from->loop_depth ? to->loop : from->loop;
}

BlockId edge_block(Allocator *a, JoinEdge *edge) {
    MachineFunction *mf = a->mf;
    if (edge->own_block) return edge->own_block;
    const MachineBlock *blocks = mf->blocks.items;
    const BlockId loop = edge_loop(a, edge);
    MachineBlock block = {.successors = {&edge->to, 1, 1},
                          .predecessors = {&edge->from, 1, 1},
                          .loop = loop,
                          .outer_loop = NO_BLOCK,
                          .loop_depth = loop == NO_BLOCK ? 0 : blocks[loop].loop_depth,
                          .frequency = edge_frequency(a, edge->from, edge->to),
                          .is_cold = blocks[edge->from].is_cold || is_cold_edge(blocks, edge->from, edge->to)};
    const uint32_t room = a->transfers.count + 2;
    block.insts = (InstArray){ARENA_NEW(a->arena, MachineInst, room), 1, room};
    block.insts.items[0] = jump_to_block(edge->to);
    ARRAY_PUSH(a->arena, mf->blocks, block);
    return edge->own_block = mf->blocks.count - 1;
}

static void redirect(BlockId *target, const BlockId *detours) {
    if (detours[*target]) *target = detours[*target];
}

static void redirect_fork(const MachineFunction *mf, const MachineBlock *fork, const BlockId *detours) {
    for (uint32_t i = 0; i < fork->successors.count; i++) redirect(&fork->successors.items[i], detours);
    for (uint32_t i = first_branch(&fork->insts); i < fork->insts.count; i++)
        if (fork->insts.items[i].place.kind == PLACE_BLOCK) redirect(&fork->insts.items[i].place.id, detours);
    if (!fork->jump_table) return;
    const IndexArray *table = &mf->jump_tables.items[fork->jump_table - 1];
    for (uint32_t i = 0; i < table->count; i++) redirect(&table->items[i], detours);
}

// A fork's edges are redirected together, since it may be a long jump table.
void redirect_forks(Allocator *a) {
    const MachineBlock *blocks = a->mf->blocks.items;
    const uint32_t count = a->mf->blocks.count;
    BlockId *detours = ARENA_ZEROED(a->arena, BlockId, a->block_count); // by join, for one fork at a time
    BlockId *chain = ARENA_ZEROED(a->arena, BlockId, count);            // from a fork through its edges' blocks
    for (BlockId id = a->block_count; id < count; id++) {
        const BlockId fork = blocks[id].predecessors.items[0];
        chain[id] = chain[fork];
        chain[fork] = id;
    }
    for (BlockId id = a->block_count; id < count; id++) {
        const BlockId fork = blocks[id].predecessors.items[0];
        if (chain[fork] != id) continue;
        for (BlockId own = id; own; own = chain[own]) detours[blocks[own].successors.items[0]] = own;
        redirect_fork(a->mf, &blocks[fork], detours);
        for (BlockId own = id; own; own = chain[own]) detours[blocks[own].successors.items[0]] = 0;
    }
}
