// backtrace and pthread_exit pass through loaded code, while other code comes and goes.
#include "check.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>

enum { FUNCTIONS = 40, MOST_FRAMES = 100, NEIGHBOURS = 16, ROUNDS = 150 };

typedef int32_t Callback(int32_t);
typedef int32_t Chain(Callback *);

// @f0 calls @f1, and so on, and the last calls back. They differ in their frames, sections and attributes.
static riffle_code *load_chain(riffle_context *context, int length) {
    static const char *const attributes[] = {"", "nounwind", "section \"apart\"", "\"frame-pointer\"=\"all\""};
    char text[FUNCTIONS * 320], *end = text;
    for (int i = 0; i < length; i++) {
        end += sprintf(end,
                       "define signext i32 @f%d(ptr %%back) %s {\n"
                       "  %%room = alloca [%d x i32]\n  store volatile i32 1, ptr %%room\n",
                       i, attributes[i % 4], 1 + i * i);
        end += sprintf(
            end, i + 1 < length ? "  %%x = call i32 @f%d(ptr %%back)\n" : "  %%x = call i32 %%back(i32 %d)\n", i + 1);
        end = stpcpy(end, "  %one = load volatile i32, ptr %room\n  %y = mul i32 %x, %one\n  ret i32 %y\n}\n");
    }
    return load_text(context, text);
}

static int32_t call_chain(const riffle_code *code, Callback *callback) {
    return ((Chain *)riffle_code_function(code, "f0"))(callback);
}

// The number of frames outside the chain.
static int32_t count_other_frames(int32_t length) {
    void *frames[MOST_FRAMES];
    return backtrace(frames, MOST_FRAMES) - length;
}

static int32_t leave_thread(int32_t length) {
    static int32_t left_with;
    left_with = length;
    pthread_exit(&left_with);
}

static bool is_cleaned_up;

static void clean_up(void *unused) { is_cleaned_up = !unused; }

static void *enter_and_leave(void *code) {
    pthread_cleanup_push(clean_up, NULL);
    call_chain(code, leave_thread);
    pthread_cleanup_pop(0);
    return NULL;
}

static atomic_bool is_done;

static void *load_and_free(void *unused) {
    riffle_context *context = riffle_context_create();
    riffle_code *codes[NEIGHBOURS] = {0};
    for (int i = 0; i < ROUNDS; i++) {
        riffle_code **code = &codes[i * i % 23 % NEIGHBOURS];
        riffle_code_free(*code);
        *code = load_chain(context, 1 + i * 7 % 20);
    }
    for (int i = 0; i < NEIGHBOURS; i++) riffle_code_free(codes[i]);
    riffle_context_free(context);
    is_done = true;
    return unused;
}

int main(void) {
    riffle_context *context = riffle_context_create();
    riffle_code *below = load_chain(context, FUNCTIONS), *shortest = load_chain(context, 1);
    riffle_code *longest = load_chain(context, FUNCTIONS);
    riffle_code_free(below);
    riffle_context_free(context);

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, load_and_free, NULL) == 0);
    do {
        const int32_t others = call_chain(shortest, count_other_frames);
        CHECK(others > 1 && call_chain(longest, count_other_frames) == others);
    } while (!is_done);
    CHECK(pthread_join(thread, NULL) == 0);

    void *result = NULL;
    CHECK(pthread_create(&thread, NULL, enter_and_leave, longest) == 0 && pthread_join(thread, &result) == 0);
    CHECK(is_cleaned_up && result && *(int32_t *)result == FUNCTIONS);
    riffle_code_free(shortest);
    riffle_code_free(longest);
    return EXIT_SUCCESS;
}
