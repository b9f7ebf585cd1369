// Nests the runs of blocks that the allocator treats as loops.
#include "machine/allocator/analysis.h"
#include "machine/allocator/frequencies.h"

// Each loop swallows the later ones that begin inside it. Meanwhile `far_outer` chains those that none has swallowed.
static void find_outer_loops(Allocator *a) {
    Loop *earliest = NULL;
    for (Loop *loop = a->loops.items + a->loops.count; loop > a->loops.items;) {
        for (loop--; earliest && earliest->first <= loop->last; earliest = earliest->far_outer) {
            loop->last = max_u32(loop->last, earliest->last);
            loop->has_inner_loop = true;
            earliest->outer = loop;
        }
        loop->outer = &a->whole_function;
        loop->far_outer = earliest;
        earliest = loop;
    }
}

// Myers's skew-binary jump pointers: two short cuts of one length in a row make one of twice that and one.
static void find_short_cut(Loop *loop) {
    Loop *outer = loop->outer, *far = outer->far_outer;
    loop->depth = outer->depth + 1;
    loop->far_outer = outer->depth - far->depth == far->depth - far->far_outer->depth ? far->far_outer : outer;
}

Loop *outermost_after(Loop *loop, BlockId block) {
    assert(loop->first > block);
    while (loop->outer->first > block) loop = loop->far_outer->first > block ? loop->far_outer : loop->outer;
    return loop;
}

// Tells the blocks from the first of a loop up to `end` which loop they are in.
static void fill_blocks(Allocator *a, Loop *loop, BlockId end) {
    for (BlockId id = loop->first; id < end; id++) {
        while (loop->last < id) loop = loop->outer;
        if (!loop->first) return;
        BlockState *state = &a->blocks[id];
        state->loop = loop;
        loop->has_calls |= state->has_call;
        loop->call_frequency += (float)state->has_call * block_frequency(a, id);
    }
}

void nest_loops(Allocator *a) {
    Loop *const first = a->loops.items, *const end = first + a->loops.count;
    a->whole_function.far_outer = &a->whole_function;
    a->whole_function.last = a->block_count;
    find_outer_loops(a);
    for (Loop *loop = first; loop < end; loop++) {
        loop->start = a->blocks[loop->first].start;
        loop->exit = a->blocks[loop->last].exit;
        find_short_cut(loop);
        fill_blocks(a, loop, loop + 1 < end ? loop[1].first : a->block_count);
    }
    for (const Loop *loop = end; loop > first;) {
        if (!(--loop)->outer->first) continue;
        loop->outer->has_calls |= loop->has_calls;
        loop->outer->call_frequency += loop->call_frequency;
    }
}
