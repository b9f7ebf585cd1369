// Prints errors and warnings, with the line that they are about and a caret.
#include "report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_EXCERPT = 160, CONTEXT_BEFORE_CARET = 100, MESSAGE_SIZE = 8192 };

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define MAGENTA "\033[1;35m"
#define PLAIN "\033[0m"

static const char *input_file; // or null

void report_on_file(const char *name) { input_file = name; }

bool uses_colour(int descriptor) {
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(descriptor) && !(refusal && refusal[0]) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void set_colour(const char *colour) {
    if (uses_colour(STDERR_FILENO)) (void)fputs(colour, stderr);
}

// Input may hold control characters, which a terminal would obey.
static void print_visibly(const char *chars, size_t length) {
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = (unsigned char)chars[i];
        (void)fputc((c < ' ' && c != '\t') || c == '\x7F' ? '?' : c, stderr);
    }
}

static void print_string(const char *string) { print_visibly(string, strlen(string)); }

static bool continues_character(char c) { return ((unsigned char)c & 0xC0) == 0x80; }

static void print_excerpt(const char *line, size_t caret) {
    const size_t length = strlen(line);
    if (caret > length) caret = length;
    size_t start = length > LONGEST_EXCERPT && caret > CONTEXT_BEFORE_CARET ? caret - CONTEXT_BEFORE_CARET : 0;
    size_t end = length - start > LONGEST_EXCERPT ? start + LONGEST_EXCERPT : length;
    while (start < caret && continues_character(line[start])) start++;
    while (end > caret && continues_character(line[end])) end--;
    (void)fputs(start ? "..." : "", stderr);
    print_visibly(line + start, end - start);
    (void)fprintf(stderr, "%s\n%s", end < length ? "..." : "", start ? "   " : "");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(line[i])) (void)fputc(line[i] == '\t' ? '\t' : ' ', stderr);
    set_colour(GREEN);
    (void)fputc('^', stderr);
    set_colour(PLAIN);
    (void)fputc('\n', stderr);
}

static void print_diagnostic(const riffle_diagnostic *diagnostic) {
    const bool is_warning = diagnostic->kind == RIFFLE_OK;
    const bool has_place = input_file && diagnostic->line;
    set_colour(BOLD);
    print_string(has_place ? input_file : "riffle");
    if (has_place) (void)fprintf(stderr, ":%u:%u", diagnostic->line, diagnostic->column);
    (void)fputs(": ", stderr);
    set_colour(is_warning ? MAGENTA : RED);
    (void)fputs(is_warning ? "warning: " : "error: ", stderr);
    set_colour(PLAIN BOLD);
    if (input_file && !has_place) {
        print_string(input_file);
        (void)fputs(": ", stderr);
    }
    if (diagnostic->kind == RIFFLE_INTERNAL) (void)fputs("a fault in riffle: ", stderr);
    print_string(diagnostic->message);
    set_colour(PLAIN);
    (void)fputc('\n', stderr);
    if (has_place) print_excerpt(diagnostic->source_line, diagnostic->column - 1);
}

int report_error(const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_diagnostic(&(riffle_diagnostic){.kind = RIFFLE_INVALID, .message = message});
    return EXIT_FAILURE;
}

int report_last_error(const riffle_context *context) {
    print_diagnostic(riffle_last_error(context));
    return EXIT_FAILURE;
}

void report_warning(void *user, const riffle_diagnostic *warning) {
    (void)user;
    print_diagnostic(warning);
}

bool finish_standard_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return true;
    report_error("cannot write to standard output: %s", strerror(errno));
    return false;
}
