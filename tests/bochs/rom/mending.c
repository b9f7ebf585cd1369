// Runs the instructions of mended.def, a lane at a time. Floats go through scalar instructions, with operands that
// Bochs gets right, so that the rounding and the flags are still its own.
#include "rom.h"

enum { VECTOR_BYTES = 64, MXCSR_FLAGS = 0x3F, MXCSR_ROUNDING_SHIFT = 13 };

typedef enum {
    IS_SCALAR = 1 << 0,
    FROM_GENERAL = 1 << 1,
    TO_GENERAL = 1 << 2,
    GIVES_MASK = 1 << 3,
    READS_ALL = 1 << 4, // of its memory, whatever the mask
    EXPANDS = 1 << 5,
    COMPRESSES = 1 << 6,  // from ModRM.reg to ModRM.rm
    BY_XMM = 1 << 7,      // its last source is 128 bits at any width
    READS_ONE = 1 << 8,   // lane of its memory
    BY_MATRICES = 1 << 9, // it reads all its memory, and broadcasts 64 bits
    IS_VEX = 1 << 10,
} Trait;

typedef union {
    uint8_t bytes[VECTOR_BYTES];
    uint16_t words[VECTOR_BYTES / 2];
    uint32_t dwords[VECTOR_BYTES / 4];
    uint64_t qwords[VECTOR_BYTES / 8];
} Vector;

typedef struct {
    Vector old, first, second; // ModRM.reg, EVEX.vvvv and ModRM.rm
    uint32_t size;             // of a lane
    uint8_t immediate;
} Operands;

typedef uint64_t LaneFunction(const Operands *in, uint32_t lane);

static uint64_t lane_of(const Vector *vector, uint32_t size, uint32_t i) {
    return size == 1   ? vector->bytes[i]
           : size == 2 ? vector->words[i]
           : size == 4 ? vector->dwords[i]
                       : vector->qwords[i];
}

static void set_lane(Vector *vector, uint32_t size, uint32_t i, uint64_t value) {
    if (size == 1) vector->bytes[i] = (uint8_t)value;
    if (size == 2) vector->words[i] = (uint16_t)value;
    if (size == 4) vector->dwords[i] = (uint32_t)value;
    if (size == 8) vector->qwords[i] = value;
}

static uint64_t copy(const Operands *in, uint32_t lane) { return lane_of(&in->second, in->size, lane); }

static uint64_t broadcast(const Operands *in, uint32_t lane) {
    (void)lane;
    return copy(in, 0);
}

static uint64_t affine(const Operands *in, uint32_t lane) {
    uint64_t result = in->immediate;
    for (uint32_t bit = 0; bit < 8; bit++)
        result ^= (uint64_t)__builtin_parity(in->second.bytes[(lane | 7) - bit] & in->first.bytes[lane]) << bit;
    return result;
}

static uint64_t conflict(const Operands *in, uint32_t lane) {
    uint64_t found = 0;
    for (uint32_t i = 0; i < lane; i++) found |= (uint64_t)(copy(in, i) == copy(in, lane)) << i;
    return found;
}

static uint64_t pick_bit(const Operands *in, uint32_t lane) {
    return in->first.qwords[lane / 8] >> copy(in, lane) % 64 & 1;
}

static uint64_t shift_right(const Operands *in, uint32_t lane) {
    return (uint64_t)((int64_t)in->first.qwords[lane] >> (copy(in, lane) < 64 ? copy(in, lane) : 63));
}

static uint64_t shift_all_right(const Operands *in, uint32_t lane) {
    return copy(in, 0) < 64 ? in->first.qwords[lane] >> copy(in, 0) : 0;
}

static uint64_t add_products(const Operands *in, uint32_t lane) {
    int64_t sum = (int32_t)in->old.dwords[lane];
    for (uint32_t i = 2 * lane; i < 2 * lane + 2; i++)
        sum += (int64_t)(int16_t)in->first.words[i] * (int16_t)in->second.words[i];
    return (uint64_t)(sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum);
}

