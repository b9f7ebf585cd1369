// Finds the runs of blocks that the allocator treats as loops, and what each demands of the registers.
#include "machine/allocator/analysis.h"

static BlockId only_earlier_block(const IndexArray *blocks, BlockId than) {
    BlockId found = NO_BLOCK;
    for (uint32_t i = 0; i < blocks->count; i++) {
        if (blocks->items[i] >= than) continue;
        if (found != NO_BLOCK) return NO_BLOCK;
        found = blocks->items[i];
    }
    return found;
}

bool find_loops(Allocator *a) {
    const uint32_t count = a->mf->blocks.count;
    BlockId *outermost = ARENA_NEW(a->arena, BlockId, count); // those found so far, the earliest on top
    uint32_t depth = 0;
    for (BlockId id = count; id-- > 0;) {
        const IndexArray *predecessors = &a->mf->blocks.items[id].predecessors;
        BlockId last = 0;
        for (uint32_t i = 0; i < predecessors->count; i++) last = max_u32(last, predecessors->items[i]);
        if (last < id || id == 0) continue;
        // In irreducible code a later block from outside the natural loop may be a second way in.
        const bool is_natural = a->mf->blocks.items[last].loop == id;
        a->blocks[id].preheader = is_natural ? only_earlier_block(predecessors, id) : NO_BLOCK;
        while (depth && outermost[depth - 1] <= last) {
            BlockState *inner = &a->blocks[outermost[--depth]];
            last = max_u32(last, inner->loop_last);
            inner->outer_loop = id;
            a->blocks[id].has_inner_loop = true;
        }
        a->blocks[id].loop_last = last;
        outermost[depth++] = id;
    }
    if (!depth) return false;
    BlockId loop = NO_BLOCK;
    for (BlockId id = 0; id < count; id++) {
        while (loop != NO_BLOCK && a->blocks[loop].loop_last < id) loop = a->blocks[loop].outer_loop;
        if (a->blocks[id].loop_last != NO_BLOCK) loop = id;
        a->blocks[id].loop = loop;
    }
    return true;
}

// The outermost of the nested loops that begins after the block; the innermost does.
static BlockId outermost_after(const BlockId *around, uint32_t depth, BlockId block) {
    uint32_t low = 0;
    for (uint32_t high = depth - 1; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (around[middle] > block)
            high = middle;
        else
            low = middle + 1;
    }
    return around[low];
}

// A value that is used in a loop, and defined before it, lives to the loop's end.
void extend_through_loops(const Allocator *a) {
    BlockId *around = ARENA_NEW(a->arena, BlockId, a->mf->blocks.count); // the current block's loops, outermost first
    uint32_t depth = 0;
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        const BlockState *state = &a->blocks[id];
        if (state->loop == NO_BLOCK) continue;
        const BlockId outer = state->loop == id ? state->outer_loop : state->loop;
        while (depth && around[depth - 1] != outer) depth--;
        if (state->loop == id) around[depth++] = id;
        for (uint32_t i = state->first_outside_use; i < state->outside_use_end; i++) {
            Lifetime *value = &a->values[a->outside_uses.items[i]];
            if (value->block >= state->loop) continue;
            const BlockState *loop = &a->blocks[outermost_after(around, depth, value->block)];
            value->end = max_u32(value->end, a->blocks[loop->loop_last].exit);
        }
    }
}

typedef struct {
    int32_t banks[BANK_COUNT];
} Units;

// Sets each block's `own_pressure` to its peak. Gives, by block, what is live as it starts.
static const Units *measure_blocks(Allocator *a, const Scan *scan) {
    Units *change = ARENA_ZEROED(a->arena, Units, scan->end);
    for (uint32_t i = 0; i < scan->defined.count; i++) {
        const Lifetime *value = &a->values[scan->defined.items[i]];
        change[value->start].banks[value->bank] += value->units;
        change[value->end].banks[value->bank] -= value->units;
    }
    uint32_t integers = 0, vectors = 0;
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        BlockState *state = &a->blocks[id];
        const Units before = {{[BANK_INTEGER] = (int32_t)integers, [BANK_VECTOR] = (int32_t)vectors}};
        uint32_t most_integers = 0, most_vectors = 0;
        for (const Units *at = change + state->start; at <= change + state->exit; at++) {
            most_integers = max_u32(most_integers, integers += (uint32_t)at->banks[BANK_INTEGER]);
            most_vectors = max_u32(most_vectors, vectors += (uint32_t)at->banks[BANK_VECTOR]);
        }
        state->own_pressure[BANK_INTEGER] = most_integers;
        state->own_pressure[BANK_VECTOR] = most_vectors;
        change[id] = before; // a point that has been passed
    }
    return change;
}

void measure_loops(Allocator *a, const Scan *scan) {
    const Units *before = measure_blocks(a, scan);
    for (BlockId id = a->mf->blocks.count; id-- > 0;) {
        BlockState *state = &a->blocks[id];
        const BlockId around = state->loop == id ? state->outer_loop : state->loop;
        state->loop_calls |= state->has_call;
        if (around != NO_BLOCK) {
            BlockState *loop = &a->blocks[around];
            for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
                loop->own_pressure[bank] = max_u32(loop->own_pressure[bank], state->own_pressure[bank]);
            loop->loop_calls |= state->loop_calls;
            loop->call_frequency += state->call_frequency;
        }
        if (state->loop != id) continue;
        a->most_vectors_in_loop = max_u32(a->most_vectors_in_loop, state->own_pressure[BANK_VECTOR]);
        for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
            state->own_pressure[bank] -= min_u32((uint32_t)before[id].banks[bank], state->own_pressure[bank]);
    }
}
