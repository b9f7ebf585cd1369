// Asks the CPU once what it is.
#include "llvm/engine/host.h"

#include "base/word_list.h"
#include "target/registry.h"
#include "llvm/graph/graph.h"

#include <pthread.h>
#include <stdlib.h>

const char *host_triple(void) {
#if defined(__x86_64__)
    return "x86_64-pc-linux-gnu";
#elif defined(__aarch64__)
    return "aarch64-unknown-linux-gnu";
#elif defined(__arm__)
    return "armv7-unknown-linux-gnueabihf";
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
    return "powerpc64le-unknown-linux-gnu";
#elif defined(__powerpc64__)
    return "powerpc64-unknown-linux-gnu";
#else
    return "unknown-unknown-linux-gnu";
#endif
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static const char *cpu_name = "generic", *feature_list = "";

// The C compiler's runtime knows the models up to its own time.
static const char *model_name(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
#define MODEL(name)                                                                                                    \
    if (__builtin_cpu_is(name)) return name;
    // clang-format off
    MODEL("nehalem") MODEL("westmere") MODEL("sandybridge") MODEL("ivybridge") MODEL("haswell") MODEL("broadwell")
    MODEL("skylake") MODEL("skylake-avx512") MODEL("cascadelake") MODEL("icelake-client") MODEL("icelake-server")
    MODEL("tigerlake") MODEL("sapphirerapids") MODEL("alderlake") MODEL("znver1") MODEL("znver2") MODEL("znver3")
    // clang-format on
#endif
                return "";
}

// A hypervisor may hide some of a model's features.
static bool has_all_of(const Arch *arch, Features present, const char *name) {
    for (const CpuName *cpu = arch->cpus; cpu->names; cpu++)
        if (word_list_has(cpu->names, name, strlen(name))) return !(cpu->features & ~present);
    return false;
}

static const char *choose_name(const Arch *arch, Features present) {
    const char *const names[] = {model_name(), "x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64", "pwr9", "pwr8"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (*names[i] && has_all_of(arch, present, names[i])) return names[i];
    return "generic";
}

// Rather than a choice, or something that riffle has no use for.
static bool is_capability(const Arch *arch, const FeatureName *row) {
    return row->bit && !(row->bit & arch->convention_features) &&
           strncmp(row->names, "prefer-", strlen("prefer-")) != 0;
}

// The minuses come first, since each takes along what depends on it.
static char *list_features(const Arch *arch, Features present) {
    char *list = heap_copy("", 0);
    for (const char *sign = "-+"; *sign; sign++) {
        for (const FeatureName *row = arch->features; row->names; row++) {
            if (!is_capability(arch, row) || !(row->bit & ~present) != (*sign == '+')) continue;
            for (const char *name = row->names; *name; name += strcspn(name, " "), name += *name == ' ') {
                char *longer = heap_format("%s%s%c%.*s", list, *list ? "," : "", *sign, (int)strcspn(name, " "), name);
                free(list);
                list = longer;
            }
        }
    }
    return list;
}

static void ask(void) {
    const Platform host = host_platform();
    if (!host.arch) return;
    Errors errors = {0}; // without a list of features, nothing fails
    const Features present = choose_target(host, host.arch->host_features(), NULL, &errors).target.features;
    cpu_name = choose_name(host.arch, present);
    feature_list = list_features(host.arch, present);
}

const char *host_cpu(void) {
    (void)pthread_once(&once, ask);
    return cpu_name;
}

const char *host_feature_list(void) {
    (void)pthread_once(&once, ask);
    return feature_list;
}

char *LLVMGetDefaultTargetTriple(void) { return heap_format("%s", host_triple()); }
char *LLVMGetHostCPUName(void) { return heap_format("%s", host_cpu()); }
char *LLVMGetHostCPUFeatures(void) { return heap_format("%s", host_feature_list()); }

// That of the LLVM whose interface and IR these are. Clients choose their intrinsics by it.
void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
    if (major) *major = 22;
    if (minor) *minor = 1;
    if (patch) *patch = 0;
}
