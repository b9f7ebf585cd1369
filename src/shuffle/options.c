// Sets planners up: lists the moves that a target has, and indexes them.
#include "shuffle/search.h"

// A constant or a zero that is made before a loop still takes a register.
enum { LOOP_DISCOUNT = 8 };

// One register of zeros often serves several moves.
enum { ZERO_COST = INSTRUCTION - 3 };

// A bit for each hash of a pattern that has been listed.
typedef struct {
    uint64_t words[16];
} PatternFilter;

static bool may_have_seen(PatternFilter *filter, const ByteMask *pattern) {
    const uint32_t hash = hash_bytes(pattern, sizeof *pattern);
    uint64_t *word = &filter->words[hash / 64 % COUNT_OF(filter->words)];
    const bool was_set = *word >> hash % 64 & 1;
    *word |= UINT64_C(1) << hash % 64;
    return was_set;
}

// Two rows may say the same, as a shift by words does among those by bytes.
static bool repeats_cheaper_option(const Options *options, const Option *option) {
    for (const Option *other = options->listed.items; other < options->listed.items + options->listed.count; other++)
        if (other->pattern.words[0] == option->pattern.words[0] && masks_equal(&other->pattern, &option->pattern) &&
            other->move->flags == option->move->flags && other->cost <= option->cost &&
            other->move->shape != SHAPE_PACK)
            return true;
    return false;
}

static void add_listed(ShufflePlanner *planner, Options *options, Option option, PatternFilter *seen) {
    const ParameterRange range = move_parameters(option.move, option.width);
    for (uint32_t parameter = range.first; parameter < range.end; parameter += range.step) {
        option.parameter = (uint8_t)parameter;
        option.pattern = move_pattern(&(MoveUse){.move = option.move, .width = option.width, .parameter = parameter});
        if (may_have_seen(seen, &option.pattern) && repeats_cheaper_option(options, &option)) continue;
        Goal effect;
        goal_init(&effect, &option.pattern);
        option.from_b = effect.from[1];
        option.zeros = effect.zeros;
        option.granule = (uint8_t)goal_unit(&effect);
        for (uint32_t k = 0; k < 2; k++) option.keeps[k] = bytes_read(&effect, k);
        if (options->listed.count == MAX_LISTED)
            fail(planner->options_arena->errors, ERROR_INTERNAL, NO_POSITION, "too many moves");
        ARRAY_PUSH(planner->options_arena, options->listed, option);
    }
}

// No fewer than will be listed.
static uint32_t count_listed(const MoveSet *set, uint32_t width) {
    uint32_t count = 1;
    for (const Move *row = set->moves; row < set->moves + set->count; row++) {
        const ParameterRange range = move_parameters(row, width);
        if (row->widths & width && shape_is_listed(row->shape))
            count += (range.end - range.first + range.step - 1) / range.step;
    }
    return min_u32(count, MAX_LISTED);
}

static bool adapt_move(const Target *target, Move *move, uint32_t width) {
    const MoveSet *set = target->arch->moves;
    return move->widths & width && (!set->adapt || set->adapt(target, move, width));
}

void planner_list_options(ShufflePlanner *planner, Options *options) {
    const uint32_t width = 8U << (options - planner->options);
    const MoveSet *set = planner->target.arch->moves;
    const Options *twin = planner->twin ? &planner->twin[width / 16] : NULL;
    const bool is_listed = twin && twin->is_ready && !twin->lists_constants;
    *options = (Options){0};
    if (is_listed)
        options->listed = twin->listed;
    else
        ARRAY_RESERVE(planner->options_arena, options->listed, count_listed(set, width));
    ARRAY_RESERVE(planner->options_arena, options->computed, 1U);
    PatternFilter seen = {{0}};
    for (const Move *row = set->moves; row < set->moves + set->count; row++) {
        Move adapted = *row;
        if ((is_listed && shape_is_listed(row->shape)) || !adapt_move(&planner->target, &adapted, width)) continue;
        options->lists_constants |= shape_is_listed(row->shape) && adapted.constant_cost;
        const Move *move = arena_copy(planner->options_arena, &adapted, sizeof adapted);
        const uint32_t cost = move->cost + move->constant_cost / (planner->is_in_loop ? LOOP_DISCOUNT : 1U);
        const Option option = {
            .width = (uint8_t)width, .operand_count = (uint8_t)move_operand_count(move), .cost = cost, .move = move};
        if (shape_is_listed(move->shape))
            add_listed(planner, options, option, &seen);
        else
            ARRAY_PUSH(planner->options_arena, options->computed, option);
    }
    options->is_ready = true;
}

