// Strategies that choose the last move and work back to what its operands must hold.
// With operands that are sources already, the same code matches a goal against single moves.
#include "shuffle/search.h"

// For a listed shape. Fails if two places would need different things of one operand byte.
static bool work_back(const Goal *goal, const Option *option, ByteMask *operands) {
    if (option->zeros & goal->sourced) return false;
    operands[0] = operands[1] = mask_of_anything();
    const uint32_t padding = option->move->shape == SHAPE_PACK ? option->move->unit : 0;
    FOR_EACH_PLACE(i, goal->wanted & ~option->zeros) {
        const uint32_t origin = option->pattern.bytes[i];
        uint8_t *bytes = operands[label_source(origin)].bytes;
        const uint32_t place = label_byte(origin);
        if (bytes[place] != BYTE_ANY && bytes[place] != goal->mask.bytes[i]) return false;
        bytes[place] = goal->mask.bytes[i];
        if (padding) memset(bytes + (place & -padding) + padding, BYTE_ZERO, padding);
    }
    return true;
}

static void try_listed(Search *search, const Option *option, Effort effort) {
    ByteMask operands[2];
    if (option->cost < search->limit && work_back(&search->goal, option, operands))
        try_move(search, option, option->parameter, NULL, operands, effort);
}

// Puts the lane at `from` of the goal at `to` in an operand.
static bool place_lane(const Goal *goal, uint32_t from, uint32_t unit, ByteMask *operand, uint32_t to) {
    for (uint32_t j = 0; j < unit; j++) {
        const uint8_t label = goal->mask.bytes[from + j];
        if (label == BYTE_ANY) continue;
        if (operand->bytes[to + j] != BYTE_ANY && operand->bytes[to + j] != label) return false;
        operand->bytes[to + j] = label;
    }
    return true;
}

// Finds the fields with which these places pick their bytes straight from a source. A pick has four lanes a span.
static bool find_fields(const Goal *goal, const Move *move, Places places, uint32_t *parameter) {
    const uint32_t shift = floor_log2(move->unit);
    uint32_t known = 0;
    FOR_EACH_PLACE(i, places & goal->sourced) {
        const uint32_t field = (i >> shift & 3) * 2, lane = (uint32_t)goal->mask.bytes[i] >> shift & 3;
        if (known >> field & 1 && (*parameter >> field & 3) != lane) return false;
        known |= 1U << field;
        *parameter = (*parameter & ~(3U << field)) | lane << field;
    }
    return true;
}

enum { PICK_IDENTITY = 0xE4 };

static uint32_t bits_a_pick_keeps(const Move *move) { return (MASK_BYTES - move->span) | (move->unit - 1U); }

static void match_pick(Search *search, const Option *option) {
    const Goal *goal = &search->goal;
    const Move *move = option->move;
    if (goal->source_count != 1 || goal->zeros || goal->travel & bits_a_pick_keeps(move)) return;
    const Places even = (Places)repeat_bits(low_mask(move->span), 2U * move->span);
    const Places picked = move->variant == PICK_EVERYWHERE ? ~0U : move->variant == PICK_IN_EVEN_SPANS ? even : ~even;
    uint32_t parameter = PICK_IDENTITY;
    if (goal->sourced & ~picked & ~goal->in_place || !find_fields(goal, move, picked, &parameter)) return;
    const Recipe *source = &search->planner->leaves[goal->sources[0]];
    try_recipes(search, option, parameter, NULL, &source);
}

static bool has_one_source(const Goal *goal, Places places) {
    for (uint32_t k = 0; k < goal->source_count; k++)
        if (!(places & goal->wanted & ~goal->from[goal->sources[k]])) return true;
    return !(places & goal->sourced);
}

