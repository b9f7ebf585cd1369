// Asks riffle which features it turns on, for each line `TRIPLE CPU FEATURES` of the input. Prints a line with each
// feature that has a bit, as +name or -name; or the first error or warning.
#include "target/registry.h"

#include <stdio.h>

static void fail_on_warning(void *listener, Position position, const char *message) {
    fail(listener, ERROR_INVALID, position, "warning: %s", message);
}

static void print_features(Errors *errors, const char *triple, const char *cpu, const char *features) {
    if (setjmp(errors->escape)) {
        printf("error: %s\n", errors->message);
        return;
    }
    const Platform platform = find_platform(triple, NULL, errors, NO_POSITION);
    const Target target = choose_target(platform, cpu_features(platform, cpu, errors), features, errors).target;
    for (const FeatureName *feature = platform.arch->features; feature->names; feature++)
        if (feature->bit)
            printf("%c%.*s ", target_has(&target, feature->bit) ? '+' : '-', (int)strcspn(feature->names, " "),
                   feature->names);
    printf("\n");
}

int main(void) {
    static Errors errors = {.on_warning = fail_on_warning, .listener = &errors};
    char triple[64], cpu[64], features[256];
    while (scanf("%63s %63s %255s", triple, cpu, features) == 3) print_features(&errors, triple, cpu, features);
    return 0;
}
