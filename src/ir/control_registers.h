// The registers of the floating-point environment, and where each keeps the fields that they have in common.
#pragma once

#include "ir/module.h"

// The `aux` of read_control and write_control.
typedef enum {
    CONTROL_ROUNDING, // the number of llvm.get.rounding, which is no architecture's register
    CONTROL_X87,
    CONTROL_MXCSR,
    CONTROL_FPCR,
    CONTROL_FPSR,
    CONTROL_ARM_FPSCR,
    CONTROL_POWER_FPSCR,
    CONTROL_VSCR,
    CONTROL_REGISTER_COUNT
} ControlRegister;

typedef enum { TOWARD_ZERO, TO_NEAREST, UPWARD, DOWNWARD, DIRECTION_COUNT } RoundingDirection;

// The mode that flushes denormals, and the five sticky exception flags.
typedef enum {
    SWITCH_FLUSH,
    SWITCH_INVALID,
    SWITCH_DIVISION_BY_ZERO,
    SWITCH_OVERFLOW,
    SWITCH_UNDERFLOW,
    SWITCH_INEXACT,
    SWITCH_COUNT
} ControlSwitch;

// It is on if any of `tested` is set, and is turned on by setting `set`. Both are 0 in a register that lacks it.
typedef struct {
    uint32_t tested, set;
} SwitchBits;

typedef struct {
    const char *name;
    Isa isa;
    Type type;
    bool has_rounding;
    uint8_t rounding_shift;
    uint8_t rounding_codes[DIRECTION_COUNT];
    SwitchBits switches[SWITCH_COUNT];
    uint32_t own_modes;     // the bits that change what instructions do, and have no counterpart on other architectures
    uint32_t initial_modes; // those of them that are set when a program starts
    bool has_saturation;    // a sticky flag that saturating vector instructions set
} ControlLayout;

extern const ControlLayout control_layouts[CONTROL_REGISTER_COUNT];

static inline bool control_is_of(ControlRegister reg, Isa isa) {
    return reg != CONTROL_ROUNDING && control_layouts[reg].isa == isa;
}
