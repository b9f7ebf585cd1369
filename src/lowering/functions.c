// Takes the headers of functions, and gives each definition what its attributes ask for once all sets are known.
#include "lowering/module_state.h"

#include <inttypes.h>

void llvm_define_attribute_set(Lowering *l, AttributeSet set, const FunctionAttributes *attributes) {
    ModuleState *whole = l->whole;
    const uint32_t entry = intern(&whole->set_numbers, l->module->arena, &set, sizeof set);
    if (entry == whole->sets.count) ARRAY_PUSH(l->module->arena, whole->sets, (FunctionAttributes){0});
    whole->sets.items[entry] = *attributes;
}

const FunctionAttributes *attributes_of_set(const Lowering *l, AttributeSet set) {
    static const FunctionAttributes none;
    const uint32_t entry = interner_find(&l->whole->set_numbers, &set, sizeof set);
    return entry == NOT_INTERNED ? &none : &l->whole->sets.items[entry];
}

Convention llvm_convention(const Lowering *l, uint64_t number, bool only_declared, Position position) {
    enum { C = 0, FAST = 8, COLD = 9, TAIL = 18, ARM_AAPCS = 67, ARM_AAPCS_VFP = 68, X86_64_SYSV = 78 };
    switch (number) {
    case FAST: return CONVENTION_FAST;
    case COLD: return CONVENTION_COLD;
    case TAIL: return CONVENTION_TAIL;
    case ARM_AAPCS: return CONVENTION_SOFT_FLOAT;
    case C:
    case ARM_AAPCS_VFP:
    case X86_64_SYSV: return CONVENTION_C;
    default:
        if (only_declared) return CONVENTION_C;
        fail(l->errors, ERROR_UNSUPPORTED, position, "the calling convention 'cc %" PRIu64 "' is not supported",
             number);
    }
}

// Null unless it has attributes that a call might leave out.
static const Prototype *keep_prototype(Arena *arena, const Prototype *prototype) {
    uint32_t flags = prototype->result.attributes.flags;
    for (uint32_t i = 0; i < prototype->count; i++) flags |= prototype->arguments[i].attributes.flags;
    if (!flags) return NULL;
    Prototype *copy = arena_copy(arena, prototype, sizeof *prototype);
    copy->arguments = arena_copy(arena, prototype->arguments, prototype->count * sizeof *prototype->arguments);
    return copy;
}

void llvm_describe_function(Lowering *l, SymbolId id, const Prototype *prototype, const Attributes *attributes) {
    Global *global = global_at(l, id);
    global->prototype = keep_prototype(l->module->arena, prototype);
    global->has_signature = false;
    global->attributes = attributes->own;
    for (uint32_t i = 0; i < attributes->sets.count; i++)
        ARRAY_PUSH(l->module->arena, l->whole->sets_of_functions, (SetUse){{id, NO_REF}, attributes->sets.items[i]});
}

void llvm_leave_undefined(Lowering *l, SymbolId id) {
    static const char names[][12] = {
        [LINKAGE_COMMON] = "common", [LINKAGE_INTERNAL] = "internal", [LINKAGE_PRIVATE] = "private"};
    Symbol *symbol = symbol_at(l->module, id);
    symbol->comdat = NULL;
    if (symbol->linkage > LINKAGE_WEAK)
        lowering_fail(l, ERROR_INVALID, "a declaration cannot be '%s'", names[symbol->linkage]);
}

void count_parameters(Lowering *l, const Prototype *prototype) {
    for (uint32_t i = 0; i < prototype->count; i++) {
        const uint32_t values = llvm_expansion_of(l, prototype->arguments[i].value.type);
        if (values) llvm_count_expansion(l, values);
    }
}

LlvmValue *llvm_begin_definition(Lowering *l, SymbolId id, const Prototype *prototype) {
    if (is_llvm_name(symbol_at(l->module, id)->name)) lowering_fail(l, ERROR_INVALID, "an intrinsic cannot be defined");
    global_at(l, id)->has_body = true;
    count_parameters(l, prototype);
    LlvmValue *parameters = ARENA_NEW(l->scratch, LlvmValue, prototype->count);
    llvm_begin_function(l, id, prototype, parameters);
    return parameters;
}

void llvm_end_definition(Lowering *l) {
    const Function *fn = llvm_finish_function(l);
    l->expansion += fn->nodes.count;
    global_at(l, fn->symbol)->has_jump_tables = l->state.has_jump_tables;
}

