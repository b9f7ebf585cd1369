// Reads CPU names and feature lists, by the tables of each arch.c. Those name every CPU and feature that llc knows,
// so a name that they lack is one that llc too warns of and ignores.
#include "base/nearest.h"
#include "base/word_list.h"
#include "lowering/demands.h"
#include "target/registry.h"

static Features with_implied(const Arch *arch, Features features) {
    Features all = features;
    for (const FeatureName *feature = arch->features; feature->names; feature++)
        if (features & feature->bit) all |= feature->implies;
    return all;
}

static Features with_dependents(const Arch *arch, Features features) {
    Features all = features;
    for (const FeatureName *feature = arch->features; feature->names; feature++)
        if (features & feature->implies) all |= feature->bit;
    return all;
}

static Features complete(const Arch *arch, Features features) {
    return with_implied(arch, features | arch->required_features);
}

static bool is_generic(Platform platform, const char *cpu) {
    return !cpu || !cpu[0] || word_list_has(platform.arch->generic_cpus, cpu, strlen(cpu));
}

// Returns whether the CPU is known.
static bool find_cpu(Platform platform, const char *name, Features *features, Errors *errors, Position position) {
    *features = platform.name->features;
    if (is_generic(platform, name)) return true;
    for (const CpuName *cpu = platform.arch->cpus; cpu->names; cpu++) {
        if (!word_list_has(cpu->names, name, strlen(name))) continue;
        *features = cpu->features;
        return true;
    }
    if (word_list_has(platform.arch->lesser_cpus, name, strlen(name)))
        fail(errors, ERROR_UNSUPPORTED, position, "the CPU '%s' is not supported: riffle requires %s", name,
             platform.arch->baseline);
    return false;
}

static _Noreturn void fail_unknown_cpu(Platform platform, const char *name, Errors *errors) {
    NameSearch search = {.given = name, .length = strlen(name)};
    if (platform_is_host(platform)) consider_name(&search, "native", strlen("native"));
    for (size_t i = 0; cpu_name_at(platform.arch, i); i++) {
        const char *known = cpu_name_at(platform.arch, i);
        consider_name(&search, known, strcspn(known, " "));
    }
    if (!search.nearest) fail(errors, ERROR_INVALID, NO_POSITION, "unknown CPU '%s' for %s", name, platform.name->name);
    fail(errors, ERROR_INVALID, NO_POSITION, "unknown CPU '%s' for %s; did you mean '%.*s'?", name, platform.name->name,
         (int)search.nearest_length, search.nearest);
}

Features cpu_features(Platform platform, const char *name, Errors *errors) {
    if (name && strcmp(name, "native") == 0) {
        if (!platform_is_host(platform))
            fail(errors, ERROR_INVALID, NO_POSITION, "the CPU 'native' is not one for %s", platform.name->name);
        return platform.arch->host_features();
    }
    Features features = 0;
    if (!find_cpu(platform, name, &features, errors, NO_POSITION)) fail_unknown_cpu(platform, name, errors);
    return features;
}

const char *cpu_name_at(const Arch *arch, size_t index) {
    const char *name = word_list_skip(arch->generic_cpus, &index);
    for (const CpuName *cpu = arch->cpus; !name && cpu->names; cpu++) name = word_list_skip(cpu->names, &index);
    return name;
}

const char *feature_name_at(const Arch *arch, size_t index) {
    const char *name = NULL;
    for (const FeatureName *feature = arch->features; !name && feature->names; feature++)
        name = word_list_skip(feature->names, &index);
    return name ? name : word_list_skip(arch->harmless_features, &index);
}

// By a hash of a name: the first row of the features that may have it, counting from 1; else 0. A front end lists
// dozens of features, and most of them have no row.
typedef struct {
    uint8_t rows[UINT8_MAX + 1];
} FeatureIndex;

