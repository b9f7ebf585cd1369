// Turns triples, CPU names and feature lists into a Target.
#pragma once

#include "ir/target.h"

// What an operating system, or the lack of one, changes in an object.
typedef struct {
    bool has_global_guard; // see Target
    bool emulates_thread_locals;
    bool is_freebsd;
} System;

// An architecture in one of its byte orders, on a system.
typedef struct {
    const Arch *arch;
    const ArchName *name;
    System system;
} Platform;

// The build makes these: the architectures that it was given, up to a null; and unless those are all, their names.
extern const Arch *const arches[];
extern const char chosen_arches[];

// registry.c

// The machine that this runs on; `arch` is null if riffle has no back end for it.
Platform host_platform(void);
bool platform_is_host(Platform platform);

// `triple` may be null or "native" for the host. `arch`, unless null, replaces its first part.
Platform find_platform(const char *triple, const char *arch, Errors *errors, Position position);

// Refuses what the module holds and riffle cannot make for this system.
void check_module_suits_system(const Module *module, Platform platform, Errors *errors);

// features.c

// Fails if the CPU is unknown, or below the baseline. `name` may be null.
Features cpu_features(Platform platform, const char *name, Errors *errors);

// The names that are accepted, by index; null past the last. Each ends at a space or a zero byte.
const char *cpu_name_at(const Arch *arch, size_t index);
const char *feature_name_at(const Arch *arch, size_t index);

// The target that the settings give, and the one of the latest function that had settings of its own.
typedef struct {
    Platform platform;
    Target target;
    Features cpu;         // before `features` are applied
    const char *features; // or null
    Target for_function;
    const char *function_cpu, *function_tuned_cpu, *function_features;
    bool has_warned_of_baseline, has_warned_of_name;
} TargetChoice;

// Leaves the fields of the Target from `is_pic` on to the caller. `features` must outlive the result.
TargetChoice choose_target(Platform platform, Features cpu, const char *features, Errors *errors);

// As in llc, the function's own CPU replaces the chosen one, and the chosen features are applied after its own.
// The result lasts until the next call.
const Target *function_target(TargetChoice *choice, const Function *fn, Errors *errors);
