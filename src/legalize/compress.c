// Expands compress and decompress, without a branch. A register's lanes are packed in registers, in the cheapest of
// three ways. A longer vector's pieces are packed one by one, and stored each where the chosen lanes of the one before
// end.
#include "legalize/expansion.h"

enum { BLOCK_BYTES = 16, MOST_REMOVED_LANES = 4, DWORDS = VECTOR_TYPE(TYPE_I32, 8) };

static Ref compress(Builder *b, Ref x, Ref mask) {
    const Type type = type_of(b->fn, x);
    return build_node(b, OP_COMPRESS, 0, type, x, mask, build_undef(b, type));
}

static Ref multiples_of(Builder *b, Type type, uint32_t step) {
    uint64_t *numbers = ARENA_NEW(b->fn->arena, uint64_t, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) numbers[i] = (uint64_t)i * step;
    return build_const_words(b, type, numbers);
}

// Lane i + distance in each lane i. Past the ends it is `filler`, MASK_ZERO or MASK_UNDEF.
static Ref slid(Builder *b, Ref x, int32_t distance, int32_t filler) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = i + (uint32_t)distance < lanes ? (int32_t)i + distance : filler;
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

// In each lane, the sum of the lanes up to it.
static Ref running_sums(Builder *b, Ref x) {
    for (uint32_t step = 1; step < lane_count(type_of(b->fn, x)); step *= 2)
        x = build_binary(b, OP_ADD, x, slid(b, x, -(int32_t)step, MASK_ZERO));
    return x;
}

// Integer lanes that can hold the number of lanes, and are as wide as the type's own if those can.
static Type counting_type(Type type) {
    const bool fits = has_plain_lanes(type) && (lane_bits(type) > 8 || lane_count(type) <= INT8_MAX);
    return fits ? as_integer(type) : with_lane(type, TYPE_I16);
}

static Ref count_chosen(Builder *b, Ref mask) {
    const Type type = type_of(b->fn, mask);
    if (NATIVE(CTPOP, TYPE_I32) && lane_count(type) <= 32)
        return build_unary(b, OP_CTPOP, build_resize(b, OP_ZEXT, TYPE_I32, mask_to_integer(b, mask)));
    const Type held = counting_type(type_of(b->fn, lane_mask_of(b, mask, 0)));
    const Ref sum = build_node(b, OP_REDUCE, OP_ADD, lane_type(held), build_cast(b, OP_ZEXT, held, mask), 0, 0);
    return build_resize(b, OP_ZEXT, TYPE_I32, sum);
}

static Ref pack_by_constant(Builder *b, Ref x, Ref mask, Ref rest) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t *sources = ARENA_NEW(b->fn->arena, int32_t, lanes);
    uint32_t count = 0;
    for (uint32_t i = 0; i < lanes; i++)
        if (const_lane(b->fn, mask, i)) sources[count++] = (int32_t)i;
    for (; count < lanes; count++) sources[count] = (int32_t)(lanes + count);
    return build_shuffle(b, x, rest, sources, lanes);
}

// From the top down, each lane that is not chosen gives way to those above it.
static Ref pack_by_removal(Builder *b, Ref x, Ref mask) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    const Ref chosen = lane_mask_of(b, mask, lane_bits(type_of(b->fn, x)));
    for (uint32_t gone = lanes - 1; gone-- > 0;) {
        int32_t without[MOST_REMOVED_LANES];
        for (uint32_t i = 0; i < lanes; i++) without[i] = i + 1 < lanes ? (int32_t)(i + (i >= gone)) : MASK_UNDEF;
        const Ref stays = build_strided_shuffle(b, chosen, NO_REF, gone, 0, lanes);
        x = build_ternary(b, OP_BLEND, stays, x, build_shuffle(b, x, NO_REF, without, lanes));
    }
    return x;
}

static bool packs_numbers(Builder *b, Type type) {
    return type_bytes(type) == type_bytes(DWORDS) && lane_bits(type) >= 32 && NATIVE(PEXT, TYPE_I32) &&
           NATIVE(PERMD, DWORDS);
}

// The signs of a dword's four bytes choose a nibble that holds its number.
static Ref pack_by_numbers(Builder *b, Ref x, Ref mask) {
    const Type type = type_of(b->fn, x);
    const Ref bytes = build_cast(b, OP_BITCAST, relaned(type, 8), lane_mask_of(b, mask, lane_bits(type)));
    const Ref signs = build_node(b, OP_SIGN_BITS, 0, TYPE_I32, bytes, 0, 0);
    const Ref nibbles = build_binary(b, OP_PEXT, build_const(b, TYPE_I32, 0x76543210), signs);
    const Ref numbers = build_binary(b, OP_LSHR, build_cast(b, OP_SPLAT, DWORDS, nibbles), multiples_of(b, DWORDS, 4));
    return build_cast(b, OP_BITCAST, type, build_binary(b, OP_PERMD, build_cast(b, OP_BITCAST, DWORDS, x), numbers));
}

