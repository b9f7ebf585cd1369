// What -print-after-all, -print-after and -time-passes show, all on standard error.
#pragma once

#include "riffle/riffle.h"

// `only` is a pass's name, or null for all.
void print_passes(riffle_context *context, const char *only);
void time_passes(riffle_context *context);

// Prints the times, if any were taken. Warns if the pass that was to be printed never ran.
void finish_observing(void);
