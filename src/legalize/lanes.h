// Works on vectors one lane at a time.
#pragma once

#include "ir/builder.h"

// Gives NO_REF for an operation that cannot be done so.
Ref expand_by_lanes(Builder *b, const Node *node);
