// Runs a function of a module in the interpreter.
#include "api/floats.h"
#include "api/pipeline.h"
#include "interp/execute.h"

enum { STACK_BYTES = 8 << 20, BUFFER_ALIGNMENT = 64, LARGEST_BUFFER = 1 << 28 };

// A copy of the module's constructors and destructors, in the order that constructors run.
static const Initializer *sorted_initializers(const Module *module, Arena *arena) {
    const uint32_t count = module->initializers.count;
    uint64_t *keys = ARENA_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) keys[i] = (uint64_t)module->initializers.items[i].priority << 32 | i;
    sort_keys(keys, count);
    Initializer *sorted = ARENA_NEW(arena, Initializer, count);
    for (uint32_t i = 0; i < count; i++) sorted[i] = module->initializers.items[(uint32_t)keys[i]];
    return sorted;
}

static void call(Interpreter *in, SymbolId function, const Value *arguments) {
    if (interpreter_call(in, function, arguments, NULL)) return;
    fail(in->arena->errors, ERROR_INVALID, NO_POSITION, "the interpreter stopped at: %s", in->fault);
}

static void interpret(riffle_module *module, const char *name, void *buffer, size_t size) {
    riffle_context *context = module->context;
    module_begin_compiling(module);
    const Function *fn = defined_function(module, name);
    const Signature *signature = signature_at(module->ir, fn->signature);
    const Type pointer = module->ir->layout.pointer;
    if (signature->result_count || signature->param_count != 1 || signature->params[0].type != pointer)
        fail(&context->errors, ERROR_INVALID, fn->position, "'@%s' is not of the type 'void (ptr)'", name);
    if (size && !buffer) fail(&context->errors, ERROR_INVALID, NO_POSITION, "the buffer is a null pointer");
    if (size > LARGEST_BUFFER)
        fail(&context->errors, ERROR_LIMIT, NO_POSITION, "the buffer is past the limit of %d bytes", LARGEST_BUFFER);

    arena_reset(&context->scratch);
    Interpreter *in = interpreter_create(module->ir, &context->scratch, STACK_BYTES + size);
    in->fuel = UINT64_MAX;
    const uint64_t address = interpreter_allocate(in, size, BUFFER_ALIGNMENT);
    if (size) memcpy(interpreter_bytes(in, address, size), buffer, size);
    const Initializer *initializers = sorted_initializers(module->ir, &context->scratch);
    for (uint32_t i = 0; i < module->ir->initializers.count; i++)
        if (!initializers[i].is_destructor) call(in, initializers[i].function, NULL);
    call(in, fn->symbol, &(Value){pointer, &address});
    if (size) memcpy(buffer, interpreter_bytes(in, address, size), size);
}

static bool try_interpret(riffle_module *module, const char *name, void *buffer, size_t size) {
    if (API_FAILED(module->context)) {
        context_record_error(module->context);
        return false;
    }
    interpret(module, name, buffer, size);
    return true;
}

bool riffle_module_interpret(riffle_module *module, const char *name, void *buffer, size_t size) {
    if (!module) return false;
    const fenv_t floats = use_default_floats();
    const bool has_run = try_interpret(module, name, buffer, size);
    restore_floats(&floats);
    return has_run;
}
