// Loads share mappings, keep their contents and protections apart, give their memory back, and survive a fork.
// An argument sets the number of loads.
#include "check.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_LOADS = 1500, SIZES = 5, FEW_MAPPINGS = 150 };

typedef struct {
    int count, executable;
    char access[4]; // at the address that was asked about
} Mappings;

static Mappings read_mappings(const void *address) {
    Mappings mappings = {0};
    FILE *file = fopen("/proc/self/maps", "r");
    CHECK(file);
    for (char line[1024], *at = NULL; fgets(line, sizeof line, file); mappings.count++) {
        const uintptr_t start = strtoul(line, &at, 16), end = strtoul(at + 1, &at, 16);
        mappings.executable += at[3] == 'x';
        if ((uintptr_t)address >= start && (uintptr_t)address < end) memcpy(mappings.access, at + 1, 3);
    }
    CHECK(fclose(file) == 0);
    return mappings;
}

static bool has_access(const riffle_code *code, const char *name, const char *access) {
    return strcmp(read_mappings(riffle_code_variable(code, name)).access, access) == 0;
}

static bool takes_memory(void *address) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char state = 0;
    return mincore((char *)address - (uintptr_t)address % page, page, &state) == 0 && state & 1;
}

// @add(x) adds x to the last of its zeros, and returns the sum plus 42.
static riffle_module *make_module(riffle_context *context, int zeros) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "@zeros = global [%d x i32] zeroinitializer, align 128\n@base = constant i32 42\n"
                   "define signext i32 @add(i32 signext %%x) {\n"
                   "  %%last = getelementptr i32, ptr @zeros, i32 %d\n  %%old = load i32, ptr %%last\n"
                   "  %%new = add i32 %%old, %%x\n  store i32 %%new, ptr %%last\n"
                   "  %%base = load volatile i32, ptr @base\n  %%sum = add i32 %%new, %%base\n  ret i32 %%sum\n}\n",
                   zeros, zeros - 1);
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    CHECK_IN(context, module);
    return module;
}

static riffle_code *load_alone(int zeros, int32_t mark) {
    riffle_context *context = riffle_context_create();
    riffle_module *module = make_module(context, zeros);
    riffle_code *code = riffle_module_load(module);
    CHECK_IN(context, code);
    riffle_module_free(module);
    riffle_context_free(context);
    CHECK(call_int(code, "add", mark) == mark + 42 && (uintptr_t)riffle_code_variable(code, "zeros") % 128 == 0);
    return code;
}

static int zeros_for(int32_t index) { return (const int[SIZES]){1, 33, 7, 300, 1500}[index % SIZES]; }

static void *do_nothing(void *argument) { return argument; }

static void test_many(int32_t count) {
    riffle_code **codes = (riffle_code **)calloc((size_t)count, sizeof *codes);
    CHECK(codes);
    riffle_code_free(load_alone(1, 0));
    const int before = read_mappings(NULL).count;
    for (int32_t i = 0; i < count; i++) codes[i] = load_alone(zeros_for(i), i);
    const Mappings full = read_mappings(NULL);
    CHECK(full.count < before + FEW_MAPPINGS);

    void *freed_code = (void *)riffle_code_function(codes[0], "add");
    for (int32_t i = 0; i < count; i += 2) riffle_code_free(codes[i]);
    CHECK(read_mappings(NULL).count < before + FEW_MAPPINGS);
    if (strcmp(read_mappings(freed_code).access, "r-x") == 0) CHECK(!takes_memory(freed_code));
    for (int32_t i = 0; i < count; i += 2) codes[i] = load_alone(zeros_for(i + 1), i);
    CHECK(read_mappings(NULL).count < before + FEW_MAPPINGS);

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0);
    for (int32_t i = 0; i < count; i++) {
        CHECK(call_int(codes[i], "add", 0) == i + 42);
        riffle_code_free(codes[i]);
    }
    CHECK(read_mappings(NULL).executable < full.executable); // malloc may keep mappings of its own
    free((void *)codes);
}

static void test_fork(void) {
    riffle_code *kept = load_alone(1, 1), *freed = load_alone(1, 2);
    const pid_t child = fork();
    if (child == 0) {
        riffle_code_free(freed);
        CHECK(load_alone(1, 3) && load_alone(1 << 20, 4) && call_int(kept, "add", 10) == 53);
        test_many(USUAL_LOADS);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(call_int(kept, "add", 0) == 43 && call_int(freed, "add", 0) == 44);
    riffle_code_free(kept);
    riffle_code_free(freed);
}

static void test_protections(void) {
    riffle_context *context = riffle_context_create();
    CHECK(!try_load_text(context, "@c = constant ptr @nowhere\n@nowhere = external global i8"));
    riffle_code *code = load_text(context, "@number = constant i32 1\n@address = constant ptr @variable\n"
                                           "@named = constant ptr @variable, section \"table\"\n"
                                           "@zeros = constant [50000000 x i8] zeroinitializer\n"
                                           "@variable = global i32 1, section \"mixed\"\n"
                                           "define void @f() section \"mixed\" { ret void }");
    CHECK(has_access(code, "number", "r--") && has_access(code, "address", "r--") && has_access(code, "named", "r--"));
    CHECK(has_access(code, "zeros", "r--") && has_access(code, "variable", "rw-"));
    CHECK(!takes_memory((char *)riffle_code_variable(code, "zeros") + 25000000));
    riffle_code_free(code);
    riffle_context_free(context);
}

int main(int count, char **arguments) {
    test_protections();
    test_fork();
    test_many(count > 1 ? (int32_t)strtol(arguments[1], NULL, 10) : USUAL_LOADS);
    return EXIT_SUCCESS;
}
