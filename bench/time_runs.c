// Loads builds of one program and runs them in turn, many times. For each it prints the median of its time over that
// of the first build. It fails if their outputs differ.
#include "clock.h"
#include "work.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { MOST_BUILDS = 4, MOST_ROUNDS = 2001, LEAST_ROUNDS = 15 };
static const double enough_seconds = 0.7;

static _Alignas(64) uint8_t picture[INPUT_BYTES], noise[INPUT_BYTES], text[INPUT_BYTES], jpeg[INPUT_BYTES];
static _Alignas(64) uint8_t output[OUTPUT_BYTES], first_output[OUTPUT_BYTES];

static void append_to_jpeg(void *context, void *bytes, int size) {
    Work *work = context;
    memcpy(jpeg + work->jpeg_bytes, bytes, (size_t)size);
    work->jpeg_bytes += size;
}

static Work make_work(void) {
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789 .-_ABCDEFGHIJKLMNOPQ,,,,,\n\"";
    uint64_t state = 1;
    for (uint32_t i = 0; i < INPUT_BYTES; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        const uint32_t x = i / 4 % SIDE, y = i / 4 / SIDE;
        noise[i] = (uint8_t)(state >> 56);
        picture[i] = (uint8_t)(x * (i % 4) + y * y / 64 + noise[i] / 16);
        text[i] = (uint8_t)alphabet[noise[i] % (sizeof alphabet - 1)];
    }
    Work work = {picture, noise, text, jpeg, 0, output};
    stbi_write_jpg_to_func(append_to_jpeg, &work, SIDE, SIDE, 4, picture, 85);
    return work;
}

int main(int argc, char **argv) {
    static double ratios[MOST_BUILDS][MOST_ROUNDS];
    void (*builds[MOST_BUILDS])(const Work *);
    const Work work = make_work();
    const int count = argc - 1 < MOST_BUILDS ? argc - 1 : MOST_BUILDS;
    for (int i = 0; i < count; i++) {
        void *library = dlopen(argv[i + 1], RTLD_NOW);
        builds[i] = library ? (void (*)(const Work *))dlsym(library, "run") : NULL;
        memset(output, 0, sizeof output);
        if (builds[i]) builds[i](&work);
        if (i == 0) memcpy(first_output, output, sizeof output);
        if (builds[i] && memcmp(first_output, output, sizeof output) == 0) continue;
        (void)fprintf(stderr, "%s: %s\n", argv[i + 1], builds[i] ? "its output differs" : dlerror());
        return EXIT_FAILURE;
    }

    size_t rounds = 0;
    const double end = seconds_now() + enough_seconds;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && seconds_now() < end); rounds++) {
        double times[MOST_BUILDS];
        for (int turn = 0; turn < count; turn++) {
            const size_t i = (rounds + (size_t)turn) % (size_t)count;
            const double start = seconds_now();
            builds[i](&work);
            times[i] = seconds_now() - start;
        }
        for (int i = 0; i < count; i++) ratios[i][rounds] = times[i] / times[0];
    }
    for (int i = 0; i < count; i++) printf("%f\n", median(ratios[i], rounds));
    return EXIT_SUCCESS;
}
