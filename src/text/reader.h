// Reads LLVM IR text into a module of verified functions.
#pragma once

#include "ir/module.h"
#include "lowering/foreign_abi.h"

// The lexer may read this many bytes past the end of the text; they must be zero.
enum { SOURCE_PADDING = 32, MAX_SOURCE_BYTES = 1 << 30 };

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

// Fills an empty module, for which `isa` is the target. The module keeps no pointer into the text. Resets `scratch`.
// Functions keep their `cpu` and `features` only if the text's triple is absent or of the same architecture.
// Returns the lowering, through which more may be added.
struct Lowering *read_module(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch);
