// A process may have only about 65,000 mappings, and each change of protection between neighbouring pages begins a new
// one. So loads are packed into regions, each a zone of constants, one of variables, one of code, and the table of its
// functions. A zone has one protection throughout, free pages included: holes cost no mapping, and their memory goes
// back by madvise. A load's code and constants have pages to themselves, which are writable only while they are filled,
// so other code runs on undisturbed. Variables share pages. Each new region is as large as all that is in use.
#include "output/jit/regions.h"

#include "output/jit/reservation.h"
#include "output/jit/zone.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    VARIABLES_ORDER = 6, // a cache line
    SMALLEST_ZONE = 1 << 20,
    LARGEST_SHARED_ZONE = sizeof(void *) == 8 ? 512 << 20 : 64 << 20,
    LARGEST_CODE = 512 << 20, // ARM's table reaches 1 GiB
};

// It lies at the start of its own reservation, and the zones' trees follow.
typedef struct Region {
    struct Region *next;
    Reservation reservation;
    Zone zones[PART_COUNT];
    FunctionTable functions;
    size_t load_count;
    bool keeps_old_bytes; // madvise has failed, as it does on locked memory
} Region;

// The dynamic linker is called without the lock, since a library's constructor may load code while it holds its own.
static struct {
    pthread_mutex_t lock;
    Region *regions; // oldest first
    Region *spare;   // the one that is empty, if any
    size_t used[PART_COUNT];
    uint32_t linker_calls; // that are under way
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const int protections[PART_COUNT] = {
    [PART_VARIABLES] = PROT_READ | PROT_WRITE, [PART_CONSTANTS] = PROT_READ, [PART_CODE] = PROT_READ | PROT_EXEC};

static void lock(void) { (void)pthread_mutex_lock(&shared.lock); }
static void unlock(void) { (void)pthread_mutex_unlock(&shared.lock); }

// A child would inherit a dynamic linker that is halfway through its work.
static void lock_for_fork(void) {
    for (lock(); shared.linker_calls; lock()) {
        unlock();
        (void)sched_yield();
    }
}

static void watch_forks(void) { (void)pthread_atfork(lock_for_fork, unlock, unlock); }

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t whole_pages(size_t size) { return (size_t)align_up(size, page_size()); }

static uint64_t total_size(const size_t sizes[PART_COUNT]) {
    return (uint64_t)sizes[PART_VARIABLES] + sizes[PART_CONSTANTS] + sizes[PART_CODE];
}

// These two, and so their callers, let the lock go for a while.
static Reservation reserve(const Target *host, size_t size, size_t table_size) {
    shared.linker_calls++;
    unlock();
    const Reservation reservation = reserve_addresses(host, size, table_size);
    lock();
    shared.linker_calls--;
    return reservation;
}

static void release(Reservation reservation) {
    shared.linker_calls++;
    unlock();
    release_addresses(reservation);
    lock();
    shared.linker_calls--;
}

// Returns null, with `errno` set, on a failure.
static Region *add_region(const Target *host, const size_t sizes[PART_COUNT]) {
    Region plan = {.functions.is_exception_index = has_exception_index(host)};
    size_t head_size = sizeof plan;
    for (Part part = 0; part < PART_COUNT; part++) {
        plan.zones[part] =
            zone_of_size(sizes[part], part == PART_VARIABLES ? VARIABLES_ORDER : floor_log2(page_size()));
        head_size += zone_tree_size(&plan.zones[part]);
    }
    head_size = whole_pages(head_size);
    const size_t table_size = whole_pages(function_table_size(sizes[PART_CODE]));
    plan.reservation = reserve(host, head_size + (size_t)total_size(sizes) + table_size, table_size);
    errno = ENOMEM;
    if (!plan.reservation.start) return NULL;
    (void)madvise(plan.reservation.start, plan.reservation.size, MADV_NOHUGEPAGE); // holes would take memory

    // Linux joins pieces of a mapping again only if it had been written to before it was first split.
    Region *region = memcpy(plan.reservation.start, &plan, sizeof plan);
    uint8_t *tree = (uint8_t *)(region + 1), *next = plan.reservation.start + head_size;
    for (Part part = 0; part < PART_COUNT; part++) {
        Zone *zone = &region->zones[part];
        zone->tree = tree;
        zone->start = next;
        tree += zone_tree_size(zone);
        next += zone->size;
        if (part == PART_VARIABLES || mprotect(zone->start, zone->size, protections[part]) == 0) continue;
        const int error = errno;
        release(plan.reservation);
        errno = error;
        return NULL;
    }
    region->functions.code = region->zones[PART_CODE].start;
    region->functions.start = next;
    function_table_begin(&region->functions, table_size);
    Region **link = &shared.regions;
    while (*link) link = &(*link)->next;
    *link = region;
    return region;
}

// Short of addresses, it tries smaller regions, down to one for this load alone.
static Region *add_roomy_region(const Target *host, const size_t needed[PART_COUNT]) {
    for (uint32_t limit = LARGEST_SHARED_ZONE;; limit /= 8) {
        size_t sizes[PART_COUNT];
        for (Part part = 0; part < PART_COUNT; part++) {
            const size_t used = shared.used[part];
            const uint32_t wanted = used < limit ? next_power_of_two((uint32_t)used) : limit;
            sizes[part] = whole_pages(max_u32((uint32_t)needed[part], min_u32(max_u32(wanted, SMALLEST_ZONE), limit)));
        }
        errno = ENOMEM;
        Region *region = total_size(sizes) <= INT32_MAX ? add_region(host, sizes) : NULL;
        if (region || errno != ENOMEM || limit <= page_size()) return region;
    }
}

static void remove_region(Region *region) {
    Region **link = &shared.regions;
    while (*link != region) link = &(*link)->next;
    *link = region->next;
    release(region->reservation);
}

static size_t block_size(const Zone *zone, size_t size) { return (size_t)1 << zone_order(zone, size); }

static bool take_blocks(Region *region, Allotment *allotment) {
    size_t offsets[PART_COUNT] = {0};
    for (Part part = 0; part < PART_COUNT; part++)
        if (allotment->sizes[part] && !zone_find(&region->zones[part], allotment->sizes[part], &offsets[part]))
            return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        Zone *zone = &region->zones[part];
        allotment->starts[part] = zone->start + offsets[part];
        if (!allotment->sizes[part]) continue;
        zone_take(zone, offsets[part], allotment->sizes[part]);
        shared.used[part] += block_size(zone, allotment->sizes[part]);
    }
    function_table_extend(&region->functions, offsets[PART_CODE] + allotment->sizes[PART_CODE]);
    region->load_count++;
    if (region == shared.spare) shared.spare = NULL;
    allotment->region = region;
    return true;
}

