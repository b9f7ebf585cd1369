// Expands the instruction table, and answers which of its variants a CPU has.
#include "target/x86/instructions.h"

// clang-format off
#define OP1(opcode)   (opcode)
#define PREFIX(name)  (PREFIX_##name << CODE_PREFIX_SHIFT)
#define CODE(prefix, map, opcode) (PREFIX_##prefix << CODE_PREFIX_SHIFT | MAP_##map << CODE_MAP_SHIFT | (opcode))
#define NP(opcode)    CODE(NONE, 0F, opcode)
#define P66(opcode)   CODE(66, 0F, opcode)
#define F3(opcode)    CODE(F3, 0F, opcode)
#define F2(opcode)    CODE(F2, 0F, opcode)
#define NP_38(opcode) CODE(NONE, 0F38, opcode)
#define P38(opcode)   CODE(66, 0F38, opcode)
#define F3_38(opcode) CODE(F3, 0F38, opcode)
#define F2_38(opcode) CODE(F2, 0F38, opcode)
#define P3A(opcode)   CODE(66, 0F3A, opcode)
#define F2_3A(opcode) CODE(F2, 0F3A, opcode)
#define W1            CODE_W
#define EXT(number)   ((number) << CODE_EXTENSION_SHIFT)
#define NEEDS(name)   (X86_HAS_##name << CODE_NEEDS_SHIFT)

#define B(name, code)       [VARIANT_B] = {name, code}
#define W(name, code)       [VARIANT_W] = {name, code}
#define D(name, code)       [VARIANT_D] = {name, code}
#define Q(name, code)       [VARIANT_Q] = {name, code}
#define PS(name, code)      [VARIANT_PS] = {name, code}
#define PD(name, code)      [VARIANT_PD] = {name, code}
#define SS(name, code)      [VARIANT_SS] = {name, code}
#define SD(name, code)      [VARIANT_SD] = {name, code}
#define DQ(name, code)      D(name, code), Q(name, code)
#define WDQ(name, code)     W(name, code), DQ(name, code)
#define INT(name, code)     B(name, code), WDQ(name, code)
#define SINGLES(name, code) PS(name, code), SS(name, code)
#define DOUBLES(name, code) PD(name, code), SD(name, code)
#define FLOATS(name, code)  SINGLES(name, code), DOUBLES(name, code)
#define ALL_FLOATS(name, opcode) \
    PS(name "ps", NP(opcode)), PD(name "pd", P66(opcode)), SS(name "ss", F3(opcode)), SD(name "sd", F2(opcode))
#define PACKED_FUSED(name, opcode) PS(name "ps", P38(opcode) | NEEDS(FMA)), PD(name "pd", P38(opcode) | W1 | NEEDS(FMA))
#define ALL_FUSED(name, opcode) PACKED_FUSED(name, opcode), \
    SS(name "ss", P38((opcode) + 1) | NEEDS(FMA)), SD(name "sd", P38((opcode) + 1) | W1 | NEEDS(FMA))

#define OUT(field, size) {FIELD_##field, SIZE_##size, true, NO_REG}
#define IN(field, size)  {FIELD_##field, SIZE_##size, false, NO_REG}
#define OUT_AT(reg)      {FIELD_FIXED, SIZE_R, true, reg}
#define IN_AT(reg)       {FIELD_FIXED, SIZE_R, false, reg}
#define IN_CL            {FIELD_CL, SIZE_R8, false, RCX}
#define NUMBER(field)    IN(field, R)

