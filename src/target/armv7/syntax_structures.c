// Reads the operands of vld1 to vld4 and vst1 to vst4: whole registers, one lane, or all lanes.
#include "target/armv7/syntax.h"

enum { IS_LOAD = 1 << 21, ON_LANES = 1 << 23, NO_BITS = -1 };

typedef struct {
    ArmList list;
    uint32_t fields, size; // the second is a log2
    uint32_t alignment;    // in bytes, or 0
} Access;

static int32_t whole_bits(const Access *access) {
    static const uint8_t lone[] = {0, 0x7, 0xA, 0x6, 0x2}, joined[] = {0, 0, 0x8, 0x4, 0x0};
    const uint32_t count = access->list.count, fields = access->fields;
    const bool is_spaced = access->list.spacing == 2, is_double_pair = fields == 2 && count == 4;
    if (count > 4 || (fields == 1 || is_double_pair ? is_spaced : count != fields) || (fields > 1 && access->size == 3))
        return NO_BITS;
    if (access->alignment && (access->alignment < 8 || count * 8 % access->alignment)) return NO_BITS;
    const uint32_t type = fields == 1 ? lone[count] : is_double_pair ? 0x3U : joined[fields] + (uint32_t)is_spaced;
    return (int32_t)(type << 8 | access->size << 6 | (access->alignment ? floor_log2(access->alignment / 4) << 4 : 0));
}

// Only a whole structure can be aligned, but four words also to half their size.
static bool is_aligned_well(const Access *access) {
    const uint32_t bytes = access->fields << access->size;
    return !access->alignment || (bytes > 1 && access->alignment == bytes) || (bytes == 16 && access->alignment == 8);
}

static int32_t spread_bits(const Access *access) {
    const ArmList *list = &access->list;
    if (access->fields == 1 ? list->count > 2 || list->spacing != 1 : list->count != access->fields) return NO_BITS;
    const bool is_double = access->fields == 1 ? list->count == 2 : list->spacing == 2;
    return (int32_t)(ON_LANES | 3 << 10 | (access->fields - 1) << 8 |
                     (access->alignment == 16 ? 3 : access->size) << 6 | (uint32_t)is_double << 5 |
                     (access->alignment ? 1U << 4 : 0));
}

static int32_t lane_bits_of(const Access *access) {
    const ArmList *list = &access->list;
    const uint32_t size = access->size;
    if (list->count != access->fields || list->lane >= 8 >> size || (list->spacing == 2 && !size)) return NO_BITS;
    const uint32_t aligned = !access->alignment                 ? 0
                             : size == 2 && access->fields == 1 ? 3
                             : access->alignment == 16          ? 2
                                                                : 1;
    const uint32_t index = (uint32_t)list->lane << (size + 1) | (list->spacing - 1) << size | aligned;
    return (int32_t)(ON_LANES | size << 10 | (access->fields - 1) << 8 | index << 4);
}

bool armv7_take_structures(Asm *a, AsmWord *word) {
    Access access = {.fields = (word->bits >> 8 & 3) + 1, .size = word->bits >> 6 & 3};
    if (!armv7_take_list(a, &access.list) || access.list.is_single || !asm_take(a, ',') || !asm_take(a, '['))
        return false;
    const int32_t base = armv7_take_core(a);
    int64_t alignment = 0;
    (void)asm_take(a, ',');
    if (asm_take(a, ':') && (!asm_take_in_range(a, 16, 256, &alignment) || !is_power_of_two((uint64_t)alignment)))
        return false;
    if (base < 0 || !asm_take(a, ']')) return false;
    access.alignment = (uint32_t)alignment / 8;
    const bool has_index = asm_take(a, ',');
    const int32_t step = has_index ? armv7_take_core(a) : asm_take(a, '!') ? ARM_SP : ARM_PC;
    const bool is_whole = access.list.lane == ARM_WHOLE, spreads = access.list.lane == ARM_ALL_LANES;
    if (step < 0 || (has_index && (step == ARM_SP || step == ARM_PC))) return false;
    if (!is_whole && (access.size == 3 || !is_aligned_well(&access) || (spreads && !(word->bits & IS_LOAD))))
        return false;
    const int32_t bits = is_whole ? whole_bits(&access) : spreads ? spread_bits(&access) : lane_bits_of(&access);
    const uint32_t first = access.list.first;
    word->bits = (word->bits & ~0xFFFU) | (uint32_t)(bits | base << 16 | step) | (first & 15) << 12 | first >> 4 << 22;
    return bits != NO_BITS;
}
