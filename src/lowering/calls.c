// Lowers signatures, calls and returns.
#include "floats/floats.h"
#include "lowering/lowering.h"

// So many need no memory but the stack.
enum { FEW_PARAMS = 16 };

typedef ARRAY(Param) ParamArray;

// The walk ends at the first empty member, so it is as short as the type has few fields.
static bool is_irregular(const TypeTable *types, LlvmType type) {
    if (!is_composite(type)) return has_pointer_lanes(type) && is_vector(type);
    const Composite *aggregate = composite_of(types, type);
    if (!aggregate->part_count) return true;
    if (aggregate->kind == COMPOSITE_ARRAY) return is_irregular(types, aggregate->element);
    for (uint32_t i = 0; i < aggregate->count; i++)
        if (is_irregular(types, aggregate->fields[i])) return true;
    return false;
}

static uint32_t aggregate_flags(const Composite *aggregate) {
    if (aggregate->kind != COMPOSITE_ARRAY) return PARAM_IN_STRUCT;
    const bool of_integers = has_integer_lanes(aggregate->element) && !is_vector(aggregate->element);
    return PARAM_IN_ARRAY | (of_integers ? PARAM_IN_INTEGER_ARRAY : 0);
}

// Returns the most stack that a copy by value can take.
static uint64_t add_params(Lowering *l, ParamArray *params, const Argument *argument, uint32_t flags, bool is_result) {
    const LlvmType type = argument->value.type;
    const ParamAttributes *attributes = &argument->attributes;
    Param param = {.flags = flags | attributes->flags,
                   .fields = llvm_part_count(l, type),
                   .alignment = attributes->stack_alignment};
    if (is_composite(type)) param.flags |= aggregate_flags(composite_of(&l->types, type));
    if (!is_result && param.fields <= FEW_PARAMS && is_irregular(&l->types, type)) param.flags |= PARAM_IS_IRREGULAR;
    if (param.flags & (PARAM_BY_VALUE | PARAM_STRUCT_RETURN)) llvm_expect_type(l, l->pointer, type);
    if (param.flags & PARAM_BY_VALUE) {
        const TypeLayout layout = type_layout(&l->types, attributes->pointee, l->position);
        if (is_composite_kind(&l->types, attributes->pointee, COMPOSITE_ARRAY)) param.flags |= PARAM_COPIES_ARRAY;
        param.size = layout.size > MAX_FRAME_BYTES ? MAX_FRAME_BYTES : (uint32_t)layout.size;
        if (!param.alignment) param.alignment = attributes->alignment ? attributes->alignment : layout.alignment;
    }
    for (; param.field < param.fields; param.field++) {
        const TypePart field = llvm_part_type(l, type, param.field);
        param.type = held_type(field.type);
        param.offset = is_result ? field.offset : 0;
        ARRAY_PUSH(l->scratch, *params, param);
        ARRAY_LAST(*params).flags |= held_float_flag(field.type);
    }
    return (uint64_t)param.size + param.alignment;
}

SignatureId llvm_intern_signature(Lowering *l, const Signature *signature) {
    Param few[FEW_PARAMS + 1];
    const uint32_t results = signature->result_count, count = 1 + results + signature->param_count;
    Param *key = count <= COUNT_OF(few) ? few : ARENA_NEW(l->scratch, Param, count);
    key[0] = (Param){.flags = signature->is_variadic, .field = signature->convention, .fields = results};
    for (uint32_t i = 0; i < results; i++) key[1 + i] = signature->results[i];
    for (uint32_t i = 0; i < signature->param_count; i++) key[1 + results + i] = signature->params[i];
    const uint32_t index = intern(&l->signature_keys, l->module->arena, key, count * sizeof *key);
    if (index == l->signatures.count)
        ARRAY_PUSH(l->module->arena, l->signatures, module_add_signature(l->module, signature));
    return l->signatures.items[index];
}

