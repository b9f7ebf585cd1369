// Finds architectures by name, and reads triples. A part of a triple that no table here names is refused,
// unless it stands where the vendor does.
#include "target/registry.h"

#include "base/word_list.h"
#include "machine/encoding.h"

// What the parts after the architecture say.
typedef enum {
    PART_LINUX = 1 << 0, // or another kernel under the GNU C library
    PART_FREEBSD = 1 << 1,
    PART_ELFV2 = 1 << 2, // on big-endian POWER
    PART_HARD_FLOAT = 1 << 3,
    PART_SOFT_FLOAT = 1 << 4,
    PART_NO_ARM_UNWIND_TABLES = 1 << 5,
    PART_RESERVES_X18 = 1 << 6,
    PART_EMULATES_THREAD_LOCALS = 1 << 7,
} PartMeaning;

static const struct {
    const char *names;
    uint32_t meaning; // PartMeaning
} accepted_parts[] = {
    {"linux hurd kfreebsd", PART_LINUX},
    {"unknown none pc elf gnu gnut64 uclibc llvm dragonfly rtems", 0},
    {"gnueabihf gnueabihft64 musleabihf eabihf", PART_HARD_FLOAT},
    {"gnueabi gnueabit64 musleabi eabi androideabi", PART_SOFT_FLOAT},
    {"musl", PART_ELFV2},
    {"freebsd", PART_FREEBSD | PART_ELFV2},
    {"netbsd", PART_NO_ARM_UNWIND_TABLES},
    {"android ohos", PART_RESERVES_X18 | PART_EMULATES_THREAD_LOCALS},
};

// Systems whose object format, calling convention or defences riffle does not have.
static const struct {
    const char *names, *system;
} refused_parts[] = {
    {"darwin macos macosx ios tvos watchos bridgeos xros visionos driverkit apple macho", "Darwin"},
    {"windows win32 mingw32 cygwin msys msvc coff", "Windows"},
    {"uefi", "UEFI"},
    {"aix xcoff", "AIX"},
    {"gnux32 muslx32", "x32"},
    {"gnu_ilp32", "ILP32"},
    {"openbsd", "OpenBSD"},
    {"solaris", "Solaris"},
    {"fuchsia", "Fuchsia"},
    {"ps4 ps5 lv2", "PlayStation"},
};

Platform host_platform(void) {
    const bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    for (const Arch *const *arch = arches; *arch; arch++)
        for (const ArchName *name = (*arch)->names; (*arch)->host_features && name->name; name++)
            if (name->layout.big_endian == big_endian) return (Platform){.arch = *arch, .name = name};
    return (Platform){0};
}

bool platform_is_host(Platform platform) {
    const Platform host = host_platform();
    return host.arch && platform.arch == host.arch && platform.name->layout.big_endian == host.name->layout.big_endian;
}

// `arch` is null if none has this name.
static Platform look_up_platform(const char *chars, size_t length) {
    if (word_list_has("native", chars, length)) return host_platform();
    for (const Arch *const *arch = arches; *arch; arch++)
        for (const ArchName *name = (*arch)->names; name->name; name++)
            if (word_list_has(name->name, chars, length) || word_list_has(name->other_names, chars, length))
                return (Platform){.arch = *arch, .name = name};
    return (Platform){0};
}

static Platform platform_named(const char *chars, size_t length, Errors *errors, Position position) {
    const Platform platform = look_up_platform(chars, length);
    if (platform.arch) return platform;
    if (chosen_arches[0])
        fail(errors, ERROR_UNSUPPORTED, position,
             "unsupported architecture '%.*s'; this riffle was built with RIFFLE_TARGETS, for %s only", (int)length,
             chars, chosen_arches);
    if (word_list_has("native", chars, length))
        fail(errors, ERROR_UNSUPPORTED, position, "this machine is not a target; name a triple");
    fail(errors, ERROR_UNSUPPORTED, position,
         "unsupported architecture '%.*s'; riffle has x86_64, aarch64, armv7, powerpc64le and powerpc64", (int)length,
         chars);
}

// A part may end with a version, as `freebsd14.1` does.
static bool part_is_among(const char *names, const char *part, size_t length) {
    size_t stem = length;
    while (stem && strchr("0123456789.", part[stem - 1])) stem--;
    return word_list_has(names, part, length) || (stem < length && word_list_has(names, part, stem));
}

