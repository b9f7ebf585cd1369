// What the rules of the generic expansions share.
#pragma once

#include "ir/known_bits.h"
#include "legalize/legalizer.h"

#define NATIVE(op, type) has_native_op(b, OP_##op, type)

static inline Ref lowest_value(Builder *b, Type type) {
    return build_const_bit_range(b, type, lane_bits(type) - 1, lane_bits(type));
}
static inline Ref greatest_value(Builder *b, Type type) {
    return build_const_bit_range(b, type, 0, lane_bits(type) - 1);
}
static inline Ref low_ones(Builder *b, Type type, uint64_t count) {
    return build_const_bit_range(b, type, 0, (uint32_t)count);
}
static inline Ref float_constant(Builder *b, Type type, double value) { return build_const_float(b, type, value); }
static inline uint64_t exponent_field(Type type) {
    return low_mask(lane_bits(type) - 1) & ~low_mask(fraction_bits(type));
}

// Bytes seen as lanes of `bits`, the last perhaps padded.
static inline Type relaned(Type type, uint32_t bits) { return vector_of_bytes(integer_type(bits), type_bytes(type)); }
