// Replays a whole module, or one function, and turns a failure into a message that shows the instruction.
#include "llvm/lower/lower.h"

#include "api/context.h"
#include "api/floats.h"
#include "llvm/lower/replay.h"
#include "llvm/text/text.h"

#include <stdlib.h>

static LLVMValueRef instruction_at(LLVMValueRef function, Position position) {
    FOR_EACH_MEMBER(block, as_global(function)->blocks) {
        FOR_EACH_MEMBER(instruction, as_block(block)->instructions) {
            if (!--position) return instruction;
        }
    }
    return NULL;
}

static char *describe_failure(const Replay *r, const Errors *errors) {
    if (!r->owner) return heap_format("%s", errors->message);
    char room[SYMBOL_NAME_ROOM];
    LLVMValueRef instruction = instruction_at(r->owner, errors->position);
    char *text = instruction ? print_graph_value(instruction) : NULL;
    char *message = heap_format("in '@%s': %s%s%s", symbol_name(r->owner, room).chars, errors->message,
                                text ? "\n" : "", text ? text : "");
    free(text);
    return message;
}

static void replay_header(const Replay *r, ForeignAbi stated) {
    char *const *texts = r->module->texts;
    if (*texts[TEXT_TRIPLE]) llvm_set_triple(r->l, span_of(texts[TEXT_TRIPLE]), stated);
    if (*texts[TEXT_DATA_LAYOUT]) llvm_set_data_layout(r->l, texts[TEXT_DATA_LAYOUT], NO_POSITION);
    if (*texts[TEXT_SOURCE_NAME]) llvm_set_source_name(r->l, span_of(texts[TEXT_SOURCE_NAME]));
    if (*texts[TEXT_ASSEMBLY]) llvm_add_module_assembly(r->l, span_of(texts[TEXT_ASSEMBLY]));
}

// In the order of LLVM's text, so that both give the same object. A private function must be known before an
// intrinsic asks for the C library's of that name.
static void replay_globals(Replay *r) {
    FOR_EACH_MEMBER(function, *globals_of(r->module, KIND_FUNCTION)) {
        if (as_global(function)->linkage == LLVMPrivateLinkage) (void)replay_symbol(r, function);
    }
    for (uint32_t i = 0; i < GLOBAL_KIND_COUNT; i++) {
        FOR_EACH_MEMBER(global, *globals_of(r->module, global_order[i])) replay_global(r, global);
    }
}

static bool try_replay(Replay *r, riffle_module *into) {
    if (API_FAILED(into->context)) return false;
    replay_header(r, into->settings.foreign);
    replay_globals(r);
    replay_module_metadata(r);
    llvm_finish_module(r->l);
    check_module_suits_system(into->ir, into->choice.platform, r->l->errors);
    return true;
}

riffle_module *lower_graph(LLVMModuleRef module, riffle_context *context, char **message) {
    riffle_module *lowered = riffle_module_create(context);
    if (!lowered) {
        *message = heap_format("%s", riffle_last_error(context)->message);
        return NULL;
    }
    Replay replay = {.l = lowered->lowering, .module = module, .module_stamp = new_stamp(module->context)};
    const fenv_t floats = use_default_floats();
    const bool is_done = try_replay(&replay, lowered);
    restore_floats(&floats);
    if (is_done) return lowered;
    *message = describe_failure(&replay, &context->errors);
    arena_reset(replay.l->scratch);
    riffle_module_free(lowered);
    return NULL;
}

typedef struct {
    Errors errors;
    Arena arena, scratch;
    Lowering lowering;
    Replay replay;
    bool is_incomplete; // something could not be lowered
} Check;

// A module for a target that riffle lacks is checked as this machine's, at the second try.
static void begin_check(Check *check, LLVMValueRef unused) {
    (void)unused;
    const char *triple = check->is_incomplete ? "" : check->replay.module->texts[TEXT_TRIPLE];
    const Platform platform = find_platform(*triple ? triple : NULL, NULL, &check->errors, NO_POSITION);
    const TargetChoice choice =
        choose_target(platform, cpu_features(platform, NULL, &check->errors), NULL, &check->errors);
    lowering_init(&check->lowering, module_create(&check->arena, choice.target.layout), platform.arch->isa,
                  &check->scratch);
}

static void check_global(Check *check, LLVMValueRef global) { replay_global(&check->replay, global); }

static void end_check(Check *check, LLVMValueRef unused) {
    (void)unused;
    check->replay.owner = NULL;
    llvm_finish_module(&check->lowering);
}

// Returns false if the graph is invalid.
static bool passes(Check *check, void (*step)(Check *, LLVMValueRef), LLVMValueRef global) {
    if (setjmp(check->errors.escape)) {
        check->is_incomplete = true;
        return check->errors.kind != ERROR_INVALID;
    }
    step(check, global);
    return true;
}

static bool is_valid(Check *check, LLVMValueRef function) {
    if (function) return passes(check, check_global, function);
    FOR_EACH_GLOBAL(global, check->replay.module) {
        if (!passes(check, check_global, global)) return false;
    }
    return check->is_incomplete || passes(check, end_check, NULL);
}

char *verify_graph(LLVMModuleRef module, LLVMValueRef function) {
    Check check = {.replay = {.l = &check.lowering, .module = module, .module_stamp = new_stamp(module->context)}};
    check.arena.errors = check.scratch.errors = &check.errors;
    const fenv_t floats = use_default_floats();
    (void)passes(&check, begin_check, NULL);
    if (check.is_incomplete) (void)passes(&check, begin_check, NULL);
    char *message =
        !check.lowering.whole || !is_valid(&check, function) ? describe_failure(&check.replay, &check.errors) : NULL;
    restore_floats(&floats);
    arena_free(&check.arena);
    arena_free(&check.scratch);
    return message;
}
