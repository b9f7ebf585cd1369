// Parses the values of variables, and what aliases name.
#include "text/operands.h"

// Out of line, so that each level of nested data takes little stack.
__attribute__((noinline)) static void parse_leaf(Parser *p, DataWriter *writer, LlvmType type, uint64_t offset) {
    uint64_t words[MAX_INTEGER_BITS / 64];
    parser_blame_here(p);
    if (!is_vector(type) && parse_literal(p, type, words) != LITERAL_ABSENT) {
        llvm_write_number(writer, offset, held_type(type), words);
        return;
    }
    const LlvmValue value = parse_constant(p, type);
    parser_note_progress(p);
    llvm_write_constant(writer, offset, value);
}

static void parse_data(Parser *p, DataWriter *writer, LlvmType type, uint64_t offset) {
    if (lex_take_word(&p->lex, WORD_zeroinitializer) || lex_take_word(&p->lex, WORD_undef) ||
        lex_take_word(&p->lex, WORD_poison))
        return;
    if (!is_composite(type)) {
        parse_leaf(p, writer, type, offset);
        return;
    }
    const Span bytes = parse_byte_string(p, type);
    if (bytes.chars) {
        llvm_write_bytes(writer, offset, bytes);
        return;
    }
    const Composite *composite = composite_of(&p->l.types, type);
    const bool is_array = composite->kind == COMPOSITE_ARRAY;
    const uint64_t stride = is_array && composite->count ? composite->size / composite->count : 0;
    for (uint64_t i = 0; i < composite->count; i++) {
        const LlvmType member = is_array ? composite->element : composite->fields[i];
        const uint64_t place = offset + (is_array ? i * stride : composite->offsets[i]);
        uint64_t bits = 0;
        bool is_word = i && take_integer_member(p, member, &bits);
        if (!is_word) {
            if (!i || !lex_take(&p->lex, ',')) parse_before_member(p, type, i);
            parse_member_type(p, member);
            is_word = take_machine_integer(&p->lex, member, &bits);
        }
        if (is_word)
            llvm_write_word(writer, place, lane_bits(member) / 8, bits);
        else
            parse_data(p, writer, member, place);
    }
    parse_after_members(p, type);
}

LlvmValue parse_aliasee(Parser *p, SymbolId alias) {
    lex_expect(&p->lex, ',');
    llvm_begin_constants(&p->l, alias);
    parser_blame_here(p);
    // An expression may stand here without its type.
    LlvmValue value = parse_constant_expression(p, lex_peek_word(&p->lex));
    if (value.type == TYPE_VOID) value = parse_typed_constant(p);
    parser_note_progress(p);
    return value;
}

// Only the names matter. Reading the entries as constants would make each a use of its symbol.
static void parse_used_list(Parser *p) {
    Lexer *lex = &p->lex;
    uint32_t depth = 0;
    do {
        if (*lex->at == '@') {
            llvm_retain(&p->l, parse_symbol(p));
        } else if (lex_take(lex, '[') || lex_take(lex, '(')) {
            depth++;
        } else if (lex_take(lex, ']') || lex_take(lex, ')')) {
            depth--;
        } else {
            lex_skip_token(lex);
        }
    } while (depth);
}

static void parse_initializer_list(Parser *p, SymbolId list, LlvmType type) {
    Lowering *l = &p->l;
    if (!is_composite_kind(&l->types, type, COMPOSITE_ARRAY))
        llvm_fail_operand(l, "llvm.global_ctors", "an array", type);
    if (lex_take_word(&p->lex, WORD_zeroinitializer)) return;
    llvm_begin_constants(l, list);
    const Composite *array = composite_of(&l->types, type);
    for (uint64_t i = 0; i < array->count; i++) {
        parse_before_member(p, type, i);
        parse_member_type(p, array->element);
        const LlvmValue element = parse_constant(p, array->element);
        parser_note_progress(p);
        llvm_add_initializer(l, list, element);
    }
    parse_after_members(p, type);
}

static void skip_initializer(Lexer *lex) {
    // Words such as `c` and `getelementptr inbounds` lead up to a string or a group.
    for (Word word = lex_peek_word(lex); word == WORD_c || word == WORD_no_cfi || word == WORD_dso_local_equivalent ||
                                         word == WORD_splat || word == WORD_getelementptr || word == WORD_inrange ||
                                         word == WORD_blockaddress || word_class(word) == WORD_IS_CAST ||
                                         word_class(word) == WORD_IS_ARITHMETIC || word_class(word) == WORD_IS_PROMISE;
         word = lex_peek_word(lex)) {
        lex_skip_word(lex);
        if (word == WORD_inrange) lex_skip_token(lex);
    }
    if (*lex->at == '@')
        (void)lex_name(lex);
    else
        lex_skip_token(lex);
    if (*lex->at == '+') lex_skip_token(lex); // a float's exponent
}

void parse_initializer(Parser *p, SymbolId variable, LlvmType type) {
    const ValueRole role = llvm_role_of_value(&p->l, variable);
    if (role == VALUE_IS_DATA) {
        DataWriter writer = llvm_begin_data(&p->l, variable, type);
        llvm_begin_constants(&p->l, variable);
        parse_data(p, &writer, type, 0);
        llvm_end_data(&writer);
    } else if (role == VALUE_LISTS_INITIALIZERS) {
        parse_initializer_list(p, variable, type);
    } else if (role == VALUE_LISTS_RETAINED && *p->lex.at == '[') {
        parse_used_list(p);
    } else {
        skip_initializer(&p->lex);
    }
}
