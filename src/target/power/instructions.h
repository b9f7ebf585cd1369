// POWER's registers, features and instruction table.
// Immediates are the manual's, which numbers elements from the most significant; the IR's lane 0 is the least.
#pragma once

#include "machine/select.h"
#include "target/common.h"

// POWER8 is the baseline. LLVM's two features for POWER9 are only used together.
enum {
    POWER_BASELINE = 1 << 0,
    POWER_ISA_3_0 = 1 << 1,
    POWER_9_VECTOR = 1 << 2,
    POWER_CRYPTO = 1 << 3,
    POWER_9 = POWER_ISA_3_0 | POWER_9_VECTOR
};

// The vector bank holds the float registers, then AltiVec's.
typedef enum { POWER_GPR, POWER_FPR, POWER_VR, POWER_VSR, POWER_CLASS_COUNT } PowerClass;
#define POWER_FLOAT_REG(number) VECTOR_REG(number)
#define POWER_ALTIVEC_REG(number) VECTOR_REG(32 + (number))

// The integer registers that are never allocated. As a base or the first operand of addi and isel, r0 reads as zero.
enum { POWER_R0 = 0, POWER_STACK = 1, POWER_TOC = 2, POWER_SCRATCH = 12, POWER_THREAD = 13 };
enum { POWER_FRAME_POINTER = 31 };

typedef enum {
    PPC_BEFORE_FIRST_OPCODE = MI_FIRST_TARGET_OPCODE - 1,
#define ROW(NAME, ...) PPC_##NAME,
#include "target/power/instructions.def"
#undef ROW
    PPC_OPCODE_END,
    // What `finish` turns into several instructions.
    PPC_CONSTANT = PPC_OPCODE_END, // the integer `imm`
    PPC_REPEATED_CONSTANT,         // the vector that has `imm` in both doublewords
    PPC_ATOMIC_UPDATE,             // old value; address, operand; `imm` is the combining opcode, or 0 to exchange
    PPC_ATOMIC_SWAP_IF,            // old value; address, expected, replacement
    PPC_ATOMIC_PAIR,               // old halves, the low one first; address; to swap, the expected and the new halves
    PPC_THREAD_LOCAL,              // asks __tls_get_addr for the place's variable
    PPC_ALLOCA,                    // address; size
    PPC_STACK_RESTORE,
    // What the encoder and printer write specially.
    PPC_GLOBAL_ENTRY, // derives the TOC pointer from r12; the place is the symbol .TOC.
    PPC_CALL_TLS,     // calls __tls_get_addr, which is symbol `imm`, for the place's variable
    PPC_ADD_TLS,      // adds the thread pointer to the offset of the place's variable
} PowerOpcode;

typedef enum {
    PPC_NO_FIELD,
    // Registers.
    PPC_RT,
    PPC_RA,
    PPC_RB,
    PPC_RC,
    PPC_FT,
    PPC_FA,
    PPC_FB,
    PPC_FC,
    PPC_VT,
    PPC_VA,
    PPC_VB,
    PPC_VC,
    PPC_XT,
    PPC_XA,
    PPC_XB,
    PPC_XC,
    PPC_XQ,
    // The result's register again.
    PPC_XA_AGAIN,
    PPC_XB_AGAIN,
    // Numbers. One of 16 bits is all of `imm`; the others take a byte of it each, from the least significant up.
    PPC_SIGNED16,
    PPC_UNSIGNED16,
    PPC_SIGNED5,
    PPC_SHIFT5,
    PPC_MASK_BEGIN5,
    PPC_MASK_END5,
    PPC_SHIFT6,
    PPC_MASK_EDGE6,
    PPC_INDEX,
    PPC_BYTE,
    PPC_BYTE_COUNT,
    PPC_PICK,
    PPC_CLASSES,
    PPC_SIGMA_KIND,
    PPC_SIGMA_LANES,
    PPC_BIT_T,
    // The field of the condition register that `condition` numbers.
    PPC_CR_FIELD,
    // The place: a displacement that is a multiple of 1, 4 or 16; a base and perhaps an index; an offset's upper half.
    PPC_AT_D,
    PPC_AT_DS,
    PPC_AT_DQ,
    PPC_AT_X,
    PPC_AT_HIGH,
    // With no place, a label is `imm` bytes on.
    PPC_NEAR_LABEL,
    PPC_FAR_LABEL,
} PowerField;

