// What the files that assemble ARMv7 share: the readers of its operands.
#pragma once

#include "assembler/syntax.h"
#include "target/armv7/arch.h"

enum { MODIFIES_HALF = ASM_FIRST_USE };

// syntax_operands.c. These give a register's number, or -1.
int32_t armv7_core_named(Span name);
int32_t armv7_take_core(Asm *a);
bool armv7_take_lane(Asm *a, uint32_t count, int64_t *lane);
bool armv7_take_core_list(Asm *a, AsmWord *word);

// The D registers or S registers in braces.
typedef struct {
    uint32_t first, count, spacing;
    int64_t lane; // or one of the two below
    bool is_single;
} ArmList;

enum { ARM_WHOLE = -1, ARM_ALL_LANES = -2 };

bool armv7_take_list(Asm *a, ArmList *list);
bool armv7_match_field(Asm *a, char letter, uint32_t position, AsmWord *word);

// syntax_structures.c: `word` has the number of fields less one in bits 8 and 9, and the size's log2 in bits 6 and 7.
bool armv7_take_structures(Asm *a, AsmWord *word);

// syntax_rows.c
void armv7_find_rows(Asm *a, const char *mnemonic, IndexArray *rows);
bool armv7_match_row(Asm *a, uint32_t row, AsmWord *word);

// syntax_constraints.c
bool armv7_print_operand(const AsmUse *use, const AsmValue *value, char modifier);
void armv7_surround(const AsmUse *use, bool is_after);

// syntax_unwinding.c
bool armv7_unwinding_directive(Asm *a, Span name);
