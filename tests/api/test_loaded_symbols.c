// Symbols of loaded code that have no fixed address: thread-local variables and ifuncs.
#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

static int destroyed_total;

static void note_destroyed(const int32_t *value) { destroyed_total += *value; }

static void *resolve(void *user, const char *name) {
    (void)user;
    if (strcmp(name, "note_destroyed") == 0) return (void *)note_destroyed;
    return strcmp(name, "shared_by_all") == 0 ? &destroyed_total : NULL;
}

static const char counters[] = "@total = thread_local global i32 100\n"
                               "@zeros = internal thread_local global [1000 x i32] zeroinitializer, align 256\n"
                               "@second = thread_local alias i32, getelementptr (i32, ptr @zeros, i32 1)\n"
                               "@step = global i32 1\n"
                               "@pointer = thread_local(initialexec) global ptr @step\n"
                               "@__dso_handle = external hidden global i8\n"
                               "declare void @note_destroyed(ptr)\n"
                               "declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)\n"
                               "define internal void @destroy(ptr %unused) {\n"
                               "  call void @note_destroyed(ptr @total)\n"
                               "  ret void\n"
                               "}\n"
                               "define signext i32 @watch(i32 signext %x) {\n"
                               "  %status = call i32 @__cxa_thread_atexit(ptr @destroy, ptr null, ptr @__dso_handle)\n"
                               "  ret i32 %status\n"
                               "}\n"
                               "define signext i32 @add(i32 signext %x) {\n"
                               "  %address = call ptr @llvm.threadlocal.address.p0(ptr @total)\n"
                               "  %old = load i32, ptr %address\n"
                               "  %new = add i32 %old, %x\n"
                               "  store i32 %new, ptr %address\n"
                               "  %step_address = load ptr, ptr @pointer\n"
                               "  %step = load i32, ptr %step_address\n"
                               "  %calls = atomicrmw add ptr @second, i32 %step monotonic\n"
                               "  ret i32 %new\n"
                               "}\n";

static void *count_in_thread(void *code) {
    CHECK(call_int(code, "watch", 0) == 0);
    CHECK(call_int(code, "add", 1) == 101 && call_int(code, "add", 2) == 103);
    CHECK(*(int32_t *)riffle_code_variable(code, "total") == 103);
    const int32_t *calls = riffle_code_variable(code, "second");
    CHECK(*calls == 2 && (uintptr_t)calls % 256 == 4);
    return NULL;
}

static void run_in_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void *free_code(void *code) {
    riffle_code_free(code);
    return NULL;
}

static void test_each_thread_has_its_own(riffle_context *context) {
    riffle_code *code = load_text(context, counters), *other = load_text(context, counters);
    CHECK(call_int(code, "add", 5) == 105 && call_int(other, "add", 7) == 107);
    run_in_thread(count_in_thread, code);
    run_in_thread(count_in_thread, code);
    CHECK(destroyed_total == 2 * 103);
    CHECK(call_int(code, "add", 5) == 110);

    CHECK(call_int(code, "watch", 0) == 0 && call_int(other, "watch", 0) == 0);
    riffle_code_free(code);
    CHECK(destroyed_total == 2 * 103 + 110);
    run_in_thread(free_code, other); // this thread's destructor must not run at exit

    code = load_text(context, counters);
    CHECK(call_int(code, "add", 0) == 100);
    riffle_code_free(code);
}

static void *set_errno(void *code) {
    CHECK(call_int(code, "set", ERANGE) == 0 && errno == ERANGE);
    return NULL;
}

static void test_variables_of_the_process(riffle_context *context) {
    CHECK(!try_load_text(context, "@shared_by_all = external thread_local global i32\n"
                                  "define ptr @f() { ret ptr @shared_by_all }"));
    CHECK_ERROR(context, RIFFLE_UNSUPPORTED, "one address for all threads");
    void *process = dlopen(NULL, RTLD_NOW);
    if (!process || dlsym(process, "errno") != &errno) return; // it is glibc's, and only when that is a shared library
    riffle_code *code = load_text(context, "@errno = external thread_local global i32\n"
                                           "define signext i32 @set(i32 signext %x) {\n"
                                           "  store i32 %x, ptr @errno\n"
                                           "  ret i32 0\n"
                                           "}\n");
    run_in_thread(set_errno, code);
    set_errno(code);
    riffle_code_free(code);
}

static void test_ifuncs(riffle_context *context) {
    riffle_code *code = load_text(context, "@chosen = ifunc i32 (i32), ptr @choose\n"
                                           "@same = alias i32 (i32), ptr @chosen\n"
                                           "@table = constant ptr @same\n"
                                           "@choice = internal global ptr @negate\n"
                                           "define internal ptr @choose() {\n"
                                           "  %choice = load volatile ptr, ptr @choice\n"
                                           "  ret ptr %choice\n"
                                           "}\n"
                                           "define signext i32 @negate(i32 signext %x) {\n"
                                           "  %y = sub i32 0, %x\n"
                                           "  ret i32 %y\n"
                                           "}\n"
                                           "define signext i32 @f(i32 signext %x) {\n"
                                           "  %y = tail call signext i32 @chosen(i32 signext %x)\n"
                                           "  ret i32 %y\n"
                                           "}\n");
    CHECK(call_int(code, "f", 3) == -3 && call_int(code, "chosen", 4) == -4);
    CHECK(*(riffle_function **)riffle_code_variable(code, "table") == riffle_code_function(code, "negate"));
    riffle_code_free(code);
}

int main(void) {
    riffle_context *context = riffle_context_create();
    riffle_on_symbol(context, resolve, NULL);
    test_each_thread_has_its_own(context);
    test_variables_of_the_process(context);
    test_ifuncs(context);
    riffle_context_free(context);
}
