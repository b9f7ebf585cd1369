// Separate contexts compile, run and free code on separate threads, while all tell one debugger about it.
// And one module is compiled by several threads.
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

// Each function needs a constant, a shuffle plan and a runtime symbol that the module does not have.
static void share_one_module(void) {
    enum { FUNCTIONS = 64, TEXT_BYTES = 512 };
    static char text[FUNCTIONS * TEXT_BYTES];
    for (int i = 0; i < FUNCTIONS; i++)
        (void)snprintf(text + strlen(text), TEXT_BYTES,
                       "define i32 @f%d(i32 %%x) {\n"
                       "  %%v = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 %d>, i32 %%x, i32 0\n"
                       "  %%s = shufflevector <4 x i32> %%v, <4 x i32> %%v, <4 x i32> <i32 3, i32 0, i32 2, i32 1>\n"
                       "  %%p = mul <4 x i32> %%s, %%v\n"
                       "  %%sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %%p)\n"
                       "  %%f = sitofp i32 %%sum to double\n"
                       "  %%rest = frem double %%f, 1000.0\n"
                       "  %%r = fptosi double %%rest to i32\n"
                       "  ret i32 %%r\n}\n",
                       i, i);
    riffle_context *context = riffle_context_create();
    CHECK(context);
    riffle_set_threads(context, THREADS);
    riffle_code *code = load_text(context, text);
    for (int32_t i = 0; i < FUNCTIONS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "f%d", i);
        CHECK(call_int(code, name, 30) == (i * 30 + 30 * 2 + 9 + 2 * i) % 1000);
    }
    riffle_code_free(code);
    riffle_context_free(context);
}

int main(void) {
    share_one_module();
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
