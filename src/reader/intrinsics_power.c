// POWER's intrinsics. They number a register's lanes from its most significant end in both byte orders,
// so the manuals' byte k is always the IR's byte 15 - k.
#include "reader/intrinsics.h"

enum { REGISTER_BYTES = 16, WORD_BYTES = 4 };

static Ref as_bytes(Builder *b, Ref value) {
    return build_cast(b, OP_BITCAST, vector_type(TYPE_I8, REGISTER_BYTES), value);
}

// The IR's number for the least significant byte of the word that starts at the manuals' byte `first`.
static int32_t word_start(int64_t first) { return REGISTER_BYTES - WORD_BYTES - (int32_t)first; }

static Ref build_insert_word(Builder *b, const IntrinsicCall *call) {
    int32_t mask[REGISTER_BYTES];
    for (int32_t i = 0; i < REGISTER_BYTES; i++) mask[i] = i;
    for (int32_t i = 0; i < WORD_BYTES; i++)
        mask[word_start(intrinsic_constant(b, call, 2)) + i] = REGISTER_BYTES + word_start(WORD_BYTES) + i;
    const Ref into = as_bytes(b, call->operands[0]), from = as_bytes(b, call->operands[1]);
    return build_cast(b, OP_BITCAST, call->type, build_shuffle(b, into, from, mask, REGISTER_BYTES));
}

static Ref build_extract_word(Builder *b, const IntrinsicCall *call) {
    int32_t mask[REGISTER_BYTES];
    for (int32_t i = 0; i < REGISTER_BYTES; i++) mask[i] = MASK_ZERO;
    for (int32_t i = 0; i < WORD_BYTES; i++)
        mask[word_start(WORD_BYTES) + i] = word_start(intrinsic_constant(b, call, 1)) + i;
    return build_cast(b, OP_BITCAST, call->type,
                      build_shuffle(b, as_bytes(b, call->operands[0]), NO_REF, mask, REGISTER_BYTES));
}

// The even lanes are the high halves of the result's; `argument` is the shift that brings them down.
static Ref build_multiply_even(Builder *b, const IntrinsicCall *call) {
    Ref halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] = build_with_const(b, (Op)call->argument, build_cast(b, OP_BITCAST, call->type, call->operands[i]),
                                     lane_bits(call->type) / 2);
    return build_binary(b, call->op, halves[0], halves[1]);
}

static const Intrinsic rows[] = {
    BUILT("vsx.xxinsertw", "v4i32(v4i32,v2i64,i32=0..12)", 0, build_insert_word, NONE, 0),
    BUILT("vsx.xxextractuw", "v2i64(v2i64,i32=0..12)", 0, build_extract_word, NONE, 0),
    BUILT("altivec.vmuleuw", "v2i64(v4i32,v4i32)", 0, build_multiply_even, UMUL_LOW, OP_LSHR),
    BUILT("altivec.vmulouw", "v2i64(v4i32,v4i32)", 0, build_op_as_type, UMUL_LOW, VECTOR_TYPE(TYPE_I64, 2)),
    AS_OP("altivec.vrld", "T(T,T)", V128(OF_I64), ROTL),
};

const IntrinsicFamily power_intrinsics = {"ppc.", rows, COUNT_OF(rows), false};
