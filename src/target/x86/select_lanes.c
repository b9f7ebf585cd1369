// Selects instructions that move scalars into and out of vectors, and that choose between vectors.
#include "target/x86/select_lanes.h"

#include "ir/float_environment.h"

#include "target/x86/emit.h"

enum {
    BYTES = VECTOR_TYPE(TYPE_I8, 16),
    WORDS = VECTOR_TYPE(TYPE_I16, 8),
    DWORDS = VECTOR_TYPE(TYPE_I32, 4),
    QWORDS = VECTOR_TYPE(TYPE_I64, 2),
    SINGLES = VECTOR_TYPE(TYPE_F32, 4),
    DOUBLES = VECTOR_TYPE(TYPE_F64, 2),
};

static Type xmm_of(Type type) { return vector_of_bytes(type, 16); }
static Arg pinned(Selector *s, Arg value) { return arg_reg(select_register(s, value)); }

static Arg extract_from_xmm(Selector *s, Type type, Arg vector, int64_t lane) {
    const uint32_t bits = lane_bits(type);
    if (bits == 16) return EMIT(s, X86_PEXTRW, type, vector, arg_imm(lane));
    if (!is_float(type) && (lane || bits == 8) && x86_has_instruction(s->target, X86_PEXTR, type))
        return EMIT(s, X86_PEXTR, type, vector, arg_imm(lane));
    if (bits == 8) {
        const Arg word = EMIT(s, X86_PEXTRW, WORDS, vector, arg_imm(lane / 2));
        return lane & 1 ? EMIT(s, X86_SHR, TYPE_I32, word, arg_imm(8)) : EMIT(s, X86_MOVZXB, TYPE_I32, word);
    }
    if (lane)
        vector =
            EMIT(s, X86_PSHUFD, is_float(type) ? SINGLES : DWORDS, vector, arg_imm(bits == 64 ? 0xEE : lane * 0x55));
    return is_float(type) ? vector : EMIT(s, X86_MOVD_OUT, type, vector);
}

static Arg load_lane(Selector *s, Type lane, X86Address address) {
    if (is_float(lane)) return x86_emit_at(s, X86_MOVS_LOAD, lane, NULL, 0, address);
    const X86Opcode opcode = lane == TYPE_I8 ? X86_MOVZXB : lane == TYPE_I16 ? X86_MOVZXW : X86_LOAD;
    return x86_emit_at(s, opcode, lane == TYPE_I64 ? lane : TYPE_I32, NULL, 0, address);
}

Arg x86_extract_lane(Selector *s, Ref vector, int64_t lane) {
    const Type type = type_of(s->fn, vector);
    const uint32_t index = (uint32_t)lane % lane_count(type), per_xmm = 16 / lane_bytes(type);
    const Ref load = x86_foldable_load(s, vector, (index + 1) * lane_bytes(type));
    if (load != NO_REF)
        return load_lane(s, lane_type(type),
                         x86_address(s, arg_of(s->fn, load, 0), (int32_t)(index * lane_bytes(type))));
    Arg half = arg_value(vector);
    if (index >= per_xmm) half = EMIT(s, X86_VEXTRACT128, type, half, arg_imm(index / per_xmm));
    return extract_from_xmm(s, xmm_of(type), half, index % per_xmm);
}

// The scalar in the lowest lane of a vector register.
static Arg as_vector(Selector *s, Type type, Ref scalar) {
    if (is_float(type)) return in_register(s, scalar);
    return EMIT(s, X86_MOVD, lane_bits(type) == 64 ? QWORDS : DWORDS, arg_value(scalar));
}

static Arg insert_byte_through_word(Selector *s, Arg vector, Ref scalar, int64_t lane) {
    vector = pinned(s, vector);
    const Arg word = EMIT(s, X86_PEXTRW, WORDS, vector, arg_imm(lane / 2));
    const Arg kept = EMIT(s, X86_AND, TYPE_I32, word, arg_imm(lane & 1 ? 0xFF : 0xFF00));
    const Arg placed = lane & 1 ? EMIT(s, X86_SHL, TYPE_I32, arg_value(scalar), arg_imm(8))
                                : EMIT(s, X86_MOVZXB, TYPE_I32, arg_value(scalar));
    return EMIT(s, X86_PINSR, WORDS, vector, EMIT(s, X86_OR, TYPE_I32, kept, placed), arg_imm(lane / 2));
}

