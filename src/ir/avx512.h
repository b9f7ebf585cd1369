// What the `aux` of AVX-512's operations holds.
#pragma once

#include "ir/control_registers.h"

enum { IMMEDIATE_BITS = 0xFF, RAISES_NOTHING = 1 << 8 };

// The low bits of the immediates of rndscale and reduce_scale, and of an intrinsic's rounding operand.
typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_AS_MODE } X86Rounding;

static inline X86Rounding x86_rounding(uint32_t control) {
    return control & ROUND_AS_MODE ? ROUND_AS_MODE : (X86Rounding)(control % ROUND_AS_MODE);
}

// The operation that rounds to a whole number in that way.
static inline Op rounding_op(X86Rounding rounding) {
    static const Op ops[] = {OP_ROUND_EVEN, OP_FLOOR, OP_CEIL, OP_FTRUNC, OP_RINT};
    return ops[rounding];
}

// Of those that can be within a `rounded` node: whether the direction matters.
static inline bool op_rounds(Op op) {
    return op != OP_FLESSER && op != OP_FGREATER && op != OP_CVTT && op != OP_CVTTU && op != OP_FPEXT &&
           op != OP_GETEXP && op != OP_FROM_HALF;
}

#define ROUNDED_AUX(op, rounding) ((uint32_t)(op) << 3 | (uint32_t)(rounding))
static inline Op rounded_op(uint32_t aux) { return (Op)(aux >> 3); }

// The operation within a `rounded` node.
static inline Node unrounded(const Node *node) {
    Node inner = {.op = (uint16_t)rounded_op(node->aux), .type = node->type};
    for (uint32_t i = 0; i < op_operand_count((Op)inner.op); i++) inner.args[i] = node->args[i];
    return inner;
}

typedef enum {
    CLASS_QUIET_NAN = 1 << 0,
    CLASS_PLUS_ZERO = 1 << 1,
    CLASS_MINUS_ZERO = 1 << 2,
    CLASS_PLUS_INFINITY = 1 << 3,
    CLASS_MINUS_INFINITY = 1 << 4,
    CLASS_DENORMAL = 1 << 5,
    CLASS_FINITE_NEGATIVE = 1 << 6, // but not zero
    CLASS_SIGNALLING_NAN = 1 << 7,
} FloatClass;

// getmant's immediate: an interval in the low two bits, and these.
typedef enum { FROM_1_TO_2, FROM_HALF_TO_2, FROM_HALF_TO_1, FROM_THREE_QUARTERS } MantissaInterval;
enum { MANTISSA_DROPS_SIGN = 4, MANTISSA_REFUSES_NEGATIVES = 8 };

// range's immediate: these two, and a RangeSign from bit 2 on.
enum { RANGE_GREATER = 1, RANGE_BY_MAGNITUDE = 2 };
typedef enum { SIGN_OF_FIRST, SIGN_OF_CHOSEN, SIGN_CLEARED, SIGN_SET } RangeSign;

// fixupimm's classes, in the order of their nibbles, and the nibbles that do not stand for a constant alone.
typedef enum {
    FIXUP_QUIET_NAN,
    FIXUP_SIGNALLING_NAN,
    FIXUP_ZERO,
    FIXUP_ONE,
    FIXUP_MINUS_INFINITY,
    FIXUP_PLUS_INFINITY,
    FIXUP_NEGATIVE,
    FIXUP_POSITIVE,
} FixupClass;
enum { FIXUP_KEEPS = 0, FIXUP_COPIES = 1, FIXUP_QUIETS = 2, FIXUP_SIGNS_INFINITY = 6, FIXUP_RESPONSES = 16 };

// The bits that a nibble stands for, in a float lane. Those above add some of an operand's.
uint64_t fixup_constant(Type type, uint32_t response);
