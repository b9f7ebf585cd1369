// Byte masks: what each byte of a register must hold, as a byte of one of four sources, zero, or anything.
#pragma once

#include "base/bits.h"

#include <string.h>

enum { MASK_BYTES = 32, MASK_WORDS = MASK_BYTES / 8, MAX_SOURCES = 4 };

// A label below these is `source * MASK_BYTES + byte`.
enum { BYTE_ZERO = 0x80, BYTE_ANY = 0xFF };

typedef union {
    uint8_t bytes[MASK_BYTES];
    uint64_t words[MASK_WORDS];
} ByteMask;

// Each byte of the first source in its own place.
extern const ByteMask identity_mask;

// A set of byte positions in a register.
typedef uint32_t Places;

// A mask, and the sets of places that the planner asks about.
typedef struct {
    ByteMask mask;
    Places wanted;   // all but BYTE_ANY
    Places zeros;    // BYTE_ZERO
    Places sourced;  // a byte of a source
    Places in_place; // the source's byte at this same place
    Places from[MAX_SOURCES];
    uint8_t sources[MAX_SOURCES]; // those in use
    uint32_t source_count;
    uint32_t travel;     // the bits in which some byte's number differs from that of its place
    uint32_t width;      // 8, 16 or 32: enough for the wanted places
    uint32_t read_width; // likewise for the bytes that it takes from its sources
} Goal;

#define FOR_EACH_PLACE(i, places)                                                                                      \
    for (uint32_t i##_left = (places), i = 0; i##_left && (i = (uint32_t)__builtin_ctz(i##_left), true);               \
         i##_left &= i##_left - 1)

static inline uint8_t byte_label(uint32_t source, uint32_t byte) { return (uint8_t)(source * MASK_BYTES + byte); }
static inline uint32_t label_source(uint32_t label) { return label / MASK_BYTES; }
static inline uint32_t label_byte(uint32_t label) { return label % MASK_BYTES; }
static inline Places place_range(uint32_t first, uint32_t count) {
    return (Places)(((UINT64_C(1) << count) - 1) << first);
}
static inline uint64_t in_each_byte(uint32_t byte) { return byte * UINT64_C(0x0101010101010101); }
static inline ByteMask mask_of_anything(void) { return (ByteMask){.words = {~0ULL, ~0ULL, ~0ULL, ~0ULL}}; }

static inline uint64_t as_little_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

// The first place of each lane of `unit` bytes.
static inline Places lane_starts(uint32_t unit) {
    static const Places starts[] = {0xFFFFFFFF, 0x55555555, 0x11111111, 0x01010101, 0x00010001, 1};
    return starts[__builtin_ctz(unit)];
}

// Grows a set to whole lanes of `unit` bytes. Adding ones carries any other place of a lane into its last.
static inline Places whole_lanes(Places places, uint32_t unit) {
    const Places lasts = lane_starts(unit) << (unit - 1), hit = (((places & ~lasts) + ~lasts) | places) & lasts;
    return hit | (hit - (hit >> (unit - 1)));
}

// Masks are worked on in halves, which are vectors on most hosts. A comparison of halves gives 0xFF or 0 in each byte.
enum { HALF_MASK_BYTES = MASK_BYTES / 2 };
typedef uint8_t HalfMask __attribute__((vector_size(HALF_MASK_BYTES)));
typedef uint64_t HalfMaskWords __attribute__((vector_size(HALF_MASK_BYTES)));

static inline HalfMask half_of(const ByteMask *mask, uint32_t half) {
    HalfMask bytes;
    memcpy(&bytes, mask->bytes + half * HALF_MASK_BYTES, sizeof bytes);
    return bytes;
}

static inline void set_halves(ByteMask *mask, HalfMask low, HalfMask high) {
    memcpy(mask->bytes, &low, sizeof low);
    memcpy(mask->bytes + HALF_MASK_BYTES, &high, sizeof high);
}

// The places whose byte has its top bit set.
static inline Places top_bits(HalfMask bytes) {
#ifdef __SSE2__
    typedef char Chars __attribute__((vector_size(HALF_MASK_BYTES)));
    return (Places)__builtin_ia32_pmovmskb128((Chars)bytes);
#else
    const HalfMaskWords tops = (HalfMaskWords)(bytes & 0x80);
    const uint64_t gather = UINT64_C(0x0002040810204081);
    return (Places)(as_little_endian(tops[0]) * gather >> 56 | as_little_endian(tops[1]) * gather >> 56 << 8);
#endif
}

static inline Places places_of(HalfMask low, HalfMask high) { return top_bits(low) | top_bits(high) << 16; }

// 0xFF at those of the places that are in this half.
static inline HalfMask spread_places(Places places, uint32_t half) {
    const HalfMask own_bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    places >>= half * HALF_MASK_BYTES;
    const HalfMaskWords repeated = {in_each_byte(places & 0xFF), in_each_byte(places >> 8 & 0xFF)};
    return (HalfMask)(((HalfMask)repeated & own_bits) == own_bits);
}

// The places at which these bits of the mask have this value; and those at which they are the same in two masks.
static inline Places places_where(const ByteMask *mask, uint8_t bits, uint8_t value) {
    return places_of((HalfMask)((half_of(mask, 0) & bits) == value), (HalfMask)((half_of(mask, 1) & bits) == value));
}

static inline Places places_alike(const ByteMask *x, const ByteMask *y, uint8_t bits) {
    return places_of((HalfMask)(((half_of(x, 0) ^ half_of(y, 0)) & bits) == 0),
                     (HalfMask)(((half_of(x, 1) ^ half_of(y, 1)) & bits) == 0));
}

static inline Places places_labelled(const ByteMask *mask, uint8_t label) { return places_where(mask, 0xFF, label); }
static inline Places sourced_places(const ByteMask *mask) { return ~places_of(half_of(mask, 0), half_of(mask, 1)); }

static inline Places places_from(const ByteMask *mask, uint32_t source) {
    return places_where(mask, (uint8_t)-MASK_BYTES, byte_label(source, 0));
}

static inline bool masks_equal(const ByteMask *x, const ByteMask *y) {
    return top_bits((HalfMask)((half_of(x, 0) == half_of(y, 0)) & (half_of(x, 1) == half_of(y, 1)))) == 0xFFFF;
}

static inline uint32_t mask_hash(const ByteMask *mask) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++) hash = ((hash ^ hash >> 32) + mask->words[w]) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

