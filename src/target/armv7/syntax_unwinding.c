// The directives from `.fnstart` to `.fnend`, which describe the prologue of a function written in assembly.
#include "target/armv7/syntax.h"

// In the order of their names.
typedef enum { START, END, CANNOT_UNWIND, SAVE, SAVE_FLOATS, PAD, SET_FRAME_POINTER, RAW } Directive;

enum {
    SUBTRACT = 0x40,
    POP_FROM_R4 = 0x80,
    FROM_REGISTER = 0x90,
    POP_BELOW_R4 = 0xB1,
    ADD_MANY = 0xB2,
    POP_FROM_D16 = 0xC8,
    POP_BELOW_D16 = 0xC9,
    LONGEST_STEP = 0x100,
};

// They come before those that are there, since unwinding undoes the last step first.
static void add_opcodes(Asm *a, const uint8_t *bytes, uint32_t count) {
    while (count--) ARRAY_PUSH(a->arena, asm_unwinding(a)->opcodes, bytes[count]);
    (void)asm_unwinding(a);
}

static void add_pair(Asm *a, uint32_t first, uint32_t second) {
    add_opcodes(a, (const uint8_t[]){(uint8_t)first, (uint8_t)second}, 2);
}

static void add_step(Asm *a, int64_t bytes) {
    uint64_t size = (uint64_t)(bytes < 0 ? -bytes : bytes);
    if (bytes > 2 * LONGEST_STEP) {
        uint8_t opcode[12] = {ADD_MANY};
        uint32_t count = 1;
        size = (size - 2 * LONGEST_STEP - 4) / 4;
        do opcode[count++] = (uint8_t)((size & 0x7F) | (size > 0x7F ? 0x80 : 0));
        while (size >>= 7);
        add_opcodes(a, opcode, count);
    }
    for (uint64_t step; size; size -= step) {
        step = size < LONGEST_STEP ? size : LONGEST_STEP;
        add_opcodes(a, &(uint8_t){(uint8_t)((step / 4 - 1) | (bytes < 0 ? SUBTRACT : 0))}, 1);
    }
}

static int64_t expect_distance(Asm *a) {
    int64_t bytes = 0;
    if (!asm_take_in_range(a, INT32_MIN, INT32_MAX, &bytes) || bytes % 4)
        asm_fail(a, ERROR_INVALID, "expected a multiple of 4");
    return bytes;
}

// These give the bytes by which the stack has grown.
static int64_t save(Asm *a) {
    AsmWord list = {0};
    if (!armv7_take_core_list(a, &list)) asm_fail(a, ERROR_INVALID, "expected a list of registers");
    if (list.bits >> 4) add_pair(a, POP_FROM_R4 | list.bits >> 12, list.bits >> 4);
    if (list.bits & 15) add_pair(a, POP_BELOW_R4, list.bits & 15);
    return INT64_C(4) * count_ones(list.bits);
}

static int64_t save_floats(Asm *a) {
    ArmList list;
    if (!armv7_take_list(a, &list) || list.is_single || list.lane != ARM_WHOLE || list.spacing != 1)
        asm_fail(a, ERROR_INVALID, "expected a list of D registers");
    const uint32_t end = list.first + list.count, middle = min_u32(max_u32(list.first, 16), end);
    if (middle < end) add_pair(a, POP_FROM_D16, (middle - 16) << 4 | (end - middle - 1));
    if (list.first < middle) add_pair(a, POP_BELOW_D16, list.first << 4 | (middle - list.first - 1));
    return INT64_C(8) * list.count;
}

static int64_t add_raw(Asm *a) {
    const int64_t growth = expect_distance(a);
    uint8_t bytes[MAX_UNWIND_OPCODES];
    uint32_t count = 0;
    for (int64_t byte = 0; count < sizeof bytes && asm_take(a, ','); bytes[count++] = (uint8_t)byte)
        if (!asm_take_in_range(a, 0, UINT8_MAX, &byte)) asm_fail(a, ERROR_INVALID, "expected a byte");
    add_opcodes(a, bytes, count);
    return growth;
}

static void set_frame_pointer(Asm *a, AsmUnwinding *frame) {
    const int32_t reg = armv7_take_core(a);
    if (reg < 0 || reg == ARM_SP || reg == ARM_PC || !asm_take(a, ',') || armv7_take_core(a) != ARM_SP)
        asm_fail(a, ERROR_UNSUPPORTED, "expected a register, and then sp");
    frame->has_frame_pointer = true;
    frame->frame_pointer = (uint8_t)reg;
    frame->below_frame_pointer = asm_take(a, ',') ? expect_distance(a) : 0;
}

bool armv7_unwinding_directive(Asm *a, Span name) {
    const int32_t kind = asm_listed_name(name, ".fnstart .fnend .cantunwind .save .vsave .pad .setfp .unwind_raw");
    if (kind < 0) return false;
    if (kind == START) asm_start_frame(a);
    AsmUnwinding *frame = asm_unwinding(a);
    switch ((Directive)kind) {
    case START: break;
    case END:
        if (frame->has_frame_pointer) {
            add_step(a, -frame->below_frame_pointer);
            add_opcodes(a, &(uint8_t){(uint8_t)(FROM_REGISTER | frame->frame_pointer)}, 1);
        }
        asm_end_frame(a);
        break;
    case CANNOT_UNWIND: frame->cannot_unwind = true; break;
    case SAVE: frame->below_frame_pointer += save(a); break;
    case SAVE_FLOATS: frame->below_frame_pointer += save_floats(a); break;
    case PAD: {
        const int64_t bytes = expect_distance(a);
        add_step(a, bytes);
        frame->below_frame_pointer += bytes;
        break;
    }
    case SET_FRAME_POINTER: set_frame_pointer(a, frame); break;
    case RAW: frame->below_frame_pointer += add_raw(a); break;
    }
    return true;
}
