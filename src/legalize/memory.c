// Loads and stores of illegal types, in pieces that touch no byte outside the type.
#include "legalize/legalizer.h"

bool is_legal_access(const Target *target, Type type) {
    return type_is_legal(target, type) && type_bytes(type) >= 4 && is_power_of_two(type_bytes(type));
}

// Where to part a type: the low piece's bytes, and the types of both.
typedef struct {
    Type low, high;
    uint32_t low_offset, high_offset;
} Pieces;

static Pieces pieces_of(const Builder *b, Type type) {
    const uint32_t total = type_bytes(type);
    Pieces pieces;
    if (is_vector(type)) {
        pieces.low = vector_type(type, low_lane_count(type));
        pieces.high = vector_type(type, lane_count(type) - low_lane_count(type));
    } else {
        pieces.low = integer_type(next_power_of_two(total) * 4);
        pieces.high = integer_type(total * 8 - lane_bits(pieces.low));
    }
    pieces.low_offset = memory_offset(b, 0, type_bytes(pieces.low), total);
    pieces.high_offset = memory_offset(b, type_bytes(pieces.low), type_bytes(pieces.high), total);
    return pieces;
}

// Whether a vector is best moved as the integer that it bitcasts to.
static bool moves_as_integer(const Builder *b, Type type) {
    if (lane_kind(type) >= LANE_I8) return type_bytes(type) <= 2;
    if (lane_count(type) > 1 && type_bits(type) > 64 && low_lane_count(type) * lane_bits(type) % 8 == 0) return false;
    if (type_bits(type) > 2 * MAX_INTEGER_BITS)
        function_fail(b->fn, ERROR_LIMIT,
                      "a vector of %u bits whose lanes are not whole bytes cannot be loaded or stored",
                      type_bits(type));
    return true;
}

static Ref load_integer(Builder *b, Type type, Ref address, uint32_t access) {
    const uint32_t bytes = type_bytes(type);
    if (bytes <= 2) {
        const Ref word = build_node(b, bytes == 1 ? OP_LOAD8 : OP_LOAD16, access, TYPE_I32, address, 0, 0);
        return type == TYPE_I1 ? build_cast(b, OP_TRUNC, type, word) : hold(b, OP_PROMOTED, type, word, NO_REF);
    }
    if (lane_bits(type) % 8)
        return build_cast(b, OP_TRUNC, type, build_load(b, integer_type(bytes * 8), address, 0, access));
    const Pieces pieces = pieces_of(b, type);
    const Ref low = build_load(b, pieces.low, address, pieces.low_offset, access);
    const Ref high = build_load(b, pieces.high, address, pieces.high_offset, access);
    if (!is_promoted(type)) return join_halves(b, type, low, high);
    const Ref upper = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, type, high), lane_bits(pieces.low));
    return build_binary(b, OP_OR, upper, build_cast(b, OP_ZEXT, type, low));
}

Ref legalize_load(Builder *b, const Node *node) {
    const Type type = node->type;
    const Ref address = node->args[0];
    if (!is_vector(type)) return load_integer(b, type, address, node->aux);
    if (moves_as_integer(b, type)) {
        const Ref integer = build_load(b, integer_type(type_bits(type)), address, 0, node->aux);
        if (lane_kind(type) < LANE_I8) return build_cast(b, OP_BITCAST, type, integer);
        return build_cast(b, OP_BITCAST, type, build_vector(b, vector_type(type_of(b->fn, integer), 1), &integer));
    }
    const Pieces pieces = pieces_of(b, type);
    const Ref low = build_load(b, pieces.low, address, pieces.low_offset, node->aux);
    return join_halves(b, type, low, build_load(b, pieces.high, address, pieces.high_offset, node->aux));
}

static void store_integer(Builder *b, Ref value, Ref address, uint32_t access) {
    const Type type = type_of(b->fn, value);
    const uint32_t bytes = type_bytes(type);
    if (lane_bits(type) % 8) {
        build_store(b, build_cast(b, OP_ZEXT, integer_type(bytes * 8), value), address, 0, access);
    } else if (bytes <= 2) {
        build_node(b, bytes == 1 ? OP_STORE8 : OP_STORE16, access, TYPE_VOID, address,
                   extend_to(b, value, EXTEND_ANY, TYPE_I32), 0);
    } else {
        const Pieces pieces = pieces_of(b, type);
        const Ref whole = is_promoted(type) ? extend_to(b, value, EXTEND_ANY, promoted_type(type)) : value;
        build_store(b, build_cast(b, OP_TRUNC, pieces.low, whole), address, pieces.low_offset, access);
        const Ref high = build_with_const(b, OP_LSHR, whole, lane_bits(pieces.low));
        build_store(b, build_cast(b, OP_TRUNC, pieces.high, high), address, pieces.high_offset, access);
    }
}

void legalize_store(Builder *b, const Node *node) {
    const Ref address = node->args[0], value = node->args[1];
    const Type type = type_of(b->fn, value);
    if (!is_vector(type)) {
        store_integer(b, value, address, node->aux);
    } else if (moves_as_integer(b, type)) {
        const Type integer = integer_type(type_bits(type));
        const Ref bits = lane_kind(type) < LANE_I8
                             ? build_cast(b, OP_BITCAST, integer, value)
                             : build_extract(b, build_cast(b, OP_BITCAST, vector_type(integer, 1), value), 0);
        build_store(b, bits, address, 0, node->aux);
    } else {
        const Pieces pieces = pieces_of(b, type);
        const Halves halves = split_value(b, value);
        build_store(b, halves.low, address, pieces.low_offset, node->aux);
        build_store(b, halves.high, address, pieces.high_offset, node->aux);
    }
}
