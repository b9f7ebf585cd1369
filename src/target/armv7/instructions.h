// ARMv7's registers and instruction table, and how selection emits a row of it.
#pragma once

#include "machine/model.h"
#include "target/common.h"

enum {
    ARM_FEATURE_NEON = 1 << 0,
    ARM_FEATURE_VFP4 = 1 << 1,   // fused multiply-add
    ARM_FEATURE_DIVIDE = 1 << 2, // sdiv and udiv in A32
    ARM_FEATURE_AES = 1 << 3,
    ARM_FEATURE_SHA2 = 1 << 4,
    // These two only change how vectors of `half` and `bfloat` are passed.
    ARM_FEATURE_FULL_FP16 = 1 << 6,
    ARM_FEATURE_BF16 = 1 << 7,
    // Where the thread pointer is. The first of these that is set wins, and with none it is in TPIDRURO.
    ARM_FEATURE_THREAD_IN_URW = 1 << 8,
    ARM_FEATURE_THREAD_IN_URO = 1 << 9,
    ARM_FEATURE_THREAD_IN_PRW = 1 << 10,
    // Erratum 1742098: AES may go wrong on a register that was last written 32 bits at a time.
    ARM_FEATURE_FIX_AES = 1 << 11,
};

// The vector bank's units are D0 to D31. A float is the even S register of a low D register; in finished code,
// the odd S register of Dn is number ARM_ODD_SINGLES + n.
enum { ARM_FP = 11, ARM_IP = 12, ARM_SP = 13, ARM_LR = 14, ARM_PC = 15, ARM_ODD_SINGLES = 32 };

typedef enum {
    ARM_CLASS_CORE,
    ARM_CLASS_D,
    ARM_CLASS_Q,
    ARM_CLASS_LOW_D,    // D0 to D15, which hold the S registers
    ARM_CLASS_LOW_Q,    // Q0 to Q7, likewise
    ARM_CLASS_LOWEST_D, // D0 to D7, for a 16-bit lane that is a factor
    ARM_CLASS_EVEN_D,   // a short vector that an instruction reads as the lower half of a Q register
    ARM_CLASS_COUNT
} ArmClass;

// The condition field with its bits 1 to 3 flipped, so that zero is "always". Flipping bit 0 negates.
typedef enum {
    ARM_ALWAYS,
    ARM_GT = 2,
    ARM_LE,
    ARM_GE,
    ARM_LT,
    ARM_HI,
    ARM_LS,
    ARM_VS,
    ARM_VC,
    ARM_MI,
    ARM_PL,
    ARM_HS,
    ARM_LO,
    ARM_EQ,
    ARM_NE,
} ArmCondition;

typedef enum {
    ARM_BEFORE_FIRST_OPCODE = MI_FIRST_TARGET_OPCODE - 1,
#define ROW(NAME, ...) ARM_##NAME,
#include "target/armv7/instructions.def"
#undef ROW
    ARM_OPCODE_END
} ArmOpcode;

typedef enum {
#define FORM(NAME, ...) ARM_FORM_##NAME,
#include "target/armv7/forms.def"
#undef FORM
    ARM_FORM_COUNT
} ArmFormId;

typedef enum {
    SHAPE_NONE,
    SHAPE_CORE,
    SHAPE_SINGLE, // these three are one register for each lane of the instruction's type
    SHAPE_DOUBLE,
    SHAPE_FLOAT, // single or double, as the type's lanes are
    SHAPE_D,
    SHAPE_Q,
    SHAPE_V,        // Q if the type has more than 8 bytes
    SHAPE_LANE,     // lane `imm` of a vector
    SHAPE_LOW,      // as SHAPE_V, within the S registers
    SHAPE_LOW_LANE, // as SHAPE_LANE, likewise
} ArmShape;