// Each half of a span is picked straight from a source, or else from lanes that `arrangement` chooses.
static void try_pick_from_two(Search *search, const Option *option, uint32_t arrangement, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = option->move->unit, span = option->move->span;
    const Places low = (Places)repeat_bits(low_mask(span / 2), span);
    const Places crossing = places_that_cross(goal, bits_a_pick_keeps(option->move));
    ByteMask operands[2] = {mask_of_anything(), mask_of_anything()};
    uint32_t parameter = 0;
    for (uint32_t k = 0; k < 2; k++) {
        const Places half = k ? ~low : low;
        if (!((crossing | goal->zeros) & half) && has_one_source(goal, half) &&
            find_fields(goal, option->move, half, &parameter)) {
            FOR_EACH_PLACE(i, half & goal->sourced)
            operands[k].bytes[label_byte(goal->mask.bytes[i])] = goal->mask.bytes[i];
            continue;
        }
        if (effort == EFFORT_LEAF && half & goal->sourced) return;
        parameter = (parameter & ~(15U << 4 * k)) | arrangement << 4 * k;
        for (uint32_t base = 0; base < option->width; base += span)
            for (uint32_t lane = 0; lane < 2; lane++)
                place_lane(goal, base + (2 * k + lane) * unit, unit, &operands[k],
                           base + (arrangement >> 2 * lane & 3) * unit);
    }
    try_move(search, option, parameter, NULL, operands, effort);
}

// Takes the lane at byte `to` from the second operand.
static void try_insert(Search *search, const Option *option, uint32_t to, Effort effort) {
    const Goal *goal = &search->goal;
    const Move *move = option->move;
    const uint32_t unit = move->unit;
    const Places lane = place_range(to, unit);
    const Places zeroed =
        move->flags & CAN_ZERO ? whole_lanes(goal->zeros, unit) & ~whole_lanes(goal->sourced, unit) : 0;
    InsertParameter parameter = {(uint8_t)(to / unit), 0, 0};
    FOR_EACH_PLACE(i, zeroed) parameter.zeroed |= (uint8_t)(1U << i / unit);
    if (move->variant)
        parameter.from = (uint8_t)(move->variant - 1);
    else if (lane & goal->sourced)
        parameter.from = (uint8_t)(goal->mask.bytes[trailing_zeros(lane & goal->sourced)] % move->span / unit);
    ByteMask operands[2] = {mask_filled(&goal->mask, lane | zeroed, BYTE_ANY), mask_of_anything()};
    if (!(lane & zeroed)) place_lane(goal, to, unit, &operands[1], parameter.from * unit);
    try_move(search, option, pack_insert(parameter), NULL, operands, effort);
}

// Where one lane is all that keeps a source, or zero, from being the goal.
static void try_lone_inserts(Search *search, const Option *option, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = option->move->unit;
    const Places wanted = option->move->flags & CAN_ZERO ? goal->sourced : goal->wanted;
    for (uint32_t k = 0; k <= goal->source_count; k++) {
        const Places right = k < goal->source_count ? goal->from[goal->sources[k]] & goal->in_place : goal->zeros;
        const Places wrong = wanted & ~right ? wanted & ~right : goal->zeros;
        const uint32_t to = trailing_zeros(wrong) & -unit;
        if (right && wrong && !(wrong & ~place_range(to, unit) & wanted)) try_insert(search, option, to, effort);
    }
}

static void match_table(Search *search, const Option *option) {
    const Goal *goal = &search->goal;
    const Move *move = option->move;
    const bool needs_zero_operand = goal->zeros && !(move->flags & CAN_ZERO);
    if (goal->source_count + needs_zero_operand != option->operand_count) return;
    if (goal->travel & (MASK_BYTES - move->span)) return;
    if (move->unit > 1 && goal_unit(goal) < move->unit) return;
    const Recipe *operands[MAX_SOURCES];
    ByteMask control = goal->mask;
    for (uint32_t k = 0; k < goal->source_count; k++) {
        operands[k] = &search->planner->leaves[goal->sources[k]];
        if (goal->sources[k] == k) continue;
        FOR_EACH_PLACE(i, goal->from[goal->sources[k]]) control.bytes[i] = byte_label(k, label_byte(control.bytes[i]));
    }
    if (needs_zero_operand) {
        operands[goal->source_count] = &search->planner->leaves[SATISFIED_BY_ZERO];
        FOR_EACH_PLACE(i, goal->zeros) control.bytes[i] = byte_label(goal->source_count, i);
    }
    try_recipes(search, option, 0, &control, operands);
}

