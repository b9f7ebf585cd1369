// Strategies that choose intermediate values, and plan the rest of the shuffle with those as its sources.
#include "shuffle/search.h"

static void begin_route(Route *route, const Goal *goal) {
    memset(route->first, BYTE_ANY, sizeof route->first);
    route->then = goal->mask;
}

// Sends byte i of the goal through the byte of an intermediate value that `via` labels.
static void route_byte(Route *route, const Goal *goal, uint32_t i, uint32_t via) {
    route->first[label_source(via)].bytes[label_byte(via)] = goal->mask.bytes[i];
    route->then.bytes[i] = (uint8_t)via;
}

// Sends a piece of the goal as it is, zeros included, if nothing else is in the way.
static bool route_piece(Route *route, const Goal *goal, uint32_t start, uint32_t size, uint32_t via) {
    const uint8_t *held = route->first[label_source(via)].bytes + label_byte(via);
    const Places piece = goal->wanted & place_range(start, size);
    FOR_EACH_PLACE(i, piece) {
        if (held[i - start] != BYTE_ANY && held[i - start] != goal->mask.bytes[i]) return false;
    }
    FOR_EACH_PLACE(i, piece) route_byte(route, goal, i, via + i - start);
    return true;
}

static uint32_t source_rank(const Goal *goal, uint32_t label) {
    uint32_t rank = 0;
    while (goal->sources[rank] != label_source(label)) rank++;
    return rank;
}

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

static bool route_gathering(Route *route, const Goal *goal, Gathering how) {
    enum { FREE = 0xFF };
    uint8_t held[MAX_SOURCES * MASK_BYTES]; // at a slot's first byte: the label of the piece's first byte
    memset(held, FREE, sizeof held);
    begin_route(route, goal);
    const uint32_t room = how.halves_by_source ? how.group / 2 : how.group;
    Places left = goal->sourced;
    for (uint32_t pass = how.preference == PREFER_FIRST_FREE; pass < 2; pass++) {
        FOR_EACH_PLACE(i, left) {
            const uint32_t label = goal->mask.bytes[i], piece = label & -how.size, rank = source_rank(goal, label);
            const uint32_t start = (i & -how.group) + (how.halves_by_source ? rank * room : 0);
            uint32_t slot = FREE, vacant = FREE;
            for (uint32_t k = 0; k < how.values; k++) {
                for (uint32_t at = byte_label(k, start); at < byte_label(k, start) + room; at += how.size) {
                    if (held[at] == piece) slot = at;
                    if (held[at] == FREE && vacant == FREE) vacant = at;
                }
            }
            if (pass == 0) {
                const uint32_t place = how.preference == PREFER_ORIGIN ? label_byte(piece) : i & -how.size;
                vacant = byte_label(how.values > 1 ? rank : 0, place);
                if (place - start >= room || held[vacant] != FREE) vacant = FREE;
            }
            if (slot == FREE) slot = vacant;
            if (slot == FREE && pass == 1) return false;
            if (slot == FREE) continue;
            held[slot] = (uint8_t)piece;
            route_byte(route, goal, i, slot + label - piece);
            left &= ~(1U << i);
        }
    }
    return true;
}

static bool try_gathering(Search *search, Gathering how, Effort first) {
    Route route;
    if (!is_worth(search, 2) || !route_gathering(&route, &search->goal, how)) return false;
    try_route(search, &route, first, EFFORT_FULL);
    return true;
}

