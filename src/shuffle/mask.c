// What can be told of a byte mask, many bytes at a time where it can be.
#include "shuffle/mask.h"

#define EIGHT_FROM(n) n, (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

const ByteMask identity_mask = {{
    EIGHT_FROM(0),
    EIGHT_FROM(8),
    EIGHT_FROM(16),
    EIGHT_FROM(24),
#ifdef WIDE_PLANNER
    EIGHT_FROM(32),
    EIGHT_FROM(40),
    EIGHT_FROM(48),
    EIGHT_FROM(56),
#endif
}};

// 0xFF in each byte of a mask's word that is not BYTE_ANY, or that names a source.
static uint64_t wanted_bytes(uint64_t word) { return ~(((word >> 7 & word) & in_each_byte(1)) * 0xFF); }
static uint64_t sourced_bytes(uint64_t word) { return (~word >> 7 & in_each_byte(1)) * 0xFF; }

static uint32_t all_bytes_ored(MaskPart bytes) {
    uint64_t word = ((PartWords)bytes)[0] | ((PartWords)bytes)[1];
    for (uint32_t shift = 32; shift >= 8; shift /= 2) word |= word >> shift;
    return word & 0xFF;
}

// Brings one bit of each byte to its top.
static MaskPart raise_bit(MaskPart bytes, uint32_t bit) { return (MaskPart)((PartWords)bytes << (7 - bit)); }

void goal_init(Goal *goal, const ByteMask *mask) {
    MaskPart travel = {0}, labels = {0};
    Places others = 0, bit6 = 0, bit5 = 0, unmoved = 0;
    FOR_EACH_PART(p) {
        const MaskPart bytes = part_of(mask, p), is_sourced = (MaskPart)(bytes < BYTE_ZERO);
        const MaskPart moved = (bytes ^ part_of(&identity_mask, p)) & is_sourced & (MASK_BYTES - 1);
        travel |= moved;
        labels |= bytes & is_sourced;
        others |= places_of(bytes, p);
        bit6 |= places_of(raise_bit(bytes, 6), p);
        bit5 |= places_of(raise_bit(bytes, 5), p);
        unmoved |= places_of((MaskPart)(moved == 0), p);
        set_part(&goal->mask, p, bytes);
    }
    const Places sourced = ~others, wanted = sourced | ~bit6;
    goal->wanted = wanted;
    goal->zeros = wanted & ~sourced;
    goal->sourced = sourced;
    goal->in_place = sourced & unmoved;
    goal->travel = all_bytes_ored(travel);
    goal->width = wanted >> 16 ? 32 : 8U << (wanted >> 8 != 0);
    goal->read_width = top_bits(raise_bit(labels, 4)) ? 32 : 8U << (top_bits(raise_bit(labels, 3)) != 0);
#ifdef WIDE_PLANNER
    if (wanted >> 32) goal->width = 64;
    if (sourced & bit5) goal->read_width = 64;
    const Places from[] = {sourced & ~bit6, sourced & bit6};
#else
    const Places from[] = {sourced & ~bit6 & ~bit5, sourced & ~bit6 & bit5, sourced & bit6 & ~bit5,
                           sourced & bit6 & bit5};
#endif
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
    for (uint32_t step = 1; 8 * step < unit; step *= 2) {
        for (uint32_t w = 0; w + step < MASK_WORDS; w += 2 * step) {
            if (words_conflict(merged[w], merged[w + step])) return 8 * step;
            merged[w] &= merged[w + step];
        }
    }
    return unit;
}

uint32_t goal_period(const Goal *goal) {
    ByteMask folded = goal->mask;
    for (uint32_t half = MASK_WORDS / 2; half > 0; half /= 2) {
        for (uint32_t w = 0; w < half; w++) {
            if (words_conflict(folded.words[w], folded.words[w + half])) return 16 * half;
            folded.words[w] &= folded.words[w + half];
        }
    }
    uint64_t merged = folded.words[0];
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
    FOR_EACH_PLACE(i, goal->from[source]) read |= (Places)1 << label_byte(goal->mask.bytes[i]);
    return read;
}

bool has_two_bytes_in_a_word(const Goal *goal) {
    FOR_EACH_PLACE(i, goal->sourced & goal->sourced >> 1 & lane_starts(2)) {
        if (goal->mask.bytes[i] != goal->mask.bytes[i + 1]) return true;
    }
    return false;
}
