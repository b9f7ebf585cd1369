// Every unwinder finds a function's table by asking the dynamic linker which library holds its address. So this file
// writes a library of a few hundred bytes, with no code and no symbols, whose one large segment is all zeros, and opens
// it. The program header that locates the unwind table points at the end of that segment.
//
// libgcc's __register_frame would not do. ARM has none; it serves only one of the unwinders that a process may hold;
// and before GCC 13 it keeps a list, which every throw and every unloading walks under a lock.
#include "output/jit/reservation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEGMENTS = 5, DYNAMIC_ENTRIES = 6, LONGEST_PATH = 256 };

#ifdef __ARM_EABI__
// A static program's unwinder looks beyond the program's own table only if this function of the C library is linked in.
void find_exception_index(void) __asm__("__gnu_Unwind_Find_exidx");
__attribute__((used)) static void (*const linked_in)(void) = find_exception_index;
#endif

typedef struct {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[SEGMENTS];
    ElfW(Dyn) dynamic[DYNAMIC_ENTRIES];
    ElfW(Sym) no_symbol;
    Elf32_Word hash[4]; // the numbers of buckets and of chains, then one of each
    char no_string[sizeof(size_t)];
} Library;

static ElfW(Phdr) segment(uint32_t type, uint32_t flags, size_t address, size_t size, size_t alignment) {
    const bool is_in_file = address < sizeof(Library);
    return (ElfW(Phdr)){.p_type = type,
                        .p_flags = flags,
                        .p_offset = is_in_file ? address : 0,
                        .p_vaddr = address,
                        .p_filesz = is_in_file ? size : 0,
                        .p_memsz = size,
                        .p_align = alignment};
}

static Library describe_library(const Target *host, size_t page, size_t size, size_t table_size) {
    const Linking *linking = host->arch->encoding->linking;
    const uint32_t table_type = has_exception_index(host) ? PT_ARM_EXIDX : PT_GNU_EH_FRAME;
    return (Library){
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32,
                               host->layout.big_endian ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = linking->elf_machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(Library, segments),
                   .e_flags = linking->elf_flags ? linking->elf_flags(host) : 0,
                   .e_ehsize = sizeof(ElfW(Ehdr)),
                   .e_phentsize = sizeof(ElfW(Phdr)),
                   .e_phnum = SEGMENTS},
        // The large segment claims to be read-only, so that collectors and leak checkers do not search all of it.
        .segments = {segment(PT_LOAD, PF_R | PF_W, 0, sizeof(Library), page), segment(PT_LOAD, PF_R, page, size, page),
                     segment(PT_DYNAMIC, PF_R | PF_W, offsetof(Library, dynamic), DYNAMIC_ENTRIES * sizeof(ElfW(Dyn)),
                             sizeof(size_t)),
                     segment(table_type, PF_R, page + size - table_size, table_size, sizeof(uint32_t)),
                     segment(PT_GNU_STACK, PF_R | PF_W, 0, 0, 0)}, // without it, stacks would become executable
        .dynamic = {{DT_HASH, {offsetof(Library, hash)}},
                    {DT_SYMTAB, {offsetof(Library, no_symbol)}},
                    {DT_SYMENT, {sizeof(ElfW(Sym))}},
                    {DT_STRTAB, {offsetof(Library, no_string)}},
                    {DT_STRSZ, {1}}},
        .hash = {1, 1}};
}

// dlopen takes a path that it has seen before for the same library, and descriptors are reused. So the path spells the
// bits of the file's inode number in steps that lead nowhere.
static void *open_library(const Library *library, int file, const char *folder, const char *name) {
    struct stat status;
    if (write(file, library, sizeof *library) != (ssize_t)sizeof *library || fstat(file, &status) != 0) return NULL;
    char path[LONGEST_PATH], *end = stpcpy(path, folder);
    for (uint64_t bits = status.st_ino; bits; bits >>= 1) end = stpcpy(end, bits & 1 ? "/." : "/");
    (void)stpcpy(stpcpy(end, "/"), name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

// Debuggers open a library's path too, perhaps long after. So it names this process by number, and leads through a
// descriptor of a folder: should both descriptors be reused, it still will not name some pipe.
static void *open_from_memory(const Library *library) {
    char thread[32] = "", folder[64], name[16];
    if (readlink("/proc/thread-self", thread, sizeof thread - 1) < 0) return NULL;
    const int descriptors = open("/proc/thread-self/fd", O_PATH | O_CLOEXEC),
              file = memfd_create("riffle", MFD_CLOEXEC);
    (void)snprintf(folder, sizeof folder, "/proc/%s/fd/%d", thread, descriptors);
    (void)snprintf(name, sizeof name, "%d", file);
    void *handle = descriptors >= 0 && file >= 0 ? open_library(library, file, folder, name) : NULL;
    if (file >= 0) close(file);
    if (descriptors >= 0) close(descriptors);
    return handle;
}

static void *open_from_temporary_file(const Library *library) {
    char path[] = P_tmpdir "/riffle-XXXXXX";
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return NULL;
    void *handle = open_library(library, file, P_tmpdir, path + sizeof P_tmpdir);
    unlink(path);
    close(file);
    return handle;
}

Reservation reserve_addresses(const Target *host, size_t size, size_t table_size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const Library library = describe_library(host, page, size, table_size);
    Reservation reservation = {.size = size, .library = open_from_memory(&library)};
    if (!reservation.library) reservation.library = open_from_temporary_file(&library);
    if (!reservation.library) {
        void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        reservation.start = pages == MAP_FAILED ? NULL : pages;
        return reservation;
    }
    struct link_map *map = NULL;
    if (dlinfo(reservation.library, RTLD_DI_LINKMAP, (void *)&map) == 0) {
        reservation.start = (uint8_t *)map->l_ld - offsetof(Library, dynamic) + page;
        if (mprotect(reservation.start, size, PROT_READ | PROT_WRITE) == 0) return reservation;
    }
    release_addresses(reservation);
    return (Reservation){NULL, 0, NULL};
}

void release_addresses(Reservation reservation) {
    if (reservation.library)
        (void)dlclose(reservation.library);
    else
        (void)munmap(reservation.start, reservation.size);
}
