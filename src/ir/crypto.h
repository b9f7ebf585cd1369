// What the meanings of ops/crypto.def and their expansions share: the constants of FIPS 197 and FIPS 180.
#pragma once

#include "ir/op.h"

enum { AES_REVERSED = 1 };

enum {
    GF_POLYNOMIAL = 0x1B, // less x^8
    AES_SBOX_ADDEND = 0x63,
};

static inline uint8_t gf_product(uint32_t x, uint32_t y) {
    uint8_t product = 0;
    for (; y; y >>= 1, x = x << 1 ^ (x & 0x80 ? GF_POLYNOMIAL : 0)) product ^= (uint8_t)(y & 1 ? x : 0);
    return product;
}

static inline uint8_t gf_power(uint8_t x, uint32_t exponent) {
    uint8_t power = 1;
    for (; exponent; exponent >>= 1, x = gf_product(x, x))
        if (exponent & 1) power = gf_product(power, x);
    return power;
}

// The linear part of SubBytes and its inverse, each a sum of the byte's rotations to the left, by the bits that are
// set.
enum { AES_SBOX_ROTATIONS = 0x1F, AES_INVERSE_SBOX_ROTATIONS = 0x4A };

static inline uint8_t sum_of_rotations(uint32_t byte, uint32_t rotations) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 8; i++) sum ^= rotations >> i & 1 ? byte << i : 0;
    return (uint8_t)(sum ^ sum >> 8);
}

// Where ShiftRows, or its inverse, takes a byte of the state from.
static inline uint32_t aes_shifted_from(uint32_t byte, bool is_inverse) { return byte * (is_inverse ? 13U : 5U) % 16; }

// Each is 20 rounds.
typedef enum { SHA1_CHOICE, SHA1_PARITY, SHA1_MAJORITY, SHA1_LAST_PARITY } Sha1Stage;

static inline uint32_t sha1_addend(uint32_t stage) {
    static const uint32_t addends[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
    return addends[stage];
}

// For the operations that do rounds of SHA-256: which of A to H is in each lane of the first operand, and of the
// second.
static inline const uint8_t *sha256_layout(Op op) {
    static const uint8_t layouts[][8] = {{0, 1, 2, 3, 4, 5, 6, 7}, {4, 5, 6, 7, 0, 1, 2, 3}, {7, 6, 3, 2, 5, 4, 1, 0}};
    return layouts[op == OP_SHA256H ? 0 : op == OP_SHA256H2 ? 1 : 2];
}

static inline uint32_t sha256_round_count(Op op) { return op == OP_SHA256RNDS2 ? 2 : 4; }

// The operand whose words the result has, as they are after the rounds.
static inline uint32_t sha256_updated_operand(Op op) { return op == OP_SHA256RNDS2 || op == OP_SHA256RNDS4; }

// Each is the xor of three rotations to the right, of which the small ones' last is a shift.
typedef enum { SMALL_SIGMA_0, SMALL_SIGMA_1, BIG_SIGMA_0, BIG_SIGMA_1 } Sigma;

static inline const uint8_t *sigma_counts(Sigma sigma, uint32_t bits) {
    static const uint8_t counts[2][4][3] = {{{7, 18, 3}, {17, 19, 10}, {2, 13, 22}, {6, 11, 25}},
                                            {{1, 8, 7}, {19, 61, 6}, {28, 34, 39}, {14, 18, 41}}};
    return counts[bits == 64][sigma];
}

// The aux of sha_sigma has bit 4 for the big ones, and a bit for each word: that of a lane's top word is the index.
static inline Sigma sigma_of_lane(uint32_t aux, uint32_t lane, uint32_t bits) {
    return (Sigma)((aux >> 4 & 1) * BIG_SIGMA_0 + (aux >> ((lane + 1) * bits / 32 - 1) & 1));
}

static inline uint32_t sigma_in_all_lanes(Sigma sigma) { return (sigma >= BIG_SIGMA_0 ? 16U : 0U) | (sigma & 1) * 15; }
