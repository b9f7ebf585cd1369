// The layouts of the control registers.
#include "ir/control_registers.h"

// clang-format off
#define BIT(number) {UINT32_C(1) << (number), UINT32_C(1) << (number)}
#define ROUNDING(shift, toward_zero, to_nearest, upward, downward) \
    .has_rounding = true, .rounding_shift = (shift), .rounding_codes = {toward_zero, to_nearest, upward, downward}
#define ARM_FLAGS BIT(0), BIT(1), BIT(2), BIT(3), BIT(4)

enum {
    X86_FLUSH = 0x8040,           // FTZ for results, and DAZ for operands
    X86_EXCEPTION_MASKS = 0x1F80,
    ARM_OWN_MODES = 0x06089F00,   // AHP, DN, FZ16 and the trap enables
    POWER_INVALID_CAUSES = 0x01F80700,
    POWER_INVALID_BY_SOFTWARE = 0x20000400,
    POWER_NON_JAVA = 0x10000,
};

const ControlLayout control_layouts[CONTROL_REGISTER_COUNT] = {
    [CONTROL_ROUNDING] = {"the rounding mode", .type = TYPE_I32, ROUNDING(0, 0, 1, 2, 3), .own_modes = ~UINT32_C(3)},
    [CONTROL_X87] = {"the x87 control word", ISA_X86_64, TYPE_I32, ROUNDING(10, 3, 0, 2, 1)},
    [CONTROL_MXCSR] = {"MXCSR", ISA_X86_64, TYPE_I32, ROUNDING(13, 3, 0, 2, 1),
        .switches = {{X86_FLUSH, X86_FLUSH}, BIT(0), BIT(2), BIT(3), BIT(4), BIT(5)},
        .own_modes = X86_EXCEPTION_MASKS, .initial_modes = X86_EXCEPTION_MASKS},
    [CONTROL_FPCR] = {"FPCR", ISA_AARCH64, TYPE_I64, ROUNDING(22, 3, 0, 1, 2), .switches = {BIT(24)},
        .own_modes = ARM_OWN_MODES | 0x2007}, // and EBF, NEP, AH and FIZ
    [CONTROL_FPSR] = {"FPSR", ISA_AARCH64, TYPE_I64, .switches = {{0, 0}, ARM_FLAGS}, .has_saturation = true},
    [CONTROL_ARM_FPSCR] = {"FPSCR", ISA_ARMV7, TYPE_I32, ROUNDING(22, 3, 0, 1, 2), .switches = {BIT(24), ARM_FLAGS},
        .own_modes = ARM_OWN_MODES | 0x370000, .has_saturation = true}, // and Stride and Len
    [CONTROL_POWER_FPSCR] = {"FPSCR", ISA_POWER, TYPE_I64, ROUNDING(0, 1, 0, 2, 3),
        .switches = {{0, 0}, {POWER_INVALID_CAUSES, POWER_INVALID_BY_SOFTWARE}, BIT(26), BIT(28), BIT(27), BIT(25)},
        .own_modes = 0xFC}, // the trap enables, and NI
    [CONTROL_VSCR] = {"VSCR", ISA_POWER, TYPE_I32, .own_modes = POWER_NON_JAVA, .initial_modes = POWER_NON_JAVA,
        .has_saturation = true},
};
// clang-format on
