// Expands SSE4.2's string compares, without a branch: each lane of the pattern is compared with all of the text.
#include "ir/strings.h"
#include "legalize/expansion.h"

typedef struct {
    Ref lanes;
    Ref length; // an i32, at most the number of lanes
    Ref within; // a lane mask
} String;

static Ref compare(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    return build_node(b, OP_ICMP_MASK, predicate, type_of(b->fn, x), x, y, 0);
}

static Ref inverted(Builder *b, Ref x) { return build_with_const(b, OP_XOR, x, UINT64_MAX); }
static Ref sign_bits(Builder *b, Ref x) { return build_node(b, OP_SIGN_BITS, 0, TYPE_I32, x, 0, 0); }

static Ref in_every_lane(Builder *b, Ref x, uint32_t lane) {
    return build_node(b, OP_SPLAT_LANE, 0, type_of(b->fn, x), x, lane, 0);
}

static Ref first_bit_or(Builder *b, Ref bits, uint32_t otherwise) {
    return build_node(b, OP_CTTZ, NOT_ZERO, TYPE_I32, build_with_const(b, OP_OR, bits, 1U << otherwise), 0, 0);
}

// Without a `given` length, it ends at its first zero.
static String read_string(Builder *b, Type type, Ref bytes, Ref given) {
    static const uint64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Ref lanes = build_cast(b, OP_BITCAST, type, bytes);
    const Ref length =
        given != NO_REF
            ? build_with_const(b, OP_UMIN, build_unary(b, OP_ABS, given), lane_count(type))
            : first_bit_or(b, sign_bits(b, compare(b, ICMP_EQ, lanes, build_const(b, type, 0))), lane_count(type));
    const Ref lengths = build_cast(b, OP_SPLAT, type, length);
    return (String){lanes, length, compare(b, ICMP_SGT, lengths, build_const_words(b, type, numbers))};
}

// How many of the pattern's lanes may matter.
static uint32_t most_lanes(const Function *fn, const String *pattern) {
    const Node *length = node_at(fn, pattern->length);
    return length->op == OP_CONST ? (uint32_t)const_bits(length) : lane_count(type_of(fn, pattern->lanes));
}

// Past its end, the pattern repeats its first lane.
static Ref match_any(Builder *b, const String *pattern, const String *text) {
    const Ref set =
        build_ternary(b, OP_BITSELECT, pattern->within, pattern->lanes, in_every_lane(b, pattern->lanes, 0));
    Ref found = build_const(b, type_of(b->fn, set), 0);
    for (uint32_t i = 0; i < most_lanes(b->fn, pattern); i++)
        found = build_binary(b, OP_OR, compare(b, ICMP_EQ, text->lanes, in_every_lane(b, set, i)), found);
    return build_binary(b, OP_AND, build_binary(b, OP_AND, found, in_every_lane(b, pattern->within, 0)), text->within);
}

// The compares are signed. A range whose upper bound is missing runs from the greatest value to the least.
static Ref match_ranges(Builder *b, const String *pattern, const String *text, bool is_signed) {
    const Type type = type_of(b->fn, text->lanes);
    const uint64_t sign = UINT64_C(1) << (lane_bits(type) - 1), bias = is_signed ? 0 : sign;
    int32_t upper[16];
    uint64_t empty[16];
    for (uint32_t i = 0; i < lane_count(type); i++) {
        upper[i] = (int32_t)(i | 1);
        empty[i] = i & 1 ? sign : sign - 1;
    }
    const Ref is_whole = build_shuffle(b, pattern->within, NO_REF, upper, lane_count(type));
    const Ref given = build_with_const(b, OP_XOR, pattern->lanes, bias);
    const Ref bounds = build_ternary(b, OP_BITSELECT, is_whole, given, build_const_words(b, type, empty));
    const Ref x = build_with_const(b, OP_XOR, text->lanes, bias);
    Ref outside = build_const(b, type, UINT64_MAX);
    for (uint32_t i = 0; i + 1 < most_lanes(b->fn, pattern); i += 2) {
        const Ref below = compare(b, ICMP_SGT, in_every_lane(b, bounds, i), x);
        const Ref above = compare(b, ICMP_SGT, x, in_every_lane(b, bounds, i + 1));
        outside = build_binary(b, OP_AND, build_binary(b, OP_OR, below, above), outside);
    }
    return build_binary(b, OP_AND, inverted(b, outside), text->within);
}

