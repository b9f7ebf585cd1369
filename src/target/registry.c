// The list of architectures, and the reading of triples, CPU names and feature lists.
#include "target/registry.h"

#include "machine/encoding.h"

#define ARCH(folder) extern const Arch folder##_arch;
#include "target/arches.def"
#undef ARCH

static const Arch *const arches[] = {
#define ARCH(folder) &folder##_arch,
#include "target/arches.def"
#undef ARCH
    NULL};

// Systems whose object format or calling convention riffle does not have, by the start of a part of the triple.
static const struct {
    const char *part, *system;
} refused_systems[] = {
    {"darwin", "Darwin"},  {"macos", "Darwin"},    {"ios", "Darwin"},       {"tvos", "Darwin"},
    {"watchos", "Darwin"}, {"xros", "Darwin"},     {"driverkit", "Darwin"}, {"apple", "Darwin"},
    {"macho", "Darwin"},   {"windows", "Windows"}, {"win32", "Windows"},    {"mingw", "Windows"},
    {"cygwin", "Windows"}, {"msvc", "Windows"},    {"uefi", "UEFI"},        {"aix", "AIX"},
    {"gnux32", "x32"},     {"muslx32", "x32"},     {"gnu_ilp32", "ILP32"},
};

static bool is_named(const char *name, const char *chars, size_t length) {
    return strncmp(name, chars, length) == 0 && name[length] == '\0';
}

static bool starts_with(const char *string, const char *prefix) { return strncmp(string, prefix, strlen(prefix)) == 0; }

Platform host_platform(void) {
    const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    for (const Arch *const *arch = arches; *arch; arch++)
        for (const ArchName *name = (*arch)->names; (*arch)->host_features && name->name; name++)
            if (name->layout.big_endian == big_endian) return (Platform){*arch, name};
    return (Platform){NULL, NULL};
}

bool platform_is_host(Platform platform) {
    const Platform host = host_platform();
    return host.arch && platform.arch == host.arch && platform.name->layout.big_endian == host.name->layout.big_endian;
}

static Platform platform_named(const char *chars, size_t length, Errors *errors, Position position) {
    if (is_named("native", chars, length)) {
        const Platform host = host_platform();
        if (!host.arch) fail(errors, ERROR_UNSUPPORTED, position, "this machine is not a target; name a triple");
        return host;
    }
    for (const Arch *const *arch = arches; *arch; arch++)
        for (const ArchName *name = (*arch)->names; name->name; name++)
            if (is_named(name->name, chars, length)) return (Platform){*arch, name};
    fail(errors, ERROR_UNSUPPORTED, position,
         "unsupported architecture '%.*s'; riffle has x86_64, aarch64, armv7, powerpc64le and powerpc64", (int)length,
         chars);
}

static bool uses_function_descriptors(Platform platform) {
    const Target target = {.arch = platform.arch, .layout = platform.name->layout};
    const Encoding *encoding = platform.arch->encoding;
    return encoding->has_function_descriptors && encoding->has_function_descriptors(&target);
}

static void check_system(const char *triple, Platform platform, Errors *errors, Position position) {
    for (const char *dash = strchr(triple, '-'); dash; dash = strchr(dash + 1, '-')) {
        const char *part = dash + 1;
        const size_t length = strcspn(part, "-");
        for (uint32_t i = 0; i < COUNT_OF(refused_systems); i++)
            if (starts_with(part, refused_systems[i].part))
                fail(errors, ERROR_UNSUPPORTED, position,
                     "'%s' is a triple for %s, which is not supported; riffle writes ELF, as for %s-linux-gnu", triple,
                     refused_systems[i].system, platform.name->name);
        if (is_named("eabi", part, length) || is_named("gnueabi", part, length) || is_named("musleabi", part, length) ||
            starts_with(part, "androideabi"))
            fail(errors, ERROR_UNSUPPORTED, position,
                 "'%s' is a soft-float triple, which is not supported; use armv7-linux-gnueabihf", triple);
        const bool reserves_x18 =
            starts_with(part, "android") || starts_with(part, "fuchsia") || starts_with(part, "ohos");
        if (reserves_x18 && platform.arch->isa == ISA_AARCH64)
            fail(errors, ERROR_UNSUPPORTED, position,
                 "'%s' is a triple for a system that reserves x18, which is not supported; use aarch64-linux-gnu",
                 triple);
        const bool is_elfv2 = starts_with(part, "musl") || starts_with(part, "freebsd") || starts_with(part, "openbsd");
        if (is_elfv2 && uses_function_descriptors(platform))
            fail(errors, ERROR_UNSUPPORTED, position,
                 "'%s' is a triple for big-endian ELFv2, which is not supported; use powerpc64-linux-gnu", triple);
    }
}

