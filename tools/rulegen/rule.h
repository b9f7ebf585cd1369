// A parsed rules file, and the steps of the generator. docs/rules.md describes the language.
#pragma once

#include "base/text.h"
#include "ir/op.h"

typedef enum {
    TERM_NODE,     // (name args...): an operation, an instruction or a helper
    TERM_NAME,     // x, or _
    TERM_CONSTANT, // #k
    TERM_NUMBER,   // 3, or {C}
} TermKind;

enum { MAX_TERM_ARGS = 8 };

typedef struct Term {
    TermKind kind;
    const char *text;
    const char *binding, *aux, *type; // or null; C keeps its braces
    Op op;                            // OP_NONE unless the node is an operation
    bool is_single_use;
    uint32_t count;
    struct Term *args[MAX_TERM_ARGS];
} Term;

typedef struct {
    uint32_t line, choice; // which of its line's rules, where brackets make several
    const char *text;      // with that choice made
    Term *pattern, *result;
    const char *guard; // or null
} Rule;

typedef struct {
    const char *name;
    const char *target, *prefix; // null for a rewrite set
    ARRAY(Rule) rules;
} RuleSet;

typedef struct {
    Arena *arena;
    const char *path;
    ARRAY(RuleSet) sets;
} RuleFile;

// Failures carry a line number as their position.
void parse_rule_file(RuleFile *file, char *text);

// Adds the variants that commuting operations call for, and rejects a rule that can never fire.
void expand_variants(Arena *arena, RuleSet *set);

// Statements that `break` unless the rule's pattern and guard match, and declare its names.
void write_match(Text *out, const RuleSet *set, const Rule *rule);

// Statements that `break` unless the target has every instruction of the result.
void write_availability(Text *out, const RuleSet *set, const Rule *rule);

// Statements that build the result and return it.
void write_result(Text *out, const char *path, const RuleSet *set, const Rule *rule);

const char *format(Arena *arena, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
const char *upper_case(Arena *arena, const char *text);

// Whether C text, which may be null, has this identifier.
bool mentions(const char *text, const char *name);

// The set of type_class() bits that a filter allows.
uint32_t type_filter_mask(Arena *arena, const char *filter, uint32_t line);

// C for the term's aux; null if it has none, or if it is a name that is no predicate or operation.
const char *fixed_aux(Arena *arena, const Term *term);

// C text without its braces.
const char *c_expression(Arena *arena, const char *text);

// What a rewrite leaves in its builder's `last_rule`.
static inline uint32_t rule_number(const Rule *rule) { return rule->line << 8 | rule->choice; }

static inline bool is_instruction(const Term *term) { return term->kind == TERM_NODE && term->text[0] < 'a'; }
static inline bool is_helper(const Term *term) { return term->kind == TERM_NODE && !term->op && !is_instruction(term); }
static inline bool is_wildcard(const Term *term) { return term->kind == TERM_NAME && !strcmp(term->text, "_"); }

static inline bool is_constant_pattern(const Term *term) {
    return term->kind == TERM_CONSTANT || term->kind == TERM_NUMBER || term->op == OP_CONST ||
           term->op == OP_CONST_DATA;
}
