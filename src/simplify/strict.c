// An operation whose operands and result pass through opaque nodes is neither folded nor shared, and no later stage
// moves it past an effect, such as a call or the write of a control register. Operations that directly follow each
// other are pinned as one, so that those of one intrinsic still become one instruction.
#include "simplify/strict.h"

#include "ir/float_environment.h"

enum { REACH = 8 };

// Whether nothing that could change the environment lies between the operand's own pin and its user.
static bool arrives_pinned(const Function *fn, Ref user, Ref operand) {
    if (operand > user || user - operand > REACH) return false;
    if (op_of(fn, operand) != OP_OPAQUE && !uses_float_environment(fn, node_at(fn, operand))) return false;
    for (Ref ref = operand + 1; ref < user; ref++)
        if (op_of(fn, ref) != OP_OPAQUE && node_has_effect(node_at(fn, ref))) return false;
    return true;
}

// Whether its only user comes next, and is pinned in turn.
static bool leaves_pinned(const Rewriter *r, Ref old) {
    Ref next = old + 1;
    while (op_has(op_of(r->old, next), FLOATS_FREE)) next++;
    const Node *user = node_at(r->old, next);
    const Operands operands = node_operands(user);
    return r->uses[old] == 1 && rewriter_needs(r, next) &&
           (user->op == OP_OPAQUE || uses_float_environment(r->old, user)) &&
           (operands.refs[0] == old || operands.refs[1] == old || operands.refs[2] == old);
}

Ref pin_float_operation(Rewriter *r, Ref old, Node node) {
    Builder *b = &r->builder;
    const Node unpinned = node;
    const uint32_t count = op_operand_count((Op)node.op);
    bool has_variable = false;
    for (uint32_t i = 0; i < count; i++) has_variable |= !is_constant(b->fn, node.args[i]);
    for (uint32_t i = 0; i < count; i++) {
        const bool needs_pin =
            is_constant(b->fn, node.args[i]) ? !has_variable : !arrives_pinned(r->old, old, arg_of(r->old, old, i));
        if (needs_pin)
            node.args[i] = i && node.args[i] == unpinned.args[0] ? node.args[0] : build_pinned(b, node.args[i]);
    }
    if (node.op == OP_FCMPS) {
        build_invalid_if(b, build_quiet_fcmp(b, FCMP_UNO, node.args[0], node.args[1]));
        node.op = OP_FCMP;
    }
    const Ref result = builder_emit(b, &node);
    return leaves_pinned(r, old) ? result : build_pinned(b, result);
}
