// Builds the tables of ARMv7's forms and instructions.
#include "target/armv7/instructions.h"

#include "base/order.h"

enum { L8 = 1, L16 = 2, L32 = 4, L64 = 8, L8_16 = 3, L8_32 = 7, L16_32 = 6, L16_64 = 14, L32_64 = 12, ANY = 15 };

const ArmRow armv7_rows[] = {
#define NEEDS(FEATURE) (ARM_FEATURE_##FEATURE << NEEDS_SHIFT)
#define ROW(NAME, FORM, set, cycles, name, word, sizes, SUFFIX)                                                        \
    {ROW_HEAD(ARM_FORM_##FORM, set, cycles), .mnemonic = {name}, .bits = (word), .lane_sizes = (sizes),                \
     .suffix = SUFFIX_##SUFFIX},
#include "target/armv7/instructions.def"
#undef ROW
};

// clang-format off
#define DEF(shape, field) {SHAPE_##shape, FIELD_##field, OPERAND_DEF}
#define USE(shape, field) {SHAPE_##shape, FIELD_##field, 0}
#define TIED(shape) {SHAPE_##shape, FIELD_NONE, OPERAND_TIED}
#define NEXT(shape) {SHAPE_##shape, FIELD_NONE, OPERAND_FOLLOWS}
#define NEXT_DEF(shape) {SHAPE_##shape, FIELD_NONE, OPERAND_DEF | OPERAND_FOLLOWS}
#define NO_OPERANDS {SHAPE_NONE, FIELD_NONE, 0}
// clang-format on

const ArmForm armv7_forms[] = {
#define FORM(NAME, widths, size_position, q_position, extra, ...)                                                      \
    {WIDTHS_##widths, size_position, q_position, EXTRA_##extra, {__VA_ARGS__}},
#include "target/armv7/forms.def"
#undef FORM
};

bool armv7_has_instruction(const Target *target, uint32_t opcode, Type type) {
    const ArmRow *row = armv7_row(opcode);
    if (row->lane_sizes != ANY && !(row->lane_sizes & lane_bytes(type))) return false;
    if (!target_has(target, row->features)) return false;
    if (!armv7_is_quad(type)) return !(row->traits & WORDS_NEED_Q && lane_bytes(type) == 4);
    return armv7_forms[row->form].operands[0].shape != SHAPE_D;
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(ARM_VLD1, ARM_VLD2, ARM_VLD3, ARM_VLD4);
ASSERT_IN_A_ROW(ARM_VST1, ARM_VST2, ARM_VST3, ARM_VST4);
ASSERT_IN_A_ROW(ARM_VTBL1, ARM_VTBL2, ARM_VTBL3, ARM_VTBL4);
ASSERT_IN_A_ROW(ARM_VTBX1, ARM_VTBX2, ARM_VTBX3, ARM_VTBX4);
ASSERT_IN_A_ROW(ARM_VMOV_FROM_D, ARM_VAND); // where NEON begins
ASSERT_IN_A_ROW(ARM_LSL, ARM_LSR, ARM_ASR);
ASSERT_IN_A_ROW(SHAPE_SINGLE, SHAPE_DOUBLE, SHAPE_FLOAT);
ASSERT_IN_A_ROW(SUFFIX_NONE, SUFFIX_F, SUFFIX_SIZE);
ASSERT_IN_A_ROW(EXTRA_PSEUDO, EXTRA_WORD_ADDRESS, EXTRA_HALF_ADDRESS, EXTRA_FLOAT_ADDRESS, EXTRA_BASE_ADDRESS,
                EXTRA_STRUCTURES, EXTRA_ALL_LANES, EXTRA_ONE_LANE);
