// Finds what JIT code calls in this process. The compiler's helpers are in a static library, whose names the dynamic
// linker does not know, so this file links in those that riffle's code may call.
#include "output/jit/thread_locals.h"
#include "output/loader.h"

#include <dlfcn.h>

// clang-format off
#if defined(__SIZEOF_INT128__)
#define COMPILER_HELPERS(HELPER)                                                                                       \
    HELPER(__divti3) HELPER(__udivti3) HELPER(__modti3) HELPER(__umodti3) HELPER(__multi3)                             \
    HELPER(__floattisf) HELPER(__floattidf) HELPER(__floatuntisf) HELPER(__floatuntidf)                                \
    HELPER(__fixsfti) HELPER(__fixdfti) HELPER(__fixunssfti) HELPER(__fixunsdfti)
#elif defined(__ARM_EABI__)
#define COMPILER_HELPERS(HELPER)                                                                                       \
    HELPER(__aeabi_idiv) HELPER(__aeabi_uidiv) HELPER(__aeabi_idivmod) HELPER(__aeabi_uidivmod)                        \
    HELPER(__aeabi_ldivmod) HELPER(__aeabi_uldivmod)                                                                   \
    HELPER(__aeabi_l2f) HELPER(__aeabi_l2d) HELPER(__aeabi_ul2f) HELPER(__aeabi_ul2d)                                  \
    HELPER(__aeabi_f2lz) HELPER(__aeabi_d2lz) HELPER(__aeabi_f2ulz) HELPER(__aeabi_d2ulz)                              \
    HELPER(__divsi3) HELPER(__udivsi3) HELPER(__modsi3) HELPER(__umodsi3)                                              \
    HELPER(__divdi3) HELPER(__udivdi3) HELPER(__moddi3) HELPER(__umoddi3)
#else
#define COMPILER_HELPERS(HELPER)
#endif

#define QUAD_HELPERS(HELPER, tf, tc)                                                                                   \
    HELPER(__add##tf##3) HELPER(__sub##tf##3) HELPER(__mul##tf##3) HELPER(__div##tf##3)                                \
    HELPER(__eq##tf##2) HELPER(__gt##tf##2) HELPER(__ge##tf##2) HELPER(__lt##tf##2) HELPER(__le##tf##2)                \
    HELPER(__unord##tf##2) HELPER(__extendsf##tf##2) HELPER(__extenddf##tf##2)                                         \
    HELPER(__trunc##tf##sf2) HELPER(__trunc##tf##df2) HELPER(__fix##tf##si) HELPER(__fixuns##tf##si)                   \
    WORD_HELPERS(HELPER, tf) LONG_HELPERS(HELPER, tf, tc)
#define WORD_HELPERS(HELPER, mode)                                                                                     \
    HELPER(__fix##mode##di) HELPER(__fixuns##mode##di) HELPER(__floatdi##mode) HELPER(__floatundi##mode)
#define LONG_HELPERS(HELPER, mode, complex)                                                                            \
    HELPER(__fix##mode##ti) HELPER(__fixuns##mode##ti) HELPER(__floatti##mode) HELPER(__floatunti##mode)               \
    HELPER(__powi##mode##2) HELPER(__mul##complex##3) HELPER(__div##complex##3)

#if defined(__x86_64__)
#define LONG_FLOAT_HELPERS(HELPER)                                                                                     \
    QUAD_HELPERS(HELPER, tf, tc) LONG_HELPERS(HELPER, xf, xc) HELPER(__extendxftf2) HELPER(__trunctfxf2)
#elif defined(__aarch64__)
#define LONG_FLOAT_HELPERS(HELPER) QUAD_HELPERS(HELPER, tf, tc)
#elif defined(__powerpc64__)
#ifdef __FLOAT128__
#define POWER_QUAD_HELPERS(HELPER) QUAD_HELPERS(HELPER, kf, kc) HELPER(__extendkftf2) HELPER(__trunctfkf2)
#else
#define POWER_QUAD_HELPERS(HELPER)
#endif
#define LONG_FLOAT_HELPERS(HELPER)                                                                                     \
    HELPER(__gcc_qadd) HELPER(__gcc_qsub) HELPER(__gcc_qmul) HELPER(__gcc_qdiv)                                        \
    WORD_HELPERS(HELPER, tf) LONG_HELPERS(HELPER, tf, tc) POWER_QUAD_HELPERS(HELPER)
#else
#define LONG_FLOAT_HELPERS(HELPER)
#endif

// clang's IR calls the complex ones itself. The C library's are here for programs that are linked statically.
#define HELPERS(HELPER)                                                                                                \
    COMPILER_HELPERS(HELPER) LONG_FLOAT_HELPERS(HELPER)                                                                \
    HELPER(__powisf2) HELPER(__powidf2) HELPER(__mulsc3) HELPER(__muldc3) HELPER(__divsc3) HELPER(__divdc3)            \
    HELPER(__clear_cache) HELPER(__cxa_atexit) HELPER(memcpy) HELPER(memmove) HELPER(memset)
// clang-format on

#define DECLARE(name) void helper##name(void) __asm__(#name);
HELPERS(DECLARE)

static const struct {
    const char *name;
    void (*function)(void);
} helpers[] = {
#define ENTRY(name) {#name, helper##name},
    {THREAD_LOCAL_HELPER, (void (*)(void))thread_local_address},
    {"__cxa_thread_atexit", (void (*)(void))add_thread_destructor},
    {"__cxa_thread_atexit_impl", (void (*)(void))add_thread_destructor},
    HELPERS(ENTRY)};

void *find_host_symbol(const char *name) {
    for (uint32_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcmp(name, helpers[i].name) == 0) return (void *)helpers[i].function;
    return dlsym(RTLD_DEFAULT, name);
}
