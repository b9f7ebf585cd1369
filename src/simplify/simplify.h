// The target-independent clean-up: folds constants, finds idioms, merges shuffles and drops dead code.
#pragma once

#include "ir/target.h"

Function *simplify_function(const Function *fn, const Target *target, Arena *arena);