void planner_index_place(ShufflePlanner *planner, Options *options, uint32_t place) {
    OptionSet *sets = ARENA_ZEROED(planner->options_arena, OptionSet, MASK_BYTES);
    for (uint32_t k = 0; k < options->listed.count; k++) {
        const uint32_t origin = options->listed.items[k].pattern.bytes[place];
        if (origin < BYTE_ZERO) sets[label_byte(origin)].words[k / 64] |= UINT64_C(1) << k % 64;
    }
    options->bringing[place] = sets;
}

static ShufflePlanner *find_planner(ShufflePlanner *planner, const Target *target, bool is_in_loop) {
    for (; planner; planner = planner->next)
        if (planner->target.arch == target->arch && planner->target.features == target->features &&
            planner->target.layout.big_endian == target->layout.big_endian && planner->is_in_loop == is_in_loop)
            break;
    return planner;
}

static ShufflePlanner *add_planner(ShuffleMemory *memory, const Target *target, bool is_in_loop) {
    Arena *arena = &memory->tables;
    const MoveSet *set = target->arch->moves;
    const ShufflePlanner *twin = find_planner(memory->planners, target, !is_in_loop);
    ShufflePlanner *planner = ARENA_NEW(arena, ShufflePlanner, 1);
    *planner = (ShufflePlanner){.next = memory->planners,
                                .twin = twin ? twin->options : NULL,
                                .arena = &memory->work,
                                .options_arena = arena,
                                .options = ARENA_ZEROED(arena, Options, MASK_BYTES / 16 + 1),
                                .target = *target,
                                .is_in_loop = is_in_loop,
                                .block_bytes = set->block_bytes,
                                .cheapest = INSTRUCTION};
    for (const Move *row = set->moves; row < set->moves + set->count; row++) {
        Move move = *row;
        if (!adapt_move(target, &move, set->block_bytes)) continue;
        planner->cheapest = min_u32(planner->cheapest, move.cost);
        planner->picks_in_halves |= move.shape == SHAPE_PICK && move.variant == PICK_IN_EVEN_SPANS;
        planner->has_byte_table |= move.shape == SHAPE_TABLE && move.unit == 1;
    }
    for (uint32_t leaf = 0; leaf < SATISFIED_BY_NOTHING; leaf++)
        planner->leaves[leaf] = (Recipe){.leaf = (uint8_t)leaf, .reads = (uint8_t)(leaf < MAX_SOURCES ? 1 << leaf : 0)};
    planner->leaves[SATISFIED_BY_ZERO].cost = ZERO_COST / (is_in_loop ? LOOP_DISCOUNT : 1U);
    return memory->planners = planner;
}

ShufflePlanner *shuffle_planner(const Target *target, bool is_in_loop) {
    ShufflePlanner *planner = find_planner(target->shuffles->planners, target, is_in_loop);
    return planner ? planner : add_planner(target->shuffles, target, is_in_loop);
}

void shuffle_memory_init(ShuffleMemory *memory, Errors *errors) {
    *memory = (ShuffleMemory){.tables.errors = errors, .work.errors = errors};
}

void shuffle_memory_free(ShuffleMemory *memory) {
    arena_free(&memory->tables);
    arena_free(&memory->work);
}
