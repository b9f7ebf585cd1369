// The helpers of expand_neon.rules.
#include "legalize/expansion.h"

#include "legalize/expand_neon.rules.inc"

Ref expand_neon(Builder *b, const Node *node) { return neon_expansions(b, node); }
