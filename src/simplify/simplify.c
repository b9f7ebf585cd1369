// Rebuilds a function through the folder and the idioms, and tidies its control flow on the way.
#include "simplify/simplify.h"

#include "ir/rewriter.h"
#include "simplify/fold.h"
#include "simplify/idioms.h"
#include "simplify/shuffles.h"

static Ref simplify_node(Builder *b, const Node *node) {
    if (!op_is_pure((Op)node->op)) return builder_emit(b, node);
    Ref result = fold_node(b, node);
    if (result == NO_REF && (is_vector(node->type) || node->op == OP_EXTRACT)) result = combine_shuffles(b, node);
    if (result == NO_REF) result = find_idiom(b, node);
    return result != NO_REF ? result : builder_emit(b, node);
}

static bool has_one_entry(const Rewriter *r, BlockId block) { return r->cfg.blocks[block].predecessors.count == 1; }

// `next` is the block that will be rewritten after this one. If only this jump leads there, the two become one.
static void rewrite_jump(Rewriter *r, const Node *jump, BlockId next) {
    const BlockId to = jump->args[2];
    const List phis = rewriter_phis(r, to);
    Ref *inputs = ARENA_NEW(r->builder.fn->arena, Ref, phis.count);
    for (uint32_t i = 0; i < phis.count; i++) inputs[i] = rewriter_phi_input(r, jump, phis.items[i]);
    if (!has_one_entry(r, to)) {
        build_jump(&r->builder, to, inputs, phis.count);
        return;
    }
    for (uint32_t i = 0; i < phis.count; i++) rewriter_define(r, phis.items[i], inputs[i]);
    if (to != next) build_jump(&r->builder, to, NULL, 0);
}

static void rewrite_branch(Builder *b, const Node *branch) {
    const Node *condition = node_at(b->fn, branch->args[0]);
    if (condition->op == OP_CONST || condition->op == OP_UNDEF || branch->args[1] == branch->args[2]) {
        build_jump(b, branch->args[condition->op == OP_CONST && const_bits(condition) ? 1 : 2], NULL, 0);
    } else if (condition->op == OP_XOR && is_const_equal(b->fn, condition->args[1], 1)) {
        const BranchHint opposite = branch->aux == BRANCH_LIKELY ? BRANCH_UNLIKELY : BRANCH_LIKELY;
        build_branch(b, condition->args[0], branch->args[2], branch->args[1], branch->aux ? opposite : BRANCH_UNKNOWN);
    } else {
        builder_emit(b, branch);
    }
}

static void rewrite_block(Rewriter *r, BlockId id, BlockId next) {
    Builder *b = &r->builder;
    const Block block = r->old->blocks.items[id];
    if (b->block == NO_BLOCK) builder_begin_block(b, id);
    uint32_t phi_count = 0;
    for (Ref ref = block.first; ref <= block.last; ref++) {
        if (!rewriter_needs(r, ref)) continue;
        const Node *old = node_at(r->old, ref);
        if (old->op == OP_PHI) {
            if (!has_one_entry(r, id)) rewriter_define(r, ref, build_phi(b, old->type, phi_count++));
        } else if (old->op == OP_JUMP) {
            rewrite_jump(r, old, next);
        } else {
            const Node node = rewriter_translate(r, old);
            if (node.op == OP_BRANCH)
                rewrite_branch(b, &node);
            else
                rewriter_define(r, ref, simplify_node(b, &node));
        }
    }
}

Function *simplify_function(const Function *fn, const Target *target, Arena *arena) {
    Rewriter r;
    rewriter_init(&r, fn, target, arena, simplify_node);
    for (uint32_t rank = 0; rank < r.cfg.count; rank++)
        rewrite_block(&r, r.cfg.order[rank], rank + 1 < r.cfg.count ? r.cfg.order[rank + 1] : NO_BLOCK);
    return r.builder.fn;
}
