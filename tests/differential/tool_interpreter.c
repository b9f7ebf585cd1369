// Interprets a module's cases, which are named case0, case1 and so on: tool_interpreter TRIPLE FILE FLAGS EXEMPT.
// The last two are numbers for the Interpreter's fields of those names.
#include "interp/execute.h"
#include "protocol.h"
#include "target/registry.h"
#include "text/reader.h"

#include <stdlib.h>

enum { MAX_TEXT_BYTES = 1 << 26, STACK_BYTES = 1 << 20, FUEL_PER_ROUND = 1 << 22 };

static Module *read_file(const char *triple, const char *path, Arena *arena, Arena *scratch) {
    char *text = arena_allocate(arena, MAX_TEXT_BYTES + SOURCE_PADDING);
    FILE *file = fopen(path, "rb");
    if (!file) fail(arena->errors, ERROR_INVALID, NO_POSITION, "cannot open %s", path);
    const size_t size = fread(text, 1, MAX_TEXT_BYTES, file);
    (void)fclose(file);
    memset(text + size, 0, SOURCE_PADDING);
    const Platform platform = find_platform(triple, NULL, arena->errors, NO_POSITION);
    Module *module = module_create(arena, platform.name->layout);
    read_module(module, platform.arch->isa, (Source){text, (uint32_t)size}, (ForeignAbi){0}, scratch);
    return module;
}

static bool run_case(Interpreter *in, SymbolId function, Request request, uint64_t inputs, uint64_t outputs) {
    for (uint32_t round = 0; round < request.rounds; round++) {
        const uint64_t addresses[] = {inputs + place_in_buffer(round, request.input_bytes),
                                      outputs + place_in_buffer(round, request.output_bytes)};
        const Value arguments[] = {{in->module->layout.pointer, &addresses[0]},
                                   {in->module->layout.pointer, &addresses[1]}};
        uint8_t *input = interpreter_bytes(in, addresses[0], request.input_bytes);
        uint8_t *output = interpreter_bytes(in, addresses[1], request.output_bytes);
        if (fread(input, 1, request.input_bytes, stdin) != request.input_bytes) return false;
        memset(output, UNWRITTEN_BYTE, request.output_bytes);
        in->fuel = FUEL_PER_ROUND;
        const bool returned = interpreter_call(in, function, arguments, NULL);
        if (!write_round(returned ? OUTCOME_RETURNED : OUTCOME_FAULTED, output, request.output_bytes)) return false;
    }
    return true;
}

static bool run_cases(Module *module, Arena *arena, uint32_t flags, uint64_t exempt) {
    Interpreter *in = interpreter_create(module, arena, STACK_BYTES);
    in->flags = flags;
    in->exempt = exempt;
    const uint64_t inputs = interpreter_allocate(in, BUFFER_BYTES, BUFFER_BYTES);
    const uint64_t outputs = interpreter_allocate(in, BUFFER_BYTES, BUFFER_BYTES);
    Request request;
    for (uint32_t index = 0; read_request(&request); index++) {
        char name[32];
        const SymbolId function =
            interner_find(&module->names, name, (size_t)snprintf(name, sizeof name, "case%u", index));
        if (function == NOT_INTERNED || !run_case(in, function, request, inputs, outputs)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    static Errors errors;
    static Arena arena = {.errors = &errors}, scratch = {.errors = &errors};
    if (argc != 5 || !widen_streams()) return 2;
    if (setjmp(errors.escape)) {
        (void)fprintf(stderr, "%s: %s\n", argv[2], errors.message);
        return 1;
    }
    return !run_cases(read_file(argv[1], argv[2], &arena, &scratch), &arena, (uint32_t)strtoul(argv[3], NULL, 10),
                      strtoull(argv[4], NULL, 10));
}
