// Reads a module: its header, then each definition and declaration in turn.
#include "text/reader.h"

#include "text/parser.h"

SourceTriple read_triple(Source source, Arena *arena) {
    // LLVM wants the triple before every definition, so only the header is searched.
    Lexer lex = {.text = source.text, .end = source.text + source.size, .scratch = arena};
    lex_move_to(&lex, lex_start_of_text(source, arena->errors));
    SourceTriple found = {NULL, NO_POSITION};
    while (lex_take_text(&lex, "target") || lex_take_text(&lex, "source_filename")) {
        const bool is_triple = lex_take_text(&lex, "triple");
        (void)lex_take_text(&lex, "datalayout");
        if (!lex_take(&lex, '=')) break;
        const Position position = lex_position(&lex);
        const Span value = lex_string(&lex);
        if (is_triple && value.length) found = (SourceTriple){arena_copy(arena, value.chars, value.length), position};
    }
    return found;
}

static void parse_target(Parser *p, bool is_in_header) {
    const bool is_triple = lex_take_word(&p->lex, WORD_triple);
    if (!is_triple && !lex_take_word(&p->lex, WORD_datalayout)) lex_fail_expected(&p->lex, "'triple' or 'datalayout'");
    if (!is_in_header)
        lowering_fail(&p->l, ERROR_INVALID, "'target' must come before all definitions and declarations");
    lex_expect(&p->lex, '=');
    parser_blame_here(p);
    const Span value = lex_string(&p->lex);
    if (is_triple) {
        llvm_set_triple(&p->l, value, p->stated);
    } else if (value.length) {
        p->data_layout = arena_copy(p->arena, value.chars, value.length);
        p->data_layout_position = p->l.position;
    }
}

static void end_header(Parser *p) {
    if (p->data_layout) llvm_set_data_layout(&p->l, p->data_layout, p->data_layout_position);
    p->data_layout = NULL;
}

static void parse_source_name(Parser *p) {
    lex_expect(&p->lex, '=');
    llvm_set_source_name(&p->l, lex_string(&p->lex));
}

static void parse_comdat(Parser *p) {
    static const char kinds[][16] = {"any", "exactmatch", "largest", "nodeduplicate", "samesize"};
    lex_expect(&p->lex, '$');
    const Span name = lex_name(&p->lex);
    lex_expect(&p->lex, '=');
    lex_expect_word(&p->lex, WORD_comdat);
    const Position position = lex_position(&p->lex);
    uint32_t kind = 0;
    while (kind < COUNT_OF(kinds) && !lex_take_text(&p->lex, kinds[kind])) kind++;
    if (kind == COUNT_OF(kinds)) {
        if (!lex_take_text(&p->lex, "noduplicates")) lex_fail_expected(&p->lex, "a kind of comdat, such as 'any'");
        kind = COMDAT_NO_DEDUPLICATE; // up to LLVM 12
    }
    llvm_define_comdat(&p->l, name, (ComdatKind)kind, position);
}

static void parse_module_assembly(Parser *p) {
    lex_expect_word(&p->lex, WORD_asm);
    llvm_add_module_assembly(&p->l, lex_string(&p->lex));
}

static void parse_entity(Parser *p) {
    Lexer *lex = &p->lex;
    switch (*lex->at) {
    case '!': parse_metadata_definition(p); return;
    case '@': parse_variable_or_alias(p); return;
    case '%': parse_type_definition(p); return;
    case '$': parse_comdat(p); return;
    case '^': lex_skip_summary_entry(lex); return;
    default: break;
    }
    if (lex_take_word(lex, WORD_define))
        parse_function(p, true);
    else if (lex_take_word(lex, WORD_declare))
        parse_function(p, false);
    else if (lex_take_word(lex, WORD_attributes))
        parse_attribute_group(p);
    else if (lex_take_word(lex, WORD_module))
        parse_module_assembly(p);
    else if (lex_take_word(lex, WORD_uselistorder) || lex_take_word(lex, WORD_uselistorder_bb))
        lex_skip_use_list_order(lex);
    else
        lex_fail_expected(lex, "a definition or a declaration");
}

Lowering *read_module(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch) {
    Parser parser = {.arena = module->arena, .scratch = scratch, .spare_numbers = source.size / 8}, *p = &parser;
    p->stated = stated;
    lexer_init(&p->lex, source, scratch);
    lowering_init(&p->l, module, isa, scratch);
    for (bool is_in_header = true; p->lex.at < p->lex.end;) {
        parser_blame_here(p);
        if (lex_take_word(&p->lex, WORD_target)) {
            parse_target(p, is_in_header);
        } else if (lex_take_word(&p->lex, WORD_source_filename)) {
            parse_source_name(p);
        } else {
            if (is_in_header) end_header(p);
            is_in_header = false;
            parse_entity(p);
        }
        if (scratch->chunks) arena_reset(scratch);
    }
    end_header(p);
    p->l.reached = source.size;
    follow_metadata_uses(p);
    apply_branch_weights(p);
    apply_register_names(p);
    if (p->l.is_foreign && (strstr(source.text, "clang version ") || strstr(source.text, "!llvm.ident")))
        llvm_note_producer(&p->l, source.text);
    llvm_finish_module(&p->l);
    return arena_copy(p->arena, &p->l, sizeof p->l);
}
