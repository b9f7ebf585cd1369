// Expands the steps of SHA-1 and SHA-2. x86's and ARM's instructions do each other's work, on words in another order.
// Without either, the message schedule is vector code. The rounds are one long chain, which scalars run faster;
// from one step to the next their words stay in general registers.
#include "ir/crypto.h"
#include "ir/lane_map.h"
#include "legalize/expansion.h"
#include "simplify/shuffles.h"

enum { WORDS = VECTOR_TYPE(TYPE_I32, 4), ZERO = MASK_ZERO, ANY = MASK_UNDEF };

#define PICK(x, y, ...) build_merged_shuffle(b, x, y, (const int32_t[]){__VA_ARGS__}, lane_count(type_of(b->fn, x)))

static Ref add(Builder *b, Ref x, Ref y) { return build_binary(b, OP_ADD, x, y); }
static Ref differ(Builder *b, Ref x, Ref y) { return build_binary(b, OP_XOR, x, y); }
static Ref rotated_left(Builder *b, Ref x, uint32_t count) { return build_with_const(b, OP_ROTL, x, count); }
static Ref reversed(Builder *b, Ref x) { return PICK(x, NO_REF, 3, 2, 1, 0); }

static Ref choice(Builder *b, Ref x, Ref y, Ref z) { return differ(b, build_binary(b, OP_AND, differ(b, y, z), x), z); }

// One round's x ^ y is the next one's y ^ z.
static Ref majority(Builder *b, Ref x, Ref y, Ref z) {
    const Ref first = differ(b, x, y);
    return differ(b, build_binary(b, OP_AND, first, differ(b, y, z)), y);
}

static Ref sigma_by_rotations(Builder *b, Sigma sigma, Ref x) {
    const uint8_t *counts = sigma_counts(sigma, lane_bits(type_of(b->fn, x)));
    Ref sum = build_with_const(b, sigma >= BIG_SIGMA_0 ? OP_ROTR : OP_LSHR, x, counts[2]);
    for (uint32_t i = 0; i < 2; i++) sum = differ(b, sum, build_with_const(b, OP_ROTR, x, counts[i]));
    return sum;
}

static Ref sigma_of_lanes(Builder *b, Sigma sigma, Ref x) {
    return build_node(b, OP_SHA_SIGMA, sigma_in_all_lanes(sigma), type_of(b->fn, x), x, 0, 0);
}

static Ref expand_sigma(Builder *b, Ref x, uint32_t aux) {
    const Type type = type_of(b->fn, x);
    const Sigma first = sigma_of_lane(aux, 0, lane_bits(type));
    const Ref most = sigma_by_rotations(b, first, x);
    Ref others = NO_REF;
    int32_t mask[4];
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const Sigma own = sigma_of_lane(aux, i, lane_bits(type));
        if (own != first && others == NO_REF) others = sigma_by_rotations(b, own, x);
        mask[i] = (int32_t)(own == first ? i : i + lane_count(type));
    }
    return others == NO_REF ? most : build_shuffle(b, most, others, mask, lane_count(type));
}

// Finds the scalar that an earlier step put there, if there is one.
static Ref word_of(Builder *b, Ref vector, uint32_t lane) {
    enum { MOST_STEPS = 8 };
    for (uint32_t steps = 0; steps < MOST_STEPS; steps++) {
        const Node *node = node_at(b->fn, vector);
        LaneSource source = {NO_REF, 0};
        if (node->op == OP_INSERT && is_constant(b->fn, node->args[2]) && !is_const_equal(b->fn, node->args[2], lane))
            source = (LaneSource){node->args[0], (int32_t)lane};
        else if (op_is_shuffle((Op)node->op))
            source = shuffle_lane_source(b->fn, node, lane);
        if (source.vector == NO_REF) break;
        vector = source.vector;
        lane = (uint32_t)source.lane;
    }
    return build_extract(b, vector, lane);
}

// For sha1_rounds and sha1rnds4.
static Ref sha1_in_scalars(Builder *b, const Node *node) {
    const bool is_x86 = node->op == OP_SHA1RNDS4;
    const uint32_t flip = is_x86 ? 3 : 0, stage = node->aux;
    const Ref addends = is_x86 ? build_with_const(b, OP_ADD, node->args[1], sha1_addend(stage)) : node->args[2];
    Ref s[5], words[4];
    for (uint32_t i = 0; i < 4; i++) s[i] = word_of(b, node->args[0], i ^ flip);
    s[4] = is_x86 ? build_const(b, TYPE_I32, 0) : word_of(b, node->args[1], 0);
    for (uint32_t i = 0; i < 4; i++) {
        Ref sum = add(b, s[4], word_of(b, addends, i ^ flip));
        sum = add(b, sum,
                  stage & 1 ? differ(b, differ(b, s[2], s[3]), s[1])
                            : (stage == SHA1_CHOICE ? choice : majority)(b, s[1], s[2], s[3]));
        sum = add(b, sum, rotated_left(b, s[0], 5));
        const Ref next[] = {sum, s[0], rotated_left(b, s[1], 30), s[2], s[3]};
        memcpy(s, next, sizeof next);
    }
    for (uint32_t i = 0; i < 4; i++) words[i ^ flip] = s[i];
    return build_vector(b, WORDS, words);
}

