// Each variable has an index, and each thread a table of its copies by index. A thread reads its own table without the
// lock: another only ever clears the entries of code that is being freed, which no thread may be running.
#include "output/jit/thread_locals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Destructor {
    struct Destructor *next; // the one that was added before it
    void (*function)(void *);
    void *object;
    const void *handle;
} Destructor;

typedef struct {
    void **items;
    uint32_t count;
} Table;

typedef struct Thread {
    struct Thread *next, **link;
    Table copies;
    Destructor *destructors;
    bool is_watched; // the C library is to run those
} Thread;

static struct {
    pthread_mutex_t lock;
    pthread_key_t key;
    bool has_key;
    Table headers; // null where an index is free
    uint32_t first_free;
    Thread *threads;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

// It runs the function before the destructors of globals and of keys. musl has none.
__attribute__((weak)) int call_at_thread_exit(void (*function)(void *), void *argument,
                                              void *library) __asm__("__cxa_thread_atexit_impl");

static void lock(void) { (void)pthread_mutex_lock(&shared.lock); }
static void unlock(void) { (void)pthread_mutex_unlock(&shared.lock); }

static bool make_room(Table *table, uint32_t index) {
    if (index < table->count) return true;
    const uint32_t count = 2 * index + 8;
    void **items = (void **)realloc((void *)table->items, count * sizeof *items);
    if (!items) return false;
    while (table->count < count) items[table->count++] = NULL;
    table->items = items;
    return true;
}

static void drop_copy(const Thread *thread, uint32_t index) {
    if (index >= thread->copies.count || !thread->copies.items[index]) return;
    if (!((const ThreadLocalHeader *)shared.headers.items[index])->host_name) free(thread->copies.items[index]);
    thread->copies.items[index] = NULL;
}

// Gives false once the thread has none left with this handle, or with any if that is null.
static bool run_one_destructor(Thread *thread, const void *handle) {
    lock();
    Destructor **link = &thread->destructors;
    while (*link && handle && (*link)->handle != handle) link = &(*link)->next;
    Destructor *destructor = *link;
    if (destructor) *link = destructor->next;
    unlock();
    if (!destructor) return false;
    destructor->function(destructor->object);
    free(destructor);
    return true;
}

static void run_all_destructors(void *unused) {
    (void)unused;
    Thread *thread = pthread_getspecific(shared.key);
    if (!thread) return;
    while (run_one_destructor(thread, NULL)) continue;
    thread->is_watched = false;
}

static void end_thread(void *data) {
    Thread *thread = data;
    (void)pthread_setspecific(shared.key, thread);
    run_all_destructors(NULL);
    (void)pthread_setspecific(shared.key, NULL);
    lock();
    for (uint32_t i = 0; i < thread->copies.count; i++) drop_copy(thread, i);
    *thread->link = thread->next;
    if (thread->next) thread->next->link = thread->link;
    unlock();
    free((void *)thread->copies.items);
    free(thread);
}

static void make_key(void) {
    shared.has_key = pthread_key_create(&shared.key, end_thread) == 0;
    (void)pthread_atfork(lock, unlock, unlock);
}

static bool has_key(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_key);
    return shared.has_key;
}

// The library may be unloaded before the threads end.
__attribute__((destructor)) static void delete_key(void) {
    if (shared.has_key && !shared.headers.count) (void)pthread_key_delete(shared.key);
}

static Thread *this_thread(void) {
    if (!has_key()) __builtin_trap();
    Thread *thread = pthread_getspecific(shared.key);
    if (thread) return thread;
    thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(shared.key, thread) != 0) __builtin_trap();
    lock();
    *thread = (Thread){.next = shared.threads, .link = &shared.threads};
    if (thread->next) thread->next->link = &thread->next;
    shared.threads = thread;
    unlock();
    return thread;
}

void add_thread_local(void *value, const char *host_name, Errors *errors) {
    if (!has_key()) fail(errors, ERROR_LIMIT, NO_POSITION, "the process has no key left for thread-local variables");
    ThreadLocalHeader *header = header_of_thread_local(value);
    header->host_name = host_name ? strdup(host_name) : NULL;
    lock();
    while (shared.first_free < shared.headers.count && shared.headers.items[shared.first_free]) shared.first_free++;
    header->index = shared.first_free;
    const bool is_added = (header->host_name || !host_name) && make_room(&shared.headers, header->index);
    if (is_added) shared.headers.items[header->index] = header;
    unlock();
    if (is_added) return;
    free(header->host_name);
    fail(errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
}

bool is_thread_local(const void *address) {
    bool is_found = false;
    lock();
    for (uint32_t i = 0; i < shared.headers.count && !is_found; i++)
        is_found = shared.headers.items[i] && (ThreadLocalHeader *)shared.headers.items[i] + 1 == address;
    unlock();
    return is_found;
}

__attribute__((cold, noinline)) static void *make_copy(const ThreadLocalHeader *header) {
    Thread *thread = this_thread();
    void *copy = NULL;
    if (header->host_name)
        copy = dlsym(RTLD_DEFAULT, header->host_name);
    else if (posix_memalign(&copy, header->alignment, header->size + 1) == 0)
        memcpy(copy, header + 1, header->size);
    else
        __builtin_trap();
    lock();
    if (!make_room(&thread->copies, header->index)) __builtin_trap();
    thread->copies.items[header->index] = copy;
    unlock();
    return copy;
}

void *thread_local_address(void *value) {
    const ThreadLocalHeader *header = header_of_thread_local(value);
    const Thread *thread = pthread_getspecific(shared.key);
    void *copy = thread && header->index < thread->copies.count ? thread->copies.items[header->index] : NULL;
    return copy ? copy : make_copy(header);
}

void remove_thread_locals(const void *owner) {
    lock();
    bool is_any_left = false;
    for (uint32_t i = 0; i < shared.headers.count; i++) {
        const ThreadLocalHeader *header = shared.headers.items[i];
        is_any_left |= header && header->owner != owner;
        if (!header || header->owner != owner) continue;
        for (const Thread *thread = shared.threads; thread; thread = thread->next) drop_copy(thread, i);
        free(header->host_name);
        shared.headers.items[i] = NULL;
        if (i < shared.first_free) shared.first_free = i;
    }
    if (!is_any_left) {
        free((void *)shared.headers.items);
        shared.headers = (Table){0};
    }
    unlock();
}

int add_thread_destructor(void (*destructor)(void *), void *object, const void *handle) {
    Thread *thread = this_thread();
    Destructor *entry = malloc(sizeof *entry);
    if (!entry) __builtin_trap();
    lock();
    *entry = (Destructor){thread->destructors, destructor, object, handle};
    thread->destructors = entry;
    unlock();
    if (!thread->is_watched && call_at_thread_exit)
        thread->is_watched = call_at_thread_exit(run_all_destructors, NULL, &shared) == 0;
    return 0;
}

void finish_thread_destructors(const void *handle) {
    lock();
    const bool has_threads = shared.threads;
    unlock();
    if (!has_threads) return;
    Thread *own = pthread_getspecific(shared.key);
    while (own && run_one_destructor(own, handle)) continue;
    lock();
    for (Thread *thread = shared.threads; thread; thread = thread->next)
        for (Destructor **link = &thread->destructors, *entry; (entry = *link);) {
            if (entry->handle != handle) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            free(entry);
        }
    unlock();
}
