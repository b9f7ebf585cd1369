// Parses attributes and metadata, keeping the little that affects code.
#include "reader/parser.h"

// A branch counts as likely when its weight is this many times the other's.
enum { LIKELY_RATIO = 100 };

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

bool parse_convention(Parser *p, bool only_declared) {
    Lexer *lex = &p->lex;
    if (!char_is(*lex->at, CHAR_STARTS_WORD) || lex_take_class(lex, WORD_IS_CONVENTION)) return false;
    if (lex_take_word(lex, WORD_arm_aapcscc)) return true;
    const char *start = lex->at, *end = lex->word_end;
    const bool is_numbered = lex->word == WORD_cc || (!memcmp(start, "cc", 2) && is_digit(start[2]));
    const bool is_named = !lex->word && end - start > 4 && (!memcmp(end - 2, "cc", 2) || !memcmp(end - 4, "_pcs", 4));
    if (!is_numbered && !is_named) return false;
    if (lex->word == WORD_cc) end = end_of_name(lex_skip_blanks(lex, end));
    if (!only_declared)
        lex_fail(lex, ERROR_UNSUPPORTED, "the calling convention '%.*s' is not supported", (int)(end - start), start);
    lex_move_to(lex, end);
    return false;
}

static void skip_refused_attribute(Lexer *lex, Word word, bool only_declared) {
    if (!only_declared) lex_fail(lex, ERROR_UNSUPPORTED, "'%s' is not supported", word_infos[word].spelling);
    lex_skip_word(lex);
    skip_arguments(lex);
}

void parse_param_attributes(Parser *p, ParamAttributes *attributes, bool only_declared) {
    Lexer *lex = &p->lex;
    for (;;) {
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
        } else if (word == WORD_byval && lex_take(lex, '(')) {
            attributes->by_value = parse_type(p);
            lex_expect(lex, ')');
        } else {
            skip_arguments(lex);
        }
        if (word_class(word) == WORD_IS_PARAM_ATTRIBUTE) attributes->flags |= word_value(word);
    }
}

