// Strategies that choose intermediate values, and plan the rest of the shuffle with those as its sources.
#include "shuffle/routes.h"

static bool try_gathering(Search *search, Gathering how, Effort first) {
    ByteMask route;
    if (!is_worth(search, 2) || !route_gathering(&route, &search->goal, how)) return false;
    try_route(search, &route, first, EFFORT_FULL);
    return true;
}

// Begins with a listed move that keeps every byte that is needed.
static void try_first_move(Search *search, const Option *option, uint32_t first_source, Effort then) {
    const Goal *goal = &search->goal;
    const Effect *effect = effect_of(search, option);
    uint8_t place_of[UINT8_MAX + 1];
    for (uint32_t i = option->width; i-- > 0;) place_of[effect->pattern.bytes[i]] = (uint8_t)i;
    ByteMask route = goal->mask;
    const Places from_a = goal->from[first_source];
    FOR_EACH_PLACE(i, from_a) route.bytes[i] = place_of[byte_label(0, label_byte(goal->mask.bytes[i]))];
    FOR_EACH_PLACE(i, goal->sourced & ~from_a)
    route.bytes[i] = place_of[byte_label(1, label_byte(goal->mask.bytes[i]))];
    FOR_EACH_PLACE(i, effect->zeros ? goal->zeros : 0) {
        const Places alike = effect->zeros & lane_starts(4) << i % 4;
        if (alike) route.bytes[i] = (uint8_t)(effect->zeros >> i & 1 ? i : trailing_zeros(alike));
    }
    try_route(search, &route, EFFORT_ONE_MOVE, then);
}

// Where no two sources give the byte of the same number.
static void try_blending_first(Search *search) {
    const Goal *goal = &search->goal;
    ByteMask route = goal->mask;
    for (uint32_t k = 0; k < goal->source_count; k++)
        mask_add(&route, goal->from[goal->sources[k]], (uint8_t)-byte_label(goal->sources[k], 0));
    try_route(search, &route, EFFORT_FULL, EFFORT_FULL);
}

// Brings all that is needed of several sources into one register.
void gather_then_permute(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count < 2) return;
    Places read[MAX_SOURCES], any_read = 0, read_twice = 0;
    for (uint32_t k = 0; k < goal->source_count; k++) {
        read[k] = bytes_read(goal, goal->sources[k]);
        read_twice |= read[k] & any_read;
        any_read |= read[k];
    }
    if (!read_twice && goal->in_place != goal->sourced) try_blending_first(search);
    if (goal->source_count > 2) return;
    FOR_EACH_GROUP(group, search) {
        FOR_EACH_OPTION(option, group, coarse_options(search, group) & ~group->splats) {
            const Places *keeps = effect_of(search, option)->keeps;
            for (uint32_t k = 0; k < 2; k++)
                if (!((read[k] & ~keeps[0]) | (read[!k] & ~keeps[1])) && is_worth(search, 2) &&
                    move_of(search, option)->move.shape != SHAPE_PACK)
                    try_first_move(search, option, goal->sources[k], EFFORT_FULL);
        }
    }
    if (!search->moves->picks_in_halves) return;
    try_gathering(search, (Gathering){4, 16, 1, PREFER_FIRST_FREE, true}, EFFORT_ONE_MOVE);
    if (search->unit <= 2 && !search->moves->has_byte_table && is_worth(search, 4))
        try_gathering(search, (Gathering){2, 16, 1, PREFER_ORIGIN, true}, EFFORT_FULL);
}

// A pick has too many parameters to work back from, so the move before it is what is tried.
void move_then_pick(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count != 1 || !search->moves->picks_in_halves || (!goal->zeros && search->unit > 2)) return;
    const Places read = bytes_read(goal, goal->sources[0]);
    FOR_EACH_GROUP(group, search) {
        FOR_EACH_OPTION(option, group, coarse_options(search, group)) {
            const Effect *effect = effect_of(search, option);
            if (!(read & ~effect->keeps[0]) && (effect->zeros || !goal->zeros) &&
                move_of(search, option)->operand_count == 1 && is_worth(search, 2))
                try_first_move(search, option, goal->sources[0], EFFORT_ONE_MOVE);
        }
    }
}

// A result that is narrower than a source can treat each such piece of it as a source of its own.
void lower_upper_blocks(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = max_u32(search->moves->block_bytes, goal->width);
    if (goal->read_width <= block) return;
    ByteMask route;
    if (route_gathering(&route, goal, (Gathering){block, block, MAX_SOURCES, PREFER_ORIGIN, false}))
        try_route(search, &route, EFFORT_ONE_MOVE, EFFORT_FULL);
}

// Crosses between blocks first or last, with few moves, and does the rest within them.
void cross_blocks(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = search->moves->block_bytes;
    if (!crosses_blocks(search, max_u32(goal->width, goal->read_width))) return;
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

// Where a table takes words across blocks, but none takes bytes: two values always have room in each block for the
// words that hold its bytes.
void gather_words(Search *search) {
    const Goal *goal = &search->goal;
    if (!search->moves->has_word_table || search->unit > 1 || !crosses_blocks(search, goal->read_width | goal->width))
        return;
    try_gathering(search, (Gathering){2, search->moves->block_bytes, 2, PREFER_FIRST_FREE, false}, EFFORT_FULL);
}
