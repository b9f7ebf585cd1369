// Parses the headers of functions, and variables and aliases.
#include "llvm/text/parser.h"

#include <stdlib.h>

// What stands before a global's type.
typedef struct {
    uint32_t linkage, visibility, storage, unnamed_address; // each may be NOT_SPELLED
    LLVMThreadLocalMode thread_local_mode;
    uint32_t flags, address_space;
} Qualifiers;

static Qualifiers read_qualifiers(GraphParser *p) {
    Lexer *lex = &p->lex;
    Qualifiers read = {.linkage = take_spelled(p, &linkage_spellings)};
    if (!lex_take_word(lex, WORD_dso_preemptable) && lex_take_word(lex, WORD_dso_local)) read.flags = FLAG_DSO_LOCAL;
    read.visibility = take_spelled(p, &visibility_spellings);
    read.storage = take_spelled(p, &storage_spellings);
    if (lex_take_word(lex, WORD_thread_local)) read.thread_local_mode = LLVMGeneralDynamicTLSModel;
    if (read.thread_local_mode && lex_take(lex, '(')) {
        read.thread_local_mode =
            (LLVMThreadLocalMode)expect_spelled(p, &thread_local_spellings, "a model such as 'localexec'");
        lex_expect(lex, ')');
    }
    read.unnamed_address = take_spelled(p, &unnamed_address_spellings);
    read.address_space = read_address_space(p);
    if (lex_take_word(lex, WORD_externally_initialized)) read.flags |= FLAG_EXTERNALLY_INITIALIZED;
    return read;
}

static uint32_t or_default(uint32_t number) { return number == NOT_SPELLED ? 0 : number; }

static LLVMValueRef define(GraphParser *p, Named named, GraphKind kind, LLVMTypeRef type,
                           const Qualifiers *qualifiers) {
    note_definition(p, &p->globals, named);
    if (!named.mention->item)
        named.mention->item = global_create(p->module, named.name, graph_pointer(p->context, NULL, 0));
    LLVMValueRef value = named.mention->item;
    GraphGlobal *global = as_global(value);
    global_define(value, kind, type, qualifiers->address_space);
    value->flags = qualifiers->flags;
    global->linkage = (LLVMLinkage)or_default(qualifiers->linkage);
    global->visibility = (LLVMVisibility)or_default(qualifiers->visibility);
    global->storage = (LLVMDLLStorageClass)or_default(qualifiers->storage);
    global->unnamed_address = (LLVMUnnamedAddr)or_default(qualifiers->unnamed_address);
    global->thread_local_mode = qualifiers->thread_local_mode;
    return value;
}

static LLVMComdatRef comdat_named(const GraphParser *p, Span name) {
    return table_intern(&p->module->comdats, key_of_text(name.chars, name.length), sizeof(struct LLVMComdat));
}

LLVMComdatRef read_comdat_name(GraphParser *p) {
    lex_expect(&p->lex, '$');
    return comdat_named(p, lex_name(&p->lex));
}

// Reads one of the clauses that functions and variables share; returns false if none is next.
static bool read_placement(GraphParser *p, LLVMValueRef value) {
    Lexer *lex = &p->lex;
    GraphGlobal *global = as_global(value);
    const Position position = lex_position(lex);
    if (lex_take_word(lex, WORD_section)) {
        const Span name = lex_string(lex);
        if (memchr(name.chars, '\0', name.length)) parser_fail(p, position, "a name cannot hold a zero byte");
        free(global->section);
        global->section = heap_copy(name.chars, name.length);
    } else if (lex_take_word(lex, WORD_comdat)) {
        const bool has_name = lex_take(lex, '(');
        global->comdat = has_name ? read_comdat_name(p) : comdat_named(p, name_of(value));
        if (has_name) lex_expect(lex, ')');
    } else if (lex_take_word(lex, WORD_align)) {
        global->member.alignment = read_small_number(p);
    } else if (lex_take_word(lex, WORD_partition) || lex_take_word(lex, WORD_code_model)) {
        const Span property = span_of(word_infos[lex->word].spelling);
        check_global_property(property, lex_string(lex), position, p->arena.errors);
    } else {
        return false;
    }
    return true;
}

static void read_attachments(GraphParser *p, ParsedAttributes *into) {
    while (*p->lex.at == '!') {
        const Annotation attachment = read_attachment(p);
        ARRAY_PUSH(&p->arena, into->annotations, attachment);
    }
}

// Where each parameter's name stands, or null, is left in `names`.
typedef ARRAY(const char *) Places;

