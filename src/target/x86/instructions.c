// Expands the instruction table, and answers which of its variants a CPU has.
#include "target/x86/instructions.h"

#include "target/x86/vocabulary.def"

// clang-format off
#define FIELD_OF(slot) ((slot) & 0xFF)
#define SIZE_OF(slot)  ((slot) >> 8 & 15)
#define IS_DEF(slot)   ((slot) >> 12 & 1)

#define FIELD_BIT(slot)  (1 << FIELD_OF(slot))
#define SIZE_BIT(slot)   (1 << SIZE_OF(slot))
#define IS_IN(slot, set) ((set) >> FIELD_OF(slot) & 1)
#define IS_REG(slot)     IS_IN(slot, 1 << FIELD_REG | 1 << FIELD_SELF)
#define IS_VVVV(slot)    IS_IN(slot, 1 << FIELD_VVVV | 1 << FIELD_SELF)
#define IS_MEMORY(slot)  IS_IN(slot, 1 << FIELD_RM | 1 << FIELD_MEMORY | 1 << FIELD_INDICES)
#define IS_RM(slot)      (IS_MEMORY(slot) | IS_IN(slot, 1 << FIELD_RM_REG | 1 << FIELD_SELF | 1 << FIELD_OPCODE))
#define IS_OPERAND(slot) IS_IN(slot, (1 << FIELD_IMM8) - (1 << FIELD_REG))
#define IMMEDIATE(slot)  (FIELD_OF(slot) * IS_IN(slot, ~((1 << FIELD_IMM8) - 1) & ~(1 << FIELD_CONDITION)))

#define SUM(of, a, b, c, d, e, f)   (of(a) + of(b) + of(c) + of(d) + of(e) + of(f))
#define UNION(of, a, b, c, d, e, f) (of(a) | of(b) | of(c) | of(d) | of(e) | of(f))
#define FIND(is, a, b, c, d, e, f)  ((is(a) + 2 * is(b) + 3 * is(c) + 4 * is(d) + 5 * is(e) + 6 * is(f) - 1) & X86_NO_SLOT)

#define UNPACKED(slot) {FIELD_OF(slot), SIZE_OF(slot), IS_DEF(slot), (slot) >> 16, \
    SIZE_OF(slot) >= SIZE_R ? X86_CLASS_GPR : X86_CLASS_XMM, \
    IS_DEF(slot) * OPERAND_DEF | IS_IN(slot, 1 << FIELD_TIED) * OPERAND_TIED | \
    IS_IN(slot, 1 << FIELD_FIXED | 1 << FIELD_CL) * OPERAND_FIXED}

#define FROM_SLOTS(a, b, c, d, e, f, ...) \
    .fields = UNION(FIELD_BIT, a, b, c, d, e, f),      .sizes = UNION(SIZE_BIT, a, b, c, d, e, f), \
    .reg_slot = FIND(IS_REG, a, b, c, d, e, f),        .rm_slot = FIND(IS_RM, a, b, c, d, e, f), \
    .vvvv_slot = FIND(IS_VVVV, a, b, c, d, e, f),      .def_slots = SUM(IS_DEF, a, b, c, d, e, f), \
    .operand_slots = SUM(IS_OPERAND, a, b, c, d, e, f), .immediate = SUM(IMMEDIATE, a, b, c, d, e, f), \
    .memory_slots = SUM(IS_MEMORY, a, b, c, d, e, f) + (IS_MEMORY(a) & IS_IN(b, 1 << FIELD_TIED)), \
    .slots = {UNPACKED(a), UNPACKED(b), UNPACKED(c), UNPACKED(d), UNPACKED(e), UNPACKED(f)}

#define FLAG_IF(set, trait, flag) ((set) & (trait) ? (flag) : 0)
#define FROM_TRAITS(set, a, b, c, ...) .traits = (set), .flags = \
    FLAG_IF(set, SETS_FLAGS, INST_WRITES_FLAGS) | FLAG_IF(set, USES_FLAGS, INST_READS_FLAGS) | \
    FLAG_IF(set, ORDERED, INST_HAS_EFFECT) | IS_IN(a, 1 << FIELD_SELF) * INST_REPEATABLE | \
    FLAG_IF(set, SYMMETRIC, INST_COMMUTES) * !IS_IN(c, 1 << FIELD_FIXED)
// clang-format on

const X86Row x86_rows[] = {
#define VARIANT(KIND, mnemonic, code) [VARIANT_##KIND] = ((code) | NEEDS(SSE2))
#define ROW(NAME, form, set, cycles, ...)                                                                              \
    {{__VA_ARGS__}, FROM_TRAITS(set, form, 0, 0, 0), .latency = (cycles), FROM_SLOTS(form, 0, 0, 0, 0, 0, 0)},
#include "target/x86/instructions.def"
#undef ROW
#undef VARIANT
};

// Neither table holds pointers, which the loader would have to relocate at each start.
static const char mnemonics[][VARIANT_COUNT][16] = {
#define VARIANT(KIND, mnemonic, code) [VARIANT_##KIND] = {mnemonic}
#define ROW(NAME, form, set, cycles, ...) {__VA_ARGS__},
#include "target/x86/instructions.def"
#undef ROW
#undef VARIANT
};

const char *x86_mnemonic(uint32_t opcode, Type type) {
    return mnemonics[opcode - MI_FIRST_TARGET_OPCODE][x86_variant_kind(type)];
}

static inline bool has_vector_variant(const Target *target, uint32_t opcode, Type type) {
    Features needed = x86_code(opcode, type) >> CODE_NEEDS_SHIFT;
    const uint32_t traits = x86_row(opcode)->traits;
    if (!needed || traits & (x86_is_wide(type) ? XMM_ONLY : YMM_ONLY)) return false;
    if (traits & VEX_ONLY) needed |= X86_HAS_AVX;
    if (x86_is_wide(type)) needed |= is_float(type) ? X86_HAS_AVX : X86_HAS_AVX2;
    return target_has(target, needed);
}

Type x86_vector_instruction_type(const Target *target, uint32_t opcode, Type type) {
    if ((is_vector(type) || is_float(type)) && has_vector_variant(target, opcode, type)) return type;
    if (!is_vector(type)) return TYPE_VOID;
    Type other = TYPE_VOID;
    if (lane_bits(type) >= 32)
        other = is_float(type) ? as_integer(type) : as_float(type);
    else if (x86_row(opcode)->traits & BITWISE)
        other = vector_of_bytes(TYPE_F32, type_bytes(type));
    return other != TYPE_VOID && has_vector_variant(target, opcode, other) ? other : TYPE_VOID;
}

uint32_t x86_memory_bytes(uint32_t opcode, Type type, X86Size size) {
    if (size == SIZE_R) return lane_bytes(type);
    uint32_t whole = x86_is_wide(type) ? 32 : 16;
    if (!is_vector(type) && !(x86_row(opcode)->traits & BITWISE)) whole = type_bytes(type);
    switch (size) {
    case SIZE_V: return whole;
    case SIZE_X: return 16;
    case SIZE_HALF: return whole / 2;
    case SIZE_DUPLICATED: return whole == 16 ? 8 : whole;
    case SIZE_LANES8:
    case SIZE_LANES16:
    case SIZE_LANES32: return whole / lane_bytes(type) << (size - SIZE_LANES8);
    case SIZE_LANE:
    case SIZE_R_LANE: return lane_bytes(type);
    default: return UINT32_C(1) << (size - SIZE_R8);
    }
}
