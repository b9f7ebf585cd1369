// x86-64's features, registers and instruction table, from which emitting, encoding and printing all derive.
#pragma once

#include "ir/avx512.h"
#include "machine/select.h"
#include "target/common.h"
#include "target/x86/arch_features.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
enum { XMM16 = VECTOR_REG(16), K0 = VECTOR_REG(32) }; // the mask registers follow the vector ones in their bank
typedef enum {
    X86_CLASS_GPR,
    X86_CLASS_XMM,    // the sixteen that every encoding can name
    X86_CLASS_VECTOR, // all that the CPU has
    X86_CLASS_MASK,   // k1 to k7, as k0 cannot mask an instruction
} X86Class;

typedef enum {
    X86_BEFORE_FIRST_OPCODE = MI_FIRST_TARGET_OPCODE - 1,
#define ROW(NAME, ...) X86_##NAME,
#include "target/x86/instructions.def"
#undef ROW
    X86_OPCODE_END,
    X86_TLS_CALL, // asks the C library for a thread-local's address; several instructions, once the frame is finished
    X86_SWAP_PAIR_IF, // cmpxchg16b with the operands that it implies, which are too many for a row; the address is last
} X86Opcode;

// Flipping bit 0 negates.
typedef enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G
} X86Condition;

// Place.mode.
typedef enum {
    ADDRESS_PLAIN,
    ADDRESS_LOCKED,     // with a lock prefix
    ADDRESS_NO_BASE,    // only an index and an offset
    ADDRESS_BROADCAST,  // one lane, which EVEX repeats
    ADDRESS_SHORT,      // from a base of 32 bits
    ADDRESS_THREAD,     // an offset in the thread's control block
    ADDRESS_GOT,        // the symbol's entry in the GOT
    ADDRESS_TLS_INDEX,  // its argument for __tls_get_addr
    ADDRESS_TLS_GOT,    // the GOT entry with its distance from the thread pointer
    ADDRESS_TLS_OFFSET, // that distance, from the base register
} X86AddressMode;

// Where an operand is encoded.
typedef enum {
    FIELD_NONE,
    FIELD_REG,      // ModRM.reg
    FIELD_RM,       // ModRM.rm: a register, or memory if the instruction has a place
    FIELD_RM_REG,   // the same, but never memory
    FIELD_MEMORY,   // the same, but always memory; its argument is the address
    FIELD_VVVV,     // VEX.vvvv; without VEX it is the result's register
    FIELD_SELF,     // ModRM.reg, ModRM.rm and VEX.vvvv alike
    FIELD_OPCODE,   // the opcode's low bits
    FIELD_TIED,     // nowhere: it shares a result's register
    FIELD_FIXED,    // nowhere: it is always in `reg`
    FIELD_CL,       // likewise, but written in assembly
    FIELD_SELECTOR, // a blend's mask: a trailing byte with VEX, else xmm0
    FIELD_AAA,      // EVEX.aaa, for a mask that the instruction cannot do without
    FIELD_INDICES,  // a gather's memory, whose index is a vector of this size
    FIELD_IMM8,
    FIELD_IMM,       // as wide as the type, but at most 32 bits
    FIELD_IMM_SHORT, // the same, or one signed byte with bit 1 of the opcode set
    FIELD_IMM_FULL,  // as wide as the type
    FIELD_CONDITION, // added to the opcode
    FIELD_DISTANCE,  // one signed byte, from the instruction's end
    FIELD_LABEL,
} X86Field;

// The register that an operand names, and how many bytes it takes from memory.
typedef enum {
    SIZE_V, // the type's vector, or its scalar float
    SIZE_X, // 128 bits
    SIZE_Y, // 256 bits
    SIZE_HALF,
    SIZE_LANE,
    SIZE_DUPLICATED, // as SIZE_V, but 128 bits read only 64
    SIZE_LANES8,     // as many lanes as the type's register has, of this width
    SIZE_LANES16,
    SIZE_LANES32,
    SIZE_K,      // a mask register; in memory, as wide as the type
    SIZE_R,      // from here on, general registers: one as wide as the type
    SIZE_R_LANE, // one that holds a lane
    SIZE_R8,
    SIZE_R16,
    SIZE_R32,
    SIZE_R64,
    SIZE_COUNT
} X86Size;

