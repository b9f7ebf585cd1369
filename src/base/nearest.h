// Finds the name that a misspelt one probably meant. It is all in this header, since the command uses it too.
#pragma once

#include <ctype.h>
#include <stddef.h>

enum { LONGEST_COMPARED_NAME = 48, MOST_SPELLING_ERRORS = 3 };

// Set `given` and `length`, and offer each known name to consider_name.
typedef struct {
    const char *given;
    size_t length;
    const char *nearest; // null while none is near
    size_t nearest_length, distance;
} NameSearch;

static inline size_t smaller_size(size_t a, size_t b) { return a < b ? a : b; }
static inline int same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// How many letters must be added, dropped, changed or swapped with a neighbour. Case does not count.
static inline size_t spelling_distance(const char *a, size_t rows, const char *b, size_t columns) {
    unsigned char distances[LONGEST_COMPARED_NAME + 1][LONGEST_COMPARED_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = smaller_size(distances[i - 1][j], distances[i][j - 1]) + 1;
                best = smaller_size(best, (size_t)distances[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = smaller_size(best, distances[i - 2][j - 2] + 1U);
            distances[i][j] = (unsigned char)best;
        }
    }
    return distances[rows][columns];
}

// A name is near if at most a third of the given letters are wrong.
static inline void consider_name(NameSearch *search, const char *name, size_t length) {
    if (length > LONGEST_COMPARED_NAME || search->length > LONGEST_COMPARED_NAME) return;
    const size_t distance = spelling_distance(search->given, search->length, name, length);
    if (distance > smaller_size(search->length / 3, MOST_SPELLING_ERRORS)) return;
    if (search->nearest && distance >= search->distance) return;
    search->nearest = name;
    search->nearest_length = length;
    search->distance = distance;
}
