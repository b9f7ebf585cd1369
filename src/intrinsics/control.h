// The builders of the intrinsics that read and write control registers, which every family has.
#pragma once

#include "intrinsics/intrinsics.h"
#include "ir/control_registers.h"

// Records that the function has this read_control or write_control, for the passes that must know.
void note_control_access(Function *fn, const Node *access);

// In all of these `argument` is the ControlRegister. The first takes and gives its bits as they are.
IntrinsicBuilder build_control_access, build_control_through_memory, build_vector_control_access;

// POWER's ways to read and change parts of FPSCR.
IntrinsicBuilder build_fpscr_modes, build_fpscr_exchange, build_fpscr_rounding, build_fpscr_fields, build_fpscr_field;

// `argument` is the bit's new value.
IntrinsicBuilder build_fpscr_bit;

#define CONTROL(name, shape, build, op, reg) BUILT(name, shape, 0, build_##build, op##_CONTROL, CONTROL_##reg)
