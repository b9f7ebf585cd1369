// Parses calls: of functions, of intrinsics and of inline assembly.
#include "reader/parser.h"

typedef ARRAY(Argument) ArgumentArray;

// Metadata operands are left out of the arguments. Returns the CallFlag that one stands for, if any.
static uint32_t parse_metadata_operand(Parser *p) {
    if (*p->lex.at == '!' && p->lex.at[1] == '"') {
        p->lex.at++;
        const Span text = lex_string(&p->lex);
        for (uint32_t predicate = FCMP_OEQ; predicate < FCMP_TRUE; predicate++)
            if (span_is(text, fcmp_name(predicate))) return predicate << CALL_PREDICATE_SHIFT;
        return span_is(text, "fpexcept.ignore") ? IGNORES_EXCEPTIONS : 0;
    }
    if (*p->lex.at == '!')
        lex_skip_metadata(&p->lex);
    else
        while (*p->lex.at != ',' && *p->lex.at != ')') lex_skip_token(&p->lex);
    return 0;
}

static void parse_arguments(Parser *p, ArgumentArray *arguments, uint32_t *flags) {
    lex_expect(&p->lex, '(');
    if (lex_take(&p->lex, ')')) return;
    do {
        if (lex_take_word(&p->lex, WORD_metadata)) {
            *flags |= parse_metadata_operand(p);
            continue;
        }
        if (*p->lex.at == '.') lex_fail(&p->lex, ERROR_UNSUPPORTED, "passing on a function's '...' is not supported");
        Argument argument = {0};
        const LlvmType type = parse_attributed_type(p, &argument.attributes);
        parse_param_attributes(p, &argument.attributes, false);
        argument.value = parse_value(p, type);
        count_value(p, type);
        ARRAY_PUSH(p->scratch, *arguments, argument);
    } while (lex_take(&p->lex, ','));
    lex_expect(&p->lex, ')');
}

static void apply_function_type(const Parser *p, Prototype *prototype, const Composite *function) {
    const Lowering *l = &p->l;
    if (prototype->count < function->count || (prototype->count > function->count && !function->is_variadic))
        lowering_fail(l, ERROR_INVALID, "the function type has %u parameters, but the call passes %u",
                      (uint32_t)function->count, prototype->count);
    for (uint32_t i = 0; i < function->count; i++)
        llvm_expect_type(l, function->fields[i], prototype->arguments[i].value.type);
    prototype->result.value.type = function->element;
    prototype->fixed_count = (uint32_t)function->count;
    prototype->is_variadic = function->is_variadic;
}

typedef struct {
    LlvmValue value;
    SymbolId symbol;         // if it is named directly
    const char *intrinsic;   // its name after "llvm."
    InlineAssembly assembly; // if it has code
} Callee;

static const char *parse_c_string(Parser *p) {
    const Span string = lex_string(&p->lex);
    return arena_copy(p->scratch, string.chars, string.length);
}

static Callee parse_callee(Parser *p) {
    Lexer *lex = &p->lex;
    Callee callee = {.symbol = NO_SYMBOL};
    if (lex_take_word(lex, WORD_asm)) {
        (void)lex_take_word(lex, WORD_sideeffect);
        (void)lex_take_word(lex, WORD_alignstack);
        callee.assembly.is_intel = lex_take_word(lex, WORD_inteldialect);
        (void)lex_take_word(lex, WORD_unwind);
        callee.assembly.code = parse_c_string(p);
        lex_expect(lex, ',');
        callee.assembly.constraints = parse_c_string(p);
    } else if (*lex->at == '@') {
        callee.symbol = parse_symbol(p);
        const char *name = symbol_at(p->l.module, callee.symbol)->name;
        if (is_llvm_name(name))
            callee.intrinsic = name + strlen("llvm.");
        else
            callee.value = llvm_symbol_address(&p->l, callee.symbol);
    } else {
        callee.value = parse_value(p, p->l.pointer);
    }
    return callee;
}

// The address of a thread-local variable may be taken before the text says that it is one.
static LlvmValue parse_thread_local_address(Parser *p) {
    Lexer *lex = &p->lex;
    lex_expect(lex, '(');
    parse_member_type(p, p->l.pointer);
    parse_param_attributes(p, &(ParamAttributes){0}, false);
    if (*lex->at != '@') lex_fail_expected(lex, "a thread-local variable");
    const SymbolId symbol = parse_symbol(p);
    lex_expect(lex, ')');
    global_at(p, symbol)->must_be_thread_local = true;
    return llvm_thread_local_address(&p->l, symbol);
}

static void parse_call_attributes(Parser *p, const Callee *callee, FunctionAttributes *attributes) {
    parse_function_attributes(p, attributes, NO_SYMBOL);
    if (*p->lex.at != '[') return;
    check_operand_bundles(callee->intrinsic, lex_position(&p->lex), p->l.errors);
    lex_skip_group(&p->lex);
}

static bool is_constrained_compare(const char *intrinsic) {
    return !strncmp(intrinsic, "experimental.constrained.fcmp", strlen("experimental.constrained.fcmp"));
}

