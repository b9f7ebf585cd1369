// Finds predecessors, dominators and natural loops, and orders the blocks.
#include "ir/cfg.h"

#include "ir/dominators.h"

enum { CLIMBS_PER_BLOCK = 8 };

typedef struct {
    const Function *fn;
    Arena *arena;
    Cfg cfg;
    BlockId *stack; // room for every block
    Visit *visits;
    List *successors; // by block, once it is visited
} Analysis;

static void assign_ranks(Cfg *cfg) {
    for (uint32_t rank = 0; rank < cfg->count; rank++) cfg->blocks[cfg->order[rank]].rank = rank;
}

// A block that the walk is in.
typedef struct {
    const BlockId *successors;
    uint32_t remaining;
    uint32_t swaps; // 1 to walk two successors in the other order
    BlockId block;
} Step;

// Of a branch's two targets the later in the source is walked first, so that the order stays close to the source's.
static inline Step enter(const Analysis *a, BlockId block) {
    const List next = a->successors[block] = block_successors(a->fn, block);
    const Block *blocks = a->fn->blocks.items;
    return (Step){next.items, next.count, next.count == 2 && blocks[next.items[0]].first > blocks[next.items[1]].first,
                  block};
}

// Leaves in each block's `predecessors` only the number of edges into it. Returns the number of all.
static uint32_t find_reverse_postorder(Analysis *a) {
    CfgBlock *blocks = a->cfg.blocks;
    BlockId *const end = a->cfg.order + a->fn->blocks.count, *next = end;
    Step *const bottom = ARENA_NEW(a->arena, Step, a->fn->blocks.count), *top = bottom;
    Visit *visit = a->visits;
    uint32_t edges = 0;
    *visit++ = (Visit){0, 0};
    for (Step step = enter(a, 0);;) {
        if (!step.remaining) {
            *--next = step.block;
            if (top == bottom) break;
            step = *--top;
            continue;
        }
        const BlockId successor = step.successors[--step.remaining ^ step.swaps];
        edges++;
        if (blocks[successor].predecessors.count++) continue;
        *visit++ = (Visit){successor, step.block};
        *top++ = step;
        step = enter(a, successor);
    }
    a->cfg.order = next;
    a->cfg.count = (uint32_t)(end - next);
    return edges;
}

static void find_predecessors(Analysis *a, uint32_t edge_count) {
    CfgBlock *blocks = a->cfg.blocks;
    BlockId *edges = ARENA_NEW(a->arena, BlockId, edge_count);
    a->cfg.edges = edges;
    a->cfg.edge_count = edge_count;
    for (uint32_t rank = 0, start = 0; rank < a->cfg.count; rank++) {
        CfgBlock *block = &blocks[a->cfg.order[rank]];
        const uint32_t room = block->predecessors.count;
        block->rank = rank;
        block->predecessors = (List){edges + start, 0};
        start += room;
    }
    for (uint32_t rank = 0; rank < a->cfg.count; rank++) {
        const BlockId block = a->cfg.order[rank];
        const List successors = a->successors[block];
        for (uint32_t i = 0; i < successors.count; i++) {
            List *predecessors = &blocks[successors.items[i]].predecessors;
            BlockId *next = edges + (predecessors->items - edges) + predecessors->count;
            // Only a jump table is likely to name a block twice, and then the test is easy to predict.
            const bool may_repeat = (successors.count > 2) | ((i == 1) & (successors.items[0] == successors.items[i]));
            if (may_repeat && predecessors->count && next[-1] == block) continue;
            *next = block;
            predecessors->count++;
        }
    }
}

// Takes for each block the common dominator of its earlier predecessors, which is right unless a loop has two ways in.
// Returns false if that is taking long.
static bool find_forward_dominators(const Cfg *cfg) {
    CfgBlock *blocks = cfg->blocks;
    uint64_t climbs_left = (uint64_t)cfg->count * CLIMBS_PER_BLOCK;
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        CfgBlock *block = &blocks[cfg->order[rank]];
        const List entries = block->predecessors;
        BlockId dominator = entries.items[0];
        for (uint32_t i = 1; i < entries.count && blocks[entries.items[i]].rank < rank; i++) {
            for (BlockId from = entries.items[i]; from != dominator;) {
                if (!climbs_left--) return false;
                BlockId *lower = blocks[from].rank > blocks[dominator].rank ? &from : &dominator;
                *lower = blocks[*lower].dominator;
            }
        }
        block->dominator = dominator;
    }
    return true;
}

