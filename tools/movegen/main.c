// movegen OUTPUT TARGET...: writes those targets' tables of shuffle/options.h, as C. The text is the same on any host.
// Like the planner, it is built a second time for registers of 64 bytes.
#include "shuffle/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WIDE_PLANNER
#define ARCHES "wide/arches.def"
#define PREAMBLE "#define WIDE_PLANNER\n"
#else
#define ARCHES "target/arches.def"
#define PREAMBLE ""
#endif

#define ARCH(name) extern const MoveRows name##_move_rows;
#include ARCHES
#undef ARCH

enum { MAX_EFFECTS = 4096, MAX_GROUPS = 32 };

typedef struct {
    Effect items[MAX_EFFECTS];
    uint32_t count;
} Effects;

typedef struct {
    OptionGroup groups[MAX_GROUPS];
    uint32_t count;
} Groups;

static void require(bool condition, const char *problem) {
    if (condition) return;
    (void)fprintf(stderr, "movegen: %s\n", problem);
    exit(EXIT_FAILURE);
}

static uint16_t effect_number(Effects *effects, const Goal *result) {
    for (uint32_t i = 0; i < effects->count; i++)
        if (masks_equal(&effects->items[i].pattern, &result->mask)) return (uint16_t)i;
    require(effects->count < MAX_EFFECTS, "too many effects");
    effects->items[effects->count] =
        (Effect){result->mask, result->from[1], result->zeros, {bytes_read(result, 0), bytes_read(result, 1)}};
    return (uint16_t)effects->count++;
}

static uint8_t first_row_like(const Groups *table, const Option *option) {
    for (const OptionGroup *group = table->groups; group < table->groups + table->count; group++)
        for (uint32_t k = 0; k < group->count; k++)
            if (group->options[k].effect == option->effect) return group->options[k].row;
    return option->row;
}

static OptionGroup *group_with_room(Groups *table, uint32_t width) {
    OptionGroup *last = table->count ? &table->groups[table->count - 1] : NULL;
    if (last && last->width == width && last->count < GROUP_SIZE) return last;
    require(table->count < MAX_GROUPS, "too many moves");
    table->groups[table->count] = (OptionGroup){.number = (uint8_t)table->count, .width = (uint8_t)width};
    return &table->groups[table->count++];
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

static void add_row(Groups *table, Effects *effects, const Move *move, uint32_t row, uint32_t width) {
    const ParameterRange range = move_parameters(move, width);
    for (uint32_t parameter = range.first; parameter < range.end; parameter += range.step) {
        require(row <= UINT8_MAX && parameter <= UINT8_MAX, "too many rows or parameters");
        const ByteMask pattern = move_pattern(&(MoveUse){.move = move, .width = width, .parameter = parameter});
        Goal result;
        goal_init(&result, &pattern);
        const uint32_t kept = count_ones(bytes_read(&result, 0)) + count_ones(bytes_read(&result, 1));
        require(move->shape == SHAPE_SPLAT || kept == count_ones(result.sourced), "only a splat may repeat a byte");
        Option option = {.effect = effect_number(effects, &result),
                         .row = (uint8_t)row,
                         .width = (uint8_t)width,
                         .parameter = (uint8_t)parameter,
                         .granule = (uint8_t)goal_unit(&result)};
        option.repeated_row = first_row_like(table, &option);
        add_to_group(group_with_room(table, width), option, &result, move->shape == SHAPE_SPLAT);
    }
}

static void print_sets(const OptionSet *sets, uint32_t count) {
    printf("{");
    for (uint32_t i = 0; i < count; i++) printf("%#" PRIx64 ",", sets[i]);
    printf("},\n");
}

static void print_index(const OptionSet (*index)[4]) {
    printf("{");
    for (uint32_t place = 0; place < INDEXED_PLACES; place++) print_sets(index[place], 4);
    printf("},\n");
}

static void print_group(const OptionGroup *group) {
    printf("{");
    print_index(group->by_low_bits);
    print_index(group->by_high_bits);
    print_sets(group->from_b, MASK_BYTES);
    print_sets(group->zeros, MASK_BYTES);
    print_sets(group->coarse, COARSE_LEVELS);
    printf("%#" PRIx64 ", %d, %d, %d, {\n", group->splats, group->number, group->width, group->count);
    for (const Option *o = group->options; o < group->options + group->count; o++)
        printf("{%d, %d, %d, %d, %d, %d},\n", o->effect, o->row, o->width, o->parameter, o->granule, o->repeated_row);
    printf("}},\n");
}

static void print_table(const char *arch, const MoveRows *rows, Effects *effects) {
    static Groups table;
    uint32_t ends[WIDTH_COUNT];
    table.count = 0;
    for (uint32_t width = 8; width <= MASK_BYTES; width *= 2) {
        for (uint32_t row = 0; row < rows->count; row++)
            if (rows->items[row].widths & width && shape_is_listed(rows->items[row].shape))
                add_row(&table, effects, &rows->items[row], row, width);
        ends[width_index(width)] = table.count;
    }
    printf("\nstatic const OptionGroup %s_groups[] = {\n", arch);
    for (uint32_t i = 0; i < table.count; i++) print_group(&table.groups[i]);
    printf("};\nconst OptionTable %s_options = {%s_groups, {0", arch, arch);
    for (uint32_t i = 0; i < WIDTH_COUNT; i++) printf(", %u", ends[i]);
    printf("}};\n");
}

static void print_effects(const Effects *effects) {
    printf("\nconst Effect move_effects[] = {\n");
    for (const Effect *e = effects->items; e < effects->items + effects->count; e++) {
        printf("{{{");
        for (uint32_t i = 0; i < MASK_BYTES; i++) printf("%d,", e->pattern.bytes[i]);
        printf("}}, %#" PRIx64 ", %#" PRIx64 ", ", (uint64_t)e->from_b, (uint64_t)e->zeros);
        print_sets((const OptionSet[]){e->keeps[0], e->keeps[1]}, 2);
        printf("},\n");
    }
    printf("};\n");
}

int main(int argc, char **argv) {
    static Effects effects;
    require(argc > 2, "usage: movegen OUTPUT TARGET...");
    require(freopen(argv[1], "w", stdout), "cannot open the output");
    printf("// Made by tools/movegen from each target's moves.c.\n" PREAMBLE "#include \"shuffle/options.h\"\n");
    for (int i = 2; i < argc; i++) {
#define ARCH(name)                                                                                                     \
    if (!strcmp(argv[i], #name)) print_table(#name, &name##_move_rows, &effects);
#include ARCHES
#undef ARCH
    }
    print_effects(&effects);
    require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the output");
    return EXIT_SUCCESS;
}
