// Sets up a rewriting pass and translates nodes for it.
#include "ir/rewriter.h"

enum { SPARE_NODES = 32 };

void rewriter_init(Rewriter *r, const Function *old, const Target *target, Arena *arena, Transform *transform) {
    Function *fn = function_create(old->module, arena, old->symbol, old->signature);
    fn->position = old->position;
    fn->flags = old->flags;
    fn->cpu = old->cpu;
    fn->features = old->features;
    fn->outgoing_bytes = old->outgoing_bytes;
    ARRAY_RESERVE(arena, fn->nodes, (size_t)old->nodes.count + old->nodes.count / 2 + SPARE_NODES);
    ARRAY_RESERVE(arena, fn->blocks, old->blocks.count);
    for (; fn->blocks.count < old->blocks.count; fn->blocks.count++)
        fn->blocks.items[fn->blocks.count] = (Block){NO_REF, NO_REF};
    for (uint32_t i = 0; i < old->slots.count; i++) ARRAY_PUSH(arena, fn->slots, old->slots.items[i]);

    builder_init(&r->builder, fn, true);
    r->builder.target = target;
    r->builder.transform = transform;
    r->builder.expected_uses =
        (IndexArray){ARENA_ZEROED(arena, uint32_t, old->nodes.count), old->nodes.count, old->nodes.count};
    r->old = old;
    r->cfg = cfg_analyze(old, arena);
    r->uses = count_uses(old, &r->cfg, arena);
    r->values = ARENA_ZEROED(arena, Ref, old->nodes.count);
}

static bool has_same_successors(const Function *old, const Function *fn, BlockId block) {
    if (fn->blocks.items[block].last == NO_REF) return false;
    const List before = block_successors(old, block), after = block_successors(fn, block);
    if (before.count != after.count) return false;
    const bool is_turned_round = before.count == 2 && before.items[0] != after.items[0];
    for (uint32_t i = 0; i < before.count; i++)
        if (before.items[i] != after.items[i ^ is_turned_round]) return false;
    return true;
}

Function *rewriter_finish(const Rewriter *r) {
    Function *fn = r->builder.fn;
    if (fn->blocks.count != r->old->blocks.count) return fn;
    for (uint32_t rank = 0; rank < r->cfg.count; rank++)
        if (!has_same_successors(r->old, fn, r->cfg.order[rank])) return fn;
    fn->cfg = arena_copy(fn->arena, &r->cfg, sizeof r->cfg);
    return fn;
}

static ListId copy_list(const Rewriter *r, ListId old) {
    const List list = list_at(r->old, old);
    return function_add_list(r->builder.fn, list.items, list.count);
}

Node rewriter_translate(Rewriter *r, const Node *old) {
    Node node = *old;
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++) node.args[i] = rewriter_value(r, node.args[i]);
    if (node.op == OP_JUMP_TABLE) node.args[2] = copy_list(r, node.args[2]);
    if (!op_has((Op)node.op, HAS_LIST)) return node;
    node.args[1] = copy_list(r, node.args[1]);
    uint32_t *list = &r->builder.fn->lists.items[node.args[1]];
    for (uint32_t i = 1; i <= list[0]; i++) list[i] = rewriter_value(r, list[i]);
    return node;
}

void rewriter_define(Rewriter *r, Ref old, Ref value) {
    r->values[old] = value;
    if (!r->uses[old]) return;
    IndexArray *expected = &r->builder.expected_uses;
    const bool is_new = value >= expected->count || !expected->items[value];
    while (expected->count <= value) ARRAY_PUSH(r->builder.fn->arena, *expected, 0);
    // A node that folds to its operand takes the place of one of that operand's uses.
    const Node *node = node_at(r->old, old);
    const bool replaces_use = !is_new && op_operand_count((Op)node->op) && r->values[node->args[0]] == value;
    expected->items[value] += r->uses[old] - replaces_use;
}

List rewriter_phis(const Rewriter *r, BlockId block) {
    IndexArray phis = {0};
    for (Ref ref = r->old->blocks.items[block].first;; ref++) {
        const Op op = op_of(r->old, ref);
        if (op == OP_PHI && r->uses[ref]) ARRAY_PUSH(r->builder.fn->arena, phis, ref);
        if (op != OP_PHI && op != OP_NONE && !op_has(op, FLOATS_FREE)) return (List){phis.items, phis.count};
    }
}
