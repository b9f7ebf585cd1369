// Writes moves as C, in a target's intrinsics. Values have the types of their registers, and are converted as needed.
#pragma once

#include "base/text.h"
#include "shuffle/moves.h"

typedef struct {
    const char *text;
    Type type;
} Expression;

typedef struct Speller {
    const Target *target;
    Arena *arena;
    Text constants; // their declarations
    uint32_t constant_count;
    Expression operands[MAX_SOURCES]; // of the move being written
    bool is_float;
} Speller;

struct MoveSpelling {
    const char *header;
    // The type in which C holds a vector of at most a register.
    Type (*held_as)(const Target *target, Type type);
    const char *(*type_name)(Speller *sp, Type type);
    const char *(*convert)(Speller *sp, Expression value, Type type);
    Expression (*zero)(Speller *sp, uint32_t width);
    Expression (*move)(Speller *sp, const MoveUse *use);
};

const char *spell(Speller *sp, const char *format, ...) __attribute__((format(printf, 2, 3)));

const char *spell_as(Speller *sp, Expression value, Type type);
static inline const char *spell_operand(Speller *sp, uint32_t k, Type type) {
    return spell_as(sp, sp->operands[k], type);
}

// Declares an array of bytes and returns its name.
const char *spell_constant(Speller *sp, const uint8_t *bytes, uint32_t size);
