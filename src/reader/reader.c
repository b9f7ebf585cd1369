// Reads a module: its header, then each definition and declaration in turn.
#include "reader/reader.h"

#include "reader/parser.h"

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

// Returns false for an architecture that riffle does not know.
static bool find_isa(Span triple, Isa *isa) {
    static const struct {
        const char *prefix;
        Isa isa;
    } prefixes[] = {{"x86_64", ISA_X86_64}, {"amd64", ISA_X86_64}, {"aarch64", ISA_AARCH64}, {"arm64", ISA_AARCH64},
                    {"arm", ISA_ARMV7},     {"thumb", ISA_ARMV7},  {"powerpc64", ISA_POWER}, {"ppc64", ISA_POWER}};
    for (uint32_t i = 0; i < COUNT_OF(prefixes); i++) {
        const size_t length = strlen(prefixes[i].prefix);
        if (triple.length < length || memcmp(triple.chars, prefixes[i].prefix, length) != 0) continue;
        *isa = prefixes[i].isa;
        return true;
    }
    return false;
}

// On these a `va_list` is a plain pointer, where Linux has a struct.
static bool system_has_own_va_list(const Parser *p, Span triple) {
    static const struct {
        char name[8];
        Isa isa;
    } systems[] = {{"windows", ISA_X86_64}, {"win32", ISA_X86_64},  {"mingw", ISA_X86_64},
                   {"cygwin", ISA_X86_64},  {"uefi", ISA_X86_64},   {"windows", ISA_AARCH64},
                   {"mingw", ISA_AARCH64},  {"apple", ISA_AARCH64}, {"darwin", ISA_AARCH64}};
    const char *text = arena_copy(p->scratch, triple.chars, triple.length);
    for (uint32_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i].isa == p->l.isa && strstr(text, systems[i].name)) return true;
    return false;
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
        p->knows_home = find_isa(value, &p->home);
        p->is_foreign = p->knows_home ? p->home != p->l.isa : value.length != 0;
        p->has_foreign_va_list = p->is_foreign || system_has_own_va_list(p, value);
    } else if (value.length) {
        p->data_layout = arena_copy(p->arena, value.chars, value.length);
        p->data_layout_position = p->l.position;
    }
}

static void end_header(Parser *p) {
    if (p->data_layout) apply_data_layout(p->l.module, p->data_layout, p->is_foreign, p->data_layout_position);
    p->l.types.layout = p->l.module->layout;
    p->data_layout = NULL;
}

static void parse_source_name(Parser *p) {
    lex_expect(&p->lex, '=');
    const Span name = lex_string(&p->lex);
    p->l.module->source_name = arena_copy(p->arena, name.chars, name.length);
}

static void parse_comdat(Parser *p) {
    lex_expect(&p->lex, '$');
    (void)lex_name(&p->lex);
    lex_expect(&p->lex, '=');
    lex_expect_word(&p->lex, WORD_comdat);
    if (!lex_take_text(&p->lex, "any")) lex_fail(&p->lex, ERROR_UNSUPPORTED, "only 'comdat any' is supported");
}

static void parse_module_assembly(Parser *p) {
    lex_expect_word(&p->lex, WORD_asm);
    const Span code = lex_string(&p->lex);
    // libstdc++'s <iostream> has this line. It only makes older libraries fail to link.
    if (code.length && !span_is(code, ".globl _ZSt21ios_base_library_initv"))
        lowering_fail(&p->l, ERROR_UNSUPPORTED, "'module asm' is not supported");
}

// An entry of the summary that -flto adds, such as `^2 = blockcount: 0`.
static void skip_summary_entry(Lexer *lex) {
    lex_expect(lex, '^');
    (void)lex_number(lex);
    lex_expect(lex, '=');
    (void)lex_name(lex);
    lex_expect(lex, ':');
    lex_skip_token(lex);
}

static void parse_entity(Parser *p) {
    Lexer *lex = &p->lex;
    switch (*lex->at) {
    case '!': parse_metadata_definition(p); return;
    case '@': parse_variable_or_alias(p); return;
    case '%': parse_type_definition(p); return;
    case '$': parse_comdat(p); return;
    case '^': skip_summary_entry(lex); return;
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
        skip_use_list_order(p);
    else
        lex_fail_expected(lex, "a definition or a declaration");
}

void read_module(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch) {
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
    follow_metadata_uses(p);
    check_globals(p);
    apply_attributes(p);
    apply_branch_weights(p);
    apply_register_names(p);
    check_data_size(p);
    complete_calls(p);
    if (p->has_foreign_va_list) refuse_va_lists(p);
    if (p->is_foreign) adapt_foreign_calls(p);
    arena_reset(scratch);
}