#define NULLARY        NUMBER(NONE)
#define BYTE_ALONE     NUMBER(IMM8)
#define HINT           IN(MEMORY, R8)
#define BRANCH_IF      NUMBER(LABEL), NUMBER(CONDITION)
#define BRANCH_NEAR    NUMBER(DISTANCE), NUMBER(CONDITION)
#define TO_LABEL       NUMBER(LABEL)
#define TO_ADDRESS     IN(RM, R64)
#define G_UNARY        OUT(REG, R), IN(RM, R)
#define G_UNARY_IMM    G_UNARY, NUMBER(IMM_SHORT)
#define G_ROTATE       G_UNARY, NUMBER(IMM8)
#define G_BY_VVVV      G_UNARY, IN(VVVV, R)
#define G_EXTEND(size) OUT(REG, R), IN(RM, size)
#define G_BINARY       OUT(REG, R), IN(TIED, R), IN(RM, R)
#define G_CMOV         G_BINARY, NUMBER(CONDITION)
#define G_CRC(size)    OUT(REG, R_LANE), IN(TIED, R_LANE), IN(RM, size)
#define G_TERNARY      OUT(REG, R), IN(VVVV, R), IN(RM, R)
#define G_TO_VVVV      OUT(VVVV, R), IN(RM, R)
#define G_UPDATE       OUT(RM, R), IN(TIED, R)
#define G_UPDATE_IMM   G_UPDATE, NUMBER(IMM_SHORT)
#define G_SHIFT_CL     G_UPDATE, IN_CL
#define G_SHIFT_IMM    G_UPDATE, NUMBER(IMM8)
#define G_FUNNEL_CL    G_UPDATE, IN(REG, R), IN_CL
#define G_FUNNEL_IMM   G_UPDATE, IN(REG, R), NUMBER(IMM8)
#define G_CHANGE_BIT   OUT(RM_REG, R), IN(TIED, R), IN(REG, R)
#define G_COMPARE      IN(REG, R), IN(RM, R)
#define G_COMPARE_IMM  IN(RM, R), NUMBER(IMM_SHORT)
#define G_TEST         IN(RM, R), IN(REG, R)
#define G_TEST_IMM     IN(RM, R), NUMBER(IMM)
#define G_BIT          IN(RM_REG, R), IN(REG, R)
#define G_BIT_IMM      IN(RM_REG, R), NUMBER(IMM8)
#define G_MULTIPLY     OUT_AT(RDX), OUT_AT(RAX), IN_AT(RAX), IN(RM, R)
#define G_MULX         OUT(REG, R), OUT(VVVV, R), IN_AT(RDX), IN(RM, R)
#define G_QUOTIENT     OUT_AT(RAX), OUT_AT(RDX), IN_AT(RAX), IN_AT(RDX), IN(RM, R)
#define G_REMAINDER    OUT_AT(RDX), OUT_AT(RAX), IN_AT(RAX), IN_AT(RDX), IN(RM, R)
#define G_SIGN_FILL    OUT_AT(RDX), IN_AT(RAX)
#define G_IN_OPCODE    OUT(OPCODE, R), IN(TIED, R)
#define G_CONSTANT     OUT(OPCODE, R), NUMBER(IMM_FULL)
#define G_SIGNED_IMM   OUT(RM_REG, R), NUMBER(IMM)
#define G_ADDRESS      OUT(REG, R), IN(MEMORY, R)
#define G_STORE        IN(MEMORY, R), IN(REG, R)
#define G_STORE_IMM    IN(MEMORY, R), NUMBER(IMM)
#define G_SET          OUT(RM_REG, R8), NUMBER(CONDITION)
#define G_EXCHANGE     OUT(REG, R), IN(TIED, R), IN(MEMORY, R)
#define G_CMPXCHG      OUT_AT(RAX), IN_AT(RAX), IN(MEMORY, R), IN(REG, R)
#define G_PUSH         IN(OPCODE, R)
#define G_POP          OUT(OPCODE, R)
#define G_XGETBV       OUT_AT(RAX), OUT_AT(RDX), IN_AT(RCX)
#define G_CPUID        OUT_AT(RAX), OUT_AT(RBX), OUT_AT(RCX), OUT_AT(RDX), IN_AT(RAX), IN_AT(RCX)

