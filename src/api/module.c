// Modules: reading one from text or bitcode, and emitting it as an object or as assembly.
#include "api/building.h"
#include "api/floats.h"
#include "api/pipeline.h"
#include "api/team.h"
#include "bitcode/bitcode.h"
#include "legalize/legalize.h"
#include "output/elf_file.h"

#include <stdlib.h>

// From this size of text on, page faults would cost more than a huge page.
enum { LARGE_SOURCE_BYTES = 32 << 10 };

_Static_assert((int)RIFFLE_TEXT_PADDING >= (int)SOURCE_PADDING, "the lexer reads ahead");

typedef struct {
    const char *text;
    size_t size;
    bool is_borrowed;
} GivenText;

static void keep_source(riffle_module *module, GivenText given) {
    static const char padding[RIFFLE_TEXT_PADDING];
    const char *text = given.text;
    const size_t size = given.size;
    Errors *errors = &module->context->errors;
    if (size > MAX_SOURCE_BYTES)
        fail(errors, ERROR_LIMIT, NO_POSITION, "the text has %zu bytes; the limit is %d", size, MAX_SOURCE_BYTES);
    if ((size || given.is_borrowed) && !text) fail(errors, ERROR_INVALID, NO_POSITION, "the text is a null pointer");
    if (!given.is_borrowed) {
        char *copy = arena_allocate(&module->arena, size + sizeof padding);
        if (size) memcpy(copy, text, size);
        memcpy(copy + size, padding, sizeof padding);
        text = copy;
    } else if (memcmp(text + size, padding, sizeof padding) != 0) {
        fail(errors, ERROR_INVALID, NO_POSITION, "the text is not followed by RIFFLE_TEXT_PADDING zero bytes");
    }
    module->context->source = module->source = (Source){text, (uint32_t)size};
}

static void set_up_arenas(riffle_module *module, bool is_large) {
    Errors *errors = &module->context->errors;
    module->huge_pages = (Arena){.errors = errors, .uses_huge_pages = true};
    module->arena = module->output = module->legal = module->own_scratch =
        (Arena){.errors = errors, .parent = is_large ? &module->huge_pages : NULL};
    module->team_memory = (Arena){.errors = errors};
    module->scratch = is_large ? &module->own_scratch : &module->context->scratch;
}

static void fill_module(riffle_module *module, GivenText given) {
    riffle_context *context = module->context;
    set_up_arenas(module, given.size >= LARGE_SOURCE_BYTES);
    for (uint32_t i = 0; i < SETTING_COUNT; i++) {
        const char *string = context->settings.strings[i];
        if (string) module->settings.strings[i] = arena_copy(&module->arena, string, strlen(string));
    }
    const double start = start_timing(&context->observers);
    keep_source(module, given);
    const bool is_binary = is_bitcode(module->source);
    const SourceTriple triple = (is_binary ? read_bitcode_triple : read_triple)(module->source, &module->arena);
    const Platform platform = settings_platform(context, &module->settings, triple);
    module->choice = settings_target(context, &module->settings, platform, module->settings.strings[SETTING_CPU]);
    module->ir = module_create(&module->arena, module->choice.target.layout);
    module->ir->options = module->settings.options;
    module->lowering = (is_binary ? read_bitcode : read_module)(module->ir, platform.arch->isa, module->source,
                                                                module->settings.foreign, module->scratch);
    check_module_suits_system(module->ir, platform, &context->errors);
    report_time(&context->observers, "read", start);
}

static bool try_fill_module(riffle_context *context, riffle_module *module, GivenText given) {
    if (API_FAILED(context)) {
        context_record_error(context);
        return false;
    }
    if (!module) fail(&context->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    fill_module(module, given);
    return true;
}

static riffle_module *parse(riffle_context *context, GivenText given) {
    riffle_module *module = malloc(sizeof *module);
    if (module) *module = (riffle_module){.context = context, .settings = context->settings};
    const fenv_t floats = use_default_floats();
    const bool is_filled = try_fill_module(context, module, given);
    restore_floats(&floats);
    if (is_filled) return module;
    riffle_module_free(module);
    return NULL;
}

riffle_module *riffle_module_parse(riffle_context *context, const char *text, size_t size) {
    return parse(context, (GivenText){text, size, false});
}

riffle_module *riffle_module_parse_in_place(riffle_context *context, const char *text, size_t size) {
    return parse(context, (GivenText){text, size, true});
}

riffle_module *riffle_module_create(riffle_context *context) { return riffle_module_parse(context, "", 0); }

void riffle_module_free(riffle_module *module) {
    if (!module) return;
    dismiss_team(module);
    if (module->building) arena_free(&module->building->scratch);
    arena_free(&module->arena);
    arena_free(&module->output);
    arena_free(&module->legal);
    arena_free(&module->huge_pages);
    free(module);
}

void module_begin_compiling(riffle_module *module) {
    module->context->source = module->source;
    if (module->building || module->is_broken) finish_building(module);
}

const Function *defined_function(const riffle_module *module, const char *name) {
    const SymbolId id = name ? interner_find(&module->ir->names, name, strlen(name)) : NOT_INTERNED;
    if (id == NOT_INTERNED || !symbol_at(module->ir, id)->function)
        fail(&module->context->errors, ERROR_INVALID, NO_POSITION, "the module defines no function '@%s'",
             name ? name : "");
    return symbol_at(module->ir, id)->function;
}

static FileImage emit(riffle_module *module, riffle_format format) {
    riffle_context *context = module->context;
    if (format != RIFFLE_OBJECT && format != RIFFLE_ASSEMBLY)
        fail(&context->errors, ERROR_INVALID, NO_POSITION, "%d is not a riffle_format", (int)format);
    module_begin_compiling(module);
    arena_reset(&module->output);
    prepare_control_registers(module->ir, &module->choice.target);
    Object *object = object_create(module->ir, &module->choice.target, &module->output);
    if (format == RIFFLE_OBJECT) {
        compile_module(module, &module->choice, object, NULL);
        const double start = start_timing(&context->observers);
        const FileImage image = write_elf(object, NULL);
        report_time(&context->observers, "write", start);
        return image;
    }
    Assembly assembly = assembly_begin(object);
    compile_module(module, &module->choice, object, &assembly);
    return (FileImage){(const uint8_t *)assembly.text.chars.items, assembly.text.chars.count};
}

static FileImage try_emit(riffle_module *module, riffle_format format) {
    if (API_FAILED(module->context)) {
        context_record_error(module->context);
        return (FileImage){NULL, 0};
    }
    return emit(module, format);
}

const void *riffle_module_emit(riffle_module *module, riffle_format format, size_t *size) {
    if (!module) return NULL;
    const fenv_t floats = use_default_floats();
    const FileImage image = try_emit(module, format);
    restore_floats(&floats);
    if (size && image.bytes) *size = image.size;
    return image.bytes;
}
