// Operations on half and bfloat. A float has more than twice their digits, so a sum, product, quotient or root that is
// rounded first to float and then again is what one rounding would give. Anything else that passes through a wider type
// is rounded to odd on the way, which keeps a near miss apart from a tie.
//
// bfloat is computed as float at once. Operations on half stay whole for the targets that have instructions for them.
#include "floats/floats.h"

Ref build_from_short(Builder *b, TypeTag tag, Ref x) {
    const Type type = with_lane(type_of(b->fn, x), TYPE_F32);
    if (tag == TAG_HALF) return build_cast(b, OP_FROM_HALF, type, x);
    const Ref word = build_cast(b, OP_ZEXT, as_integer(type), x);
    return build_cast(b, OP_BITCAST, type, build_with_const(b, OP_SHL, word, 16));
}

Ref build_to_short(Builder *b, TypeTag tag, Ref x) {
    const Type type = type_of(b->fn, x);
    x = build_cast(b, OP_FPTRUNC_ODD, with_lane(type, TYPE_F32), x);
    return build_cast(b, tag == TAG_HALF ? OP_TO_HALF : OP_TO_BFLOAT, with_lane(type, TYPE_I16), x);
}

// x, but a number so far below `other` that only its sign matters is brought nearer. No exception is raised.
static Ref within_reach(Builder *b, Ref x, Ref other) {
    enum { REACH = 26, ABOVE_ANY_FLOAT = 1023 + 300 };
    const Type type = type_of(b->fn, x), words = as_integer(type);
    const Ref bits = build_cast(b, OP_BITCAST, words, x), magnitude = build_with_const(b, OP_AND, bits, INT64_MAX);
    Ref bound = build_with_const(b, OP_AND, build_cast(b, OP_BITCAST, words, other), INT64_MAX);
    bound = build_with_const(b, OP_SMIN, bound, (uint64_t)ABOVE_ANY_FLOAT << fraction_bits(type));
    bound = build_with_const(b, OP_SUB, bound, (uint64_t)REACH << fraction_bits(type));
    const Ref raised =
        build_binary(b, OP_OR, build_binary(b, OP_SMAX, magnitude, bound), build_binary(b, OP_XOR, bits, magnitude));
    const Ref is_zero = build_icmp(b, ICMP_EQ, magnitude, build_const(b, words, 0));
    return build_select(b, is_zero, x, build_cast(b, OP_BITCAST, type, raised));
}

Ref build_sticky_sum(Builder *b, Ref x, Ref y) {
    const Ref first = within_reach(b, x, y);
    return build_binary(b, OP_FADD, first, within_reach(b, y, x));
}

Ref build_in_wider_floats(Builder *b, TypeTag tag, Op op, uint32_t aux, const Ref *operands) {
    if (op == OP_FMULADD) {
        const Ref terms[] = {build_in_wider_floats(b, tag, OP_FMUL, aux, operands), operands[2]};
        return build_in_wider_floats(b, tag, OP_FADD, aux, terms);
    }
    const bool is_fused = op == OP_FMA || op == OP_FRECPS || op == OP_FRSQRTS;
    const Type type = with_lane(type_of(b->fn, operands[0]), is_fused ? TYPE_F64 : TYPE_F32);
    Ref wide[3] = {NO_REF};
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        wide[i] = build_cast(b, OP_FPEXT, type, build_from_short(b, tag, operands[i]));
    if (op != OP_FMA) return build_to_short(b, tag, build_node(b, op, aux, type, wide[0], wide[1], 0));
    // The product is exact. Of halves, a sum that is not is far from any tie.
    const Ref product = build_binary(b, OP_FMUL, wide[0], wide[1]);
    return build_to_short(
        b, tag, tag == TAG_HALF ? build_binary(b, OP_FADD, product, wide[2]) : build_sticky_sum(b, product, wide[2]));
}

