// Says the intrinsics that both ARMs have in the IR's own operations.
#include "intrinsics/neon.h"
#include "ir/float_environment.h"
#include "ir/lookup.h"

#include <math.h>

enum { MAX_INTERLEAVED_LANES = 64 };

Ref build_narrowing_shift(Builder *b, const IntrinsicCall *call) {
    const uint64_t count = (uint64_t)intrinsic_constant(b, call, call->count - 1);
    return build_cast(b, (Op)call->argument, call->type, build_with_const(b, call->op, call->operands[0], count));
}

Ref build_upper_half(Builder *b, const IntrinsicCall *call) {
    const uint32_t bits = lane_bits(call->type);
    const Ref sum = build_binary(b, call->op, call->operands[0], call->operands[1]);
    return build_cast(b, OP_TRUNC, call->type, build_with_const(b, call->argument ? OP_URSHR : OP_LSHR, sum, bits));
}

Ref build_doubled_product(Builder *b, const IntrinsicCall *call) {
    const Type lanes = vector_type(call->type, lane_count(call->type));
    const Ref x = build_cast(b, OP_BITCAST, narrowed(lanes), call->operands[0]);
    const Ref y = build_cast(b, OP_BITCAST, narrowed(lanes), call->operands[1]);
    const Ref product = build_node(b, OP_SMULL, 0, lanes, x, y, 0);
    return build_cast(b, OP_BITCAST, call->type, build_binary(b, OP_SADD_SAT, product, product));
}

Ref build_saturating_negation(Builder *b, const IntrinsicCall *call) {
    return build_binary(b, OP_SSUB_SAT, build_const(b, call->type, 0), call->operands[0]);
}

Ref build_saturating_magnitude(Builder *b, const IntrinsicCall *call) {
    const Type lanes = vector_type(call->type, lane_count(call->type));
    const Ref x = build_cast(b, OP_BITCAST, lanes, call->operands[0]);
    const Ref negated = build_binary(b, OP_SSUB_SAT, build_const(b, lanes, 0), x);
    return build_cast(b, OP_BITCAST, call->type, build_binary(b, OP_SMAX, x, negated));
}

Ref build_float_distance(Builder *b, const IntrinsicCall *call) {
    return build_unary(b, OP_FABS, build_binary(b, OP_FSUB, call->operands[0], call->operands[1]));
}

Ref build_magnitude_compare(Builder *b, const IntrinsicCall *call) {
    const Ref x = build_unary(b, OP_FABS, call->operands[0]), y = build_unary(b, OP_FABS, call->operands[1]);
    const FloatPredicate predicate = (FloatPredicate)call->argument;
    const Type type = type_of(b->fn, x);
    if (is_float(type)) return build_cast(b, OP_SEXT, call->type, build_signalling_fcmp(b, predicate, x, y));
    return build_cast(b, OP_ZEXT, call->type, build_node(b, OP_HALF_MASK, predicate, type, x, y, 0));
}

static Ref scaled(Builder *b, Ref x, int64_t exponent) {
    return build_binary(b, OP_FMUL, x, build_const_float(b, type_of(b->fn, x), ldexp(1, (int)exponent)));
}

Ref build_to_fixed_point(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, call->op, call->type, scaled(b, call->operands[0], intrinsic_constant(b, call, 1)));
}

Ref build_from_fixed_point(Builder *b, const IntrinsicCall *call) {
    return scaled(b, build_cast(b, call->op, call->type, call->operands[0]), -intrinsic_constant(b, call, 1));
}

Ref build_rounded_conversion(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0];
    const Ref whole = call->argument == OP_FTRUNC ? x : build_unary(b, (Op)call->argument, x);
    return build_node(b, call->op, 0, call->type, whole, 0, 0);
}

Ref build_dot_product(Builder *b, const IntrinsicCall *call) {
    const Ref sums = build_node(b, call->op, call->argument, call->type, call->operands[1], call->operands[2], 0);
    return build_binary(b, OP_ADD, call->operands[0], sums);
}

