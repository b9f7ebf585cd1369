// Replays prototypes, attributes and calls.
#include "text/word_attributes.h"
#include "llvm/lower/replay.h"

static WordAttribute word_attribute(Replay *r, LLVMAttributeRef attribute) {
    return (WordAttribute){(Word)attribute->word, attribute->number,
                           attribute->type ? replay_type(r, attribute->type) : TYPE_VOID};
}

// `arguments` has room for each place but the function's own. `byval` with no type copies a typed pointer's pointee.
static void add_parameter_attributes(Replay *r, LLVMValueRef holder, Argument *result, Argument *arguments,
                                     uint32_t count, bool only_declared) {
    const Annotations *all = &as_member(holder)->annotations;
    for (const Annotation *each = all->items; each < all->items + all->count; each++) {
        if (!each->attribute || !each->attribute->word || each->place > count) continue;
        const uint32_t index = each->place - FIRST_PARAMETER_PLACE;
        WordAttribute attribute = word_attribute(r, each->attribute);
        if (attribute.word == WORD_byval && attribute.type == TYPE_VOID && each->place != RESULT_PLACE) {
            LLVMTypeRef pointer = is_global(holder) ? holder->subject->fields[index] : operand_at(holder, index)->type;
            if (pointer->element) attribute.type = replay_type(r, pointer->element);
        }
        add_param_word(r->l, each->place == RESULT_PLACE ? &result->attributes : &arguments[index].attributes,
                       attribute, only_declared);
    }
}

Prototype replay_prototype(Replay *r, LLVMValueRef function, bool only_declared) {
    Lowering *l = r->l;
    const Composite *type = composite_of(&l->types, replay_type(r, function->subject));
    const uint32_t count = (uint32_t)type->count;
    Argument *arguments = ARENA_ZEROED(l->scratch, Argument, count);
    for (uint32_t i = 0; i < count; i++) arguments[i].value.type = type->fields[i];
    Prototype prototype = {.result.value.type = type->element,
                           .arguments = arguments,
                           .count = count,
                           .fixed_count = count,
                           .is_variadic = type->is_variadic,
                           .convention =
                               llvm_convention(l, as_member(function)->convention, only_declared, l->position)};
    add_parameter_attributes(r, function, &prototype.result, arguments, count, only_declared);
    return prototype;
}

Attributes replay_attributes(const Replay *r, LLVMValueRef function_or_call) {
    Attributes attributes = {0};
    const Annotations *all = &as_member(function_or_call)->annotations;
    for (const Annotation *each = all->items; each < all->items + all->count; each++) {
        LLVMAttributeRef attribute = each->attribute;
        if (!attribute || each->place != FUNCTION_PLACE) continue;
        if (attribute->word)
            add_function_word(r->l, &attributes.own,
                              (WordAttribute){(Word)attribute->word, attribute->number, TYPE_VOID});
        else
            add_string_attribute(&attributes.own, attribute->key, attribute->text, r->l->position, r->l->module->arena);
    }
    return attributes;
}

// Its one metadata operand is a node that holds the register's name.
static LlvmValue access_register(Replay *r, LLVMValueRef call, const char *intrinsic) {
    Lowering *l = r->l;
    const bool writes = llvm_register_access_of(intrinsic) == REGISTER_WRITTEN;
    LLVMValueRef node = operand_at(call, 0),
                 name = kind_of(node) == KIND_NODE && node->operand_count ? operand_at(node, 0) : NULL;
    if (argument_count(call) != 1U + writes || !name || kind_of(name) != KIND_STRING)
        lowering_fail(l, ERROR_INVALID, "'llvm.%s' needs metadata that names a register", intrinsic);
    const LlvmValue written = writes ? replay_operand(r, call, 1) : (LlvmValue){TYPE_VOID, NO_REF};
    const LlvmValue value = llvm_access_register(l, intrinsic, replay_type(r, call->type), written);
    llvm_name_register(l, (Site){l->b.fn->symbol, value.ref}, llvm_find_register(payload_of(name)), l->position);
    return value;
}

// Leaves out the operands of metadata, and returns the CallFlags that they stand for.
static uint32_t take_arguments(Replay *r, LLVMValueRef call, Prototype *prototype) {
    Lowering *l = r->l;
    const uint32_t count = argument_count(call);
    Argument *arguments = ARENA_ZEROED(l->scratch, Argument, count);
    uint32_t flags = 0;
    add_parameter_attributes(r, call, &prototype->result, arguments, count, false);
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef operand = operand_at(call, i);
        if (kind_of(operand) == KIND_STRING) flags |= llvm_flags_of_metadata_operand(payload_of(operand));
        if (is_metadata(operand)) continue;
        arguments[i].value = replay_operand(r, call, i);
        arguments[prototype->count++] = arguments[i];
    }
    prototype->arguments = arguments;
    prototype->fixed_count = prototype->count;
    prototype->result.value.type = replay_type(r, call->type);
    return flags;
}

static bool takes_metadata(LLVMTypeRef function) {
    for (uint32_t i = 0; i < function->count; i++)
        if (function->fields[i]->kind == LLVMMetadataTypeKind) return true;
    return false;
}

LlvmValue replay_call(Replay *r, LLVMValueRef call) {
    Lowering *l = r->l;
    LLVMValueRef callee = last_operand(call);
    const SymbolId symbol = is_global(callee) ? replay_symbol(r, callee) : NO_SYMBOL;
    const char *name = symbol == NO_SYMBOL ? "" : symbol_at(l->module, symbol)->name;
    const char *intrinsic = is_llvm_name(name) ? name + strlen("llvm.") : NULL;
    if (intrinsic && llvm_register_access_of(intrinsic)) return access_register(r, call, intrinsic);
    if (intrinsic && name_starts_with(intrinsic, "threadlocal.address")) {
        if (argument_count(call) != 1 || !is_global(operand_at(call, 0)))
            lowering_fail(l, ERROR_INVALID, "'llvm.%s' needs a thread-local variable", intrinsic);
        return llvm_take_thread_local_address(l, replay_symbol(r, operand_at(call, 0)));
    }

    Prototype prototype = {.convention = llvm_convention(l, as_member(call)->convention, false, l->position)};
    const uint32_t flags = take_arguments(r, call, &prototype) | replay_promises(call);
    if (!intrinsic || !takes_metadata(call->subject))
        llvm_apply_function_type(l, &prototype, replay_type(r, call->subject));
    const Attributes attributes = replay_attributes(r, call);
    if (intrinsic) return llvm_call_intrinsic(l, symbol, &prototype, flags);
    if (kind_of(callee) == KIND_ASSEMBLY) {
        const char *code = payload_of(callee).chars;
        const InlineAssembly source = {code, code + strlen(code) + 1, callee->flags & FLAG_INTEL_DIALECT,
                                       callee->flags & FLAG_ALIGNS_STACK, opcode_of(call) == LLVMCallBr};
        return llvm_inline_assembly(l, &source, &prototype);
    }
    const LlvmValue address =
        symbol == NO_SYMBOL ? replay_operand(r, call, call->operand_count - 1) : llvm_symbol_address(l, symbol);
    llvm_expect_type(l, l->pointer, address.type);
    const TailKind tail = call->predicate == LLVMTailCallKindMustTail ? TAIL_ALWAYS
                          : call->predicate == LLVMTailCallKindTail   ? TAIL_MAYBE
                                                                      : TAIL_NEVER;
    return llvm_call_function(l, &(CallSite){address, symbol, tail, &attributes, false}, &prototype);
}