enum { PPC_MAX_FIELDS = 5 };

typedef struct {
    bool has_result;
    uint8_t fields[PPC_MAX_FIELDS + 1]; // PowerField, up to the first PPC_NO_FIELD
} PowerForm;

typedef enum {
    TIED = FIRST_OWN_TRAIT << 0,     // the result's register is also read: that is the first operand, and has no field
    PAIRED = FIRST_OWN_TRAIT << 1,   // the next row is its indexed form
    LANEWISE = FIRST_OWN_TRAIT << 2, // it treats both doublewords alike and apart
    SPLATS = FIRST_OWN_TRAIT << 3,   // its result's doublewords are equal
} PowerTrait;

typedef enum {
#define FORM(NAME, ...) POWER_FORM_##NAME,
#include "target/power/forms.def"
#undef FORM
} PowerFormName;

typedef struct {
    char mnemonic[16];
    uint32_t bits[4]; // by power_size_index
    uint16_t traits;  // the shared ones, and PowerTrait
    uint16_t flags;   // InstFlag
    uint8_t form, latency, features;
} PowerRow;

extern const PowerRow power_rows[];
extern const PowerForm power_forms[];

static inline bool power_is_in_table(uint32_t opcode) {
    return opcode >= MI_FIRST_TARGET_OPCODE && opcode < PPC_OPCODE_END;
}
static inline const PowerRow *power_row(uint32_t opcode) { return &power_rows[opcode - MI_FIRST_TARGET_OPCODE]; }
static inline const PowerForm *power_form(uint32_t opcode) { return &power_forms[power_row(opcode)->form]; }
static inline uint32_t power_size_index(Type type) { return floor_log2(lane_bytes(type)) & 3; }

static inline bool power_field_is_register(uint32_t field) { return field >= PPC_RT && field <= PPC_XQ; }
static inline bool power_field_is_number(uint32_t field) { return field >= PPC_SIGNED16 && field <= PPC_BIT_T; }
static inline bool power_field_is_address(uint32_t field) { return field >= PPC_AT_D && field <= PPC_AT_HIGH; }

// The field of a table instruction's address, or PPC_NO_FIELD.
PowerField power_address_field(uint32_t opcode);

// A branch's `condition`: a bit of the condition register, and whether it must be clear rather than set.
typedef enum {
    PPC_LESS,
    PPC_GREATER,
    PPC_EQUAL,
    PPC_UNORDERED,
    PPC_ALL_LANES = 24,
    PPC_NO_LANES = 26,
    PPC_BIT_MASK = 31,
    PPC_NOT = 32,
    PPC_COUNTS_DOWN = 64 // in place of a bit: the count register is zero once 1 is taken from it
} PowerCondition;

// As the `condition` of an xxpermdi: it is the doubleword swap after a little-endian lxvd2x, or before a stxvd2x.
enum { PPC_AFTER_LOAD = 1, PPC_BEFORE_STORE = 2 };

// As the `condition` of an lvx or a stvx: it matters that the address's low four bits are ignored.
enum { PPC_TRUNCATES_ADDRESS = 1 };

// A place's `mode`: what a symbol's displacement measures.
typedef enum { PPC_FROM_TOC, PPC_GOT_ENTRY, PPC_FROM_THREAD, PPC_GOT_THREAD_OFFSET, PPC_GOT_TLS_INDEX } PowerPlaceMode;

static inline bool power_has_instruction(const Target *target, uint32_t opcode, Type type) {
    const PowerRow *row = power_row(opcode);
    return row->bits[power_size_index(type)] && target_has(target, row->features);
}

// `args` are the operands in assembly's order, without the result, and after the old result of a tied instruction.
// An address is one ARG_VALUE or ARG_REG. A number in place of an integer register names a reserved one.
Arg power_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count);

// Packs a rotate's count and the edges of its mask into `imm`.
static inline int64_t power_numbers(uint32_t first, uint32_t second, uint32_t third) {
    return first | second << 8 | third << 16;
}
