// Prints errors and warnings as clang does, in colour on a terminal.
#pragma once

#include "riffle/riffle.h"

// Every message from now on names this file.
void report_on_file(const char *name);

// These two return the exit status of a failure.
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_last_error(const riffle_context *context);

// A riffle_warning_handler.
void report_warning(void *user, const riffle_diagnostic *warning);

bool uses_colour(int descriptor);

// Flushes it, and reports a failure to write.
bool finish_standard_output(void);
