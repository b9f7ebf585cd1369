// Builds the tables of ARMv7's forms and instructions.
#include "target/armv7/instructions.h"

enum {
    COMMUTE = INST_COMMUTES,
    TESTS = INST_READS_FLAGS,
    SETS = INST_WRITES_FLAGS,
    LOADS = INST_READS_MEMORY,
    STORES = INST_HAS_EFFECT,
    JUMPS = INST_BRANCHES,
    NEEDS_FMA = ARM_INST_FLAGS + 1,
    NEEDS_DIVIDE = NEEDS_FMA << 1,
    WORDS_NEED_Q = NEEDS_DIVIDE << 1,
};

enum { L8 = 1, L16 = 2, L32 = 4, L64 = 8, L8_16 = 3, L8_32 = 7, L16_32 = 6, L16_64 = 14, L32_64 = 12, ANY = 15 };

const ArmRow armv7_rows[] = {
#define ROW(NAME, mnemonic, form, bits, suffix, lane_sizes, latency, flags)                                            \
    {{mnemonic}, bits, flags, ARM_FORM_##form, SUFFIX_##suffix, lane_sizes, latency},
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
    if (row->flags & NEEDS_FMA && !target_has(target, ARM_FEATURE_VFP4)) return false;
    if (row->flags & NEEDS_DIVIDE && !target_has(target, ARM_FEATURE_DIVIDE)) return false;
    if (!armv7_is_quad(type)) return !(row->flags & WORDS_NEED_Q && lane_bytes(type) == 4);
    return armv7_forms[row->form].operands[0].shape != SHAPE_D;
}
