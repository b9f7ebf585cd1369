// LLVM's functions that name and declare intrinsics. An ID is the number of a family and of one of its rows, and the
// type of a declaration comes from the row's shape.
#include "llvm/core/core.h"

#include "lowering/module.h"
#include "llvm/text/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FAMILY_SHIFT = 16, WITHOUT_ROW = INT32_MAX };

static unsigned id_of(const char *name) {
    IntrinsicForm form = {0};
    if (!find_intrinsic_row(name, &form)) return 0;
    unsigned family = 0;
    while (intrinsic_families[family] != form.family) family++;
    return (family + 1) << FAMILY_SHIFT | (unsigned)(form.row - form.family->rows);
}

static IntrinsicForm form_of(unsigned id) {
    for (unsigned i = 0; intrinsic_families[i]; i++) {
        const IntrinsicFamily *family = intrinsic_families[i];
        const unsigned row = id - ((i + 1) << FAMILY_SHIFT);
        if (row < family->count) return (IntrinsicForm){.family = family, .row = &family->rows[row]};
    }
    fatal_error("%u is not the ID of an intrinsic that can be declared by it: use LLVMAddFunction", id);
}

unsigned LLVMLookupIntrinsicID(const char *name, size_t length) {
    char *copy = heap_copy(name, length);
    const unsigned id = is_llvm_name(copy) ? id_of(copy + strlen("llvm.")) : 0;
    free(copy);
    return id;
}

// One that has no row may still be lowered, as coroutines are. If it is not, compiling says so.
unsigned LLVMGetIntrinsicID(LLVMValueRef function) {
    if (kind_of(function) != KIND_FUNCTION || !is_llvm_name(name_of(function).chars)) return 0;
    const unsigned id = id_of(name_of(function).chars + strlen("llvm."));
    return id ? id : WITHOUT_ROW;
}

LLVMBool LLVMIntrinsicIsOverloaded(unsigned id) {
    const IntrinsicForm form = form_of(id);
    return strchr(form.row->shape, 'T') || (!*form.family->prefix && strchr(form.row->shape, 'p'));
}

static void mangle(Text *text, LLVMTypeRef type) {
    if (type->kind == LLVMPointerTypeKind || type->kind == LLVMVectorTypeKind) {
        text_format(text, "%c%" PRIu64, type->kind == LLVMPointerTypeKind ? 'p' : 'v', type->count);
        if (type->element) mangle(text, type->element);
    } else if (number_bits(type)) {
        const char *float_prefix = type->kind == LLVMBFloatTypeKind      ? "bf"
                                   : type->kind == LLVMPPC_FP128TypeKind ? "ppcf"
                                                                         : "f";
        text_format(text, "%s%u", is_float_type(type) ? float_prefix : "i", number_bits(type));
    } else {
        fatal_error("an intrinsic cannot be overloaded on '%s'", print_graph_type(type));
    }
}

typedef struct {
    unsigned id;
    const LLVMTypeRef *types;
    size_t count;
} Overload;

static void write_name(Text *text, void *subject) {
    const Overload *overload = subject;
    const IntrinsicForm form = form_of(overload->id);
    text_format(text, "llvm.%s%s", form.family->prefix, form.row->name);
    for (size_t i = 0; i < overload->count; i++) {
        text_add_char(text, '.');
        mangle(text, overload->types[i]);
    }
}

char *LLVMIntrinsicCopyOverloadedName(unsigned id, LLVMTypeRef *types, size_t count, size_t *length) {
    char *name = write_to_heap(write_name, &(Overload){id, types, count});
    *length = strlen(name);
    return name;
}

char *LLVMIntrinsicCopyOverloadedName2(LLVMModuleRef module, unsigned id, LLVMTypeRef *types, size_t count,
                                       size_t *length) {
    (void)module;
    return LLVMIntrinsicCopyOverloadedName(id, types, count, length);
}

