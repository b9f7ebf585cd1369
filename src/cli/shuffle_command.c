// riffle shuffle: shows the best instructions for one shuffle, for people who write SIMD by hand.
#include "commands.h"
#include "flags.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Shows the best instructions for a shuffle of two vectors, a and b, and the lanes after each step.\n"
    "\n"
    "Usage: riffle shuffle TYPE MASK [FLAG...]\n"
    "\n"
    "  TYPE                a vector of 64, 128, 256 or, for AVX-512, 512 bits, such as v16i8 or v4f64\n"
    "  MASK                for each lane of the result, separated by commas: an index into the lanes of a\n"
    "                      followed by those of b, z for zero, or u for undefined\n"
    "  -mtriple, -mcpu, -march, -mattr\n"
    "                      show one target, not one of each kind\n"
    "  -emit=diagram|c|ir  a diagram with the assembly (the default), a C function in intrinsics,\n"
    "                      or LLVM IR; C is for this machine's architecture unless a flag names another\n"
    "\n"
    "Examples:\n"
    "  riffle shuffle v8i32 0,8,1,9,2,10,3,11\n"
    "  riffle shuffle v4f32 3,z,u,4 -mcpu=haswell\n"
    "  riffle shuffle v8i16 1,0,3,2,5,4,7,6 -mtriple=aarch64-linux-gnu --emit=c\n";

static const struct {
    const char *title, *triple, *cpu;
    bool has_512_bits;
} machines[] = {
    {"SSE2", "x86_64-linux-gnu", "x86-64", false},
    {"SSE4", "x86_64-linux-gnu", "x86-64-v2", false},
    {"AVX2", "x86_64-linux-gnu", "x86-64-v3", false},
    {"AVX-512", "x86_64-linux-gnu", "x86-64-v4", true},
    {"Ice Lake", "x86_64-linux-gnu", "icelake-server", true},
    {"AArch64", "aarch64-linux-gnu", "generic", false},
    {"ARMv7", "armv7-linux-gnueabihf", "cortex-a15", false},
    {"POWER8", "powerpc64le-linux-gnu", "pwr8", false},
    {"POWER9", "powerpc64le-linux-gnu", "pwr9", false},
    {"POWER9 big-endian", "powerpc64-linux-gnu", "pwr9", false},
};

enum { MACHINE_COUNT = sizeof machines / sizeof *machines };

// Counts the instructions of the one function but for its return, and prints them if asked.
static unsigned list_instructions(const char *assembly, bool prints) {
    unsigned count = 0;
    const char *held = NULL;
    for (const char *line = assembly; line; line = strchr(line + 1, '\n')) {
        if (strncmp(line, "\n\t", 2) != 0 || line[2] == '.') continue;
        if (held && prints) printf("      %.*s\n", (int)strcspn(held, "\n"), held);
        count += held != NULL;
        held = line + 2;
    }
    return count;
}

static bool show_diagram(riffle_context *context, const char *title, const char *type, const char *mask) {
    const char *ir = riffle_explain_shuffle(context, type, mask, RIFFLE_SHUFFLE_IR);
    riffle_module *module = ir ? riffle_module_parse(context, ir, strlen(ir)) : NULL;
    size_t size = 0;
    const char *assembly = module ? riffle_module_emit(module, RIFFLE_ASSEMBLY, &size) : NULL;
    const riffle_shuffle_format format =
        uses_colour(STDOUT_FILENO) ? RIFFLE_SHUFFLE_COLOURED_DIAGRAM : RIFFLE_SHUFFLE_DIAGRAM;
    const char *diagram = assembly ? riffle_explain_shuffle(context, type, mask, format) : NULL;
    if (diagram) {
        const unsigned cost = list_instructions(assembly, false);
        printf("%s: %u instruction%s\n%s", title, cost, cost == 1 ? "" : "s", diagram);
        list_instructions(assembly, true);
    }
    riffle_module_free(module);
    return diagram != NULL;
}

// Without a triple, a CPU belongs to the first architecture that knows it.
static bool choose_triple(riffle_context *context, const char *cpu) {
    for (size_t i = 0; i < MACHINE_COUNT && strcmp(cpu, "generic") != 0; i++) {
        if (!riffle_set_triple(context, machines[i].triple)) return false;
        const char *name = NULL;
        for (size_t k = 0; (name = riffle_cpu_name(context, k)) != NULL; k++)
            if (strcmp(name, cpu) == 0) return true;
    }
    return riffle_set_triple(context, NULL);
}

// The library says what is wrong with a type that is malformed.
static bool has_512_bits(const char *type) {
    char *end = NULL;
    const unsigned long lanes = *type ? strtoul(type + 1, &end, 10) : 0;
    return lanes && *end && lanes * strtoul(end + 1, NULL, 10) == 512;
}

static bool show_shuffle(riffle_context *context, const CommonFlags *common, riffle_shuffle_format format,
                         char **arguments) {
    const char *type = arguments[0], *mask = arguments[1];
    if (common->cpu && !common->triple && !common->arch && !choose_triple(context, common->cpu)) return false;
    if (format != RIFFLE_SHUFFLE_DIAGRAM) {
        const char *text = riffle_explain_shuffle(context, type, mask, format);
        if (text) printf("%s", text);
        return text != NULL;
    }
    const char *const names[] = {common->cpu, common->arch, common->triple, common->features};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i] && *names[i]) return show_diagram(context, names[i], type, mask);
    size_t shown = 0;
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        if (has_512_bits(type) && !machines[i].has_512_bits) continue;
        if (!riffle_set_triple(context, machines[i].triple)) return false;
        if (!riffle_cpu_name(context, 0)) continue; // the build has left this one out
        if (shown++) putchar('\n');
        if (!riffle_set_cpu(context, machines[i].cpu) || !show_diagram(context, machines[i].title, type, mask))
            return false;
    }
    // With no machine to show, the library says why.
    return shown || riffle_explain_shuffle(context, type, mask, format);
}

int shuffle_command(riffle_context *context, int count, char **arguments) {
    static const char *const names[] = {"diagram", "c", "ir", NULL};
    static const riffle_shuffle_format formats[] = {RIFFLE_SHUFFLE_DIAGRAM, RIFFLE_SHUFFLE_C, RIFFLE_SHUFFLE_IR};
    const char *emit = names[0];
    const Flag flags[] = {{"emit", &emit, NULL}, {NULL, NULL, NULL}};
    CommonFlags common;
    int status = EXIT_SUCCESS;
    count = read_flags(context, count, arguments, flags, help, &common, &status);
    if (count < 0) return status;
    if (count != 2) return report_error("expected a type and a mask, as in 'riffle shuffle v4i32 0,4,z,u'");
    const int choice = choose_value("-emit", emit, names);
    if (choice < 0) return EXIT_FAILURE;
    return show_shuffle(context, &common, formats[choice], arguments) ? EXIT_SUCCESS : report_last_error(context);
}
