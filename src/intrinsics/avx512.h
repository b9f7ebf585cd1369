// The builders of AVX-512's intrinsics.
#pragma once

#include "intrinsics/x86.h"

// The `argument` of the next two.
typedef enum {
    HAS_IMMEDIATE = 1 << 0,
    ZEROES = 1 << 1, // the lanes that the mask leaves out
    SWAPS = 1 << 2,  // the first two operands
} Avx512Trait;

// The first operands are those of `op`. Any others are told apart by their types: a mask, a vector for the lanes that
// the mask leaves out (without one, the first operand), an immediate and a rounding control.
IntrinsicBuilder avx512_build_lanes;

// Likewise for lane 0. A vector's other lanes come from the operand before the last that `op` takes, or the first.
IntrinsicBuilder avx512_build_lowest;
IntrinsicBuilder avx512_build_lowest_test; // gives 0 or 1

IntrinsicBuilder avx512_build_dot;             // `argument` is the width of a factor
IntrinsicBuilder avx512_build_narrowing_store; // to lanes of the width in `argument`
IntrinsicBuilder avx512_build_packing;         // `op` is OP_COMPRESS or OP_DECOMPRESS
IntrinsicBuilder avx512_build_packed_access;
IntrinsicBuilder avx512_build_mask_sum, avx512_build_mask_test, avx512_build_mask_splat, avx512_build_intersection;
