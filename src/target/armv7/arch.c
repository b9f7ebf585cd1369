// ARMv7-A with NEON and the hard-float ABI: its names, processors and features.
#include "target/armv7/arch.h"

#ifdef __arm__
#include <sys/auxv.h>

static Features host_features(void) {
    const unsigned long capabilities = getauxval(AT_HWCAP);
    enum { AES_AND_PMULL = 3, SHA1_AND_SHA2 = 12 };
    const unsigned long further = getauxval(AT_HWCAP2);
    return ((further & AES_AND_PMULL) == AES_AND_PMULL ? ARM_FEATURE_AES | ARM_FEATURE_FIX_AES : 0) |
           ((further & SHA1_AND_SHA2) == SHA1_AND_SHA2 ? ARM_FEATURE_SHA2 : 0) | ARM_FEATURE_NEON |
           (capabilities & HWCAP_ARM_VFPv4 ? ARM_FEATURE_VFP4 : 0) |
           (capabilities & HWCAP_ARM_IDIVA ? ARM_FEATURE_DIVIDE : 0);
}
#endif

enum {
    DOUBLES = 1 << 30, // no row asks for it, but floats cannot be passed without it
    BASE = DOUBLES | ARM_FEATURE_NEON,
    MODERN = BASE | ARM_FEATURE_VFP4 | ARM_FEATURE_DIVIDE,
    CRYPTO = ARM_FEATURE_AES | ARM_FEATURE_SHA2,
    HALVES = ARM_FEATURE_FULL_FP16,
    BFLOATS = ARM_FEATURE_BF16
};

#define LAYOUT {.pointer = TYPE_I32, .largest_vector_alignment = 8, .wide_integer_alignment = 8}

// Code for a `thumb` triple is A32 too, which calls Thumb code and is called by it.
static const ArchName names[] = {
    {"armv7", "arm armv7a armv7l armv7hl thumbv7 thumbv7a thumbv7neon", BASE, LAYOUT},
    {"armv7ve", "thumbv7ve", BASE | ARM_FEATURE_DIVIDE, LAYOUT},
    {"armv8a",
     "armv8 armv8l armv8.1a armv8.2a armv8.3a armv8.4a armv8.5a thumbv8 thumbv8a thumbv8.1a thumbv8.2a thumbv8.3a "
     "thumbv8.4a thumbv8.5a",
     MODERN | CRYPTO, LAYOUT},
    {"armv8.6a", "armv8.7a armv8.8a armv8.9a armv9.3a thumbv8.6a thumbv8.7a thumbv8.8a thumbv8.9a thumbv9.3a",
     MODERN | BFLOATS | CRYPTO, LAYOUT},
    {"armv9a", "armv9 thumbv9 thumbv9a", MODERN, LAYOUT},
    {"armv9.1a",
     "armv9.2a armv9.4a armv9.5a armv9.6a armv9.7a thumbv9.1a thumbv9.2a thumbv9.4a thumbv9.5a thumbv9.6a thumbv9.7a",
     MODERN | BFLOATS, LAYOUT},
    {0},
};

// NEON is an option of the ARMv7-A CPUs. They are taken to have it.
static const CpuName cpus[] = {
    {"cortex-a8 cortex-a9", BASE},
    {"cortex-a5", BASE | ARM_FEATURE_VFP4},
    {"cortex-a12 cortex-a15 cortex-a17 cortex-a7 cortex-r52 cortex-r52plus krait swift", MODERN},
    {"cortex-a32 cortex-a35 cortex-a53 cortex-a55 cortex-a73 cortex-a75 cyclone exynos-m3 kryo neoverse-n1",
     MODERN | CRYPTO},
    {"cortex-a57 cortex-a72", MODERN | CRYPTO | ARM_FEATURE_FIX_AES},
    {"cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-x1 cortex-x1c exynos-m4 exynos-m5",
     MODERN | HALVES | CRYPTO},
    {"cortex-a510 cortex-a710 neoverse-n2", MODERN | HALVES | BFLOATS},
    {"neoverse-v1", MODERN | HALVES | BFLOATS | CRYPTO},
    {0},
};

static const char lesser_cpus[] =
    "arm1020e arm1020t arm1022e arm10e arm10tdmi arm1136j-s arm1136jf-s arm1156t2-s arm1156t2f-s arm1176jz-s "
    "arm1176jzf-s arm710t arm720t arm7tdmi arm7tdmi-s arm8 arm810 arm9 arm920 arm920t arm922t arm926ej-s "
    "arm940t arm946e-s arm966e-s arm968e-s arm9e arm9tdmi cortex-m0 cortex-m0plus cortex-m1 cortex-m23 "
    "cortex-m3 cortex-m33 cortex-m35p cortex-m4 cortex-m52 cortex-m55 cortex-m7 cortex-m85 cortex-r4 cortex-r4f "
    "cortex-r5 cortex-r7 cortex-r8 ep9312 iwmmxt mpcore mpcorenovfp sc000 sc300 star-mc1 star-mc3 strongarm "
    "strongarm110 strongarm1100 strongarm1110 xscale";

