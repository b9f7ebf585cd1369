// What the files that define LLVM's functions share. Those have no prototypes here, since theirs are in LLVM's headers.
#pragma once

#include "llvm/graph/graph.h"

struct LLVMOpaqueBuilder {
    LLVMContextRef context;
    LLVMValueRef block, before, location; // each may be null
};

static inline Span span_with(const char *chars, size_t length) {
    if (length > INT32_MAX) fatal_error("a string of %zu bytes is past the limit of 2 GiB", length);
    return (Span){length ? chars : "", (uint32_t)length};
}

static inline const char *give_text(Span text, size_t *length) {
    if (length) *length = text.length;
    return text.chars;
}

static inline void set_flags(LLVMValueRef value, uint32_t flags, bool are_set) {
    value->flags = are_set ? value->flags | flags : value->flags & ~flags;
}

#define FLAG(getter, setter, flag)                                                                                     \
    LLVMBool getter(LLVMValueRef value) { return (value->flags & (flag)) != 0; }                                       \
    void setter(LLVMValueRef value, LLVMBool is_set) { set_flags(value, flag, is_set); }

// The graph's flags are in the same order.
static inline uint32_t address_flags(LLVMGEPNoWrapFlags flags) { return flags % 8 * FLAG_IN_BOUNDS; }

// A value is its own metadata.
static inline LLVMValueRef metadata_value(LLVMMetadataRef metadata) { return (LLVMValueRef)metadata; }
static inline LLVMMetadataRef as_metadata(LLVMValueRef value) {
    return (LLVMMetadataRef)(value && kind_of(value) == KIND_WRAPPER ? operand_at(value, 0) : value);
}

// For one that must be a typed pointer, in the functions that LLVM had before opaque ones.
static inline LLVMTypeRef pointee_of(LLVMValueRef pointer) {
    LLVMTypeRef type = scalar_of(pointer->type);
    if (type->kind != LLVMPointerTypeKind || !type->element) fatal_error("this function needs a typed pointer");
    return type->element;
}

// contexts.c

void buffer_free(LLVMMemoryBufferRef buffer);

// builder.c

// The instruction, where the builder stands.
LLVMValueRef insert_instruction(LLVMBuilderRef builder, LLVMValueRef instruction, const char *name);

// The same for a new one, unless a constant can take its place.
LLVMValueRef build_operation(LLVMBuilderRef builder, Operation operation, const LLVMValueRef *operands, uint32_t count,
                             const char *name);

// The operands are `head`, unless it is null, then `count` of `middle`, then `tail_count` of `tail`. Without a builder,
// it makes an expression.
LLVMValueRef build_listed(LLVMBuilderRef builder, Operation operation, LLVMValueRef head, const LLVMValueRef *middle,
                          uint32_t count, const LLVMValueRef *tail, uint32_t tail_count, const char *name);

// Ends the program if it is in none.
LLVMValueRef builder_function(LLVMBuilderRef builder);

// attributes.c

void set_parameter_alignment(LLVMValueRef holder, uint32_t place, uint32_t bytes);

// constants.c

LLVMValueRef string_constant(LLVMContextRef context, Span text, bool ends_with_zero);

// operations.c

LLVMValueRef size_of_type(LLVMTypeRef type);

// intrinsics.c

// `name` follows "llvm.". The types are those that its name is overloaded on.
LLVMValueRef declare_intrinsic(LLVMModuleRef module, const char *name, const LLVMTypeRef *types, size_t count);

// metadata.c

LLVMValueRef tuple_of(LLVMContextRef context, const LLVMMetadataRef *members, size_t count);
void add_named_node(LLVMModuleRef module, const char *name, LLVMValueRef node);

// Null takes it away.
void attach_metadata(LLVMValueRef member, uint32_t kind, LLVMValueRef node);
LLVMValueRef attached_metadata(LLVMValueRef member, uint32_t kind);
