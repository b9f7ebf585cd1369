// Byte masks: what each byte of a register must hold, as a byte of one of a few sources, zero, or anything.
#pragma once

#include "base/bits.h"
#include "shuffle/width.h"

#include <string.h>

enum { MASK_WORDS = MASK_BYTES / 8 };

// A label below these is `source * MASK_BYTES + byte`.
enum { BYTE_ZERO = 0x80, BYTE_ANY = 0xFF };

typedef union {
    uint8_t bytes[MASK_BYTES];
    uint64_t words[MASK_WORDS];
} ByteMask;

// Each byte of the first source in its own place.
extern const ByteMask identity_mask;

#define ALL_PLACES (~(Places)0)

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
    uint32_t width;      // a power of two from 8 up: enough for the wanted places
    uint32_t read_width; // likewise for the bytes that it takes from its sources
} Goal;

#define FOR_EACH_PLACE(i, places)                                                                                      \
    for (Places i##_left = (places), i##_once = 1; i##_once; i##_once = 0)                                             \
        for (uint32_t i = 0; i##_left && (i = (uint32_t)__builtin_ctzll(i##_left), true); i##_left &= i##_left - 1)

static inline uint8_t byte_label(uint32_t source, uint32_t byte) { return (uint8_t)(source * MASK_BYTES + byte); }
static inline uint32_t label_source(uint32_t label) { return label / MASK_BYTES; }
static inline uint32_t label_byte(uint32_t label) { return label % MASK_BYTES; }
static inline Places place_range(uint32_t first, uint32_t count) {
    return (Places)((MASK_BYTES < 64 ? (UINT64_C(1) << count) - 1 : low_mask(count)) << first);
}
static inline uint64_t in_each_byte(uint32_t byte) { return byte * UINT64_C(0x0101010101010101); }

static inline ByteMask mask_of_anything(void) {
    ByteMask mask;
    for (uint32_t w = 0; w < MASK_WORDS; w++) mask.words[w] = UINT64_MAX;
    return mask;
}

static inline uint64_t as_little_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

// The first place of each lane of `unit` bytes.
static inline Places lane_starts(uint32_t unit) {
    static const Places starts[] = {
        ALL_PLACES, ALL_PLACES / 3, ALL_PLACES / 0xF, ALL_PLACES / 0xFF, ALL_PLACES / 0xFFFF, ALL_PLACES / 0xFFFFFFFF,
        1};
    return starts[__builtin_ctz(unit)];
}

// Grows a set to whole lanes of `unit` bytes. Adding ones carries any other place of a lane into its last.
static inline Places whole_lanes(Places places, uint32_t unit) {
    const Places lasts = lane_starts(unit) << (unit - 1), hit = (((places & ~lasts) + ~lasts) | places) & lasts;
    return hit | (hit - (hit >> (unit - 1)));
}

// Masks are worked on in parts, which are vectors on most hosts. A comparison of parts gives 0xFF or 0 in each byte.
enum { PART_BYTES = 16, MASK_PARTS = MASK_BYTES / PART_BYTES };
typedef uint8_t MaskPart __attribute__((vector_size(PART_BYTES)));
typedef uint64_t PartWords __attribute__((vector_size(PART_BYTES)));

// Two parts are unrolled. Four stay a loop, for size.
#ifdef WIDE_PLANNER
#define FOR_EACH_PART(p) for (uint32_t p = 0; p < MASK_PARTS; p++)
#else
#define FOR_EACH_PART(p) _Pragma("GCC unroll 2") for (uint32_t p = 0; p < MASK_PARTS; p++)
#endif

static inline MaskPart part_of(const ByteMask *mask, uint32_t part) {
    MaskPart bytes;
    memcpy(&bytes, mask->bytes + part * PART_BYTES, sizeof bytes);
    return bytes;
}

static inline void set_part(ByteMask *mask, uint32_t part, MaskPart bytes) {
    memcpy(mask->bytes + part * PART_BYTES, &bytes, sizeof bytes);
}

// The places whose byte has its top bit set.
static inline Places top_bits(MaskPart bytes) {
#ifdef __SSE2__
    typedef char Chars __attribute__((vector_size(PART_BYTES)));
    return (Places)__builtin_ia32_pmovmskb128((Chars)bytes);
#else
    const PartWords tops = (PartWords)(bytes & 0x80);
    const uint64_t gather = UINT64_C(0x0002040810204081);
    return (Places)(as_little_endian(tops[0]) * gather >> 56 | as_little_endian(tops[1]) * gather >> 56 << 8);
#endif
}

static inline Places places_of(MaskPart bytes, uint32_t part) { return top_bits(bytes) << part * PART_BYTES; }

// 0xFF at those of the places that are in this part.
static inline MaskPart spread_places(Places places, uint32_t part) {
    const MaskPart own_bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    places >>= part * PART_BYTES;
    const PartWords repeated = {in_each_byte((uint8_t)places), in_each_byte((uint8_t)(places >> 8))};
    return (MaskPart)(((MaskPart)repeated & own_bits) == own_bits);
}

// The places at which these bits of the mask have this value; and those at which they are the same in two masks.
static inline Places places_where(const ByteMask *mask, uint8_t bits, uint8_t value) {
    Places places = 0;
    FOR_EACH_PART(p) places |= places_of((MaskPart)((part_of(mask, p) & bits) == value), p);
    return places;
}

static inline Places places_alike(const ByteMask *x, const ByteMask *y, uint8_t bits) {
    Places places = 0;
    FOR_EACH_PART(p) places |= places_of((MaskPart)(((part_of(x, p) ^ part_of(y, p)) & bits) == 0), p);
    return places;
}

static inline Places places_labelled(const ByteMask *mask, uint8_t label) { return places_where(mask, 0xFF, label); }

static inline Places sourced_places(const ByteMask *mask) {
    Places others = 0;
    FOR_EACH_PART(p) others |= places_of(part_of(mask, p), p);
    return ~others;
}

static inline Places places_from(const ByteMask *mask, uint32_t source) {
    return places_where(mask, (uint8_t)-MASK_BYTES, byte_label(source, 0));
}

static inline bool masks_equal(const ByteMask *x, const ByteMask *y) {
    MaskPart same = ~(MaskPart){0};
    FOR_EACH_PART(p) same &= (MaskPart)(part_of(x, p) == part_of(y, p));
    return top_bits(same) == 0xFFFF;
}

static inline uint32_t mask_hash(const ByteMask *mask) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = 0;
    for (uint32_t w = 0; w < MASK_WORDS; w++) hash = ((hash ^ hash >> 32) + mask->words[w]) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

// The mask with `label` at these places.
static inline ByteMask mask_filled(const ByteMask *mask, Places places, uint8_t label) {
    ByteMask filled;
    FOR_EACH_PART(p) set_part(&filled, p, part_of(mask, p) ^ ((part_of(mask, p) ^ label) & spread_places(places, p)));
    return filled;
}

// Adds to the labels at these places, modulo 256.
static inline void mask_add(ByteMask *mask, Places places, uint8_t addend) {
    FOR_EACH_PART(p) set_part(mask, p, part_of(mask, p) + (spread_places(places, p) & addend));
}

// Replaces the labels at these places with those of `other`.
static inline void mask_take(ByteMask *mask, Places places, const ByteMask *other) {
    FOR_EACH_PART(p) {
        const MaskPart own = part_of(mask, p);
        set_part(mask, p, own ^ ((own ^ part_of(other, p)) & spread_places(places, p)));
    }
}

static inline MaskPart parts_agree(MaskPart x, MaskPart y) {
    return (MaskPart)((x == y) | (x == BYTE_ANY) | (y == BYTE_ANY));
}

// Makes a mask that satisfies both, if there is one.
static inline bool masks_merge(const ByteMask *x, const ByteMask *y, ByteMask *merged) {
    MaskPart agreed = ~(MaskPart){0};
    FOR_EACH_PART(p) agreed &= parts_agree(part_of(x, p), part_of(y, p));
    if (top_bits(agreed) != 0xFFFF) return false;
    FOR_EACH_PART(p) set_part(merged, p, part_of(x, p) & part_of(y, p));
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
    Places in_place = 0;
    FOR_EACH_PART(p) in_place |= places_of((MaskPart)((part_of(mask, p) ^ part_of(&identity_mask, p)) == bits), p);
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
    for (uint32_t k = 0; k < count; k++) {
        FOR_EACH_PART(p) set_part(&out->values[k], p, ~(MaskPart){0});
    }
    out->labels[BYTE_ZERO] = out->labels[BYTE_ANY] = 0;
    for (uint32_t start = 0; start < goal->width; start += 8)
        for (uint32_t i = 0; i < 8; i++) out->labels[pattern->bytes[start + i]] &= goal->mask.bytes[start + i];
}
