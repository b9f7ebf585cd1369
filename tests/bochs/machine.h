// What the launcher and the ROM agree on: the image that Bochs loads into RAM, and the messages that come back.
#pragma once

#define IMAGE_ADDRESS 0x100000
#define KERNEL_BASE 0xFFFFFFFF80000000 // where the ROM sees physical memory
#define TICKS_PER_SECOND 40000000      // a tick is one instruction, and this is about Bochs's speed

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096, MAX_REGIONS = 16, MAX_FILES = 16 };

// Memory that the program starts with. Its pages from `filled_at` on are in the image, and the others are zeros.
typedef struct {
    uint64_t address, bytes, protection;
    uint64_t filled_at, filled_bytes, offset;
} Region;

// A file that the program can read, by offsets in the image. The first is standard input, and has no name.
typedef struct {
    uint64_t name, offset, bytes;
} File;

// The start of the image.
typedef struct {
    uint64_t bytes, memory_bytes;
    uint64_t entry, stack_pointer, heap;
    uint64_t region_count, file_count;
    Region regions[MAX_REGIONS];
    File files[MAX_FILES];
} Image;

typedef enum { MESSAGE_WRITE = 0x52494646, MESSAGE_EXIT, MESSAGE_KILLED } MessageKind;

// The ROM stops at a breakpoint with a message at rdi, and its rdx bytes of data at rsi.
typedef struct {
    uint64_t kind;
    uint64_t number; // of the stream, the exit status or the signal
    uint64_t bytes;
} Message;

// The launcher puts this byte, which is no instruction, in place of the first of each instruction in mended.def.
enum { VEX_BYTE = 0xC4, EVEX_BYTE = 0x62, MENDED_BYTE = 0x06 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { PREFIX_66 = 1, PREFIX_F3, PREFIX_F2 };

// The number of the row of mended.def for the EVEX instruction here, whatever its first byte; or -1.
static inline int mended_row(const uint8_t *code) {
    static const uint8_t keys[][3] = {
#define MENDED(prefix, map, w, opcode, ...) {MAP_##map, (w) << 7 | 4 | PREFIX_##prefix, opcode},
#include "mended.def"
#undef MENDED
    };
    for (int i = 0; i < (int)(sizeof keys / sizeof *keys); i++)
        if ((code[1] & 15) == keys[i][0] && (code[2] & 0x87) == keys[i][1] && code[4] == keys[i][2]) return i;
    return -1;
}

// The VEX forms of vpsrlq get these in place of their first byte.
enum { SHORT_VEX_BYTE = 0xC5, MENDED_VEX_BYTE = 0x07, MENDED_SHORT_VEX_BYTE = 0x0E, PSRLQ = 0xD3 };

static inline int is_vex_psrlq(const uint8_t *code) {
    if (code[0] == SHORT_VEX_BYTE) return (code[1] & 3) == PREFIX_66 && code[2] == PSRLQ;
    return code[0] == VEX_BYTE && (code[1] & 31) == MAP_0F && (code[2] & 3) == PREFIX_66 && code[3] == PSRLQ;
}

// Bochs reverses the words of sha1rnds4's result. The launcher gives it the next opcode, which is none.
enum { SHA1RNDS4 = 0xCC, MENDED_SHA1RNDS4 };

// The opcode byte of the instruction here, if that is `0F 3A opcode` with at most a REX prefix; else null.
static inline uint8_t *legacy_opcode(uint8_t *code, uint8_t opcode) {
    code += *code >> 4 == 4;
    return code[0] == 0x0F && code[1] == 0x3A && code[2] == opcode ? code + 2 : 0;
}

// Bochs gives 0 for kshiftlw and kshiftrw by 15. The launcher puts another byte that is no instruction first.
enum { MENDED_MASK_SHIFT = 0x16, MASK_SHIFT_BYTES = 6, KSHIFTRW = 0x30, KSHIFTLW = 0x32 };

// Whatever its first byte.
static inline bool shifts_mask_by_15(const uint8_t *code) {
    return code[1] == 0xE3 && code[2] == 0xF9 && (code[3] == KSHIFTRW || code[3] == KSHIFTLW) && code[5] == 15;
}

static inline uint64_t whole_pages(uint64_t bytes) { return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; }
#endif
