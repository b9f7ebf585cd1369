// The list of passes, and the loop that runs, prints, checks and times them.
#include "api/passes.h"

#include "api/requested_diagnostics.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "legalize/legalize.h"
#include "machine/model.h"
#include "machine/passes.h"
#include "machine/print.h"
#include "simplify/sharing.h"
#include "simplify/simplify.h"
#include "simplify/slots.h"

#include <time.h>

// One function on its way.
typedef struct {
    const Workspace *workspace;
    const Target *target;
    const Cfg *read_cfg; // which outlasts the scratch arena
    Function *fn;
    MachineFunction *mf;
    uint32_t own_slots, own_blocks; // how many it had before allocation
    CompiledFunction result;
} Work;

static void promote(Work *w) { w->fn = promote_slots(w->fn, w->target, w->workspace->scratch); }
static void simplify(Work *w) { w->fn = simplify_function(w->fn, w->target, w->workspace->scratch); }
static void share(Work *w) { w->fn = share_values(w->fn, w->target, w->workspace->scratch); }
static void regroup(Work *w) { w->fn = regroup_sums(w->fn, w->target, w->workspace->scratch); }

// The legal function is moved aside, so that the later passes can reuse the memory, and the cache, of the earlier.
static void legalize(Work *w) {
    Arena *aside = w->workspace->legal, *scratch = w->workspace->scratch;
    const Function *legal = legalize_function(w->fn, w->target, scratch);
    w->fn = function_copy(legal, aside, legal->nodes.count / 16);
    if (legal->cfg && legal->cfg != w->read_cfg) w->fn->cfg = cfg_copy(legal->cfg, legal->blocks.count, aside);
    arena_reset(scratch);
}

static void select_instructions(Work *w) {
    w->mf = select_function(w->fn, w->target, w->workspace->scratch);
    w->mf->reader = w->workspace->reader;
    decide_frame_pointer(w->mf);
}

static void improve(Work *w) {
    const MachineModel *model = w->target->arch->model;
    if (model->before_allocation) model->before_allocation(w->mf);
}

static void allocate(Work *w) {
    w->own_slots = w->mf->frame.slots.count;
    w->own_blocks = w->mf->blocks.count;
    allocate_registers(w->mf);
}

static void lay_out(Work *w) {
    lay_out_blocks(w->mf, w->own_blocks);
    lay_out_own_slots(w->mf, w->own_slots);
}

static void finish(Work *w) { w->target->arch->model->finish(w->mf); }

static void encode(Work *w) {
    report_requested_diagnostics(w->mf);
    w->result.code = assemble_function(w->mf, w->workspace->results);
    if (w->workspace->lists) w->result.listing = list_function(w->mf, &w->result.code, w->workspace->results);
}

typedef enum { GIVES_IR, GIVES_LEGAL_IR, GIVES_MACHINE_CODE, GIVES_BYTES } PassResult;

typedef struct {
    const char *name;
    void (*run)(Work *w);
    uint8_t level; // the lowest that runs it
    PassResult result;
    bool (*is_required)(const Function *fn); // even below its level; may be null
} Pass;

static const Pass passes[] = {
    // On the IR.
    {"promote", promote, 1, GIVES_IR, NULL},
    {"simplify", simplify, 1, GIVES_IR, needs_simplifier},
    {"share", share, 3, GIVES_IR, NULL},
    {"resimplify", simplify, 3, GIVES_IR, NULL},
    {"regroup", regroup, 2, GIVES_IR, NULL},
    {"legalize", legalize, 0, GIVES_LEGAL_IR, NULL},
    // On machine code.
    {"select", select_instructions, 0, GIVES_MACHINE_CODE, NULL},
    {"improve", improve, 0, GIVES_MACHINE_CODE, NULL},
    {"allocate", allocate, 0, GIVES_MACHINE_CODE, NULL},
    {"layout", lay_out, 0, GIVES_MACHINE_CODE, NULL},
    {"finish", finish, 0, GIVES_MACHINE_CODE, NULL},
    {"encode", encode, 0, GIVES_BYTES, NULL},
};

static double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double start_timing(const Observers *observers) { return observers && observers->on_time ? now() : 0; }

void report_time(const Observers *observers, const char *stage, double start) {
    if (observers && observers->on_time) observers->on_time(observers->time_user, stage, now() - start);
}

static void show(const Work *w, const char *stage) {
    const Observers *observers = w->workspace->observers;
    if (!observers || !observers->on_stage) return;
    Text text = {w->workspace->scratch, {0}};
    if (w->mf)
        print_machine_function(&text, w->mf);
    else
        print_function(&text, w->fn);
    observers->on_stage(observers->stage_user, stage, text.chars.items);
}

static void run_pass(Work *w, const Pass *pass) {
    const double start = start_timing(w->workspace->observers);
    pass->run(w);
    report_time(w->workspace->observers, pass->name, start);
    if (pass->result != GIVES_BYTES) show(w, pass->name);
    if (!w->target->checks_itself) return;
    if (pass->result == GIVES_IR) verify_function(w->fn, w->workspace->scratch);
    if (pass->result == GIVES_LEGAL_IR) verify_legal_function(w->fn, w->workspace->scratch);
}

// The passes get a stand-in for the function, which belongs to this thread's module and memory, but shares its arrays.
static Work run_passes(const Workspace *workspace, const Function *fn, const Target *target, void (*last)(Work *)) {
    arena_reset(workspace->scratch);
    arena_reset(workspace->legal);
    Target *own_target = arena_copy(workspace->legal, target, sizeof *target);
    own_target->shuffles = workspace->shuffles;
    Work w = {.workspace = workspace, .target = own_target, .read_cfg = fn->cfg};
    w.fn = arena_copy(workspace->scratch, fn, sizeof *fn);
    w.fn->module = workspace->module;
    w.fn->arena = workspace->scratch;
    show(&w, "read");
    for (const Pass *pass = passes;; pass++) {
        if (target->optimization >= pass->level || (pass->is_required && pass->is_required(fn))) run_pass(&w, pass);
        if (pass->run == last) return w;
    }
}

CompiledFunction compile_function(const Workspace *workspace, const Function *fn, const Target *target) {
    return run_passes(workspace, fn, target, encode).result;
}

const MachineFunction *select_only(const Workspace *workspace, const Function *fn, const Target *target) {
    return run_passes(workspace, fn, target, select_instructions).mf;
}
