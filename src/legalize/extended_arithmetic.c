// Vector arithmetic on extended lanes, done before the extension. This waits until the legalizer
// because the simplifier's idioms are written in terms of the extended operations.
#include "ir/known_bits.h"
#include "legalize/legalizer.h"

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
    return build_cast(&r->builder, op_of(r->old, old), type, rewriter_value(r, arg_of(r->old, old, 0)));
}

static bool is_constant_or_extended_load(const Rewriter *r, Ref old) {
    if (is_constant(r->old, old)) return true;
    const Ref source = arg_of(r->old, old, 0);
    return op_of(r->old, source) == OP_LOAD && r->uses[source] == 1 &&
           lane_bits(type_of(r->old, source)) * 4 <= lane_bits(type_of(r->old, old));
}

// Where a load can make its lanes four times as wide, stopping halfway only adds a step.
static bool extends_for_free(Rewriter *r, const Node *old) {
    Builder *b = &r->builder;
    const Type whole = vector_of_bytes(old->type, b->target->vector_bytes);
    return is_constant_or_extended_load(r, old->args[0]) && is_constant_or_extended_load(r, old->args[1]) &&
           has_native(b, OP_SEXT, 0, whole, narrowed(narrowed(whole)));
}

Ref narrow_extended_arithmetic(Rewriter *r, const Node *old) {
    Builder *b = &r->builder;
    const Op op = (Op)old->op;
    const uint32_t bits = lane_bits(old->type);
    if ((op != OP_ADD && op != OP_SUB && op != OP_MUL) || (bits != 32 && bits != 64)) return NO_REF;
    const Type half = narrowed(old->type);
    // A result that still fits in half the width takes half the registers.
    Op extension = type_is_legal(b->target, old->type) ? OP_NONE : common_extension(r->old, old, bits / 4);
    const bool fits_half = extension != OP_NONE;
    if (!fits_half && op == OP_MUL) extension = common_extension(r->old, old, bits / 2);
    if (extension == OP_NONE || ((op != OP_MUL || !fits_half) && extends_for_free(r, old))) return NO_REF;
    const Ref x = in_lanes_of(r, half, old->args[0]), y = in_lanes_of(r, half, old->args[1]);
    if (!fits_half) return build_node(b, extension == OP_ZEXT ? OP_UMULL : OP_SMULL, 0, old->type, x, y, 0);
    return build_cast(b, op == OP_SUB ? OP_SEXT : extension, old->type, build_binary(b, op, x, y));
}
