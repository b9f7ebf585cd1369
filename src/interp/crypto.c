// The meanings of the operations in ops/crypto.def.
#include "ir/crypto.h"
#include "interp/lanes.h"

enum { STATE_BYTES = 16 };

static uint8_t gf_inverse(uint8_t x) { return gf_power(x, 254); }

static uint8_t substituted(uint8_t x, bool is_inverse) {
    if (is_inverse) return gf_inverse(sum_of_rotations(x ^ AES_SBOX_ADDEND, AES_INVERSE_SBOX_ROTATIONS));
    return sum_of_rotations(gf_inverse(x), AES_SBOX_ROTATIONS) ^ AES_SBOX_ADDEND;
}

static uint8_t mixed(const uint8_t *state, uint32_t byte, bool is_inverse) {
    static const uint8_t factors[2][4] = {{2, 3, 1, 1}, {14, 11, 13, 9}};
    uint8_t sum = 0;
    for (uint32_t i = 0; i < 4; i++) sum ^= gf_product(state[(byte & ~3U) + (byte + i) % 4], factors[is_inverse][i]);
    return sum;
}

static void aes_step(const Evaluation *e, uint32_t first) {
    const Op op = (Op)e->node->op;
    const bool is_round = op_operand_count(op) == 2, mixes = op != OP_AES_ENC_LAST && op != OP_AES_DEC_LAST;
    const bool is_inverse = op == OP_AES_DEC || op == OP_AES_DEC_LAST || op == OP_AES_UNMIX;
    const uint32_t flip = e->node->aux == AES_REVERSED ? STATE_BYTES - 1 : 0;
    uint8_t state[STATE_BYTES];
    for (uint32_t i = 0; i < STATE_BYTES; i++) {
        state[i] = value_byte(e->operands[0], first + ((is_round ? aes_shifted_from(i, is_inverse) : i) ^ flip));
        if (is_round) state[i] = substituted(state[i], is_inverse);
    }
    for (uint32_t i = 0; i < STATE_BYTES; i++) {
        const uint32_t lane = first + (i ^ flip), key = is_round ? value_byte(e->operands[1], lane) : 0U;
        set_lane(e, lane, (mixes ? mixed(state, i, is_inverse) : state[i]) ^ key);
    }
}

static uint32_t field_byte(const Evaluation *e, uint32_t lane) {
    const Value *in = e->operands;
    uint8_t x = value_byte(in[0], lane);
    switch (e->node->op) {
    case OP_AES_SBOX: return substituted(x, false);
    case OP_AES_KEYGEN:
        x = substituted(value_byte(in[0], (lane & ~7U) + 4 + (lane + (lane >> 2 & 1)) % 4), false);
        return lane % 8 == 4 ? x ^ e->node->aux : x;
    case OP_GF_MUL: return gf_product(x, value_byte(in[1], lane));
    case OP_GF_AFFINE_INVERSE: x = gf_inverse(x); break;
    default: break;
    }
    uint32_t bits = 0;
    for (uint32_t i = 0; i < 8; i++) bits |= (count_ones(x & value_byte(in[1], (lane | 7) - i)) & 1U) << i;
    return bits ^ e->node->aux;
}

static uint64_t rotated_right(uint64_t x, uint32_t count, uint32_t bits) {
    x &= low_mask(bits);
    return (x >> count | x << (bits - count)) & low_mask(bits);
}

static uint64_t rotated_left(uint64_t word, uint32_t count) { return rotated_right(word, 32 - count, 32); }

static uint64_t sigma(Sigma which, uint64_t x, uint32_t bits) {
    const uint8_t *counts = sigma_counts(which, bits);
    const uint64_t last = which >= BIG_SIGMA_0 ? rotated_right(x, counts[2], bits) : (x & low_mask(bits)) >> counts[2];
    return rotated_right(x, counts[0], bits) ^ rotated_right(x, counts[1], bits) ^ last;
}

static uint64_t choice(uint64_t x, uint64_t y, uint64_t z) { return (x & y) ^ (~x & z); }
static uint64_t majority(uint64_t x, uint64_t y, uint64_t z) { return (x & y) ^ (x & z) ^ (y & z); }

// `s` is A to E.
static void sha1_round(uint64_t *s, uint32_t stage, uint64_t addend) {
    const uint64_t mix = stage & 1 ? s[1] ^ s[2] ^ s[3] : (stage == SHA1_CHOICE ? choice : majority)(s[1], s[2], s[3]);
    const uint64_t next[] = {rotated_left(s[0], 5) + mix + s[4] + addend, s[0], rotated_left(s[1], 30), s[2], s[3]};
    memcpy(s, next, sizeof next);
}

static void sha1_rounds(const Evaluation *e, const uint64_t *x, const uint64_t *y, const uint64_t *z) {
    const bool is_x86 = e->node->op == OP_SHA1RNDS4;
    const uint32_t flip = is_x86 ? 3 : 0, stage = e->node->aux;
    uint64_t state[] = {x[flip], x[1 ^ flip], x[2 ^ flip], x[3 ^ flip], is_x86 ? 0 : y[0]};
    for (uint32_t i = 0; i < 4; i++) sha1_round(state, stage, is_x86 ? y[3 - i] + sha1_addend(stage) : z[i]);
    for (uint32_t i = 0; i < 4; i++) set_lane(e, i ^ flip, state[i]);
}

