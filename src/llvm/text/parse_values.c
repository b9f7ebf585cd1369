// Parses operands: locals, globals and constants.
#include "llvm/text/parser.h"

static const char *spelled(GraphParser *p, LLVMTypeRef type) {
    Text text = {.arena = &p->arena};
    spell_graph_type(&text, type);
    return text.chars.items;
}

// What a pointer points to is not held against it.
static void expect_type(GraphParser *p, LLVMTypeRef expected, LLVMTypeRef found, Position position) {
    if (found != expected && (found->kind != LLVMPointerTypeKind || expected->kind != LLVMPointerTypeKind))
        parser_fail(p, position, "this has type '%s', but '%s' is expected here", spelled(p, found),
                    spelled(p, expected));
}

LLVMValueRef read_local(GraphParser *p, Mentions *locals, LLVMTypeRef type) {
    if (*p->lex.at != '%') lex_fail_expected(&p->lex, "a name such as '%x'");
    const Named named = read_mention(p, locals);
    if (!named.mention->item)
        named.mention->item = type->kind == LLVMLabelTypeKind ? block_create(p->context, span_of(""))
                                                              : member_create(KIND_ARGUMENT, type, sizeof(GraphMember));
    LLVMValueRef value = named.mention->item;
    expect_type(p, type, value->type, named.position);
    return value;
}

void define_graph_local(GraphParser *p, Named named, LLVMValueRef value) {
    LLVMValueRef stand_in = named.mention->item;
    if (stand_in && !named.mention->is_defined) expect_type(p, stand_in->type, value->type, named.mention->first_use);
    note_definition(p, p->locals, named);
    named.mention->item = value;
    set_name(value, named.name);
    if (!stand_in || stand_in == value) return;
    replace_uses(stand_in, value);
    erase_member(stand_in);
}

static LLVMValueRef read_global(GraphParser *p, LLVMTypeRef type) {
    if (*p->lex.at != '@') lex_fail_expected(&p->lex, "a name such as '@f'");
    if (type->kind != LLVMPointerTypeKind) lex_fail(&p->lex, ERROR_INVALID, "a global has the type of a pointer");
    const Named named = read_mention(p, &p->globals);
    if (!named.mention->item) named.mention->item = global_create(p->module, named.name, type);
    return named.mention->item;
}

static LLVMValueRef read_typed_constant(GraphParser *p) { return read_constant(p, read_type(p)); }

static _Noreturn void fail_not_value(GraphParser *p, LLVMTypeRef type) {
    Text expected = {.arena = &p->arena};
    text_format(&expected, "a value of type '%s'", spelled(p, type));
    lex_fail_expected(&p->lex, expected.chars.items);
}

static LLVMValueRef read_members(GraphParser *p, LLVMTypeRef type) {
    Lexer *lex = &p->lex;
    const char *brackets = is_vector_type(type) ? "<>" : type->kind == LLVMArrayTypeKind ? "[]" : "{}";
    if ((type->is_packed && !lex_take(lex, '<')) || !lex_take(lex, brackets[0])) fail_not_value(p, type);
    const uint32_t first = p->stack.count;
    for (uint64_t i = 0; i < type->count; i++) {
        if (i) lex_expect(lex, ',');
        const Position position = lex_position(lex);
        LLVMValueRef member = read_typed_constant(p);
        expect_type(p, member_type(type, i), member->type, position);
        push_operand(p, member);
    }
    lex_expect(lex, brackets[1]);
    if (type->is_packed) lex_expect(lex, '>');
    p->stack.count = first;
    return constant_aggregate(type, p->stack.items + first, (uint32_t)type->count);
}

static LLVMValueRef read_string(GraphParser *p) {
    p->lex.at++;
    const Span bytes = lex_string(&p->lex);
    return constant_data(graph_sequence(LLVMArrayTypeKind, graph_integer(p->context, 8), bytes.length), bytes);
}

static LLVMValueRef read_splat(GraphParser *p, LLVMTypeRef type) {
    lex_expect(&p->lex, '(');
    LLVMValueRef scalar = read_typed_constant(p);
    lex_expect(&p->lex, ')');
    return is_vector_type(type) ? constant_splat(shaped_like(type, scalar->type), scalar) : scalar;
}

