// The list of families, and the builders that they share.
#include "intrinsics/intrinsics.h"

const IntrinsicFamily *const intrinsic_families[] = {
    &aarch64_intrinsics, &arm_intrinsics,         &avx512_intrinsics,  &x86_intrinsics,
    &power_intrinsics,   &constrained_intrinsics, &generic_intrinsics, NULL};

Ref build_plain_op(Builder *b, const IntrinsicCall *call, Type type, uint32_t aux) {
    const uint32_t count = op_operand_count(call->op);
    const Ref *operands = call->operands;
    return build_node(b, call->op, aux, type, count > 0 ? operands[0] : 0, count > 1 ? operands[1] : 0,
                      count > 2 ? operands[2] : 0);
}

int64_t intrinsic_constant(const Builder *b, const IntrinsicCall *call, uint32_t operand) {
    const Ref ref = call->operands[operand];
    return sign_extend(const_lane(b->fn, ref, 0), lane_bits(type_of(b->fn, ref)));
}

_Noreturn void intrinsic_fail(const Builder *b, const IntrinsicCall *call, ErrorKind kind, const char *reason) {
    fail(b->fn->arena->errors, kind, call->position, "'llvm.%s' %s", call->name, reason);
}

Ref mirror_lanes(Builder *b, Ref value) {
    const Type type = type_of(b->fn, value);
    const uint32_t lanes = lane_count(type);
    if (!b->fn->module->layout.big_endian || lanes < 2 || op_of(b->fn, value) == OP_CONST) return value;
    if (op_of(b->fn, value) != OP_CONST_DATA || lane_words(type) > 1)
        return build_strided_shuffle(b, value, NO_REF, lanes - 1, -1, lanes);
    uint64_t *words = ARENA_NEW(b->fn->arena, uint64_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) words[i] = const_lane(b->fn, value, lanes - 1 - i);
    return build_const_words(b, type, words);
}

Ref intrinsic_load(Builder *b, Type type, Ref address, uint32_t offset) {
    return mirror_lanes(b, build_load(b, type, address, offset, 0));
}

void intrinsic_store(Builder *b, Ref value, Ref address, uint32_t offset) {
    build_store(b, mirror_lanes(b, value), address, offset, 0);
}

Ref build_op_as_type(Builder *b, const IntrinsicCall *call) {
    IntrinsicCall cast = *call;
    for (uint32_t i = 0; i < op_operand_count(call->op); i++)
        cast.operands[i] = build_cast(b, OP_BITCAST, call->argument, call->operands[i]);
    return build_cast(b, OP_BITCAST, call->type, build_plain_op(b, &cast, call->argument, 0));
}

Ref build_first_operand(Builder *b, const IntrinsicCall *call) {
    return call->type == TYPE_VOID ? NO_REF : build_cast(b, OP_BITCAST, call->type, call->operands[0]);
}
