// The meanings of the operations in ops/x86.def.
#include "interp/lanes.h"

bool evaluate_x86(const Evaluation *e) {
    (void)e;
    return false;
}
