// Reads constants and shuffle masks out of nodes.
#pragma once

#include "ir/module.h"

// A shuffle mask holds lane numbers, or one of these.
enum { MASK_UNDEF = -1, MASK_ZERO = -2 };

static inline bool is_constant(const Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_CONST || op_of(fn, ref) == OP_CONST_DATA;
}

// The bits in each lane of an OP_CONST, zero-extended.
static inline uint64_t const_bits(const Node *node) { return (uint64_t)node->args[1] << 32 | node->args[0]; }
static inline int64_t const_signed(const Node *node) { return sign_extend(const_bits(node), lane_bits(node->type)); }

// Whether this is an OP_CONST whose lanes all hold the low bits of `value`.
static inline bool is_const_equal(const Function *fn, Ref ref, uint64_t value) {
    const Node *node = node_at(fn, ref);
    return node->op == OP_CONST && const_bits(node) == (value & low_mask(lane_bits(node->type)));
}

// The low 64 bits of one lane of any constant; an OP_UNDEF reads as zero.
static inline uint64_t const_lane(const Function *fn, Ref ref, uint32_t lane) {
    const Node *node = node_at(fn, ref);
    if (node->op != OP_CONST_DATA) return const_bits(node);
    const uint64_t *words = interned(&fn->module->pool, node->args[0])->bytes;
    return words[(size_t)lane * lane_words(node->type)];
}

// Writes type_words() words.
void const_to_words(const Function *fn, Ref ref, uint64_t *words);

// Writes type_bytes() bytes, least significant first. The lanes must be whole bytes.
void const_to_bytes(const Function *fn, Ref ref, uint8_t *bytes);

// The least and greatest lane of a constant with lanes of at most 64 bits, read as signed.
typedef struct {
    int64_t least, greatest;
} ConstRange;
ConstRange const_range(const Function *fn, Ref ref);

static inline const int32_t *shuffle_mask(const Function *fn, const Node *shuffle) {
    return interned(&fn->module->pool, shuffle->args[2])->bytes;
}
