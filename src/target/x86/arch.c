// The description of x86-64: its names, CPUs and features.
#include "target/x86/arch.h"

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
    UP_TO_AVX2 = UP_TO_AVX | X86_HAS_AVX2,
    LEVEL_1 = X86_HAS_SSE2,
    LEVEL_2 = X86_HAS_SSE42 | X86_HAS_POPCNT | X86_HAS_CRC32,
    LEVEL_3 = LEVEL_2 | X86_HAS_AVX2 | X86_HAS_FMA | X86_HAS_BMI | X86_HAS_BMI2 | X86_HAS_LZCNT | X86_HAS_MOVBE,
    WESTMERE = LEVEL_2 | X86_HAS_PCLMUL,
    SANDY_BRIDGE = WESTMERE | X86_HAS_AVX,
    HASWELL = LEVEL_3 | X86_HAS_PCLMUL,
    BULLDOZER = SANDY_BRIDGE | X86_HAS_LZCNT,
};

static const CpuName cpus[] = {
    {"athlon-fx athlon64 k8 opteron x86-64", LEVEL_1},
    {"core_i7_sse4_2 corei7 nehalem x86-64-v2", LEVEL_2},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_3 | X86_HAS_AVX512},
    {"athlon64-sse3 k8-sse3 nocona opteron-sse3", X86_HAS_SSE3},
    {"core2 core_2_duo_ssse3", X86_HAS_SSSE3},
    {"core_2_duo_sse4_1 penryn", X86_HAS_SSE41},
    {"core_aes_pclmulqdq westmere", WESTMERE},
    {"core-avx-i core_2nd_gen_avx core_3rd_gen_avx corei7-avx ivybridge sandybridge", SANDY_BRIDGE},
    {"alderlake arrowlake arrowlake-s arrowlake_s bdver4 broadwell clearwaterforest core-avx2 core_4th_gen_avx "
     "core_4th_gen_avx_tsx core_5th_gen_avx core_5th_gen_avx_tsx gracemont grandridge haswell lunarlake "
     "meteorlake pantherlake raptorlake sierraforest skylake wildcatlake znver1 znver2 znver3",
     HASWELL},
    {"cannonlake cascadelake cooperlake diamondrapids emeraldrapids graniterapids graniterapids-d "
     "graniterapids_d icelake-client icelake-server icelake_client icelake_server knl knm mic_avx512 novalake "
     "rocketlake sapphirerapids skx skylake-avx512 skylake_avx512 tigerlake znver4 znver5",
     HASWELL | X86_HAS_AVX512},
    {"atom bonnell", X86_HAS_SSSE3 | X86_HAS_MOVBE},
    {"atom_sse4_2 atom_sse4_2_movbe goldmont goldmont-plus goldmont_plus silvermont slm tremont",
     WESTMERE | X86_HAS_MOVBE},
    {"amdfam10 barcelona", X86_HAS_SSE3 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver1", X86_HAS_SSSE3 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver2", BULLDOZER | X86_HAS_BMI | X86_HAS_MOVBE},
    {"bdver1", BULLDOZER},
    {"bdver2 bdver3", BULLDOZER | X86_HAS_FMA | X86_HAS_BMI},
    {0},
};

static const char lesser_cpus[] =
    "athlon athlon-4 athlon-mp athlon-tbird athlon-xp c3 c3-2 geode i386 i486 i586 i686 k6 k6-2 k6-3 lakemont "
    "pentium pentium-m pentium-mmx pentium2 pentium3 pentium3m pentium4 pentium4m pentium_4 pentium_4_sse3 "
    "pentium_ii pentium_iii pentium_iii_no_xmm_regs pentium_m pentium_mmx pentium_pro pentiumpro prescott "
    "winchip-c6 winchip2 yonah";

