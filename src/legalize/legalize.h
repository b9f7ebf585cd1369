// Rewrites a function so that every type fits a register, every operation has a selection rule,
// and calls, parameters and returns name their registers and stack places.
#pragma once

#include "ir/target.h"

Function *legalize_function(const Function *fn, const Target *target, Arena *arena);

// Comes before an object file is begun. Adds the variable that a control register of another architecture may need.
void prepare_control_registers(Module *module, const Target *target);
