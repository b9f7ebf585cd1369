// Strategies that choose the last move and work back to what its operands must hold.
// With operands that are sources already, the same code matches a goal against single moves.
#include "shuffle/search.h"

// A pack needs zeros above each lane that it keeps.
static void pad_lanes(ByteMask *operand, uint32_t unit) {
    *operand = mask_filled(operand, whole_lanes(~places_labelled(operand, BYTE_ANY), unit) << unit, BYTE_ZERO);
}

// The option must give no zero where the goal wants a byte, and a splat must fit the goal's period.
static void try_listed(Search *search, const Option *option, Effort effort) {
    const PricedMove *priced = move_of(search, option);
    if (price(search, priced) >= search->limit) return;
    const ByteMask *pattern = &effect_of(search, option)->pattern;
    Scattered operands;
    scatter_goal(&search->goal, pattern, 2, &operands);
    for (uint32_t k = 0; k < 2 && priced->move.shape == SHAPE_PACK; k++)
        pad_lanes(&operands.values[k], priced->move.unit);
    try_move(search, priced, option->parameter, pattern, operands.values, effort);
}

// Puts the lane at `from` of the goal at `to` in an operand, which must not want anything else there.
static void place_lane(const Goal *goal, uint32_t from, uint32_t unit, ByteMask *operand, uint32_t to) {
    for (uint32_t i = 0; i < unit; i++) operand->bytes[to + i] &= goal->mask.bytes[from + i];
}

// Finds the fields with which these places pick their bytes straight from a source. A pick has four lanes a span.
static bool find_fields(const Goal *goal, const Move *move, Places places, uint32_t *parameter) {
    const Places odd = places_with_bits(goal, move->unit), upper = places_with_bits(goal, 2U * move->unit);
    const Places first_lanes = lane_starts(4U * move->unit) * place_range(0, move->unit);
    for (uint32_t field = 0; field < 4; field++) {
        const Places own = places & goal->sourced & first_lanes << field * move->unit;
        if (!own) continue;
        if ((own & odd && own & ~odd) || (own & upper && own & ~upper)) return false;
        const uint32_t lane = (own & odd ? 1U : 0) | (own & upper ? 2U : 0);
        *parameter = (*parameter & ~(3U << 2 * field)) | lane << 2 * field;
    }
    return true;
}

enum { PICK_IDENTITY = 0xE4 };

static Places low_halves(uint32_t span) { return lane_starts(span) * place_range(0, span / 2); }

static void match_pick(Search *search, const PricedMove *priced) {
    const Goal *goal = &search->goal;
    const Move *move = &priced->move;
    const Places even = move->span < MASK_BYTES ? low_halves(2U * move->span) : ALL_PLACES;
    const Places picked = move->variant == PICK_EVERYWHERE      ? ALL_PLACES
                          : move->variant == PICK_IN_EVEN_SPANS ? even
                                                                : ~even;
    uint32_t parameter = PICK_IDENTITY;
    if (goal->sourced & ~picked & ~goal->in_place || !find_fields(goal, move, picked, &parameter)) return;
    const Recipe *source = &search->planner->leaves[goal->sources[0]];
    try_recipes(search, priced, parameter, NULL, &source);
}

// Whether these places take all that they want from one source, or else only zeros.
static inline bool has_one_source(const Goal *goal, Places places) {
    const Places sourced = places & goal->sourced;
    if (!sourced) return true;
    return !(places & goal->wanted & ~goal->from[label_source(goal->mask.bytes[trailing_zeros(sourced)])]);
}

// Each half of a span is picked straight from a source, or else from lanes that `arrangement` chooses.
static void try_pick_from_two(Search *search, const PricedMove *priced, uint32_t arrangement, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = priced->move.unit, span = priced->move.span;
    const Places low = low_halves(span);
    const Places crossing = places_that_cross(goal, priced->kept_bits);
    ByteMask operands[2] = {mask_of_anything(), mask_of_anything()};
    uint32_t parameter = 0;
    for (uint32_t k = 0; k < 2; k++) {
        const Places half = k ? ~low : low;
        if (!((crossing | goal->zeros) & half) && has_one_source(goal, half) &&
            find_fields(goal, &priced->move, half, &parameter)) {
            FOR_EACH_PLACE(i, half & goal->sourced)
            operands[k].bytes[label_byte(goal->mask.bytes[i])] = goal->mask.bytes[i];
            continue;
        }
        if (effort == EFFORT_LEAF && half & goal->sourced) return;
        parameter = (parameter & ~(15U << 4 * k)) | arrangement << 4 * k;
        for (uint32_t base = 0; base < priced->width; base += span)
            for (uint32_t lane = 0; lane < 2; lane++)
                place_lane(goal, base + (2 * k + lane) * unit, unit, &operands[k],
                           base + (arrangement >> 2 * lane & 3) * unit);
    }
    try_move(search, priced, parameter, NULL, operands, effort);
}

