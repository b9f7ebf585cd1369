// Arithmetic in GF(256), in registers alone.
//
// A byte shuffle looks sixteen nibbles up in a register. So an affine map of a byte is two look-ups, and without a
// shuffle it is a mask and a constant for each bit.
//
// The inverse comes from the subfield GF(16), whose elements are nibbles. With x' = x^16, the norm N = x x' lies in
// the subfield, and 1 / x = x' / N. Without a shuffle that is computed as it stands, and 1 / N is found by comparing
// N with each of its 15 values.
//
// With a shuffle no product of two variables is needed, as Hamburg showed for vector permutes. Take a t whose trace
// t + t' and norm t t' are one element a, and write x = i t + j t' and k = i + j. Then N = a (k^2 + a i j), and
//
//     p = 1 / (1/i + a/k) + j = N / (a (k + a i))        q = 1 / (1/j + a/k) + i = N / (a (k + a j))
//
// need only sums, and functions of one nibble. 1/p and 1/q are linear in i / N and j / N, and solving for those gives
//
//     1 / x = (1 + t') / (a^2 p) + (1 + t) / (a^2 q)
//
// which is one more look-up for each of p and q. Division by zero gives a byte with its top bit set. That stands for
// infinity: adding a nibble leaves it set, and looking it up gives zero.
#include "legalize/expand_field.h"

#include "ir/crypto.h"
#include "legalize/expansion.h"
#include "legalize/lookups.h"

enum {
    NIBBLES = 16,
    SUBFIELD_ORDER = NIBBLES - 1,
    INFINITE = 0x80,
    MOST_BYTES = 64,
    ROOT = 0x09,      // t
    GENERATOR = 0xE0, // a, whose powers are all of the subfield but zero
    CONJUGATE_ROOT = ROOT ^ GENERATOR,
};

static uint8_t linear_image(const AffineMap *map, uint32_t x) {
    uint8_t sum = 0;
    for (uint32_t bit = 0; x >> bit; bit++) sum ^= x >> bit & 1 ? map->columns[bit] : 0;
    return sum;
}

AffineMap affine_composition(const AffineMap *outer, const AffineMap *inner) {
    AffineMap both = {.addend = linear_image(outer, inner->addend) ^ outer->addend};
    for (uint32_t bit = 0; bit < 8; bit++) both.columns[bit] = linear_image(outer, inner->columns[bit]);
    return both;
}

static bool is_identity(const AffineMap *map) {
    for (uint32_t bit = 0; bit < 8; bit++)
        if (map->columns[bit] != 1U << bit) return false;
    return true;
}

static Ref add(Builder *b, Ref x, Ref y) { return build_binary(b, OP_XOR, x, y); }
static Ref low_nibbles(Builder *b, Ref x) { return build_with_const(b, OP_AND, x, NIBBLES - 1); }
static Ref high_nibbles(Builder *b, Ref x) { return build_with_const(b, OP_LSHR, x, 4); }

static Ref look_up(Builder *b, const uint8_t table[NIBBLES], Ref nibbles) {
    const Type type = type_of(b->fn, nibbles);
    uint8_t copies[MOST_BYTES];
    for (uint32_t i = 0; i < type_bytes(type); i++) copies[i] = table[i % NIBBLES];
    return look_up_nibbles(b, build_const_bytes(b, type, copies), nibbles);
}

// `term` in the bytes where x has the bit, and else zero.
static Ref where_bit_is_set(Builder *b, Ref x, uint32_t bit, Ref term) {
    const Type type = type_of(b->fn, x);
    const Ref raised = build_with_const(b, OP_SHL, build_cast(b, OP_BITCAST, relaned(type, 16), x), 7 - bit);
    const Ref signs = build_cast(b, OP_BITCAST, type, raised);
    return build_binary(b, OP_AND, build_node(b, OP_ICMP_MASK, ICMP_SLT, type, signs, build_const(b, type, 0), 0),
                        term);
}

Ref build_affine(Builder *b, Ref x, const AffineMap *map) {
    const Type type = type_of(b->fn, x);
    if (is_identity(map)) return build_with_const(b, OP_XOR, x, map->addend);
    if (!has_byte_shuffle(b)) {
        Ref sum = build_const(b, type, map->addend);
        for (uint32_t bit = 0; bit < 8; bit++)
            sum = add(b, where_bit_is_set(b, x, bit, build_const(b, type, map->columns[bit])), sum);
        return sum;
    }
    uint8_t of_low[NIBBLES], of_high[NIBBLES];
    for (uint32_t i = 0; i < NIBBLES; i++) {
        of_low[i] = linear_image(map, i) ^ map->addend;
        of_high[i] = linear_image(map, i << 4);
    }
    const Ref low = look_up(b, of_low, low_nibbles(b, x));
    return add(b, low, look_up(b, of_high, high_nibbles(b, x)));
}

// Transposed, a matrix has a column in each byte.
Ref build_affine_by_matrices(Builder *b, Ref x, Ref matrices) {
    const Type type = type_of(b->fn, x);
    const Ref rows = build_unary(b, OP_BSWAP, build_cast(b, OP_BITCAST, relaned(type, 64), matrices));
    const Ref columns = build_cast(b, OP_BITCAST, type, build_unary(b, OP_VGBBD, rows));
    Ref sum = build_const(b, type, 0);
    for (uint32_t bit = 0; bit < 8; bit++) {
        int32_t mask[MOST_BYTES];
        for (uint32_t i = 0; i < type_bytes(type); i++) mask[i] = (int32_t)((i & ~7U) + bit);
        sum = add(b, where_bit_is_set(b, x, bit, build_shuffle(b, columns, NO_REF, mask, type_bytes(type))), sum);
    }
    return sum;
}

