// Parses the headers of functions, variables and aliases.
#include "text/parser.h"

static Span parse_symbol_name(Parser *p) {
    const bool is_numbered = is_digit(p->lex.at[1]);
    const Span name = lex_name(&p->lex);
    if (!is_numbered) return name;
    Text text = {.arena = p->scratch};
    text_format(&text, "__unnamed_%.*s", (int)name.length, name.chars);
    return (Span){text.chars.items, text.chars.count};
}

SymbolId parse_symbol(Parser *p) {
    if (*p->lex.at != '@') lex_fail_expected(&p->lex, "a name such as '@f'");
    const Position position = lex_position(&p->lex);
    return llvm_symbol(&p->l, parse_symbol_name(p), position);
}

static void parse_address_space(Parser *p) {
    lex_expect(&p->lex, '(');
    if (!lex_take(&p->lex, '0')) lex_fail(&p->lex, ERROR_UNSUPPORTED, "address spaces are not supported");
    lex_expect(&p->lex, ')');
}

static TlsModel parse_tls_model(Parser *p) {
    if (!lex_take(&p->lex, '(')) return TLS_GENERAL_DYNAMIC;
    const Word model = lex_take_class(&p->lex, WORD_IS_TLS_MODEL);
    if (!model) lex_fail_expected(&p->lex, "'localdynamic', 'initialexec' or 'localexec'");
    lex_expect(&p->lex, ')');
    return (TlsModel)word_value(model);
}

// Reads what stands between a global's name, or `define`, and its type. Returns the word for its linkage, if any.
static Word parse_qualifiers(Parser *p, Declaration *declaration) {
    for (Word linkage = NO_WORD;;) {
        const Word word = lex_peek_word(&p->lex);
        if (lex_take_class(&p->lex, WORD_IS_LINKAGE)) {
            linkage = word;
            declaration->linkage = word_value(word);
        } else if (lex_take_class(&p->lex, WORD_IS_VISIBILITY)) {
            declaration->visibility = (Visibility)word_value(word);
        } else if (!lex_take_class(&p->lex, WORD_IS_QUALIFIER)) {
            return linkage;
        }
        if (word == WORD_dso_local) declaration->is_dso_local = true;
        if (word == WORD_thread_local) declaration->tls = parse_tls_model(p);
        if (word == WORD_addrspace) parse_address_space(p);
    }
}

static Span parse_comdat_name(Parser *p, SymbolId id) {
    const char *own = symbol_at(p->l.module, id)->name;
    if (!lex_take(&p->lex, '(')) return (Span){own, (uint32_t)strlen(own)};
    lex_expect(&p->lex, '$');
    const Span name = lex_name(&p->lex);
    lex_expect(&p->lex, ')');
    return name;
}

// Reads one of the clauses that functions and variables share; returns false if none is next.
static bool parse_placement(Parser *p, SymbolId id) {
    Lexer *lex = &p->lex;
    const Position position = lex_position(lex);
    if (lex_take_word(lex, WORD_section)) {
        llvm_set_section(&p->l, id, lex_string(lex), position);
    } else if (lex_take_word(lex, WORD_comdat)) {
        llvm_set_comdat(&p->l, id, parse_comdat_name(p, id), position);
    } else if (lex_take_word(lex, WORD_align)) {
        llvm_set_alignment(&p->l, id, parse_alignment(p));
    } else if (lex_take_word(lex, WORD_partition) || lex_take_word(lex, WORD_code_model)) {
        const Span property = {word_infos[lex->word].spelling, word_infos[lex->word].length};
        check_global_property(property, lex_string(lex), position, p->l.errors);
    } else {
        return false;
    }
    return true;
}

typedef struct {
    Prototype prototype;
    Attributes attributes;
    ARRAY(Argument) parameters;
    IndexArray locals, positions; // of a definition's parameters
    const char *personality;      // where that constant stands, or null
} FunctionHeader;

static void parse_parameters(Parser *p, FunctionHeader *header, bool only_declared) {
    Lexer *lex = &p->lex;
    lex_expect(lex, '(');
    if (*lex->at != ')') {
        do {
            header->prototype.is_variadic = parse_ellipsis(p);
            if (header->prototype.is_variadic) break;
            Argument parameter = {0};
            parameter.value.type = parse_attributed_type(p, &parameter.attributes);
            parse_param_attributes(p, &parameter.attributes, only_declared);
            ARRAY_PUSH(p->scratch, header->parameters, parameter);
            ARRAY_PUSH(p->scratch, header->positions, lex_position(lex));
            const LocalId local = *lex->at == '%' ? parse_defined_name(p) : next_unnamed_local(p);
            ARRAY_PUSH(p->scratch, header->locals, local);
        } while (lex_take(lex, ','));
    }
    lex_expect(lex, ')');
    header->prototype.arguments = header->parameters.items;
    header->prototype.count = header->prototype.fixed_count = header->parameters.count;
}

