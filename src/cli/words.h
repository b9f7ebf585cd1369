// Lists of a command's arguments, and the text that holds them: response files, and the commands that clang prints.
#pragma once

#include <stdbool.h>

// Zero-initialise. Once it has an item, a null follows the last.
typedef struct {
    char **items;
    int count, capacity;
} Words;

// Ends the program if memory has run out.
void add_word(Words *words, const char *word);

// Adds the words up to the end of the line, and moves past that. Quotes and backslashes work as in GNU's response
// files. The words are cut out of the text itself.
void split_line(char **text, Words *words);

// Puts the words of each @FILE in its place. Returns false after reporting an error.
bool expand_response_files(int count, char **arguments, Words *expanded);