Ref build_field_double(Builder *b, Ref x) {
    const Ref excess = where_bit_is_set(b, x, 7, build_const(b, type_of(b->fn, x), GF_POLYNOMIAL));
    return add(b, build_binary(b, OP_ADD, x, x), excess);
}

Ref build_field_product(Builder *b, Ref x, Ref y) {
    if (op_of(b->fn, y) == OP_CONST && has_byte_shuffle(b)) {
        AffineMap multiple = {0};
        for (uint32_t bit = 0; bit < 8; bit++) multiple.columns[bit] = gf_product(arg_of(b->fn, y, 0), 1U << bit);
        return build_affine(b, x, &multiple);
    }
    Ref sum = where_bit_is_set(b, y, 0, x);
    for (uint32_t bit = 1; bit < 8; bit++) {
        x = build_field_double(b, x);
        sum = add(b, sum, where_bit_is_set(b, y, bit, x));
    }
    return sum;
}

typedef struct {
    uint8_t of[SUBFIELD_ORDER];
} Powers;

static Powers powers_of_generator(void) {
    Powers powers = {{1}};
    for (uint32_t n = 1; n < SUBFIELD_ORDER; n++) powers.of[n] = gf_product(powers.of[n - 1], GENERATOR);
    return powers;
}

static uint8_t power_at(const Powers *powers, int32_t exponent) {
    return powers->of[(exponent + 2 * SUBFIELD_ORDER) % SUBFIELD_ORDER];
}

static Ref invert_by_norm(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const Powers powers = powers_of_generator();
    AffineMap conjugation = {0};
    for (uint32_t bit = 0; bit < 8; bit++) conjugation.columns[bit] = gf_power((uint8_t)(1U << bit), NIBBLES);
    const Ref conjugate = build_affine(b, x, &conjugation), norm = build_field_product(b, conjugate, x);
    Ref reciprocal = build_const(b, type, 0);
    for (int32_t n = 0; n < SUBFIELD_ORDER; n++) {
        const Ref is_power = build_node(b, OP_ICMP_MASK, ICMP_EQ, type, norm, build_const(b, type, powers.of[n]), 0);
        reciprocal = add(b, build_with_const(b, OP_AND, is_power, power_at(&powers, -n)), reciprocal);
    }
    return build_field_product(b, conjugate, reciprocal);
}

// From x = i a + k t' to the byte with i below k. Bit n of a nibble stands for a^n.
static AffineMap coordinates_of_element(const Powers *powers) {
    AffineMap element = {0}, coordinates = {0};
    for (uint32_t n = 0; n < 4; n++) {
        element.columns[n] = powers->of[n + 1];
        element.columns[4 + n] = gf_product(powers->of[n], CONJUGATE_ROOT);
    }
    uint8_t x = 0;
    for (uint32_t step = 1; step <= UINT8_MAX; step++) { // in a Gray code, where each step changes one bit
        x ^= element.columns[trailing_zeros(step)];
        if (is_power_of_two(x)) coordinates.columns[floor_log2(x)] = (uint8_t)(step ^ step >> 1);
    }
    return coordinates;
}

static Ref invert_by_nibbles(Builder *b, Ref x, const AffineMap *before, const AffineMap *after) {
    const Powers powers = powers_of_generator();
    const AffineMap coordinates = coordinates_of_element(&powers), first = affine_composition(&coordinates, before);
    Powers nibbles;
    for (int32_t n = 0; n < SUBFIELD_ORDER; n++) nibbles.of[n] = linear_image(&coordinates, power_at(&powers, n + 1));
    uint8_t one_over[NIBBLES] = {INFINITE}, a_over[NIBBLES] = {INFINITE}, of_p[NIBBLES] = {0}, of_q[NIBBLES] = {0};
    for (int32_t n = 0; n < SUBFIELD_ORDER; n++) {
        const uint8_t nibble = nibbles.of[n];
        one_over[nibble] = power_at(&nibbles, -n);
        a_over[nibble] = power_at(&nibbles, 1 - n);
        of_p[nibble] = linear_image(after, gf_product(power_at(&powers, -2 - n), 1 ^ CONJUGATE_ROOT));
        of_q[nibble] = linear_image(after, gf_product(power_at(&powers, -2 - n), 1 ^ ROOT));
    }
    const Ref both = build_affine(b, x, &first), i = low_nibbles(b, both), k = high_nibbles(b, both), j = add(b, i, k);
    const Ref a_over_k = look_up(b, a_over, k);
    const Ref p = add(b, look_up(b, one_over, add(b, look_up(b, one_over, i), a_over_k)), j);
    const Ref q = add(b, look_up(b, one_over, add(b, look_up(b, one_over, j), a_over_k)), i);
    const Ref from_p = look_up(b, of_p, p);
    return build_with_const(b, OP_XOR, add(b, from_p, look_up(b, of_q, q)), after->addend);
}

Ref build_field_inverse(Builder *b, Ref x, const AffineMap *before, const AffineMap *after) {
    if (has_byte_shuffle(b)) return invert_by_nibbles(b, x, before, after);
    return build_affine(b, invert_by_norm(b, build_affine(b, x, before)), after);
}
