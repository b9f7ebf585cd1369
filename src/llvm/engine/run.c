// Calls a function with generic values, through a caller that is compiled for its type.
#include "llvm/engine/mcjit.h"

#include "base/bits.h"

#include <stdlib.h>

struct LLVMOpaqueGenericValue {
    uint32_t bits; // of an integer
    union {
        uint64_t integer; // its low word, zero-extended
        float single;
        double real;
        void *pointer;
    };
};

static LLVMGenericValueRef copy_of(struct LLVMOpaqueGenericValue value) {
    return memcpy(heap_allocate(sizeof value), &value, sizeof value);
}

static void check_width(uint64_t bits) {
    if (bits > 64) fatal_error("a generic value cannot hold an integer of over 64 bits");
}

LLVMGenericValueRef LLVMCreateGenericValueOfInt(LLVMTypeRef type, unsigned long long number, LLVMBool is_signed) {
    (void)is_signed;
    check_width(type->count);
    const uint32_t bits = (uint32_t)type->count;
    return copy_of((struct LLVMOpaqueGenericValue){bits, {.integer = number & low_mask(bits)}});
}

LLVMGenericValueRef LLVMCreateGenericValueOfPointer(void *pointer) {
    return copy_of((struct LLVMOpaqueGenericValue){1, {.pointer = pointer}});
}

LLVMGenericValueRef LLVMCreateGenericValueOfFloat(LLVMTypeRef type, double number) {
    if (type->kind == LLVMFloatTypeKind) return copy_of((struct LLVMOpaqueGenericValue){1, {.single = (float)number}});
    return copy_of((struct LLVMOpaqueGenericValue){1, {.real = number}});
}

unsigned long long LLVMGenericValueToInt(LLVMGenericValueRef value, LLVMBool is_signed) {
    return is_signed ? (uint64_t)sign_extend(value->integer, value->bits) : value->integer;
}

double LLVMGenericValueToFloat(LLVMTypeRef type, LLVMGenericValueRef value) {
    return type->kind == LLVMFloatTypeKind ? value->single : value->real;
}

unsigned LLVMGenericValueIntWidth(LLVMGenericValueRef value) { return value->bits; }
void *LLVMGenericValueToPointer(LLVMGenericValueRef value) { return value->pointer; }
void LLVMDisposeGenericValue(LLVMGenericValueRef value) { free(value); }

static LLVMValueRef append(LLVMValueRef block, Operation operation, const LLVMValueRef *operands, uint32_t count) {
    LLVMValueRef instruction = instruction_create(operation, operands, count);
    attach_member(instruction, block, NULL);
    return instruction;
}

static LLVMValueRef address_constant(LLVMContextRef context, const void *address) {
    LLVMValueRef number = constant_number(graph_integer(context, 8 * sizeof address), (uintptr_t)address);
    return constant_expression((Operation){.opcode = LLVMIntToPtr, .type = simple_type(context, LLVMPointerTypeKind)},
                               &number, 1);
}

// A value's type in another context.
static LLVMTypeRef generic_type(LLVMContextRef context, LLVMTypeRef type) {
    if (type->kind == LLVMIntegerTypeKind) {
        check_width(type->count);
        return graph_integer(context, (uint32_t)type->count);
    }
    if (type->kind != LLVMVoidTypeKind && type->kind != LLVMFloatTypeKind && type->kind != LLVMDoubleTypeKind &&
        type->kind != LLVMPointerTypeKind)
        fatal_error("LLVMRunFunction takes only integers, floats, doubles and pointers");
    return simple_type(context, type->kind);
}

static LLVMValueRef argument_constant(LLVMTypeRef type, LLVMGenericValueRef value) {
    if (type->kind == LLVMPointerTypeKind) return address_constant(type->context, value->pointer);
    if (type->kind == LLVMIntegerTypeKind) return constant_number(type, value->integer);
    return constant_float(type, LLVMGenericValueToFloat(type, value));
}

// The call takes the function's convention, and how it wants narrow integers extended.
static void copy_convention(LLVMValueRef call, LLVMValueRef function) {
    as_member(call)->convention = as_member(function)->convention;
    const Annotations *annotations = &as_member(function)->annotations;
    for (const Annotation *each = annotations->items; each < annotations->items + annotations->count; each++) {
        if (!each->attribute || each->place == FUNCTION_PLACE) continue;
        const struct LLVMOpaqueAttributeRef word = {.word = each->attribute->word};
        if (word.word == attribute_word(span_of("signext")) || word.word == attribute_word(span_of("zeroext")))
            annotate(call, (Annotation){each->place, unique_attribute(context_of(call), &word), NULL});
    }
}

