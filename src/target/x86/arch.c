// The description of x86-64: its names, CPUs and features.
#include "target/x86/arch.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define UP_TO_SSE2 (X86_HAS_SSE | X86_HAS_SSE2)
#define UP_TO_SSE3 (UP_TO_SSE2 | X86_HAS_SSE3)
#define UP_TO_SSSE3 (UP_TO_SSE3 | X86_HAS_SSSE3)
#define UP_TO_SSE41 (UP_TO_SSSE3 | X86_HAS_SSE41)
#define UP_TO_SSE42 (UP_TO_SSE41 | X86_HAS_SSE42)
#define UP_TO_AVX (UP_TO_SSE42 | X86_HAS_AVX)
#define UP_TO_AVX2 (UP_TO_AVX | X86_HAS_AVX2)
#define UP_TO_AVX512F (UP_TO_AVX2 | X86_HAS_FMA | X86_HAS_F16C | X86_HAS_AVX512F)
#define UP_TO_AVX512BW (UP_TO_AVX512F | X86_HAS_AVX512BW)

#define AVX512_OF_SKYLAKE (X86_HAS_AVX512F | X86_HAS_AVX512VL | X86_HAS_AVX512BW | X86_HAS_AVX512DQ | X86_HAS_AVX512CD)
#define AVX512_OF_ICE_LAKE                                                                                             \
    (AVX512_OF_SKYLAKE | X86_HAS_AVX512VBMI | X86_HAS_AVX512VBMI2 | X86_HAS_AVX512VNNI | X86_HAS_AVX512IFMA |          \
     X86_HAS_AVX512BITALG | X86_HAS_AVX512VPOPCNTDQ)

#define LEVEL_1 X86_HAS_SSE2
#define LEVEL_2 (X86_HAS_SSE42 | X86_HAS_POPCNT | X86_HAS_CRC32 | X86_HAS_CX16)
#define LEVEL_3                                                                                                        \
    (LEVEL_2 | X86_HAS_AVX2 | X86_HAS_FMA | X86_HAS_F16C | X86_HAS_BMI | X86_HAS_BMI2 | X86_HAS_LZCNT | X86_HAS_MOVBE)
#define WESTMERE (LEVEL_2 | X86_HAS_PCLMUL)
#define SILVERMONT (WESTMERE | X86_HAS_MOVBE | X86_HAS_RDRAND)
#define GOLDMONT (SILVERMONT | X86_HAS_AES | X86_HAS_SHA | X86_HAS_RDSEED)
#define SANDY_BRIDGE (WESTMERE | X86_HAS_AVX)
#define HASWELL (LEVEL_3 | X86_HAS_PCLMUL | X86_HAS_RDRAND)
#define BROADWELL (HASWELL | X86_HAS_ADX | X86_HAS_RDSEED)
#define SKYLAKE (BROADWELL | X86_HAS_AES)
#define SKYLAKE_SERVER (SKYLAKE | AVX512_OF_SKYLAKE | X86_PREFERS_256)
#define BULLDOZER (SANDY_BRIDGE | X86_HAS_LZCNT | X86_HAS_AES)
#define ZEN_3 (SKYLAKE | X86_HAS_SHA | X86_HAS_VAES | X86_HAS_VPCLMULQDQ)
#define ZEN_4 (ZEN_3 | X86_HAS_GFNI | AVX512_OF_ICE_LAKE | X86_HAS_AVX512BF16)

