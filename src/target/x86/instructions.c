// Expands the instruction table, and answers which of its variants a CPU has.
//
// x86 has thousands of encodings but few ideas, so the table is factored three ways:
// - A row is one operation, such as PADD. Rules name rows, and a MachineInst's opcode is a row.
// - Its variants are its opcodes and mnemonics by kind of lane, each with the features that it needs. The instruction's
//   type picks one. SSE or VEX, and the width, follow from the target and the type, and need no entry. EVEX is used
//   only where it must be: for 512 bits, registers past the sixteenth, masks, broadcasts and rounding.
// - Its form lists its operands as slots, each of which says where in the bytes the operand goes and how large it is.
//   A slot in ModRM.rm may be a register or memory, so folding a load or a reload needs no second row.
//
// Emitting, encoding and printing all read the same slots, and so cannot disagree about an operand. What they ask of
// them most, such as which slot is in ModRM.reg, is worked out by the C compiler, in forms.h: the table is constant,
// and costs nothing at the start. For the common forms they go further, and have a copy of their code in which the
// form is a constant; each row is told here which copy is its own.
#include "base/order.h"
#include "target/x86/forms.h"

// clang-tidy would take minutes over the whole table.
#ifdef __clang_analyzer__
#define ONLY_GENERAL_ROWS
#endif

// clang-format off
// A form of up to three slots as one number, for comparing.
#define SLOT_KEY(slot)           ((FIELD_OF(slot) * SIZE_COUNT + SIZE_OF(slot)) * 2 + IS_DEF(slot))
#define KEY_OF(a, b, c, d, ...)  (SLOT_KEY(a) | SLOT_KEY(b) << 10 | SLOT_KEY(c) << 20 | ((d) != 0) << 30)
#define FORM_KEY(...)            KEY_OF(__VA_ARGS__, 0, 0, 0, 0)

#define FROM_TRAITS(set, a, b, c, ...) .traits = (set), .flags = \
    ((set) & SHARED_TRAITS & ~(IS_IN(c, 1 << FIELD_FIXED) * INST_COMMUTES)) | \
    IS_IN(a, 1 << FIELD_SELF) * INST_REPEATABLE | ((set) & SHARES ? X86_INST_SHARES : 0)

enum {
#define COMMON_KEY(unused, NAME, ...) KEY_OF_FORM_##NAME = FORM_KEY(__VA_ARGS__),
    X86_COMMON_FORMS(COMMON_KEY, 0)
#define ROW(NAME, slots, ...) KEY_OF_ROW_##NAME = FORM_KEY(slots),
#include "target/x86/instructions.def"
#undef ROW
};

#define IF_SAME_FORM(key, NAME, ...) (key) == KEY_OF_FORM_##NAME ? X86_FORM_##NAME :