// Takes the lane at byte `to` from the second operand.
static void try_insert(Search *search, const PricedMove *priced, uint32_t to, Effort effort) {
    const Goal *goal = &search->goal;
    const Move *move = &priced->move;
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
    try_move(search, priced, pack_insert(parameter), NULL, operands, effort);
}

// Where one lane is all that keeps a source, or zero, from being the goal.
static void try_lone_inserts(Search *search, const PricedMove *priced, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = priced->move.unit;
    const Places wanted = priced->move.flags & CAN_ZERO ? goal->sourced : goal->wanted;
    for (uint32_t k = 0; k <= goal->source_count; k++) {
        const Places right = k < goal->source_count ? goal->from[goal->sources[k]] & goal->in_place : goal->zeros;
        const Places wrong = wanted & ~right ? wanted & ~right : goal->zeros;
        const uint32_t to = trailing_zeros(wrong) & -unit;
        if (right && wrong && !(wrong & ~place_range(to, unit) & wanted)) try_insert(search, priced, to, effort);
    }
}

static void match_table(Search *search, const PricedMove *priced) {
    const Goal *goal = &search->goal;
    const Move *move = &priced->move;
    const bool needs_zero_operand = goal->zeros && !(move->flags & CAN_ZERO);
    if (goal->source_count + needs_zero_operand != priced->operand_count) return;
    if (goal->travel & priced->kept_bits) return;
    if (move->unit > 1 && goal_unit(goal) < move->unit) return;
    const Recipe *operands[MAX_SOURCES];
    ByteMask control = goal->mask;
    for (uint32_t k = 0; k < goal->source_count; k++) {
        operands[k] = &search->planner->leaves[goal->sources[k]];
        mask_add(&control, goal->from[goal->sources[k]], (uint8_t)(byte_label(k, 0) - byte_label(goal->sources[k], 0)));
    }
    if (needs_zero_operand) {
        operands[goal->source_count] = &search->planner->leaves[SATISFIED_BY_ZERO];
        FOR_EACH_PLACE(i, goal->zeros) control.bytes[i] = byte_label(goal->source_count, i);
    }
    try_recipes(search, priced, 0, &control, operands);
}

static void try_clear(Search *search, const PricedMove *priced, Effort effort) {
    const Goal *goal = &search->goal;
    if (priced->move.cost >= search->limit) return;
    if (priced->move.unit > 1 && whole_lanes(goal->zeros, priced->move.unit) & goal->sourced) return;
    const ByteMask operand = mask_filled(&goal->mask, goal->zeros, BYTE_ANY);
    ByteMask control = goal->mask;
    mask_take(&control, goal->sourced, &identity_mask);
    try_move(search, priced, 0, &control, &operand, effort);
}

static void try_clears(Search *search, Effort effort) {
    if (!search->goal.zeros) return;
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_CLEAR) try_clear(search, priced, effort);
}

// Takes the places `from_b` from the second operand, and the other wanted ones from the first.
static void try_two_sides(Search *search, const PricedMove *priced, Places from_b, Effort effort) {
    const Goal *goal = &search->goal;
    const Move *move = &priced->move;
    if (priced->move.cost >= search->limit) return;
    const uint8_t filler = move->shape == SHAPE_OR ? BYTE_ZERO : BYTE_ANY;
    const Places shared = move->shape == SHAPE_OR ? goal->zeros : 0;
    const ByteMask operands[2] = {mask_filled(&goal->mask, (from_b | shared) & goal->wanted, filler),
                                  mask_filled(&goal->mask, (~from_b | shared) & goal->wanted, filler)};
    uint32_t parameter = 0;
    ByteMask control = goal->mask;
    if (move->shape == SHAPE_BLEND)
        for (uint32_t i = 0, lane = 0; i < priced->width; i += move->unit, lane++)
            parameter |= (uint32_t)(from_b >> i & 1) << lane % 8;
    if (move->shape == SHAPE_SELECT) {
        mask_take(&control, goal->wanted, &identity_mask);
        mask_add(&control, goal->wanted & from_b, byte_label(1, 0));
    }
    try_move(search, priced, parameter, move->shape == SHAPE_SELECT ? &control : NULL, operands, effort);
}