static LLVMTypeRef read_parameters(GraphParser *p, LLVMTypeRef result, ParsedAttributes *attributes, Places *names) {
    Lexer *lex = &p->lex;
    ARRAY(LLVMTypeRef) types = {0};
    bool is_variadic = false;
    lex_expect(lex, '(');
    while (*lex->at != ')') {
        if (types.count) lex_expect(lex, ',');
        is_variadic = lex_take_text(lex, "...");
        if (is_variadic) break;
        const Position position = lex_position(lex);
        LLVMTypeRef type = read_type(p);
        if (type->kind == LLVMVoidTypeKind) parser_fail(p, position, "only a function's result can be 'void'");
        read_attributes(p, attributes, FIRST_PARAMETER_PLACE + types.count);
        ARRAY_PUSH(&p->arena, types, type);
        ARRAY_PUSH(&p->arena, *names, *lex->at == '%' ? lex->at : NULL);
        if (*lex->at == '%') (void)lex_name(lex);
    }
    lex_expect(lex, ')');
    return graph_function_type(result, types.items, types.count, is_variadic);
}

static void read_definition(GraphParser *p, LLVMValueRef function, const Places *names) {
    const char *body = p->lex.at;
    p->locals = locals_of(p, function);
    for (uint32_t i = 0; i < names->count; i++) {
        p->lex.at = names->items[i] ? names->items[i] : body;
        define_graph_local(p, names->items[i] ? read_mention(p, p->locals) : next_unnamed(p, p->locals),
                           &as_global(function)->parameters[i].value);
    }
    p->lex.at = body;
    read_body(p, function);
    p->locals = NULL;
}

void read_function(GraphParser *p, bool is_definition) {
    Lexer *lex = &p->lex;
    ParsedAttributes attributes = {0};
    Places names = {0};
    read_attachments(p, &attributes);
    Qualifiers qualifiers = read_qualifiers(p);
    const uint32_t convention = read_convention(p);
    read_attributes(p, &attributes, RESULT_PLACE);
    LLVMTypeRef result = read_type(p);
    if (*lex->at != '@') lex_fail_expected(lex, "a name such as '@f'");
    const Named named = read_mention(p, &p->globals);
    LLVMTypeRef type = read_parameters(p, result, &attributes, &names);
    qualifiers.unnamed_address = take_spelled(p, &unnamed_address_spellings);
    qualifiers.address_space = read_address_space(p);
    LLVMValueRef function = define(p, named, KIND_FUNCTION, type, &qualifiers);
    as_member(function)->convention = (uint16_t)convention;
    do read_attributes(p, &attributes, FUNCTION_PLACE);
    while (read_placement(p, function));
    if (word_class(lex_peek_word(lex)) == WORD_IS_REFUSED) lex_refuse_word(lex, lex_peek_word(lex));
    if (lex_take_word(lex, WORD_personality)) set_use(&function->operands[0], read_typed_value(p));
    if (is_definition) read_attachments(p, &attributes);
    apply_parsed_attributes(p, function, &attributes);
    if (is_definition) read_definition(p, function, &names);
}

static void read_variable_clauses(GraphParser *p, LLVMValueRef variable) {
    Lexer *lex = &p->lex;
    while (lex_take(lex, ',')) {
        if (*lex->at == '!')
            annotate(variable, read_attachment(p));
        else if (!read_placement(p, variable) && !lex_take_word(lex, WORD_no_sanitize_address) &&
                 !lex_take_word(lex, WORD_no_sanitize_hwaddress) && !lex_take_word(lex, WORD_sanitize_address_dyninit))
            lex_fail_expected(lex, "'align', 'section', 'comdat' or metadata");
    }
    ParsedAttributes attributes = {0};
    read_attributes(p, &attributes, FUNCTION_PLACE);
    apply_parsed_attributes(p, variable, &attributes);
}

void read_variable_or_alias(GraphParser *p) {
    Lexer *lex = &p->lex;
    const Named named = read_mention(p, &p->globals);
    lex_expect(lex, '=');
    Qualifiers qualifiers = read_qualifiers(p);
    const Word word = lex_peek_word(lex);
    if (word != WORD_global && word != WORD_constant && word != WORD_alias && word != WORD_ifunc)
        lex_fail_expected(lex, "'global', 'constant' or 'alias'");
    lex_skip_word(lex);
    if (word == WORD_constant) qualifiers.flags |= FLAG_CONSTANT;
    const GraphKind kind = word == WORD_alias ? KIND_ALIAS : word == WORD_ifunc ? KIND_IFUNC : KIND_VARIABLE;
    LLVMValueRef global = define(p, named, kind, read_type(p), &qualifiers);
    if (kind != KIND_VARIABLE) {
        lex_expect(lex, ',');
        set_use(&global->operands[0], peek_opcode(p) ? read_expression(p) : read_constant(p, read_type(p)));
    } else if (qualifiers.linkage != LLVMExternalLinkage && qualifiers.linkage != LLVMExternalWeakLinkage) {
        set_use(&global->operands[0], read_constant(p, global->subject));
    }
    read_variable_clauses(p, global);
}
