// The meanings of the table look-ups.
#pragma once

#include "interp/lanes.h"

// Returns false for any other operation.
bool evaluate_lookup(const Evaluation *e);
