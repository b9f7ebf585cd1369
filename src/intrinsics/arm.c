// ARMv7's intrinsics.
#include "intrinsics/control.h"
#include "intrinsics/crypto.h"
#include "intrinsics/neon.h"

#include "ir/float_environment.h"

#define VECTORS NEON(OF_INTS)
#define NARROW_INTS NEON(OF_NARROW_INTS)
#define FLOATS NEON(OF_F32)

// The count is negative, for a shift to the right. `argument` is the Op that narrows.
static Ref build_right_narrowing(Builder *b, const IntrinsicCall *call) {
    const Ref shifted = build_with_const(b, call->op, call->operands[0], (uint64_t)-intrinsic_constant(b, call, 1));
    return build_cast(b, (Op)call->argument, call->type, shifted);
}

static Ref build_shift_insert(Builder *b, const IntrinsicCall *call) {
    const int64_t count = intrinsic_constant(b, call, 2);
    return build_ternary(b, count < 0 ? OP_LSHR_INSERT : OP_SHL_INSERT, call->operands[0], call->operands[1],
                         build_const(b, call->type, (uint64_t)(count < 0 ? -count : count)));
}

static Ref build_one_load(Builder *b, const IntrinsicCall *call) {
    return intrinsic_load(b, call->type, call->operands[0], 0);
}

static Ref build_bit_select(Builder *b, const IntrinsicCall *call) {
    Ref bits[3];
    for (uint32_t i = 0; i < 3; i++) bits[i] = build_cast(b, OP_BITCAST, as_integer(call->type), call->operands[i]);
    return build_cast(b, OP_BITCAST, call->type, build_ternary(b, OP_BITSELECT, bits[0], bits[1], bits[2]));
}

static Ref build_accumulated_pairs(Builder *b, const IntrinsicCall *call) {
    return build_binary(b, OP_ADD, call->operands[0], build_cast(b, call->op, call->type, call->operands[1]));
}

// NEON flushes the denormals among its operands and its results. `argument` is the aux.
static Ref build_flushing(Builder *b, const IntrinsicCall *call) {
    const Ref x = build_unary(b, OP_FLUSH, call->operands[0]);
    const Ref y = call->count == 2 ? build_unary(b, OP_FLUSH, call->operands[1]) : NO_REF;
    const Ref result = build_node(b, call->op, call->argument, call->type, x, y, 0);
    const bool may_be_tiny = call->op != OP_FRSQRTE && call->op != OP_VRECPS && call->op != OP_VRSQRTS;
    return may_be_tiny ? build_unary(b, OP_FLUSH, result) : result;
}

// The least or the greatest is one of the operands, so one flush does.
static Ref build_flushed_extreme(Builder *b, const IntrinsicCall *call) {
    return build_unary(b, OP_FLUSH,
                       build_node(b, call->op, call->argument, call->type, call->operands[0], call->operands[1], 0));
}

static Ref build_flushing_distance(Builder *b, const IntrinsicCall *call) {
    return build_unary(b, OP_FABS, build_flushing(b, call));
}

// `argument` is the FloatPredicate.
static Ref build_flushing_compare(Builder *b, const IntrinsicCall *call) {
    Ref magnitudes[2];
    for (uint32_t i = 0; i < 2; i++) magnitudes[i] = build_unary(b, OP_FABS, call->operands[i]);
    // Flushing matters only if both are tiny. One zero then settles it: on the left of `>`, or the right of `>=`.
    Ref *flushed = &magnitudes[call->argument == FCMP_OGE];
    *flushed = build_unary(b, OP_FLUSH, *flushed);
    return build_cast(b, OP_SEXT, call->type,
                      build_signalling_fcmp(b, (FloatPredicate)call->argument, magnitudes[0], magnitudes[1]));
}

// The integer stays in a float's register.
static Ref build_current_mode_conversion(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, OP_BITCAST, call->type,
                      build_cast(b, call->op, TYPE_I32, build_unary(b, OP_RINT, call->operands[0])));
}

#define SIGNED_AND_UNSIGNED(name, shape, types, signed_op, unsigned_op)                                                \
    AS_OP(name "s", shape, types, signed_op), AS_OP(name "u", shape, types, unsigned_op)

