// Lowers vector shifts to what x86 has: 16 to 64 bits by one count for all lanes, and with AVX2 32 and 64 bits
// by a count for each. The rest become multiplications by powers of two, or several shifts and a blend.
#include "ir/known_bits.h"
#include "ir/native.h"
#include "target/x86/lower.h"

typedef enum { LEFT, RIGHT, SIGNED_RIGHT } Direction;

typedef struct {
    Builder *b;
    Direction direction;
    bool is_clamped; // the counts may reach the width
} Shift;

enum { MOST_LANES = 64, UNIFORM_DEPTH = 3 };

static Type type_at(const Shift *shift, Ref x) { return type_of(shift->b->fn, x); }
static bool has(const Shift *shift, Features features) { return target_has(shift->b->target, features); }
static bool has_row(const Shift *shift, X86Opcode opcode, Type type) {
    return x86_has_instruction(shift->b->target, opcode, type);
}
static Op op_for(Direction direction, bool is_clamped) {
    return (Op)((is_clamped ? OP_SHL_CLAMPED : OP_SHL) + direction);
}

static Ref again(const Shift *shift, Ref x, Ref counts) {
    return build_binary(shift->b, op_for(shift->direction, shift->is_clamped), x, counts);
}

static Ref by(Builder *b, Direction direction, Ref x, uint64_t count) {
    return build_with_const(b, op_for(direction, false), x, count);
}

static Ref sign_of(Builder *b, Ref x) { return by(b, SIGNED_RIGHT, x, lane_bits(type_of(b->fn, x)) - 1); }

static Ref negative_lanes(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    return build_node(b, OP_ICMP_MASK, ICMP_SLT, type, x, build_const(b, type, 0), 0);
}

// Lane `first` of x, then lane `second` of y, and so on for each pair of lanes.
static Ref interleave_pairs(Builder *b, Ref x, int32_t first, Ref y, int32_t second) {
    const int32_t lanes = (int32_t)lane_count(type_of(b->fn, x));
    int32_t mask[MOST_LANES];
    for (int32_t i = 0; i < lanes; i++) {
        const int32_t from = i & 1 ? second : first;
        mask[i] = from < 0 ? from : (i & ~1) + from + (i & 1 ? lanes : 0);
    }
    return build_shuffle(b, x, y, mask, (uint32_t)lanes);
}

// A signed shift as an unsigned one of the bits that differ from the sign.
static Ref through_complement(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Ref sign = sign_of(b, x);
    const Ref shifted = build_binary(b, op_for(RIGHT, shift->is_clamped), build_binary(b, OP_XOR, x, sign), counts);
    return build_binary(b, OP_XOR, shifted, sign);
}

static Ref signed_quadwords_by(const Shift *shift, Ref x, uint64_t count) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    if (count == 63 && has(shift, X86_HAS_SSE42)) return negative_lanes(b, x);
    const Ref dwords = as_lanes(b, x, TYPE_I32);
    const Ref high = by(b, SIGNED_RIGHT, dwords, count < 31 ? count : 31);
    if (count < 32)
        return as_type(b, interleave_pairs(b, as_lanes(b, by(b, RIGHT, x, count), TYPE_I32), 0, high, 1), type);
    return as_type(b, interleave_pairs(b, count == 32 ? dwords : by(b, SIGNED_RIGHT, dwords, count - 32), 1, high, 1),
                   type);
}

Ref x86_move_bits_in_bytes(Builder *b, Ref x, const int8_t sources[8]) {
    const Type type = type_of(b->fn, x), bytes = vector_of_bytes(TYPE_I8, x86_vector_bytes(type));
    if (!target_has(b->target, X86_HAS_GFNI) || !has_native_op(b, OP_GF_AFFINE, bytes)) return NO_REF;
    uint8_t rows[X86_WIDEST_BYTES];
    for (uint32_t i = 0; i < sizeof rows; i++)
        rows[i] = sources[7 - i % 8] < 0 ? 0 : (uint8_t)(1U << sources[7 - i % 8]);
    return as_type(b, build_binary(b, OP_GF_AFFINE, as_type(b, x, bytes), build_const_bytes(b, bytes, rows)), type);
}

Ref x86_rotate_bytes(Builder *b, Ref x, uint64_t count) {
    int8_t sources[8];
    for (uint32_t i = 0; i < 8; i++) sources[i] = (int8_t)((i - count) % 8);
    return x86_move_bits_in_bytes(b, x, sources);
}

