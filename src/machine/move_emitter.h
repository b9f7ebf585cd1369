// What a target's shuffles.c is given to emit one move of a plan.
#pragma once

#include "machine/model.h"
#include "shuffle/moves.h"

typedef struct {
    Selector *s;
    Arg operands[MAX_SOURCES];
    bool is_float;     // the shuffle's lanes are floats
    uint8_t sole_uses; // a bit for each operand that no other move of the plan reads
    uint8_t fresh;     // likewise for one of those that the move before this one made
    bool is_last;      // this move gives the shuffle's result
} MoveEmitter;

struct MoveEmission {
    Arg (*emit)(MoveEmitter *e, const MoveUse *use);
};

// Emits an instruction of the target's table.
#define EMIT_MOVE(e, opcode, type, ...)                                                                                \
    ((e)->s->target->arch->model->emit((e)->s, opcode, type, (const Arg[]){__VA_ARGS__},                               \
                                       COUNT_OF(((const Arg[]){__VA_ARGS__}))))

static inline Type move_type(uint32_t lane_size, uint32_t width) {
    return vector_of_bytes(integer_type(8 * lane_size), width);
}

static inline Arg move_constant(const MoveEmitter *e, Type type, const uint8_t *bytes) {
    return arg_value(build_const_bytes(e->s->constants, type, bytes));
}

static inline Arg table_constant(const MoveEmitter *e, const MoveUse *use, uint8_t zero) {
    uint8_t indices[MASK_BYTES];
    move_table_indices(use, zero, indices);
    return move_constant(e, move_type(use->move->unit, use->width), indices);
}

static inline Arg selector_constant(const MoveEmitter *e, const MoveUse *use) {
    uint8_t bytes[MASK_BYTES];
    move_selector(use, bytes);
    return move_constant(e, move_type(1, use->width), bytes);
}