static void parse_string_attribute(Parser *p, FunctionAttributes *attributes) {
    const Span key = lex_string(&p->lex), value = lex_take(&p->lex, '=') ? lex_string(&p->lex) : (Span){"", 0};
    if (span_is(key, "target-cpu")) attributes->cpu = arena_copy(p->arena, value.chars, value.length);
    if (span_is(key, "target-features")) attributes->features = arena_copy(p->arena, value.chars, value.length);
    if (span_is(key, "probe-stack")) attributes->flags |= FUNCTION_PROBES_STACK;
    if (span_is(key, "frame-pointer") && span_is(value, "all")) attributes->flags |= FUNCTION_KEEPS_FRAME_POINTER;
    if (span_is(key, "frame-pointer") && (span_is(value, "non-leaf") || span_is(value, "non-leaf-no-reserve")))
        attributes->flags |= FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING;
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
        if (*lex->at == '#' && is_digit(lex->at[1])) {
            if (function == NO_SYMBOL) {
                lex_skip_token(lex);
                continue;
            }
            const GroupUse use = {function, parse_group_number(p)};
            ARRAY_PUSH(p->arena, p->group_uses, use);
        } else if (*lex->at == '"') {
            parse_string_attribute(p, attributes);
        } else if (lex_take_word(lex, WORD_align)) {
            attributes->alignment = parse_alignment_argument(p);
        } else if (lex_take_word(lex, WORD_alignstack) || lex_take_class(lex, WORD_IS_REFUSED_ATTRIBUTE)) {
            attributes->refused = word;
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
    const uint32_t group = parse_group_number(p);
    FunctionAttributes attributes = {0};
    lex_expect(lex, '=');
    lex_expect(lex, '{');
    for (parse_function_attributes(p, &attributes, NO_SYMBOL); !lex_take(lex, '}');
         parse_function_attributes(p, &attributes, NO_SYMBOL)) {
        // Each release of LLVM adds hints for its optimizer.
        if (!char_is(*lex->at, CHAR_STARTS_WORD)) lex_fail_expected(lex, "an attribute or '}'");
        lex_skip_token(lex);
        skip_arguments(lex);
    }
    p->groups.items[group] = attributes;
}

// Reads ahead in a metadata node, from after its `!{`.
static BranchHint peek_branch_weights(Lexer *lex) {
    if (!lex_take_exactly(lex, "!\"branch_weights\",")) return BRANCH_UNKNOWN;
    (void)lex_take_exactly(lex, "!\"expected\",");
    uint64_t weights[2];
    for (uint32_t i = 0; i < 2; i++) {
        if ((i && !lex_take(lex, ',')) || !lex_take_text(lex, "i32")) return BRANCH_UNKNOWN;
        const bool is_negative = lex_take(lex, '-');
        if (!is_digit(*lex->at)) return BRANCH_UNKNOWN;
        weights[i] = (uint32_t)(is_negative ? 0 - lex_number(lex) : lex_number(lex));
    }
    if (weights[0] > weights[1] * LIKELY_RATIO) return BRANCH_LIKELY;
    return weights[1] > weights[0] * LIKELY_RATIO ? BRANCH_UNLIKELY : BRANCH_UNKNOWN;
}

static void inspect_node(Parser *p, uint32_t number) {
    Lexer *lex = &p->lex;
    const char *start = lex->at;
    if (!lex_take_exactly(lex, "!{")) return;
    if (lex_take_exactly(lex, "i32 7, !\"PIE Level\",") || lex_take_exactly(lex, "i32 1, !\"PIE Level\",")) {
        p->l.module->is_executable = !lex_take_exactly(lex, "i32 0");
    } else {
        const BranchHint hint = peek_branch_weights(lex);
        if (hint != BRANCH_UNKNOWN &&
            intern(&p->weight_numbers, p->arena, &number, sizeof number) == p->weight_hints.count)
            ARRAY_PUSH(p->arena, p->weight_hints, (uint8_t)hint);
    }
    lex->at = start;
}

void parse_metadata_definition(Parser *p) {
    Lexer *lex = &p->lex;
    uint32_t number = UINT32_MAX;
    lex_skip_debug_nodes(lex);
    if (is_digit(lex->at[1])) {
        lex->at++;
        number = (uint32_t)lex_number(lex);
    } else {
        lex_skip_metadata(lex);
    }
    lex_expect(lex, '=');
    (void)lex_take_text(lex, "distinct");
    inspect_node(p, number);
    lex_skip_metadata(lex);
}

// It ends with a list of numbers in braces.
void skip_use_list_order(Parser *p) {
    Lexer *lex = &p->lex;
    while (!(lex_take(lex, ',') && *lex->at == '{')) lex_skip_token(lex);
    lex_skip_group(lex);
}

static void merge_attributes(FunctionAttributes *into, const FunctionAttributes *from) {
    into->traits |= from->traits;
    into->flags |= from->flags;
    into->alignment = max_u32(into->alignment, from->alignment);
    if (from->refused) into->refused = from->refused;
    if (from->cpu) into->cpu = from->cpu;
    if (from->features) into->features = from->features;
}

static void apply_to_function(const Parser *p, Symbol *symbol, const Global *global) {
    Function *fn = symbol->function;
    const FunctionAttributes *attributes = &global->attributes;
    const uint32_t traits = attributes->traits;
    if (attributes->refused)
        fail(p->l.errors, ERROR_UNSUPPORTED, fn->position, "the attribute '%s' is not supported",
             word_infos[attributes->refused].spelling);
    symbol->alignment = max_u32(symbol->alignment, attributes->alignment);
    fn->flags |= attributes->flags;
    if (traits & TRAIT_UNWIND_TABLE || !(traits & TRAIT_NO_UNWIND)) fn->flags |= FUNCTION_NEEDS_UNWIND_TABLE;
    if (traits & TRAIT_NO_RED_ZONE) fn->flags |= FUNCTION_HAS_NO_RED_ZONE;
    if (traits & TRAIT_PROTECTS_ALWAYS || (traits & TRAIT_PROTECTS_OBJECTS && global->has_stack_objects) ||
        (traits & TRAIT_PROTECTS_BUFFERS && global->has_stack_buffers))
        fn->flags |= FUNCTION_PROTECTS_STACK;
    if (p->is_foreign) return;
    fn->cpu = attributes->cpu;
    fn->features = attributes->features;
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
    for (uint32_t i = 0; i < p->weighted_branches.count; i++) {
        const NodeLink link = p->weighted_branches.items[i];
        const uint32_t entry = interner_find(&p->weight_numbers, &link.subject, sizeof link.subject);
        if (entry != NOT_INTERNED)
            symbol_at(module, link.function)->function->nodes.items[link.node].aux = p->weight_hints.items[entry];
    }
}
