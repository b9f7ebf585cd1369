// Begins and finishes a module, and takes what it says of itself as a whole.
#include "lowering/module_state.h"

void lowering_init(Lowering *l, Module *module, Isa isa, Arena *scratch) {
    *l = (Lowering){.module = module,
                    .scratch = scratch,
                    .errors = module->arena->errors,
                    .position = NO_POSITION,
                    .reached = NO_POSITION,
                    .isa = isa,
                    .pointer = tagged_type(TAG_POINTER, module->layout.pointer),
                    .types = {.arena = module->arena, .layout = module->layout},
                    .whole = ARENA_ZEROED(module->arena, ModuleState, 1)};
    l->label = named_type(&l->types, COMPOSITE_SYNTAX, "label", strlen("label"));
    l->token = named_type(&l->types, COMPOSITE_STRUCT, "token", strlen("token"));
    composite_of(&l->types, l->token)->count = 1;
    composite_of(&l->types, l->token)->fields = arena_copy(module->arena, &l->pointer, sizeof l->pointer);
}

// Returns false for an architecture that riffle does not know.
static bool find_isa(Span triple, Isa *isa) {
    static const struct {
        const char *prefix;
        Isa isa;
    } prefixes[] = {{"x86_64", ISA_X86_64}, {"amd64", ISA_X86_64}, {"aarch64", ISA_AARCH64}, {"arm64", ISA_AARCH64},
                    {"arm", ISA_ARMV7},     {"thumb", ISA_ARMV7},  {"powerpc64", ISA_POWER}, {"ppc64", ISA_POWER}};
    for (uint32_t i = 0; i < COUNT_OF(prefixes); i++) {
        const size_t length = strlen(prefixes[i].prefix);
        if (triple.length < length || memcmp(triple.chars, prefixes[i].prefix, length) != 0) continue;
        *isa = prefixes[i].isa;
        return true;
    }
    return false;
}

// On these a `va_list` is a plain pointer, where Linux has a struct.
static bool system_has_own_va_list(const Lowering *l, Span triple) {
    static const struct {
        char name[8];
        Isa isa;
    } systems[] = {{"windows", ISA_X86_64}, {"win32", ISA_X86_64},  {"mingw", ISA_X86_64},
                   {"cygwin", ISA_X86_64},  {"uefi", ISA_X86_64},   {"windows", ISA_AARCH64},
                   {"mingw", ISA_AARCH64},  {"apple", ISA_AARCH64}, {"darwin", ISA_AARCH64}};
    const char *text = arena_copy(l->scratch, triple.chars, triple.length);
    for (uint32_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i].isa == l->isa && strstr(text, systems[i].name)) return true;
    return false;
}

void llvm_set_triple(Lowering *l, Span triple, ForeignAbi stated) {
    Origin *origin = &l->whole->origin;
    origin->stated = stated;
    origin->is_i386 = triple.length >= 4 && triple.chars[0] == 'i' && !memcmp(triple.chars + 2, "86", 2);
    origin->knows_home = find_isa(triple, &origin->home);
    l->is_foreign = origin->knows_home ? origin->home != l->isa : triple.length != 0;
    origin->has_foreign_va_list = l->is_foreign || system_has_own_va_list(l, triple);
}

void llvm_set_data_layout(Lowering *l, const char *layout, Position position) {
    apply_data_layout(l->module, layout, l->is_foreign, position);
    l->types.layout = l->module->layout;
}

void llvm_set_source_name(Lowering *l, Span name) {
    l->module->source_name = arena_copy(l->module->arena, name.chars, name.length);
}

bool llvm_was_made_for_i386(const Lowering *l) { return l->is_foreign && l->whole->origin.is_i386; }

void llvm_finish_module(Lowering *l) {
    ModuleState *whole = l->whole;
    check_globals(l);
    apply_attributes(l);
    if (l->module->debug.count) settle_debug_info(l);
    check_data_size(l);
    complete_calls(l);
    if (whole->origin.has_foreign_va_list) refuse_va_lists(l);
    if (l->is_foreign) adapt_foreign_calls(l);
    split_coroutines(l);
    call_profilers(l);
    arena_reset(l->scratch);

    whole->origin = (Origin){0};
    whole->first_definition = l->module->definitions.count;
    whole->sets_of_functions.count = whole->sets_of_calls.count = whole->direct_calls.count = 0;
    l->is_foreign = false;
    l->position = l->reached = NO_POSITION;
}
