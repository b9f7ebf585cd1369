// Without AVX512BW, a shuffle of 512 bits that moves bytes or words is made from halves.
#include "ir/lane_map.h"
#include "legalize/strides.h"
#include "target/x86/lower.h"

enum { HALF = 32 };

static bool is_wide(const Function *fn, const Node *node) {
    return x86_is_zmm(node->type) || x86_is_zmm(type_of(fn, node->args[0])) ||
           (op_operand_count((Op)node->op) > 1 && x86_is_zmm(type_of(fn, node->args[1])));
}

static bool moves_whole_dwords(const Function *fn, const Node *node) {
    const int32_t per_dword = 4 / (int32_t)lane_bytes(node->type);
    LaneSource dword = {NO_REF, MASK_UNDEF};
    for (uint32_t i = 0; i < lane_count(node->type) && per_dword > 1; i++) {
        const int32_t within = (int32_t)i % per_dword;
        if (within == 0) dword = (LaneSource){NO_REF, MASK_UNDEF};
        LaneSource source = shuffle_lane_source(fn, node, i);
        if (source.lane == MASK_UNDEF) continue;
        if (source.vector && source.lane % per_dword != within) return false;
        if (source.vector) source.lane -= within;
        if (dword.lane != MASK_UNDEF && (dword.vector != source.vector || dword.lane != source.lane)) return false;
        dword = source;
    }
    return true;
}

// The casts around slices and concatenations keep folding from making the wide shuffle anew.
Ref x86_lower_wide_shuffle(Builder *b, const Node *node) {
    if (!is_wide(b->fn, node) || moves_whole_dwords(b->fn, node)) return NO_REF;
    const uint32_t lanes = lane_count(node->type), half_lanes = HALF / lane_bytes(node->type);
    Ref halves[2] = {NO_REF, NO_REF};
    for (uint32_t half = 0; half * half_lanes < lanes; half++) {
        LaneSource sources[HALF];
        for (uint32_t i = 0; i < half_lanes; i++) {
            const uint32_t lane = half * half_lanes + i;
            sources[i] = lane < lanes ? shuffle_lane_source(b->fn, node, lane) : (LaneSource){NO_REF, MASK_UNDEF};
            if (!sources[i].vector || !x86_is_zmm(type_of(b->fn, sources[i].vector))) continue;
            const Ref whole = as_register(b, sources[i].vector, TYPE_I64);
            sources[i].vector =
                as_lanes(b, build_slice(b, whole, (uint32_t)sources[i].lane / half_lanes * 4, 4), node->type);
            sources[i].lane %= (int32_t)half_lanes;
        }
        halves[half] = as_lanes(b, gather_register(b, vector_type(node->type, half_lanes), sources), TYPE_I64);
    }
    return as_type(b, halves[1] ? build_concat(b, halves[0], halves[1]) : halves[0], node->type);
}
