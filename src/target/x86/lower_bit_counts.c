// Lowers the bit counts and bit reversal of vectors, mostly to look-ups by nibble.
#include "ir/native.h"
#include "target/x86/lower.h"

Ref x86_look_up(Builder *b, const uint8_t table[16], Ref indices) {
    const Ref bytes = as_register(b, indices, TYPE_I8);
    const Type type = type_of(b->fn, bytes);
    uint8_t repeated[X86_WIDEST_BYTES];
    for (uint32_t i = 0; i < sizeof repeated; i++) repeated[i] = table[i % 16];
    return build_binary(b, OP_PSHUFB, build_const_bytes(b, type, repeated), bytes);
}

static Ref low_nibbles(Builder *b, Ref bytes) { return build_with_const(b, OP_AND, bytes, 15); }
static Ref high_nibbles(Builder *b, Ref bytes) { return build_with_const(b, OP_LSHR, bytes, 4); }

static Ref by_nibbles(Builder *b, Op combine, Ref x, const uint8_t low[16], const uint8_t high[16]) {
    const Ref bytes = as_register(b, x, TYPE_I8);
    const Ref from_low = x86_look_up(b, low, low_nibbles(b, bytes));
    return build_binary(b, combine, from_low, x86_look_up(b, high, high_nibbles(b, bytes)));
}

// Sums the bytes of each lane.
static Ref sum_bytes(Builder *b, Ref bytes, Type type) {
    const Type whole = vector_of_bytes(type, x86_vector_bytes(type));
    if (lane_bits(type) == 64)
        return as_type(b, build_node(b, OP_SAD_OCTETS, 0, whole, bytes, build_const(b, type_of(b->fn, bytes), 0), 0),
                       type);
    if (lane_bits(type) == 8) return as_type(b, bytes, type);
    const Ref words = build_cast(b, OP_UADD_PAIRS, vector_of_bytes(TYPE_I16, type_bytes(whole)), bytes);
    return as_type(b, lane_bits(type) == 16 ? words : build_cast(b, OP_SADD_PAIRS, whole, words), type);
}

static Ref count_ones_of(Builder *b, Ref x) {
    static const uint8_t ones[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const Type type = type_of(b->fn, x);
    if (target_has(b->target, X86_HAS_SSSE3)) return sum_bytes(b, by_nibbles(b, OP_ADD, x, ones, ones), type);
    // No sum carries out of its byte, so the word shifts serve.
    const Ref words = as_register(b, x, TYPE_I16);
    const Ref twos =
        build_binary(b, OP_SUB, words, build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, words, 1), 0x5555));
    const Ref upper_twos = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, twos, 2), 0x3333);
    const Ref fours = build_binary(b, OP_ADD, build_with_const(b, OP_AND, twos, 0x3333), upper_twos);
    const Ref eights =
        build_with_const(b, OP_AND, build_binary(b, OP_ADD, fours, build_with_const(b, OP_LSHR, fours, 4)), 0x0F0F);
    return sum_bytes(b, as_lanes(b, eights, TYPE_I8), type);
}

// `counts` has a count for each part of a lane, or the lane's width where the part is zero. With each part's
// distance from the lane's counting end added, the least of them is the lane's count.
static Ref least_of_parts(Builder *b, Ref counts, Type type, uint32_t part_bits, bool counts_from_top) {
    const uint32_t bits = lane_bits(type);
    const Type whole = vector_of_bytes(type, x86_vector_bytes(type));
    uint64_t distances = 0;
    for (uint32_t at = 0; at < bits; at += part_bits)
        distances |= (uint64_t)(counts_from_top ? bits - part_bits - at : at) << at;
    Ref least = as_type(b, counts, whole);
    if (bits > part_bits) least = build_with_const(b, OP_ADD, least, distances);
    for (uint32_t step = part_bits; step < bits; step *= 2) {
        const Ref upper = as_lanes(b, build_with_const(b, OP_LSHR, least, step), TYPE_I8);
        least = as_type(b, build_binary(b, OP_UMIN, as_lanes(b, least, TYPE_I8), upper), whole);
    }
    return as_type(b, least, type);
}