static bool is_vendor(const char *triple, const char *part, size_t length) {
    return part == strchr(triple, '-') + 1 && part[length] == '-';
}

static uint32_t meaning_of_part(const char *triple, const char *part, Platform platform, Errors *errors,
                                Position position) {
    const size_t length = strcspn(part, "-");
    for (uint32_t i = 0; i < COUNT_OF(accepted_parts); i++)
        if (part_is_among(accepted_parts[i].names, part, length)) return accepted_parts[i].meaning;
    for (uint32_t i = 0; i < COUNT_OF(refused_parts); i++)
        if (part_is_among(refused_parts[i].names, part, length))
            fail(errors, ERROR_UNSUPPORTED, position,
                 "'%s' is a triple for %s, which is not supported; riffle writes ELF, as for %s-linux-gnu", triple,
                 refused_parts[i].system, platform.name->name);
    if (length && !is_vendor(triple, part, length))
        fail(errors, ERROR_UNSUPPORTED, position, "the system or environment '%.*s' of '%s' is not supported",
             (int)length, part, triple);
    return 0;
}

static bool uses_function_descriptors(Platform platform) {
    const Target target = {.arch = platform.arch, .layout = platform.name->layout};
    const Encoding *encoding = platform.arch->encoding;
    return encoding->has_function_descriptors && encoding->has_function_descriptors(&target);
}

static void check_system(const char *triple, Platform platform, uint32_t meaning, Errors *errors, Position position) {
    const Isa isa = platform.arch->isa;
    if (isa == ISA_ARMV7 && (meaning & PART_SOFT_FLOAT || !(meaning & PART_HARD_FLOAT)))
        fail(errors, ERROR_UNSUPPORTED, position,
             "'%s' is a soft-float triple, which is not supported; use armv7-linux-gnueabihf", triple);
    if (isa == ISA_ARMV7 && meaning & PART_NO_ARM_UNWIND_TABLES)
        fail(errors, ERROR_UNSUPPORTED, position,
             "'%s' is a triple for ARM with DWARF's unwind tables, which is not supported", triple);
    if (isa == ISA_AARCH64 && meaning & PART_RESERVES_X18)
        fail(errors, ERROR_UNSUPPORTED, position,
             "'%s' is a triple for a system that reserves x18, which is not supported; use aarch64-linux-gnu", triple);
    if (meaning & PART_ELFV2 && uses_function_descriptors(platform))
        fail(errors, ERROR_UNSUPPORTED, position,
             "'%s' is a triple for big-endian ELFv2, which is not supported; use powerpc64-linux-gnu", triple);
}

// Android has ELF's own thread-locals from level 29 on.
static bool is_recent_android(const char *triple) {
    const char *level = strstr(triple, "-android");
    if (!level) return false;
    level += strlen("-android");
    return strspn(level, "0123456789") == 2 && strncmp(level, "29", 2) >= 0;
}

Platform find_platform(const char *triple, const char *arch, Errors *errors, Position position) {
    if (!triple || !triple[0]) triple = "native";
    const size_t first_length = strcspn(triple, "-");
    Platform platform = arch ? platform_named(arch, strlen(arch), errors, NO_POSITION)
                             : platform_named(triple, first_length, errors, position);
    uint32_t meaning = strcmp(triple, "native") == 0 ? PART_LINUX | PART_HARD_FLOAT : 0;
    // The triple of another architecture has no reason to name ARM's convention.
    if (arch && look_up_platform(triple, first_length).arch != platform.arch) meaning |= PART_HARD_FLOAT;
    for (const char *dash = strchr(triple, '-'); dash; dash = strchr(dash + 1, '-'))
        meaning |= meaning_of_part(triple, dash + 1, platform, errors, position);
    check_system(triple, platform, meaning, errors, position);
    platform.system =
        (System){.has_global_guard = !(meaning & PART_LINUX),
                 .emulates_thread_locals = meaning & PART_EMULATES_THREAD_LOCALS && !is_recent_android(triple),
                 .is_freebsd = meaning & PART_FREEBSD};
    return platform;
}

void check_module_suits_system(const Module *module, Platform platform, Errors *errors) {
    for (SymbolId id = 0; platform.system.emulates_thread_locals && id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->tls && (symbol->is_defined || symbol->is_referenced))
            fail(errors, ERROR_UNSUPPORTED, symbol->position,
                 "the thread-local '@%s' is not supported on a system that emulates thread-locals", symbol->name);
    }
}