static Arg insert_into_xmm(Selector *s, Type type, Arg vector, Ref scalar, int64_t lane) {
    const Type whole = xmm_of(type);
    const uint32_t bits = lane_bits(type);
    if (!is_float(type) && x86_has_instruction(s->target, X86_PINSR, whole))
        return EMIT(s, X86_PINSR, whole, vector, arg_value(scalar), arg_imm(lane));
    if (bits == 8) return insert_byte_through_word(s, vector, scalar, lane);
    const Ref load = x86_foldable_load(s, scalar, bits / 8);
    if (bits == 64 && load != NO_REF)
        return x86_emit(s, lane ? X86_MOVH_LOAD : X86_MOVL_LOAD, DOUBLES,
                        ARG_LIST(vector, arg_value(arg_of(s->fn, load, 0))));
    if (bits == 32 && (lane || load != NO_REF) && target_has(s->target, X86_HAS_SSE41))
        return EMIT(s, X86_INSERTPS, whole, vector, arg_value(scalar), arg_imm(lane << 4));
    const Arg low = as_vector(s, type, scalar);
    if (lane == 0) return EMIT(s, X86_MOVS, whole, vector, low);
    if (lane == 1 && lane_count(type) <= 2) return EMIT(s, X86_PUNPCKL, whole, vector, low);
    // The first step puts the scalar beside the lane that shares its half.
    static const uint8_t steps[][2] = {[1] = {0x00, 0xE2}, [2] = {0x30, 0x84}, [3] = {0x20, 0x24}};
    vector = pinned(s, vector);
    const Arg half = EMIT(s, X86_SHUFP, whole, low, vector, arg_imm(steps[lane][0]));
    return EMIT(s, X86_SHUFP, whole, lane == 1 ? half : vector, lane == 1 ? vector : half, arg_imm(steps[lane][1]));
}

// Marks the result of the last instruction, which zeroed the rest of its register, as filling the whole type.
static Arg widened_with_zeros(Selector *s, Type type, Arg low) {
    if (x86_is_wide(type)) s->mf->vregs.items[low.value].type = type;
    return low;
}

// The lane that a node inserts, if it is in the upper half and the root may do that work too; else 0.
static uint32_t foldable_upper_lane(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (node->op != OP_INSERT || op_of(s->fn, node->args[2]) != OP_CONST || !select_can_fold(s, ref)) return 0;
    const uint64_t lane = const_bits(node_at(s->fn, node->args[2]));
    return lane < lane_count(node->type) && lane * lane_bytes(node->type) >= 16 ? (uint32_t)lane : 0;
}

// A broadcast and a blend keep the vector waiting for only a cycle. Without them, a chain of insertions shares one
// trip out of the upper half and back.
static Arg insert_into_upper_half(Selector *s, Ref vector, Ref scalar, uint32_t lane) {
    enum { LONGEST_CHAIN = 16 };
    const Type type = type_of(s->fn, vector);
    const uint32_t dwords = lane_bytes(type) / 4, per_xmm = 16 / lane_bytes(type);
    if (dwords && target_has(s->target, X86_HAS_AVX2))
        return EMIT(s, X86_PBLEND, vector_type(is_float(type) ? TYPE_F32 : TYPE_I32, 8), arg_value(vector),
                    x86_splat_value(s, scalar), arg_imm((int64_t)(low_mask(dwords) << lane * dwords)));
    struct {
        Ref scalar;
        uint32_t lane;
    } chain[LONGEST_CHAIN] = {{scalar, lane}};
    uint32_t count = 1;
    for (; count < LONGEST_CHAIN && foldable_upper_lane(s, vector); count++, vector = arg_of(s->fn, vector, 0)) {
        chain[count].scalar = arg_of(s->fn, vector, 1);
        chain[count].lane = foldable_upper_lane(s, vector);
    }
    const Arg whole = in_register(s, vector);
    Arg high = EMIT(s, X86_VEXTRACT128, type, whole, arg_imm(1));
    while (count--) high = insert_into_xmm(s, xmm_of(type), high, chain[count].scalar, chain[count].lane - per_xmm);
    return EMIT(s, X86_VINSERT128, type, whole, high, arg_imm(1));
}

