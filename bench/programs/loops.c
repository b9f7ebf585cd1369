// Plain loops that clang vectorises: strided pixels, clamps, reductions and division by a constant.
#include "../work.h"

#include <stddef.h>

// Exported, so that clang knows nothing of the arguments.
#define KERNEL(declaration)                                                                                            \
    declaration;                                                                                                       \
    __attribute__((noinline)) declaration

KERNEL(void to_grey(uint8_t *restrict grey, const uint8_t *rgb, size_t count)) {
    for (size_t i = 0; i < count; i++)
        grey[i] = (uint8_t)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);
}

KERNEL(void blend(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, uint8_t alpha, size_t count)) {
    for (size_t i = 0; i < count; i++) out[i] = (uint8_t)((a[i] * alpha + b[i] * (255 - alpha)) / 255);
}

KERNEL(void clamp(uint8_t *restrict out, const int16_t *samples, size_t count)) {
    for (size_t i = 0; i < count; i++) {
        const int positive = samples[i] < 0 ? 0 : samples[i];
        out[i] = (uint8_t)(positive > 255 ? 255 : positive);
    }
}

KERNEL(void divide(uint32_t *restrict out, const uint32_t *numbers, size_t count)) {
    for (size_t i = 0; i < count; i++) out[i] = numbers[i] / 1000;
}

KERNEL(void scale(float *restrict out, const int16_t *samples, float gain, size_t count)) {
    for (size_t i = 0; i < count; i++) out[i] = (float)samples[i] * gain + 0.5F;
}

KERNEL(uint32_t distance(const uint8_t *a, const uint8_t *b, size_t count)) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += (uint32_t)__builtin_abs(a[i] - b[i]);
    return sum;
}

KERNEL(uint32_t dot(const int16_t *a, const int16_t *b, size_t count)) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += (uint32_t)(a[i] * b[i]);
    return sum;
}

void run(const Work *work) {
    uint8_t *out = work->output;
    const int16_t *samples = (const int16_t *)work->noise;
    to_grey(out, work->picture, PIXELS);
    blend(out + PIXELS, work->picture, work->noise, 100, PIXELS);
    clamp(out + 2 * PIXELS, samples, PIXELS);
    divide((uint32_t *)(out + 3 * PIXELS), (const uint32_t *)work->noise, PIXELS / 4);
    scale((float *)(out + 4 * PIXELS), samples, 0.25F, PIXELS / 4);
    uint32_t *sums = (uint32_t *)(out + 5 * PIXELS);
    sums[0] = distance(work->picture, work->noise, PIXELS);
    sums[1] = dot(samples, samples + PIXELS, PIXELS);
}