#define SELF           OUT(SELF, V)
#define FROM(size)     OUT(REG, V), IN(RM, size)
#define EXTEND(bits)   FROM(LANES##bits)
#define UNARY          FROM(V)
#define UNARY_IMM      UNARY, NUMBER(IMM8)
#define WITH(field, size) OUT(REG, V), IN(VVVV, V), IN(field, size)
#define BINARY         WITH(RM, V)
#define BINARY_IMM     BINARY, NUMBER(IMM8)
#define BLEND          BINARY, IN(SELECTOR, V)
#define REGISTERS      WITH(RM_REG, V)
#define SHIFT_BY_XMM   WITH(RM, X)
#define SHIFT_IMM      OUT(VVVV, V), IN(RM_REG, V), NUMBER(IMM8)
#define FUSED_FORM     OUT(REG, V), IN(TIED, V), IN(VVVV, V), IN(RM, V)
#define COMPARE        IN(REG, V), IN(RM, V)
#define LOAD(size)     OUT(REG, V), IN(MEMORY, size)
#define STORE(size)    IN(MEMORY, size), IN(REG, V)
#define STORE_LANE     STORE(LANE), NUMBER(IMM8)
#define STORE_HALF     STORE(X), NUMBER(IMM8)
#define MERGE_LOAD     WITH(MEMORY, LANE)
#define MASKED_LOAD    WITH(MEMORY, V)
#define MASKED_STORE   IN(MEMORY, V), IN(VVVV, V), IN(REG, V)
#define BYTE_STORE     IN(REG, V), IN(RM_REG, V), {FIELD_FIXED, SIZE_R64, false, RDI}
#define GATHER(data, indices) OUT(REG, data), OUT(VVVV, data), IN(TIED, data), IN(TIED, data), IN(INDICES, indices)
#define FROM_GPR       FROM(R_LANE)
#define TO_GPR         OUT(RM_REG, R_LANE), IN(REG, V)
#define TO_MASK        OUT(REG, R32), IN(RM_REG, V)
#define TO_INT(size)   OUT(REG, size), IN(RM, V)
#define TO_HALF        OUT(REG, HALF), IN(RM, V)
#define INSERT_LANE    WITH(RM, LANE), NUMBER(IMM8)
#define INSERT_GPR     WITH(RM, R_LANE), NUMBER(IMM8)
#define INSERT_HALF    WITH(RM, X), NUMBER(IMM8)
#define EXTRACT_GPR    TO_GPR, NUMBER(IMM8)
#define EXTRACT_WORD   TO_MASK, NUMBER(IMM8)
#define EXTRACT_HALF   OUT(RM_REG, X), IN(REG, V), NUMBER(IMM8)
// clang-format on

const X86Row x86_rows[] = {
#define ROW(NAME, form, traits, latency, ...) {{form}, traits, latency, {__VA_ARGS__}},
#include "target/x86/instructions.def"
#undef ROW
};

static bool has_variant(const Target *target, uint32_t opcode, Type type) {
    const X86Variant *variant = x86_variant(opcode, type);
    if (!variant->mnemonic) return false;
    Features needed = variant->code >> CODE_NEEDS_SHIFT;
    if (!x86_is_vector_opcode(opcode)) return target_has(target, needed);
    const uint32_t traits = x86_row(opcode)->traits;
    if (traits & (x86_is_wide(type) ? XMM_ONLY : YMM_ONLY)) return false;
    if (traits & VEX_ONLY) needed |= X86_HAS_AVX;
    if (x86_is_wide(type)) needed |= is_float(type) ? X86_HAS_AVX : X86_HAS_AVX2;
    return target_has(target, needed);
}

Type x86_instruction_type(const Target *target, uint32_t opcode, Type type) {
    if (!x86_is_vector_opcode(opcode)) {
        if (type == TYPE_I1 || type == TYPE_VOID) type = TYPE_I32;
        return !is_vector(type) && !is_float(type) && has_variant(target, opcode, type) ? type : TYPE_VOID;
    }
    if ((is_vector(type) || is_float(type)) && has_variant(target, opcode, type)) return type;
    if (!is_vector(type)) return TYPE_VOID;
    Type other = TYPE_VOID;
    if (lane_bits(type) >= 32)
        other = is_float(type) ? as_integer(type) : as_float(type);
    else if (x86_row(opcode)->traits & BITWISE)
        other = vector_of_bytes(TYPE_F32, type_bytes(type));
    return other != TYPE_VOID && has_variant(target, opcode, other) ? other : TYPE_VOID;
}

bool x86_has_instruction(const Target *target, uint32_t opcode, Type type) {
    return x86_instruction_type(target, opcode, type) != TYPE_VOID;
}

uint32_t x86_memory_bytes(uint32_t opcode, Type type, X86Size size) {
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
    case SIZE_R:
    case SIZE_R_LANE: return lane_bytes(type);
    default: return UINT32_C(1) << (size - SIZE_R8);
    }
}
