// The interpreter's memory operations.
#pragma once

#include "interp/execute.h"

// Returns false, with `fault` set, if the node is not one of them or goes outside the memory.
bool execute_memory_operation(Interpreter *in, const Node *node, const Value *operands, uint64_t *result);

static inline bool interpreter_fail(Interpreter *in, const char *fault) {
    in->fault = fault;
    return false;
}
