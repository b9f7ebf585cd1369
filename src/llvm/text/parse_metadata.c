// Parses metadata. A numbered node is made where it is first mentioned, and filled in where it is defined.
#include "llvm/text/parser.h"
#include "llvm/text/printer.h"

// Keeps the text of a node such as `!DIFile(...)`, but for the metadata in it, which becomes its operands.
static void read_form(GraphParser *p, LLVMValueRef node) {
    Lexer *lex = &p->lex;
    Text form = {.arena = &p->arena};
    const char *start = lex->at;
    lex_move_to(lex, end_of_name(start));
    text_append(&form, start, (size_t)(end_of_name(start) - start));
    if (*lex->at != '(') lex_fail_expected(lex, "'('");
    for (const char *end = lex_end_of_group(lex); lex->at < end;) {
        start = lex->at;
        if (*start == '!') {
            append_operand(node, read_metadata(p));
            text_add(&form, OPERAND_MARK);
        } else if (*start == '"') {
            print_llvm_string(&form, lex_string(lex));
        } else {
            if (*start < ' ') lex_fail_expected(lex, "a field");
            lex_move_to(lex, start + 1);
            text_add_char(&form, *start);
            if (lex->at > start + 1 && lex->at < end) text_add_char(&form, ' ');
        }
    }
    set_node_form(node, metadata_string(p->context, (Span){form.chars.items, form.chars.count}));
}

static void read_node(GraphParser *p, LLVMValueRef node) {
    Lexer *lex = &p->lex;
    if (lex_take_text(lex, "distinct")) node->flags = FLAG_DISTINCT;
    lex_expect(lex, '!');
    if (!lex_take(lex, '{')) {
        read_form(p, node);
        return;
    }
    while (!lex_take(lex, '}')) {
        if (node->operand_count) lex_expect(lex, ',');
        append_operand(node, lex_take_word(lex, WORD_null) ? NULL : read_metadata(p));
    }
}

static LLVMValueRef numbered_node(GraphParser *p, Named named) {
    if (!named.mention->item) named.mention->item = node_create(p->context, KIND_NODE, &p->module->nodes);
    return named.mention->item;
}

static LLVMValueRef read_any_metadata(GraphParser *p) {
    Lexer *lex = &p->lex;
    if (*lex->at != '!' && !starts_with(lex->at, "distinct")) return read_typed_value(p);
    if (is_digit(lex->at[1])) return numbered_node(p, read_mention(p, &p->nodes));
    if (lex->at[1] == '"') {
        lex->at++;
        return metadata_string(p->context, lex_string(lex));
    }
    LLVMValueRef node = node_create(p->context, KIND_NODE, &p->module->nodes);
    read_node(p, node);
    return node;
}

LLVMValueRef read_metadata(GraphParser *p) {
    descend(p);
    LLVMValueRef metadata = read_any_metadata(p);
    ascend(p);
    return metadata;
}

static LLVMValueRef read_reference(GraphParser *p) {
    if (*p->lex.at != '!' || p->lex.at[1] == '"') lex_fail_expected(&p->lex, "a node of metadata");
    return read_metadata(p);
}

Annotation read_attachment(GraphParser *p) {
    const uint32_t kind = metadata_kind(p->context, lex_metadata_name(&p->lex));
    return (Annotation){kind, NULL, read_reference(p)};
}

void read_metadata_definition(GraphParser *p) {
    Lexer *lex = &p->lex;
    if (is_digit(lex->at[1])) {
        const Named named = read_mention(p, &p->nodes);
        note_definition(p, &p->nodes, named);
        lex_expect(lex, '=');
        read_node(p, numbered_node(p, named));
        return;
    }
    NamedMetadata *named = named_metadata(p->module, lex_metadata_name(lex), true);
    lex_expect(lex, '=');
    lex_expect(lex, '!');
    lex_expect(lex, '{');
    for (bool is_first = true; !lex_take(lex, '}'); is_first = false) {
        if (!is_first) lex_expect(lex, ',');
        LLVMValueRef node = read_reference(p);
        HEAP_PUSH(named->nodes, node);
    }
}
