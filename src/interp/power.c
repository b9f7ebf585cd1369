// The meanings of the operations in ops/power.def.
#include "interp/lanes.h"

bool evaluate_power(const Evaluation *e) {
    (void)e;
    return false;
}
