// Turns triples, CPU names and feature lists into a Target.
#pragma once

#include "ir/target.h"

// An architecture in one of its byte orders.
typedef struct {
    const Arch *arch;
    const ArchName *name;
} Platform;

// The machine that this runs on; `arch` is null if riffle has no back end for it.
Platform host_platform(void);
bool platform_is_host(Platform platform);

// `triple` may be null or "native" for the host. `arch`, unless null, replaces its first part.
Platform find_platform(const char *triple, const char *arch, Errors *errors, Position position);

// Fails if the CPU is unknown.
Features cpu_features(Platform platform, const char *name, Errors *errors);

// The target that the settings give, and the one of the latest function that had settings of its own.
typedef struct {
    Platform platform;
    Target target;
    Features cpu;         // before `features` are applied
    const char *features; // or null
    Target for_function;
    const char *function_cpu, *function_features;
    bool has_warned;
} TargetChoice;

// Leaves the fields of the Target from `is_pic` on to the caller. `features` must outlive the result.
TargetChoice choose_target(Platform platform, Features cpu, const char *features, Errors *errors);

// As in llc, the function's own CPU replaces the chosen one, and the chosen features are applied after its own.
// The result lasts until the next call.
const Target *function_target(TargetChoice *choice, const Function *fn, Errors *errors);