// Parts the goal into `side` and the rest, with the first blend that can, with a mask register, and with an or.
static void try_parting(Search *search, Places side, Effort effort) {
    const Goal *goal = &search->goal;
    if (!side || !(goal->sourced & ~side)) return;
    bool is_blended = false;
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_TWO_SIDED) {
        const Move *move = &priced->move;
        if (move->cost >= search->limit) continue;
        const bool is_or = move->shape == SHAPE_OR && effort != EFFORT_LEAF && side & goal->sourced;
        const bool is_masked = move->flags & USES_MASK;
        const bool is_blend = !is_blended && !is_masked && (move->shape == SHAPE_BLEND || move->shape == SHAPE_SELECT);
        if (!(is_or || is_blend || is_masked) || priced->width > max_u32(goal->width, search->moves->block_bytes))
            continue;
        Places lanes = whole_lanes(side, move->unit);
        if (move->shape == SHAPE_BLEND && priced->width > 8U * move->unit) lanes |= lanes >> 16 | lanes << 16;
        if (lanes & goal->sourced & ~side) continue;
        is_blended |= is_blend && (effort == EFFORT_FULL || !(lanes & goal->wanted & ~side));
        try_two_sides(search, priced, lanes, effort);
        if (move->flags & (DESTROYS_A | USES_MASK)) try_two_sides(search, priced, ~lanes, effort);
    }
}

// Three places narrow the options down, and a masked comparison decides.
static void match_listed(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t first = trailing_zeros(goal->sourced), last = floor_log2(goal->sourced);
    const uint32_t middle = trailing_zeros(goal->sourced & ALL_PLACES << (first + last) / 2);
    const uint32_t places[] = {first, middle, last};
    FOR_EACH_GROUP(group, search) {
        OptionSet candidates = search->moves->available[group->number];
        for (uint32_t k = 0; k < COUNT_OF(places); k++) {
            const uint32_t place = places[k] % INDEXED_PLACES, label = goal->mask.bytes[places[k]];
            candidates &= group->by_low_bits[place][label & 3] & group->by_high_bits[place][label >> 2 & 3];
        }
        FOR_EACH_OPTION(option, group, candidates) {
            const Effect *effect = effect_of(search, option);
            if (goal->sourced & ~places_alike(&effect->pattern, &goal->mask, BYTE_ZERO | (MASK_BYTES - 1))) continue;
            if (has_one_source(goal, effect->from_b) && has_one_source(goal, ~effect->from_b & ~effect->zeros))
                try_listed(search, option, EFFORT_LEAF);
        }
    }
}

static void match_picks(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count == 1 && !goal->zeros) {
        FOR_EACH_OF_FAMILY(priced, search, FAMILY_PICK) {
            if (!(goal->travel & priced->kept_bits) && priced->move.cost < search->limit) match_pick(search, priced);
        }
    }
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_PICK_FROM_TWO) {
        if (goal->travel & priced->kept_bits || priced->move.cost >= search->limit) continue;
        const Places low = low_halves(priced->move.span);
        if (has_one_source(goal, low) && has_one_source(goal, ~low)) try_pick_from_two(search, priced, 0, EFFORT_LEAF);
    }
}

// An insert takes one lane, of at most a quarter of a mask, so all the bytes that move are within so many.
static void match_inserts(Search *search) {
    const Goal *goal = &search->goal;
    const Places moved = goal->sourced & ~goal->in_place;
    const uint32_t most = MASK_BYTES / 4;
    if (!(goal->in_place | goal->zeros) || (moved && moved >> (trailing_zeros(moved) & -most) >> most)) return;
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_INSERT) {
        if (priced->move.cost < search->limit) try_lone_inserts(search, priced, EFFORT_LEAF);
    }
}

static bool may_pay_to_mask(const Search *search, const PricedMove *priced) {
    return priced->move.flags & USES_MASK && price(search, priced) + search->moves->cheapest < search->limit;
}

