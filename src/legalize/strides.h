// Plans the registers of an interleaving or deinterleaving shuffle as a group, so that they share their steps.
#pragma once

#include "ir/lane_map.h"
#include "ir/target.h"

enum { MAX_REGISTER_LANES = 64 };

// One register from lanes of any number of registers.
Ref gather_register(Builder *b, Type type, const LaneSource *sources);

// `sources` gives each lane of `count` whole registers of `type`, as a lane of a whole register. If the first few of
// them interleave 2, 3, 4 or 8 fields, or the first is one field of that many, builds those and returns their number.
uint32_t build_strided_registers(Builder *b, Type type, const LaneSource *sources, uint32_t count, bool has_siblings,
                                 Ref *registers);
