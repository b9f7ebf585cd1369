// A function's instructions as assembly text. Like its code, it does not depend on any other function.
#pragma once

#include "machine/code.h"

// Functions share their constants, so the label of one is known only when the file is put together.
typedef struct {
    uint32_t offset; // in the text
    Span constant;
} LabelGap;

typedef struct {
    Text text;             // what goes before the function's label, then its body, then its jump tables
    uint32_t body, tables; // where those two start
    ARRAY(LabelGap) gaps;
} Listing;

// For a function that has been assembled.
Listing list_function(const MachineFunction *mf, const FunctionCode *code, Arena *arena);
