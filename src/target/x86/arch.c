// The description of x86-64: its names, CPUs and features.
#include "target/x86/emit.h"
#include "target/x86/x86.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum {
    UP_TO_SSE2 = X86_HAS_SSE | X86_HAS_SSE2,
    UP_TO_SSE3 = UP_TO_SSE2 | X86_HAS_SSE3,
    UP_TO_SSSE3 = UP_TO_SSE3 | X86_HAS_SSSE3,
    UP_TO_SSE41 = UP_TO_SSSE3 | X86_HAS_SSE41,
    UP_TO_SSE42 = UP_TO_SSE41 | X86_HAS_SSE42,
    UP_TO_AVX = UP_TO_SSE42 | X86_HAS_AVX,
    LEVEL_1 = X86_HAS_SSE2,
    LEVEL_2 = X86_HAS_SSE42 | X86_HAS_POPCNT | X86_HAS_CRC32,
    LEVEL_3 = LEVEL_2 | X86_HAS_AVX2 | X86_HAS_FMA | X86_HAS_BMI | X86_HAS_BMI2 | X86_HAS_LZCNT | X86_HAS_MOVBE,
    WESTMERE = LEVEL_2 | X86_HAS_PCLMUL,
    SILVERMONT = WESTMERE | X86_HAS_MOVBE,
    SANDY_BRIDGE = WESTMERE | X86_HAS_AVX,
    HASWELL = LEVEL_3 | X86_HAS_PCLMUL,
    SKYLAKE_X = HASWELL | X86_HAS_AVX512,
    BULLDOZER = SANDY_BRIDGE | X86_HAS_LZCNT,
    PILEDRIVER = BULLDOZER | X86_HAS_FMA | X86_HAS_BMI,
};

static const CpuName cpus[] = {
    {"generic", LEVEL_1},
    {"x86-64", LEVEL_1},
    {"x86-64-v2", LEVEL_2},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_3 | X86_HAS_AVX512},
    {"nocona", X86_HAS_SSE3},
    {"core2", X86_HAS_SSSE3},
    {"penryn", X86_HAS_SSE41},
    {"nehalem", LEVEL_2},
    {"corei7", LEVEL_2},
    {"westmere", WESTMERE},
    {"sandybridge", SANDY_BRIDGE},
    {"corei7-avx", SANDY_BRIDGE},
    {"ivybridge", SANDY_BRIDGE},
    {"core-avx-i", SANDY_BRIDGE},
    {"haswell", HASWELL},
    {"core-avx2", HASWELL},
    {"broadwell", HASWELL},
    {"skylake", HASWELL},
    {"skylake-avx512", SKYLAKE_X},
    {"skx", SKYLAKE_X},
    {"cascadelake", SKYLAKE_X},
    {"cooperlake", SKYLAKE_X},
    {"cannonlake", SKYLAKE_X},
    {"icelake-client", SKYLAKE_X},
    {"icelake-server", SKYLAKE_X},
    {"rocketlake", SKYLAKE_X},
    {"tigerlake", SKYLAKE_X},
    {"sapphirerapids", SKYLAKE_X},
    {"emeraldrapids", SKYLAKE_X},
    {"graniterapids", SKYLAKE_X},
    {"alderlake", HASWELL},
    {"raptorlake", HASWELL},
    {"meteorlake", HASWELL},
    {"arrowlake", HASWELL},
    {"lunarlake", HASWELL},
    {"pantherlake", HASWELL},
    {"gracemont", HASWELL},
    {"sierraforest", HASWELL},
    {"knl", SKYLAKE_X},
    {"atom", X86_HAS_SSSE3 | X86_HAS_MOVBE},
    {"bonnell", X86_HAS_SSSE3 | X86_HAS_MOVBE},
    {"silvermont", SILVERMONT},
    {"slm", SILVERMONT},
    {"goldmont", SILVERMONT},
    {"goldmont-plus", SILVERMONT},
    {"tremont", SILVERMONT},
    {"k8", LEVEL_1},
    {"opteron", LEVEL_1},
    {"athlon64", LEVEL_1},
    {"amdfam10", X86_HAS_SSE3 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver1", X86_HAS_SSSE3 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver2", BULLDOZER | X86_HAS_BMI | X86_HAS_MOVBE},
    {"bdver1", BULLDOZER},
    {"bdver2", PILEDRIVER},
    {"bdver3", PILEDRIVER},
    {"bdver4", HASWELL},
    {"znver1", HASWELL},
    {"znver2", HASWELL},
    {"znver3", HASWELL},
    {"znver4", SKYLAKE_X},
    {"znver5", SKYLAKE_X},
    {NULL, 0},
};

