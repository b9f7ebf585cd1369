// The AArch64 instruction table, and how an instruction's operands fill its form.
#include "base/order.h"
#include "target/aarch64/forms.h"

enum { B = 1, H = 2, S = 4, D = 8, SD = S | D, BHSD = B | H | S | D };

// Sets of type_class() bits.
enum {
    I32 = 1 << LANE_I1 | 1 << LANE_I32,
    I64 = 1 << LANE_I64,
    F32 = 1 << LANE_F32,
    F64 = 1 << LANE_F64,
    VI8 = 1 << (TYPE_VECTOR_FLAG + LANE_I8),
    VI16 = VI8 << 1,
    VI32 = VI8 << 2,
    VI64 = VI8 << 3,
    VF32 = VI8 << 4,
    VF64 = VI8 << 5,
    GENERAL = I32 | I64,
    ATOMIC = 1 << LANE_I8 | 1 << LANE_I16 | GENERAL,
    FLOAT = F32 | F64,
    V16_32 = VI16 | VI32,
    V32_64 = VI32 | VI64,
    V8_32 = VI8 | V16_32,
    V16_64 = VI16 | V32_64,
    VINTS = VI8 | V16_64,
    VFLOATS = VF32 | VF64,
    FLOATS = FLOAT | VFLOATS,
    WORDS = FLOATS | V32_64,
    VECTORS = VINTS | VFLOATS,
    SIMD = VECTORS | FLOAT,
    ANY = 0xFFFF,
};

const A64Row aarch64_rows[A64_OPCODE_END] = {
#define NEEDS(FEATURE) (A64_##FEATURE << NEEDS_SHIFT)
#define ROW(NAME, FORM, set, cycles, name, word, ...)                                                                  \
    [A64_##NAME] = {ROW_HEAD(FORM_##FORM, set, cycles), .mnemonic = {name}, .bits = (word), .types = __VA_ARGS__},
#include "target/aarch64/instructions.def"
#undef ROW
};

const A64Form aarch64_forms[FORM_COUNT] = {
#define FORM(NAME, results, sizing, ...) {results, sizing, {__VA_ARGS__}},
#include "target/aarch64/forms.def"
#undef FORM
};

uint32_t field_lane_bits(const MachineInst *inst, Field field) {
    switch ((FieldLanes)field.lanes) {
    case LANES_SHORT:
    case LANES_HALF: return lane_bits(inst->type) / 2;
    case LANES_DOUBLE: return lane_bits(inst->type) * 2;
    case LANES_BYTE: return 8;
    case LANES_SOURCE: return inst->condition;
    default: return lane_bits(inst->type);
    }
}

uint32_t list_bytes(const MachineInst *inst) {
    const A64Row *row = aarch64_row(inst->opcode);
    const bool replicates = inst->opcode >= A64_LD1R && inst->opcode <= A64_LD4R;
    if (replicates || aarch64_form(inst->opcode)->fields[0].kind == FIELD_LANE_LIST)
        return row->registers * lane_bytes(inst->type);
    return row->registers * (is_full_width(inst) ? 16U : 8U);
}

bool aarch64_invert_branch(MachineInst *branch) {
    switch (branch->opcode) {
    case A64_B_IF: branch->condition ^= 1; return true;
    case A64_CBZ:
    case A64_TBZ: branch->opcode++; return true;
    case A64_CBNZ:
    case A64_TBNZ: branch->opcode--; return true;
    default: return false;
    }
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(A64_CBZ, A64_CBNZ);
ASSERT_IN_A_ROW(A64_TBZ, A64_TBNZ);
ASSERT_IN_A_ROW(A64_LD2, A64_LD3, A64_LD4);
ASSERT_IN_A_ROW(A64_ST2, A64_ST3, A64_ST4);
ASSERT_IN_A_ROW(A64_LD1_LANE, A64_LD2_LANE, A64_LD3_LANE, A64_LD4_LANE);
ASSERT_IN_A_ROW(A64_ST1_LANE, A64_ST2_LANE, A64_ST3_LANE, A64_ST4_LANE);
ASSERT_IN_A_ROW(A64_LD1R, A64_LD2R, A64_LD3R, A64_LD4R);
ASSERT_IN_A_ROW(A64_TBL1, A64_TBL2, A64_TBL3, A64_TBL4);
ASSERT_IN_A_ROW(A64_TBX1, A64_TBX2, A64_TBX3, A64_TBX4);
ASSERT_IN_A_ROW(FORM_SHIFTED, FORM_SHIFTED_UNARY, FORM_SHIFTED_TEST);
ASSERT_IN_A_ROW(FORM_LONG, FORM_LONG_TIED, FORM_LONG_LANE, FORM_LONG_LANE_TIED, FORM_LONG_128, FORM_LONG_FLOAT,
                FORM_LONG_LEFT, FORM_LONG_BY_WIDTH, FORM_WIDE);
ASSERT_IN_A_ROW(FIELD_END, FIELD_GENERAL, FIELD_W, FIELD_X, FIELD_EXTENDED, FIELD_VECTOR);
ASSERT_IN_A_ROW(FIELD_LIST, FIELD_TABLE, FIELD_LANE, FIELD_SOURCE_LANE, FIELD_MULTIPLIER, FIELD_LANE_LIST,
                FIELD_ADDRESS, FIELD_PAIR_ADDRESS, FIELD_BASE, FIELD_SYMBOL);
ASSERT_IN_A_ROW(FIELD_SYSTEM, FIELD_WIDTH, FIELD_HALFWORD, FIELD_SOURCE_BITS, FIELD_CONDITION, FIELD_NEGATED_CONDITION,
                FIELD_SUFFIX, FIELD_FLAGS, FIELD_SHIFT, FIELD_EXTEND, FIELD_ZERO, FIELD_LANE_BITS, FIELD_AGAIN);
ASSERT_IN_A_ROW(SHIFT_LSL, SHIFT_LSR, SHIFT_ASR);
_Static_assert((int)A64_OPCODE_END <= A64_UPPER, "A64_UPPER is a bit above every opcode");
