// Counts the uses of each node, starting from the effects, so that dead cycles of phis count for nothing.
#include "ir/cfg.h"

// One backward sweep finds nearly all. What a phi gets from a block that has been swept already waits until the end.
typedef struct {
    const Function *fn;
    const Cfg *cfg;
    uint32_t *uses;
    BlockId *phi_blocks; // by Ref, for the phis that were not needed when the sweep passed them
    IndexArray late_uses;
    Arena *arena;
} Counter;

static inline void add_use(Counter *c, Ref ref, bool is_late) {
    if (is_late)
        ARRAY_PUSH(c->arena, c->late_uses, ref);
    else
        c->uses[ref]++;
}

static inline void use_phi_inputs(Counter *c, const Node *phi, BlockId block, uint32_t first_swept_rank) {
    const List entries = c->cfg->blocks[block].predecessors;
    for (uint32_t i = 0; i < entries.count; i++)
        add_use(c, list_at(c->fn, block_end(c->fn, entries.items[i])->args[1]).items[phi->args[0]],
                c->cfg->blocks[entries.items[i]].rank >= first_swept_rank);
}

static inline void use_list(Counter *c, const Node *node, bool is_late) {
    if (!op_has((Op)node->op, HAS_LIST) || node->op == OP_JUMP) return;
    const List list = list_at(c->fn, node->args[1]);
    for (uint32_t i = 0; i < list.count; i++) add_use(c, list.items[i], is_late);
}

static void sweep_block(Counter *c, uint32_t rank) {
    const BlockId id = c->cfg->order[rank];
    const Block block = c->fn->blocks.items[id];
    const Node *nodes = c->fn->nodes.items;
    uint32_t *uses = c->uses;
    for (Ref ref = block.last; ref >= block.first; ref--) {
        const Node *node = &nodes[ref];
        const bool is_needed = (uses[ref] != 0) | node_has_effect(node);
        const Operands operands = node_operands(node);
        uses[operands.refs[0]] += is_needed;
        uses[operands.refs[1]] += is_needed;
        uses[operands.refs[2]] += is_needed;
        if (node->op == OP_PHI && !is_needed)
            c->phi_blocks[ref] = id;
        else if (node->op == OP_PHI)
            use_phi_inputs(c, node, id, rank);
        else if (op_has((Op)node->op, HAS_LIST) && is_needed)
            use_list(c, node, false);
    }
}

uint32_t *count_uses(const Function *fn, const Cfg *cfg, Arena *arena) {
    Counter c = {fn,  cfg,  ARENA_ZEROED(arena, uint32_t, fn->nodes.count), ARENA_NEW(arena, BlockId, fn->nodes.count),
                 {0}, arena};
    for (uint32_t rank = cfg->count; rank--;) sweep_block(&c, rank);
    while (c.late_uses.count) {
        const Ref ref = c.late_uses.items[--c.late_uses.count];
        const Node *node = node_at(fn, ref);
        if (c.uses[ref]++ || node_has_effect(node)) continue;
        if (node->op == OP_PHI) use_phi_inputs(&c, node, c.phi_blocks[ref], 0);
        for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) add_use(&c, node->args[i], true);
        use_list(&c, node, true);
    }
    c.uses[NO_REF] = 0;
    return c.uses;
}
