// The helpers of the rules for the operations of intrinsics.
#include "target/power/emit.h"

// Whether these are the bits of an f32 that is two to a power in the given range.
static bool is_float_scale(uint64_t bits, int64_t least, int64_t greatest) {
    const int64_t power = (int64_t)(bits >> 23) - 127;
    return !(bits & low_mask(23)) && power >= least && power <= greatest;
}

#include "target/power/select_intrinsics.rules.inc"
