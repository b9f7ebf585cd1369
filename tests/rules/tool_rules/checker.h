// Checks rewrite rules: makes random nodes in the shape of a rule's pattern, and evaluates them before and after.
#pragma once

#include "../../../tools/rulegen/rule.h"
#include "ir/target.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t next_random(Random *random) {
    uint64_t mixed = random->state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return mixed ^ mixed >> 29;
}

static inline uint32_t random_below(Random *random, uint32_t limit) { return (uint32_t)(next_random(random) % limit); }

// A lane value of the kinds that guards look for and that arithmetic gets wrong.
uint64_t edge_value(Random *random, Type type);

// Builds a node that may match the pattern, on OP_PARAMs. Gives NO_REF if the types that it drew do not fit.
Ref build_instance(Builder *b, Random *random, const Term *pattern);

// Whether the two values agree wherever the first is defined. Adds how many inputs could be compared to `compared`.
// With `exhaustive`, the first two parameters take every pair of values if their lanes have 8 bits.
bool values_agree(const Function *fn, Random *random, Ref before, Ref after, bool exhaustive, uint32_t *compared);
