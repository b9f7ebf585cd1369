// Chooses the section for each symbol, as llc does.
#include "output/object.h"

#include <elf.h>
#include <stdio.h>

static const char *suffixed(const Object *object, const char *base, const Symbol *symbol) {
    Text name = {object->arena, {0}};
    text_format(&name, "%s.%s", base, linker_name(symbol));
    return name.chars.items;
}

SectionId object_section_for(Object *object, const char *base, const Symbol *symbol, uint32_t type, uint32_t flags) {
    return object_section(object, symbol->comdat ? suffixed(object, base, symbol) : base, symbol->comdat, type, flags);
}

static bool has_own_section(const Object *object, const Symbol *symbol) {
    return (symbol->is_retained || symbol->has_associate) && !object->target->is_jit;
}

// For a symbol that the linker's garbage collection must treat apart from all others.
static SectionId own_section(Object *object, const char *name, const Symbol *symbol, uint32_t type, uint32_t flags) {
    flags |= (symbol->is_retained ? SHF_GNU_RETAIN : 0U) | (symbol->has_associate ? SHF_LINK_ORDER : 0U);
    return object_new_section(object, name, symbol->comdat, type, flags);
}

static SectionId default_section(Object *object, const char *base, const Symbol *symbol, uint32_t type,
                                 uint32_t flags) {
    if (has_own_section(object, symbol))
        return own_section(object, suffixed(object, base, symbol), symbol, type, flags);
    return object_section_for(object, base, symbol, type, flags);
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
    for (uint32_t i = 0; i < symbol->data.count; i++)
        if (!symbol->data.items[i].bytes && !symbol->data.items[i].is_relative) return true;
    return false;
}

typedef struct {
    const char *name;
    uint32_t type, flags;
} SpecialSection;

// Linkers and assemblers expect these types and flags of sections with these names, or with a dot and more after them.
static SpecialSection special_section(const char *name) {
    static const SpecialSection sections[] = {
        {".text", SHT_PROGBITS, SHF_EXECINSTR},
        {".data", SHT_PROGBITS, SHF_WRITE},
        {".bss", SHT_NOBITS, SHF_WRITE},
        {".sbss", SHT_NOBITS, SHF_WRITE},
        {".gnu.linkonce.b", SHT_NOBITS, SHF_WRITE},
        {".gnu.linkonce.sb", SHT_NOBITS, SHF_WRITE},
        {".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS},
        {".gnu.linkonce.td", SHT_PROGBITS, SHF_WRITE | SHF_TLS},
        {".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS},
        {".gnu.linkonce.tb", SHT_NOBITS, SHF_WRITE | SHF_TLS},
        {".init_array", SHT_INIT_ARRAY, SHF_WRITE},
        {".fini_array", SHT_FINI_ARRAY, SHF_WRITE},
        {".preinit_array", SHT_PREINIT_ARRAY, SHF_WRITE},
    };
    for (uint32_t i = 0; i < COUNT_OF(sections); i++) {
        const size_t length = strlen(sections[i].name);
        if (strncmp(name, sections[i].name, length) == 0 && (name[length] == '\0' || name[length] == '.'))
            return sections[i];
    }
    return (SpecialSection){name, strncmp(name, ".note", strlen(".note")) == 0 ? SHT_NOTE : SHT_PROGBITS, 0};
}

// GNU as gives ARM's sections of one name a single unwind table. So there they stay one, and are retained as a whole.
static SectionId undivided_code_section(Object *object, const Symbol *symbol, uint32_t type, uint32_t flags) {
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
    if (interner_find(names, symbol->section, strlen(symbol->section)) != NOT_INTERNED) flags |= SHF_GNU_RETAIN;
    return object_section(object, symbol->section, symbol->comdat, type, flags);
}

static SectionId named_section(Object *object, const Symbol *symbol, uint32_t flags) {
    const SpecialSection special = special_section(symbol->section);
    if (special.type == SHT_NOBITS && (symbol->kind == SYMBOL_FUNCTION || !is_all_zeros(symbol)))
        fail(object->arena->errors, ERROR_INVALID, symbol->position, "'@%s' is in section '%s', which holds only zeros",
             symbol->name, symbol->section);
    const uint32_t all_flags = flags | special.flags;
    if (all_flags & SHF_WRITE && all_flags & SHF_EXECINSTR)
        fail(object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "'@%s' would make section '%s' both writable and executable", symbol->name, symbol->section);
    if (object->target->is_jit) return object_section(object, symbol->section, NULL, special.type, flags);
    if (symbol->kind == SYMBOL_FUNCTION && object->encoding->unwind_opcodes)
        return undivided_code_section(object, symbol, special.type, all_flags);
    if (has_own_section(object, symbol)) return own_section(object, symbol->section, symbol, special.type, all_flags);
    return object_section(object, symbol->section, symbol->comdat, special.type, all_flags);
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
            return named_section(object, symbol, SHF_ALLOC | SHF_EXECINSTR);
        if (!symbol->comdat && !symbol->is_retained) return object->text;
        return default_section(object, ".text", symbol, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    }
    const bool is_written = !is_read_only(object, symbol);
    const uint32_t flags = SHF_ALLOC | (is_written ? SHF_WRITE : 0U) | (symbol->tls ? SHF_TLS : 0U);
    if (symbol->section) return named_section(object, symbol, flags);
    // Only the JIT can keep zeros read-only without storing them.
    if ((is_written || object->target->is_jit) && is_all_zeros(symbol)) {
        const char *base = is_written ? ".bss" : ".rodata.zeros";
        return default_section(object, symbol->tls ? ".tbss" : base, symbol, SHT_NOBITS, flags);
    }
    const char *base = symbol->is_constant ? ".data.rel.ro" : ".data";
    if (!is_written) base = ".rodata";
    if (symbol->tls) base = ".tdata";
    return default_section(object, base, symbol, SHT_PROGBITS, flags);
}

// For what only linkers write.
static uint32_t relocated_flags(const Object *object) { return SHF_ALLOC | (object->target->is_jit ? 0U : SHF_WRITE); }

SectionId object_initializer_section(Object *object, const Initializer *initializer) {
    const char *base = initializer->is_destructor ? ".fini_array" : ".init_array";
    char name[32];
    (void)snprintf(name, sizeof name, "%s.%u", base, initializer->priority);
    // If the linker discards a local function or the key with its comdat, the entry must go too.
    const Symbol *function = symbol_at(object->module, initializer->function);
    const char *comdat = function->linkage >= LINKAGE_INTERNAL ? function->comdat : NULL;
    if (!comdat && initializer->key != NO_SYMBOL) comdat = symbol_at(object->module, initializer->key)->comdat;
    return object_section(object, initializer->priority == DEFAULT_PRIORITY ? base : name, comdat,
                          initializer->is_destructor ? SHT_FINI_ARRAY : SHT_INIT_ARRAY, relocated_flags(object));
}

SectionId object_descriptor_section(Object *object) {
    return object_section(object, ".opd", NULL, SHT_PROGBITS, relocated_flags(object));
}
