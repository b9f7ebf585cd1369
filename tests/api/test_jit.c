// The JIT: linking, variables, constructors, page permissions, names for tools, and errors as values.
#include "check.h"

#include <float.h>
#include <math.h>
#include <unistd.h>

static int32_t host_total;

static int32_t host_add(int32_t amount) { return host_total += amount; }

static void *resolve(void *user, const char *name) {
    ++*(int *)user;
    if (strcmp(name, "host_add") == 0) return (void *)host_add;
    return strcmp(name, "host_total") == 0 ? &host_total : NULL;
}

static void test_host_symbols(riffle_context *context) {
    int asked = 0;
    riffle_on_symbol(context, resolve, &asked);
    riffle_code *code = load_text(context, "@host_total = external dso_local global i32\n"
                                           "@text = private constant [4 x i8] c\"123\\00\"\n"
                                           "@indirect = global ptr @host_add\n"
                                           "declare dso_local signext i32 @host_add(i32 signext)\n"
                                           "declare signext i32 @atoi(ptr)\n"
                                           "declare extern_weak void @absent()\n"
                                           "declare void @never_used()\n"
                                           "define signext i32 @f(i32 signext %x) {\n"
                                           "  %parsed = call i32 @atoi(ptr @text)\n"
                                           "  call i32 @host_add(i32 %parsed)\n"
                                           "  %callee = load ptr, ptr @indirect\n"
                                           "  call signext i32 %callee(i32 signext %x)\n"
                                           "  %total = load i32, ptr @host_total\n"
                                           "  %is_absent = icmp eq ptr @absent, null\n"
                                           "  %result = select i1 %is_absent, i32 %total, i32 -1\n"
                                           "  ret i32 %result\n"
                                           "}\n"
                                           "define signext i32 @last(i32 signext %x) {\n"
                                           "  %total = tail call i32 @host_add(i32 %x)\n"
                                           "  ret i32 %total\n"
                                           "}\n");
    host_total = 1000;
    CHECK(asked == 4);
    CHECK(call_int(code, "f", 20) == 1143);
    CHECK(call_int(code, "last", -143) == 1000);
    CHECK(*(void **)riffle_code_variable(code, "indirect") == (void *)host_add);
    riffle_code_free(code);

    code = load_text(context,
                     "@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [\n"
                     "  {i32, ptr, ptr} {i32 9, ptr @add, ptr null}, {i32, ptr, ptr} {i32 1, ptr @set, ptr null}]\n"
                     "@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [\n"
                     "  {i32, ptr, ptr} {i32 65535, ptr @add, ptr null}]\n"
                     "@host_total = external global i32\n"
                     "declare signext i32 @host_add(i32 signext)\n"
                     "define internal void @set() { store i32 5, ptr @host_total\n ret void }\n"
                     "define internal void @add() { call i32 @host_add(i32 1)\n ret void }\n");
    CHECK(host_total == 6);
    riffle_code_free(code);
    CHECK(host_total == 7);
    riffle_on_symbol(context, NULL, NULL);
}

static int32_t host_note(int32_t digit) { return host_total = 10 * host_total + digit; }

static void *resolve_note(void *user, const char *name) { return strcmp(name, "note") == 0 ? (void *)host_note : user; }

static void test_what_a_linker_provides(riffle_context *context) {
    static const char text[] =
        "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 200, ptr @two, ptr null}]\n"
        "@late = constant ptr @three, section \".init_array\"\n"
        "@early = global ptr @one, section \".init_array.101\"\n"
        "@last = constant ptr @five, section \".fini_array\"\n"
        "@a = constant i32 7, section \"set\"\n@none = global {} zeroinitializer, section \"set\", align 1\n"
        "@b = global i32 8, section \"set\"\n"
        "@__start_set = external hidden global i32\n@__stop_set = extern_weak global i32\n"
        "@bounds = constant [2 x ptr] [ptr @__start_set, ptr @__stop_set]\n"
        "@__dso_handle = external hidden global i8\n"
        "declare i32 @__cxa_atexit(ptr, ptr, ptr)\ndeclare i32 @note(i32 signext)\n"
        "define void @one() { call i32 @note(i32 1)\n ret void }\n"
        "define void @two() { call i32 @note(i32 2)\n"
        "  call void @llvm.clear_cache(ptr @a, ptr @b)\n ret void }\n"
        "define void @three() { call i32 @note(i32 3)\n"
        "  call i32 @__cxa_atexit(ptr @four, ptr null, ptr @__dso_handle)\n ret void }\n"
        "define void @four(ptr %unused) { call i32 @note(i32 4)\n ret void }\n"
        "define void @five() { call i32 @note(i32 5)\n ret void }\n";
    riffle_on_symbol(context, resolve_note, NULL);
    host_total = 0;
    riffle_code *first = load_text(context, text), *second = load_text(context, text);
    CHECK(host_total == 123123);
    const int32_t *const *bounds = (const int32_t *const *)riffle_code_variable(first, "bounds");
    CHECK(bounds[1] - bounds[0] == 2 && bounds[0][0] == 7 && bounds[0][1] == 8);
    host_total = 0;
    riffle_code_free(first);
    CHECK(host_total == 45);
    riffle_code_free(second);
    CHECK(host_total == 4545);
    riffle_on_symbol(context, NULL, NULL);
}

