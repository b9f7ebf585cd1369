// The sections that hold a module's notes: strings for the linker and other tools, which are no part of the program.
#pragma once

#include "ir/module.h"

#include <elf.h>

typedef struct {
    const char *name;
    uint32_t type, flags;
    const char *spelling; // of the flags, the type and the size of an entry, for the assembler
} NoteSection;

static inline NoteSection note_section(LinkerNote note) {
    enum { SHT_LLVM_LINKER_OPTIONS = 0x6fff4c01, SHT_LLVM_DEPENDENT_LIBRARIES = 0x6fff4c04 };
    static const NoteSection sections[NOTE_COUNT] = {
        [NOTE_LIBRARIES] = {".deplibs", SHT_LLVM_DEPENDENT_LIBRARIES, SHF_MERGE | SHF_STRINGS, "\"MS\",%0x6fff4c04,1"},
        [NOTE_LINKER_OPTIONS] = {".linker-options", SHT_LLVM_LINKER_OPTIONS, SHF_EXCLUDE, "\"e\",%0x6fff4c01"},
        [NOTE_COMMAND_LINE] = {".GCC.command.line", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, "\"MS\",%progbits,1"}};
    return sections[note];
}
