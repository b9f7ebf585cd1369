// Sets up a rewriting pass and translates nodes for it.
#include "ir/rewriter.h"

enum { SPARE_NODES = 32 };

// They go first, so that no walk over the new blocks meets them, and no operand is ever without its value.
static void translate_floating_nodes(Rewriter *r) {
    const Function *old = r->old;
    Ref *floating = r->builder.expected_uses.items; // borrowed, and left zero again
    uint32_t count = 0;
    for (Ref ref = 1; ref < old->nodes.count; ref++) {
        floating[count] = ref;
        count += op_has(op_of(old, ref), FLOATS_FREE) & (r->uses[ref] != 0);
    }
    builder_expect(&r->builder, old->nodes.count, count);
    for (uint32_t i = 0; i < count; i++)
        r->values[floating[i]] = builder_share(&r->builder, &r->builder.floating_nodes, node_at(old, floating[i]));
    memset(floating, 0, (count + 1) * sizeof *floating);
}

void rewriter_init(Rewriter *r, const Function *old, const Target *target, Arena *arena, Transform *transform) {
    Function *fn = function_create(old->module, arena, old->symbol, old->signature);
    fn->position = old->position;
    fn->flags = old->flags;
    fn->defences = old->defences;
    fn->cpu = old->cpu;
    fn->tuned_cpu = old->tuned_cpu;
    fn->features = old->features;
    fn->outgoing_bytes = old->outgoing_bytes;
    fn->handlers = old->handlers;
    ARRAY_RESERVE(arena, fn->nodes, (size_t)old->nodes.count + old->nodes.count / 4 + SPARE_NODES);
    ARRAY_RESERVE(arena, fn->lists, (size_t)old->lists.count + old->lists.count / 4 + SPARE_NODES);
    fn->blocks.items = ARENA_ZEROED(arena, Block, old->blocks.count);
    fn->blocks.count = fn->blocks.capacity = old->blocks.count;
    ARRAY_RESERVE(arena, fn->slots, old->slots.count);
    for (uint32_t i = 0; i < old->slots.count; i++) ARRAY_PUSH(arena, fn->slots, old->slots.items[i]);

    builder_init(&r->builder, fn, true);
    r->builder.target = target;
    r->builder.transform = transform;
    rewriter_expect_more(r, old->nodes.count);
    r->old = old;
    r->has_changed_edges = false;
    r->has_locations = old->locations.count;
    r->location = 0;
    r->phis = r->passed = (IndexArray){0};
    r->cfg = cfg_analyze(old, arena);
    r->uses = count_uses(old, &r->cfg, arena);
    r->values = ARENA_ZEROED(arena, Ref, old->nodes.count);
    translate_floating_nodes(r);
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

__attribute__((unused)) static bool has_same_edges(const Rewriter *r) {
    for (uint32_t rank = 0; rank < r->cfg.count; rank++)
        if (!has_same_successors(r->old, r->builder.fn, r->cfg.order[rank])) return false;
    return true;
}

void rewriter_change_location(Rewriter *r, Ref old) {
    function_locate(r->builder.fn, NO_REF, r->location);
    r->location = location_of(r->old, old);
}

Function *rewriter_finish(const Rewriter *r) {
    Function *fn = r->builder.fn;
    if (r->has_locations) function_locate(fn, NO_REF, r->location);
    if (r->has_changed_edges || fn->blocks.count != r->old->blocks.count) return fn;
    assert(has_same_edges(r));
    fn->cfg = r->old->cfg ? r->old->cfg : arena_copy(fn->arena, &r->cfg, sizeof r->cfg);
    return fn;
}

void rewriter_translate_lists(Rewriter *r, Node *node) {
    Function *fn = r->builder.fn;
    const List old = list_at(r->old, node->args[node->op == OP_JUMP_TABLE ? 2 : 1]);
    if (node->op == OP_JUMP_TABLE) {
        node->args[2] = function_add_list(fn, old.items, old.count);
        return;
    }
    if (!old.count) return;
    ARRAY_RESERVE(fn->arena, fn->lists, (size_t)old.count + 1);
    uint32_t *list = fn->lists.items + (node->args[1] = fn->lists.count);
    fn->lists.count += old.count + 1;
    list[0] = old.count;
    for (uint32_t i = 0; i < old.count; i++) list[i + 1] = rewriter_value(r, old.items[i]);
}

void rewriter_expect_more(Rewriter *r, Ref value) {
    IndexArray *expected = &r->builder.expected_uses;
    const uint32_t more = value + value / 4 + SPARE_NODES - expected->count;
    ARRAY_RESERVE(r->builder.fn->arena, *expected, more);
    memset(expected->items + expected->count, 0, more * sizeof *expected->items);
    expected->count += more;
}

List rewriter_find_phis(Rewriter *r, BlockId block, uint32_t total) {
    r->phis.count = 0;
    ARRAY_RESERVE(r->builder.fn->arena, r->phis, total);
    Ref *phis = r->phis.items;
    uint32_t count = 0;
    for (Ref ref = r->old->blocks.items[block].first, seen = 0; seen < total; ref++) {
        const bool is_phi = op_of(r->old, ref) == OP_PHI;
        phis[count] = ref;
        count += is_phi & (r->uses[ref] != 0);
        seen += is_phi;
    }
    return (List){phis, count};
}

Ref *rewriter_jump_values(Rewriter *r, const Node *jump, List phis, uint32_t spare) {
    r->passed.count = 0;
    ARRAY_RESERVE(r->builder.fn->arena, r->passed, phis.count + spare + 1);
    const List inputs = list_at(r->old, jump->args[1]);
    for (uint32_t i = 0; i < phis.count; i++)
        r->passed.items[i] = rewriter_value(r, inputs.items[arg_of(r->old, phis.items[i], 0)]);
    return r->passed.items;
}
