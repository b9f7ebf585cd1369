// Expands a table look-up with whichever kind the target has.
#pragma once

#include "ir/target.h"

// For pshufb, permute and lookup; NO_REF for anything else.
Ref expand_lookup(Builder *b, const Node *node);

// Whether the target can look bytes up in a register.
bool has_byte_shuffle(Builder *b);

// A pshufb whose indices are each a nibble, or that with the top bit set. The target must have a byte shuffle.
Ref look_up_nibbles(Builder *b, Ref table, Ref indices);

// Whether there is a native look-up of 8 indices in one table.
bool has_lookup(Builder *b);
