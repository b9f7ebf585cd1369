// Counts the uses of each node, starting from the effects, so that dead cycles of phis count for nothing.
//
// Nearly every operand lies before its user, so one backward sweep over the array meets each node after all its users,
// with no need to look at blocks. A use of a node that the sweep has passed, such as along a loop's back edge, waits in
// a list until the end.
#include "ir/cfg.h"

typedef struct {
    const Function *fn;
    const Cfg *cfg;
    uint32_t *uses;
    IndexArray late_uses;
    Arena *arena;
} Counter;

// The sweep has passed the nodes after `swept`.
static inline void add_use(Counter *c, Ref ref, Ref swept) {
    if (ref > swept && !c->uses[ref])
        ARRAY_PUSH(c->arena, c->late_uses, ref);
    else
        c->uses[ref]++;
}

static inline void use_phi_inputs(Counter *c, const Node *phi, Ref swept) {
    const List entries = c->cfg->blocks[phi_block(phi)].predecessors;
    for (uint32_t i = 0; i < entries.count; i++)
        add_use(c, list_at(c->fn, block_end(c->fn, entries.items[i])->args[1]).items[phi->args[0]], swept);
}

static __attribute__((noinline)) void use_any_operands(Counter *c, const Node *node, Ref swept) {
    if (node->op == OP_PHI) {
        use_phi_inputs(c, node, swept);
        return;
    }
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) add_use(c, node->args[i], swept);
    const List list = node_list(c->fn, node);
    for (uint32_t i = 0; i < list.count; i++) add_use(c, list.items[i], swept);
}

static void sweep(Counter *c) {
    const Node *node = c->fn->nodes.items + c->fn->nodes.count;
    uint32_t *const uses = c->uses;
    const bool has_early_uses = c->fn->has_early_uses;
    for (uint32_t *count = uses + c->fn->nodes.count; --count != uses;) {
        if (*count + node_has_effect(--node) == 0) continue;
        if (op_has((Op)node->op, HAS_LIST | PINNED) || has_early_uses) {
            if (node->op != OP_JUMP) use_any_operands(c, node, (Ref)(count - uses));
            continue;
        }
        const Operands operands = node_operands(node);
        uses[operands.refs[0]]++;
        uses[operands.refs[1]]++;
        uses[operands.refs[2]]++;
    }
}

// With a count of -1, an effect adds up to no need.
static void set_unreachable_effects(const Counter *c, uint32_t count) {
    for (BlockId id = 0; c->cfg->count < c->fn->blocks.count && id < c->fn->blocks.count; id++) {
        const Block block = c->fn->blocks.items[id];
        if (c->cfg->blocks[id].rank != NO_BLOCK || block.last == NO_REF) continue;
        for (Ref ref = block.first; ref <= block.last; ref++)
            if (node_has_effect(node_at(c->fn, ref))) c->uses[ref] = count;
    }
}

const uint32_t *count_uses(const Function *fn, const Cfg *cfg, Arena *arena) {
    if (fn->uses) return fn->uses;
    Counter c = {fn, cfg, ARENA_ZEROED(arena, uint32_t, fn->nodes.count), {0}, arena};
    set_unreachable_effects(&c, UINT32_MAX);
    sweep(&c);
    while (c.late_uses.count) {
        const Ref ref = c.late_uses.items[--c.late_uses.count];
        if (!c.uses[ref]++ && !node_has_effect(node_at(fn, ref))) use_any_operands(&c, node_at(fn, ref), NO_REF);
    }
    set_unreachable_effects(&c, 0);
    c.uses[NO_REF] = 0;
    return c.uses;
}