// A chosen lane must move down by the number of others below it. In round i it moves by 2^i if that number has
// bit i, and takes the number along. Going from the lowest bit up, no two lanes ever meet.
static Ref pack_by_rounds(Builder *b, Ref x, Ref mask) {
    const Type type = counting_type(type_of(b->fn, x));
    const Ref chosen = build_cast(b, OP_SEXT, type, mask);
    Ref distances = build_binary(b, OP_AND, running_sums(b, build_with_const(b, OP_ADD, chosen, 1)), chosen);
    for (uint32_t step = 1; step < lane_count(type); step *= 2) {
        const Ref bit = build_const(b, type, step);
        const Ref moves = build_icmp(b, ICMP_EQ, build_binary(b, OP_AND, distances, bit), bit);
        const Ref leaving = build_binary(b, OP_AND, distances, build_cast(b, OP_SEXT, type, moves));
        const Ref arriving = slid(b, leaving, (int32_t)step, MASK_ZERO);
        const Ref stays = build_icmp(b, ICMP_EQ, arriving, build_const(b, type, 0));
        x = build_select(b, stays, x, slid(b, x, (int32_t)step, MASK_UNDEF));
        distances = build_binary(b, OP_OR, build_binary(b, OP_XOR, distances, leaving), arriving);
    }
    return x;
}

static Ref pack_in_memory(Builder *b, Ref x, Ref mask, uint32_t piece_bytes) {
    const Type type = type_of(b->fn, x);
    const uint32_t lanes = lane_count(type), step = piece_bytes / lane_bytes(type), size = type_bytes(type);
    const Ref slot = temporary_slot(b, TEMPORARY_VECTOR, size, 8);
    Ref address = slot;
    for (uint32_t first = 0; first < lanes; first += step) {
        const uint32_t count = min_u32(step, lanes - first);
        const Ref chosen = build_slice(b, mask, first, count);
        const Ref piece = compress(b, build_slice(b, x, first, count), chosen);
        build_store(b, piece, address, memory_offset(b, 0, count * lane_bytes(type), size), 0);
        const Ref taken = build_cast(b, OP_ZEXT, word_type(b), count_chosen(b, chosen));
        address = build_binary(b, b->target->layout.big_endian ? OP_SUB : OP_ADD, address,
                               build_with_const(b, OP_MUL, taken, lane_bytes(type)));
    }
    return build_load(b, type, slot, 0, 0);
}

static Ref pack(Builder *b, Ref x, Ref mask) {
    const Type type = type_of(b->fn, x);
    if (!has_plain_lanes(type)) return pack_by_rounds(b, x, mask);
    if (packs_numbers(b, type)) return pack_by_numbers(b, x, mask);
    if (type_bytes(type) <= BLOCK_BYTES)
        return lane_count(type) <= MOST_REMOVED_LANES ? pack_by_removal(b, x, mask) : pack_by_rounds(b, x, mask);
    const bool takes_two_blocks =
        type_bytes(type) > 2 * BLOCK_BYTES && packs_numbers(b, vector_of_bytes(type, 2 * BLOCK_BYTES));
    return pack_in_memory(b, x, mask, takes_two_blocks ? 2 * BLOCK_BYTES : BLOCK_BYTES);
}

// The sum of the mask's lanes so far, each 0 or -1, is the complement of the number of the last lane taken.
static Ref decompress(Builder *b, Ref x, Ref mask, Ref rest) {
    const Type type = type_of(b->fn, x);
    const Ref taken = running_sums(b, build_cast(b, OP_SEXT, as_integer(type), mask));
    const Ref numbers = build_with_const(b, OP_XOR, taken, UINT64_MAX);
    return build_select(b, mask, build_binary(b, OP_PERMUTE_ONE, x, numbers), rest);
}

Ref expand_compress(Builder *b, const Node *node) {
    if (node->op == OP_DECOMPRESS) return decompress(b, node->args[0], node->args[1], node->args[2]);
    if (node->op != OP_COMPRESS) return NO_REF;
    const Ref x = node->args[0], mask = node->args[1], rest = node->args[2];
    if (is_constant(b->fn, mask) || op_of(b->fn, mask) == OP_UNDEF) return pack_by_constant(b, x, mask, rest);
    const Ref packed = pack(b, x, mask);
    if (op_of(b->fn, rest) == OP_UNDEF) return packed;
    const Type type = counting_type(node->type);
    const Ref count = build_cast(b, OP_SPLAT, type, build_resize(b, OP_ZEXT, lane_type(type), count_chosen(b, mask)));
    return build_select(b, build_icmp(b, ICMP_SGT, count, multiples_of(b, type, 1)), packed, rest);
}
