// The entry point for libFuzzer. Any text may be refused, but none may crash riffle or make it blame itself.
// The text's size chooses the target and the options.
#include <riffle/riffle.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef enum { VARIANT_UNOPTIMIZED, VARIANT_ASSEMBLY, VARIANT_STATIC, VARIANT_COUNT = 8 } Variant;

typedef struct {
    const char *triple, *cpu;
} Target;

static const Target targets[] = {{"x86_64-linux-gnu", "x86-64"},          {"x86_64-linux-gnu", "x86-64-v2"},
                                 {"x86_64-linux-gnu", "x86-64-v3"},       {"aarch64-linux-gnu", "generic"},
                                 {"armv7-linux-gnueabihf", "cortex-a15"}, {"powerpc64le-linux-gnu", "pwr8"},
                                 {"powerpc64le-linux-gnu", "pwr9"},       {"powerpc64-linux-gnu", "pwr9"}};

enum { TARGET_COUNT = sizeof targets / sizeof *targets };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Target target = targets[size % TARGET_COUNT];
    const Variant variant = (Variant)(size / TARGET_COUNT % VARIANT_COUNT);
    const unsigned level = variant == VARIANT_UNOPTIMIZED ? 0 : 2;
    riffle_context *context = riffle_context_create();
    if (!context || !riffle_set_triple(context, target.triple) || !riffle_set_cpu(context, target.cpu)) abort();
    riffle_set_verify(context, true);
    riffle_set_optimization(context, level);
    riffle_set_pic(context, variant != VARIANT_STATIC);
    riffle_module *module = riffle_module_parse(context, (const char *)data, size);
    const bool failed =
        !module || !riffle_module_emit(module, variant == VARIANT_ASSEMBLY ? RIFFLE_ASSEMBLY : RIFFLE_OBJECT, NULL);
    if (failed && riffle_last_error(context)->kind == RIFFLE_INTERNAL) {
        (void)fprintf(stderr, "riffle -verify -mtriple=%s -mcpu=%s -O%u: %s\n", target.triple, target.cpu, level,
                      riffle_last_error(context)->message);
        abort();
    }
    riffle_module_free(module);
    riffle_context_free(context);
    return 0;
}
