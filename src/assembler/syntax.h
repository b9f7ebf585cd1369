// What a target tells the assembler of its syntax, and the means that it is given to read operands and emit code.
//
// There are no tokens. Text is read at `at`, within one statement that has no comments and ends with a zero byte. Each
// asm_take function skips blanks, and moves on only if it finds what it looks for; so to try another reading of an
// operand, a target only sets `at` back.
#pragma once

#include "assembler/assembler.h"

typedef struct AsmExpr AsmExpr;
typedef struct AsmState AsmState;

struct Asm {
    StatementReader reader; // first, so that it leads back here
    const Syntax *syntax;
    const Target *target;
    Arena *arena;
    const char *at;
    Span modifier; // of the latest expression, such as `@toc@ha`
    bool is_intel;
    AsmState *state; // the shared code's own
};

// An instruction of 32 bits, as far as it has been matched.
typedef struct {
    uint32_t bits;
    uint32_t shape;            // the target's own: what earlier operands demand of later ones
    const AsmExpr *expression; // for `fixup`, or null
    FixupKind fixup;
    uint8_t fixup_offset;
} AsmWord;

// What a modifier makes of an expression. `use` is a size in bytes for data, or from ASM_FIRST_USE on the target's own.
typedef struct {
    char name[20]; // in lower case
    uint8_t use;
    FixupKind fixup;
    FixupKind less_here; // the kind once an address in the fixup's own section is subtracted, or 0
} AsmModifier;

enum { ASM_FIRST_USE = 16 };

// A statement whose operands have their registers.
typedef struct {
    Asm *a;
    Text *text;
    const MachineFunction *mf;
    const MachineInst *inst;
    const MachineStatement *statement;
} AsmUse;

struct Syntax {
    // Reads the operands and emits the instruction. The mnemonic is in lower case.
    void (*instruction)(Asm *a, const char *mnemonic);

    // For those of its own. Returns false if it has none of that name.
    bool (*directive)(Asm *a, Span name);

    // Reads a register's name, and gives its number in DWARF or -1.
    int32_t (*take_dwarf_register)(Asm *a);

    // Writes an operand as `modifier`, which may be 0, asks. Returns false if that does not suit it.
    bool (*print_operand)(const AsmUse *use, const AsmValue *value, char modifier);

    // Writes whole lines that go before the statement's own, or after them, such as the moves of special operands.
    void (*surround)(const AsmUse *use, bool is_after);

    const AsmModifier *modifiers;   // ends with a `use` of 0
    uint64_t relative_fixups;       // a bit for each FixupKind that measures from its own place
    uint64_t constant_fixups;       // and for each that `patch` can fill with a plain number
    const char *ignored_directives; // a word list
    const char *far_jump;           // for the JIT: reaches the symbol `.Lfar` at any distance; or null
    uint8_t word_bytes;             // of `.word`
    bool has_words;                 // every instruction has 32 bits
    bool aligns_by_bytes;           // `.align` does not take a power of two

    // For asm_match_word. words.c explains the table.
    const char *words;
    void (*find_rows)(Asm *a, const char *mnemonic, IndexArray *rows);
    bool (*match_row)(Asm *a, uint32_t row, AsmWord *word);
    bool (*match_field)(Asm *a, char letter, uint32_t position, AsmWord *word);

    // May be null. Whether a word is a register's name, and so no symbol's.
    bool (*is_register)(const Asm *a, Span name);
};

// scan.c

