// Reads the operations of legal IR that only move bytes about, whatever they are called.
#pragma once

#include "ir/lane_map.h"
#include "shuffle/mask.h"

// Without a value, `byte` is BYTE_ZERO or BYTE_ANY.
typedef struct {
    Ref value;
    uint32_t byte;
} ByteOrigin;

// A quick first test for moves_bytes().
static inline bool op_may_move_bytes(Op op) {
    return op_is_shuffle(op) || op == OP_BITCAST || op == OP_VIEW || op == OP_ZEXT || op == OP_TRUNC ||
           op == OP_BSWAP || op == OP_SHL || op == OP_LSHR || op == OP_ROTL || op == OP_ROTR || op == OP_AND ||
           op == OP_OR;
}

// Whether each byte of this vector is a byte of a vector operand, zero or undefined.
bool moves_bytes(const Function *fn, Ref ref);

// Whether, further, each byte stays where it is, so that no instruction is needed.
bool renames_bytes(const Function *fn, Ref ref);

// A node's bytes, with its operands as the sources. What an undefined operand gives is BYTE_ANY, and a zero byte of a
// constant is BYTE_ZERO.
typedef struct {
    ByteMask bytes;
    Ref operands[2];
} ByteOrigins;

// For a node that moves bytes.
ByteOrigins byte_origins(const Function *fn, Ref ref);

static inline ByteOrigin origin_of_byte(const ByteOrigins *origins, uint32_t byte) {
    const uint32_t label = origins->bytes.bytes[byte];
    if (label >= BYTE_ZERO) return (ByteOrigin){NO_REF, label};
    return (ByteOrigin){origins->operands[label_source(label)], label_byte(label)};
}

// The places of a mask whose bytes are those of one value.
typedef struct {
    Ref value;
    Places places;
} Origin;

// Goes back through the origin's value: renumbers the origin's places in `bytes`, and says which came from each
// operand.
void trace_to_operands(const Function *fn, Origin origin, ByteMask *bytes, Origin operands[2]);