static Ref bytes_by_matrix(const Shift *shift, Ref x, int32_t count) {
    int8_t sources[8];
    for (int32_t i = 0; i < 8; i++) {
        const int32_t source = shift->direction == LEFT ? i - count : i + count;
        sources[i] = (int8_t)(source < 8 ? source : shift->direction == SIGNED_RIGHT ? 7 : -1);
    }
    return x86_move_bits_in_bytes(shift->b, x, sources);
}

static Ref by_one_constant(const Shift *shift, Ref x, uint64_t count) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    const uint32_t bits = lane_bits(type);
    if (count >= bits && shift->direction != SIGNED_RIGHT) return build_const(b, type, 0);
    if (count >= bits) count = bits - 1;
    if (count == 0) return x;
    if (bits == 64 && shift->direction == SIGNED_RIGHT && !has_row(shift, X86_PSRAI, type))
        return signed_quadwords_by(shift, x, count);
    if (bits != 8) return NO_REF;
    const bool is_short = shift->direction == LEFT ? count <= 2 : shift->direction == SIGNED_RIGHT && count == 7;
    const Ref moved = is_short ? NO_REF : bytes_by_matrix(shift, x, (int32_t)count);
    if (moved != NO_REF) return moved;
    if (shift->direction == SIGNED_RIGHT) {
        if (count == 7) return negative_lanes(b, x);
        return build_with_const(b, OP_SUB, build_with_const(b, OP_XOR, by(b, RIGHT, x, count), 0x80U >> count),
                                0x80U >> count);
    }
    if (shift->direction == LEFT && count <= 2) {
        const Ref doubled = build_binary(b, OP_ADD, x, x);
        return count == 1 ? doubled : build_binary(b, OP_ADD, doubled, doubled);
    }
    const Ref words = as_type(b, by(b, shift->direction, as_lanes(b, x, TYPE_I16), count), type);
    return build_with_const(b, OP_AND, words, shift->direction == LEFT ? 0xFFU << count : 0xFFU >> count);
}

// `count` is a vector whose low 64 bits hold it.
static Ref by_register(const Shift *shift, Direction direction, Ref x, Ref count) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    const uint32_t bits = lane_bits(type);
    if (direction == SIGNED_RIGHT && !has_row(shift, X86_PSRA, type)) {
        const Ref sign = sign_of(b, x);
        return build_binary(b, OP_XOR, by_register(shift, RIGHT, build_binary(b, OP_XOR, x, sign), count), sign);
    }
    if (bits != 8) return build_node(b, (Op)(OP_PSLL + (int)direction), 0, type, x, count, 0);
    // The byte of a word that the shift empties first tells which bits stay within a byte.
    const Ref ones = build_const(b, VECTOR_TYPE(TYPE_I16, 8), UINT64_MAX);
    const Ref mask_bytes = as_lanes(b, by_register(shift, direction, ones, count), TYPE_I8);
    const Ref mask = build_node(b, OP_SPLAT_LANE, 0, type, mask_bytes, direction == RIGHT, 0);
    return build_binary(b, OP_AND, as_type(b, by_register(shift, direction, as_lanes(b, x, TYPE_I16), count), type),
                        mask);
}

// One lane, zero-extended over the low 64 bits of a vector.
static Ref count_from_lane(Builder *b, Ref counts, uint32_t lane) {
    const Type type = type_of(b->fn, counts);
    int32_t mask[16];
    const uint32_t lanes = 128 / lane_bits(type);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = i == 0 ? (int32_t)lane : i < lanes / 2 ? MASK_ZERO : MASK_UNDEF;
    return build_shuffle(b, counts, NO_REF, mask, lanes);
}

static bool is_simple_arithmetic(Op op) { return op == OP_AND || op == OP_XOR || op == OP_ADD || op == OP_SUB; }

static bool is_uniform(const Function *fn, Ref x, uint32_t depth) {
    const Node *node = node_at(fn, x);
    if (node->op == OP_CONST || node->op == OP_SPLAT || node->op == OP_SPLAT_LANE || lane_count(node->type) == 1)
        return true;
    return depth && is_simple_arithmetic((Op)node->op) && is_uniform(fn, node->args[0], depth - 1) &&
           is_uniform(fn, node->args[1], depth - 1);
}

// A vector of 16 bytes whose lane 0 is that of a uniform one, made without its broadcasts.
static Ref first_lane(Builder *b, Ref x) {
    const Node node = *node_at(b->fn, x);
    const Type type = vector_of_bytes(node.type, 16);
    if (node.op == OP_SPLAT) return build_insert(b, build_undef(b, type), node.args[0], 0);
    if (node.op == OP_SPLAT_LANE) return as_type(b, build_slice(b, node.args[0], node.args[1], 1), type);
    if (lane_count(node.type) == 1 || node.op == OP_CONST) return as_type(b, x, type);
    const Ref left = first_lane(b, node.args[0]);
    return build_binary(b, (Op)node.op, left, first_lane(b, node.args[1]));
}

