// Writes the two files in which perf looks for code that a process has made: a map of names, and a dump for
// `perf inject --jit` with the code and its lines.
#include "output/jit/perf.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DUMP_MAGIC = 0x4A695444, DUMP_VERSION = 1, RECORD_CODE = 0, RECORD_LINES = 2, PATH_BYTES = 32 };

typedef struct {
    uint32_t magic, version, size, machine, padding, process;
    uint64_t time, flags;
} DumpHeader;

typedef struct {
    uint32_t kind, size;
    uint64_t time;
} RecordHeader;

// Its name and its bytes follow.
typedef struct {
    RecordHeader header;
    uint32_t process, thread;
    uint64_t mapping, address, size, index;
} CodeRecord;

typedef struct {
    RecordHeader header;
    uint64_t address, count;
} LinesRecord;

// Its file's name follows.
typedef struct {
    uint64_t address;
    uint32_t line, discriminator;
} LineEntry;

static pthread_mutex_t dump_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t dump_owner;
static uint64_t dumped_functions;

static uint64_t now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// perf finds a dump by seeing it mapped as code.
static bool append_to_file(const char *path, const Text *text, bool starts_dump) {
    const int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC | (starts_dump ? O_TRUNC : 0),
                          S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    bool is_done =
        !text->chars.count || write(file, text->chars.items, text->chars.count) == (ssize_t)text->chars.count;
    if (starts_dump)
        is_done &= mmap(NULL, sizeof(DumpHeader), PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) != MAP_FAILED;
    close(file);
    return is_done;
}

static void add_to_map(Object *object, const uint64_t *addresses) {
    const Module *module = object->module;
    Text lines = {object->arena, {0}};
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const Definition *definition = object_definition(object, module->definitions.items[i]);
        const char *name = linker_name(symbol_at(module, module->definitions.items[i]));
        text_format(&lines, "%jx %jx %.*s\n",
                    (uintmax_t)(addresses[definition->code.section] + definition->code.offset),
                    (uintmax_t)definition->size, (int)strcspn(name, "\n"), name);
    }
    char path[PATH_BYTES];
    (void)snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    if (!append_to_file(path, &lines, false)) warn(object->arena->errors, NO_POSITION, "cannot write '%s'", path);
}

static void add_line(Text *dump, const Module *module, uint64_t address, DebugId id) {
    const DebugNode *location = debug_at(module, id), *file = debug_at(module, location->file);
    text_append(dump, (const char *)&(LineEntry){address, location->line, 0}, sizeof(LineEntry));
    if (file->name[0] != '/' && file->detail) text_format(dump, "%s/", file->detail);
    text_append(dump, file->name, strlen(file->name) + 1);
}

// The last entry only marks the end.
static void add_lines(Text *dump, const Module *module, const SourceMap *map, uint64_t address) {
    const uint32_t start = dump->chars.count;
    LinesRecord record = {{RECORD_LINES, 0, now()}, address, map->line_count + 1};
    text_append(dump, (const char *)&record, sizeof record);
    for (uint32_t i = 0; i < map->line_count; i++)
        add_line(dump, module, address + (i ? map->lines[i].offset : 0), map->lines[i].location);
    add_line(dump, module, address + map->size, map->lines[map->line_count - 1].location);
    record.header.size = dump->chars.count - start;
    memcpy(dump->chars.items + start, &record, sizeof record);
}

static void add_code(Text *dump, const Object *object, const SourceMap *map, uint64_t address) {
    const char *name = linker_name(symbol_at(object->module, map->symbol));
    const uint32_t name_bytes = (uint32_t)strlen(name) + 1;
    const CodeRecord record = {{RECORD_CODE, (uint32_t)sizeof record + name_bytes + map->size, now()},
                               (uint32_t)getpid(),
                               (uint32_t)syscall(SYS_gettid),
                               address,
                               address,
                               map->size,
                               __atomic_fetch_add(&dumped_functions, 1, __ATOMIC_RELAXED)};
    text_append(dump, (const char *)&record, sizeof record);
    text_append(dump, name, name_bytes);
    text_append(dump, (const char *)bytes_at(object, map->start), map->size);
}

static void add_to_dump(const Object *object, const uint64_t *addresses) {
    const pid_t process = getpid();
    const DumpHeader header = {DUMP_MAGIC, DUMP_VERSION,      sizeof header, object->linking->elf_machine,
                               0,          (uint32_t)process, now(),         0};
    Text start = {object->arena, {0}}, records = start;
    text_append(&start, (const char *)&header, sizeof header);
    for (uint32_t i = 0; i < object->source_maps.count; i++) {
        const SourceMap *map = &object->source_maps.items[i];
        const uint64_t address = addresses[map->start.section] + map->start.offset;
        add_lines(&records, object->module, map, address);
        add_code(&records, object, map, address);
    }
    char path[PATH_BYTES];
    (void)snprintf(path, sizeof path, "/tmp/jit-%ld.dump", (long)process);
    pthread_mutex_lock(&dump_lock);
    if (dump_owner != process && append_to_file(path, &start, true)) dump_owner = process;
    const bool is_done = dump_owner == process && append_to_file(path, &records, false);
    pthread_mutex_unlock(&dump_lock);
    if (!is_done) warn(object->arena->errors, NO_POSITION, "cannot write '%s'", path);
}

void tell_perf(Object *object, const uint64_t *addresses) {
    add_to_map(object, addresses);
    if (object->source_maps.count) add_to_dump(object, addresses);
}
