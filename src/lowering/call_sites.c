// Lowers what a call takes from the rest of the module. Its callee and its sets of attributes may come after it, so it
// is noted, and completed when the module is finished.
#include "lowering/control.h"
#include "lowering/module_state.h"

void llvm_apply_function_type(const Lowering *l, Prototype *prototype, LlvmType type) {
    const Composite *function = composite_of(&l->types, type);
    if (prototype->count < function->count || (prototype->count > function->count && !function->is_variadic))
        lowering_fail(l, ERROR_INVALID, "the function type has %u parameters, but the call passes %u",
                      (uint32_t)function->count, prototype->count);
    for (uint32_t i = 0; i < function->count; i++)
        llvm_expect_type(l, function->fields[i], prototype->arguments[i].value.type);
    prototype->result.value.type = function->element;
    prototype->fixed_count = (uint32_t)function->count;
    prototype->is_variadic = function->is_variadic;
}

static bool have_same_types(const Param *a, const Param *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (a[i].type != b[i].type) return false;
    return true;
}

static void call_as_defined(Lowering *l, Ref call) {
    const Node *callee = node_at(l->b.fn, arg_of(l->b.fn, call, 0));
    const Function *fn = callee->op == OP_SYMBOL ? symbol_at(l->module, callee->args[0])->function : NULL;
    if (!fn || fn->signature == arg_of(l->b.fn, call, 2)) return;
    Signature defined = *signature_at(l->module, fn->signature);
    const Signature *built = signature_at(l->module, arg_of(l->b.fn, call, 2));
    if (built->result_count != defined.result_count || built->param_count < defined.param_count ||
        !have_same_types(built->results, defined.results, defined.result_count) ||
        !have_same_types(built->params, defined.params, defined.param_count))
        return;
    Param *params = arena_copy(l->scratch, built->params, built->param_count * sizeof *params);
    for (uint32_t i = 0; i < defined.param_count; i++) params[i] = defined.params[i];
    defined.params = params;
    defined.param_count = built->param_count;
    l->b.fn->nodes.items[call].args[2] = llvm_intern_signature(l, &defined);
}

static uint16_t aux_of_traits(uint32_t traits) {
    return (traits & TRAIT_RETURNS_TWICE ? CALL_RETURNS_TWICE : 0) |
           (traits & TRAIT_NO_MERGING ? CALL_STAYS_APART : 0) | (traits & TRAIT_UNTRACKED ? CALL_IS_UNTRACKED : 0) |
           (traits & TRAIT_NO_RETURN ? CALL_NEVER_RETURNS : 0) | (traits & TRAIT_NO_UNWIND ? CALL_NEVER_UNWINDS : 0);
}

LlvmValue llvm_call_function(Lowering *l, const CallSite *site, const Prototype *prototype) {
    const Attributes *attributes = site->attributes;
    uint32_t aux = aux_of_traits(attributes->own.traits);
    if (site->tail != TAIL_NEVER) aux |= CALL_MAY_BE_TAIL;
    if (site->tail == TAIL_ALWAYS) aux |= CALL_MUST_BE_TAIL;
    Site call = {.function = l->b.fn->symbol};
    const LlvmValue result = llvm_call(l, site->callee, prototype, aux, &call.node);
    if (site->follows_definition) call_as_defined(l, call.node);
    if (site->symbol != NO_SYMBOL)
        ARRAY_PUSH(l->module->arena, l->whole->direct_calls, (DirectCall){call, site->symbol});
    for (uint32_t i = 0; i < attributes->sets.count; i++)
        ARRAY_PUSH(l->module->arena, l->whole->sets_of_calls, (SetUse){call, attributes->sets.items[i]});
    return result;
}

uint32_t llvm_flags_of_metadata_operand(Span string) {
    for (uint32_t predicate = FCMP_OEQ; predicate < FCMP_TRUE; predicate++)
        if (span_is(string, fcmp_name(predicate))) return predicate << CALL_PREDICATE_SHIFT;
    return span_is(string, "fpexcept.ignore") ? IGNORES_EXCEPTIONS : 0;
}

static bool is_constrained_compare(const char *intrinsic) {
    return name_starts_with(intrinsic, "experimental.constrained.fcmp");
}

static LlvmValue multiply_then_add(Lowering *l, const Prototype *prototype, uint32_t flags) {
    const Argument *x = prototype->arguments;
    const uint32_t promises = flags & (NO_NANS | NO_SIGNED_ZEROS);
    llvm_expect_type(l, prototype->result.value.type, x[0].value.type);
    return llvm_arithmetic(l, OP_FADD, promises, llvm_arithmetic(l, OP_FMUL, promises, x[0].value, x[1].value),
                           x[2].value);
}