// Names the statement that is being read.
_Noreturn void asm_fail(const Asm *a, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
_Noreturn void asm_fail_instruction(const Asm *a, const char *mnemonic, bool is_known);

char asm_peek(Asm *a);
bool asm_take(Asm *a, char c);
void asm_expect(Asm *a, char c);
void asm_expect_end(Asm *a);

// A symbol's, which may be quoted; empty if there is none.
Span asm_take_name(Asm *a);

// Letters, digits and `_`; empty if there are none.
Span asm_take_word(Asm *a);

// The index of the next word in a word list, whatever its case; or -1.
int32_t asm_take_listed(Asm *a, const char *list);
int32_t asm_take_numbered(Asm *a, const char *prefix, uint32_t count);

// A decimal number, rounded to a float if `is_single`.
bool asm_take_float(Asm *a, bool is_single, double *value);

// statements.c

enum { ASM_MNEMONIC_SIZE = 32 };

// In lower case; empty if there is none.
void asm_take_mnemonic(Asm *a, char mnemonic[ASM_MNEMONIC_SIZE]);

// expressions.c

// Null if none is there. A term stops at `+` and `-`, and keeps the modifier of the terms before it.
const AsmExpr *asm_take_expression(Asm *a);
const AsmExpr *asm_take_term(Asm *a);

// An expression without a modifier whose value is known already.
bool asm_take_number(Asm *a, int64_t *number);
bool asm_is_number(const AsmExpr *expression, int64_t *number);
const AsmExpr *asm_number(Asm *a, int64_t number);

// `operation` is `+` or `-`, and `left` may be null for nothing.
const AsmExpr *asm_combine(Asm *a, char operation, const AsmExpr *left, const AsmExpr *right);
const AsmExpr *asm_plus(Asm *a, const AsmExpr *expression, int64_t number);
const AsmExpr *asm_here(Asm *a);

const AsmExpr *asm_symbol(Asm *a, Span name);

// pieces.c

void asm_emit(Asm *a, const uint8_t *bytes, uint32_t size);
void asm_emit_instruction(Asm *a, const uint8_t *bytes, uint32_t size);
void asm_emit_word(Asm *a, const AsmWord *word);

// Leaves a fixup of `size` bytes, that many `ahead` of what has been emitted.
void asm_add_fixup(Asm *a, uint32_t ahead, FixupKind kind, uint32_t size, const AsmExpr *value);

// A branch that takes a byte for its distance if that reaches, and else 32 bits. Both count from its end.
typedef struct {
    uint8_t near_opcode, far_opcode[2], far_opcode_size;
    FixupKind near_fixup, far_fixup;
} AsmBranch;

void asm_emit_branch(Asm *a, AsmBranch branch, const AsmExpr *destination);

// Gives the address of a constant that follows the code, or the next `.ltorg`.
const AsmExpr *asm_literal(Asm *a, const AsmExpr *value, uint32_t size);

// fixups.c

// The row for the latest expression's modifier, or null.
const AsmModifier *asm_find_modifier(const Asm *a, uint32_t use);

// symbols.c

// Notes how far into the function that the name stands for its second entry lies.
void asm_set_local_entry(Asm *a);

// frames.c

// Of a function in ARM's exception index.
typedef struct {
    ByteArray opcodes; // that undo its prologue, with the last byte first
    bool cannot_unwind;
    // The target's own.
    int64_t below_frame_pointer;
    uint8_t frame_pointer;
    bool has_frame_pointer;
} AsmUnwinding;

void asm_start_frame(Asm *a);
void asm_end_frame(Asm *a);

// Of the frame that assembly has started.
AsmUnwinding *asm_unwinding(Asm *a);

// words.c

// What a mnemonic may stand for: lines of a table, and rows of the target's.
typedef struct {
    const char *line; // from its operands on
    const char *rest; // of the mnemonic, from where the line's name has a choice
    uint32_t bits;    // that those choices give
} AsmLine;

typedef struct {
    ARRAY(AsmLine) lines;
    IndexArray rows;
} AsmMeanings;

AsmMeanings asm_meanings(Asm *a, const char *mnemonic);

typedef enum { ASM_UNKNOWN, ASM_MISMATCHED, ASM_MATCHED } AsmOutcome;

// Leaves `at` as it was unless it matches.
AsmOutcome asm_match_word(Asm *a, const char *mnemonic, AsmWord *word);

// The whole of reading an instruction, where a mnemonic needs no taking apart.
void asm_read_word(Asm *a, const char *mnemonic);

// A number in this range, after an optional `#`.
bool asm_take_in_range(Asm *a, int64_t least, int64_t greatest, int64_t *number);

// substitution.c

static inline PhysReg asm_register(const AsmUse *use, const AsmValue *value, uint32_t part) {
    return use->inst->operands[value->operand + part].reg;
}

static inline PhysReg asm_base(const AsmUse *use, const AsmValue *value) {
    return value->base != NO_REG ? value->base : asm_register(use, value, 0);
}

// A number, a symbol with its offset or a label, without any sign of an immediate. Returns false for other operands.
bool asm_print_constant(const AsmUse *use, const AsmValue *value);
void asm_print_symbol(const AsmUse *use, SymbolId id, int64_t offset);
