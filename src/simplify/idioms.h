// Finds the operations that source code spells out in simpler ones.
#pragma once

#include "ir/builder.h"

// The node as an idiom, or NO_REF. The legalizer may expand an idiom again, so only the simplifier calls this.
Ref find_idiom(Builder *b, const Node *node);