// The count for all lanes, as by_register takes it.
static Ref common_count(Builder *b, Ref counts) {
    const Node node = *node_at(b->fn, counts);
    if (node.op != OP_SPLAT) return count_from_lane(b, first_lane(b, counts), 0);
    const uint32_t bits = lane_bits(node.type);
    const Ref scalar = bits < 32 ? build_with_const(b, OP_AND, node.args[0], low_mask(bits)) : node.args[0];
    return build_insert(b, build_const(b, vector_of_bytes(type_of(b->fn, scalar), 16), 0), scalar, 0);
}

// Shifts the whole vector once for each distinct count, and takes each lane from its own shift.
static Ref count_by_count(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const uint32_t lanes = lane_count(type_at(shift, x));
    const bool is_known = is_constant(b->fn, counts);
    Ref result = NO_REF;
    uint32_t done = 0;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        if (done >> lane & 1) continue;
        const uint64_t count = is_known ? const_lane(b->fn, counts, lane) : 0;
        const Ref shifted = is_known ? build_with_const(b, op_for(shift->direction, true), x, count)
                                     : by_register(shift, shift->direction, x, count_from_lane(b, counts, lane));
        int32_t mask[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++) {
            const bool takes = i == lane || (is_known && const_lane(b->fn, counts, i) == count);
            mask[i] = takes ? (int32_t)(lanes + i) : done >> i & 1 ? (int32_t)i : MASK_UNDEF;
            done |= (uint32_t)takes << i;
        }
        result = result == NO_REF ? shifted : build_shuffle(b, result, shifted, mask, lanes);
    }
    return result;
}

static uint32_t distinct_counts(const Function *fn, Ref counts) {
    uint64_t seen = 0;
    for (uint32_t i = 0; i < lane_count(type_of(fn, counts)); i++)
        seen |= UINT64_C(1) << (const_lane(fn, counts, i) < 63 ? const_lane(fn, counts, i) : 63);
    return count_ones(seen);
}

// 2 to the power of `counts`, or of `from` minus them; zero where that is not within the lane.
static Ref constant_powers(Builder *b, Ref counts, uint32_t from) {
    const Type type = type_of(b->fn, counts);
    uint64_t powers[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const uint64_t count = const_lane(b->fn, counts, i), exponent = from ? from - count : count;
        powers[i] = exponent < lane_bits(type) ? UINT64_C(1) << exponent : 0;
    }
    return build_const_words(b, type, powers);
}

static const uint8_t rising_powers[16] = {1, 2, 4, 8, 16, 32, 64, 128};

// For i32 counts up to 31, by way of a float's exponent.
static Ref dword_powers(Builder *b, Ref counts) {
    const Type type = type_of(b->fn, counts);
    const Ref floats = build_with_const(b, OP_ADD, by(b, LEFT, counts, 23), 0x3F800000);
    return build_cast(b, OP_CVTT, type, build_cast(b, OP_BITCAST, as_float(type), floats));
}

// For i16 counts up to 16, which gives zero.
static Ref word_powers(const Shift *shift, Ref counts) {
    Builder *b = shift->b;
    const Type type = type_at(shift, counts);
    if (has(shift, X86_HAS_SSSE3)) { // the low byte looks up the count, and the high byte 8 less
        const Ref indices = build_with_const(b, OP_ADD, build_with_const(b, OP_MUL, counts, 0x0101), 0xF870);
        return as_type(b, x86_look_up(b, rising_powers, indices), type);
    }
    const Ref pairs = as_lanes(b, counts, TYPE_I32);
    const Ref low = build_with_const(b, OP_AND, dword_powers(b, pairs), 0xFFFF);
    return as_type(b, build_binary(b, OP_OR, low, by(b, LEFT, dword_powers(b, by(b, RIGHT, pairs, 16)), 16)), type);
}

static Ref at_most(const Shift *shift, Ref counts, uint64_t limit) {
    return shift->is_clamped ? build_with_const(shift->b, OP_UMIN, counts, limit) : counts;
}

static Ref in_wider_lanes(const Shift *shift, Ref x, Ref counts, Type wide) {
    Builder *b = shift->b;
    const Ref extended = build_cast(b, shift->direction == SIGNED_RIGHT ? OP_SEXT : OP_ZEXT, wide, x);
    const Ref shifted = again(shift, extended, build_cast(b, OP_ZEXT, wide, counts));
    return build_cast(b, OP_TRUNC, type_at(shift, x), shifted);
}

