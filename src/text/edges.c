// Parses the instructions of exceptions, `callbr`, `indirectbr`, and the addresses of blocks.
#include "text/operands.h"

static void expect_text(Parser *p, const char *word, const char *quoted) {
    if (!lex_take_text(&p->lex, word)) lex_fail_expected(&p->lex, quoted);
}

LlvmValue parse_invoke(Parser *p) {
    const Position position = p->l.position;
    const Ref first = p->l.b.fn->nodes.count;
    const LlvmValue result = parse_call(p, WORD_invoke);
    expect_text(p, "to", "'to'");
    const BlockId normal = parse_label(p);
    lex_expect_word(&p->lex, WORD_unwind);
    const BlockId unwind = parse_label(p);
    p->l.position = position;
    llvm_invoke(&p->l, first, normal, unwind);
    return result;
}

LlvmValue parse_call_branch(Parser *p) {
    const Position position = p->l.position;
    const LlvmValue result = parse_call(p, WORD_callbr);
    expect_text(p, "to", "'to'");
    const BlockId normal = parse_label(p);
    lex_expect(&p->lex, '[');
    IndexArray labels = {0};
    while (!lex_take(&p->lex, ']')) {
        if (labels.count) lex_expect(&p->lex, ',');
        const BlockId label = parse_label(p);
        ARRAY_PUSH(p->scratch, labels, label);
    }
    p->l.position = position;
    llvm_call_branch(&p->l, normal, labels.items, labels.count);
    return result;
}

LlvmValue parse_landing_pad(Parser *p) {
    const LlvmType type = parse_type(p);
    const bool is_cleanup = lex_take_text(&p->lex, "cleanup");
    ARRAY(Clause) clauses = {0};
    for (;;) {
        const bool is_filter = lex_take_text(&p->lex, "filter");
        if (!is_filter && !lex_take_text(&p->lex, "catch")) break;
        const Clause clause = {parse_typed_constant(p), is_filter};
        count_value(p, clause.value.type);
        ARRAY_PUSH(p->scratch, clauses, clause);
    }
    return llvm_landing_pad(&p->l, type, clauses.items, clauses.count, is_cleanup);
}

// The cursor is at the name of a block. `%1` and `%"1"` are two.
static SymbolId parse_label_of(Parser *p, SymbolId function) {
    if (*p->lex.at != '%') lex_fail_expected(&p->lex, "the name of a block");
    parser_blame_here(p);
    Text key = {.arena = p->scratch};
    text_add_char(&key, is_digit(p->lex.at[1]) ? '#' : '%');
    const Span name = lex_name(&p->lex);
    text_append(&key, name.chars, name.length);
    return llvm_label(&p->l, function, (Span){key.chars.items, key.chars.count});
}

LlvmValue parse_block_address(Parser *p) {
    lex_skip_word(&p->lex);
    lex_expect(&p->lex, '(');
    const SymbolId function = parse_symbol(p);
    lex_expect(&p->lex, ',');
    const SymbolId label = parse_label_of(p, function);
    lex_expect(&p->lex, ')');
    return llvm_symbol_address(&p->l, label);
}

// Reads the block's name from where it stands, and leaves the cursor where it is.
static void place_label(Parser *p, SymbolId label, Position name) {
    const char *cursor = p->lex.at;
    p->lex.at = p->lex.text + name;
    p->l.position = name;
    llvm_place_label(&p->l, label, parse_forward_local(p, p->l.label).ref);
    p->lex.at = cursor;
}

void parse_indirect_branch(Parser *p) {
    const Position position = p->l.position;
    const LlvmValue address = parse_typed_value(p);
    lex_expect(&p->lex, ',');
    lex_expect(&p->lex, '[');
    IndexArray labels = {0};
    while (!lex_take(&p->lex, ']')) {
        if (labels.count) lex_expect(&p->lex, ',');
        expect_text(p, "label", "'label'");
        const Position name = lex_position(&p->lex);
        const SymbolId label = parse_label_of(p, p->l.b.fn->symbol);
        place_label(p, label, name);
        ARRAY_PUSH(p->scratch, labels, label);
    }
    p->l.position = position;
    llvm_indirect_branch(&p->l, address, labels.items, labels.count);
}

void place_remaining_labels(Parser *p) {
    const IndexArray labels = symbol_at(p->l.module, p->l.b.fn->symbol)->labels;
    for (uint32_t i = 0; i < labels.count; i++) {
        const Symbol *label = symbol_at(p->l.module, labels.items[i]);
        if (!label->is_defined) place_label(p, labels.items[i], label->position);
    }
}