static Arg insert_into_block(Selector *s, Ref vector, Ref scalar, uint32_t lane) {
    const Type type = type_of(s->fn, vector);
    const uint32_t per_xmm = 16 / lane_bytes(type);
    const Arg whole = in_register(s, vector), index = arg_imm(lane / per_xmm);
    const Arg block = lane < per_xmm ? whole : EMIT(s, X86_VEXTRACT128, type, whole, index);
    return EMIT(s, X86_VINSERT128, type, whole, insert_into_xmm(s, xmm_of(type), block, scalar, lane % per_xmm), index);
}

Arg x86_insert_lane(Selector *s, Ref vector, Ref scalar, int64_t lane) {
    const Type type = type_of(s->fn, vector);
    const uint32_t index = (uint32_t)lane % lane_count(type), per_xmm = 16 / lane_bytes(type);
    const bool is_undefined = op_of(s->fn, vector) == OP_UNDEF || lane_count(type) == 1;
    if (index == 0 && is_undefined) return as_vector(s, type, scalar);
    if (index == 0 && is_const_equal(s->fn, vector, 0) && lane_bits(type) >= 32) {
        if (!is_float(type) || x86_foldable_load(s, scalar, lane_bytes(type)) != NO_REF)
            return widened_with_zeros(s, type, as_vector(s, as_integer(type), scalar));
        if (lane_bits(type) == 64) return widened_with_zeros(s, type, EMIT(s, X86_MOVQ, QWORDS, arg_value(scalar)));
    }
    if (!x86_is_wide(type)) return insert_into_xmm(s, type, arg_value(vector), scalar, index);
    if (x86_is_zmm(type)) return insert_into_block(s, vector, scalar, index);
    if (index >= per_xmm) return insert_into_upper_half(s, vector, scalar, index);
    const Arg whole = in_register(s, vector);
    const Arg low = insert_into_xmm(s, xmm_of(type), whole, scalar, index);
    return EMIT(s, X86_PBLEND, vector_type(is_float(type) ? TYPE_F32 : TYPE_I32, 8), whole, low, arg_imm(0x0F));
}

// Repeats the lowest lane of a register.
static Arg broadcast(Selector *s, Type type, Arg low) {
    const uint32_t bits = lane_bits(type);
    if (lane_count(type) == 1) return low;
    if (type == DOUBLES && target_has(s->target, X86_HAS_SSE3)) return EMIT(s, X86_MOVDDUP, type, low);
    if (x86_has_instruction(s->target, X86_PBROADCAST, type)) return EMIT(s, X86_PBROADCAST, type, low);
    if (x86_is_wide(type)) {
        const Arg half = broadcast(s, vector_of_bytes(type, x86_vector_bytes(type) / 2), low);
        return EMIT(s, x86_is_zmm(type) ? X86_VINSERT256 : X86_VINSERT128, type, half, half, arg_imm(1));
    }
    if (bits == 8 && target_has(s->target, X86_HAS_SSSE3)) return EMIT(s, X86_PSHUFB, BYTES, low, arg_imm(0));
    if (bits == 8) low = EMIT(s, X86_PUNPCKL, BYTES, low, low);
    if (bits <= 16) low = EMIT(s, X86_PSHUFLW, WORDS, low, arg_imm(0));
    if (bits <= 16 && type_bytes(type) <= 8) return low;
    return EMIT(s, X86_PSHUFD, is_float(type) ? SINGLES : DWORDS, low, arg_imm(bits == 64 ? 0x44 : 0));
}

