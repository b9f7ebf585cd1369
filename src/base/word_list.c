// Searches lists of names.
#include "base/word_list.h"

#include <string.h>

bool word_list_has(const char *list, const char *word, size_t length) {
    enum { LONGEST_WORD = 63 };
    char sought[LONGEST_WORD + 1];
    if (!list || !length || length > LONGEST_WORD) return false;
    memcpy(sought, word, length);
    sought[length] = '\0';
    const char *at = strstr(list, sought);
    if (!at || strcspn(sought, " ") != length) return false;
    for (; at; at = strstr(at + 1, sought))
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

const char *word_list_skip(const char *list, size_t *count) {
    for (; list && *count; --*count) {
        list = strchr(list, ' ');
        if (list) list++;
    }
    return list;
}
