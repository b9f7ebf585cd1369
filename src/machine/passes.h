// The passes between selection and encoding.
#pragma once

#include "machine/machine.h"

// Runs them all: the target's `before_allocation`, scheduling, register allocation, block layout,
// frame layout and the target's `finish`.
void machine_complete(MachineFunction *mf);

// `frequencies` estimates, by block, how often it runs for each call of the function.
void allocate_registers(MachineFunction *mf, const float *frequencies);
void lay_out_blocks(MachineFunction *mf, const float *frequencies);

// The first `slot_count` of the frame's slots: those that are not for spills.
void lay_out_own_slots(MachineFunction *mf, uint32_t slot_count);
