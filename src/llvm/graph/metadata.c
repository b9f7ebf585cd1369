// Metadata's kinds, strings and nodes.
#include "llvm/graph/graph.h"

#include <stdlib.h>

// In a node's `predicate`.
enum { HAS_FORM = 1 };

uint32_t metadata_kind(LLVMContextRef context, Span name) {
    uint32_t *number = table_intern(&context->metadata_kinds, key_of_text(name.chars, name.length), sizeof *number);
    if (context->metadata_kinds.count > context->metadata_kind_names.count) {
        *number = context->metadata_kind_names.count;
        HEAP_PUSH(context->metadata_kind_names, entry_of(number)->key);
    }
    return *number;
}

LLVMValueRef metadata_string(LLVMContextRef context, Span text) {
    return unique_value(KIND_STRING, &(Operation){.type = simple_type(context, LLVMMetadataTypeKind)}, NULL, 0, text);
}

LLVMValueRef node_form(LLVMValueRef node) { return node->predicate == HAS_FORM ? last_operand(node) : NULL; }

LLVMValueRef node_create(LLVMContextRef context, GraphKind kind, GraphValues *owner) {
    LLVMValueRef node = heap_allocate(sizeof *node);
    node->kind = (uint8_t)kind;
    node->type = simple_type(context, LLVMMetadataTypeKind);
    HEAP_PUSH(*owner, node);
    return node;
}

void set_node_form(LLVMValueRef node, LLVMValueRef form) {
    append_operand(node, form);
    node->predicate = HAS_FORM;
}

static LLVMValueRef unique_node(LLVMContextRef context, const LLVMValueRef *operands, uint32_t count,
                                LLVMValueRef form) {
    LLVMValueRef *all = heap_allocate((count + (size_t)1) * sizeof(LLVMValueRef));
    for (uint32_t i = 0; i < count; i++) all[i] = operands[i];
    all[count] = form;
    const Operation operation = {.predicate = form ? HAS_FORM : 0, .type = simple_type(context, LLVMMetadataTypeKind)};
    LLVMValueRef node = unique_value(KIND_NODE, &operation, all, count + (form != NULL), (Span){0});
    free(all);
    return node;
}

LLVMValueRef metadata_node(LLVMContextRef context, const LLVMValueRef *operands, uint32_t count, LLVMValueRef form,
                           bool is_distinct) {
    bool may_change = is_distinct;
    for (uint32_t i = 0; i < count; i++) may_change |= operands[i] && operands[i]->keeps_uses;
    if (!may_change) return unique_node(context, operands, count, form);
    LLVMValueRef node = node_create(context, KIND_NODE, &context->nodes);
    for (uint32_t i = 0; i < count; i++) append_operand(node, operands[i]);
    if (form) set_node_form(node, form);
    if (is_distinct) node->flags = FLAG_DISTINCT;
    return node;
}

void free_nodes(GraphValues *nodes) {
    for (uint32_t i = 0; i < nodes->count; i++) drop_operands(nodes->items[i]);
    for (uint32_t i = 0; i < nodes->count; i++) {
        free(nodes->items[i]->operands);
        free(nodes->items[i]);
    }
    free(nodes->items);
    *nodes = (GraphValues){0};
}

NamedMetadata *named_metadata(LLVMModuleRef module, Span name, bool adds) {
    for (uint32_t i = 0; i < module->named_metadata.count; i++)
        if (span_is(name, module->named_metadata.items[i].name)) return &module->named_metadata.items[i];
    if (!adds) return NULL;
    HEAP_PUSH(module->named_metadata, (NamedMetadata){.name = heap_copy(name.chars, name.length)});
    return &ARRAY_LAST(module->named_metadata);
}
