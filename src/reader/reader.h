// Reads LLVM IR text into a module of verified functions.
#pragma once

#include "ir/module.h"

// The lexer may read this many bytes past the end of the text; they must be zero.
enum { SOURCE_PADDING = 32 };

typedef struct {
    const char *text;
    uint32_t size;
} Source;

typedef struct {
    const char *triple; // null if the text names none
    Position position;
} SourceTriple;

// Finds `target triple`, which is needed before reading since the target decides the data layout.
SourceTriple read_triple(Source source, Arena *arena);

// What the user states about calls across the edge of a module that was made for another architecture.
typedef struct {
    uint32_t extension; // the ParamFlag of an integer that has none, or 0
    bool is_as_written; // its signatures suit the target
} ForeignAbi;

// Fills an empty module, for which `isa` is the target. The module keeps no pointer into the text. Resets `scratch`.
// Functions keep their `cpu` and `features` only if the text's triple is absent or of the same architecture.
void read_module(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch);
