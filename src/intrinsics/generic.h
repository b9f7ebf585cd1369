// The builders of the generic intrinsics that more than one file needs.
#pragma once

#include "intrinsics/intrinsics.h"

IntrinsicBuilder build_math_call, build_rounded_integer;

// Those that work across the lanes of a vector.
IntrinsicBuilder build_ordered_reduction, build_partial_sum, build_masked_access, build_packed_access, build_reverse,
    build_splice, build_interleave, build_deinterleave, build_compress, build_subvector_extract, build_subvector_insert,
    build_step_vector, build_active_lane_mask, build_first_set_lane, build_last_active_lane;

// The products of products.c. For a fixed-point one, `op` extends the factors, and `argument` says whether it
// saturates.
IntrinsicBuilder build_carryless_product, build_fixed_point_product;
