// Reads and replaces runs of a value's bytes, as a load or a store would if the value lay in memory.
// All types are of whole bytes, and vectors have plain lanes.
#pragma once

#include "ir/builder.h"

// How a value was made: it is `whole`, with `part` at `offset`.
typedef struct {
    Ref whole, part;
    uint32_t offset;
} Patch;

// Zero-initialise all but the builder. It remembers its patches, so what was put in comes out again without code.
typedef struct {
    Builder *b;
    ARRAY(Patch) patches; // by Ref
} ByteEditor;

// An integer or a vector of this size.
Type type_of_bytes(uint32_t size);

Ref read_bytes(ByteEditor *editor, Ref whole, uint32_t offset, Type type);
Ref replace_bytes(ByteEditor *editor, Ref whole, uint32_t offset, Ref part);

// The i8 in every byte of the type.
Ref repeat_byte(Builder *b, Type type, Ref byte);
