// Strategies for 16-bit words and for bytes, on a target like SSE2.
//
// Such a target can rearrange the four words of either half of a block (pshuflw, pshufhw), and the four pairs of words
// across the block (pshufd), but nothing takes a word alone to the other half. So a shuffle of words has three stages:
//
//     source   a b c d | e f g h      goal   a c e h | b d f g
//     1.       a c b d | e h f g      pair up the words that go to the same side of the result
//     2.       a c e h | b d f g      give each side the two pairs that hold its words
//     3.                              put the words of each side in order
//
// Only stage 1 is chosen here. The search plans it and the rest, and so finds any shorter way to do either.
//
// A side that takes three words from one half and one from the other is lopsided: however the words are paired, they
// lie in three pairs. Then stage 1 also exchanges two pairs between the halves, so that no side is lopsided, and what
// remains is a goal of the ordinary kind.
#include "shuffle/routes.h"

enum { WORD = 2, PAIR = 2 * WORD, HALF = 2 * PAIR, BLOCK = 2 * HALF, HALF_WORDS = HALF / WORD, WORDS = BLOCK / WORD };

// A bit for each word of a block.
typedef uint32_t WordSet;

// For each side of the result: the words of the source that it takes.
typedef struct {
    WordSet of_side[2];
} Needs;

// For each side of the result: where it finds each word of the source, after stage 1.
typedef struct {
    uint8_t of_side[2][WORDS];
} WordPlaces;

// The three ways to make two couples of four things, as the place that each goes to. They serve for the words of a
// half, and for the pairs of a block.
enum { COUPLINGS = 3 };
static const uint8_t couplings[COUPLINGS][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 2, 1}};

// A half can also be paired by side: one pair for each, so that a word that both sides take is there twice.
enum { PAIRING_BY_SIDE = COUPLINGS, PAIRINGS };

static WordSet words_of_half(WordSet words, uint32_t half) { return words >> half * HALF_WORDS & 15; }

static bool is_lopsided(WordSet words) { return count_ones(words) == 4 && count_ones(words_of_half(words, 0)) % 2; }

static bool lies_in_two_pairs(WordSet words) { return count_ones((words | words >> 1) & 0x55) <= 2; }

// Fills in the places of one half's words. Pairing by side fails if a side takes more than two of them.
static bool pair_half(WordPlaces *places, Needs needs, uint32_t half, uint32_t pairing) {
    for (uint32_t side = 0; side < 2; side++) {
        const WordSet needed = words_of_half(needs.of_side[side], half);
        if (pairing == PAIRING_BY_SIDE && count_ones(needed) > 2) return false;
        for (uint32_t word = 0; word < HALF_WORDS; word++) {
            const uint32_t is_second = (needed & low_mask(word)) != 0;
            const uint32_t place = pairing == PAIRING_BY_SIDE ? 2 * side + is_second : couplings[pairing][word];
            places->of_side[side][half * HALF_WORDS + word] = (uint8_t)(half * HALF_WORDS + place);
        }
    }
    return true;
}

static WordPlaces with_pairs_exchanged(WordPlaces places, uint32_t coupling) {
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t word = 0; word < WORDS; word++) {
            const uint32_t place = places.of_side[side][word];
            places.of_side[side][word] = (uint8_t)(couplings[coupling][place / 2] * 2 + place % 2);
        }
    }
    return places;
}

static Needs needs_after(const WordPlaces *places, Needs needs) {
    Needs after = {{0, 0}};
    for (uint32_t side = 0; side < 2; side++)
        FOR_EACH_PLACE(word, needs.of_side[side]) after.of_side[side] |= 1U << places->of_side[side][word];
    return after;
}

static bool has_lopsided_side(Needs needs) { return is_lopsided(needs.of_side[0]) || is_lopsided(needs.of_side[1]); }

static void try_word_places(Search *search, const WordPlaces *places) {
    ByteMask route = search->goal.mask;
    FOR_EACH_PLACE(i, search->goal.sourced) {
        const uint32_t byte = label_byte(route.bytes[i]);
        route.bytes[i] = (uint8_t)(places->of_side[i / HALF][byte / WORD] * WORD + byte % WORD);
    }
    try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
}

// These two try a pairing if it brings the goal nearer, and return how many searches that took.
static uint32_t try_ready_pairs(Search *search, const WordPlaces *places, Needs needs) {
    const Needs after = needs_after(places, needs);
    if (!lies_in_two_pairs(after.of_side[0]) || !lies_in_two_pairs(after.of_side[1])) return 0;
    try_word_places(search, places);
    return 1;
}

