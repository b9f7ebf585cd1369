// The helpers of expand_power.rules.
#include "legalize/expansion.h"

#include "legalize/expand_power.rules.inc"

Ref expand_power(Builder *b, const Node *node) { return power_expansions(b, node); }
