// What the files that assemble x86 share: operands as they are written, and the patterns that they are matched with.
#pragma once

#include "assembler/syntax.h"
#include "target/x86/arch.h"

typedef enum {
    NO_FILE,
    FILE_GENERAL,
    FILE_VECTOR,
    FILE_MASK,
    FILE_MMX,
    FILE_STACK, // x87's
    FILE_SEGMENT,
    FILE_CONTROL,
    FILE_DEBUG,
    FILE_POINTER, // rip
} X86File;

typedef struct {
    uint8_t file; // X86File
    uint8_t number, bytes;
    bool is_high_byte; // ah to bh, which are numbered from 4
} X86Register;

typedef enum { WRITTEN_REGISTER, WRITTEN_NUMBER, WRITTEN_MEMORY } X86WrittenKind;

typedef struct {
    X86WrittenKind kind;
    X86Register reg; // or the base
    X86Register index, segment;
    uint8_t scale;        // log2
    uint8_t bytes;        // of memory, if the text says
    uint8_t broadcast;    // the number of lanes, or UINT8_MAX if the text does not say; else 0
    bool is_bare;         // only an expression, as the destination of a branch is
    const AsmExpr *value; // or the displacement, which may be null
    Span modifier;
} X86Written;

enum { X86_MAX_WRITTEN = 5, NO_ROUNDING = 0xFF };

typedef struct {
    X86Written operands[X86_MAX_WRITTEN]; // in Intel's order
    uint32_t count;
    uint8_t mask, rounding; // a register's number, and an X86Rounding
    bool is_zeroing;
    uint8_t lock, repeat, segment, operand_size, address_size, rex; // the prefixes' bytes, or 0
    bool wants_vex, wants_long_vex, wants_evex;
} X86Instruction;

typedef enum {
    IN_NOTHING, // the register that the slot names
    IN_REG,
    IN_RM,
    IN_VVVV,
    IN_OPCODE,
    IN_SELECTOR,
    IN_INDICES, // memory whose index is such a register
    IN_STRING,  // memory at the register that the slot names
    IN_ONE,     // the number 1
    IN_NUMBER,
    IN_SIGNED_BYTE,
    IN_DISTANCE,
} X86Home;

typedef struct {
    uint8_t home;    // X86Home
    X86Register reg; // its file is NO_FILE for one that is never a register
    bool takes_memory;
    uint8_t memory_bytes; // or those of a number; 0 for any
} X86PatternSlot;

typedef enum { ENCODED_PLAINLY, ENCODED_WITH_VEX, ENCODED_WITH_EVEX } X86Scheme;

// One encoding of an instruction, at one size.
typedef struct {
    uint32_t code; // as in a row
    X86Scheme scheme;
    uint8_t operand_bytes; // that a suffix must agree with, or 0
    uint8_t vector_bytes;
    uint8_t offset_unit; // with EVEX, unless it is the memory's size
    uint8_t fixed_modrm; // or 0
    bool is_word;        // it takes the prefix for 16 bits
    bool waits, refuses_mask;
    uint32_t count;
    X86PatternSlot slots[X86_MAX_WRITTEN];
} X86Pattern;

enum { MODIFIES_RELATIVE = ASM_FIRST_USE, MODIFIES_DISPLACEMENT, MODIFIES_BRANCH };

// syntax_operands.c
X86Register x86_register_named(Span name);
X86Register x86_take_register(Asm *a);
void x86_read_operands(Asm *a, X86Instruction *instruction);
int32_t x86_condition_named(Span name); // or -1

// syntax_patterns.c: each tries the patterns of one source for one scheme, and emits the first that suits.
typedef struct {
    Asm *a;
    const X86Instruction *instruction;
    X86Scheme scheme;
    uint32_t operand_bytes, vector_bytes; // from a suffix, or 0
    bool has_v;                           // the mnemonic had one in front
} X86Attempt;

extern const char x86_words[];
bool x86_try_line(const X86Attempt *attempt, const AsmLine *line);
void x86_find_rows(Asm *a, const char *mnemonic, IndexArray *rows);
bool x86_try_row(const X86Attempt *attempt, uint32_t row);

// syntax_encode.c
bool x86_try_pattern(const X86Attempt *attempt, const X86Pattern *pattern);

// syntax_constraints.c
bool x86_print_operand(const AsmUse *use, const AsmValue *value, char modifier);
void x86_surround(const AsmUse *use, bool is_after);
