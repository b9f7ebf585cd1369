// Defines and expands macros and repetitions. Their arguments are put into the text, which is then read anew.
#include "assembler/state.h"

#include <strings.h>

enum { EXPANSION_COST = 64 };

// How many statements lie before the one that closes the block.
static uint32_t find_end(Asm *a, const AsmSource *following, uint32_t count, const char *openers, const char *closers) {
    for (uint32_t i = 0, depth = 0; i < count; i++) {
        Span name = {following[i].text, 0};
        while (asm_is_name_char(name.chars[name.length])) name.length++;
        asm_spend(a, 1);
        if (asm_listed_name(name, closers) >= 0 && !depth--) return i;
        depth += asm_listed_name(name, openers) >= 0;
    }
    asm_fail(a, ERROR_INVALID, "this is not closed");
}

// Blanks separate arguments as commas do, but not around an operator or within brackets.
static Span take_argument(Asm *a) {
    static const char operators[] = "+-*/|&^<>=";
    const bool is_quoted = asm_peek(a) == '"';
    const char *start = a->at += is_quoted, *end = start;
    for (int32_t depth = 0; *a->at; end = ++a->at) {
        const char c = *a->at;
        if (is_quoted ? c == '"' : c == ',' && depth <= 0) break;
        if (is_quoted && c == '\\' && a->at[1]) a->at++;
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (is_quoted || depth > 0 || (c != ' ' && c != '\t')) continue;
        const char next = asm_peek(a);
        if (!next || next == ',' || (!strchr(operators, end[-1]) && !(strchr(operators, next) && a->at[1] == ' ')))
            break;
        a->at--;
    }
    if (is_quoted) asm_expect(a, '"');
    (void)asm_take(a, ',');
    return (Span){start, (uint32_t)(end - start)};
}

static Span take_value(Asm *a) {
    const char *start = a->at;
    int64_t number = 0;
    if (!a->state->evaluates_arguments || !asm_take(a, '%') || !asm_take_number(a, &number)) {
        a->at = start;
        return take_argument(a);
    }
    (void)asm_take(a, ',');
    Text text = {a->arena, {0}};
    text_format(&text, "%lld", (long long)number);
    return (Span){text.chars.items, text.chars.count};
}

static uint32_t find_parameter(Asm *a, const AsmMacro *macro, Span name) {
    uint32_t i = 0;
    for (; i < macro->parameters.count; i++) {
        const Span own = macro->parameters.items[i].name;
        if (own.length == name.length && !memcmp(own.chars, name.chars, name.length)) break;
    }
    asm_spend(a, i);
    return i;
}

static void substitute(Asm *a, Text *text, const char *line, const AsmMacro *macro, const Span *arguments) {
    for (const char *mark; (mark = strchr(line, '\\'));) {
        text_append(text, line, (size_t)(mark - line));
        Span name = {mark + 1, 0};
        while (asm_is_name_char(name.chars[name.length]) && name.chars[name.length] != '.') name.length++;
        const uint32_t index = find_parameter(a, macro, name);
        line = name.chars + name.length;
        if (index < macro->parameters.count) {
            asm_spend(a, arguments[index].length);
            text_append(text, arguments[index].chars, arguments[index].length);
        } else if (mark[1] == '@') {
            text_format(text, "%u", a->state->expansions);
            line++;
        } else if (mark[1] == '(' && mark[2] == ')') {
            line += 2;
        } else {
            text_append(text, mark, name.length + 1);
        }
    }
    text_add(text, line);
    text_add_char(text, '\n');
}

static void expand(Asm *a, const AsmMacro *macro, const Span *arguments) {
    const AsmSource caller = a->state->source;
    Text text = {a->arena, {0}};
    text_add(&text, "");
    for (uint32_t i = 0; i < macro->length; i++) {
        asm_spend(a, strlen(macro->body[i].text));
        substitute(a, &text, macro->body[i].text, macro, arguments);
    }
    asm_spend(a, EXPANSION_COST + 4 * (uint64_t)text.chars.count);
    a->state->expansions++;
    asm_run_text(a, text.chars.items, caller.position);
    a->state->source = caller;
}

