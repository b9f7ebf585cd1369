// Reads the names of registers, for constraints and for operands alike.
#include "ir/inline_assembly.h"

#include <strings.h>

int32_t asm_numbered_name(Span name, const char *prefix, uint32_t count) {
    const size_t start = strlen(prefix);
    if (name.length <= start || name.length > start + 4 || strncasecmp(name.chars, prefix, start) != 0) return -1;
    if (name.chars[start] == '0' && name.length > start + 1) return -1;
    uint32_t number = 0;
    for (size_t i = start; i < name.length; i++) {
        if (name.chars[i] < '0' || name.chars[i] > '9') return -1;
        number = number * 10 + (uint32_t)(name.chars[i] - '0');
    }
    return number < count ? (int32_t)number : -1;
}

int32_t asm_listed_name(Span name, const char *list) {
    for (int32_t index = 0; *list; index++) {
        const size_t length = strcspn(list, " ");
        if (length == name.length && !strncasecmp(name.chars, list, length)) return index;
        list += length + (list[length] != '\0');
    }
    return -1;
}
