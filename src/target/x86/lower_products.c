// Lowers the vector multiplications that x86 lacks, or does slowly.
#include "ir/known_bits.h"
#include "target/x86/lower.h"

enum { MOST_LANES = 16 };

Ref x86_multiply_by_shifts(Builder *b, Ref x, uint64_t factor) {
    const uint64_t all = low_mask(lane_bits(type_of(b->fn, x))), negated = (0 - factor) & all;
    if (is_power_of_two(factor - 1))
        return build_binary(b, OP_ADD, build_with_const(b, OP_SHL, x, floor_log2(factor)), x);
    if (is_power_of_two((factor + 1) & all))
        return build_binary(b, OP_SUB, build_with_const(b, OP_SHL, x, floor_log2(factor + 1)), x);
    if (is_power_of_two(negated + 1))
        return build_binary(b, OP_SUB, x, build_with_const(b, OP_SHL, x, floor_log2(negated + 1)));
    if (!is_power_of_two(negated) && !is_power_of_two(negated - 1)) return NO_REF;
    const Ref product = build_with_const(b, OP_MUL, x, negated);
    return build_binary(b, OP_SUB, build_const(b, type_of(b->fn, x), 0), product);
}

Ref x86_multiply_bytes(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    if (!has_integer_width(b->target, type)) return NO_REF;
    const bool narrows_at_once =
        type_is_legal(b->target, widened(type)) && x86_has_evex_form(b->target, X86_PMOV_B, widened(type));
    if (narrows_at_once || (lane_count(type) <= 8 && target_has(b->target, X86_HAS_SSE41))) {
        const Ref wide = build_cast(b, OP_ZEXT, widened(type), x);
        return build_cast(b, OP_TRUNC, type, build_binary(b, OP_MUL, wide, build_cast(b, OP_ZEXT, widened(type), y)));
    }
    const Ref u = as_lanes(b, x, TYPE_I16), v = as_lanes(b, y, TYPE_I16);
    const Ref even = build_with_const(b, OP_AND, build_binary(b, OP_MUL, u, v), 0xFF);
    const Ref high = build_with_const(b, OP_AND, u, 0xFF00);
    return as_type(b, build_binary(b, OP_OR, even, build_binary(b, OP_MUL, high, build_with_const(b, OP_LSHR, v, 8))),
                   type);
}

static Ref odd_dwords_down(Builder *b, Ref x) {
    if (op_of(b->fn, x) == OP_CONST || op_of(b->fn, x) == OP_SPLAT) return as_lanes(b, x, TYPE_I64);
    return as_lanes(b, x86_within_pairs(b, x, 1, 1), TYPE_I64);
}

// Half 0 or 1 of each 64-bit product.
Ref x86_multiply_dwords(Builder *b, Ref x, Ref y, Op multiply, int32_t half) {
    const Type type = type_of(b->fn, x);
    const Ref u = as_lanes(b, as_lanes(b, x, TYPE_I64), TYPE_I32), v = as_lanes(b, as_lanes(b, y, TYPE_I64), TYPE_I32);
    const Ref odd_x = odd_dwords_down(b, u), odd = build_binary(b, multiply, odd_x, odd_dwords_down(b, v));
    const Ref even_x = as_lanes(b, u, TYPE_I64), even = build_binary(b, multiply, even_x, as_lanes(b, v, TYPE_I64));
    const int32_t lanes = (int32_t)lane_count(type_of(b->fn, u));
    int32_t mask[MOST_LANES];
    for (int32_t i = 0; i < lanes; i++) mask[i] = (i & ~1) + half + (i & 1) * lanes;
    const Ref first = as_lanes(b, even, TYPE_I32);
    return build_shuffle(b, first, as_lanes(b, odd, TYPE_I32), mask, lane_count(type));
}

static bool takes_zero(const Function *fn, const Node *shuffle, uint32_t lane) {
    const int32_t from = shuffle_mask(fn, shuffle)[lane];
    const Node *source = node_at(fn, shuffle->args[0]);
    if (from < 0 || (uint32_t)from >= lane_count(source->type)) return from == MASK_ZERO;
    return source->op == OP_AND && is_constant(fn, source->args[1]) && !const_lane(fn, source->args[1], (uint32_t)from);
}

// Whether half 0 or 1 of every 64-bit lane is zero.
static bool half_is_zero(const Function *fn, Ref x, uint32_t half) {
    if ((uint32_t)(known_zeros(fn, x) >> 32 * half) == UINT32_MAX) return true;
    const Node *source = op_of(fn, x) == OP_BITCAST ? node_at(fn, arg_of(fn, x, 0)) : NULL;
    if (!source || source->op != OP_SHUFFLE || lane_bits(source->type) > 32) return false;
    for (uint32_t i = 0; i < lane_count(source->type); i++)
        if ((i * lane_bits(source->type) / 32 & 1) == half && !takes_zero(fn, source, i)) return false;
    return true;
}

static Ref product_of_halves(Builder *b, Ref x, uint32_t x_half, Ref y, uint32_t y_half) {
    if (half_is_zero(b->fn, x, x_half) || half_is_zero(b->fn, y, y_half)) return build_const(b, type_of(b->fn, x), 0);
    const Ref first = build_with_const(b, OP_LSHR, x, x_half ? 32 : 0);
    return build_binary(b, OP_UMUL_LOW, first, build_with_const(b, OP_LSHR, y, y_half ? 32 : 0));
}

Ref x86_multiply_quadwords(Builder *b, Ref x, Ref y) {
    if (target_has(b->target, X86_HAS_SSE41) && known_signed_within(b->fn, x, 32) && known_signed_within(b->fn, y, 32))
        return build_binary(b, OP_SMUL_LOW, x, y);
    const bool is_one_product = (half_is_zero(b->fn, x, 1) || half_is_zero(b->fn, x, 0)) &&
                                (half_is_zero(b->fn, y, 1) || half_is_zero(b->fn, y, 0));
    if (!is_one_product && x86_has_instruction(b->target, X86_PMULL, type_of(b->fn, x))) return NO_REF;
    const Ref one_way = product_of_halves(b, x, 1, y, 0);
    const Ref crossed = build_binary(b, OP_ADD, one_way, product_of_halves(b, x, 0, y, 1));
    const Ref low = product_of_halves(b, x, 0, y, 0);
    return build_binary(b, OP_ADD, low, build_with_const(b, OP_SHL, crossed, 32));
}
