// Interpreters that jump to the addresses of labels, and C's cleanups while a thread exits.
#include <pthread.h>
#include <stdio.h>

enum { PUSH, ADD, TIMES, SCALE, SHOW, SUM, REPEAT, SKIP, STOP };
static const unsigned char program[] = {PUSH, 3, PUSH, 4, ADD, SHOW, SKIP, PUSH, 5, TIMES, SCALE, SUM, 6, REPEAT, STOP};
static volatile int rounds = 3;

#define INTERPRETER(name, TABLE, ADDRESS)                                                                              \
    __attribute__((noinline)) static void name(const unsigned char *code) {                                            \
        TABLE;                                                                                                         \
        const unsigned char *next = code;                                                                              \
        unsigned stack[16] = {1}, *top = stack, left = rounds;                                                         \
        double real = 1.5;                                                                                             \
        goto *ADDRESS;                                                                                                 \
    push:                                                                                                              \
        *++top = *next++ + left;                                                                                       \
        goto *ADDRESS;                                                                                                 \
    add:                                                                                                               \
        top--, top[0] += top[1];                                                                                       \
        goto *ADDRESS;                                                                                                 \
    times:                                                                                                             \
        top--, top[0] *= top[1];                                                                                       \
        if (*top & 1) goto show;                                                                                       \
        goto *ADDRESS;                                                                                                 \
    scale:                                                                                                             \
        real *= *top;                                                                                                  \
    skip:                                                                                                              \
        goto *ADDRESS;                                                                                                 \
    show:                                                                                                              \
        printf("%u %g ", *top, real);                                                                                  \
        goto *ADDRESS;                                                                                                 \
    sum:                                                                                                               \
        for (unsigned count = *next++; count; count--) *top += *top >> count;                                          \
        goto *ADDRESS;                                                                                                 \
    repeat:                                                                                                            \
        if (--left) next = code;                                                                                       \
        goto *ADDRESS;                                                                                                 \
    stop:                                                                                                              \
        printf("%d %g\n", (int)(top - stack), real);                                                                   \
    }

#define LABELS(AS) {AS(push), AS(add), AS(times), AS(scale), AS(show), AS(sum), AS(repeat), AS(skip), AS(stop)}
#define WHOLE(label) &&label
#define DISTANCE(label) &&label - &&show

INTERPRETER(by_address, static void *const table[] = LABELS(WHOLE), table[*next++])
INTERPRETER(by_local_table, void *volatile table[] = LABELS(WHOLE), table[*next++])
INTERPRETER(by_distance, static const int table[] = LABELS(DISTANCE), (&&show + table[*next++]))

__attribute__((noinline)) static void *return_address(void) { return __builtin_return_address(0); }

// No jump leads to this label, but it must lie where it stands.
__attribute__((noinline)) static void find_label(void) {
    puts("before");
    char *const before = return_address();
    if (rounds > 9) puts("never");
here:
    printf("%d\n", (char *) && here >= before);
}

static void say(const int *number) { printf("cleaned %d\n", *number); }
static void (*volatile leave)(void *) = pthread_exit;

static void *clean_up(void *unused) {
    __attribute__((cleanup(say))) const int outer = rounds;
    {
        __attribute__((cleanup(say))) const int inner = outer * 2;
        leave(unused);
    }
    return NULL;
}

int main(void) {
    by_address(program);
    by_local_table(program);
    by_distance(program);
    find_label();
    pthread_t thread;
    pthread_create(&thread, NULL, clean_up, NULL);
    return pthread_join(thread, NULL);
}
