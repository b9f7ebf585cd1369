// What nodes do besides computing: accesses to a made-up memory, and calls of the runtime's functions.
#pragma once

#include "interp/evaluate.h"

enum { MAX_TOUCHED_BYTES = 256 };

// Every address holds a byte that follows from the seed, until it is written.
typedef struct {
    uint64_t seed;
    uint32_t count;
    struct TouchedByte {
        uint64_t address;
        uint8_t value;
        bool is_written;
    } touched[MAX_TOUCHED_BYTES];
    uint64_t results[2][16]; // of the last node that OP_RESULTs follow
} Memory;

uint64_t slot_address(uint32_t slot);

// Gives false for an operation, or a callee, whose meaning it does not know, and on undefined behaviour.
bool perform(Memory *memory, const Function *fn, const Node *node, const Value *operands, uint64_t *result);

// Whether, outside the slots, both touched the same bytes and wrote the same values.
bool memories_agree(const Memory *before, const Memory *after);