static uint8_t hash_of_name(const char *name, size_t length) {
    return (uint8_t)((uint8_t)name[0] * 37U + (uint8_t)name[length / 2] * 11U + (uint8_t)name[length - 1] +
                     length * 73U);
}

static void index_features(FeatureIndex *index, const Arch *arch) {
    *index = (FeatureIndex){0};
    for (uint32_t row = 0; arch->features[row].names; row++) {
        for (const char *name = arch->features[row].names, *end = name; *name; name = end += *end == ' ') {
            while (*end > ' ') end++;
            uint8_t *first = &index->rows[hash_of_name(name, (size_t)(end - name))];
            if (!*first) *first = (uint8_t)min_u32(row + 1, UINT8_MAX);
        }
    }
}

static const FeatureName *find_feature(const Arch *arch, const FeatureIndex *index, Span name) {
    const uint32_t first = name.length ? index->rows[hash_of_name(name.chars, name.length)] : 0;
    for (uint32_t row = first; first && arch->features[row - 1].names; row++)
        if (word_list_has(arch->features[row - 1].names, name.chars, name.length)) return &arch->features[row - 1];
    return NULL;
}

// A list of features, such as "+avx,-fma", as it is applied.
typedef struct {
    const Arch *arch;
    Features features;
    Span unknown;    // the first such feature that is turned on
    Span turned_off; // the latest that took a required feature with it
    Errors *errors;
    Position position;
} FeatureList;

static void apply_feature(FeatureList *list, const FeatureIndex *index, Span name, bool is_on) {
    const Arch *arch = list->arch;
    const FeatureName *feature = find_feature(arch, index, name);
    if (feature && is_on) list->features |= feature->bit | feature->implies;
    const Features lost = feature && !is_on ? with_dependents(arch, feature->bit | feature->needed_by) : 0;
    if (lost & list->features & arch->required_features) list->turned_off = name;
    list->features &= ~lost;
    if (feature) return;
    if (feature_is_refused(name, is_on) ||
        word_list_has(is_on ? arch->refused_features : arch->essential_features, name.chars, name.length))
        fail(list->errors, ERROR_UNSUPPORTED, list->position, "the feature '%c%.*s' is not supported",
             is_on ? '+' : '-', (int)name.length, name.chars);
    if (is_on && !list->unknown.length && !word_list_has(arch->harmless_features, name.chars, name.length) &&
        !word_list_has(arch->essential_features, name.chars, name.length))
        list->unknown = name;
}

static void apply_features(FeatureList *list, const char *text) {
    if (!text || !*text) return;
    FeatureIndex index;
    index_features(&index, list->arch);
    while (*text) {
        const bool is_on = *text != '-';
        if (*text == '+' || *text == '-') text++;
        const Span name = {text, (uint32_t)strcspn(text, ",")};
        apply_feature(list, &index, name, is_on);
        text += name.length + (text[name.length] == ',');
    }
}

static void warn_of_unknown_feature(const FeatureList *list, Platform platform) {
    warn(list->errors, list->position, "ignoring the unknown feature '%.*s' for %s", (int)list->unknown.length,
         list->unknown.chars, platform.name->name);
}

// Of these features, the name of the one that implies the least.
static Span first_feature_name(const Arch *arch, Features features) {
    const FeatureName *first = NULL;
    for (const FeatureName *feature = arch->features; feature->names; feature++)
        if (feature->bit & features && (!first || first->implies & feature->bit)) first = feature;
    return first ? (Span){first->names, (uint32_t)strcspn(first->names, " ")} : (Span){"", 0};
}

static void require_features(const FeatureList *list, Platform platform, Features required) {
    if (!(required & ~list->features)) return;
    const Span name = list->turned_off;
    fail(list->errors, ERROR_UNSUPPORTED, list->position,
         "the feature '%.*s' cannot be turned off: riffle requires it on %s", (int)name.length, name.chars,
         platform.name->name);
}

