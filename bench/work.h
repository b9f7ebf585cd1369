// What every benchmark program is given, and the one function that it defines.
#pragma once

#include <stdint.h>

enum { SIDE = 256, PIXELS = SIDE * SIDE, INPUT_BYTES = PIXELS * 4, OUTPUT_BYTES = INPUT_BYTES * 4 };

// The buffers are aligned to 64 bytes.
typedef struct {
    const uint8_t *picture; // SIDE by SIDE pixels of RGBA
    const uint8_t *noise;   // INPUT_BYTES
    const uint8_t *text;    // INPUT_BYTES of comma-separated values
    const uint8_t *jpeg;
    int jpeg_bytes;
    uint8_t *output; // OUTPUT_BYTES, which must come out the same from every compiler
} Work;

void run(const Work *work);
