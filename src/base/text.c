// Appends to growing strings.
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { USUAL_FORMAT_SIZE = 64 };

void text_append(Text *text, const char *chars, size_t size) {
    ARRAY_RESERVE(text->arena, text->chars, size + 1);
    if (size) memcpy(text->chars.items + text->chars.count, chars, size);
    text->chars.count += (uint32_t)size;
    text->chars.items[text->chars.count] = '\0';
}

void text_format(Text *text, const char *format, ...) {
    for (size_t size = USUAL_FORMAT_SIZE;;) {
        ARRAY_RESERVE(text->arena, text->chars, size + 1);
        const size_t room = text->chars.capacity - text->chars.count;
        va_list arguments;
        va_start(arguments, format);
        size = (size_t)vsnprintf(text->chars.items + text->chars.count, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            text->chars.count += (uint32_t)size;
            return;
        }
    }
}
