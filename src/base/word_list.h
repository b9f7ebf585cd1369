// Lists of names as one string, with a space between them. Long tables of names then need no relocations.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The word need not be followed by a zero byte. The list may be null.
bool word_list_has(const char *list, const char *word, size_t length);

// Steps over up to `*count` words, and takes their number from it. Returns the next word, or null at the list's end.
const char *word_list_skip(const char *list, size_t *count);
