// Runs whole functions of a module, as they come from the reader, in a memory of their own.
#pragma once

#include "interp/evaluate.h"

typedef struct Exceptions Exceptions;

typedef struct {
    const Module *module;
    Arena *arena;
    uint32_t flags;  // EvaluateFlag
    uint64_t exempt; // the flags do not apply to a node whose Ref, modulo 64, is a bit of this
    uint64_t fuel;   // how many more nodes may run

    uint8_t *memory;
    uint64_t memory_size, stack_top;
    uint64_t *addresses;  // by SymbolId; 0 if it is not defined
    uint32_t **locations; // by SymbolId: where each node's words are among those of a call
    uint64_t *words;      // the values of the calls in progress
    size_t word_count;
    const char *fault; // why the last call failed

    uint64_t exception_memory; // 0 if the module makes no exceptions
    uint64_t thrown;           // the one that is leaving the calls in progress, or 0
    uint64_t caught[2];        // what OP_CAUGHT gives
    Exceptions *exceptions;
} Interpreter;

// Lays out the module's variables. `stack_bytes` more are left for slots and for interpreter_allocate.
Interpreter *interpreter_create(const Module *module, Arena *arena, uint64_t stack_bytes);

// Both give 0 if that is beyond the memory.
uint64_t interpreter_allocate(Interpreter *in, uint64_t size, uint64_t alignment);
uint8_t *interpreter_bytes(Interpreter *in, uint64_t address, uint64_t size);

// Writes the results' words one after another. Returns false, with `fault` set, on undefined behaviour, on a call
// of something that the module does not define, or when fuel or stack runs out.
bool interpreter_call(Interpreter *in, SymbolId function, const Value *arguments, uint64_t *results);