static void test_compiler_helpers(riffle_context *context) {
    riffle_code *code = load_text(context, "define i64 @wide(i64 %x, i64 %y) {\n"
                                           "  %a = zext i64 %x to i128\n  %b = zext i64 %y to i128\n"
                                           "  %high = shl i128 %a, 64\n  %quotient = udiv i128 %high, %b\n"
                                           "  %low = trunc i128 %quotient to i64\n  ret i64 %low\n}\n"
                                           "define double @mixed(i64 %x, i64 %y, double %z) {\n"
                                           "  %q = sdiv i64 %x, %y\n  %r = urem i64 %q, %y\n"
                                           "  %f = uitofp i64 %r to double\n  %m = frem double %f, %z\n"
                                           "  ret double %m\n}\n");
    CHECK(((uint64_t (*)(uint64_t, uint64_t))riffle_code_function(code, "wide"))(1, 3) == UINT64_MAX / 3);
    volatile double divisor = 2.5;
    double (*mixed)(int64_t, int64_t, double) =
        (double (*)(int64_t, int64_t, double))riffle_code_function(code, "mixed");
    CHECK(mixed(INT64_C(123456789012345), 1000, divisor) == fmod(12, divisor));
    riffle_code_free(code);
}

#if LDBL_MANT_DIG == 64
#define LONG_DOUBLE "x86_fp80"
#elif LDBL_MANT_DIG == 106
#define LONG_DOUBLE "ppc_fp128"
#elif LDBL_MANT_DIG == 113
#define LONG_DOUBLE "fp128"
#else
#define LONG_DOUBLE "double"
#endif

static void test_long_double(riffle_context *context) {
    riffle_code *code = load_text(context, "define " LONG_DOUBLE " @f(" LONG_DOUBLE " %x, i64 %n) {\n"
                                           "  %y = uitofp i64 %n to " LONG_DOUBLE "\n"
                                           "  %q = fdiv " LONG_DOUBLE " %x, %y\n"
                                           "  %p = call " LONG_DOUBLE " @llvm.powi(" LONG_DOUBLE " %q, i32 1)\n"
                                           "  ret " LONG_DOUBLE " %p\n}\n");
    volatile long double one = 1;
    CHECK(((long double (*)(long double, uint64_t))riffle_code_function(code, "f"))(one, 3) == one / 3);
    riffle_code_free(code);
}

static const char counter_text[] =
    "@count = global i32 40\n"
    "@zeros = common global [100000 x i32] zeroinitializer\n"
    "@hidden = internal global i32 0\n"
    "@also = alias i32 (i32), ptr @step\n"
    "define internal i32 @add(i32 %x) noinline {\n"
    "  %old = load i32, ptr @count\n  %new = add i32 %old, %x\n"
    "  store i32 %new, ptr @count\n  ret i32 %new\n}\n"
    "define signext i32 @step(i32 signext %x) {\n"
    "  switch i32 %x, label %other [i32 0, label %a i32 1, label %b i32 2, label %c\n"
    "                               i32 3, label %d i32 4, label %a i32 5, label %c]\n"
    "a:\n  %one = call i32 @add(i32 1)\n  ret i32 %one\n"
    "b:\n  %ten = call i32 @add(i32 10)\n  ret i32 %ten\n"
    "c:\n  store i32 0, ptr @count\n  ret i32 0\n"
    "d:\n  %zero = load i32, ptr getelementptr (i32, ptr @zeros, i32 99999)\n  ret i32 %zero\n"
    "other:\n  ret i32 -1\n}\n";

static void test_each_load_has_its_own_variables(riffle_context *context) {
    riffle_module *module = riffle_module_parse(context, counter_text, strlen(counter_text));
    CHECK_IN(context, module);
    riffle_code *first = riffle_module_load(module), *second = riffle_module_load(module);
    CHECK_IN(context, first && second);
    riffle_module_free(module);
    CHECK(call_int(first, "step", 0) == 41 && call_int(first, "also", 1) == 51 && call_int(first, "step", 9) == -1);
    CHECK(call_int(second, "step", 4) == 41 && call_int(second, "step", 3) == 0);
    CHECK(*(int32_t *)riffle_code_variable(first, "count") == 51);
    CHECK(!riffle_code_function(first, "add") && !riffle_code_variable(first, "hidden"));
    CHECK(!riffle_code_function(first, "count") && !riffle_code_variable(first, "step"));
    riffle_code_free(first);
    riffle_code_free(second);
}