static const CpuName cpus[] = {
    {"athlon-fx athlon64 k8 opteron x86-64", LEVEL_1},
    {"core_i7_sse4_2 corei7 nehalem x86-64-v2", LEVEL_2},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_3 | AVX512_OF_SKYLAKE | X86_PREFERS_256},
    {"athlon64-sse3 k8-sse3 nocona opteron-sse3", X86_HAS_SSE3 | X86_HAS_CX16},
    {"core2 core_2_duo_ssse3", X86_HAS_SSSE3 | X86_HAS_CX16},
    {"core_2_duo_sse4_1 penryn", X86_HAS_SSE41 | X86_HAS_CX16},
    {"core_aes_pclmulqdq westmere", WESTMERE},
    {"core_2nd_gen_avx corei7-avx sandybridge", SANDY_BRIDGE},
    {"core-avx-i core_3rd_gen_avx ivybridge", SANDY_BRIDGE | X86_HAS_F16C | X86_HAS_RDRAND},
    {"core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx haswell", HASWELL},
    {"broadwell core_5th_gen_avx core_5th_gen_avx_tsx", BROADWELL},
    {"skylake", SKYLAKE},
    {"alderlake arrowlake arrowlake-s arrowlake_s clearwaterforest gracemont grandridge lunarlake meteorlake "
     "pantherlake raptorlake sierraforest wildcatlake",
     ZEN_3 | X86_HAS_GFNI | X86_HAS_AVXVNNI},
    {"knl mic_avx512", SKYLAKE | X86_HAS_AVX512CD},
    {"knm", SKYLAKE | X86_HAS_AVX512CD | X86_HAS_AVX512VPOPCNTDQ},
    {"skx skylake-avx512 skylake_avx512", SKYLAKE_SERVER},
    {"cannonlake", SKYLAKE_SERVER | X86_HAS_SHA | X86_HAS_AVX512VBMI | X86_HAS_AVX512IFMA},
    {"cascadelake", SKYLAKE_SERVER | X86_HAS_AVX512VNNI},
    {"cooperlake", SKYLAKE_SERVER | X86_HAS_AVX512VNNI | X86_HAS_AVX512BF16},
    {"icelake-client icelake-server icelake_client icelake_server rocketlake tigerlake",
     ZEN_3 | X86_HAS_GFNI | AVX512_OF_ICE_LAKE | X86_PREFERS_256},
    {"diamondrapids emeraldrapids graniterapids graniterapids-d graniterapids_d sapphirerapids",
     ZEN_4 | X86_HAS_AVXVNNI | X86_PREFERS_256},
    {"atom bonnell", X86_HAS_SSSE3 | X86_HAS_CX16 | X86_HAS_MOVBE},
    {"atom_sse4_2 silvermont slm", SILVERMONT},
    {"atom_sse4_2_movbe goldmont goldmont-plus goldmont_plus", GOLDMONT},
    {"tremont", GOLDMONT | X86_HAS_GFNI},
    {"amdfam10 barcelona", X86_HAS_SSE3 | X86_HAS_CX16 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver1", X86_HAS_SSSE3 | X86_HAS_CX16 | X86_HAS_POPCNT | X86_HAS_LZCNT},
    {"btver2", BULLDOZER | X86_HAS_F16C | X86_HAS_BMI | X86_HAS_MOVBE},
    {"bdver1", BULLDOZER},
    {"bdver2 bdver3", BULLDOZER | X86_HAS_F16C | X86_HAS_FMA | X86_HAS_BMI},
    {"bdver4", HASWELL | X86_HAS_AES},
    {"znver1 znver2", SKYLAKE | X86_HAS_SHA},
    {"znver3", ZEN_3},
    {"znver4", ZEN_4},
    {"novalake znver5", ZEN_4 | X86_HAS_AVXVNNI},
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
    {"bmi", X86_HAS_BMI, 0, 0},
    {"bmi2", X86_HAS_BMI2, 0, 0},
    {"lzcnt", X86_HAS_LZCNT, 0, 0},
    {"popcnt", X86_HAS_POPCNT, 0, 0},
    {"cx16", X86_HAS_CX16, 0, 0},
    {"movbe", X86_HAS_MOVBE, 0, 0},
    {"pclmul", X86_HAS_PCLMUL, UP_TO_SSE2, 0},
    {"crc32", X86_HAS_CRC32, 0, 0},
    {"adx", X86_HAS_ADX, 0, 0},
    {"rdrnd", X86_HAS_RDRAND, 0, 0},
    {"rdseed", X86_HAS_RDSEED, 0, 0},
    {"aes", X86_HAS_AES, UP_TO_SSE2, 0},
    {"sha", X86_HAS_SHA, UP_TO_SSE2, 0},
    {"gfni", X86_HAS_GFNI, UP_TO_SSE2, 0},
    {"f16c", X86_HAS_F16C, UP_TO_AVX, 0},
    {"vpclmulqdq", X86_HAS_VPCLMULQDQ, UP_TO_AVX | X86_HAS_PCLMUL, 0},
    {"vaes", X86_HAS_VAES, UP_TO_AVX2 | X86_HAS_AES, 0},
    {"avxvnni", X86_HAS_AVXVNNI, UP_TO_AVX2, 0},
    {"avx512f", X86_HAS_AVX512F, UP_TO_AVX2 | X86_HAS_FMA | X86_HAS_F16C, 0},
    {"avx512vl", X86_HAS_AVX512VL, UP_TO_AVX512F, 0},
    {"avx512bw", X86_HAS_AVX512BW, UP_TO_AVX512F, 0},
    {"avx512dq", X86_HAS_AVX512DQ, UP_TO_AVX512F, 0},
    {"avx512cd", X86_HAS_AVX512CD, UP_TO_AVX512F, 0},
    {"avx512vbmi", X86_HAS_AVX512VBMI, UP_TO_AVX512BW, 0},
    {"avx512vbmi2", X86_HAS_AVX512VBMI2, UP_TO_AVX512BW, 0},
    {"avx512vnni", X86_HAS_AVX512VNNI, UP_TO_AVX512F, 0},
    {"avx512ifma", X86_HAS_AVX512IFMA, UP_TO_AVX512F, 0},
    {"avx512bitalg", X86_HAS_AVX512BITALG, UP_TO_AVX512BW, 0},
    {"avx512vpopcntdq", X86_HAS_AVX512VPOPCNTDQ, UP_TO_AVX512F, 0},
    {"avx512bf16", X86_HAS_AVX512BF16, UP_TO_AVX512BW, 0},
    {"prefer-128-bit", X86_PREFERS_128, 0, 0},
    {"prefer-256-bit", X86_PREFERS_256, 0, 0},
    {"kl widekl", 0, UP_TO_SSE2, 0},
    {"sse4a", 0, UP_TO_SSE3, 0},
    {"fma4 sm3 xop", 0, UP_TO_AVX, 0},
    {"avxifma avxneconvert avxvnniint16 avxvnniint8 sha512 sm4", 0, UP_TO_AVX2, 0},
    {"avx512vp2intersect", 0, UP_TO_AVX512F, 0},
    {"avx512fp16", 0, UP_TO_AVX512BW, 0},
    {"avx10.1 avx10.1-512 avx10.2 avx10.2-512", 0,
     UP_TO_AVX2 | X86_HAS_FMA | X86_HAS_F16C | AVX512_OF_ICE_LAKE | X86_HAS_AVX512BF16, 0},
    {0},
};

