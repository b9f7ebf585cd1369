// The polynomials of the two CRC operations.
#pragma once

#include "ir/op.h"

// Shifts so many bits out of a checksum.
static inline uint32_t checksum_step(uint32_t checksum, uint32_t bits, Op op) {
    const uint32_t polynomial = op == OP_CRC32 ? 0xEDB88320 : 0x82F63B78;
    for (uint32_t i = 0; i < bits; i++) checksum = checksum >> 1 ^ (checksum & 1 ? polynomial : 0);
    return checksum;
}
