// Fills as many bytes of a 16-byte buffer as its argument says.
#include <stdio.h>
#include <stdlib.h>

static volatile char *volatile start;

__attribute__((noinline)) static long fill(long count) {
    volatile char buffer[16];
    start = buffer;
    for (long i = 0; i < count; i++) start[i] = 'x';
    start = NULL;
    return count;
}

int main(int count, char **arguments) {
    if (count != 2) return 1;
    printf("filled %ld\n", fill(strtol(arguments[1], NULL, 10)));
    return 0;
}
