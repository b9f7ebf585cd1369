// What the files that assemble AArch64 share: the readers of its operands.
#pragma once

#include "assembler/syntax.h"
#include "target/aarch64/arch.h"

// The last is followed by one for each further size, up to 16 bytes.
enum { MODIFIES_PAGE = ASM_FIRST_USE, MODIFIES_ADDEND, MODIFIES_ACCESS };

#define A64_CONDITIONS "eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv - - cs cc"

// syntax_operands.c. Each gives a register's number, or -1. A `bits` or `lanes` of ANY_SIZE is filled in.
enum { ANY_SIZE = 0xFF };

int32_t aarch64_take_general(Asm *a, uint32_t *bits, bool takes_sp);
int32_t aarch64_take_scalar(Asm *a, uint32_t bits);
int32_t aarch64_take_vector(Asm *a, uint32_t *lanes, uint32_t *bits); // with no lanes for `v0.s`
int32_t aarch64_take_list(Asm *a, uint32_t *count, uint32_t *lanes, uint32_t *bits);
int32_t aarch64_take_condition(Asm *a);
int32_t aarch64_take_system_register(Asm *a);
bool aarch64_take_lane(Asm *a, uint32_t count, int64_t *lane);

// The eight bits that stand for a float.
bool aarch64_take_float(Asm *a, int64_t *immediate);
bool aarch64_take_label(Asm *a, FixupKind fixup, AsmWord *word);
bool aarch64_take_symbol(Asm *a, uint32_t use, AsmWord *word);

// What follows a list's address: nothing, or by how much its base moves on.
bool aarch64_take_step(Asm *a, uint32_t bytes, uint32_t *bits);
bool aarch64_match_field(Asm *a, char letter, uint32_t position, AsmWord *word);

// syntax_rows.c
void aarch64_find_rows(Asm *a, const char *mnemonic, IndexArray *rows);
bool aarch64_match_row(Asm *a, uint32_t row, AsmWord *word);

// syntax_constraints.c
bool aarch64_print_operand(const AsmUse *use, const AsmValue *value, char modifier);
void aarch64_surround(const AsmUse *use, bool is_after);
