// Breaks values into the registers in which calls pass them.
//
// The platforms' ABIs cover few of the IR's types. For the others, the only standard is what llc does, which follows
// from the types that its registers can hold. An integer is extended to a whole number of words. A vector that is not
// a register's type becomes one in a single step, if it can: by more lanes (widening), or by wider ones (promotion).
// Failing that it is cut into the longest vectors that are a register's type, which takes a power of two of lanes.
// All else goes lane by lane. So x86 widens a <4 x i8>, ARM promotes it to <4 x i16>, and both pass a <3 x i8> as three
// integers, since even with four lanes it fills no register.
//
// This has no bearing on how the legalizer holds a value inside a function.
#include "legalize/passing.h"

#include "legalize/legalizer.h"

static bool is_register_vector(const Target *target, Type type) {
    const VectorPassing *rules = &target->arch->abi->vectors;
    if (lane_count(type) == 1) return type == rules->one_lane[0] || type == rules->one_lane[1];
    return has_plain_lanes(type) && is_power_of_two(lane_count(type)) && type_bytes(type) >= rules->shortest_bytes &&
           type_bytes(type) <= target->vector_bytes;
}

// The one register that takes the whole vector, or TYPE_VOID.
static Type whole_register(const Target *target, const Param *param) {
    const VectorPassing *rules = &target->arch->abi->vectors;
    const Type type = param->type;
    const uint32_t lanes = lane_count(type);
    const bool widens_always = has_half_lanes(param) && rules->widens_all_halves;
    if (lane_bits(type) > 64) return TYPE_VOID;
    if (is_register_vector(target, type)) return type;
    if (is_mask(type) && target->mask_lanes && lanes > max_u32(target->mask_lanes, 32)) return TYPE_VOID;
    if (lanes == 1 && !widens_always && (!rules->widens_one_lane || has_half_lanes(param))) return TYPE_VOID;
    const bool promotes =
        is_integer(type) && !has_half_lanes(param) && lanes > 1 && (rules->promotes_lanes || !has_plain_lanes(type));
    for (uint32_t bits = 8; promotes && bits <= 64; bits *= 2)
        if (bits > lane_bits(type) && is_register_vector(target, with_lane_bits(type, bits)))
            return with_lane_bits(type, bits);
    Type longer = vector_type(type, next_power_of_two(lanes));
    if ((is_power_of_two(lanes) || widens_always) && type_bytes(longer) < rules->shortest_bytes)
        longer = vector_of_bytes(type, rules->shortest_bytes);
    return is_register_vector(target, longer) ? longer : TYPE_VOID;
}

// For the Param itself, or for one of its lanes.
static Breakdown break_scalar(const Target *target, const Param *param) {
    const VectorPassing *rules = &target->arch->abi->vectors;
    const uint32_t word = lane_bits(target->layout.pointer);
    const Type type = lane_type(param->type);
    if (param->flags & PARAM_HELD_FLOATS) {
        if (has_half_lanes(param)) return (Breakdown){type, rules->half_register, 1, 1};
        if (param->flags & PARAM_FLOAT_PAIR_LANES) return (Breakdown){type, TYPE_F64, 1, 2};
        if (lane_bits(type) == 80 && rules->has_x87) return (Breakdown){type, type, 1, 1};
        if (lane_bits(type) == 128 && word == 64) return (Breakdown){type, VECTOR_TYPE(TYPE_I64, 2), 1, 1};
    }
    if (is_float(type)) return (Breakdown){type, type, 1, 1};
    if (lane_bits(type) <= 32) return (Breakdown){type, TYPE_I32, 1, 1};
    return (Breakdown){type, target->layout.pointer, 1, (lane_bits(type) + word - 1) / word};
}

