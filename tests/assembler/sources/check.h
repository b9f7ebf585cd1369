// What the programs here share. Each prints the lines of the checks that fail, and then "done".
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) ((condition) ? 0 : printf("line %d\n", __LINE__))
#define APART __attribute__((noinline))

typedef int32_t Ints __attribute__((vector_size(16)));

static volatile long hidden_zero;
#define HIDDEN(number) ((number) + hidden_zero)

// Keeps many values alive across a statement, which must leave them as they are.
#define EIGHT(M) M(0) M(1) M(2) M(3) M(4) M(5) M(6) M(7)
#define MAKE(i)                                                                                                        \
    long word##i = HIDDEN(i + 10);                                                                                     \
    double real##i = (double)HIDDEN(i + 20);
#define TEST(i) CHECK(word##i == i + 10 && real##i == i + 20);
#define ACROSS(...)                                                                                                    \
    do {                                                                                                               \
        EIGHT(MAKE) __asm__ volatile(__VA_ARGS__);                                                                     \
        EIGHT(TEST)                                                                                                    \
    } while (0)
