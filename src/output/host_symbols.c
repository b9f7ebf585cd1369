// Finds what JIT code calls in this process. The compiler's helpers are in a static library, whose names the dynamic
// linker does not know, so this file links in those that riffle's code may call.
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

// clang's IR calls the complex ones itself. The C library's are here for programs that are linked statically.
#define HELPERS(HELPER)                                                                                                \
    COMPILER_HELPERS(HELPER)                                                                                           \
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
    HELPERS(ENTRY)};

void *find_host_symbol(const char *name) {
    for (uint32_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcmp(name, helpers[i].name) == 0) return (void *)helpers[i].function;
    return dlsym(RTLD_DEFAULT, name);
}
