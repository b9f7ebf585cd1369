// Parses a module's text into the graph, and reports a fault as LLVM does, under its line.
#include "api/context.h"
#include "api/floats.h"
#include "bitcode/bitcode.h"
#include "llvm/text/parser.h"

#include <stdlib.h>

static void read_setting(GraphParser *p, ModuleText which) {
    lex_expect(&p->lex, '=');
    set_module_text(p->module, which, lex_string(&p->lex));
}

static void read_comdat(GraphParser *p) {
    LLVMComdatRef comdat = read_comdat_name(p);
    lex_expect(&p->lex, '=');
    lex_expect_word(&p->lex, WORD_comdat);
    comdat->selection = (LLVMComdatSelectionKind)expect_spelled(p, &selection_spellings, "a kind such as 'any'");
}

static void read_entity(GraphParser *p, Text *assembly) {
    Lexer *lex = &p->lex;
    switch (*lex->at) {
    case '!': read_metadata_definition(p); return;
    case '@': read_variable_or_alias(p); return;
    case '%': read_type_definition(p); return;
    case '$': read_comdat(p); return;
    case '^': lex_skip_summary_entry(lex); return;
    default: break;
    }
    const Word word = lex_peek_word(lex);
    if (lex_take_word(lex, WORD_define) || lex_take_word(lex, WORD_declare)) {
        read_function(p, word == WORD_define);
    } else if (lex_take_word(lex, WORD_attributes)) {
        read_attribute_group(p);
    } else if (lex_take_word(lex, WORD_source_filename)) {
        read_setting(p, TEXT_SOURCE_NAME);
    } else if (lex_take_word(lex, WORD_target)) {
        const bool is_triple = lex_take_word(lex, WORD_triple);
        if (!is_triple) lex_expect_word(lex, WORD_datalayout);
        read_setting(p, is_triple ? TEXT_TRIPLE : TEXT_DATA_LAYOUT);
    } else if (lex_take_word(lex, WORD_module)) {
        lex_expect_word(lex, WORD_asm);
        const Span line = lex_string(lex);
        text_format(assembly, "%.*s\n", (int)line.length, line.chars);
    } else if (word == WORD_uselistorder || word == WORD_uselistorder_bb) {
        lex_skip_use_list_order(lex);
    } else {
        lex_fail_expected(lex, "a definition or a declaration");
    }
}

static void declare_intrinsics(GraphParser *p) {
    for (uint32_t i = 0; i < p->intrinsic_uses.count; i++) {
        const IntrinsicUse use = p->intrinsic_uses.items[i];
        if (use.callee->subject) continue;
        LLVMTypeRef any = graph_function_type(simple_type(p->context, LLVMVoidTypeKind), NULL, 0, false);
        global_define(use.callee, KIND_FUNCTION, use.type ? use.type : any, 0);
        const Span name = name_of(use.callee);
        p->globals.mentions.items[interner_find(&p->globals.keys, name.chars, name.length)]->is_defined = true;
    }
}

static void read_all(GraphParser *p, Source source) {
    Text assembly = {.arena = &p->arena};
    if (is_bitcode(source))
        fail(p->arena.errors, ERROR_UNSUPPORTED, NO_POSITION, "libriffle-llvm reads text, not bitcode");
    lexer_init(&p->lex, source, &p->arena);
    while (p->lex.at < p->lex.end) read_entity(p, &assembly);
    declare_intrinsics(p);
    check_defined(p, &p->types);
    check_defined(p, &p->globals);
    check_defined(p, &p->nodes);
    for (uint32_t i = 0; i < p->functions.mentions.count; i++) check_defined(p, p->functions.mentions.items[i]->item);
    apply_attribute_groups(p);
    set_module_text(p->module, TEXT_ASSEMBLY, (Span){assembly.chars.items, assembly.chars.count});
}

static bool try_read_all(GraphParser *p, Source source) {
    if (setjmp(p->arena.errors->escape)) return false;
    read_all(p, source);
    return true;
}

// The module does not hold those that were never defined.
static void erase_stand_ins(const Mentions *mentions, void (*erase)(LLVMValueRef)) {
    for (uint32_t i = 0; mentions && i < mentions->mentions.count; i++) {
        const Mention *mention = mentions->mentions.items[i];
        if (mention->item && !mention->is_defined) erase(mention->item);
    }
}

static char *describe_fault(const char *name, Source source, const Errors *errors) {
    riffle_diagnostic place = {0};
    char *line = locate_in_source(&place, source, errors->position);
    char *message = place.line ? heap_format("%s:%u:%u: error: %s\n%s\n%*s\n", name, place.line, place.column,
                                             errors->message, place.source_line, (int)place.column, "^")
                               : heap_format("%s: error: %s\n", name, errors->message);
    free(line);
    return message;
}

LLVMModuleRef parse_graph(LLVMContextRef context, const char *name, const char *text, size_t size, bool reuses_types,
                          char **message) {
    if (size > MAX_SOURCE_BYTES) {
        *message = heap_format("%s: error: the text has %zu bytes; the limit is %d\n", name, size, MAX_SOURCE_BYTES);
        return NULL;
    }
    char *padded = heap_resize(heap_copy(text, size), size + SOURCE_PADDING);
    memset(padded + size, 0, SOURCE_PADDING);
    const Source source = {padded, (uint32_t)size};
    Errors errors = {0};
    GraphParser p = {.arena.errors = &errors, .context = context, .reuses_types = reuses_types};
    p.literal_types.arena = &p.arena;
    p.module = graph_module_create(context, span_of(name));
    const fenv_t floats = use_default_floats();
    if (!try_read_all(&p, source)) {
        *message = describe_fault(name, source, &errors);
        for (uint32_t i = 0; i < p.functions.mentions.count; i++)
            erase_stand_ins(p.functions.mentions.items[i]->item, erase_member);
        erase_stand_ins(&p.globals, erase_global);
        graph_module_free(p.module);
        p.module = NULL;
    }
    restore_floats(&floats);
    arena_free(&p.arena);
    free(padded);
    return p.module;
}
