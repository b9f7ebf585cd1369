// What the targets share of the defences that a function asks for. Each is prepared just before the frame is finished.
#pragma once

#include "machine/machine.h"

// Puts a copy of `mark` wherever an indirect jump may go: at labels, at landing pads, after a call that returns twice
// and, with `marks_cases`, where a jump table leads.
void mark_landings(MachineFunction *mf, const MachineInst *mark, bool marks_cases);

// Sets Frame.cleared. `scratch` has the general registers that the frame's own code may write.
void choose_cleared_registers(MachineFunction *mf, uint64_t scratch);

// For an MI_RETURN or an MI_TAIL_CALL.
RegSet registers_to_clear(const MachineFunction *mf, const MachineInst *exit);