static void try_clear(Search *search, const Option *option, Effort effort) {
    const Goal *goal = &search->goal;
    if (!goal->zeros) return;
    const ByteMask operand = mask_filled(&goal->mask, goal->zeros, BYTE_ANY);
    ByteMask control = goal->mask;
    FOR_EACH_PLACE(i, goal->sourced) control.bytes[i] = (uint8_t)i;
    try_move(search, option, 0, &control, &operand, effort);
}

// Takes the places `from_b` from the second operand, and the other wanted ones from the first.
static void try_two_sides(Search *search, const Option *option, Places from_b, Effort effort) {
    const Goal *goal = &search->goal;
    const Move *move = option->move;
    const uint8_t filler = move->shape == SHAPE_OR ? BYTE_ZERO : BYTE_ANY;
    const Places shared = move->shape == SHAPE_OR ? goal->zeros : 0;
    const ByteMask operands[2] = {mask_filled(&goal->mask, (from_b | shared) & goal->wanted, filler),
                                  mask_filled(&goal->mask, (~from_b | shared) & goal->wanted, filler)};
    uint32_t parameter = 0;
    ByteMask control = goal->mask;
    if (move->shape == SHAPE_BLEND)
        for (uint32_t i = 0, lane = 0; i < option->width; i += move->unit, lane++)
            parameter |= (from_b >> i & 1) << lane % 8;
    if (move->shape == SHAPE_SELECT) FOR_EACH_PLACE(i, goal->wanted) control.bytes[i] = byte_label(from_b >> i & 1, i);
    try_move(search, option, parameter, move->shape == SHAPE_SELECT ? &control : NULL, operands, effort);
}

// Parts the goal into `side` and the rest, with the first blend that can, and with an or.
static void try_parting(Search *search, Places side, Effort effort) {
    const Goal *goal = &search->goal;
    if (!side || !(goal->sourced & ~side)) return;
    bool is_blended = false;
    FOR_EACH_OPTION(option, search, computed) {
        const Move *move = option->move;
        const bool is_or = move->shape == SHAPE_OR && effort != EFFORT_LEAF && side & goal->sourced;
        const bool is_blend = !is_blended && (move->shape == SHAPE_BLEND || move->shape == SHAPE_SELECT);
        if (!(is_or || is_blend) || option->width > max_u32(goal->width, search->planner->block_bytes)) continue;
        Places lanes = whole_lanes(side, move->unit);
        if (move->shape == SHAPE_BLEND && option->width > 8U * move->unit) lanes |= lanes >> 16 | lanes << 16;
        if (lanes & goal->sourced & ~side) continue;
        is_blended |= is_blend && (effort == EFFORT_FULL || !(lanes & goal->wanted & ~side));
        try_two_sides(search, option, lanes, effort);
        if (move->flags & DESTROYS_A) try_two_sides(search, option, ~lanes, effort);
    }
}

// Three places narrow the options down, and a masked comparison decides.
static void match_listed(Search *search, Options *options) {
    const Goal *goal = &search->goal;
    const uint32_t first = trailing_zeros(goal->sourced), last = floor_log2(goal->sourced);
    const uint32_t middle = trailing_zeros(goal->sourced & ~0U << (first + last) / 2);
    const uint32_t places[] = {first, middle, last};
    const OptionSet *sets[COUNT_OF(places)];
    for (uint32_t k = 0; k < COUNT_OF(places); k++) {
        if (!options->bringing[places[k]]) planner_index_place(search->planner, options, places[k]);
        sets[k] = &options->bringing[places[k]][label_byte(goal->mask.bytes[places[k]])];
    }
    for (uint32_t word = 0; word < MAX_LISTED / 64; word++) {
        for (uint64_t left = sets[0]->words[word] & sets[1]->words[word] & sets[2]->words[word]; left;
             left &= left - 1) {
            const Option *option = &options->listed.items[64 * word + trailing_zeros(left)];
            uint64_t differences = 0;
            for (uint32_t w = 0; w < MASK_WORDS; w++)
                differences |= (option->pattern.words[w] ^ goal->mask.words[w]) & sourced_bytes(goal->mask.words[w]);
            if (!(differences & in_each_byte(BYTE_ZERO | (MASK_BYTES - 1))) && has_one_source(goal, option->from_b) &&
                has_one_source(goal, ~option->from_b & ~option->zeros))
                try_listed(search, option, EFFORT_LEAF);
        }
    }
}