static const FeatureName features[] = {
    {"fp64", DOUBLES, 0, 0},
    {"neon", ARM_FEATURE_NEON, DOUBLES, 0},
    {"vfp4", ARM_FEATURE_VFP4, DOUBLES, 0},
    {"hwdiv-arm", ARM_FEATURE_DIVIDE, 0, 0},
    {"read-tp-tpidrurw", ARM_FEATURE_THREAD_IN_URW, 0, 0},
    {"read-tp-tpidruro read-tp-hard", ARM_FEATURE_THREAD_IN_URO, 0, 0},
    {"read-tp-tpidrprw", ARM_FEATURE_THREAD_IN_PRW, 0, 0},
    {"aes", ARM_FEATURE_AES, BASE, 0},
    {"sha2", ARM_FEATURE_SHA2, BASE, 0},
    {"fix-cortex-a57-aes-1742098", ARM_FEATURE_FIX_AES, 0, 0},
    {"fullfp16", HALVES, 0, 0},
    {"bf16", BFLOATS, BASE, 0},
    {"fp16fml mve.fp", 0, HALVES, 0},
    {"fp-armv8d16sp fpregs16", 0, 0, HALVES},
    {"d32 vfp2sp vfp3d16sp vfp3sp", 0, 0, ARM_FEATURE_NEON | ARM_FEATURE_VFP4},
    {"fp16 vfp4d16sp", 0, 0, ARM_FEATURE_VFP4 | HALVES},
    {"vfp4sp", 0, 0, ARM_FEATURE_VFP4},
    {"fpregs fpregs64", 0, 0, DOUBLES},
    {"armv8-r virtualization", 0, ARM_FEATURE_DIVIDE, 0},
    {"dotprod i8mm v8.4a v8.5a v9a", 0, BASE, 0},
    {"crypto", 0, BASE | CRYPTO, 0},
    {"v8.6a v8.7a v8.8a v8.9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a", 0, BASE | BFLOATS, 0},
    {"armv7ve", 0, BASE | ARM_FEATURE_DIVIDE, 0},
    {"exynos", 0, BASE | ARM_FEATURE_DIVIDE | CRYPTO, 0},
    {"armv7-a armv7k armv7s fp-armv8d16", 0, DOUBLES, 0},
    {"vfp2 vfp3 vfp3d16", 0, DOUBLES, ARM_FEATURE_NEON | ARM_FEATURE_VFP4},
    {"vfp4d16", 0, DOUBLES, ARM_FEATURE_VFP4},
    {"fp-armv8", 0, DOUBLES | ARM_FEATURE_VFP4, 0},
    {"armv8-a armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a", 0, MODERN | CRYPTO, 0},
    {"armv8.6-a armv8.7-a armv8.8-a armv8.9-a armv9.3-a", 0, MODERN | BFLOATS | CRYPTO, 0},
    {"armv9-a", 0, MODERN, 0},
    {"armv9.1-a armv9.2-a armv9.4-a armv9.5-a armv9.6-a armv9.7-a", 0, MODERN | BFLOATS, 0},
    {0},
};

// Instructions that riffle does not use, and tuning.
static const char harmless_features[] =
    "32bit 8msecext a12 a15 a17 a32 a35 a5 a53 a55 a57 a7 a72 a73 a75 a76 a77 a78c a8 a9 aclass acquire-release "
    "armv4 armv4t armv5t armv5te armv5tej armv6 armv6j armv6k armv6kz armv6t2 armv7-r atomics-32 "
    "avoid-movs-shop avoid-muls avoid-partial-cpsr branch-align-64 cde cdecp0 cdecp1 cdecp2 cdecp3 cdecp4 "
    "cdecp5 cdecp6 cdecp7 cheap-predicable-cpsr clrbhb cortex-a510 cortex-a710 cortex-a78 cortex-a78ae "
    "cortex-x1 cortex-x1c crc dfb disable-postra-scheduler dont-widen-vmovs expand-fp-mlx "
    "fix-cmse-cve-2021-35465 fp-armv8sp fpao "
    "fuse-aes fuse-literals hwdiv iwmmxt iwmmxt2 krait kryo lob loop-align m3 m55 m7 m85 mp muxed-units mve "
    "mve1beat mve2beat mve4beat neon-fpmovs neonfp neoverse-v1 no-branch-predictor "
    "no-bti-at-return-twice no-neg-immediates nonpipelined-vfp pacbti perfmon prefer-ishst prefer-vmovsr "
    "prof-unpr r4 r5 r52 r52plus r7 ras rclass ret-addr-stack sb slow-fp-brcc slow-load-D-subreg slow-odd-reg "
    "slow-vdup32 slow-vgetlni32 slowfpvfmx slowfpvmlx splat-vfp-neon swift thumb-mode trustzone use-mipipeliner "
    "use-misched v8 v8.1a v8.1m.main v8.2a v8.3a v8m.main vldn-align vmlx-forwarding vmlx-hazards "
    "wide-stride-vfp xscale zcz";

static uint32_t vector_bytes(Features enabled, uint32_t function_flags) {
    (void)function_flags;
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
    .baseline = "ARMv7-A with NEON",
    .generic_cpus = "generic",
    .cpus = cpus,
    .lesser_cpus = lesser_cpus,
    .features = features,
    .harmless_features = harmless_features,
    .refused_features = "armv6-m armv6s-m armv7-m armv7e-m armv8-m.base armv8-m.main armv8.1-m.main mclass "
                        "noarm aapcs-frame-chain big-endian-instructions long-calls no-movt",
    .essential_features = "db dsp v4t v5t v5te v6 v6k v6m v6t2 v7 v7clrex v8m thumb2",
    .required_features = BASE,
    .presumed_features = ARM_FEATURE_NEON,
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
    .constraints = &armv7_constraints,
    .syntax = &armv7_syntax,
};
