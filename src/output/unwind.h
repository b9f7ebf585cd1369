// The tables that let debuggers and exceptions unwind through a function.
#pragma once

#include "ir/handlers.h"
#include "output/assembly.h"

static inline bool has_frame_description(const Encoding *encoding, const FunctionCode *code) {
    return code->can_unwind && encoding->dwarf.code_alignment;
}

// To .eh_frame.
void add_frame_description(Object *object, const FunctionCode *code, FunctionExtent extent);

// To .ARM.exidx, and to .ARM.extab if the opcodes need the room. For the JIT, only to the second.
void add_exception_index_entry(Object *object, const FunctionCode *function, Location start);

// Appends what the personality routine reads of a function with handlers, and returns where that starts.
Location add_handler_table(Object *object, const FunctionCode *code, SectionId section);

// The same as text, in the current section. It names the labels that a Listing has.
void print_handler_table(Assembly *assembly, const FunctionCode *code);
