// The helpers of expand_x86.rules.
#include "legalize/expansion.h"

#include "legalize/expand_x86.rules.inc"

Ref expand_x86(Builder *b, const Node *node) { return x86_expansions(b, node); }
