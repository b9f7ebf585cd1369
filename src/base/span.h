// A run of characters that need not be followed by a zero byte.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *chars;
    uint32_t length;
} Span;

static inline bool span_is(Span span, const char *text) {
    return span.length == strlen(text) && !memcmp(span.chars, text, span.length);
}