// Instructions that find x and y in xmm0 and xmm1, as well as in operands 0 and 1, and leave x in xmm0.
#define ON_FLOATS(x, y, text)                                                                                          \
    __asm__ volatile("vmovq %0, %%xmm0; vmovq %1, %%xmm1; " text "; vmovq %%xmm0, %0" : "+r"(x) : "r"(y))

// The second lowest bit can stand for the lowest, where both are far below the precision.
static uint64_t from_unsigned(const Operands *in, uint32_t lane) {
    uint64_t x = copy(in, lane);
    if (x >> (8 * in->size - 1)) x |= (x & 1) << 1;
    if (in->size == 4)
        ON_FLOATS(x, x, "vcvtusi2ss %k1, %%xmm0, %%xmm0");
    else
        ON_FLOATS(x, x, "vcvtusi2sd %1, %%xmm0, %%xmm0");
    return x;
}

static uint64_t to_unsigned(const Operands *in, uint32_t lane) {
    const uint64_t sign = 1ULL << 63, one = 0x3FFULL << 52;
    uint64_t x = copy(in, lane);
    if (x >> 52 == 0x3FF + 63) return sign | x << 11;
    if ((x ^ sign) < one) x ^= sign;
    ON_FLOATS(x, x, "vcvttsd2usi %%xmm0, %0; vmovq %0, %%xmm0");
    return x;
}

