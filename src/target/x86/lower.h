// The helpers that x86's rewrite rules share, and the parts of the lowering that have files of their own.
#pragma once

#include "target/x86/instructions.h"

// The same bytes as other lanes. A vector too short for one such lane is padded.
static inline Ref as_lanes(Builder *b, Ref x, Type lane) {
    const Type from = type_of(b->fn, x), to = vector_of_bytes(lane, type_bytes(from));
    return build_cast(b, type_bits(to) == type_bits(from) ? OP_BITCAST : OP_VIEW, to, x);
}

// The reverse.
static inline Ref as_type(Builder *b, Ref x, Type type) {
    return build_cast(b, type_bits(type) == type_bits(type_of(b->fn, x)) ? OP_BITCAST : OP_VIEW, type, x);
}

// The vector with undefined lanes up to the end of its register, as `lane`s.
static inline Ref as_register(Builder *b, Ref x, Type lane) {
    return as_type(b, x, vector_of_bytes(lane, x86_vector_bytes(type_of(b->fn, x))));
}

// Whether the integer instructions exist at the type's width.
static inline bool has_integer_width(const Target *target, Type type) {
    if (x86_is_zmm(type)) return lane_bits(type) >= 32 || target_has(target, X86_HAS_AVX512BW);
    return !x86_is_wide(type) || target_has(target, X86_HAS_AVX2);
}

// Bytes of the table at the indices' bytes, by pshufb.
Ref x86_look_up(Builder *b, const uint8_t table[16], Ref indices);

// With GFNI: bit i of each byte is its bit `sources[i]`, or zero if that is negative. Otherwise NO_REF.
Ref x86_move_bits_in_bytes(Builder *b, Ref x, const int8_t sources[8]);

// In each pair of lanes, its lane `even` and then its lane `odd`.
Ref x86_within_pairs(Builder *b, Ref x, int32_t even, int32_t odd);

// Half 0 or 1 of each product that `multiply`, OP_UMUL_LOW or OP_SMUL_LOW, makes of two i32 lanes.
Ref x86_multiply_dwords(Builder *b, Ref x, Ref y, Op multiply, int32_t half);
Ref x86_multiply_quadwords(Builder *b, Ref x, Ref y);

// Each returns NO_REF if it has nothing better than the node itself or its generic expansion.
Ref x86_multiply_bytes(Builder *b, Ref x, Ref y);
Ref x86_multiply_by_shifts(Builder *b, Ref x, uint64_t factor);
Ref x86_rotate_bytes(Builder *b, Ref x, uint64_t count);
Ref x86_lower_reduction(Builder *b, const Node *node);
Ref x86_lower_shift(Builder *b, const Node *node);
Ref x86_lower_bit_count(Builder *b, const Node *node);
Ref x86_lower_narrowing(Builder *b, const Node *node);

// lower_x87.c
Ref x86_lower_x87(Builder *b, const Node *node);

// lower_wide_shuffles.c. Gives NO_REF for a shuffle that needs no help.
Ref x86_lower_wide_shuffle(Builder *b, const Node *node);
