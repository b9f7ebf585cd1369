// Builds the generic intrinsics that multiply without carries, and in fixed point.
#include "intrinsics/generic.h"

static Ref word_in_lane_zero(Builder *b, Ref words, uint32_t index) {
    return build_shuffle(b, words, NO_REF, (const int32_t[]){(int32_t)index, MASK_UNDEF}, 2);
}

// Long multiplication, a column of words at a time, of scalars that are a whole number of words.
static Ref long_carryless_product(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x), words = vector_of_bytes(TYPE_I64, type_bytes(type));
    const Ref xs = build_cast(b, OP_BITCAST, words, x), ys = build_cast(b, OP_BITCAST, words, y);
    Ref columns[MAX_INTEGER_BITS / 64], sum = build_const(b, VECTOR_TYPE(TYPE_I64, 2), 0);
    for (uint32_t column = 0; column < lane_count(words); column++) {
        sum = build_shuffle(b, sum, NO_REF, (const int32_t[]){1, MASK_ZERO}, 2);
        for (uint32_t i = 0; i <= column; i++) {
            const Ref factor = word_in_lane_zero(b, xs, i);
            sum = build_binary(b, OP_XOR, sum,
                               build_binary(b, OP_CLMUL_LOW, factor, word_in_lane_zero(b, ys, column - i)));
        }
        columns[column] = build_extract(b, sum, 0);
    }
    return build_cast(b, OP_BITCAST, type, build_vector(b, words, columns));
}

static Ref carryless_product(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const uint32_t bits = lane_bits(type);
    const Type wide = with_lane_bits(type, bits > 64 ? (bits + 63) / 64 * 64 : max_u32(8, next_power_of_two(bits)));
    x = build_cast(b, OP_ZEXT, wide, x);
    y = build_cast(b, OP_ZEXT, wide, y);
    return build_cast(b, OP_TRUNC, type, bits > 64 ? long_carryless_product(b, x, y) : build_binary(b, OP_PMUL, x, y));
}

Ref build_carryless_product(Builder *b, const IntrinsicCall *call) {
    enum { MOST_LONG_BITS = 4096 }; // the work grows with the square of a lane's width
    const Ref x = call->operands[0], y = call->operands[1];
    if (!is_vector(call->type) || lane_bits(call->type) <= 64) return carryless_product(b, x, y);
    if (type_bits(call->type) > MOST_LONG_BITS)
        intrinsic_fail(b, call, ERROR_LIMIT, "on lanes of more than 64 bits is limited to 4096 bits in all");
    Ref *lanes = ARENA_NEW(b->fn->arena, Ref, lane_count(call->type));
    for (uint32_t i = 0; i < lane_count(call->type); i++) {
        const Ref factor = build_extract(b, x, i);
        lanes[i] = carryless_product(b, factor, build_extract(b, y, i));
    }
    return build_vector(b, call->type, lanes);
}

// It rounds down, as llc does.
Ref build_fixed_point_product(Builder *b, const IntrinsicCall *call) {
    const bool is_signed = call->op == OP_SEXT;
    const uint32_t bits = lane_bits(call->type);
    const Type wide = widened(call->type);
    const Ref x = build_cast(b, call->op, wide, call->operands[0]);
    Ref product = build_binary(b, OP_MUL, x, build_cast(b, call->op, wide, call->operands[1]));
    product = build_with_const(b, is_signed ? OP_ASHR : OP_LSHR, product, (uint64_t)intrinsic_constant(b, call, 2));
    if (call->argument && is_signed)
        product = build_binary(b, OP_SMAX, product, build_const_bit_range(b, wide, bits - 1, 2 * bits));
    if (call->argument)
        product = build_binary(b, is_signed ? OP_SMIN : OP_UMIN, product,
                               build_const_bit_range(b, wide, 0, bits - is_signed));
    return build_cast(b, OP_TRUNC, call->type, product);
}
