// An LLVMErrorRef is a message on the heap, and null is success.
#pragma once

#include "llvm/engine/engine_types.h"
#include "llvm/graph/reports.h"

#include <stdlib.h>

static inline LLVMErrorRef as_error(char *message) { return (LLVMErrorRef)message; }
static inline char *as_message(LLVMErrorRef error) { return (char *)error; }

// For the calls that return whether they failed. Takes the message, which is null on success; `out` may be null.
static inline LLVMBool hand_over(char *message, char **out) {
    if (!message) return 0;
    if (out)
        *out = message;
    else
        free(message);
    return 1;
}
