// Cuts assembly into statements, and reads the words, names, strings and floats in one.
#include "assembler/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_QUOTATION = 100, LONGEST_FLOAT = 800 };

_Noreturn void asm_fail(const Asm *a, ErrorKind kind, const char *format, ...) {
    char problem[ERROR_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const AsmSource source = a->state->source;
    if (!source.text) fail(a->arena->errors, kind, source.position, "%s", problem);
    fail(a->arena->errors, kind, source.position, "%s, in the assembly '%.*s'", problem,
         (int)min_u32((uint32_t)strcspn(source.text, "\n"), LONGEST_QUOTATION), source.text);
}

_Noreturn void asm_fail_instruction(const Asm *a, const char *mnemonic, bool is_known) {
    asm_fail(a, ERROR_UNSUPPORTED, is_known ? "no known form of '%s' takes these operands" : "unknown instruction '%s'",
             mnemonic);
}

void asm_spend(Asm *a, uint64_t amount) {
    if (amount > a->state->budget) asm_fail(a, ERROR_LIMIT, "the assembly expands past its limit");
    a->state->budget -= amount;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_word_char(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || is_digit(c) || c == '_'; }
bool asm_is_name_char(char c) { return is_word_char(c) || c == '.' || c == '$' || (unsigned char)c >= 0x80; }

char asm_peek(Asm *a) {
    while (is_blank(*a->at)) a->at++;
    return *a->at;
}

bool asm_take(Asm *a, char c) {
    if (asm_peek(a) != c) return false;
    a->at++;
    return true;
}

void asm_expect(Asm *a, char c) {
    if (!asm_take(a, c)) asm_fail(a, ERROR_INVALID, "expected '%c'", c);
}

void asm_expect_end(Asm *a) {
    if (asm_peek(a)) asm_fail(a, ERROR_INVALID, "unexpected '%.20s'", a->at);
}

static Span take_while(Asm *a, bool (*belongs)(char)) {
    (void)asm_peek(a);
    const char *start = a->at;
    while (belongs(*a->at)) a->at++;
    return (Span){start, (uint32_t)(a->at - start)};
}

Span asm_take_word(Asm *a) { return take_while(a, is_word_char); }

int32_t asm_take_listed(Asm *a, const char *list) {
    const Span word = asm_take_word(a);
    const int32_t index = asm_listed_name(word, list);
    if (index < 0) a->at = word.chars;
    return index;
}

int32_t asm_take_numbered(Asm *a, const char *prefix, uint32_t count) {
    const Span word = asm_take_word(a);
    const int32_t number = asm_numbered_name(word, prefix, count);
    if (number < 0) a->at = word.chars;
    return number;
}

Span asm_take_rest(Asm *a) {
    (void)asm_peek(a);
    const Span rest = {a->at, (uint32_t)strlen(a->at)};
    a->at += rest.length;
    return rest;
}

static char take_escape(Asm *a) {
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char c = *a->at++;
    if ((c | ' ') == 'x') {
        uint32_t value = 0;
        for (; is_digit(*a->at) || ((*a->at | ' ') >= 'a' && (*a->at | ' ') <= 'f'); a->at++)
            value = value * 16 + (uint32_t)(is_digit(*a->at) ? *a->at - '0' : (*a->at | ' ') - 'a' + 10);
        return (char)value;
    }
    if (!is_digit(c)) return strchr(letters, c) ? meanings[strchr(letters, c) - letters] : c;
    uint32_t value = (uint32_t)(c - '0');
    for (uint32_t i = 1; i < 3 && is_digit(*a->at); i++) value = value * 8 + (uint32_t)(*a->at++ - '0');
    return (char)value;
}

bool asm_take_string(Asm *a, Span *string) {
    if (!asm_take(a, '"')) return false;
    Text text = {a->arena, {0}};
    text_add(&text, "");
    for (char c; (c = *a->at++) != '"'; text_add_char(&text, c)) {
        if (!c || (c == '\\' && !*a->at)) asm_fail(a, ERROR_INVALID, "a string is not closed");
        if (c == '\\') c = take_escape(a);
    }
    *string = (Span){text.chars.items, text.chars.count};
    return true;
}

Span asm_take_name(Asm *a) {
    Span name;
    if (!asm_take_string(a, &name)) return take_while(a, asm_is_name_char);
    if (memchr(name.chars, '\0', name.length)) asm_fail(a, ERROR_INVALID, "a name cannot hold a zero byte");
    return name;
}

Span asm_expect_name(Asm *a) {
    const Span name = asm_take_name(a);
    if (!name.length) asm_fail(a, ERROR_INVALID, "expected a name");
    return name;
}

// The point is taken out and the exponent adjusted, since the locale decides what strtod takes for one.
bool asm_take_float(Asm *a, bool is_single, double *value) {
    char digits[LONGEST_FLOAT + 32];
    const char *start = a->at;
    const bool is_negative = asm_take(a, '-');
    if (!is_negative) (void)asm_take(a, '+');
    const int32_t special = asm_take_listed(a, "nan inf infinity");
    uint32_t length = 0;
    long exponent = 0;
    for (bool is_fraction = false; special < 0 && length < LONGEST_FLOAT; a->at++) {
        if (!is_digit(*a->at) && (*a->at != '.' || is_fraction)) break;
        exponent -= is_fraction;
        is_fraction |= *a->at == '.';
        if (*a->at != '.') digits[length++] = *a->at;
    }
    if (length && (*a->at | ' ') == 'e') {
        char *end = NULL;
        const long written = strtol(a->at + 1, &end, 10);
        exponent += written > INT16_MAX ? INT16_MAX : written < INT16_MIN ? INT16_MIN : written;
        a->at = end;
    }
    if ((!length && special < 0) || is_word_char(*a->at)) {
        a->at = start;
        return false;
    }
    (void)snprintf(digits + length, sizeof digits - length, special < 0 ? "e%ld" : special ? "inf" : "nan", exponent);
    *value = is_single ? (double)strtof(digits, NULL) : strtod(digits, NULL);
    if (is_negative) *value = -*value;
    return true;
}

// The length of the string or the character constant that opens the text, or 1.
static size_t quoted_length(const char *text) {
    size_t length = 1;
    if (*text == '\'' && text[1] && text[1] != '\n') {
        length = text[1] == '\\' && text[2] ? 3 : 2;
        return length + (text[length] == '\'');
    }
    if (*text != '"') return 1;
    while (text[length] && text[length] != '"' && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

// On ARM an `@` does, but not in a macro's `\@` or in the name of a symbol's version.
static bool opens_comment(const char *text, const char *comment, Span before) {
    if (!strncmp(text, "//", 2) || (*text == '#' && !before.length)) return true;
    if (*text != *comment || comment[1]) return false;
    if (*text != '@' || !before.length) return true;
    return before.chars[before.length - 1] != '\\' && (before.length < 7 || memcmp(before.chars, ".symver", 7) != 0);
}

void asm_split(Asm *a, const char *text, Position position, bool *in_comment, AsmSources *statements) {
    const char *comment = a->target->arch->encoding->comment;
    char *start = arena_allocate(a->arena, strlen(text) + 1), *end = start;
    for (;;) {
        if (*in_comment && *text) {
            const char *close = strstr(text, "*/");
            *in_comment = !close;
            text = close ? close + 2 : text + strlen(text);
        } else if (!strncmp(text, "/*", 2)) {
            *in_comment = true;
            text += 2;
            if (end != start) *end++ = ' ';
        } else if (opens_comment(text, comment, (Span){start, (uint32_t)(end - start)})) {
            text += strcspn(text, "\n");
        } else if (!*text || *text == '\n' || *text == ';') {
            while (end != start && is_blank(end[-1])) end--;
            *end = '\0';
            if (end != start) ARRAY_PUSH(a->arena, *statements, (AsmSource){start, position});
            if (!*text++) return;
            start = ++end;
        } else if (end == start && is_blank(*text)) {
            text++;
        } else {
            for (size_t length = quoted_length(text); length--;) *end++ = *text++;
        }
    }
}
