// Renders glyphs with stb_truetype, as bitmaps and as distance fields.
#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb/stb_truetype.h>

#include "digest.h"

int main(void) {
    static uint8_t bytes[1 << 20];
    FILE *file = fopen("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "rb");
    if (!file) return 1;
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    stbtt_fontinfo font;
    if (fclose(file) || !size || !stbtt_InitFont(&font, bytes, 0)) return 1;
    static const int letters[] = {'A', 'V', 'g', '@', '&', '8', 0xE9, 0x416};
    for (int i = 0; i < 8; i++) {
        const float scale = stbtt_ScaleForPixelHeight(&font, (float)(14 + 9 * i));
        int width = 0, height = 0, left = 0, top = 0;
        uint8_t *pixels =
            stbtt_GetCodepointBitmapSubpixel(&font, scale, scale, 0.25F, 0, letters[i], &width, &height, &left, &top);
        print_digest("bitmap", pixels, (size_t)width * (size_t)height);
        stbtt_FreeBitmap(pixels, NULL);
        pixels = stbtt_GetCodepointSDF(&font, scale / 2, letters[i], 3, 128, 32, &width, &height, &left, &top);
        print_digest("field", pixels, (size_t)width * (size_t)height);
        stbtt_FreeSDF(pixels, NULL);
        printf("at %d %d, kerned %d\n", left, top, stbtt_GetCodepointKernAdvance(&font, 'A', letters[i]));
    }
    return 0;
}
