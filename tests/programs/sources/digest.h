// Repeatable input for the test programs, and a short way to print their results.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static inline uint32_t next_random(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

static inline void fill_randomly(void *memory, size_t size, uint32_t seed) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)memory)[i] = (uint8_t)next_random(&seed);
}

// Gradients with edges and a little noise, as in a photograph.
static inline void draw_picture(uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels) {
    uint32_t seed = 7;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width * channels; x++)
            *pixels++ =
                (uint8_t)(x * (x % channels + 1) / 2 + y * 3 + (x / 23 + y / 11) % 2 * 90 + next_random(&seed) % 8);
}

__attribute__((noinline)) static void print_digest(const char *label, const void *memory, size_t size) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)memory)[i]) * 16777619U;
    printf("%s: %zu bytes, %08x\n", label, size, hash);
}