static void set_features(Target *target, Features features, uint32_t function_flags) {
    target->features = features;
    target->vector_bytes = target->arch->vector_bytes(features, function_flags);
    target->mask_lanes = target->arch->mask_lanes ? target->arch->mask_lanes(features) : 0;
}

TargetChoice choose_target(Platform platform, Features cpu, const char *features, Errors *errors) {
    const Arch *arch = platform.arch;
    TargetChoice choice = {.platform = platform, .cpu = complete(arch, cpu), .features = features};
    FeatureList list = {.arch = arch, .features = choice.cpu, .errors = errors, .position = NO_POSITION};
    apply_features(&list, features);
    if (list.unknown.length) warn_of_unknown_feature(&list, platform);
    require_features(&list, platform, arch->required_features);
    choice.target = (Target){.arch = arch,
                             .layout = platform.name->layout,
                             .has_global_guard = platform.system.has_global_guard,
                             .is_freebsd = platform.system.is_freebsd};
    set_features(&choice.target, list.features, 0);
    return choice;
}

// Where no CPU is named, front ends turn off whatever the oldest CPU of the triple lacks.
static void check_baseline(TargetChoice *choice, const FeatureList *list, bool names_cpu) {
    const Arch *arch = list->arch;
    require_features(list, choice->platform, arch->required_features & ~(names_cpu ? 0 : arch->presumed_features));
    if (!(arch->required_features & ~list->features) || choice->has_warned_of_baseline) return;
    const Span name = first_feature_name(arch, arch->required_features & ~list->features);
    warn(list->errors, list->position,
         "functions turn off the feature '%.*s', but riffle requires it and uses it anyway", (int)name.length,
         name.chars);
    choice->has_warned_of_baseline = true;
}

static Features tuning_of(const Arch *arch, const char *name) {
    for (const CpuName *cpu = arch->cpus; cpu->names; cpu++)
        if (cpu->features & arch->tuning_features && word_list_has(cpu->names, name, strlen(name)))
            return cpu->features & arch->tuning_features;
    return 0;
}

static Features function_features(TargetChoice *choice, const Function *fn, Errors *errors) {
    const Platform platform = choice->platform;
    FeatureList list = {.arch = platform.arch, .features = choice->cpu, .errors = errors, .position = fn->position};
    if (fn->cpu && !find_cpu(platform, fn->cpu, &list.features, errors, fn->position) && !choice->has_warned_of_name) {
        warn(errors, fn->position, "ignoring the unknown CPU '%s' for %s", fn->cpu, platform.name->name);
        choice->has_warned_of_name = true;
    }
    if (fn->tuned_cpu && list.arch->tuning_features)
        list.features = (list.features & ~list.arch->tuning_features) | tuning_of(list.arch, fn->tuned_cpu);
    list.features = complete(list.arch, list.features);
    apply_features(&list, fn->features);
    if (list.unknown.length && !choice->has_warned_of_name) {
        warn_of_unknown_feature(&list, platform);
        choice->has_warned_of_name = true;
    }
    apply_features(&list, choice->features);
    check_baseline(choice, &list, !is_generic(platform, fn->cpu));
    return complete(list.arch, list.features);
}

static bool are_same(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

const Target *function_target(TargetChoice *choice, const Function *fn, Errors *errors) {
    if (!fn->cpu && !fn->features && !fn->tuned_cpu) {
        choice->function_cpu = choice->function_features = choice->function_tuned_cpu = NULL;
        choice->for_function = choice->target;
    } else if (!are_same(fn->cpu, choice->function_cpu) || !are_same(fn->features, choice->function_features) ||
               !are_same(fn->tuned_cpu, choice->function_tuned_cpu)) {
        const Features features = function_features(choice, fn, errors);
        choice->function_cpu = fn->cpu;
        choice->function_features = fn->features;
        choice->function_tuned_cpu = fn->tuned_cpu;
        choice->for_function = choice->target;
        choice->for_function.features = features;
    }
    set_features(&choice->for_function, choice->for_function.features, fn->flags);
    return &choice->for_function;
}
