// The meanings of the table look-ups.
#include "interp/lanes.h"

bool evaluate_lookup(const Evaluation *e) {
    const Value *in = e->operands;
    if (e->node->op != OP_PERMUTE && e->node->op != OP_LOOKUP) return false;
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++) {
        if (e->node->op == OP_PERMUTE) {
            const uint32_t index = value_byte(in[2], lane);
            set_lane(e, lane, value_byte(in[index / 16 % 2], index % 16));
            continue;
        }
        const uint32_t index = value_byte(in[0], lane), size = lane_count(in[2].type);
        const bool is_found = index < size * e->node->args[2];
        set_lane(e, lane, is_found ? value_byte(in[2 + index / size], index % size) : value_byte(in[1], lane));
    }
    return true;
}
