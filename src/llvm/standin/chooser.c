// Decides who gets a stand-in for libLLVM. `riffle exec` names this library in LD_AUDIT, so the dynamic linker of every
// descendant tells it which file is asking for which library, before it looks at any RPATH. A search path or a preload
// could not tell Mesa from a clang that wants a library of the same name.
//
// It reads what the asker, and every other loaded file, imports from libLLVM, and compares that with the stand-in's
// exports, among which the functions that only stop are weak.
//   - Whoever needs a symbol that the stand-in lacks gets the real LLVM. That is so of every C++ client but Mesa.
//   - Mesa gets the stand-in. It holds drivers for GPUs as well, which import much that llvmpipe never calls.
//   - The program that `riffle exec` became gets it, and stops if it calls a function that is not provided.
//   - Any other process gets it only if all that it imports is provided.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_NUMBER_MASK = 0x7FFF };

// Parts of the names of files that need the real LLVM, though their imports do not show it or cannot be read yet:
// LLVM's sister libraries, and Mesa under the names of the drivers that compile for a GPU with it.
static const char *const real_users[] = {"libclang", "liblld", "libLTO", "libMLIR", "radeonsi", "r600"};

typedef struct {
    const void *items;
    size_t size;
} Table;

// A mapped file. The dynamic linker does not say how many symbols a loaded one has, but its sections do.
typedef struct {
    char *bytes;
    size_t size;
    Table symbols, names, versions, needs, dynamic;
} File;

static bool lies_within(const File *file, size_t offset, size_t size) {
    return offset <= file->size && size <= file->size - offset;
}

static Table table_of(const File *file, const ElfW(Shdr) * section) {
    if (!lies_within(file, section->sh_offset, section->sh_size)) return (Table){NULL, 0};
    return (Table){file->bytes + section->sh_offset, section->sh_size};
}

static void find_tables(File *file) {
    const ElfW(Ehdr) *header = (const void *)file->bytes;
    if (!lies_within(file, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)))) return;
    const ElfW(Shdr) *sections = (const void *)(file->bytes + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++) {
        const Table table = table_of(file, &sections[i]);
        if (sections[i].sh_type == SHT_GNU_versym) file->versions = table;
        if (sections[i].sh_type == SHT_GNU_verneed) file->needs = table;
        if (sections[i].sh_type == SHT_DYNAMIC) file->dynamic = table;
        if (sections[i].sh_type != SHT_DYNSYM || sections[i].sh_link >= header->e_shnum) continue;
        file->symbols = table;
        file->names = table_of(file, &sections[sections[i].sh_link]);
    }
}

// One that cannot be read has empty tables.
static File open_file(const char *path) {
    File file = {0};
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return file;
    if (fstat(descriptor, &status) == 0 && status.st_size >= (off_t)sizeof(ElfW(Ehdr))) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes != MAP_FAILED) file = (File){.bytes = bytes, .size = (size_t)status.st_size};
    }
    close(descriptor);
    if (file.bytes) find_tables(&file);
    return file;
}

static void close_file(const File *file) {
    if (file->bytes) (void)munmap(file->bytes, file->size);
}

