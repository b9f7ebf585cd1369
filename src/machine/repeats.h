// Drops a vector instruction that repeats one shortly before it.
#pragma once

#include "machine/machine.h"

// For selected code, still in SSA form. The plans of neighbouring shuffles often have steps in common.
void drop_repeated_instructions(MachineFunction *mf);
