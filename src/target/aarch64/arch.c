// The AArch64 target: its names, CPUs and features.
#include "target/aarch64/arch.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

enum {
    V8 = A64_NEON | A64_FP,
    V8_1 = V8 | A64_CRC | A64_LSE | A64_RDM,
    V8_4 = V8_1 | A64_DOTPROD,
    V8_6 = V8_4 | A64_I8MM,
    CRYPTO = A64_AES | A64_SHA2,
};

static const ArchName names[] = {
    {"aarch64", "arm64", V8, {.pointer = TYPE_I64, .largest_vector_alignment = 16, .wide_integer_alignment = 16}}, {0}};

static const CpuName cpus[] = {
    {"apple-a7 apple-a8 apple-a9 cyclone", V8 | CRYPTO},
    {"cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx thunderxt81 "
     "thunderxt83 thunderxt88",
     V8 | A64_CRC | CRYPTO},
    {"apple-a10 falkor", V8 | A64_CRC | A64_RDM | CRYPTO},
    {"thunderx2t99 thunderx3t110", V8_1 | CRYPTO},
    {"a64fx apple-a11 apple-a12 carmel apple-s4 apple-s5", V8_1 | CRYPTO | A64_FULL_FP16},
    {"cortex-r82 cortex-r82ae", V8_4 | A64_FP16_FML},
    {"saphira", V8_4 | CRYPTO},
    {"cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae "
     "cortex-a78c cortex-x1 cortex-x1c exynos-m4 exynos-m5 neoverse-e1 neoverse-n1",
     V8_4 | CRYPTO | A64_FULL_FP16},
    {"tsv110", V8_4 | CRYPTO | A64_FP16_FML},
    {"apple-a13 apple-a14 apple-m1 apple-s6 apple-s7 apple-s8", V8_4 | CRYPTO | A64_SHA3 | A64_FP16_FML},
    {"c1-nano c1-premium c1-pro c1-ultra cortex-a320 cortex-a510 cortex-a520 cortex-a520ae cortex-a710 "
     "cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 "
     "neoverse-n3 neoverse-v2 neoverse-v3 neoverse-v3ae cobalt-100",
     V8_6 | A64_FP16_FML | A64_BF16},
    {"ampere1 ampere1a ampere1b", V8_6 | CRYPTO | A64_SHA3 | A64_FULL_FP16 | A64_BF16},
    {"ampere1c apple-a15 apple-a16 apple-a17 apple-a18 apple-a19 apple-m2 apple-m3 apple-m4 apple-m5 apple-s10 "
     "apple-s9 fujitsu-monaka gb10 grace neoverse-512tvb neoverse-v1 olympus oryon-1",
     V8_6 | CRYPTO | A64_SHA3 | A64_FP16_FML | A64_BF16},
    {0},
};

static const FeatureName features[] = {
    {"fp-armv8", A64_FP, 0, 0},
    {"neon", A64_NEON, A64_FP, 0},
    {"crc", A64_CRC, 0, 0},
    {"aes", A64_AES, V8, 0},
    {"lse", A64_LSE, 0, 0},
    {"dotprod", A64_DOTPROD, V8, 0},
    {"fullfp16", A64_FULL_FP16, A64_FP, 0},
    {"fp16fml", A64_FP16_FML, V8 | A64_FULL_FP16, 0},
    {"bf16", A64_BF16, V8, 0},
    {"sha2", A64_SHA2, V8, 0},
    {"sha3", A64_SHA3, V8 | A64_SHA2, 0},
    {"rdm", A64_RDM, V8, 0},
    {"i8mm", A64_I8MM, V8, 0},
    {"fix-cortex-a53-835769", A64_FIX_835769, 0, 0},
    {"tpidrro-el0", A64_THREAD_IN_RO_EL0, 0, 0},
    {"tpidr-el1", A64_THREAD_IN_EL1, 0, 0},
    {"tpidr-el2", A64_THREAD_IN_EL2, 0, 0},
    {"tpidr-el3", A64_THREAD_IN_EL3, 0, 0},
    {"fprcvt fptoint jsconv lsfe", 0, A64_FP, 0},
    {"f32mm f64mm sve sve-b16mm sve-f16f32mm sve2 sve2-bitperm sve2p1 sve2p2 sve2p3", 0, A64_FP | A64_FULL_FP16, 0},
    {"complxnum f8f16mm f8f32mm faminmax fp8 fp8dot2 fp8dot4 fp8fma lut sm4 sve-sm4", 0, V8, 0},
    {"f16f32dot f16f32mm f16mm sve2-sm4", 0, V8 | A64_FULL_FP16, 0},
    {"sme sme-b16b16 sme-f16f16 sme-f64f64 sme-f8f16 sme-f8f32 sme-fa64 sme-i16i64 sme-lutv2 sme-mop4 sme-tmop "
     "sme2 sme2p1 sme2p2 sme2p3 ssve-bitperm ssve-fexpa ssve-fp8dot2 ssve-fp8dot4 ssve-fp8fma",
     0, V8 | A64_FULL_FP16 | A64_BF16, 0},
    {"crypto", 0, V8 | CRYPTO, 0},
    {"sve-aes", 0, V8 | A64_AES, 0},
    {"sve2-aes", 0, V8 | A64_AES | A64_FULL_FP16, 0},
    {"ssve-aes", 0, V8 | A64_AES | A64_FULL_FP16 | A64_BF16, 0},
    {"sve-sha3", 0, V8 | A64_SHA2 | A64_SHA3, 0},
    {"sve2-sha3", 0, V8 | A64_SHA2 | A64_SHA3 | A64_FULL_FP16, 0},
    {"d128 lse128", 0, A64_LSE, 0},
    {"v8r", 0, A64_CRC | A64_LSE, 0},
    {"v8.1a v8.2a v8.3a", 0, V8_1, 0},
    {"v8.4a v8.5a v9a", 0, V8_4, 0},
    {"v8.6a v8.7a v8.8a v8.9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a", 0, V8_6 | A64_BF16, 0},
    {"v9.7a", 0, V8_6 | A64_FULL_FP16 | A64_BF16, 0},
    {"oryon-1", 0, V8_6 | CRYPTO | A64_SHA3 | A64_FULL_FP16 | A64_FP16_FML | A64_BF16, 0},
    {0},
};

