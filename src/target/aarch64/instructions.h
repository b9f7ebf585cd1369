// AArch64's registers, features and instruction table. Constraints, encoding and printing all derive from the table.
#pragma once

#include "machine/select.h"
#include "target/common.h"

enum {
    A64_NEON = 1 << 0,
    A64_FP = 1 << 1,
    A64_CRC = 1 << 2,
    A64_AES = 1 << 3,
    A64_LSE = 1 << 4,
    A64_DOTPROD = 1 << 5,
    A64_SHA2 = 1 << 6,
    A64_SHA3 = 1 << 7,
    A64_RDM = 1 << 8,
    A64_I8MM = 1 << 9,
    A64_FULL_FP16 = 1 << 10,
    A64_FP16_FML = 1 << 11,
    A64_BF16 = 1 << 12,
};

// Features that add no instruction: a workaround, and other registers for the thread pointer, of which the last wins.
enum {
    A64_FIX_835769 = 1 << 16,
    A64_THREAD_IN_RO_EL0 = 1 << 17,
    A64_THREAD_IN_EL1 = 1 << 18,
    A64_THREAD_IN_EL2 = 1 << 19,
    A64_THREAD_IN_EL3 = 1 << 20,
};

// The stack pointer and the zero register share the encoding 31. The scratch register is never allocated.
enum { A64_SCRATCH = 16, A64_TAIL_CALLEE = 17, A64_FRAME = 29, A64_LINK = 30, A64_SP = 31, A64_ZR = 63 };

// Multiplies by a 16-bit lane can name only the first 16 vector registers.
typedef enum { A64_CLASS_GENERAL, A64_CLASS_VECTOR, A64_CLASS_LOW_VECTOR, A64_CLASS_COUNT } A64Class;

typedef enum {
    A64_BEFORE_FIRST_OPCODE = MI_FIRST_TARGET_OPCODE - 1,
#define ROW(NAME, ...) A64_##NAME,
#include "target/aarch64/instructions.def"
#undef ROW
    A64_OPCODE_END,
    // Added to a widening or narrowing opcode for its `2` form. Narrowing then takes the lower half as its first arg.
    A64_UPPER = 1 << 10
} A64Opcode;

// Flipping bit 0 negates.
typedef enum {
    COND_EQ,
    COND_NE,
    COND_HS,
    COND_LO,
    COND_MI,
    COND_PL,
    COND_VS,
    COND_VC,
    COND_HI,
    COND_LS,
    COND_GE,
    COND_LT,
    COND_GT,
    COND_LE
} A64Condition;

// As mrs encodes them.
typedef enum {
    SYSTEM_FPCR = 0x5A20,
    SYSTEM_FPSR = 0x5A21,
    SYSTEM_CNTVCT_EL0 = 0x5F02,
    SYSTEM_TPIDR_EL0 = 0x5E82,
    SYSTEM_TPIDRRO_EL0 = 0x5E83,
    SYSTEM_TPIDR_EL1 = 0x4684,
    SYSTEM_TPIDR_EL2 = 0x6682,
    SYSTEM_TPIDR_EL3 = 0x7682,
} A64SystemRegister;

typedef enum { SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR } A64Shift;
typedef enum { UXTB, UXTH, UXTW, UXTX, SXTB, SXTH, SXTW, SXTX } A64Extension;

// Place.mode. After a MODE_POST access, the base moves on by the offset.
typedef enum {
    MODE_PLAIN,
    MODE_UXTW, // of the index
    MODE_SXTW,
    MODE_PRE,
    MODE_POST,
    MODE_GOT, // these name a part of a symbol's address, or of its table entry
    MODE_TLS_OFFSET,
    MODE_TLS_DESCRIPTOR,
    MODE_TLS_HIGH,
    MODE_TLS_LOW,
} A64Mode;

// The `condition` of a load or store that must stay as it is.
enum { VOLATILE_ACCESS = 1 };