// The mask with `label` at these places.
static inline ByteMask mask_filled(const ByteMask *mask, Places places, uint8_t label) {
    const HalfMask low = half_of(mask, 0), high = half_of(mask, 1);
    ByteMask filled;
    set_halves(&filled, low ^ ((low ^ label) & spread_places(places, 0)),
               high ^ ((high ^ label) & spread_places(places, 1)));
    return filled;
}

// Adds to the labels at these places, modulo 256.
static inline void mask_add(ByteMask *mask, Places places, uint8_t addend) {
    set_halves(mask, half_of(mask, 0) + (spread_places(places, 0) & addend),
               half_of(mask, 1) + (spread_places(places, 1) & addend));
}

// Replaces the labels at these places with those of `other`.
static inline void mask_take(ByteMask *mask, Places places, const ByteMask *other) {
    const HalfMask low = half_of(mask, 0), high = half_of(mask, 1);
    set_halves(mask, low ^ ((low ^ half_of(other, 0)) & spread_places(places, 0)),
               high ^ ((high ^ half_of(other, 1)) & spread_places(places, 1)));
}

static inline HalfMask halves_agree(HalfMask x, HalfMask y) {
    return (HalfMask)((x == y) | (x == BYTE_ANY) | (y == BYTE_ANY));
}

// Makes a mask that satisfies both, if there is one.
static inline bool masks_merge(const ByteMask *x, const ByteMask *y, ByteMask *merged) {
    if (top_bits(halves_agree(half_of(x, 0), half_of(y, 0)) & halves_agree(half_of(x, 1), half_of(y, 1))) != 0xFFFF)
        return false;
    set_halves(merged, half_of(x, 0) & half_of(y, 0), half_of(x, 1) & half_of(y, 1));
    return true;
}

// The source that already satisfies the mask, or one of these.
enum { SATISFIED_BY_ZERO = MAX_SOURCES, SATISFIED_BY_ANYTHING, SATISFIED_BY_NOTHING };

static inline uint32_t mask_satisfied_by(const ByteMask *mask) {
    const Places sourced = sourced_places(mask);
    if (!sourced) return places_labelled(mask, BYTE_ZERO) ? SATISFIED_BY_ZERO : SATISFIED_BY_ANYTHING;
    const uint32_t first = trailing_zeros(sourced), source_label = mask->bytes[first] ^ first;
    if (label_byte(source_label)) return SATISFIED_BY_NOTHING;
    const uint8_t bits = (uint8_t)source_label;
    const Places in_place = places_of((HalfMask)((half_of(mask, 0) ^ half_of(&identity_mask, 0)) == bits),
                                      (HalfMask)((half_of(mask, 1) ^ half_of(&identity_mask, 1)) == bits));
    return ~(in_place | places_labelled(mask, BYTE_ANY)) ? SATISFIED_BY_NOTHING : label_source(source_label);
}

void goal_init(Goal *goal, const ByteMask *mask);

// The widest lanes, in bytes, that the goal moves whole; and the narrowest lanes that can all be the same.
uint32_t goal_unit(const Goal *goal);
uint32_t goal_period(const Goal *goal);

// The places whose label has any of these bits; and those where it differs from the place's number in any of them.
static inline Places places_with_bits(const Goal *goal, uint32_t bits) {
    return goal->sourced & ~places_where(&goal->mask, (uint8_t)bits, 0);
}

static inline Places places_that_cross(const Goal *goal, uint32_t bits) {
    return goal->sourced & ~places_alike(&goal->mask, &identity_mask, (uint8_t)bits);
}

// The bytes that the goal takes from a source.
Places bytes_read(const Goal *goal, uint32_t source);

// Whether some pair of places that starts at an even one takes two different bytes of the sources.
bool has_two_bytes_in_a_word(const Goal *goal);

// Values that are indexed by label. BYTE_ZERO and BYTE_ANY fall past those that are used, so they need no test.
typedef union {
    ByteMask values[256 / MASK_BYTES];
    uint8_t labels[256];
} Scattered;

// What the first `count` values must hold for `pattern`, with them as its sources, to give the goal.
// Places that the pattern fills from one byte must not want different things.
static inline void scatter_goal(const Goal *goal, const ByteMask *pattern, uint32_t count, Scattered *out) {
    for (uint32_t k = 0; k < count; k++) out->values[k] = mask_of_anything();
    out->labels[BYTE_ZERO] = out->labels[BYTE_ANY] = 0;
    for (uint32_t start = 0; start < goal->width; start += 8)
        for (uint32_t i = 0; i < 8; i++) out->labels[pattern->bytes[start + i]] &= goal->mask.bytes[start + i];
}
