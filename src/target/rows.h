// What all targets' instruction tables have in common. Each is a list, in the target's instructions.def, of
//
//     ROW(NAME, form, traits, latency, encoding...)
//
// - The form says what operands the instruction has, and where they go in its bits.
// - The traits are those below and the target's own, or-ed together, or 0.
// - The latency is in cycles, for the scheduler.
// - The encoding is a mnemonic, the opcode's bits, and the types that they serve. x86 has several to a row.
// - NEEDS(FEATURE) is among the traits, or on x86 among the bits of the encoding that needs it.
//
// A row becomes an opcode PREFIX_NAME, which `ARCH_row(opcode)` looks up, `ARCH_has_instruction` checks against a type
// and a CPU, and `EMIT(s, opcode, type, args...)` or a rule selects.
#pragma once

#include "machine/machine.h"

// The shared traits. Each is the InstFlag that the row gives its instructions.
enum {
    LOADS = INST_READS_MEMORY,
    ORDERED = INST_HAS_EFFECT,
    USES_FLAGS = INST_READS_FLAGS,
    SETS_FLAGS = INST_WRITES_FLAGS,
    CALLS = INST_CALLS,
    BRANCHES = INST_BRANCHES,
    SYMMETRIC = INST_COMMUTES,
    REPEATS = INST_REPEATABLE,
    EXPANDS = INST_EXPANDS,
    FIRST_OWN_TRAIT = EXPANDS << 1,
    SHARED_TRAITS = FIRST_OWN_TRAIT - 1,
};

_Static_assert((LOADS | ORDERED | USES_FLAGS | SETS_FLAGS | CALLS | BRANCHES | SYMMETRIC | REPEATS) < EXPANDS,
               "a target's own traits lie above the shared ones");

enum { NEEDS_SHIFT = 16 };

// Initializes what follows from the leading columns, in a row that has one encoding.
#define ROW_HEAD(form_id, set, cycles)                                                                                 \
    .form = (form_id), .traits = (uint16_t)(set), .flags = (set) & SHARED_TRAITS, .features = (set) >> NEEDS_SHIFT,    \
    .latency = (cycles)