// What a field holds. Numbers are in MachineInst.imm, but those marked (c), which are in its `condition`.
typedef enum {
    FIELD_END,
    FIELD_GENERAL, // w or x, by the lane size
    FIELD_W,
    FIELD_X,
    FIELD_EXTENDED, // w or x, by the EXTEND
    FIELD_VECTOR,   // 8 or 16 bytes
    FIELD_FULL,     // 16 bytes
    FIELD_SCALAR,
    FIELD_WHOLE,       // b, h, s, d or q, by the type's size
    FIELD_LIST,        // as many consecutive registers as the row says
    FIELD_TABLE,       // the same, of 16 bytes each
    FIELD_LANE,        // a register and a number
    FIELD_SOURCE_LANE, // a register and a number (c)
    FIELD_MULTIPLIER,  // a register and a number
    FIELD_LANE_LIST,   // registers and a number
    FIELD_ADDRESS,     // the Place
    FIELD_PAIR_ADDRESS,
    FIELD_BASE,
    FIELD_SYMBOL,
    FIELD_LABEL, // without a Place, its offset is from this instruction
    FIELD_NUMBER,
    FIELD_ADDEND,
    FIELD_BITMASK,
    FIELD_TO_BIT,
    FIELD_FROM_BIT,
    FIELD_BIT,
    FIELD_LEFT,
    FIELD_RIGHT,
    FIELD_FRACTION,
    FIELD_FLOAT,   // eight bits, as neon_float_immediate gives them
    FIELD_PATTERN, // a NeonImmediate
    FIELD_HINT,
    FIELD_SYSTEM,      // an A64SystemRegister
    FIELD_WIDTH,       // (c)
    FIELD_HALFWORD,    // (c)
    FIELD_SOURCE_BITS, // (c)
    FIELD_CONDITION,   // (c), the low four bits
    FIELD_NEGATED_CONDITION,
    FIELD_SUFFIX,
    FIELD_FLAGS,  // the high four bits of the condition's arg; these and the rest take no arg of their own
    FIELD_SHIFT,  // an A64Shift (c) and an amount
    FIELD_EXTEND, // an A64Extension (c) and an amount
    FIELD_ZERO,
    FIELD_LANE_BITS,
    FIELD_AGAIN, // the last register once more
} FieldKind;

// LANES_SHORT are half as wide too, but no more in number than the type has.
typedef enum { LANES_SAME, LANES_HALF, LANES_SHORT, LANES_DOUBLE, LANES_BYTE, LANES_SOURCE } FieldLanes;

typedef struct {
    uint8_t kind; // FieldKind
    uint8_t position;
    uint8_t lanes; // FieldLanes
} Field;

typedef enum {
    NO_RESULT,
    RESULT,
    TWO_RESULTS,
    TIED_RESULT, // the first field is read too
    HALF_RESULT, // tied in the A64_UPPER form
    LAST_RESULT, // the second field is the result
} Results;

// Which bits of the word the type decides.
typedef enum {
    SIZE_SF = 1 << 0,      // 31: 64 bits
    SIZE_N = 1 << 1,       // 22: 64 bits
    SIZE_W = 1 << 2,       // 22: 32 bits
    SIZE_Q = 1 << 3,       // 30: 16 bytes
    SIZE_UPPER = 1 << 4,   // 30: A64_UPPER
    SIZE_LANE = 1 << 5,    // 22-23: the lane size
    SIZE_HALF = 1 << 6,    // 22-23: half the lane size
    SIZE_LIST = 1 << 7,    // 10-11: the lane size
    SIZE_IMM5 = 1 << 8,    // 16-20: the lane size, as one bit
    SIZE_ACCESS = 1 << 9,  // 30-31 and 23: the bytes moved
    SIZE_PAIR = 1 << 10,   // 30-31: likewise
    SIZE_ATOMIC = 1 << 11, // 30-31: the lane size
    SIZE_ANY = 1 << 12,    // 22-23: the lane size, counted for floats as for integers
} Sizing;

enum { MAX_FIELDS = 4 };

typedef struct {
    uint8_t results;              // Results
    uint16_t sizing;              // Sizing
    Field fields[MAX_FIELDS + 1]; // up to a FIELD_END
} A64Form;

typedef enum {
#define FORM(NAME, ...) FORM_##NAME,
#include "target/aarch64/forms.def"
#undef FORM
    FORM_COUNT
} A64FormId;

// Which variants of a row follow it.
typedef enum {
    WITH_ADDEND = FIRST_OWN_TRAIT << 0, // an immediate, and then an extended register, in place of the last operand
    WITH_BITMASK = FIRST_OWN_TRAIT << 1,
    WITH_LANE = FIRST_OWN_TRAIT << 2,
} A64Trait;