LlvmValue llvm_call_intrinsic(Lowering *l, SymbolId id, const Prototype *prototype, uint32_t flags) {
    const char *name = symbol_at(l->module, id)->name + strlen("llvm.");
    if (name_starts_with(name, "coro.")) return lower_coroutine_intrinsic(l, name + strlen("coro."), prototype);
    if (name_starts_with(name, "eh.typeid.for")) return selector_of_type(l, prototype);
    if (is_constrained_compare(name) && !(flags >> CALL_PREDICATE_SHIFT))
        lowering_fail(l, ERROR_INVALID, "'llvm.%s' needs a predicate, such as metadata !\"olt\"", name);
    if (l->module->options.splits_multiply_adds && name_starts_with(name, "fmuladd") && prototype->count == 3)
        return multiply_then_add(l, prototype, flags);
    return llvm_intrinsic(l, name, prototype, flags, &global_at(l, id)->intrinsic);
}

// Gives `params` the attributes that `declared` has for the same types.
static const Param *merge_params(Lowering *l, const Param *params, uint32_t count, const Param *declared,
                                 uint32_t declared_count) {
    Param *merged = arena_copy(l->scratch, params, count * sizeof *params);
    for (uint32_t i = 0; i < min_u32(count, declared_count) && params[i].type == declared[i].type; i++) {
        const uint32_t added = declared[i].flags & ~params[i].flags;
        merged[i].flags |= added & (PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED | PARAM_STRUCT_RETURN | PARAM_BY_VALUE |
                                    PARAM_IN_REGISTER);
        if (!(added & PARAM_BY_VALUE)) continue;
        merged[i].flags |= added & PARAM_COPIES_ARRAY;
        merged[i].size = declared[i].size;
        if (!merged[i].alignment) merged[i].alignment = declared[i].alignment;
    }
    return merged;
}

static void follow_prototype(Lowering *l, Node *call, SymbolId id) {
    const Module *module = l->module;
    Global *callee = global_at(l, id);
    l->position = symbol_at(module, id)->position;
    if (!callee->has_signature) {
        count_parameters(l, callee->prototype);
        callee->signature = llvm_signature(l, callee->prototype);
    }
    callee->has_signature = true;
    if (callee->signature == call->args[2]) return;
    Signature signature = *signature_at(module, call->args[2]);
    const Signature *declared = signature_at(module, callee->signature);
    signature.params =
        merge_params(l, signature.params, signature.param_count, declared->params, declared->param_count);
    signature.results =
        merge_params(l, signature.results, signature.result_count, declared->results, declared->result_count);
    call->args[2] = llvm_intern_signature(l, &signature);
    arena_reset(l->scratch);
}

// Only a stack protector needs to know the ways out of a call.
static uint32_t traits_that_matter(const Lowering *l) {
    const Module *module = l->module;
    uint32_t flags = 0;
    for (uint32_t i = l->whole->first_definition; i < module->definitions.count; i++)
        flags |= symbol_at(module, module->definitions.items[i])->function->flags;
    return TRAIT_RETURNS_TWICE | TRAIT_UNTRACKED | TRAIT_NO_MERGING |
           (flags & FUNCTION_PROTECTS_STACK ? TRAIT_NO_RETURN | TRAIT_NO_UNWIND : 0);
}

void complete_calls(Lowering *l) {
    const ModuleState *whole = l->whole;
    const uint32_t heeded = traits_that_matter(l);
    uint32_t in_sets = 0;
    for (uint32_t i = 0; i < whole->sets.count; i++) in_sets |= whole->sets.items[i].traits;
    ARRAY(Site) cold = {0};
    for (uint32_t i = 0; in_sets & heeded && i < whole->sets_of_calls.count; i++) {
        const SetUse use = whole->sets_of_calls.items[i];
        node_of_site(l, use.site)->aux |= aux_of_traits(attributes_of_set(l, use.set)->traits & heeded);
    }
    for (uint32_t i = 0; i < whole->direct_calls.count; i++) {
        const DirectCall call = whole->direct_calls.items[i];
        const Global *callee = global_at(l, call.callee);
        const uint32_t traits = callee->attributes.traits & heeded;
        if (traits) node_of_site(l, call.site)->aux |= aux_of_traits(traits);
        if (callee->attributes.traits & TRAIT_COLD) ARRAY_PUSH(l->module->arena, cold, call.site);
        if (callee->prototype) follow_prototype(l, node_of_site(l, call.site), call.callee);
    }
    if (cold.count) hint_cold_calls(l, cold.items, cold.count);
}
