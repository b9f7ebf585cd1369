// Turns a pattern into C: first the tests of its shape, then those that may use any of its names.
#include "rule.h"

typedef struct {
    Text *out;
    Text late_tests;
    Text names; // those declared so far
    const RuleSet *set;
    const Rule *rule;
    uint32_t node_count;
} Matcher;

// Declares the name, or tests that it has the same value again.
static void bind(Matcher *m, const char *c_type, const char *name, const char *value) {
    if (mentions("fn target n t bits lanes size aux b s ref", name))
        fail(m->out->arena->errors, ERROR_INVALID, m->rule->line, "the name '%s' is reserved", name);
    if (mentions(m->names.chars.items, name)) {
        text_format(m->out, "if (%s != %s) break; ", name, value);
        return;
    }
    text_format(&m->names, "%s ", name);
    text_format(m->out, "const %s %s = %s; (void)%s; ", c_type, name, value, name);
}

static void match_type(Matcher *m, const Term *term, const char *type) {
    if (term->type)
        text_format(m->out, "if (!(type_class(%s) & 0x%XU)) break; ", type,
                    type_filter_mask(m->out->arena, term->type, m->rule->line));
}

static void match_number(Matcher *m, const Term *term, const char *value) {
    if (term->kind == TERM_NUMBER)
        text_format(&m->late_tests, "if (%s != (uint32_t)%s) break; ", value, c_expression(m->out->arena, term->text));
    else if (term->kind != TERM_NAME)
        fail(m->out->arena->errors, ERROR_INVALID, m->rule->line, "'%s' stands where a plain number does", term->text);
    else if (!is_wildcard(term))
        bind(m, "uint32_t", term->text, value);
}

static void match_value(Matcher *m, const Term *term, const char *ref);

static void match_args(Matcher *m, const Term *term, const char *node) {
    Arena *arena = m->out->arena;
    match_type(m, term, format(arena, "%s->type", node));
    const char *aux = fixed_aux(arena, term);
    if (aux)
        text_format(term->aux[0] == '{' ? &m->late_tests : m->out, "if (%s->aux != %s) break; ", node, aux);
    else if (term->aux)
        bind(m, "uint32_t", term->aux, format(arena, "%s->aux", node));
    for (uint32_t i = 0; i < term->count; i++)
        (i < op_operand_count(term->op) ? match_value : match_number)(m, term->args[i],
                                                                      format(arena, "%s->args[%u]", node, i));
}

static void match_value(Matcher *m, const Term *term, const char *ref) {
    Arena *arena = m->out->arena;
    if (term->binding) bind(m, "Ref", term->binding, ref);
    if (term->kind == TERM_NAME) {
        if (!is_wildcard(term)) bind(m, "Ref", term->text, ref);
        match_type(m, term, format(arena, "type_of(fn, %s)", ref));
        return;
    }
    if (term->kind == TERM_NODE && !term->op)
        fail(arena->errors, ERROR_INVALID, m->rule->line, "unknown operation '%s'", term->text);
    const char *node = format(arena, "node%u_", ++m->node_count);
    text_format(m->out, "const Node *const %s = node_at(fn, %s); if (%s->op != OP_%s) break; ", node, ref, node,
                upper_case(arena, op_name(term->op ? term->op : OP_CONST)));
    if (term->kind == TERM_NODE) {
        match_args(m, term, node);
        if (term->is_single_use)
            text_format(&m->late_tests,
                        m->set->target ? "if (!select_can_fold(s, %s)) break; "
                                       : "if (!builder_is_single_use(b, %s)) break; ",
                        ref);
        return;
    }
    match_type(m, term, format(arena, "%s->type", node));
    if (term->kind == TERM_NUMBER) {
        text_format(&m->late_tests, "if (!is_const_equal(fn, %s, (uint64_t)%s)) break; ", ref,
                    c_expression(arena, term->text));
    } else if (strcmp(term->text, "_") != 0) {
        bind(m, "int64_t", term->text, format(arena, "const_signed(%s)", node));
        bind(m, "uint64_t", format(arena, "u%s", term->text), format(arena, "const_bits(%s)", node));
    }
}

void write_match(Text *out, const RuleSet *set, const Rule *rule) {
    Matcher m = {.out = out, .late_tests.arena = out->arena, .names.arena = out->arena, .set = set, .rule = rule};
    if (rule->pattern->binding) bind(&m, "Ref", rule->pattern->binding, "ref");
    match_args(&m, rule->pattern, "n");
    text_append(out, m.late_tests.chars.items, m.late_tests.chars.count);
    if (rule->guard) text_format(out, "if (!%s) break; ", rule->guard);
}
