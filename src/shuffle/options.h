// The listed moves of a target, with every parameter spelt out, and indexed by what they do to each place.
// tools/movegen makes these tables at build time. They hold for any CPU: a planner masks out what its own lacks.
// The larger ones for 64 bytes are instead made when first needed, to keep the library small.
#pragma once

#include "shuffle/moves.h"

// What an option does to bytes. Only a splat may bring a byte to more than one place.
typedef struct {
    ByteMask pattern;
    Places from_b, zeros;
    Places keeps[2]; // the bytes of each operand that reach the result
} Effect;

// All targets' built tables share these.
extern const Effect move_effects[];

// A listed move at one width, with one parameter.
typedef struct {
    uint16_t effect; // in move_effects
    uint8_t row, width, parameter;
    uint8_t granule;      // the widest lanes that it moves whole
    uint8_t repeated_row; // the first row with this effect at this width
} Option;

// A bit for each option of a group.
typedef uint64_t OptionSet;
enum { GROUP_SIZE = 64, INDEXED_PLACES = 16, COARSE_LEVELS = 3 };

// Options of one width, in the order of their rows.
typedef struct {
    // By a place modulo 16: those that bring there a byte whose number has this value in bits 0-1, and in bits 2-3.
    OptionSet by_low_bits[INDEXED_PLACES][4], by_high_bits[INDEXED_PLACES][4];
    OptionSet from_b[MASK_BYTES], zeros[MASK_BYTES]; // by place
    OptionSet coarse[COARSE_LEVELS];                 // those with a granule of at least 1, 2 and 4 bytes
    OptionSet splats;
    uint8_t number, width, count;
    Option options[GROUP_SIZE];
} OptionGroup;

// Registers have 8, 16, 32 or 64 bytes.
enum { WIDTH_COUNT = MASK_BYTES / 32 + 2 };
static inline uint32_t width_index(uint32_t width) {
    return MASK_BYTES > NARROW_SHUFFLE && width == WIDE_SHUFFLE ? 3 : width / 16;
}

struct OptionTable {
    const OptionGroup *groups;
    const Effect *effects;
    uint8_t first_group[WIDTH_COUNT + 1]; // by width_index(), and then the end
};

enum { MAX_EFFECTS = 1024, EFFECT_SLOTS = 2 * MAX_EFFECTS, MAX_GROUPS = 16 };

// Distinct effects. It starts with no count and empty slots.
typedef struct {
    Effect *items; // room for MAX_EFFECTS
    uint32_t count;
    uint16_t slots[EFFECT_SLOTS]; // by hash: one more than an item's index
} EffectList;

// `groups` has room for MAX_GROUPS.
OptionTable list_options(const MoveRows *rows, EffectList *effects, OptionGroup *groups);

#define FOR_EACH_OPTION(option, group, set)                                                                            \
    for (OptionSet option##_left = (set); option##_left; option##_left &= option##_left - 1)                           \
        for (const Option *option = &(group)->options[__builtin_ctzll(option##_left)]; option; option = NULL)
