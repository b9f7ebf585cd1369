// Says which nodes meet the floating-point environment, and builds those that must take care of it.
#include "ir/float_environment.h"

bool uses_float_environment(const Function *fn, const Node *node) {
    switch (node->op) {
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN:
    case OP_FLUSH:
    case OP_FPCLASS:
    case OP_PERMIL: return false;
    case OP_SITOFP:
    case OP_UITOFP:
    case OP_ROUNDED:
    case OP_FROM_HALF:
    case OP_HALF_UNARY:
    case OP_HALF_BINARY:
    case OP_HALF_TERNARY:
    case OP_HALF_TO_INT:
    case OP_INT_TO_HALF:
    case OP_HALF_MASK:
    case OP_HALF_PAIRWISE:
    case OP_HALF_ACROSS:
    case OP_XVCV: return true;
    case OP_PAIRWISE:
    case OP_HORIZONTAL:
    case OP_REDUCE: return is_float(type_of(fn, node->args[0]));
    default: return op_has((Op)node->op, ON_FLOATS);
    }
}

bool may_flush(const Function *fn, const Node *node) {
    if (fn->flags & FUNCTION_KEEPS_DENORMALS || !op_operand_count((Op)node->op)) return false;
    const Type type = node->op == OP_SITOFP || node->op == OP_UITOFP ? node->type : type_of(fn, node->args[0]);
    if (lane_kind(type) != LANE_F32 || lane_count(type) == 1) return false;
    switch (node->op) {
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FMA:
    case OP_FMINIMUM:
    case OP_FMAXIMUM:
    case OP_SITOFP:
    case OP_UITOFP:
    case OP_FMULADD: return !(node->aux & FOLLOWS_IEEE);
    case OP_FDIV: return is_constant(fn, node->args[1]); // which may become a product
    case OP_PAIRWISE:
    case OP_REDUCE: return node->aux != OP_FMINNUM && node->aux != OP_FMAXNUM;
    case OP_FLESSER:
    case OP_FGREATER:
    case OP_FCMP:
    case OP_FCMP_MASK: return !is_strict(fn); // a compare's aux has no room for FOLLOWS_IEEE
    case OP_FRECPE:
    case OP_FRSQRTE:
    case OP_VRECPS:
    case OP_VRSQRTS: return true;
    default: return false;
    }
}

// Booleans are pinned as integers, since the legalizer has several ways to hold them.
Ref build_pinned(Builder *b, Ref value) {
    const Node node = *node_at(b->fn, value);
    if (lane_kind(node.type) != LANE_I1) return build_unary(b, OP_OPAQUE, value);
    const bool has_width = node.op == OP_FCMP && is_vector(node.type);
    const Type type = has_width ? as_integer(type_of(b->fn, node.args[0])) : with_lane(node.type, TYPE_I32);
    const Ref pinned = build_unary(b, OP_OPAQUE, build_cast(b, is_vector(type) ? OP_SEXT : OP_ZEXT, type, value));
    return build_icmp(b, is_vector(type) ? ICMP_SLT : ICMP_NE, pinned, build_const(b, type, 0));
}

// Only equality is quiet on every target. So it finds the NaNs, and zeros take their place.
Ref build_quiet_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    if (!is_vector(type) || predicate == FCMP_OEQ || predicate == FCMP_UNE) return build_fcmp(b, predicate, x, y);
    if (predicate & FCMP_UNO) return build_with_const(b, OP_XOR, build_quiet_fcmp(b, fcmp_negated(predicate), x, y), 1);
    const Ref x_is_number = build_fcmp(b, FCMP_OEQ, x, x), zero = build_const(b, type, 0);
    const Ref are_ordered = x == y ? x_is_number : build_binary(b, OP_AND, x_is_number, build_fcmp(b, FCMP_OEQ, y, y));
    if (predicate == FCMP_ORD) return are_ordered;
    const Ref left = build_select(b, are_ordered, x, zero), right = build_select(b, are_ordered, y, zero);
    const Ref holds = build_fcmp(b, predicate, left, right);
    return predicate & FCMP_OEQ ? build_binary(b, OP_AND, holds, are_ordered) : holds;
}

Ref build_signalling_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y) {
    return build_node(b, OP_FCMPS, predicate, with_lane(type_of(b->fn, x), TYPE_I1), x, y, 0);
}

// A float with all bits set is a NaN, whose conversion raises invalid. That of zero raises nothing.
void build_invalid_if(Builder *b, Ref condition) {
    if (is_vector(type_of(b->fn, condition))) condition = build_node(b, OP_REDUCE, OP_OR, TYPE_I1, condition, 0, 0);
    const Ref number = build_cast(b, OP_BITCAST, TYPE_F32, build_cast(b, OP_SEXT, TYPE_I32, condition));
    build_pinned(b, build_cast(b, OP_FPTOSI, TYPE_I32, number));
}

FloatPredicate cmpp_predicate(uint32_t immediate) {
    static const FloatPredicate predicates[] = {FCMP_OEQ, FCMP_OLT, FCMP_OLE, FCMP_UNO, FCMP_UNE, FCMP_UGE,
                                                FCMP_UGT, FCMP_ORD, FCMP_UEQ, FCMP_ULT, FCMP_ULE, FCMP_FALSE,
                                                FCMP_ONE, FCMP_OGE, FCMP_OGT, FCMP_TRUE};
    return predicates[immediate % COUNT_OF(predicates)];
}

// Below 16, those that ask for an order signal. Bit 4 turns that round.
bool cmpp_is_quiet(uint32_t immediate) { return !((immediate ^ immediate >> 1 ^ immediate >> 4) & 1); }
