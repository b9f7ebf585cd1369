// Counts the uses of each node, starting from the effects, so that dead cycles of phis count for nothing.
#include "ir/cfg.h"

// One backward sweep finds nearly all. Only what a loop's phis revive has been passed already, and waits its turn.
typedef struct {
    const Function *fn;
    const Cfg *cfg;
    uint32_t *uses;
    BlockId *swept_in; // by Ref, plus one, for the nodes that were not needed when the sweep passed them
    Ref *revived;
    uint32_t revived_count;
} Counter;

static inline void add_use(Counter *c, Ref ref) {
    if (!c->uses[ref]++ && c->swept_in[ref]) c->revived[c->revived_count++] = ref;
}

static inline void use_operands(Counter *c, const Node *node, BlockId block) {
    const OpInfo info = op_infos[node->op];
    for (uint32_t i = 0; i < info.operand_count; i++) add_use(c, node->args[i]);
    if (node->op == OP_PHI) {
        const List entries = c->cfg->blocks[block].predecessors;
        for (uint32_t i = 0; i < entries.count; i++)
            add_use(c, list_at(c->fn, block_end(c->fn, entries.items[i])->args[1]).items[node->args[0]]);
    } else if (info.flags & HAS_LIST && node->op != OP_JUMP) {
        const List list = list_at(c->fn, node->args[1]);
        for (uint32_t i = 0; i < list.count; i++) add_use(c, list.items[i]);
    }
}

uint32_t *count_uses(const Function *fn, const Cfg *cfg, Arena *arena) {
    const uint32_t count = fn->nodes.count;
    Counter c = {fn,
                 cfg,
                 ARENA_ZEROED(arena, uint32_t, count),
                 ARENA_ZEROED(arena, BlockId, count),
                 ARENA_NEW(arena, Ref, count),
                 0};
    for (uint32_t rank = cfg->count; rank--;) {
        const BlockId id = cfg->order[rank];
        const Block block = fn->blocks.items[id];
        for (Ref ref = block.last; ref >= block.first; ref--) {
            const Node *node = node_at(fn, ref);
            if (c.uses[ref] || node_has_effect(node))
                use_operands(&c, node, id);
            else
                c.swept_in[ref] = id + 1;
        }
    }
    while (c.revived_count) {
        const Ref ref = c.revived[--c.revived_count];
        use_operands(&c, node_at(fn, ref), c.swept_in[ref] - 1);
    }
    return c.uses;
}
