// C++20 coroutines. It is compiled twice: with SIDE=a by the compiler under test, and with SIDE=b by LLVM. Each side
// drives its own coroutines and the other's.
#include <coroutine>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOIN(x, y) x##y
#define NAMED(x, y) JOIN(x, y)

template <class T> struct Generator {
    struct promise_type {
        T value;
        static void *operator new(size_t size) { return memset(aligned_alloc(64, (size + 63) & -64), 0xA5, size); }
        static void operator delete(void *frame, size_t size) {
            for (size_t i = 0; i < size; i++) static_cast<volatile char *>(frame)[i] = 0x5A;
            free(frame);
        }
        Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(T next) { return value = next, std::suspend_always{}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    std::coroutine_handle<promise_type> handle;
};

struct Large {
    long items[9];
};

typedef Generator<long> Numbers;
Numbers a_numbers(int kind, Large large), b_numbers(int kind, Large large);

namespace {

struct Noisy {
    int id;
    ~Noisy() { printf("~%d ", id); }
};

struct Maybe {
    bool suspends;
    bool await_ready() { return false; }
    bool await_suspend(std::coroutine_handle<>) { return suspends; }
    int await_resume() { return suspends ? 7 : 11; }
};

typedef int Lanes __attribute__((vector_size(32)));

__attribute__((noinline)) void bump(long *p) { *p += 3; }

Numbers fibonacci(int count) {
    Noisy outer{1};
    for (long x = 0, y = 1; count--;) {
        Noisy inner{count};
        co_yield x;
        const long next = x + y;
        x = y, y = next;
    }
}

Numbers by_value(Large large) {
    for (int i = 0; i < 9; i += 2) {
        bump(&large.items[i]);
        co_yield large.items[i] + large.items[8 - i];
    }
}

Numbers vectors(int seed) {
    Lanes sum = {1, 2, 3, 4, 5, 6, 7, seed};
    double scale = seed * 0.5;
    for (int i = 0; i < 5; i++) {
        sum += sum * i + co_await Maybe{i % 2 == 0};
        if (i == 3) continue;
        scale *= 1.5;
        co_yield sum[i] + sum[7] + (long)scale;
    }
}

Numbers nested(int depth) {
    if (!depth) co_return;
    co_yield depth;
    for (int round = 0; round < 2; round++) {
        const Numbers inner = nested(depth - 1);
        for (inner.handle.resume(); !inner.handle.done(); inner.handle.resume()) co_yield inner.handle.promise().value;
        inner.handle.destroy();
    }
}

// Each hands over to the next, so a long run of them needs no stack.
struct Task {
    struct promise_type {
        std::coroutine_handle<> waiter = std::coroutine_handle<>::from_address(__builtin_coro_noop());
        long result;
        struct Final {
            bool await_ready() noexcept { return false; }
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
                return own.promise().waiter;
            }
            void await_resume() noexcept {}
        };
        static void *operator new(size_t size) { return malloc(size); }
        static void operator delete(void *frame) { free(frame); }
        Task get_return_object() { return Task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        Final final_suspend() noexcept { return {}; }
        void return_value(long value) { result = value; }
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
    ~Task() { handle.destroy(); }
    bool await_ready() { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
        return handle.promise().waiter = waiter, handle;
    }
    long await_resume() { return handle.promise().result; }
};

Task digit(long n) { co_return n % 10; }

Task total(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += co_await digit(i);
    co_return sum;
}

// It runs at once, frees itself at its end, and what it returns is made before it first suspends.
struct Eager {
    struct promise_type {
        static void *operator new(size_t size) { return malloc(size); }
        static void operator delete(void *frame) { free(frame); }
        struct Proxy {
            long tag;
            operator Eager() { return Eager{tag + 1}; }
        };
        Proxy get_return_object() { return {41}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    long tag;
};

struct AtOnce {
    bool await_ready() { return false; }
    void await_suspend(std::coroutine_handle<> own) { own.resume(); }
    void await_resume() {}
};

Eager eager(long x) {
    bump(&x);
    co_await AtOnce{};
    printf("eager %ld\n", x);
}

__attribute__((noinline)) long checked(long n) {
    if (n % 3 == 0) throw n;
    return n * 5;
}

// The last exception leaves it, after which it counts as done.
Numbers catching() {
    Noisy outer{9};
    for (long i = 1; i < 8; i++) {
        long kept = 0;
        try {
            Noisy inner{(int)i};
            kept = checked(i);
            co_yield kept;
            kept += checked(i + 1);
        } catch (long thrown) {
            kept -= thrown;
        }
        co_yield kept;
    }
    checked(9);
}

void drain_until_thrown() {
    const Numbers numbers = catching();
    try {
        for (;;) numbers.handle.resume(), printf("%ld ", numbers.handle.promise().value);
    } catch (long thrown) {
        printf("caught %ld, done %d\n", thrown, numbers.handle.done());
    }
    numbers.handle.destroy();
}

void drain(Numbers numbers, int most) {
    while (most-- && (numbers.handle.resume(), !numbers.handle.done())) printf("%ld ", numbers.handle.promise().value);
    numbers.handle.destroy();
    puts("");
}

} // namespace

Numbers NAMED(SIDE, _numbers)(int kind, Large large) {
    return kind == 0 ? fibonacci(8) : kind == 1 ? by_value(large) : kind == 2 ? vectors(5) : nested(3);
}

extern "C" void NAMED(SIDE, _run)() {
    for (int kind = 0; kind < 4; kind++) {
        for (int most = 0; most < 100; most = most * 8 + 3) {
            drain(a_numbers(kind, {{1, 2, 3, 4, 5, 6, 7, 8, 9}}), most);
            drain(b_numbers(kind, {{9, 8, 7, 6, 5, 4, 3, 2, 1}}), most);
        }
    }
    drain_until_thrown();
    const Task task = total(HANDOVERS);
    task.handle.resume();
    printf("%ld %d\n", task.handle.promise().result, task.handle.done());
    printf("%ld\n", eager(4).tag);
}

#ifdef HAS_MAIN
extern "C" void b_run();
int main() { a_run(), b_run(); }
#endif
