// Replays the graph into the lowering, to compile it or to check it.
#pragma once

#include "riffle/riffle.h"
#include "llvm/graph/graph.h"

// A module for the context's target, which keeps no pointer into the graph. On failure it returns null, and sets
// `*message` to text for the caller to free.
riffle_module *lower_graph(LLVMModuleRef module, riffle_context *context, char **message);

// Checks a module, or only one function of it unless that is null. Returns null, or a message for the caller to free.
// What is valid and riffle cannot compile passes.
char *verify_graph(LLVMModuleRef module, LLVMValueRef function);
