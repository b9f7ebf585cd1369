// Unwinds through each frame of unwound.c as a C++ exception would, and checks the registers in a cleanup above it.
#include "unwound.h"

#include <pthread.h>
#include <stdio.h>

static volatile long counter;

long next(void) { return ++counter; }
double next_float(void) { return (double)++counter; }
void leave(char *buffer) { pthread_exit(buffer); }

typedef struct {
    long a, b, c, d, e;
    double x, y;
} Kept;

static inline void check(const Kept *kept) {
    const long first = kept->a;
    const int is_intact = kept->b == first + 1 && kept->c == first + 2 && kept->d == first + 3 &&
                          kept->e == first + 4 && kept->x == (double)first + 5 && kept->y == (double)first + 6;
    puts(is_intact && first == 1 ? "intact" : "spoiled");
}

static void *enter(void *frame) {
    counter = 0;
    const long a = next(), b = next(), c = next(), d = next(), e = next();
    const double x = next_float(), y = next_float();
    __attribute__((cleanup(check))) const Kept kept = {a, b, c, d, e, x, y};
    (*(Frame **)frame)(50);
    puts("returned");
    return NULL;
}

int main(void) {
    Frame *frames[] = {plain_frame, large_frame, aligned_frame, dynamic_frame};
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, enter, (void *)&frames[i]) || pthread_join(thread, NULL)) return 1;
    }
    return 0;
}
