// Division by a constant, as multiplication and shifts.
#pragma once

#include "ir/builder.h"

// For a division or remainder whose divisor is constant, perhaps differing by lane. Gives NO_REF if it cannot help.
Ref divide_by_constant(Builder *b, const Node *node);