static _Noreturn void fail_for_memory(Errors *errors, int error) {
    if (error == ENOMEM) fail(errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    fail(errors, ERROR_UNSUPPORTED, NO_POSITION, "the system refuses to make memory executable");
}

static void protect(const Allotment *allotment, Part part, int protection, Errors *errors) {
    if (allotment->sizes[part] && mprotect(allotment->starts[part], allotment->sizes[part], protection) != 0)
        fail_for_memory(errors, errno);
}

static void set_sizes(Allotment *allotment, const uint64_t sizes[PART_COUNT], uint32_t function_count, Errors *errors) {
    const uint64_t for_functions = (uint64_t)function_count * CODE_BYTES_PER_FUNCTION;
    const uint64_t for_code = sizes[PART_CODE] + sizeof(uint32_t); // no function may hold the last word
    const uint64_t code = for_code > for_functions ? for_code : for_functions;
    if (code > LARGEST_CODE)
        fail(errors, ERROR_LIMIT, NO_POSITION, "the JIT cannot load over %d MiB of code, or %d functions, at once",
             LARGEST_CODE >> 20, LARGEST_CODE / CODE_BYTES_PER_FUNCTION);
    if (sizes[PART_VARIABLES] + sizes[PART_CONSTANTS] + code + PART_COUNT * page_size() > INT32_MAX)
        fail(errors, ERROR_LIMIT, NO_POSITION, "the JIT cannot load a module of over 2 GiB");
    const size_t variables = (size_t)sizes[PART_VARIABLES];
    allotment->sizes[PART_VARIABLES] = variables < page_size() ? variables : whole_pages(variables);
    allotment->sizes[PART_CONSTANTS] = whole_pages((size_t)sizes[PART_CONSTANTS]);
    allotment->sizes[PART_CODE] = whole_pages((size_t)code);
}

void allot_memory(Allotment *allotment, const Target *host, const uint64_t sizes[PART_COUNT], uint32_t function_count,
                  Errors *errors) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, watch_forks);
    set_sizes(allotment, sizes, function_count, errors);
    lock();
    Region *region = shared.regions;
    while (region && !take_blocks(region, allotment)) region = region->next;
    if (!region) {
        region = add_roomy_region(host, allotment->sizes);
        if (region) (void)take_blocks(region, allotment);
    }
    const int error = errno;
    const bool keeps_old_bytes = region && region->keeps_old_bytes;
    unlock();
    if (!region) fail_for_memory(errors, error);
    if (!region->reservation.library)
        warn(errors, NO_POSITION, "the system lets riffle open no library, so nothing can unwind through loaded code");
    for (Part part = 0; part < PART_COUNT; part++) {
        if (part != PART_VARIABLES) protect(allotment, part, PROT_READ | PROT_WRITE, errors);
        if (keeps_old_bytes || allotment->sizes[part] < page_size())
            memset(allotment->starts[part], 0, allotment->sizes[part]);
    }
}

