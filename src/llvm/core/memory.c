// LLVM's functions that build what allocates or touches memory.
#include "llvm/core/core.h"

LLVMValueRef LLVMBuildArrayAlloca(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef count, const char *name) {
    if (!count) count = constant_number(graph_integer(type->context, 32), 1);
    return build_operation(builder, (Operation){.opcode = LLVMAlloca, .subject = type}, &count, 1, name);
}

LLVMValueRef LLVMBuildAlloca(LLVMBuilderRef builder, LLVMTypeRef type, const char *name) {
    return LLVMBuildArrayAlloca(builder, type, NULL, name);
}

LLVMValueRef LLVMBuildLoad2(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address, const char *name) {
    return build_operation(builder, (Operation){.opcode = LLVMLoad, .type = type}, &address, 1, name);
}

LLVMValueRef LLVMBuildLoad(LLVMBuilderRef builder, LLVMValueRef address, const char *name) {
    return LLVMBuildLoad2(builder, pointee_of(address), address, name);
}

LLVMValueRef LLVMBuildStore(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address) {
    return build_operation(builder, (Operation){.opcode = LLVMStore}, (LLVMValueRef[]){value, address}, 2, NULL);
}

static LLVMValueRef ordered(LLVMValueRef instruction, LLVMAtomicOrdering ordering, bool is_single_thread) {
    as_member(instruction)->ordering = (uint8_t)ordering;
    set_flags(instruction, FLAG_SINGLE_THREAD, is_single_thread);
    return instruction;
}

LLVMValueRef LLVMBuildFence(LLVMBuilderRef builder, LLVMAtomicOrdering ordering, LLVMBool is_single_thread,
                            const char *name) {
    const Operation operation = {.opcode = LLVMFence, .type = simple_type(builder->context, LLVMVoidTypeKind)};
    return ordered(build_operation(builder, operation, NULL, 0, name), ordering, is_single_thread);
}

LLVMValueRef LLVMBuildAtomicRMW(LLVMBuilderRef builder, LLVMAtomicRMWBinOp update, LLVMValueRef address,
                                LLVMValueRef value, LLVMAtomicOrdering ordering, LLVMBool is_single_thread) {
    const Operation operation = {.opcode = LLVMAtomicRMW, .predicate = update};
    return ordered(build_operation(builder, operation, (LLVMValueRef[]){address, value}, 2, NULL), ordering,
                   is_single_thread);
}

LLVMValueRef LLVMBuildAtomicCmpXchg(LLVMBuilderRef builder, LLVMValueRef address, LLVMValueRef expected,
                                    LLVMValueRef desired, LLVMAtomicOrdering success, LLVMAtomicOrdering failure,
                                    LLVMBool is_single_thread) {
    LLVMValueRef exchange = build_operation(builder, (Operation){.opcode = LLVMAtomicCmpXchg},
                                            (LLVMValueRef[]){address, expected, desired}, 3, NULL);
    as_member(exchange)->failure_ordering = (uint8_t)failure;
    return ordered(exchange, success, is_single_thread);
}

static LLVMModuleRef builder_module(LLVMBuilderRef builder) { return as_global(builder_function(builder))->module; }

static LLVMTypeRef byte_pointer(LLVMContextRef context) { return graph_pointer(context, graph_integer(context, 8), 0); }

static LLVMValueRef converted(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef type,
                              const char *name) {
    return x->type == type ? x : build_operation(builder, (Operation){.opcode = opcode, .type = type}, &x, 1, name);
}

static LLVMValueRef call_library(LLVMBuilderRef builder, const char *function, LLVMTypeRef result,
                                 LLVMValueRef argument) {
    LLVMTypeRef type = graph_function_type(result, &argument->type, 1, false);
    LLVMValueRef callee = find_global(builder_module(builder), KIND_FUNCTION, span_of(function));
    if (!callee) callee = add_global(builder_module(builder), KIND_FUNCTION, span_of(function), type, 0);
    callee = converted(builder, LLVMBitCast, callee, graph_pointer(builder->context, type, 0), NULL);
    return build_operation(builder, (Operation){.opcode = LLVMCall, .subject = type},
                           (LLVMValueRef[]){argument, callee}, 2, NULL);
}

