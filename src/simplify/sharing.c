// A builder shares equal nodes only within a block. Here each costly node is also looked up among those of all earlier
// blocks, and the latest equal one serves if its block dominates. Cheap integer work is left alone: it is folded into
// addresses and branches, and sharing it would only hold a register for longer.
#include "simplify/sharing.h"

#include "ir/rewriter.h"

typedef struct {
    Ref value;
    BlockId block;
} Known;

typedef struct {
    Rewriter rewriter;
    Interner keys;
    ARRAY(Known) known; // by the number of the key
} Sharer;

static bool is_costly(const Node *node) {
    const Op op = (Op)node->op;
    if (!op_is_pure(op) || op_has(op, HAS_LIST)) return false;
    const bool divides = op == OP_SDIV || op == OP_UDIV || op == OP_SREM || op == OP_UREM;
    return is_vector(node->type) || is_float(node->type) || divides || op == OP_MUL || op == OP_UMULH || op == OP_SMULH;
}

static Known *entry_for(Sharer *s, const Node *key) {
    Arena *arena = s->rewriter.builder.fn->arena;
    const uint32_t number = intern(&s->keys, arena, key, sizeof *key);
    if (number == s->known.count) ARRAY_PUSH(arena, s->known, (Known){NO_REF, 0});
    return &s->known.items[number];
}

static Ref rewrite_node(Sharer *s, const Node *node) {
    Builder *b = &s->rewriter.builder;
    if (!is_costly(node)) return builder_emit(b, node);
    Known *known = entry_for(s, node);
    if (known->value == NO_REF || !cfg_dominates(&s->rewriter.cfg, known->block, b->block))
        *known = (Known){builder_emit(b, node), b->block};
    return known->value;
}

static void rewrite_block(Sharer *s, BlockId id) {
    Rewriter *r = &s->rewriter;
    Builder *b = &r->builder;
    builder_begin_block(b, id);
    const List phis = rewriter_phis(r, id);
    for (uint32_t i = 0; i < phis.count; i++)
        r->values[phis.items[i]] = build_phi(b, type_of(r->old, phis.items[i]), i);
    const Block block = r->old->blocks.items[id];
    Node node;
    for (Ref ref = block.first; ref < block.last; ref++) {
        if (!rewriter_needs_in_body(r, ref)) continue;
        rewriter_reach(r, ref);
        rewriter_translate(r, node_at(r->old, ref), &node);
        r->values[ref] = rewrite_node(s, &node);
    }
    rewriter_reach(r, block.last);
    const Node *end = node_at(r->old, block.last);
    if (end->op == OP_JUMP) {
        const List passed = rewriter_phis_after(r, end);
        build_jump(b, end->args[2], rewriter_jump_values(r, end, passed, 0), passed.count);
    } else {
        rewriter_translate(r, end, &node);
        builder_emit(b, &node);
    }
}

Function *share_values(const Function *fn, const Target *target, Arena *arena) {
    Sharer s = {0};
    rewriter_init(&s.rewriter, fn, target, arena, builder_emit);
    for (uint32_t rank = 0; rank < s.rewriter.cfg.count; rank++) rewrite_block(&s, s.rewriter.cfg.order[rank]);
    return rewriter_finish(&s.rewriter);
}