static void parse_function_clauses(Parser *p, SymbolId symbol, FunctionHeader *header) {
    Lexer *lex = &p->lex;
    (void)parse_qualifiers(p, &(Declaration){0});
    do parse_function_attributes(p, &header->attributes);
    while (parse_placement(p, symbol));
    const Word word = lex_peek_word(lex);
    if (word_class(word) == WORD_IS_REFUSED) lex_refuse_word(lex, word);
    if (!lex_take_word(lex, WORD_personality)) return;
    header->personality = lex->at;
    while (*lex->at != '{' && *lex->at != '!') lex_skip_token(lex);
}

// A constant can be read only once its function is open.
static void parse_personality(Parser *p, const char *constant) {
    const char *body = p->lex.at;
    p->lex.at = constant;
    parser_blame_here(p);
    llvm_set_personality(&p->l, parse_typed_constant(p));
    if (*p->lex.at != '!') lex_expect(&p->lex, '{');
    p->lex.at = body;
}

static void parse_definition(Parser *p, SymbolId symbol, const FunctionHeader *header) {
    parser_note_progress(p);
    const LlvmValue *values = llvm_begin_definition(&p->l, symbol, &header->prototype);
    for (uint32_t i = 0; i < header->parameters.count; i++)
        define_local(p, header->locals.items[i], values[i], header->positions.items[i]);
    if (header->personality) parse_personality(p, header->personality);
    p->result_type = header->prototype.result.value.type;
    parse_function_body(p);
    llvm_end_definition(&p->l);
}

void parse_function(Parser *p, bool is_definition) {
    Lexer *lex = &p->lex;
    Declaration declaration = {.kind = SYMBOL_FUNCTION};
    p->locals = (Locals){0};
    while (*lex->at == '!') parse_global_attachment(p, NO_SYMBOL, false);
    (void)parse_qualifiers(p, &declaration);
    const bool only_declared = !is_definition || llvm_ignores_body(declaration.linkage);
    FunctionHeader header = {.prototype.convention = parse_convention(p, only_declared)};
    parse_param_attributes(p, &header.prototype.result.attributes, only_declared);
    header.prototype.result.value.type = parse_type(p);
    parser_blame_here(p);
    const SymbolId symbol = parse_symbol(p);
    llvm_declare(&p->l, symbol, &declaration);
    parse_parameters(p, &header, only_declared);
    parse_function_clauses(p, symbol, &header);
    llvm_describe_function(&p->l, symbol, &header.prototype, &header.attributes);
    while (is_definition && *lex->at == '!') parse_global_attachment(p, symbol, !only_declared);
    if (!only_declared) {
        parse_definition(p, symbol, &header);
        return;
    }
    llvm_leave_undefined(&p->l, symbol);
    if (!is_definition) return;
    if (*lex->at != '{') lex_fail_expected(lex, "'{'");
    lex_skip_group(lex);
}

static void parse_variable_clauses(Parser *p, SymbolId symbol) {
    Lexer *lex = &p->lex;
    while (lex_take(lex, ',')) {
        if (*lex->at == '!') {
            parse_global_attachment(p, symbol, symbol_at(p->l.module, symbol)->is_defined);
        } else if (lex_peek_word(lex) == WORD_sanitize_memtag) {
            lex_refuse_word(lex, WORD_sanitize_memtag);
        } else if (!parse_placement(p, symbol) && !lex_take_word(lex, WORD_no_sanitize_address) &&
                   !lex_take_word(lex, WORD_no_sanitize_hwaddress) &&
                   !lex_take_word(lex, WORD_sanitize_address_dyninit)) {
            lex_fail_expected(lex, "'align', 'section', 'comdat' or metadata");
        }
    }
    parse_function_attributes(p, &(Attributes){0});
}

void parse_variable_or_alias(Parser *p) {
    Lexer *lex = &p->lex;
    const Position position = lex_position(lex);
    const SymbolId symbol = parse_symbol(p);
    Declaration declaration = {0};
    lex_expect(lex, '=');
    const Word linkage = parse_qualifiers(p, &declaration);
    const Word word = lex_peek_word(lex);
    const bool is_alias = word == WORD_alias || word == WORD_ifunc;
    if (word != WORD_global && word != WORD_constant && !is_alias)
        lex_fail_expected(lex, "'global', 'constant' or 'alias'");
    lex_skip_word(lex);
    declaration.kind = is_alias ? SYMBOL_ALIAS : SYMBOL_VARIABLE;
    declaration.is_constant = word == WORD_constant;
    p->l.position = position;
    llvm_declare(&p->l, symbol, &declaration);
    const LlvmType type = parse_type(p);
    if (word == WORD_ifunc)
        llvm_define_ifunc(&p->l, symbol, parse_aliasee(p, symbol));
    else if (is_alias)
        llvm_define_alias(&p->l, symbol, type, parse_aliasee(p, symbol));
    else if (linkage != WORD_external && linkage != WORD_extern_weak)
        parse_initializer(p, symbol, type);
    parse_variable_clauses(p, symbol);
    if (!is_alias) llvm_place_variable(&p->l, symbol, type);
}
