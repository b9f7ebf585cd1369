// Loading where the system allows less, which wrapping its calls at link time imitates.
#include "../api/check.h"

#include <execinfo.h>

static bool has_memory_files = true, has_temporary_files = true, gives_memory_back = true;

#define WRAP(name, is_allowed, parameters, arguments)                                                                  \
    int real_##name parameters __asm__("__real_" #name);                                                               \
    int wrapped_##name parameters __asm__("__wrap_" #name);                                                            \
    int wrapped_##name parameters { return (is_allowed) ? real_##name arguments : -1; }

WRAP(memfd_create, has_memory_files, (const char *name, unsigned flags), (name, flags))
WRAP(mkostemp, has_temporary_files, (char *path, int flags), (path, flags))
WRAP(madvise, gives_memory_back, (void *address, size_t size, int advice), (address, size, advice))

static int count_frames(void) {
    void *frames[16];
    return backtrace(frames, 16);
}

static void count_warning(void *count, const riffle_diagnostic *warning) {
    *(int *)count += strstr(warning->message, "unwind") != NULL;
}

static riffle_code *load_with_zeros(riffle_context *context, int count) {
    char text[256];
    (void)snprintf(text, sizeof text,
                   "@zeros = global [%d x i8] zeroinitializer\n"
                   "define i32 @f(ptr %%back) { %%x = call i32 %%back()\n %%y = sub i32 %%x, 1\n ret i32 %%y }",
                   count);
    return load_text(context, text);
}

static bool unwinds(const riffle_code *code) {
    return ((int (*)(int (*)(void)))riffle_code_function(code, "f"))(count_frames) >= 4;
}

int main(void) {
    riffle_context *context = riffle_context_create();
    int warnings = 0;
    riffle_on_warning(context, count_warning, &warnings);

    has_memory_files = gives_memory_back = false;
    for (int i = 0; i < 2; i++) {
        riffle_code *code = load_with_zeros(context, 100000);
        char *zeros = riffle_code_variable(code, "zeros");
        CHECK(unwinds(code) && !warnings && zeros[99999]++ == 0);
        riffle_code_free(code);
    }

    has_temporary_files = false;
    riffle_code *code = load_with_zeros(context, 10000000);
    CHECK(!unwinds(code) && warnings == 1);
    riffle_code_free(code);
    riffle_context_free(context);
    return EXIT_SUCCESS;
}