// With AVX2: the even and the odd words each take a turn in the dword shift.
static Ref words_in_pairs(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Ref pairs = as_lanes(b, x, TYPE_I32), count_pairs = as_lanes(b, counts, TYPE_I32);
    const Ref low_counts = build_with_const(b, OP_AND, count_pairs, 0xFFFF),
              high_counts = by(b, RIGHT, count_pairs, 16);
    Ref low, high;
    if (shift->direction == LEFT) {
        low = again(shift, pairs, low_counts);
        high = again(shift, build_with_const(b, OP_AND, pairs, 0xFFFF0000), high_counts);
    } else {
        low = shift->direction == RIGHT ? again(shift, build_with_const(b, OP_AND, pairs, 0xFFFF), low_counts)
                                        : by(b, RIGHT, again(shift, by(b, LEFT, pairs, 16), low_counts), 16);
        high = again(shift, pairs, high_counts);
    }
    return as_type(b, interleave_pairs(b, as_lanes(b, low, TYPE_I16), 0, as_lanes(b, high, TYPE_I16), 1),
                   type_at(shift, x));
}

static Ref words_by_constants(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    if (shift->direction == LEFT) return build_binary(b, OP_MUL, x, constant_powers(b, counts, 0));
    const ConstRange range = const_range(b->fn, counts);
    if (shift->direction == SIGNED_RIGHT) {
        if (range.least < 2 || range.greatest > 16) return through_complement(shift, x, counts);
        return build_binary(b, OP_SMULH, x, constant_powers(b, counts, 16));
    }
    const Ref shifted = build_binary(b, OP_UMULH, x, constant_powers(b, counts, 16));
    if (range.least > 0) return shifted;
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++)
        mask[i] = (int32_t)(const_lane(b->fn, counts, i) ? i : i + lane_count(type));
    return build_shuffle(b, shifted, x, mask, lane_count(type));
}

static Ref shift_words(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    if (is_constant(b->fn, counts)) return words_by_constants(shift, x, counts);
    if (has(shift, X86_HAS_AVX2))
        return lane_count(type) <= 4 || (lane_count(type) == 8 && shift->direction != LEFT)
                   ? in_wider_lanes(shift, x, counts, widened(type))
                   : words_in_pairs(shift, x, counts);
    if (shift->direction == SIGNED_RIGHT) return through_complement(shift, x, counts);
    counts = at_most(shift, counts, 16);
    if (shift->direction == LEFT) return build_binary(b, OP_MUL, x, word_powers(shift, counts));
    const Ref powers = word_powers(shift, build_binary(b, OP_SUB, build_const(b, type, 16), counts));
    const Ref unshifted = build_node(b, OP_ICMP_MASK, ICMP_EQ, type, counts, build_const(b, type, 0), 0);
    return build_binary(b, OP_OR, build_binary(b, OP_UMULH, x, powers), build_binary(b, OP_AND, x, unshifted));
}

// By 4, 2 and 1, each where the counts have that bit.
static Ref bytes_bit_by_bit(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    if (shift->direction == SIGNED_RIGHT) return through_complement(shift, x, counts);
    if (shift->is_clamped)
        x = build_binary(b, OP_AND, x, build_node(b, OP_ICMP_MASK, ICMP_ULE, type, counts, build_const(b, type, 7), 0));
    Ref bits = as_type(b, by(b, LEFT, as_lanes(b, counts, TYPE_I16), 5), type);
    for (uint32_t step = 4; step; step /= 2) {
        x = build_ternary(b, OP_BLEND, negative_lanes(b, bits), by(b, shift->direction, x, step), x);
        bits = build_binary(b, OP_ADD, bits, bits);
    }
    return x;
}

