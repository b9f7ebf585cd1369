// The helpers of expand_integer.rules.
#include "legalize/expansion.h"

// Of a funnel shift or rotation: its count modulo the width.
static Ref wrapped_count(Builder *b, Ref count) {
    const uint32_t bits = lane_bits(type_of(b->fn, count));
    return is_power_of_two(bits) ? build_with_const(b, OP_AND, count, bits - 1)
                                 : build_with_const(b, OP_UREM, count, bits);
}

// Exchanges each group of `width` bits with its neighbour.
static Ref swap_groups(Builder *b, Ref x, uint32_t width) {
    const uint64_t lower_groups = repeat_bits(low_mask(width), 2 * width);
    const Ref up = build_with_const(b, OP_SHL, build_with_const(b, OP_AND, x, lower_groups), width);
    return build_binary(b, OP_OR, up,
                        build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, x, width), lower_groups));
}

static Ref swap_bytes(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    if (!is_vector(type)) {
        for (uint32_t width = 8; width < lane_bits(type) / 2; width *= 2) x = swap_groups(b, x, width);
        return build_with_const(b, OP_ROTL, x, lane_bits(type) / 2);
    }
    int32_t mask[64];
    for (uint32_t i = 0; i < type_bytes(type); i++) mask[i] = (int32_t)(i ^ (lane_bytes(type) - 1));
    return build_cast(b, OP_BITCAST, type,
                      build_shuffle(b, build_cast(b, OP_BITCAST, relaned(type, 8), x), NO_REF, mask, type_bytes(type)));
}

static Ref count_ones_in_bytes(Builder *b, Ref x) {
    x = build_binary(b, OP_SUB, x, build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, x, 1), repeat_bits(1, 2)));
    const Ref low_pairs = build_with_const(b, OP_AND, x, repeat_bits(3, 4));
    x = build_binary(b, OP_ADD, low_pairs,
                     build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, x, 2), repeat_bits(3, 4)));
    return build_with_const(b, OP_AND, build_binary(b, OP_ADD, x, build_with_const(b, OP_LSHR, x, 4)),
                            repeat_bits(15, 8));
}

// Copies the highest set bit into all below it.
static Ref smear_right(Builder *b, Ref x) {
    for (uint32_t step = 1; step < lane_bits(type_of(b->fn, x)); step *= 2)
        x = build_binary(b, OP_OR, x, build_with_const(b, OP_LSHR, x, step));
    return x;
}

// One conditional shift for each bit of the count.
static Ref shift_by_ladder(Builder *b, const Node *node) {
    const Type type = node->type;
    Ref x = node->args[0];
    Ref pending = build_with_const(b, OP_SHL, node->args[1], lane_bits(type) - floor_log2(lane_bits(type)));
    for (uint32_t step = lane_bits(type) / 2; step; step /= 2) {
        const Ref shifted = build_with_const(b, (Op)node->op, x, step);
        x = build_select(b, build_icmp(b, ICMP_SLT, pending, build_const(b, type, 0)), shifted, x);
        pending = build_binary(b, OP_ADD, pending, pending);
    }
    return x;
}

// The product of the low or high halves of x and y, unsigned.
static Ref half_product(Builder *b, Ref x, bool x_high, Ref y, bool y_high) {
    const Type type = type_of(b->fn, x);
    const uint32_t half = lane_bits(type) / 2;
    if (x_high) x = build_with_const(b, OP_LSHR, x, half);
    if (y_high) y = build_with_const(b, OP_LSHR, y, half);
    return build_binary(b, OP_UMUL_LOW, x, y);
}

// Schoolbook multiplication in half lanes.
static Ref high_product_by_halves(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const uint32_t half = lane_bits(type) / 2;
    const Ref carried = build_with_const(b, OP_LSHR, half_product(b, x, false, y, false), half);
    const Ref first = build_binary(b, OP_ADD, half_product(b, x, true, y, false), carried);
    const Ref first_low = build_binary(b, OP_AND, first, low_ones(b, type, half));
    const Ref second = build_binary(b, OP_ADD, half_product(b, x, false, y, true), first_low);
    const Ref high = half_product(b, x, true, y, true);
    const Ref sum = build_binary(b, OP_ADD, high, build_with_const(b, OP_LSHR, first, half));
    return build_binary(b, OP_ADD, sum, build_with_const(b, OP_LSHR, second, half));
}

// Whether a product twice as wide is cheap.
static bool can_widen(const Builder *b, Type type) {
    return is_promoted(type) || 2 * lane_bits(type) <= (is_vector(type) ? 64 : lane_bits(word_type(b)));
}

static Ref select_by_branch(Builder *b, Ref condition, Ref x, Ref y) { return end_if(b, begin_if(b, condition), x, y); }

#include "legalize/expand_integer.rules.inc"

Ref expand_integer(Builder *b, const Node *node) { return integer_expansions(b, node); }
