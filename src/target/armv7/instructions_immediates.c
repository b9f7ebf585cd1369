// Which constants and offsets fit in an instruction, and how they are encoded there.
#include "target/armv7/instructions_immediates.h"

int32_t armv7_rotated_immediate(uint32_t value) {
    if (value <= 0xFF) return (int32_t)value;
    if (count_ones(value) > 8) return NO_IMMEDIATE;
    for (uint32_t count = 2; count < 32; count += 2) {
        const uint32_t byte = value << count | value >> (32 - count);
        if (byte <= 0xFF) return (int32_t)(count << 7 | byte);
    }
    return NO_IMMEDIATE;
}

bool armv7_offset_fits(ArmExtra address, int64_t offset) {
    const int64_t distance = offset < 0 ? -offset : offset;
    switch (address) {
    case EXTRA_WORD_ADDRESS: return distance < 4096;
    case EXTRA_HALF_ADDRESS: return distance < 256;
    case EXTRA_FLOAT_ADDRESS: return distance < 1024 && distance % 4 == 0;
    default: return distance == 0;
    }
}
