// Encodes a picture with stb_image_write, and decodes it again with stb_image.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#ifdef __ARM_NEON
#define STBI_NEON
#endif
#include <stb/stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb/stb_image_write.h>

#include "digest.h"

enum { WIDTH = 97, HEIGHT = 61 };

typedef struct {
    uint8_t bytes[WIDTH * HEIGHT * 8];
    int size;
} File;

static void append(void *context, void *bytes, int size) {
    File *file = context;
    memcpy(file->bytes + file->size, bytes, (size_t)size);
    file->size += size;
}

static void decode(const char *format, File *file) {
    print_digest(format, file->bytes, (size_t)file->size);
    for (int wanted = 1; wanted <= 4; wanted++) {
        int width = 0, height = 0, channels = 0;
        uint8_t *pixels = stbi_load_from_memory(file->bytes, file->size, &width, &height, &channels, wanted);
        if (!pixels) exit(1);
        print_digest("decoded", pixels, (size_t)width * (size_t)height * (size_t)wanted);
        stbi_image_free(pixels);
    }
    file->size = 0;
}

int main(void) {
    static uint8_t picture[WIDTH * HEIGHT * 4];
    static File file;
    for (int channels = 1; channels <= 4; channels++) {
        draw_picture(picture, WIDTH, HEIGHT, (uint32_t)channels);
        stbi_write_png_to_func(append, &file, WIDTH, HEIGHT, channels, picture, WIDTH * channels);
        decode("png", &file);
        stbi_write_jpg_to_func(append, &file, WIDTH, HEIGHT, channels, picture, 23 * channels);
        decode("jpeg", &file);
    }
    return 0;
}
