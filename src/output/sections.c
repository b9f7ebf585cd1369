// Chooses the section for each symbol, as llc does.
#include "output/object.h"

#include <stdio.h>

static const char *suffixed(const Object *object, const char *base, const Symbol *symbol) {
    Text name = {object->arena, {0}};
    text_format(&name, "%s.%s", base, linker_name(symbol));
    return name.chars.items;
}

// Whether its sections are named after it.
static bool stands_apart(const Object *object, const Symbol *symbol) {
    const ModuleOptions *options = &object->module->options;
    const bool is_asked = symbol->kind == SYMBOL_FUNCTION ? options->has_function_sections : options->has_data_sections;
    return symbol->comdat || (is_asked && !object->target->is_jit);
}

SectionId object_section_for(Object *object, const char *base, const Symbol *symbol, SectionKind kind, uint32_t flags) {
    return object_section(object, stands_apart(object, symbol) ? suffixed(object, base, symbol) : base, symbol->comdat,
                          kind, flags);
}

static bool has_own_section(const Object *object, const Symbol *symbol) {
    return (symbol->is_retained || symbol->has_associate) && !object->target->is_jit;
}

// For a symbol that the linker's garbage collection must treat apart from all others.
static SectionId own_section(Object *object, const char *name, const Symbol *symbol, SectionKind kind, uint32_t flags) {
    flags |= (symbol->is_retained ? IS_RETAINED : 0U) | (symbol->has_associate ? IS_ORDERED : 0U);
    return object_new_section(object, name, symbol->comdat, kind, flags);
}

static SectionId default_section(Object *object, const char *base, const Symbol *symbol, SectionKind kind,
                                 uint32_t flags) {
    if (has_own_section(object, symbol))
        return own_section(object, suffixed(object, base, symbol), symbol, kind, flags);
    return object_section_for(object, base, symbol, kind, flags);
}

static bool is_all_zeros(const Symbol *symbol) {
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const DataPiece *piece = &symbol->data.items[i];
        if (!piece->bytes) return false;
        for (uint32_t j = 0; j < piece->size; j++)
            if (piece->bytes[j]) return false;
    }
    return true;
}

static bool holds_addresses(const Symbol *symbol) {
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const DataPiece *piece = &symbol->data.items[i];
        if (!piece->bytes && !piece->is_relative && !piece->is_distance) return true;
    }
    return false;
}

// A dot and more may follow each of these names.
SpecialSection special_section(const char *name) {
    static const SpecialSection sections[] = {
        {".text", SECTION_BYTES, IS_CODE},
        {".data", SECTION_BYTES, IS_WRITABLE},
        {".bss", SECTION_ZEROS, IS_WRITABLE},
        {".sbss", SECTION_ZEROS, IS_WRITABLE},
        {".gnu.linkonce.b", SECTION_ZEROS, IS_WRITABLE},
        {".gnu.linkonce.sb", SECTION_ZEROS, IS_WRITABLE},
        {".tdata", SECTION_BYTES, IS_WRITABLE | IS_PER_THREAD},
        {".gnu.linkonce.td", SECTION_BYTES, IS_WRITABLE | IS_PER_THREAD},
        {".tbss", SECTION_ZEROS, IS_WRITABLE | IS_PER_THREAD},
        {".gnu.linkonce.tb", SECTION_ZEROS, IS_WRITABLE | IS_PER_THREAD},
        {".init_array", SECTION_CONSTRUCTORS, IS_WRITABLE},
        {".fini_array", SECTION_DESTRUCTORS, IS_WRITABLE},
        {".preinit_array", SECTION_FIRST_CONSTRUCTORS, IS_WRITABLE},
    };
    for (uint32_t i = 0; i < COUNT_OF(sections); i++) {
        const size_t length = strlen(sections[i].name);
        if (strncmp(name, sections[i].name, length) == 0 && (name[length] == '\0' || name[length] == '.'))
            return sections[i];
    }
    return (SpecialSection){name, strncmp(name, ".note", strlen(".note")) == 0 ? SECTION_NOTE : SECTION_BYTES, 0};
}