// `void run(void)`, which makes the call and stores what it gives in `result`.
static LLVMValueRef build_caller(LLVMModuleRef module, LLVMValueRef function, void *address,
                                 const LLVMGenericValueRef *arguments, LLVMGenericValueRef result) {
    LLVMContextRef context = module->context;
    LLVMTypeRef given = function->subject, nothing = simple_type(context, LLVMVoidTypeKind);
    const uint32_t count = (uint32_t)given->count;
    LLVMTypeRef *types = (LLVMTypeRef *)heap_allocate(count * sizeof(LLVMTypeRef));
    LLVMValueRef *operands = (LLVMValueRef *)heap_allocate((count + 1) * sizeof(LLVMValueRef));
    for (uint32_t i = 0; i < count; i++) {
        types[i] = generic_type(context, given->fields[i]);
        operands[i] = argument_constant(types[i], arguments[i]);
    }
    operands[count] = address_constant(context, address);
    LLVMTypeRef type = graph_function_type(generic_type(context, given->element), types, count, given->is_variadic);

    LLVMValueRef caller =
        add_global(module, KIND_FUNCTION, span_of("run"), graph_function_type(nothing, NULL, 0, false), 0);
    LLVMValueRef block = block_create(context, span_of(""));
    attach_member(block, caller, NULL);
    LLVMValueRef value =
        append(block, (Operation){.opcode = LLVMCall, .type = type->element, .subject = type}, operands, count + 1);
    copy_convention(value, function);
    if (value->type->kind == LLVMIntegerTypeKind) result->bits = (uint32_t)value->type->count;
    if (value->type->kind == LLVMIntegerTypeKind && result->bits < 64)
        value = append(block, (Operation){.opcode = LLVMZExt, .type = graph_integer(context, 64)}, &value, 1);
    if (value->type != nothing)
        append(block, (Operation){.opcode = LLVMStore, .type = nothing},
               (LLVMValueRef[]){value, address_constant(context, &result->integer)}, 2);
    append(block, (Operation){.opcode = LLVMRet, .type = nothing}, NULL, 0);
    free((void *)types);
    free((void *)operands);
    return caller;
}

void LLVMDisposeExecutionEngine(LLVMExecutionEngineRef engine);

LLVMGenericValueRef LLVMRunFunction(LLVMExecutionEngineRef engine, LLVMValueRef function, unsigned count,
                                    LLVMGenericValueRef *arguments) {
    if (count != function->subject->count)
        fatal_error("LLVMRunFunction was given %u arguments for %u parameters", count,
                    (unsigned)function->subject->count);
    void *address = pointer_to_global(engine, function);
    if (!address) fatal_error("%s", engine->error ? engine->error : "the function to run is not defined");

    LLVMGenericValueRef result = copy_of((struct LLVMOpaqueGenericValue){.bits = 1});
    LLVMContextRef context = graph_context_create();
    LLVMModuleRef module = graph_module_create(context, span_of("LLVMRunFunction"));
    LLVMValueRef caller = build_caller(module, function, address, arguments, result);
    char *message = NULL;
    LLVMExecutionEngineRef own = engine_create(module, LLVMCodeGenLevelNone, &message);
    if (!own) fatal_error("%s", message);
    ((riffle_function *)pointer_to_global(own, caller))();
    LLVMDisposeExecutionEngine(own);
    graph_context_free(context);
    return result;
}

// main may change its arguments, so it gets copies.
static char **copy_strings(const char *const *strings, size_t count) {
    char **copies = (char **)heap_allocate((count + 1) * sizeof(char *));
    for (size_t i = 0; i < count; i++) copies[i] = heap_format("%s", strings[i]);
    return copies;
}

int LLVMRunFunctionAsMain(LLVMExecutionEngineRef engine, LLVMValueRef function, unsigned count,
                          const char *const *arguments, const char *const *environment) {
    char **given = copy_strings(arguments, count), **owned = (char **)heap_allocate((count + 1) * sizeof(char *));
    memcpy((void *)owned, (const void *)given, count * sizeof(char *));
    static const char *const empty[] = {NULL};
    struct LLVMOpaqueGenericValue values[] = {{32, {.integer = count}},
                                              {1, {.pointer = (void *)given}},
                                              {1, {.pointer = (void *)(environment ? environment : empty)}}};
    LLVMGenericValueRef pointers[] = {&values[0], &values[1], &values[2]};
    const uint32_t taken = min_u32((uint32_t)function->subject->count, COUNT_OF(values));
    LLVMGenericValueRef result = LLVMRunFunction(engine, function, taken, pointers);
    const int status = (int)result->integer;
    for (unsigned i = 0; i < count; i++) free(owned[i]);
    free((void *)given);
    free((void *)owned);
    free(result);
    return status;
}
