// Division by a constant, as multiplication and shifts.
#pragma once

#include "ir/rewriter.h"

// For a division or remainder whose divisor is constant, perhaps differing by lane. Gives NO_REF if it cannot help.
Ref divide_by_constant(Builder *b, const Node *node);

// For an old icmp. Gives NO_REF unless it compares a remainder with a constant, which needs no division.
Ref test_remainder(Rewriter *r, const Node *compare);
