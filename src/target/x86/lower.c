// The helpers of lower.rules.
#include "target/x86/lower.h"

#include "ir/control_registers.h"
#include "ir/float_environment.h"
#include "ir/known_bits.h"
#include "ir/lane_map.h"
#include "legalize/parts.h"
#include "target/x86/arch.h"
#include "target/x86/select.h"
#include "target/x86/select_gathers.h"

#define HAS(name) target_has(target, X86_HAS_##name)
#define HAS_ROW(NAME) x86_has_instruction(target, X86_##NAME, t)
#define HAS_EVEX(NAME, type) x86_has_evex_form(target, X86_##NAME, type)
#define IS_EVEX (target->mask_lanes && x86_selects_evex(target, fn, n))
#define SHIFTS_AS_WORDS (type_is_legal(target, widened(t)) && HAS_EVEX(PSLLV, widened(t)))
#define WORDS vector_of_bytes(TYPE_I16, size)
#define SIGN_BIT (UINT64_C(1) << (bits - 1))
#define TWO_TO_52 UINT64_C(0x4330000000000000)

enum { MOST_LANES = 64 };

static bool is_positive(const Function *fn, Ref x) {
    return known_unsigned_within(fn, x, lane_bits(type_of(fn, x)) - 1);
}

static bool is_number(const Function *fn, Ref x) {
    if (op_of(fn, x) != OP_CONST) return false;
    const uint32_t bits = lane_bits(type_of(fn, x));
    return (const_bits(node_at(fn, x)) & low_mask(bits - 1)) <= (bits == 32 ? 0x7F800000 : UINT64_C(0x7FF) << 52);
}

static bool orders_unsigned(const Target *target, Type type) {
    return x86_has_instruction(target, X86_PMINU, type) || lane_bits(type) == 16;
}

static bool has_horizontal(const Target *target, Op op, Type type) {
    if (op == OP_FADD) return target_has(target, X86_HAS_SSE3);
    return op == OP_ADD && x86_has_instruction(target, X86_PHADD, type);
}

static Ref float_constant(Builder *b, Type type, double value) { return build_const_float(b, type, value); }

// Part i of each lane comes from its part (step * i + first), wrapping round.
static Ref permute_parts(Builder *b, Ref x, Type part, int64_t step, uint64_t first) {
    const Type type = type_of(b->fn, x);
    const uint32_t within = lane_bits(type) / lane_bits(part) - 1, count = type_bits(type) / lane_bits(part);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) mask[i] = (int32_t)((i & ~within) | (((uint64_t)step * i + first) & within));
    return build_shuffle(b, as_lanes(b, x, part), NO_REF, mask, count);
}

static Ref permute_bytes(Builder *b, Ref x, int64_t step, uint64_t first) {
    return as_type(b, permute_parts(b, x, TYPE_I8, step, first), type_of(b->fn, x));
}

static Ref reverse_words(Builder *b, Ref x) { return permute_parts(b, x, TYPE_I16, -1, UINT64_MAX); }

Ref x86_within_pairs(Builder *b, Ref x, int32_t even, int32_t odd) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)(i & ~1U) + (i & 1 ? odd : even);
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

// Puts each lane at part `position` of a wider one, whose other parts are `filler`.
static Ref spread(Builder *b, Ref x, Type wide, uint32_t position, int32_t filler) {
    const uint32_t parts = lane_bits(wide) / lane_bits(type_of(b->fn, x)), count = parts * lane_count(wide);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) mask[i] = i % parts == position ? (int32_t)(i / parts) : filler;
    return build_cast(b, OP_BITCAST, wide, build_shuffle(b, x, NO_REF, mask, count));
}

static Ref interleave_zeros(Builder *b, Ref x, Type wide) { return spread(b, x, wide, 0, MASK_ZERO); }
static Ref in_low_of_lanes(Builder *b, Ref x, Type wide) { return spread(b, x, wide, 0, MASK_UNDEF); }

static Ref in_top_of_lanes(Builder *b, Ref x, Type wide) {
    return spread(b, x, wide, lane_bits(wide) / lane_bits(type_of(b->fn, x)) - 1, MASK_UNDEF);
}

static Ref interleave(Builder *b, Ref low, Ref high, Type wide) {
    const uint32_t lanes = lane_count(wide);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < 2 * lanes; i++) mask[i] = (int32_t)(i / 2 + (i & 1) * lanes);
    return build_cast(b, OP_BITCAST, wide, build_shuffle(b, low, high, mask, 2 * lanes));
}

