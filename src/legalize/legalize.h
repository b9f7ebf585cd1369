// Rewrites a function so that every type fits a register, every operation has a selection rule,
// and calls, parameters and returns name their registers and stack places.
#pragma once

#include "ir/target.h"

Function *legalize_function(const Function *fn, const Target *target, Arena *arena);
