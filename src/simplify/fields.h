// Finds loads and stores of interleaved fields, for targets with instructions such as ld3 and st4.
#pragma once

#include "ir/rewriter.h"

// For the old load or store `old`, whose translation is `node`: builds it from such instructions if that is how
// it is used, and returns its value. Else gives NO_REF.
Ref group_fields(Rewriter *r, Ref old, const Node *node);