typedef struct {
    uint8_t field; // X86Field
    uint8_t size;  // X86Size
    bool is_def;
    PhysReg reg;
    RegClassId reg_class;
    uint8_t flags; // OperandFlag, as with VEX
} X86Slot;

typedef enum {
    NO_ACCESS = FIRST_OWN_TRAIT << 0,       // its address is not read
    TAKES_IMMEDIATE = FIRST_OWN_TRAIT << 1, // the next row takes a constant in place of the last source
    VEX_ONLY = FIRST_OWN_TRAIT << 2,
    XMM_ONLY = FIRST_OWN_TRAIT << 3,
    WIDE_ONLY = FIRST_OWN_TRAIT << 4,    // 256 bits at least
    BITWISE = FIRST_OWN_TRAIT << 5,      // lanes do not matter
    MERGES = FIRST_OWN_TRAIT << 6,       // on scalars it keeps the other lanes of a register, which VEX names
    WIDTH_SUFFIX = FIRST_OWN_TRAIT << 7, // with VEX and memory, assembly needs an x or a y
    NO_SUFFIX = FIRST_OWN_TRAIT << 8,    // the mnemonic takes no size letter
    NO_SIZE = FIRST_OWN_TRAIT << 9,      // nor does the type change the encoding
    FIXED_MODRM = FIRST_OWN_TRAIT << 10, // a ModRM byte follows, although there is no operand for it
    INDIRECT = FIRST_OWN_TRAIT << 11,
    SHARES = FIRST_OWN_TRAIT
             << 12, // it may give a neighbour's result too; `target_notes` gets this bit if any instruction may
    SSE_ONLY = FIRST_OWN_TRAIT << 13,     // it has no VEX form
    SPELLS_VEX = FIRST_OWN_TRAIT << 14,   // assembly needs {vex}, or takes the mnemonic for an EVEX one
    WIDE_AS_EVEX = FIRST_OWN_TRAIT << 15, // at 256 bits it needs the feature of its EVEX form, even with VEX
    EVEX_IS_NEXT = FIRST_OWN_TRAIT << 16, // its EVEX form has another name, and is the next row
    NO_MASK = FIRST_OWN_TRAIT << 17,      // its EVEX form takes no mask
    BY_LANE = FIRST_OWN_TRAIT << 18,      // with EVEX, a short displacement counts lanes rather than whole operands
    VEX_L1 = FIRST_OWN_TRAIT << 19,       // VEX.L is set whatever the type
} X86Trait;

// An InstFlag: the instruction's row SHARES, or it is there for its flags and a neighbour may want its result.
enum { X86_INST_SHARES = 1 << 15 };

// InstFlags for what EVEX adds. A mask is the operand after the row's own, and before those of an address.
enum {
    X86_INST_MASKED = 1 << 12,  // lanes that are off stay as the row has them
    X86_INST_ZEROING = 2 << 12, // they become zero
    X86_INST_KEEPING = 3 << 12, // they come from one more operand, which is tied
    X86_INST_MASKING = 3 << 12, // the bits for those three
    X86_INST_ROUNDS = 1 << 14,  // `condition` is an X86Rounding; it takes no memory, and raises nothing
};

// A variant's code: the opcode byte, then these; or 0 if there is no such variant. Features are given by number.
enum {
    CODE_MAP_SHIFT = 8,
    CODE_PREFIX_SHIFT = 11,
    CODE_W = 1 << 13,
    CODE_EXTENSION_SHIFT = 14,
    CODE_NEEDS_SHIFT = 17, // the feature that each of its forms needs
    CODE_EVEX_SHIFT = 23,  // the further one for its EVEX form, or 0 if it has none
    CODE_RM_SHIFT = 29,    // two bits, in a row with FIXED_MODRM, which has no EVEX form
    CODE_EVEX_W = 1 << 29,
    CODE_BROADCASTS = 1 << 30, // with EVEX, memory may be one lane: of 64 bits with CODE_EVEX_W, else of 32
};
#define CODE_EVEX_ONLY (UINT32_C(1) << 31)
static inline Features x86_code_needs(uint32_t code) { return X86_FEATURE(code >> CODE_NEEDS_SHIFT & 63); }
static inline bool x86_code_has_evex(uint32_t code) { return code >> CODE_EVEX_SHIFT & 63; }
static inline Features x86_code_evex_needs(uint32_t code) { return X86_FEATURE(code >> CODE_EVEX_SHIFT & 63); }
enum { MAP_NONE, MAP_0F, MAP_0F38, MAP_0F3A, MAP_5 = 5, MAP_6 };
enum { PREFIX_NONE, PREFIX_66, PREFIX_F3, PREFIX_F2 };

