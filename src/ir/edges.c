// Puts a block with only a jump on each edge from a fork to a join.
#include "ir/edges.h"

#include "ir/builder.h"

typedef struct {
    uint32_t entries;    // how many blocks lead here
    BlockId last_source; // plus one, so that a table which names a block twice counts once
    BlockId edge;        // the block made for last_source
} Join;

static List successors_if_built(const Function *fn, BlockId block) {
    return fn->blocks.items[block].last == NO_REF ? list_at(fn, EMPTY_LIST) : block_successors(fn, block);
}

static BlockId *successor_slots(Function *fn, BlockId block) {
    Node *end = &fn->nodes.items[fn->blocks.items[block].last];
    return end->op == OP_BRANCH ? &end->args[1] : &fn->lists.items[end->args[2] + 1];
}

void split_critical_edges(Function *fn, Arena *arena) {
    const uint32_t count = fn->blocks.count;
    if (count == 1) return;
    Join *joins = ARENA_ZEROED(arena, Join, count);
    for (BlockId block = 0; block < count; block++) {
        const List successors = successors_if_built(fn, block);
        for (uint32_t i = 0; i < successors.count; i++) {
            Join *join = &joins[successors.items[i]];
            join->entries += join->last_source != block + 1;
            join->last_source = block + 1;
        }
    }
    Builder b;
    builder_init(&b, fn, false);
    for (BlockId block = 0; block < count; block++) {
        const List successors = successors_if_built(fn, block);
        if (!successors.count || block_end(fn, block)->op == OP_JUMP) continue;
        for (uint32_t i = 0; i < successors.count; i++) {
            const BlockId to = successors.items[i];
            Join *join = &joins[to];
            if (join->entries == 1) continue;
            if (!join->edge || join->last_source != block + 1) {
                join->last_source = block + 1;
                fn->cfg = NULL;
                join->edge = function_add_block(fn);
                builder_begin_block(&b, join->edge);
                build_jump(&b, to, NULL, 0);
            }
            successor_slots(fn, block)[i] = join->edge;
        }
    }
}
