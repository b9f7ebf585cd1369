// Formats numbers and strings with stb_sprintf, which is variadic.
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

#include "digest.h"

int main(void) {
    char line[512];
    uint32_t seed = 3;
    for (int i = 0; i < 40; i++) {
        const uint32_t word = next_random(&seed);
        const long long wide = (long long)((uint64_t)word << 32 | next_random(&seed)) >> i;
        stbsp_snprintf(line, sizeof line, "%d %+8u %#x %lld %'lld %llo %b %$d %-9.*s| %c %hd", (int)word,
                       word >> i % 32, word, wide, wide, wide, word & 0xFFF, (int)word, i % 12, "interleaving",
                       'a' + i % 26, (short)word);
        puts(line);
        const double number = (double)(int)word / (1 << i % 30);
        stbsp_snprintf(line, sizeof line, "%.3f %.4e %g %a %12.2f %d %g %g %g %g %g %g", number, number * 1024,
                       number / 4096, number, -number, i, 1.0, 2.5, 1e10, 1e-5, 123456.0, 0.0);
        puts(line);
    }
    return 0;
}
