// What the files that give operations their meanings share: one evaluation, and access to its lanes.
#pragma once

#include "interp/evaluate.h"
#include "ir/llvm_type.h"

typedef struct {
    const Module *module;
    const Node *node;
    const Value *operands;
    uint32_t flags;   // EvaluateFlag
    uint64_t *result; // all zero to begin with
} Evaluation;

// These four are for lanes of at most 64 bits.
static inline uint64_t unsigned_lane(Value value, uint32_t lane) { return value.words[lane]; }
static inline int64_t signed_lane(Value value, uint32_t lane) {
    return sign_extend(value.words[lane], lane_bits(value.type));
}

static inline void set_lane(const Evaluation *e, uint32_t lane, uint64_t bits) {
    e->result[lane] = bits & low_mask(lane_bits(e->node->type));
}

// Byte `index` of the whole value, counting from the least significant. The lanes must be whole bytes.
static inline uint8_t value_byte(Value value, uint32_t index) {
    const uint32_t size = lane_bytes(value.type);
    return (uint8_t)(value.words[index / size] >> index % size * 8);
}

static inline Value lane_value(Value value, uint32_t lane) {
    return (Value){lane_type(value.type), value.words + (size_t)lane * lane_words(value.type)};
}

// The number in a float lane, and the lane nearest to a number. Both flush denormals if the flags ask for it.
double float_lane(const Evaluation *e, Value value, uint32_t lane);
void set_float_lane(const Evaluation *e, uint32_t lane, double number);

// Each of these returns false for an operation that is not its own, and for undefined behaviour.
bool evaluate_integer_lanes(const Evaluation *e);
bool evaluate_float_lane(const Evaluation *e, uint32_t lane);
bool evaluate_across_lanes(const Evaluation *e);
bool evaluate_lookup(const Evaluation *e);
bool evaluate_crypto(const Evaluation *e);
bool evaluate_strings(const Evaluation *e);

// For the rows of ops/neon.def, ops/x86.def, ops/avx512.def and ops/power.def.
bool evaluate_neon(const Evaluation *e);
bool evaluate_x86(const Evaluation *e);
bool evaluate_avx512(const Evaluation *e);
bool evaluate_power(const Evaluation *e);

// For those of ops/floats.def.
bool evaluate_halves(const Evaluation *e);

// The node's float Op on two halves, or two bfloats.
uint64_t evaluate_on_shorts(const Evaluation *e, TypeTag tag, uint64_t a, uint64_t b);
