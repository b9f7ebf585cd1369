// The builders of x86's intrinsics that are more than one operation. `op` and `argument` are the row's.
#pragma once

#include "intrinsics/intrinsics.h"

// The `argument` of x86_build_test: which flags the intrinsic reads. TEST_SIGNS is added for vtestps and vtestpd.
enum { TEST_ZERO, TEST_CARRY, TEST_NEITHER, TEST_SIGNS = 4 };

IntrinsicBuilder x86_build_lowest_lane;    // `op` on lane 0, and the first operand's other lanes
IntrinsicBuilder x86_build_from_lowest;    // `op` of lane 0, as the result's type
IntrinsicBuilder x86_build_narrowing;      // the conversion `op`, and zeros in any further lanes
IntrinsicBuilder x86_build_with_immediate; // `op` of two values and a byte
IntrinsicBuilder x86_build_compare;        // of lane 0 alone if `argument` is set, as in the next
IntrinsicBuilder x86_build_round;
IntrinsicBuilder x86_build_from_halves;
IntrinsicBuilder x86_build_to_halves;
IntrinsicBuilder x86_build_compare_to_int; // `argument` is the FloatPredicate
IntrinsicBuilder x86_build_shift;          // `op` is OP_PSLL, OP_PSRL or OP_PSRA
IntrinsicBuilder x86_build_blend;
IntrinsicBuilder x86_build_sign_bits;
IntrinsicBuilder x86_build_test;
IntrinsicBuilder x86_build_insertps;
IntrinsicBuilder x86_build_permute;
IntrinsicBuilder x86_build_carryless_product;
IntrinsicBuilder x86_build_crc;
IntrinsicBuilder x86_build_with_carry;    // `op` is OP_ADD or OP_SUB
IntrinsicBuilder x86_build_register_read; // `op` gives edx and eax
IntrinsicBuilder x86_build_random;
IntrinsicBuilder x86_build_strings; // `argument` is the StringResult
IntrinsicBuilder x86_build_load;
IntrinsicBuilder x86_build_masked_load;
IntrinsicBuilder x86_build_masked_store;
IntrinsicBuilder x86_build_streaming_store;
IntrinsicBuilder x86_build_gather;
IntrinsicBuilder x86_build_scatter;

Ref x86_first_lanes(Builder *b, Ref x, uint32_t lanes);
Ref x86_padded_with_zeros(Builder *b, Ref x, Type type);

// The first lanes of a mask that is an integer, i1 lanes or the signs of wider ones. One lane is an i1.
Ref x86_active_lanes(Builder *b, Ref mask, uint32_t lanes);

// The rounding Op that the immediate of vcvtps2ph names.
Op x86_half_rounding(uint32_t immediate);
