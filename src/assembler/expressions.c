// Reads expressions into trees, with GNU's precedence, and evaluates them. What is known already is folded at once.
#include "assembler/state.h"

enum { MAX_HEIGHT = 64, MAX_STEPS = 4096, SUM_LEVEL = 4 };

typedef struct {
    char spelling[3];
    char operation;
    uint8_t level;
} Operator;

// One that opens another comes after it.
static const Operator operators[] = {
    {"||", 'O', 1}, {"&&", 'A', 2}, {"<<", 'L', 6}, {">>", 'R', 6}, {"==", '=', 3}, {"!=", 'N', 3}, {"<>", 'N', 3},
    {"<=", '[', 3}, {">=", ']', 3}, {"<", '<', 3},  {">", '>', 3},  {"+", '+', 4},  {"-", '-', 4},  {"|", '|', 5},
    {"&", '&', 5},  {"^", '^', 5},  {"*", '*', 6},  {"/", '/', 6},  {"%", '%', 6},
};

static const AsmExpr *new_expression(Asm *a, AsmExpr expression) {
    asm_spend(a, sizeof expression);
    return arena_copy(a->arena, &expression, sizeof expression);
}

const AsmExpr *asm_number(Asm *a, int64_t number) { return new_expression(a, (AsmExpr){.number = number}); }

const AsmExpr *asm_of_label(Asm *a, AsmLabel *label) {
    if (label->value && !label->is_weak_reference && (label->is_temporary || !label->value->operation))
        return label->value;
    return new_expression(a, (AsmExpr){.operation = 'l', .label = label});
}

const AsmExpr *asm_symbol(Asm *a, Span name) { return asm_of_label(a, asm_label(a, name)); }

const AsmExpr *asm_here(Asm *a) {
    AsmLabel *label = asm_new_label(a);
    label->at = asm_point(a);
    return asm_of_label(a, label);
}

bool asm_is_number(const AsmExpr *expression, int64_t *number) {
    if (!expression || expression->operation) return false;
    *number = expression->number;
    return true;
}

static int64_t calculate(const Asm *a, char operation, int64_t x, int64_t y) {
    const uint64_t left = (uint64_t)x, right = (uint64_t)y;
    if ((operation == '/' || operation == '%') && !y) asm_fail(a, ERROR_INVALID, "division by zero");
    switch (operation) {
    case '*': return (int64_t)(left * right);
    case '/': return y == -1 ? (int64_t)(0 - left) : x / y;
    case '%': return y == -1 ? 0 : x % y;
    case 'L': return right < 64 ? (int64_t)(left << right) : 0;
    case 'R': return right < 64 ? (int64_t)(left >> right) : 0;
    case '|': return x | y;
    case '&': return x & y;
    case '^': return x ^ y;
    case 'O': return x || y;
    case 'A': return x && y;
    case '=': return -(x == y);
    case 'N': return -(x != y);
    case '<': return -(x < y);
    case '>': return -(x > y);
    case '[': return -(x <= y);
    default: return -(x >= y);
    }
}

// Takes both labels out of the sum if their distance is known.
static void cancel(const Asm *a, AsmLabel **plus, AsmLabel **minus, int64_t *number) {
    if (!*plus || !*minus) return;
    const AsmPoint x = (*plus)->at, y = (*minus)->at;
    uint64_t distance = (uint64_t)x.offset - y.offset;
    if (*plus != *minus && (!x.piece || x.piece != y.piece || x.stretches != y.stretches)) {
        const Location to = asm_locate(a, *plus), from = asm_locate(a, *minus);
        if (!to.section || to.section != from.section) return;
        distance = to.offset - from.offset;
    }
    *number = (int64_t)((uint64_t)*number + distance);
    *plus = *minus = NULL;
}

