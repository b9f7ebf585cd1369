// A growing string in an arena, always followed by a zero byte once anything has been added.
#pragma once

#include "base/array.h"

typedef struct Text {
    Arena *arena;
    ARRAY(char) chars;
} Text;

void text_append(Text *text, const char *chars, size_t size);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }
static inline void text_add_char(Text *text, char c) { text_append(text, &c, 1); }
