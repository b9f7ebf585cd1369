// Works out which values are live on entry to each block. Only what earlier blocks define can be, and those values
// have the lowest numbers, so each set is cut short after them.
#include "machine/allocator/analysis.h"

// Exact live sets are kept while they cost no more than this for each point.
enum { LIVE_WORDS_PER_POINT = 6, MAX_LIVENESS_ROUNDS = 12 };

static uint64_t *live_in(const Allocator *a, BlockId id) { return a->live_words + a->blocks[id].first_live_word; }
static uint32_t live_in_words(const Allocator *a, BlockId id) { return live_word_count(a->blocks[id].first_global); }

// Numbers the values that leave their block from 1, in order of definition, and leaves only those in `defined`.
// Gives the words that the sets take.
static uint64_t number_globals(Allocator *a, Scan *scan) {
    uint32_t count = 0, next = 0;
    uint64_t words = 0;
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        const uint32_t end = id + 1 < a->mf->blocks.count ? a->blocks[id + 1].first_global : scan->defined.count;
        a->blocks[id].first_global = count + 1;
        a->blocks[id].first_live_word = (uint32_t)words;
        words += live_in_words(a, id);
        for (; next < end; next++) {
            const Vreg vreg = scan->defined.items[next];
            Lifetime *value = &a->values[vreg];
            scan->defined.items[count] = vreg;
            count += value->global;
            value->global *= count;
        }
    }
    scan->defined.count = count;
    a->global_count = count + 1;
    return words;
}

void find_live_out(const Allocator *a, BlockId block, uint64_t *set) {
    const IndexArray *successors = &a->mf->blocks.items[block].successors;
    const uint32_t words =
        block + 1 < a->mf->blocks.count ? live_in_words(a, block + 1) : live_word_count(a->global_count);
    memset(set, 0, words * sizeof *set);
    for (uint32_t i = 0; i < successors->count; i++) {
        const uint64_t *in = live_in(a, successors->items[i]);
        for (uint32_t w = min_u32(words, live_in_words(a, successors->items[i])); w--;) set[w] |= in[w];
    }
}

// Adds to a block's set what of another's it can hold. Gives the bits that are new, folded into a word.
static inline uint64_t merge_into(const Allocator *a, BlockId id, BlockId from) {
    const uint32_t bits = a->blocks[min_u32(id, from)].first_global, last = (bits - 1) / 64;
    uint64_t *to = live_in(a, id);
    const uint64_t *source = live_in(a, from);
    uint64_t added = source[last] & ~to[last] & UINT64_MAX >> (63 - (bits - 1) % 64);
    to[last] |= added;
    for (uint32_t w = 0; w < last; w++) {
        added |= source[w] & ~to[w];
        to[w] |= source[w];
    }
    return added;
}

static inline uint64_t merge_successors(const Allocator *a, BlockId id) {
    const IndexArray *successors = &a->mf->blocks.items[id].successors;
    uint64_t added = 0;
    for (uint32_t i = 0; i < successors->count; i++) added |= merge_into(a, id, successors->items[i]);
    return added;
}

static bool propagate_liveness(const Allocator *a) {
    uint64_t added = 0;
    for (BlockId id = a->mf->blocks.count; --id;) added |= merge_successors(a, id);
    return added;
}

// Whether every backward edge leads to the header of a natural loop around it.
static bool is_reducible(const Allocator *a) {
    const MachineBlock *blocks = a->mf->blocks.items;
    BlockId *last = ARENA_ZEROED(a->arena, BlockId, a->mf->blocks.count); // by header: its natural loop's last block
    for (BlockId id = a->mf->blocks.count; --id;) {
        const BlockId around = blocks[id].loop == id ? blocks[id].outer_loop : blocks[id].loop;
        if (blocks[id].loop == id) last[id] = max_u32(last[id], id);
        if (a->blocks[id].loop == id && a->blocks[id].loop_last != last[id]) return false;
        if (around != NO_BLOCK) last[around] = max_u32(last[around], max_u32(last[id], id));
    }
    return true;
}

// What is live into a natural loop is live all through it.
static void spread_through_loops(const Allocator *a) {
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        const BlockState *state = &a->blocks[id];
        const BlockId around = state->loop == id ? state->outer_loop : state->loop;
        if (around != NO_BLOCK) merge_into(a, id, around);
    }
}

// Returns false if they do not settle soon.
static bool fill_live_sets(const Allocator *a, bool has_loops) {
    for (BlockId id = a->mf->blocks.count; --id;) {
        const BlockState *state = &a->blocks[id];
        uint64_t *set = live_in(a, id);
        for (uint32_t i = state->first_outside_use; i < state->outside_use_end; i++) {
            const uint32_t bit = a->values[a->outside_uses.items[i]].global;
            set[bit / 64] |= UINT64_C(1) << bit % 64;
        }
        merge_successors(a, id);
    }
    if (!has_loops) return true;
    if (is_reducible(a)) {
        spread_through_loops(a);
        return true;
    }
    for (uint32_t round = 0; round < MAX_LIVENESS_ROUNDS; round++)
        if (!propagate_liveness(a)) return true;
    return false;
}

// Marks the values that pass through the whole of a block with a call.
static void mark_crossings(const Allocator *a, const Scan *scan) {
    uint64_t *crossing = ARENA_ZEROED(a->arena, uint64_t, live_word_count(a->global_count));
    uint64_t *out = ARENA_NEW(a->arena, uint64_t, live_word_count(a->global_count));
    for (BlockId id = 0; a->live_words && id < a->mf->blocks.count; id++) {
        if (!a->blocks[id].has_call) continue;
        find_live_out(a, id, out);
        for (uint32_t w = 0; w < live_in_words(a, id); w++) crossing[w] |= live_in(a, id)[w] & out[w];
    }
    for (uint32_t i = 0; i < scan->defined.count; i++) {
        Lifetime *value = &a->values[scan->defined.items[i]];
        value->crosses_call |= !a->live_words || live_set_has(crossing, value);
    }
}

void find_live_sets(Allocator *a, Scan *scan, bool has_loops) {
    const uint64_t words = number_globals(a, scan);
    if (words <= (uint64_t)scan->end * LIVE_WORDS_PER_POINT && words <= UINT32_MAX) {
        a->live_words = ARENA_ZEROED(a->arena, uint64_t, words);
        if (!fill_live_sets(a, has_loops)) a->live_words = NULL;
    }
    if (a->mf->frame.has_calls) mark_crossings(a, scan);
}