static const FeatureName features[] = {
    {"sse", X86_HAS_SSE, 0, 0},
    {"sse2", X86_HAS_SSE2, X86_HAS_SSE, 0},
    {"sse3", X86_HAS_SSE3, UP_TO_SSE2, 0},
    {"ssse3", X86_HAS_SSSE3, UP_TO_SSE3, 0},
    {"sse4.1", X86_HAS_SSE41, UP_TO_SSSE3, 0},
    {"sse4.2", X86_HAS_SSE42, UP_TO_SSE41, 0},
    {"avx", X86_HAS_AVX, UP_TO_SSE42, 0},
    {"avx2", X86_HAS_AVX2, UP_TO_AVX, 0},
    {"fma", X86_HAS_FMA, UP_TO_AVX, 0},
    {"avx512f", X86_HAS_AVX512, UP_TO_AVX2 | X86_HAS_FMA, 0},
    {"bmi", X86_HAS_BMI, 0, 0},
    {"bmi2", X86_HAS_BMI2, 0, 0},
    {"lzcnt", X86_HAS_LZCNT, 0, 0},
    {"popcnt", X86_HAS_POPCNT, 0, 0},
    {"movbe", X86_HAS_MOVBE, 0, 0},
    {"pclmul", X86_HAS_PCLMUL, UP_TO_SSE2, 0},
    {"crc32", X86_HAS_CRC32, 0, 0},
    {"aes gfni kl sha widekl", 0, UP_TO_SSE2, 0},
    {"sse4a", 0, UP_TO_SSE3, 0},
    {"fma4 sm3 xop", 0, UP_TO_AVX, 0},
    {"f16c", 0, UP_TO_AVX, X86_HAS_AVX512},
    {"vpclmulqdq", 0, UP_TO_AVX | X86_HAS_PCLMUL, 0},
    {"avxifma avxneconvert avxvnni avxvnniint16 avxvnniint8 sha512 sm4 vaes", 0, UP_TO_AVX2, 0},
    {"avx10.1 avx10.1-512 avx10.2 avx10.2-512 avx512bf16 avx512bitalg avx512bw avx512cd avx512dq avx512fp16 "
     "avx512ifma avx512vbmi avx512vbmi2 avx512vl avx512vnni avx512vp2intersect avx512vpopcntdq",
     0, UP_TO_AVX2 | X86_HAS_FMA | X86_HAS_AVX512, 0},
    {0},
};

// Instructions that riffle does not use, and tuning.
static const char harmless_features[] =
    "3dnow 3dnowa adx allow-light-256-bit amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs "
    "amx-tf32 amx-tile amx-transpose branch-hint branchfusion ccmp cf cldemote clflushopt clwb clzero cmov "
    "cmpccxadd cx16 cx8 egpr enqcmd ermsb evex512 false-deps-getmant false-deps-lzcnt-tzcnt false-deps-mulc "
    "false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop fast-15bytenop "
    "fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe "
    "fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle "
    "fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsgsbase "
    "fsrm fxsr hreset idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid lea-sp lea-uses-ag lwp "
    "macrofusion mmx movdir64b movdiri movrs mwaitx ndd nf no-bypass-delay no-bypass-delay-blend "
    "no-bypass-delay-mov no-bypass-delay-shuffle nopl pad-short-functions pconfig pku ppx prefer-128-bit "
    "prefer-256-bit prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather "
    "prefer-no-scatter prefetchi prefetchwt1 prfchw ptwrite push2pop2 raoint rdpid rdpru rdrnd rdseed rtm sahf "
    "sbb-dep-breaking serialize sgx shstk slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld "
    "slow-pmullq slow-shld slow-two-mem-ops slow-unaligned-mem-16 slow-unaligned-mem-32 sse-unaligned-mem tbm "
    "tsxldtrk tuning-fast-imm-vector-shift uintr use-glm-div-sqrt-costs use-slm-arith-costs usermsr vzeroupper "
    "waitpkg wbnoinvd x87 xsave xsavec xsaveopt xsaves zu";

static const ArchName names[] = {
    {"x86_64", "x86-64 amd64", LEVEL_1, {.pointer = TYPE_I64, .wide_integer_alignment = 16}}, {0}};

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
        {extended & bit_LZCNT, X86_HAS_LZCNT},     {__builtin_cpu_supports("avx512f"), X86_HAS_AVX512},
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

const Arch x86_arch = {
    .isa = ISA_X86_64,
    .names = names,
    .baseline = "x86-64",
    .generic_cpus = "generic",
    .cpus = cpus,
    .lesser_cpus = lesser_cpus,
    .features = features,
    .harmless_features = harmless_features,
    .refused_features = "16bit-mode 32bit-mode x32",
    .essential_features = "64bit 64bit-mode",
    .required_features = UP_TO_SSE2,
    .convention_features = X86_HAS_AVX512,
#ifdef __x86_64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .split = x86_split,
    .lower = x86_lower,
    .is_native = x86_is_native,
    .can_index = can_index,
    .abi = &x86_abi,
    .moves = &x86_moves,
    .model = &x86_model,
    .encoding = &x86_encoding,
};