static Ref interleave_product(Builder *b, Ref x, Ref y, Op high) {
    const Ref low = build_binary(b, OP_MUL, x, y);
    return interleave(b, low, build_binary(b, high, x, y), widened(type_of(b->fn, x)));
}

// Each half becomes the mantissa of a double, whose other bits are then subtracted. `bias` makes a lane unsigned.
static Ref quadwords_to_doubles(Builder *b, Ref x, uint64_t bias) {
    const uint64_t two_to_84 = UINT64_C(0x4530000000000000) | bias >> 32;
    const Type doubles = as_float(type_of(b->fn, x));
    const Ref low = build_with_const(b, OP_OR, build_with_const(b, OP_AND, x, UINT32_MAX), TWO_TO_52);
    const Ref high = build_with_const(b, OP_XOR, build_with_const(b, OP_LSHR, x, 32), two_to_84);
    const Ref upper = build_with_const(b, OP_FSUB, build_cast(b, OP_BITCAST, doubles, high), two_to_84 | 1 << 20);
    return build_binary(b, OP_FADD, upper, build_cast(b, OP_BITCAST, doubles, low));
}

// Inserting lane by lane is best only within 128 bits, and with the insertions of SSE4.1.
static Ref build_in_halves(Builder *b, const Node *node) {
    const Type type = node->type;
    const uint32_t lanes = lane_count(type), low_lanes = low_lane_count(type);
    const bool inserts_well = target_has(b->target, X86_HAS_SSE41) || lane_bits(type) == 16 || lanes <= 2;
    if (inserts_well && !x86_is_wide(type)) return NO_REF;
    Ref scalars[MOST_LANES];
    memcpy(scalars, node_list(b->fn, node).items, lanes * sizeof *scalars);
    if (lane_bits(type) == 8 && !inserts_well) {
        for (uint32_t i = 0; i < lanes; i += 2) {
            const Ref low = build_with_const(b, OP_AND, scalars[i], 0xFF);
            scalars[i / 2] =
                i + 1 < lanes ? build_binary(b, OP_OR, low, build_with_const(b, OP_SHL, scalars[i + 1], 8)) : low;
        }
        return as_type(b, build_vector(b, vector_of_bytes(TYPE_I16, lanes), scalars), type);
    }
    const Ref low = build_vector(b, vector_type(type, low_lanes), scalars);
    return build_concat(b, low, build_vector(b, vector_type(type, lanes - low_lanes), scalars + low_lanes));
}

// Halving a large lane keeps its lost bit as a sticky one, so that the result is rounded only once.
static Ref unsigned_quadwords_to_singles(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x), singles = with_lane(type, TYPE_F32);
    const Ref is_large = build_icmp(b, ICMP_SLT, x, build_const(b, type, 0));
    const Ref half = build_binary(b, OP_OR, build_with_const(b, OP_LSHR, x, 1), build_with_const(b, OP_AND, x, 1));
    const Ref converted = build_cast(b, OP_SITOFP, singles, build_select(b, is_large, half, x));
    return build_select(b, is_large, build_binary(b, OP_FADD, converted, converted), converted);
}

// The lanes of an upper block share its one extraction. This skips the folder, which would look through the slice.
static Ref extract_from_upper_half(Builder *b, const Node *node, uint64_t lane) {
    const Type type = type_of(b->fn, node->args[0]);
    const uint32_t per_block = 128 / lane_bits(type), first = (uint32_t)lane / per_block * per_block;
    const Ref half = build_slice(b, node->args[0], first, min_u32(per_block, lane_count(type) - first));
    if (op_of(b->fn, half) != OP_SLICE) return NO_REF;
    return builder_emit(b, &(Node){OP_EXTRACT, 0, node->type, {half, build_const(b, TYPE_I32, lane - first)}});
}

static Ref clear_lane(Builder *b, Ref x, uint64_t lane) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++) mask[i] = i == lane ? MASK_ZERO : (int32_t)i;
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

// Whether the load could as well be made now.
static bool is_still_loadable(const Builder *b, Ref load) {
    enum { REACH = 32 };
    const Function *fn = b->fn;
    if (op_of(fn, load) != OP_LOAD || load < fn->blocks.items[b->block].first || fn->nodes.count - load > REACH)
        return false;
    for (Ref ref = load; ref < fn->nodes.count; ref++)
        if (node_has_effect(node_at(fn, ref))) return false;
    return true;
}

