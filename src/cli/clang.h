// Finds the user's clang, asks it what it would run, and runs those commands.
#pragma once

#include "words.h"

#include <limits.h>

// The one that RIFFLE_CLANG names, or the newest on the path whose bitcode riffle reads. Reports a failure.
bool find_clang(char path[PATH_MAX]);

// Returns its exit status, after reporting one that could not start or was killed. If `errors` is not null, its
// standard error goes to that file, and its output nowhere.
int run_program(char *const *arguments, const char *errors);

// A private folder for the files between commands. A signal that would end the process waits until it is removed.
bool open_work_folder(char path[PATH_MAX]);
void close_work_folder(const char *path);
