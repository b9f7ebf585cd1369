// Routes that take pieces of the sources to the goal, and routes that make pieces of the goal in the sources.
#include "shuffle/routes.h"

enum { NO_SLOT = BYTE_ANY };

static uint32_t source_rank(const Goal *goal, uint32_t label) {
    uint32_t rank = 0;
    while (goal->sources[rank] != label_source(label)) rank++;
    return rank;
}

// The places of the intermediate values at which the piece that `place` wants may start.
static Places slots_for(const Goal *goal, Gathering how, uint32_t place) {
    const uint32_t start = place & -how.group, half = how.group / 2;
    if (!how.halves_by_source) return lane_starts(how.size) & place_range(start, how.group);
    return lane_starts(how.size) & place_range(start + source_rank(goal, goal->mask.bytes[place]) * half, half);
}

static uint32_t preferred_slot(const Goal *goal, Gathering how, uint32_t place, const Places *taken) {
    const uint32_t label = goal->mask.bytes[place], value = how.values > 1 ? source_rank(goal, label) : 0;
    const uint32_t at = (how.preference == PREFER_ORIGIN ? label_byte(label) : place) & -how.size;
    return (slots_for(goal, how, place) & ~taken[value]) >> at & 1 ? byte_label(value, at) : NO_SLOT;
}

static uint32_t first_free_slot(const Goal *goal, Gathering how, uint32_t place, const Places *taken) {
    const Places slots = slots_for(goal, how, place);
    for (uint32_t value = 0; value < how.values; value++)
        if (slots & ~taken[value]) return byte_label(value, trailing_zeros(slots & ~taken[value]));
    return NO_SLOT;
}

// The first pass gives pieces their preferred slots, and the second gives the others what is left.
bool route_gathering(ByteMask *route, const Goal *goal, Gathering how) {
    Places taken[MAX_SOURCES] = {0}, unrouted = goal->sourced;
    *route = goal->mask;
    for (uint32_t pass = how.preference == PREFER_FIRST_FREE; pass < 2; pass++) {
        for (Places left = unrouted; left;) {
            const uint32_t place = trailing_zeros(left), piece = goal->mask.bytes[place] & -how.size;
            const Places takers = places_where(&goal->mask, (uint8_t)-how.size, (uint8_t)piece) &
                                  place_range(place & -how.group, how.group);
            const uint32_t slot =
                pass == 0 ? preferred_slot(goal, how, place, taken) : first_free_slot(goal, how, place, taken);
            if (slot == NO_SLOT && pass == 1) return false;
            if (slot == NO_SLOT) {
                left &= ~(takers & place_range(place & -how.size, how.size));
                continue;
            }
            taken[label_source(slot)] |= (Places)1 << label_byte(slot);
            mask_add(route, takers, (uint8_t)(slot - piece));
            unrouted &= ~takers;
            left &= ~takers;
        }
    }
    return true;
}

void begin_pieces(PiecedRoute *pieces, const Goal *goal) {
    pieces->route = goal->mask;
    memset(pieces->held, BYTE_ANY, sizeof pieces->held);
}

bool route_piece(PiecedRoute *pieces, const Goal *goal, uint32_t start, uint32_t size, uint32_t via) {
    const uint8_t *wanted = goal->mask.bytes + start;
    uint8_t *held = pieces->held + via;
    const Places piece = (goal->wanted & place_range(start, size)) >> start;
    FOR_EACH_PLACE(i, piece) {
        if (held[i] != BYTE_ANY && held[i] != wanted[i]) return false;
    }
    FOR_EACH_PLACE(i, piece) {
        held[i] = wanted[i];
        pieces->route.bytes[start + i] = (uint8_t)(via + i);
    }
    return true;
}

void try_preparing(Search *search, uint32_t size, uint32_t half, Preference preference) {
    const Goal *goal = &search->goal;
    if (!is_worth(search, 2)) return;
    for (uint32_t bit = half; bit < goal->read_width; bit *= 2) {
        const Places from_high = places_with_bits(goal, bit);
        if (whole_lanes(from_high, size) & goal->sourced & ~from_high) return;
    }
    PiecedRoute pieces;
    begin_pieces(&pieces, goal);
    for (uint32_t start = 0; start < goal->width; start += size) {
        const Places piece = place_range(start, size);
        if (!(piece & goal->wanted)) continue;
        const uint32_t origin = piece & goal->sourced ? goal->mask.bytes[trailing_zeros(piece & goal->sourced)] : start;
        const uint32_t base = label_byte(origin) & -half, first = preference == PREFER_ORIGIN ? origin & -size : 0;
        uint32_t offset = 0;
        while (offset < half && !route_piece(&pieces, goal, start, size, base + ((first + offset) & (half - 1))))
            offset += size;
        if (offset == half) return;
    }
    if (memcmp(pieces.held, goal->mask.bytes, MASK_BYTES) != 0)
        try_route(search, &pieces.route, EFFORT_FULL, EFFORT_ONE_MOVE);
}
