// 64-bit POWER from POWER8 on: its names, CPUs and features.
#include "target/power/arch.h"

#ifdef __powerpc64__
#include <sys/auxv.h>
#endif

enum {
    ALTIVEC = 1 << 29, // no row asks for these two
    VSX = 1 << 30,
    VECTORS = ALTIVEC | VSX | POWER_BASELINE,
    POWER_8_CPU = VECTORS | POWER_CRYPTO,
    POWER_9_CPU = POWER_8_CPU | POWER_9
};

#define LAYOUT(is_big_endian) {.pointer = TYPE_I64, .big_endian = (is_big_endian), .wide_integer_alignment = 16}

static const ArchName names[] = {
    {"powerpc64le", "ppc64le", POWER_8_CPU, LAYOUT(false)}, {"powerpc64", "ppc64", POWER_8_CPU, LAYOUT(true)}, {0}};

static const CpuName cpus[] = {
    {"pwr8 power8 ppc64le", POWER_8_CPU},
    {"pwr9 power9 pwr10 power10 pwr11 power11 future", POWER_9_CPU},
    {0},
};

static const char lesser_cpus[] =
    "440 450 601 602 603 603e 603ev 604 604e 620 7400 7450 750 970 a2 e500 e500mc e5500 g3 g4 g4+ g5 ppc ppc32 "
    "pwr3 pwr4 pwr5 pwr5x pwr6 pwr6x pwr7";

static const FeatureName features[] = {
    {"altivec", ALTIVEC, 0, 0},
    {"fpu", 0, 0, ALTIVEC},
    {"vsx", VSX, ALTIVEC, 0},
    {"power8-vector", POWER_BASELINE, ALTIVEC | VSX, 0},
    {"isa-v30-instructions", POWER_ISA_3_0, 0, 0},
    {"power9-vector", POWER_9_VECTOR, VECTORS | POWER_ISA_3_0, 0},
    {"isa-v207-instructions", 0, 0, POWER_BASELINE | POWER_ISA_3_0},
    {"bpermd cmpb direct-move extdiv fcpsgn fpcvt fprnd fre fres frsqrte frsqrtes fsqrt isa-v206-instructions "
     "isel ldbrx lfiwax mfocrf partword-atomics popcntd power8-altivec stfiwx",
     0, 0, POWER_BASELINE},
    {"crypto", POWER_CRYPTO, ALTIVEC, 0},
    {"float128", 0, ALTIVEC | VSX, 0},
    {"isa-future-instructions isa-v31-instructions paired-vector-memops pcrelative-memops prefix-instrs", 0,
     POWER_ISA_3_0, 0},
    {"power9-altivec", 0, ALTIVEC | POWER_ISA_3_0, POWER_9_VECTOR},
    {"mma", 0, VECTORS | POWER_ISA_3_0, 0},
    {"power10-vector", 0, VECTORS | POWER_9, 0},
    {0},
};

// Instructions that riffle does not use, and tuning.
static const char harmless_features[] =
    "allow-unaligned-fp-access crbits fast-MFLR fuse-add-logical fuse-addi-load fuse-addis-load fuse-arith-add "
    "fuse-back2back fuse-cmp fuse-logical fuse-logical-add fuse-sha3 fuse-store fuse-wideimm fuse-zeromove "
    "fusion htm icbt invariant-function-descriptors modern-aix-as ppc-postra-sched ppc-prera-sched "
    "predictable-select-expensive privileged quadword-atomics recipprec secure-plt slow-popcntd two-const-nr "
    "vectors-use-two-units";

#ifdef __powerpc64__
static Features host_features(void) {
    const unsigned long has = getauxval(AT_HWCAP2);
    return (Features)VECTORS | (has & PPC_FEATURE2_ARCH_3_00 ? POWER_9 : 0U) |
           (has & PPC_FEATURE2_HAS_VEC_CRYPTO ? POWER_CRYPTO : 0U);
}
#endif

static uint32_t vector_bytes(Features chosen, uint32_t function_flags) {
    (void)function_flags;
    (void)chosen;
    return 16;
}

static bool can_index(Type type, uint32_t scale, bool has_offset) {
    return scale == 0 && !has_offset && type_bytes(type) <= 16;
}

const Arch power_arch = {
    .isa = ISA_POWER,
    .names = names,
    .baseline = "POWER8",
    .generic_cpus = "generic ppc64",
    .cpus = cpus,
    .lesser_cpus = lesser_cpus,
    .features = features,
    .harmless_features = harmless_features,
    .refused_features = "aix aix-shared-lib-tls-model-opt aix-small-local-dynamic-tls aix-small-local-exec-tls "
                        "booke e500 efpu2 longcall msync ppc4xx ppc6xx spe",
    .essential_features = "64bit 64bit-support 64bitregs hard-float",
    .required_features = VECTORS,
    .presumed_features = VSX | POWER_BASELINE,
#ifdef __powerpc64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .lower = power_lower,
    .is_native = power_is_native,
    .can_index = can_index,
    .abi = &power_abi,
    .moves = &power_moves,
    .model = &power_model,
    .encoding = &power_encoding,
    .constraints = &power_constraints,
    .syntax = &power_syntax,
};
