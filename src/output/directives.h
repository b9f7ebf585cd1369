// The names and directives that both the code and the data of an assembly file use.
#pragma once

#include "output/assembly.h"

bool symbol_needs_quotes(const Symbol *symbol);
void print_symbol_name(Text *text, const Symbol *symbol);
void print_twin_name(Text *text, const Module *module, SymbolId id);

// The name by which code refers to the symbol.
void print_operand_name(Text *text, const Target *target, const Module *module, SymbolId id);

// A quoted string, in which any byte may stand.
void print_string(Text *text, const uint8_t *bytes, size_t size);

void print_bytes(Text *text, const uint8_t *bytes, uint32_t size);

// A line that holds the directive, the symbol's name, and `rest`.
void print_symbol_directive(Text *text, const char *directive, const Symbol *symbol, const char *rest);
void print_symbol_label(Assembly *assembly, SymbolId id);
void print_linkage(Text *text, const Symbol *symbol);
void print_alignment(Text *text, uint32_t alignment);
void switch_section(Assembly *assembly, SectionId id);

// The pooled constants that the object has gained since the last call.
void print_new_constants(Assembly *assembly);

// The assembler misreads these in an operand, even between quotes. So operands use another name for such a symbol.
static inline bool needs_stand_in(const Symbol *symbol) {
    return symbol->name[0] == '%' || strpbrk(symbol->name, "\"\\;,@");
}
