// A statement of inline assembly as it was written, and the ways in which a target can hold its operands.
#pragma once

#include "base/span.h"
#include "ir/target.h"

enum { MAX_ASM_OPERANDS = 128, NOT_TIED = 0xFF };

// What the statement asks of one operand.
typedef struct {
    const char *codes; // such as "rm" or "{ax}"; a `|` separates alternatives
    Type type;         // of the value, or of what an indirect operand points to; void if no register could hold that
    uint8_t tied;      // the output whose place an input shares, or NOT_TIED
    bool is_output, is_early, is_label;
    bool is_indirect; // its argument is an address
} AsmConstraint;

// An OP_ASSEMBLY lists a value for each operand that has an argument, and has a result for each other output.
struct AsmStatement {
    const char *code;
    const char *clobbers;          // a word list
    const AsmConstraint *operands; // the outputs first
    uint32_t operand_count;
    Position position;
    bool is_intel;
    bool aligns_stack; // it may call
    // An `asm goto` has one more output, at this index, which tells where it goes. To its code, that operand is the
    // last.
    bool has_way_out;
    uint8_t way_out;
};

static inline bool asm_has_argument(const AsmConstraint *operand) {
    return operand->is_indirect || !(operand->is_output || operand->is_label);
}

typedef enum {
    ASM_NOTHING,
    ASM_REGISTER,
    ASM_MEMORY,
    ASM_ADDRESS, // a value that is written as the memory that it points to
    ASM_NUMBER,
    ASM_SYMBOL,
    ASM_LABEL,
} AsmKind;

// How one operand is held.
typedef struct {
    int64_t number; // or what is added to the symbol
    uint64_t among; // unless 0, it must be one of these registers of its bank; for a pair, the first must
    SymbolId symbol;
    Type held;    // in each of its registers
    uint8_t kind; // AsmKind
    uint8_t bank; // RegBank
    uint8_t reg_class;
    uint8_t parts;   // how many registers it takes
    uint8_t spacing; // from the first of a pair to the second
    // Unless 0, the target's own number for a place that the allocator does not manage, such as a flag. The value then
    // waits in a register or in memory, from and to which the target moves it, and `among` are clobbered.
    uint8_t special;
    bool is_link; // that place holds the function's return address
    bool is_kept; // the function's caller expects it unchanged
} AsmChoice;

struct AsmConstraintRules {
    // One letter, several that followed a `^`, or a register's name in its braces. `number` is null unless the operand
    // is a constant. Gives ASM_NOTHING for a code that does not suit, and for those that all targets share but `r`.
    AsmChoice (*read)(const Target *target, Span code, Type type, const int64_t *number);

    uint8_t integer_registers; // that a statement can be given, even in a function with a frame pointer
    bool folds_addresses;      // a memory operand may have an offset, a symbol or a place in the frame
};

static inline AsmChoice asm_in_register(RegBank bank, uint32_t reg_class, uint64_t among) {
    return (AsmChoice){
        .among = among, .kind = ASM_REGISTER, .bank = (uint8_t)bank, .reg_class = (uint8_t)reg_class, .parts = 1};
}

static inline AsmChoice asm_number_if(bool fits, int64_t number) {
    return (AsmChoice){.number = number, .kind = fits ? ASM_NUMBER : ASM_NOTHING};
}

// The number in a name such as `x19`, which must be below `count`; or -1. The prefix is in lower case.
int32_t asm_numbered_name(Span name, const char *prefix, uint32_t count);

// The index of the name in a word list, whatever its case; or -1.
int32_t asm_listed_name(Span name, const char *list);
