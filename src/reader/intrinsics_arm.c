// ARMv7's intrinsics.
#include "reader/intrinsics.h"

#define VECTORS NEON(OF_INTS)

// The count is negative, for a shift to the right. `argument` is the Op that narrows.
static Ref build_narrowing_shift(Builder *b, const IntrinsicCall *call) {
    const Ref shifted = build_with_const(b, call->op, call->operands[0], (uint64_t)-intrinsic_constant(b, call, 1));
    return build_cast(b, (Op)call->argument, call->type, shifted);
}

static Ref build_shift_insert(Builder *b, const IntrinsicCall *call) {
    const int64_t count = intrinsic_constant(b, call, 2);
    return build_ternary(b, count < 0 ? OP_LSHR_INSERT : OP_SHL_INSERT, call->operands[0], call->operands[1],
                         build_const(b, call->type, (uint64_t)(count < 0 ? -count : count)));
}

#define NARROWING_SHIFT(name, shift, narrow)                                                                           \
    BUILT(name, "Tn(T,T=-w/2..-1)", V128(OF_WIDE_INTS), build_narrowing_shift, shift, OP_##narrow)

static const Intrinsic rows[] = {
    AS_OP("neon.vshifts", "T(T,T)", VECTORS, SSHL),
    AS_OP("neon.vshiftu", "T(T,T)", VECTORS, USHL),
    AS_OP("neon.vrshifts", "T(T,T)", VECTORS, SRSHL),
    AS_OP("neon.vrshiftu", "T(T,T)", VECTORS, URSHL),
    AS_OP("neon.vqshifts", "T(T,T)", VECTORS, SQSHL),
    AS_OP("neon.vqshiftu", "T(T,T)", VECTORS, UQSHL),
    AS_OP("neon.vqrshifts", "T(T,T)", VECTORS, SQRSHL),
    AS_OP("neon.vqrshiftu", "T(T,T)", VECTORS, UQRSHL),
    AS_OP("neon.vqshiftsu", "T(T,T=0..w-1)", VECTORS, SQSHLU),
    NARROWING_SHIFT("neon.vrshiftn", URSHR, TRUNC),
    NARROWING_SHIFT("neon.vqshiftns", ASHR, NARROW_SS),
    NARROWING_SHIFT("neon.vqshiftnu", LSHR, NARROW_UU),
    NARROWING_SHIFT("neon.vqshiftnsu", ASHR, NARROW_SU),
    NARROWING_SHIFT("neon.vqrshiftns", SRSHR, NARROW_SS),
    NARROWING_SHIFT("neon.vqrshiftnu", URSHR, NARROW_UU),
    NARROWING_SHIFT("neon.vqrshiftnsu", SRSHR, NARROW_SU),
    BUILT("neon.vshiftins", "T(T,T,T=-w..w-1)", VECTORS, build_shift_insert, NONE, 0),
    AS_OP("neon.vcls", "T(T)", NEON(OF_NARROW_INTS), CLS),
    AS_OP("neon.vmulls", "Tw(T,T)", V64(OF_NARROW_INTS), SMULL),
    AS_OP("neon.vmullu", "Tw(T,T)", V64(OF_NARROW_INTS), UMULL),
};

const IntrinsicFamily arm_intrinsics = {"arm.", rows, COUNT_OF(rows), true};
