// Finds vectors of which only the sum of the lanes matters, such as a loop's accumulator and all that is added to it.
// Their terms may be gathered into fewer lanes, by the instructions that add neighbouring products or differences.
#pragma once

#include "ir/target.h"

// By Ref: whether the value is such a sum, or only its sum matters. Null unless `regroup_sum` would improve one of
// them.
const bool *find_sums(const Function *fn, const Target *target, Arena *arena);

// Builds a value with the same sum as the node's.
Ref regroup_sum(Builder *b, const Node *node);
