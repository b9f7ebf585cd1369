// Shuffles that read or give more than 256 bits.
#pragma once

#include "target/x86/emit.h"

bool x86_is_wide_shuffle(const Function *fn, const Node *node);

Arg x86_select_wide_shuffle(Selector *s, Ref ref);

// Without AVX512BW, one that moves bytes or words is made from halves. Gives NO_REF for any other.
Ref x86_lower_wide_shuffle(Builder *b, const Node *node);
