// Separate contexts compile, run and free code on separate threads, while all tell one debugger about it.
#include "check.h"

#include <pthread.h>
#include <riffle/gdb.h>

enum { THREADS = 4, ROUNDS = 50 };

static void *work(void *first_scale) {
    riffle_context *context = riffle_context_create();
    CHECK(context);
    riffle_enable_gdb(context);
    for (int32_t i = 0, scale = *(const int32_t *)first_scale; i < ROUNDS; i++, scale++) {
        char text[512];
        write_kernel(text, scale);
        riffle_code *code = load_text(context, text);
        CHECK(call_int(code, "f", i) == 4 * i + 10 * scale);
        riffle_code_free(code);
        CHECK(!try_load_text(context, "define"));
    }
    riffle_context_free(context);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int32_t scales[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        scales[i] = 1000 * i;
        CHECK(pthread_create(&threads[i], NULL, work, &scales[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(__jit_debug_descriptor.action == RIFFLE_GDB_UNREGISTER && !__jit_debug_descriptor.first);
    return EXIT_SUCCESS;
}
