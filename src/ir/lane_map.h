// Reads any of the shuffle operations as one thing: a choice of an operand's lane for each lane of the result.
#pragma once

#include "ir/constant.h"

// `lane` is MASK_UNDEF or MASK_ZERO if there is no vector.
typedef struct {
    Ref vector;
    int32_t lane;
} LaneSource;

static inline bool op_is_shuffle(Op op) {
    return op == OP_SHUFFLE || op == OP_CONCAT || op == OP_SLICE || op == OP_SPLAT_LANE;
}

static inline LaneSource shuffle_lane_source(const Function *fn, const Node *node, uint32_t lane) {
    if (node->op == OP_SLICE) return (LaneSource){node->args[0], (int32_t)(node->args[1] + lane)};
    if (node->op == OP_SPLAT_LANE) return (LaneSource){node->args[0], (int32_t)node->args[1]};
    const int32_t index = node->op == OP_CONCAT ? (int32_t)lane : shuffle_mask(fn, node)[lane];
    const int32_t first_lanes = (int32_t)lane_count(type_of(fn, node->args[0]));
    if (index < 0) return (LaneSource){NO_REF, index};
    return index < first_lanes ? (LaneSource){node->args[0], index} : (LaneSource){node->args[1], index - first_lanes};
}
