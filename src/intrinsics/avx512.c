// AVX-512's intrinsics, and AVX-VNNI's and AVX-IFMA's, which have the same names. Most names spell their T.
#include "intrinsics/avx512.h"

// clang-format off
#define X(lanes)   V128(lanes)
#define XY(lanes)  (V128(lanes) | V256(lanes))
#define YZ(lanes)  (V256(lanes) | V512(lanes))
#define XYZ(lanes) (V128(lanes) | YZ(lanes))
#define Z(lanes)   V512(lanes)
#define DQ         (OF_I32 | OF_I64)
#define DQ_FLOATS  (DQ | OF_FLOATS)
#define ALL        (OF_INTS | OF_FLOATS)

// The operands for an immediate, for a rounding direction, and for only suppressing exceptions.
#define IMM   ",i32="
#define ROUND ",i32=4..11"
#define SAE   ",i32=4..12"

#define ROW(name, shape, types, op, traits) BUILT(name, shape, types, avx512_build_lanes, op, traits)
#define OWN(name, shape, types, build, op, argument) BUILT(name, shape, types, avx512_build_##build, op, argument)
#define LOWEST(name, shape, op, traits) OWN(name, shape, X(OF_FLOATS), lowest, op, traits)
#define TEST(name, shape, op) OWN(name, shape, X(OF_FLOATS), lowest_test, op, HAS_IMMEDIATE)

// Only 512 bits have the last operand.
#define WITH_LAST(name, operands, last, lanes, op, traits) \
    ROW(name, operands ")", XY(lanes), op, traits), ROW(name, operands last ")", Z(lanes), op, traits)
#define ARITHMETIC(name, last, op) \
    ROW(name ".?.#", "T(T,T" last ")", Z(OF_FLOATS), op, 0), \
    LOWEST("mask." name ".!.round", "T(T,T,T,i8" last ")", op, 0)
#define CONVERT(from, to, operands, lanes, rounding, truncating) \
    WITH_LAST("mask.cvt" from "2" to ".#", operands, ROUND, lanes, rounding, 0), \
    WITH_LAST("mask.cvtt" from "2" to ".#", operands, SAE, lanes, truncating, 0)
#define TO_INTEGERS(u, rounding, truncating) \
    CONVERT("ps", u "dq", "Ti(T,Ti,Tm", OF_F32, rounding, truncating), \
    CONVERT("pd", u "dq", "TinP(T,TinP,i8", OF_F64, rounding, truncating), \
    CONVERT("pd", u "qq", "Ti(T,Ti,i8", OF_F64, rounding, truncating), \
    CONVERT("ps", u "qq", "T(TfnP,T,i8", OF_I64, rounding, truncating), \
    LOWEST("vcvt!2" u "si32", "i32(T" ROUND ")", rounding, 0), LOWEST("vcvt!2" u "si64", "i64(T" ROUND ")", rounding, 0), \
    LOWEST("cvtt!2" u "si", "i32(T" SAE ")", truncating, 0),   LOWEST("cvtt!2" u "si64", "i64(T" SAE ")", truncating, 0)
#define TO_FLOATS(name, op) \
    ROW(name ".round", "Tf(T" ROUND ")", XYZ(DQ), op, 0), ROW(name ".round", "Tfn(T" ROUND ")", YZ(OF_I64), op, 0)
#define SHIFT(name, op, lanes, short_lanes) \
    BUILT(name ".?.#", "T(T,TQ)", Z(lanes) | XY(short_lanes), x86_build_shift, op, 0), \
    BUILT(name "i.?.#", "T(T,i32)", Z(lanes) | XY(short_lanes), x86_build_shift, op, 0)