// An even power of two makes a denormal normal, and changes nothing in the result.
static uint64_t mantissa(const Operands *in, uint32_t lane) {
    uint64_t x = copy(in, lane);
    if (x << 1 >> 53 == 0) ON_FLOATS(x, (0x3FFULL + 64) << 52, "vmulsd %%xmm1, %%xmm0, %%xmm0");
#define CONTROL(number)                                                                                                \
    case number: ON_FLOATS(x, x, "vgetmantsd $" #number ", %%xmm0, %%xmm0, %%xmm0"); break;
    // clang-format off
    switch (in->immediate % 16) {
        CONTROL(0) CONTROL(1) CONTROL(2)  CONTROL(3)  CONTROL(4)  CONTROL(5)  CONTROL(6)  CONTROL(7)
        CONTROL(8) CONTROL(9) CONTROL(10) CONTROL(11) CONTROL(12) CONTROL(13) CONTROL(14) CONTROL(15)
        default: break;
    }
    // clang-format on
    return x;
}

static uint64_t pick_byte(const Operands *in, uint32_t lane) {
    const uint64_t bits = in->second.qwords[lane / 8], count = in->first.bytes[lane] % 64;
    return bits >> count | bits << (64 - count) % 64;
}

// Bochs complements the result, which the constant 0xFF undoes.
static uint64_t affine_of_inverse(const Operands *in, uint32_t lane) {
    uint64_t x = in->first.bytes[lane];
    ON_FLOATS(x, in->second.qwords[lane / 8], "vgf2p8affineinvqb $0xFF, %%xmm1, %%xmm0, %%xmm0");
    return x ^ in->immediate;
}

// Any finite power below these gives what they give.
static uint64_t scale(const Operands *in, uint32_t lane) {
    const uint64_t least = in->size == 4 ? 0xC3C80000 : 0xC0AF400000000000;
    const uint64_t minus_infinity = in->size == 4 ? 0xFF800000 : 0xFFF0000000000000;
    uint64_t x = lane_of(&in->first, in->size, lane), power = copy(in, lane);
    if (power > least && power < minus_infinity) power = least;
    if (in->size == 4)
        ON_FLOATS(x, power, "vscalefss %%xmm1, %%xmm0, %%xmm0");
    else
        ON_FLOATS(x, power, "vscalefsd %%xmm1, %%xmm0, %%xmm0");
    return x;
}

static const struct {
    uint32_t size;
    LaneFunction *function;
    uint32_t traits;
} rows[] = {
#define MENDED(prefix, map, w, opcode, size, function, traits) {size, function, traits},
#include "../mended.def"
#undef MENDED
};

static VectorState state;

// Copies a register out of the saved state, or into it.
static void move_register(uint32_t number, Vector *vector, bool writes) {
    const uint32_t low = number % 16;
    uint8_t *const parts[] = {state.xmm[low], state.ymm_high[low], state.zmm_high[low], state.zmm_high[low] + 16};
    for (size_t i = 0; i < 4; i++) {
        uint8_t *saved = number < 16 ? parts[i] : state.upper_zmm[low] + 16 * i, *own = vector->bytes + 16 * i;
        memcpy(writes ? saved : own, writes ? own : saved, 16);
    }
}

static uint64_t *general_register(Frame *f, uint32_t number) {
    uint64_t *const registers[] = {&f->rax, &f->rcx, &f->rdx, &f->rbx, &f->rsp, &f->rbp, &f->rsi, &f->rdi,
                                   &f->r8,  &f->r9,  &f->r10, &f->r11, &f->r12, &f->r13, &f->r14, &f->r15};
    return registers[number % 16];
}

typedef struct {
    uint32_t reg, vvvv, rm; // the last if there is no memory
    uint8_t *memory;
    uint32_t lanes, length_field;
    uint64_t mask;
    bool zeroes, has_b; // EVEX.b: a broadcast from memory, or else a rounding control
    uint8_t immediate;
} Instruction;

// Reads the address that follows ModRM, and steps past it. A short displacement counts `unit`s.
static uint64_t decode_address(Frame *frame, const uint8_t *code, const uint8_t **next, uint32_t unit) {
    const uint32_t mode = code[5] >> 6, x = ~code[1] >> 3 & 8, b = ~code[1] >> 2 & 8;
    uint32_t base = code[5] & 7;
    uint64_t address = 0;
    const bool has_index_byte = base == 4;
    if (has_index_byte) {
        const uint32_t byte = *(*next)++, index = (byte >> 3 & 7) | x;
        if (index != 4) address = *general_register(frame, index) << (byte >> 6);
        base = byte & 7;
    }
    const bool has_base = mode != 0 || base != 5;
    if (has_base) address += *general_register(frame, base | b);
    if (mode == 1) address += (uint64_t)((int64_t)(int8_t)*(*next)++ * unit);
    if (mode == 2 || !has_base) {
        int32_t displacement;
        memcpy(&displacement, *next, sizeof displacement);
        *next += sizeof displacement;
        address += (uint64_t)(int64_t)displacement;
    }
    if (!has_base && !has_index_byte) address += (uint64_t)*next + ((code[1] & 15) == MAP_0F3A);
    return address;
}

// From the six bytes up to ModRM, and those at `next` that follow it. Steps the frame past the instruction.
static Instruction decode(Frame *frame, const uint8_t *code, const uint8_t *next, uint32_t size, uint32_t traits) {
    const uint32_t high = ~(uint32_t)code[1];
    Instruction i = {.reg = (code[5] >> 3 & 7) | (high >> 4 & 8) | (high & 16),
                     .vvvv = (~code[2] >> 3 & 15) | (~code[3] << 1 & 16),
                     .rm = (code[5] & 7) | (high >> 2 & 24),
                     .length_field = code[3] >> 5 & 3,
                     .mask = code[3] & 7 ? state.masks[code[3] & 7] : UINT64_MAX,
                     .zeroes = code[3] >> 7,
                     .has_b = code[3] >> 4 & 1};
    const bool has_memory = code[5] >> 6 != 3;
    const uint32_t bytes = traits & IS_SCALAR ? size : i.has_b && !has_memory ? VECTOR_BYTES : 16U << i.length_field;
    i.lanes = bytes / size;
    i.mask &= UINT64_MAX >> (64 - i.lanes);
    const uint32_t item = traits & BY_MATRICES ? 8 : size;
    const uint32_t unit = traits & BY_XMM ? 16 : i.has_b || traits & (EXPANDS | COMPRESSES | READS_ONE) ? item : bytes;
    if (has_memory) i.memory = at(decode_address(frame, code, &next, traits & IS_VEX ? 1 : unit));
    if ((code[1] & 15) == MAP_0F3A) i.immediate = *next++;
    frame->rip = (uint64_t)next;
    return i;
}

static uint32_t count_below(uint64_t mask, uint32_t lane) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < lane; i++) count += mask >> i & 1;
    return count;
}

