// The table of POWER's intrinsics: AltiVec and VSX up to POWER9.
#include "intrinsics/power.h"
#include "floats/floats.h"
#include "intrinsics/control.h"
#include "intrinsics/crypto.h"

// Each half is the low part of a word.
static Ref build_half_conversion(Builder *b, const IntrinsicCall *call) {
    const Type words = VECTOR_TYPE(TYPE_I32, 4);
    const Ref x = call->operands[0];
    if (call->op == OP_FROM_HALF) return build_cast(b, call->op, call->type, build_cast(b, OP_BITCAST, words, x));
    return build_cast(b, OP_BITCAST, call->type, build_node(b, call->op, call->argument, words, x, 0, 0));
}

static Ref build_float_pair(Builder *b, const IntrinsicCall *call) {
    return pair_of(b, call->operands[0], call->operands[1]);
}

static Ref build_pair_member(Builder *b, const IntrinsicCall *call) {
    return pair_member(b, call->operands[0], intrinsic_constant(b, call, 1) == 0);
}

// `argument` is the tag of the result.
static Ref build_other_long_float(Builder *b, const IntrinsicCall *call) {
    FloatBuilder *f = (FloatBuilder *)b;
    const LlvmType quad = tagged_type(TAG_LONG_FLOAT, call->type), pair = tagged_type(TAG_FLOAT_PAIR, call->type);
    if (f->isa != ISA_POWER) intrinsic_fail(b, call, ERROR_UNSUPPORTED, "is supported only on POWER");
    if (call->argument == TAG_FLOAT_PAIR)
        return call_float_helper(f, pair, quad, call->operands[0], NO_REF, "__extendkftf2");
    return call_float_helper(f, quad, pair, call->operands[0], NO_REF, "__trunctfkf2");
}

// clang-format off
// A row for each lane size, whose letter goes between the two parts of the name. T is the vector of such lanes.
#define SIZED(ROW, start, letter, end, lanes, ...) ROW("altivec." start letter end, V128(lanes), __VA_ARGS__)
#define BH(ROW, start, end, ...) SIZED(ROW, start, "b", end, OF_I8, __VA_ARGS__), SIZED(ROW, start, "h", end, OF_I16, __VA_ARGS__)
#define WD(ROW, start, end, ...) SIZED(ROW, start, "w", end, OF_I32, __VA_ARGS__), SIZED(ROW, start, "d", end, OF_I64, __VA_ARGS__)
#define BHW(ROW, start, end, ...) BH(ROW, start, end, __VA_ARGS__), SIZED(ROW, start, "w", end, OF_I32, __VA_ARGS__)
#define HWD(ROW, start, end, ...) SIZED(ROW, start, "h", end, OF_I16, __VA_ARGS__), WD(ROW, start, end, __VA_ARGS__)
#define BHWD(ROW, start, end, ...) BH(ROW, start, end, __VA_ARGS__), WD(ROW, start, end, __VA_ARGS__)
#define FP(ROW, start, ...) SIZED(ROW, start, "fp", "", OF_F32, __VA_ARGS__)
#define SP_DP(ROW, start, end, ...)                                                                                    \
    ROW("vsx." start "sp" end, V128(OF_F32), __VA_ARGS__), ROW("vsx." start "dp" end, V128(OF_F64), __VA_ARGS__)

#define PLAIN(name, types, shape, op) AS_OP(name, shape, types, op)
#define BINARY(name, types, op) AS_OP(name, "T(T,T)", types, op)
#define WITH(name, types, shape, build, op, argument) BUILT(name, shape, types, build_power_##build, op, argument)
#define COMPARE(name, types, op, predicate)                                                                            \
    AS_OP_WITH(name, "Ti(T,T)", types, op, predicate),                                                                 \
    BUILT(name ".p", "i32(i32=0..3,T,T)", types, build_power_predicate, op, predicate)
#define MULTIPLY_ODD(name, shape, op, wide, lanes)                                                                     \
    BUILT("altivec." name, shape, 0, build_op_as_type, op, VECTOR_TYPE(wide, lanes))
