// AArch64's intrinsics.
#include "intrinsics/control.h"
#include "intrinsics/crypto.h"
#include "intrinsics/neon.h"

#define VECTORS NEON(OF_INTS)
#define VECTORS_AND_SCALARS (VECTORS | SCALAR(OF_I32 | OF_I64))
#define NARROW_VECTORS NEON(OF_NARROW_INTS)
#define FLOAT_VECTORS (NEON(OF_FLOATS) | OR_HALVES)
#define FLOAT_SCALARS (SCALAR(OF_FLOATS) | OR_HALVES)
#define FLOATS (FLOAT_VECTORS | SCALAR(OF_FLOATS))
#define PAIRED_INTS (NARROW_VECTORS | V128(OF_I64))
#define PAIRED_FLOATS (NEON(OF_F32) | V128(OF_F64))
#define MULTIPLIED (OF_I16 | OF_I32)
#define WORDS SCALAR(OF_I32 | OF_I64)
#define STORED (NEON(OF_INTS | OF_FLOATS) | OR_STORED_TYPES)

static Ref build_shift_insert(Builder *b, const IntrinsicCall *call) {
    const Ref count = build_const(b, call->type, (uint64_t)intrinsic_constant(b, call, 2));
    return build_ternary(b, call->op, call->operands[0], call->operands[1], count);
}

static Ref reduced(Builder *b, Op op, Ref x) {
    return build_node(b, OP_REDUCE, op, lane_type(type_of(b->fn, x)), x, 0, 0);
}

// In these two, `argument` is the Op that extends.
static Ref build_across(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, (Op)call->argument, call->type, reduced(b, call->op, call->operands[0]));
}

static Ref build_long_sum(Builder *b, const IntrinsicCall *call) {
    const Ref wide = build_cast(b, (Op)call->argument, widened(type_of(b->fn, call->operands[0])), call->operands[0]);
    return build_cast(b, (Op)call->argument, call->type, reduced(b, OP_ADD, wide));
}

// Combines neighbours first, which matters to rounding and to signalling NaNs.
static Ref build_tree(Builder *b, const IntrinsicCall *call) {
    Ref x = call->operands[0];
    if (lane_count(type_of(b->fn, x)) == 4) x = build_node(b, OP_PAIRWISE, call->op, type_of(b->fn, x), x, x, 0);
    const Ref first = build_extract(b, x, 0);
    return build_binary(b, call->op, first, build_extract(b, x, 1));
}

static Ref build_by_lane(Builder *b, const IntrinsicCall *call) {
    const uint32_t lane = (uint32_t)intrinsic_constant(b, call, 2);
    return build_binary(b, call->op, call->operands[0],
                        build_strided_shuffle(b, call->operands[1], NO_REF, lane, 0, lane_count(call->type)));
}

static Ref build_long_polynomial(Builder *b, const IntrinsicCall *call) {
    const Type pair = VECTOR_TYPE(TYPE_I64, 2);
    const Ref x = build_insert(b, build_undef(b, pair), call->operands[0], 0);
    const Ref y = build_insert(b, build_undef(b, pair), call->operands[1], 0);
    return build_cast(b, OP_BITCAST, call->type, build_binary(b, OP_CLMUL_LOW, x, y));
}

// As with llc, a scalar integer has only 16 bits, whatever its type.
static Ref build_half_fixed_point(Builder *b, const IntrinsicCall *call) {
    const Type type = with_lane(call->type, TYPE_I16);
    const Ref x = build_cast(b, OP_TRUNC, type, call->operands[0]);
    const Ref scale = build_const(b, type, (uint64_t)intrinsic_constant(b, call, 1));
    const Ref converted = build_node(b, call->op, call->argument, type, x, scale, 0);
    return build_cast(b, call->argument == OP_FPTOSI_SAT ? OP_SEXT : OP_ZEXT, call->type, converted);
}

static Ref build_across_halves(Builder *b, const IntrinsicCall *call) {
    return build_extract(
        b, build_node(b, OP_HALF_ACROSS, call->op, vector_type(call->type, 1), call->operands[0], 0, 0), 0);
}

