// The helpers of select_float.rules.
#include "target/aarch64/select.h"

static bool contracts(const Function *fn, const Node *sum, Ref product) {
    return sum->aux & node_at(fn, product)->aux & MAY_CONTRACT;
}

// The n for which these are the bits of 2^n; 0 for any other float.
static int64_t exponent_of(uint64_t value, uint32_t bits) {
    const uint32_t fraction = fraction_bits(float_type(bits));
    return value & low_mask(fraction) ? 0 : (int64_t)(value >> fraction) - (bits == 32 ? 127 : 1023);
}

static bool is_fixed_point_scale(int64_t count, uint32_t bits) { return count >= 1 && count <= bits; }

static bool is_later_lane(const Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_EXTRACT && !is_const_equal(fn, arg_of(fn, ref, 1), 0);
}

static Arg fused(Selector *s, uint32_t on_vectors, uint32_t on_scalars, Ref x, Ref y, Ref addend) {
    const Type type = type_of(s->fn, x);
    const bool is_scalar = lane_count(type) == 1;
    if (is_scalar && !is_later_lane(s->fn, x) && !is_later_lane(s->fn, y))
        return EMIT(s, on_scalars, type, arg_value(x), arg_value(y), arg_value(addend));
    return EMIT(s, on_vectors, type, arg_value(addend), arg_value(x), arg_value(y));
}

static Arg multiply_add(Selector *s, Ref x, Ref y, Ref z) { return fused(s, A64_FMLA, A64_FMADD, x, y, z); }
static Arg multiply_subtract(Selector *s, Ref x, Ref y, Ref z) { return fused(s, A64_FMLS, A64_FMSUB, x, y, z); }

// The load clears the rest of the register, which is then read as a whole lane.
static Arg load_small(Selector *s, Ref address, uint32_t bits) {
    const Arg loaded = EMIT(s, A64_VLDR, vector_type(integer_type(bits), 1), arg_value(address));
    s->mf->vregs.items[loaded.value].type = TYPE_F64;
    return loaded;
}

Ref aarch64_half_under(const Selector *s, Ref ref) {
    const Node *lane = node_at(s->fn, ref);
    if (lane->op != OP_EXTRACT || op_of(s->fn, lane->args[0]) != OP_FROM_HALF || !target_has(s->target, A64_FULL_FP16))
        return NO_REF;
    const Ref half = arg_of(s->fn, lane->args[0], 0);
    return type_of(s->fn, half) == VECTOR_TYPE(TYPE_I16, 1) ? half : NO_REF;
}

// Each signed row is followed by the unsigned one.
static Arg to_integer(Selector *s, Ref x, uint32_t is_unsigned, Type type) {
    static const struct {
        uint16_t rounding, on_vectors, on_scalars;
    } conversions[] = {{OP_FTRUNC, A64_FCVTZS, A64_FCVTZS_GENERAL},
                       {OP_FLOOR, A64_FCVTMS, A64_FCVTMS_GENERAL},
                       {OP_CEIL, A64_FCVTPS, A64_FCVTPS_GENERAL},
                       {OP_ROUND_EVEN, A64_FCVTNS, A64_FCVTNS_GENERAL},
                       {OP_ROUND_AWAY, A64_FCVTAS, A64_FCVTAS_GENERAL}};
    const Ref half = is_vector(type) ? NO_REF : aarch64_half_under(s, x);
    if (half != NO_REF) x = half;
    const Op rounding = (Op)(op_of(s->fn, x) == OP_HALF_UNARY ? node_at(s->fn, x)->aux : op_of(s->fn, x));
    uint32_t i = COUNT_OF(conversions) - 1;
    while (i && rounding != conversions[i].rounding) i--;
    const Arg source = arg_value(rounding == conversions[i].rounding ? arg_of(s->fn, x, 0) : x);
    const Type from = type_of(s->fn, x);
    if (is_vector(type)) return EMIT(s, conversions[i].on_vectors + is_unsigned, from, source);
    return EMIT(s, conversions[i].on_scalars + is_unsigned, type, source, arg_imm(lane_bits(from)));
}

#include "target/aarch64/select_float.rules.inc"
