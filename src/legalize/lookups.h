// Expands a table look-up with whichever kind the target has.
#pragma once

#include "ir/target.h"

// For pshufb, permute and lookup; NO_REF for anything else.
Ref expand_lookup(Builder *b, const Node *node);