typedef enum {
    VARIANT_B,
    VARIANT_W,
    VARIANT_D,
    VARIANT_Q,
    VARIANT_PS,
    VARIANT_PD,
    VARIANT_SS,
    VARIANT_SD,
    VARIANT_COUNT
} X86VariantKind;

enum { X86_WIDEST_BYTES = 64 };
enum { X86_MAX_SLOTS = 6, X86_NO_SLOT = 7 };

// The operands of a row. All but `slots` follows from them.
typedef struct {
    uint32_t fields;                      // a bit for each X86Field
    uint32_t sizes;                       // a bit for each X86Size
    uint8_t reg_slot, rm_slot, vvvv_slot; // or X86_NO_SLOT; `rm_slot` is also that of memory or FIELD_OPCODE
    uint8_t def_slots, operand_slots;     // how many are results, and how many are not numbers
    uint8_t memory_slots;                 // how many, from `rm_slot` on, an address stands for
    uint8_t immediate;                    // the X86Field that holds `imm`
    X86Slot slots[X86_MAX_SLOTS + 1];     // results, then sources, then numbers, then FIELD_NONE
} X86Form;

// The forms that emit.c and encode.c compile a copy of their code for: a name, and the slots in forms.def's words.
// Each has at most three slots, and none in a fixed register. `x` is passed along.
// clang-format off
#define X86_COMMON_FORMS(FORM, x) \
    FORM(x, LOAD, G_ADDRESS)               FORM(x, STORE, G_STORE)                FORM(x, STORE_NUMBER, G_STORE_IMM) \
    FORM(x, UNARY, G_UNARY)                FORM(x, BINARY, G_BINARY)              FORM(x, WITH_NUMBER, G_UPDATE_IMM) \
    FORM(x, COMPARE, G_COMPARE)            FORM(x, COMPARE_NUMBER, G_COMPARE_IMM) FORM(x, TEST, G_TEST) \
    FORM(x, FROM_BYTE, G_EXTEND(R8))       FORM(x, FROM_DWORD, G_EXTEND(R32))     FORM(x, SHIFT, G_SHIFT_IMM) \
    FORM(x, CONSTANT, G_CONSTANT)          FORM(x, PUSH, G_PUSH)                  FORM(x, POP, G_POP) \
    FORM(x, FROM_WORD, G_EXTEND(R16))      FORM(x, TEST_NUMBER, G_TEST_IMM)       FORM(x, FROM_FLAGS, G_SET) \
    FORM(x, VECTOR_LOAD, LOAD(V))          FORM(x, VECTOR_STORE, STORE(V))        FORM(x, VECTOR_SHIFT, SHIFT_IMM) \
    FORM(x, VECTOR_UNARY, UNARY)           FORM(x, VECTOR_BINARY, BINARY)         FORM(x, VECTOR_PICK, UNARY_IMM)
// clang-format on

typedef enum {
    X86_FORM_OTHER,
#define FORM(unused, NAME, ...) X86_FORM_##NAME,
    X86_COMMON_FORMS(FORM, 0)
#undef FORM
        X86_FORM_COUNT
} X86CommonForm;

typedef struct {
    uint32_t codes[VARIANT_COUNT];
    uint32_t traits; // the shared ones, and X86Trait
    uint16_t flags;  // InstFlag, when it has no place
    uint8_t latency;
    uint8_t common_form; // X86CommonForm
    X86Form form;
} X86Row;

extern const X86Row x86_rows[]; // those of the shared opcodes are empty