// A move under a mask is still one instruction. The lanes that are off are zeros, or those that a source has in place.
static void match_masked(Search *search) {
    const Goal *goal = &search->goal;
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_CLEAR) {
        if (goal->zeros && may_pay_to_mask(search, priced)) try_clear(search, priced, EFFORT_ONE_MOVE);
    }
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_TWO_SIDED) {
        for (uint32_t k = 0; k < goal->source_count && may_pay_to_mask(search, priced); k++) {
            const Places kept = goal->from[goal->sources[k]] & goal->in_place;
            const Places moved = whole_lanes(goal->wanted & ~kept, priced->move.unit);
            if (moved && kept & ~moved) try_two_sides(search, priced, moved, EFFORT_ONE_MOVE);
        }
    }
}

void match_one_move(Search *search) {
    const Goal *goal = &search->goal;
    if (goal->source_count <= 2) {
        match_listed(search);
        const bool stays = goal->in_place == goal->sourced;
        if (stays && goal->source_count + (goal->zeros != 0) == 2)
            try_parting(search, goal->zeros ? goal->zeros : goal->from[goal->sources[1]], EFFORT_LEAF);
        match_picks(search);
        match_inserts(search);
        if (stays && goal->source_count == 1) try_clears(search, EFFORT_LEAF);
    }
    FOR_EACH_OF_FAMILY(priced, search, FAMILY_TABLE) {
        if (price(search, priced) < search->limit) match_table(search, priced);
    }
    if (search->moves->has_masks) match_masked(search);
}

// The options that could be the last move. One separates if each of its operands can do without one of the goal's
// sources, counting zero as one; and a splat does if it leaves less to make.
typedef struct {
    OptionSet separating, others;
} Endings;

static Endings endings_of(const Search *search, const OptionGroup *group, uint32_t period) {
    const Goal *goal = &search->goal;
    if (group->width > max_u32(goal->width, search->moves->block_bytes)) return (Endings){0, 0};
    const uint32_t unit = least_useful_unit(search);
    OptionSet possible = coarse_options(search, group), a_lacks_one = 0, b_lacks_one = 0;
    for (uint32_t k = 0; k < goal->source_count + (goal->zeros != 0); k++) {
        const bool is_zero = k == goal->source_count;
        OptionSet a_lacks = UINT64_MAX, b_holds = 0, zeroes = 0;
        FOR_EACH_PLACE(i, whole_lanes(is_zero ? goal->zeros : goal->from[goal->sources[k]], unit) & lane_starts(unit)) {
            a_lacks &= group->from_b[i] | group->zeros[i];
            b_holds |= group->from_b[i];
            zeroes |= group->zeros[i];
        }
        a_lacks_one |= a_lacks;
        b_lacks_one |= ~b_holds;
        if (!is_zero) possible &= ~zeroes;
    }
    OptionSet separating = a_lacks_one & b_lacks_one & ~group->splats;
    if (period >= group->width) possible &= ~group->splats;
    FOR_EACH_OPTION(option, group, possible & group->splats) {
        const OptionSet bit = UINT64_C(1) << (option - group->options);
        const uint32_t lane_size = move_of(search, option)->move.unit;
        if (lane_size < period) possible &= ~bit;
        if (count_ones(goal->sourced) > lane_size) separating |= bit;
    }
    return (Endings){possible & separating, possible & ~separating};
}

static void try_endings(Search *search, bool separate, Effort effort) {
    const uint32_t period = goal_period(&search->goal);
    FOR_EACH_GROUP(group, search) {
        const Endings endings = endings_of(search, group, period);
        FOR_EACH_OPTION(option, group, separate ? endings.separating : endings.others) {
            if (!is_worth(search, 2)) return;
            try_listed(search, option, effort);
        }
    }
}

void end_with_separating_move(Search *search) { try_endings(search, true, EFFORT_FULL); }

static void end_with_insert(Search *search, const PricedMove *priced, Effort effort) {
    const Goal *goal = &search->goal;
    const uint32_t unit = priced->move.unit;
    if (unit < least_useful_unit(search) || price(search, priced) + INSTRUCTION >= search->limit) return;
    try_lone_inserts(search, priced, EFFORT_FULL);
    for (uint32_t to = 0; to < goal->width && is_worth(search, 2); to += unit) {
        const Places lane = place_range(to, unit);
        if (lane & goal->wanted && (unit <= search->unit || has_one_source(goal, lane)))
            try_insert(search, priced, to, effort);
    }
}