static uint32_t try_exchanging_pairs(Search *search, const WordPlaces *places, Needs needs) {
    uint32_t searches = 0;
    for (uint32_t coupling = 1; coupling < COUPLINGS; coupling++) {
        const WordPlaces exchanged = with_pairs_exchanged(*places, coupling);
        if (has_lopsided_side(needs_after(&exchanged, needs))) continue;
        try_word_places(search, &exchanged);
        searches++;
    }
    return searches;
}

// Goes through the pairings of both halves, and searches on from the first few that serve.
static void try_pairings(Search *search) {
    Needs needs = {{0, 0}};
    FOR_EACH_PLACE(i, search->goal.sourced)
    needs.of_side[i / HALF] |= 1U << label_byte(search->goal.mask.bytes[i]) / WORD;
    const bool must_exchange = has_lopsided_side(needs);
    const uint32_t most_searches = must_exchange ? 2 : 4;
    uint32_t searches = 0;
    for (uint32_t high = 0; high < PAIRINGS; high++) {
        for (uint32_t low = 0; low < PAIRINGS && searches < most_searches; low++) {
            WordPlaces places;
            if (!pair_half(&places, needs, 0, low) || !pair_half(&places, needs, 1, high)) continue;
            searches +=
                must_exchange ? try_exchanging_pairs(search, &places, needs) : try_ready_pairs(search, &places, needs);
        }
    }
}

// Where no word leaves its half: one move for the low half, and then one for the high.
static void try_half_by_half(Search *search) {
    ByteMask route = search->goal.mask;
    FOR_EACH_PLACE(i, search->goal.sourced) route.bytes[i] = (uint8_t)(i & HALF ? label_byte(route.bytes[i]) : i);
    try_route(search, &route, EFFORT_ONE_MOVE, EFFORT_ONE_MOVE);
}

void cross_word_halves(Search *search) {
    const Goal *goal = &search->goal;
    if (!search->moves->picks_in_halves || search->unit != WORD || goal->travel >= BLOCK) return;
    const bool crosses = goal->travel & HALF, has_one_source = goal->source_count == 1 && !goal->zeros;
    if (!has_one_source && search->moves->has_byte_table) return;
    if (has_one_source && !crosses) try_half_by_half(search);
    if (!crosses || goal->zeros || goal->width > BLOCK) return;

    // The pairs may serve as they are, without stage 1.
    ByteMask route;
    const bool is_paired = route_gathering(&route, goal, (Gathering){PAIR, HALF, 1, PREFER_DESTINATION, false});
    if (is_paired) try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
    if (!has_one_source) return;

    // Or stage 1 may make the goal's own pairs, and leave nothing for stage 3.
    try_preparing(search, PAIR, HALF, PREFER_ORIGIN);
    if (!is_paired && is_worth(search, 3)) try_pairings(search);
}

// One move widens eight bytes of a source to words: those of a half, by a zip, or every other one, by a shift or a
// mask.
typedef enum { WIDEN_HALF, WIDEN_EVERY_OTHER } Widening;

// The label of the first of those eight.
static uint32_t first_widened_with(uint32_t label, Widening widening) {
    return widening == WIDEN_HALF ? label & ~(HALF - 1U) : byte_label(label_source(label), label % WORD);
}

static uint32_t widened_place(uint32_t label, Widening widening) {
    return widening == WIDEN_HALF ? label % HALF * WORD : label_byte(label) & ~1U;
}

// Each intermediate value is one such widening. Fails if that takes too many, or two words claim one place.
static bool route_through_words(PiecedRoute *pieces, const Goal *goal, Widening widening) {
    uint32_t firsts[MAX_SOURCES], count = 0;
    begin_pieces(pieces, goal);
    for (uint32_t start = 0; start < goal->width; start += WORD) {
        const Places word = place_range(start, WORD);
        if (!(word & goal->sourced)) {
            if (word & goal->zeros) memset(pieces->route.bytes + start, BYTE_ZERO, WORD);
            continue;
        }
        const uint32_t label = goal->mask.bytes[trailing_zeros(word & goal->sourced)];
        uint32_t value = 0;
        while (value < count && firsts[value] != first_widened_with(label, widening)) value++;
        if (value == MAX_SOURCES) return false;
        if (value == count) firsts[count++] = first_widened_with(label, widening);
        if (!route_piece(pieces, goal, start, WORD, byte_label(value, widened_place(label, widening)))) return false;
    }
    return true;
}

// Where each word of the goal holds one byte, makes such words in order and then shuffles words.
void widen_bytes(Search *search) {
    if (search->unit > 1 || search->moves->has_byte_table || has_two_bytes_in_a_word(&search->goal)) return;
    for (Widening widening = WIDEN_HALF; widening <= WIDEN_EVERY_OTHER; widening++) {
        PiecedRoute pieces;
        if (route_through_words(&pieces, &search->goal, widening))
            try_route(search, &pieces.route, EFFORT_ONE_MOVE, EFFORT_FULL);
    }
}
