// The graph's types. Equal ones are one object, but for structs that are made with an identity of their own.
#include "llvm/graph/graph.h"

static LLVMTypeRef unique_type(struct LLVMOpaqueType shape, const LLVMTypeRef *fields) {
    const uint64_t head[] = {(uint64_t)shape.kind << 2 | (uint64_t)shape.is_packed << 1 | shape.is_variadic,
                             shape.count, (uintptr_t)shape.element};
    const Key key = {head, fields, sizeof head, fields ? (size_t)shape.count * sizeof(LLVMTypeRef) : 0};
    LLVMTypeRef type = table_intern(&shape.context->types, key, sizeof *type);
    if (type->context) return type;
    *type = shape;
    type->fields = (void *)(entry_of(type)->key + sizeof head);
    return type;
}

static LLVMTypeRef plain_type(LLVMContextRef context, LLVMTypeKind kind, uint64_t count, LLVMTypeRef element) {
    return unique_type((struct LLVMOpaqueType){.context = context, .kind = kind, .count = count, .element = element},
                       NULL);
}

LLVMTypeRef simple_type(LLVMContextRef context, LLVMTypeKind kind) {
    if (!context->simple_types[kind]) context->simple_types[kind] = plain_type(context, kind, 0, NULL);
    return context->simple_types[kind];
}

LLVMTypeRef graph_integer(LLVMContextRef context, uint32_t bits) {
    if (bits > SMALL_INTEGER_BITS) return plain_type(context, LLVMIntegerTypeKind, bits, NULL);
    if (!context->small_integers[bits])
        context->small_integers[bits] = plain_type(context, LLVMIntegerTypeKind, bits, NULL);
    return context->small_integers[bits];
}

LLVMTypeRef graph_pointer(LLVMContextRef context, LLVMTypeRef pointee, uint32_t address_space) {
    if (!context->has_typed_pointers) pointee = NULL;
    if (!pointee && !address_space) return simple_type(context, LLVMPointerTypeKind);
    return plain_type(context, LLVMPointerTypeKind, address_space, pointee);
}

LLVMTypeRef graph_sequence(LLVMTypeKind kind, LLVMTypeRef element, uint64_t count) {
    return plain_type(element->context, kind, count, element);
}

LLVMTypeRef graph_struct(LLVMContextRef context, const LLVMTypeRef *fields, uint32_t count, bool is_packed) {
    return unique_type(
        (struct LLVMOpaqueType){.context = context, .kind = LLVMStructTypeKind, .is_packed = is_packed, .count = count},
        fields);
}

LLVMTypeRef graph_function_type(LLVMTypeRef result, const LLVMTypeRef *parameters, uint32_t count, bool is_variadic) {
    return unique_type((struct LLVMOpaqueType){.context = result->context,
                                               .kind = LLVMFunctionTypeKind,
                                               .is_variadic = is_variadic,
                                               .count = count,
                                               .element = result},
                       parameters);
}

LLVMTypeRef identified_struct(LLVMContextRef context, Span name) {
    LLVMTypeRef type = heap_allocate(sizeof *type);
    HEAP_PUSH(context->identified_types, type);
    *type = (struct LLVMOpaqueType){.context = context,
                                    .kind = LLVMStructTypeKind,
                                    .is_opaque = true,
                                    .identity = context->identified_types.count,
                                    .name = name.length ? scope_add(&context->struct_names, name, ".", type) : NULL};
    return type;
}

void set_struct_body(LLVMTypeRef type, const LLVMTypeRef *fields, uint32_t count, bool is_packed) {
    if (!type->identity) fatal_error("only a named struct can be given a body");
    type->fields = heap_resize(type->fields, count * sizeof(LLVMTypeRef));
    for (uint32_t i = 0; i < count; i++) type->fields[i] = fields[i];
    type->count = count;
    type->is_packed = is_packed;
    type->is_opaque = false;
}

uint32_t number_bits(LLVMTypeRef type) {
    static const uint8_t floats[SIMPLE_TYPE_COUNT] = {
        [LLVMHalfTypeKind] = 16,     [LLVMBFloatTypeKind] = 16, [LLVMFloatTypeKind] = 32,     [LLVMDoubleTypeKind] = 64,
        [LLVMX86_FP80TypeKind] = 80, [LLVMFP128TypeKind] = 128, [LLVMPPC_FP128TypeKind] = 128};
    return type->kind == LLVMIntegerTypeKind ? (uint32_t)type->count : floats[type->kind];
}

LLVMTypeRef shaped_like(LLVMTypeRef shape, LLVMTypeRef scalar) {
    return is_vector_type(shape) ? graph_sequence(shape->kind, scalar, shape->count) : scalar;
}

LLVMTypeRef member_type(LLVMTypeRef type, uint64_t index) {
    if (index >= type->count) return NULL;
    if (type->kind == LLVMStructTypeKind) return type->fields[index];
    return type->kind == LLVMArrayTypeKind || is_vector_type(type) ? type->element : NULL;
}

LlvmType lowered_number_type(LLVMTypeRef type) {
    const uint32_t bits = number_bits(type);
    if (!bits || bits > MAX_INTEGER_BITS) return TYPE_VOID;
    switch (type->kind) {
    case LLVMIntegerTypeKind: return integer_type(bits);
    case LLVMFloatTypeKind: return TYPE_F32;
    case LLVMDoubleTypeKind: return TYPE_F64;
    case LLVMHalfTypeKind: return tagged_type(TAG_HALF, TYPE_I16);
    case LLVMBFloatTypeKind: return tagged_type(TAG_BFLOAT, TYPE_I16);
    case LLVMPPC_FP128TypeKind: return tagged_type(TAG_FLOAT_PAIR, integer_type(bits));
    default: return tagged_type(TAG_LONG_FLOAT, integer_type(bits));
    }
}
