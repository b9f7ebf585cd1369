// Rebuilds a function through the folder and the idioms, and tidies its control flow on the way.
#include "simplify/simplify.h"

#include "ir/float_environment.h"
#include "ir/rewriter.h"
#include "simplify/division.h"
#include "simplify/fields.h"
#include "simplify/fold.h"
#include "simplify/idioms.h"
#include "simplify/loads.h"
#include "simplify/loops.h"
#include "simplify/saturation.h"
#include "simplify/shortcuts.h"
#include "simplify/shuffles.h"
#include "simplify/strict.h"
#include "simplify/sums.h"

// Some rewrites work their way up a chain of operands, one call deeper for each link. Past this depth they only fold.
enum { MAX_DEPTH = 64 };

typedef struct {
    Rewriter rewriter; // first, like its Builder
    uint32_t depth;    // of transforms within transforms
    KnownMemory memory;
} Simplifier;

static inline Ref simplify_pure_node(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    Ref result = fold_node(b, node);
    if (result != NO_REF) return result;
    if (has_undefined_operand(b->fn, node))
        return needs_defined_operands(node) ? with_zeros_for_undefined(b, node) : builder_emit(b, node);
    if (is_vector(node->type) || op == OP_EXTRACT) result = combine_shuffles(b, node);
    if (result == NO_REF) result = find_idiom(b, node);
    return result != NO_REF ? result : builder_emit(b, node);
}

// The transform: for the nodes that rewrites build.
static Ref simplify_built_node(Builder *b, const Node *node) {
    Simplifier *s = (Simplifier *)b;
    if (!op_is_pure((Op)node->op)) return builder_emit(b, node);
    const Ref result = ++s->depth <= MAX_DEPTH ? simplify_pure_node(b, node) : fold_node(b, node);
    s->depth--;
    return result != NO_REF ? result : builder_emit(b, node);
}

static bool has_one_entry(const Rewriter *r, BlockId block) { return r->cfg.blocks[block].predecessors.count == 1; }

// If only this jump leads to the block that is rewritten next, the two become one.
static void rewrite_jump(Rewriter *r, const LoopPlan *loops, BlockId from, const Node *jump) {
    const BlockId to = jump->args[2];
    const List phis = rewriter_phis_after(r, jump);
    Ref *inputs = phis.count ? rewriter_jump_values(r, jump, phis, MAX_LOOP_SERIES) : NULL;
    if (!has_one_entry(r, to)) {
        if (may_be_empty(r, to) && jump_through(r, loops, to, phis, inputs)) return;
        const uint32_t series = phis.count && loops->loops ? pass_series(r, loops, from, to, inputs + phis.count) : 0;
        build_jump(&r->builder, to, inputs, phis.count + series);
        return;
    }
    for (uint32_t i = 0; i < phis.count; i++) rewriter_define(r, phis.items[i], inputs[i]);
    if (r->cfg.blocks[to].rank == r->cfg.blocks[from].rank + 1)
        r->has_changed_edges = true;
    else
        build_jump(&r->builder, to, NULL, 0);
}

static void rewrite_branch(Rewriter *r, Node *branch) {
    Builder *b = &r->builder;
    if (may_be_skipped(r, branch->args[1])) branch->args[1] = skip_empty_blocks(r, branch->args[1]);
    if (may_be_skipped(r, branch->args[2])) branch->args[2] = skip_empty_blocks(r, branch->args[2]);
    const Node *condition = node_at(b->fn, branch->args[0]);
    if (condition->op == OP_XOR && is_const_equal(b->fn, condition->args[1], 1) && branch->args[1] != branch->args[2]) {
        const BranchHint opposite = branch->aux == BRANCH_LIKELY ? BRANCH_UNLIKELY : BRANCH_LIKELY;
        build_branch(b, condition->args[0], branch->args[2], branch->args[1], branch->aux ? opposite : BRANCH_UNKNOWN);
    } else {
        rewriter_emit_branch(r, branch);
    }
}