#define AS_BYTES(name, shape, op) BUILT("altivec." name, shape, 0, build_op_as_type, op, VECTOR_TYPE(TYPE_I8, 16))
#define ALTIVEC(name, shape, op) AS_OP("altivec." name, shape, 0, op)
#define ALTIVEC_WITH(name, ...) WITH("altivec." name, 0, __VA_ARGS__)
#define VSX_WITH(name, ...) WITH("vsx." name, 0, __VA_ARGS__)
#define CONVERT(name, shape, op) AS_OP_WITH("vsx.xvcv" name, shape, 0, XVCV, OP_##op)
#define ROUND(name, op) AS_OP_WITH("altivec." name, "v4f32(v4f32)", 0, VRFI, OP_##op)
#define HINT(name, shape) BUILT("altivec." name, shape, 0, build_first_operand, NONE, 0)

static const Intrinsic rows[] = {
    // Integer arithmetic.
    BHW(BINARY, "vadds", "s", SADD_SAT), BHW(BINARY, "vaddu", "s", UADD_SAT),
    BHW(BINARY, "vsubs", "s", SSUB_SAT), BHW(BINARY, "vsubu", "s", USUB_SAT),
    BHW(BINARY, "vavgs", "", SRHADD), BHW(BINARY, "vavgu", "", URHADD),
    BHWD(BINARY, "vmaxs", "", SMAX), BHWD(BINARY, "vmaxu", "", UMAX),
    BHWD(BINARY, "vmins", "", SMIN), BHWD(BINARY, "vminu", "", UMIN),
    BHW(BINARY, "vabsdu", "", UABD),
    ALTIVEC("vaddcuw", "v4i32(v4i32,v4i32)", VADDCUW),
    ALTIVEC("vsubcuw", "v4i32(v4i32,v4i32)", VSUBCUW),
    ALTIVEC_WITH("vaddcuq", "v1i128(v1i128,v1i128)", quadword, VADDECUQ, 0),
    ALTIVEC_WITH("vsubcuq", "v1i128(v1i128,v1i128)", quadword, VADDECUQ, 1),
    ALTIVEC_WITH("vaddecuq", "v1i128(v1i128,v1i128,v1i128)", quadword, VADDECUQ, 0),
    ALTIVEC_WITH("vsubecuq", "v1i128(v1i128,v1i128,v1i128)", quadword, VADDECUQ, 1),
    ALTIVEC_WITH("vaddeuqm", "v1i128(v1i128,v1i128,v1i128)", quadword, VADDEUQM, 0),
    ALTIVEC_WITH("vsubeuqm", "v1i128(v1i128,v1i128,v1i128)", quadword, VADDEUQM, 1),

    // Products and sums.
    BHW(WITH, "vmules", "", "Twh(T,T)", multiply_even, SMUL_LOW, OP_LSHR),
    BHW(WITH, "vmuleu", "", "Twh(T,T)", multiply_even, UMUL_LOW, OP_LSHR),
    MULTIPLY_ODD("vmulosb", "v8i16(v16i8,v16i8)", SMUL_LOW, TYPE_I16, 8),
    MULTIPLY_ODD("vmuloub", "v8i16(v16i8,v16i8)", UMUL_LOW, TYPE_I16, 8),
    MULTIPLY_ODD("vmulosh", "v4i32(v8i16,v8i16)", SMUL_LOW, TYPE_I32, 4),
    MULTIPLY_ODD("vmulouh", "v4i32(v8i16,v8i16)", UMUL_LOW, TYPE_I32, 4),
    MULTIPLY_ODD("vmulosw", "v2i64(v4i32,v4i32)", SMUL_LOW, TYPE_I64, 2),
    MULTIPLY_ODD("vmulouw", "v2i64(v4i32,v4i32)", UMUL_LOW, TYPE_I64, 2),
    ALTIVEC_WITH("vmladduhm", "v8i16(v8i16,v8i16,v8i16)", multiply_add, MUL, 0),
    ALTIVEC("vmhaddshs", "v8i16(v8i16,v8i16,v8i16)", VMHADDSHS),
    ALTIVEC("vmhraddshs", "v8i16(v8i16,v8i16,v8i16)", VMHRADDSHS),
    BH(PLAIN, "vmsumu", "m", "v4i32(T,T,v4i32)", VMSUMUM),
    ALTIVEC("vmsummbm", "v4i32(v16i8,v16i8,v4i32)", VMSUMMBM),
    ALTIVEC("vmsumuhs", "v4i32(v8i16,v8i16,v4i32)", VMSUMUHS),
    ALTIVEC("vmsumshs", "v4i32(v8i16,v8i16,v4i32)", VMSUMSHS),
    ALTIVEC_WITH("vmsumshm", "v4i32(v8i16,v8i16,v4i32)", multiply_add, MADD_PAIRS, 0),
    ALTIVEC_WITH("vmsumudm", "v1i128(v2i64,v2i64,v1i128)", multiply_sum_doublewords, NONE, 0),
    BH(WITH, "vsum4s", "s", "v4i32(T,v4i32)", sum_of_four, SADD_PAIRS, OP_SADD_SAT),
    ALTIVEC_WITH("vsum4ubs", "v4i32(v16i8,v4i32)", sum_of_four, UADD_PAIRS, OP_UADD_SAT),
    ALTIVEC("vsum2sws", "v4i32(v4i32,v4i32)", VSUM2SWS),
    ALTIVEC("vsumsws", "v4i32(v4i32,v4i32)", VSUMSWS),
    BHWD(WITH, "crypto.vpmsum", "", "T(T,T)", carryless_sums, VPMSUM, 0),

    // Logic, shifts and bits.
    ALTIVEC_WITH("vsel", "v4i32(v4i32,v4i32,v4i32)", select, NONE, 0),
    VSX_WITH("xxleqv", "v4i32(v4i32,v4i32)", equivalence, NONE, 0),
    BHW(WITH, "vsl", "", "T(T,T)", shift, SHL, 0),
    BHW(WITH, "vsr", "", "T(T,T)", shift, LSHR, 0),
    BHW(WITH, "vsra", "", "T(T,T)", shift, ASHR, 0),
    BHWD(BINARY, "vrl", "", ROTL),
    WD(BINARY, "vrl", "nm", VRLNM),
    WD(PLAIN, "vrl", "mi", "T(T,T,T)", VRLMI),
    AS_BYTES("vsl", "v4i32(v4i32,v4i32)", VSL), AS_BYTES("vsr", "v4i32(v4i32,v4i32)", VSR),
    AS_BYTES("vslo", "v4i32(v4i32,v4i32)", VSLO), AS_BYTES("vsro", "v4i32(v4i32,v4i32)", VSRO),
    ALTIVEC("vslv", "v16i8(v16i8,v16i8)", VSLV), ALTIVEC("vsrv", "v16i8(v16i8,v16i8)", VSRV),
    WD(PLAIN, "vprtyb", "", "T(T)", VPRTYB),
    BUILT("altivec.vprtybq", "v1i128(v1i128)", 0, build_op_as_type, VPRTYBQ, VECTOR_TYPE(TYPE_I64, 2)),
    BUILT("altivec.vgbbd", "v16i8(v16i8)", 0, build_op_as_type, VGBBD, VECTOR_TYPE(TYPE_I64, 2)),
    ALTIVEC("vbpermq", "v2i64(v16i8,v16i8)", VBPERMQ),
    ALTIVEC_WITH("vbpermd", "v2i64(v2i64,v16i8)", on_bytes, VBPERMD, 0),
    ALTIVEC("vclzlsbb", "i32(v16i8)", VCLZLSBB), ALTIVEC("vctzlsbb", "i32(v16i8)", VCTZLSBB),

    // AES and SHA-2.
    BUILT("altivec.crypto.vcipher",      "T(T,T)", V128(OF_I64), build_on_bytes, AES_ENC, AES_REVERSED),
    BUILT("altivec.crypto.vcipherlast",  "T(T,T)", V128(OF_I64), build_on_bytes, AES_ENC_LAST, AES_REVERSED),
    BUILT("altivec.crypto.vncipher",     "T(T,T)", V128(OF_I64), build_inverse_cipher, AES_DEC_LAST, AES_REVERSED),
    BUILT("altivec.crypto.vncipherlast", "T(T,T)", V128(OF_I64), build_on_bytes, AES_DEC_LAST, AES_REVERSED),
    BUILT("altivec.crypto.vsbox",        "T(T)",   V128(OF_I64), build_on_bytes, AES_SBOX, 0),
    WD(WITH, "crypto.vshasigma", "", "T(T,i32=0..1,i32=0..15)", sigma, SHA_SIGMA, 0),

    // Permutes, packs and extensions.
    ALTIVEC_WITH("vperm", "v4i32(v4i32,v4i32,v16i8)", permute, NONE, 0),
    ALTIVEC_WITH("crypto.vpermxor", "v16i8(v16i8,v16i8,v16i8)", permute_xor, NONE, 0),
    ALTIVEC("crypto.vpermxor.be", "v16i8(v16i8,v16i8,v16i8)", VPERMXOR),
    VSX_WITH("xxinsertw", "v4i32(v4i32,v2i64,i32=0..12)", insert_word, NONE, 0),
    VSX_WITH("xxextractuw", "v2i64(v2i64,i32=0..12)", extract_word, NONE, 0),
    HWD(WITH, "vpks", "ss", "Tnd(T,T)", pack, NARROW_SS, 0),
    HWD(WITH, "vpks", "us", "Tnd(T,T)", pack, NARROW_SU, 0),
    HWD(WITH, "vpku", "us", "Tnd(T,T)", pack, NARROW_UU, 0),
    BHW(WITH, "vupkls", "", "Twh(T)", unpack, NONE, 0),
    BHW(WITH, "vupkhs", "", "Twh(T)", unpack, NONE, 1),
    ALTIVEC("vpkpx", "v8i16(v4i32,v4i32)", VPKPX),
    AS_OP_WITH("altivec.vupklpx", "v4i32(v8i16)", 0, VUPKPX, 0),
    AS_OP_WITH("altivec.vupkhpx", "v4i32(v8i16)", 0, VUPKPX, 1),
    BH(WITH, "vexts", "2w", "v4i32(T)", extend_in_place, NONE, 0),
    BHW(WITH, "vexts", "2d", "v2i64(T)", extend_in_place, NONE, 0),

    // Compares.
    BHWD(COMPARE, "vcmpequ", "", ICMP_MASK, ICMP_EQ),
    BHWD(COMPARE, "vcmpgts", "", ICMP_MASK, ICMP_SGT),
    BHWD(COMPARE, "vcmpgtu", "", ICMP_MASK, ICMP_UGT),
    BHW(COMPARE, "vcmpne", "", ICMP_MASK, ICMP_NE),
    BHW(COMPARE, "vcmpnez", "", VCMPNEZ, 0),
    FP(COMPARE, "vcmpeq", VCMPFP, FCMP_OEQ), SP_DP(COMPARE, "xvcmpeq", "", FCMP_MASK, FCMP_OEQ),
    FP(COMPARE, "vcmpge", VCMPFP, FCMP_OGE), SP_DP(COMPARE, "xvcmpge", "", FCMP_MASK, FCMP_OGE),
    FP(COMPARE, "vcmpgt", VCMPFP, FCMP_OGT), SP_DP(COMPARE, "xvcmpgt", "", FCMP_MASK, FCMP_OGT),
    FP(COMPARE, "vcmpb", VCMPBFP, 0),

    // Floats.
    FP(PLAIN, "vmadd", "T(T,T,T)", VMADDFP),
    FP(PLAIN, "vnmsub", "T(T,T,T)", VNMSUBFP),
    FP(BINARY, "vmax", VMAXFP), SP_DP(BINARY, "xvmax", "", FMAXNM), AS_OP("vsx.xsmaxdp", "f64(f64,f64)", 0, FMAXNM),
    FP(BINARY, "vmin", VMINFP), SP_DP(BINARY, "xvmin", "", FMINNM), AS_OP("vsx.xsmindp", "f64(f64,f64)", 0, FMINNM),
    SP_DP(BINARY, "xvdiv", "", FDIV),
    FP(PLAIN, "vre", "T(T)", VREFP), SP_DP(PLAIN, "xvre", "", "T(T)", XVRE),
    FP(PLAIN, "vrsqrte", "T(T)", VRSQRTEFP), SP_DP(PLAIN, "xvrsqrte", "", "T(T)", XVRSQRTE),
    FP(PLAIN, "vexpte", "T(T)", VEXPTEFP), FP(PLAIN, "vloge", "T(T)", VLOGEFP),
    ROUND("vrfim", FLOOR), ROUND("vrfin", ROUND_EVEN), ROUND("vrfip", CEIL), ROUND("vrfiz", FTRUNC),
    SP_DP(PLAIN, "xvr", "ip", "T(T)", CEIL),
    ALTIVEC_WITH("vcfsx", "v4f32(v4i32,i32=0..31)", from_fixed_point, VCFSX, 0),
    ALTIVEC_WITH("vcfux", "v4f32(v4i32,i32=0..31)", from_fixed_point, VCFUX, 0),
    ALTIVEC_WITH("vctsxs", "v4i32(v4f32,i32=0..31)", to_fixed_point, FPTOSI_SAT, 0),
    ALTIVEC_WITH("vctuxs", "v4i32(v4f32,i32=0..31)", to_fixed_point, FPTOUI_SAT, 0),
    CONVERT("dpsp", "v4f32(v2f64)", FPTRUNC), CONVERT("spdp", "v2f64(v4f32)", FPEXT),
    CONVERT("dpsxws", "v4i32(v2f64)", FPTOSI), CONVERT("dpuxws", "v4i32(v2f64)", FPTOUI),
    CONVERT("spsxds", "v2i64(v4f32)", FPTOSI), CONVERT("spuxds", "v2i64(v4f32)", FPTOUI),
    CONVERT("sxdsp", "v4f32(v2i64)", SITOFP), CONVERT("uxdsp", "v4f32(v2i64)", UITOFP),
    BUILT("pack.longdouble", "ppcf128(f64,f64)", 0, build_float_pair, NONE, 0),
    BUILT("unpack.longdouble", "f64(ppcf128,i32=0..1)", 0, build_pair_member, NONE, 0),
    BUILT("convert.f128.to.ppcf128", "ppcf128(f128)", 0, build_other_long_float, NONE, TAG_FLOAT_PAIR),
    BUILT("convert.ppcf128.to.f128", "f128(ppcf128)", 0, build_other_long_float, NONE, TAG_LONG_FLOAT),
    BUILT("vsx.xvcvhpsp", "v4f32(v8i16)", 0, build_half_conversion, FROM_HALF, 0),
    BUILT("vsx.xvcvsphp", "v4f32(v4f32)", 0, build_half_conversion, ROUND_TO_HALF, OP_RINT),
    CONVERT("sxwdp", "v2f64(v4i32)", SITOFP), CONVERT("uxwdp", "v2f64(v4i32)", UITOFP),
    SP_DP(WITH, "xviexp", "", "T(Ti,Ti)", on_bits, XVIEXP, 0),
    SP_DP(WITH, "xvxsig", "", "Ti(T)", on_bits, XVXSIG, 0),
    SP_DP(WITH, "xvxexp", "", "Ti(T)", exponent, NONE, 0),
    SP_DP(WITH, "xvtstdc", "", "Ti(T,i32=0..127)", test_class, NONE, 0),
    SP_DP(WITH, "xvtdiv", "", "i32(T,T)", test_for_software, NONE, 0),
    SP_DP(WITH, "xvtsqrt", "", "i32(T)", test_for_software, NONE, 0),

    // Memory.
    ALTIVEC("lvsl", "v16i8(p)", LVSL), ALTIVEC("lvsr", "v16i8(p)", LVSR),
    ALTIVEC_WITH("lvx", "v4i32(p)", load, NONE, POWER_ALIGNED),
    ALTIVEC_WITH("lvxl", "v4i32(p)", load, NONE, POWER_ALIGNED),
    ALTIVEC_WITH("stvx", "void(v4i32,p)", store, NONE, POWER_ALIGNED),
    ALTIVEC_WITH("stvxl", "void(v4i32,p)", store, NONE, POWER_ALIGNED),
    BHW(WITH, "lve", "x", "T(p)", load_element, NONE, 0),
    BHW(WITH, "stve", "x", "void(T,p)", store_element, NONE, 0),
    VSX_WITH("lxvd2x", "v2f64(p)", load, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("lxvw4x", "v4i32(p)", load, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("lxvd2x.be", "v2f64(p)", load, NONE, POWER_BIG_ENDIAN_ORDER),
    VSX_WITH("lxvw4x.be", "v4i32(p)", load, NONE, POWER_BIG_ENDIAN_ORDER),
    VSX_WITH("stxvd2x", "void(v2f64,p)", store, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("stxvw4x", "void(v4i32,p)", store, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("stxvd2x.be", "void(v2f64,p)", store, NONE, POWER_BIG_ENDIAN_ORDER),
    VSX_WITH("stxvw4x.be", "void(v4i32,p)", store, NONE, POWER_BIG_ENDIAN_ORDER),
    VSX_WITH("lxvl", "v4i32(p,i64)", load_with_length, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("lxvll", "v4i32(p,i64)", load_with_length, NONE, POWER_BIG_ENDIAN_ORDER),
    VSX_WITH("stxvl", "void(v4i32,p,i64)", store_with_length, NONE, POWER_NATURAL_ORDER),
    VSX_WITH("stxvll", "void(v4i32,p,i64)", store_with_length, NONE, POWER_BIG_ENDIAN_ORDER),
    // Data streams are only hints.
    HINT("dss", "void(i32=0..3)"), HINT("dssall", "void()"),
    HINT("dst", "void(p,i32,i32=0..3)"), HINT("dstt", "void(p,i32,i32=0..3)"),
    HINT("dstst", "void(p,i32,i32=0..3)"), HINT("dststt", "void(p,i32,i32=0..3)"),

    // Control registers.
    CONTROL("altivec.mfvscr", "v8i16()", vector_control_access, READ, VSCR),
    CONTROL("altivec.mtvscr", "void(v4i32)", vector_control_access, WRITE, VSCR),
    CONTROL("readflm", "f64()", control_access, READ, POWER_FPSCR),
    CONTROL("mffsl", "f64()", fpscr_modes, READ, POWER_FPSCR),
    CONTROL("setflm", "f64(f64)", fpscr_exchange, WRITE, POWER_FPSCR),
    CONTROL("setrnd", "f64(i32)", fpscr_rounding, WRITE, POWER_FPSCR),
    CONTROL("mtfsf", "void(i32=0..255,f64)", fpscr_fields, WRITE, POWER_FPSCR),
    CONTROL("mtfsfi", "void(i32=0..7,i32=0..15)", fpscr_field, WRITE, POWER_FPSCR),
    BUILT("mtfsb0", "void(i32=0..31)", 0, build_fpscr_bit, WRITE_CONTROL, false),
    BUILT("mtfsb1", "void(i32=0..31)", 0, build_fpscr_bit, WRITE_CONTROL, true),
};
// clang-format on

const IntrinsicFamily power_intrinsics = {"ppc.", rows, COUNT_OF(rows), false};
