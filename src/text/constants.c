// Parses constants into nodes of the current function. A constant expression becomes ordinary code.
// Constants nest, so each form is kept out of line: a level then takes only the stack that its own form needs.
#include "text/operands.h"

enum { MOST_LANE_WORDS = MAX_INTEGER_BITS / 64 };

void parse_member_type(Parser *p, LlvmType expected) {
    const Position position = lex_position(&p->lex);
    const LlvmType type = parse_type(p);
    if (type == expected) return;
    p->l.position = position;
    llvm_fail_mismatch(&p->l, expected, type);
}

// The brackets around the members of a constant: the opening ones, a zero byte, then the closing ones.
static const char *brackets_of(const Parser *p, LlvmType type) {
    if (!is_composite(type)) return "<\0>";
    const Composite *composite = composite_of(&p->l.types, type);
    if (composite->kind == COMPOSITE_ARRAY) return "[\0]";
    return composite->is_packed ? "<{\0}>" : "{\0}";
}

static uint64_t member_count(const Parser *p, LlvmType type) {
    return is_composite(type) ? composite_of(&p->l.types, type)->count : lane_count(held_type(type));
}

__attribute__((noinline)) static _Noreturn void fail_not_value(Parser *p, LlvmType type) {
    Text expected = {.arena = p->scratch};
    text_format(&expected, "a value of type '%s'", SPELL(&p->l, type));
    lex_fail_expected(&p->lex, expected.chars.items);
}

static void open_members(Parser *p, LlvmType type) {
    for (const char *bracket = brackets_of(p, type); *bracket; bracket++)
        if (!lex_take(&p->lex, *bracket)) fail_not_value(p, type);
}

void parse_before_member(Parser *p, LlvmType type, uint64_t index) {
    if (index && lex_take(&p->lex, ',')) return;
    if (!index) open_members(p, type);
    if (*p->lex.at == '>' || *p->lex.at == ']' || *p->lex.at == '}')
        lex_fail(&p->lex, ERROR_INVALID, "this constant has too few elements for type '%s'", SPELL(&p->l, type));
    if (index) lex_expect(&p->lex, ',');
}

void parse_after_members(Parser *p, LlvmType type) {
    if (!is_composite(type) && lex_take(&p->lex, '>')) return;
    if (!member_count(p, type)) open_members(p, type);
    if (*p->lex.at == ',')
        lex_fail(&p->lex, ERROR_INVALID, "this constant has too many elements for type '%s'", SPELL(&p->l, type));
    const char *brackets = brackets_of(p, type);
    for (const char *bracket = brackets + strlen(brackets) + 1; *bracket; bracket++) lex_expect(&p->lex, *bracket);
}

Span parse_byte_string(Parser *p, LlvmType type) {
    if (p->lex.at[0] != 'c' || p->lex.at[1] != '"') return (Span){NULL, 0};
    const Position position = lex_position(&p->lex);
    p->lex.at++;
    const Span bytes = lex_string(&p->lex);
    if (!is_composite_kind(&p->l.types, type, COMPOSITE_ARRAY) || composite_of(&p->l.types, type)->element != TYPE_I8 ||
        member_count(p, type) != bytes.length)
        fail(p->l.errors, ERROR_INVALID, position, "this string has type '[%u x i8]', not '%s'", bytes.length,
             SPELL(&p->l, type));
    return bytes;
}

// For a vector with addresses or expressions in it.
__attribute__((noinline)) static LlvmValue parse_computed_vector(Parser *p, LlvmType type) {
    const uint32_t lanes = lane_count(held_type(type));
    Ref *scalars = ARENA_NEW(p->scratch, Ref, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        parse_before_member(p, type, i);
        parse_member_type(p, llvm_lane(type));
        scalars[p->l.module->layout.big_endian ? lanes - 1 - i : i] = parse_constant(p, llvm_lane(type)).ref;
    }
    parse_after_members(p, type);
    return (LlvmValue){type, build_vector(&p->l.b, held_type(type), scalars)};
}

__attribute__((noinline)) static LlvmValue parse_vector(Parser *p, LlvmType type) {
    const char *start = p->lex.at;
    const LlvmType lane = llvm_lane(type);
    const uint32_t lanes = lane_count(held_type(type)), width = lane_words(lane);
    uint64_t *words = ARENA_NEW(p->scratch, uint64_t, lanes *width);
    bool *is_defined = ARENA_NEW(p->scratch, bool, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        Literal literal = LITERAL_PRESENT;
        if (!i || !take_integer_member(p, lane, words + (size_t)i * width)) {
            parse_before_member(p, type, i);
            parse_member_type(p, lane);
            literal = parse_literal(p, lane, words + (size_t)i * width);
        }
        if (literal == LITERAL_ABSENT) {
            p->lex.at = start;
            return parse_computed_vector(p, type);
        }
        is_defined[i] = literal == LITERAL_PRESENT;
    }
    parse_after_members(p, type);
    return llvm_partial_constant(&p->l, type, words, is_defined);
}

