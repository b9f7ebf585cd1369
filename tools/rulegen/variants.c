// Writes out each way round that a pattern's commuting operations can match, and finds rules that can never fire.
#include "rule.h"

enum { MAX_COMMUTING = 6 };

typedef struct {
    const Term *terms[MAX_COMMUTING];
    uint32_t count;
} Commuting;

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

// How often the name is bound, or used in C, within the term.
static uint32_t occurrences(const Term *term, const char *name) {
    uint32_t count = same_text(term->binding, name);
    if (term->kind != TERM_NODE) count += mentions(term->text, name);
    count += mentions(term->aux, name);
    for (uint32_t i = 0; i < term->count; i++) count += occurrences(term->args[i], name);
    return count;
}

static bool is_free_name(const Rule *rule, const Term *term) {
    return is_wildcard(term) || (occurrences(rule->pattern, term->text) == 1 && !mentions(rule->guard, term->text));
}

static bool matches_anything(const Rule *rule, const Term *term) {
    return term->kind == TERM_NAME && !term->type && is_free_name(rule, term);
}

static void find_commuting(Arena *arena, const Rule *rule, const Term *term, Commuting *found) {
    if (term->op && op_has(term->op, COMMUTES) && term->count >= 2 && !is_constant_pattern(term->args[1]) &&
        !(matches_anything(rule, term->args[0]) && matches_anything(rule, term->args[1]))) {
        if (found->count == MAX_COMMUTING)
            fail(arena->errors, ERROR_LIMIT, rule->line, "too many commuting operations");
        found->terms[found->count++] = term;
    }
    for (uint32_t i = 0; i < term->count; i++) find_commuting(arena, rule, term->args[i], found);
}

static Term *swapped_copy(Arena *arena, const Term *term, const Commuting *commuting, uint32_t swaps) {
    Term *copy = arena_copy(arena, term, sizeof *term);
    uint32_t flip = 0;
    for (uint32_t i = 0; i < commuting->count; i++)
        if (commuting->terms[i] == term) flip = swaps >> i & 1;
    for (uint32_t i = 0; i < term->count; i++)
        copy->args[i] = swapped_copy(arena, term->args[i < 2 ? i ^ flip : i], commuting, swaps);
    return copy;
}

// Whether `general`, a part of `rule`, surely matches whatever `special` does.
static bool covers(Arena *arena, const Rule *rule, const Term *general, const Term *special) {
    static const Term anything = {.kind = TERM_NAME, .text = "_"};
    if (type_filter_mask(arena, special->type, rule->line) & ~type_filter_mask(arena, general->type, rule->line))
        return false;
    if (general->binding && occurrences(rule->pattern, general->binding) > 1) return false;
    switch (general->kind) {
    case TERM_NAME: return is_free_name(rule, general);
    case TERM_CONSTANT:
        return is_free_name(rule, general) && (special->kind == TERM_CONSTANT || special->kind == TERM_NUMBER);
    case TERM_NUMBER: return general->text[0] != '{' && same_text(general->text, special->text);
    case TERM_NODE: break;
    }
    if (general->op != special->op || general->is_single_use > special->is_single_use) return false;
    if (fixed_aux(arena, general) ? !same_text(general->aux, special->aux)
                                  : general->aux && occurrences(rule->pattern, general->aux) > 1)
        return false;
    for (uint32_t i = 0; i < general->count; i++)
        if (!covers(arena, rule, general->args[i], i < special->count ? special->args[i] : &anything)) return false;
    return true;
}

static bool uses_instruction(const Term *result, const Term *instruction) {
    if (is_instruction(result) && same_text(result->text, instruction->text) && !result->type && !instruction->type)
        return true;
    for (uint32_t i = 0; i < result->count; i++)
        if (uses_instruction(result->args[i], instruction)) return true;
    return false;
}

// Whether the target has the instructions of `earlier` whenever it has those of `later`.
static bool is_as_available(const Term *earlier, const Term *later) {
    if (is_instruction(earlier) && !uses_instruction(later, earlier)) return false;
    for (uint32_t i = 0; i < earlier->count; i++)
        if (!is_as_available(earlier->args[i], later)) return false;
    return true;
}

// The line of an earlier rule that always beats this one, or 0.
static uint32_t beaten_by(Arena *arena, const RuleSet *set, const Rule *rule) {
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const Rule *earlier = &set->rules.items[i];
        if (earlier->pattern->op == rule->pattern->op && !earlier->guard && !is_helper(earlier->result) &&
            is_as_available(earlier->result, rule->result) && covers(arena, earlier, earlier->pattern, rule->pattern))
            return earlier->line;
    }
    return 0;
}

void expand_variants(Arena *arena, RuleSet *set) {
    RuleSet expanded = {.name = set->name, .target = set->target, .prefix = set->prefix};
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const Rule *rule = &set->rules.items[i];
        Commuting commuting = {.count = 0};
        find_commuting(arena, rule, rule->pattern, &commuting);
        const uint32_t count_before = expanded.rules.count;
        uint32_t winner = 0;
        for (uint32_t swaps = 0; swaps < 1U << commuting.count; swaps++) {
            Rule variant = *rule;
            variant.pattern = swapped_copy(arena, rule->pattern, &commuting, swaps);
            winner = beaten_by(arena, &expanded, &variant);
            if (!winner) ARRAY_PUSH(arena, expanded.rules, variant);
        }
        if (expanded.rules.count == count_before)
            fail(arena->errors, ERROR_INVALID, rule->line, "this rule can never fire: line %u always wins", winner);
    }
    *set = expanded;
}
