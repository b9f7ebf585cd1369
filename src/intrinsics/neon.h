// Builders for the intrinsics that AArch64 and ARMv7 have in common.
#pragma once

#include "intrinsics/intrinsics.h"

// `op` by the last operand, an i32; then the narrowing Op in `argument`.
IntrinsicBuilder build_narrowing_shift;

// The upper half of each lane of `op`, rounded if `argument` is not 0.
IntrinsicBuilder build_upper_half;

IntrinsicBuilder build_doubled_product;
IntrinsicBuilder build_saturating_negation;
IntrinsicBuilder build_saturating_magnitude;
IntrinsicBuilder build_float_distance;

// The FloatPredicate in `argument` on the operands' magnitudes, as a lane mask.
IntrinsicBuilder build_magnitude_compare;

// `op`, a conversion, with as many fraction bits as the second operand says.
IntrinsicBuilder build_to_fixed_point;
IntrinsicBuilder build_from_fixed_point;

// Rounds with the Op in `argument`, and converts with `op`.
IntrinsicBuilder build_rounded_conversion;

// The first operand plus `op` of the other two, with `argument` as its aux.
IntrinsicBuilder build_dot_product;

// `op` over as many bytes as `argument` says.
IntrinsicBuilder build_checksum;

// Any fallback, then `argument` tables, then the indices.
IntrinsicBuilder build_table_lookup;

// Accesses to `argument` vectors. The address is the first operand or, failing that, the last; then come
// any vectors, and then any lane number.
IntrinsicBuilder build_consecutive_loads;
IntrinsicBuilder build_consecutive_stores;
IntrinsicBuilder build_interleaved_load;
IntrinsicBuilder build_interleaved_store;
IntrinsicBuilder build_replicating_load;
IntrinsicBuilder build_lane_load;
IntrinsicBuilder build_lane_store;