// Where a register's number goes: a core register's at bit 0, 8, 12 or 16.
typedef enum { FIELD_NONE, FIELD_R0, FIELD_R8, FIELD_R12, FIELD_R16, FIELD_VD, FIELD_VN, FIELD_VM } ArmField;

// How the operands' lanes compare with the result's. The size field always holds the narrower.
typedef enum { WIDTHS_SAME, WIDTHS_WIDENS, WIDTHS_NARROWS } ArmWidths;

// What an instruction has besides its form's registers. Unless said otherwise, it is in `imm`.
typedef enum {
    EXTRA_NOTHING,
    EXTRA_FLEXIBLE, // see ARM_FLEXIBLE_CONSTANT
    EXTRA_HALFWORD,
    EXTRA_ROTATION,
    EXTRA_SATURATION,  // the result's bits
    EXTRA_FIELD_WIDTH, // these two: the lowest bit, and from bit 8 the width
    EXTRA_FIELD_END,
    EXTRA_DESTINATION, // the place; without one, `imm` bytes from this instruction
    EXTRA_CORE_REGISTERS,
    EXTRA_VECTOR_REGISTERS, // the first D register, and from bit 8 how many
    EXTRA_DATA,             // `imm`, or the place under its mode, an ArmReference
    EXTRA_ZERO,
    EXTRA_WIDTH,
    EXTRA_NO_COUNT,
    EXTRA_LEFT_COUNT,
    EXTRA_RIGHT_COUNT,
    EXTRA_BYTE_OFFSET,
    EXTRA_FLOAT_CONSTANT, // these two: a NeonImmediate
    EXTRA_VECTOR_CONSTANT,
    EXTRA_SPLAT_SIZE,
    EXTRA_SPLAT_LANE,
    EXTRA_FACTOR_LANE,
    EXTRA_CORE_LANE,
    EXTRA_TABLE,
    EXTRA_THREAD_REGISTER, // its number among those of c13
    EXTRA_CYCLE_COUNTER,
    EXTRA_FPSCR,
    EXTRA_PSEUDO,
    // The rest have a place in memory, whose mode is an ArmAddressMode.
    EXTRA_WORD_ADDRESS,
    EXTRA_HALF_ADDRESS,
    EXTRA_FLOAT_ADDRESS,
    EXTRA_BASE_ADDRESS,
    EXTRA_STRUCTURES,
    EXTRA_ALL_LANES,
    EXTRA_ONE_LANE,
} ArmExtra;

// Until it is expanded, the `imm` of a VFP instruction on singles has a bit set for each operand that is an odd one.
// The `imm` of a flexible operand is its bits in the instruction, less those of its registers, which follow the
// form's: a rotated constant; or a register, with an ArmShift at bit 5 and a count at bit 7 or in a further register.
enum { ARM_FLEXIBLE_CONSTANT = 1 << 25, ARM_FLEXIBLE_BY_REGISTER = 1 << 4 };
typedef enum { ARM_LSL, ARM_LSR, ARM_ASR, ARM_ROR } ArmShift;

typedef enum {
    // After the access, the base moves by the offset, or for a NEON access past the bytes moved.
    // The base is then a tied use, with a def of its own.
    ARM_ADDRESS_ADVANCES = 1 << 0,
    // Three or four fields of Q registers take two instructions, each for every other D register.
    ARM_ADDRESS_SPACED = 1 << 1,
} ArmAddressMode;

// An InstFlag of finished code: no literal pool may come before this instruction.
enum { ARM_INST_ATTACHED = 1 << 15 };

// The `condition` of an ARM_WORD: whether code comes before it, or after it.
enum { ARM_POOL_BEGINS = 1, ARM_POOL_ENDS = 2 };

// How a literal refers to a symbol: all but the last by a distance from the literal.
typedef enum {
    ARM_REFERENCE_DIRECT,
    ARM_REFERENCE_GOT,
    ARM_REFERENCE_TLS_DYNAMIC,
    ARM_REFERENCE_TLS_INITIAL,
    ARM_REFERENCE_TLS_LOCAL,
} ArmReference;

