// The sections of DWARF while they are written: bytes, with holes for what only a linker knows.
#pragma once

#include "output/table_writer.h"

typedef enum {
    DWARF_ABBREVIATIONS,
    DWARF_INFO,
    DWARF_LINES,
    DWARF_RANGES,
    DWARF_STRINGS,
    DWARF_ADDRESSES,
    DWARF_SECTION_COUNT
} DwarfSection;

enum { DWARF_VERSION = 4 };

// For an address within a function's code or, if that is null, an offset of 32 bits in another of the sections.
typedef struct {
    uint32_t at;
    const SourceMap *function;
    DwarfSection section;
    uint32_t offset;
} DwarfHole;

typedef struct {
    Object *object;
    ByteArray bytes[DWARF_SECTION_COUNT];
    ARRAY(DwarfHole) holes[DWARF_SECTION_COUNT];
    const DebugNode *unit;  // the first function's, which stands for all
    Interner paths;         // of the files, numbered from 0
    uint32_t *file_numbers; // by DebugId, from 1
} Dwarf;

static inline TableWriter dwarf_writer(Dwarf *d, DwarfSection section) {
    return (TableWriter){d->object, &d->bytes[section]};
}

void put_code_address(Dwarf *d, DwarfSection in, const SourceMap *function, uint32_t offset);
void put_section_offset(Dwarf *d, DwarfSection in, DwarfSection of, uint32_t offset);
void put_null_address(Dwarf *d, DwarfSection in);
void put_terminated(const TableWriter *w, const char *string);

// Fills in the length of 32 bits at this offset, which counts from after it to the end.
void end_with_length(const TableWriter *w, uint32_t at);

// The function that all of its code lies in, inlined or not.
DebugId outermost_function(const Module *module, const SourceMap *map);

// lines.c

uint32_t file_number(Dwarf *d, DebugId file);

// Comes last, since it lists the files that the rest has named.
void write_line_table(Dwarf *d);

// entries.c

void write_entries(Dwarf *d);