#define NARROW(name, to, bits, lanes, op) \
    ROW("mask." name ".?" to ".#", "Tl" #bits "P(T,Tl" #bits "P,Tm)", XYZ(lanes), op, 0), \
    OWN("mask." name ".?" to ".mem.#", "void(p,T,Tm)", XYZ(lanes), narrowing_store, op, bits)
#define NARROWING(name, op) \
    NARROW(name, "b", 8, OF_WIDE_INTS, op), NARROW(name, "w", 16, DQ, op), NARROW(name, "d", 32, OF_I64, op)
// Before LLVM 22 the factors were i32 lanes too.
#define DOT(name, factors, op, bits) \
    OWN(name ".#", "T(T," factors "," factors ")", XYZ(OF_I32), dot, op, bits), \
    OWN(name ".#", "T(T,T,T)", XYZ(OF_I32), dot, op, bits)

// Each comes with a mask of i1 lanes, and with an integer for it. `mask` is the first of those.
#define INDEXED(gather, scatter, types, data, indices, mask) \
    BUILT("mask." gather, data "(" data ",p," indices "," mask ",i32=)", types, x86_build_gather, NONE, 0), \
    BUILT(gather, data "(" data ",p," indices "," mask "m,i32=)", types, x86_build_gather, NONE, 0), \
    BUILT("mask." scatter, "void(p," mask "," indices "," data ",i32=)", types, x86_build_scatter, NONE, 0), \
    BUILT(scatter, "void(p," mask "m," indices "," data ",i32=)", types, x86_build_scatter, NONE, 0)
#define INDEXED_XY(name, ...) INDEXED("gather3" name, "scatter" name, __VA_ARGS__)
#define INDEXED_Z(name, lanes, ...) INDEXED("gather." name ".#", "scatter." name ".#", Z(lanes), __VA_ARGS__)

static const Intrinsic rows[] = {
    ROW("pavg.?.#",       "T(T,T)",     Z(OF_I8 | OF_I16), URHADD, 0),
    ROW("pmulh.w.#",      "T(T,T)",     Z(OF_I16), SMULH, 0),
    ROW("pmulhu.w.#",     "T(T,T)",     Z(OF_I16), UMULH, 0),
    ROW("pmul.hr.sw.#",   "T(T,T)",     Z(OF_I16), MULHRS, 0),
    ROW("pmaddw.d.#",     "Twh(T,T)",   Z(OF_I16), MADD_PAIRS, 0),
    ROW("pmaddubs.w.#",   "Twh(T,T)",   Z(OF_I8), PMADDUBSW, 0),
    ROW("psad.bw.#",      "v8i64(T,T)", Z(OF_I8), SAD_OCTETS, 0),
    ROW("packsswb.#",     "Tnd(T,T)",   Z(OF_I16), PACKSS, 0),
    ROW("packssdw.#",     "Tnd(T,T)",   Z(OF_I32), PACKSS, 0),
    ROW("packuswb.#",     "Tnd(T,T)",   Z(OF_I16), PACKUS, 0),
    ROW("packusdw.#",     "Tnd(T,T)",   Z(OF_I32), PACKUS, 0),
    ROW("pshuf.b.#",      "T(T,T)",     Z(OF_I8), PSHUFB, 0),
    ROW("conflict.?.#",   "T(T)",       XYZ(DQ), CONFLICT, 0),
    ROW("pmultishift.qb.#", "T(T,T)",   XYZ(OF_I8), MULTISHIFT, 0),
    ROW("vpshufbitqmb.#", "Tb(T,T)",    XYZ(OF_I8), PICK_BITS, 0),
    ROW("vpmadd52l.uq.#", "T(T,T,T)",   XYZ(OF_I64), MADD52_LOW, 0),
    ROW("vpmadd52h.uq.#", "T(T,T,T)",   XYZ(OF_I64), MADD52_HIGH, 0),
    ROW("dbpsadbw.#",     "Twh(T,T" IMM ")", XYZ(OF_I8), DBPSADBW, HAS_IMMEDIATE),
    ROW("pternlog.?.#",   "T(T,T,T" IMM ")", XYZ(DQ), TERNLOG, HAS_IMMEDIATE),
    DOT("vpdpbusd", "Tl8x4", DPBUSD, 8),   DOT("vpdpbusds", "Tl8x4", DPBUSDS, 8),
    DOT("vpdpwssd", "Tnd", DPWSSD, 16),    DOT("vpdpwssds", "Tnd", DPWSSDS, 16),

    SHIFT("psll", PSLL, OF_WIDE_INTS, 0), SHIFT("psrl", PSRL, OF_WIDE_INTS, 0), SHIFT("psra", PSRA, OF_WIDE_INTS, OF_I64),
    ROW("psllv.?.#", "T(T,T)", XYZ(OF_I16) | Z(DQ), SHL_CLAMPED, 0),
    ROW("psrlv.?.#", "T(T,T)", XYZ(OF_I16) | Z(DQ), LSHR_CLAMPED, 0),
    ROW("psrav.?.#", "T(T,T)", XYZ(OF_I16 | OF_I64) | Z(OF_I32), ASHR_CLAMPED, 0),
    NARROWING("pmov", TRUNC), NARROWING("pmovs", NARROW_SS), NARROWING("pmovus", NARROW_UU),

    ROW("permvar.~.#",    "T(T,Ti)",   XYZ(OF_I8 | OF_I16) | YZ(OF_I64 | OF_F64) | Z(OF_I32 | OF_F32), PERMUTE_ONE, 0),
    ROW("vpermi2var.~.#", "T(T,T,T)",  XYZ(OF_I8 | OF_I16), PERMUTE_TWO, 0),
    ROW("vpermi2var.?.#", "T(T,Ti,T)", XYZ(DQ_FLOATS), PERMUTE_TWO, 0),
    BUILT("vpermilvar.?.#", "T(T,Ti)", Z(OF_FLOATS), x86_build_permute, PERMIL, 0),
    OWN("mask.compress", "T(T,T,Tb)", XYZ(ALL), packing, COMPRESS, 0),
    OWN("mask.expand",   "T(T,T,Tb)", XYZ(ALL), packing, DECOMPRESS, 0),

    OWN("kadd.b", "v8i1(v8i1,v8i1)",    0, mask_sum, NONE, 0), OWN("kadd.w", "v16i1(v16i1,v16i1)", 0, mask_sum, NONE, 0),
    OWN("kadd.d", "v32i1(v32i1,v32i1)", 0, mask_sum, NONE, 0), OWN("kadd.q", "v64i1(v64i1,v64i1)", 0, mask_sum, NONE, 0),
#define KTEST(suffix, mask) \
    OWN("ktestz." suffix, "i32(" mask "," mask ")", 0, mask_test, NONE, TEST_ZERO), \
    OWN("ktestc." suffix, "i32(" mask "," mask ")", 0, mask_test, NONE, TEST_CARRY)
    KTEST("b", "v8i1"), KTEST("w", "v16i1"), KTEST("d", "v32i1"), KTEST("q", "v64i1"),
    OWN("broadcastmb.#", "T(i8)",  XYZ(OF_I64), mask_splat, NONE, 0),
    OWN("broadcastmw.#", "T(i16)", XYZ(OF_I32), mask_splat, NONE, 0),
    OWN("vp2intersect.?.#", "{Tb,Tb}(T,T)", XYZ(DQ), intersection, NONE, 0),

    ARITHMETIC("add", ROUND, FADD), ARITHMETIC("sub", ROUND, FSUB), ARITHMETIC("mul", ROUND, FMUL),
    ARITHMETIC("div", ROUND, FDIV), ARITHMETIC("min", SAE, FLESSER), ARITHMETIC("max", SAE, FGREATER),
    ROW("sqrt.?.#",      "T(T" ROUND ")",     Z(OF_FLOATS), FSQRT, 0),
    ROW("vfmadd.?.#",    "T(T,T,T" ROUND ")", Z(OF_FLOATS), FMA, 0),
    ROW("vfmaddsub.?.#", "T(T,T,T" ROUND ")", Z(OF_FLOATS), FMADDSUB, 0),
    ROW("vfmadd.f32", "f32(f32,f32,f32" ROUND ")", 0, FMA, 0), ROW("vfmadd.f64", "f64(f64,f64,f64" ROUND ")", 0, FMA, 0),
    ROW("rcp14.?.#", "T(T,T,Tm)", XYZ(OF_FLOATS), RCP14, 0), ROW("rsqrt14.?.#", "T(T,T,Tm)", XYZ(OF_FLOATS), RSQRT14, 0),
    ROW("fpclass.?.#", "Tb(T" IMM ")", XYZ(OF_FLOATS), FPCLASS, HAS_IMMEDIATE),
    WITH_LAST("mask.cmp.?.#",       "Tb(T,T" IMM ",Tb",    SAE,   OF_FLOATS, CMPK, HAS_IMMEDIATE),
    WITH_LAST("mask.getexp.?.#",    "T(T,T,Tm",            SAE,   OF_FLOATS, GETEXP, 0),
    WITH_LAST("mask.scalef.?.#",    "T(T,T,T,Tm",          ROUND, OF_FLOATS, SCALEF, 0),
    WITH_LAST("mask.getmant.?.#",   "T(T" IMM ",T,Tm",     SAE,   OF_FLOATS, GETMANT, HAS_IMMEDIATE),
    WITH_LAST("mask.rndscale.?.#",  "T(T" IMM ",T,Tm",     SAE,   OF_FLOATS, RNDSCALE, HAS_IMMEDIATE),
    WITH_LAST("mask.reduce.?.#",    "T(T" IMM ",T,Tm",     SAE,   OF_FLOATS, REDUCE_SCALE, HAS_IMMEDIATE),
    WITH_LAST("mask.range.?.#",     "T(T,T" IMM ",T,Tm",   SAE,   OF_FLOATS, RANGE, HAS_IMMEDIATE),
    WITH_LAST("mask.fixupimm.?.#",  "T(T,T,Ti" IMM ",Tm",  SAE,   OF_FLOATS, FIXUPIMM, HAS_IMMEDIATE),
    WITH_LAST("maskz.fixupimm.?.#", "T(T,T,Ti" IMM ",Tm",  SAE,   OF_FLOATS, FIXUPIMM, HAS_IMMEDIATE | ZEROES),

    LOWEST("rcp14.!",          "T(T,T,T,i8)",                  RCP14, 0),
    LOWEST("rsqrt14.!",        "T(T,T,T,i8)",                  RSQRT14, 0),
    LOWEST("mask.sqrt.!",      "T(T,T,T,i8" ROUND ")",         FSQRT, 0),
    LOWEST("mask.getexp.!",    "T(T,T,T,i8" SAE ")",           GETEXP, 0),
    LOWEST("mask.scalef.!",    "T(T,T,T,i8" ROUND ")",         SCALEF, 0),
    LOWEST("mask.getmant.!",   "T(T,T" IMM ",T,i8" SAE ")",    GETMANT, HAS_IMMEDIATE),
    LOWEST("mask.rndscale.!",  "T(T,T,T,i8" IMM SAE ")",       RNDSCALE, HAS_IMMEDIATE),
    LOWEST("mask.reduce.!",    "T(T,T,T,i8" IMM SAE ")",       REDUCE_SCALE, HAS_IMMEDIATE),
    LOWEST("mask.range.!",     "T(T,T,T,i8" IMM SAE ")",       RANGE, HAS_IMMEDIATE),
    LOWEST("mask.fixupimm.!",  "T(T,T,Ti" IMM ",i8" SAE ")",   FIXUPIMM, HAS_IMMEDIATE),
    LOWEST("maskz.fixupimm.!", "T(T,T,Ti" IMM ",i8" SAE ")",   FIXUPIMM, HAS_IMMEDIATE | ZEROES),
    TEST("mask.cmp.!",         "i8(T,T" IMM ",i8" SAE ")",     CMPK),
    TEST("vcomi.!",            "i32(T,T" IMM SAE ")",          CMPK),
    TEST("mask.fpclass.!",     "i8(T" IMM ",i8)",              FPCLASS),

    TO_INTEGERS("", CVT, CVTT), TO_INTEGERS("u", CVTU, CVTTU), TO_FLOATS("sitofp", SITOFP), TO_FLOATS("uitofp", UITOFP),
    ROW("mask.cvtqq2ps.#",  "v4f32(T,v4f32,i8)", X(OF_I64), SITOFP, 0),
    ROW("mask.cvtuqq2ps.#", "v4f32(T,v4f32,i8)", X(OF_I64), UITOFP, 0),
    WITH_LAST("mask.vcvtph2ps.#", "T(Tl16P,T,Tm", SAE, OF_F32, FROM_HALF, 0),
    ROW("mask.vcvtps2ph.#", "Tl16P(T" IMM ",Tl16P,Tm)", XYZ(OF_F32), ROUND_TO_HALF, HAS_IMMEDIATE),
    ROW("mask.cvtpd2ps",    "v4f32(v2f64,v4f32,i8)", 0, FPTRUNC, 0),
    ROW("mask.cvtpd2ps.#",  "Tn(T,Tn,i8" ROUND ")", Z(OF_F64), FPTRUNC, 0),
    ROW("mask.cvtps2pd.#",  "T(Tn,T,i8" SAE ")", Z(OF_F64), FPEXT, 0),
    OWN("mask.cvtsd2ss.round", "v4f32(v4f32,v2f64,v4f32,i8" ROUND ")", 0, lowest, FPTRUNC, 0),
    OWN("mask.cvtss2sd.round", "v2f64(v2f64,v4f32,v2f64,i8" SAE ")", 0, lowest, FPEXT, 0),
    OWN("cvtsi2ss32", "v4f32(v4f32,i32" ROUND ")", 0, lowest, SITOFP, 0), LOWEST("cvtsi2!64", "T(T,i64" ROUND ")", SITOFP, 0),
    OWN("cvtusi2ss",  "v4f32(v4f32,i32" ROUND ")", 0, lowest, UITOFP, 0), LOWEST("cvtusi642!", "T(T,i64" ROUND ")", UITOFP, 0),

    INDEXED_XY("siv%.~",  XY(DQ_FLOATS), "T", "Tl32P", "Tb"),
    INDEXED_XY("div%.~",  XY(OF_I64 | OF_F64), "T", "Ti", "Tb"),
    INDEXED_XY("div4.si", 0, "v4i32", "v2i64", "v2i1"), INDEXED_XY("div4.sf", 0, "v4f32", "v2i64", "v2i1"),
    INDEXED_XY("div8.si", 0, "v4i32", "v4i64", "v4i1"), INDEXED_XY("div8.sf", 0, "v4f32", "v4i64", "v4i1"),
    INDEXED_Z("d?",  OF_FLOATS, "T", "Tl32", "Tb"), INDEXED_Z("qpd", OF_I64, "Tf", "T", "Tb"),
    INDEXED_Z("dpi", OF_I32, "T", "T", "Tb"),       INDEXED_Z("qpi", OF_I64, "Tn", "T", "Tb"),
    INDEXED_Z("dpq", OF_I64, "T", "Tn", "Tb"),      INDEXED_Z("qpq", OF_I64, "T", "T", "Tb"),
    INDEXED_Z("qps", OF_I64, "Tfn", "T", "Tb"),

    // LLVM turns these older forms into others as it reads them. Rust's core::arch is written with many of them.
    OWN("mask.compress.?.#",       "T(T,T,Tm)",    XYZ(ALL), packing, COMPRESS, 0),
    OWN("mask.expand.?.#",         "T(T,T,Tm)",    XYZ(ALL), packing, DECOMPRESS, 0),
    OWN("mask.compress.store.?.#", "void(p,T,Tm)", XYZ(ALL), packed_access, PACKED_STORE, 0),
    OWN("mask.expand.load.?.#",    "T(p,T,Tm)",    XYZ(ALL), packed_access, PACKED_LOAD, 0),
    ROW("mask.fpclass.?.#",     "Tm(T" IMM ",Tm)",    XYZ(OF_FLOATS), FPCLASS, HAS_IMMEDIATE),
    ROW("mask.vpshufbitqmb.#",  "Tm(T,T,Tm)",         XYZ(OF_I8), PICK_BITS, 0),
    ROW("mask.prolv.?.#",       "T(T,T,T,Tm)",        XYZ(DQ), ROTL, 0),
    ROW("mask.prorv.?.#",       "T(T,T,T,Tm)",        XYZ(DQ), ROTR, 0),
    ROW("mask.pternlog.?.#",    "T(T,T,T" IMM ",Tm)", XYZ(DQ), TERNLOG, HAS_IMMEDIATE),
    ROW("maskz.pternlog.?.#",   "T(T,T,T" IMM ",Tm)", XYZ(DQ), TERNLOG, HAS_IMMEDIATE | ZEROES),
    ROW("mask.vpermt2var.?.#",  "T(Ti,T,T,Tm)",       XYZ(DQ_FLOATS), PERMUTE_TWO, SWAPS),
    ROW("maskz.vpermt2var.?.#", "T(Ti,T,T,Tm)",       XYZ(DQ_FLOATS), PERMUTE_TWO, SWAPS | ZEROES),
};
// clang-format on

const IntrinsicFamily avx512_intrinsics = {"x86.avx512.", rows, COUNT_OF(rows), true};