static void compress(const Instruction *i, const Operands *in) {
    Vector result = i->zeroes ? (Vector){0} : in->second;
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < i->lanes; lane++)
        if (i->mask >> lane & 1) set_lane(&result, in->size, count++, lane_of(&in->old, in->size, lane));
    const size_t bytes = (size_t)i->lanes * in->size;
    memset(result.bytes + bytes, 0, VECTOR_BYTES - bytes);
    if (i->memory)
        memcpy(i->memory, result.bytes, (size_t)count * in->size);
    else
        move_register(i->rm, &result, true);
}

static void read_last_source(Frame *frame, const Instruction *i, uint32_t traits, Operands *in) {
    const size_t size = in->size;
    if (!i->memory && traits & FROM_GENERAL)
        in->second.qwords[0] = *general_register(frame, i->rm);
    else if (!i->memory)
        move_register(i->rm, &in->second, false);
    else if (traits & BY_XMM)
        memcpy(in->second.bytes, i->memory, 16);
    else if (traits & BY_MATRICES)
        for (uint32_t lane = 0; lane < i->lanes; lane++) in->second.bytes[lane] = i->memory[i->has_b ? lane % 8 : lane];
    else if (traits & EXPANDS)
        memcpy(in->second.bytes, i->memory, count_below(i->mask, i->lanes) * size);
    else if (traits & READS_ONE && i->mask)
        memcpy(in->second.bytes, i->memory, size);
    const bool reads_lanes = i->memory && !(traits & (EXPANDS | COMPRESSES | BY_XMM | BY_MATRICES | READS_ONE));
    for (uint32_t lane = 0; reads_lanes && lane < i->lanes; lane++)
        if (traits & READS_ALL || i->mask >> lane & 1)
            memcpy(in->second.bytes + lane * size, i->memory + (i->has_b ? 0 : lane * size), size);
}

static void compute(Frame *frame, const Instruction *i, const Operands *in, LaneFunction *function, uint32_t traits) {
    const bool has_control = i->has_b && !i->memory;
    uint32_t mxcsr = state.mxcsr | INITIAL_MXCSR;
    if (has_control) mxcsr = (mxcsr & ~(3U << MXCSR_ROUNDING_SHIFT)) | i->length_field << MXCSR_ROUNDING_SHIFT;
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr));
    Vector result = {0};
    if (traits & IS_SCALAR) memcpy(result.bytes, in->first.bytes, 16);
    uint64_t bits = 0;
    for (uint32_t lane = 0, taken = 0; lane < i->lanes; lane++) {
        uint64_t value = i->zeroes || traits & GIVES_MASK ? 0 : lane_of(&in->old, in->size, lane);
        if (i->mask >> lane & 1) value = function(in, traits & EXPANDS ? taken++ : lane);
        set_lane(&result, in->size, lane, value);
        bits |= value << lane;
    }
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    if (!has_control) state.mxcsr |= mxcsr & MXCSR_FLAGS;
    if (traits & GIVES_MASK)
        state.masks[i->reg % 8] = bits;
    else if (traits & TO_GENERAL)
        *general_register(frame, i->reg) = bits;
    else
        move_register(i->reg, &result, true);
}