// Instructions that riffle does not use, and tuning.
static const char harmless_features[] =
    "3dnow 3dnowa allow-light-256-bit amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs "
    "amx-tf32 amx-tile amx-transpose branch-hint branchfusion ccmp cf cldemote clflushopt clwb clzero cmov "
    "cmpccxadd egpr enqcmd ermsb evex512 false-deps-getmant false-deps-lzcnt-tzcnt false-deps-mulc "
    "false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop fast-15bytenop "
    "fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe "
    "fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle "
    "fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsgsbase "
    "fsrm fxsr hreset idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid lea-sp lea-uses-ag lwp "
    "macrofusion mmx movdir64b movdiri movrs mwaitx ndd nf no-bypass-delay no-bypass-delay-blend "
    "no-bypass-delay-mov no-bypass-delay-shuffle nopl pad-short-functions pconfig pku ppx "
    "prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather "
    "prefer-no-scatter prefetchi prefetchwt1 prfchw ptwrite push2pop2 raoint rdpid rdpru rtm sahf "
    "sbb-dep-breaking serialize sgx shstk slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld "
    "slow-pmullq slow-shld slow-two-mem-ops slow-unaligned-mem-16 slow-unaligned-mem-32 sse-unaligned-mem tbm "
    "tsxldtrk tuning-fast-imm-vector-shift uintr use-glm-div-sqrt-costs use-slm-arith-costs usermsr vzeroupper "
    "waitpkg wbnoinvd x87 xsave xsavec xsaveopt xsaves zu";

static const ArchName names[] = {
    {"x86_64", "x86-64 amd64", LEVEL_1, {.pointer = TYPE_I64, .wide_integer_alignment = 16}}, {0}};

