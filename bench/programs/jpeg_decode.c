// Decodes a JPEG with stb_image.
#include "../work.h"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_STDIO
#ifdef __ARM_NEON
#define STBI_NEON
#endif
#include <stb/stb_image.h>

void run(const Work *work) {
    int width = 0, height = 0, channels = 0;
    stbi_uc *pixels = stbi_load_from_memory(work->jpeg, work->jpeg_bytes, &width, &height, &channels, 4);
    if (pixels) memcpy(work->output, pixels, INPUT_BYTES);
    stbi_image_free(pixels);
}