// Each register of the result is one pmovzx or pmovsx, from its own part of the source or of memory.
static Ref extend_by_register(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    const Type source = type_of(b->fn, x);
    if (!type_is_legal(b->target, source) || lane_kind(node->type) < LANE_I16 || !is_power_of_two(lane_count(source)))
        return NO_REF;
    const uint32_t lanes = b->target->vector_bytes / lane_bytes(node->type), count = lane_count(source) / lanes;
    const bool reloads = is_still_loadable(b, x) && lanes * lane_bytes(source) >= 4;
    if (!reloads && lane_bits(node->type) == 2 * lane_bits(source)) return NO_REF;
    Ref registers[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) {
        const Node whole = *node_at(b->fn, x);
        const Ref part = reloads ? build_load(b, vector_type(source, lanes), whole.args[0],
                                              i * lanes * lane_bytes(source), whole.aux)
                                 : build_slice(b, x, i * lanes, lanes);
        registers[i] = build_cast(b, (Op)node->op, vector_type(node->type, lanes), part);
    }
    return join_vector_registers(b, node->type, registers);
}

static Ref read_through_memory(Builder *b, uint32_t reg) {
    const Ref slot = build_new_slot(b, 4, 4);
    build_node(b, OP_STORE_CONTROL, reg, TYPE_VOID, slot, 0, 0);
    return build_cast(b, OP_ZEXT, TYPE_I32, build_load(b, reg == CONTROL_X87 ? TYPE_I16 : TYPE_I32, slot, 0, 2));
}

static Ref write_through_memory(Builder *b, uint32_t reg, Ref value) {
    const Ref slot = build_new_slot(b, 4, 4);
    build_store(b, value, slot, 0, 2);
    return build_node(b, OP_LOAD_CONTROL, reg, TYPE_VOID, slot, 0, 0);
}

static Ref load_in_halves(Builder *b, Ref address, Type type, uint32_t access) {
    const Type half = vector_of_bytes(type, 16);
    const Ref low = build_load(b, half, address, 0, access);
    return build_concat(b, low, build_load(b, half, address, 16, access));
}

// Only a whole, aligned vector register can be streamed, or a general register with any alignment.
static Ref stream_in_pieces(Builder *b, Ref address, Ref value, uint32_t access) {
    const uint32_t bytes = type_bytes(type_of(b->fn, value));
    const uint32_t step = bytes >= 32 && access_alignment(access) >= 16 ? 16 : min_u32(bytes, 8);
    const Ref words = build_cast(b, OP_BITCAST, vector_of_bytes(bytes == 4 ? TYPE_I32 : TYPE_I64, bytes), value);
    for (uint32_t at = 0; at < bytes; at += step)
        build_store(b, step == 16 ? build_slice(b, words, at / 8, 2) : build_extract(b, words, at / 8), address, at,
                    access);
    return build_undef(b, TYPE_I32);
}

// Only the carry's low byte counts, so what stands between it and the step that gave it is left out.
static Ref step_with_carry(Builder *b, Ref x, Ref y, Ref carry, uint32_t op) {
    enum { MOST_STEPS = 4 };
    Ref source = carry;
    for (uint32_t i = 0; i < MOST_STEPS; i++) {
        const Node *node = node_at(b->fn, source);
        if (node->op == OP_TRUNC || node->op == OP_ZEXT ||
            (node->op == OP_AND && is_const_equal(b->fn, node->args[1], UINT8_MAX)))
            source = node->args[0];
        if (type_of(b->fn, source) == TYPE_I1) break;
        if (type_of(b->fn, source) == TYPE_I32) carry = source;
    }
    const Type type = type_of(b->fn, x);
    const Ref step = build_node(b, OP_CARRY_STEP, op, type, x, y, carry);
    const Ref number = build_node(b, OP_RESULT, 0, type, step, 0, 0);
    const Ref high = build_cast(b, OP_ZEXT, TYPE_I64, build_node(b, OP_RESULT, 0, TYPE_I32, step, 1, 0));
    return join_halves(b, integer_type(128), build_cast(b, OP_ZEXT, TYPE_I64, number), high);
}

#include "target/x86/lower.rules.inc"

Ref x86_split(Builder *b, const Node *node) { return split(b, node); }

Ref x86_lower(Builder *b, const Node *node) {
    const bool lacks_small_lanes = b->target->mask_lanes == 16; // it has AVX-512, but not AVX512BW
    return lacks_small_lanes && op_is_shuffle((Op)node->op) ? x86_lower_wide_shuffle(b, node) : lower(b, node);
}
