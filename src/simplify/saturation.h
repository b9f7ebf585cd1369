// Keeps saturating operations as they are, in a module that reads the sticky flag which they set.
#pragma once

#include "ir/target.h"

bool sets_saturation_flag(const Module *module, const Node *node);

// Builds the node. Fails if the flag is not the target's own.
Ref pin_saturating_operation(Builder *b, Node node);
