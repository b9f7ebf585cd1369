// Keeps the float operations of a strict function where they are.
#pragma once

#include "ir/rewriter.h"

// Builds `node`, the translation of an old one that uses the floating-point environment.
Ref pin_float_operation(Rewriter *r, Ref old, Node node);
