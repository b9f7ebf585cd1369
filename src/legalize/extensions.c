// Extensions of vectors, and arithmetic on extended lanes, done in fewer steps. This waits until the legalizer
// because the simplifier's idioms are written in terms of the extended operations.
#include "ir/known_bits.h"
#include "legalize/legalizer.h"

// How many lanes apart those are that a shuffle takes, if each is the same field of one wider lane; otherwise 0.
static uint32_t field_stride(const Function *old, Ref value) {
    const Node *node = node_at(old, value);
    if (node->op != OP_SHUFFLE || !has_plain_lanes(node->type) || lane_count(node->type) < 2) return 0;
    const int32_t *mask = shuffle_mask(old, node);
    const uint32_t lanes = lane_count(node->type), stride = (uint32_t)(mask[1] - mask[0]);
    if ((stride != 2 && stride != 4 && stride != 8) || stride * lane_bits(node->type) > 64 ||
        (uint32_t)mask[0] >= stride || lanes * stride != lane_count(type_of(old, node->args[0])))
        return 0;
    for (uint32_t i = 2; i < lanes; i++)
        if (mask[i] != mask[0] + (int32_t)(i * stride)) return 0;
    return stride;
}

// Shifts extend such fields where they lie, so nothing need be packed and spread out again.
static Ref extend_fields(Rewriter *r, Op extension, Type type, Ref old_shuffle, uint32_t stride) {
    Builder *b = &r->builder;
    const Node *shuffle = node_at(r->old, old_shuffle);
    const uint32_t bits = lane_bits(shuffle->type), wide_bits = bits * stride;
    const uint32_t below = (uint32_t)shuffle_mask(r->old, shuffle)[0] * bits, above = wide_bits - below - bits;
    Ref fields = build_cast(b, OP_BITCAST, with_lane_bits(type, wide_bits), rewriter_value(r, shuffle->args[0]));
    if (extension == OP_SEXT) {
        fields = build_with_const(b, OP_ASHR, build_with_const(b, OP_SHL, fields, above), wide_bits - bits);
    } else {
        fields = build_with_const(b, OP_LSHR, fields, below);
        if (above) fields = build_with_const(b, OP_AND, fields, low_mask(bits));
    }
    return build_resize(b, extension, type, fields);
}

// Zero unless extend_fields is the better way.
static uint32_t stride_to_extend(const Function *old, const Node *extension, Type type) {
    const uint32_t stride = field_stride(old, extension->args[0]);
    const Type wide = with_lane_bits(type, stride * lane_bits(type_of(old, extension->args[0])));
    if (!stride || type_bytes(wide) <= 16 || lane_bits(wide) > 2 * lane_bits(type)) return 0;
    return extension->op == OP_ZEXT || lane_bits(wide) < 64 ? stride : 0; // not every target shifts 64-bit signs
}

// Masks and other lanes below a byte are left to their own lowering.
static bool extends_from(const Function *old, Ref value, Op extension, uint32_t bits) {
    return is_extended(old, value, extension, bits) &&
           (is_constant(old, value) || lane_bits(type_of(old, arg_of(old, value, 0))) >= 8);
}

// OP_ZEXT, OP_SEXT or OP_NONE.
static Op common_extension(const Function *old, const Node *node, uint32_t bits) {
    if (extends_from(old, node->args[0], OP_ZEXT, bits) && extends_from(old, node->args[1], OP_ZEXT, bits))
        return OP_ZEXT;
    return extends_from(old, node->args[0], OP_SEXT, bits) && extends_from(old, node->args[1], OP_SEXT, bits) ? OP_SEXT
                                                                                                              : OP_NONE;
}

static Ref in_lanes_of(Rewriter *r, Type type, Ref old) {
    if (is_constant(r->old, old)) return build_cast(&r->builder, OP_TRUNC, type, rewriter_value(r, old));
    const Node *extension = node_at(r->old, old);
    const bool widens = type != type_of(r->old, extension->args[0]);
    const uint32_t stride = widens ? stride_to_extend(r->old, extension, type) : 0;
    if (stride) return extend_fields(r, (Op)extension->op, type, extension->args[0], stride);
    return build_cast(&r->builder, (Op)extension->op, type, rewriter_value(r, extension->args[0]));
}

static bool is_extended_load(const Function *old, Ref value) {
    return !is_constant(old, value) && op_of(old, arg_of(old, value, 0)) == OP_LOAD;
}

static bool lies_in_whole_lanes(const Function *old, Ref value) {
    const Node *node = node_at(old, value);
    return is_constant(old, value) ||
           stride_to_extend(old, node, node->type) * lane_bits(type_of(old, node->args[0])) >= lane_bits(node->type);
}

// Whether stopping at lanes of half the width would only add a step. A target that can make lanes four times as wide
// in one instruction does so best from memory.
static bool extends_in_one_step(Rewriter *r, const Node *old) {
    if (lies_in_whole_lanes(r->old, old->args[0]) && lies_in_whole_lanes(r->old, old->args[1])) return true;
    const Type whole = vector_of_bytes(old->type, r->builder.target->vector_bytes);
    return (is_extended_load(r->old, old->args[0]) || is_extended_load(r->old, old->args[1])) &&
           has_native(&r->builder, OP_SEXT, 0, whole, narrowed(narrowed(whole)));
}

static Ref narrow_arithmetic(Rewriter *r, const Node *old) {
    Builder *b = &r->builder;
    const Op op = (Op)old->op;
    const uint32_t bits = lane_bits(old->type);
    if (bits != 32 && bits != 64) return NO_REF;
    const Type half = narrowed(old->type);
    // A result that still fits in half the width takes half the registers.
    Op extension = type_is_legal(b->target, old->type) ? OP_NONE : common_extension(r->old, old, bits / 4);
    const bool fits_half = extension != OP_NONE;
    if (!fits_half && op == OP_MUL) extension = common_extension(r->old, old, bits / 2);
    if (extension == OP_NONE || extends_in_one_step(r, old)) return NO_REF;
    const Ref x = in_lanes_of(r, half, old->args[0]), y = in_lanes_of(r, half, old->args[1]);
    if (!fits_half) return build_node(b, extension == OP_ZEXT ? OP_UMULL : OP_SMULL, 0, old->type, x, y, 0);
    return build_cast(b, op == OP_SUB ? OP_SEXT : extension, old->type, build_binary(b, op, x, y));
}

Ref shorten_extensions(Rewriter *r, const Node *old) {
    if (old->op == OP_ADD || old->op == OP_SUB || old->op == OP_MUL) return narrow_arithmetic(r, old);
    const uint32_t stride = old->op == OP_ZEXT || old->op == OP_SEXT ? stride_to_extend(r->old, old, old->type) : 0;
    return stride ? extend_fields(r, (Op)old->op, old->type, old->args[0], stride) : NO_REF;
}