// tree_end first counts each subtree's blocks, then serves as the next free place within it.
static void number_dominator_tree(Cfg *cfg) {
    for (uint32_t rank = cfg->count; --rank;) {
        CfgBlock *block = &cfg->blocks[cfg->order[rank]];
        cfg->blocks[block->dominator].tree_end += ++block->tree_end;
    }
    cfg->blocks[0].tree_end = 1;
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        CfgBlock *block = &cfg->blocks[cfg->order[rank]];
        block->tree_first = cfg->blocks[block->dominator].tree_end;
        cfg->blocks[block->dominator].tree_end += block->tree_end;
        block->tree_end = block->tree_first + 1;
    }
}

// Predecessors are in the order's order, so an edge that goes back comes last.
static bool has_backward_entry(const Cfg *cfg, BlockId id) {
    const List entries = cfg->blocks[id].predecessors;
    return cfg->blocks[entries.items[entries.count - 1]].rank >= cfg->blocks[id].rank;
}

static bool is_reducible(const Cfg *cfg, const IndexArray *headers) {
    for (const BlockId *header = headers->items; header < headers->items + headers->count; header++) {
        const List entries = cfg->blocks[*header].predecessors;
        for (const BlockId *from = entries.items; from < entries.items + entries.count; from++)
            if (cfg->blocks[*from].rank > cfg->blocks[*header].rank && !cfg_dominates(cfg, *header, *from))
                return false;
    }
    return true;
}

static void find_dominators(Analysis *a, const IndexArray *headers) {
    Cfg *cfg = &a->cfg;
    if (find_forward_dominators(cfg)) {
        number_dominator_tree(cfg);
        if (is_reducible(cfg, headers)) return;
        for (uint32_t rank = 0; rank < cfg->count; rank++) cfg->blocks[cfg->order[rank]].tree_end = 0;
    }
    find_any_dominators(cfg, a->visits, a->arena);
    number_dominator_tree(cfg);
}

// The header of the outermost loop found so far around the block, or the block itself.
static BlockId outermost(BlockId *merged_into, BlockId block) {
    while (merged_into[block] != block) block = merged_into[block] = merged_into[merged_into[block]];
    return block;
}

static void gather_loop(Analysis *a, BlockId header, BlockId *merged_into) {
    CfgBlock *blocks = a->cfg.blocks;
    uint32_t depth = 0;
    a->stack[depth++] = header;
    while (depth) {
        const BlockId block = a->stack[--depth];
        for (uint32_t i = 0; i < blocks[block].predecessors.count; i++) {
            const BlockId from = blocks[block].predecessors.items[i];
            if (!cfg_dominates(&a->cfg, header, from)) continue;
            blocks[header].loop = header;
            const BlockId member = outermost(merged_into, from);
            if (member == header) continue;
            *(blocks[member].loop == member ? &blocks[member].outer_loop : &blocks[member].loop) = header;
            merged_into[member] = header;
            a->stack[depth++] = member;
        }
    }
}

// Returns whether there are any.
static bool find_loops(Analysis *a, const IndexArray *headers) {
    BlockId *merged_into = ARENA_NEW(a->arena, BlockId, a->fn->blocks.count);
    for (BlockId block = 0; block < a->fn->blocks.count; block++) merged_into[block] = block;
    bool found = false;
    for (uint32_t i = headers->count; i--;) {
        gather_loop(a, headers->items[i], merged_into);
        found |= a->cfg.blocks[headers->items[i]].loop != NO_BLOCK;
    }
    return found;
}

