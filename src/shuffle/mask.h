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
    for (uint32_t i##_left = (places), i = 0; i##_left && (i = trailing_zeros(i##_left), true);                        \
         i##_left &= i##_left - 1)

static inline uint8_t byte_label(uint32_t source, uint32_t byte) { return (uint8_t)(source * MASK_BYTES + byte); }
static inline uint32_t label_source(uint32_t label) { return label / MASK_BYTES; }
static inline uint32_t label_byte(uint32_t label) { return label % MASK_BYTES; }
static inline Places place_range(uint32_t first, uint32_t count) { return (Places)(low_mask(count) << first); }
static inline uint64_t in_each_byte(uint32_t byte) { return byte * UINT64_C(0x0101010101010101); }
static inline ByteMask mask_of_anything(void) { return (ByteMask){.words = {~0ULL, ~0ULL, ~0ULL, ~0ULL}}; }
static inline bool masks_equal(const ByteMask *x, const ByteMask *y) { return !memcmp(x, y, sizeof *x); }

// 0xFF in each byte of a mask's word that is not BYTE_ANY, or that names a source.
static inline uint64_t wanted_bytes(uint64_t word) { return ~(((word >> 7 & word) & in_each_byte(1)) * 0xFF); }
static inline uint64_t sourced_bytes(uint64_t word) { return (~word >> 7 & in_each_byte(1)) * 0xFF; }

void goal_init(Goal *goal, const ByteMask *mask);

// The widest lanes, in bytes, that the goal moves whole.
uint32_t goal_unit(const Goal *goal);

// The places whose label has any of these bits; and those where it differs from the place's number in any of them.
Places places_with_bits(const Goal *goal, uint32_t bits);
Places places_that_cross(const Goal *goal, uint32_t bits);

// The bytes that the goal takes from a source.
Places bytes_read(const Goal *goal, uint32_t source);

// Grows a set to whole lanes of `unit` bytes.
Places whole_lanes(Places places, uint32_t unit);

// The mask with `label` at these places.
ByteMask mask_filled(const ByteMask *mask, Places places, uint8_t label);

// Makes a mask that satisfies both, if there is one.
bool masks_merge(const ByteMask *x, const ByteMask *y, ByteMask *merged);

// The source that already satisfies the mask, or one of these.
enum { SATISFIED_BY_ZERO = MAX_SOURCES, SATISFIED_BY_ANYTHING, SATISFIED_BY_NOTHING };
uint32_t mask_satisfied_by(const ByteMask *mask);