// Its operands are decoded as those of the EVEX instruction with the same REX bits and ModRM.
static void run_sha1rnds4(Frame *frame, uint32_t rex, const uint8_t *modrm) {
    const uint8_t as_evex[] = {EVEX_BYTE, (uint8_t)(~rex << 5 | MAP_0F3A), 0, 0, 0, *modrm}, *next = modrm + 1;
    const uint32_t reg = (*modrm >> 3 & 7) | (rex << 1 & 8);
    save_vector_state(&state);
    const void *words =
        *modrm >> 6 == 3 ? state.xmm[(*modrm & 7) | (rex << 3 & 8)] : at(decode_address(frame, as_evex, &next, 1));
#define STAGE(number)                                                                                                  \
    case number:                                                                                                       \
        __asm__ volatile("movdqu (%0), %%xmm0; movdqu (%1), %%xmm1; sha1rnds4 $" #number ", %%xmm1, %%xmm0;"           \
                         "pshufd $27, %%xmm0, %%xmm0; movdqu %%xmm0, (%0)"                                             \
                         :                                                                                             \
                         : "r"(state.xmm[reg]), "r"(words)                                                             \
                         : "memory");                                                                                  \
        break;
    // clang-format off
    switch (*next % 4) {
        STAGE(0) STAGE(1) STAGE(2) STAGE(3)
        default: break;
    }
    // clang-format on
    frame->rip = (uint64_t)next + 1;
    state.parts_in_use = SAVED_STATE;
    restore_vector_state(&state);
}

// Writes a marked instruction as EVEX would have it, up to ModRM, and returns what follows that; or null.
static const uint8_t *as_evex_bytes(const uint8_t *code, uint8_t evex[6]) {
    if (code[0] == MENDED_BYTE) return memcpy(evex, code, 6), code + 6;
    if (code[0] != MENDED_VEX_BYTE && code[0] != MENDED_SHORT_VEX_BYTE) return NULL;
    const uint8_t *last = code + (code[0] == MENDED_VEX_BYTE ? 2 : 1);
    const uint8_t bytes[] = {EVEX_BYTE,    last == code + 2 ? code[1] | 0x10 : (code[1] & 0x80) | 0x70 | MAP_0F,
                             *last | 0x84, (*last & 4) << 3 | 8,
                             last[1],      last[2]};
    memcpy(evex, bytes, sizeof bytes);
    if (last[2] >> 6 == 3) evex[1] |= 0x40; // X means nothing there
    return last + 3;
}

static void run_mask_shift(Frame *frame, const uint8_t *code) {
    save_vector_state(&state);
    const uint16_t source = (uint16_t)state.masks[code[4] & 7];
    state.masks[code[4] >> 3 & 7] = (uint16_t)(code[3] == KSHIFTLW ? source << 15 : source >> 15);
    frame->rip += MASK_SHIFT_BYTES;
    state.parts_in_use = SAVED_STATE;
    restore_vector_state(&state);
}

bool run_mended(Frame *frame) {
    uint8_t *code = at(frame->rip);
    if (code[0] == MENDED_MASK_SHIFT && shifts_mask_by_15(code)) {
        run_mask_shift(frame, code);
        return true;
    }
    const uint8_t *opcode = legacy_opcode(code, MENDED_SHA1RNDS4);
    if (opcode) {
        run_sha1rnds4(frame, *code >> 4 == 4 ? *code : 0, opcode + 1);
        return true;
    }
    uint8_t evex[6];
    const uint8_t *next = as_evex_bytes(code, evex);
    const int row = next ? mended_row(evex) : -1;
    if (row < 0) return false;
    save_vector_state(&state);
    const uint32_t traits = rows[row].traits | (code[0] == MENDED_BYTE ? 0 : IS_VEX);
    const Instruction instruction = decode(frame, evex, next, rows[row].size, traits);
    Operands in = {.size = rows[row].size, .immediate = instruction.immediate};
    move_register(instruction.reg, &in.old, false);
    move_register(instruction.vvvv, &in.first, false);
    read_last_source(frame, &instruction, traits, &in);
    if (traits & COMPRESSES)
        compress(&instruction, &in);
    else
        compute(frame, &instruction, &in, rows[row].function, traits);
    state.parts_in_use = SAVED_STATE;
    restore_vector_state(&state);
    return true;
}
