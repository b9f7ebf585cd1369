// The passes between selection and encoding.
#pragma once

#include "machine/machine.h"

void decide_frame_pointer(MachineFunction *mf);
void allocate_registers(MachineFunction *mf);

// The blocks after the first `selected_count` are those that the allocator has put on edges.
void lay_out_blocks(MachineFunction *mf, uint32_t selected_count);

// Parts of that. Each block that they add is to follow its predecessor.
void defer_prologue(MachineFunction *mf, uint32_t selected_count);
void merge_tails(MachineFunction *mf, uint32_t selected_count);

// These are parts of laying out blocks, and of encoding, for the functions that have labels and handlers.
void copy_jumps_to_labels(MachineFunction *mf);
void mark_call_ranges(MachineFunction *mf);

// The first `slot_count` of the frame's slots: those that are not for spills.
void lay_out_own_slots(MachineFunction *mf, uint32_t slot_count);
