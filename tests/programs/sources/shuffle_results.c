// Calls each generated case on the bytes 1, 2, 3 and so on, and prints its result in hexadecimal.
#include <stdio.h>
#include <string.h>

typedef struct {
    void (*run)(const unsigned char *input, unsigned char *output);
    int size;
} Case;

extern const Case cases[];

int main(void) {
    _Alignas(64) unsigned char input[512], output[512];
    for (size_t i = 0; i < sizeof input; i++) input[i] = (unsigned char)(i % 255 + 1);
    for (const Case *next = cases; next->run; next++) {
        memset(output, 0, sizeof output);
        next->run(input, output);
        for (int i = 0; i < next->size; i++) printf("%02x", output[i]);
        putchar('\n');
    }
    return 0;
}
