// Reads a rules file: joins continued lines, repeats rules with brackets, and parses their terms.
#include "rule.h"

#include <ctype.h>

typedef struct {
    Arena *arena;
    const char *at;
    uint32_t line;
} Cursor;

_Noreturn static void expected(const Cursor *c, const char *what) {
    fail(c->arena->errors, ERROR_INVALID, c->line, "expected %s at '%.30s'", what, c->at);
}

static void skip_spaces(Cursor *c) {
    while (isspace((unsigned char)*c->at)) c->at++;
}

static bool take(Cursor *c, const char *token) {
    if (strncmp(c->at, token, strlen(token)) != 0) return false;
    c->at += strlen(token);
    return true;
}

// A name, a number or braced C.
static const char *take_word(Cursor *c) {
    const char *start = c->at;
    if (*c->at == '{') {
        uint32_t depth = 0;
        do {
            if (!*c->at) expected(c, "'}'");
            depth += *c->at == '{';
            depth -= *c->at++ == '}';
        } while (depth);
    } else {
        (void)take(c, "-");
        while (isalnum((unsigned char)*c->at) || *c->at == '_' || *c->at == ',') c->at++;
    }
    if (c->at == start) expected(c, "a name");
    return arena_copy(c->arena, start, (size_t)(c->at - start));
}

static Op find_op(const char *name) {
    for (uint32_t op = 0; op < OP_COUNT; op++)
        if (!strcmp(op_name((Op)op), name)) return (Op)op;
    return OP_NONE;
}

static Term *parse_term(Cursor *c) {
    skip_spaces(c);
    Term *term = ARENA_ZEROED(c->arena, Term, 1);
    if (take(c, "(")) {
        term->text = take_word(c);
        term->op = find_op(term->text);
        term->is_single_use = take(c, "!");
        if (take(c, ".")) term->aux = take_word(c);
        if (take(c, ":")) term->type = take_word(c);
        for (skip_spaces(c); !take(c, ")"); skip_spaces(c)) {
            if (term->count == MAX_TERM_ARGS) expected(c, "')'");
            term->args[term->count++] = parse_term(c);
        }
        if (term->op && term->count > 3) expected(c, "at most three args before this");
        return term;
    }
    const bool is_constant = take(c, "#");
    term->text = take_word(c);
    if (take(c, "@")) {
        Term *bound = parse_term(c);
        bound->binding = term->text;
        return bound;
    }
    term->kind = isalpha((unsigned char)term->text[0]) || term->text[0] == '_' ? TERM_NAME : TERM_NUMBER;
    if (is_constant) term->kind = TERM_CONSTANT;
    if (take(c, ":")) term->type = take_word(c);
    return term;
}

static Rule parse_rule(Cursor c, uint32_t choice) {
    Rule rule = {.line = c.line, .choice = choice, .text = c.at};
    rule.pattern = parse_term(&c);
    if (!rule.pattern->op) fail(c.arena->errors, ERROR_INVALID, c.line, "unknown operation '%s'", rule.pattern->text);
    skip_spaces(&c);
    if (take(&c, "if ")) {
        skip_spaces(&c);
        rule.guard = c_expression(c.arena, take_word(&c));
        skip_spaces(&c);
    }
    if (!take(&c, "=>")) expected(&c, "'=>'");
    rule.result = parse_term(&c);
    skip_spaces(&c);
    if (*c.at) expected(&c, "the end of the rule");
    return rule;
}

// The rule with choice `index` of each bracket. Sets `choices` to how many there are.
static const char *choose(Cursor c, uint32_t index, uint32_t *choices) {
    Text text = {.arena = c.arena};
    *choices = 1;
    while (*c.at) {
        const size_t length = *c.at == '[' ? strcspn(c.at + 1, "[]") : 0;
        if (!length || c.at[length + 1] != ']' || !memchr(c.at + 1, '|', length)) {
            text_add_char(&text, *c.at++);
            continue;
        }
        uint32_t count = 0;
        for (char *rest = arena_copy(c.arena, c.at + 1, length); rest; count++) {
            const char *choice = strsep(&rest, "|");
            if (count == index) text_add(&text, choice);
        }
        if (*choices > 1 && count != *choices) expected(&c, "as many choices as the other brackets have");
        *choices = count;
        c.at += length + 2;
    }
    return text.chars.items;
}

static void parse_statement(RuleFile *file, Cursor c) {
    const bool selects = take(&c, "select ");
    if (selects || take(&c, "rewrite ")) {
        const char *words[3] = {NULL};
        for (uint32_t i = 0; i < (selects ? 3U : 1U); i++) {
            skip_spaces(&c);
            words[i] = take_word(&c);
        }
        ARRAY_PUSH(c.arena, file->sets, (RuleSet){.name = words[0], .target = words[1], .prefix = words[2]});
        return;
    }
    if (!file->sets.count) expected(&c, "'rewrite' or 'select'");
    RuleSet *set = &ARRAY_LAST(file->sets);
    for (uint32_t index = 0, choices = 1; index < choices; index++)
        ARRAY_PUSH(c.arena, set->rules, parse_rule((Cursor){c.arena, choose(c, index, &choices), c.line}, index));
}

static void cut_comment(char *line) {
    for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (mark[1] && !isspace((unsigned char)mark[1])) continue;
        *mark = '\0';
        return;
    }
}

void parse_rule_file(RuleFile *file, char *text) {
    Text statement = {.arena = file->arena};
    uint32_t first_line = 0;
    for (uint32_t number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        cut_comment(line);
        if (!line[strspn(line, " \t\r")]) continue;
        if (!isspace((unsigned char)line[0])) {
            if (statement.chars.count) parse_statement(file, (Cursor){file->arena, statement.chars.items, first_line});
            statement.chars.count = 0;
            first_line = number;
        }
        text_add(&statement, line);
    }
    if (statement.chars.count) parse_statement(file, (Cursor){file->arena, statement.chars.items, first_line});
}
