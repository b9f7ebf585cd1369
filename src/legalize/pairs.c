// Builds load_pair and store_pair.
#include "legalize/pairs.h"

#include "legalize/parts.h"

static Type half_of(Type type) {
    return is_vector(type) ? vector_type(type, lane_count(type) / 2) : integer_type(lane_bits(type) / 2);
}

Ref load_as_pair(Builder *b, Ref address, Type type, uint32_t access) {
    const Type half = half_of(type);
    const Ref pair = build_node(b, OP_LOAD_PAIR, access | ACCESS_VOLATILE, half, address, 0, 0);
    const Ref low = build_node(b, OP_RESULT, 0, half, pair, 0, 0);
    return join_halves(b, type, low, build_node(b, OP_RESULT, 0, half, pair, 1, 0));
}

static Halves halves_of(Builder *b, Ref value) {
    const Type type = type_of(b->fn, value), half = half_of(type);
    if (is_vector(type) || !type_is_legal(b->target, type)) return split_value(b, value);
    const Ref high = build_with_const(b, OP_LSHR, value, lane_bits(half));
    const Ref low = build_cast(b, OP_TRUNC, half, value);
    return (Halves){low, build_cast(b, OP_TRUNC, half, high)};
}

Ref store_as_pair(Builder *b, Ref address, Ref value, uint32_t access) {
    const Halves halves = halves_of(b, value);
    return build_node(b, OP_STORE_PAIR, access | ACCESS_VOLATILE, TYPE_VOID, address, halves.low, halves.high);
}