static bool evaluate(const Asm *a, const AsmExpr *expression, AsmSum *sum, uint32_t depth, uint32_t *steps) {
    if (depth > 2 * MAX_HEIGHT || ++*steps > MAX_STEPS)
        asm_fail(a, ERROR_LIMIT, "a symbol is defined by itself, or through too many others");
    const char operation = expression->operation;
    AsmLabel *label = expression->label;
    if (label && label->value && (label->binding != STATES_WEAK || label->is_weak_reference))
        return evaluate(a, label->value, sum, depth + 1, steps);
    *sum = (AsmSum){label, NULL, expression->number};
    if (!operation || label) return true;
    AsmSum right;
    if (!evaluate(a, expression->left, sum, depth + 1, steps) ||
        !evaluate(a, expression->right, &right, depth + 1, steps))
        return false;
    if (operation != '+' && operation != '-') {
        if (sum->plus || sum->minus || right.plus || right.minus) return false;
        sum->number = calculate(a, operation, sum->number, right.number);
        return true;
    }
    if (operation == '-') right = (AsmSum){right.minus, right.plus, (int64_t)(0 - (uint64_t)right.number)};
    sum->number = (int64_t)((uint64_t)sum->number + (uint64_t)right.number);
    cancel(a, &sum->plus, &right.minus, &sum->number);
    cancel(a, &right.plus, &sum->minus, &sum->number);
    if ((sum->plus && right.plus) || (sum->minus && right.minus)) return false;
    if (right.plus) sum->plus = right.plus;
    if (right.minus) sum->minus = right.minus;
    return true;
}

bool asm_evaluate(Asm *a, const AsmExpr *expression, AsmSum *sum) {
    uint32_t steps = 0;
    const bool is_sum = evaluate(a, expression, sum, 0, &steps);
    asm_spend(a, steps);
    return is_sum;
}

int64_t asm_known_value(Asm *a, const AsmExpr *expression) {
    AsmSum sum;
    if (!asm_evaluate(a, expression, &sum) || sum.plus || sum.minus)
        asm_fail(a, ERROR_INVALID, "expected a number that is known here");
    return sum.number;
}

const AsmExpr *asm_combine(Asm *a, char operation, const AsmExpr *left, const AsmExpr *right) {
    if (!left && operation == '+') return right;
    if (!left) left = asm_number(a, 0);
    const uint32_t height = max_u32(left->height, right->height) + 1;
    if (height > MAX_HEIGHT) asm_fail(a, ERROR_LIMIT, "an expression is nested past the limit of %d", MAX_HEIGHT);
    const AsmExpr whole = {.operation = operation, .height = (uint8_t)height, .left = left, .right = right};
    AsmSum sum;
    if (asm_evaluate(a, &whole, &sum) && !sum.plus && !sum.minus) return asm_number(a, sum.number);
    return new_expression(a, whole);
}

const AsmExpr *asm_plus(Asm *a, const AsmExpr *expression, int64_t number) {
    return number ? asm_combine(a, '+', expression, asm_number(a, number)) : expression;
}

static uint32_t digit_value(char c) {
    if (c >= '0' && c <= '9') return (uint32_t)(c - '0');
    return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (uint32_t)((c | ' ') - 'a' + 10) : 16;
}

// Also `1b` and `1f`. C's suffixes are ignored.
static const AsmExpr *take_literal(Asm *a) {
    Span word = asm_take_word(a);
    const char last = word.chars[word.length - 1], second = word.length > 2 ? (char)(word.chars[1] | ' ') : '\0';
    if ((last == 'b' || last == 'f') && strspn(word.chars, "0123456789") == word.length - 1)
        return asm_of_label(a, asm_numbered_label(a, (Span){word.chars, word.length - 1}, last == 'f'));
    uint32_t base = word.chars[0] == '0' ? 8 : 10, i = 0;
    if (a->is_intel && (last | ' ') == 'h') {
        base = 16;
        word.length--;
    } else if (base == 8 && (second == 'x' || second == 'b')) {
        base = second == 'x' ? 16 : 2;
        i = 2;
    }
    uint64_t value = 0;
    for (; i < word.length && digit_value(word.chars[i]) < base; i++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(word.chars[i]), &value))
            asm_fail(a, ERROR_INVALID, "a number has more than 64 bits");
    return i + strspn(word.chars + i, "uUlL") >= word.length ? asm_number(a, (int64_t)value) : NULL;
}

