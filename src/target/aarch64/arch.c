// The AArch64 target: its names, CPUs and features.
#include "target/aarch64/aarch64.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

#define LAYOUT {.pointer = TYPE_I64, .largest_vector_alignment = 16, .wide_integer_alignment = 16}

static const ArchName names[] = {{"aarch64", "generic", LAYOUT}, {"arm64", "generic", LAYOUT}, {0}};

enum {
    V8 = A64_NEON | A64_FP,
    V8_CRYPTO = V8 | A64_CRC | A64_AES,
    V8_1 = V8 | A64_CRC | A64_LSE,
    V8_4 = V8_1 | A64_DOTPROD
};

// Levels of the architecture have bits of their own, so that turning one off leaves the features that it implies.
enum { LEVEL_8_1 = 1 << 8, LEVEL_8_4 = 1 << 9, CRYPTO = 1 << 10 };

static const FeatureName features[] = {{"neon", A64_NEON, A64_FP},
                                       {"fp-armv8", A64_FP, 0},
                                       {"crc", A64_CRC, 0},
                                       {"aes", A64_AES, V8},
                                       {"lse", A64_LSE, 0},
                                       {"dotprod", A64_DOTPROD, V8},
                                       {"crypto", CRYPTO, V8 | A64_AES},
                                       {"v8.1a", LEVEL_8_1, V8_1},
                                       {"v8.2a", LEVEL_8_1, V8_1},
                                       {"v8.3a", LEVEL_8_1, V8_1},
                                       {"v8.4a", LEVEL_8_4, V8_4},
                                       {"v8.5a", LEVEL_8_4, V8_4},
                                       {"v8.6a", LEVEL_8_4, V8_4},
                                       {"v9a", LEVEL_8_4, V8_4},
                                       {"fix-cortex-a53-835769", A64_FIX_835769, 0},
                                       {"tpidrro-el0", A64_THREAD_IN_RO_EL0, 0},
                                       {"tpidr-el1", A64_THREAD_IN_EL1, 0},
                                       {"tpidr-el2", A64_THREAD_IN_EL2, 0},
                                       {"tpidr-el3", A64_THREAD_IN_EL3, 0},
                                       {0}};

static const CpuName cpus[] = {{"generic", V8},
                               {"cortex-a35", V8_CRYPTO},
                               {"cortex-a53", V8_CRYPTO},
                               {"cortex-a57", V8_CRYPTO},
                               {"cortex-a72", V8_CRYPTO},
                               {"cortex-a73", V8_CRYPTO},
                               {"cortex-a55", V8_4 | A64_AES},
                               {"cortex-a75", V8_4 | A64_AES},
                               {"cortex-a76", V8_4 | A64_AES},
                               {"cortex-a77", V8_4 | A64_AES},
                               {"cortex-a78", V8_4 | A64_AES},
                               {"cortex-a510", V8_4},
                               {"cortex-a520", V8_4},
                               {"cortex-a710", V8_4},
                               {"cortex-a715", V8_4},
                               {"cortex-a720", V8_4},
                               {"cortex-x1", V8_4 | A64_AES},
                               {"cortex-x2", V8_4},
                               {"cortex-x3", V8_4},
                               {"cortex-x4", V8_4},
                               {"neoverse-n1", V8_4 | A64_AES},
                               {"neoverse-n2", V8_4},
                               {"neoverse-n3", V8_4},
                               {"neoverse-v1", V8_4 | A64_AES},
                               {"neoverse-v2", V8_4},
                               {"neoverse-v3", V8_4},
                               {"apple-m1", V8_4 | A64_AES},
                               {"apple-m2", V8_4 | A64_AES},
                               {"apple-m3", V8_4 | A64_AES},
                               {"apple-m4", V8_4 | A64_AES},
                               {"ampere1", V8_4 | A64_AES},
                               {"thunderx2t99", V8_1 | A64_AES},
                               {"a64fx", V8_1 | A64_AES},
                               {0}};

#ifdef __aarch64__
static Features host_features(void) {
    const unsigned long has = getauxval(AT_HWCAP);
    return (Features)V8 | (has & HWCAP_CRC32 ? A64_CRC : 0U) | (has & HWCAP_PMULL ? A64_AES : 0U) |
           (has & HWCAP_ATOMICS ? A64_LSE : 0U) | (has & HWCAP_ASIMDDP ? A64_DOTPROD : 0U);
}
#endif

static uint32_t vector_bytes(Features enabled) {
    (void)enabled;
    return 16;
}

// Vector accesses step their own pointers for free, and some take no index.
static bool can_index(Type type, uint32_t scale, bool has_offset) {
    return !has_offset && !is_vector(type) && type_bytes(type) <= 8 &&
           (scale == 0 || UINT32_C(1) << scale == type_bytes(type));
}

const Arch aarch64_arch = {
    .isa = ISA_AARCH64,
    .names = names,
    .cpus = cpus,
    .features = features,
    .required_features = V8,
#ifdef __aarch64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .split = aarch64_split,
    .lower = aarch64_lower,
    .is_native = aarch64_is_native,
    .can_index = can_index,
    .abi = &aarch64_abi,
    .moves = &aarch64_moves,
    .model = &aarch64_model,
    .encoding = &aarch64_encoding,
};