static NEVER_INLINE SignatureId lower_prototype(Lowering *l, const Prototype *prototype) {
    Param few[FEW_PARAMS];
    ParamArray params = {few, 0, COUNT_OF(few)};
    uint64_t copied = add_params(l, &params, &prototype->result, 0, true);
    const uint32_t results = params.count;
    for (uint32_t i = 0; i < prototype->count; i++)
        copied +=
            add_params(l, &params, &prototype->arguments[i], i < prototype->fixed_count ? 0 : PARAM_VARIADIC, false);
    if (copied > MAX_FRAME_BYTES) lowering_fail(l, ERROR_LIMIT, "the arguments are past the limit of 1 GiB of stack");
    if (prototype->is_variadic && prototype->convention == CONVENTION_TAIL)
        lowering_fail(l, ERROR_UNSUPPORTED, "a variadic 'tailcc' function is not supported");
    const Signature signature = {params.items + results, params.items,          params.count - results, results,
                                 prototype->convention,  prototype->is_variadic};
    return llvm_intern_signature(l, &signature);
}

// Most prototypes have been met before, and are told apart by no more than the types and flags of their parameters.
SignatureId llvm_signature(Lowering *l, const Prototype *prototype) {
    if (prototype->count > FEW_PARAMS) return lower_prototype(l, prototype);
    uint64_t key[FEW_PARAMS + 2];
    key[0] = (uint64_t)prototype->convention << 32 | prototype->fixed_count << 1 | prototype->is_variadic;
    uint32_t details = 0;
    for (uint32_t i = 0; i <= prototype->count; i++) {
        const Argument *argument = i ? &prototype->arguments[i - 1] : &prototype->result;
        key[1 + i] = (uint64_t)argument->attributes.flags << 32 | argument->value.type;
        details |= (argument->attributes.flags & PARAM_BY_VALUE) | argument->attributes.stack_alignment;
    }
    if (details) return lower_prototype(l, prototype);
    const size_t size = (prototype->count + 2) * sizeof *key;
    const uint32_t known = interner_find(&l->prototype_keys, key, size);
    if (known != NOT_INTERNED) return l->prototype_signatures.items[known];
    const SignatureId signature = lower_prototype(l, prototype);
    ARRAY_PUSH(l->module->arena, l->prototype_signatures, signature);
    (void)intern(&l->prototype_keys, l->module->arena, key, size);
    return signature;
}

LlvmValue llvm_call(Lowering *l, LlvmValue callee, const Prototype *prototype, uint32_t aux, Ref *call) {
    if (callee.type != l->pointer) llvm_fail_operand(l, "call", "a pointer", callee.type);
    const SignatureId signature = llvm_signature(l, prototype);
    const uint32_t param_count = signature_at(l->module, signature)->param_count;
    l->state.has_promised_jumps |=
        llvm_promises_jump(signature_at(l->module, l->b.fn->signature), signature_at(l->module, signature), aux);
    Ref few[FEW_PARAMS], *arguments = param_count <= COUNT_OF(few) ? few : ARENA_NEW(l->scratch, Ref, param_count);
    for (uint32_t i = 0, next = 0; i < prototype->count; i++) {
        const LlvmValue value = prototype->arguments[i].value;
        for (uint32_t part = 0, count = llvm_part_count(l, value.type); part < count; part++)
            arguments[next++] = llvm_part(l, value, part);
    }
    LlvmValue result = llvm_new_value(l, prototype->result.value.type);
    *call = l->b.fn->nodes.count;
    build_call(&l->b, callee.ref, signature, arguments, aux,
               is_composite(result.type) ? l->state.parts.items + result.ref : &result.ref);
    return result;
}

void llvm_return(Lowering *l, LlvmValue value) {
    const Ref *parts = is_composite(value.type) ? l->state.parts.items + value.ref : &value.ref;
    build_return(&l->b, parts, llvm_part_count(l, value.type));
}