// Arranges each piece of the goal within the half that its bytes come from, and then moves the pieces.
static void try_preparing(Search *search, uint32_t size, uint32_t half, Preference preference) {
    const Goal *goal = &search->goal;
    const Places from_high = places_with_bits(goal, half);
    if (!is_worth(search, 2) || whole_lanes(from_high, size) & goal->sourced & ~from_high) return;
    Route route;
    begin_route(&route, goal);
    for (uint32_t start = 0; start < goal->width; start += size) {
        const Places piece = place_range(start, size);
        if (!(piece & goal->wanted)) continue;
        const uint32_t origin = piece & goal->sourced ? goal->mask.bytes[trailing_zeros(piece & goal->sourced)] : start;
        const uint32_t base = origin & half, first = preference == PREFER_ORIGIN ? origin & -size : 0;
        uint32_t offset = 0;
        while (offset < half && !route_piece(&route, goal, start, size, base + (first + offset) % half)) offset += size;
        if (offset == half) return;
    }
    if (!masks_equal(&route.first[0], &goal->mask)) try_route(search, &route, EFFORT_FULL, EFFORT_ONE_MOVE);
}

// Begins with a listed move that keeps every byte that is needed.
static void try_first_move(Search *search, const Option *option, uint32_t first_source, Effort then) {
    const Goal *goal = &search->goal;
    uint8_t place_of[2 * MASK_BYTES];
    for (uint32_t i = option->width; i-- > 0;)
        if (option->pattern.bytes[i] < BYTE_ZERO) place_of[option->pattern.bytes[i]] = (uint8_t)i;
    Route route;
    begin_route(&route, goal);
    FOR_EACH_PLACE(i, goal->sourced) {
        const uint32_t label = goal->mask.bytes[i];
        route_byte(&route, goal, i, place_of[byte_label(label_source(label) != first_source, label_byte(label))]);
    }
    if (option->zeros && goal->zeros) {
        FOR_EACH_PLACE(i, goal->zeros) {
            const Places alike = option->zeros & 0x11111111U << i % 4;
            if (alike) route_byte(&route, goal, i, option->zeros >> i & 1 ? i : trailing_zeros(alike));
        }
    }
    try_route(search, &route, EFFORT_ONE_MOVE, then);
}

static bool try_blending_first(Search *search) {
    const Goal *goal = &search->goal;
    Route route;
    begin_route(&route, goal);
    FOR_EACH_PLACE(i, goal->sourced) {
        const uint32_t place = label_byte(goal->mask.bytes[i]), held = route.first[0].bytes[place];
        if (held != BYTE_ANY && held != goal->mask.bytes[i]) return false;
        route_byte(&route, goal, i, place);
    }
    if (goal->in_place != goal->sourced) try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
    return true;
}

// Brings all that is needed of several sources into one register.
void gather_then_permute(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count < 2) return;
    try_blending_first(search);
    if (goal->source_count > 2) return;
    const Places read[2] = {bytes_read(goal, goal->sources[0]), bytes_read(goal, goal->sources[1])};
    FOR_EACH_OPTION(option, search, listed) {
        if (option->granule < min_u32(search->unit, 4) || option->move->shape == SHAPE_PACK) continue;
        for (uint32_t k = 0; k < 2; k++)
            if (!(read[k] & ~option->keeps[0]) && !(read[!k] & ~option->keeps[1]) && is_worth(search, 2))
                try_first_move(search, option, goal->sources[k], EFFORT_FULL);
    }
    if (!search->planner->picks_in_halves) return;
    try_gathering(search, (Gathering){4, 16, 1, PREFER_FIRST_FREE, true}, EFFORT_ONE_MOVE);
    if (search->unit <= 2 && !search->planner->has_byte_table && is_worth(search, 4))
        try_gathering(search, (Gathering){2, 16, 1, PREFER_ORIGIN, true}, EFFORT_FULL);
}

// A pick has too many parameters to work back from, so the move before it is what is tried.
void move_then_pick(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count != 1 || !search->planner->picks_in_halves) return;
    const Places read = bytes_read(goal, goal->sources[0]);
    FOR_EACH_OPTION(option, search, listed) {
        const bool can_help = goal->zeros ? option->zeros != 0 : search->unit <= 2;
        if (can_help && option->operand_count == 1 && !(read & ~option->keeps[0]) && is_worth(search, 2) &&
            option->granule >= min_u32(search->unit, 4))
            try_first_move(search, option, goal->sources[0], EFFORT_ONE_MOVE);
    }
}

