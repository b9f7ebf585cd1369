// The small vocabularies of the rule language, and string helpers.
#include "rule.h"

#include "ir/type.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

const char *format(Arena *arena, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, pattern);
    (void)vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

const char *upper_case(Arena *arena, const char *text) {
    char *upper = arena_copy(arena, text, strlen(text));
    for (char *c = upper; *c; c++) *c = (char)toupper(*c);
    return upper;
}

static bool continues_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

bool mentions(const char *text, const char *name) {
    for (const char *at = text ? strstr(text, name) : NULL; at; at = strstr(at + 1, name))
        if ((at == text || !continues_name(at[-1])) && !continues_name(at[strlen(name)])) return true;
    return false;
}

const char *c_expression(Arena *arena, const char *text) {
    return text[0] == '{' ? format(arena, "(%.*s)", (int)strlen(text) - 2, text + 1) : text;
}

uint32_t type_filter_mask(Arena *arena, const char *filter, uint32_t line) {
    enum { FLOATS = 1 << LANE_F32 | 1 << LANE_F64, SCALARS = 0xFF };
    static const struct {
        const char *name;
        uint32_t mask;
    } classes[] = {{"odd", 1 << LANE_ODD}, {"i1", 1 << LANE_I1},       {"i8", 1 << LANE_I8},   {"i16", 1 << LANE_I16},
                   {"i32", 1 << LANE_I32}, {"i64", 1 << LANE_I64},     {"f32", 1 << LANE_F32}, {"f64", 1 << LANE_F64},
                   {"float", FLOATS},      {"int", SCALARS & ~FLOATS}, {"scalar", SCALARS}};
    if (!filter) return SCALARS | SCALARS << TYPE_VECTOR_FLAG;
    uint32_t mask = 0;
    for (char *rest = arena_copy(arena, filter, strlen(filter)); rest;) {
        const char *word = strsep(&rest, ",");
        const bool is_of_vectors = word[0] == 'v';
        const char *name = !strcmp(word, "vec") ? "scalar" : word + is_of_vectors;
        uint32_t found = 0;
        while (found < COUNT_OF(classes) && strcmp(classes[found].name, name) != 0) found++;
        if (found == COUNT_OF(classes)) fail(arena->errors, ERROR_INVALID, line, "unknown type filter '%s'", word);
        mask |= classes[found].mask << (is_of_vectors ? TYPE_VECTOR_FLAG : 0);
    }
    return mask;
}

const char *fixed_aux(Arena *arena, const Term *term) {
    const char *aux = term->aux;
    if (!aux) return NULL;
    if (!islower((unsigned char)aux[0])) return c_expression(arena, aux);
    if (op_has(term->op, ON_FLOATS) && mentions("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une", aux))
        return format(arena, "FCMP_%s", upper_case(arena, aux));
    if (mentions("eq ne slt sge sgt sle ult uge ugt ule", aux)) return format(arena, "ICMP_%s", upper_case(arena, aux));
    for (uint32_t op = 0; op < OP_COUNT; op++)
        if (!strcmp(op_name((Op)op), aux)) return format(arena, "OP_%s", upper_case(arena, aux));
    return NULL;
}
