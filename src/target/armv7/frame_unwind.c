// Describes a function's frame in the opcodes of .ARM.exidx.
#include "target/armv7/frame.h"

enum {
    UNWIND_SUBTRACT = 0x40,
    UNWIND_POP_CORE = 0x80,
    UNWIND_FROM_REGISTER = 0x90,
    UNWIND_ADD_LARGE = 0xB2,
    UNWIND_POP_DOUBLES = 0xC9,
    UNWIND_LARGEST_STEP = 0x100,
};

static uint8_t *unwind_add(uint8_t *next, uint32_t bytes) {
    if (bytes > 2 * UNWIND_LARGEST_STEP) {
        *next++ = UNWIND_ADD_LARGE;
        uint32_t words = (bytes - 2 * UNWIND_LARGEST_STEP - 4) / 4;
        for (; words > 0x7F; words >>= 7) *next++ = (uint8_t)(words | 0x80);
        *next++ = (uint8_t)words;
        return next;
    }
    for (uint32_t step; bytes; bytes -= step) {
        step = min_u32(bytes, UNWIND_LARGEST_STEP);
        *next++ = (uint8_t)(step / 4 - 1);
    }
    return next;
}

uint32_t armv7_unwind_opcodes(const MachineFunction *mf, uint8_t opcodes[MAX_UNWIND_OPCODES]) {
    const Layout l = armv7_lay_out(mf);
    uint8_t *next = opcodes;
    if (armv7_moves_stack(mf)) {
        *next++ = UNWIND_FROM_REGISTER | ARM_FP;
        if (l.below_frame_pointer) *next++ = (uint8_t)(UNWIND_SUBTRACT | (l.below_frame_pointer / 4 - 1));
    } else {
        next = unwind_add(next, l.adjustment);
    }
    if (l.double_count) {
        *next++ = UNWIND_POP_DOUBLES;
        *next++ = (uint8_t)(l.first_double << 4 | (l.double_count - 1));
    }
    if (l.core_registers) {
        *next++ = (uint8_t)(UNWIND_POP_CORE | l.core_registers >> 12);
        *next++ = (uint8_t)(l.core_registers >> 4);
    }
    return (uint32_t)(unwind_add(next, l.room) - opcodes);
}
