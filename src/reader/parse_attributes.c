// Parses attributes, keeping the little that affects code.
#include "reader/parser.h"

uint32_t parse_alignment(Parser *p) {
    const Position position = lex_position(&p->lex);
    const uint64_t alignment = lex_number(&p->lex);
    if (!is_power_of_two(alignment)) fail(p->l.errors, ERROR_INVALID, position, "an alignment must be a power of two");
    if (alignment > MAX_ALIGNMENT)
        fail(p->l.errors, ERROR_LIMIT, position, "this alignment is past the limit of 512 MiB");
    return (uint32_t)alignment;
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

void parse_param_attributes(Parser *p, ParamAttributes *attributes, bool only_declared) {
    Lexer *lex = &p->lex;
    for (;;) {
        if (p->is_foreign)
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
        if (word_class(word) == WORD_IS_PARAM_ATTRIBUTE) attributes->flags |= word_value(word);
    }
}

static void parse_string_attribute(Parser *p, FunctionAttributes *attributes) {
    const Position position = lex_position(&p->lex);
    const Span name = lex_string(&p->lex), value = lex_take(&p->lex, '=') ? lex_string(&p->lex) : (Span){"", 0};
    add_string_attribute(attributes, name, value, position, p->arena);
}

static uint32_t parse_group_number(Parser *p) {
    lex_expect(&p->lex, '#');
    const uint64_t number = lex_number(&p->lex);
    const uint32_t group = intern(&p->group_numbers, p->arena, &number, sizeof number);
    if (group == p->groups.count) ARRAY_PUSH(p->arena, p->groups, (FunctionAttributes){0});
    return group;
}

void parse_function_attributes(Parser *p, FunctionAttributes *attributes, SymbolId function) {
    Lexer *lex = &p->lex;
    for (;;) {
        const Word word = lex_peek_word(lex);
        const Position position = lex_position(lex);
        if (*lex->at == '#' && is_digit(lex->at[1])) {
            if (function == NO_SYMBOL) {
                lex->at++;
                const NodeLink link = {.subject = (uint32_t)lex_number(lex)};
                ARRAY_PUSH(p->arena, p->calls_with_groups, link);
                continue;
            }
            const GroupUse use = {function, parse_group_number(p)};
            ARRAY_PUSH(p->arena, p->group_uses, use);
        } else if (*lex->at == '"') {
            parse_string_attribute(p, attributes);
        } else if (lex_take_word(lex, WORD_align)) {
            attributes->alignment = parse_alignment_argument(p);
        } else if (lex_take_word(lex, WORD_alignstack) || lex_take_class(lex, WORD_IS_REFUSED_ATTRIBUTE)) {
            note_refused_attribute(attributes, (Span){word_infos[word].spelling, word_infos[word].length}, position,
                                   p->arena);
            if (word == WORD_alignstack) (void)parse_alignment_argument(p);
        } else if (lex_take_class(lex, WORD_IS_FUNCTION_ATTRIBUTE) || lex_take_class(lex, WORD_IS_PARAM_ATTRIBUTE)) {
            if (word == WORD_strictfp) attributes->flags |= FUNCTION_IS_STRICT;
            if (word_class(word) == WORD_IS_FUNCTION_ATTRIBUTE) attributes->traits |= word_value(word);
            skip_arguments(lex);
        } else {
            return;
        }
    }
}

void parse_attribute_group(Parser *p) {
    Lexer *lex = &p->lex;
    const uint32_t group = parse_group_number(p);
    FunctionAttributes attributes = {0};
    lex_expect(lex, '=');
    lex_expect(lex, '{');
    parse_function_attributes(p, &attributes, NO_SYMBOL);
    if (char_is(*lex->at, CHAR_STARTS_WORD))
        lex_fail(lex, ERROR_UNSUPPORTED, "the attribute '%.*s' is not supported", (int)(end_of_name(lex->at) - lex->at),
                 lex->at);
    if (!lex_take(lex, '}')) lex_fail_expected(lex, "an attribute or '}'");
    p->groups.items[group] = attributes;
}

static void forbid_tail_calls(Function *fn) {
    for (Node *node = fn->nodes.items; node < fn->nodes.items + fn->nodes.count; node++)
        if (node->op == OP_CALL && !(node->aux & CALL_MUST_BE_TAIL)) node->aux &= (uint16_t)~CALL_MAY_BE_TAIL;
}

static void apply_to_function(const Parser *p, Symbol *symbol, const Global *global) {
    Function *fn = symbol->function;
    const FunctionAttributes *attributes = &global->attributes;
    const uint32_t traits = attributes->traits;
    if (attributes->refused)
        fail(p->l.errors, ERROR_UNSUPPORTED, attributes->refused_position, "the %s '%s' of '@%s' is not supported",
             strchr("+-", attributes->refused[0]) ? "feature" : "attribute", attributes->refused, symbol->name);
    if (attributes->jump_table_ban && global->has_jump_tables)
        fail(p->l.errors, ERROR_UNSUPPORTED, fn->position,
             "the attribute '%s' is not supported on a function with a dense 'switch'", attributes->jump_table_ban);
    symbol->warned_frame_size = attributes->warned_frame_size;
    if (p->l.module->probes_stack) fn->flags |= FUNCTION_PROBES_STACK;
    symbol->alignment = max_u32(symbol->alignment, attributes->alignment);
    fn->flags |= attributes->flags;
    if (traits & TRAIT_UNWIND_TABLE || !(traits & TRAIT_NO_UNWIND)) fn->flags |= FUNCTION_NEEDS_UNWIND_TABLE;
    if (traits & TRAIT_NO_TAIL_CALLS) forbid_tail_calls(fn);
    if (traits & TRAIT_NO_RED_ZONE) fn->flags |= FUNCTION_HAS_NO_RED_ZONE;
    apply_protector(fn, attributes);
    if (p->is_foreign) return;
    fn->cpu = attributes->cpu;
    fn->features = attributes->features;
}

// Of a call's own attributes only `returns_twice` matters, and few modules have it.
static void apply_to_calls(const Parser *p) {
    uint32_t traits = 0;
    for (uint32_t i = 0; i < p->groups.count; i++) traits |= p->groups.items[i].traits;
    for (uint32_t i = 0; traits & TRAIT_RETURNS_TWICE && i < p->calls_with_groups.count; i++) {
        const NodeLink link = p->calls_with_groups.items[i];
        const uint32_t group = interner_find(&p->group_numbers, &(uint64_t){link.subject}, sizeof(uint64_t));
        if (link.node != NO_REF && group != NOT_INTERNED && p->groups.items[group].traits & TRAIT_RETURNS_TWICE)
            symbol_at(p->l.module, link.function)->function->nodes.items[link.node].aux |= CALL_RETURNS_TWICE;
    }
}

static void note_forbidden_callees(const Parser *p) {
    for (SymbolId id = 0; id < p->globals.count; id++) {
        const FunctionAttributes *attributes = &global_at(p, id)->attributes;
        if (!attributes->call_error && !attributes->call_warning) continue;
        symbol_at(p->l.module, id)->call_error = attributes->call_error;
        symbol_at(p->l.module, id)->call_warning = attributes->call_warning;
        p->l.module->has_forbidden_callees = true;
    }
}

void apply_attributes(Parser *p) {
    const Module *module = p->l.module;
    for (uint32_t i = 0; i < p->group_uses.count; i++) {
        const GroupUse use = p->group_uses.items[i];
        merge_attributes(&global_at(p, use.function)->attributes, &p->groups.items[use.group]);
    }
    for (uint32_t i = 0; i < module->definitions.count; i++)
        apply_to_function(p, symbol_at(module, module->definitions.items[i]),
                          global_at(p, module->definitions.items[i]));
    apply_to_calls(p);
    note_forbidden_callees(p);
    mark_protected_calls(p);
}
