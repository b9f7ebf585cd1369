// Parses calls: of functions, of intrinsics and of inline assembly.
#include "text/operands.h"

typedef ARRAY(Argument) ArgumentArray;

// Metadata operands are left out of the arguments. Returns the CallFlag that one stands for, if any.
static uint32_t parse_metadata_operand(Parser *p) {
    if (*p->lex.at == '!' && p->lex.at[1] == '"') {
        p->lex.at++;
        return llvm_flags_of_metadata_operand(lex_string(&p->lex));
    }
    if (*p->lex.at == '!')
        lex_skip_metadata(&p->lex);
    else
        while (*p->lex.at != ',' && *p->lex.at != ')') lex_skip_token(&p->lex);
    return 0;
}

// Takes the attributes that most arguments have, and returns whether there may be more.
static inline bool skip_usual_attributes(Parser *p) {
    if (p->l.is_foreign) return true;
    (void)lex_take_exactly(&p->lex, "noundef ");
    if (starts_with(p->lex.at, "nonnull %")) p->lex.at += strlen("nonnull ");
    return char_is(*p->lex.at, CHAR_STARTS_WORD) || *p->lex.at == '"';
}

static void parse_arguments(Parser *p, Word word, ArgumentArray *arguments, uint32_t *flags) {
    Lexer *lex = &p->lex;
    lex_expect(lex, '(');
    if (lex_take(lex, ')')) return;
    do {
        ARRAY_RESERVE(p->scratch, *arguments, 1U);
        Argument *argument = &arguments->items[arguments->count];
        argument->attributes = (ParamAttributes){0};
        LlvmType type = TYPE_VOID;
        const bool is_scalar = take_common_scalar(p, &type);
        if (!is_scalar) {
            if (lex_take_word(lex, WORD_metadata)) {
                *flags |= parse_metadata_operand(p);
                continue;
            }
            if (*lex->at == '.' && word == WORD_musttail && parse_ellipsis(p)) break;
            type = parse_attributed_type(p, &argument->attributes);
        }
        if (skip_usual_attributes(p)) parse_param_attributes(p, &argument->attributes, false);
        argument->value = parse_operand(p, type);
        if (!is_scalar) count_value(p, type);
        arguments->count++;
    } while (lex_take(lex, ','));
    lex_expect(lex, ')');
}

static inline bool take_plain_result(Parser *p, LlvmType *type) {
    if (!starts_with(p->lex.at, "void @")) return take_common_scalar(p, type);
    p->lex.at += strlen("void ");
    *type = TYPE_VOID;
    return true;
}

// Reads what stands between `call` and the callee, and gives the type there.
static LlvmType parse_call_head(Parser *p, Prototype *prototype, uint32_t *flags) {
    LlvmType type = TYPE_VOID;
    if (lex_take_exactly(&p->lex, "fastcc ")) {
        prototype->convention = (Convention)word_value(WORD_fastcc);
    } else if (take_plain_result(p, &type)) {
        return type;
    } else {
        *flags = parse_promises(p);
        prototype->convention = parse_convention(p, false);
    }
    if (take_plain_result(p, &type)) return type;
    parse_param_attributes(p, &prototype->result.attributes, false);
    return parse_type(p);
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

static Callee parse_callee(Parser *p, Word word) {
    Lexer *lex = &p->lex;
    Callee callee = {.symbol = NO_SYMBOL};
    if (lex_take_word(lex, WORD_asm)) {
        (void)lex_take_word(lex, WORD_sideeffect);
        callee.assembly.aligns_stack = lex_take_word(lex, WORD_alignstack);
        callee.assembly.is_intel = lex_take_word(lex, WORD_inteldialect);
        callee.assembly.may_jump = word == WORD_callbr;
        if (word == WORD_invoke && lex_peek_word(lex) == WORD_unwind)
            lex_fail(lex, ERROR_UNSUPPORTED, "an 'invoke' of assembly that may unwind is not supported");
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
    return llvm_take_thread_local_address(&p->l, symbol);
}

static void parse_call_attributes(Parser *p, const Callee *callee, Attributes *attributes) {
    parse_function_attributes(p, attributes);
    if (*p->lex.at != '[') return;
    check_operand_bundles(callee->intrinsic, lex_position(&p->lex), p->l.errors);
    lex_skip_group(&p->lex);
}

LlvmValue parse_call(Parser *p, Word word) {
    Lowering *l = &p->l;
    if (word != WORD_call && word != WORD_invoke && word != WORD_callbr && !lex_take_exactly(&p->lex, "call "))
        lex_expect_word(&p->lex, WORD_call);
    uint32_t flags = 0;
    Prototype prototype = {0};
    const LlvmType type = parse_call_head(p, &prototype, &flags);
    const Position position = lex_position(&p->lex);
    const Callee callee = parse_callee(p, word);
    AttributeSet few_sets[2];
    Attributes attributes = {.sets = {few_sets, 0, COUNT_OF(few_sets)}};
    if (callee.intrinsic && llvm_register_access_of(callee.intrinsic)) {
        const LlvmValue value = parse_register_access(p, callee.intrinsic, type);
        parse_call_attributes(p, &callee, &attributes);
        return value;
    }
    if (callee.intrinsic && name_starts_with(callee.intrinsic, "threadlocal.address")) {
        const LlvmValue address = parse_thread_local_address(p);
        llvm_expect_type(l, address.type, type);
        parse_call_attributes(p, &callee, &attributes);
        return address;
    }

    Argument few[8];
    ArgumentArray arguments = {few, 0, COUNT_OF(few)};
    parse_arguments(p, word, &arguments, &flags);
    parse_call_attributes(p, &callee, &attributes);
    prototype.result.value.type = type;
    prototype.arguments = arguments.items;
    prototype.count = prototype.fixed_count = arguments.count;
    l->position = position;
    if (is_composite_kind(&l->types, type, COMPOSITE_FUNCTION)) llvm_apply_function_type(l, &prototype, type);
    if (callee.assembly.code) return llvm_inline_assembly(l, &callee.assembly, &prototype);
    if (callee.intrinsic) {
        const LlvmValue result = llvm_call_intrinsic(l, callee.symbol, &prototype, flags);
        count_value(p, result.type);
        return result;
    }
    const TailKind tail = word == WORD_musttail ? TAIL_ALWAYS : word == WORD_tail ? TAIL_MAYBE : TAIL_NEVER;
    return llvm_call_function(l, &(CallSite){callee.value, callee.symbol, tail, &attributes, false}, &prototype);
}
