// The kinds of reference that code and data leave open until addresses are known. They belong to no file format: a
// target's Linking gives each its number in ELF.
#pragma once

#include <stdint.h>

// A SharedFixup, or a row of the target's fixups.def.
typedef uint8_t FixupKind;

typedef enum {
    FIXUP_ABSOLUTE32,
    FIXUP_ABSOLUTE64,
    FIXUP_RELATIVE32, // the address, less that of the fixup
    FIXUP_RELATIVE64,
    FIXUP_RELATIVE31, // in an exception index
    FIXUP_TOC_BASE,   // the address of the TOC, in a function's descriptor
    FIXUP_DEPENDENCE, // changes nothing, but makes the linker bring in the symbol
    // These two refer to nothing. They stand around data that lies among the instructions.
    FIXUP_DATA_BEGINS,
    FIXUP_CODE_RESUMES,
    FIXUP_LAST_SHARED = FIXUP_CODE_RESUMES
} SharedFixup;