Ref build_checksum(Builder *b, const IntrinsicCall *call) {
    const Ref data = call->operands[1], low = build_cast(b, OP_TRUNC, TYPE_I32, data);
    const Ref first = build_node(b, call->op, min_u32(call->argument, 4), TYPE_I32, call->operands[0], low, 0);
    if (call->argument <= 4) return first;
    const Ref high = build_cast(b, OP_TRUNC, TYPE_I32, build_with_const(b, OP_LSHR, data, 32));
    return build_node(b, call->op, 4, TYPE_I32, first, high, 0);
}

Ref build_table_lookup(Builder *b, const IntrinsicCall *call) {
    const uint32_t first = call->count - 1 - call->argument;
    Lookup lookup = {.indices = call->operands[call->count - 1], .count = call->argument};
    lookup.fallback = first ? call->operands[0] : build_const(b, call->type, 0);
    for (uint32_t i = 0; i < lookup.count; i++) lookup.tables[i] = call->operands[first + i];
    return build_lookup(b, &lookup);
}

typedef struct {
    Ref address;
    const Ref *vectors;
    uint32_t count;
    Type type;
} Access;

static Access access_of(const Builder *b, const IntrinsicCall *call) {
    const bool address_is_first = !is_vector(type_of(b->fn, call->operands[0]));
    const Ref *vectors = call->operands + address_is_first;
    return (Access){call->operands[address_is_first ? 0 : call->count - 1], vectors, call->argument,
                    call->type != TYPE_VOID ? call->type : type_of(b->fn, vectors[0])};
}

static uint32_t lane_number(const Builder *b, const IntrinsicCall *call, Access access) {
    return (uint32_t)intrinsic_constant(b, call, (uint32_t)(access.vectors - call->operands) + access.count);
}

Ref build_consecutive_loads(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    for (uint32_t i = 0; i < access.count; i++)
        call->results[i] = intrinsic_load(b, access.type, access.address, i * type_bytes(access.type));
    return call->results[0];
}

Ref build_consecutive_stores(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    for (uint32_t i = 0; i < access.count; i++)
        intrinsic_store(b, access.vectors[i], access.address, i * type_bytes(access.type));
    return NO_REF;
}

Ref build_interleaved_load(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    const uint32_t lanes = lane_count(access.type);
    if (lanes == 1) return build_consecutive_loads(b, call);
    const Ref all = intrinsic_load(b, vector_type(access.type, access.count * lanes), access.address, 0);
    for (uint32_t i = 0; i < access.count; i++)
        call->results[i] = build_strided_shuffle(b, all, NO_REF, i, (int32_t)access.count, lanes);
    return NO_REF;
}

Ref build_interleaved_store(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    const uint32_t lanes = lane_count(access.type);
    if (lanes == 1) return build_consecutive_stores(b, call);
    const Ref *vectors = access.vectors;
    const Ref first = access.count == 2 ? vectors[0] : build_concat(b, vectors[0], vectors[1]);
    const Ref second = access.count == 2
                           ? vectors[1]
                           : build_concat(b, vectors[2], access.count == 4 ? vectors[3] : build_undef(b, access.type));
    int32_t mask[MAX_INTERLEAVED_LANES];
    for (uint32_t i = 0; i < access.count * lanes; i++)
        mask[i] = (int32_t)(i % access.count * lanes + i / access.count);
    intrinsic_store(b, build_shuffle(b, first, second, mask, access.count * lanes), access.address, 0);
    return NO_REF;
}

static Ref load_field(Builder *b, Access access, uint32_t field) {
    return intrinsic_load(b, lane_type(access.type), access.address, field * lane_bytes(access.type));
}

Ref build_replicating_load(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    for (uint32_t i = 0; i < access.count; i++)
        call->results[i] = build_node(b, OP_SPLAT, 0, access.type, load_field(b, access, i), 0, 0);
    return NO_REF;
}

Ref build_lane_load(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    for (uint32_t i = 0; i < access.count; i++)
        call->results[i] = build_insert(b, access.vectors[i], load_field(b, access, i), lane_number(b, call, access));
    return NO_REF;
}

Ref build_lane_store(Builder *b, const IntrinsicCall *call) {
    const Access access = access_of(b, call);
    for (uint32_t i = 0; i < access.count; i++)
        intrinsic_store(b, build_extract(b, access.vectors[i], lane_number(b, call, access)), access.address,
                        i * lane_bytes(access.type));
    return NO_REF;
}
