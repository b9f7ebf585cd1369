// The algebra of byte masks, eight bytes at a time where it can be.
#include "shuffle/mask.h"

const ByteMask identity_mask = {{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};

static uint64_t as_little_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

// Bit 7 of each byte of word number `index`.
static Places top_bits(uint64_t word, uint32_t index) {
    return (Places)((as_little_endian(word) & in_each_byte(0x80)) * UINT64_C(0x0002040810204081) >> 56) << 8 * index;
}

static Places nonzero_bytes(uint64_t word, uint32_t bits, uint32_t index) {
    return top_bits((word & in_each_byte(bits)) + in_each_byte(0x7F), index);
}

void goal_init(Goal *goal, const ByteMask *mask) {
    Places special = ~0U, bit6 = ~0U, bit5 = 0, moved = 0;
    uint64_t labels = 0, travel = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++) {
        const uint64_t word = mask->words[w];
        if (word == UINT64_MAX) continue;
        special ^= top_bits(~word, w);
        bit6 ^= top_bits(~word << 1, w);
        bit5 |= top_bits(word << 2, w);
        moved |= nonzero_bytes(word ^ identity_mask.words[w], MASK_BYTES - 1, w);
        labels |= word & sourced_bytes(word);
        travel |= (word ^ identity_mask.words[w]) & sourced_bytes(word);
    }
    for (uint32_t shift = 32; shift >= 8; shift /= 2) travel |= travel >> shift;
    const Places sourced = ~special, zeros = special & ~bit6, wanted = sourced | zeros;
    *goal = (Goal){*mask,
                   wanted,
                   zeros,
                   sourced,
                   sourced & ~moved,
                   {sourced & ~bit6 & ~bit5, sourced & ~bit6 & bit5, sourced & bit6 & ~bit5, sourced & bit6 & bit5},
                   .travel = travel & (MASK_BYTES - 1),
                   .width = wanted >> 16 ? 32 : 8U << (wanted >> 8 != 0),
                   .read_width = labels & in_each_byte(16) ? 32 : 8U << ((labels & in_each_byte(8)) != 0)};
    for (uint32_t source = 0; source < MAX_SOURCES; source++)
        if (goal->from[source]) goal->sources[goal->source_count++] = (uint8_t)source;
}

static bool words_conflict(uint64_t x, uint64_t y) { return (x ^ y) & wanted_bytes(x) & wanted_bytes(y); }

// The bytes of a lane that moves whole all differ from their places' numbers in the same bits.
uint32_t goal_unit(const Goal *goal) {
    static const uint64_t lower[] = {0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};
    uint32_t unit = UINT32_C(1) << trailing_zeros(goal->travel | MASK_BYTES);
    uint64_t merged[MASK_WORDS];
    for (uint32_t w = 0; w < MASK_WORDS; w++) {
        uint64_t word = goal->mask.words[w];
        word ^= identity_mask.words[w] & sourced_bytes(word);
        for (uint32_t level = 0, size = 1; size < min_u32(unit, 8) && word != UINT64_MAX; level++, size *= 2) {
            const uint64_t swapped = (word & lower[level]) << 8 * size | (word >> 8 * size & lower[level]);
            if (words_conflict(word, swapped)) unit = size;
            word &= swapped;
        }
        merged[w] = word;
    }
    if (unit <= 8) return unit;
    if (words_conflict(merged[0], merged[1]) || words_conflict(merged[2], merged[3])) return 8;
    return words_conflict(merged[0] & merged[1], merged[2] & merged[3]) ? 16 : unit;
}

Places places_with_bits(const Goal *goal, uint32_t bits) {
    Places places = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++) places |= nonzero_bytes(goal->mask.words[w], bits, w);
    return places & goal->sourced;
}

Places places_that_cross(const Goal *goal, uint32_t bits) {
    Places places = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++)
        places |= nonzero_bytes(goal->mask.words[w] ^ identity_mask.words[w], bits, w);
    return places & goal->sourced;
}

Places bytes_read(const Goal *goal, uint32_t source) {
    Places read = 0;
    FOR_EACH_PLACE(i, goal->from[source]) read |= 1U << label_byte(goal->mask.bytes[i]);
    return read;
}

Places whole_lanes(Places places, uint32_t unit) {
    static const Places lower[] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};
    for (uint32_t level = 0, size = 1; size < unit; level++, size *= 2)
        places |= (places & lower[level]) << size | (places >> size & lower[level]);
    return places;
}

ByteMask mask_filled(const ByteMask *mask, Places places, uint8_t label) {
    ByteMask filled;
    for (uint32_t w = 0; w < MASK_WORDS; w++) {
        const uint64_t own_bits = in_each_byte(places >> 8 * w & 0xFF) & UINT64_C(0x8040201008040201);
        const uint64_t chosen = as_little_endian(((own_bits + in_each_byte(0x7F)) >> 7 & in_each_byte(1)) * 0xFF);
        filled.words[w] = (mask->words[w] & ~chosen) | (in_each_byte(label) & chosen);
    }
    return filled;
}

bool masks_merge(const ByteMask *x, const ByteMask *y, ByteMask *merged) {
    for (uint32_t w = 0; w < MASK_WORDS; w++) {
        if (words_conflict(x->words[w], y->words[w])) return false;
        merged->words[w] = x->words[w] & y->words[w];
    }
    return true;
}

uint32_t mask_satisfied_by(const ByteMask *mask) {
    uint64_t common = UINT64_MAX, differences = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++) common &= mask->words[w];
    if (common == UINT64_MAX) return SATISFIED_BY_ANYTHING;
    if (!sourced_bytes(common)) return SATISFIED_BY_ZERO;
    const uint32_t source = label_source(common >> trailing_zeros(sourced_bytes(common)) & 0xFF);
    for (uint32_t w = 0; w < MASK_WORDS; w++)
        differences |= (mask->words[w] ^ identity_mask.words[w] ^ in_each_byte(byte_label(source, 0))) &
                       wanted_bytes(mask->words[w]);
    return differences ? SATISFIED_BY_NOTHING : source;
}