static Ref match_each(Builder *b, const String *pattern, const String *text) {
    const Ref equal = build_binary(b, OP_AND, compare(b, ICMP_EQ, pattern->lanes, text->lanes), text->within);
    return build_ternary(b, OP_BITSELECT, pattern->within, equal, inverted(b, text->within));
}

// From the pattern's last lane back, the misses so far move down a lane.
static Ref match_ordered(Builder *b, const String *pattern, const String *text) {
    const Type type = type_of(b->fn, text->lanes);
    int32_t next[16];
    for (uint32_t i = 0; i < lane_count(type); i++) next[i] = i + 1 < lane_count(type) ? (int32_t)i + 1 : MASK_ZERO;
    Ref misses = build_const(b, type, 0);
    for (uint32_t i = most_lanes(b->fn, pattern); i-- > 0;) {
        const Ref equal = compare(b, ICMP_EQ, text->lanes, in_every_lane(b, pattern->lanes, i));
        const Ref differs = inverted(b, build_binary(b, OP_AND, equal, text->within));
        const Ref missed = build_binary(b, OP_AND, differs, in_every_lane(b, pattern->within, i));
        misses = build_binary(b, OP_OR, missed, build_shuffle(b, misses, NO_REF, next, lane_count(type)));
    }
    return inverted(b, misses);
}

static Ref match(Builder *b, uint32_t aux, const String *pattern, const String *text) {
    Ref found = NO_REF;
    switch (string_search(aux)) {
    case STRING_ANY: found = match_any(b, pattern, text); break;
    case STRING_RANGES: found = match_ranges(b, pattern, text, aux & STRING_IS_SIGNED); break;
    case STRING_EACH: found = match_each(b, pattern, text); break;
    case STRING_ORDERED: found = match_ordered(b, pattern, text); break;
    }
    if (!(aux & STRING_NEGATES)) return found;
    return aux & STRING_NEGATES_ONLY_TEXT ? build_binary(b, OP_XOR, found, text->within) : inverted(b, found);
}

static Ref holds(Builder *b, IntPredicate predicate, Ref x, uint32_t y) {
    return build_cast(b, OP_ZEXT, TYPE_I32, build_icmp(b, predicate, x, build_const(b, TYPE_I32, y)));
}

Ref expand_strings(Builder *b, const Node *node) {
    if (node->op != OP_PCMPISTR && node->op != OP_PCMPESTR) return NO_REF;
    Ref others[3] = {node->args[1]};
    if (node->op == OP_PCMPESTR) memcpy(others, node_list(b->fn, node).items, sizeof others);
    const uint32_t aux = node->aux, lanes = aux & STRING_OF_WORDS ? 8 : 16;
    const Type type = vector_type(integer_type(128 / lanes), lanes);
    const String pattern = read_string(b, type, node->args[0], others[1]);
    const String text = read_string(b, type, others[0], others[2]);
    const StringResult wanted = string_result(aux);
    if (wanted == STRING_PATTERN_ENDS || wanted == STRING_TEXT_ENDS)
        return holds(b, ICMP_NE, wanted == STRING_TEXT_ENDS ? text.length : pattern.length, lanes);
    const Ref found = match(b, aux, &pattern, &text);
    if (wanted == STRING_MASK && aux & STRING_GIVES_MORE) return build_cast(b, OP_BITCAST, node->type, found);
    const Ref bits = sign_bits(b, found);
    switch (wanted) {
    case STRING_MASK:
        return build_cast(b, OP_BITCAST, node->type, build_insert(b, build_const(b, relaned(type, 32), 0), bits, 0));
    case STRING_HAS_MATCH: return holds(b, ICMP_NE, bits, 0);
    case STRING_MATCHES_FIRST: return build_with_const(b, OP_AND, bits, 1);
    case STRING_GOES_ON:
        return holds(b, ICMP_EQ, build_binary(b, OP_OR, bits, build_with_const(b, OP_XOR, text.length, lanes)), 0);
    default: break;
    }
    if (!(aux & STRING_GIVES_MORE)) return first_bit_or(b, bits, lanes);
    return build_with_const(b, OP_UMIN, build_with_const(b, OP_XOR, build_unary(b, OP_CTLZ, bits), 31), lanes);
}
