// Reads calls: of functions, of intrinsics and of inline assembly.
#include "bitcode/operands.h"

enum { CONVENTION_MASK = 1023 };

// What the records of `call` and `invoke` have before the callee's type.
typedef struct {
    AttributeList attributes;
    uint64_t convention;
    TailKind tail;
    uint32_t flags; // promises and CallFlag
    bool is_invoked, may_jump;
} CallHead;

// A metadata operand is written as a value is, but its number is one of metadata.
static Span take_metadata_text(const Decoder *d, Record *record, bool is_in_node) {
    return metadata_text(d, take_operand_of(d, record, TYPE_VOID).number, is_in_node);
}

static LlvmValue access_register(Decoder *d, Record *record, const char *intrinsic, const Composite *type) {
    Lowering *l = &d->l;
    const bool writes = llvm_register_access_of(intrinsic) == REGISTER_WRITTEN;
    const Span name = take_metadata_text(d, record, true);
    if (type->count != 1U + writes || !name.chars)
        lowering_fail(l, ERROR_INVALID, "'llvm.%s' needs metadata that names a register", intrinsic);
    const LlvmValue written = writes ? take_value_of(d, record, type->fields[1]) : (LlvmValue){TYPE_VOID, NO_REF};
    const LlvmValue value = llvm_access_register(l, intrinsic, type->element, written);
    llvm_name_register(l, (Site){l->b.fn->symbol, value.ref}, llvm_find_register(name), l->position);
    return value;
}

static LlvmValue thread_local_address(Decoder *d, Record *record) {
    const ValueEntry *variable = constant_entry(d, take_operand_of(d, record, TYPE_VOID).number);
    if (variable->kind != ENTRY_GLOBAL)
        lowering_fail(&d->l, ERROR_INVALID, "'llvm.threadlocal.address' needs a thread-local variable");
    return llvm_take_thread_local_address(&d->l, symbol_of_entry(d, variable));
}

// Leaves out the operands of metadata, and adds what they stand for to the head's flags.
static void take_arguments(Decoder *d, Record *record, const Composite *type, CallHead *head, Prototype *prototype,
                           Argument *arguments, Attributes *attributes) {
    const uint32_t room = fields_left(record);
    if (type->count > room || (type->count < room && !type->is_variadic))
        fail_record(record, "a call does not suit its type");
    memset(arguments, 0, room * sizeof *arguments);
    apply_attribute_list(d, head->attributes, &prototype->result, arguments, room, attributes, false);
    for (uint32_t i = 0; fields_left(record); i++) {
        if (UNLIKELY(i < type->count && type->fields[i] == d->metadata_type)) {
            const Span text = take_metadata_text(d, record, false);
            if (text.chars) head->flags |= llvm_flags_of_metadata_operand(text);
            continue;
        }
        arguments[i].value = i < type->count ? take_value_of(d, record, type->fields[i]) : take_value(d, record);
        count_entry(d, arguments[i].value.type);
        arguments[prototype->count++] = arguments[i];
        prototype->fixed_count += i < type->count;
    }
    prototype->arguments = arguments;
}

// From the callee's type on.
static LlvmValue finish_call(Decoder *d, Record *record, CallHead *head) {
    Lowering *l = &d->l;
    const Composite *type = function_type_of(d, record, take_type(d, record));
    const Operand callee = take_operand(d, record);
    const ValueEntry *entry = callee.number < d->values.count ? &d->values.items[callee.number] : &(ValueEntry){0};
    CallSite site = {.symbol = entry->kind == ENTRY_GLOBAL ? symbol_of_entry(d, entry) : NO_SYMBOL, .tail = head->tail};
    const char *name = site.symbol == NO_SYMBOL ? "" : symbol_at(l->module, site.symbol)->name;
    const char *intrinsic = is_llvm_name(name) ? name + strlen("llvm.") : NULL;
    InlineAssembly assembly;
    bool may_unwind = false;
    const bool is_assembly = entry->kind == ENTRY_CONSTANT && decode_assembly(d, entry, &assembly, &may_unwind);
    assembly.may_jump = head->may_jump;
    if (may_unwind && head->is_invoked)
        lowering_fail(l, ERROR_UNSUPPORTED, "an 'invoke' of assembly that may unwind is not supported");
    if (d->body.has_bundle) check_operand_bundles(intrinsic, l->position, l->errors);
    d->body.has_bundle = false;
    if (intrinsic && llvm_register_access_of(intrinsic)) return access_register(d, record, intrinsic, type);
    if (intrinsic && name_starts_with(intrinsic, "threadlocal.address")) return thread_local_address(d, record);
    if (!intrinsic && !is_assembly) {
        site.callee = site.symbol == NO_SYMBOL ? build_operand(d, callee) : llvm_symbol_address(l, site.symbol);
        llvm_expect_type(l, l->pointer, site.callee.type);
    }

    Argument few[8],
        *arguments = fields_left(record) <= COUNT_OF(few) ? few : ARENA_NEW(d->scratch, Argument, fields_left(record));
    AttributeSet few_sets[1];
    Attributes attributes = {.sets = {few_sets, 0, COUNT_OF(few_sets)}};
    Prototype prototype = {.result.value.type = type->element,
                           .is_variadic = type->is_variadic,
                           .convention = head->convention ? llvm_convention(l, head->convention, false, l->position)
                                                          : CONVENTION_C};
    take_arguments(d, record, type, head, &prototype, arguments, &attributes);
    count_entry(d, type->element);
    if (is_assembly) return llvm_inline_assembly(l, &assembly, &prototype);
    if (intrinsic) return llvm_call_intrinsic(l, site.symbol, &prototype, head->flags);
    site.attributes = &attributes;
    return llvm_call_function(l, &site, &prototype);
}

LlvmValue decode_call(Decoder *d, Record *record) {
    enum { MAY_BE_TAIL = 1, MUST_BE_TAIL = 1 << 14, HAS_FAST_MATH = 1 << 17 };
    CallHead head = {.attributes = take_attribute_list(d, record)};
    const uint64_t marks = take_field(record);
    head.convention = marks >> 1 & CONVENTION_MASK;
    head.tail = marks & MUST_BE_TAIL ? TAIL_ALWAYS : marks & MAY_BE_TAIL ? TAIL_MAYBE : TAIL_NEVER;
    if (marks & HAS_FAST_MATH) head.flags = decode_fast_math(take_field(record));
    return finish_call(d, record, &head);
}

LlvmValue decode_call_branch(Decoder *d, Record *record) {
    CallHead head = {.attributes = take_attribute_list(d, record), .may_jump = true};
    head.convention = take_field(record) >> 1 & CONVENTION_MASK;
    const BlockId normal = take_block(d, record);
    IndexArray labels = {0};
    for (uint64_t left = take_field(record); left; left--) {
        const BlockId label = take_block(d, record);
        ARRAY_PUSH(d->scratch, labels, label);
    }
    const LlvmValue result = finish_call(d, record, &head);
    llvm_call_branch(&d->l, normal, labels.items, labels.count);
    return result;
}

LlvmValue decode_invoke(Decoder *d, Record *record) {
    CallHead head = {.attributes = take_attribute_list(d, record), .is_invoked = true};
    head.convention = take_field(record) & CONVENTION_MASK;
    Record blocks = *record;
    (void)take_field(record);
    (void)take_field(record);
    const Ref first = d->l.b.fn->nodes.count;
    const LlvmValue result = finish_call(d, record, &head);
    const BlockId normal = take_block(d, &blocks);
    llvm_invoke(&d->l, first, normal, take_block(d, &blocks));
    return result;
}