static Arg broadcast_from(Selector *s, Type type, Ref load, uint32_t offset) {
    static const uint16_t opcodes[] = {X86_MOVDDUP, X86_BROADCASTSD_LOAD, X86_PBROADCAST, X86_BROADCASTSS_LOAD};
    const uint32_t bits = lane_bits(type);
    for (uint32_t i = 0; i < COUNT_OF(opcodes); i++) {
        const bool fits = opcodes[i] != X86_MOVDDUP || (bits == 64 && !x86_is_wide(type));
        if (fits && x86_has_instruction(s->target, opcodes[i], type))
            return x86_emit_at(s, opcodes[i], type, NULL, 0, x86_address(s, arg_of(s->fn, load, 0), (int32_t)offset));
    }
    return arg_none();
}

Arg x86_splat_value(Selector *s, Ref scalar) {
    const Type type = type_of(s->fn, s->root);
    const Ref load = x86_foldable_load(s, scalar, lane_bytes(type));
    const Arg loaded = load == NO_REF ? arg_none() : broadcast_from(s, type, load, 0);
    return loaded.kind != ARG_NONE ? loaded : broadcast(s, type, as_vector(s, type, scalar));
}

Arg x86_splat_from_memory(Selector *s, Ref vector, uint32_t lane) {
    const Type type = type_of(s->fn, s->root);
    return broadcast_from(s, type, x86_foldable_load(s, vector, 1), lane * lane_bytes(type));
}

// The immediate of cmpps for each FloatPredicate. From 8 on they need AVX.
static const uint8_t float_comparisons[] = {11, 0, 14, 13, 1, 2, 12, 7, 3, 8, 6, 5, 9, 10, 4, 15};

uint32_t x86_float_comparison(uint32_t predicate) { return float_comparisons[predicate]; }

bool x86_compares_floats(const Target *target, uint32_t predicate) {
    return target_has(target, X86_HAS_AVX) || float_comparisons[predicate] < 8 ||
           float_comparisons[fcmp_swapped(predicate)] < 8;
}

Arg x86_compare_floats(Selector *s, Ref x, Ref y, uint32_t predicate) {
    const Type type = type_of(s->fn, x);
    const bool swaps = target_has(s->target, X86_HAS_AVX) ? x86_foldable_load(s, x, type_bytes(type)) != NO_REF
                                                          : float_comparisons[predicate] >= 8;
    return EMIT(s, X86_FCMP, type, arg_value(swaps ? y : x), arg_value(swaps ? x : y),
                arg_imm(float_comparisons[swaps ? fcmp_swapped(predicate) : predicate]));
}

// All ones or zero, over at least the bytes of `type`.
static Arg mask_of(Selector *s, Type type, Ref condition) {
    const Node test = *node_at(s->fn, condition);
    // Cmpss may raise invalid for a quiet NaN. llc too lets it, but only to choose among floats of the compared type.
    if (test.op == OP_FCMP && select_can_fold(s, condition) && x86_compares_floats(s->target, test.aux) &&
        (type_of(s->fn, test.args[0]) == type || cmpp_is_quiet(float_comparisons[test.aux]))) {
        const Type compared = type_of(s->fn, test.args[0]);
        return broadcast(s, vector_of_bytes(compared, type_bytes(type)),
                         x86_compare_floats(s, test.args[0], test.args[1], test.aux));
    }
    const Type lane = type_bytes(type) <= 4 ? TYPE_I32 : TYPE_I64;
    const Arg low = EMIT(s, X86_MOVD, vector_type(lane, 1), EMIT(s, X86_NEG, lane, arg_value(condition)));
    return broadcast(s, vector_of_bytes(lane, type_bytes(type)), low);
}

Arg x86_choose_vector(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    const Type type = type_of(s->fn, s->root), whole = vector_of_bytes(TYPE_F32, type_bytes(type));
    const Arg mask = mask_of(s, type, condition), x = arg_value(if_true), y = arg_value(if_false);
    if (is_const_equal(s->fn, if_false, 0)) return EMIT(s, X86_PAND, type, mask, x);
    if (is_const_equal(s->fn, if_true, 0)) return EMIT(s, X86_PANDN, type, mask, y);
    if (target_has(s->target, X86_HAS_SSE41)) return EMIT(s, X86_PBLENDV, whole, y, x, mask);
    const Arg taken = EMIT(s, X86_PAND, type, x, mask);
    return EMIT(s, X86_POR, type, taken, EMIT(s, X86_PANDN, type, mask, y));
}
