// LLVM's functions for metadata. One that gives out a node notes that, since it may have been parsed.
#include "llvm/core/core.h"

#include <stdlib.h>

static LLVMValueRef given(LLVMValueRef metadata) {
    if (metadata) context_of(metadata)->has_given_metadata = true;
    return metadata;
}

unsigned LLVMGetMDKindIDInContext(LLVMContextRef context, const char *name, unsigned length) {
    return metadata_kind(context, span_with(name, length));
}

unsigned LLVMGetMDKindID(const char *name, unsigned length) {
    return LLVMGetMDKindIDInContext(global_context(), name, length);
}

LLVMValueRef LLVMMDStringInContext(LLVMContextRef context, const char *text, unsigned length) {
    return metadata_string(context, span_with(text, length));
}

LLVMMetadataRef LLVMMDStringInContext2(LLVMContextRef context, const char *text, size_t length) {
    return as_metadata(metadata_string(context, span_with(text, length)));
}

LLVMValueRef LLVMMDString(const char *text, unsigned length) {
    return LLVMMDStringInContext(global_context(), text, length);
}

LLVMValueRef tuple_of(LLVMContextRef context, const LLVMMetadataRef *members, size_t count) {
    GraphValues operands = {0};
    for (size_t i = 0; i < count; i++) HEAP_PUSH(operands, metadata_value(members[i]));
    LLVMValueRef node = metadata_node(context, operands.items, operands.count, NULL, false);
    free(operands.items);
    return node;
}

LLVMMetadataRef LLVMMDNodeInContext2(LLVMContextRef context, LLVMMetadataRef *members, size_t count) {
    return as_metadata(tuple_of(context, members, count));
}

static LLVMValueRef metadata_as_value(LLVMContextRef context, LLVMValueRef metadata) {
    if (!metadata || is_metadata(metadata)) return metadata;
    LLVMValueRef wrapper = node_create(context, KIND_WRAPPER, &context->nodes);
    append_operand(wrapper, metadata);
    return wrapper;
}

// As in LLVM, a local alone is wrapped, and is no node.
LLVMValueRef LLVMMDNodeInContext(LLVMContextRef context, LLVMValueRef *values, unsigned count) {
    if (count == 1 && *values && kind_of(*values) <= KIND_INSTRUCTION) return metadata_as_value(context, *values);
    LLVMMetadataRef *members = heap_allocate(count * sizeof(LLVMMetadataRef));
    for (unsigned i = 0; i < count; i++) members[i] = as_metadata(values[i]);
    LLVMValueRef node = tuple_of(context, members, count);
    free(members);
    return node;
}

LLVMValueRef LLVMMDNode(LLVMValueRef *values, unsigned count) {
    return LLVMMDNodeInContext(global_context(), values, count);
}
LLVMMetadataRef LLVMValueAsMetadata(LLVMValueRef value) { return as_metadata(value); }

LLVMValueRef LLVMMetadataAsValue(LLVMContextRef context, LLVMMetadataRef metadata) {
    return metadata_as_value(context, metadata_value(metadata));
}

const char *LLVMGetMDString(LLVMValueRef value, unsigned *length) {
    const Span text = kind_of(value) == KIND_STRING ? payload_of(value) : (Span){NULL, 0};
    *length = text.length;
    return text.chars;
}

unsigned LLVMGetMDNodeNumOperands(LLVMValueRef node) { return node_operand_count(node); }

void LLVMGetMDNodeOperands(LLVMValueRef node, LLVMValueRef *operands) {
    for (uint32_t i = 0; i < node_operand_count(node); i++) operands[i] = operand_at(node, i);
}

// What must be a node is put into one.
static LLVMValueRef as_node(LLVMValueRef value) {
    if (!value || kind_of(value) == KIND_NODE) return value;
    return tuple_of(context_of(value), (LLVMMetadataRef[]){as_metadata(value)}, 1);
}

void attach_metadata(LLVMValueRef member, uint32_t kind, LLVMValueRef node) {
    if (kind >= context_of(member)->metadata_kind_names.count) fatal_error("%u is not a kind of metadata", kind);
    if (node)
        annotate(member, (Annotation){kind, NULL, as_node(node)});
    else
        remove_annotation(member, (Annotation){.place = kind});
}

LLVMValueRef attached_metadata(LLVMValueRef member, uint32_t kind) {
    const Annotation *found = find_annotation(member, (Annotation){.place = kind});
    return found ? given(found->node) : NULL;
}

void LLVMSetMetadata(LLVMValueRef instruction, unsigned kind, LLVMValueRef node) {
    attach_metadata(instruction, kind, node);
}
LLVMValueRef LLVMGetMetadata(LLVMValueRef instruction, unsigned kind) { return attached_metadata(instruction, kind); }
void LLVMGlobalEraseMetadata(LLVMValueRef global, unsigned kind) { attach_metadata(global, kind, NULL); }

void LLVMGlobalSetMetadata(LLVMValueRef global, unsigned kind, LLVMMetadataRef node) {
    attach_metadata(global, kind, metadata_value(node));
}

int LLVMHasMetadata(LLVMValueRef instruction) {
    const Annotations *all = &as_member(instruction)->annotations;
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i].node) return true;
    return false;
}

void add_named_node(LLVMModuleRef module, const char *name, LLVMValueRef node) {
    NamedMetadata *named = named_metadata(module, span_of(name), true);
    if (node) HEAP_PUSH(named->nodes, as_node(node));
}

void LLVMAddNamedMetadataOperand(LLVMModuleRef module, const char *name, LLVMValueRef node) {
    add_named_node(module, name, node);
}

unsigned LLVMGetNamedMetadataNumOperands(LLVMModuleRef module, const char *name) {
    const NamedMetadata *named = named_metadata(module, span_of(name), false);
    return named ? named->nodes.count : 0;
}

void LLVMGetNamedMetadataOperands(LLVMModuleRef module, const char *name, LLVMValueRef *nodes) {
    const NamedMetadata *named = named_metadata(module, span_of(name), false);
    for (uint32_t i = 0; named && i < named->nodes.count; i++) nodes[i] = given(named->nodes.items[i]);
}

// The text's behaviours count from 1.
void LLVMAddModuleFlag(LLVMModuleRef module, LLVMModuleFlagBehavior behavior, const char *key, size_t length,
                       LLVMMetadataRef value) {
    LLVMContextRef context = module->context;
    const LLVMValueRef operands[] = {constant_number(graph_integer(context, 32), behavior + 1U),
                                     metadata_string(context, span_with(key, length)), metadata_value(value)};
    add_named_node(module, MODULE_FLAGS, metadata_node(context, operands, COUNT_OF(operands), NULL, false));
}

LLVMMetadataRef LLVMGetModuleFlag(LLVMModuleRef module, const char *key, size_t length) {
    const NamedMetadata *flags = named_metadata(module, span_of(MODULE_FLAGS), false);
    LLVMValueRef name = metadata_string(module->context, span_with(key, length));
    for (uint32_t i = 0; flags && i < flags->nodes.count; i++) {
        LLVMValueRef flag = flags->nodes.items[i];
        if (flag->operand_count == 3 && operand_at(flag, 1) == name) return as_metadata(given(operand_at(flag, 2)));
    }
    return NULL;
}
