// Vector compares with the predicates that a target lacks, from those that it has.
#include "legalize/expansion.h"

static Ref negated(Builder *b, Ref mask) { return build_with_const(b, OP_XOR, mask, UINT64_MAX); }

static Ref compare(Builder *b, Op op, uint32_t predicate, Ref x, Ref y) {
    return build_node(b, op, predicate, as_integer(type_of(b->fn, x)), x, y, 0);
}

// Skips the folder, which would move a constant back to the second place.
static Ref native_compare(Builder *b, Op op, uint32_t predicate, Ref x, Ref y) {
    return builder_emit(b, &(Node){(uint16_t)op, (uint16_t)predicate, as_integer(type_of(b->fn, x)), {x, y}});
}

// The compare as it is or with its operands swapped, if the target has either; else NO_REF.
static Ref either_way_round(Builder *b, Op op, uint32_t predicate, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const uint32_t swapped = op == OP_ICMP_MASK ? (uint32_t)icmp_swapped(predicate) : (uint32_t)fcmp_swapped(predicate);
    if (has_native(b, op, predicate, as_integer(type), type)) return native_compare(b, op, predicate, x, y);
    return has_native(b, op, swapped, as_integer(type), type) ? native_compare(b, op, swapped, y, x) : NO_REF;
}

// 64-bit lanes, from compares of their 32-bit halves.
static Ref compare_by_halves(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    const Type type = type_of(b->fn, x), halves = relaned(type, 32);
    const Ref x_halves = build_cast(b, OP_BITCAST, halves, x), y_halves = build_cast(b, OP_BITCAST, halves, y);
    Ref result = compare(b, OP_ICMP_MASK, ICMP_EQ, x_halves, y_halves);
    int32_t partner[16], upper[16];
    for (int32_t i = 0; i < (int32_t)lane_count(halves); i++) {
        partner[i] = i ^ 1;
        upper[i] = i | 1;
    }
    if (predicate == ICMP_EQ)
        return build_cast(
            b, OP_BITCAST, type,
            build_binary(b, OP_AND, result, build_shuffle(b, result, NO_REF, partner, lane_count(halves))));
    // Where the upper halves are equal, the upper half of y - x is the borrow from the lower ones.
    result = build_binary(b, OP_AND, result, build_cast(b, OP_BITCAST, halves, build_binary(b, OP_SUB, y, x)));
    result = build_binary(b, OP_OR, result, compare(b, OP_ICMP_MASK, ICMP_SGT, x_halves, y_halves));
    return build_cast(b, OP_BITCAST, type, build_shuffle(b, result, NO_REF, upper, lane_count(halves)));
}

static Ref expand_unsigned_compare(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const uint32_t bits = lane_bits(type);
    if (known_unsigned_within(b->fn, x, bits - 1) && known_unsigned_within(b->fn, y, bits - 1))
        return compare(b, OP_ICMP_MASK, icmp_as_signed(predicate), x, y);
    const bool is_loose = predicate == ICMP_ULE || predicate == ICMP_UGE;
    const Ref lesser = predicate == ICMP_ULE ? x : y, greater = predicate == ICMP_ULE ? y : x;
    if (is_loose && has_native_op(b, OP_UMIN, type))
        return compare(b, OP_ICMP_MASK, ICMP_EQ, build_binary(b, OP_UMIN, lesser, greater), lesser);
    if (is_loose && has_native_op(b, OP_USUB_SAT, type))
        return compare(b, OP_ICMP_MASK, ICMP_EQ, build_binary(b, OP_USUB_SAT, lesser, greater),
                       build_const(b, type, 0));
    if (!is_loose && has_native_op(b, OP_UMIN, type) && !is_constant(b->fn, y))
        return negated(b, compare(b, OP_ICMP_MASK, icmp_negated(predicate), x, y));
    const Ref biased = build_binary(b, OP_XOR, x, lowest_value(b, type));
    return compare(b, OP_ICMP_MASK, icmp_as_signed(predicate), biased,
                   build_binary(b, OP_XOR, y, lowest_value(b, type)));
}

static Ref expand_integer_compare(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    Ref result = either_way_round(b, OP_ICMP_MASK, predicate, x, y);
    if (result != NO_REF) return result;
    result = either_way_round(b, OP_ICMP_MASK, icmp_negated(predicate), x, y);
    if (result != NO_REF) return negated(b, result);
    if (icmp_is_unsigned(predicate)) return expand_unsigned_compare(b, predicate, x, y);
    if (predicate & 1) return negated(b, compare(b, OP_ICMP_MASK, icmp_negated(predicate), x, y));
    if (lane_bits(type_of(b->fn, x)) != 64) return NO_REF;
    if (predicate == ICMP_SLT && is_const_equal(b->fn, y, 0)) return build_with_const(b, OP_ASHR, x, 63);
    return predicate == ICMP_SLT ? compare_by_halves(b, ICMP_SGT, y, x) : compare_by_halves(b, predicate, x, y);
}

static Ref expand_float_compare(Builder *b, FloatPredicate predicate, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const Ref result = either_way_round(b, OP_FCMP_MASK, predicate, x, y);
    if (result != NO_REF || !has_native(b, OP_FCMP_MASK, FCMP_OEQ, as_integer(type), type)) return result;
    // These two raise nothing for a quiet NaN.
    if (predicate == FCMP_ONE && has_native(b, OP_FCMP_MASK, FCMP_ORD, as_integer(type), type)) {
        const Ref differ = compare(b, OP_FCMP_MASK, FCMP_UNE, x, y);
        return build_binary(b, OP_AND, differ, compare(b, OP_FCMP_MASK, FCMP_ORD, x, y));
    }
    if (predicate & FCMP_UNO) return negated(b, compare(b, OP_FCMP_MASK, fcmp_negated(predicate), x, y));
    if (predicate == FCMP_ORD && x == y) return compare(b, OP_FCMP_MASK, FCMP_OEQ, x, x);
    if (!(predicate & FCMP_OLT) || predicate == FCMP_OLT) return NO_REF;
    const Ref less = compare(b, OP_FCMP_MASK, FCMP_OLT, x, y);
    return build_binary(b, OP_OR, less, compare(b, OP_FCMP_MASK, predicate & ~(uint32_t)FCMP_OLT, x, y));
}

Ref expand_compare(Builder *b, const Node *node) {
    if (node->op == OP_ICMP_MASK)
        return expand_integer_compare(b, (IntPredicate)node->aux, node->args[0], node->args[1]);
    return node->op == OP_FCMP_MASK ? expand_float_compare(b, (FloatPredicate)node->aux, node->args[0], node->args[1])
                                    : NO_REF;
}
