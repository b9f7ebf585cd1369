// The helpers of lower.rules.
#include "target/neon/lower.h"
#include "ir/known_bits.h"
#include "legalize/lanes.h"
#include "legalize/pairs.h"
#include "legalize/parts.h"
#include "target/aarch64/arch.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/select.h"

static Type scalar_for(Type vector) { return integer_type(register_bits(vector)); }

static Ref in_vector(Builder *b, Ref scalar) {
    const Node node = *node_at(b->fn, scalar);
    const Type type = vector_type(node.type, 1);
    return node.op == OP_CONST ? build_const(b, type, const_bits(&node)) : build_cast(b, OP_BITCAST, type, scalar);
}

static bool is_pair_of_vectors(Type type) {
    return is_vector(type) && lane_kind(type) >= LANE_I8 && type_bytes(type) == 32;
}

static bool is_from_lane(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_EXTRACT; }

// Does a scalar operation in vectors of one lane.
static Ref in_lane_zero(Builder *b, const Node *scalar) {
    Node node = *scalar;
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++) node.args[i] = in_vector(b, node.args[i]);
    const Type lane = node.type;
    return build_cast(
        b, OP_BITCAST, lane,
        build_node(b, (Op)node.op, node.aux, vector_type(lane, 1), node.args[0], node.args[1], node.args[2]));
}

// Splits an offset that is too long for its access, so that accesses to one page of a large structure share a base.
static Ref through_page(Builder *b, const Node *node, int64_t offset) {
    Node access = *node;
    const Ref base = arg_of(b->fn, access.args[0], 0);
    uint32_t bytes = type_bytes(op_has((Op)node->op, EFFECT) ? type_of(b->fn, node->args[1]) : node->type);
    if (node->op == OP_LOAD8 || node->op == OP_STORE8) bytes = 1;
    if (node->op == OP_LOAD16 || node->op == OP_STORE16) bytes = 2;
    const int64_t low = offset & 0xFFF;
    if (is_access_offset(offset, bytes) || !is_access_offset(low, bytes) || !low || is_addend((uint64_t)-offset))
        return NO_REF;
    // These go round the folder, which would add the two parts up again.
    const Ref page =
        builder_emit(b, &(Node){OP_ADD, 0, TYPE_I64, {base, build_const(b, TYPE_I64, (uint64_t)(offset - low))}});
    access.args[0] = builder_emit(b, &(Node){OP_ADD, 0, TYPE_I64, {page, build_const(b, TYPE_I64, (uint64_t)low)}});
    return builder_emit(b, &access);
}

// Combines neighbouring words until the vector fits a general register.
static Ref paired_words(Builder *b, Op op, Ref x) {
    if (type_bytes(type_of(b->fn, x)) == 16) {
        const Ref words = build_cast(b, OP_BITCAST, full(TYPE_I32), x);
        x = build_slice(b, build_node(b, OP_PAIRWISE, op, full(TYPE_I32), words, words, 0), 0, 2);
    }
    return build_cast(b, OP_BITCAST, TYPE_I64, x);
}

// Combines the lanes of a word, with operands that shift for free.
static Ref fold_word(Builder *b, Op op, Ref word, uint32_t bits) {
    for (uint32_t shift = 32; shift >= bits; shift /= 2)
        word = build_binary(b, op, word, build_with_const(b, OP_LSHR, word, shift));
    return build_with_const(b, OP_AND, build_cast(b, OP_TRUNC, TYPE_I32, word), low_mask(bits));
}

static bool reduces_across(Op op, Type type) {
    if (!fills_register(type) || lane_count(type) == 1) return false;
    if (op >= OP_SMIN && op <= OP_UMAX) return lane_bits(type) < 64;
    return op == OP_ADD || op == OP_FADD || (op >= OP_FMINNUM && op <= OP_FMAXIMUM) || op == OP_FMINNM ||
           op == OP_FMAXNM;
}

#include "target/aarch64/lower.rules.inc"

Ref aarch64_split(Builder *b, const Node *node) {
    const Ref parts = split(b, node);
    return parts ? parts : neon_split(b, node);
}

Ref aarch64_lower(Builder *b, const Node *node) {
    const Ref lowered = lower(b, node);
    return lowered ? lowered : neon_lower(b, node);
}
