// Throws and catches in the ways that C++ has. It prints what happens, which must be as with LLVM's code.
#include <alloca.h>
#include <exception>
#include <pthread.h>
#include <stdio.h>

#define APART __attribute__((noinline))

struct Note {
    int number;
    ~Note() { printf("~%d ", number); }
};

struct Base {
    virtual ~Base() = default;
    int code = 5;
};
struct Other {
    long other = 6;
};
struct Derived : Other, Base {};
namespace {
struct Hidden {};
} // namespace

APART static int fail(int how) {
    switch (how) {
    case 1: throw 11;
    case 2: throw 2.5;
    case 3: throw Derived();
    case 4: throw "text";
    case 5: throw Hidden();
    case 6: throw 'c';
    default: return how + 100;
    }
}

static int (*volatile fail_indirectly)(int) = fail;

// A template, so that its code and tables are in a comdat.
template <int number> APART int clean_up(int how) {
    Note first{number};
    const int before = fail(0);
    Note second{before};
    try {
        return fail_indirectly(how);
    } catch (char) {
        Note third{3};
        throw;
    }
}

APART static void choose(int how) {
    try {
        printf("%d", clean_up<1>(how));
    } catch (int number) {
        printf("int %d", number);
    } catch (double real) {
        printf("double %g", real);
    } catch (const Base &base) {
        printf("base %d", base.code);
    } catch (const char *text) {
        printf("%s", text);
    } catch (Hidden) {
        printf("hidden");
    } catch (...) {
        printf("other");
    }
    puts("");
}

typedef int Lanes __attribute__((vector_size(16)));
static volatile int seed = 3;

// More values than there are registers to keep them in, of which each call's landing sees others.
APART static void keep_values(int first, int second) {
#define SIX(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5)
#define DEFINE(n)                                                                                                      \
    long a##n = seed + n, b##n = seed * n, c##n = seed << n, d##n = seed ^ n;                                          \
    double x##n = seed * 0.5 + n, y##n = seed * 0.25 - n;                                                              \
    Lanes v##n = {seed, n, seed, 1};
#define STEP(n) a##n += b##n * got, c##n ^= d##n + got, x##n *= y##n, v##n += got;
#define SHOW(n) printf("%ld %ld %ld %ld %g %g %d ", a##n, b##n, c##n, d##n, x##n, y##n, v##n[0] + v##n[1] * v##n[3]);
    SIX(DEFINE)
    for (int round = 0; round < seed; round++) {
        try {
            int got = fail(round == 1 ? first : 0);
            SIX(STEP)
            got = fail(round == 2 ? second : 7);
            SIX(STEP)
        } catch (int got) {
            SIX(STEP)
        } catch (...) {
            break;
        }
    }
    SIX(SHOW)
    puts("");
}

struct Large {
    long words[9];
};

APART static Large large(int how, int, int, int, int, int, int, int, int, Large given) {
    given.words[8] += fail(how);
    return given;
}

APART static bool is_odd(int how) { return fail(how) & 1; }
APART static void fill(char *bytes, int how) { *bytes = (char)fail(how); }

APART static void use_the_stack(int how) {
    alignas(128) char aligned[8] = {1};
    char *bytes = (char *)alloca(seed * 40);
    *bytes = 2;
    try {
        fill(aligned, 0);
        printf("%d ", is_odd(how - 1));
        printf("%ld ", large(how, 1, 2, 3, 4, 5, 6, 7, 8, Large{{9}}).words[8]);
        fill(bytes, 0);
    } catch (...) {
        printf("caught ");
    }
    printf("%d %d %d\n", *aligned, *bytes, (int)((unsigned long)aligned % 128));
}

APART static void allow_numbers(int how) throw(int, double) { clean_up<7>(how); }
APART static void allow_text(int how) throw(const char *, int) { allow_numbers(how); }
APART static void allow_nothing(int how) noexcept { fail(how); }

static void filter(int how) {
    std::set_unexpected([] { throw 99; });
    try {
        allow_text(how);
    } catch (int number) {
        printf("int %d\n", number);
    }
}

static void *leave_thread(void *) {
    Note note{8};
    try {
        pthread_exit(nullptr);
    } catch (int) {
        puts("wrong");
    }
    return nullptr;
}

extern "C" void _exit(int);

int main() {
    for (int how = 0; how <= 6; how++) choose(how);
    for (int first = 0; first <= 2; first++)
        for (int second = 0; second <= 2; second++) keep_values(first, second);
    for (int how = 0; how <= 2; how++) use_the_stack(how);
    for (int how = 1; how <= 4; how++) filter(how);
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_thread, nullptr);
    pthread_join(thread, nullptr);
    std::set_terminate([] {
        puts("terminated");
        fflush(stdout);
        _exit(0);
    });
    try {
        allow_nothing(seed);
    } catch (...) {
    }
    return 1;
}