// x86's instruction adds the stage's constant itself, and wants E added to the first word.
static Ref sha1_rounds(Builder *b, const Node *node) {
    const Ref x = node->args[0], y = node->args[1];
    const uint32_t stage = node->aux;
    if (node->op == OP_SHA1_ROUNDS && NATIVE(SHA1RNDS4, WORDS)) {
        const Ref words = reversed(b, build_with_const(b, OP_SUB, node->args[2], sha1_addend(stage)));
        const Ref with_e = add(b, words, PICK(y, NO_REF, ZERO, ZERO, ZERO, 0));
        return reversed(b, build_node(b, OP_SHA1RNDS4, stage, WORDS, reversed(b, x), with_e, 0));
    }
    if (!NATIVE(SHA1_ROUNDS, WORDS)) return sha1_in_scalars(b, node);
    const Ref words = build_with_const(b, OP_ADD, reversed(b, y), sha1_addend(stage)), zero = build_const(b, WORDS, 0);
    const uint32_t function = stage == SHA1_LAST_PARITY ? SHA1_PARITY : stage;
    return reversed(b, build_node(b, OP_SHA1_ROUNDS, function, WORDS, reversed(b, x), zero, words));
}

// One lane rotated, and zeros in the others.
static Ref sha1_fifth_word(Builder *b, Ref x, uint32_t lane) {
    if (!NATIVE(SHA1RNDS4, WORDS) && !NATIVE(SHA1_ROUNDS, WORDS))
        return build_insert(b, build_const(b, WORDS, 0), rotated_left(b, word_of(b, x, lane), 30), lane);
    int32_t mask[] = {ZERO, ZERO, ZERO, ZERO};
    mask[lane] = (int32_t)lane;
    return build_shuffle(b, rotated_left(b, x, 30), NO_REF, mask, 4);
}

// For sha1su1 and sha1msg2. The last word needs the first.
static Ref sha1_schedule(Builder *b, const Node *node) {
    const bool is_x86 = node->op == OP_SHA1MSG2;
    const Op other = is_x86 ? OP_SHA1SU1 : OP_SHA1MSG2;
    const Ref x = node->args[0], y = node->args[1];
    if (has_native_op(b, other, WORDS)) {
        const Ref first = reversed(b, x);
        return reversed(b, build_binary(b, other, first, reversed(b, y)));
    }
    const Ref earlier = is_x86 ? PICK(y, NO_REF, ZERO, 0, 1, 2) : PICK(y, NO_REF, 1, 2, 3, ZERO);
    const Ref words = rotated_left(b, differ(b, x, earlier), 1);
    const Ref first = is_x86 ? PICK(words, NO_REF, 3, ZERO, ZERO, ZERO) : PICK(words, NO_REF, ZERO, ZERO, ZERO, 0);
    return differ(b, words, rotated_left(b, first, 1));
}

static void sha256_round(Builder *b, Ref *s, Ref addend) {
    Ref sum = add(b, s[7], addend);
    sum = add(b, sum, choice(b, s[4], s[5], s[6]));
    sum = add(b, sum, sigma_by_rotations(b, BIG_SIGMA_1, s[4]));
    const Ref fifth = add(b, s[3], sum);
    sum = add(b, sum, majority(b, s[0], s[1], s[2]));
    const Ref next[] = {
        add(b, sum, sigma_by_rotations(b, BIG_SIGMA_0, s[0])), s[0], s[1], s[2], fifth, s[4], s[5], s[6]};
    memcpy(s, next, sizeof next);
}

// sha256h and sha256h2 build the same nodes, which they then share.
static Ref sha256_in_scalars(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const uint8_t *layout = sha256_layout(op);
    Ref state[8], words[4];
    for (uint32_t i = 0; i < 8; i++) state[layout[i]] = word_of(b, node->args[i / 4], i % 4);
    for (uint32_t i = 0; i < sha256_round_count(op); i++) sha256_round(b, state, word_of(b, node->args[2], i));
    for (uint32_t i = 0; i < 4; i++) words[i] = state[layout[4 * sha256_updated_operand(op) + i]];
    return build_vector(b, WORDS, words);
}

