// Parses types. Every typed pointer becomes `ptr`. Types nest, so what needs much stack is kept out of line.
#include "text/operands.h"

// A type that has no values, named by its text from `start` to the cursor.
static LlvmType type_named_by_text(Parser *p, CompositeKind kind, const char *start) {
    const char *end = p->lex.at;
    while (char_is(end[-1], CHAR_BLANK)) end--;
    return named_type(&p->l.types, kind, start, (size_t)(end - start));
}

static LlvmType parse_integer_type(Parser *p) {
    const char *start = p->lex.at, *at = start + 1;
    uint32_t bits = 0;
    for (; is_digit(*at); at++) bits = min_u32(bits * 10 + (uint32_t)(*at - '0'), MAX_INTEGER_BITS + 1);
    if (!bits) lex_fail_expected(&p->lex, "a type");
    lex_move_to(&p->lex, at);
    return bits <= MAX_INTEGER_BITS ? integer_type(bits) : type_named_by_text(p, COMPOSITE_TOO_LARGE, start);
}

static void expect_times(Lexer *lex) {
    if (!lex_take(lex, 'x')) lex_fail_expected(lex, "'x'");
}

static LlvmType parse_member(Parser *p) {
    const Position position = lex_position(&p->lex);
    const LlvmType type = parse_type(p);
    if (type == TYPE_VOID) fail(p->l.errors, ERROR_INVALID, position, "only a function's result can be 'void'");
    return type;
}

// From after the `<`.
static LlvmType parse_vector_type(Parser *p, const char *start) {
    Lexer *lex = &p->lex;
    const bool is_scalable = lex_take_word(lex, WORD_vscale);
    if (is_scalable) expect_times(lex);
    const uint64_t lanes = lex_number(lex);
    expect_times(lex);
    const LlvmType lane = parse_member(p);
    lex_expect(lex, '>');
    if (is_scalable || is_composite_kind(&p->l.types, lane, COMPOSITE_UNSUPPORTED))
        return type_named_by_text(p, COMPOSITE_UNSUPPORTED, start);
    if (lanes > MAX_LANES || (!is_composite(lane) && lanes * lane_bits(lane) > MAX_VECTOR_BITS) ||
        is_composite_kind(&p->l.types, lane, COMPOSITE_TOO_LARGE))
        return type_named_by_text(p, COMPOSITE_TOO_LARGE, start);
    if (!lanes || is_composite(lane) || is_vector(lane))
        fail(p->l.errors, ERROR_INVALID, (Position)(start - lex->text),
             "a vector needs one or more lanes of integers, floats or pointers");
    return llvm_vector(lane, (uint32_t)lanes);
}

bool parse_ellipsis(Parser *p) { return lex_take_text(&p->lex, "..."); }

// From after the opening bracket, through the closing one.
static void parse_fields(Parser *p, Composite *shape, char closing) {
    IndexArray fields = {0};
    if (*p->lex.at != closing) {
        do {
            shape->is_variadic = shape->kind == COMPOSITE_FUNCTION && parse_ellipsis(p);
            if (shape->is_variadic) break;
            const LlvmType field = parse_member(p);
            ARRAY_PUSH(p->scratch, fields, field);
        } while (lex_take(&p->lex, ','));
    }
    lex_expect(&p->lex, closing);
    shape->fields = fields.items;
    shape->count = fields.count;
}

static Composite *new_shape(Parser *p, CompositeKind kind) {
    Composite *shape = ARENA_ZEROED(p->scratch, Composite, 1);
    shape->kind = kind;
    return shape;
}

static Composite *parse_struct_body(Parser *p, bool is_packed) {
    Composite *shape = new_shape(p, COMPOSITE_STRUCT);
    shape->is_packed = is_packed;
    lex_expect(&p->lex, '{');
    parse_fields(p, shape, '}');
    if (is_packed) lex_expect(&p->lex, '>');
    return shape;
}

__attribute__((noinline)) static LlvmType array_type(Parser *p, uint64_t count, LlvmType element) {
    return literal_type(&p->l.types, &(Composite){.kind = COMPOSITE_ARRAY, .count = count, .element = element},
                        p->scratch);
}