static void forbid_tail_calls(Function *fn) {
    for (Node *node = fn->nodes.items; node < fn->nodes.items + fn->nodes.count; node++)
        if (node->op == OP_CALL && !(node->aux & CALL_MUST_BE_TAIL)) node->aux &= (uint16_t)~CALL_MAY_BE_TAIL;
}

static void apply_defences(const Lowering *l, Function *fn, const FunctionAttributes *attributes) {
    const uint32_t impossible = attributes->defences & ~possible_defences(l->isa);
    if (impossible)
        fail(l->errors, ERROR_UNSUPPORTED, fn->position, "the attribute '%s' of '@%s' is not supported on this target",
             attribute_of_defences(impossible), symbol_at(l->module, fn->symbol)->name);
    const uint32_t declined =
        attributes->defences & DEFENCE_CHOOSES_SIGNING ? DEFENCE_SIGNS_RETURNS | DEFENCE_SIGNS_IN_LEAVES : 0;
    fn->defences = attributes->defences | (l->module->implied_defences & ~declined);
    if (attributes->traits & TRAIT_UNTRACKED) fn->defences |= DEFENCE_UNMARKED_ENTRY;
}

static void apply_to_function(const Lowering *l, Symbol *symbol, const Global *global) {
    Function *fn = symbol->function;
    const FunctionAttributes *attributes = &global->attributes;
    const uint32_t traits = attributes->traits;
    if (attributes->refused)
        fail(l->errors, ERROR_UNSUPPORTED, attributes->refused_position, "the %s '%s' of '@%s' is not supported",
             strchr("+-", attributes->refused[0]) ? "feature" : "attribute", attributes->refused, symbol->name);
    if (attributes->jump_table_ban && global->has_jump_tables)
        fail(l->errors, ERROR_UNSUPPORTED, fn->position,
             "the attribute '%s' is not supported on a function with a dense 'switch'", attributes->jump_table_ban);
    symbol->is_only_called_here = symbol->linkage >= LINKAGE_INTERNAL && !global->is_named_directly;
    symbol->warned_frame_size = attributes->warned_frame_size;
    if (l->module->probes_stack) fn->flags |= FUNCTION_PROBES_STACK;
    symbol->alignment = max_u32(symbol->alignment, attributes->alignment);
    fn->flags |= attributes->flags | (traits & TRAIT_CHOOSES_FRAME_POINTER ? 0 : l->module->options.frame_flags);
    if (traits & TRAIT_UNWIND_TABLE || !(traits & TRAIT_NO_UNWIND)) fn->flags |= FUNCTION_NEEDS_UNWIND_TABLE;
    if (traits & TRAIT_STRICT_FLOATS) fn->flags |= FUNCTION_IS_STRICT;
    if (traits & TRAIT_NO_TAIL_CALLS) forbid_tail_calls(fn);
    if (traits & TRAIT_NO_RED_ZONE) fn->flags |= FUNCTION_HAS_NO_RED_ZONE;
    if (attributes->entry_hook || attributes->exit_hook) ARRAY_PUSH(l->module->arena, l->whole->profiled, fn->symbol);
    apply_protector(fn, attributes);
    apply_defences(l, fn, attributes);
    if (l->is_foreign) return;
    fn->cpu = attributes->cpu;
    fn->tuned_cpu = attributes->tuned_cpu;
    fn->features = attributes->features;
}

static void note_forbidden_callees(const Lowering *l) {
    for (SymbolId id = 0; id < l->whole->globals.count; id++) {
        const FunctionAttributes *attributes = &global_at(l, id)->attributes;
        if (!attributes->call_error && !attributes->call_warning) continue;
        symbol_at(l->module, id)->call_error = attributes->call_error;
        symbol_at(l->module, id)->call_warning = attributes->call_warning;
        l->module->has_forbidden_callees = true;
    }
}

void apply_attributes(const Lowering *l) {
    const Module *module = l->module;
    for (uint32_t i = 0; i < l->whole->sets_of_functions.count; i++) {
        const SetUse use = l->whole->sets_of_functions.items[i];
        merge_attributes(&global_at(l, use.site.function)->attributes, attributes_of_set(l, use.set));
    }
    for (uint32_t i = l->whole->first_definition; i < module->definitions.count; i++)
        apply_to_function(l, symbol_at(module, module->definitions.items[i]),
                          global_at(l, module->definitions.items[i]));
    note_forbidden_callees(l);
}
