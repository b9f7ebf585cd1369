// The constants of fixupimm.
#include "ir/avx512.h"

#include "ir/builder.h"

#include <math.h>

uint64_t fixup_constant(Type type, uint32_t response) {
    enum { INDEFINITE = 3, GREATEST = 14 };
    static const double numbers[FIXUP_RESPONSES] = {0,  0, 0,   0,  -INFINITY,           INFINITY, INFINITY, -0.0, 0,
                                                    -1, 1, 0.5, 90, 0x1.921FB54442D18p0, INFINITY, -INFINITY};
    if (response == FIXUP_QUIETS || response == INDEFINITE)
        return low_mask(lane_bits(type) - (response == FIXUP_QUIETS)) & ~low_mask(fraction_bits(type) - 1);
    return float_to_bits(type, numbers[response]) - (response >= GREATEST);
}
