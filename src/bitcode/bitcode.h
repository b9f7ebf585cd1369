// Reads the bitcode of LLVM 12 to 22 into a module of verified functions. A position is the offset of a record's byte.
#pragma once

#include "text/reader.h"

bool is_bitcode(Source source);

// These two are like read_triple and read_module, and the source is padded likewise.
SourceTriple read_bitcode_triple(Source source, Arena *arena);
struct Lowering *read_bitcode(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch);
