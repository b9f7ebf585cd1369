// The AArch64 target: its names, CPUs, features and registers.
#include "target/aarch64/aarch64.h"
#include "target/aarch64/emit.h"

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

#define GENERAL_REGISTERS (UINT64_C(0x7FFFFFFF) & ~(UINT64_C(1) << A64_SCRATCH))
#define V(number) VECTOR_REG(number)

static const RegClass classes[A64_CLASS_COUNT] = {
    [A64_CLASS_GENERAL] = {BANK_INTEGER, 1, GENERAL_REGISTERS},
    [A64_CLASS_VECTOR] = {BANK_VECTOR, 1, 0xFFFFFFFF},
    [A64_CLASS_LOW_VECTOR] = {BANK_VECTOR, 1, 0xFFFF},
};

static const PhysReg general_order[] = {8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 7,  6,  5,  4,  3,     2,
                                        1, 0, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 30, 29, NO_REG};

static const PhysReg vector_order[] = {V(0),  V(1),  V(2),  V(3),  V(4),  V(5),  V(6),  V(7),  V(16), V(17), V(18),
                                       V(19), V(20), V(21), V(22), V(23), V(24), V(25), V(26), V(27), V(28), V(29),
                                       V(30), V(31), V(8),  V(9),  V(10), V(11), V(12), V(13), V(14), V(15), NO_REG};

// Vector accesses step their own pointers for free, and some take no index.
static bool can_index(Type type, uint32_t scale, bool has_offset) {
    return !has_offset && !is_vector(type) && type_bytes(type) <= 8 &&
           (scale == 0 || UINT32_C(1) << scale == type_bytes(type));
}

static void before_allocation(MachineFunction *mf) {
    if (!mf->target->optimization) return;
    aarch64_choose_bit_selects(mf);
    for (uint32_t i = 0; i < mf->blocks.count; i++) {
        aarch64_share_flags(&mf->blocks.items[i].insts);
        aarch64_pair_accesses(mf, &mf->blocks.items[i].insts);
    }
}

static const MachineModel model = {
    .classes = classes,
    .class_count = A64_CLASS_COUNT,
    .allocatable = {{GENERAL_REGISTERS, 0xFFFFFFFF}},
    .order = {general_order, vector_order},
    .callee_saved = {{0x3FF80000, 0xFF00}},
    .callee_saved_vector_bytes = 8,
    .frame_pointer = A64_FRAME,
    .loop_alignment = 4,
    .class_of = aarch64_class_of,
    .select = aarch64_select,
    .has_instruction = aarch64_has_instruction,
    .emit = aarch64_emit,
    .branch = aarch64_branch,
    .jump_through_table = aarch64_jump_through_table,
    .tail_callee = A64_TAIL_CALLEE,
    .drops_weak_branches = true,
    .before_allocation = before_allocation,
    .invert_branch = aarch64_invert_branch,
    .finish = aarch64_finish,
};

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
    .model = &model,
    .encoding = &aarch64_encoding,
};