// A result of one block can treat each block of a source as a source of its own.
void lower_upper_blocks(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = search->planner->block_bytes;
    if (goal->width > block || goal->read_width <= block) return;
    Route route;
    if (route_gathering(&route, goal, (Gathering){block, block, MAX_SOURCES, PREFER_ORIGIN, false}))
        try_route(search, &route, EFFORT_ONE_MOVE, EFFORT_FULL);
}

// Crosses between blocks first or last, with few moves, and does the rest within them.
void cross_blocks(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = search->planner->block_bytes;
    if (max_u32(goal->width, goal->read_width) < MASK_BYTES || !(goal->travel & block)) return;
    const Effort first = goal->source_count > 1 ? EFFORT_FULL : EFFORT_ONE_MOVE;
    for (uint32_t size = block; size >= 4; size /= 2) {
        if (size <= search->unit && goal->source_count == 1 && !goal->zeros) continue;
        if (size == 4 && !is_worth(search, 3)) break;
        try_preparing(search, size, block, PREFER_FIRST_FREE);
        if (size < block) try_preparing(search, size, block, PREFER_ORIGIN);
        if (try_gathering(search, (Gathering){size, block, 1, PREFER_FIRST_FREE, false}, first) && size == 8)
            try_gathering(search, (Gathering){size, block, 1, PREFER_DESTINATION, false}, first);
    }
    if (goal->width <= block) return;
    try_gathering(search, (Gathering){block, block, MAX_SOURCES, PREFER_ORIGIN, false}, EFFORT_ONE_MOVE);
    try_gathering(search, (Gathering){block, block, 2, PREFER_FIRST_FREE, false}, EFFORT_ONE_MOVE);
}

// Places for the words of a block, by the half of the result that wants them.
typedef struct {
    uint8_t places[2][8];
} WordPlaces;

enum { PAIRINGS = 4 };

// The ways to pair the four words of one half: three fixed ones, and a pair for each half of the result.
static bool pair_words(const uint32_t *needs, uint32_t half, uint32_t pairing, WordPlaces *words) {
    static const uint8_t fixed[PAIRINGS - 1][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 2, 1}};
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t needed = needs[side] >> 4 * half & 15;
        if (pairing == PAIRINGS - 1 && count_ones(needed) > 2) return false;
        for (uint32_t word = 0; word < 4; word++) {
            const uint32_t place =
                pairing < PAIRINGS - 1 ? fixed[pairing][word] : 2 * side + count_ones(needed & low_mask(word)) % 2;
            words->places[side][4 * half + word] = (uint8_t)(4 * half + place);
        }
    }
    return true;
}

static uint32_t words_placed(const WordPlaces *words, const uint32_t *needs, uint32_t side) {
    uint32_t placed = 0;
    FOR_EACH_PLACE(word, needs[side]) placed |= 1U << words->places[side][word];
    return placed;
}

static bool fits_two_pairs(uint32_t words) { return count_ones((words | words >> 1) & 0x55) <= 2; }

// No pairing helps if a half of the result takes three words from one half and one from the other.
static bool is_lopsided(uint32_t words) { return count_ones(words) == 4 && count_ones(words & 15) % 2; }

static void try_word_places(Search *search, const WordPlaces *words) {
    const Goal *goal = &search->goal;
    Route route;
    begin_route(&route, goal);
    FOR_EACH_PLACE(i, goal->sourced) {
        const uint32_t byte = label_byte(goal->mask.bytes[i]);
        route_byte(&route, goal, i, (byte & 16) + words->places[i / 8 % 2][byte / 2 % 8] * 2U + byte % 2);
    }
    try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
}

