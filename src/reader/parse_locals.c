// Looks up and defines the values and blocks of a function. Numbered ones are found by index, named ones by hashing.
#include "reader/parser.h"

// How far past the numbers in use the array of them may grow at once.
enum { NEAR_NUMBERS = 2048, NUMBERS_AHEAD = 128, LONGEST_NUMBER = 9 };
#define NOT_A_NUMBER UINT32_MAX

static inline uint32_t add_local(Parser *p) {
    ARRAY_PUSH(p->scratch, p->locals.all, (Local){.first_use = NO_POSITION});
    return p->locals.all.count - 1;
}

static uint32_t named_local(Parser *p, const void *name, size_t length) {
    Locals *locals = &p->locals;
    const uint32_t index = intern(&locals->names, p->scratch, name, length);
    if (index == locals->named.count) ARRAY_PUSH(p->scratch, locals->named, add_local(p));
    return locals->named.items[index];
}

__attribute__((noinline)) static uint32_t new_numbered_local(Parser *p, uint32_t number) {
    Locals *locals = &p->locals;
    IndexArray *numbered = &locals->numbered;
    const uint32_t key[] = {0, number}; // no name starts with a zero byte
    if (number > 8 * (uint64_t)locals->all.count + NEAR_NUMBERS) {
        locals->has_far_numbers = true;
        return named_local(p, key, sizeof key);
    }
    if (number >= numbered->count) {
        ARRAY_RESERVE(p->scratch, *numbered, number + NUMBERS_AHEAD - numbered->count);
        memset(numbered->items + numbered->count, 0, (numbered->capacity - numbered->count) * sizeof *numbered->items);
        numbered->count = numbered->capacity;
    }
    const uint32_t far = locals->has_far_numbers ? interner_find(&locals->names, key, sizeof key) : NOT_INTERNED;
    const uint32_t local = far == NOT_INTERNED ? add_local(p) : locals->named.items[far];
    numbered->items[number] = local + 1;
    return local;
}

static inline uint32_t numbered_local(Parser *p, uint32_t number) {
    const IndexArray *numbered = &p->locals.numbered;
    if (number >= numbered->count || (!numbered->items[number] && p->locals.has_far_numbers))
        return new_numbered_local(p, number);
    if (!numbered->items[number]) numbered->items[number] = add_local(p) + 1;
    return numbered->items[number] - 1;
}

// Takes the name at the cursor if it is a number.
static inline uint32_t take_number(Lexer *lex) {
    const char *start = lex->at + (*lex->at == '%');
    uint32_t number = 0;
    const char *at = start + read_short_number(start, &number);
    if (at == start)
        for (number = 0; is_digit(*at); at++) number = number * 10 + (uint32_t)(*at - '0');
    if (at == start || at - start > LONGEST_NUMBER || char_is(*at, CHAR_IN_NAME)) return NOT_A_NUMBER;
    lex_move_to(lex, at);
    return number;
}

static uint32_t parse_named_local(Parser *p) {
    const Span name = lex_name(&p->lex);
    return named_local(p, name.chars, name.length);
}

// The name at this position, for a message.
static Span name_at(Parser *p, Position position) {
    p->lex.at = p->lex.text + position;
    return lex_name(&p->lex);
}

static LlvmValue use_unsettled_local(Parser *p, Local *local, LlvmType type, Position position) {
    Lowering *l = &p->l;
    if (type == TYPE_VOID) fail(l->errors, ERROR_INVALID, position, "a value cannot have the type 'void'");
    if (local->value.type != TYPE_VOID) {
        const Span name = name_at(p, position);
        fail(l->errors, ERROR_INVALID, position, "'%%%.*s' has type '%s', but '%s' is expected here", (int)name.length,
             name.chars, SPELL(l, local->value.type), SPELL(l, type));
    }
    local->value = type == l->label ? (LlvmValue){type, llvm_new_block(l)} : llvm_placeholder(l, type);
    local->first_use = position;
    p->locals.undefined_count++;
    return local->value;
}

__attribute__((noinline)) static LlvmValue parse_any_local(Parser *p, LlvmType type) {
    const Position position = lex_position(&p->lex);
    const uint32_t number = take_number(&p->lex);
    const uint32_t index = number == NOT_A_NUMBER ? parse_named_local(p) : numbered_local(p, number);
    Local *local = &p->locals.all.items[index];
    p->l.state.has_early_uses |= !local->is_defined && type != p->l.label;
    return local->value.type == type && type != TYPE_VOID ? local->value
                                                          : use_unsettled_local(p, local, type, position);
}

