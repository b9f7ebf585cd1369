// Reads and writes the graph as LLVM's text. Every string that is returned is the caller's to free.
#pragma once

#include "base/text.h"
#include "llvm/graph/graph.h"

char *print_graph_module(LLVMModuleRef module);
char *print_graph_value(LLVMValueRef value);
char *print_graph_type(LLVMTypeRef type);
void spell_graph_type(Text *text, LLVMTypeRef type);

// Runs `write` on an empty text, and returns what it has written.
char *write_to_heap(void (*write)(Text *text, void *subject), void *subject);

// On failure it returns null and sets `*message`. A struct's name means a new type, unless it `reuses_types`: then it
// is the context's.
LLVMModuleRef parse_graph(LLVMContextRef context, const char *name, const char *text, size_t size, bool reuses_types,
                          char **message);