static Ref zeros_by_nibbles(Builder *b, Ref x, bool counts_from_top) {
    const Type type = type_of(b->fn, x);
    uint8_t low[16], high[16];
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t zeros = counts_from_top ? 3 - floor_log2(i) : trailing_zeros(i);
        low[i] = (uint8_t)(i ? zeros + (counts_from_top ? 4 : 0) : lane_bits(type));
        high[i] = (uint8_t)(i ? zeros + (counts_from_top ? 0 : 4) : lane_bits(type));
    }
    if (!counts_from_top) return least_of_parts(b, by_nibbles(b, OP_UMIN, x, low, high), type, 8, false);
    // Pshufb gives zero for a byte whose top bit is set, which is its count; so the low nibble needs no mask.
    const Ref bytes = as_register(b, x, TYPE_I8);
    const Ref from_low = x86_look_up(b, low, bytes);
    return least_of_parts(b, build_binary(b, OP_UMIN, from_low, x86_look_up(b, high, high_nibbles(b, bytes))), type, 8,
                          true);
}

// Reads the leading zeros of each dword from a float's exponent, as `if_zero` where there is no one.
static Ref leading_zeros_of_dwords(Builder *b, Ref dwords, uint32_t if_zero) {
    enum { EXPONENT_OF_TOP_BIT = 158 };
    const Type type = type_of(b->fn, dwords);
    // Clearing the low byte, unless the top one is zero, makes the conversion exact.
    const Ref top = as_lanes(b, build_with_const(b, OP_LSHR, dwords, 24), TYPE_I8);
    const Type bytes = type_of(b->fn, top);
    const Ref is_zero = build_node(b, OP_ICMP_MASK, ICMP_EQ, bytes, top, build_const(b, bytes, 0), 0);
    const Ref kept = build_binary(b, OP_AND, dwords, as_type(b, is_zero, type));
    const Ref floats = build_cast(b, OP_BITCAST, type, build_cast(b, OP_SITOFP, as_float(type), kept));
    const Ref exponents = as_lanes(b, build_with_const(b, OP_LSHR, floats, 23), TYPE_I16);
    const Ref counts =
        build_binary(b, OP_USUB_SAT, as_lanes(b, build_const(b, type, EXPONENT_OF_TOP_BIT), TYPE_I16), exponents);
    return as_type(b, build_with_const(b, OP_SMIN, counts, if_zero), type);
}

static Ref count_leading_zeros(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint32_t bits = lane_bits(type);
    const Type dwords = with_lane(type, TYPE_I32);
    if (bits == 16 && has_native_op(b, OP_CTLZ, dwords)) {
        const Ref counts = build_unary(b, OP_CTLZ, build_cast(b, OP_ZEXT, dwords, x));
        return build_with_const(b, OP_SUB, build_cast(b, OP_TRUNC, type, counts), 16);
    }
    if (bits >= 32)
        return least_of_parts(b, leading_zeros_of_dwords(b, as_register(b, x, TYPE_I32), bits), type, 32, true);
    return target_has(b->target, X86_HAS_SSSE3) ? zeros_by_nibbles(b, x, true) : NO_REF;
}

static Ref reverse_bits(Builder *b, Ref x) {
    uint8_t low[16], high[16];
    for (uint32_t i = 0; i < 16; i++) {
        high[i] = (uint8_t)((i & 1) << 3 | (i & 2) << 1 | (i & 4) >> 1 | i >> 3);
        low[i] = (uint8_t)(high[i] << 4);
    }
    const Type type = type_of(b->fn, x);
    const Ref swapped = lane_bits(type) > 8 ? build_unary(b, OP_BSWAP, x) : x;
    const Ref moved = x86_move_bits_in_bytes(b, swapped, (const int8_t[]){7, 6, 5, 4, 3, 2, 1, 0});
    return moved != NO_REF ? moved : as_type(b, by_nibbles(b, OP_OR, swapped, low, high), type);
}

Ref x86_lower_bit_count(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    if (!has_integer_width(b->target, node->type)) return NO_REF;
    if (node->op == OP_CTPOP) return count_ones_of(b, x);
    if (node->op == OP_CTLZ) return count_leading_zeros(b, x);
    if (!target_has(b->target, X86_HAS_SSSE3)) return NO_REF;
    if (node->op == OP_BITREVERSE) return reverse_bits(b, x);
    return lane_bits(node->type) <= 16 && !has_native_op(b, OP_CTPOP, node->type) ? zeros_by_nibbles(b, x, false)
                                                                                  : NO_REF;
}
