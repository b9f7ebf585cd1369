// Reads types and operands inline where they stand as LLVM prints them, and calls the general parser for any other
// text. The commonest instructions are made of these.
#pragma once

#include "text/parser.h"

// Reads `ptr`, a float or an integer of the usual widths, and returns where it ends; null for any other text.
// Which one comes next is hard to predict, so this uses a table and not branches.
static ALWAYS_INLINE const char *read_common_scalar(const Parser *p, const char *at, LlvmType *type) {
#define SLOT(second, third) (((second) & 15) ^ ((third) == '6') << 2)
#define COMMON(spelling, type)                                                                                         \
    {                                                                                                                  \
        spelling, (UINT64_C(1) << 8 * (sizeof(spelling) - 1)) - 1, sizeof(spelling) - 1, type                          \
    }
    static const struct {
        char spelling[8];
        uint64_t mask;
        uint32_t length;
        LlvmType type; // void for `ptr`
    } scalars[16] = {[SLOT('1', ' ')] = COMMON("i1", TYPE_I1),     [SLOT('8', ' ')] = COMMON("i8", TYPE_I8),
                     [SLOT('1', '6')] = COMMON("i16", TYPE_I16),   [SLOT('3', '2')] = COMMON("i32", TYPE_I32),
                     [SLOT('6', '4')] = COMMON("i64", TYPE_I64),   [SLOT('t', 'r')] = COMMON("ptr", TYPE_VOID),
                     [SLOT('l', 'o')] = COMMON("float", TYPE_F32), [SLOT('o', 'u')] = COMMON("double", TYPE_F64)};
    const int slot = SLOT(at[1], at[2]);
#undef COMMON
#undef SLOT
    if (!scalars[slot].length || (load_chars(at) & scalars[slot].mask) != load_chars(scalars[slot].spelling))
        return NULL;
    *type = scalars[slot].type | (p->l.pointer & (0U - !scalars[slot].type));
    return at + scalars[slot].length;
}

// Moves past a type that ends here, unless what follows may be a suffix.
static ALWAYS_INLINE bool end_common_type(Lexer *lex, const char *end) {
    if (*end == ' ' && LIKELY(!char_is(end[1], CHAR_BLANK | CHAR_STARTS_SUFFIX)))
        lex->at = end + 1;
    else if (LIKELY(!char_is(*end, CHAR_IN_NAME | CHAR_BLANK | CHAR_STARTS_SUFFIX)))
        lex->at = end;
    else
        return false;
    return true;
}

static ALWAYS_INLINE bool take_common_scalar(Parser *p, LlvmType *type) {
    const char *end = read_common_scalar(p, p->lex.at, type);
    return LIKELY(end != NULL) && end_common_type(&p->lex, end);
}

// As parse_type.
static ALWAYS_INLINE LlvmType parse_operand_type(Parser *p) {
    LlvmType type = TYPE_VOID;
    return *p->lex.at != '<' && take_common_scalar(p, &type) ? type : parse_type(p);
}

// Takes flags such as `nsw`, and gives their Promises. Most often a type follows at once.
static ALWAYS_INLINE uint32_t parse_promises(Parser *p) { return is_digit(p->lex.at[1]) ? 0 : parse_any_promises(p); }

// Takes a decimal number, if that is next and the type is a machine's integer. As in LLVM, one that is too wide is cut.
static ALWAYS_INLINE bool take_machine_integer(Lexer *lex, LlvmType type, uint64_t *bits) {
    const uint32_t words = type_class(TYPE_I8) | type_class(TYPE_I16) | type_class(TYPE_I32) | type_class(TYPE_I64);
    if (!(type_class(type) & words) || type_tag(type) != TAG_PLAIN) return false;
    const char *digits = lex->at + (*lex->at == '-');
    uint32_t head = 0;
    const char *end = digits + read_four_digits(digits, &head);
    uint64_t number = head;
    if (end == digits) return false;
    if (UNLIKELY(char_is(*end, CHAR_IN_NAME))) {
        for (; is_digit(*end); end++) number = number * 10 + (uint64_t)(*end - '0');
        if (char_is(*end, CHAR_IN_NAME)) return false;
    }
    const uint64_t sign = 0 - (uint64_t)(digits - lex->at);
    *bits = ((number ^ sign) - sign) & UINT64_MAX >> (64 - lane_bits(type));
    lex_move_to(lex, end);
    return true;
}

// The same for a further member of a constant, such as `, i32 7`.
static inline bool take_integer_member(Parser *p, LlvmType type, uint64_t *bits) {
    const char *start = p->lex.at;
    LlvmType found = TYPE_VOID;
    const char *end = starts_with(start, ", ") ? read_common_scalar(p, start + strlen(", "), &found) : NULL;
    if (!end || found != type || *end != ' ') return false;
    p->lex.at = end + 1;
    if (take_machine_integer(&p->lex, type, bits)) return true;
    p->lex.at = start;
    return false;
}

// From its `%`.
static ALWAYS_INLINE Local *parse_local(Parser *p) {
    uint32_t number = 0;
    const char *digits = p->lex.at + 1, *end = digits + read_four_digits(digits, &number);
    if (UNLIKELY(end == digits || number >= p->locals.indexed_count || char_is(*end, CHAR_IN_NAME)))
        return parse_any_local(p);
    lex_move_to(&p->lex, end);
    return &p->locals.numbered.items[number];
}

// For a block or a phi's input, which may well be defined further on.
static ALWAYS_INLINE LlvmValue parse_forward_local(Parser *p, LlvmType type) {
    const char *start = p->lex.at;
    Local *local = parse_local(p);
    return local->value.type == type ? local->value
                                     : use_unsettled_local(p, local, type, (Position)(start - p->lex.text));
}

// From its `%`, as parse_value.
static ALWAYS_INLINE LlvmValue parse_local_operand(Parser *p, LlvmType type) {
    const char *start = p->lex.at;
    const Local *local = parse_local(p);
    const LlvmValue value = local->value;
    if (UNLIKELY(value.type != type || local->state != LOCAL_DEFINED || is_composite(type))) {
        p->lex.at = start;
        return parse_any_value(p, type);
    }
    llvm_note_use(&p->l, value);
    return value;
}

// As parse_value.
static ALWAYS_INLINE LlvmValue parse_operand(Parser *p, LlvmType type) {
    if (*p->lex.at == '%') return parse_local_operand(p, type);
    return is_composite(type) ? parse_any_value(p, type) : parse_constant(p, type);
}

static ALWAYS_INLINE LlvmValue parse_typed_operand(Parser *p) { return parse_operand(p, parse_operand_type(p)); }

// Steps over the likes of `, !tbaa !7`, and returns where they end. It stops at the kinds that demands.def heeds on an
// instruction.
static inline const char *skip_plain_attachments(const char *at) {
    while (starts_with(at, ", !")) {
        const char *kind = at + strlen(", !"), *number = kind + strlen("tbaa !");
        if (!starts_with(kind, "tbaa !")) {
            const char *space = kind + first_match(load_chunk(kind) < '-');
            if (*kind == 'p' || *kind == 'i' || *kind == 'c' || *kind == 'd' || starts_with(kind, "nont") ||
                !starts_with(space, " !"))
                break;
            number = space + strlen(" !");
        }
        const Chunk chars = load_chunk(number);
        const char *end = number + first_match((chars < '0') | (chars > '9'));
        if (end == number || char_is(*end, CHAR_IN_NAME)) break;
        at = end;
    }
    return at;
}
