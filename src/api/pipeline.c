// Compiles a module's functions, one after another or side by side, and adds them to the output in their own order.
#include "api/pipeline.h"

#include "api/team.h"

// By definition. Functions that follow each other and ask for the same share one.
static const Target *const *choose_targets(const Module *module, TargetChoice *choice, Arena *arena) {
    const Target **targets = ARENA_NEW(arena, const Target *, module->definitions.count);
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const Target *target =
            function_target(choice, symbol_at(module, module->definitions.items[i])->function, arena->errors);
        const bool is_same =
            i && targets[i - 1]->features == target->features && targets[i - 1]->vector_bytes == target->vector_bytes;
        targets[i] = is_same ? targets[i - 1] : arena_copy(arena, target, sizeof *target);
    }
    return targets;
}

static void add_function(const CompiledFunction *compiled, Object *object, Assembly *assembly) {
    const FunctionExtent extent = object_add_function(object, &compiled->code);
    if (assembly) assembly_add_function(assembly, &compiled->code, &compiled->listing, extent);
}

static void compile_in_turn(riffle_module *owner, const Target *const *targets, Object *object, Assembly *assembly) {
    riffle_context *context = owner->context;
    const Module *module = owner->ir;
    const Workspace workspace = {.observers = &context->observers,
                                 .module = module_fork(module, object->arena),
                                 .shuffles = &context->shuffles,
                                 .scratch = owner->scratch,
                                 .legal = &owner->legal,
                                 .results = owner->scratch,
                                 .lists = assembly};
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const CompiledFunction compiled =
            compile_function(&workspace, symbol_at(module, module->definitions.items[i])->function, targets[i]);
        const double start = start_timing(&context->observers);
        add_function(&compiled, object, assembly);
        report_time(&context->observers, "collect", start);
    }
}

void compile_module(riffle_module *owner, TargetChoice *choice, Object *object, Assembly *assembly) {
    dismiss_team(owner); // one that failed
    const Target *const *targets = choose_targets(owner->ir, choice, object->arena);
    const uint32_t threads = team_size(owner);
    if (threads == 1) {
        compile_in_turn(owner, targets, object, assembly);
    } else {
        run_team(owner, threads, targets, assembly);
        for (uint32_t i = 0; i < owner->ir->definitions.count; i++)
            add_function(team_result(owner, i), object, assembly);
        dismiss_team(owner);
    }
    const double start = start_timing(&owner->context->observers);
    object_add_data(object);
    if (assembly) assembly_finish(assembly);
    report_time(&owner->context->observers, "data", start);
}