static LLVMValueRef read_block_address(GraphParser *p, LLVMTypeRef type) {
    lex_expect(&p->lex, '(');
    LLVMValueRef function = read_global(p, type);
    lex_expect(&p->lex, ',');
    LLVMValueRef block = read_local(p, locals_of(p, function), simple_type(p->context, LLVMLabelTypeKind));
    lex_expect(&p->lex, ')');
    return constant_block_address(function, block);
}

static NEVER_INLINE LLVMValueRef read_number(GraphParser *p, LLVMTypeRef type) {
    uint64_t words[MAX_INTEGER_BITS / 64];
    const LlvmType lowered = lowered_number_type(type);
    if (lowered == TYPE_VOID)
        lex_fail(&p->lex, ERROR_LIMIT, "an integer is past the limit of %d bits", MAX_INTEGER_BITS);
    if (lex_literal(&p->lex, &p->literal_types, lowered, words) != LITERAL_PRESENT) fail_not_value(p, type);
    return constant_words(type, words, lane_words(lowered), 0);
}

static LLVMValueRef read_any_constant(GraphParser *p, LLVMTypeRef type) {
    Lexer *lex = &p->lex;
    if (lex_take_word(lex, WORD_dso_local_equivalent) || lex_take_word(lex, WORD_no_cfi) || *lex->at == '@')
        return read_global(p, type);
    if (char_is(*lex->at, CHAR_STARTS_WORD)) {
        if (lex_take_word(lex, WORD_undef)) return constant_undefined(type, KIND_UNDEF);
        if (lex_take_word(lex, WORD_poison)) return constant_undefined(type, KIND_POISON);
        if (lex_take_word(lex, WORD_zeroinitializer)) return constant_zero(type);
        if (lex_take_word(lex, WORD_null))
            return constant_zero(type->kind == LLVMPointerTypeKind ? type : graph_pointer(p->context, NULL, 0));
        if (lex_take_text(lex, "none")) return constant_zero(simple_type(p->context, LLVMTokenTypeKind));
        if (lex_take_word(lex, WORD_splat)) return read_splat(p, type);
        if (lex_take_word(lex, WORD_blockaddress)) return read_block_address(p, type);
        if (starts_with(lex->at, "c\"")) return read_string(p);
        if (peek_opcode(p)) return read_expression(p);
    }
    if (number_bits(type)) return read_number(p, type);
    if (type->is_opaque ||
        (type->kind != LLVMStructTypeKind && type->kind != LLVMArrayTypeKind && !is_vector_type(type)))
        fail_not_value(p, type);
    return read_members(p, type);
}

static void expect_value_type(GraphParser *p, LLVMTypeRef type) {
    if (type->kind == LLVMVoidTypeKind || type->kind == LLVMFunctionTypeKind)
        lex_fail(&p->lex, ERROR_INVALID, "a value cannot have the type '%s'", spelled(p, type));
}

LLVMValueRef read_constant(GraphParser *p, LLVMTypeRef type) {
    const Position position = lex_position(&p->lex);
    expect_value_type(p, type);
    if (type->kind == LLVMLabelTypeKind || type->kind == LLVMMetadataTypeKind) fail_not_value(p, type);
    descend(p);
    LLVMValueRef constant = read_any_constant(p, type);
    ascend(p);
    expect_type(p, type, constant->type, position);
    return constant;
}

LLVMValueRef read_value(GraphParser *p, LLVMTypeRef type) {
    if (type->kind == LLVMMetadataTypeKind) {
        LLVMValueRef metadata = read_metadata(p);
        if (is_metadata(metadata)) return metadata;
        LLVMValueRef wrapper = node_create(p->context, KIND_WRAPPER, &p->module->nodes);
        append_operand(wrapper, metadata);
        return wrapper;
    }
    if (*p->lex.at != '%' || !p->locals) return read_constant(p, type);
    expect_value_type(p, type);
    return read_local(p, p->locals, type);
}

LLVMValueRef read_typed_value(GraphParser *p) { return read_value(p, read_type(p)); }