static LlvmType parse_bracketed_type(Parser *p) {
    Lexer *lex = &p->lex;
    const char *start = lex->at;
    if (lex_take(lex, '[')) {
        const uint64_t count = lex_number(lex);
        expect_times(lex);
        const LlvmType element = parse_member(p);
        lex_expect(lex, ']');
        return array_type(p, count, element);
    }
    const bool has_angle = lex_take(lex, '<');
    if (has_angle && *lex->at != '{') return parse_vector_type(p, start);
    return literal_type(&p->l.types, parse_struct_body(p, has_angle), p->scratch);
}

// With its `%`, which keeps it apart from other names in the type table.
static Span parse_type_name(Parser *p) {
    const char *start = p->lex.at;
    const Span name = lex_name(&p->lex);
    if (name.chars == start + 1) return (Span){start, name.length + 1};
    char *chars = ARENA_NEW(p->scratch, char, name.length + 1);
    chars[0] = '%';
    memcpy(chars + 1, name.chars, name.length);
    return (Span){chars, name.length + 1};
}

static LlvmType parse_named_type(Parser *p) {
    const Span name = parse_type_name(p);
    const uint32_t alias = interner_find(&p->aliased_types, name.chars, name.length);
    if (alias != NOT_INTERNED) return p->alias_targets.items[alias];
    return named_type(&p->l.types, COMPOSITE_UNDEFINED, name.chars, name.length);
}

static LlvmType parse_type_word(Parser *p) {
    const char *start = p->lex.at;
    switch (lex_take_class(&p->lex, WORD_IS_TYPE)) {
    case NO_WORD: lex_fail_expected(&p->lex, "a type");
    case WORD_void: return TYPE_VOID;
    case WORD_float: return TYPE_F32;
    case WORD_double: return TYPE_F64;
    case WORD_half: return tagged_type(TAG_HALF, TYPE_I16);
    case WORD_bfloat: return tagged_type(TAG_BFLOAT, TYPE_I16);
    case WORD_x86_fp80: return tagged_type(TAG_LONG_FLOAT, integer_type(80));
    case WORD_fp128: return tagged_type(TAG_LONG_FLOAT, integer_type(128));
    case WORD_ppc_fp128: return tagged_type(TAG_FLOAT_PAIR, integer_type(128));
    case WORD_label: return p->l.label;
    case WORD_token: return p->l.token;
    case WORD_metadata: return type_named_by_text(p, COMPOSITE_SYNTAX, start);
    case WORD_target:
        if (*p->lex.at == '(') lex_skip_group(&p->lex);
        return type_named_by_text(p, COMPOSITE_UNSUPPORTED, start);
    default: return type_named_by_text(p, COMPOSITE_UNSUPPORTED, start);
    }
}

// Reads what may follow a type to make another: `*`, `addrspace(1)`, or a function's parameters.
static LlvmType parse_type_suffixes(Parser *p, LlvmType type, const char *start) {
    Lexer *lex = &p->lex;
    for (;;) {
        if (lex_take(lex, '*')) {
            p->pointee = type;
            type = p->l.pointer;
        } else if (*lex->at == '(') {
            if (is_composite_kind(&p->l.types, type, COMPOSITE_FUNCTION))
                lex_fail(lex, ERROR_INVALID, "a function cannot return a function");
            lex_expect(lex, '(');
            Composite *shape = new_shape(p, COMPOSITE_FUNCTION);
            shape->element = type;
            parser_descend(p);
            parse_fields(p, shape, ')');
            parser_ascend(p);
            type = literal_type(&p->l.types, shape, p->scratch);
        } else if (lex_take_word(lex, WORD_addrspace)) {
            lex_expect(lex, '(');
            const uint64_t space = lex_number(lex);
            lex_expect(lex, ')');
            (void)lex_take(lex, '*');
            type = space ? type_named_by_text(p, COMPOSITE_UNSUPPORTED, start) : p->l.pointer;
        } else {
            return type;
        }
    }
}

__attribute__((noinline)) static LlvmType parse_any_type(Parser *p) {
    const char *start = p->lex.at;
    LlvmType type = p->l.pointer;
    if (*start == 'i') {
        type = parse_integer_type(p);
    } else if (*start == '<' || *start == '[' || *start == '{') {
        parser_descend(p);
        type = parse_bracketed_type(p);
        parser_ascend(p);
    } else if (!lex_take_text(&p->lex, "ptr")) {
        type = *start == '%' ? parse_named_type(p) : parse_type_word(p);
    }
    return char_is(*p->lex.at, CHAR_STARTS_SUFFIX) ? parse_type_suffixes(p, type, start) : type;
}