#ifdef __x86_64__
static Features host_features(void) {
    enum { BASIC, STRUCTURED_B, STRUCTURED_C, STRUCTURED_1A, EXTENDED, WORD_COUNT };
    static const struct {
        uint32_t word, bit;
        Features features;
    } reported[] = {
        {BASIC, bit_SSE3, X86_HAS_SSE3},
        {BASIC, bit_SSSE3, X86_HAS_SSSE3},
        {BASIC, bit_SSE4_1, X86_HAS_SSE41},
        {BASIC, bit_SSE4_2, X86_HAS_SSE42},
        {BASIC, bit_SSE4_2, X86_HAS_CRC32},
        {BASIC, bit_CMPXCHG16B, X86_HAS_CX16},
        {BASIC, bit_POPCNT, X86_HAS_POPCNT},
        {BASIC, bit_MOVBE, X86_HAS_MOVBE},
        {BASIC, bit_PCLMUL, X86_HAS_PCLMUL},
        {BASIC, bit_AES, X86_HAS_AES},
        {BASIC, bit_RDRND, X86_HAS_RDRAND},
        {BASIC, bit_AVX, X86_HAS_AVX},
        {BASIC, bit_FMA, X86_HAS_FMA},
        {BASIC, bit_F16C, X86_HAS_F16C},
        {STRUCTURED_B, bit_AVX2, X86_HAS_AVX2},
        {STRUCTURED_B, bit_BMI, X86_HAS_BMI},
        {STRUCTURED_B, bit_BMI2, X86_HAS_BMI2},
        {STRUCTURED_B, bit_ADX, X86_HAS_ADX},
        {STRUCTURED_B, bit_RDSEED, X86_HAS_RDSEED},
        {STRUCTURED_B, bit_SHA, X86_HAS_SHA},
        {STRUCTURED_B, bit_AVX512F, X86_HAS_AVX512F},
        {STRUCTURED_B, bit_AVX512VL, X86_HAS_AVX512VL},
        {STRUCTURED_B, bit_AVX512BW, X86_HAS_AVX512BW},
        {STRUCTURED_B, bit_AVX512DQ, X86_HAS_AVX512DQ},
        {STRUCTURED_B, bit_AVX512CD, X86_HAS_AVX512CD},
        {STRUCTURED_B, bit_AVX512IFMA, X86_HAS_AVX512IFMA},
        {STRUCTURED_C, bit_GFNI, X86_HAS_GFNI},
        {STRUCTURED_C, bit_VAES, X86_HAS_VAES},
        {STRUCTURED_C, bit_VPCLMULQDQ, X86_HAS_VPCLMULQDQ},
        {STRUCTURED_C, bit_AVX512VBMI, X86_HAS_AVX512VBMI},
        {STRUCTURED_C, bit_AVX512VBMI2, X86_HAS_AVX512VBMI2},
        {STRUCTURED_C, bit_AVX512VNNI, X86_HAS_AVX512VNNI},
        {STRUCTURED_C, bit_AVX512BITALG, X86_HAS_AVX512BITALG},
        {STRUCTURED_C, bit_AVX512VPOPCNTDQ, X86_HAS_AVX512VPOPCNTDQ},
        {STRUCTURED_1A, bit_AVXVNNI, X86_HAS_AVXVNNI},
        {STRUCTURED_1A, bit_AVX512BF16, X86_HAS_AVX512BF16},
        {EXTENDED, bit_LZCNT, X86_HAS_LZCNT},
    };
    uint32_t unused, last_subleaf = 0, words[WORD_COUNT] = {0};
    __get_cpuid(1, &unused, &unused, &words[BASIC], &unused);
    __get_cpuid_count(7, 0, &last_subleaf, &words[STRUCTURED_B], &words[STRUCTURED_C], &unused);
    if (last_subleaf) __get_cpuid_count(7, 1, &words[STRUCTURED_1A], &unused, &unused, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED], &unused);
    Features all = UP_TO_SSE2;
    for (uint32_t i = 0; i < COUNT_OF(reported); i++)
        if (words[reported[i].word] & reported[i].bit) all |= reported[i].features;

    // These also ask whether the system saves the wider registers.
    __builtin_cpu_init();
    const Features unsaved =
        (__builtin_cpu_supports("avx") ? 0 : X86_HAS_AVX) | (__builtin_cpu_supports("avx512f") ? 0 : X86_HAS_AVX512F);
    for (const FeatureName *feature = features; feature->names; feature++)
        if ((feature->bit | feature->implies) & unsaved) all &= ~feature->bit;
    return all & X86_HAS_AVX512F && __builtin_cpu_is("intel") ? all | X86_PREFERS_256 : all;
}
#endif

// As in llc, a function does without zmm registers if it says that it can, prefers to, and has AVX-512's narrower
// forms.
static uint32_t vector_bytes(Features present, uint32_t function_flags) {
    if (!(present & X86_HAS_AVX512F)) return present & X86_HAS_AVX ? 32 : 16;
    const bool prefers_fewer =
        function_flags & FUNCTION_PREFERS_FEWER_BITS ||
        (present & (X86_PREFERS_128 | X86_PREFERS_256) && !(function_flags & FUNCTION_PREFERS_512_BITS));
    return prefers_fewer && function_flags & FUNCTION_NEEDS_NO_512_BITS && present & X86_HAS_AVX512VL ? 32 : 64;
}

static uint32_t mask_lanes(Features present) {
    return present & X86_HAS_AVX512BW ? 64 : present & X86_HAS_AVX512F ? 16 : 0;
}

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
    .essential_features = "cx8 64bit 64bit-mode",
    .required_features = UP_TO_SSE2,
    .tuning_features = X86_PREFERS_128 | X86_PREFERS_256,
    .convention_features = X86_ALL_OF_AVX512,
#ifdef __x86_64__
    .host_features = host_features,
#endif
    .vector_bytes = vector_bytes,
    .mask_lanes = mask_lanes,
    .split = x86_split,
    .lower = x86_lower,
    .is_native = x86_is_native,
    .takes_masks = x86_takes_masks,
    .can_index = can_index,
    .abi = &x86_abi,
    .moves = &x86_moves,
    .model = &x86_model,
    .encoding = &x86_encoding,
    .constraints = &x86_constraints,
    .syntax = &x86_syntax,
};
