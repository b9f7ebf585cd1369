// One of each kind of symbol, section and reference. It prints the same whichever compiler built it.
#include <stdio.h>

int report(void);
int pass_through(int (*callback)(int), int seed);

extern int defined_by_main;
extern _Thread_local int thread_local_of_main;
extern int never_defined(void) __attribute__((weak));

int zeroed[1000];
int common_symbol __attribute__((common));
_Alignas(256) int aligned[3] = {1, 2, 3};
const char text[] = "quotes \" and \\ and \377\n";
int *const addresses[] = {&aligned[2], &defined_by_main, zeroed + 999};
_Thread_local int thread_local_set = 7;
static _Thread_local int thread_local_zero;
__attribute__((section("riffle_table"))) const int first_entry = 11;
__attribute__((section("riffle_table"))) const int second_entry = 12;
__attribute__((visibility("hidden"))) int hidden_variable = 13;
extern int aliased[3] __attribute__((alias("aligned")));

static int order;
__attribute__((constructor(300))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor)) static void third(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }
__attribute__((destructor)) static void last(void) { puts("destructor"); }

__attribute__((weak)) int replaced_by_main(void) { return -1; }

__attribute__((section(".text.elsewhere"), noinline, aligned(64))) int choose(int which, int x) {
    switch (which) {
    case 0: return x + zeroed[x];
    case 1: return printf("one\n");
    case 2: return x * aligned[1];
    case 3: return puts("three") > 0;
    case 4: return x ^ hidden_variable;
    case 5: return x / defined_by_main;
    case 7: return thread_local_zero += x;
    default: return -x;
    }
}

int also_choose(int which, int x) __attribute__((alias("choose")));

// Keeps values in callee-saved registers of both kinds, and has a large frame, for an unwinder to undo.
int pass_through(int (*callback)(int), int seed) {
    volatile int frame[2000];
    const double scale = callback(seed) * 0.5;
    frame[seed] = callback(seed + 1);
    const int kept = callback(frame[seed]);
    return (int)(callback(-1) * scale) + kept + frame[seed] + seed;
}

int report(void) {
    int (*volatile indirect)(int, int) = also_choose;
    for (int i = 0; i < 9; i++) printf("%d\n", indirect(i, i + 40));
    int *const *volatile table = addresses;
    printf("%d %d %d %d\n", *table[0], *table[1], *table[2], (int)((unsigned long)(table[0] - 2) % 256));
    const char *volatile characters = text;
    for (const char *c = characters; *c; c++) printf("%02x", *c & 0xFF);
    printf("\n%d %d %d\n", thread_local_set++, thread_local_zero, thread_local_of_main);
    printf("%d %d %d %d\n", order, aliased[1], common_symbol, replaced_by_main());
    return never_defined ? never_defined() : first_entry + second_entry;
}
