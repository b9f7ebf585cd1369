// Each worker has its own memory, its own fork of the module, and its own place to fail to. It takes the largest
// function that nobody has taken. Nothing is reported until all have stopped; the caller then takes the outcomes in the
// module's order, so it sees the same bytes, warnings and first error however the work was shared.
#include "api/team.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

// A thread and its cold memory cost about as much as compiling a tenth of this.
enum { NODES_PER_THREAD = 10000, MOST_THREADS = 256 };

typedef struct {
    Position position;
    const char *message;
} Warning;

typedef struct {
    CompiledFunction result;
    ARRAY(Warning) warnings;
    bool has_failed;
    ErrorKind error;
    Warning cause;
} Outcome;

typedef struct {
    Team *team;
    pthread_t thread;
    Errors errors;
    Arena pages, scratch, legal, results;
    ShuffleMemory shuffles;
    Workspace workspace;
    Outcome *outcome;                 // of the function that it is compiling
    char failure[ERROR_MESSAGE_SIZE]; // the earliest of its functions'
} Worker;

struct Team {
    const Module *module;
    const Target *const *targets;
    uint64_t *queue; // sorted keys: the complement of a function's size, and its index
    Outcome *outcomes;
    Worker *workers;
    uint32_t size;
    atomic_uint next;
    atomic_uint first_failure; // the index of a function; later ones need not be compiled
};

static const Function *function_at(const Module *module, uint32_t index) {
    return symbol_at(module, module->definitions.items[index])->function;
}

uint32_t team_size(const riffle_module *owner) {
    const Module *module = owner->ir;
    const Observers *observers = &owner->context->observers;
    uint64_t size = owner->settings.threads;
    if (size == 1 || observers->on_stage || observers->on_time) return 1;
    if (size == 0) {
        for (uint32_t i = 0; i < module->definitions.count; i++) size += function_at(module, i)->nodes.count;
        size /= NODES_PER_THREAD;
        const long cores = size > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
        if (cores > 0 && size > (uint64_t)cores) size = (uint64_t)cores;
    }
    return max_u32(1, min_u32(size < MOST_THREADS ? (uint32_t)size : MOST_THREADS, module->definitions.count));
}

static void keep_warning(void *listener, Position position, const char *message) {
    Worker *worker = listener;
    const Warning warning = {position, arena_copy(&worker->results, message, strlen(message))};
    ARRAY_PUSH(&worker->results, worker->outcome->warnings, warning);
}

// A worker takes no function that follows one that has failed, so this is the earliest failure that it has seen.
static void keep_failure(Worker *worker, uint32_t index) {
    memcpy(worker->failure, worker->errors.message, sizeof worker->failure);
    worker->outcome->has_failed = true;
    worker->outcome->error = worker->errors.kind;
    worker->outcome->cause = (Warning){worker->errors.position, worker->failure};
    atomic_uint *first = &worker->team->first_failure;
    for (unsigned known = *first; index < known && !atomic_compare_exchange_weak(first, &known, index);) continue;
}

static void try_function(Worker *worker, uint32_t index) {
    const Team *team = worker->team;
    worker->outcome = &team->outcomes[index];
    if (setjmp(worker->errors.escape)) {
        keep_failure(worker, index);
        return;
    }
    if (!worker->workspace.module) worker->workspace.module = module_fork(team->module, &worker->results);
    worker->outcome->result =
        compile_function(&worker->workspace, function_at(team->module, index), team->targets[index]);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Team *team = worker->team;
    for (uint32_t turn; (turn = team->next++) < team->module->definitions.count;) {
        const uint32_t index = (uint32_t)team->queue[turn];
        const bool is_callers = function_at(team->module, index)->flags & FUNCTION_HAS_ASSEMBLY;
        if (index < team->first_failure && !is_callers) try_function(worker, index);
    }
    return NULL;
}

static void prepare_worker(Worker *worker, Team *team, bool is_large, bool lists) {
    worker->team = team;
    worker->errors.on_warning = keep_warning;
    worker->errors.listener = worker;
    worker->pages = (Arena){.errors = &worker->errors, .uses_huge_pages = true};
    worker->scratch = worker->legal = worker->results =
        (Arena){.errors = &worker->errors, .parent = is_large ? &worker->pages : NULL};
    shuffle_memory_init(&worker->shuffles, &worker->errors);
    worker->workspace =
        (Workspace){NULL, NULL, &worker->shuffles, &worker->scratch, &worker->legal, &worker->results, lists, NULL};
}

// The caller is the first worker. If the system gives fewer threads than were asked for, those do all the work.
// They take no signals, which are meant for the host program's own threads.
static void start_and_join(Team *team) {
    sigset_t all, callers;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &callers);
    uint32_t started = 1;
    while (started < team->size && !pthread_create(&team->workers[started].thread, NULL, work, &team->workers[started]))
        started++;
    (void)pthread_sigmask(SIG_SETMASK, &callers, NULL);
    (void)work(&team->workers[0]);
    while (--started) (void)pthread_join(team->workers[started].thread, NULL);
}

void run_team(riffle_module *owner, uint32_t size, const Target *const *targets, bool lists) {
    const Module *module = owner->ir;
    const uint32_t count = module->definitions.count;
    Arena *arena = &owner->team_memory;
    Team *team = ARENA_ZEROED(arena, Team, 1);
    team->module = module;
    team->targets = targets;
    team->queue = ARENA_NEW(arena, uint64_t, count);
    team->outcomes = ARENA_ZEROED(arena, Outcome, count);
    team->workers = ARENA_ZEROED(arena, Worker, size);
    team->size = size;
    team->first_failure = count;
    for (uint32_t i = 0; i < count; i++) team->queue[i] = (uint64_t)~function_at(module, i)->nodes.count << 32 | i;
    sort_keys(team->queue, count);
    for (uint32_t i = 0; i < size; i++) prepare_worker(&team->workers[i], team, owner->arena.parent, lists);
    owner->team = team;
    start_and_join(team);
}

const CompiledFunction *team_result(const riffle_module *owner, uint32_t index) {
    const Outcome *outcome = &owner->team->outcomes[index];
    Errors *errors = &owner->context->errors;
    for (uint32_t i = 0; i < outcome->warnings.count; i++)
        warn(errors, outcome->warnings.items[i].position, "%s", outcome->warnings.items[i].message);
    if (outcome->has_failed) fail(errors, outcome->error, outcome->cause.position, "%s", outcome->cause.message);
    return &outcome->result;
}

void dismiss_team(riffle_module *owner) {
    for (uint32_t i = 0; owner->team && i < owner->team->size; i++) {
        Worker *worker = &owner->team->workers[i];
        shuffle_memory_free(&worker->shuffles);
        arena_free(&worker->scratch);
        arena_free(&worker->legal);
        arena_free(&worker->results);
        arena_free(&worker->pages);
    }
    owner->team = NULL;
    arena_free(&owner->team_memory);
}
