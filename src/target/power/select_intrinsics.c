// The helpers of the rules for the operations of intrinsics.
#include "ir/crypto.h"
#include "target/power/select.h"

// Whether these are the bits of an f32 that is two to a power from 0 to 31.
static bool is_float_scale(uint64_t bits) {
    const int64_t power = (int64_t)(bits >> 23) - 127;
    return !(bits & low_mask(23)) && power >= 0 && power <= 31;
}

#include "target/power/select_intrinsics.rules.inc"