#define NARROWING_SHIFT(name, shift, narrow)                                                                           \
    BUILT(name, "Tn(T,T=-w/2..-1)", V128(OF_WIDE_INTS), build_right_narrowing, shift, OP_##narrow)

#define STORED NEON(OF_INTS | OF_F32)
#define LANES_STORED NEON(OF_NARROW_INTS | OF_F32)

// The last i32 is the alignment.
#define STRUCTURES(count, vectors)                                                                                     \
    BUILT("neon.vld1x" #count, "{" vectors "}(p)", STORED, build_consecutive_loads, NONE, count),                      \
        BUILT("neon.vld" #count, "{" vectors "}(p,i32)", STORED, build_interleaved_load, NONE, count),                 \
        BUILT("neon.vld" #count "dup", "{" vectors "}(p,i32)", STORED, build_replicating_load, NONE, count),           \
        BUILT("neon.vld" #count "lane", "{" vectors "}(p," vectors ",i32=0..n-1,i32)", LANES_STORED, build_lane_load,  \
              NONE, count),                                                                                            \
        BUILT("neon.vst1x" #count, "void(p," vectors ")", STORED, build_consecutive_stores, NONE, count),              \
        BUILT("neon.vst" #count, "void(p," vectors ",i32)", STORED, build_interleaved_store, NONE, count),             \
        BUILT("neon.vst" #count "lane", "void(p," vectors ",i32=0..n-1,i32)", LANES_STORED, build_lane_store, NONE,    \
              count)

#define LOOKUPS(count, tables)                                                                                         \
    BUILT("neon.vtbl" #count, "v8i8(" tables ",v8i8)", 0, build_table_lookup, NONE, count),                            \
        BUILT("neon.vtbx" #count, "v8i8(v8i8," tables ",v8i8)", 0, build_table_lookup, NONE, count)

static const Intrinsic rows[] = {
    SIGNED_AND_UNSIGNED("neon.vshift", "T(T,T)", VECTORS, SSHL, USHL),
    SIGNED_AND_UNSIGNED("neon.vrshift", "T(T,T)", VECTORS, SRSHL, URSHL),
    SIGNED_AND_UNSIGNED("neon.vqshift", "T(T,T)", VECTORS, SQSHL, UQSHL),
    SIGNED_AND_UNSIGNED("neon.vqrshift", "T(T,T)", VECTORS, SQRSHL, UQRSHL),
    AS_OP("neon.vqshiftsu", "T(T,T=0..w-1)", VECTORS, SQSHLU),
    NARROWING_SHIFT("neon.vrshiftn", URSHR, TRUNC),
    NARROWING_SHIFT("neon.vqshiftns", ASHR, NARROW_SS),
    NARROWING_SHIFT("neon.vqshiftnu", LSHR, NARROW_UU),
    NARROWING_SHIFT("neon.vqshiftnsu", ASHR, NARROW_SU),
    NARROWING_SHIFT("neon.vqrshiftns", SRSHR, NARROW_SS),
    NARROWING_SHIFT("neon.vqrshiftnu", URSHR, NARROW_UU),
    NARROWING_SHIFT("neon.vqrshiftnsu", SRSHR, NARROW_SU),
    BUILT("neon.vshiftins", "T(T,T,T=-w..w-1)", VECTORS, build_shift_insert, NONE, 0),

    SIGNED_AND_UNSIGNED("neon.vhadd", "T(T,T)", NARROW_INTS, SHADD, UHADD),
    SIGNED_AND_UNSIGNED("neon.vrhadd", "T(T,T)", NARROW_INTS, SRHADD, URHADD),
    SIGNED_AND_UNSIGNED("neon.vhsub", "T(T,T)", NARROW_INTS, SHSUB, UHSUB),
    SIGNED_AND_UNSIGNED("neon.vabd", "T(T,T)", NARROW_INTS, SABD, UABD),
    SIGNED_AND_UNSIGNED("neon.vmin", "T(T,T)", NARROW_INTS, SMIN, UMIN),
    SIGNED_AND_UNSIGNED("neon.vmax", "T(T,T)", NARROW_INTS, SMAX, UMAX),
    AS_OP("neon.vabs", "T(T)", NARROW_INTS, ABS),
    BUILT("neon.vqabs", "T(T)", NARROW_INTS, build_saturating_magnitude, NONE, 0),
    BUILT("neon.vqneg", "T(T)", NARROW_INTS, build_saturating_negation, NONE, 0),
    BUILT("neon.vraddhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, ADD, 1),
    BUILT("neon.vrsubhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, SUB, 1),
    AS_OP("neon.vcls", "T(T)", NARROW_INTS, CLS),
    BUILT("neon.vbsl", "T(T,T,T)", NEON(OF_INTS | OF_F32), build_bit_select, NONE, 0),
    AS_OP("neon.vqmovns", "Tn(T)", V128(OF_WIDE_INTS), NARROW_SS),
    AS_OP("neon.vqmovnsu", "Tn(T)", V128(OF_WIDE_INTS), NARROW_SU),
    AS_OP("neon.vqmovnu", "Tn(T)", V128(OF_WIDE_INTS), NARROW_UU),

    SIGNED_AND_UNSIGNED("neon.vmull", "Tw(T,T)", V64(OF_NARROW_INTS), SMULL, UMULL),
    AS_OP("neon.vmulp", "T(T,T)", NEON(OF_I8), PMUL),
    AS_OP("neon.vmullp", "Tw(T,T)", V64(OF_I8), PMULL),
    BUILT("neon.vqdmull", "Tw(T,T)", V64(OF_I16 | OF_I32), build_doubled_product, NONE, 0),
    AS_OP("neon.vqdmulh", "T(T,T)", NEON(OF_I16 | OF_I32), SQDMULH),
    AS_OP("neon.vqrdmulh", "T(T,T)", NEON(OF_I16 | OF_I32), SQRDMULH),

    SIGNED_AND_UNSIGNED("neon.vpaddl", "Twh(T)", NARROW_INTS, SADD_PAIRS, UADD_PAIRS),
    BUILT("neon.vpadals", "Twh(Twh,T)", NARROW_INTS, build_accumulated_pairs, SADD_PAIRS, 0),
    BUILT("neon.vpadalu", "Twh(Twh,T)", NARROW_INTS, build_accumulated_pairs, UADD_PAIRS, 0),
    AS_OP_WITH("neon.vpadd", "T(T,T)", V64(OF_NARROW_INTS), PAIRWISE, OP_ADD),
    BUILT("neon.vpadd", "T(T,T)", V64(OF_F32), build_flushing, PAIRWISE, OP_FADD),
    AS_OP_WITH("neon.vpmins", "T(T,T)", V64(OF_NARROW_INTS), PAIRWISE, OP_SMIN),
    BUILT("neon.vpmins", "T(T,T)", V64(OF_F32), build_flushed_extreme, PAIRWISE, OP_FMINIMUM),
    AS_OP_WITH("neon.vpminu", "T(T,T)", V64(OF_NARROW_INTS), PAIRWISE, OP_UMIN),
    AS_OP_WITH("neon.vpmaxs", "T(T,T)", V64(OF_NARROW_INTS), PAIRWISE, OP_SMAX),
    BUILT("neon.vpmaxs", "T(T,T)", V64(OF_F32), build_flushed_extreme, PAIRWISE, OP_FMAXIMUM),
    AS_OP_WITH("neon.vpmaxu", "T(T,T)", V64(OF_NARROW_INTS), PAIRWISE, OP_UMAX),

    AS_OP("neon.vabs", "T(T)", FLOATS, FABS),
    BUILT("neon.vmins", "T(T,T)", FLOATS, build_flushed_extreme, FMINIMUM, 0),
    BUILT("neon.vmaxs", "T(T,T)", FLOATS, build_flushed_extreme, FMAXIMUM, 0),
    BUILT("neon.vrecpe", "T(T)", FLOATS, build_flushing, FRECPE, 0),
    AS_OP("neon.vrecpe", "T(T)", NEON(OF_I32), URECPE),
    BUILT("neon.vrsqrte", "T(T)", FLOATS, build_flushing, FRSQRTE, 0),
    AS_OP("neon.vrsqrte", "T(T)", NEON(OF_I32), URSQRTE),
    BUILT("neon.vrecps", "T(T,T)", FLOATS, build_flushing, VRECPS, 0),
    BUILT("neon.vrsqrts", "T(T,T)", FLOATS, build_flushing, VRSQRTS, 0),
    BUILT("neon.vabds", "T(T,T)", FLOATS, build_flushing_distance, FSUB, 0),
    BUILT("neon.vacge", "Ti(T,T)", FLOATS, build_flushing_compare, NONE, FCMP_OGE),
    BUILT("neon.vacgt", "Ti(T,T)", FLOATS, build_flushing_compare, NONE, FCMP_OGT),
    BUILT("vcvtr", "f32(T)", SCALAR(OF_FLOATS), build_current_mode_conversion, FPTOSI_SAT, 0),
    BUILT("vcvtru", "f32(T)", SCALAR(OF_FLOATS), build_current_mode_conversion, FPTOUI_SAT, 0),
    AS_OP("neon.vcvthf2fp", "v4f32(v4i16)", 0, FROM_HALF),
    AS_OP("neon.vcvtfp2hf", "v4i16(v4f32)", 0, VCVT_TO_HALF),
    BUILT("neon.vcvtfp2fxs", "T(Tf,i32=1..w)", NEON(OF_I32), build_to_fixed_point, FPTOSI_SAT, 0),
    BUILT("neon.vcvtfp2fxu", "T(Tf,i32=1..w)", NEON(OF_I32), build_to_fixed_point, FPTOUI_SAT, 0),
    BUILT("neon.vcvtfxs2fp", "Tf(T,i32=1..w)", NEON(OF_I32), build_from_fixed_point, SITOFP, 0),
    BUILT("neon.vcvtfxu2fp", "Tf(T,i32=1..w)", NEON(OF_I32), build_from_fixed_point, UITOFP, 0),

    ARM_CRYPTO("neon."),

    LOOKUPS(1, "v8i8"),
    LOOKUPS(2, "v8i8,v8i8"),
    LOOKUPS(3, "v8i8,v8i8,v8i8"),
    LOOKUPS(4, "v8i8,v8i8,v8i8,v8i8"),

    BUILT("neon.vld1", "T(p,i32)", NEON(OF_INTS | OF_FLOATS), build_one_load, NONE, 0),
    BUILT("neon.vst1", "void(p,T,i32)", NEON(OF_INTS | OF_FLOATS), build_consecutive_stores, NONE, 1),
    STRUCTURES(2, "T,T"),
    STRUCTURES(3, "T,T,T"),
    STRUCTURES(4, "T,T,T,T"),

    CONTROL("get.fpscr", "i32()", control_access, READ, ARM_FPSCR),
    CONTROL("set.fpscr", "void(i32)", control_access, WRITE, ARM_FPSCR),
};

const IntrinsicFamily arm_intrinsics = {"arm.", rows, COUNT_OF(rows), true};
