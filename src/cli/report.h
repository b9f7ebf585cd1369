// Prints errors and warnings as clang does, in colour on a terminal.
#pragma once

#include "riffle/riffle.h"

// These two return the exit status of a failure. `file` may be null.
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_last_error(const riffle_context *context, const char *file);

// A riffle_warning_handler whose `user` is the file's name, or null.
void report_warning(void *file, const riffle_diagnostic *warning);

bool uses_colour(int descriptor);

// Flushes it, and reports a failure to write.
bool finish_standard_output(void);
