// Parses the attributes of parameters, functions and calls, and their groups.
#include "text/parser.h"

uint32_t parse_alignment(Parser *p) {
    const Position position = lex_position(&p->lex);
    return llvm_alignment(&p->l, lex_number(&p->lex), position);
}

// Reads the `8`, `(8)` or `=8` after an attribute.
static uint32_t parse_alignment_argument(Parser *p) {
    const bool has_parentheses = lex_take(&p->lex, '(');
    if (!has_parentheses) (void)lex_take(&p->lex, '=');
    const uint32_t alignment = parse_alignment(p);
    if (has_parentheses) lex_expect(&p->lex, ')');
    return alignment;
}

static void skip_arguments(Lexer *lex) {
    if (*lex->at == '(') lex_skip_group(lex);
}

static void skip_refused_attribute(Lexer *lex, Word word, bool only_declared) {
    if (!only_declared) lex_refuse_word(lex, word);
    lex_skip_word(lex);
    skip_arguments(lex);
}

// Notes what the attribute at the cursor tells of how a front end has lowered the parameter.
static void peek_foreign_attribute(Parser *p, ParamAttributes *attributes, bool only_declared) {
    Lexer *lex = &p->lex;
    const char *start = lex->at;
    const Word word = lex_peek_word(lex);
    if (word == WORD_noundef) llvm_note_noundef(&p->l, attributes);
    if (word == WORD_dead_on_return) llvm_note_dead_on_return(&p->l, attributes);
    // A declaration's types need no size, and each call repeats these two.
    if (only_declared || (word != WORD_sret && word != WORD_byval)) return;
    lex_skip_word(lex);
    if (lex_take(lex, '(')) llvm_note_type_in_memory(&p->l, attributes, parse_type(p));
    lex_move_to(lex, start);
}

void parse_param_attributes(Parser *p, ParamAttributes *attributes, bool only_declared) {
    Lexer *lex = &p->lex;
    for (;;) {
        if (p->l.is_foreign)
            peek_foreign_attribute(p, attributes, only_declared);
        else
            (void)lex_take_exactly(lex, "noundef ");
        if (*lex->at == '%' || (is_digit(lex->at[1]) && *lex->at != '"')) return;
        const Word word = lex_peek_word(lex);
        if (word_class(word) == WORD_IS_REFUSED) {
            skip_refused_attribute(lex, word, only_declared);
        } else if (*lex->at == '"') {
            (void)lex_string(lex);
            if (lex_take(lex, '=')) (void)lex_string(lex);
        } else if (!lex_take_class(lex, WORD_IS_PARAM_ATTRIBUTE)) {
            return;
        } else if (word == WORD_align) {
            attributes->alignment = parse_alignment_argument(p);
        } else if (word == WORD_alignstack) {
            attributes->stack_alignment = parse_alignment_argument(p);
        } else if ((word == WORD_byval || word == WORD_elementtype) && lex_take(lex, '(')) {
            attributes->pointee = parse_type(p);
            lex_expect(lex, ')');
        } else {
            skip_arguments(lex);
        }
        if (word == WORD_noalias) attributes->promises |= POINTER_IS_UNALIASED;
        if (word == WORD_readonly) attributes->promises |= POINTER_IS_READ_ONLY;
        if (word_class(word) == WORD_IS_PARAM_ATTRIBUTE) attributes->flags |= word_value(word);
    }
}

static void parse_string_attribute(Parser *p, FunctionAttributes *attributes) {
    const Position position = lex_position(&p->lex);
    const Span name = lex_string(&p->lex), value = lex_take(&p->lex, '=') ? lex_string(&p->lex) : (Span){"", 0};
    add_string_attribute(attributes, name, value, position, p->arena);
}

void parse_function_attributes(Parser *p, Attributes *all) {
    Lexer *lex = &p->lex;
    FunctionAttributes *attributes = &all->own;
    for (;;) {
        const Word word = lex_peek_word(lex);
        const Position position = lex_position(lex);
        if (*lex->at == '#' && is_digit(lex->at[1])) {
            lex->at++;
            ARRAY_PUSH(p->scratch, all->sets, lex_number(lex));
        } else if (*lex->at == '"') {
            parse_string_attribute(p, attributes);
        } else if (!word || word_class(word) == WORD_IS_INSTRUCTION) {
            return;
        } else if (lex_take_word(lex, WORD_align)) {
            attributes->alignment = parse_alignment_argument(p);
        } else if (lex_take_word(lex, WORD_alignstack) || lex_take_class(lex, WORD_IS_REFUSED_ATTRIBUTE)) {
            note_refused_attribute(attributes, (Span){word_infos[word].spelling, word_infos[word].length}, position,
                                   p->arena);
            if (word == WORD_alignstack) (void)parse_alignment_argument(p);
        } else if (lex_take_class(lex, WORD_IS_FUNCTION_ATTRIBUTE) || lex_take_class(lex, WORD_IS_PARAM_ATTRIBUTE)) {
            if (word_class(word) == WORD_IS_FUNCTION_ATTRIBUTE) attributes->traits |= word_value(word);
            skip_arguments(lex);
        } else {
            return;
        }
    }
}

void parse_attribute_group(Parser *p) {
    Lexer *lex = &p->lex;
    lex_expect(lex, '#');
    const AttributeSet set = lex_number(lex);
    Attributes attributes = {0};
    lex_expect(lex, '=');
    lex_expect(lex, '{');
    parse_function_attributes(p, &attributes);
    if (char_is(*lex->at, CHAR_STARTS_WORD))
        lex_fail(lex, ERROR_UNSUPPORTED, "the attribute '%.*s' is not supported", (int)(end_of_name(lex->at) - lex->at),
                 lex->at);
    if (!lex_take(lex, '}')) lex_fail_expected(lex, "an attribute or '}'");
    llvm_define_attribute_set(&p->l, set, &attributes.own);
}
