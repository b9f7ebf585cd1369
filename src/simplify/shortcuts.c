// Front ends leave empty arms, joins that lead only to other joins, and a join with a branch on its phi for each `&&`.
// A skipped block is still rewritten, and the next pass drops it if nothing leads there any more. Loops keep their
// headers, with the edges into those, and a block with one entry is left to be merged with what comes before it.
#include "simplify/shortcuts.h"

enum { MOST_SKIPS = 8, MOST_PHIS = 32 };

static inline bool has_empty_body(const Rewriter *r, BlockId id) {
    enum { MOST_IDLE_NODES = 2 * MOST_PHIS };
    const Block block = r->old->blocks.items[id];
    if (block.last - block.first > MOST_IDLE_NODES) return false;
    for (Ref ref = block.last; ref-- > block.first;)
        if (rewriter_needs_in_body(r, ref)) return false;
    return true;
}

// Predecessors are in order, so an edge that goes back comes last.
static bool is_forward_join(const Rewriter *r, BlockId id) {
    const CfgBlock *block = &r->cfg.blocks[id];
    const List entries = block->predecessors;
    return entries.count > 1 && r->cfg.blocks[entries.items[entries.count - 1]].rank < block->rank;
}

static bool has_needed_phis(Rewriter *r, const Node *jump) { return rewriter_phis_after(r, jump).count; }

BlockId skip_empty_blocks(Rewriter *r, BlockId first) {
    BlockId block = first, found = first;
    for (uint32_t skips = 0; skips < MOST_SKIPS; skips++) {
        const Node *end = block_end(r->old, block);
        if (end->op != OP_JUMP || !has_empty_body(r, block) || has_needed_phis(r, end)) break;
        block = end->args[2];
        if (is_forward_join(r, block))
            found = block;
        else if (r->cfg.blocks[block].predecessors.count > 1)
            break;
    }
    r->has_changed_edges |= found != first;
    return found;
}

static bool branch_through(Rewriter *r, const Node *branch, List phis, const Ref *inputs) {
    if (phis.count != 1 || branch->args[0] != phis.items[0] || r->uses[phis.items[0]] != 1) return false;
    const Ref condition = inputs[0];
    const BlockId if_true = skip_empty_blocks(r, branch->args[1]), if_false = skip_empty_blocks(r, branch->args[2]);
    rewriter_emit_branch(r, &(Node){OP_BRANCH, branch->aux, TYPE_VOID, {condition, if_true, if_false}});
    return true;
}

static bool join_through(Rewriter *r, const Node *jump, List phis, const Ref *inputs) {
    if (!is_forward_join(r, jump->args[2]) || phis.count > MOST_PHIS || node_list(r->old, jump).count > MOST_PHIS)
        return false;
    Ref own[MOST_PHIS], values[MOST_PHIS];
    uint32_t other_uses = 0;
    for (uint32_t i = 0; i < phis.count; i++) other_uses += r->uses[own[i] = phis.items[i]];
    const List next = rewriter_phis_after(r, jump);
    for (uint32_t i = 0; i < next.count; i++) {
        const Ref passed = node_list(r->old, jump).items[arg_of(r->old, next.items[i], 0)];
        uint32_t k = 0;
        while (k < phis.count && own[k] != passed) k++;
        other_uses -= k < phis.count;
        values[i] = k < phis.count ? inputs[k] : rewriter_value(r, passed);
    }
    if (other_uses) return false;
    build_jump(&r->builder, jump->args[2], values, next.count);
    return true;
}

// A call that is followed by its own return can become a jump.
static bool return_through(Rewriter *r, const Node *end, List phis, const Ref *inputs) {
    Builder *b = &r->builder;
    const List returned = node_list(r->old, end);
    Ref call = b->fn->nodes.count - 1;
    if (returned.count > 1 || returned.count != phis.count) return false;
    if (returned.count && (returned.items[0] != phis.items[0] || inputs[0] != call)) return false;
    if (op_of(b->fn, call) == OP_RESULT) call = arg_of(b->fn, call, 0);
    if (call < b->fn->blocks.items[b->block].first || op_of(b->fn, call) != OP_CALL ||
        !(node_at(b->fn, call)->aux & CALL_MAY_BE_TAIL))
        return false;
    build_return(b, inputs, returned.count);
    return true;
}

bool jump_through(Rewriter *r, const LoopPlan *loops, BlockId to, List phis, const Ref *inputs) {
    const Node *end = block_end(r->old, to);
    if (end->op == OP_RETURN && has_empty_body(r, to) && return_through(r, end, phis, inputs))
        return r->has_changed_edges = true;
    if ((end->op != OP_JUMP && end->op != OP_BRANCH) || !has_empty_body(r, to) || !is_forward_join(r, to)) return false;
    const BlockId loop = r->cfg.blocks[to].loop;
    if (loops->loops && loop != NO_BLOCK && loops->loops[loop] && loops->loops[loop]->stepping_block == to)
        return false;
    const bool is_built =
        end->op == OP_JUMP ? join_through(r, end, phis, inputs) : branch_through(r, end, phis, inputs);
    r->has_changed_edges |= is_built;
    return is_built;
}
