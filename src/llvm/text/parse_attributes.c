// Parses attributes, their groups, and calling conventions.
#include "llvm/text/parser.h"

typedef struct LLVMOpaqueAttributeRef Attribute;

static bool word_takes_type(Word word) {
    return word == WORD_byval || word == WORD_sret || word == WORD_byref || word == WORD_elementtype ||
           word == WORD_inalloca || word == WORD_preallocated;
}

static Attribute read_word_attribute(GraphParser *p, Word word) {
    Lexer *lex = &p->lex;
    Attribute attribute = {.word = word};
    lex_skip_word(lex);
    const char *start = lex->at;
    if (word_takes_number(word)) {
        const bool has_parentheses = lex_take(lex, '(');
        if (!has_parentheses) (void)lex_take(lex, '=');
        attribute.number = lex_number(lex);
        if (has_parentheses) lex_expect(lex, ')');
    } else if (word_takes_type(word) && lex_take(lex, '(')) {
        attribute.type = read_type(p);
        lex_expect(lex, ')');
    } else if (*start == '(') {
        const char *end = lex_end_of_group(lex);
        attribute.text = (Span){start, (uint32_t)(end - start)};
        lex_move_to(lex, end);
    }
    return attribute;
}

void read_attributes(GraphParser *p, ParsedAttributes *into, uint32_t place) {
    for (Lexer *lex = &p->lex;;) {
        Attribute attribute = {0};
        if (place == FUNCTION_PLACE && *lex->at == '#' && is_digit(lex->at[1])) {
            Mention *group = read_mention(p, &p->groups).mention;
            ARRAY_PUSH(&p->arena, into->groups, group);
            continue;
        }
        if (*lex->at == '"') {
            attribute.key = lex_string(lex);
            if (lex_take(lex, '=')) attribute.text = lex_string(lex);
        } else if (word_is_attribute(lex_peek_word(lex))) {
            attribute = read_word_attribute(p, lex_peek_word(lex));
        } else {
            return;
        }
        const Annotation annotation = {place, unique_attribute(p->context, &attribute), NULL};
        ARRAY_PUSH(&p->arena, into->annotations, annotation);
    }
}

// A function's `align` is its own alignment, and no attribute.
static void annotate_all(LLVMValueRef holder, const Annotations *all) {
    for (uint32_t i = 0; i < all->count; i++) {
        const Annotation each = all->items[i];
        if (each.attribute && each.attribute->word == WORD_align && each.place == FUNCTION_PLACE && is_global(holder))
            as_member(holder)->alignment =
                (uint32_t)(each.attribute->number > INT32_MAX ? UINT32_MAX : each.attribute->number);
        else
            annotate(holder, each);
    }
}

void apply_parsed_attributes(GraphParser *p, LLVMValueRef holder, const ParsedAttributes *attributes) {
    annotate_all(holder, &attributes->annotations);
    for (uint32_t i = 0; i < attributes->groups.count; i++)
        ARRAY_PUSH(&p->arena, p->group_uses, (GroupUse){holder, attributes->groups.items[i]});
}

void read_attribute_group(GraphParser *p) {
    Lexer *lex = &p->lex;
    if (*lex->at != '#' || !is_digit(lex->at[1])) lex_fail_expected(lex, "a number such as '#0'");
    ParsedAttributes *attributes = ARENA_ZEROED(&p->arena, ParsedAttributes, 1);
    read_mention(p, &p->groups).mention->item = attributes;
    lex_expect(lex, '=');
    lex_expect(lex, '{');
    read_attributes(p, attributes, FUNCTION_PLACE);
    if (!lex_take(lex, '}')) lex_fail_expected(lex, "an attribute that riffle knows, or '}'");
}

// As in LLVM, a group that is never defined is empty.
void apply_attribute_groups(const GraphParser *p) {
    for (uint32_t i = 0; i < p->group_uses.count; i++) {
        const ParsedAttributes *group = p->group_uses.items[i].group->item;
        if (group) annotate_all(p->group_uses.items[i].holder, &group->annotations);
    }
}

uint32_t read_convention(GraphParser *p) {
    enum { HIGHEST_CONVENTION = 1023 };
    Lexer *lex = &p->lex;
    if (lex_peek_word(lex) != WORD_cc && !(starts_with(lex->at, "cc") && is_digit(lex->at[2]))) {
        const uint32_t number = take_spelled(p, &convention_spellings);
        return number == NOT_SPELLED ? 0 : number;
    }
    const Position position = lex_position(lex);
    lex_move_to(lex, lex->at + strlen("cc"));
    const uint32_t number = read_small_number(p);
    if (number > HIGHEST_CONVENTION) parser_fail(p, position, "there is no calling convention %u", number);
    return number;
}
