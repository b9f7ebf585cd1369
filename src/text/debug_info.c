// Reads the nodes of debug information that say where code comes from. Those for types and variables are skipped.
#include "text/parser.h"

static DebugId numbered_node(Parser *p, uint32_t number) {
    const uint32_t entry = intern(&p->debug_numbers, p->arena, &number, sizeof number);
    if (entry == p->debug_nodes.count) ARRAY_PUSH(p->arena, p->debug_nodes, llvm_new_debug_node(&p->l));
    return p->debug_nodes.items[entry];
}

// A subprogram that is not distinct only declares its function.
static DebugKind take_kind(Lexer *lex, bool is_distinct) {
    if (lex_take_exactly(lex, "!DILocation(")) return DEBUG_LOCATION;
    if (lex_take_exactly(lex, "!DILexicalBlock(") || lex_take_text(lex, "!DILexicalBlockFile(")) return DEBUG_BLOCK;
    if (is_distinct && lex_take_exactly(lex, "!DISubprogram(")) return DEBUG_FUNCTION;
    if (lex_take_exactly(lex, "!DIFile(")) return DEBUG_FILE;
    return lex_take_exactly(lex, "!DICompileUnit(") ? DEBUG_UNIT : DEBUG_OTHER;
}

static void parse_fields(Parser *p, DebugId id, DebugKind kind);

static DebugId parse_reference(Parser *p) {
    Lexer *lex = &p->lex;
    if (*lex->at != '!') return 0;
    if (is_digit(lex->at[1])) {
        lex->at++;
        return numbered_node(p, (uint32_t)lex_number(lex));
    }
    const DebugKind kind = take_kind(lex, false);
    if (kind == DEBUG_OTHER) {
        lex_skip_metadata(lex);
        return 0;
    }
    const DebugId id = llvm_new_debug_node(&p->l);
    parser_descend(p);
    parse_fields(p, id, kind);
    parser_ascend(p);
    return id;
}

static uint32_t parse_count(Lexer *lex) { return is_digit(*lex->at) ? (uint32_t)lex_number(lex) : 0; }

static const char *parse_name(Parser *p) {
    return *p->lex.at == '"' ? llvm_keep_debug_string(&p->l, lex_string(&p->lex)) : NULL;
}

static SourceLanguage peek_language(const Lexer *lex) {
    const Span name = {lex->at, (uint32_t)(end_of_name(lex->at) - lex->at)};
    if (span_is(name, "DW_LANG_Rust") || span_is(name, "DW_LNAME_Rust")) return LANGUAGE_RUST;
    const bool is_cxx = starts_with(lex->at, "DW_LANG_C_plus") || span_is(name, "DW_LNAME_C_plus_plus");
    return is_cxx ? LANGUAGE_CXX : LANGUAGE_C;
}

// Reads as much of the field as matters.
static void parse_field(Parser *p, DebugNode *node) {
    Lexer *lex = &p->lex;
    const Span field = {lex->at, (uint32_t)(end_of_name(lex->at) - lex->at)};
    lex_move_to(lex, lex->at + field.length);
    lex_expect(lex, ':');
    if (span_is(field, "line"))
        node->line = parse_count(lex);
    else if (span_is(field, "column"))
        node->column = parse_count(lex);
    else if (span_is(field, "scope") && node->kind != DEBUG_FUNCTION)
        node->scope = parse_reference(p);
    else if (span_is(field, "inlinedAt"))
        node->inlined_at = parse_reference(p);
    else if (span_is(field, "file"))
        node->file = parse_reference(p);
    else if (span_is(field, "unit"))
        node->unit = parse_reference(p);
    else if (span_is(field, "scopeLine"))
        node->body_line = parse_count(lex);
    else if (span_is(field, "name") || span_is(field, "filename") || span_is(field, "producer"))
        node->name = parse_name(p);
    else if (span_is(field, "linkageName") || span_is(field, "directory"))
        node->detail = parse_name(p);
    else if (span_is(field, "language") || span_is(field, "sourceLanguageName"))
        node->language = peek_language(lex);
    else if (span_is(field, "emissionKind"))
        node->is_silent = starts_with(lex->at, "NoDebug") || *lex->at == '0';
}

static void parse_fields(Parser *p, DebugId id, DebugKind kind) {
    Lexer *lex = &p->lex;
    DebugNode node = {.kind = kind, .language = LANGUAGE_C, .is_silent = true};
    while (!lex_take(lex, ')')) {
        parse_field(p, &node);
        while (*lex->at != ')' && !lex_take(lex, ',')) lex_skip_token(lex);
    }
    llvm_describe_debug_node(&p->l, id, &node);
}

bool parse_debug_definition(Parser *p, uint32_t number, bool is_distinct) {
    const DebugKind kind = take_kind(&p->lex, is_distinct);
    if (kind != DEBUG_OTHER) parse_fields(p, numbered_node(p, number), kind);
    return kind != DEBUG_OTHER;
}

void parse_location(Parser *p, Ref first) {
    if (*p->lex.at != '!') lex_fail_expected(&p->lex, "metadata");
    function_locate(p->l.b.fn, first, parse_reference(p));
}
