// The tables that let debuggers and exceptions unwind through a function.
#pragma once

#include "output/object.h"

static inline bool has_frame_description(const Encoding *encoding, const FunctionCode *code) {
    return code->can_unwind && encoding->dwarf.code_alignment;
}

// To .eh_frame.
void add_frame_description(Object *object, const FunctionCode *code, Location start);

// To .ARM.exidx, and to .ARM.extab if the opcodes need the room. For the JIT, only to the second.
void add_exception_index_entry(Object *object, const FunctionCode *function, Location start);
