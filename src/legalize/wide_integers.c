// Does the work of an integer wider than a register on its two halves, which may be split in turn.
#include "legalize/legalizer.h"

static Ref pair(Builder *b, Ref low, Ref high) { return join_halves(b, widened(type_of(b->fn, low)), low, high); }
static Ref zero_like(Builder *b, Ref x) { return build_const(b, type_of(b->fn, x), 0); }

static Ref add_or_subtract(Builder *b, Op op, Halves x, Halves y) {
    const Type half = type_of(b->fn, x.low);
    const Ref low = build_binary(b, op, x.low, y.low);
    const Ref carry = op == OP_ADD ? build_node(b, OP_UADD_OVERFLOW, 0, TYPE_I1, x.low, y.low, 0)
                                   : build_icmp(b, ICMP_ULT, x.low, y.low);
    const Ref high = build_binary(b, op, x.high, y.high);
    return pair(b, low, build_binary(b, op, high, build_cast(b, OP_ZEXT, half, carry)));
}

static bool is_sign_extension(const Function *fn, Halves x) {
    const Node *high = node_at(fn, x.high);
    return high->op == OP_ASHR && high->args[0] == x.low &&
           is_const_equal(fn, high->args[1], lane_bits(high->type) - 1);
}

static Ref multiply(Builder *b, Halves x, Halves y) {
    const Ref low = build_binary(b, OP_MUL, x.low, y.low);
    if (is_sign_extension(b->fn, x) && is_sign_extension(b->fn, y))
        return pair(b, low, build_binary(b, OP_SMULH, x.low, y.low));
    Ref high = build_binary(b, OP_UMULH, x.low, y.low);
    high = build_binary(b, OP_ADD, high, build_binary(b, OP_MUL, x.low, y.high));
    return pair(b, low, build_binary(b, OP_ADD, high, build_binary(b, OP_MUL, x.high, y.low)));
}

// What a shift gives for a count below the half's width, and what for that count plus the half's width.
typedef struct {
    Halves near, far;
} Shifted;

static Shifted shift_halves(Builder *b, Op op, Halves x, Ref count) {
    const Ref moved = build_binary(b, op, op == OP_SHL ? x.low : x.high, count);
    const Ref crossing = build_ternary(b, op == OP_SHL ? OP_FSHL : OP_FSHR, x.high, x.low, count);
    const Ref fill = op == OP_ASHR ? build_with_const(b, OP_ASHR, x.high, lane_bits(type_of(b->fn, x.high)) - 1)
                                   : zero_like(b, x.low);
    return op == OP_SHL ? (Shifted){{moved, crossing}, {fill, moved}} : (Shifted){{crossing, moved}, {moved, fill}};
}

static Ref shift(Builder *b, Op op, Halves x, Ref count) {
    const uint32_t half_bits = lane_bits(type_of(b->fn, x.low));
    const Shifted shifted = shift_halves(b, op, x, build_with_const(b, OP_AND, count, half_bits - 1));
    const Ref small_count = build_resize(b, OP_ZEXT, TYPE_I32, count);
    const Ref is_far =
        build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, small_count, half_bits), zero_like(b, small_count));
    const Ref low = build_select(b, is_far, shifted.far.low, shifted.near.low);
    return pair(b, low, build_select(b, is_far, shifted.far.high, shifted.near.high));
}

static Ref compare(Builder *b, IntPredicate predicate, Halves x, Halves y) {
    if (icmp_is_equality(predicate)) {
        const Ref low = build_binary(b, OP_XOR, x.low, y.low);
        return build_icmp(b, predicate, build_binary(b, OP_OR, low, build_binary(b, OP_XOR, x.high, y.high)),
                          zero_like(b, low));
    }
    const Ref by_low = build_icmp(b, icmp_as_unsigned(predicate), x.low, y.low);
    const bool holds_if_equal = predicate & 1;
    // The low halves decide only between the strict and the loose comparison of the high ones.
    const Ref strict =
        build_icmp(b, holds_if_equal ? icmp_swapped(icmp_negated(predicate)) : predicate, x.high, y.high);
    if (is_const_equal(b->fn, by_low, 1))
        return build_icmp(b, holds_if_equal ? predicate : icmp_swapped(icmp_negated(predicate)), x.high, y.high);
    return build_binary(b, OP_OR, strict, build_binary(b, OP_AND, build_icmp(b, ICMP_EQ, x.high, y.high), by_low));
}

// Counts zeros in `first`, and goes on into `second` if that is all zero.
static Ref count_zeros(Builder *b, Op op, Ref first, Ref second) {
    const Type half = type_of(b->fn, first);
    const Ref further = build_with_const(b, OP_ADD, build_unary(b, op, second), lane_bits(half));
    const Ref nearer = build_node(b, op, NOT_ZERO, half, first, 0, 0);
    const Ref count = build_select(b, build_icmp(b, ICMP_EQ, first, zero_like(b, first)), further, nearer);
    return pair(b, count, zero_like(b, count));
}

