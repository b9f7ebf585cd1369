// Rounds floats to whole numbers where a target has no instruction for it.
#pragma once

#include "ir/builder.h"

// `op` is floor, ceil, ftrunc, round_even or round_away.
Ref round_in_fixed_direction(Builder *b, Op op, Ref x);
Ref round_in_current_mode(Builder *b, Ref x);

// The same without raising inexact, for a vector of float: it rounds in every direction, and chooses by the control
// register.
Ref round_by_reading_mode(Builder *b, Ref x);