static void end_with_pick_from_two(Search *search, const PricedMove *priced, Effort effort) {
    static const uint8_t arrangements[] = {0 | 2 << 2, 0 | 1 << 2, 2 | 3 << 2};
    if (search->unit < 4) return;
    for (uint32_t k = 0; k < COUNT_OF(arrangements) && is_worth(search, 2); k++)
        try_pick_from_two(search, priced, arrangements[k], effort);
}

// Nothing says that the operands are simpler, so they get one move each, unless the goal has so few lanes
// that there are few goals to visit.
void end_with_any_move(Search *search) {
    const Goal *goal = &search->goal;
    // Where blocks must be crossed, other strategies choose better first moves.
    if (goal->source_count > 2 || crosses_blocks(search, goal->width)) return;
    for (Effort effort = EFFORT_ONE_MOVE; effort <= EFFORT_FULL; effort++) {
        if (effort == EFFORT_FULL && (!has_few_lanes(search) || !is_worth(search, 3))) break;
        // The deeper round looks for three moves and no more.
        const uint32_t limit = search->limit, bound = effort == EFFORT_FULL ? 4 * INSTRUCTION - 1 : limit;
        search->limit = min_u32(limit, bound);
        FOR_EACH_OF_FAMILY(priced, search, FAMILY_PICK_FROM_TWO) end_with_pick_from_two(search, priced, effort);
        FOR_EACH_OF_FAMILY(priced, search, FAMILY_INSERT) end_with_insert(search, priced, effort);
        try_endings(search, false, effort);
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
    const Repertoire *moves = search->moves;
    if (goal->source_count == MAX_SOURCES) try_parting(search, goal->from[0] | goal->from[1], EFFORT_FULL);
    for (uint32_t k = 0; k < goal->source_count; k++) {
        const Places own = goal->from[goal->sources[k]];
        if (k == 0 || goal->source_count > 2 || goal->zeros) try_parting(search, own, EFFORT_FULL);
        if (own & ~goal->in_place && goal->source_count <= 2 && is_worth(search, 2))
            try_parting(search, own & goal->in_place, EFFORT_ONE_MOVE);
    }
    try_parting(search, goal->zeros, EFFORT_FULL);
    try_clears(search, EFFORT_FULL);
    if (goal->source_count > 1) return;
    if (goal->width > moves->block_bytes && is_worth(search, 3))
        try_parting(search, places_that_cross(goal, MASK_BYTES - moves->block_bytes), EFFORT_FULL);
    if (!moves->has_byte_table && search->unit <= 2 && is_worth(search, 4))
        try_parting(search, places_moved_like_first(goal), EFFORT_ONE_MOVE);
    if (moves->picks_in_halves && search->unit == 2 && is_worth(search, 6))
        try_parting(search, places_with_bits(goal, 8), EFFORT_FULL);
}

// Bytes that no table can arrange are arranged as words, and packed.
void end_with_pack(Search *search) {
    const Goal *goal = &search->goal;
    if (search->unit > 1 || search->moves->has_byte_table) return;
    if (!has_two_bytes_in_a_word(goal) && search->planner->depth > 1 && search->limit < NO_COST_LIMIT / 2) return;
    FOR_EACH_GROUP(group, search) {
        FOR_EACH_OPTION(option, group, search->moves->available[group->number] & ~group->coarse[1]) {
            if (move_of(search, option)->move.shape == SHAPE_PACK) try_listed(search, option, EFFORT_FULL);
        }
    }
}

// Makes each half by itself.
void end_with_join(Search *search) {
    const Goal *goal = &search->goal;
    const uint32_t block = max_u32(search->moves->block_bytes, goal->width / 2);
    // A move for each block and one to join them; and usually one more to reach an upper block.
    const uint32_t moves = goal->read_width > block ? 4 : 3;
    if (goal->width <= block || search->limit <= moves * search->moves->cheapest + INSTRUCTION / 2) return;
    const Places upper = goal->wanted & ~place_range(0, block);
    FOR_EACH_GROUP(group, search) {
        FOR_EACH_OPTION(option, group, search->moves->available[group->number] & group->coarse[COARSE_LEVELS - 1]) {
            if (option->granule != block) continue;
            const uint32_t shape = move_of(search, option)->move.shape;
            if (shape == SHAPE_ZIP || (shape == SHAPE_REPLACE_LOW && !(upper & ~goal->in_place)))
                try_listed(search, option, EFFORT_FULL);
        }
    }
}
