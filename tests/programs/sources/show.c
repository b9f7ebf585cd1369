// Runs a test that is written in IR, and gives it input and a way to print.
#include "digest.h"

void run(void);

// Lanes of any width are as likely to be small, or near a limit, as anything else.
void fill(uint8_t *bytes, int size) {
    static uint32_t seed = 1;
    static const uint8_t edges[] = {0, 0, 0xFF, 0xFF, 1, 0x7F, 0x80, 0xF0};
    for (int i = 0; i < size; i++) {
        const uint32_t choice = next_random(&seed);
        bytes[i] = choice & 1 ? (uint8_t)(choice >> 8) : edges[choice >> 8 & 7];
    }
}

void show(const uint8_t *bytes, int size) {
    for (int i = 0; i < size; i++) printf("%02x", bytes[i]);
    putchar('\n');
}

int main(void) {
    run();
    return 0;
}