// GNU as gives ARM's sections of one name a single unwind table. So there they stay one, and are retained as a whole.
static SectionId undivided_code_section(Object *object, const Symbol *symbol, SectionKind kind, uint32_t flags) {
    const Module *module = object->module;
    Interner *names = &object->retained_code;
    if (!names->entries.count) {
        intern(names, object->arena, "", 0);
        for (uint32_t i = 0; i < module->definitions.count; i++) {
            const Symbol *function = symbol_at(module, module->definitions.items[i]);
            if (function->section && function->is_retained)
                intern(names, object->arena, function->section, strlen(function->section));
        }
    }
    if (interner_find(names, symbol->section, strlen(symbol->section)) != NOT_INTERNED) flags |= IS_RETAINED;
    return object_section(object, symbol->section, symbol->comdat, kind, flags);
}

static SectionId named_section(Object *object, const Symbol *symbol, uint32_t flags) {
    const SpecialSection special = special_section(symbol->section);
    if (special.kind == SECTION_ZEROS && (symbol->kind == SYMBOL_FUNCTION || !is_all_zeros(symbol)))
        fail(object->arena->errors, ERROR_INVALID, symbol->position, "'@%s' is in section '%s', which holds only zeros",
             symbol->name, symbol->section);
    const uint32_t all_flags = flags | special.flags;
    if (all_flags & IS_WRITABLE && all_flags & IS_CODE)
        fail(object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "'@%s' would make section '%s' both writable and executable", symbol->name, symbol->section);
    if (object->target->is_jit) return object_section(object, symbol->section, NULL, special.kind, flags);
    if (symbol->kind == SYMBOL_FUNCTION && object->encoding->unwind_opcodes)
        return undivided_code_section(object, symbol, special.kind, all_flags);
    if (has_own_section(object, symbol)) return own_section(object, symbol->section, symbol, special.kind, all_flags);
    return object_section(object, symbol->section, symbol->comdat, special.kind, all_flags);
}

// Addresses in a constant may be filled in when the program starts, which takes a writable section. The linker can
// protect .data.rel.ro afterward, but not a named section: so that is writable only where it has to be.
static bool is_read_only(const Object *object, const Symbol *symbol) {
    if (!symbol->is_constant || symbol->tls) return false;
    if (object->target->is_jit || !holds_addresses(symbol)) return true;
    return symbol->section && !object->target->is_pic && !object_has_descriptors(object);
}

SectionId object_home_of(Object *object, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_FUNCTION) {
        if (symbol->section && strcmp(symbol->section, ".text") != 0)
            return named_section(object, symbol, IS_LOADED | IS_CODE);
        if (!stands_apart(object, symbol) && !symbol->is_retained) return object->text;
        return default_section(object, ".text", symbol, SECTION_BYTES, IS_LOADED | IS_CODE);
    }
    const bool is_written = !is_read_only(object, symbol);
    const uint32_t flags = IS_LOADED | (is_written ? IS_WRITABLE : 0U) | (symbol->tls ? IS_PER_THREAD : 0U);
    if (symbol->section) return named_section(object, symbol, flags);
    // Only the JIT can keep zeros read-only without storing them.
    if ((is_written || object->target->is_jit) && is_all_zeros(symbol)) {
        const char *base = is_written ? ".bss" : ".rodata.zeros";
        return default_section(object, symbol->tls ? ".tbss" : base, symbol, SECTION_ZEROS, flags);
    }
    const char *base = symbol->is_constant ? ".data.rel.ro" : ".data";
    if (!is_written) base = ".rodata";
    if (symbol->tls) base = ".tdata";
    return default_section(object, base, symbol, SECTION_BYTES, flags);
}

// For what only linkers write.
static uint32_t relocated_flags(const Object *object) {
    return IS_LOADED | (object->target->is_jit ? 0U : IS_WRITABLE);
}

SectionId object_initializer_section(Object *object, const Initializer *initializer) {
    const char *base = initializer->is_destructor ? ".fini_array" : ".init_array";
    char name[32];
    (void)snprintf(name, sizeof name, "%s.%u", base, initializer->priority);
    // If the linker discards a local function or the key with its comdat, the entry must go too.
    const Symbol *function = symbol_at(object->module, initializer->function);
    const char *comdat = function->linkage >= LINKAGE_INTERNAL ? function->comdat : NULL;
    if (!comdat && initializer->key != NO_SYMBOL) comdat = symbol_at(object->module, initializer->key)->comdat;
    return object_section(object, initializer->priority == DEFAULT_PRIORITY ? base : name, comdat,
                          initializer->is_destructor ? SECTION_DESTRUCTORS : SECTION_CONSTRUCTORS,
                          relocated_flags(object));
}

SectionId object_descriptor_section(Object *object) {
    return object_section(object, ".opd", NULL, SECTION_BYTES, relocated_flags(object));
}