typedef struct {
    char mnemonic[12];
    uint32_t bits;
    uint32_t scalar_bits; // if they are not the vector's with bits 28 and 30 set
    uint16_t types;       // type_class() bits
    uint16_t traits;      // the shared ones, and A64Trait
    uint16_t flags;       // InstFlag
    uint16_t features;
    uint8_t form; // A64FormId
    uint8_t latency;
    uint8_t scalars;   // bit n is set if it has a scalar form for lanes of 2^n bytes
    uint8_t bytes;     // that it moves, unless that is the whole type
    uint8_t registers; // in its list
} A64Row;

extern const A64Row aarch64_rows[A64_OPCODE_END];
extern const A64Form aarch64_forms[FORM_COUNT];

static inline const A64Row *aarch64_row(uint32_t opcode) { return &aarch64_rows[opcode % A64_UPPER]; }
static inline const A64Form *aarch64_form(uint32_t opcode) { return &aarch64_forms[aarch64_row(opcode)->form]; }

static inline bool aarch64_has_instruction(const Target *target, uint32_t opcode, Type type) {
    const A64Row *row = aarch64_row(opcode);
    return row->types & type_class(type) && target_has(target, row->features);
}

// Emits a row of the table and gives its result. A vector of up to 8 bytes takes the 64-bit form, unless its lanes
// are 64 bits wide; the rest of the register is then junk. An ARG_VALUE is folded where the row has a variant for it.
Arg aarch64_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count);

// The shape that an instruction has, given its type.
static inline bool is_scalar_form(const MachineInst *inst) {
    return lane_count(inst->type) == 1 && aarch64_row(inst->opcode)->scalars & lane_bytes(inst->type);
}

static inline bool is_full_width(const MachineInst *inst) {
    if (aarch64_form(inst->opcode)->sizing & SIZE_UPPER) return inst->opcode & A64_UPPER;
    return type_bits(inst->type) > 64 || lane_bits(inst->type) == 64;
}

// `form` is that of the opcode, here and below. It is passed so that a caller which knows it can have the rest folded.
static ALWAYS_INLINE bool has_tied_result(const A64Form *form, uint32_t opcode) {
    return form->results == TIED_RESULT || (form->results == HALF_RESULT && opcode & A64_UPPER);
}

static inline uint32_t access_bytes(uint32_t opcode, Type type) {
    const uint32_t bytes = aarch64_row(opcode)->bytes;
    return bytes ? bytes : next_power_of_two(type_bytes(type));
}

static inline bool is_scaled_offset(int64_t offset, uint32_t bytes) {
    return !(offset & (bytes - 1)) && fits_unsigned(offset, 12 + floor_log2(bytes));
}

static inline bool is_access_offset(int64_t offset, uint32_t bytes) {
    return is_scaled_offset(offset, bytes) || fits_signed(offset, 9);
}

static inline bool is_pair_offset(int64_t offset, uint32_t bytes) {
    return !(offset & (bytes - 1)) && fits_signed(offset, 7 + floor_log2(bytes));
}

static inline uint32_t register_bits(Type type) { return lane_bits(type) == 64 ? 64 : 32; }

// The kind of the field in which a form has its address, if it has one: the last of two or three.
static inline uint32_t address_kind(uint32_t opcode) {
    const Field *fields = aarch64_form(opcode)->fields;
    return fields[2].kind != FIELD_END ? fields[2].kind : fields[1].kind;
}

// What a post-indexed list access adds to its base.
uint32_t list_bytes(const MachineInst *inst);

// Negates a conditional branch.
bool aarch64_invert_branch(MachineInst *branch);

static ALWAYS_INLINE uint32_t field_register_count(uint32_t opcode, uint32_t kind) {
    return kind == FIELD_LIST || kind == FIELD_TABLE || kind == FIELD_LANE_LIST ? aarch64_row(opcode)->registers : 1;
}

uint32_t field_lane_bits(const MachineInst *inst, Field field);

// The register that the form's nth field names: the first of a list, or an address's base. An index is the last
// operand.
static ALWAYS_INLINE PhysReg field_register(const MachineInst *inst, const A64Form *form, uint32_t n) {
    if (form->fields[n].kind >= FIELD_ADDRESS)
        return inst->operands[inst->operand_count - 1 - inst->place.has_index].reg;
    if (form->results == LAST_RESULT) return inst->operands[1 - n].reg;
    uint32_t operand =
        n && has_tied_result(form, inst->opcode) ? field_register_count(inst->opcode, form->fields[0].kind) : 0;
#pragma GCC unroll 3
    for (uint32_t i = 0; i < n; i++) operand += field_register_count(inst->opcode, form->fields[i].kind);
    return inst->operands[operand].reg;
}
