// Finds which of its architecture's moves a CPU has, and what each costs there.
#include "shuffle/search.h"

static PricedMove price_move(const Target *target, const Move *row, uint32_t width) {
    const MoveSet *set = moves_of(target);
    PricedMove priced = {.move = *row};
    const Move *move = &priced.move;
    if (!(row->widths & width) || (set->adapt && !set->adapt(target, &priced.move, width))) return priced;
    priced.width = (uint8_t)width;
    priced.operand_count = (uint8_t)move_operand_count(move);
    priced.kept_bits = (uint8_t)((MASK_BYTES - move->span) | (move->unit - 1));
    priced.costs[false] = (uint16_t)(move->cost + move->constant_cost);
    priced.costs[true] = (uint16_t)(move->cost + move->constant_cost / LOOP_DISCOUNT);
    return priced;
}

// Two rows may say the same, as a shift by words does among those by bytes.
static bool is_no_worse(const PricedMove *first, const PricedMove *later) {
    return first->width && first->move.flags == later->move.flags && first->move.shape != SHAPE_PACK &&
           first->costs[false] <= later->costs[false] && first->costs[true] <= later->costs[true];
}

static OptionSet useful_options(const OptionGroup *group, const PricedMove *rows) {
    OptionSet useful = 0;
    for (uint32_t k = 0; k < group->count; k++) {
        const uint32_t row = group->options[k].row, repeated = group->options[k].repeated_row;
        if (rows[row].width && (repeated == row || !is_no_worse(&rows[repeated], &rows[row])))
            useful |= UINT64_C(1) << k;
    }
    return useful;
}

static void price_listed_moves(Repertoire *repertoire, uint32_t width) {
    const Target *target = &repertoire->target;
    const MoveRows *rows = moves_of(target)->rows;
    const OptionTable *table = repertoire->table;
    const uint32_t first = table->first_group[width_index(width)], end = table->first_group[width_index(width) + 1];
    PricedMove *listed = ARENA_NEW(&target->shuffles->tables, PricedMove, first < end ? rows->count : 1);
    for (uint32_t row = 0; row < rows->count && first < end; row++)
        if (shape_is_listed(rows->items[row].shape)) listed[row] = price_move(target, &rows->items[row], width);
    for (uint32_t k = first; k < end; k++) repertoire->available[k] = useful_options(&table->groups[k], listed);
    repertoire->listed[width_index(width)] = listed;
}

Reach find_reach(Repertoire *repertoire, uint32_t width, uint32_t read_width) {
    const uint32_t widest = max_u32(max_u32(width, read_width), repertoire->block_bytes);
    for (uint32_t each = width; each <= widest; each *= 2)
        if (!repertoire->listed[width_index(each)]) price_listed_moves(repertoire, each);
    const OptionTable *table = repertoire->table;
    const uint32_t first = table->first_group[width_index(width)];
    uint32_t end = table->first_group[width_index(widest) + 1];
    while (end > first && !repertoire->available[end - 1]) end--;
    return (Reach){repertoire->families[width_index(width)], table->groups + first, table->groups + end, widest};
}

static Family family_of(const Move *move) {
    switch (move->shape) {
    case SHAPE_PICK: return move->variant == PICK_FROM_TWO ? FAMILY_PICK_FROM_TWO : FAMILY_PICK;
    case SHAPE_INSERT: return FAMILY_INSERT;
    case SHAPE_CLEAR: return FAMILY_CLEAR;
    case SHAPE_TABLE: return FAMILY_TABLE;
    default: return FAMILY_TWO_SIDED;
    }
}

// Each move goes to the front of its family, so the widths and the rows are taken backward.
static void add_to_families(Repertoire *repertoire, uint32_t width, Arena *arena) {
    const MoveRows *rows = moves_of(&repertoire->target)->rows;
    const PricedMove **families = repertoire->families[width_index(width)];
    if (width < MASK_BYTES)
        memcpy(families, repertoire->families[width_index(2 * width)], sizeof *repertoire->families);
    for (uint32_t left = rows->count; left > 0; left--) {
        const Move *row = &rows->items[left - 1];
        if (shape_is_listed(row->shape) || !(row->widths & width)) continue;
        PricedMove priced = price_move(&repertoire->target, row, width);
        if (!priced.width) continue;
        priced.next = families[family_of(row)];
        families[family_of(row)] = memcpy(ARENA_NEW(arena, PricedMove, 1), &priced, sizeof priced);
        repertoire->has_word_table |= row->shape == SHAPE_TABLE && row->unit == 2;
        repertoire->has_masks |= (row->flags & USES_MASK) != 0;
        if (width != repertoire->block_bytes) continue;
        repertoire->picks_in_halves |= row->shape == SHAPE_PICK && row->variant == PICK_IN_EVEN_SPANS;
        repertoire->has_byte_table |= row->shape == SHAPE_TABLE && row->unit == 1;
    }
}

static const OptionTable *options_of(const Target *target) {
#ifdef WIDE_PLANNER
    for (const Repertoire *known = target->shuffles->repertoires[BUILD]; known; known = known->next)
        if (known->target.arch == target->arch) return known->table;
    Arena *arena = &target->shuffles->tables;
    EffectList effects = {.items = ARENA_NEW(arena, Effect, MAX_EFFECTS)};
    OptionTable *table = ARENA_NEW(arena, OptionTable, 1);
    *table = list_options(moves_of(target)->rows, &effects, ARENA_NEW(arena, OptionGroup, MAX_GROUPS));
    return table;
#else
    return moves_of(target)->options;
#endif
}

static Repertoire *new_repertoire(const Target *target) {
    const MoveSet *set = moves_of(target);
    Arena *arena = &target->shuffles->tables;
    const OptionTable *table = options_of(target);
    Repertoire *repertoire =
        arena_allocate(arena, sizeof *repertoire + table->first_group[WIDTH_COUNT] * sizeof(OptionSet));
    *repertoire = (Repertoire){.next = target->shuffles->repertoires[BUILD],
                               .target = *target,
                               .table = table,
                               .block_bytes = set->block_bytes,
                               .cheapest = INSTRUCTION};
    for (uint32_t width = MASK_BYTES; width >= 8; width /= 2) add_to_families(repertoire, width, arena);
    for (const Move *row = set->rows->items; row < set->rows->items + set->rows->count; row++) {
        if (row->cost >= repertoire->cheapest || row->flags & USES_MASK) continue;
        const PricedMove priced = price_move(target, row, set->block_bytes);
        if (priced.width) repertoire->cheapest = min_u32(repertoire->cheapest, priced.move.cost);
    }
    return repertoire;
}

Repertoire *repertoire_of(const Target *target) {
    for (Repertoire *known = target->shuffles->repertoires[BUILD]; known; known = known->next)
        if (known->target.arch == target->arch && known->target.features == target->features &&
            known->target.layout.big_endian == target->layout.big_endian)
            return known;
    return target->shuffles->repertoires[BUILD] = new_repertoire(target);
}
