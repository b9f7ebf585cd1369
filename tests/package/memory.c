// The library's use of memory, seen by wrapping malloc and mmap at link time. Each allocation fails in turn, which
// must give an error and leak nothing; and many cycles of compiling, running and freeing must leave memory flat.
#include "../api/check.h"

#include <malloc.h>
#include <sys/mman.h>

enum { CYCLES = 100000, WARM_CYCLES = 100 };

static long live_bytes, aligned_allocations, until_failure = -1;

#define WRAP(result, name, parameters)                                                                                 \
    result real_##name parameters __asm__("__real_" #name);                                                            \
    result wrapped_##name parameters __asm__("__wrap_" #name);                                                         \
    result wrapped_##name parameters

static bool is_allowed(void) { return until_failure-- != 0; }

static void *counted(void *memory) {
    live_bytes += (long)malloc_usable_size(memory);
    return memory;
}

WRAP(void *, malloc, (size_t size)) { return is_allowed() ? counted(real_malloc(size)) : NULL; }
WRAP(void *, calloc, (size_t count, size_t size)) { return is_allowed() ? counted(real_calloc(count, size)) : NULL; }
WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
    aligned_allocations++;
    return is_allowed() ? counted(real_aligned_alloc(alignment, size)) : NULL;
}
WRAP(char *, strdup, (const char *text)) { return is_allowed() ? counted(real_strdup(text)) : NULL; }
WRAP(char *, strndup, (const char *text, size_t size)) {
    return is_allowed() ? counted(real_strndup(text, size)) : NULL;
}

WRAP(void, free, (void *memory)) {
    live_bytes -= (long)malloc_usable_size(memory);
    real_free(memory);
}

WRAP(void *, mmap, (void *address, size_t size, int access, int flags, int file, off_t offset)) {
    CHECK(!(access & PROT_EXEC));
    if (!is_allowed()) return MAP_FAILED;
    live_bytes += (long)size;
    return real_mmap(address, size, access, flags, file, offset);
}

WRAP(int, munmap, (void *address, size_t size)) {
    live_bytes -= (long)size;
    return real_munmap(address, size);
}

static bool do_everything(riffle_context *context, const char *text) {
    riffle_module *m = riffle_set_cpu(context, "native") ? riffle_module_parse(context, text, strlen(text)) : NULL;
    riffle_type i32 = riffle_type_int(m, 32);
    riffle_begin_function(m, "g", riffle_type_function(m, i32, &i32, 1, false));
    riffle_value sum = riffle_parameter(m, 0);
    for (int i = 0; i < 3000; i++)
        sum = riffle_build_binary(m, i % 2 ? RIFFLE_ADD : RIFFLE_XOR, sum, riffle_const_int(m, i32, i));
    riffle_build_return(m, sum);
    const bool is_emitted = riffle_end_function(m) && riffle_module_emit(m, RIFFLE_OBJECT, NULL) &&
                            riffle_module_emit(m, RIFFLE_ASSEMBLY, NULL);
    riffle_code *code = is_emitted ? riffle_module_load(m) : NULL;
    const bool succeeded = code;
    riffle_code_free(code);
    riffle_module_free(m);
    return succeeded;
}

static void fail_each_allocation(const char *text) {
    long failing = 0;
    for (bool succeeded = false; !succeeded; failing++) {
        until_failure = failing;
        riffle_context *context = riffle_context_create();
        succeeded = context && do_everything(context, text);
        CHECK(succeeded == (until_failure >= 0));
        if (context && !succeeded) CHECK_ERROR(context, RIFFLE_OUT_OF_MEMORY, "out of memory");
        riffle_context_free(context);
        CHECK(live_bytes == 0);
    }
    CHECK(failing > 5);
    until_failure = -1;
}

int main(void) {
    char text[512];
    write_kernel(text, 1);
    fail_each_allocation(text);

    // A long text takes its memory in another way.
    static char long_text[1 << 20];
    (void)snprintf(long_text, sizeof long_text, "%*s", (int)sizeof long_text - 1, text);
    fail_each_allocation(long_text);
    CHECK(aligned_allocations > 0);

    riffle_context *context = riffle_context_create();
    size_t warm_heap = 0;
    long warm_bytes = 0;
    for (int32_t i = 0; i < CYCLES; i++) {
        write_kernel(text, i);
        riffle_code *code = load_text(context, text);
        CHECK(call_int(code, "f", 1) == 4 + 10 * i);
        riffle_code_free(code);
        if (i != WARM_CYCLES) continue;
        warm_bytes = live_bytes;
        warm_heap = mallinfo2().arena;
    }
    printf("%ld bytes live after %d cycles, and %ld after %d\n", warm_bytes, WARM_CYCLES, live_bytes, CYCLES);
    CHECK(live_bytes == warm_bytes && mallinfo2().arena <= 2 * warm_heap);
    riffle_context_free(context);
    return EXIT_SUCCESS;
}