// Keeps the order within each loop, but gives the loop one stretch of places, at its header's.
static void group_loops(Analysis *a) {
    Cfg *cfg = &a->cfg;
    const uint32_t top_level = a->fn->blocks.count;
    uint32_t *size = ARENA_ZEROED(a->arena, uint32_t, top_level + 1);
    for (uint32_t rank = cfg->count; rank--;) {
        const BlockId id = cfg->order[rank];
        const CfgBlock *block = &cfg->blocks[id];
        size[min_u32(block->loop == id ? block->outer_loop : block->loop, top_level)] += ++size[id];
    }
    uint32_t *next_place = size; // a header's size is read just before its entry changes meaning
    next_place[top_level] = 0;
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const BlockId id = cfg->order[rank];
        CfgBlock *block = &cfg->blocks[id];
        const BlockId around = block->loop == id ? block->outer_loop : block->loop;
        block->loop_depth = (around == NO_BLOCK ? 0 : cfg->blocks[around].loop_depth) + (block->loop == id);
        const uint32_t place = next_place[min_u32(around, top_level)];
        next_place[min_u32(around, top_level)] += size[id];
        next_place[id] = place + 1;
        a->stack[place] = id;
    }
    cfg->order = a->stack;
    assign_ranks(cfg);
}

const Cfg *cfg_copy(const Cfg *cfg, uint32_t block_count, Arena *arena) {
    Cfg *copy = ARENA_NEW(arena, Cfg, 1);
    *copy = (Cfg){arena_copy(arena, cfg->blocks, block_count * sizeof *cfg->blocks),
                  arena_copy(arena, cfg->order, cfg->count * sizeof *cfg->order), cfg->count, cfg->edge_count, NULL};
    copy->edges = arena_copy(arena, cfg->edges, cfg->edge_count * sizeof *cfg->edges);
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        List *predecessors = &copy->blocks[cfg->order[rank]].predecessors;
        predecessors->items = copy->edges + (predecessors->items - cfg->edges);
    }
    return copy;
}

Cfg cfg_analyze(const Function *fn, Arena *arena) {
    if (fn->cfg) return *fn->cfg;
    if (fn->blocks.count == 1) {
        static const CfgBlock only = {.dominator = NO_BLOCK, .tree_end = 1, .loop = NO_BLOCK, .outer_loop = NO_BLOCK};
        return (Cfg){arena_copy(arena, &only, sizeof only), ARENA_ZEROED(arena, BlockId, 1), 1, 0, NULL};
    }
    const uint32_t total = fn->blocks.count;
    Analysis a = {fn,
                  arena,
                  {ARENA_NEW(arena, CfgBlock, total), ARENA_NEW(arena, BlockId, total), 0, 0, NULL},
                  ARENA_NEW(arena, BlockId, total),
                  ARENA_NEW(arena, Visit, total),
                  ARENA_NEW(arena, List, total)};
    for (BlockId block = 0; block < total; block++)
        a.cfg.blocks[block] =
            (CfgBlock){.rank = NO_BLOCK, .dominator = NO_BLOCK, .loop = NO_BLOCK, .outer_loop = NO_BLOCK};
    find_predecessors(&a, find_reverse_postorder(&a));
    IndexArray headers = {0}; // of loops, natural or not
    ARRAY_RESERVE(arena, headers, 1U);
    for (uint32_t rank = 1; rank < a.cfg.count; rank++)
        if (has_backward_entry(&a.cfg, a.cfg.order[rank])) ARRAY_PUSH(arena, headers, a.cfg.order[rank]);
    find_dominators(&a, &headers);
    if (headers.count && find_loops(&a, &headers)) group_loops(&a);
    return a.cfg;
}

// Each block's first node is marked, and the mark is carried forward: a loop for each block would be mispredicted.
BlockId *blocks_of_nodes(const Function *fn, const Cfg *cfg, Arena *arena) {
    BlockId *blocks = ARENA_ZEROED(arena, BlockId, fn->nodes.count);
    for (BlockId id = 0; id < fn->blocks.count; id++)
        blocks[fn->blocks.items[id].first] = (cfg->blocks[id].rank == NO_BLOCK ? 0 : id) + 1;
    blocks[NO_REF] = 1;
    for (uint32_t ref = 0, count = fn->nodes.count, mark = 0; ref < count; ref++) {
        mark = blocks[ref] ? blocks[ref] : mark;
        blocks[ref] = mark - 1;
    }
    return blocks;
}
