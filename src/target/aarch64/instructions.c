// The AArch64 instruction table, and how an instruction's operands fill its form.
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
