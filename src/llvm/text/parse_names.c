// Looks up the names and numbers of the text, and takes its words.
#include "llvm/text/parser.h"

static Mention *mention_of(GraphParser *p, Mentions *mentions, const void *key, size_t size, Position position) {
    const uint32_t index = intern(&mentions->keys, &p->arena, key, size);
    if (index == mentions->mentions.count) {
        Mention *mention = arena_copy(&p->arena, &(Mention){.first_use = position}, sizeof *mention);
        ARRAY_PUSH(&p->arena, mentions->mentions, mention);
    }
    return mentions->mentions.items[index];
}

// No name starts with a zero byte.
static Named numbered(GraphParser *p, Mentions *mentions, uint32_t number, Position position) {
    return (Named){
        mention_of(p, mentions, (uint32_t[]){0, number}, 2 * sizeof number, position), {"", 0}, position, number};
}

Named read_mention(GraphParser *p, Mentions *mentions) {
    Lexer *lex = &p->lex;
    const Position position = lex_position(lex);
    const char *start = lex->at + (*lex->at && strchr("%@!#", *lex->at));
    if (is_digit(*start) && start + strspn(start, "0123456789") == end_of_name(start)) {
        lex->at = start;
        return numbered(p, mentions, read_small_number(p), position);
    }
    const Span name = lex_name(lex);
    return (Named){mention_of(p, mentions, name.chars, name.length, position), name, position, 0};
}

Named next_unnamed(GraphParser *p, Mentions *mentions) {
    return numbered(p, mentions, mentions->next_number, lex_position(&p->lex));
}

// The name as the text has it there, with its sigil.
static Span written_at(GraphParser *p, Position position) {
    const char *start = p->lex.text + position, *quote = start + (*start != '"');
    const char *closing = *quote == '"' ? strchr(quote + 1, '"') : NULL;
    return (Span){start, (uint32_t)((closing ? closing + 1 : end_of_name(start + 1)) - start)};
}

void note_definition(GraphParser *p, Mentions *mentions, Named named) {
    if (named.mention->is_defined) {
        const Span name = written_at(p, named.position);
        parser_fail(p, named.position, "redefinition of '%.*s'", (int)name.length, name.chars);
    }
    named.mention->is_defined = true;
    if (!named.name.length) mentions->next_number = named.number + 1;
}

void check_defined(GraphParser *p, const Mentions *mentions) {
    for (uint32_t i = 0; i < mentions->mentions.count; i++) {
        const Mention *mention = mentions->mentions.items[i];
        if (mention->is_defined) continue;
        const Span name = written_at(p, mention->first_use);
        parser_fail(p, mention->first_use, "use of undefined %s '%.*s'", mentions == &p->types ? "type" : "value",
                    (int)name.length, name.chars);
    }
}

Mentions *locals_of(GraphParser *p, LLVMValueRef function) {
    Mention *mention = mention_of(p, &p->functions, &(uintptr_t){(uintptr_t)function}, sizeof(uintptr_t), 0);
    if (!mention->item) mention->item = ARENA_ZEROED(&p->arena, Mentions, 1);
    return mention->item;
}

uint32_t take_spelled(GraphParser *p, const Spellings *spellings) {
    const char *at = p->lex.at;
    const Span word = {at, (uint32_t)(end_of_name(at) - at)};
    for (uint32_t i = 0; at[word.length] != ':' && i < spellings->count; i++) {
        if (!spellings->words[i] || *spellings->words[i] != *at || !span_is(word, spellings->words[i])) continue;
        lex_move_to(&p->lex, at + word.length);
        return spellings->first + i;
    }
    return NOT_SPELLED;
}

uint32_t expect_spelled(GraphParser *p, const Spellings *spellings, const char *what) {
    const uint32_t number = take_spelled(p, spellings);
    if (number == NOT_SPELLED) lex_fail_expected(&p->lex, what);
    return number;
}

void expect_keyword(GraphParser *p, const char *word) {
    if (lex_take_text(&p->lex, word)) return;
    Text quoted = {.arena = &p->arena};
    text_format(&quoted, "'%s'", word);
    lex_fail_expected(&p->lex, quoted.chars.items);
}

uint32_t read_small_number(GraphParser *p) {
    const Position position = lex_position(&p->lex);
    const uint64_t number = lex_number(&p->lex);
    if (number >= UINT32_MAX) fail(p->arena.errors, ERROR_LIMIT, position, "this number is too large");
    return (uint32_t)number;
}

bool take_comma(GraphParser *p) {
    const char *comma = p->lex.at;
    if (lex_take(&p->lex, ',') && *p->lex.at != '!') return true;
    p->lex.at = comma;
    return false;
}
