// x86's intrinsics.
#include "intrinsics/x86.h"
#include "intrinsics/control.h"
#include "intrinsics/crypto.h"
#include "ir/strings.h"

// clang-format off
// An instruction under its 128-bit name and its 256-bit one.
#define BOTH(xmm, ymm, shape, lanes, op, aux) \
    AS_OP_WITH(xmm, shape, V128(lanes), op, aux), AS_OP_WITH(ymm, shape, V256(lanes), op, aux)
#define BOTH_BUILT(xmm, ymm, shape, lanes, build, op, argument) \
    BUILT(xmm, shape, V128(lanes), x86_build_##build, op, argument), \
    BUILT(ymm, shape, V256(lanes), x86_build_##build, op, argument)

#define SSE2(name, shape, lanes, op)       BOTH("sse2." name, "avx2." name, shape, lanes, op, 0)
#define SSSE3(name, shape, lanes, op, aux) BOTH("ssse3." name ".128", "avx2." name, shape, lanes, op, aux)
#define AVX2(name, shape, lanes, op)       BOTH("avx2." name, "avx2." name ".256", shape, lanes, op, 0)
#define SHIFT(name, suffix, lanes, op) \
    BOTH_BUILT("sse2." name "." suffix, "avx2." name "." suffix, "T(T,TQ)", lanes, shift, op, 0), \
    BOTH_BUILT("sse2." name "i." suffix, "avx2." name "i." suffix, "T(T,i32)", lanes, shift, op, 0)

// An instruction for singles, in `set_ps`, and for doubles.
#define FLOATS(set_ps, set_pd, name, shape, op, aux) \
    BOTH(set_ps name "ps", "avx." name "ps.256", shape, OF_F32, op, aux), \
    BOTH(set_pd name "pd", "avx." name "pd.256", shape, OF_F64, op, aux)
#define FLOATS_BUILT(set_ps, set_pd, name, shape, build, op, argument) \
    BOTH_BUILT(set_ps name "ps", "avx." name "ps.256", shape, OF_F32, build, op, argument), \
    BOTH_BUILT(set_pd name "pd", "avx." name "pd.256", shape, OF_F64, build, op, argument)
#define LOWEST(set_ss, set_sd, name, shape, build, op, argument) \
    BUILT(set_ss name "ss", shape, V128(OF_F32), x86_build_##build, op, argument), \
    BUILT(set_sd name "sd", shape, V128(OF_F64), x86_build_##build, op, argument)
#define COMI(name, predicate) \
    LOWEST("sse.", "sse2.", "comi" name ".", "i32(T,T)", compare_to_int, FCMPS, predicate), \
    LOWEST("sse.", "sse2.", "ucomi" name ".", "i32(T,T)", compare_to_int, FCMP, predicate)
#define TO_INTEGER(set, name, lanes, op) \
    BUILT(set name "2si", "i32(T)", V128(lanes), x86_build_from_lowest, op, 0), \
    BUILT(set name "2si64", "i64(T)", V128(lanes), x86_build_from_lowest, op, 0)
#define TEST(flags, argument) \
    BOTH_BUILT("sse41.ptest" flags, "avx.ptest" flags ".256", "i32(T,T)", OF_I64, test, NONE, argument), \
    FLOATS_BUILT("avx.", "avx.", "vtest" flags ".", "i32(T,T)", test, NONE, (argument) + TEST_SIGNS)
#define MASKED(set, suffix, lanes) \
    BOTH_BUILT(set "maskload." suffix, set "maskload." suffix ".256", "T(p,Ti)", lanes, masked_load, NONE, 0), \
    BOTH_BUILT(set "maskstore." suffix, set "maskstore." suffix ".256", "void(p,Ti,T)", lanes, masked_store, NONE, 0)
#define GATHER(name, indices, type) \
    BUILT("avx2.gather." name, "T(T,p," indices ",T,i8=)", type, x86_build_gather, NONE, 0)
#define GATHER_32(suffix, lanes) \
    GATHER("d." suffix, "v4i32", V128(lanes)), GATHER("d." suffix ".256", "v8i32", V256(lanes)), \
    GATHER("q." suffix, "v2i64", V128(lanes)), GATHER("q." suffix ".256", "v4i64", V128(lanes))
#define GATHER_64(suffix, lanes) \
    GATHER("d." suffix, "v4i32", V128(lanes)), GATHER("d." suffix ".256", "v4i32", V256(lanes)), \
    GATHER("q." suffix, "v2i64", V128(lanes)), GATHER("q." suffix ".256", "v4i64", V256(lanes))
#define BMI(name, op) AS_OP("bmi." name ".32", "i32(i32,i32)", 0, op), AS_OP("bmi." name ".64", "i64(i64,i64)", 0, op)
#define AES(name, op) \
    BUILT("aesni." name, "v2i64(v2i64,v2i64)", 0, build_on_bytes, op, 0), \
    BUILT("aesni." name ".256", "v4i64(v4i64,v4i64)", 0, build_on_bytes, op, 0), \
    BUILT("aesni." name ".512", "v8i64(v8i64,v8i64)", 0, build_on_bytes, op, 0)
#define GFNI(name, immediate, op) \
    BUILT("vgf2p8" name ".128", "v16i8(v16i8,v16i8" immediate ")", 0, build_on_bytes, op, 0), \
    BUILT("vgf2p8" name ".256", "v32i8(v32i8,v32i8" immediate ")", 0, build_on_bytes, op, 0), \
    BUILT("vgf2p8" name ".512", "v64i8(v64i8,v64i8" immediate ")", 0, build_on_bytes, op, 0)
#define STRINGS(name, result, wanted) \
    BUILT("sse42.pcmpistr" name "128", result "(v16i8,v16i8,i8=)", 0, x86_build_strings, PCMPISTR, wanted), \
    BUILT("sse42.pcmpestr" name "128", result "(v16i8,i32,v16i8,i32,i8=)", 0, x86_build_strings, PCMPESTR, wanted)
#define RANDOM(bits) \
    BUILT("rdrand." #bits, "{i" #bits ",i32}()", 0, x86_build_random, RDRAND, 0), \
    BUILT("rdseed." #bits, "{i" #bits ",i32}()", 0, x86_build_random, RDSEED, 0)

static const Intrinsic rows[] = {
    SSE2("pavg.b",   "T(T,T)",     OF_I8,  URHADD),
    SSE2("pavg.w",   "T(T,T)",     OF_I16, URHADD),
    SSE2("pmulh.w",  "T(T,T)",     OF_I16, SMULH),
    SSE2("pmulhu.w", "T(T,T)",     OF_I16, UMULH),
    SSE2("pmadd.wd", "Twh(T,T)",   OF_I16, MADD_PAIRS),
    AS_OP("sse2.psad.bw", "v2i64(v16i8,v16i8)", 0, SAD_OCTETS),
    AS_OP("avx2.psad.bw", "v4i64(v32i8,v32i8)", 0, SAD_OCTETS),
    BOTH("sse2.packsswb.128", "avx2.packsswb", "Tnd(T,T)", OF_I16, PACKSS, 0),
    BOTH("sse2.packssdw.128", "avx2.packssdw", "Tnd(T,T)", OF_I32, PACKSS, 0),
    BOTH("sse2.packuswb.128", "avx2.packuswb", "Tnd(T,T)", OF_I16, PACKUS, 0),
    BOTH("sse41.packusdw",    "avx2.packusdw", "Tnd(T,T)", OF_I32, PACKUS, 0),
    SSSE3("pshuf.b",     "T(T,T)",   OF_I8,  PSHUFB, 0),
    SSSE3("phadd.w",     "T(T,T)",   OF_I16, HORIZONTAL, OP_ADD),
    SSSE3("phadd.d",     "T(T,T)",   OF_I32, HORIZONTAL, OP_ADD),
    SSSE3("phadd.sw",    "T(T,T)",   OF_I16, HORIZONTAL, OP_SADD_SAT),
    SSSE3("phsub.w",     "T(T,T)",   OF_I16, HORIZONTAL, OP_SUB),
    SSSE3("phsub.d",     "T(T,T)",   OF_I32, HORIZONTAL, OP_SUB),
    SSSE3("phsub.sw",    "T(T,T)",   OF_I16, HORIZONTAL, OP_SSUB_SAT),
    SSSE3("pmadd.ub.sw", "Twh(T,T)", OF_I8,  PMADDUBSW, 0),
    SSSE3("pmul.hr.sw",  "T(T,T)",   OF_I16, MULHRS, 0),
    SSSE3("psign.b",     "T(T,T)",   OF_I8,  PSIGN, 0),
    SSSE3("psign.w",     "T(T,T)",   OF_I16, PSIGN, 0),
    SSSE3("psign.d",     "T(T,T)",   OF_I32, PSIGN, 0),
    AS_OP("sse41.phminposuw", "v8i16(v8i16)", 0, PHMINPOSUW),
    BOTH_BUILT("sse41.mpsadbw", "avx2.mpsadbw", "Twh(T,T,i8=)", OF_I8, with_immediate, MPSADBW, 0),
    BOTH_BUILT("pclmulqdq", "pclmulqdq.256", "T(T,T,i8=)", OF_I64, carryless_product, NONE, 0),
    BUILT("pclmulqdq.512", "v8i64(v8i64,v8i64,i8=)", 0, x86_build_carryless_product, NONE, 0),

    AES("aesenc", AES_ENC), AES("aesenclast", AES_ENC_LAST), AES("aesdec", AES_DEC), AES("aesdeclast", AES_DEC_LAST),
    BUILT("aesni.aesimc",          "v2i64(v2i64)",     0, build_on_bytes, AES_UNMIX, 0),
    BUILT("aesni.aeskeygenassist", "v2i64(v2i64,i8=)", 0, build_on_bytes, AES_KEYGEN, 0),
    GFNI("mulb", "", GF_MUL), GFNI("affineqb", ",i8=", GF_AFFINE), GFNI("affineinvqb", ",i8=", GF_AFFINE_INVERSE),
    BUILT("sha1rnds4",   "T(T,T,i8=)", V128(OF_I32), build_x86_sha1_rounds, SHA1RNDS4, 0),
    AS_OP("sha1nexte",   "T(T,T)",     V128(OF_I32), SHA1NEXTE),
    AS_OP("sha1msg1",    "T(T,T)",     V128(OF_I32), SHA1MSG1),
    AS_OP("sha1msg2",    "T(T,T)",     V128(OF_I32), SHA1MSG2),
    AS_OP("sha256rnds2", "T(T,T,T)",   V128(OF_I32), SHA256RNDS2),
    AS_OP("sha256msg1",  "T(T,T)",     V128(OF_I32), SHA256SU0),
    AS_OP("sha256msg2",  "T(T,T)",     V128(OF_I32), SHA256MSG2),
    STRINGS("m", "v16i8", STRING_MASK),         STRINGS("i", "i32", STRING_INDEX),
    STRINGS("ic", "i32", STRING_HAS_MATCH),     STRINGS("io", "i32", STRING_MATCHES_FIRST),
    STRINGS("is", "i32", STRING_PATTERN_ENDS),  STRINGS("iz", "i32", STRING_TEXT_ENDS),
    STRINGS("ia", "i32", STRING_GOES_ON),

    SHIFT("psll", "w", OF_I16, PSLL), SHIFT("psll", "d", OF_I32, PSLL), SHIFT("psll", "q", OF_I64, PSLL),
    SHIFT("psrl", "w", OF_I16, PSRL), SHIFT("psrl", "d", OF_I32, PSRL), SHIFT("psrl", "q", OF_I64, PSRL),
    SHIFT("psra", "w", OF_I16, PSRA), SHIFT("psra", "d", OF_I32, PSRA),
    AVX2("psllv.d", "T(T,T)", OF_I32, SHL_CLAMPED),
    AVX2("psllv.q", "T(T,T)", OF_I64, SHL_CLAMPED),
    AVX2("psrlv.d", "T(T,T)", OF_I32, LSHR_CLAMPED),
    AVX2("psrlv.q", "T(T,T)", OF_I64, LSHR_CLAMPED),
    AVX2("psrav.d", "T(T,T)", OF_I32, ASHR_CLAMPED),

    FLOATS("sse.",  "sse2.", "min.",    "T(T,T)", FLESSER, 0),
    FLOATS("sse.",  "sse2.", "max.",    "T(T,T)", FGREATER, 0),
    FLOATS("sse3.", "sse3.", "hadd.",   "T(T,T)", HORIZONTAL, OP_FADD),
    FLOATS("sse3.", "sse3.", "hsub.",   "T(T,T)", HORIZONTAL, OP_FSUB),
    FLOATS("sse3.", "sse3.", "addsub.", "T(T,T)", ADDSUB, 0),
    FLOATS_BUILT("sse.",   "sse2.",  "cmp.",   "T(T,T,i8=)", compare, NONE, false),
    FLOATS_BUILT("sse41.", "sse41.", "round.", "T(T,i32=)",  round, NONE, false),
    BOTH("fma.vfmaddsub.ps", "fma.vfmaddsub.ps.256", "T(T,T,T)", OF_F32, FMADDSUB, 0),
    BOTH("fma.vfmaddsub.pd", "fma.vfmaddsub.pd.256", "T(T,T,T)", OF_F64, FMADDSUB, 0),
    BOTH("sse.rcp.ps",   "avx.rcp.ps.256",   "T(T)", OF_F32, RCP, 0),
    BOTH("sse.rsqrt.ps", "avx.rsqrt.ps.256", "T(T)", OF_F32, RSQRT, 0),
    BOTH_BUILT("sse41.dpps", "avx.dp.ps.256", "T(T,T,i8=)", OF_F32, with_immediate, DOT_PRODUCT, 0),
    BUILT("sse41.dppd", "T(T,T,i8=)", V128(OF_F64), x86_build_with_immediate, DOT_PRODUCT, 0),
    LOWEST("sse.",   "sse2.",  "min.",   "T(T,T)",      lowest_lane, FLESSER, 0),
    LOWEST("sse.",   "sse2.",  "max.",   "T(T,T)",      lowest_lane, FGREATER, 0),
    LOWEST("sse.",   "sse2.",  "cmp.",   "T(T,T,i8=)",  compare, NONE, true),
    LOWEST("sse41.", "sse41.", "round.", "T(T,T,i32=)", round, NONE, true),
    BUILT("sse.rcp.ss",   "v4f32(v4f32)", 0, x86_build_lowest_lane, RCP, 0),
    BUILT("sse.rsqrt.ss", "v4f32(v4f32)", 0, x86_build_lowest_lane, RSQRT, 0),
    COMI("eq", FCMP_OEQ), COMI("neq", FCMP_UNE), COMI("lt", FCMP_OLT),
    COMI("le", FCMP_OLE), COMI("gt", FCMP_OGT), COMI("ge", FCMP_OGE),

    BOTH_BUILT("vcvtph2ps.128", "vcvtph2ps.256", "T(v8i16)", OF_F32, from_halves, FROM_HALF, 0),
    BOTH_BUILT("vcvtps2ph.128", "vcvtps2ph.256", "v8i16(T,i32=0..255)", OF_F32, to_halves, ROUND_TO_HALF, 0),
    BOTH("sse2.cvtps2dq",  "avx.cvt.ps2dq.256",  "Ti(T)", OF_F32, CVT, 0),
    BOTH("sse2.cvttps2dq", "avx.cvtt.ps2dq.256", "Ti(T)", OF_F32, CVTT, 0),
    BOTH_BUILT("sse2.cvtpd2dq",  "avx.cvt.pd2dq.256",  "v4i32(T)", OF_F64, narrowing, CVT, 0),
    BOTH_BUILT("sse2.cvttpd2dq", "avx.cvtt.pd2dq.256", "v4i32(T)", OF_F64, narrowing, CVTT, 0),
    BOTH_BUILT("sse2.cvtpd2ps",  "avx.cvt.pd2.ps.256", "v4f32(T)", OF_F64, narrowing, FPTRUNC, 0),
    BUILT("sse2.cvtsd2ss", "v4f32(v4f32,v2f64)", 0, x86_build_lowest_lane, FPTRUNC, 0),
    TO_INTEGER("sse.", "cvtss", OF_F32, CVT),  TO_INTEGER("sse.", "cvttss", OF_F32, CVTT),
    TO_INTEGER("sse2.", "cvtsd", OF_F64, CVT), TO_INTEGER("sse2.", "cvttsd", OF_F64, CVTT),

    BOTH_BUILT("sse41.pblendvb", "avx2.pblendvb",     "T(T,T,T)", OF_I8,  blend, NONE, 0),
    BOTH_BUILT("sse41.blendvps", "avx.blendv.ps.256", "T(T,T,T)", OF_F32, blend, NONE, 0),
    BOTH_BUILT("sse41.blendvpd", "avx.blendv.pd.256", "T(T,T,T)", OF_F64, blend, NONE, 0),
    BOTH_BUILT("sse2.pmovmskb.128", "avx2.pmovmskb", "i32(T)", OF_I8, sign_bits, NONE, 0),
    FLOATS_BUILT("sse.", "sse2.", "movmsk.", "i32(T)", sign_bits, NONE, 0),
    FLOATS_BUILT("avx.", "avx.", "vpermilvar.", "T(T,Ti)", permute, PERMIL, 0),
    BUILT("avx2.permd",  "v8i32(v8i32,v8i32)", 0, x86_build_permute, PERMD, 0),
    BUILT("avx2.permps", "v8f32(v8f32,v8i32)", 0, x86_build_permute, PERMD, 0),
    BUILT("sse41.insertps", "v4f32(v4f32,v4f32,i8=)", 0, x86_build_insertps, NONE, 0),
    TEST("z", TEST_ZERO), TEST("c", TEST_CARRY), TEST("nzc", TEST_NEITHER),

    BOTH_BUILT("sse3.ldu.dq", "avx.ldu.dq.256", "T(p)", OF_I8, load, NONE, 0),
    BUILT("sse2.maskmov.dqu", "void(v16i8,v16i8,p)", 0, x86_build_streaming_store, NONE, 0),
    MASKED("avx.", "ps", OF_F32), MASKED("avx.", "pd", OF_F64),
    MASKED("avx2.", "d", OF_I32), MASKED("avx2.", "q", OF_I64),
    GATHER_32("d", OF_I32), GATHER_32("ps", OF_F32), GATHER_64("q", OF_I64), GATHER_64("pd", OF_F64),

    BMI("pdep", PDEP), BMI("pext", PEXT), BMI("bextr", BEXTR), BMI("bzhi", BZHI),
    BUILT("addcarry.32",  "{i8,i32}(i8,i32,i32)", 0, x86_build_with_carry, ADD, 0),
    BUILT("addcarry.64",  "{i8,i64}(i8,i64,i64)", 0, x86_build_with_carry, ADD, 0),
    BUILT("subborrow.32", "{i8,i32}(i8,i32,i32)", 0, x86_build_with_carry, SUB, 0),
    BUILT("subborrow.64", "{i8,i64}(i8,i64,i64)", 0, x86_build_with_carry, SUB, 0),
    BUILT("xgetbv", "i64(i32)",    0, x86_build_register_read, XGETBV, 0),
    BUILT("rdtsc",  "i64()",       0, x86_build_register_read, RDTSC, 0),
    BUILT("rdtscp", "{i64,i32}()", 0, x86_build_register_read, RDTSCP, 0),
    RANDOM(16), RANDOM(32), RANDOM(64),
    BUILT("sse42.crc32.32.8",  "i32(i32,i8)",  0, x86_build_crc, NONE, 0),
    BUILT("sse42.crc32.32.16", "i32(i32,i16)", 0, x86_build_crc, NONE, 0),
    BUILT("sse42.crc32.32.32", "i32(i32,i32)", 0, x86_build_crc, NONE, 0),
    BUILT("sse42.crc32.64.64", "i64(i64,i64)", 0, x86_build_crc, NONE, 0),

    AS_OP("sse.sfence",   "void()",  0, SFENCE),
    AS_OP("sse2.lfence",  "void()",  0, LFENCE),
    AS_OP_WITH("sse2.mfence", "void()", 0, FENCE, ORDER_SEQUENTIAL << ACCESS_ORDER_SHIFT),
    AS_OP("sse2.pause",   "void()",  0, PAUSE),
    AS_OP("sse2.clflush", "void(p)", 0, CLFLUSH),
    AS_OP("avx.vzeroupper", "void()", 0, VZEROUPPER),
    AS_OP("avx.vzeroall",   "void()", 0, VZEROALL),

    CONTROL("sse.stmxcsr", "void(p)", control_through_memory, READ, MXCSR),
    CONTROL("sse.ldmxcsr", "void(p)", control_through_memory, WRITE, MXCSR),
};
// clang-format on

const IntrinsicFamily x86_intrinsics = {"x86.", rows, COUNT_OF(rows), true};
