// movegen OUTPUT TARGET...: writes those targets' tables of shuffle/options.h, as C. The text is the same on any host.
#include "shuffle/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ARCH(name) extern const MoveRows name##_move_rows;
#include "target/arches.def"
#undef ARCH

static void require(bool condition, const char *problem) {
    if (condition) return;
    (void)fprintf(stderr, "movegen: %s\n", problem);
    exit(EXIT_FAILURE);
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

static void print_table(const char *arch, const MoveRows *rows, EffectList *effects) {
    static OptionGroup groups[MAX_GROUPS];
    const OptionTable table = list_options(rows, effects, groups);
    printf("\nstatic const OptionGroup %s_groups[] = {\n", arch);
    for (uint32_t i = 0; i < table.first_group[WIDTH_COUNT]; i++) print_group(&groups[i]);
    printf("};\nconst OptionTable %s_options = {%s_groups, move_effects, {", arch, arch);
    for (uint32_t i = 0; i <= WIDTH_COUNT; i++) printf("%d, ", table.first_group[i]);
    printf("}};\n");
}

static void print_effects(const EffectList *effects) {
    printf("\nconst Effect move_effects[] = {\n");
    for (const Effect *e = effects->items; e < effects->items + effects->count; e++) {
        printf("{{{");
        for (uint32_t i = 0; i < MASK_BYTES; i++) printf("%d,", e->pattern.bytes[i]);
        printf("}}, %#x, %#x, {%#x, %#x}},\n", e->from_b, e->zeros, e->keeps[0], e->keeps[1]);
    }
    printf("};\n");
}

int main(int argc, char **argv) {
    static Effect items[MAX_EFFECTS];
    static EffectList effects = {.items = items};
    require(argc > 2, "usage: movegen OUTPUT TARGET...");
    require(freopen(argv[1], "w", stdout), "cannot open the output");
    printf("// Made by tools/movegen from each target's moves.c.\n#include \"shuffle/options.h\"\n");
    for (int i = 2; i < argc; i++) {
#define ARCH(name)                                                                                                     \
    if (!strcmp(argv[i], #name)) print_table(#name, &name##_move_rows, &effects);
#include "target/arches.def"
#undef ARCH
    }
    print_effects(&effects);
    require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the output");
    return EXIT_SUCCESS;
}