static const FeatureName features[] = {
    {"sse", X86_HAS_SSE, 0},
    {"sse2", X86_HAS_SSE2, X86_HAS_SSE},
    {"sse3", X86_HAS_SSE3, UP_TO_SSE2},
    {"ssse3", X86_HAS_SSSE3, UP_TO_SSE3},
    {"sse4.1", X86_HAS_SSE41, UP_TO_SSSE3},
    {"sse4.2", X86_HAS_SSE42, UP_TO_SSE41},
    {"avx", X86_HAS_AVX, UP_TO_SSE42},
    {"avx2", X86_HAS_AVX2, UP_TO_AVX},
    {"fma", X86_HAS_FMA, UP_TO_AVX},
    {"avx512f", X86_HAS_AVX512, UP_TO_AVX | X86_HAS_AVX2 | X86_HAS_FMA},
    {"bmi", X86_HAS_BMI, 0},
    {"bmi2", X86_HAS_BMI2, 0},
    {"lzcnt", X86_HAS_LZCNT, 0},
    {"popcnt", X86_HAS_POPCNT, 0},
    {"movbe", X86_HAS_MOVBE, 0},
    {"pclmul", X86_HAS_PCLMUL, UP_TO_SSE2},
    {"crc32", X86_HAS_CRC32, 0},
    {NULL, 0, 0},
};

#define LAYOUT {.pointer = TYPE_I64, .wide_integer_alignment = 16}
static const ArchName names[] = {
    {"x86_64", "x86-64", LAYOUT}, {"x86-64", "x86-64", LAYOUT}, {"amd64", "x86-64", LAYOUT}, {NULL, NULL, {0}}};

#ifdef __x86_64__
static Features host_features(void) {
    uint32_t unused, basic = 0, structured = 0, extended = 0;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid_count(7, 0, &unused, &structured, &unused, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
    __builtin_cpu_init();
    const bool has_avx = __builtin_cpu_supports("avx"); // which also asks whether the system saves ymm registers
    const struct {
        bool is_present;
        Features features;
    } found[] = {
        {basic & bit_SSE3, X86_HAS_SSE3},          {basic & bit_SSSE3, X86_HAS_SSSE3},
        {basic & bit_SSE4_1, X86_HAS_SSE41},       {basic & bit_SSE4_2, X86_HAS_SSE42 | X86_HAS_CRC32},
        {basic & bit_POPCNT, X86_HAS_POPCNT},      {basic & bit_MOVBE, X86_HAS_MOVBE},
        {basic & bit_PCLMUL, X86_HAS_PCLMUL},      {has_avx, X86_HAS_AVX},
        {has_avx && basic & bit_FMA, X86_HAS_FMA}, {has_avx && structured & bit_AVX2, X86_HAS_AVX2},
        {structured & bit_BMI, X86_HAS_BMI},       {structured & bit_BMI2, X86_HAS_BMI2},
        {extended & bit_LZCNT, X86_HAS_LZCNT},
    };
    Features all = X86_HAS_SSE | X86_HAS_SSE2;
    for (uint32_t i = 0; i < COUNT_OF(found); i++) all |= found[i].is_present ? found[i].features : 0;
    return all;
}
#endif

static uint32_t vector_bytes(Features present) { return present & X86_HAS_AVX ? 32 : 16; }

static bool can_index(Type type, uint32_t scale, bool has_offset) {
    (void)type;
    (void)has_offset;
    return scale <= 3;
}

static bool is_native(const Target *target, const Function *fn, const Node *node) {
    return x86_selects_vector(target, fn, node) || x86_selects_scalar(target, fn, node) ||
           x86_selects_system(target, fn, node);
}

const Arch x86_arch = {
    .isa = ISA_X86_64,
    .names = names,
    .cpus = cpus,
    .features = features,
    .required_features = X86_HAS_SSE | X86_HAS_SSE2,
#ifdef __x86_64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .split = x86_split,
    .lower = x86_lower,
    .is_native = is_native,
    .can_index = can_index,
    .abi = &x86_abi,
    .moves = &x86_moves,
    .model = &x86_model,
    .encoding = &x86_encoding,
};
