// What can be told of a byte mask, many bytes at a time where it can be.
#include "shuffle/mask.h"

const ByteMask identity_mask = {{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};

// 0xFF in each byte of a mask's word that is not BYTE_ANY, or that names a source.
static uint64_t wanted_bytes(uint64_t word) { return ~(((word >> 7 & word) & in_each_byte(1)) * 0xFF); }
static uint64_t sourced_bytes(uint64_t word) { return (~word >> 7 & in_each_byte(1)) * 0xFF; }

static uint32_t all_bytes_ored(HalfMask bytes) {
    uint64_t word = ((HalfMaskWords)bytes)[0] | ((HalfMaskWords)bytes)[1];
    for (uint32_t shift = 32; shift >= 8; shift /= 2) word |= word >> shift;
    return word & 0xFF;
}

// Brings one bit of each byte to its top.
static HalfMask raise_bit(HalfMask bytes, uint32_t bit) { return (HalfMask)((HalfMaskWords)bytes << (7 - bit)); }

void goal_init(Goal *goal, const ByteMask *mask) {
    const HalfMask low = half_of(mask, 0), high = half_of(mask, 1);
    const HalfMask low_sourced = (HalfMask)(low < BYTE_ZERO), high_sourced = (HalfMask)(high < BYTE_ZERO);
    const HalfMask low_travel = (low ^ half_of(&identity_mask, 0)) & low_sourced & (MASK_BYTES - 1);
    const HalfMask high_travel = (high ^ half_of(&identity_mask, 1)) & high_sourced & (MASK_BYTES - 1);
    const HalfMask labels = (low & low_sourced) | (high & high_sourced);
    const Places sourced = ~places_of(low, high), bit6 = places_of(raise_bit(low, 6), raise_bit(high, 6));
    const Places bit5 = places_of(raise_bit(low, 5), raise_bit(high, 5)), wanted = sourced | ~bit6;
    const Places from[] = {sourced & ~bit6 & ~bit5, sourced & ~bit6 & bit5, sourced & bit6 & ~bit5,
                           sourced & bit6 & bit5};
    set_halves(&goal->mask, low, high);
    goal->wanted = wanted;
    goal->zeros = wanted & ~sourced;
    goal->sourced = sourced;
    goal->in_place = sourced & places_of((HalfMask)(low_travel == 0), (HalfMask)(high_travel == 0));
    goal->travel = all_bytes_ored(low_travel | high_travel);
    goal->width = wanted >> 16 ? 32 : 8U << (wanted >> 8 != 0);
    goal->read_width = top_bits(raise_bit(labels, 4)) ? 32 : 8U << (top_bits(raise_bit(labels, 3)) != 0);
    uint32_t count = 0;
    for (uint32_t source = 0; source < MAX_SOURCES; source++) {
        goal->from[source] = from[source];
        if (from[source]) goal->sources[count++] = (uint8_t)source;
    }
    goal->source_count = count;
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

uint32_t goal_period(const Goal *goal) {
    const uint64_t *words = goal->mask.words;
    if (words_conflict(words[0], words[2]) || words_conflict(words[1], words[3])) return MASK_BYTES;
    if (words_conflict(words[0] & words[2], words[1] & words[3])) return MASK_BYTES / 2;
    uint64_t merged = words[0] & words[1] & words[2] & words[3];
    uint32_t period = 8;
    for (; period > 1; period /= 2) {
        const uint64_t rotated = merged << 4 * period | merged >> (64 - 4 * period);
        if (words_conflict(merged, rotated)) break;
        merged &= rotated;
    }
    return period;
}

Places bytes_read(const Goal *goal, uint32_t source) {
    Places read = 0;
    FOR_EACH_PLACE(i, goal->from[source]) read |= 1U << label_byte(goal->mask.bytes[i]);
    return read;
}

bool has_two_bytes_in_a_word(const Goal *goal) {
    FOR_EACH_PLACE(i, goal->sourced & goal->sourced >> 1 & lane_starts(2)) {
        if (goal->mask.bytes[i] != goal->mask.bytes[i + 1]) return true;
    }
    return false;
}
