// LLVM's functions for types.
#include "llvm/core/core.h"

#define TYPE(name, type)                                                                                               \
    LLVMTypeRef LLVM##name##TypeInContext(LLVMContextRef context) { return type; }                                     \
    LLVMTypeRef LLVM##name##Type(void) { return LLVM##name##TypeInContext(global_context()); }
TYPE(Void, simple_type(context, LLVMVoidTypeKind))
TYPE(Label, simple_type(context, LLVMLabelTypeKind))
TYPE(Half, simple_type(context, LLVMHalfTypeKind))
TYPE(BFloat, simple_type(context, LLVMBFloatTypeKind))
TYPE(Float, simple_type(context, LLVMFloatTypeKind))
TYPE(Double, simple_type(context, LLVMDoubleTypeKind))
TYPE(X86FP80, simple_type(context, LLVMX86_FP80TypeKind))
TYPE(FP128, simple_type(context, LLVMFP128TypeKind))
TYPE(PPCFP128, simple_type(context, LLVMPPC_FP128TypeKind))
TYPE(Int1, graph_integer(context, 1))
TYPE(Int8, graph_integer(context, 8))
TYPE(Int16, graph_integer(context, 16))
TYPE(Int32, graph_integer(context, 32))
TYPE(Int64, graph_integer(context, 64))
TYPE(Int128, graph_integer(context, 128))

LLVMTypeRef LLVMTokenTypeInContext(LLVMContextRef context) { return simple_type(context, LLVMTokenTypeKind); }
LLVMTypeRef LLVMMetadataTypeInContext(LLVMContextRef context) { return simple_type(context, LLVMMetadataTypeKind); }
LLVMTypeRef LLVMIntTypeInContext(LLVMContextRef context, unsigned bits) { return graph_integer(context, bits); }
LLVMTypeRef LLVMIntType(unsigned bits) { return graph_integer(global_context(), bits); }
unsigned LLVMGetIntTypeWidth(LLVMTypeRef type) { return (unsigned)type->count; }
LLVMTypeKind LLVMGetTypeKind(LLVMTypeRef type) { return type->kind; }
LLVMContextRef LLVMGetTypeContext(LLVMTypeRef type) { return type->context; }

static bool is_sized(LLVMTypeRef type, uint32_t depth) {
    if (type->is_opaque || depth > UINT8_MAX) return false;
    if (type->kind == LLVMArrayTypeKind || is_vector_type(type)) return is_sized(type->element, depth + 1);
    for (uint32_t i = 0; type->kind == LLVMStructTypeKind && i < type->count; i++)
        if (!is_sized(type->fields[i], depth + 1)) return false;
    return number_bits(type) || type->kind == LLVMPointerTypeKind || type->kind == LLVMStructTypeKind;
}

LLVMBool LLVMTypeIsSized(LLVMTypeRef type) { return is_sized(type, 0); }

static void copy_fields(LLVMTypeRef type, LLVMTypeRef *fields) {
    for (uint32_t i = 0; i < type->count; i++) fields[i] = type->fields[i];
}

LLVMTypeRef LLVMFunctionType(LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count, LLVMBool is_variadic) {
    return graph_function_type(result, parameters, count, is_variadic);
}

LLVMBool LLVMIsFunctionVarArg(LLVMTypeRef type) { return type->is_variadic; }
LLVMTypeRef LLVMGetReturnType(LLVMTypeRef type) { return type->element; }
unsigned LLVMCountParamTypes(LLVMTypeRef type) { return (unsigned)type->count; }
void LLVMGetParamTypes(LLVMTypeRef type, LLVMTypeRef *parameters) { copy_fields(type, parameters); }

LLVMTypeRef LLVMStructTypeInContext(LLVMContextRef context, LLVMTypeRef *fields, unsigned count, LLVMBool is_packed) {
    return graph_struct(context, fields, count, is_packed);
}

LLVMTypeRef LLVMStructType(LLVMTypeRef *fields, unsigned count, LLVMBool is_packed) {
    return graph_struct(global_context(), fields, count, is_packed);
}

LLVMTypeRef LLVMStructCreateNamed(LLVMContextRef context, const char *name) {
    return identified_struct(context, span_of(name));
}

void LLVMStructSetBody(LLVMTypeRef type, LLVMTypeRef *fields, unsigned count, LLVMBool is_packed) {
    set_struct_body(type, fields, count, is_packed);
}

LLVMTypeRef LLVMGetTypeByName2(LLVMContextRef context, const char *name) {
    return scope_find(&context->struct_names, span_of(name));
}

LLVMTypeRef LLVMGetTypeByName(LLVMModuleRef module, const char *name) {
    return LLVMGetTypeByName2(module->context, name);
}
const char *LLVMGetStructName(LLVMTypeRef type) { return type->name ? name_text(type->name).chars : NULL; }
unsigned LLVMCountStructElementTypes(LLVMTypeRef type) { return (unsigned)type->count; }
void LLVMGetStructElementTypes(LLVMTypeRef type, LLVMTypeRef *fields) { copy_fields(type, fields); }
LLVMTypeRef LLVMStructGetTypeAtIndex(LLVMTypeRef type, unsigned index) { return member_type(type, index); }
LLVMBool LLVMIsPackedStruct(LLVMTypeRef type) { return type->is_packed; }
LLVMBool LLVMIsOpaqueStruct(LLVMTypeRef type) { return type->is_opaque; }
LLVMBool LLVMIsLiteralStruct(LLVMTypeRef type) { return !type->identity; }

static bool has_fields(LLVMTypeRef type) {
    return type->kind == LLVMStructTypeKind || type->kind == LLVMFunctionTypeKind;
}

unsigned LLVMGetNumContainedTypes(LLVMTypeRef type) {
    return (type->element != NULL) + (has_fields(type) ? (unsigned)type->count : 0);
}

void LLVMGetSubtypes(LLVMTypeRef type, LLVMTypeRef *types) {
    if (type->element) *types++ = type->element;
    if (has_fields(type)) copy_fields(type, types);
}

LLVMTypeRef LLVMGetElementType(LLVMTypeRef type) { return type->element; }
LLVMTypeRef LLVMArrayType(LLVMTypeRef element, unsigned count) {
    return graph_sequence(LLVMArrayTypeKind, element, count);
}
LLVMTypeRef LLVMArrayType2(LLVMTypeRef element, uint64_t count) {
    return graph_sequence(LLVMArrayTypeKind, element, count);
}
unsigned LLVMGetArrayLength(LLVMTypeRef type) { return (unsigned)type->count; }
uint64_t LLVMGetArrayLength2(LLVMTypeRef type) { return type->count; }
LLVMTypeRef LLVMVectorType(LLVMTypeRef lane, unsigned count) { return graph_sequence(LLVMVectorTypeKind, lane, count); }
LLVMTypeRef LLVMScalableVectorType(LLVMTypeRef lane, unsigned count) {
    return graph_sequence(LLVMScalableVectorTypeKind, lane, count);
}
unsigned LLVMGetVectorSize(LLVMTypeRef type) { return (unsigned)type->count; }

LLVMTypeRef LLVMPointerType(LLVMTypeRef pointee, unsigned space) {
    return graph_pointer(pointee->context, pointee, space);
}
LLVMTypeRef LLVMPointerTypeInContext(LLVMContextRef context, unsigned space) {
    return graph_pointer(context, NULL, space);
}
LLVMBool LLVMPointerTypeIsOpaque(LLVMTypeRef type) { return !type->element; }
unsigned LLVMGetPointerAddressSpace(LLVMTypeRef type) { return (unsigned)type->count; }