Breakdown break_down(const Target *target, const Param *param) {
    const Type type = param->type;
    if (!is_vector(type)) return break_scalar(target, param);
    const VectorPassing *rules = &target->arch->abi->vectors;
    const uint32_t lanes = lane_count(type);
    if (has_half_lanes(param) && rules->separates_halves && rules->separates_halves(target, param))
        return (Breakdown){TYPE_I16, rules->half_register, lanes, 1};
    const Type whole = whole_register(target, param);
    if (whole != TYPE_VOID) return (Breakdown){type, whole, 1, 1};
    if (fits_mask_register(target, type) && lanes == 64) // as bytes, which fill two of its narrower registers
        return (Breakdown){vector_type(type, 32), vector_type(TYPE_I8, 32), 2, 1};
    for (uint32_t count = is_power_of_two(lanes) ? lanes : 1; count && !has_long_lanes(param); count /= 2) {
        const Type piece = vector_type(type, count);
        if (!is_register_vector(target, piece)) continue;
        if (has_wide_lanes(piece)) return (Breakdown){lane_type(type), vector_type(TYPE_I64, 2), lanes, 1};
        return (Breakdown){piece, piece, lanes / count, 1};
    }
    const Breakdown lane = break_scalar(target, param);
    return (Breakdown){lane.piece, lane.part, lanes, next_power_of_two(lane.parts)};
}

// Parts are made from the least significant up.
static void to_memory_order(const Builder *b, Ref *parts, uint32_t count) {
    for (uint32_t i = 0; b->target->layout.big_endian && i < count / 2; i++) {
        const Ref part = parts[i];
        parts[i] = parts[count - 1 - i];
        parts[count - 1 - i] = part;
    }
}

static Extension extension_of(const Param *param) {
    if (param->flags & PARAM_SIGN_EXTENDED) return EXTEND_SIGN;
    return param->flags & PARAM_ZERO_EXTENDED ? EXTEND_ZERO : EXTEND_ANY;
}

// The lanes that widening adds come last in memory, so on big-endian they are the least significant.
static Ref widen_vector(Builder *b, Ref vector, Type type) {
    const Node node = *node_at(b->fn, vector);
    if (node.op == OP_CONST) return build_const(b, type, const_bits(&node));
    if (!b->target->layout.big_endian) return build_cast(b, OP_VIEW, type, vector);
    if (node.op == OP_LOAD) { // a target may load and repeat it in one step
        const Type whole = integer_type(type_bits(node.type));
        const Ref lane = build_cast(b, OP_BITCAST, vector_type(whole, 1), vector);
        return build_cast(b, OP_BITCAST, type,
                          build_cast(b, OP_SPLAT_LANE, vector_of_bytes(whole, type_bytes(type)), lane));
    }
    const uint32_t added = lane_count(type) - lane_count(node.type);
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) mask[i] = i < added ? MASK_UNDEF : (int32_t)(i - added);
    return build_shuffle(b, vector, NO_REF, mask, lane_count(type));
}

Ref vector_as_passed(Builder *b, Ref vector, Type type) {
    const Type held = type_of(b->fn, vector);
    if (lane_count(held) < lane_count(type)) return widen_vector(b, vector, type);
    // The upper bits of a lane may be junk, such as those that it was cut from.
    while (op_of(b->fn, vector) == OP_TRUNC && lane_bits(type_of(b->fn, vector)) < lane_bits(type))
        vector = arg_of(b->fn, vector, 0);
    return extend_to(b, vector, is_mask(held) ? EXTEND_SIGN : EXTEND_ANY, type);
}

Ref vector_as_held(Builder *b, Ref vector, Type type) {
    const uint32_t added = lane_count(type_of(b->fn, vector)) - lane_count(type);
    if (!added) return build_cast(b, OP_TRUNC, type, vector);
    return b->target->layout.big_endian ? build_slice(b, vector, added, lane_count(type))
                                        : build_cast(b, OP_VIEW, type, vector);
}

static Type all_words(const Breakdown *how) {
    return integer_type(lane_bits(how->part) * next_power_of_two(how->parts));
}

