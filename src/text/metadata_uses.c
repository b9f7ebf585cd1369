// Reads the metadata that globals and named metadata refer to. A node may be defined after its use, so the uses are
// noted, and followed once the whole text is read. Few modules have any.
#include "text/parser.h"

void parse_global_attachment(Parser *p, SymbolId symbol, bool is_definition) {
    const Position position = lex_position(&p->lex);
    const Attachment kind = accept_attachment(lex_metadata_name(&p->lex), is_definition, position, p->l.errors);
    if (kind == ATTACHMENT_TYPE_HASH || kind == ATTACHMENT_ASSOCIATE)
        ARRAY_PUSH(p->arena, p->metadata_uses, (MetadataUse){lex_position(&p->lex), symbol, kind, NOTE_COUNT});
    lex_skip_metadata(&p->lex);
}

// The position of each node in `p->node_places`, by its number.
typedef struct {
    Interner numbers;
    IndexArray positions;
} NodeIndex;

// Steps over `!7` or `!{...}`, and returns where that ends. Leaves the cursor on the node's first operand.
static const char *enter_node(Parser *p, const NodeIndex *index) {
    Lexer *lex = &p->lex;
    const char *start = lex->at;
    lex_skip_metadata(lex);
    const char *end = lex->at;
    lex->at = start;
    if (is_digit(start[1])) {
        lex->at++;
        const uint32_t number = (uint32_t)lex_number(lex);
        const uint32_t entry = interner_find(&index->numbers, &number, sizeof number);
        lex->at = entry == NOT_INTERNED ? start : lex->text + index->positions.items[entry];
    }
    if (!lex_take_exactly(lex, "!{")) lex_fail(lex, ERROR_INVALID, "this metadata must be defined as a list");
    return end;
}

static void read_type_hash(Parser *p, SymbolId function) {
    Lexer *lex = &p->lex;
    uint32_t hash[2];
    for (uint32_t i = 0; i < COUNT_OF(hash); i++) {
        if ((i && !lex_take(lex, ',')) || !lex_take_text(lex, "i32"))
            lex_fail(lex, ERROR_UNSUPPORTED, "'func_sanitize' is supported only as two 'i32' numbers");
        const bool is_negative = lex_take(lex, '-');
        hash[i] = (uint32_t)(is_negative ? 0 - lex_number(lex) : lex_number(lex));
    }
    llvm_set_type_hash(&p->l, function, hash);
}

// The optimizer leaves null, or nothing, where the associate has gone.
static void read_associate(Parser *p, SymbolId id) {
    Lexer *lex = &p->lex;
    if (*lex->at == '}' || lex_peek_word(lex) == WORD_null) return;
    (void)parse_type(p);
    const Word word = lex_peek_word(lex);
    if (word == WORD_null || word == WORD_undef || word == WORD_poison) return;
    llvm_set_associate(&p->l, id, parse_symbol(p));
}

// Each operand is a node of strings.
static void read_note(Parser *p, const NodeIndex *index, LinkerNote kind) {
    Lexer *lex = &p->lex;
    for (bool is_first = true; !lex_take(lex, '}'); is_first = false) {
        if (!is_first) lex_expect(lex, ',');
        const char *after = enter_node(p, index);
        for (bool is_first_string = true; !lex_take(lex, '}'); is_first_string = false) {
            if (!is_first_string) lex_expect(lex, ',');
            lex_expect(lex, '!');
            const Span string = lex_string(lex);
            parser_blame_here(p);
            llvm_add_to_note(&p->l, kind, string);
        }
        lex->at = after;
    }
}

void follow_metadata_uses(Parser *p) {
    if (!p->metadata_uses.count) return;
    NodeIndex index = {0};
    for (uint32_t i = 0; i < p->node_places.count; i++) {
        const NodePlace place = p->node_places.items[i];
        if (intern(&index.numbers, p->scratch, &place.number, sizeof place.number) == index.positions.count)
            ARRAY_PUSH(p->scratch, index.positions, place.position);
    }
    for (uint32_t i = 0; i < p->metadata_uses.count; i++) {
        const MetadataUse use = p->metadata_uses.items[i];
        p->lex.at = p->lex.text + use.position;
        (void)enter_node(p, &index);
        if (use.note != NOTE_COUNT)
            read_note(p, &index, use.note);
        else if (!llvm_heeds_attachment(&p->l, use.symbol, use.attachment))
            continue;
        else if (use.attachment == ATTACHMENT_TYPE_HASH)
            read_type_hash(p, use.symbol);
        else
            read_associate(p, use.symbol);
    }
}