static inline Ref rewrite_pure_node(Rewriter *r, Ref old, const Node *node) {
    if (is_strict(r->old) && uses_float_environment(r->builder.fn, node)) return pin_float_operation(r, old, *node);
    if (r->old->module->saturation_registers && sets_saturation_flag(r->old->module, node))
        return pin_saturating_operation(&r->builder, *node);
    const Ref tested = node->op == OP_ICMP ? test_remainder(r, node_at(r->old, old)) : NO_REF;
    return tested != NO_REF ? tested : simplify_pure_node(&r->builder, node);
}

static inline Ref rewrite_other_node(Rewriter *r, Ref old, const Node *node) {
    const Type moved = node->op == OP_STORE ? type_of(r->builder.fn, node->args[1]) : node->type;
    const bool is_vector_access = is_vector(moved) && (node->op == OP_LOAD || node->op == OP_STORE);
    KnownMemory *memory = &((Simplifier *)r)->memory;
    Ref value = known_memory_visit(memory, old, node);
    if (value == NO_REF && is_vector_access) value = group_fields(r, old, node);
    return value != NO_REF ? value : builder_append(&r->builder, node);
}

static void rewrite_block(Rewriter *r, const LoopPlan *loops, const bool *is_sum, BlockId id) {
    Builder *b = &r->builder;
    if (b->block == NO_BLOCK) builder_begin_block(b, id);
    if (!has_one_entry(r, id)) {
        const List phis = rewriter_phis(r, id);
        for (uint32_t i = 0; i < phis.count; i++)
            rewriter_define(r, phis.items[i], build_phi(b, type_of(r->old, phis.items[i]), i));
        if (loops->loops) build_series_phis(r, loops, id, phis.count);
    }
    const Block block = r->old->blocks.items[id];
    for (Ref ref = block.first; ref < block.last; ref++) {
        if (!rewriter_needs_in_body(r, ref)) continue;
        rewriter_reach(r, ref);
        if (loops->replacements && loops->replacements[ref]) {
            rewriter_define(r, ref, build_replacement(r, loops, id, ref));
            continue;
        }
        Node node;
        rewriter_translate(r, node_at(r->old, ref), &node);
        if (!op_is_pure((Op)node.op)) {
            rewriter_define(r, ref, rewrite_other_node(r, ref, &node));
            continue;
        }
        const Ref regrouped = is_sum && is_sum[ref] ? regroup_sum(b, &node) : NO_REF;
        rewriter_define(r, ref, regrouped != NO_REF ? regrouped : rewrite_pure_node(r, ref, &node));
    }
    rewriter_reach(r, block.last);
    if (loops->loops) step_series(r, loops, id);
    const Node *old_end = node_at(r->old, block.last);
    if (old_end->op == OP_JUMP) {
        rewrite_jump(r, loops, id, old_end);
        return;
    }
    Node end;
    rewriter_translate(r, old_end, &end);
    if (end.op == OP_BRANCH) {
        rewrite_branch(r, &end);
        return;
    }
    (void)known_memory_visit(&((Simplifier *)r)->memory, block.last, &end); // what was loaded after a call that throws
    builder_emit(b, &end);
}

static Function *rewrite_function(const Function *fn, const Target *target, const bool *is_sum, Arena *arena) {
    Simplifier s;
    s.depth = 0;
    Rewriter *r = &s.rewriter;
    rewriter_init(r, fn, target, arena, simplify_built_node);
    const LoopPlan loops = target->optimization >= 2 ? plan_loops(r) : (LoopPlan){NULL, NULL};
    known_memory_init(&s.memory, r);
    for (uint32_t rank = 0; rank < r->cfg.count; rank++) {
        known_memory_enter(&s.memory, r->cfg.order[rank]);
        rewrite_block(r, &loops, is_sum, r->cfg.order[rank]);
    }
    return rewriter_finish(r);
}

bool needs_simplifier(const Function *fn) {
    return is_strict(fn) || fn->module->has_forbidden_callees || fn->module->saturation_registers;
}

Function *simplify_function(const Function *fn, const Target *target, Arena *arena) {
    return rewrite_function(fn, target, NULL, arena);
}

Function *regroup_sums(Function *fn, const Target *target, Arena *arena) {
    const bool *is_sum = find_sums(fn, target, arena);
    return is_sum ? rewrite_function(fn, target, is_sum, arena) : fn;
}
