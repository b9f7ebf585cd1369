// 64-bit POWER from POWER8 on: its names, CPUs and features.
#include "target/power/emit.h"

#ifdef __powerpc64__
#include <sys/auxv.h>
#endif

extern const Abi power_abi;
extern const MoveSet power_moves;
extern const MachineModel power_model;

#define LAYOUT(is_big_endian) {.pointer = TYPE_I64, .big_endian = (is_big_endian), .wide_integer_alignment = 16}

static const ArchName names[] = {
    {"powerpc64le", "pwr8", LAYOUT(false)},
    {"ppc64le", "pwr8", LAYOUT(false)},
    {"powerpc64", "pwr8", LAYOUT(true)},
    {"ppc64", "pwr8", LAYOUT(true)},
    {0},
};

#define POWER_9_CPU (POWER_BASELINE | POWER_9)

static const CpuName cpus[] = {
    {"pwr8", POWER_BASELINE},    {"power8", POWER_BASELINE}, {"ppc64le", POWER_BASELINE}, {"ppc64", POWER_BASELINE},
    {"generic", POWER_BASELINE}, {"pwr9", POWER_9_CPU},      {"power9", POWER_9_CPU},     {"pwr10", POWER_9_CPU},
    {"power10", POWER_9_CPU},    {"pwr11", POWER_9_CPU},     {"power11", POWER_9_CPU},    {0},
};

static const FeatureName features[] = {
    {"vsx", POWER_BASELINE, 0},
    {"altivec", POWER_BASELINE, 0},
    {"power8-vector", POWER_BASELINE, 0},
    {"power8-altivec", POWER_BASELINE, 0},
    {"isa-v30-instructions", POWER_ISA_3_0, 0},
    {"power9-vector", POWER_9_VECTOR, POWER_ISA_3_0},
    {"power9-altivec", POWER_9_VECTOR, POWER_ISA_3_0},
    {"direct-move", 0, 0},
    {"crypto", 0, 0},
    {"htm", 0, 0},
    {0},
};

#ifdef __powerpc64__
static Features host_features(void) {
    return getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_3_00 ? POWER_9_CPU : POWER_BASELINE;
}
#endif

static uint32_t vector_bytes(Features chosen) {
    (void)chosen;
    return 16;
}

static bool is_native(const Target *target, const Function *fn, const Node *node) {
    return power_selects_scalar(target, fn, node) || power_selects_vector(target, fn, node) ||
           power_selects_memory(target, fn, node) || power_selects_lanes(target, fn, node) ||
           power_selects_intrinsics(target, fn, node);
}

static bool can_index(Type type, uint32_t scale, bool has_offset) {
    return scale == 0 && !has_offset && type_bytes(type) <= 16;
}

const Arch power_arch = {
    .isa = ISA_POWER,
    .names = names,
    .cpus = cpus,
    .features = features,
    .required_features = POWER_BASELINE,
#ifdef __powerpc64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .lower = power_lower,
    .is_native = is_native,
    .can_index = can_index,
    .abi = &power_abi,
    .moves = &power_moves,
    .model = &power_model,
    .encoding = &power_encoding,
};
