// What every target's spelling of moves shares.
#include "shuffle/spelling.h"

#include <stdarg.h>
#include <stdio.h>

const char *spell(Speller *sp, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(sp->arena, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *spell_as(Speller *sp, Expression value, Type type) {
    const MoveSpelling *spelling = moves_of(sp->target)->spelling;
    value.type = spelling->held_as(sp->target, value.type);
    type = spelling->held_as(sp->target, type);
    return value.type == type ? value.text : spelling->convert(sp, value, type);
}

const char *spell_constant(Speller *sp, const uint8_t *bytes, uint32_t size) {
    const char *name = spell(sp, "k%u", sp->constant_count++);
    text_format(&sp->constants, "    static const unsigned char %s[%u] = {", name, size);
    for (uint32_t i = 0; i < size; i++) text_format(&sp->constants, "%s%u", i ? ", " : "", bytes[i]);
    text_add(&sp->constants, "};\n");
    return name;
}