// Whatever the case of its name.
static AsmMacro *find_macro(Asm *a, Span name, bool adds) {
    AsmState *state = a->state;
    if (!adds && !state->macros.count) return NULL;
    char *key = arena_copy(a->arena, name.chars, name.length);
    for (char *c = key; *c; c++) *c = *c >= 'A' && *c <= 'Z' ? (char)(*c | ' ') : *c;
    const uint32_t id = adds ? intern(&state->macro_names, a->arena, key, name.length)
                             : interner_find(&state->macro_names, key, name.length);
    if (id == state->macros.count) ARRAY_PUSH(a->arena, state->macros, (AsmMacro){0});
    return id == NOT_INTERNED ? NULL : &state->macros.items[id];
}

uint32_t asm_define_macro(Asm *a, const AsmSource *following, uint32_t count) {
    AsmMacro *macro = find_macro(a, asm_expect_name(a), true);
    if (macro->body) asm_fail(a, ERROR_INVALID, "the macro is defined already");
    (void)asm_take(a, ',');
    while (asm_peek(a)) {
        AsmParameter parameter = {.name = asm_expect_name(a), .fallback = {"", 0}};
        const int32_t kind = asm_take(a, ':') ? asm_take_listed(a, "req vararg") : -1;
        parameter.is_required = kind == 0;
        parameter.takes_rest = kind == 1;
        if (asm_take(a, '='))
            parameter.fallback = take_argument(a);
        else
            (void)asm_take(a, ',');
        ARRAY_PUSH(a->arena, macro->parameters, parameter);
    }
    macro->body = following;
    macro->length = find_end(a, following, count, ".macro", ".endm .endmacro");
    return macro->length + 1;
}

void asm_purge_macro(Asm *a) {
    AsmMacro *macro = find_macro(a, asm_expect_name(a), false);
    if (macro) *macro = (AsmMacro){0};
}

// For `name=value`, gives that parameter and moves on to the value.
static uint32_t take_keyword(Asm *a, const AsmMacro *macro, uint32_t otherwise) {
    const Span word = asm_take_word(a);
    const uint32_t index = asm_take(a, '=') && *a->at != '=' ? find_parameter(a, macro, word) : UINT32_MAX;
    if (index < macro->parameters.count) return index;
    a->at = word.chars;
    return otherwise;
}

bool asm_run_macro(Asm *a, Span name) {
    const AsmMacro *found = find_macro(a, name, false);
    if (!found || !found->body) return false;
    const AsmMacro macro = *found;
    const AsmParameter *parameters = macro.parameters.items;
    asm_spend(a, macro.parameters.count * sizeof(Span));
    Span *arguments = ARENA_ZEROED(a->arena, Span, macro.parameters.count);
    for (uint32_t i = 0; asm_peek(a); i++) {
        i = take_keyword(a, &macro, i);
        if (i >= macro.parameters.count) asm_fail(a, ERROR_INVALID, "the macro is given too many arguments");
        arguments[i] = parameters[i].takes_rest ? asm_take_rest(a) : take_value(a);
    }
    for (uint32_t i = 0; i < macro.parameters.count; i++) {
        if (arguments[i].length) continue;
        if (parameters[i].is_required) asm_fail(a, ERROR_INVALID, "the macro lacks an argument");
        arguments[i] = parameters[i].fallback;
    }
    expand(a, &macro, arguments);
    a->state->leaves_macro = false;
    return true;
}

uint32_t asm_repeat(Asm *a, Span directive, const AsmSource *following, uint32_t count) {
    const uint32_t length = find_end(a, following, count, ".rept .rep .irp .irpc", ".endr");
    const int32_t kind = asm_listed_name(directive, ".irp .irpc");
    if (kind < 0) {
        int64_t rounds = asm_expect_number(a, INT64_MIN, INT64_MAX);
        asm_expect_end(a);
        while (rounds-- > 0 && length && !a->state->leaves_macro) asm_run(a, following, length);
        return length + 1;
    }
    AsmParameter parameter = {.name = asm_expect_name(a)};
    const AsmMacro macro = {{&parameter, 1, 1}, following, length};
    (void)asm_take(a, ',');
    Span characters = kind ? take_argument(a) : (Span){"", 0};
    do {
        const Span argument = kind ? (Span){characters.chars++, min_u32(characters.length, 1)} : take_argument(a);
        characters.length -= characters.length != 0;
        const char *next = a->at;
        expand(a, &macro, &argument);
        a->at = next;
    } while (kind ? characters.length : (uint32_t)asm_peek(a));
    return length + 1;
}
