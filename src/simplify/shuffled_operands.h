// Arithmetic whose two operands are both shuffles, and shuffles of two results.
#pragma once

#include "ir/target.h"

// Does the arithmetic first and then one shuffle, where that gives the same. Else returns NO_REF.
Ref sink_shuffles(Builder *b, const Node *node);

// For a shuffle that takes turns between a * b - c and a * b + c: one operation, if the target has it. Else NO_REF.
Ref alternate_fmas(Builder *b, const Node *shuffle);
