// Runs the cases that ir_signatures.py generates, each in a process of its own. Prints the numbers of those that fault
// or hang, and then all that they left in `seen`.
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern void (*const cases[])(void);
extern const unsigned char seen[];
extern const int seen_bytes;

int main(void) {
    unsigned char *all = mmap(NULL, seen_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 0; cases[number]; number++) {
        if (fork() == 0) {
            alarm(5);
            cases[number]();
            for (int i = 0; i < seen_bytes; i++) all[i] |= seen[i];
            _exit(0);
        }
        int status = 1;
        wait(&status);
        if (status) printf("%d ", number);
    }
    printf("\n");
    for (int i = 0; i < seen_bytes; i++) printf("%02x", all[i]);
}
