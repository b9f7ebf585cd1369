// Tells perf what loaded code is.
#pragma once

#include "output/object.h"

// Appends the functions' names to /tmp/perf-PID.map and, for those that have lines, records to /tmp/jit-PID.dump.
// A failure is a warning.
void tell_perf(Object *object, const uint64_t *addresses);
