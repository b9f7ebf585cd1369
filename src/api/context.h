// What lies behind the public API's handles, and how its entry points turn a failure into an error value.
#pragma once

#include "riffle/riffle.h"
#include "shuffle/planner.h"
#include "target/registry.h"
#include "text/reader.h"

// After a failure, entry points read only parameters that they never change. gcc cannot always see that.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

typedef enum { SETTING_TRIPLE, SETTING_ARCH, SETTING_CPU, SETTING_FEATURES, SETTING_COUNT } Setting;

typedef struct {
    char *strings[SETTING_COUNT]; // null for the default
    uint32_t threads;             // 0 for as many as suit the module and the machine
    uint8_t optimization;
    bool is_pic, verifies, has_hard_floats;
    ModuleOptions options;
    ForeignAbi foreign;
} Settings;

typedef struct {
    riffle_load_handler *on_load;
    riffle_unload_handler *on_unload;
    void *user;
} Debugger;

typedef struct {
    riffle_stage_handler *on_stage;
    riffle_time_handler *on_time;
    void *stage_user, *time_user;
} Observers;

typedef struct Team Team; // team.h

struct riffle_context {
    Errors errors;
    Arena scratch; // for one function at a time
    Arena linking; // for the object that is being loaded
    ShuffleMemory shuffles;
    Arena names;           // for `listed_names`
    Interner listed_names; // the CPUs and features that have been asked for
    Settings settings;
    Source source;          // what positions refer to
    Features host_features; // asking the CPU is slow, so this is kept
    bool knows_host_features;
    riffle_diagnostic error;
    char error_message[ERROR_MESSAGE_SIZE];
    char *error_line;
    riffle_warning_handler *on_warning;
    Observers observers;
    riffle_resolver *resolve;
    void *warning_user, *resolver_user;
    Debugger debugger;
    bool writes_perf_map;
};

struct riffle_module {
    riffle_context *context;
    Arena arena;
    Arena output;                  // the object, and what was last emitted
    Arena *scratch;                // the context's, or for a large module `own_scratch`
    Arena legal;                   // the function that is being compiled, once legalized
    Arena own_scratch, huge_pages; // the second is the parent of a large module's other arenas
    Team *team;                    // and its memory: while several threads compile it, or after they have failed
    Arena team_memory;
    Settings settings;
    Source source;
    TargetChoice choice;
    Module *ir;
    struct Lowering *lowering;
    struct Building *building; // once the builder has been used
    bool is_broken;            // by a misuse of the builder
};

// An entry point opens with: if (API_FAILED(context)) { context_record_error(context); return NULL; }
#define API_FAILED(context) setjmp(*context_begin(context))
jmp_buf *context_begin(riffle_context *context);
void context_record_error(riffle_context *context);

// Fills in the place. Returns the copy of its line, which the caller frees; without memory for it, the line is "".
char *locate_in_source(riffle_diagnostic *diagnostic, Source source, Position position);

// The target that settings give. `written` is the IR's own triple.
Platform settings_platform(riffle_context *context, const Settings *settings, SourceTriple written);
TargetChoice settings_target(riffle_context *context, const Settings *settings, Platform platform, const char *cpu);

// The target that the context's settings give when there is no IR.
Target context_target(riffle_context *context);

// Fails if the module defines no function of this name.
const Function *defined_function(const riffle_module *module, const char *name);
