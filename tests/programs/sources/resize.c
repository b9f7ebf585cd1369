// Scales a picture up and down with stb_image_resize.
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_STATIC
#include <stb/stb_image_resize.h>

#include "digest.h"

enum { WIDTH = 53, HEIGHT = 37, LARGEST = 80 };

int main(void) {
    static uint8_t picture[WIDTH * HEIGHT * 5], scaled[LARGEST * LARGEST * 5];
    for (int channels = 1; channels <= 5; channels++) {
        draw_picture(picture, WIDTH, HEIGHT, (uint32_t)channels);
        for (int size = 19; size <= LARGEST; size += 61) {
            const stbir_colorspace space = channels % 2 ? STBIR_COLORSPACE_LINEAR : STBIR_COLORSPACE_SRGB;
            if (!stbir_resize_uint8_generic(picture, WIDTH, HEIGHT, 0, scaled, size, size, 0, channels,
                                            channels == 4 ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0,
                                            (stbir_edge)(1 + channels % 4), (stbir_filter)channels, space, NULL))
                return 1;
            print_digest("scaled", scaled, (size_t)size * (size_t)size * (size_t)channels);
        }
    }
    return 0;
}
