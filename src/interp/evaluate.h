// The meaning of every pure operation, on values that are known. Constant folding uses it too.
#pragma once

#include "ir/module.h"

typedef struct {
    Type type;
    const uint64_t *words; // type_words() of them
} Value;

typedef enum {
    EVALUATE_FUSES = 1 << 0,             // fmuladd rounds once
    EVALUATE_FLUSHES_DENORMALS = 1 << 1, // in vectors of float; the interpreter heeds it only where may_flush
} EvaluateFlag;

// Computes `node` from its operands, those in args and then those in its list, into type_words() words.
// Returns false for undefined behaviour, such as division by zero, and for an operation that has no meaning here.
// A poison or undefined lane gets some fixed value.
bool evaluate(const Module *module, const Node *node, const Value *operands, uint32_t flags, uint64_t *result);
