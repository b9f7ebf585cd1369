// Lowers the reductions of bytes and words for which x86 has a better way than halving.
#include "target/x86/lower.h"

static Ref reduce(Builder *b, Op op, Ref x) { return build_node(b, OP_REDUCE, op, TYPE_I32, x, 0, 0); }
static Ref low_byte(Builder *b, Ref scalar) { return build_with_const(b, OP_AND, scalar, 0xFF); }

// Flipping bits turns each order into the unsigned minimum that phminposuw finds.
static Ref extreme(Builder *b, Op op, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint64_t all = low_mask(lane_bits(type)), sign = all - all / 2;
    const uint64_t flipped = op == OP_UMIN ? 0 : op == OP_UMAX ? all : op == OP_SMIN ? sign : sign - 1;
    x = build_with_const(b, OP_XOR, x, flipped);
    if (lane_bits(type) == 8)
        x = build_binary(b, OP_UMIN, x, as_type(b, build_with_const(b, OP_LSHR, as_lanes(b, x, TYPE_I16), 8), type));
    const Ref least = build_extract(b, build_unary(b, OP_PHMINPOSUW, as_lanes(b, x, TYPE_I16)), 0);
    return build_with_const(b, OP_XOR, least, flipped);
}

static Ref sum_of_bytes(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const Ref sums =
        build_node(b, OP_SAD_OCTETS, 0, vector_of_bytes(TYPE_I64, type_bytes(type)), x, build_const(b, type, 0), 0);
    return low_byte(b, build_cast(b, OP_TRUNC, TYPE_I32, build_node(b, OP_REDUCE, OP_ADD, TYPE_I64, sums, 0, 0)));
}

// A word product's low byte depends on the low bytes alone.
static Ref product_of_bytes(Builder *b, Ref x) {
    const Ref words = as_lanes(b, x, TYPE_I16);
    return low_byte(b, reduce(b, OP_MUL, build_binary(b, OP_MUL, words, build_with_const(b, OP_LSHR, words, 8))));
}

Ref x86_lower_reduction(Builder *b, const Node *node) {
    const Op op = (Op)node->aux;
    const Ref x = node->args[0];
    const Type type = type_of(b->fn, x);
    const bool is_of_bytes = lane_kind(type) == LANE_I8;
    if (is_of_bytes && op == OP_MUL && lane_count(type) % 2 == 0) return product_of_bytes(b, x);
    if (is_of_bytes && op == OP_ADD && (lane_count(type) == 8 || lane_count(type) == 16)) return sum_of_bytes(b, x);
    const bool finds_extreme = op == OP_UMIN || op == OP_UMAX || op == OP_SMIN || op == OP_SMAX;
    return finds_extreme && type_bytes(type) == 16 && target_has(b->target, X86_HAS_SSE41) ? extreme(b, op, x) : NO_REF;
}