static const char *name_at(const File *file, size_t offset) {
    return offset < file->names.size ? (const char *)file->names.items + offset : "";
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_real_user(const char *path) {
    for (size_t i = 0; i < sizeof real_users / sizeof *real_users; i++)
        if (strstr(base_name(path), real_users[i])) return true;
    return false;
}

static bool links_real_user(const File *file) {
    const ElfW(Dyn) *entries = file->dynamic.items;
    for (size_t i = 0; i < file->dynamic.size / sizeof *entries; i++)
        if (entries[i].d_tag == DT_NEEDED && is_real_user(name_at(file, entries[i].d_un.d_val))) return true;
    return false;
}

// The number that the file gives to the library's one symbol version, or 0 if it imports nothing from it.
static unsigned version_number(const File *file, const char *library) {
    const char *needs = file->needs.items;
    for (size_t at = 0; at + sizeof(ElfW(Verneed)) <= file->needs.size;) {
        const ElfW(Verneed) *need = (const void *)(needs + at);
        if (strcmp(name_at(file, need->vn_file), library) == 0 &&
            at + need->vn_aux + sizeof(ElfW(Vernaux)) <= file->needs.size)
            return ((const ElfW(Vernaux) *)(needs + at + need->vn_aux))->vna_other & VERSION_NUMBER_MASK;
        if (!need->vn_next) break;
        at += need->vn_next;
    }
    return 0;
}

static const ElfW(Sym) * find_export(const File *file, const char *name) {
    const ElfW(Sym) *symbols = file->symbols.items;
    for (size_t i = 0; i < file->symbols.size / sizeof *symbols; i++) {
        const char *other = name_at(file, symbols[i].st_name);
        if (*other == *name && symbols[i].st_shndx != SHN_UNDEF && strcmp(other, name) == 0) return &symbols[i];
    }
    return NULL;
}

// What the loaded files want of one libLLVM.
typedef struct {
    const char *library;
    File stand_in;
    bool is_first_process;
    bool imports_any, uses_c_api;
    char obstacle[NAME_MAX]; // why it must be the real one; else empty
} Demand;

static void add_imports(Demand *demand, const File *file, unsigned version) {
    const ElfW(Sym) *symbols = file->symbols.items;
    const ElfW(Versym) *versions = file->versions.items;
    const size_t count = file->symbols.size / sizeof *symbols;
    if (file->versions.size / sizeof *versions < count) return;
    bool is_mesa = false;
    for (size_t i = 0; i < count; i++) {
        if ((versions[i] & VERSION_NUMBER_MASK) != version) continue;
        const char *name = name_at(file, symbols[i].st_name);
        is_mesa |= strcmp(name, "_ZN4llvm13EngineBuilder12selectTargetEv") == 0 ||
                   strcmp(name, "_ZN4llvm21createBarrierNoopPassEv") == 0; // of RADV, which loads before lavapipe
        demand->uses_c_api |= strcmp(name, "LLVMContextCreate") == 0;
    }
    demand->imports_any = true;
    for (size_t i = 0; i < count && !*demand->obstacle; i++) {
        const char *name = name_at(file, symbols[i].st_name);
        if ((versions[i] & VERSION_NUMBER_MASK) != version || (is_mesa && *name != '_')) continue;
        const ElfW(Sym) *found = find_export(&demand->stand_in, name);
        const bool may_stop = is_mesa || (demand->is_first_process && *name != '_');
        if (!found || (ELF32_ST_BIND(found->st_info) == STB_WEAK && !may_stop))
            (void)snprintf(demand->obstacle, sizeof demand->obstacle, "%s", name);
    }
}

static bool needs_versions_of(const struct link_map *map) {
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_VERNEED) return true;
    return false;
}

static void add_demand(Demand *demand, const struct link_map *map) {
    if (!needs_versions_of(map)) return;
    const File file = open_file(*map->l_name ? map->l_name : "/proc/self/exe");
    const unsigned version = version_number(&file, demand->library);
    if (version) add_imports(demand, &file, version);
    if (!*demand->obstacle && ((version && is_real_user(map->l_name)) || links_real_user(&file)))
        (void)snprintf(demand->obstacle, sizeof demand->obstacle, "more than the C API");
    close_file(&file);
}

static bool is_first_process(void) {
    const char *process = getenv("RIFFLE_EXEC_PID");
    return process && strtol(process, NULL, 10) == getpid();
}

static bool may_stand_in(const char *path, const char *library, const struct link_map *asker) {
    Demand demand = {.library = library, .stand_in = open_file(path), .is_first_process = is_first_process()};
    const struct link_map *map = asker;
    while (map->l_prev) map = map->l_prev;
    for (; map; map = map->l_next) add_demand(&demand, map);
    close_file(&demand.stand_in);
    if (demand.stand_in.bytes && !*demand.obstacle) return demand.imports_any || demand.is_first_process;
    if (demand.is_first_process && demand.uses_c_api)
        (void)dprintf(STDERR_FILENO, "riffle: warning: %s needs %s, so it runs on the real LLVM\n",
                      *asker->l_name ? base_name(asker->l_name) : "the program",
                      demand.stand_in.bytes ? demand.obstacle : library);
    return false;
}

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

// The dynamic linker holds its lock, and copies the result. A cookie starts as the address of its file's link_map.
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char path[PATH_MAX];
    const char *library = base_name(name);
    const struct link_map *asker = NULL;
    memcpy((void *)&asker, cookie, sizeof *cookie);
    Dl_info own;
    if (flag != LA_SER_ORIG || strncmp(library, "libLLVM", strlen("libLLVM")) != 0 || !dladdr(path, &own))
        return (char *)name;
    const int folder_length = (int)(base_name(own.dli_fname) - own.dli_fname);
    if (snprintf(path, sizeof path, "%.*s%s", folder_length, own.dli_fname, library) >= (int)sizeof path)
        return (char *)name;
    return strcmp(path, name) != 0 && may_stand_in(path, library, asker) ? path : (char *)name;
}