static Ref build_subtracted_products(Builder *b, const IntrinsicCall *call) {
    const Ref negated = build_unary(b, OP_FNEG, call->operands[1]);
    return build_node(b, call->op, call->argument, call->type, call->operands[0], negated, call->operands[2]);
}

// Into the lower half, below zeros; or else into the upper half of the first operand.
static Ref build_bfloat_narrowing(Builder *b, const IntrinsicCall *call) {
    const Type half = VECTOR_TYPE(TYPE_I16, 4);
    const Ref narrow = build_cast(b, call->op, half, call->operands[call->count - 1]);
    if (call->count == 1) return build_concat(b, narrow, build_const(b, half, 0));
    return build_concat(b, build_slice(b, call->operands[0], 0, lane_count(half)), narrow);
}

#define ACROSS(name, op, extension) BUILT(name, "i32(T)", NARROW_VECTORS, build_across, op, OP_##extension)
#define LONG_SUM(name, extension)                                                                                      \
    BUILT(name, "i32(T)", NEON(OF_I8 | OF_I16), build_long_sum, NONE, OP_##extension),                                 \
        BUILT(name, "i64(T)", NEON(OF_I32), build_long_sum, NONE, OP_##extension)
#define BY_LANE(name, op)                                                                                              \
    BUILT(name ".lane", "T(T,v4i16,i32=0..3)", NEON(OF_I16), build_by_lane, op, 0),                                    \
        BUILT(name ".lane", "T(T,v2i32,i32=0..1)", NEON(OF_I32), build_by_lane, op, 0),                                \
        BUILT(name ".laneq", "T(T,v8i16,i32=0..7)", NEON(OF_I16), build_by_lane, op, 0),                               \
        BUILT(name ".laneq", "T(T,v4i32,i32=0..3)", NEON(OF_I32), build_by_lane, op, 0)
#define CONVERSION(name, op, rounding)                                                                                 \
    BUILT(name, "Ti(T)", FLOAT_VECTORS, build_rounded_conversion, op, OP_##rounding),                                  \
        BUILT_WITH_U(name, "U(T)", FLOAT_SCALARS, WORDS, build_rounded_conversion, op, OP_##rounding),                 \
        BUILT(name, "i16(f16)", 0, build_rounded_conversion, op, OP_##rounding)
#define TO_FIXED_POINT(name, op)                                                                                       \
    BUILT(name, "T(Tf,i32=1..w)", NEON(OF_I32 | OF_I64) | WORDS, build_to_fixed_point, op, 0),                         \
        BUILT(name, "T(Tf,i32=1..16)", NEON(OF_I16), build_half_fixed_point, HALF_TO_INT, OP_##op),                    \
        BUILT(name, "T(f16,i32=1..16)", WORDS, build_half_fixed_point, HALF_TO_INT, OP_##op)
#define FROM_FIXED_POINT(name, op)                                                                                     \
    BUILT(name, "Tf(T,i32=1..w)", NEON(OF_I32 | OF_I64) | WORDS, build_from_fixed_point, op, 0),                       \
        BUILT(name, "Tf(T,i32=1..16)", NEON(OF_I16), build_half_fixed_point, INT_TO_HALF, OP_##op),                    \
        BUILT(name, "f16(T,i32=1..16)", WORDS, build_half_fixed_point, INT_TO_HALF, OP_##op)
#define MAGNITUDE_COMPARE(name, predicate)                                                                             \
    BUILT(name, "Ti(T,T)", FLOAT_VECTORS, build_magnitude_compare, NONE, predicate),                                   \
        BUILT(name, "Ti(T,T)", SCALAR(OF_FLOATS), build_magnitude_compare, NONE, predicate),                           \
        BUILT(name, "i32(f16,f16)", 0, build_magnitude_compare, NONE, predicate)
#define ACROSS_HALVES(name, op)                                                                                        \
    BUILT(name, "f16(v4f16)", 0, build_across_halves, op, 0), BUILT(name, "f16(v8f16)", 0, build_across_halves, op, 0)
#define HALF_PRODUCTS(name, build, is_upper)                                                                           \
    BUILT(name, "v2f32(v2f32,v4f16,v4f16)", 0, build, FMLAL, is_upper),                                                \
        BUILT(name, "v4f32(v4f32,v8f16,v8f16)", 0, build, FMLAL, is_upper)
#define LOOKUPS(count, tables)                                                                                         \
    BUILT("neon.tbl" #count, "T(" tables ",T)", NEON(OF_I8), build_table_lookup, NONE, count),                         \
        BUILT("neon.tbx" #count, "T(T," tables ",T)", NEON(OF_I8), build_table_lookup, NONE, count)
#define STRUCTURES(count, vectors)                                                                                     \
    BUILT("neon.ld1x" #count, "{" vectors "}(p)", STORED, build_consecutive_loads, NONE, count),                       \
        BUILT("neon.ld" #count, "{" vectors "}(p)", STORED, build_interleaved_load, NONE, count),                      \
        BUILT("neon.ld" #count "r", "{" vectors "}(p)", STORED, build_replicating_load, NONE, count),                  \
        BUILT("neon.ld" #count "lane", "{" vectors "}(" vectors ",i64=0..n-1,p)", STORED, build_lane_load, NONE,       \
              count),                                                                                                  \
        BUILT("neon.st1x" #count, "void(" vectors ",p)", STORED, build_consecutive_stores, NONE, count),               \
        BUILT("neon.st" #count, "void(" vectors ",p)", STORED, build_interleaved_store, NONE, count),                  \
        BUILT("neon.st" #count "lane", "void(" vectors ",i64=0..n-1,p)", STORED, build_lane_store, NONE, count)
#define NARROWING_SHIFT(name, shift, narrow)                                                                           \
    BUILT(name, "Tn(T,i32=1..w/2)", V128(OF_WIDE_INTS) | SCALAR(OF_I64), build_narrowing_shift, shift, OP_##narrow)

static const Intrinsic rows[] = {
    AS_OP("neon.sshl", "T(T,T)", VECTORS | SCALAR(OF_I64), SSHL),
    AS_OP("neon.ushl", "T(T,T)", VECTORS | SCALAR(OF_I64), USHL),
    AS_OP("neon.srshl", "T(T,T)", VECTORS | SCALAR(OF_I64), SRSHL),
    AS_OP("neon.urshl", "T(T,T)", VECTORS | SCALAR(OF_I64), URSHL),
    AS_OP("neon.sqshl", "T(T,T)", VECTORS_AND_SCALARS, SQSHL),
    AS_OP("neon.uqshl", "T(T,T)", VECTORS_AND_SCALARS, UQSHL),
    AS_OP("neon.sqrshl", "T(T,T)", VECTORS_AND_SCALARS, SQRSHL),
    AS_OP("neon.uqrshl", "T(T,T)", VECTORS_AND_SCALARS, UQRSHL),
    AS_OP("neon.sqshlu", "T(T,T=0..w-1)", VECTORS_AND_SCALARS, SQSHLU),
    BUILT("neon.rshrn", "Tn(T,i32=1..w/2)", V128(OF_WIDE_INTS), build_narrowing_shift, URSHR, OP_TRUNC),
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

    AS_OP("neon.shadd", "T(T,T)", NARROW_VECTORS, SHADD),
    AS_OP("neon.uhadd", "T(T,T)", NARROW_VECTORS, UHADD),
    AS_OP("neon.srhadd", "T(T,T)", NARROW_VECTORS, SRHADD),
    AS_OP("neon.urhadd", "T(T,T)", NARROW_VECTORS, URHADD),
    AS_OP("neon.shsub", "T(T,T)", NARROW_VECTORS, SHSUB),
    AS_OP("neon.uhsub", "T(T,T)", NARROW_VECTORS, UHSUB),
    AS_OP("neon.sabd", "T(T,T)", NARROW_VECTORS, SABD),
    AS_OP("neon.uabd", "T(T,T)", NARROW_VECTORS, UABD),
    AS_OP("neon.smin", "T(T,T)", NARROW_VECTORS, SMIN),
    AS_OP("neon.smax", "T(T,T)", NARROW_VECTORS, SMAX),
    AS_OP("neon.umin", "T(T,T)", NARROW_VECTORS, UMIN),
    AS_OP("neon.umax", "T(T,T)", NARROW_VECTORS, UMAX),
    AS_OP("neon.sqadd", "T(T,T)", VECTORS_AND_SCALARS, SADD_SAT),
    AS_OP("neon.uqadd", "T(T,T)", VECTORS_AND_SCALARS, UADD_SAT),
    AS_OP("neon.sqsub", "T(T,T)", VECTORS_AND_SCALARS, SSUB_SAT),
    AS_OP("neon.uqsub", "T(T,T)", VECTORS_AND_SCALARS, USUB_SAT),
    AS_OP("neon.suqadd", "T(T,T)", VECTORS_AND_SCALARS, SUQADD),
    AS_OP("neon.usqadd", "T(T,T)", VECTORS_AND_SCALARS, USQADD),
    AS_OP("neon.abs", "T(T)", VECTORS | SCALAR(OF_I64), ABS),
    BUILT("neon.sqabs", "T(T)", VECTORS_AND_SCALARS, build_saturating_magnitude, NONE, 0),
    BUILT("neon.sqneg", "T(T)", VECTORS_AND_SCALARS, build_saturating_negation, NONE, 0),
    AS_OP("neon.rbit", "T(T)", NEON(OF_I8), BITREVERSE),
    AS_OP("neon.sqxtn", "Tn(T)", V128(OF_WIDE_INTS), NARROW_SS),
    AS_OP("neon.scalar.sqxtn", "i32(i64)", 0, NARROW_SS),
    AS_OP("neon.sqxtun", "Tn(T)", V128(OF_WIDE_INTS), NARROW_SU),
    AS_OP("neon.scalar.sqxtun", "i32(i64)", 0, NARROW_SU),
    AS_OP("neon.uqxtn", "Tn(T)", V128(OF_WIDE_INTS), NARROW_UU),
    AS_OP("neon.scalar.uqxtn", "i32(i64)", 0, NARROW_UU),
    BUILT("neon.addhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, ADD, 0),
    BUILT("neon.raddhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, ADD, 1),
    BUILT("neon.subhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, SUB, 0),
    BUILT("neon.rsubhn", "Tn(T,T)", V128(OF_WIDE_INTS), build_upper_half, SUB, 1),
    AS_OP("neon.sqdmulh", "T(T,T)", NEON(MULTIPLIED) | SCALAR(OF_I32), SQDMULH),
    BY_LANE("neon.sqdmulh", SQDMULH),
    AS_OP("neon.sqrdmulh", "T(T,T)", NEON(MULTIPLIED) | SCALAR(OF_I32), SQRDMULH),
    BY_LANE("neon.sqrdmulh", SQRDMULH),
    BUILT("neon.sqdmull", "Tw(T,T)", V64(MULTIPLIED), build_doubled_product, NONE, 0),
    BUILT("neon.sqdmulls.scalar", "i64(i32,i32)", 0, build_doubled_product, NONE, 0),
    AS_OP("neon.pmul", "T(T,T)", NEON(OF_I8), PMUL),
    AS_OP("neon.pmull", "Tw(T,T)", V64(OF_I8), PMULL),
    BUILT("neon.pmull64", "v16i8(i64,i64)", 0, build_long_polynomial, NONE, 0),
    BUILT("neon.sdot", "v2i32(v2i32,v8i8,v8i8)", 0, build_dot_product, SDOT, 0),
    BUILT("neon.sdot", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, SDOT, 0),
    BUILT("neon.udot", "v2i32(v2i32,v8i8,v8i8)", 0, build_dot_product, UDOT, 0),
    BUILT("neon.udot", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, UDOT, 0),
    BUILT("neon.usdot", "v2i32(v2i32,v8i8,v8i8)", 0, build_dot_product, USDOT, 0),
    BUILT("neon.usdot", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, USDOT, 0),
    BUILT("neon.smmla", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, DOT_MATRIX, OP_SDOT),
    BUILT("neon.ummla", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, DOT_MATRIX, OP_UDOT),
    BUILT("neon.usmmla", "v4i32(v4i32,v16i8,v16i8)", 0, build_dot_product, DOT_MATRIX, OP_USDOT),
    AS_OP("neon.sqrdmlah", "T(T,T,T)", NEON(MULTIPLIED) | SCALAR(OF_I32), SQRDMLAH),
    AS_OP("neon.sqrdmlsh", "T(T,T,T)", NEON(MULTIPLIED) | SCALAR(OF_I32), SQRDMLSH),
    AS_OP("neon.urecpe", "T(T)", NEON(OF_I32), URECPE),
    AS_OP("neon.ursqrte", "T(T)", NEON(OF_I32), URSQRTE),
    BUILT("crc32b", "i32(i32,i32)", 0, build_checksum, CRC32, 1),
    BUILT("crc32h", "i32(i32,i32)", 0, build_checksum, CRC32, 2),
    BUILT("crc32w", "i32(i32,i32)", 0, build_checksum, CRC32, 4),
    BUILT("crc32x", "i32(i32,i64)", 0, build_checksum, CRC32, 8),
    BUILT("crc32cb", "i32(i32,i32)", 0, build_checksum, CRC32C, 1),
    BUILT("crc32ch", "i32(i32,i32)", 0, build_checksum, CRC32C, 2),
    BUILT("crc32cw", "i32(i32,i32)", 0, build_checksum, CRC32C, 4),
    BUILT("crc32cx", "i32(i32,i64)", 0, build_checksum, CRC32C, 8),

    ARM_CRYPTO("crypto."),
    AS_OP("crypto.sha512h", "T(T,T,T)", V128(OF_I64), SHA512H),
    AS_OP("crypto.sha512h2", "T(T,T,T)", V128(OF_I64), SHA512H2),
    AS_OP("crypto.sha512su0", "T(T,T)", V128(OF_I64), SHA512SU0),
    AS_OP("crypto.sha512su1", "T(T,T,T)", V128(OF_I64), SHA512SU1),
    BUILT("crypto.eor3s", "T(T,T,T)", V128(OF_INTS), build_xor_of_three, NONE, 0),
    BUILT("crypto.eor3u", "T(T,T,T)", V128(OF_INTS), build_xor_of_three, NONE, 0),
    BUILT("crypto.bcaxs", "T(T,T,T)", V128(OF_INTS), build_clear_and_xor, NONE, 0),
    BUILT("crypto.bcaxu", "T(T,T,T)", V128(OF_INTS), build_clear_and_xor, NONE, 0),
    BUILT("crypto.rax1", "T(T,T)", V128(OF_I64), build_rotate_and_xor, NONE, 0),
    BUILT("crypto.xar", "T(T,T,i64=0..63)", V128(OF_I64), build_xor_and_rotate, NONE, 0),

    AS_OP_WITH("neon.addp", "T(T,T)", PAIRED_INTS, PAIRWISE, OP_ADD),
    AS_OP_WITH("neon.addp", "T(T,T)", PAIRED_FLOATS, PAIRWISE, OP_FADD),
    AS_OP_WITH("neon.sminp", "T(T,T)", NARROW_VECTORS, PAIRWISE, OP_SMIN),
    AS_OP_WITH("neon.smaxp", "T(T,T)", NARROW_VECTORS, PAIRWISE, OP_SMAX),
    AS_OP_WITH("neon.uminp", "T(T,T)", NARROW_VECTORS, PAIRWISE, OP_UMIN),
    AS_OP_WITH("neon.umaxp", "T(T,T)", NARROW_VECTORS, PAIRWISE, OP_UMAX),
    AS_OP("neon.saddlp", "Twh(T)", NARROW_VECTORS, SADD_PAIRS),
    ACROSS("neon.saddv", ADD, SEXT),
    BUILT("neon.saddv", "i64(v2i64)", 0, build_across, ADD, OP_SEXT),
    ACROSS("neon.sminv", SMIN, SEXT),
    ACROSS("neon.smaxv", SMAX, SEXT),
    LONG_SUM("neon.saddlv", SEXT),
    AS_OP("neon.uaddlp", "Twh(T)", NARROW_VECTORS, UADD_PAIRS),
    ACROSS("neon.uaddv", ADD, ZEXT),
    BUILT("neon.uaddv", "i64(v2i64)", 0, build_across, ADD, OP_ZEXT),
    ACROSS("neon.uminv", UMIN, ZEXT),
    ACROSS("neon.umaxv", UMAX, ZEXT),
    LONG_SUM("neon.uaddlv", ZEXT),
    AS_OP_WITH("neon.faddp", "T(T,T)", PAIRED_FLOATS | OR_HALVES, PAIRWISE, OP_FADD),
    BUILT("neon.faddv", "Te(T)", PAIRED_FLOATS, build_tree, FADD, 0),
    AS_OP_WITH("neon.fminp", "T(T,T)", PAIRED_FLOATS | OR_HALVES, PAIRWISE, OP_FMINIMUM),
    AS_OP_WITH("neon.fminv", "Te(T)", PAIRED_FLOATS, REDUCE, OP_FMINIMUM),
    AS_OP_WITH("neon.fmaxp", "T(T,T)", PAIRED_FLOATS | OR_HALVES, PAIRWISE, OP_FMAXIMUM),
    AS_OP_WITH("neon.fmaxv", "Te(T)", PAIRED_FLOATS, REDUCE, OP_FMAXIMUM),
    AS_OP_WITH("neon.fminnmp", "T(T,T)", PAIRED_FLOATS | OR_HALVES, PAIRWISE, OP_FMINNM),
    BUILT("neon.fminnmv", "Te(T)", PAIRED_FLOATS, build_tree, FMINNM, 0),
    AS_OP_WITH("neon.fmaxnmp", "T(T,T)", PAIRED_FLOATS | OR_HALVES, PAIRWISE, OP_FMAXNM),
    BUILT("neon.fmaxnmv", "Te(T)", PAIRED_FLOATS, build_tree, FMAXNM, 0),

    AS_OP("neon.fmin", "T(T,T)", FLOATS, FMINIMUM),
    AS_OP("neon.fmax", "T(T,T)", FLOATS, FMAXIMUM),
    AS_OP("neon.fminnm", "T(T,T)", FLOATS, FMINNM),
    AS_OP("neon.fmaxnm", "T(T,T)", FLOATS, FMAXNM),
    AS_OP("neon.fmulx", "T(T,T)", FLOATS, FMULX),
    AS_OP("neon.frecps", "T(T,T)", FLOATS, FRECPS),
    AS_OP("neon.frsqrts", "T(T,T)", FLOATS, FRSQRTS),
    AS_OP("neon.frecpe", "T(T)", FLOATS, FRECPE),
    AS_OP("neon.frsqrte", "T(T)", FLOATS, FRSQRTE),
    AS_OP("neon.frecpx", "T(T)", FLOAT_SCALARS, FRECPX),
    AS_OP("neon.frintn", "T(T)", FLOATS, ROUND_EVEN),
    BUILT("neon.fabd", "T(T,T)", FLOAT_VECTORS, build_float_distance, NONE, 0),
    BUILT("sisd.fabd", "T(T,T)", FLOAT_SCALARS, build_float_distance, NONE, 0),
    MAGNITUDE_COMPARE("neon.facge", FCMP_OGE),
    MAGNITUDE_COMPARE("neon.facgt", FCMP_OGT),
    AS_OP("neon.fcvtxn", "v2f32(v2f64)", 0, FPTRUNC_ODD),
    AS_OP("sisd.fcvtxn", "f32(f64)", 0, FPTRUNC_ODD),
    CONVERSION("neon.fcvtas", FPTOSI_SAT, ROUND_AWAY),
    CONVERSION("neon.fcvtau", FPTOUI_SAT, ROUND_AWAY),
    CONVERSION("neon.fcvtms", FPTOSI_SAT, FLOOR),
    CONVERSION("neon.fcvtmu", FPTOUI_SAT, FLOOR),
    CONVERSION("neon.fcvtns", FPTOSI_SAT, ROUND_EVEN),
    CONVERSION("neon.fcvtnu", FPTOUI_SAT, ROUND_EVEN),
    CONVERSION("neon.fcvtps", FPTOSI_SAT, CEIL),
    CONVERSION("neon.fcvtpu", FPTOUI_SAT, CEIL),
    CONVERSION("neon.fcvtzs", FPTOSI_SAT, FTRUNC),
    CONVERSION("neon.fcvtzu", FPTOUI_SAT, FTRUNC),
    TO_FIXED_POINT("neon.vcvtfp2fxs", FPTOSI_SAT),
    FROM_FIXED_POINT("neon.vcvtfxs2fp", SITOFP),
    TO_FIXED_POINT("neon.vcvtfp2fxu", FPTOUI_SAT),
    FROM_FIXED_POINT("neon.vcvtfxu2fp", UITOFP),

    ACROSS_HALVES("neon.fminv", FMINIMUM),
    ACROSS_HALVES("neon.fmaxv", FMAXIMUM),
    ACROSS_HALVES("neon.fminnmv", FMINNM),
    ACROSS_HALVES("neon.fmaxnmv", FMAXNM),
    HALF_PRODUCTS("neon.fmlal", NULL, false),
    HALF_PRODUCTS("neon.fmlal2", NULL, true),
    HALF_PRODUCTS("neon.fmlsl", build_subtracted_products, false),
    HALF_PRODUCTS("neon.fmlsl2", build_subtracted_products, true),
    AS_OP("neon.vcvthf2fp", "v4f32(v4i16)", 0, FROM_HALF),
    AS_OP_WITH("neon.vcvtfp2hf", "v4i16(v4f32)", 0, ROUND_TO_HALF, OP_RINT),
    AS_OP("neon.bfdot", "v2f32(v2f32,v4bf16,v4bf16)", 0, BFDOT),
    AS_OP("neon.bfdot", "v4f32(v4f32,v8bf16,v8bf16)", 0, BFDOT),
    AS_OP("neon.bfmmla", "v4f32(v4f32,v8bf16,v8bf16)", 0, BFMMLA),
    AS_OP_WITH("neon.bfmlalb", "v4f32(v4f32,v8bf16,v8bf16)", 0, BFMLAL, false),
    AS_OP_WITH("neon.bfmlalt", "v4f32(v4f32,v8bf16,v8bf16)", 0, BFMLAL, true),
    AS_OP("neon.bfcvt", "bf16(f32)", 0, TO_BFLOAT),
    BUILT("neon.bfcvtn", "v8bf16(v4f32)", 0, build_bfloat_narrowing, TO_BFLOAT, 0),
    BUILT("neon.bfcvtn2", "v8bf16(v8bf16,v4f32)", 0, build_bfloat_narrowing, TO_BFLOAT, 0),

    LOOKUPS(1, "v16i8"),
    LOOKUPS(2, "v16i8,v16i8"),
    LOOKUPS(3, "v16i8,v16i8,v16i8"),
    LOOKUPS(4, "v16i8,v16i8,v16i8,v16i8"),
    STRUCTURES(2, "T,T"),
    STRUCTURES(3, "T,T,T"),
    STRUCTURES(4, "T,T,T,T"),

    CONTROL("get.fpcr", "i64()", control_access, READ, FPCR),
    CONTROL("set.fpcr", "void(i64)", control_access, WRITE, FPCR),
    CONTROL("get.fpsr", "i64()", control_access, READ, FPSR),
    CONTROL("set.fpsr", "void(i64)", control_access, WRITE, FPSR),
};

const IntrinsicFamily aarch64_intrinsics = {"aarch64.", rows, COUNT_OF(rows), true};