Platform find_platform(const char *triple, const char *arch, Errors *errors, Position position) {
    if (!triple || !triple[0]) triple = "native";
    const Platform platform = arch ? platform_named(arch, strlen(arch), errors, NO_POSITION)
                                   : platform_named(triple, strcspn(triple, "-"), errors, position);
    check_system(triple, platform, errors, position);
    return platform;
}

static Features with_implied(const Arch *arch, Features features) {
    Features all = features;
    for (const FeatureName *feature = arch->features; feature->name; feature++)
        if (features & feature->bit) all |= feature->implies;
    return all;
}

static const CpuName *find_cpu(const Arch *arch, const char *name) {
    for (const CpuName *cpu = arch->cpus; cpu->name; cpu++)
        if (strcmp(cpu->name, name) == 0) return cpu;
    return NULL;
}

Features cpu_features(Platform platform, const char *name, Errors *errors) {
    if (name && strcmp(name, "native") == 0) {
        if (!platform_is_host(platform))
            fail(errors, ERROR_INVALID, NO_POSITION, "the CPU 'native' is not one for %s", platform.name->name);
        return platform.arch->host_features();
    }
    const CpuName *cpu = name ? find_cpu(platform.arch, name) : NULL;
    if (!cpu && (!name || strcmp(name, "generic") == 0)) cpu = find_cpu(platform.arch, platform.name->default_cpu);
    if (!cpu) fail(errors, ERROR_INVALID, NO_POSITION, "unknown CPU '%s' for %s", name, platform.name->name);
    return cpu->features;
}

static const FeatureName *find_feature(const Arch *arch, const char *chars, size_t length) {
    for (const FeatureName *feature = arch->features; feature->name; feature++)
        if (is_named(feature->name, chars, length)) return feature;
    return NULL;
}

// Applies a list such as "+avx,-fma". Unknown names are ignored: with a warning, unless `errors` is null.
static Features apply_features(const Arch *arch, Features features, const char *list, Errors *errors) {
    while (list && *list) {
        const bool is_off = *list == '-';
        if (*list == '+' || *list == '-') list++;
        const size_t length = strcspn(list, ",");
        const FeatureName *feature = find_feature(arch, list, length);
        if (!feature && length && errors)
            warn(errors, NO_POSITION, "riffle makes no use of a feature '%.*s' on this target", (int)length, list);
        if (feature && !is_off) features |= feature->bit | feature->implies;
        for (const FeatureName *other = arch->features; feature && is_off && other->name; other++)
            if ((other->bit | other->implies) & feature->bit) features &= ~other->bit;
        list += length + (list[length] == ',');
    }
    return features;
}

// Of the required features that are missing, the one that implies the most; or null.
static const FeatureName *missing_feature(const Arch *arch, Features features) {
    const FeatureName *missing = NULL;
    for (const FeatureName *feature = arch->features; feature->name; feature++)
        if (feature->bit & arch->required_features & ~features && (!missing || feature->implies & missing->bit))
            missing = feature;
    return missing;
}

static Features complete(const Arch *arch, Features features) {
    return with_implied(arch, features | arch->required_features);
}

TargetChoice choose_target(Platform platform, Features cpu, const char *features, Errors *errors) {
    const Arch *arch = platform.arch;
    TargetChoice choice = {.platform = platform, .cpu = complete(arch, cpu), .features = features};
    const Features chosen = apply_features(arch, choice.cpu, features, errors);
    const FeatureName *missing = missing_feature(arch, chosen);
    if (missing)
        fail(errors, ERROR_UNSUPPORTED, NO_POSITION, "the feature '%s' cannot be turned off: riffle requires it on %s",
             missing->name, platform.name->name);
    choice.target = (Target){
        .arch = arch, .layout = platform.name->layout, .features = chosen, .vector_bytes = arch->vector_bytes(chosen)};
    return choice;
}

static bool are_same(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

const Target *function_target(TargetChoice *choice, const Function *fn, Errors *errors) {
    if (!fn->cpu && !fn->features) return &choice->target;
    if (are_same(fn->cpu, choice->function_cpu) && are_same(fn->features, choice->function_features))
        return &choice->for_function;

    const Arch *arch = choice->platform.arch;
    const CpuName *cpu = fn->cpu ? find_cpu(arch, fn->cpu) : NULL;
    Features features = cpu ? complete(arch, cpu->features) : choice->cpu;
    features = apply_features(arch, apply_features(arch, features, fn->features, NULL), choice->features, NULL);
    const FeatureName *missing = missing_feature(arch, features);
    if (missing && !choice->has_warned) {
        warn(errors, fn->position, "functions turn off the feature '%s', but riffle requires it and uses it anyway",
             missing->name);
        choice->has_warned = true;
    }
    choice->function_cpu = fn->cpu;
    choice->function_features = fn->features;
    choice->for_function = choice->target;
    choice->for_function.features = complete(arch, features);
    choice->for_function.vector_bytes = arch->vector_bytes(choice->for_function.features);
    return &choice->for_function;
}
