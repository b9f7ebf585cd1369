// The target-independent clean-up: folds constants, finds idioms, merges shuffles and drops dead code.
#pragma once

#include "ir/target.h"

// Whether the function would be wrong without it, since it also pins the operations that must stay where they are.
bool needs_simplifier(const Function *fn);

Function *simplify_function(const Function *fn, const Target *target, Arena *arena);

// Rearranges sums over lanes so that dot products and sums of bytes can do them. Gives `fn` if it has none.
Function *regroup_sums(Function *fn, const Target *target, Arena *arena);
