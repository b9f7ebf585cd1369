// tool_small_stack TRIPLE FILE...: on a thread of 128 KiB, compiles each file and interprets any function `run`.
// Prints, for each, the bytes of stack that it took and then "ok" or its error.
// Sanitized and unoptimised builds have larger frames, so they get more stack, and their figures are scaled down.
#include "base/arena.h"
#include "riffle/riffle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(__OPTIMIZE__) && !defined(ARENA_IS_SANITIZED) && !defined(__SANITIZE_ADDRESS__)
enum { SCALE = 1 };
#else
enum { SCALE = 16 };
#endif
enum { STACK_BYTES = SCALE * (128 << 10), GUARD_BYTES = 1 << 20, PAINT = 0xA5 };

typedef struct {
    riffle_context *context;
    char *text;
    size_t size;
    bool succeeded;
} Job;

static void require(bool condition, const char *what) {
    if (condition) return;
    perror(what);
    exit(EXIT_FAILURE);
}

static void *work(void *argument) {
    Job *job = argument;
    riffle_module *module = riffle_module_parse(job->context, job->text, job->size);
    job->succeeded =
        riffle_module_emit(module, RIFFLE_OBJECT, NULL) && riffle_module_emit(module, RIFFLE_ASSEMBLY, NULL);
    if (job->succeeded && strstr(job->text, "@run(")) job->succeeded = riffle_module_interpret(module, "run", NULL, 0);
    riffle_module_free(module);
    return NULL;
}

// Returns the bytes of stack that it took.
__attribute__((no_sanitize("address"))) static size_t work_on_thread(Job *job) {
    unsigned char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(guard != MAP_FAILED && !mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE), "mmap");
    unsigned char *stack = memset(guard + GUARD_BYTES, PAINT, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    require(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, STACK_BYTES) &&
                !pthread_create(&thread, &attributes, work, job) && !pthread_join(thread, NULL),
            "pthread");
    pthread_attr_destroy(&attributes);
    size_t untouched = 0;
    while (stack[untouched] == PAINT) untouched++;
    munmap(guard, GUARD_BYTES + STACK_BYTES);
    return STACK_BYTES - untouched;
}

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        Job job = {.context = riffle_context_create()};
        require(job.context && riffle_set_triple(job.context, argv[1]), argv[1]);
        riffle_set_verify(job.context, true);
        FILE *file = fopen(argv[i], "r");
        require(file, argv[i]);
        const ssize_t size = getdelim(&job.text, &job.size, '\0', file);
        require(size > 0 && !fclose(file), argv[i]);
        job.size = (size_t)size;
        const size_t bytes = work_on_thread(&job);
        printf("%zu %s\n", bytes / SCALE, job.succeeded ? "ok" : riffle_last_error(job.context)->message);
        require(!fflush(stdout), "stdout");
        free(job.text);
        riffle_context_free(job.context);
    }
    return EXIT_SUCCESS;
}
