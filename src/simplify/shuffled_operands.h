// Arithmetic whose two operands are both shuffles.
#pragma once

#include "ir/target.h"

// Does the arithmetic first and then one shuffle, where that gives the same. Else returns NO_REF.
Ref sink_shuffles(Builder *b, const Node *node);
