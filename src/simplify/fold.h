// Folding that is always a gain, whatever the target and the stage. Both the simplifier and the legalizer use it.
#pragma once

#include "ir/builder.h"

// A simpler value for the node, or NO_REF.
Ref fold_node(Builder *b, const Node *node);

// For a lane-wise operation, which has no plain numbers among its args.
static inline bool has_undefined_operand(const Function *fn, const Node *node) {
    return op_is_lanewise((Op)node->op) &&
           (op_of(fn, node->args[0]) == OP_UNDEF || op_of(fn, node->args[1]) == OP_UNDEF ||
            op_of(fn, node->args[2]) == OP_UNDEF);
}

// An undefined value may differ at each reading, and an expansion or a repeated compare reads an operand twice.
// These two read each once.
static inline bool needs_defined_operands(const Node *node) { return node->op != OP_FADD && node->op != OP_FMUL; }

// Builds the node again, with zero for each undefined operand.
Ref with_zeros_for_undefined(Builder *b, const Node *node) __attribute__((cold));
