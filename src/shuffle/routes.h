// Ways to choose the route that try_route() takes: through which byte of which intermediate value each place is filled.
#pragma once

#include "shuffle/search.h"

typedef enum {
    PREFER_FIRST_FREE,
    PREFER_ORIGIN,      // where the piece is in its source, so that the first moves have little to do
    PREFER_DESTINATION, // where the goal wants it, so that the later ones have little to do
} Preference;

// How pieces of the sources are to be brought near the places that want them.
typedef struct {
    uint32_t size;   // of a piece
    uint32_t group;  // a piece goes in the same so many bytes as the place that wants it
    uint32_t values; // how many intermediate values there may be
    Preference preference;
    bool halves_by_source; // each of two sources has its own half of the group
} Gathering;

// Fails if the pieces do not fit.
bool route_gathering(ByteMask *route, const Goal *goal, Gathering how);

// A route that is put together from pieces of the goal.
typedef struct {
    ByteMask route;
    uint8_t held[MAX_SOURCES * MASK_BYTES]; // by label: what the intermediate values hold so far
} PiecedRoute;

void begin_pieces(PiecedRoute *pieces, const Goal *goal);

// Sends a piece of the goal as it is, zeros included, through the bytes from label `via` on, if nothing is in the way.
bool route_piece(PiecedRoute *pieces, const Goal *goal, uint32_t start, uint32_t size, uint32_t via);

// Arranges each piece of the goal within the `half` bytes that its bytes come from, and then moves the pieces.
void try_preparing(Search *search, uint32_t size, uint32_t half, Preference preference);
