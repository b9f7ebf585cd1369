// The meanings of the operations in ops/neon.def.
#include "interp/lanes.h"

bool evaluate_neon(const Evaluation *e) {
    (void)e;
    return false;
}
