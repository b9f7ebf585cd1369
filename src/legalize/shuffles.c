// Each register of the result is shuffled together from the registers that it draws on, two at a time.
// Instruction selection later plans such a tree as a whole.
#include "legalize/shuffles.h"

#include "ir/lane_map.h"
#include "legalize/parts.h"
#include "legalize/strides.h"

// Lists the distinct vectors, oldest first.
static uint32_t list_vectors(const LaneSource *sources, uint32_t lanes, Ref *vectors) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < lanes; i++) {
        const Ref vector = sources[i].vector;
        uint32_t place = 0;
        while (place < count && vectors[place] < vector) place++;
        if (!vector || (place < count && vectors[place] == vector)) continue;
        memmove(vectors + place + 1, vectors + place, (count++ - place) * sizeof *vectors);
        vectors[place] = vector;
    }
    return count;
}

Ref gather_register(Builder *b, Type type, const LaneSource *sources) {
    const uint32_t lanes = lane_count(type);
    Ref vectors[2 * MAX_REGISTER_LANES];
    uint32_t end = list_vectors(sources, lanes, vectors);
    if (end == 0) {
        bool has_zero = false;
        for (uint32_t i = 0; i < lanes; i++) has_zero |= sources[i].lane == MASK_ZERO;
        return has_zero ? build_const(b, type, 0) : build_undef(b, type);
    }
    // `vectors` is a queue: each round takes two from its front and puts their merger at its back.
    LaneSource current[MAX_REGISTER_LANES];
    uint32_t holder[MAX_REGISTER_LANES];
    for (uint32_t i = 0; i < lanes; i++) {
        current[i] = sources[i];
        holder[i] = 0;
        while (holder[i] < end && vectors[holder[i]] != sources[i].vector) holder[i]++;
    }
    for (uint32_t first = 0;; first += 2) {
        const bool is_last = end - first <= 2;
        const int32_t first_lanes = (int32_t)lane_count(type_of(b->fn, vectors[first]));
        int32_t mask[MAX_REGISTER_LANES];
        for (uint32_t i = 0; i < lanes; i++) {
            mask[i] = is_last ? current[i].lane : MASK_UNDEF;
            if (!current[i].vector || holder[i] > first + 1) continue;
            mask[i] = current[i].lane + (holder[i] == first ? 0 : first_lanes);
            current[i].lane = (int32_t)i;
            holder[i] = end;
        }
        const Ref merged = build_shuffle(b, vectors[first], first + 1 < end ? vectors[first + 1] : NO_REF, mask, lanes);
        if (is_last) return merged;
        vectors[end++] = merged;
    }
}

Ref split_shuffle(Builder *b, const Node *node) {
    Function *fn = b->fn;
    const Node shuffle = *node;
    const uint32_t lanes = lane_count(shuffle.type);
    const uint32_t register_lanes = b->target->vector_bytes / lane_bytes(shuffle.type);
    List operands[2] = {{0}};
    LaneSource *sources = ARENA_NEW(fn->arena, LaneSource, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        sources[i] = shuffle_lane_source(fn, &shuffle, i);
        if (!sources[i].vector) continue;
        List *operand = &operands[sources[i].vector != shuffle.args[0]];
        if (!operand->count) *operand = vector_registers(b, sources[i].vector);
        const uint32_t lane = (uint32_t)sources[i].lane;
        sources[i] = (LaneSource){operand->items[lane / register_lanes], (int32_t)(lane % register_lanes)};
    }
    Ref *registers = ARENA_NEW(fn->arena, Ref, lanes / register_lanes + 1);
    for (uint32_t done = 0; done * register_lanes < lanes;) {
        const uint32_t first = done * register_lanes, whole = (lanes - first) / register_lanes;
        const Type type = vector_type(shuffle.type, min_u32(register_lanes, lanes - first));
        const bool has_siblings = !builder_is_single_use(b, shuffle.args[0]);
        const uint32_t grouped =
            whole ? build_strided_registers(b, type, sources + first, whole, has_siblings, registers + done) : 0;
        if (!grouped) registers[done] = gather_register(b, type, sources + first);
        done += max_u32(grouped, 1);
    }
    return join_vector_registers(b, shuffle.type, registers);
}
