// Spells the names of rows that stand for several intrinsics, and lists the types that a row is worth trying at.
#include "intrinsics/intrinsics.h"

#include <stdio.h>

static const char marks[] = "#%?~!";

bool intrinsic_spells_type(const Intrinsic *row) { return strpbrk(row->name, marks) != NULL; }

static const char *lane_letters(char mark, Type type) {
    static const char letters[][6][3] = {{"b", "w", "d", "q", "ps", "pd"}, {"qi", "hi", "si", "di", "sf", "df"}};
    if (mark == '!') return lane_bits(type) == 32 ? "ss" : "sd";
    return letters[mark == '~'][floor_log2(lane_bytes(type)) + (is_float(type) ? 2 : 0)];
}

IntrinsicName intrinsic_name(const Intrinsic *row, LlvmType t) {
    IntrinsicName name = {{0}};
    char *end = name.chars;
    for (const char *at = row->name; *at; at++) {
        const size_t room = sizeof name.chars - (size_t)(end - name.chars);
        if (*at == '#' || *at == '%')
            end += snprintf(end, room, "%u", *at == '#' ? type_bits(t) : lane_count(t));
        else if (strchr(marks, *at))
            end += snprintf(end, room, "%s", lane_letters(*at, t));
        else
            *end++ = *at;
    }
    return name;
}

SampleTypes intrinsic_sample_types(TypeSet set) {
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};
    SampleTypes types = {.count = !set};
    for (uint32_t bytes = 4; bytes <= (set & V_OTHER(OF_ANY_INTS | OF_FLOATS) ? 32 : 64); bytes *= 2) {
        for (uint32_t i = 0; i < COUNT_OF(lanes); i++) {
            const Type type = bytes == 4 ? lanes[i] : vector_of_bytes(lanes[i], bytes);
            if (type_set_has(set, type)) types.items[types.count++] = type;
        }
        const LlvmType half = tagged_type(TAG_HALF, bytes == 4 ? TYPE_I16 : vector_of_bytes(TYPE_I16, bytes));
        if (set & OR_HALVES && type_set_has(set, half)) types.items[types.count++] = half;
    }
    return types;
}

LlvmType intrinsic_spelled_type(const Intrinsic *row, const char *name) {
    if (strncmp(row->name, name, strcspn(row->name, marks)) != 0) return TYPE_VOID;
    const SampleTypes types = intrinsic_sample_types(row->types);
    for (uint32_t i = 0; i < types.count; i++)
        if (!strcmp(intrinsic_name(row, types.items[i]).chars, name)) return types.items[i];
    return TYPE_VOID;
}
