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

static inline Ref new_parameter(Builder *b, Type type) {
    return build_node(b, OP_PARAM, 0, type, b->fn->nodes.count, 0, 0);
}

// In legal code an i32, zero-extended, stands for a narrower lane.
static inline bool is_widened_lane(const Node *node) {
    return (node->op == OP_EXTRACT || node->op == OP_REDUCE) && node->type == TYPE_I32;
}

enum { ANY_LANES = -1 };

// Builds a node that may match the pattern, on OP_PARAMs. Gives NO_REF if the types that it drew do not fit.
// Unless `byte` is ANY_LANES it favours lanes of 8 bits, and that is its first constant of 8 bits.
// With `holds_parts`, an operand too long for a register is made of its halves, as the legalizer holds it.
Ref build_instance(Builder *b, Random *random, const Term *pattern, int32_t byte, bool holds_parts);

typedef struct {
    const Function *fn;
    Ref ref;
} Sample;

typedef struct {
    Module *module;
    ARRAY(Sample) by_op[OP_COUNT];
} Samples;

// The text must be followed by SOURCE_PADDING zeros.
void read_samples(Samples *samples, const Target *target, const char *text, Arena *arena, Arena *scratch);

// Copies some node of that operation, with its operands, into a function of the samples' module. May give NO_REF.
Ref build_sample(Builder *b, Random *random, const Samples *samples, Op op);

// How many of the function's parameters have lanes of 8 bits.
uint32_t count_byte_parameters(const Function *fn);

// Whether the two nodes agree wherever the first is defined. Adds how many inputs could be compared to `compared`.
// The first `exhausted` parameters with lanes of 8 bits, at most two, take every combination of values.
// `flags` are EvaluateFlags.
bool values_agree(const Function *fn, Random *random, Ref before, Ref after, uint32_t flags, uint32_t exhausted,
                  uint32_t *compared);