__attribute__((noinline)) static LlvmValue parse_splat(Parser *p, LlvmType type) {
    Builder *b = &p->l.b;
    const Type held = held_type(type);
    if (!is_llvm_vector(type)) fail_not_value(p, type);
    lex_skip_word(&p->lex);
    lex_expect(&p->lex, '(');
    parse_member_type(p, llvm_lane(type));
    const Ref scalar = parse_constant(p, llvm_lane(type)).ref;
    lex_expect(&p->lex, ')');
    if (op_of(b->fn, scalar) == OP_CONST) return (LlvmValue){type, build_const(b, held, const_lane(b->fn, scalar, 0))};
    return (LlvmValue){type, build_cast(b, OP_SPLAT, held, scalar)};
}

__attribute__((noinline)) static LlvmValue parse_aggregate(Parser *p, LlvmType type) {
    Lowering *l = &p->l;
    LlvmValue value = llvm_new_value(l, type);
    const Span bytes = parse_byte_string(p, type);
    for (uint32_t i = 0; i < bytes.length; i++)
        llvm_set_part(l, &value, i, build_const(&l->b, TYPE_I8, (uint8_t)bytes.chars[i]));
    if (bytes.chars) return value;
    const Composite *composite = composite_of(&l->types, type);
    for (uint32_t i = 0, next = 0; i < composite->count; i++) {
        const LlvmType member_type = composite->kind == COMPOSITE_ARRAY ? composite->element : composite->fields[i];
        parse_before_member(p, type, i);
        parse_member_type(p, member_type);
        const LlvmValue member = parse_constant(p, member_type);
        for (uint32_t part = 0; part < llvm_part_count(l, member_type); part++)
            llvm_set_part(l, &value, next++, llvm_part(l, member, part));
    }
    parse_after_members(p, type);
    return value;
}

__attribute__((noinline)) static LlvmValue parse_address(Parser *p) {
    const Position position = lex_position(&p->lex);
    return llvm_take_address(&p->l, parse_symbol(p), position);
}

// Equal parts share a node, but each has its reference. A constant with lanes of over 64 bits is held word by word.
__attribute__((noinline)) static LlvmValue counted_zero(Parser *p, LlvmType type) {
    count_expansion(p, llvm_part_count(&p->l, type) / 4);
    for (uint32_t i = 0, count = llvm_part_count(&p->l, type); i < count; i++) {
        const Type part = held_type(llvm_part_type(&p->l, type, i).type);
        if (lane_words(part) > 1) count_expansion(p, type_words(part) / 8);
    }
    return llvm_zero(&p->l, type);
}

static LlvmValue parse_compound_constant(Parser *p, LlvmType type) {
    const Word word = lex_peek_word(&p->lex);
    if (word == WORD_undef || word == WORD_poison || word == WORD_zeroinitializer) {
        lex_skip_word(&p->lex);
        return word == WORD_zeroinitializer ? counted_zero(p, type) : llvm_undef(&p->l, type);
    }
    if (type == p->l.token && lex_take_text(&p->lex, "none")) return llvm_zero(&p->l, type);
    if (word == WORD_splat) return parse_splat(p, type);
    if (word == WORD_blockaddress) return parse_block_address(p);
    if (word_class(word) == WORD_IS_REFUSED) lex_refuse_word(&p->lex, word);
    if (word == WORD_dso_local_equivalent || word == WORD_no_cfi) lex_skip_word(&p->lex);
    if (*p->lex.at == '@') return parse_address(p);
    const LlvmValue value = parse_constant_expression(p, word);
    if (value.type != TYPE_VOID) return value;
    if (is_composite(type)) return parse_aggregate(p, type);
    if (!is_vector(type)) fail_not_value(p, type);
    return parse_vector(p, type);
}

__attribute__((noinline)) static Ref parse_scalar_literal(Parser *p, LlvmType type) {
    Builder *b = &p->l.b;
    uint64_t words[MOST_LANE_WORDS];
    const Literal literal = parse_literal(p, type, words);
    if (literal != LITERAL_PRESENT) return literal == LITERAL_UNDEFINED ? build_undef(b, held_type(type)) : NO_REF;
    return lane_bits(type) <= 64 ? build_const(b, held_type(type), words[0])
                                 : build_const_words(b, held_type(type), words);
}

