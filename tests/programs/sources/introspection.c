// What a program asks about its own frames and its thread, and functions that are chosen when it is loaded.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline, disable_tail_calls))

APART static void *own_return_address(void) {
    __asm__ volatile("");
    return __builtin_return_address(0);
}

static void *frames[3], *returns[3];

APART static void innermost(void) {
    printf("%d %d %d %d\n", __builtin_frame_address(1) == frames[1], __builtin_frame_address(2) == frames[2],
           __builtin_return_address(1) == returns[1], __builtin_return_address(2) == returns[2]);
}

APART static void middle(int level) {
    _Alignas(64) volatile char aligned[100];
    aligned[level] = 1;
    frames[1] = __builtin_frame_address(0);
    returns[1] = __builtin_return_address(0);
    innermost();
    const uintptr_t distance = (uintptr_t)__builtin_dwarf_cfa() - (uintptr_t)aligned;
    printf("%d\n", distance >= sizeof aligned && distance < 1000);
}

APART static void outer(int level) {
    frames[2] = __builtin_frame_address(0);
    returns[2] = __builtin_return_address(0);
    middle(level);
}

APART static int keeps_its_address(int count) {
    void *const before = __builtin_frame_address(0), *const caller = __builtin_return_address(0);
    volatile char *room = __builtin_alloca(count);
    for (int i = 0; i < count; i++) room[i] = -1;
    return before == __builtin_frame_address(0) && caller == __builtin_return_address(0);
}

typedef struct {
    _Alignas(64) long words[20];
} Aligned;

APART long misalignment(int count, Aligned block) {
    const Aligned *volatile address = &block;
#ifdef __x86_64__
    return (uintptr_t)address % 64 * 1000 + address->words[count];
#else
    return address->words[count];
#endif
}

APART static long beside_alloca(int count) {
    Aligned block = {{0}};
    long sum = 0;
    for (int i = 1; i < count; i++) {
        volatile char *room = __builtin_alloca(16 * i);
        for (int j = 0; j < 16 * i; j++) room[j] = 1;
        block.words[i] = i;
        sum += misalignment(i, block);
        for (int j = 0; j < 16 * i; j++) sum += room[j];
    }
    return sum;
}

static int twice(int x) { return 2 * x; }
static int thrice(int x) { return 3 * x; }
static void *choose_twice(void) { return twice; }
void *choose_thrice(void) { return thrice; }

int exported(int) __attribute__((ifunc("choose_twice")));
static int local(int) __attribute__((ifunc("choose_thrice")));
int (*volatile table[])(int) = {exported, local};
__attribute__((noinline)) static int jump_to_local(int x) { return local(x + 1); }

static _Thread_local int in_thread;

int main(int count, char **arguments) {
    char *const first = own_return_address(), *const second = own_return_address();
    printf("%d %d\n", second > first && second < first + 64, arguments != NULL);
    outer(count);
    printf("%d %ld\n", keeps_its_address(200 * count), beside_alloca(8 * count));

    int (*volatile taken)(int) = local;
    printf("%d %d %d %d %d %d\n", exported(1), local(2), table[0](3), table[1](4), taken(5), jump_to_local(6));

    const uintptr_t distance = (uintptr_t)&in_thread - (uintptr_t)__builtin_thread_pointer();
    printf("%d\n", distance + 0x10000 < 0x20000);
#ifndef __arm__ // where only the kernel may read it
    const uint64_t start = __builtin_readcyclecounter();
    while (__builtin_readcyclecounter() == start) continue;
    if (__builtin_readcyclecounter() - start > UINT64_C(1) << 40) return 1;
#endif
}
