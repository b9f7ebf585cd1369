// Spells out a target's listed moves with every parameter, and indexes them.
#include "shuffle/options.h"

#include <assert.h>

static uint16_t effect_number(EffectList *effects, const Goal *result) {
    uint32_t slot = mask_hash(&result->mask) % EFFECT_SLOTS;
    for (; effects->slots[slot]; slot = (slot + 1) % EFFECT_SLOTS)
        if (masks_equal(&effects->items[effects->slots[slot] - 1].pattern, &result->mask))
            return effects->slots[slot] - 1;
    assert(effects->count < MAX_EFFECTS);
    effects->items[effects->count] =
        (Effect){result->mask, result->from[1], result->zeros, {bytes_read(result, 0), bytes_read(result, 1)}};
    effects->slots[slot] = (uint16_t)(effects->count + 1);
    return (uint16_t)effects->count++;
}

typedef struct {
    EffectList *effects;
    OptionGroup *groups;
    uint32_t count;
    uint8_t first_rows[MAX_EFFECTS]; // by effect: one more than the first row that has it
} Listing;

static OptionGroup *group_with_room(Listing *listing, uint32_t width) {
    OptionGroup *last = listing->count ? &listing->groups[listing->count - 1] : NULL;
    if (last && last->width == width && last->count < GROUP_SIZE) return last;
    assert(listing->count < MAX_GROUPS);
    listing->groups[listing->count] = (OptionGroup){.number = (uint8_t)listing->count, .width = (uint8_t)width};
    return &listing->groups[listing->count++];
}

static void add_to_group(OptionGroup *group, Option option, const Goal *result, bool is_splat) {
    const OptionSet bit = UINT64_C(1) << group->count;
    group->options[group->count++] = option;
    FOR_EACH_PLACE(i, result->sourced) {
        group->by_low_bits[i % INDEXED_PLACES][result->mask.bytes[i] & 3] |= bit;
        group->by_high_bits[i % INDEXED_PLACES][result->mask.bytes[i] >> 2 & 3] |= bit;
    }
    FOR_EACH_PLACE(i, result->from[1]) group->from_b[i] |= bit;
    FOR_EACH_PLACE(i, result->zeros) group->zeros[i] |= bit;
    for (uint32_t level = 0; level < COARSE_LEVELS; level++)
        if (option.granule >> level) group->coarse[level] |= bit;
    if (is_splat) group->splats |= bit;
}

static void add_row(Listing *listing, const Move *move, uint32_t row, uint32_t width) {
    const ParameterRange range = move_parameters(move, width);
    for (uint32_t parameter = range.first; parameter < range.end; parameter += range.step) {
        assert(row < UINT8_MAX && parameter <= UINT8_MAX);
        const ByteMask pattern = move_pattern(&(MoveUse){.move = move, .width = width, .parameter = parameter});
        Goal result;
        goal_init(&result, &pattern);
        assert(move->shape == SHAPE_SPLAT ||
               count_ones(bytes_read(&result, 0)) + count_ones(bytes_read(&result, 1)) == count_ones(result.sourced));
        const uint16_t effect = effect_number(listing->effects, &result);
        if (!listing->first_rows[effect]) listing->first_rows[effect] = (uint8_t)(row + 1);
        const Option option = {.effect = effect,
                               .row = (uint8_t)row,
                               .width = (uint8_t)width,
                               .parameter = (uint8_t)parameter,
                               .granule = (uint8_t)goal_unit(&result),
                               .repeated_row = (uint8_t)(listing->first_rows[effect] - 1)};
        add_to_group(group_with_room(listing, width), option, &result, move->shape == SHAPE_SPLAT);
    }
}

OptionTable list_options(const MoveRows *rows, EffectList *effects, OptionGroup *groups) {
    Listing listing = {.effects = effects, .groups = groups};
    OptionTable table = {.groups = groups, .effects = effects->items};
    for (uint32_t width = 8; width <= MASK_BYTES; width *= 2) {
        for (uint32_t row = 0; row < rows->count; row++)
            if (rows->items[row].widths & width && shape_is_listed(rows->items[row].shape))
                add_row(&listing, &rows->items[row], row, width);
        table.first_group[width_index(width) + 1] = (uint8_t)listing.count;
    }
    return table;
}