__attribute__((noinline)) static LlvmValue parse_any_constant(Parser *p, LlvmType type) {
    const Position position = lex_position(&p->lex), blamed = p->l.position;
    if (type == TYPE_VOID) lex_fail(&p->lex, ERROR_INVALID, "a value cannot have the type 'void'");
    const Ref literal = is_composite(type) || is_vector(type) ? NO_REF : parse_scalar_literal(p, type);
    if (literal != NO_REF) return (LlvmValue){type, literal};
    parser_descend(p);
    p->l.position = position;
    const LlvmValue value = parse_compound_constant(p, type);
    p->l.position = position;
    llvm_expect_type(&p->l, type, value.type);
    check_expansion(p, p->l.b.fn->nodes.count);
    p->l.position = blamed;
    parser_ascend(p);
    return value;
}

static inline bool take_null(Lexer *lex) { return lex->at[strlen("null")] != ':' && lex_take_text(lex, "null"); }

LlvmValue parse_constant(Parser *p, LlvmType type) {
    uint64_t bits = 0;
    if (type == p->l.pointer ? !take_null(&p->lex) : !take_machine_integer(&p->lex, type, &bits))
        return parse_any_constant(p, type);
    return (LlvmValue){type, build_const_bits(&p->l.b, held_type(type), bits)};
}

LlvmValue parse_typed_constant(Parser *p) { return parse_constant(p, parse_type(p)); }

// Takes the lanes from `first` on as long as they are as LLVM prints them, and returns the number of the next.
static uint32_t take_mask_lanes(Lexer *lex, int32_t *mask, uint32_t first, uint32_t lanes) {
    const char *at = lex->at;
    for (; first < lanes && (first ? starts_with(at, ", i32 ") : starts_with(at, "<i32 ")); first++) {
        const char *lane = at + (first ? strlen(", i32 ") : strlen("<i32 "));
        const bool has_two_digits = is_digit(lane[1]), is_number = is_digit(lane[0]);
        const char *end = is_number ? lane + 1 + has_two_digits : lane + strlen("poison");
        if ((!is_number && !starts_with(lane, "poison")) || (*end != ',' && *end != '>')) break;
        mask[first] = !is_number ? MASK_UNDEF : has_two_digits ? (lane[0] - '0') * 10 + lane[1] - '0' : lane[0] - '0';
        at = end;
    }
    lex->at = at;
    return first;
}

static int32_t parse_mask_lane(Parser *p) {
    Lexer *lex = &p->lex;
    parse_member_type(p, TYPE_I32);
    uint64_t lane = 0;
    const Literal literal = parse_literal(p, TYPE_I32, &lane);
    if (literal == LITERAL_ABSENT) lex_fail_expected(lex, "a lane number or 'poison'");
    return literal == LITERAL_UNDEFINED ? MASK_UNDEF : (int32_t)min_u32((uint32_t)lane, INT32_MAX);
}

LlvmValue parse_shuffle_mask(Parser *p, LlvmValue x, LlvmValue y) {
    parser_blame_here(p);
    const LlvmType type = parse_type(p);
    (void)llvm_part_count(&p->l, type);
    if (!is_llvm_vector(type) || llvm_lane(type) != TYPE_I32)
        llvm_fail_operand(&p->l, "shufflevector", "a mask of i32 lanes", type);
    const uint32_t lanes = lane_count(type);
    int32_t *mask = ARENA_NEW(p->scratch, int32_t, lanes);
    if (*p->lex.at == '<') {
        for (uint32_t i = 0; (i = take_mask_lanes(&p->lex, mask, i, lanes)) < lanes; i++) {
            if (!i || !lex_take(&p->lex, ',')) parse_before_member(p, type, i);
            mask[i] = parse_mask_lane(p);
        }
        parse_after_members(p, type);
    } else {
        if (*p->lex.at == '%') lex_fail(&p->lex, ERROR_INVALID, "the mask of a 'shufflevector' must be a constant");
        count_value(p, type);
        parser_descend(p);
        const Ref uniform = parse_constant(p, type).ref;
        parser_ascend(p);
        const Node *node = node_at(p->l.b.fn, uniform);
        if (node->op != OP_UNDEF && node->op != OP_CONST)
            lowering_fail(&p->l, ERROR_UNSUPPORTED, "a shuffle mask cannot be an expression");
        for (uint32_t i = 0; i < lanes; i++)
            mask[i] = node->op == OP_UNDEF ? MASK_UNDEF : (int32_t)min_u32(node->args[0], INT32_MAX);
    }
    return llvm_shuffle(&p->l, x, y, mask, lanes);
}