static Ref shift_bytes(const Shift *shift, Ref x, Ref counts) {
    static const uint8_t falling_powers[16] = {128, 64, 32, 16, 8, 4, 2, 1};
    Builder *b = shift->b;
    const Type type = type_at(shift, x), wide = widened(type);
    const bool is_known = is_constant(b->fn, counts), is_signed = shift->direction == SIGNED_RIGHT;
    if (type_is_legal(b->target, wide) && has_row(shift, X86_PSLLV, wide))
        return in_wider_lanes(shift, x, counts, wide);
    if (!is_known && has(shift, X86_HAS_AVX2) && lane_count(type) <= (shift->direction == LEFT ? 4U : 8U))
        return in_wider_lanes(shift, x, counts, with_lane_bits(type, 32));
    if (!is_known && !has(shift, X86_HAS_SSSE3)) return bytes_bit_by_bit(shift, x, counts);
    counts = at_most(shift, counts, is_signed ? 7 : 8);
    const bool is_left = shift->direction == LEFT;
    const Ref powers = is_constant(b->fn, counts)
                           ? constant_powers(b, counts, is_left ? 0 : 7)
                           : as_type(b, x86_look_up(b, is_left ? rising_powers : falling_powers, counts), type);
    if (is_left) return build_binary(b, OP_MUL, x, powers);
    if (type_is_legal(b->target, wide) && has_integer_width(b->target, wide)) {
        const Ref product = build_binary(b, OP_MUL, build_cast(b, is_signed ? OP_SEXT : OP_ZEXT, wide, x),
                                         build_cast(b, OP_ZEXT, wide, powers));
        return build_cast(b, OP_TRUNC, type, by(b, shift->direction, product, 7));
    }
    // Each byte times its power has the answer in bits 7 to 14.
    const Ref pairs = as_lanes(b, x, TYPE_I16), power_pairs = as_lanes(b, powers, TYPE_I16);
    const Ref low =
        is_signed ? by(b, SIGNED_RIGHT, by(b, LEFT, pairs, 8), 8) : build_with_const(b, OP_AND, pairs, 0xFF);
    const Ref even = by(b, RIGHT, build_binary(b, OP_MUL, low, build_with_const(b, OP_AND, power_pairs, 0xFF)), 7);
    const Ref odd = build_binary(b, OP_MUL, by(b, shift->direction, pairs, 8), by(b, RIGHT, power_pairs, 8));
    const Ref high = build_with_const(b, OP_AND, build_binary(b, OP_ADD, odd, odd), 0xFF00);
    return as_type(b, build_binary(b, OP_OR, is_signed ? build_with_const(b, OP_AND, even, 0xFF) : even, high), type);
}

static Ref shift_dwords(const Shift *shift, Ref x, Ref counts) {
    Builder *b = shift->b;
    const Type type = type_at(shift, x);
    if (shift->direction != LEFT || lane_count(type) <= 2) return count_by_count(shift, x, counts);
    if (is_constant(b->fn, counts)) return build_binary(b, OP_MUL, x, constant_powers(b, counts, 0));
    if (b->fn->flags & FUNCTION_IS_STRICT) return count_by_count(shift, x, counts); // converting 2^31 raises invalid
    if (shift->is_clamped) {
        const Ref is_within =
            build_node(b, OP_ICMP_MASK, ICMP_EQ, type, by(b, RIGHT, counts, 5), build_const(b, type, 0), 0);
        x = build_binary(b, OP_AND, x, is_within);
    }
    return build_binary(b, OP_MUL, x, dword_powers(b, counts));
}

Ref x86_lower_shift(Builder *b, const Node *node) {
    const Ref x = node->args[0], counts = node->args[1];
    const uint32_t bits = lane_bits(node->type);
    const bool is_clamped = node->op >= OP_SHL_CLAMPED;
    const Shift shift = {b, (Direction)(node->op - op_for(LEFT, is_clamped)),
                         is_clamped && !known_unsigned_within(b->fn, counts, floor_log2(bits))};
    if (!has_integer_width(b->target, node->type)) return NO_REF;
    if (op_of(b->fn, counts) == OP_CONST) return by_one_constant(&shift, x, const_bits(node_at(b->fn, counts)));
    const bool is_signed_quadword =
        bits == 64 && shift.direction == SIGNED_RIGHT && !has_row(&shift, X86_PSRAV, node->type);
    const bool has_lane_counts = has_row(&shift, X86_PSLLV, node->type);
    if (has_lane_counts && op_of(b->fn, counts) != OP_SPLAT)
        return is_signed_quadword ? through_complement(&shift, x, counts) : NO_REF;
    if (is_uniform(b->fn, counts, UNIFORM_DEPTH))
        return by_register(&shift, shift.direction, x, common_count(b, counts));
    const bool multiplies_well = shift.direction == LEFT && bits <= 16;
    if (is_constant(b->fn, counts) && bits > 8 && !multiplies_well && distinct_counts(b->fn, counts) <= 2)
        return count_by_count(&shift, x, counts);
    if (bits == 8) return shift_bytes(&shift, x, counts);
    if (bits == 16) return shift_words(&shift, x, counts);
    if (bits == 32) return shift_dwords(&shift, x, counts);
    return is_signed_quadword ? through_complement(&shift, x, counts) : count_by_count(&shift, x, counts);
}
