// Parses types, and the definitions of named ones.
#include "llvm/text/parser.h"

enum { WIDEST_INTEGER = 1 << 23 };

typedef ARRAY(LLVMTypeRef) Types;

uint32_t read_address_space(GraphParser *p) {
    if (!lex_take_word(&p->lex, WORD_addrspace)) return 0;
    lex_expect(&p->lex, '(');
    const uint32_t space = read_small_number(p);
    lex_expect(&p->lex, ')');
    return space;
}

// From after the opening bracket. `is_variadic` is null unless they are a function's.
static Types read_fields(GraphParser *p, char closing, bool *is_variadic) {
    Types fields = {0};
    while (*p->lex.at != closing) {
        if (fields.count) lex_expect(&p->lex, ',');
        if (is_variadic && lex_take_text(&p->lex, "...")) {
            *is_variadic = true;
            break;
        }
        LLVMTypeRef field = read_type(p);
        ARRAY_PUSH(&p->arena, fields, field);
    }
    lex_expect(&p->lex, closing);
    return fields;
}

static bool starts_struct(const Lexer *lex) {
    return *lex->at == '{' || (*lex->at == '<' && *lex_skip_blanks(lex, lex->at + 1) == '{');
}

static LLVMTypeRef read_struct(GraphParser *p) {
    const bool is_packed = lex_take(&p->lex, '<');
    lex_expect(&p->lex, '{');
    const Types fields = read_fields(p, '}', NULL);
    if (is_packed) lex_expect(&p->lex, '>');
    return graph_struct(p->context, fields.items, fields.count, is_packed);
}

static LLVMTypeRef read_sequence(GraphParser *p) {
    Lexer *lex = &p->lex;
    const Position position = lex_position(lex);
    LLVMTypeKind kind = lex_take(lex, '[') ? LLVMArrayTypeKind : LLVMVectorTypeKind;
    if (kind == LLVMVectorTypeKind && lex_take(lex, '<') && lex_take_word(lex, WORD_vscale)) {
        kind = LLVMScalableVectorTypeKind;
        lex_expect(lex, 'x');
    }
    const uint64_t count = lex_number(lex);
    lex_expect(lex, 'x');
    LLVMTypeRef element = read_type(p);
    lex_expect(lex, kind == LLVMArrayTypeKind ? ']' : '>');
    if (kind == LLVMArrayTypeKind) return graph_sequence(kind, element, count);
    if (!count || (!number_bits(element) && element->kind != LLVMPointerTypeKind))
        parser_fail(p, position, "a vector needs one or more lanes of integers, floats or pointers");
    if (count > MAX_LANES)
        fail(p->arena.errors, ERROR_LIMIT, position, "a vector is past the limit of %d lanes", MAX_LANES);
    return graph_sequence(kind, element, count);
}

static LLVMTypeRef struct_for(GraphParser *p, Named named) {
    LLVMContextRef context = p->context;
    if (!named.mention->item && p->reuses_types)
        named.mention->item = named.name.length ? scope_find(&context->struct_names, named.name)
                                                : context->identified_types.items[named.number];
    if (!named.mention->item) named.mention->item = identified_struct(context, named.name);
    return named.mention->item;
}

static LLVMTypeRef read_type_without_suffix(GraphParser *p) {
    Lexer *lex = &p->lex;
    if (*lex->at == 'i' && is_digit(lex->at[1])) {
        const Position position = lex_position(lex);
        lex->at++;
        const uint32_t bits = read_small_number(p);
        if (!bits || bits > WIDEST_INTEGER) parser_fail(p, position, "an integer cannot have %u bits", bits);
        return graph_integer(p->context, bits);
    }
    if (starts_struct(lex)) return read_struct(p);
    if (*lex->at == '<' || *lex->at == '[') return read_sequence(p);
    if (*lex->at == '%') return struct_for(p, read_mention(p, &p->types));
    const LLVMTypeKind kind = (LLVMTypeKind)expect_spelled(p, &type_spellings, "a type");
    return kind == LLVMPointerTypeKind ? graph_pointer(p->context, NULL, read_address_space(p))
                                       : simple_type(p->context, kind);
}

LLVMTypeRef read_type(GraphParser *p) {
    Lexer *lex = &p->lex;
    const uint32_t depth = p->depth;
    descend(p);
    LLVMTypeRef type = read_type_without_suffix(p);
    while (*lex->at == '*' || *lex->at == '(' || (*lex->at == 'a' && lex_peek_word(lex) == WORD_addrspace)) {
        descend(p);
        if (lex_take(lex, '(')) {
            bool is_variadic = false;
            const Types parameters = read_fields(p, ')', &is_variadic);
            type = graph_function_type(type, parameters.items, parameters.count, is_variadic);
        } else {
            type = graph_pointer(p->context, type, read_address_space(p));
            lex_expect(lex, '*');
        }
    }
    p->depth = depth;
    return type;
}

void read_type_definition(GraphParser *p) {
    Lexer *lex = &p->lex;
    const Named named = read_mention(p, &p->types);
    note_definition(p, &p->types, named);
    lex_expect(lex, '=');
    lex_expect_word(lex, WORD_type);
    if (lex_take_word(lex, WORD_opaque)) {
        (void)struct_for(p, named);
    } else if (starts_struct(lex)) {
        LLVMTypeRef type = struct_for(p, named), body = read_struct(p);
        set_struct_body(type, body->fields, (uint32_t)body->count, body->is_packed);
    } else {
        LLVMTypeRef type = read_type(p);
        if (named.mention->item)
            parser_fail(p, named.position, "this type is used before this, so it must be a struct");
        named.mention->item = type;
    }
}
