// The sections that hold a module's notes: strings for the linker and other tools, which are no part of the program.
#pragma once

#include "output/object.h"

typedef struct {
    const char *name;
    SectionKind kind;
    uint32_t flags;
    const char *spelling; // of the flags, the type and the size of an entry, for the assembler
} NoteSection;

static inline NoteSection note_section(LinkerNote note) {
    static const NoteSection sections[NOTE_COUNT] = {
        [NOTE_LIBRARIES] = {".deplibs", SECTION_LIBRARIES, IS_STRINGS, "\"MS\",%0x6fff4c04,1"},
        [NOTE_LINKER_OPTIONS] = {".linker-options", SECTION_LINKER_OPTIONS, IS_EXCLUDED, "\"e\",%0x6fff4c01"},
        [NOTE_COMMAND_LINE] = {".GCC.command.line", SECTION_BYTES, IS_STRINGS, "\"MS\",%progbits,1"}};
    return sections[note];
}
