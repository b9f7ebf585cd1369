// The helpers of expand_vector.rules.
#include "legalize/expansion.h"

enum { MAX_REGISTER_BYTES = 64 };

static Ref alternate_lanes(Builder *b, Ref x, Ref y, uint32_t first, uint32_t lanes) {
    return build_strided_shuffle(b, x, y, first, 2, lanes);
}

static Ref combine_neighbours(Builder *b, Op op, Ref x, Ref y, uint32_t lanes) {
    const Ref even = alternate_lanes(b, x, y, 0, lanes);
    return build_binary(b, op, even, alternate_lanes(b, x, y, 1, lanes));
}

// The low part of each lane.
static Ref truncate_by_shuffle(Builder *b, Type type, Ref x) {
    const Type from = type_of(b->fn, x);
    const Ref pieces = build_cast(b, OP_BITCAST, relaned(from, lane_bits(type)), x);
    return build_strided_shuffle(b, pieces, NO_REF, 0, (int32_t)(lane_bits(from) / lane_bits(type)), lane_count(type));
}

// Interleaves the lanes with `upper`, or with zeros if that is NO_REF.
static Ref extend_by_shuffle(Builder *b, Type type, Ref x, Ref upper) {
    const uint32_t ratio = lane_bits(type) / lane_bits(type_of(b->fn, x)), lanes = lane_count(type);
    int32_t mask[MAX_REGISTER_BYTES];
    for (uint32_t i = 0; i < lanes * ratio; i++) {
        mask[i] = (int32_t)(i / ratio);
        if (i % ratio) mask[i] = upper == NO_REF ? MASK_ZERO : mask[i] + (int32_t)lanes;
    }
    return build_cast(b, OP_BITCAST, type, build_shuffle(b, x, upper, mask, lanes * ratio));
}

// For reduce, mask_any and mask_all: combines the halves with `op` and goes on with the result.
static Ref reduce_by_halves(Builder *b, const Node *node, Op op) {
    const Type type = type_of(b->fn, node->args[0]);
    if (lane_count(type) == 1) return build_resize(b, OP_ZEXT, node->type, build_extract(b, node->args[0], 0));
    const Halves halves = split_value(b, node->args[0]);
    // Scalar products are cheaper than those of two 64-bit lanes.
    const bool prefers_scalars = op == OP_MUL && lane_type(type) == word_type(b) && lane_bits(type) == 64 &&
                                 min_u32(type_bytes(type_of(b->fn, halves.low)), b->target->vector_bytes) <= 16;
    if (is_power_of_two(lane_count(type)) && !prefers_scalars)
        return build_node(b, (Op)node->op, node->aux, node->type, build_binary(b, op, halves.low, halves.high), 0, 0);
    const Type result = node->op == OP_REDUCE ? lane_type(type) : TYPE_I1;
    const Ref low = build_node(b, (Op)node->op, node->aux, result, halves.low, 0, 0);
    return build_cast(b, OP_ZEXT, node->type,
                      build_binary(b, op, low, build_node(b, (Op)node->op, node->aux, result, halves.high, 0, 0)));
}

static Ref build_sign_bits(Builder *b, Ref x) { return build_node(b, OP_SIGN_BITS, 0, TYPE_I32, x, 0, 0); }

static Ref expand_sign_bits(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint32_t lanes = lane_count(type), bits = lane_bits(type);
    const bool is_legal = type_is_legal(b->target, type);
    if (!is_legal && bits > 8)
        return build_sign_bits(b, lane_mask_of(b, build_icmp(b, ICMP_SLT, x, build_const(b, type, 0)), bits / 2));
    if (!is_legal || lanes > bits) {
        const Halves halves = split_value(b, x);
        const Ref low = build_sign_bits(b, halves.low);
        return build_binary(b, OP_OR, low,
                            build_with_const(b, OP_SHL, build_sign_bits(b, halves.high), low_lane_count(type)));
    }
    uint64_t weights[MAX_REGISTER_BYTES];
    for (uint32_t i = 0; i < lanes; i++) weights[i] = UINT64_C(1) << i;
    const Ref signs = build_with_const(b, OP_ASHR, x, bits - 1);
    const Ref weighted = build_binary(b, OP_AND, signs, build_const_words(b, type, weights));
    return build_resize(b, OP_ZEXT, TYPE_I32, build_node(b, OP_REDUCE, OP_ADD, lane_type(type), weighted, 0, 0));
}

#include "legalize/expand_vector.rules.inc"

Ref expand_vector(Builder *b, const Node *node) { return vector_expansions(b, node); }
