// Calls the functions that a test lists in `cases`, and prints a line for each: the addresses that it showed, and then
// "caught" if its stack protector fired.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

extern void (*const cases[])(int yes);
void show(const void *address), spoil(char *byte), leave(void);

static sigjmp_buf next_case;

void show(const void *address) { printf("%ju ", (uintmax_t)(uintptr_t)address); }
void spoil(char *byte) { *byte = (char)~*byte; }
void leave(void) { siglongjmp(next_case, 1); }

static void on_abort(int number) { siglongjmp(next_case, number); }

int main(void) {
    static int i;
    (void)signal(SIGABRT, on_abort);
    for (; cases[i]; i++) {
        switch (sigsetjmp(next_case, 1)) {
        case 0: cases[i](1); break;
        case SIGABRT: (void)fputs("caught", stdout); break;
        default: break;
        }
        (void)puts("");
    }
    return 0;
}
