// The helpers of lower.rules.
#include "target/neon/lower.h"
#include "ir/known_bits.h"
#include "ir/lookup.h"
#include "legalize/parts.h"
#include "target/neon/lower_widening.h"

static bool is_native(Builder *b, const Node *node) { return b->target->arch->is_native(b->target, b->fn, node); }
static bool is_machine_lane(Type type) { return lane_kind(type) >= LANE_I8; }
static Type half_lanes(Type type) { return vector_of_bytes(narrowed(lane_type(type)), type_bytes(type)); }

// Reverses the order of the pieces of so many bits within each lane.
static Ref reverse_pieces(Builder *b, Ref x, uint32_t bits) {
    const Type type = type_of(b->fn, x), pieces = vector_of_bytes(integer_type(bits), type_bytes(type));
    int32_t mask[16];
    for (uint32_t i = 0; i < lane_count(pieces); i++) mask[i] = (int32_t)(i ^ (lane_bits(type) / bits - 1));
    return build_cast(b, OP_BITCAST, type,
                      build_shuffle(b, build_cast(b, OP_BITCAST, pieces, x), NO_REF, mask, lane_count(pieces)));
}

// The upper word's count, plus the lower word's if the upper word is zero.
static Ref count_leading_in_halves(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x), words = half_lanes(type);
    const Ref halves = build_cast(b, OP_BITCAST, words, x);
    const Ref upper = build_cast(b, OP_BITCAST, words, build_with_const(b, OP_LSHR, x, 32));
    const Ref counts = build_node(b, OP_ICMP_MASK, ICMP_EQ, words, upper, build_const(b, words, 0), 0);
    return build_node(b, OP_UADD_PAIRS, 0, type, build_binary(b, OP_AND, build_unary(b, OP_CTLZ, halves), counts), 0,
                      0);
}

// In each 64-bit lane, the sum of each word of x times the other word of y.
static Ref cross_products(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x), words = half_lanes(type);
    const Ref swapped = build_cast(b, OP_BITCAST, words, reverse_pieces(b, y, 32));
    return build_node(b, OP_UADD_PAIRS, 0, type, build_binary(b, OP_MUL, build_cast(b, OP_BITCAST, words, x), swapped),
                      0, 0);
}

static Ref as_bytes(Builder *b, Ref x) {
    return build_cast(b, OP_BITCAST, vector_of_bytes(TYPE_I8, type_bytes(type_of(b->fn, x))), x);
}

// Both have two registers.
static Ref look_up_bytes(Builder *b, Ref table, Ref indices) {
    const Halves tables = split_value(b, as_bytes(b, table)), halves = split_value(b, as_bytes(b, indices));
    Lookup lookup = {halves.low, build_const(b, type_of(b->fn, halves.low), 0), {tables.low, tables.high}, 2};
    const Ref low = build_lookup(b, &lookup);
    lookup.indices = halves.high;
    return build_concat(b, low, build_lookup(b, &lookup));
}

static Ref add_neighbours(Builder *b, Ref two_registers) {
    const Halves halves = split_value(b, two_registers);
    return build_node(b, OP_PAIRWISE, OP_ADD, type_of(b->fn, halves.low), halves.low, halves.high, 0);
}

Ref neon_weighed_signs(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    uint64_t weights[32];
    for (uint32_t i = 0; i < lane_count(type); i++) weights[i] = UINT64_C(1) << i % 8;
    return build_binary(b, OP_AND, build_with_const(b, OP_ASHR, x, lane_bits(type) - 1),
                        build_const_words(b, type, weights));
}

Ref neon_byte_signs(Builder *b, Ref x, uint32_t pairwise_bytes) {
    const Ref weighed = neon_weighed_signs(b, x);
    const Type type = vector_type(TYPE_I8, pairwise_bytes);
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    uint32_t count = lanes / pairwise_bytes;
    Ref sums[4] = {NO_REF};
    for (uint32_t i = 0; i < count; i++) sums[i] = build_slice(b, weighed, i * pairwise_bytes, pairwise_bytes);
    for (uint32_t step = 0; step < 3; step++, count = (count + 1) / 2)
        for (uint32_t i = 0; i < count; i += 2)
            sums[i / 2] = build_node(b, OP_PAIRWISE, OP_ADD, type, sums[i], sums[min_u32(i + 1, count - 1)], 0);
    const Ref pieces = build_cast(b, OP_BITCAST, vector_of_bytes(integer_type(lanes), pairwise_bytes), sums[0]);
    return build_node(b, OP_EXTRACT, 0, TYPE_I32, pieces, build_const(b, TYPE_I32, 0), 0);
}

#include "target/neon/lower.rules.inc"

Ref neon_split(Builder *b, const Node *node) { return split(b, node); }
Ref neon_lower(Builder *b, const Node *node) { return lower(b, node); }
