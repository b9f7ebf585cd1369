// Finds and decodes NEON's immediates.
#include "target/neon/instructions_immediates.h"

enum { MODE_HALFWORDS = 8, MODE_ONES = 12, MODE_BYTES = 14, MODE_FLOAT = 15 };

static NeonImmediate immediate_of(uint32_t mode, uint64_t byte) { return mode << NEON_MODE_SHIFT | (byte & 0xFF); }
static bool repeats(uint64_t bits, uint32_t width) { return repeat_bits(bits, width) == bits; }

bool neon_repeated_bits(const Function *fn, Ref constant, uint64_t *bits) {
    const Node *node = node_at(fn, constant);
    const uint32_t width = lane_bits(node->type), lanes = lane_count(node->type);
    if (node->op == OP_CONST) {
        *bits = repeat_bits(const_bits(node), width);
        return true;
    }
    if (node->op != OP_CONST_DATA) return false;
    uint64_t halves[2] = {0, 0};
    for (uint32_t i = 0; i < 128 / width; i++) {
        uint32_t lane = i;
        while (lane >= lanes) lane -= UINT32_C(1) << floor_log2(lane);
        halves[i * width / 64] |= const_lane(fn, constant, lane) << i * width % 64;
    }
    *bits = halves[0];
    return halves[0] == halves[1];
}

bool neon_are_complements(const Function *fn, Ref x, Ref y) {
    if (!is_constant(fn, x) || !is_constant(fn, y)) return false;
    const Type type = type_of(fn, x);
    for (uint32_t i = 0; i < lane_count(type); i++)
        if ((const_lane(fn, x, i) ^ const_lane(fn, y, i)) != low_mask(lane_bits(type))) return false;
    return true;
}

NeonImmediate neon_logic_immediate(uint64_t bits) {
    for (uint32_t width = 32; width >= 16 && repeats(bits, width); width /= 2)
        for (uint32_t shift = 0; shift < width; shift += 8)
            if (!(bits & low_mask(width) & ~(UINT64_C(0xFF) << shift)))
                return immediate_of((width == 16 ? MODE_HALFWORDS : 0) + shift / 4, bits >> shift);
    return NO_NEON_IMMEDIATE;
}

static NeonImmediate shifted_byte(uint64_t bits) {
    const NeonImmediate plain = neon_logic_immediate(bits);
    if (plain != NO_NEON_IMMEDIATE || !repeats(bits, 32)) return plain;
    if ((bits & 0xFFFF00FF) == 0xFF) return immediate_of(MODE_ONES, bits >> 8);
    if ((bits & 0xFF00FFFF) == 0xFFFF) return immediate_of(MODE_ONES + 1, bits >> 16);
    return NO_NEON_IMMEDIATE;
}

NeonImmediate neon_float_immediate(uint64_t bits, uint32_t width) {
    const uint32_t zeros = width == 32 ? 19 : 48, repeated = width - zeros - 8;
    const uint64_t exponent = bits >> (zeros + 6) & low_mask(repeated + 1);
    if (bits & low_mask(zeros) || (exponent != low_mask(repeated) && exponent != low_mask(repeated) + 1))
        return NO_NEON_IMMEDIATE;
    return (NeonImmediate)((bits >> (width - 1) & 1) << 7 | (bits >> zeros & 0x7F));
}

double neon_float_value(uint32_t immediate) {
    const double magnitude = (double)((16 + (immediate & 15)) << ((immediate >> 4 & 7) ^ 4)) / 128;
    return immediate & 0x80 ? -magnitude : magnitude;
}

NeonImmediate neon_move_immediate(uint64_t bits, bool doubles) {
    const uint64_t low_bits = bits & repeat_bits(1, 8);
    if (low_bits * 0xFF == bits) return NEON_OP | immediate_of(MODE_BYTES, low_bits * 0x0102040810204080 >> 56);
    if (repeats(bits, 8)) return immediate_of(MODE_BYTES, bits);
    NeonImmediate found = shifted_byte(bits);
    if (found != NO_NEON_IMMEDIATE) return found;
    found = shifted_byte(~bits);
    if (found != NO_NEON_IMMEDIATE) return NEON_OP | found;
    found = repeats(bits, 32) ? neon_float_immediate(bits, 32) : NO_NEON_IMMEDIATE;
    if (found != NO_NEON_IMMEDIATE) return immediate_of(MODE_FLOAT, found);
    found = doubles ? neon_float_immediate(bits, 64) : NO_NEON_IMMEDIATE;
    return found == NO_NEON_IMMEDIATE ? found : NEON_OP | immediate_of(MODE_FLOAT, found);
}

Type neon_immediate_lane(NeonImmediate immediate) {
    const uint32_t mode = neon_mode(immediate);
    if (mode == MODE_FLOAT) return immediate & NEON_OP ? TYPE_F64 : TYPE_F32;
    if (mode == MODE_BYTES) return immediate & NEON_OP ? TYPE_I64 : TYPE_I8;
    return mode >= MODE_HALFWORDS && mode < MODE_ONES ? TYPE_I16 : TYPE_I32;
}

uint64_t neon_immediate_value(NeonImmediate immediate) {
    const uint32_t mode = neon_mode(immediate);
    const uint64_t byte = immediate & 0xFF;
    if (mode < MODE_ONES) return byte << (mode & 6) * 4;
    if (mode < MODE_BYTES) return mode == MODE_ONES ? byte << 8 | 0xFF : byte << 16 | 0xFFFF;
    if (!(immediate & NEON_OP)) return byte;
    uint64_t value = 0;
    for (uint32_t i = 0; i < 8; i++) value |= (byte >> i & 1) * 0xFF << 8 * i;
    return value;
}
