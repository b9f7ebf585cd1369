// Looks up and defines the values and blocks of a function. Numbered ones are found by index, named ones by hashing.
#include "text/operands.h"

// The array of numbered locals grows freely up to NEAR_NUMBERS.
enum { NEAR_NUMBERS = 2048, NUMBERS_AHEAD = 128 };
#define NOT_A_NUMBER UINT32_MAX

static inline LocalId named_local(Parser *p, const void *name, size_t length) {
    Locals *locals = &p->locals;
    const uint32_t index = intern(&locals->names, p->scratch, name, length);
    if (index == locals->named.count) ARRAY_PUSH(p->scratch, locals->named, (Local){0});
    return NAMED_LOCAL + index;
}

static LocalId numbered_local(Parser *p, uint32_t number) {
    Locals *locals = &p->locals;
    const uint32_t key[] = {0, number}; // no name starts with a zero byte
    const uint32_t far = locals->has_far_numbers ? interner_find(&locals->names, key, sizeof key) : NOT_INTERNED;
    if (far != NOT_INTERNED) return NAMED_LOCAL + far;
    const uint32_t count = locals->numbered.count;
    if (number < count) return number;
    const uint32_t added = number + NUMBERS_AHEAD - count, charged = number > NEAR_NUMBERS ? added : 0;
    if (charged > p->spare_numbers) {
        locals->has_far_numbers = true;
        locals->indexed_count = 0;
        return named_local(p, key, sizeof key);
    }
    p->spare_numbers -= charged;
    ARRAY_RESERVE(p->scratch, locals->numbered, added);
    memset(locals->numbered.items + count, 0, added * sizeof(Local));
    locals->numbered.count += added;
    if (!locals->has_far_numbers) locals->indexed_count = locals->numbered.count;
    return number;
}

// Takes the name at the cursor if it is a number.
static inline uint32_t take_number(Lexer *lex) {
    const char *start = lex->at + (*lex->at == '%');
    if (!is_digit(*start)) return NOT_A_NUMBER;
    uint32_t number = 0;
    const char *at = start + read_short_number(start, &number);
    if (char_is(*at, CHAR_IN_NAME)) return NOT_A_NUMBER;
    lex_move_to(lex, at);
    return number;
}

static ALWAYS_INLINE LocalId parse_named_local(Parser *p) {
    const char *start = p->lex.at + (*p->lex.at == '%'), *end = end_of_long_name(start);
    Span name = {start, (uint32_t)(end - start)};
    if (name.length)
        lex_move_to(&p->lex, end);
    else
        name = lex_name(&p->lex);
    return named_local(p, name.chars, name.length);
}

// The name at this position, for a message.
static Span name_at(Parser *p, Position position) {
    p->lex.at = p->lex.text + position;
    return lex_name(&p->lex);
}

static NEVER_INLINE _Noreturn void fail_type_of_local(Parser *p, LlvmType expected, LlvmType found, Position position) {
    const Lowering *l = &p->l;
    if (expected == TYPE_VOID) fail(l->errors, ERROR_INVALID, position, "a value cannot have the type 'void'");
    const Span name = name_at(p, position);
    fail(l->errors, ERROR_INVALID, position, "'%%%.*s' has type '%s', but '%s' is expected here", (int)name.length,
         name.chars, SPELL(l, found), SPELL(l, expected));
}

LlvmValue use_unsettled_local(Parser *p, Local *local, LlvmType type, Position position) {
    Lowering *l = &p->l;
    if (type == TYPE_VOID || local->value.type != TYPE_VOID) fail_type_of_local(p, type, local->value.type, position);
    local->value = type == l->label ? (LlvmValue){type, llvm_new_block(l)} : llvm_placeholder(l, type);
    local->state = LOCAL_AWAITED;
    local->first_use = position;
    p->locals.undefined_count++;
    return local->value;
}

Local *parse_any_local(Parser *p) {
    const uint32_t number = take_number(&p->lex);
    if (number == NOT_A_NUMBER) return local_at(p, parse_named_local(p));
    return local_at(p, number < p->locals.indexed_count ? number : numbered_local(p, number));
}

LlvmValue parse_any_value(Parser *p, LlvmType type) {
    if (is_composite(type)) (void)type_parts(&p->l.types, type, p->l.position);
    if (*p->lex.at != '%') return parse_constant(p, type);
    const Position position = lex_position(&p->lex);
    Local *local = parse_any_local(p);
    if (local->value.type != type || type == TYPE_VOID) (void)use_unsettled_local(p, local, type, position);
    llvm_note_any_use(&p->l, local->value, local->state != LOCAL_DEFINED);
    return local->value;
}

LlvmValue parse_value(Parser *p, LlvmType type) { return parse_operand(p, type); }

LocalId parse_defined_name(Parser *p) {
    const Position position = lex_position(&p->lex);
    const uint32_t number = take_number(&p->lex);
    if (number == NOT_A_NUMBER) return parse_named_local(p);
    if (number < p->locals.next_number)
        fail(p->l.errors, ERROR_INVALID, position, "this must be numbered '%%%u' or higher", p->locals.next_number);
    p->locals.next_number = number + 1;
    return numbered_local(p, number);
}

LocalId next_unnamed_local(Parser *p) { return numbered_local(p, p->locals.next_number++); }

static inline void settle_earlier_mention(Parser *p, const Local *local, LlvmType type, Position position) {
    if (local->state != LOCAL_AWAITED) {
        const Span name = name_at(p, position);
        fail(p->l.errors, ERROR_INVALID, position, "redefinition of '%%%.*s'", (int)name.length, name.chars);
    }
    if (local->value.type != type) fail_type_of_local(p, local->value.type, type, local->first_use);
    p->locals.undefined_count--;
}

void settle_earlier_uses(Parser *p, const Local *local, LlvmValue value, Position position) {
    settle_earlier_mention(p, local, value.type, position);
    llvm_resolve_placeholder(&p->l, local->value, value);
}

void define_block(Parser *p, LocalId id, bool is_entry) {
    Lowering *l = &p->l;
    Local *local = local_at(p, id);
    if (local->state != LOCAL_UNSEEN)
        settle_earlier_mention(p, local, l->label, l->position);
    else
        local->value = (LlvmValue){l->label, is_entry ? 0 : llvm_new_block(l)};
    local->state = LOCAL_DEFINED;
    if (!is_entry) llvm_begin_block(l, local->value.ref);
}

static const Local *first_awaited(const Local *first, const Local *locals, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (locals[i].state == LOCAL_AWAITED && locals[i].first_use < first->first_use) first = &locals[i];
    return first;
}

void check_locals_are_defined(Parser *p) {
    if (!p->locals.undefined_count) return;
    const Local none = {.first_use = NO_POSITION};
    const Local *local = first_awaited(&none, p->locals.numbered.items, p->locals.numbered.count);
    local = first_awaited(local, p->locals.named.items, p->locals.named.count);
    const Span name = name_at(p, local->first_use);
    fail(p->l.errors, ERROR_INVALID, local->first_use, "use of undefined %s '%%%.*s'",
         local->value.type == p->l.label ? "block" : "value", (int)name.length, name.chars);
}
