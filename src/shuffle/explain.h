// Explains one shuffle to a person: as a diagram of its plan, as C, or as IR.
#pragma once

#include "base/text.h"
#include "ir/target.h"
#include "shuffle/mask.h"

// A shuffle of two vectors a and b of one type, as a user writes it.
typedef struct {
    Type type;
    int32_t mask[WIDE_SHUFFLE]; // as in the IR
} WrittenShuffle;

// From a type such as "v8i32" and a mask such as "0,8,z,u,…". Fails with what was expected.
WrittenShuffle read_shuffle(const char *type, const char *mask, Errors *errors);

void write_shuffle_ir(Text *text, const WrittenShuffle *shuffle);
void write_shuffle_c(Text *text, const WrittenShuffle *shuffle, const Target *target);
void write_shuffle_diagram(Text *text, const WrittenShuffle *shuffle, const Target *target, bool is_coloured);
