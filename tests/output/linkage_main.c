// Calls linkage.c, and has a thread unwind through it. Built with -fexceptions, so that unwinding runs the cleanup.
#include <pthread.h>
#include <stdio.h>

int report(void);
int pass_through(int (*callback)(int), int seed);
int replaced_by_main(void);

int defined_by_main = 5;
_Thread_local int thread_local_of_main = 9;

int replaced_by_main(void) { return 17; }

static int leave_if_negative(int x) {
    if (x < 0) pthread_exit(NULL);
    return x * 3;
}

static void say_unwound(const int *value) { printf("unwound with %d\n", *value); }

static void *unwind(void *unused) {
    __attribute__((cleanup(say_unwound))) const int kept = report();
    printf("not reached %d\n", pass_through(leave_if_negative, kept));
    return unused;
}

int main(void) {
    printf("%d\n", report());
    pthread_t thread;
    return pthread_create(&thread, NULL, unwind, NULL) || pthread_join(thread, NULL);
}