// After four rounds, C D G H are what A B E F were after two.
static Ref sha256_rounds(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0], y = node->args[1], addends = node->args[2];
    if (NATIVE(SHA256H, WORDS)) {
        const Ref abcd = PICK(y, x, 3, 2, 7, 6), efgh = PICK(y, x, 1, 0, 5, 4);
        const Ref first = build_ternary(b, OP_SHA256H, abcd, efgh, addends);
        const Ref second = build_ternary(b, OP_SHA256H2, efgh, abcd, addends);
        return op == OP_SHA256RNDS4 ? PICK(first, second, 5, 4, 1, 0) : PICK(first, second, 7, 6, 3, 2);
    }
    if (op == OP_SHA256RNDS4 || !NATIVE(SHA256RNDS2, WORDS)) return sha256_in_scalars(b, node);
    const Ref abcd = op == OP_SHA256H ? x : y, efgh = op == OP_SHA256H ? y : x;
    const Ref abef = PICK(abcd, efgh, 5, 4, 1, 0);
    const Ref two = build_ternary(b, OP_SHA256RNDS2, PICK(abcd, efgh, 7, 6, 3, 2), abef, addends);
    const Ref four = build_ternary(b, OP_SHA256RNDS2, abef, two, PICK(addends, NO_REF, 2, 3, ANY, ANY));
    return op == OP_SHA256H ? PICK(four, two, 3, 2, 7, 6) : PICK(four, two, 1, 0, 5, 4);
}

// The upper two words need the lower two. The Sigma of zero is zero.
static Ref sha256_schedule(Builder *b, Ref x, Ref y) {
    if (NATIVE(SHA256SU1, WORDS))
        return build_ternary(b, OP_SHA256SU1, x, build_const(b, WORDS, 0), PICK(y, NO_REF, ZERO, ZERO, 2, 3));
    const Ref lower = add(b, x, sigma_of_lanes(b, SMALL_SIGMA_1, PICK(y, NO_REF, 2, 3, ZERO, ZERO)));
    return add(b, lower, sigma_of_lanes(b, SMALL_SIGMA_1, PICK(lower, NO_REF, ZERO, ZERO, 0, 1)));
}

// sha512h does the half of two rounds that follows from E F G, and sha512h2 that from A B C.
static Ref sha512_half_rounds(Builder *b, const Node *node) {
    Ref w[6], results[2];
    for (uint32_t i = 0; i < 6; i++) w[i] = word_of(b, node->args[i / 2], i % 2);
    const bool is_first = node->op == OP_SHA512H;
    Ref s[] = {is_first ? w[5] : w[4], is_first ? w[2] : w[5], is_first ? w[3] : w[2]};
    for (uint32_t lane = 2; lane-- > 0;) {
        const Ref sum = add(b, w[lane], (is_first ? choice : majority)(b, s[0], s[1], s[2]));
        results[lane] = add(b, sum, sigma_by_rotations(b, is_first ? BIG_SIGMA_1 : BIG_SIGMA_0, s[0]));
        const Ref next[] = {is_first ? add(b, results[lane], w[4]) : results[lane], s[0], s[1]};
        memcpy(s, next, sizeof next);
    }
    return build_vector(b, node->type, results);
}

Ref expand_sha(Builder *b, const Node *node) {
    const Ref x = node->args[0], y = node->args[1], z = node->args[2];
    switch (node->op) {
    case OP_SHA1_ROUNDS:
    case OP_SHA1RNDS4: return sha1_rounds(b, node);
    case OP_SHA1H: return sha1_fifth_word(b, x, 0);
    case OP_SHA1NEXTE: return add(b, y, sha1_fifth_word(b, x, 3));
    case OP_SHA1SU0: return differ(b, differ(b, x, PICK(x, y, 2, 3, 4, 5)), z);
    case OP_SHA1MSG1: return differ(b, x, PICK(y, x, 2, 3, 4, 5));
    case OP_SHA1SU1:
    case OP_SHA1MSG2: return sha1_schedule(b, node);
    case OP_SHA256H:
    case OP_SHA256H2:
    case OP_SHA256RNDS2:
    case OP_SHA256RNDS4: return sha256_rounds(b, node);
    case OP_SHA256SU0:
    case OP_SHA512SU0: return add(b, x, sigma_of_lanes(b, SMALL_SIGMA_0, PICK(x, y, 1, 2, 3, 4)));
    case OP_SHA256SU1: return build_binary(b, OP_SHA256MSG2, add(b, x, PICK(y, z, 1, 2, 3, 4)), z);
    case OP_SHA256MSG2: return sha256_schedule(b, x, y);
    case OP_SHA512H:
    case OP_SHA512H2: return sha512_half_rounds(b, node);
    case OP_SHA512SU1: return add(b, add(b, x, sigma_of_lanes(b, SMALL_SIGMA_1, y)), z);
    case OP_SHA_SIGMA: return expand_sigma(b, x, node->aux);
    default: return NO_REF;
    }
}
