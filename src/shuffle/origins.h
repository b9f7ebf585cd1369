// Reads the operations of legal IR that only move bytes about, whatever they are called.
#pragma once

#include "ir/function.h"
#include "shuffle/mask.h"

// Without a value, `byte` is BYTE_ZERO or BYTE_ANY.
typedef struct {
    Ref value;
    uint32_t byte;
} ByteOrigin;

// Whether each byte of this vector is a byte of a vector operand, zero or undefined.
bool moves_bytes(const Function *fn, Ref ref);

// Whether, further, each byte stays where it is, so that no instruction is needed.
bool renames_bytes(const Function *fn, Ref ref);

// For a node that moves bytes. An undefined operand, or a zero byte of a constant, is reported as such.
ByteOrigin byte_origin(const Function *fn, Ref ref, uint32_t byte);

// The places of a mask whose bytes are those of one value.
typedef struct {
    Ref value;
    Places places;
} Origin;

// The same for many bytes at once: renumbers the origin's places in `bytes`, and says which came from each operand.
void trace_to_operands(const Function *fn, Origin origin, ByteMask *bytes, Origin operands[2]);