static size_t offset_of(const Allotment *allotment, Part part) {
    return (size_t)(allotment->starts[part] - allotment->region->zones[part].start);
}

void seal_memory(Allotment *allotment, const UnwoundFunction *functions, uint32_t count, Errors *errors) {
    protect(allotment, PART_CONSTANTS, protections[PART_CONSTANTS], errors);
    protect(allotment, PART_CODE, protections[PART_CODE], errors);
    allotment->is_sealed = true;
    function_table_set(&allotment->region->functions, offset_of(allotment, PART_CODE), allotment->sizes[PART_CODE],
                       functions, count);
}

static void give_back(const Allotment *allotment, Part part) {
    Region *region = allotment->region;
    Zone *zone = &region->zones[part];
    const size_t offset = offset_of(allotment, part), size = allotment->sizes[part], page = page_size();
    shared.used[part] -= block_size(zone, size);
    if ((size_t)1 << zone_give_back(zone, offset, size) < page) return;
    uint8_t *pages = zone->start + offset / page * page;
    if (madvise(pages, size, MADV_DONTNEED) != 0) region->keeps_old_bytes = true;
    if (!allotment->is_sealed) (void)mprotect(pages, size, protections[part]);
}

// One empty region stays, so that loading and freeing in turn does not make one each time; but not one that has come to
// hold much memory of its own, or many addresses.
static bool is_worth_keeping(const Region *region) {
    for (Part part = 0; part < PART_COUNT; part++)
        if (region->zones[part].size > LARGEST_SHARED_ZONE) return false;
    return region->reservation.library && region->functions.ready_bytes <= SMALLEST_ZONE;
}

void release_memory(const Allotment *allotment) {
    Region *region = allotment->region;
    if (!region) return;
    function_table_clear(&region->functions, offset_of(allotment, PART_CODE), allotment->sizes[PART_CODE]);
    lock();
    for (Part part = 0; part < PART_COUNT; part++)
        if (allotment->sizes[part]) give_back(allotment, part);
    Region *unwanted = --region->load_count ? NULL : region;
    if (unwanted && is_worth_keeping(region)) {
        unwanted = shared.spare;
        shared.spare = region;
    }
    if (unwanted) remove_region(unwanted);
    unlock();
}

// For when riffle is itself a library that is closed.
__attribute__((destructor)) static void remove_spare_region(void) {
    if (pthread_mutex_trylock(&shared.lock) != 0) return; // a signal handler may be ending the process
    Region *spare = shared.spare;
    shared.spare = NULL;
    if (spare) remove_region(spare);
    unlock();
}
