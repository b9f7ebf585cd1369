// Compiles a module's functions on several threads.
#pragma once

#include "api/passes.h"

// How many threads the module's settings and size call for.
uint32_t team_size(const riffle_module *owner);

// Compiles the functions for their `targets`, both in the order of the module's definitions. It returns once no thread
// is left. The results last until dismiss_team.
void run_team(riffle_module *owner, uint32_t size, const Target *const *targets, bool lists);

// Gives that function's warnings, and then its result or its failure, as if it were compiled now.
const CompiledFunction *team_result(const riffle_module *owner, uint32_t index);

// Frees the team's memory, if there is one.
void dismiss_team(riffle_module *owner);
