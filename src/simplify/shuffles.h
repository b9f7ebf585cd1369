// Folds shuffles as they are built.
#pragma once

#include "ir/target.h"

// For a shuffle, concat, slice or splat_lane: a simpler or more canonical value, or NO_REF.
// It runs in the legalizer too, where an operand may be an OP_PROMOTED, or an OP_CONCAT that stands for a wide vector.
Ref fold_shuffle(Builder *b, const Node *node);

// For any node, in the simplifier only: merges what moves lanes into shuffles. Returns NO_REF if nothing applies.
Ref combine_shuffles(Builder *b, const Node *node);

// For a builder that does not combine shuffles itself: builds one, which may undo those that made its operands.
Ref build_merged_shuffle(Builder *b, Ref x, Ref y, const int32_t *mask, uint32_t lanes);

// For permute_one and permute_two: NO_REF unless the indices are constant.
Ref permutation_as_shuffle(Builder *b, const Node *node);
