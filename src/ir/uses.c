// Counts the uses of each node, starting from the effects, so that dead cycles of phis count for nothing.
#include "ir/cfg.h"

typedef struct {
    const Function *fn;
    uint32_t *uses;
    Ref *pending; // needed nodes whose operands are still to be counted
    uint32_t pending_count;
} Counter;

static inline void add_use(Counter *c, Ref ref) {
    if (!c->uses[ref]++ && !node_has_effect(node_at(c->fn, ref))) c->pending[c->pending_count++] = ref;
}

static inline void use_operands(Counter *c, const Node *node) {
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) add_use(c, node->args[i]);
    if (!op_has((Op)node->op, HAS_LIST) || node->op == OP_JUMP) return;
    const List list = list_at(c->fn, node->args[1]);
    for (uint32_t i = 0; i < list.count; i++) add_use(c, list.items[i]);
}

uint32_t *count_uses(const Function *fn, const Cfg *cfg, Arena *arena) {
    Counter c = {fn, ARENA_ZEROED(arena, uint32_t, fn->nodes.count), ARENA_NEW(arena, Ref, fn->nodes.count), 0};
    BlockId *phi_block = ARENA_NEW(arena, BlockId, fn->nodes.count);
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const Block block = fn->blocks.items[cfg->order[rank]];
        for (Ref ref = block.first; ref <= block.last; ref++) {
            const Node *node = node_at(fn, ref);
            if (node->op == OP_PHI) phi_block[ref] = cfg->order[rank];
            if (node_has_effect(node)) use_operands(&c, node);
        }
    }
    while (c.pending_count) {
        const Ref ref = c.pending[--c.pending_count];
        const Node *node = node_at(fn, ref);
        use_operands(&c, node);
        if (node->op != OP_PHI) continue;
        const List predecessors = cfg->blocks[phi_block[ref]].predecessors;
        for (uint32_t i = 0; i < predecessors.count; i++)
            add_use(&c, node_list(fn, block_end(fn, predecessors.items[i])).items[node->args[0]]);
    }
    return c.uses;
}