// `s` is A to H.
static void sha256_round(uint64_t *s, uint64_t addend) {
    const uint64_t sum = s[7] + sigma(BIG_SIGMA_1, s[4], 32) + choice(s[4], s[5], s[6]) + addend;
    const uint64_t first = sum + sigma(BIG_SIGMA_0, s[0], 32) + majority(s[0], s[1], s[2]);
    const uint64_t next[] = {first, s[0], s[1], s[2], s[3] + sum, s[4], s[5], s[6]};
    memcpy(s, next, sizeof next);
}

static void sha256_rounds(const Evaluation *e, const uint64_t *x, const uint64_t *y, const uint64_t *z) {
    const Op op = (Op)e->node->op;
    const uint8_t *layout = sha256_layout(op);
    uint64_t state[8];
    for (uint32_t i = 0; i < 8; i++) state[layout[i]] = i < 4 ? x[i] : y[i - 4];
    for (uint32_t i = 0; i < sha256_round_count(op); i++) sha256_round(state, z[i]);
    for (uint32_t i = 0; i < 4; i++) set_lane(e, i, state[layout[4 * sha256_updated_operand(op) + i]]);
}

static void sha512_half_rounds(const Evaluation *e, const uint64_t *x, const uint64_t *y, const uint64_t *z) {
    uint64_t *r = e->result;
    if (e->node->op == OP_SHA512H) {
        r[1] = x[1] + sigma(BIG_SIGMA_1, z[1], 64) + choice(z[1], y[0], y[1]);
        r[0] = x[0] + sigma(BIG_SIGMA_1, r[1] + z[0], 64) + choice(r[1] + z[0], z[1], y[0]);
    } else {
        r[1] = x[1] + sigma(BIG_SIGMA_0, z[0], 64) + majority(z[0], z[1], y[0]);
        r[0] = x[0] + sigma(BIG_SIGMA_0, r[1], 64) + majority(r[1], z[0], z[1]);
    }
}

// A lane may need those below it.
static uint64_t sha_word(const Evaluation *e, uint32_t i, const uint64_t *x, const uint64_t *y, const uint64_t *z) {
    const uint32_t bits = lane_bits(e->node->type), last = lane_count(e->node->type) - 1;
    const uint64_t *done = e->result;
    switch (e->node->op) {
    case OP_SHA1H: return i ? 0 : rotated_left(x[0], 30);
    case OP_SHA1SU0: return x[i] ^ (i < 2 ? x[i + 2] : y[i - 2]) ^ z[i];
    case OP_SHA1SU1: return rotated_left(x[i] ^ (i < 3 ? y[i + 1] : done[0]), 1);
    case OP_SHA1NEXTE: return y[i] + (i == 3 ? rotated_left(x[3], 30) : 0);
    case OP_SHA1MSG1: return x[i] ^ (i < 2 ? y[i + 2] : x[i - 2]);
    case OP_SHA1MSG2: return rotated_left(x[i] ^ (i ? y[i - 1] : rotated_left(x[3] ^ y[2], 1)), 1);
    case OP_SHA256SU0:
    case OP_SHA512SU0: return x[i] + sigma(SMALL_SIGMA_0, i < last ? x[i + 1] : y[0], bits);
    case OP_SHA256SU1:
        return x[i] + (i < 3 ? y[i + 1] : z[0]) + sigma(SMALL_SIGMA_1, i < 2 ? z[i + 2] : done[i - 2], 32);
    case OP_SHA256MSG2: return x[i] + sigma(SMALL_SIGMA_1, i < 2 ? y[i + 2] : done[i - 2], 32);
    case OP_SHA512SU1: return x[i] + sigma(SMALL_SIGMA_1, y[i], 64) + z[i];
    default: return sigma(sigma_of_lane(e->node->aux, i, bits), x[i], bits);
    }
}

static void sha_step(const Evaluation *e) {
    const uint32_t count = op_operand_count((Op)e->node->op);
    const uint64_t *x = e->operands[0].words, *y = e->operands[count > 1].words, *z = e->operands[count - 1].words;
    switch (e->node->op) {
    case OP_SHA1_ROUNDS:
    case OP_SHA1RNDS4: sha1_rounds(e, x, y, z); break;
    case OP_SHA256H:
    case OP_SHA256H2:
    case OP_SHA256RNDS2:
    case OP_SHA256RNDS4: sha256_rounds(e, x, y, z); break;
    case OP_SHA512H:
    case OP_SHA512H2: sha512_half_rounds(e, x, y, z); break;
    default:
        for (uint32_t i = 0; i < lane_count(e->node->type); i++) set_lane(e, i, sha_word(e, i, x, y, z));
    }
}

bool evaluate_crypto(const Evaluation *e) {
    const Op op = (Op)e->node->op;
    const uint32_t lanes = lane_count(e->node->type);
    if (op < OP_AES_ENC || op > OP_SHA_SIGMA) return false;
    if (op >= OP_SHA1_ROUNDS)
        sha_step(e);
    else if (op >= OP_AES_SBOX)
        for (uint32_t lane = 0; lane < lanes; lane++) set_lane(e, lane, field_byte(e, lane));
    else
        for (uint32_t first = 0; first < lanes; first += STATE_BYTES) aes_step(e, first);
    return true;
}
