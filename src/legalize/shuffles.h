// Turns shuffles of vectors wider than a register into shuffles of their registers.
#pragma once

#include "ir/target.h"

// For a shuffle, concat, slice or splat_lane with legal lanes, whose result or an operand is too wide.
Ref split_shuffle(Builder *b, const Node *node);
