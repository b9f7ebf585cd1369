// Runs the functions of frames.ll, and prints the sums of what they pass on.
#include <setjmp.h>
#include <stdio.h>

enum { BLOCK_WORDS = 14, LANES = 128 };

void around_alloca(const int *block, int bytes, int x, int y);
void across_setjmp(jmp_buf buffer, const int *in, int *out);
void show(const int *block);
void jump_back(jmp_buf buffer);

static void print_sum(const int *words, int count) {
    unsigned sum = 0;
    for (int i = 0; i < count; i++) sum += (unsigned)words[i];
    printf("%u\n", sum);
}

void show(const int *block) { print_sum(block, BLOCK_WORDS); }
void jump_back(jmp_buf buffer) { _longjmp(buffer, 1); }

int main(void) {
    int in[LANES], out[LANES];
    for (int i = 0; i < LANES; i++) in[i] = i;
    around_alloca(in, 1000, 0, 0);
    jmp_buf buffer;
    across_setjmp(buffer, in, out);
    print_sum(out, LANES);
    return 0;
}
