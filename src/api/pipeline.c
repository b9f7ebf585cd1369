// The order of the compiler's stages. Each function goes through all of them in one scratch arena, which the next
// reuses.
#include "api/pipeline.h"

#include "ir/cfg.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "legalize/legalize.h"
#include "machine/passes.h"
#include "machine/select.h"
#include "simplify/simplify.h"

#include <stdlib.h>

static void show_stage(const riffle_context *context, const char *stage, const Function *fn, Arena *scratch) {
    if (!context->on_stage) return;
    Text text = {scratch, {0}};
    print_function(&text, fn);
    context->on_stage(context->stage_user, stage, text.chars.items);
}

Function *lower_function(const riffle_context *context, const Function *fn, const Target *target, Arena *scratch) {
    show_stage(context, "read", fn, scratch);

    const Function *simple = simplify_function(fn, target, scratch);
    show_stage(context, "simplify", simple, scratch);
    if (target->checks_itself) verify_function(simple, NULL, scratch);

    Function *legal = legalize_function(simple, target, scratch);
    show_stage(context, "legalize", legal, scratch);
    if (target->checks_itself) verify_legal_function(legal, scratch);
    return legal;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

const Initializer *sorted_initializers(const Module *module, Arena *arena) {
    const uint32_t count = module->initializers.count;
    uint64_t *keys = ARENA_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) keys[i] = (uint64_t)module->initializers.items[i].priority << 32 | i;
    qsort(keys, count, sizeof *keys, compare_keys);
    Initializer *sorted = ARENA_NEW(arena, Initializer, count);
    for (uint32_t i = 0; i < count; i++) sorted[i] = module->initializers.items[(uint32_t)keys[i]];
    return sorted;
}

// The legal function is moved aside, so that the later stages can reuse the memory, and the cache, of the earlier.
static Function *lower_and_set_aside(riffle_module *owner, const Function *fn, const Target *target) {
    const Function *legal = lower_function(owner->context, fn, target, owner->scratch);
    arena_reset(&owner->legal);
    Function *copy = function_copy(legal, &owner->legal, legal->nodes.count / 16);
    if (legal->cfg && legal->cfg != fn->cfg) copy->cfg = cfg_copy(legal->cfg, legal->blocks.count, &owner->legal);
    arena_reset(owner->scratch);
    return copy;
}

void compile_module(riffle_module *owner, TargetChoice *choice, Object *object, Assembly *assembly) {
    const Module *module = object->module;
    riffle_context *context = owner->context;
    Arena *scratch = owner->scratch;
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const Function *fn = symbol_at(module, module->definitions.items[i])->function;
        arena_reset(scratch);
        const Target *target = function_target(choice, fn, &context->errors);
        MachineFunction *mf = select_function(lower_and_set_aside(owner, fn, target), target, scratch);
        machine_complete(mf);
        const FunctionExtent extent = object_add_function(object, mf);
        if (assembly) assembly_add_function(assembly, mf, extent);
    }
    object_add_data(object);
    if (assembly) assembly_finish(assembly);
}