static const AsmExpr *take_character(Asm *a) {
    static const char letters[] = "0bfnrt", meanings[] = "\0\b\f\n\r\t";
    const bool is_escaped = *++a->at == '\\';
    a->at += is_escaped;
    char c = *a->at;
    if (!c) return NULL;
    if (is_escaped && strchr(letters, c)) c = meanings[strchr(letters, c) - letters];
    a->at += 1 + (a->at[1] == '\'');
    return asm_number(a, (unsigned char)c);
}

static const AsmExpr *take_symbol(Asm *a) {
    const bool is_quoted = *a->at == '"';
    const Span name = *a->at == '$' ? (Span){0} : asm_take_name(a);
    if (!name.length || (!is_quoted && a->syntax->is_register && a->syntax->is_register(a, name))) return NULL;
    return span_is(name, ".") ? asm_here(a) : asm_symbol(a, name);
}

static void take_modifier(Asm *a) {
    if (*a->at != '@') return;
    const char *start = a->at;
    while (*a->at == '@') {
        a->at++;
        (void)asm_take_word(a);
    }
    if (a->modifier.length) asm_fail(a, ERROR_UNSUPPORTED, "an expression has two modifiers");
    a->modifier = (Span){start, (uint32_t)(a->at - start)};
}

static const AsmExpr *take_above(Asm *a, uint32_t level, uint32_t depth);

static const AsmExpr *take_primary(Asm *a, uint32_t depth) {
    if (depth > MAX_HEIGHT) asm_fail(a, ERROR_LIMIT, "an expression is nested past the limit of %d", MAX_HEIGHT);
    const char c = asm_peek(a);
    const AsmExpr *value = NULL;
    if (c && strchr("+-~!", c)) {
        a->at++;
        value = take_primary(a, depth + 1);
        if (!value) return NULL;
        if (c == '!') return asm_combine(a, '-', NULL, asm_combine(a, '=', value, asm_number(a, 0)));
        return c == '~' ? asm_combine(a, '^', value, asm_number(a, -1)) : asm_combine(a, c, NULL, value);
    }
    if (asm_take(a, '(')) {
        value = take_above(a, 0, depth + 1);
        if (!asm_take(a, ')')) return NULL;
    } else {
        value = c >= '0' && c <= '9' ? take_literal(a) : c == '\'' ? take_character(a) : take_symbol(a);
    }
    if (value) take_modifier(a);
    return value;
}

// An operator that no operand follows is left for the caller, as the `*` before a register must be.
static const AsmExpr *take_above(Asm *a, uint32_t level, uint32_t depth) {
    const char *start = a->at;
    const AsmExpr *left = take_primary(a, depth);
    while (left && asm_peek(a) && *a->at != ',') {
        const Operator *found = operators, *end = operators + COUNT_OF(operators);
        while (found < end && strncmp(a->at, found->spelling, strlen(found->spelling)) != 0) found++;
        if (found == end || found->level <= level) break;
        start = a->at;
        a->at += strlen(found->spelling);
        const AsmExpr *right = take_above(a, found->level, depth + 1);
        if (!right) {
            a->at = start;
            break;
        }
        left = asm_combine(a, found->operation, left, right);
    }
    if (!left) a->at = start;
    return left;
}

const AsmExpr *asm_take_term(Asm *a) { return take_above(a, SUM_LEVEL, 0); }

const AsmExpr *asm_take_expression(Asm *a) {
    a->modifier.length = 0;
    return take_above(a, 0, 0);
}

const AsmExpr *asm_expect_expression(Asm *a) {
    const AsmExpr *expression = asm_take_expression(a);
    if (!expression || a->modifier.length) asm_fail(a, ERROR_INVALID, "expected an expression");
    return expression;
}

bool asm_take_number(Asm *a, int64_t *number) {
    const char *start = a->at;
    if (asm_is_number(asm_take_expression(a), number) && !a->modifier.length) return true;
    a->at = start;
    return false;
}

int64_t asm_expect_number(Asm *a, int64_t least, int64_t greatest) {
    const int64_t number = asm_known_value(a, asm_expect_expression(a));
    if (number < least || number > greatest)
        asm_fail(a, ERROR_INVALID, "expected a number from %lld to %lld", (long long)least, (long long)greatest);
    return number;
}