const X86Row x86_rows[] = {
    [MI_ASSEMBLY] = {.traits = SETS_FLAGS},
#define VARIANT(KIND, mnemonic, code) [VARIANT_##KIND] = (code)
#define ROW(NAME, slots, set, cycles, ...) \
    [X86_##NAME] = {{__VA_ARGS__}, FROM_TRAITS(set, slots, 0, 0, 0), .latency = (cycles), .form = X86_FORM(slots), \
     .common_form = X86_COMMON_FORMS(IF_SAME_FORM, KEY_OF_ROW_##NAME) X86_FORM_OTHER},
// clang-format on
#include "target/x86/instructions.def"
#undef ROW
#undef VARIANT
};

// No table holds pointers, which the loader would have to relocate at each start.
// The mnemonics lie end to end, each after a byte with its X86VariantKind, and each row knows where its own begin.
#define VARIANT(KIND, mnemonic, code) of_##KIND[1 + sizeof(mnemonic)]
typedef struct {
#define ROW(NAME, form, set, cycles, ...)                                                                              \
    struct {                                                                                                           \
        char __VA_ARGS__;                                                                                              \
    } of_##NAME;
#include "target/x86/instructions.def"
#undef ROW
} Mnemonics;
#undef VARIANT

// clang-format off
#define TAG_B "\0"
#define TAG_W "\1"
#define TAG_D "\2"
#define TAG_Q "\3"
#define TAG_PS "\4"
#define TAG_PD "\5"
#define TAG_SS "\6"
#define TAG_SD "\7"
// clang-format on
ASSERT_IN_A_ROW(0, VARIANT_W, VARIANT_D, VARIANT_Q, VARIANT_PS, VARIANT_PD, VARIANT_SS, VARIANT_SD, VARIANT_COUNT);

static const Mnemonics mnemonics = {
#define VARIANT(KIND, mnemonic, code) TAG_##KIND mnemonic
#define ROW(NAME, form, set, cycles, ...) {__VA_ARGS__},
#include "target/x86/instructions.def"
#undef ROW
#undef VARIANT
};

static const uint16_t mnemonic_starts[] = {
#define ROW(NAME, ...) offsetof(Mnemonics, of_##NAME),
#include "target/x86/instructions.def"
#undef ROW
    sizeof mnemonics};

const char *x86_mnemonic(uint32_t opcode, Type type) {
    const uint16_t *start = &mnemonic_starts[opcode - MI_FIRST_TARGET_OPCODE];
    const char *all = (const char *)&mnemonics;
    for (const char *at = all + start[0]; at < all + start[1]; at += strlen(at + 1) + 2)
        if (*at == (char)x86_variant_kind(type)) return at + 1;
    return "";
}

bool x86_has_evex_form(const Target *target, uint32_t opcode, Type type) {
    const X86Row *row = x86_row(x86_evex_opcode(opcode));
    const uint32_t code = x86_evex_code(opcode, type);
    if (!x86_code_has_evex(code) || lane_kind(type) < LANE_I8 ||
        row->traits & (x86_is_wide(type) ? XMM_ONLY : WIDE_ONLY))
        return false;
    if (row->form.sizes & 1 << SIZE_Y && !x86_is_zmm(type)) return false;
    const bool has_one_width = row->traits & XMM_ONLY || !(is_vector(type) || row->traits & BITWISE);
    return target_has(target, X86_HAS_AVX512F | x86_code_needs(code) | x86_code_evex_needs(code) |
                                  (has_one_width || x86_is_zmm(type) ? 0 : X86_HAS_AVX512VL));
}

static inline bool has_vector_variant(const Target *target, uint32_t opcode, Type type) {
    const uint32_t code = x86_code(opcode, type), traits = x86_row(opcode)->traits;
    if (code & CODE_EVEX_ONLY || x86_is_zmm(type)) return x86_has_evex_form(target, opcode, type);
    if (!code || traits & (x86_is_wide(type) ? XMM_ONLY : WIDE_ONLY)) return false;
    Features needed = x86_code_needs(code);
    if (x86_is_wide(type) && traits & WIDE_AS_EVEX) needed |= x86_code_evex_needs(code);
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
    if (size == SIZE_R || size == SIZE_K) return lane_bytes(type);
    uint32_t whole = x86_vector_bytes(type);
    if (!is_vector(type) && !(x86_row(opcode)->traits & BITWISE)) whole = type_bytes(type);
    switch (size) {
    case SIZE_V: return whole;
    case SIZE_X: return 16;
    case SIZE_Y: return 32;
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

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(X86_FMADD132, X86_FMADD213, X86_FMADD231, X86_FMSUB132, X86_FMSUB213, X86_FMSUB231, X86_FNMADD132,
                X86_FNMADD213, X86_FNMADD231, X86_FNMSUB132, X86_FNMSUB213, X86_FNMSUB231, X86_FMADDSUB132,
                X86_FMADDSUB213, X86_FMADDSUB231, X86_FMSUBADD132);
ASSERT_IN_A_ROW(X86_FMSUBADD132, X86_FMSUBADD213, X86_FMSUBADD231);
ASSERT_IN_A_ROW(X86_PMOV_B, X86_PMOV_B_STORE, X86_PMOV_W, X86_PMOV_W_STORE, X86_PMOV_D, X86_PMOV_D_STORE, X86_PMOVS_B);
ASSERT_IN_A_ROW(X86_KGATHER_D, X86_KGATHER_DQ, X86_KGATHER_QD, X86_KGATHER_Q, X86_SCATTER_D, X86_SCATTER_DQ,
                X86_SCATTER_QD, X86_SCATTER_Q);
ASSERT_IN_A_ROW(X86_GATHER_D, X86_GATHER_DQ, X86_GATHER_QD, X86_GATHER_Q);
ASSERT_IN_A_ROW(X86_ADD, X86_ADD_IMM, X86_ADD_TO, X86_OR);
_Static_assert(X86_XOR_TO + 1 - X86_ADD == 7 * 3, "nothing but the seven kinds of ARITHMETIC lies between these");
ASSERT_IN_A_ROW(FIELD_INDICES, FIELD_IMM8, FIELD_IMM, FIELD_IMM_SHORT, FIELD_IMM_FULL, FIELD_CONDITION, FIELD_DISTANCE,
                FIELD_LABEL);
_Static_assert((FIELD_LABEL + 1) * SIZE_COUNT * 2 <= 1 << 10, "a slot's key has ten bits");
ASSERT_IN_A_ROW(SIZE_LANES8, SIZE_LANES16, SIZE_LANES32, SIZE_K, SIZE_R, SIZE_R_LANE, SIZE_R8, SIZE_R16, SIZE_R32,
                SIZE_R64);

enum {
#define ROW(NAME, ...) SCALAR_ROW_##NAME,
#define ONLY_GENERAL_ROWS
#include "target/x86/instructions.def"
#undef ROW
    SCALAR_ROW_COUNT
};
_Static_assert(X86_MOVA == MI_FIRST_TARGET_OPCODE + SCALAR_ROW_COUNT, "MOVA is the first row for vector registers");