// An integer that a float cannot hold is out of a half's range anyway.
static Ref from_integer(Builder *b, TypeTag tag, const Node *node) {
    enum { FLOAT_DIGITS = 24 };
    Ref x = node->args[0], dropped = NO_REF;
    const Type from = type_of(b->fn, x);
    if (tag == TAG_HALF && from == node->type)
        return build_node(b, OP_INT_TO_HALF, node->op, from, x, build_const(b, from, 0), 0);
    if (tag == TAG_BFLOAT && lane_bits(from) > FLOAT_DIGITS)
        x = build_sticky_integer(b, x, node->op == OP_SITOFP, FLOAT_DIGITS, &dropped);
    return build_to_short(b, tag, build_node(b, (Op)node->op, node->aux, with_lane(from, TYPE_F32), x, 0, 0));
}

// Only the constrained form must make a bfloat's signalling NaN quiet.
static Ref extend(Builder *b, TypeTag tag, const Node *node) {
    const Ref x = build_cast(b, OP_FPEXT, node->type, build_from_short(b, tag, node->args[0]));
    if (tag == TAG_HALF || !(node->aux & FOLLOWS_IEEE)) return x;
    return build_node(b, OP_FMUL, FOLLOWS_IEEE, node->type, x, build_const_float(b, node->type, 1), 0);
}

static Ref compare(Builder *b, TypeTag tag, const Node *node) {
    const Type type = type_of(b->fn, node->args[0]);
    if (tag == TAG_HALF && is_vector(type) && node->op == OP_FCMP) {
        const Ref mask = build_node(b, OP_HALF_MASK, node->aux, type, node->args[0], node->args[1], 0);
        return build_icmp(b, ICMP_SLT, mask, build_const(b, type, 0));
    }
    const Ref x = build_from_short(b, tag, node->args[0]);
    return build_node(b, (Op)node->op, node->aux, node->type, x, build_from_short(b, tag, node->args[1]), 0);
}

Ref build_short_operation(FloatBuilder *f, const Node *node) {
    enum { SIGN = 0x8000 };
    Builder *b = &f->b;
    const Op op = (Op)node->op;
    const TypeTag tag = held_tag(f, TYPE_I16);
    const Ref x = node->args[0], y = node->args[1];
    const Type from = type_of(b->fn, x);
    // A bfloat's denormals are a float's too, which must not be flushed.
    if (tag == TAG_BFLOAT && is_vector(from)) b->fn->flags |= FUNCTION_KEEPS_DENORMALS;
    switch (op) {
    case OP_FNEG: return build_with_const(b, OP_XOR, x, SIGN);
    case OP_FABS: return build_with_const(b, OP_AND, x, SIGN - 1);
    case OP_COPYSIGN: return build_ternary(b, OP_BITSELECT, build_const(b, from, SIGN), y, x);
    case OP_FPEXT: return extend(b, tag, node);
    case OP_FPTRUNC: return build_to_short(b, tag, x);
    case OP_SITOFP:
    case OP_UITOFP: return from_integer(b, tag, node);
    case OP_FCMP:
    case OP_FCMPS: return compare(b, tag, node);
    case OP_PAIRWISE: return build_node(b, OP_HALF_PAIRWISE, node->aux, from, x, y, 0);
    case OP_REDUCE:
        return build_to_short(b, tag, build_node(b, op, node->aux, TYPE_F32, build_from_short(b, tag, x), 0, 0));
    default: break;
    }
    if (op_typing(op) == TYPING_CAST) {
        if (tag == TAG_HALF && from == node->type)
            return build_node(b, OP_HALF_TO_INT, op, from, x, build_const(b, from, 0), 0);
        return build_node(b, op, node->aux, node->type, build_from_short(b, tag, x), 0, 0);
    }
    if (tag == TAG_BFLOAT) return build_in_wider_floats(b, tag, op, node->aux, node->args);
    return build_node(b, (Op)(OP_HALF_UNARY + op_operand_count(op) - 1), op, from, x, y, node->args[2]);
}
