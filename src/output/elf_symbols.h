// The symbol table of an ELF file, before it has a word size or byte order.
#pragma once

#include "output/object.h"

typedef struct {
    uint32_t name; // an offset into the strings
    uint8_t info, other;
    uint16_t reserved_section; // SHN_ABS, SHN_COMMON, or 0
    uint64_t value, size;
    uint32_t section; // otherwise
} ElfSymbol;

typedef struct {
    Object *object;
    uint32_t first_section; // the file's index of section 1
    ARRAY(ElfSymbol) symbols;
    uint32_t first_global;
    Text strings;
    uint32_t *indices;       // by SymbolId
    uint32_t *twins;         // by SymbolId: what code names in its place, or 0
    uint32_t *group_symbols; // by the number of the comdat
    bool has_ifuncs;
} ElfSymbols;

// Section n of the object has symbol n. With addends in place, each location that code refers to gets a label,
// since instructions have no room for an offset into a section: these follow, in the order of the relocations.
ElfSymbols elf_collect_symbols(Object *object, const Interner *comdats);
bool elf_relocation_needs_label(const Object *object, const Section *section, const Relocation *relocation);

// Returns its offset.
uint32_t elf_add_string(Text *strings, const char *prefix, const char *name);
