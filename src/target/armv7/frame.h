// The layout of an ARMv7 frame, which the prologue builds and the unwinder undoes.
#pragma once

#include "target/armv7/arch.h"

typedef struct {
    uint32_t room, core_registers, first_double, double_count;
    uint32_t outgoing, adjustment; // the adjustment covers the locals and the outgoing arguments
    uint32_t below_frame_pointer;  // how far the saved registers reach
} Layout;

Layout armv7_lay_out(const MachineFunction *mf);

// Whether the stack pointer moves by an amount that is not known here.
bool armv7_moves_stack(const MachineFunction *mf);
