// Shrinks and enlarges a picture with stb_image_resize.
#include "../work.h"

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

void run(const Work *work) {
    stbir_resize_uint8(work->picture, SIDE, SIDE, 0, work->output, 100, 100, 0, 4);
    stbir_resize_uint8(work->picture, 100, 100, SIDE * 4, work->output + INPUT_BYTES, SIDE, SIDE, 0, 4);
}