static inline const X86Row *x86_row(uint32_t opcode) { return &x86_rows[opcode]; }
static inline bool x86_is_vector_opcode(uint32_t opcode) { return opcode >= X86_MOVA && opcode < X86_OPCODE_END; }
static inline bool x86_is_wide(Type type) { return type_bits(type) > 128; }

static inline bool x86_is_zmm(Type type) { return type_bits(type) > 256; }
static inline uint32_t x86_vector_bytes(Type type) {
    return 16U << x86_is_wide(type) << x86_is_zmm(type);
} // of its register
static inline bool x86_has_field(const X86Form *form, X86Field field) { return form->fields >> field & 1; }

static inline X86VariantKind x86_variant_kind(Type type) {
    // By LaneKind: for scalars, and then for vectors.
    static const uint8_t kinds[] = {VARIANT_B,  VARIANT_B,  VARIANT_B,  VARIANT_W, VARIANT_D, VARIANT_Q,
                                    VARIANT_SS, VARIANT_SD, VARIANT_B,  VARIANT_B, VARIANT_B, VARIANT_W,
                                    VARIANT_D,  VARIANT_Q,  VARIANT_PS, VARIANT_PD};
    return (X86VariantKind)kinds[type % COUNT_OF(kinds)];
}

static inline uint32_t x86_code(uint32_t opcode, Type type) { return x86_row(opcode)->codes[x86_variant_kind(type)]; }

static inline bool x86_uses_vex(const Target *target, uint32_t opcode) {
    const uint32_t traits = x86_row(opcode)->traits;
    return traits & VEX_ONLY ||
           (x86_is_vector_opcode(opcode) && target_has(target, X86_HAS_AVX) && !(traits & SSE_ONLY));
}

// The row that has the opcode's EVEX form, if it has one.
static inline uint32_t x86_evex_opcode(uint32_t opcode) { return opcode + !!(x86_row(opcode)->traits & EVEX_IS_NEXT); }
static inline uint32_t x86_evex_code(uint32_t opcode, Type type) { return x86_code(x86_evex_opcode(opcode), type); }
static inline uint32_t x86_broadcast_bytes(uint32_t code) { return code & CODE_EVEX_W ? 8 : 4; }
bool x86_has_evex_form(const Target *target, uint32_t opcode, Type type);

Type x86_vector_instruction_type(const Target *target, uint32_t opcode, Type type);

// An i1 is worked on as 32 bits, and so is the nothing that a store gives.
static inline Type x86_general_type(Type type) { return lane_kind(type) < LANE_I8 ? TYPE_I32 : type; }

// The type whose variant does the instruction's work for `type` on this target, or TYPE_VOID if there is none.
static inline Type x86_instruction_type(const Target *target, uint32_t opcode, Type type) {
    if (x86_is_vector_opcode(opcode)) return x86_vector_instruction_type(target, opcode, type);
    if (is_vector(type) || is_float(type)) return TYPE_VOID;
    type = x86_general_type(type);
    const uint32_t code = x86_code(opcode, type);
    return code && target->features & x86_code_needs(code) ? type : TYPE_VOID;
}

static inline bool x86_has_instruction(const Target *target, uint32_t opcode, Type type) {
    return x86_instruction_type(target, opcode, type) != TYPE_VOID;
}

// Whether a load is for movntdqa, and so cannot be an operand of another instruction.
static inline bool x86_is_streaming_load(const Target *target, const Node *load) {
    return load->aux & ACCESS_STREAMING && is_vector(load->type) && type_bytes(load->type) % 16 == 0 &&
           access_alignment(load->aux) >= type_bytes(load->type) && target_has(target, X86_HAS_SSE41);
}

// Without VEX's v or a size letter.
const char *x86_mnemonic(uint32_t opcode, Type type);

// How many bytes the slot reads or writes if it is memory.
uint32_t x86_memory_bytes(uint32_t opcode, Type type, X86Size size);

typedef Arg X86Emitter(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count);
extern X86Emitter *const x86_emitters[X86_FORM_COUNT];

// Takes one argument for each source of the row. Loads and constants are folded where the row allows.
static inline Arg x86_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    return x86_emitters[x86_row(opcode)->common_form](s, opcode, type, args, count);
}