static void piece_to_parts(Builder *b, const Breakdown *how, Ref piece, Extension extension, Ref *parts) {
    if (how->piece == how->part) {
        *parts = piece;
    } else if (is_vector(how->piece)) {
        *parts = vector_as_passed(b, piece, how->part);
    } else if (how->piece == TYPE_I16 && how->part == TYPE_F32) {
        const Ref lane = build_cast(b, OP_VIEW, VECTOR_TYPE(TYPE_F32, 1), short_float_in_vector(b, piece));
        *parts = build_cast(b, OP_BITCAST, TYPE_F32, lane);
    } else if (how->parts == 1) {
        *parts =
            build_cast(b, OP_BITCAST, how->part, extend_to(b, piece, extension, integer_type(type_bits(how->part))));
    } else {
        IndexArray words = {0};
        append_parts(b, extend_to(b, piece, extension, all_words(how)), &words);
        for (uint32_t i = 0; i < how->parts; i++) parts[i] = build_cast(b, OP_BITCAST, how->part, words.items[i]);
    }
}

static Ref parts_to_piece(Builder *b, const Breakdown *how, const Ref *parts) {
    if (how->piece == how->part) return *parts;
    if (is_vector(how->piece)) return vector_as_held(b, *parts, how->piece);
    if (how->parts == 1)
        return build_cast(b, OP_TRUNC, how->piece,
                          build_cast(b, OP_BITCAST, integer_type(type_bits(how->part)), *parts));
    Ref words[MAX_INTEGER_BITS / 32];
    for (uint32_t i = 0; i < next_power_of_two(how->parts); i++)
        words[i] =
            i < how->parts ? build_cast(b, OP_BITCAST, as_integer(how->part), parts[i]) : build_const(b, how->part, 0);
    const Ref *next = words;
    return build_cast(b, OP_TRUNC, how->piece, take_parts(b, all_words(how), &next));
}

static void cut_vector(Builder *b, Ref vector, const Breakdown *how, Ref *pieces) {
    const Type type = type_of(b->fn, vector);
    if (type == how->piece) {
        piece_to_parts(b, how, vector, EXTEND_ANY, pieces);
        return;
    }
    const Halves halves = split_value(b, vector);
    cut_vector(b, halves.low, how, pieces);
    cut_vector(b, halves.high, how, pieces + low_lane_count(type) / lane_count(how->piece));
}

static Ref join_vector(Builder *b, Type type, Type piece, const Ref *pieces) {
    if (type == piece) return *pieces;
    const uint32_t low_lanes = low_lane_count(type);
    const Ref low = join_vector(b, vector_type(type, low_lanes), piece, pieces);
    const Ref high =
        join_vector(b, vector_type(type, lane_count(type) - low_lanes), piece, pieces + low_lanes / lane_count(piece));
    return join_halves(b, type, low, high);
}

void value_to_parts(Builder *b, const Param *param, Ref value, Ref *parts) {
    const Breakdown how = break_down(b->target, param);
    if (how.piece == param->type)
        piece_to_parts(b, &how, value, extension_of(param), parts);
    else if (is_vector(how.piece))
        cut_vector(b, value, &how, parts);
    else
        for (uint32_t i = 0; i < how.pieces; i++)
            piece_to_parts(b, &how, build_extract(b, value, i), EXTEND_ANY, parts + (size_t)i * how.parts);
    to_memory_order(b, parts, how.pieces * how.parts);
}

Ref parts_to_value(Builder *b, const Param *param, Ref *parts) {
    const Breakdown how = break_down(b->target, param);
    to_memory_order(b, parts, how.pieces * how.parts);
    if (how.piece == param->type) return parts_to_piece(b, &how, parts);
    for (uint32_t i = 0; i < how.pieces; i++) parts[i] = parts_to_piece(b, &how, parts + (size_t)i * how.parts);
    return is_vector(how.piece) ? join_vector(b, param->type, how.piece, parts) : build_vector(b, param->type, parts);
}
