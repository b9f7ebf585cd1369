// Keeps arithmetic on extended lanes narrow for as long as it can be, which NEON's long instructions then finish.
#pragma once

#include "ir/builder.h"

static inline bool is_extension(Op op) { return op == OP_ZEXT || op == OP_SEXT; }

// The low half of each lane, and whether that takes no instruction.
Ref halved(Builder *b, Ref x);
bool is_free_to_halve(const Function *fn, Ref x);

// These two give NO_REF if they gain nothing.
// Does an add, sub or mul before its operands' last extension, if the result is sure to fit there.
Ref operation_before_extension(Builder *b, const Node *node);

// Sums extended lanes by adding neighbours, which keeps to as many registers as there were before the extension.
Ref sum_before_extension(Builder *b, Ref x, Type result);
