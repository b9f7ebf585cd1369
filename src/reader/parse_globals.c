// Parses the headers of functions, variables and aliases.
#include "reader/parser.h"

// What stands between a global's name, or `define`, and its type.
typedef struct {
    Word linkage;
    Visibility visibility;
    TlsModel tls;
    bool is_dso_local;
} Qualifiers;

static Span parse_symbol_name(Parser *p) {
    const bool is_numbered = is_digit(p->lex.at[1]);
    const Span name = lex_name(&p->lex);
    // A leading \01 asks that the name not be mangled, and in ELF none is.
    if (name.chars[0] == '\1' && name.length > 1) return (Span){name.chars + 1, name.length - 1};
    if (!is_numbered) return name;
    Text text = {.arena = p->scratch};
    text_format(&text, "__unnamed_%.*s", (int)name.length, name.chars);
    return (Span){text.chars.items, text.chars.count};
}

SymbolId parse_symbol(Parser *p) {
    if (*p->lex.at != '@') lex_fail_expected(&p->lex, "a name such as '@f'");
    const Position position = lex_position(&p->lex);
    const Span name = parse_symbol_name(p);
    const SymbolId symbol = module_symbol(p->l.module, name.chars, name.length);
    while (p->globals.count <= symbol) ARRAY_PUSH(p->arena, p->globals, (Global){0});
    Global *global = global_at(p, symbol);
    if (!global->is_named) symbol_at(p->l.module, symbol)->position = position;
    global->is_named = true;
    return symbol;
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

static void parse_qualifiers(Parser *p, Qualifiers *qualifiers) {
    for (;;) {
        const Word word = lex_peek_word(&p->lex);
        if (lex_take_class(&p->lex, WORD_IS_LINKAGE))
            qualifiers->linkage = word;
        else if (lex_take_class(&p->lex, WORD_IS_VISIBILITY))
            qualifiers->visibility = (Visibility)word_value(word);
        else if (!lex_take_class(&p->lex, WORD_IS_QUALIFIER))
            return;
        if (word == WORD_dso_local) qualifiers->is_dso_local = true;
        if (word == WORD_thread_local) qualifiers->tls = parse_tls_model(p);
        if (word == WORD_addrspace) parse_address_space(p);
    }
}

static void declare(Parser *p, SymbolId id, SymbolKind kind, const Qualifiers *qualifiers, Position position) {
    Symbol *symbol = symbol_at(p->l.module, id);
    Global *global = global_at(p, id);
    p->l.position = position;
    if (global->is_declared) lowering_fail(&p->l, ERROR_INVALID, "redefinition of '@%s'", symbol->name);
    if (qualifiers->tls != TLS_NONE && kind == SYMBOL_FUNCTION)
        lowering_fail(&p->l, ERROR_INVALID, "a function cannot be thread-local");
    if (qualifiers->tls != TLS_NONE && global->is_named_directly)
        lowering_fail(&p->l, ERROR_UNSUPPORTED, "the thread-local '@%s' must be declared before its address is used",
                      symbol->name);
    if (qualifiers->linkage == WORD_private && symbol->is_runtime)
        lowering_fail(&p->l, ERROR_UNSUPPORTED,
                      "the private '@%s' must come before the intrinsic that calls the library's '%s'", symbol->name,
                      symbol->name);
    global->is_declared = true;
    symbol->position = position;
    symbol->kind = kind;
    symbol->linkage = (Linkage)word_value(qualifiers->linkage);
    symbol->visibility = qualifiers->visibility;
    symbol->tls = qualifiers->tls;
    symbol->is_dso_local = qualifiers->is_dso_local;
}

static const char *keep_name(Parser *p, Span name, Position position) {
    if (memchr(name.chars, '\0', name.length))
        fail(p->l.errors, ERROR_INVALID, position, "a name cannot hold a zero byte");
    return arena_copy(p->arena, name.chars, name.length);
}

// Reads one of the clauses that functions and variables share; returns false if none is next.
static bool parse_placement(Parser *p, SymbolId id) {
    Lexer *lex = &p->lex;
    Symbol *symbol = symbol_at(p->l.module, id);
    const Position position = lex_position(lex);
    if (lex_take_word(lex, WORD_section)) {
        const Span name = lex_string(lex);
        const bool is_ignored = !name.length || (symbol->kind == SYMBOL_FUNCTION && span_is(name, METADATA_SECTION));
        symbol->section = is_ignored ? NULL : keep_name(p, name, position);
    } else if (lex_take_word(lex, WORD_comdat)) {
        symbol->comdat = symbol->name;
        if (!lex_take(lex, '(')) return true;
        lex_expect(lex, '$');
        symbol->comdat = keep_name(p, lex_name(lex), position);
        lex_expect(lex, ')');
    } else if (lex_take_word(lex, WORD_align)) {
        symbol->alignment = parse_alignment(p);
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
    ARRAY(Argument) parameters;
    IndexArray locals, positions; // of a definition's parameters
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

static void parse_function_clauses(Parser *p, SymbolId symbol) {
    Lexer *lex = &p->lex;
    parse_qualifiers(p, &(Qualifiers){0});
    do parse_function_attributes(p, &global_at(p, symbol)->attributes, symbol);
    while (parse_placement(p, symbol));
    const Word word = lex_peek_word(lex);
    if (word_class(word) == WORD_IS_REFUSED) lex_refuse_word(lex, word);
    // Only `invoke`, which is refused, needs the personality.
    if (!lex_take_word(lex, WORD_personality)) return;
    while (*lex->at != '{' && *lex->at != '!') lex_skip_token(lex);
}

// Keeps the prototype if it has attributes that a call might leave out.
static void remember_prototype(Parser *p, SymbolId symbol, const Prototype *prototype) {
    uint32_t flags = prototype->result.attributes.flags;
    for (uint32_t i = 0; i < prototype->count; i++) flags |= prototype->arguments[i].attributes.flags;
    if (!flags) return;
    Prototype *copy = arena_copy(p->arena, prototype, sizeof *prototype);
    copy->arguments = arena_copy(p->arena, prototype->arguments, prototype->count * sizeof *prototype->arguments);
    global_at(p, symbol)->prototype = copy;
}

static void parse_definition(Parser *p, SymbolId symbol, const FunctionHeader *header) {
    Lowering *l = &p->l;
    if (is_llvm_name(symbol_at(l->module, symbol)->name))
        lowering_fail(l, ERROR_INVALID, "an intrinsic cannot be defined");
    count_parameters(p, &header->prototype);
    LlvmValue *values = ARENA_NEW(p->scratch, LlvmValue, header->parameters.count);
    llvm_begin_function(l, symbol, &header->prototype, values);
    for (uint32_t i = 0; i < header->parameters.count; i++)
        define_local(p, header->locals.items[i], values[i], header->positions.items[i]);
    p->result_type = header->prototype.result.value.type;
    parse_function_body(p);
    p->expansion += llvm_finish_function(l)->nodes.count;
    global_at(p, symbol)->has_jump_tables = l->state.has_jump_tables;
}

void parse_function(Parser *p, bool is_definition) {
    Lexer *lex = &p->lex;
    Qualifiers qualifiers = {.linkage = WORD_external};
    p->locals = (Locals){0};
    while (*lex->at == '!') parse_global_attachment(p, NO_SYMBOL, false);
    parse_qualifiers(p, &qualifiers);
    const bool only_declared = !is_definition || qualifiers.linkage == WORD_available_externally;
    FunctionHeader header = {.prototype.convention = parse_convention(p, only_declared)};
    parse_param_attributes(p, &header.prototype.result.attributes, only_declared);
    header.prototype.result.value.type = parse_type(p);
    const Position position = lex_position(lex);
    const SymbolId symbol = parse_symbol(p);
    declare(p, symbol, SYMBOL_FUNCTION, &qualifiers, position);
    parse_parameters(p, &header, only_declared);
    parse_function_clauses(p, symbol);
    remember_prototype(p, symbol, &header.prototype);
    while (is_definition && *lex->at == '!') parse_global_attachment(p, symbol, !only_declared);
    if (!only_declared) {
        parse_definition(p, symbol, &header);
        return;
    }
    symbol_at(p->l.module, symbol)->comdat = NULL;
    if (symbol_at(p->l.module, symbol)->linkage > LINKAGE_WEAK)
        lowering_fail(&p->l, ERROR_INVALID, "a declaration cannot be '%s'", word_infos[qualifiers.linkage].spelling);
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
    parse_function_attributes(p, &(FunctionAttributes){0}, NO_SYMBOL);
}

static void skip_initializer(Lexer *lex) {
    // Words such as `c` and `getelementptr inbounds` lead up to a string or a group.
    for (Word word = lex_peek_word(lex);
         word == WORD_c || word == WORD_no_cfi || word == WORD_dso_local_equivalent || word == WORD_splat ||
         word == WORD_getelementptr || word == WORD_inrange || word_class(word) == WORD_IS_CAST ||
         word_class(word) == WORD_IS_ARITHMETIC || word_class(word) == WORD_IS_PROMISE;
         word = lex_peek_word(lex)) {
        lex_skip_word(lex);
        if (word == WORD_inrange) lex_skip_token(lex);
    }
    if (*lex->at == '@')
        (void)lex_name(lex);
    else
        lex_skip_token(lex);
    if (*lex->at == '+') lex_skip_token(lex); // a float's exponent
}

static void parse_value_of_variable(Parser *p, SymbolId id, LlvmType type, const Qualifiers *qualifiers) {
    const char *name = symbol_at(p->l.module, id)->name;
    const bool is_constructors = !strcmp(name, "llvm.global_ctors");
    if (is_constructors || !strcmp(name, "llvm.global_dtors")) {
        parse_initializer_list(p, type, !is_constructors);
    } else if (!strcmp(name, "llvm.used") && *p->lex.at == '[') {
        parse_used_list(p);
    } else if ((is_llvm_name(name) && qualifiers->linkage == WORD_appending) ||
               qualifiers->linkage == WORD_available_externally) {
        skip_initializer(&p->lex);
    } else {
        const TypeLayout layout = type_layout(&p->l.types, type, p->l.position);
        if (layout.size > low_mask(lane_bits(p->l.pointer) - 1))
            lowering_fail(&p->l, ERROR_LIMIT, "'@%s' is past this target's limit of 2 GiB", name);
        parse_initializer(p, id, type);
        Symbol *symbol = symbol_at(p->l.module, id);
        symbol->is_defined = true;
        symbol->size = layout.size;
    }
}

void parse_variable_or_alias(Parser *p) {
    Lexer *lex = &p->lex;
    const Position position = lex_position(lex);
    const SymbolId symbol = parse_symbol(p);
    Qualifiers qualifiers = {0};
    lex_expect(lex, '=');
    parse_qualifiers(p, &qualifiers);
    const Word word = lex_peek_word(lex);
    if (word == WORD_ifunc) lex_refuse_word(lex, word);
    if (word != WORD_global && word != WORD_constant && word != WORD_alias)
        lex_fail_expected(lex, "'global', 'constant' or 'alias'");
    lex_skip_word(lex);
    declare(p, symbol, word == WORD_alias ? SYMBOL_ALIAS : SYMBOL_VARIABLE, &qualifiers, position);
    symbol_at(p->l.module, symbol)->is_constant = word == WORD_constant;
    const LlvmType type = parse_type(p);
    if (word == WORD_alias)
        parse_aliasee(p, symbol, type);
    else if (qualifiers.linkage != WORD_external && qualifiers.linkage != WORD_extern_weak)
        parse_value_of_variable(p, symbol, type, &qualifiers);
    parse_variable_clauses(p, symbol);
    if (word != WORD_alias) place_variable(p, symbol, type);
}
