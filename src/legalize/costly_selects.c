// Turns a select into a branch where that spares the work of the value that is not chosen.
#include "legalize/legalizer.h"

static bool is_slow(Op op) {
    return op == OP_FDIV || op == OP_FSQRT || op == OP_SDIV || op == OP_UDIV || op == OP_SREM || op == OP_UREM;
}

// Whether only the select needs the old value, and it had best be computed in an arm of its own.
static bool belongs_in_arm(const Rewriter *r, const Node *select, Ref value) {
    const Node *node = node_at(r->old, value);
    const Op op = (Op)node->op;
    if (r->uses[value] != 1 || !op_is_pure(op) || op_has(op, FLOATS_FREE | HAS_LIST | READS_MODE)) return false;
    if (op_of(r->builder.fn, rewriter_value(r, value)) != op) return false; // it may have become a call
    if (is_slow(op)) return true;
    // x86 chooses between floats with a mask, which is dear unless a compare of floats has made it.
    return r->builder.target->arch->isa == ISA_X86_64 && is_float(select->type) && op_typing(op) == TYPING_CAST &&
           op_of(r->old, select->args[0]) != OP_FCMP;
}

// What has been built for the value already is left unused.
static Ref build_arm(Rewriter *r, Ref value, bool is_moved) {
    if (!is_moved) return rewriter_value(r, value);
    Node node;
    rewriter_translate(r, node_at(r->old, value), &node);
    return rebuild_node(&r->builder, &node);
}

Ref branch_for_select(Rewriter *r, BlockId block, Ref old) {
    Builder *b = &r->builder;
    const Node *select = node_at(r->old, old);
    const Type type = select->type;
    if (type != TYPE_I32 && type != TYPE_F32 && type != TYPE_F64 && type != word_type(b)) return NO_REF;
    if (b->target->optimization < 2 || block_end(r->old, block)->op == OP_INVOKED) return NO_REF;
    bool is_moved[2];
    for (uint32_t i = 0; i < 2; i++) { // what comes from an earlier block may run less often there
        const Ref value = select->args[1 + i];
        is_moved[i] = value >= r->old->blocks.items[block].first && value < old && belongs_in_arm(r, select, value);
    }
    const Ref condition = rewriter_value(r, select->args[0]);
    if ((!is_moved[0] && !is_moved[1]) || op_has(op_of(b->fn, condition), FLOATS_FREE)) return NO_REF;
    const BlockId arms[] = {function_add_block(b->fn), function_add_block(b->fn)}, join = function_add_block(b->fn);
    build_branch(b, condition, arms[0], arms[1], BRANCH_UNKNOWN);
    for (uint32_t i = 0; i < 2; i++) {
        builder_begin_block(b, arms[i]);
        const Ref value = build_arm(r, select->args[1 + i], is_moved[i]);
        jump_with_values(b, join, &value, 1);
    }
    Ref result = NO_REF;
    begin_block_with_phis(b, join, &type, 1, &result);
    return result;
}