void match_one_move(Search *search) {
    const Goal *goal = &search->goal;
    for (Options *options = search->narrowest; options <= search->widest && goal->source_count <= 2; options++)
        match_listed(search, options);
    const bool stays = goal->in_place == goal->sourced;
    if (stays && goal->source_count + (goal->zeros != 0) == 2)
        try_parting(search, goal->zeros ? goal->zeros : goal->from[goal->sources[1]], EFFORT_LEAF);
    FOR_EACH_OPTION(option, search, computed) {
        if (option->move->cost >= search->limit || option->operand_count < goal->source_count) continue;
        switch (option->move->shape) {
        case SHAPE_PICK:
            if (option->operand_count == 1)
                match_pick(search, option);
            else if (goal->source_count <= 2 && !(goal->travel & bits_a_pick_keeps(option->move)))
                try_pick_from_two(search, option, 0, EFFORT_LEAF);
            break;
        case SHAPE_INSERT:
            if (goal->in_place || goal->zeros) try_lone_inserts(search, option, EFFORT_LEAF);
            break;
        case SHAPE_TABLE:
            if (option->cost < search->limit) match_table(search, option);
            break;
        case SHAPE_CLEAR:
            if (stays) try_clear(search, option, EFFORT_LEAF);
            break;
        default: break;
        }
    }
}

// Whether these places lack one of the goal's sources, counting zero as one.
static bool has_fewer_sources(const Goal *goal, Places places) {
    for (uint32_t k = 0; k < goal->source_count; k++)
        if (!(goal->from[goal->sources[k]] & places)) return true;
    return goal->zeros && !(goal->zeros & places);
}

static bool separates(const Goal *goal, const Option *option) {
    if (option->move->shape == SHAPE_SPLAT) return count_ones(goal->sourced) > option->move->unit;
    return has_fewer_sources(goal, ~option->from_b & ~option->zeros) && has_fewer_sources(goal, option->from_b);
}

// A move on narrower lanes than the goal's seldom helps.
static bool suits_lanes(const Search *search, const Option *option) {
    return option->granule >= min_u32(search->unit, 4) && !(option->zeros & search->goal.sourced) &&
           option->width <= max_u32(search->goal.width, search->planner->block_bytes);
}

void end_with_separating_move(Search *search) {
    FOR_EACH_OPTION(option, search, listed) {
        if (suits_lanes(search, option) && separates(&search->goal, option) && is_worth(search, 2))
            try_listed(search, option, EFFORT_FULL);
    }
}

static void end_with_insert(Search *search, const Option *option, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = option->move->unit;
    if (unit < min_u32(search->unit, 4) || option->cost + (uint32_t)INSTRUCTION >= search->limit) return;
    try_lone_inserts(search, option, EFFORT_FULL);
    for (uint32_t to = 0; to < goal->width && is_worth(search, 2); to += unit) {
        const Places lane = place_range(to, unit);
        if (lane & goal->wanted && (unit <= search->unit || has_one_source(goal, lane)))
            try_insert(search, option, to, effort);
    }
}

// Nothing says that the operands are simpler, so they get one move each, unless the goal has so few lanes
// that there are few goals to visit.
void end_with_any_move(Search *search) {
    static const uint8_t arrangements[] = {0 | 2 << 2, 0 | 1 << 2, 2 | 3 << 2};
    const Goal *goal = &search->goal;
    // Where blocks must be crossed, other strategies choose better first moves.
    if (goal->source_count > 2 || (goal->width == MASK_BYTES && goal->travel & search->planner->block_bytes)) return;
    if (goal->width == MASK_BYTES && search->planner->depth > 1) return;
    const bool has_few_lanes = search->unit * 4 >= goal->width && goal->width <= search->planner->block_bytes;
    for (Effort effort = EFFORT_ONE_MOVE; effort <= EFFORT_FULL; effort++) {
        if (effort == EFFORT_FULL && (!has_few_lanes || !is_worth(search, 3))) break;
        // The deeper round looks for three moves and no more.
        const uint32_t limit = search->limit, bound = effort == EFFORT_FULL ? 4 * INSTRUCTION - 1 : limit;
        search->limit = min_u32(limit, bound);
        FOR_EACH_OPTION(option, search, computed) {
            if (option->move->shape == SHAPE_INSERT) end_with_insert(search, option, effort);
            if (option->move->shape != SHAPE_PICK || option->operand_count != 2 || search->unit < 4) continue;
            for (uint32_t k = 0; k < COUNT_OF(arrangements) && is_worth(search, 2); k++)
                try_pick_from_two(search, option, arrangements[k], effort);
        }
        FOR_EACH_OPTION(option, search, listed) {
            if (suits_lanes(search, option) && is_worth(search, 2) && !separates(goal, option))
                try_listed(search, option, effort);
        }
        if (search->limit == bound) search->limit = limit;
    }
}