static inline const char *read_common_vector(const Parser *p, const char *at, LlvmType *type) {
    uint32_t lanes = 0;
    const uint32_t digits = read_short_number(at + 1, &lanes);
    if (!digits || !lanes || lanes > MAX_LANES || !starts_with(at + 1 + digits, " x ")) return NULL;
    const char *end = read_common_scalar(p, at + digits + strlen("< x "), type);
    if (!end || *end != '>') return NULL;
    *type = llvm_vector(*type, lanes);
    return end + 1;
}

LlvmType parse_type(Parser *p) {
    LlvmType type = TYPE_VOID;
    const char *at = p->lex.at, *end = *at == '<' ? read_common_vector(p, at, &type) : read_common_scalar(p, at, &type);
    return end && end_common_type(&p->lex, end) ? type : parse_any_type(p);
}

// A type's text is looked up as it stands. That saves hashing a struct's name twice, and building an array's shape.
LlvmType parse_repeated_type(Parser *p) {
    const char *at = p->lex.at;
    const Chunk first = load_chunk(at), second = load_chunk(at + CHUNK_SIZE);
    const uint32_t first_length = first_match(first == ','),
                   second_length = first_length == CHUNK_SIZE ? first_match(second == ',') : 0;
    const Chunk head = chunk_prefix(first, first_length), tail = chunk_prefix(second, second_length);
    const ChunkHalves mixed = (ChunkHalves)(head ^ tail);
    const uint64_t hash = (mixed[0] * 31 + mixed[1]) * UINT64_C(0x9E3779B97F4A7C15);
    RecentType *recent = &p->recent_types[hash >> (64 - RECENT_TYPE_BITS)];
    const char *comma = at + first_length + second_length;
    if (recent->length == comma - at && recent->type != TYPE_VOID && *comma == ',' &&
        chunk_is_zero((head ^ load_chunk(recent->text)) | (tail ^ load_chunk(recent->text + CHUNK_SIZE)))) {
        p->lex.at = comma;
        return recent->type;
    }
    const LlvmType type = parse_type(p);
    if (p->lex.at != comma || *comma != ',') return type;
    *recent = (RecentType){.type = type, .length = (int32_t)(comma - at)};
    memcpy(recent->text, &head, CHUNK_SIZE);
    memcpy(recent->text + CHUNK_SIZE, &tail, CHUNK_SIZE);
    return type;
}

LlvmType parse_attributed_type(Parser *p, ParamAttributes *attributes) {
    p->pointee = TYPE_VOID;
    const LlvmType type = parse_member(p);
    attributes->pointee = p->pointee;
    return type;
}

void parse_type_definition(Parser *p) {
    Lexer *lex = &p->lex;
    parser_blame_here(p);
    const Span name = parse_type_name(p);
    const uint32_t known = p->l.types.composites.count;
    const LlvmType type = named_type(&p->l.types, COMPOSITE_UNDEFINED, name.chars, name.length);
    Composite *composite = composite_of(&p->l.types, type);
    if (composite->kind != COMPOSITE_UNDEFINED)
        lowering_fail(&p->l, ERROR_INVALID, "redefinition of type '%s'", composite->name);
    lex_expect(lex, '=');
    lex_expect_word(lex, WORD_type);
    composite->kind = COMPOSITE_OPAQUE;
    if (lex_take_word(lex, WORD_opaque)) return;
    if (*lex->at == '{' || (*lex->at == '<' && *lex_skip_blanks(lex, lex->at + 1) == '{')) {
        Composite shape = *parse_struct_body(p, lex_take(lex, '<'));
        shape.name = composite->name;
        shape.fields = arena_copy(p->arena, shape.fields, (size_t)shape.count * sizeof *shape.fields);
        *composite = shape;
        return;
    }
    if (held_type(type) < known)
        lowering_fail(&p->l, ERROR_INVALID, "type '%s' is used before this, so it must be a struct", composite->name);
    const LlvmType target = parse_type(p);
    (void)intern(&p->aliased_types, p->arena, name.chars, name.length);
    ARRAY_PUSH(p->arena, p->alias_targets, target);
}
