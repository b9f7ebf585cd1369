// An object's sections, pooled constants and relocations, and the choice of a section for each symbol.
#include "output/object.h"

#include <elf.h>
#include <stdio.h>

enum {
    LARGEST_CONSTANT_ALIGNMENT = 64,
    LARGEST_STORED_ZEROS = 1 << 20, // larger constant zeros go in .bss, where they take no room
    USUAL_BYTES_PER_NODE = 8,       // of code, with some to spare
    DEFAULT_PRIORITY = 65535,
};

Object *object_create(Module *module, const Target *target, Arena *arena) {
    Object *object = ARENA_NEW(arena, Object, 1);
    *object = (Object){.module = module, .target = target, .encoding = target->arch->encoding, .arena = arena};
    object_section(object, "", NULL, SHT_NULL, 0);
    object->text = object_section(object, ".text", NULL, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    // Room that is never touched costs nothing, while growing would touch each page twice.
    size_t nodes = 0;
    for (uint32_t i = 0; i < module->definitions.count; i++)
        nodes += symbol_at(module, module->definitions.items[i])->function->nodes.count;
    ARRAY_RESERVE(arena, section_at(object, object->text)->bytes, nodes * USUAL_BYTES_PER_NODE);
    return object;
}

SectionId object_section(Object *object, const char *name, const char *comdat, uint32_t type, uint32_t flags) {
    Text key = {object->arena, {0}};
    size_t size = strlen(name);
    if (comdat) {
        text_append(&key, name, size + 1);
        text_add(&key, comdat);
        name = key.chars.items;
        size = key.chars.count;
    }
    const SectionId id = intern(&object->section_keys, object->arena, name, size);
    if (id == object->sections.count) {
        const char *kept_name = interned(&object->section_keys, id)->bytes;
        ARRAY_PUSH(object->arena, object->sections,
                   (Section){.name = kept_name, .comdat = comdat, .type = type, .alignment = 1});
    }
    section_at(object, id)->flags |= flags | (comdat ? SHF_GROUP : 0U);
    return id;
}

SectionId object_section_for(Object *object, const char *base, const Symbol *symbol, uint32_t type, uint32_t flags) {
    if (!symbol->comdat) return object_section(object, base, NULL, type, flags);
    Text name = {object->arena, {0}};
    text_format(&name, "%s.%s", base, linker_name(symbol));
    return object_section(object, name.chars.items, symbol->comdat, type, flags);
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

// Linkers and assemblers expect these types and flags of sections with these names.
static const struct {
    const char *name;
    uint32_t type, flags;
} special_sections[] = {
    {".text", SHT_PROGBITS, SHF_EXECINSTR},
    {".data", SHT_PROGBITS, SHF_WRITE},
    {".bss", SHT_NOBITS, SHF_WRITE},
    {".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS},
    {".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS},
    {".init_array", SHT_INIT_ARRAY, SHF_WRITE},
    {".fini_array", SHT_FINI_ARRAY, SHF_WRITE},
    {".preinit_array", SHT_PREINIT_ARRAY, SHF_WRITE},
    {".note", SHT_NOTE, 0},
};

static SectionId named_section(Object *object, const Symbol *symbol, uint32_t flags) {
    uint32_t type = SHT_PROGBITS;
    for (uint32_t i = 0; i < COUNT_OF(special_sections); i++) {
        const size_t length = strlen(special_sections[i].name);
        if (strncmp(symbol->section, special_sections[i].name, length) != 0) continue;
        if (symbol->section[length] != '\0' && symbol->section[length] != '.') continue;
        type = special_sections[i].type;
        flags |= special_sections[i].flags;
    }
    if (type == SHT_NOBITS && (symbol->kind == SYMBOL_FUNCTION || !is_all_zeros(symbol)))
        fail(object->arena->errors, ERROR_INVALID, symbol->position, "'@%s' is in section '%s', which holds only zeros",
             symbol->name, symbol->section);
    return object_section(object, symbol->section, symbol->comdat, type, flags);
}

SectionId object_home_of(Object *object, const Symbol *symbol) {
    const bool has_named_section = symbol->section && symbol->section[0];
    if (symbol->kind == SYMBOL_FUNCTION) {
        if (has_named_section) return named_section(object, symbol, SHF_ALLOC | SHF_EXECINSTR);
        if (!symbol->comdat) return object->text;
        return object_section_for(object, ".text", symbol, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    }
    const bool is_read_only = symbol->is_constant && !symbol->tls && !holds_addresses(symbol);
    const uint32_t flags = SHF_ALLOC | (is_read_only ? 0U : SHF_WRITE) | (symbol->tls ? SHF_TLS : 0U);
    if (has_named_section) return named_section(object, symbol, flags);
    if ((!is_read_only || symbol->size > LARGEST_STORED_ZEROS) && is_all_zeros(symbol))
        return object_section_for(object, symbol->tls ? ".tbss" : ".bss", symbol, SHT_NOBITS, flags | SHF_WRITE);
    const char *base = symbol->is_constant ? ".data.rel.ro" : ".data";
    if (is_read_only) base = ".rodata";
    if (symbol->tls) base = ".tdata";
    return object_section_for(object, base, symbol, SHT_PROGBITS, flags);
}

SectionId object_initializer_section(Object *object, const Initializer *initializer) {
    const char *base = initializer->is_destructor ? ".fini_array" : ".init_array";
    char name[32];
    (void)snprintf(name, sizeof name, "%s.%05u", base, initializer->priority);
    // If the linker discards a local function or the key with its comdat, the entry must go too.
    const Symbol *function = symbol_at(object->module, initializer->function);
    const char *comdat = function->linkage >= LINKAGE_INTERNAL ? function->comdat : NULL;
    if (!comdat && initializer->key != NO_SYMBOL) comdat = symbol_at(object->module, initializer->key)->comdat;
    return object_section(object, initializer->priority == DEFAULT_PRIORITY ? base : name, comdat,
                          initializer->is_destructor ? SHT_FINI_ARRAY : SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE);
}

SectionId object_descriptor_section(Object *object) {
    return object_section(object, ".opd", NULL, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
}

Location object_reserve_tail(Object *object, SectionId id, uint64_t size, uint32_t alignment) {
    Section *section = section_at(object, id);
    section->alignment = max_u32(section->alignment, alignment);
    const uint64_t offset = align_up(section_size(section), alignment);
    const uint64_t limit =
        section->type == SHT_NOBITS ? low_mask(object_pointer_bytes(object) * 8 - 2) : MAX_SECTION_BYTES;
    if (size > limit || offset + size > limit)
        fail(object->arena->errors, ERROR_LIMIT, NO_POSITION, "section '%s' would be larger than %llu bytes",
             section->name, (unsigned long long)limit);
    section->tail_size = offset + size - section->bytes.count;
    return (Location){id, offset};
}

Location object_reserve(Object *object, SectionId id, uint64_t size, uint32_t alignment) {
    const Location start = object_reserve_tail(object, id, size, alignment);
    Section *section = section_at(object, id);
    const uint32_t added = (uint32_t)section->tail_size;
    ARRAY_RESERVE(object->arena, section->bytes, added + 1);
    memset(section->bytes.items + section->bytes.count, 0, added);
    section->bytes.count += added;
    section->tail_size = 0;
    return start;
}

void object_overlay(Object *object, Location at, const uint8_t *bytes, uint32_t size) {
    ARRAY_PUSH(object->arena, section_at(object, at.section)->overlays, (Overlay){(uint32_t)at.offset, size, bytes});
}

void copy_section(const Section *section, uint8_t *zeroed) {
    if (section->bytes.count) memcpy(zeroed, section->bytes.items, section->bytes.count);
    for (uint32_t i = 0; i < section->overlays.count; i++) {
        const Overlay *overlay = &section->overlays.items[i];
        memcpy(zeroed + overlay->offset, overlay->bytes, overlay->size);
    }
}

Definition *object_definition(Object *object, SymbolId symbol) {
    if (symbol >= object->definitions.count) {
        const uint32_t added = object->module->symbols.count - object->definitions.count;
        ARRAY_RESERVE(object->arena, object->definitions, added);
        memset(object->definitions.items + object->definitions.count, 0, added * sizeof(Definition));
        object->definitions.count += added;
    }
    return &object->definitions.items[symbol];
}

uint32_t constant_alignment(uint32_t size) { return min_u32(next_power_of_two(size), LARGEST_CONSTANT_ALIGNMENT); }

Location object_constant(Object *object, uint32_t pool_number) {
    while (object->constant_offsets.count <= pool_number) ARRAY_PUSH(object->arena, object->constant_offsets, 0);
    uint32_t *offset = &object->constant_offsets.items[pool_number];
    if (!*offset) {
        if (!object->constants) object->constants = object_section(object, ".rodata", NULL, SHT_PROGBITS, SHF_ALLOC);
        const Interned *constant = interned(&object->module->pool, pool_number);
        const Location at =
            object_reserve(object, object->constants, constant->size, constant_alignment(constant->size));
        memcpy(bytes_at(object, at), constant->bytes, constant->size);
        *offset = (uint32_t)at.offset + 1;
        ARRAY_PUSH(object->arena, object->constants_in_order, pool_number);
    }
    return (Location){object->constants, *offset - 1};
}

void relocate_to_symbol(Object *object, Location at, uint32_t type, SymbolId symbol, int64_t addend) {
    object_definition(object, symbol)->is_used = true;
    Section *section = section_at(object, at.section);
    ARRAY_PUSH(object->arena, section->relocations, (Relocation){(uint32_t)at.offset, type, symbol, {0, 0}, addend});
}

void relocate_to_location(Object *object, Location at, uint32_t type, Location to, int64_t addend) {
    Section *section = section_at(object, at.section);
    ARRAY_PUSH(object->arena, section->relocations, (Relocation){(uint32_t)at.offset, type, NO_SYMBOL, to, addend});
}

void object_add_mapping_symbol(Object *object, const char *name, Location location) {
    ARRAY_PUSH(object->arena, object->mapping_symbols, (MappingSymbol){name, location});
}
