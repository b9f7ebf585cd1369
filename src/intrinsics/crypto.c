// Builds the intrinsics of AES, SHA and GFNI that are more than one operation.
#include "intrinsics/crypto.h"

Ref build_on_bytes(Builder *b, const IntrinsicCall *call) {
    const Type bytes = vector_of_bytes(TYPE_I8, type_bytes(call->type));
    const uint32_t count = op_operand_count(call->op);
    IntrinsicCall cast = *call;
    for (uint32_t i = 0; i < count; i++) cast.operands[i] = build_cast(b, OP_BITCAST, bytes, call->operands[i]);
    const uint32_t aux = call->count > count ? (uint8_t)intrinsic_constant(b, call, count) : call->argument;
    return build_cast(b, OP_BITCAST, call->type, build_plain_op(b, &cast, bytes, aux));
}

Ref build_keyed_round(Builder *b, const IntrinsicCall *call) {
    return build_with_const(b, call->op, build_binary(b, OP_XOR, call->operands[0], call->operands[1]), 0);
}

Ref build_mixing(Builder *b, const IntrinsicCall *call) {
    const Node round = *node_at(b->fn, call->operands[0]);
    const bool encrypts = call->op == OP_AES_MIX;
    if (round.op != (encrypts ? OP_AES_ENC_LAST : OP_AES_DEC_LAST) || round.aux ||
        !is_const_equal(b->fn, round.args[1], 0))
        return build_unary(b, call->op, call->operands[0]);
    return build_binary(b, encrypts ? OP_AES_ENC : OP_AES_DEC, round.args[0], round.args[1]);
}

Ref build_inverse_cipher(Builder *b, const IntrinsicCall *call) {
    IntrinsicCall mixing = *call;
    mixing.op = OP_AES_UNMIX;
    mixing.count = 1;
    mixing.operands[0] = build_on_bytes(b, call);
    return build_on_bytes(b, &mixing);
}

static Ref in_lane_zero(Builder *b, Ref word) {
    return build_insert(b, build_undef(b, VECTOR_TYPE(TYPE_I32, 4)), word, 0);
}

Ref build_sha1_rounds(Builder *b, const IntrinsicCall *call) {
    return build_node(b, OP_SHA1_ROUNDS, call->argument, call->type, call->operands[0],
                      in_lane_zero(b, call->operands[1]), call->operands[2]);
}

Ref build_sha1_rotation(Builder *b, const IntrinsicCall *call) {
    return build_extract(b, build_unary(b, OP_SHA1H, in_lane_zero(b, call->operands[0])), 0);
}

Ref build_x86_sha1_rounds(Builder *b, const IntrinsicCall *call) {
    return build_plain_op(b, call, call->type, intrinsic_constant(b, call, 2) & 3);
}

Ref build_power_sigma(Builder *b, const IntrinsicCall *call) {
    return build_plain_op(b, call, call->type,
                          (uint32_t)(intrinsic_constant(b, call, 1) << 4 | intrinsic_constant(b, call, 2)));
}

Ref build_xor_of_three(Builder *b, const IntrinsicCall *call) {
    return build_binary(b, OP_XOR, build_binary(b, OP_XOR, call->operands[0], call->operands[1]), call->operands[2]);
}

Ref build_clear_and_xor(Builder *b, const IntrinsicCall *call) {
    const Ref kept = build_with_const(b, OP_XOR, call->operands[2], UINT64_MAX);
    return build_binary(b, OP_XOR, call->operands[0], build_binary(b, OP_AND, call->operands[1], kept));
}

Ref build_rotate_and_xor(Builder *b, const IntrinsicCall *call) {
    return build_binary(b, OP_XOR, call->operands[0], build_with_const(b, OP_ROTL, call->operands[1], 1));
}

Ref build_xor_and_rotate(Builder *b, const IntrinsicCall *call) {
    const Ref sum = build_binary(b, OP_XOR, call->operands[0], call->operands[1]);
    return build_with_const(b, OP_ROTR, sum, (uint64_t)intrinsic_constant(b, call, 2));
}