// What follows the mnemonic's dot, before the lane size. SUFFIX_NONE and SUFFIX_F rows have no size field.
typedef enum { SUFFIX_NONE, SUFFIX_F, SUFFIX_SIZE, SUFFIX_I, SUFFIX_S, SUFFIX_U, SUFFIX_P } ArmSuffix;

typedef struct {
    uint8_t shape; // ArmShape
    uint8_t field; // ArmField
    uint8_t flags; // OperandFlag
} ArmOperand;

enum { ARM_FORM_OPERANDS = 5 };

typedef struct {
    uint8_t widths; // ArmWidths
    uint8_t size_position, q_position;
    uint8_t extra;                              // ArmExtra
    ArmOperand operands[ARM_FORM_OPERANDS + 1]; // up to the first with SHAPE_NONE
} ArmForm;

typedef enum { WORDS_NEED_Q = FIRST_OWN_TRAIT } ArmTrait; // it has no form for 32-bit lanes in a D register

typedef struct {
    char mnemonic[24];
    uint32_t bits;
    uint16_t traits; // the shared ones, and ArmTrait
    uint16_t flags;  // InstFlag
    uint8_t features;
    uint8_t form;       // ArmFormId
    uint8_t suffix;     // ArmSuffix
    uint8_t lane_sizes; // the lane_bytes() that its type may have, or-ed together
    uint8_t latency;
} ArmRow;

extern const ArmRow armv7_rows[];
extern const ArmForm armv7_forms[ARM_FORM_COUNT];

static inline const ArmRow *armv7_row(uint32_t opcode) { return &armv7_rows[opcode - MI_FIRST_TARGET_OPCODE]; }
static inline const ArmForm *armv7_form(uint32_t opcode) { return &armv7_forms[armv7_row(opcode)->form]; }
static inline bool armv7_is_quad_class(uint32_t reg_class) {
    return reg_class == ARM_CLASS_Q || reg_class == ARM_CLASS_LOW_Q;
}
static inline bool armv7_is_quad(Type type) { return type_bytes(type) > 8; }

// The bytes in the narrowest lanes that an instruction works on.
static inline uint32_t armv7_element_bytes(const ArmForm *form, Type type) {
    return lane_bytes(type) >> (form->widths == WIDTHS_WIDENS);
}

static inline uint32_t armv7_operand_count(const ArmForm *form) {
    uint32_t count = 0;
    while (form->operands[count].shape != SHAPE_NONE) count++;
    return count;
}

// Whether an operand is an S register for each lane.
static inline bool armv7_is_single(ArmShape shape, Type type) {
    return shape == SHAPE_SINGLE || (shape == SHAPE_FLOAT && lane_bytes(type) <= 4);
}

static inline bool armv7_takes_quad(ArmShape shape, Type type) {
    return shape == SHAPE_Q || ((shape == SHAPE_V || shape == SHAPE_LOW) && armv7_is_quad(type));
}

bool armv7_has_instruction(const Target *target, uint32_t opcode, Type type);

// Emits a row. The arguments are its uses in the form's order, then its numbers or its address.
// A constant may stand for a register, and so may a Q register for its lower half, or a short vector for a Q register.
// Further results, as of vzip or vld3, are the virtual registers that follow the one returned. A vzip, vuzp or vtrn
// that repeats one earlier in the block is dropped later, so each result may ask for its own.
Arg armv7_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count);

// The upper half of a Q register, as an argument for a D operand or armv7_join. It costs no instruction.
Arg armv7_upper(Selector *s, Arg quad);

// A Q register of two D arguments; `high` may be ARG_NONE. The allocator avoids the copies where it can.
Arg armv7_join(Selector *s, Type type, Arg low, Arg high);

// A register of its own for a result of armv7_upper; any other argument is returned as it is.
Arg armv7_settle(Selector *s, Type type, Arg arg);