static LLVMTypeRef raised_type(LLVMContextRef context, LlvmType type) {
    static const LLVMTypeKind floats[] = {LLVMHalfTypeKind,     LLVMBFloatTypeKind,   LLVMFloatTypeKind,
                                          LLVMDoubleTypeKind,   LLVMX86_FP80TypeKind, LLVMFP128TypeKind,
                                          LLVMPPC_FP128TypeKind};
    if (is_llvm_vector(type))
        return graph_sequence(LLVMVectorTypeKind, raised_type(context, llvm_lane(type)), lane_count(held_type(type)));
    if (has_pointer_lanes(type)) return graph_pointer(context, graph_integer(context, 8), 0);
    for (uint32_t i = 0; i < COUNT_OF(floats); i++)
        if (lowered_number_type(simple_type(context, floats[i])) == type) return simple_type(context, floats[i]);
    return graph_integer(context, lane_bits(type));
}

// LLVM lists the overloaded types as they first appear in the signature. That may be in a form that is derived from T.
static LlvmType type_for(const char *mention, LLVMTypeRef given) {
    LlvmType type = lowered_number_type(scalar_of(given));
    if (type == TYPE_VOID || given->count > MAX_LANES) return TYPE_VOID;
    if (is_vector_type(given)) type = llvm_vector(type, (uint32_t)given->count);
    switch (mention[1]) {
    case 'w': return narrowed(type);
    case 'n': return widened(type);
    case 'd': return llvm_vector(type, lane_count(held_type(type)) / 2);
    case 'x': return llvm_vector(type, lane_count(held_type(type)) / (uint32_t)(mention[2] - '0'));
    default: return type;
    }
}

static LLVMTypeRef intrinsic_type(LLVMContextRef context, const Overload *overload) {
    IntrinsicForm form = form_of(overload->id);
    const char *t = strchr(form.row->shape, 'T'), *u = strchr(form.row->shape, 'U');
    LLVMTypeRef given[2] = {0};
    for (size_t i = 0, found = 0; i < overload->count && found < COUNT_OF(given); i++)
        if (scalar_of(overload->types[i])->kind != LLVMPointerTypeKind) given[found++] = overload->types[i];
    const bool is_u_first = u && u < t;
    const LlvmType t_type = t && given[is_u_first] ? type_for(t, given[is_u_first]) : TYPE_VOID,
                   u_type = u && given[!is_u_first] ? type_for(u, given[!is_u_first]) : TYPE_VOID;
    if ((t && !type_set_has(form.row->types, t_type)) || (u && !type_set_has(form.row->other_types, u_type)))
        fatal_error("'llvm.%s%s' is not supported on these types", form.family->prefix, form.row->name);
    intrinsic_instantiate(&form, TYPE_I64, t_type, u_type);
    LLVMTypeRef results[MAX_INTRINSIC_RESULTS] = {simple_type(context, LLVMVoidTypeKind)},
                operands[MAX_INTRINSIC_OPERANDS];
    for (uint32_t i = 0; i < form.result_count; i++) results[i] = raised_type(context, form.results[i]);
    for (uint32_t i = 0; i < form.operand_count; i++) operands[i] = raised_type(context, form.operands[i].type);
    LLVMTypeRef result = form.returns_struct ? graph_struct(context, results, form.result_count, false) : *results;
    return graph_function_type(result, operands, form.operand_count, false);
}

LLVMTypeRef LLVMIntrinsicGetType(LLVMContextRef context, unsigned id, LLVMTypeRef *types, size_t count) {
    return intrinsic_type(context, &(Overload){id, types, count});
}

static LLVMValueRef declare(LLVMModuleRef module, Overload overload) {
    char *name = write_to_heap(write_name, &overload);
    LLVMValueRef function = find_global(module, KIND_FUNCTION, span_of(name));
    if (!function)
        function = add_global(module, KIND_FUNCTION, span_of(name), intrinsic_type(module->context, &overload), 0);
    free(name);
    return function;
}

LLVMValueRef LLVMGetIntrinsicDeclaration(LLVMModuleRef module, unsigned id, LLVMTypeRef *types, size_t count) {
    return declare(module, (Overload){id, types, count});
}

LLVMValueRef declare_intrinsic(LLVMModuleRef module, const char *name, const LLVMTypeRef *types, size_t count) {
    return declare(module, (Overload){id_of(name), types, count});
}