LlvmValue parse_call(Parser *p, Word word) {
    Lowering *l = &p->l;
    if (word != WORD_call) lex_expect_word(&p->lex, WORD_call);
    uint32_t flags = parse_promises(p);
    Prototype prototype = {.convention = parse_convention(p, false)};
    parse_param_attributes(p, &prototype.result.attributes, false);
    const LlvmType type = parse_type(p);
    const Position position = lex_position(&p->lex);
    const Callee callee = parse_callee(p);
    FunctionAttributes attributes = {0};
    if (callee.intrinsic && is_register_intrinsic(callee.intrinsic)) {
        const LlvmValue value = parse_register_access(p, callee.intrinsic, type);
        parse_call_attributes(p, &callee, &attributes);
        return value;
    }
    if (callee.intrinsic && !strncmp(callee.intrinsic, "threadlocal.address", strlen("threadlocal.address"))) {
        const LlvmValue address = parse_thread_local_address(p);
        llvm_expect_type(l, address.type, type);
        parse_call_attributes(p, &callee, &attributes);
        return address;
    }

    Argument few[8];
    ArgumentArray arguments = {few, 0, COUNT_OF(few)};
    parse_arguments(p, &arguments, &flags);
    const uint32_t first_group = p->calls_with_groups.count;
    parse_call_attributes(p, &callee, &attributes);
    prototype.result.value.type = type;
    prototype.arguments = arguments.items;
    prototype.count = prototype.fixed_count = arguments.count;
    l->position = position;
    if (is_composite_kind(&l->types, type, COMPOSITE_FUNCTION))
        apply_function_type(p, &prototype, composite_of(&l->types, type));
    if (callee.assembly.code) return llvm_inline_assembly(l, &callee.assembly, &prototype);
    if (callee.intrinsic) {
        if (is_constrained_compare(callee.intrinsic) && !(flags >> CALL_PREDICATE_SHIFT))
            lowering_fail(l, ERROR_INVALID, "'llvm.%s' needs a predicate, such as metadata !\"olt\"", callee.intrinsic);
        p->calls_with_groups.count = first_group;
        const IntrinsicForm *form = global_at(p, callee.symbol)->intrinsic;
        const LlvmValue result = llvm_intrinsic(l, callee.intrinsic, &prototype, flags, &form);
        global_at(p, callee.symbol)->intrinsic = form;
        count_value(p, result.type);
        return result;
    }

    uint32_t aux = attributes.traits & TRAIT_RETURNS_TWICE ? CALL_RETURNS_TWICE : 0;
    aux |= ways_out_of_call(attributes.traits);
    if (word == WORD_tail) aux |= CALL_MAY_BE_TAIL;
    if (word == WORD_musttail) aux |= CALL_MAY_BE_TAIL | CALL_MUST_BE_TAIL;
    NodeLink link = {.function = l->b.fn->symbol, .subject = callee.symbol};
    const LlvmValue result = llvm_call(l, callee.value, &prototype, aux, &link.node);
    if (callee.symbol != NO_SYMBOL) ARRAY_PUSH(p->arena, p->direct_calls, link);
    for (uint32_t i = first_group; i < p->calls_with_groups.count; i++) {
        link.subject = p->calls_with_groups.items[i].subject;
        p->calls_with_groups.items[i] = link;
    }
    return result;
}

void count_parameters(Parser *p, const Prototype *prototype) {
    for (uint32_t i = 0; i < prototype->count; i++) count_value(p, prototype->arguments[i].value.type);
}

// Gives `params` the attributes that `declared` has for the same types.
static const Param *merge_params(Parser *p, const Param *params, uint32_t count, const Param *declared,
                                 uint32_t declared_count) {
    Param *merged = arena_copy(p->scratch, params, count * sizeof *params);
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

void complete_calls(Parser *p) {
    const Module *module = p->l.module;
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        Symbol *symbol = symbol_at(module, module->definitions.items[i]);
        symbol->is_only_called_here =
            symbol->linkage >= LINKAGE_INTERNAL && !global_at(p, module->definitions.items[i])->is_named_directly;
    }
    for (uint32_t i = 0; i < p->direct_calls.count; i++) {
        const NodeLink *link = &p->direct_calls.items[i];
        Global *callee = global_at(p, link->subject);
        Node *call = &symbol_at(module, link->function)->function->nodes.items[link->node];
        if (callee->attributes.traits & TRAIT_RETURNS_TWICE) call->aux |= CALL_RETURNS_TWICE;
        if (!callee->prototype) continue;
        p->l.position = symbol_at(module, link->subject)->position;
        if (!callee->has_signature) {
            count_parameters(p, callee->prototype);
            callee->signature = llvm_signature(&p->l, callee->prototype);
        }
        callee->has_signature = true;
        if (callee->signature == call->args[2]) continue;
        Signature signature = *signature_at(module, call->args[2]);
        const Signature *declared = signature_at(module, callee->signature);
        signature.params =
            merge_params(p, signature.params, signature.param_count, declared->params, declared->param_count);
        signature.results =
            merge_params(p, signature.results, signature.result_count, declared->results, declared->result_count);
        call->args[2] = llvm_intern_signature(&p->l, &signature);
        arena_reset(p->scratch);
    }
}