// Instructions that riffle does not use, and tuning.
static const char harmless_features[] =
    "CONTEXTIDREL2 a320 a35 a510 a520 a520ae a53 a55 a57 a64fx a65 a710 a715 a72 a720 a720ae a73 a75 a76 a77 "
    "a78 a78ae a78c addr-lsl-slow-14 aggressive-fma aggressive-interleaving all "
    "alternate-sextload-cvt-f32-pattern altnzcv alu-lsl-fast am ampere1 ampere1a ampere1b ampere1c amvs "
    "apple-a10 apple-a11 apple-a12 apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 apple-a7 apple-m4 apple-m5 "
    "arith-bcc-fusion arith-cbz-fusion ascend-store-address avoid-ldapur balance-fp-ops brbe bti btie c1-nano "
    "c1-premium c1-pro c1-ultra carmel ccdp ccidx ccpp chk clrbhb cmh cmp-bcc-fusion cmpbr cortex-a725 "
    "cortex-r82 cortex-r82ae cortex-x1 cortex-x2 cortex-x3 cortex-x4 cortex-x925 cpa cssc disable-fast-inc-vl "
    "disable-latency-sched-heuristic disable-ldp disable-maximize-scalable-bandwidth disable-stp "
    "disable-unpredicated-ld-st-lower dit ecv el2vmsa el3 enable-select-opt ete exynos-cheap-as-move exynosm3 "
    "exynosm4 falkor fgt flagm fmv force-32bit-jump-tables fpac fujitsu-monaka fuse-address "
    "fuse-addsub-2reg-const1 fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor fuse-csel fuse-cset "
    "fuse-literals gcie gcs hbc hcx ite kryo ldp-aligned-only lor ls64 lscp lse2 lsui max-interleave-factor-4 "
    "mec mops mops-go mpam mpamv2 mte mtetc neoverse512tvb neoversee1 neoversen1 neoversen2 neoversen3 "
    "neoversev1 neoversev2 neoversev3 neoversev3AE nmi no-bti-at-return-twice no-neg-immediates no-sve-fp-ld1r "
    "no-zcz-fpr64 nv occmo olympus outline-atomics pan pan-rwv pauth pauth-lr pcdphint perfmon poe2 pops "
    "predictable-select-expensive predres prfm-slc-target rand ras rasv2 rcpc rcpc-immo rcpc3 rme saphira sb "
    "sel2 slow-misaligned-128store slow-paired-128 slow-strqro-store spe spe-eef specres2 specrestrict ssbs "
    "store-pair-suppress stp-aligned-only sve-aes2 sve-b16b16 sve-bfscale sve-bitperm tev the thunderx "
    "thunderx2t99 thunderx3t110 thunderxt81 thunderxt83 thunderxt88 tlb-rmi tlbid tlbiw tme tracev8.4 trbe "
    "tsv110 uaops use-experimental-zeroing-pseudos use-fixed-over-scalable-if-equal-cost use-postra-scheduler "
    "use-reciprocal-square-root use-wzr-to-vec-move v8a vh wfxt xs zcm zcm-fpr128 zcm-fpr32 zcm-fpr64 zcm-gpr32 "
    "zcm-gpr64 zcz zcz-fp-workaround zcz-fpr128 zcz-gp zcz-gpr32 zcz-gpr64";

#ifdef __aarch64__
static Features host_features(void) {
    // An extension counts if the CPU has all its parts.
    static const struct {
        unsigned long capabilities;
        Features features;
    } reported[] = {
        {HWCAP_CRC32, A64_CRC},
        {HWCAP_AES | HWCAP_PMULL, A64_AES},
        {HWCAP_ATOMICS, A64_LSE},
        {HWCAP_ASIMDDP, A64_DOTPROD},
        {HWCAP_SHA1 | HWCAP_SHA2, A64_SHA2},
        {HWCAP_SHA3 | HWCAP_SHA512, A64_SHA3},
        {HWCAP_ASIMDRDM, A64_RDM},
        {HWCAP_FPHP | HWCAP_ASIMDHP, A64_FULL_FP16},
        {HWCAP_ASIMDFHM, A64_FP16_FML},
    };
    enum { SECOND_CAPABILITY_I8MM = 1 << 13, SECOND_CAPABILITY_BF16 = 1 << 14 };
    const unsigned long has = getauxval(AT_HWCAP), also_has = getauxval(AT_HWCAP2);
    Features all = also_has & SECOND_CAPABILITY_I8MM ? V8 | A64_I8MM : V8;
    if (also_has & SECOND_CAPABILITY_BF16) all |= A64_BF16;
    for (uint32_t i = 0; i < COUNT_OF(reported); i++)
        if ((has & reported[i].capabilities) == reported[i].capabilities) all |= reported[i].features;
    return all;
}
#endif

static uint32_t vector_bytes(Features enabled, uint32_t function_flags) {
    (void)function_flags;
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
    .baseline = "ARMv8.0 with NEON",
    .generic_cpus = "generic",
    .cpus = cpus,
    .features = features,
    .harmless_features = harmless_features,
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
    .constraints = &aarch64_constraints,
    .syntax = &aarch64_syntax,
};
