// The passes between selection and encoding.
#pragma once

#include "machine/machine.h"

// Runs them all: the target's `before_allocation`, scheduling, register allocation, block layout,
// frame layout and the target's `finish`.
void machine_complete(MachineFunction *mf);