// Most uses are of a numbered local that has been seen.
static inline LlvmValue parse_local(Parser *p, LlvmType type) {
    const char *digits = p->lex.at + 1;
    uint32_t number = 0;
    const char *end = digits + read_short_number(digits, &number);
    const IndexArray *numbered = &p->locals.numbered;
    if (end == digits || char_is(*end, CHAR_IN_NAME) || number >= numbered->count || !numbered->items[number])
        return parse_any_local(p, type);
    const Local *local = &p->locals.all.items[numbered->items[number] - 1];
    if (local->value.type != type || !local->is_defined) return parse_any_local(p, type);
    lex_move_to(&p->lex, end);
    return local->value;
}

__attribute__((noinline)) static LlvmValue parse_composite_value(Parser *p, LlvmType type) {
    (void)type_parts(&p->l.types, type, p->l.position);
    return *p->lex.at == '%' ? parse_any_local(p, type) : parse_constant(p, type);
}

LlvmValue parse_value(Parser *p, LlvmType type) {
    if (is_composite(type)) return parse_composite_value(p, type);
    return *p->lex.at == '%' ? parse_local(p, type) : parse_constant(p, type);
}

LlvmValue parse_phi_input(Parser *p, LlvmType type) {
    const bool had_early_uses = p->l.state.has_early_uses;
    const LlvmValue value = parse_value(p, type);
    p->l.state.has_early_uses = had_early_uses;
    return value;
}

BlockId parse_block_name(Parser *p) {
    if (*p->lex.at != '%') lex_fail_expected(&p->lex, "the name of a block");
    return parse_local(p, p->l.label).ref;
}

BlockId parse_label(Parser *p) {
    if (!lex_take_text(&p->lex, "label")) lex_fail_expected(&p->lex, "'label'");
    return parse_block_name(p);
}

uint32_t parse_result_name(Parser *p) {
    Locals *locals = &p->locals;
    const char *digits = p->lex.at + 1;
    uint32_t number = 0;
    const char *end = digits + read_short_number(digits, &number);
    if (end == digits || number != locals->next_number || !starts_with(end, " = ")) {
        const uint32_t local = parse_defined_name(p);
        lex_expect(&p->lex, '=');
        return local;
    }
    lex_move_to(&p->lex, end + 3);
    return numbered_local(p, locals->next_number++);
}

uint32_t parse_defined_name(Parser *p) {
    const Position position = lex_position(&p->lex);
    const uint32_t number = take_number(&p->lex);
    if (number == NOT_A_NUMBER) return parse_named_local(p);
    if (number < p->locals.next_number)
        fail(p->l.errors, ERROR_INVALID, position, "this must be numbered '%%%u' or higher", p->locals.next_number);
    p->locals.next_number = number + 1;
    return numbered_local(p, number);
}

uint32_t next_unnamed_local(Parser *p) { return numbered_local(p, p->locals.next_number++); }

static void settle_earlier_mention(Parser *p, const Local *local, LlvmType type, Position position) {
    if (local->is_defined) {
        const Span name = name_at(p, position);
        fail(p->l.errors, ERROR_INVALID, position, "redefinition of '%%%.*s'", (int)name.length, name.chars);
    }
    if (local->value.type != type)
        (void)use_unsettled_local(p, &(Local){.value.type = type}, local->value.type, local->first_use);
    p->locals.undefined_count--;
}

void settle_earlier_uses(Parser *p, const Local *local, LlvmValue value, Position position) {
    settle_earlier_mention(p, local, value.type, position);
    llvm_resolve_placeholder(&p->l, local->value, value);
}

void define_block(Parser *p, uint32_t index, bool is_entry) {
    Lowering *l = &p->l;
    Local *local = &p->locals.all.items[index];
    if (local->value.type != TYPE_VOID)
        settle_earlier_mention(p, local, l->label, l->position);
    else
        local->value = (LlvmValue){l->label, is_entry ? 0 : llvm_new_block(l)};
    local->is_defined = true;
    if (!is_entry) llvm_begin_block(l, local->value.ref);
}

void check_locals_are_defined(Parser *p) {
    for (uint32_t i = 0; p->locals.undefined_count && i < p->locals.all.count; i++) {
        const Local *local = &p->locals.all.items[i];
        if (local->is_defined) continue;
        const Span name = name_at(p, local->first_use);
        fail(p->l.errors, ERROR_INVALID, local->first_use, "use of undefined %s '%%%.*s'",
             local->value.type == p->l.label ? "block" : "value", (int)name.length, name.chars);
    }
}
