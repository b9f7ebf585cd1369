// Makes and frees contexts.
#include "llvm/graph/graph.h"

#include <pthread.h>
#include <stdlib.h>

LLVMContextRef graph_context_create(void) {
    LLVMContextRef context = heap_allocate(sizeof *context);
    (void)metadata_kind(context, span_of("dbg"));
    return context;
}

static LLVMContextRef shared_context;
static void create_shared_context(void) { shared_context = graph_context_create(); }

LLVMContextRef global_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, create_shared_context);
    return shared_context;
}

void graph_context_free(LLVMContextRef context) {
    while (context->modules) graph_module_free(context->modules);
    free_nodes(&context->nodes);
    for (uint32_t i = 0; i < context->identified_types.count; i++) {
        free(context->identified_types.items[i]->fields);
        free(context->identified_types.items[i]);
    }
    free(context->identified_types.items);
    free(context->metadata_kind_names.items);
    table_free(&context->constants, NULL);
    table_free(&context->types, NULL);
    table_free(&context->attributes, NULL);
    table_free(&context->metadata_kinds, NULL);
    table_free(&context->struct_names.names, NULL);
    free(context);
}
