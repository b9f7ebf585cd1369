// Finds the float operations on integers, and hands each to the file that knows its type.
#include "floats/floats.h"

#include <math.h>

static bool makes_float(Op op) { return op == OP_SITOFP || op == OP_UITOFP || op == OP_FPTRUNC || op == OP_FPEXT; }

// The widest lanes of a held float among the node's operands and result, or 0.
static uint32_t held_float_bits(const Function *fn, const Node *node) {
    const Op op = (Op)node->op;
    const bool takes_floats = op_has(op == OP_REDUCE || op == OP_PAIRWISE ? (Op)node->aux : op, ON_FLOATS);
    const Type from = takes_floats ? type_of(fn, node->args[0]) : TYPE_F32,
               to = makes_float(op) ? node->type : TYPE_F32;
    return max_u32(is_float(from) ? 0 : lane_bits(from), is_float(to) ? 0 : lane_bits(to));
}

static Ref combine_lanes(Builder *b, const Node *node) {
    Ref result = build_extract(b, node->args[0], 0);
    for (uint32_t lane = 1; lane < lane_count(type_of(b->fn, node->args[0])); lane++)
        result = build_binary(b, (Op)node->aux, result, build_extract(b, node->args[0], lane));
    return result;
}

static Ref lane_by_lane(Builder *b, const Node *node) {
    Ref *lanes = ARENA_NEW(b->fn->arena, Ref, lane_count(node->type));
    for (uint32_t lane = 0; lane < lane_count(node->type); lane++) {
        Node scalar = {node->op, node->aux, lane_type(node->type), {0}};
        for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
            scalar.args[i] = build_extract(b, node->args[i], lane);
        lanes[lane] = b->transform(b, &scalar);
    }
    return build_vector(b, node->type, lanes);
}

static void check_architecture(const FloatBuilder *f, Type type, bool is_held) {
    const bool is_x87 = lane_bits(type) == 80;
    if (is_held && (is_x87 ? f->isa != ISA_X86_64 : held_tag(f, type) == TAG_FLOAT_PAIR && f->isa != ISA_POWER))
        fail(f->b.fn->arena->errors, ERROR_UNSUPPORTED, f->position, "only %s can compute with '%s'",
             is_x87 ? "x86-64" : "POWER", is_x87 ? "x86_fp80" : "ppc_fp128");
}

static Ref transform(Builder *b, const Node *node) {
    FloatBuilder *f = (FloatBuilder *)b;
    const Op op = (Op)node->op;
    const uint32_t bits = held_float_bits(b->fn, node);
    if (!bits) return builder_emit(b, node);
    if (bits == 16) return build_short_operation(f, node);
    if (op == OP_REDUCE) return combine_lanes(b, node);
    if (is_vector(node->type)) return lane_by_lane(b, node);
    if (op != OP_FNEG && op != OP_FABS && op != OP_COPYSIGN) {
        check_architecture(f, type_of(b->fn, node->args[0]), op_has(op, ON_FLOATS));
        check_architecture(f, node->type, makes_float(op));
    }
    return op_typing(op) == TYPING_CAST ? build_long_conversion(f, node) : build_long_operation(f, node);
}

void float_builder_init(FloatBuilder *f, const Builder *plain, Isa isa, Position position) {
    *f = (FloatBuilder){.b = *plain, .isa = isa, .position = position};
    f->b.transform = transform;
}

void float_builder_finish(const FloatBuilder *f, Builder *plain) {
    *plain = f->b;
    plain->transform = builder_emit;
}