// One of the two shifts that make a rotation.
static Places places_moved_like_first(const Goal *goal) {
    const uint32_t first = trailing_zeros(goal->sourced);
    Places places = 0;
    FOR_EACH_PLACE(i, goal->sourced)
    places |= (Places)(goal->mask.bytes[i] - i == goal->mask.bytes[first] - first) << i;
    return places;
}

void end_with_blend(Search *search) {
    const Goal *goal = &search->goal;
    const ShufflePlanner *planner = search->planner;
    if (goal->source_count == MAX_SOURCES) try_parting(search, goal->from[0] | goal->from[1], EFFORT_FULL);
    for (uint32_t k = 0; k < goal->source_count; k++) {
        const Places own = goal->from[goal->sources[k]];
        if (k == 0 || goal->source_count > 2 || goal->zeros) try_parting(search, own, EFFORT_FULL);
        if (own & ~goal->in_place && goal->source_count <= 2 && is_worth(search, 2))
            try_parting(search, own & goal->in_place, EFFORT_ONE_MOVE);
    }
    try_parting(search, goal->zeros, EFFORT_FULL);
    FOR_EACH_OPTION(option, search, computed) {
        if (option->move->shape == SHAPE_CLEAR) try_clear(search, option, EFFORT_FULL);
    }
    if (goal->source_count > 1) return;
    if (goal->width > planner->block_bytes && is_worth(search, 3))
        try_parting(search, places_that_cross(goal, planner->block_bytes), EFFORT_FULL);
    if (!planner->has_byte_table && search->unit <= 2 && is_worth(search, 4))
        try_parting(search, places_moved_like_first(goal), EFFORT_ONE_MOVE);
    if (planner->picks_in_halves && search->unit == 2 && is_worth(search, 6))
        try_parting(search, places_with_bits(goal, 8), EFFORT_FULL);
}

// Bytes that no table can arrange are arranged as words, and packed.
void end_with_pack(Search *search) {
    const Goal *goal = &search->goal;
    if (search->unit > 1 || search->planner->has_byte_table) return;
    bool has_two_in_a_word = false;
    FOR_EACH_PLACE(i, goal->sourced & goal->sourced >> 1 & 0x55555555)
    has_two_in_a_word |= goal->mask.bytes[i] != goal->mask.bytes[i + 1];
    if (!has_two_in_a_word && search->planner->depth > 1 && search->limit < NO_COST_LIMIT / 2) return;
    FOR_EACH_OPTION(option, search, listed) {
        if (option->move->shape == SHAPE_PACK && option->move->unit == 1) try_listed(search, option, EFFORT_FULL);
    }
}

// Makes each block by itself.
void end_with_join(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = search->planner->block_bytes;
    // A move for each block and one to join them; and usually one more to reach an upper block.
    const uint32_t moves = goal->read_width > block ? 4 : 3;
    if (goal->width <= block || search->limit <= moves * search->planner->cheapest + INSTRUCTION / 2) return;
    FOR_EACH_OPTION(option, search, listed) {
        const uint32_t shape = option->move->shape;
        if (option->granule != block || (shape != SHAPE_ZIP && shape != SHAPE_REPLACE_LOW)) continue;
        const Places upper = goal->wanted & ~place_range(0, block);
        if (shape == SHAPE_ZIP || !(upper & ~goal->in_place)) try_listed(search, option, EFFORT_FULL);
    }
}
