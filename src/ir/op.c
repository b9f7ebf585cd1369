// The operation table.
#include "ir/op.h"

#include "base/order.h"
#include "ir/type.h"

#define MASK(condition) ((condition) ? UINT32_MAX : 0)

const OpInfo op_infos[OP_COUNT] = {
#define OP(NAME, name, operands, typing, flags)                                                                        \
    {{MASK((operands) > 0), MASK((operands) > 1), MASK((operands) > 2)}, operands, TYPING_##typing, flags},
#include "ir/ops/all.def"
#undef OP
};

const char *op_name(Op op) {
    static const char *const names[OP_COUNT] = {
#define OP(NAME, name, operands, typing, flags) #name,
#include "ir/ops/all.def"
#undef OP
    };
    return names[op];
}

const char *fcmp_name(uint32_t predicate) {
    static const char names[][6] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                    "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    return names[predicate];
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(OP_SDIV, OP_UDIV, OP_SREM, OP_UREM);
ASSERT_IN_A_ROW(OP_SHL, OP_LSHR, OP_ASHR, OP_SHL_CLAMPED, OP_LSHR_CLAMPED, OP_ASHR_CLAMPED);
ASSERT_IN_A_ROW(OP_SMIN, OP_SMAX, OP_UMIN, OP_UMAX);
ASSERT_IN_A_ROW(OP_FMINNUM, OP_FMAXNUM, OP_FMINIMUM, OP_FMAXIMUM);
ASSERT_IN_A_ROW(OP_SHUFFLE, OP_CONCAT, OP_SLICE, OP_SPLAT_LANE);
ASSERT_IN_A_ROW(OP_NARROW_SS, OP_NARROW_SU, OP_NARROW_UU);
ASSERT_IN_A_ROW(OP_CMPK, OP_GETMANT, OP_RANGE, OP_RNDSCALE, OP_REDUCE_SCALE, OP_FIXUPIMM);
ASSERT_IN_A_ROW(OP_HALF_UNARY, OP_HALF_BINARY, OP_HALF_TERNARY);
ASSERT_IN_A_ROW(OP_BFMMLA, OP_X87); // where the pure ones of floats.def end
ASSERT_IN_A_ROW(OP_PSLL, OP_PSRL, OP_PSRA);
ASSERT_IN_A_ROW(OP_AES_ENC, OP_AES_ENC_LAST, OP_AES_DEC, OP_AES_DEC_LAST, OP_AES_MIX, OP_AES_UNMIX, OP_AES_SBOX,
                OP_AES_KEYGEN, OP_GF_MUL);
ASSERT_IN_A_ROW(OP_GF_MUL, OP_GF_AFFINE, OP_GF_AFFINE_INVERSE, OP_SHA1_ROUNDS);
ASSERT_IN_A_ROW(OP_FPTRUNC_ODD, OP_ACROSS); // where NEON's lane-wise operations end
ASSERT_IN_A_ROW(TYPING_SAME, TYPING_CAST, TYPING_COMPARE, TYPING_MASK, TYPING_GROUPS);
ASSERT_IN_A_ROW(ICMP_EQ, ICMP_NE, ICMP_SLT, ICMP_SGE, ICMP_SGT, ICMP_SLE, ICMP_ULT, ICMP_UGE, ICMP_UGT, ICMP_ULE);
ASSERT_IN_A_ROW(LANE_ODD, LANE_I1, LANE_I8, LANE_I16, LANE_I32, LANE_I64, LANE_F32, LANE_F64);