// Pairs words up so that each half of the result needs only two pairs, or else so that none is lopsided.
static void try_pairings(Search *search, const uint32_t *needs) {
    static const uint8_t exchanges[][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 2, 1}};
    const bool must_exchange = is_lopsided(needs[0]) || is_lopsided(needs[1]);
    uint32_t tries = must_exchange ? 2 : 4;
    for (uint32_t choice = 0; choice < PAIRINGS * PAIRINGS && tries; choice++) {
        for (uint32_t exchange = must_exchange; exchange < (must_exchange ? 3U : 1U); exchange++) {
            WordPlaces words;
            if (!pair_words(needs, 0, choice % PAIRINGS, &words) || !pair_words(needs, 1, choice / PAIRINGS, &words))
                continue;
            for (uint32_t k = 0; k < 16; k++) {
                uint8_t *place = &words.places[k / 8][k % 8];
                *place = (uint8_t)(exchanges[exchange][*place / 2] * 2 + *place % 2);
            }
            const uint32_t low = words_placed(&words, needs, 0), high = words_placed(&words, needs, 1);
            if (must_exchange ? is_lopsided(low) || is_lopsided(high) : !fits_two_pairs(low) || !fits_two_pairs(high))
                continue;
            try_word_places(search, &words);
            tries -= tries > 0;
        }
    }
}

// For words, where they can be picked only within each half of a block, and cross between the halves only in pairs.
void cross_word_halves(Search *search) {
    const Goal *goal = &search->goal;
    if (!search->planner->picks_in_halves || search->unit != 2 || goal->travel & 16) return;
    const bool crosses = goal->travel & 8, is_plain = goal->source_count == 1 && !goal->zeros;
    if (!is_plain && search->planner->has_byte_table) return;
    if (is_plain && !crosses) {
        Route route;
        begin_route(&route, goal);
        FOR_EACH_PLACE(i, goal->sourced) route_byte(&route, goal, i, i & 8 ? label_byte(goal->mask.bytes[i]) : i);
        try_route(search, &route, EFFORT_ONE_MOVE, EFFORT_ONE_MOVE);
    }
    if (!crosses || goal->zeros || goal->width > 16) return;
    Route route;
    const bool is_gathered = route_gathering(&route, goal, (Gathering){4, 8, 1, PREFER_DESTINATION, false});
    if (is_gathered) try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
    if (!is_plain) return;
    try_preparing(search, 4, 8, PREFER_ORIGIN);
    if (is_gathered || !is_worth(search, 3)) return;
    uint32_t needs[2] = {0, 0};
    FOR_EACH_PLACE(i, goal->sourced) needs[i / 8] |= 1U << goal->mask.bytes[i] / 2 % 8;
    try_pairings(search, needs);
}

// Where each word of the goal holds one byte, makes such words in order and then shuffles words.
// They are made from the low and the high bytes of a source, or from its even and its odd ones.
void widen_bytes(Search *search) {
    const Goal *goal = &search->goal;
    if (search->unit > 1 || search->planner->has_byte_table) return;
    for (uint32_t by_parity = 0; by_parity < 2; by_parity++) {
        Route route;
        begin_route(&route, goal);
        uint32_t kinds[MAX_SOURCES], count = 0;
        bool fits = true;
        for (uint32_t start = 0; start < goal->width && fits; start += 2) {
            const Places word = goal->sourced & place_range(start, 2);
            if (!word) {
                if (goal->zeros & place_range(start, 2)) memset(route.then.bytes + start, BYTE_ZERO, 2);
                continue;
            }
            const uint32_t label = goal->mask.bytes[trailing_zeros(word)];
            if (label != goal->mask.bytes[floor_log2(word)]) return;
            const uint32_t kind = label & (by_parity ? ~30U : ~7U), place = by_parity ? label & 30 : label % 8 * 2;
            uint32_t k = 0;
            while (k < count && kinds[k] != kind) k++;
            fits = k < MAX_SOURCES && route_piece(&route, goal, start, 2, byte_label(k, place));
            if (fits && k == count) kinds[count++] = kind;
        }
        if (fits) try_route(search, &route, EFFORT_ONE_MOVE, EFFORT_FULL);
    }
}
