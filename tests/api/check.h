// What the tests of the public API share. They use no test library, so that cross compilers can build them too.
#pragma once

#include <riffle/riffle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__, NULL)

// Also shows the context's last error.
#define CHECK_IN(context, condition) check(condition, #condition, __FILE__, __LINE__, context)

#define CHECK_ERROR(context, expected_kind, text)                                                                      \
    CHECK_IN(context,                                                                                                  \
             riffle_last_error(context)->kind == (expected_kind) && strstr(riffle_last_error(context)->message, text))

static inline void check(bool holds, const char *condition, const char *file, int line, const riffle_context *context) {
    if (holds) return;
    (void)fprintf(stderr, "%s:%d: failed: %s\n%s\n", file, line, condition,
                  context ? riffle_last_error(context)->message : "");
    exit(EXIT_FAILURE);
}

// Returns null on an error.
static inline riffle_code *try_load_text(riffle_context *context, const char *text) {
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    riffle_code *code = module ? riffle_module_load(module) : NULL;
    riffle_module_free(module);
    return code;
}

static inline riffle_code *load_text(riffle_context *context, const char *text) {
    riffle_code *code = try_load_text(context, text);
    CHECK_IN(context, code);
    return code;
}

// Of the type `i32 (i32)`.
static inline int32_t call_int(const riffle_code *code, const char *name, int32_t argument) {
    riffle_function *function = riffle_code_function(code, name);
    CHECK(function);
    return ((int32_t (*)(int32_t))function)(argument);
}

// @f(x) is 4 * x + 10 * scale, by way of vectors and a constant in memory.
static inline void write_kernel(char text[static 512], int32_t scale) {
    (void)snprintf(text, 512,
                   "define signext i32 @f(i32 signext %%x) {\n"
                   "  %%one = insertelement <4 x i32> poison, i32 %%x, i32 0\n"
                   "  %%all = shufflevector <4 x i32> %%one, <4 x i32> poison, <4 x i32> zeroinitializer\n"
                   "  %%sums = add <4 x i32> %%all, <i32 %d, i32 %d, i32 %d, i32 %d>\n"
                   "  %%sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %%sums)\n"
                   "  ret i32 %%sum\n"
                   "}\n",
                   scale, 2 * scale, 3 * scale, 4 * scale);
}
