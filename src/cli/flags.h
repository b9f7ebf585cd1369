// Reads flags as llc does: with one dash or two, and a value after `=` or in the next argument.
#pragma once

#include "riffle/riffle.h"

// A list of these ends with a null name.
typedef struct {
    const char *name;
    const char **value; // one of these two is null
    bool *is_set;
} Flag;

enum { FEATURE_LIST_SIZE = 4096 };

// What every command takes. Null strings were not given.
typedef struct {
    const char *triple, *arch, *cpu, *optimization, *threads, *printed_pass;
    const char *foreign_integers, *foreign_signatures;
    char features[FEATURE_LIST_SIZE]; // every -mattr, joined
    bool verifies, prints_passes, times_passes, wants_help, wants_version;
} CommonFlags;

// Reads the command's own flags and the common ones, and applies the latter to the context. Moves the other arguments
// to the front, and returns their number. Returns -1 if the command has nothing more to do, after an error or help:
// then `status` is its exit status.
int read_flags(riffle_context *context, int count, char **arguments, const Flag *own, const char *help,
               CommonFlags *common, int *status);

// Returns the index of the value in the null-terminated list; else reports an error and returns -1.
int choose_value(const char *flag, const char *value, const char *const *choices);
