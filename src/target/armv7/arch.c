// ARMv7-A with NEON and the hard-float ABI: its names, processors and features.
#include "target/armv7/armv7.h"

#ifdef __arm__
#include <sys/auxv.h>

static Features host_features(void) {
    const unsigned long capabilities = getauxval(AT_HWCAP);
    return ARM_FEATURE_NEON | (capabilities & HWCAP_ARM_VFPv4 ? ARM_FEATURE_VFP4 : 0) |
           (capabilities & HWCAP_ARM_IDIVA ? ARM_FEATURE_DIVIDE : 0);
}
#endif

enum { BASE = ARM_FEATURE_NEON, MODERN = ARM_FEATURE_NEON | ARM_FEATURE_VFP4 | ARM_FEATURE_DIVIDE };

#define NAME(name) {name, "generic", {TYPE_I32, false, 8, 8}}

static const ArchName names[] = {NAME("armv7"),    NAME("armv7a"),      NAME("armv7l"),
                                 NAME("armv7ve"),  NAME("arm"),         NAME("thumbv7"),
                                 NAME("thumbv7a"), NAME("thumbv7neon"), {0}};

static const CpuName cpus[] = {
    {"generic", BASE},      {"cortex-a5", BASE | ARM_FEATURE_VFP4},
    {"cortex-a7", MODERN},  {"cortex-a8", BASE},
    {"cortex-a9", BASE},    {"cortex-a12", MODERN},
    {"cortex-a15", MODERN}, {"cortex-a17", MODERN},
    {"krait", MODERN},      {"cortex-a32", MODERN},
    {"cortex-a35", MODERN}, {"cortex-a53", MODERN},
    {"cortex-a55", MODERN}, {"cortex-a57", MODERN},
    {"cortex-a72", MODERN}, {"cortex-a73", MODERN},
    {"cortex-a76", MODERN}, {0},
};

// Those with no bit change nothing in riffle's code.
static const FeatureName features[] = {
    {"neon", ARM_FEATURE_NEON, 0},
    {"vfp4", ARM_FEATURE_VFP4, 0},
    {"fp-armv8", 0, ARM_FEATURE_VFP4},
    {"hwdiv-arm", ARM_FEATURE_DIVIDE, 0},
    {"read-tp-tpidrurw", ARM_FEATURE_THREAD_IN_URW, 0},
    {"read-tp-tpidruro", ARM_FEATURE_THREAD_IN_URO, 0},
    {"read-tp-tpidrprw", ARM_FEATURE_THREAD_IN_PRW, 0},
    {"hwdiv", 0, 0},
    {"vfp2", 0, 0},
    {"vfp3", 0, 0},
    {"d32", 0, 0},
    {"dsp", 0, 0},
    {"fp16", 0, 0},
    {"fp64", 0, 0},
    {"v7", 0, 0},
    {"armv7-a", 0, 0},
    {"thumb2", 0, 0},
    {"thumb-mode", 0, 0},
    {0},
};

static uint32_t vector_bytes(Features enabled) {
    (void)enabled;
    return 16;
}

static bool can_index(Type type, uint32_t scale, bool has_offset) {
    if (has_offset || is_vector(type) || is_float(type) || type_bytes(type) > 4) return false;
    return scale == 0 || type_bytes(type) != 2;
}

const Arch armv7_arch = {
    .isa = ISA_ARMV7,
    .names = names,
    .cpus = cpus,
    .features = features,
    .required_features = ARM_FEATURE_NEON,
#ifdef __arm__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .split = armv7_split,
    .lower = armv7_lower,
    .is_native = armv7_is_native,
    .can_index = can_index,
    .abi = &armv7_abi,
    .moves = &armv7_moves,
    .model = &armv7_model,
    .encoding = &armv7_encoding,
};
