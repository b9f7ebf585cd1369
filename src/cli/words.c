// Splits text into arguments.
#include "words.h"

#include "files.h"
#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RESPONSE_FILES = 100 }; // so that one that names itself comes to an end

void add_word(Words *words, const char *word) {
    if (words->count + 1 >= words->capacity) {
        words->capacity = 2 * words->capacity + 16;
        char **items = realloc(words->items, (size_t)words->capacity * sizeof *items);
        if (!items) exit(report_error("out of memory"));
        words->items = items;
    }
    words->items[words->count++] = (char *)word;
    words->items[words->count] = NULL;
}

void split_line(char **text, Words *words) {
    char *at = *text;
    for (char ending = ' '; ending && ending != '\n';) {
        char *const start = at, *end = at, quote = '\0';
        for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (*at == '\\' && at[1])
                *end++ = *++at;
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                *end++ = *at;
        }
        ending = *at;
        *end = '\0';
        if (at > start) add_word(words, start);
        at += ending != '\0';
    }
    *text = at;
}

static bool expand(const char *argument, Words *expanded, int *files) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (argument[0] != '@' || !argument[1]) {
        add_word(expanded, argument);
        return true;
    }
    if (++*files > MOST_RESPONSE_FILES)
        return !report_error("'%s' is past the limit of %d response files", argument, MOST_RESPONSE_FILES);
    char *text = read_text_file(argument + 1);
    if (!text) return false;
    if (!strncmp(text, byte_order_mark, strlen(byte_order_mark))) text += strlen(byte_order_mark);
    Words words = {0};
    while (*text) split_line(&text, &words);
    bool is_expanded = true;
    for (int i = 0; is_expanded && i < words.count; i++) is_expanded = expand(words.items[i], expanded, files);
    free(words.items);
    return is_expanded;
}

bool expand_response_files(int count, char **arguments, Words *expanded) {
    for (int i = 0, files = 0; i < count; i++)
        if (!expand(arguments[i], expanded, &files)) return false;
    return true;
}
