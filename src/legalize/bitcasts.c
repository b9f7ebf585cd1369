// Bitcasts and views to or from illegal types. What has no shorter way goes through an integer of the same size.
#include "legalize/legalizer.h"

enum { MAX_BITCAST_BITS = 2 * MAX_INTEGER_BITS };

static Ref bitcast(Builder *b, Type type, Ref x) { return build_cast(b, OP_BITCAST, type, x); }

static Ref view_wide(Builder *b, Type type, Ref x) {
    const uint32_t from = type_bytes(type_of(b->fn, x)), to = type_bytes(type);
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, to);
    for (uint32_t i = 0; i < to; i++) mask[i] = i < from ? (int32_t)i : MASK_UNDEF;
    return bitcast(b, type, build_shuffle(b, bitcast(b, vector_type(TYPE_I8, from), x), NO_REF, mask, to));
}

static Ref vector_to_integer(Builder *b, Type type, Ref vector) {
    const Type from = type_of(b->fn, vector);
    if (is_mask(from)) return mask_to_integer(b, vector);
    if (has_plain_lanes(from)) {
        const Type whole = is_promoted(type) ? promoted_type(type) : type;
        const Type piece = lane_bits(whole) > lane_bits(word_type(b)) ? word_type(b) : whole;
        const Type pieces_type = vector_of_bytes(piece, type_bytes(type));
        const Ref pieces = build_cast(b, OP_VIEW, pieces_type, vector);
        const uint32_t count = lane_bits(whole) / lane_bits(piece);
        Ref *parts = ARENA_NEW(b->fn->arena, Ref, count);
        for (uint32_t i = 0; i < count; i++)
            parts[i] = i < lane_count(pieces_type) ? build_extract(b, pieces, i) : build_const(b, piece, 0);
        const Ref *next = parts;
        return take_parts(b, type, &next);
    }
    Ref result = build_const(b, type, 0);
    for (uint32_t i = 0; i < lane_count(from); i++) {
        const Ref lane = build_cast(b, OP_ZEXT, type, build_extract(b, vector, i));
        result = build_binary(b, OP_OR, build_with_const(b, OP_SHL, lane, (uint64_t)i * lane_bits(from)), result);
    }
    return result;
}

static Ref integer_to_vector(Builder *b, Type type, Ref integer) {
    if (is_mask(type)) return integer_to_mask(b, type, integer);
    IndexArray parts = {0};
    if (has_plain_lanes(type)) {
        append_parts(b, integer, &parts);
        return build_cast(
            b, OP_VIEW, type,
            build_vector(b, vector_of_bytes(type_of(b->fn, parts.items[0]), type_bytes(type)), parts.items));
    }
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const Ref lane = build_cast(b, OP_TRUNC, lane_type(type),
                                    build_with_const(b, OP_LSHR, integer, (uint64_t)i * lane_bits(type)));
        ARRAY_PUSH(b->fn->arena, parts, lane);
    }
    return build_vector(b, type, parts.items);
}

// How many low bits of both vectors are whole lanes and make a good place to part them, or 0.
static uint32_t common_boundary(Type from, Type to) {
    if (lane_count(from) == 1 || lane_count(to) == 1) return 0;
    const uint32_t bits = low_lane_count(from) * lane_bits(from);
    if (bits % lane_bits(to) == 0) return bits;
    uint32_t multiple = lane_bits(from);
    while (multiple % lane_bits(to)) multiple += lane_bits(from);
    return type_bits(from) / multiple / 2 * multiple;
}

static Ref bitcast_in_two(Builder *b, Type type, Ref x, uint32_t boundary) {
    const Type from = type_of(b->fn, x);
    const uint32_t from_lanes = boundary / lane_bits(from), to_lanes = boundary / lane_bits(type);
    const Halves halves = has_plain_lanes(from) && from_lanes == low_lane_count(from)
                              ? split_value(b, x)
                              : (Halves){build_slice(b, x, 0, from_lanes), NO_REF};
    const Ref rest = halves.high != NO_REF ? halves.high : build_slice(b, x, from_lanes, lane_count(from) - from_lanes);
    const Ref low = bitcast(b, vector_type(type, to_lanes), halves.low);
    const Ref high = bitcast(b, vector_type(type, lane_count(type) - to_lanes), rest);
    return to_lanes == low_lane_count(type) ? join_halves(b, type, low, high) : build_concat(b, low, high);
}

Ref legalize_bitcast(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    const Type from = type_of(b->fn, x), to = node->type;
    if (node->op == OP_VIEW) return view_wide(b, to, x);
    if (!is_vector(from) && !is_float(from)) {
        if (is_vector(to)) return integer_to_vector(b, to, x);
        // Only a double on a 32-bit target comes here. Built apart, so that the two casts are not folded into this one.
        return build_node(b, OP_BITCAST, 0, to, integer_to_vector(b, vector_type(TYPE_I32, 2), x), 0, 0);
    }
    if (!is_vector(to) && !is_float(to))
        return vector_to_integer(b, to, is_vector(from) ? x : bitcast(b, vector_type(TYPE_I32, 2), x));
    const bool is_plain = has_plain_lanes(from) && has_plain_lanes(to);
    const uint32_t boundary = is_plain || type_bits(to) > 128 ? common_boundary(from, to) : 0;
    if (boundary) return bitcast_in_two(b, to, x, boundary);
    if (type_bits(to) > MAX_BITCAST_BITS) return NO_REF;
    const Type integer = integer_type(type_bits(to));
    const Ref bits = is_vector(from) ? vector_to_integer(b, integer, x) : bitcast(b, integer, x);
    return is_vector(to) ? integer_to_vector(b, to, bits) : bitcast(b, to, bits);
}
