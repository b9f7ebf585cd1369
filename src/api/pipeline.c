// Compiles a module's functions, one after another or side by side, and adds them to the output in their own order.
#include "api/pipeline.h"

#include "api/team.h"
#include "assembler/assembler.h"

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

typedef struct {
    Object *object;
    Assembly *assembly; // these two may be null
    Asm *assembler;
    Workspace workspace;
} Output;

static FunctionExtent add_function(const Output *out, const CompiledFunction *compiled) {
    const FunctionExtent extent = object_add_function(out->object, &compiled->code);
    if (out->assembly) assembly_add_function(out->assembly, &compiled->code, &compiled->listing, extent);
    return extent;
}

static void compile_here(Output *out, const Function *fn, const Target *target) {
    const bool has_assembly = fn->flags & FUNCTION_HAS_ASSEMBLY;
    if (has_assembly) out->workspace.reader = asm_begin_function(out->assembler, fn->symbol);
    CompiledFunction compiled = compile_function(&out->workspace, fn, target);
    const double start = start_timing(out->workspace.observers);
    if (has_assembly) asm_describe_frame(out->assembler, &compiled.code);
    const FunctionExtent extent = add_function(out, &compiled);
    if (has_assembly) asm_end_function(out->assembler, extent.start);
    report_time(out->workspace.observers, "collect", start);
}

void compile_module(riffle_module *owner, TargetChoice *choice, Object *object, Assembly *assembly) {
    dismiss_team(owner); // one that failed
    riffle_context *context = owner->context;
    const Module *module = owner->ir;
    const Target *const *targets = choose_targets(module, choice, object->arena);
    Output out = {.object = object,
                  .assembly = assembly,
                  .assembler = module_has_assembly(module) ? asm_create(object) : NULL,
                  .workspace = {.observers = &context->observers,
                                .module = module_fork(module, object->arena),
                                .shuffles = &context->shuffles,
                                .scratch = owner->scratch,
                                .legal = &owner->legal,
                                .results = owner->scratch,
                                .lists = assembly}};
    const uint32_t threads = team_size(owner);
    if (threads > 1) run_team(owner, threads, targets, assembly);
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const Function *fn = symbol_at(module, module->definitions.items[i])->function;
        if (threads == 1 || fn->flags & FUNCTION_HAS_ASSEMBLY)
            compile_here(&out, fn, targets[i]);
        else
            add_function(&out, team_result(owner, i));
    }
    dismiss_team(owner);
    const double start = start_timing(&context->observers);
    if (out.assembler) asm_finish_sections(out.assembler);
    object_add_data(object);
    if (out.assembler) asm_finish_symbols(out.assembler);
    if (assembly) assembly_finish(assembly);
    report_time(&context->observers, "data", start);
}