static void test_pages_and_perf_map(riffle_context *context) {
    riffle_set_perf_map(context, true);
    riffle_code *code = load_text(context, counter_text);
    riffle_set_perf_map(context, false);

    char path[64], line[512];
    (void)snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    FILE *file = fopen(path, "r");
    CHECK(file && unlink(path) == 0);
    unsigned long address = 0;
    while (fgets(line, sizeof line, file))
        if (strstr(line, " step\n")) address = strtoul(line, NULL, 16);
    CHECK(fclose(file) == 0 && address);

    int mappings = 0;
    file = fopen("/proc/self/maps", "r");
    CHECK(file);
    while (fgets(line, sizeof line, file)) {
        char *at = NULL;
        const unsigned long start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);
        if (address < start || address >= end) continue;
        CHECK(strncmp(at, " r-x", 4) == 0);
        mappings++;
    }
    CHECK(fclose(file) == 0 && mappings == 1);
    riffle_code_free(code);
}

static void test_errors(riffle_context *context) {
    CHECK(!try_load_text(context, "; first\r\ndefine i32 @f() {\r\n  ret i32 %x\r\n}"));
    const riffle_diagnostic *error = riffle_last_error(context);
    CHECK(error->kind == RIFFLE_INVALID && error->line == 3 && error->column == 11);
    CHECK(strcmp(error->source_line, "  ret i32 %x") == 0);

    CHECK(!try_load_text(context, "\ndeclare void @nowhere()\ndefine void @f() { call void @nowhere()\n ret void }"));
    CHECK_ERROR(context, RIFFLE_INVALID, "undefined symbol 'nowhere'");
    CHECK(error->line == 2);
    CHECK(!try_load_text(context, "@x = global [3000000000 x i8] zeroinitializer"));
    CHECK_ERROR(context, RIFFLE_LIMIT, "");
    CHECK(!try_load_text(context, sizeof(void *) == 8 ? "target triple = \"armv7-linux-gnueabihf\""
                                                      : "target triple = \"aarch64-linux-gnu\""));
    CHECK_ERROR(context, RIFFLE_UNSUPPORTED, "not for this machine");
    CHECK(!riffle_code_function(riffle_module_load(NULL), "f") && !riffle_code_variable(NULL, "x"));
    CHECK(!riffle_module_emit(NULL, RIFFLE_OBJECT, NULL) && !riffle_module_interpret(NULL, "f", NULL, 0));
    CHECK_ERROR(context, RIFFLE_UNSUPPORTED, "not for this machine");
    riffle_code_free(load_text(context, ""));

    static const char text[] = "define void @f(ptr %p) { ret void }";
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    CHECK(!riffle_module_interpret(module, "f", NULL, 4));
    CHECK_ERROR(context, RIFFLE_INVALID, "the buffer is a null pointer");
    riffle_module_free(module);
}

static void test_text_read_in_place(riffle_context *context) {
    char text[64 + RIFFLE_TEXT_PADDING] = "define signext i32 @f() { ret i32 42 }";
    const size_t size = strlen(text);
    riffle_module *module = riffle_module_parse_in_place(context, text, size);
    CHECK_IN(context, module);
    riffle_code *code = riffle_module_load(module);
    CHECK_IN(context, code && ((int (*)(void))riffle_code_function(code, "f"))() == 42);
    riffle_code_free(code);
    riffle_module_free(module);

    text[size + RIFFLE_TEXT_PADDING - 1] = 'x';
    CHECK(!riffle_module_parse_in_place(context, text, size));
    CHECK_ERROR(context, RIFFLE_INVALID, "RIFFLE_TEXT_PADDING");
}

static void test_output_in_memory(riffle_context *context) {
    CHECK(riffle_set_triple(context, "powerpc64-linux-gnu"));
    riffle_module *module = riffle_module_parse(context, counter_text, strlen(counter_text));
    CHECK_IN(context, module && riffle_set_triple(context, NULL));
    size_t size = 0, size_again = 0;
    const char *bytes = riffle_module_emit(module, RIFFLE_OBJECT, &size);
    CHECK_IN(context, bytes && memcmp(bytes, "\177ELF\2\2", 6) == 0);
    char *kept = malloc(size);
    CHECK(kept);
    memcpy(kept, bytes, size);
    bytes = riffle_module_emit(module, RIFFLE_ASSEMBLY, &size_again);
    CHECK_IN(context, bytes && strlen(bytes) == size_again && strstr(bytes, ".opd"));
    bytes = riffle_module_emit(module, RIFFLE_OBJECT, &size_again);
    CHECK(size == size_again && memcmp(bytes, kept, size) == 0);
    free(kept);
    riffle_module_free(module);
}

int main(void) {
    riffle_context *context = riffle_context_create();
    CHECK(context && riffle_last_error(context)->kind == RIFFLE_OK);
    riffle_set_verify(context, true);
    test_host_symbols(context);
    test_what_a_linker_provides(context);
    test_compiler_helpers(context);
    test_long_double(context);
    test_each_load_has_its_own_variables(context);
    test_pages_and_perf_map(context);
    test_errors(context);
    test_text_read_in_place(context);
    test_output_in_memory(context);

    char text[512];
    write_kernel(text, 1000);
    riffle_code *code = load_text(context, text);
    riffle_context_free(context);
    CHECK(call_int(code, "f", -3) == 9988);
    riffle_code_free(code);
    return EXIT_SUCCESS;
}
