// Runs a command, and prints its CPU time and wall time in seconds and its peak memory in bytes. A child's peak
// includes that of its parent, so the parent has to be as small as this.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec * 1e-6; }

static double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    if (argc < 2) return EXIT_FAILURE;
    const double start = wall_seconds();
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) return EXIT_FAILURE;
    printf("%f %f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), wall_seconds() - start,
           usage.ru_maxrss * 1024);
    return EXIT_SUCCESS;
}