// The size is an i64, whose low half is also where ARMv7 looks for it.
LLVMValueRef LLVMBuildArrayMalloc(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef count, const char *name) {
    LLVMValueRef size = size_of_type(type);
    if (count) {
        count = converted(builder, number_bits(count->type) > 64 ? LLVMTrunc : LLVMZExt, count, size->type, NULL);
        size = build_operation(builder, (Operation){.opcode = LLVMMul}, (LLVMValueRef[]){count, size}, 2, "mallocsize");
    }
    LLVMValueRef bytes = call_library(builder, "malloc", byte_pointer(builder->context), size);
    LLVMValueRef memory = converted(builder, LLVMBitCast, bytes, graph_pointer(builder->context, type, 0), NULL);
    set_name(memory, span_of(name));
    return memory;
}

LLVMValueRef LLVMBuildMalloc(LLVMBuilderRef builder, LLVMTypeRef type, const char *name) {
    return LLVMBuildArrayMalloc(builder, type, NULL, name);
}

LLVMValueRef LLVMBuildFree(LLVMBuilderRef builder, LLVMValueRef memory) {
    return call_library(builder, "free", simple_type(builder->context, LLVMVoidTypeKind),
                        converted(builder, LLVMBitCast, memory, byte_pointer(builder->context), NULL));
}

static LLVMValueRef block_operation(LLVMBuilderRef builder, const char *intrinsic, LLVMValueRef to, LLVMValueRef from,
                                    LLVMValueRef size, const unsigned alignments[2]) {
    LLVMContextRef context = builder->context;
    const bool copies = from->type->kind == LLVMPointerTypeKind;
    const LLVMTypeRef types[] = {byte_pointer(context), byte_pointer(context), size->type};
    LLVMValueRef callee = declare_intrinsic(builder_module(builder), intrinsic, types + !copies, 2U + copies);
    to = converted(builder, LLVMBitCast, to, *types, NULL);
    if (copies) from = converted(builder, LLVMBitCast, from, *types, NULL);
    const LLVMValueRef operands[] = {to, from, size, constant_zero(graph_integer(context, 1)), callee};
    LLVMValueRef call = build_operation(builder, (Operation){.opcode = LLVMCall, .subject = callee->subject}, operands,
                                        COUNT_OF(operands), NULL);
    for (uint32_t i = 0; i < 2; i++)
        if (alignments[i]) set_parameter_alignment(call, FIRST_PARAMETER_PLACE + i, alignments[i]);
    return call;
}

LLVMValueRef LLVMBuildMemSet(LLVMBuilderRef builder, LLVMValueRef to, LLVMValueRef byte, LLVMValueRef size,
                             unsigned alignment) {
    return block_operation(builder, "memset", to, byte, size, (unsigned[]){alignment, 0});
}

LLVMValueRef LLVMBuildMemCpy(LLVMBuilderRef builder, LLVMValueRef to, unsigned to_alignment, LLVMValueRef from,
                             unsigned from_alignment, LLVMValueRef size) {
    return block_operation(builder, "memcpy", to, from, size, (unsigned[]){to_alignment, from_alignment});
}

LLVMValueRef LLVMBuildMemMove(LLVMBuilderRef builder, LLVMValueRef to, unsigned to_alignment, LLVMValueRef from,
                              unsigned from_alignment, LLVMValueRef size) {
    return block_operation(builder, "memmove", to, from, size, (unsigned[]){to_alignment, from_alignment});
}

LLVMValueRef LLVMBuildGlobalString(LLVMBuilderRef builder, const char *text, const char *name) {
    LLVMValueRef string = string_constant(builder->context, span_of(text), true);
    LLVMValueRef variable = add_global(builder_module(builder), KIND_VARIABLE, span_of(name), string->type, 0);
    set_use(&variable->operands[0], string);
    variable->flags = FLAG_CONSTANT | FLAG_DSO_LOCAL;
    as_global(variable)->linkage = LLVMPrivateLinkage;
    as_global(variable)->unnamed_address = LLVMGlobalUnnamedAddr;
    as_member(variable)->alignment = 1;
    return variable;
}

LLVMValueRef LLVMBuildGlobalStringPtr(LLVMBuilderRef builder, const char *text, const char *name) {
    return converted(builder, LLVMBitCast, LLVMBuildGlobalString(builder, text, name), byte_pointer(builder->context),
                     NULL);
}
