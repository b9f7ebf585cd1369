// How the legalizer holds values too wide for a register. Such a vector is a constant, undefined, or an OP_CONCAT
// of two shorter ones, the first with low_lane_count() lanes; such an integer is a constant, undefined or an OP_PAIR.
#pragma once

#include "ir/target.h"

typedef struct {
    Ref low, high;
} Halves;

// The greatest power of two below the number of lanes.
static inline uint32_t low_lane_count(Type type) { return next_power_of_two(lane_count(type)) / 2; }

// Also takes apart and joins vectors that do fit a register, with shuffles.
Halves split_value(Builder *b, Ref value);
Ref join_halves(Builder *b, Type type, Ref low, Ref high);

// The registers of a vector with legal lanes, lowest first: all are full but perhaps the last.
List vector_registers(Builder *b, Ref vector);
Ref join_vector_registers(Builder *b, Type type, const Ref *registers);
