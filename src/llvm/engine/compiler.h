// Compiles a graph with riffle. The environment may ask for each module's text and time.
#pragma once

#include "riffle/riffle.h"
#include "llvm/engine/machine.h"
#include "llvm/graph/graph.h"

// On the heap.
typedef struct {
    char *chars;
    size_t size;
} Bytes;

// An image is what image.h saves, for this process.
typedef enum { PRODUCT_OBJECT, PRODUCT_ASSEMBLY, PRODUCT_IMAGE } Product;

// Returns null, or a message for the caller to free.
char *compile_graph(LLVMModuleRef module, LLVMTargetMachineRef machine, Product product, Bytes *output);

// Whether the environment has this variable, and it is not empty or 0.
bool is_asked_for(const char *variable);

// `-` is standard output. Sets errno on a failure.
bool write_whole_file(const char *path, const char *bytes, size_t size);
