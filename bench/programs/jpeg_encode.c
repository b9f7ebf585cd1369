// Encodes a JPEG with stb_image_write.
#include "../work.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

static void append(void *context, void *bytes, int size) {
    uint8_t **cursor = context;
    for (int i = 0; i < size; i++) *(*cursor)++ = ((const uint8_t *)bytes)[i];
}

void run(const Work *work) {
    uint8_t *cursor = work->output;
    stbi_write_jpg_to_func(append, (void *)&cursor, SIDE, SIDE, 4, work->picture, 85);
}