Ref build_power_of_two(Builder *b, Type type, int32_t exponent) {
    enum { LONG_BIAS = 16383, QUAD_HIGH_FRACTION_BITS = 48 };
    if (is_float(type)) return build_const_float(b, type, ldexp(1, exponent));
    if (is_vector(type)) return build_cast(b, OP_SPLAT, type, build_power_of_two(b, lane_type(type), exponent));
    const TypeTag tag = held_tag((FloatBuilder *)b, type);
    if (tag == TAG_HALF || tag == TAG_BFLOAT) return build_to_short(b, tag, build_power_of_two(b, TYPE_F32, exponent));
    if (tag == TAG_FLOAT_PAIR)
        return pair_of(b, build_power_of_two(b, TYPE_F64, exponent), build_const(b, TYPE_F64, 0));
    const uint64_t biased = (uint64_t)LONG_BIAS + (uint64_t)(int64_t)exponent;
    const uint64_t x87[] = {UINT64_C(1) << 63, biased}, quad[] = {0, biased << QUAD_HIGH_FRACTION_BITS};
    return build_const_words(b, type, lane_bits(type) == 80 ? x87 : quad);
}

// An x87 number whose explicit leading bit contradicts its exponent counts as a signalling NaN.
static Ref x87_as_quad(Builder *b, Ref x) {
    const Type type = with_lane_bits(type_of(b->fn, x), 128);
    const Ref bits = build_cast(b, OP_ZEXT, type, x), top = build_with_const(b, OP_LSHR, bits, 64);
    const Ref fraction = build_with_const(b, OP_SHL, build_with_const(b, OP_AND, bits, INT64_MAX), 49);
    const Ref quad = build_binary(b, OP_OR, build_with_const(b, OP_SHL, top, 112), fraction);
    const Ref has_exponent =
        build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, top, INT16_MAX), build_const(b, type, 0));
    const Ref leading = build_cast(b, OP_TRUNC, with_lane(type, TYPE_I1), build_with_const(b, OP_LSHR, bits, 63));
    const Ref nan = build_with_const(b, OP_OR, build_const_bit_range(b, type, 112, 127), 1);
    return build_select(b, build_binary(b, OP_XOR, has_exponent, leading), nan, quad);
}

Ref build_class_bits(Builder *b, Ref x, uint32_t *fraction) {
    const Type type = type_of(b->fn, x), words = with_lane(type, TYPE_I64);
    if (is_float(type)) {
        *fraction = fraction_bits(type);
        return build_cast(b, OP_BITCAST, as_integer(type), x);
    }
    const TypeTag tag = held_tag((FloatBuilder *)b, type);
    if (tag == TAG_FLOAT_PAIR) return build_class_bits(b, pair_member(b, x, true), fraction);
    *fraction = tag == TAG_HALF ? 10 : tag == TAG_BFLOAT ? 7 : 48;
    if (tag != TAG_LONG_FLOAT) return x;
    if (lane_bits(type) == 80) x = x87_as_quad(b, x);
    const Ref has_more = build_icmp(b, ICMP_NE, build_cast(b, OP_TRUNC, words, x), build_const(b, words, 0));
    const Ref high = build_cast(b, OP_TRUNC, words, build_with_const(b, OP_LSHR, x, 64));
    return build_binary(b, OP_OR, high, build_cast(b, OP_ZEXT, words, has_more));
}

// In two's complement too, cutting bits off rounds down, and the odd one of that and its successor is wanted.
Ref build_sticky_integer(Builder *b, Ref x, bool is_signed, uint32_t kept, Ref *dropped) {
    const Type type = type_of(b->fn, x);
    const uint32_t bits = lane_bits(type);
    const Ref unsigned_x = is_signed ? build_binary(b, OP_XOR, x, build_with_const(b, OP_ASHR, x, bits - 1)) : x;
    *dropped = build_binary(b, OP_USUB_SAT, build_const(b, type, bits - kept), build_unary(b, OP_CTLZ, unsigned_x));
    const Ref high = build_binary(b, OP_SHL, build_const(b, type, UINT64_MAX), *dropped);
    const Ref low = build_with_const(b, OP_XOR, high, UINT64_MAX);
    const Ref carried = build_binary(b, OP_ADD, build_binary(b, OP_AND, x, low), low);
    return build_binary(b, OP_AND, build_binary(b, OP_OR, x, carried), high);
}