static Ref split_arithmetic(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Halves x = split_value(b, node->args[0]);
    const Halves y = op_operand_count(op) > 1 ? split_value(b, node->args[1]) : x;
    Ref low;
    switch (op) {
    case OP_ADD:
    case OP_SUB: return add_or_subtract(b, op, x, y);
    case OP_MUL: return multiply(b, x, y);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift(b, op, x, y.low);
    case OP_ICMP: return compare(b, (IntPredicate)node->aux, x, y);
    case OP_CTLZ: return count_zeros(b, op, x.high, x.low);
    case OP_CTTZ: return count_zeros(b, op, x.low, x.high);
    case OP_CTPOP:
        low = build_unary(b, op, x.low);
        low = build_binary(b, OP_ADD, low, build_unary(b, op, x.high));
        return pair(b, low, zero_like(b, low));
    case OP_AND:
    case OP_OR:
    case OP_XOR: low = build_binary(b, op, x.low, y.low); return pair(b, low, build_binary(b, op, x.high, y.high));
    case OP_BSWAP:
    case OP_BITREVERSE: low = build_unary(b, op, x.high); return pair(b, low, build_unary(b, op, x.low));
    case OP_FREEZE:
    case OP_OPAQUE: low = build_unary(b, op, x.low); return pair(b, low, build_unary(b, op, x.high));
    default: return NO_REF;
    }
}

static Ref split_select(Builder *b, const Node *node) {
    const Halves x = split_value(b, node->args[1]), y = split_value(b, node->args[2]);
    const Ref low = build_select(b, node->args[0], x.low, y.low);
    return pair(b, low, build_select(b, node->args[0], x.high, y.high));
}

static Ref extend(Builder *b, const Node *node) {
    const Type half = narrowed(node->type);
    const Ref low = build_cast(b, (Op)node->op, half, node->args[0]);
    return pair(b, low,
                node->op == OP_ZEXT ? zero_like(b, low) : build_with_const(b, OP_ASHR, low, lane_bits(half) - 1));
}

// The rest is for 32-bit targets, whose vectors still have 64-bit lanes: each such lane is moved as two.
static Ref as_half_lanes(Builder *b, Ref vector) {
    return build_cast(b, OP_BITCAST, vector_of_bytes(TYPE_I32, type_bytes(type_of(b->fn, vector))), vector);
}

static Ref split_lane_access(Builder *b, const Node *node) {
    const Ref index = node->args[node->op == OP_EXTRACT ? 1 : 2];
    if (op_of(b->fn, index) != OP_CONST)
        return node->op == OP_EXTRACT ? extract_variable_lane(b, node) : insert_variable_lane(b, node);
    const uint32_t lane = 2 * arg_of(b->fn, index, 0);
    const Ref halves = as_half_lanes(b, node->args[0]);
    if (node->op == OP_EXTRACT) {
        const Ref low = build_extract(b, halves, lane);
        return pair(b, low, build_extract(b, halves, lane + 1));
    }
    const Halves scalar = split_value(b, node->args[1]);
    return build_cast(b, OP_BITCAST, node->type,
                      build_insert(b, build_insert(b, halves, scalar.low, lane), scalar.high, lane + 1));
}

static Ref split_build(Builder *b, const Node *node) {
    IndexArray parts = {0};
    const List scalars = node_list(b->fn, node);
    for (uint32_t i = 0; i < scalars.count; i++) append_parts(b, scalars.items[i], &parts);
    return build_cast(b, OP_BITCAST, node->type, build_vector(b, vector_type(TYPE_I32, parts.count), parts.items));
}

Ref split_integer_node(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    switch (node->op) {
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return divide_wide_integers(b, node);
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_SITOFP:
    case OP_UITOFP: return convert_wide_integer(b, node);
    case OP_SELECT: return split_select(b, node);
    case OP_ZEXT:
    case OP_SEXT: return extend(b, node);
    case OP_TRUNC: return build_cast(b, OP_TRUNC, node->type, split_value(b, x).low);
    case OP_EXTRACT:
    case OP_INSERT: return split_lane_access(b, node);
    case OP_BUILD: return split_build(b, node);
    case OP_SPLAT:
        return build_node(b, OP_SPLAT_LANE, 0, node->type, build_cast(b, OP_BITCAST, vector_type(node->type, 1), x), 0,
                          0);
    default: return op_typing((Op)node->op) == TYPING_SAME || node->op == OP_ICMP ? split_arithmetic(b, node) : NO_REF;
    }
}
