// What linkers need to know of a target: how ELF numbers it and its fixups, and what the JIT must do for each.
#pragma once

#include "ir/target.h"
#include "machine/fixups.h"

// The JIT is its own linker, and does these to a fixup's value before the target's `patch`.
typedef enum {
    LINK_THROUGH_GOT = 1 << 0, // take the address of a word that holds the symbol's address
    LINK_FROM_TOC = 1 << 1,    // then subtract the address of `.TOC.`
    LINK_TO_CODE = 1 << 2,     // take the function's code, past its descriptor or global entry
} LinkStep;

typedef struct {
    uint16_t elf_type;
    uint8_t steps; // LinkStep
} FixupRow;

enum { MAX_ATTRIBUTE_BYTES = 128 };

struct Linking {
    const FixupRow *fixups; // by FixupKind
    uint16_t elf_machine;

    // The GNU property that lists an object's defences, and its bit for each.
    struct {
        uint32_t type;
        uint8_t marks_landings, shadow_stack, signs_returns;
    } property;

    // The rest may be null.
    uint32_t (*elf_flags)(const Target *target);

    // For REL rather than RELA: stores the addend of one of the target's own fixups where the linker reads it.
    // Returns false if it does not fit.
    bool (*store_addend)(FixupKind kind, uint8_t *bytes, int32_t addend);

    // Gives the bytes of .ARM.attributes, and returns their number.
    uint32_t (*write_attributes)(const Target *target, uint8_t bytes[MAX_ATTRIBUTE_BYTES]);
};
