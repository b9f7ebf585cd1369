// Checks that a function is well formed: types, block structure, phis and dominance.
#pragma once

#include "ir/function.h"

// Fails with ERROR_INVALID at the first fault.
void verify_function(const Function *fn, Arena *scratch);

// As verify_function, for a legalized function, whose conventions differ as ops/ describes. A fault is ERROR_INTERNAL.
void verify_legal_function(const Function *fn, Arena *scratch);
