// AArch64's intrinsics.
#include "reader/intrinsics.h"

#define VECTORS NEON(OF_INTS)
#define VECTORS_AND_SCALARS (VECTORS | SCALAR(OF_I32 | OF_I64))

// The last operand, an i32, as a count in every lane.
static Ref shift_count(Builder *b, const IntrinsicCall *call) {
    return build_const(b, type_of(b->fn, call->operands[0]), (uint64_t)intrinsic_constant(b, call, call->count - 1));
}

// `argument` is the Op that narrows.
static Ref build_narrowing_shift(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, (Op)call->argument, call->type,
                      build_binary(b, call->op, call->operands[0], shift_count(b, call)));
}

static Ref build_shift_insert(Builder *b, const IntrinsicCall *call) {
    return build_ternary(b, call->op, call->operands[0], call->operands[1], shift_count(b, call));
}

#define NARROWING_SHIFT(name, shift, narrow)                                                                           \
    BUILT(name, "Tn(T,i32=1..w/2)", V128(OF_WIDE_INTS) | SCALAR(OF_I64), build_narrowing_shift, shift, OP_##narrow)

static const Intrinsic rows[] = {
    AS_OP("neon.sshl", "T(T,T)", VECTORS_AND_SCALARS, SSHL),
    AS_OP("neon.ushl", "T(T,T)", VECTORS_AND_SCALARS, USHL),
    AS_OP("neon.srshl", "T(T,T)", VECTORS_AND_SCALARS, SRSHL),
    AS_OP("neon.urshl", "T(T,T)", VECTORS_AND_SCALARS, URSHL),
    AS_OP("neon.sqshl", "T(T,T)", VECTORS_AND_SCALARS, SQSHL),
    AS_OP("neon.uqshl", "T(T,T)", VECTORS_AND_SCALARS, UQSHL),
    AS_OP("neon.sqrshl", "T(T,T)", VECTORS_AND_SCALARS, SQRSHL),
    AS_OP("neon.uqrshl", "T(T,T)", VECTORS_AND_SCALARS, UQRSHL),
    AS_OP("neon.sqshlu", "T(T,T=0..w-1)", VECTORS_AND_SCALARS, SQSHLU),
    NARROWING_SHIFT("neon.rshrn", URSHR, TRUNC),
    NARROWING_SHIFT("neon.sqshrn", ASHR, NARROW_SS),
    NARROWING_SHIFT("neon.uqshrn", LSHR, NARROW_UU),
    NARROWING_SHIFT("neon.sqshrun", ASHR, NARROW_SU),
    NARROWING_SHIFT("neon.sqrshrn", SRSHR, NARROW_SS),
    NARROWING_SHIFT("neon.uqrshrn", URSHR, NARROW_UU),
    NARROWING_SHIFT("neon.sqrshrun", SRSHR, NARROW_SU),
    BUILT("neon.vsli", "T(T,T,i32=0..w-1)", VECTORS, build_shift_insert, SHL_INSERT, 0),
    BUILT("neon.vsri", "T(T,T,i32=1..w)", VECTORS, build_shift_insert, LSHR_INSERT, 0),
    AS_OP("neon.cls", "T(T)", NEON(OF_NARROW_INTS), CLS),
    AS_OP("neon.smull", "Tw(T,T)", V64(OF_NARROW_INTS), SMULL),
    AS_OP("neon.umull", "Tw(T,T)", V64(OF_NARROW_INTS), UMULL),
};

const IntrinsicFamily aarch64_intrinsics = {"aarch64.", rows, COUNT_OF(rows), true};
