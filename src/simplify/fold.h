// Folding that is always a gain, whatever the target and the stage. Both the simplifier and the legalizer use it.
#pragma once

#include "ir/builder.h"

// A simpler value for the node, or NO_REF.
Ref fold_node(Builder *b, const Node *node);
