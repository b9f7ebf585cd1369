// What C asks of an object file: initializers, sections, aliases, weak symbols, constructors and thread-locals.
#include "digest.h"

#include <pthread.h>
#include <string.h>

typedef short Shorts __attribute__((vector_size(16)));

int numbers[100] = {1, 2, [90] = 3};
int tentative;
static volatile char large[1 << 24];
const char *const words[] = {"first", "second" + 2, (const char *)&numbers[90]};
_Alignas(256) Shorts vector = {1, -2, 3, -4, 5, -6, 7, -8};

struct __attribute__((packed)) {
    char tag;
    double number;
    size_t (*measure)(const char *);
    unsigned bits : 5;
} record = {'r', 0.1, strlen, 21};

__attribute__((section("entries"), used)) static const int entry = 42;
extern const int first_entry __asm__("__start_entries");

__attribute__((visibility("hidden"), noinline)) int twice(int x) { return 2 * x; }
__attribute__((visibility("protected"), section(".text.other"), aligned(64))) int thrice(int x) { return 3 * x; }
int doubled(int x) __attribute__((alias("twice")));
extern int same_numbers[100] __attribute__((weak, alias("numbers")));
__attribute__((weak)) int replaceable(void) { return 7; }
__attribute__((weak)) extern int absent(void);
__attribute__((weak)) extern int absent_number;
int (*volatile operations[])(int) = {twice, thrice, doubled};

_Thread_local int counter = 5;
static _Thread_local double history[40];
__attribute__((tls_model("initial-exec"))) _Thread_local char letter = 'x';

__attribute__((constructor(200))) static void second(void) { puts("second constructor"); }
__attribute__((constructor(150))) static void first(void) { puts("first constructor"); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }

__attribute__((noinline)) static void *count(void *argument) {
    history[counter] += 1.5;
    counter += history[5] > 0;
    printf("%s: %d %g %c\n", (const char *)argument, counter, history[5] + history[counter - 1], letter++);
    return NULL;
}

int main(void) {
    large[sizeof large - 1] = 9;
    same_numbers[1] += ++tentative;
    print_digest("numbers", numbers, sizeof numbers);
    print_digest("vector", &vector, sizeof vector);
    const char *const *volatile table = words;
    printf("%s %s %d %d %d\n", table[0], table[1], *(const int *)table[2], large[sizeof large - 1], vector[1]);
    printf("%c %a %zu %u %d\n", record.tag, record.number, record.measure("four"), record.bits, first_entry);
    printf("%d %d %d %d\n", operations[0](1), operations[1](2), operations[2](3), replaceable());
    printf("%d %d %d\n", absent ? absent() : -1, &absent_number != NULL, record.measure == strlen);

    pthread_t thread;
    count("main");
    if (pthread_create(&thread, NULL, count, "thread") || pthread_join(thread, NULL)) return 1;
    count("main");
    return 0;
}
