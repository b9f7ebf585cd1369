// Lays out a module's variables, aliases and constructors in its object.
#include "output/jit/thread_locals.h"
#include "output/object.h"

static FixupKind address_fixup(const Object *object, const Symbol *symbol, const DataPiece *piece) {
    if (piece->size == sizeof(uint32_t)) return piece->is_relative ? FIXUP_RELATIVE32 : FIXUP_ABSOLUTE32;
    if (piece->size != object_pointer_bytes(object))
        fail(object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "'@%s' holds a %u-bit address, which this target cannot relocate", symbol->name, piece->size * 8);
    return piece->is_relative ? FIXUP_RELATIVE64 : FIXUP_ABSOLUTE64;
}

static void add_distance(Object *object, Location at, const DataPiece *piece) {
    const uint64_t distance = object_definition(object, piece->symbol)->location.offset -
                              object_definition(object, piece->origin)->location.offset + (uint64_t)piece->addend;
    uint8_t *bytes = ARENA_NEW(object->arena, uint8_t, piece->size);
    store_integer(bytes, distance, piece->size, object->target->layout.big_endian);
    object_overlay(object, at, bytes, piece->size);
}

Location reserve_thread_local(Object *object, SectionId section, uint64_t size, uint32_t alignment) {
    object_reserve_tail(object, section, sizeof(ThreadLocalHeader), _Alignof(ThreadLocalHeader));
    return object_reserve_tail(object, section, size, alignment); // any padding is a multiple of the header's alignment
}

static void add_variable(Object *object, SymbolId id) {
    const Symbol *symbol = symbol_at(object->module, id);
    const SectionId section = object_home_of(object, symbol);
    const uint32_t alignment = max_u32(symbol->alignment, 1);
    const Location start = symbol->tls && object->target->is_jit
                               ? reserve_thread_local(object, section, variable_room(symbol), alignment)
                               : object_reserve_tail(object, section, variable_room(symbol), alignment);
    Definition *definition = object_definition(object, id);
    definition->location = start;
    definition->size = symbol->size;
    if (section_at(object, section)->kind == SECTION_ZEROS) return;
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const DataPiece *piece = &symbol->data.items[i];
        const Location at = {section, start.offset + piece->offset};
        if (piece->bytes)
            object_overlay(object, at, piece->bytes, piece->size);
        else if (piece->is_distance)
            add_distance(object, at, piece);
        else
            relocate_to_symbol(object, at, address_fixup(object, symbol, piece), piece->symbol, piece->addend);
    }
}

static void add_alias(Object *object, SymbolId id) {
    const Symbol *alias = symbol_at(object->module, id);
    Definition definition = *object_definition(object, alias->aliasee);
    if (!definition.location.section)
        fail(object->arena->errors, ERROR_INVALID, alias->position, "alias '@%s' must point to a definition",
             alias->name);
    definition.location.offset += (uint64_t)alias->alias_offset;
    const Symbol *aliasee = symbol_at(object->module, alias->aliasee);
    if (aliasee->kind == SYMBOL_VARIABLE && aliasee->linkage == LINKAGE_PRIVATE) definition.size = alias->size;
    *object_definition(object, id) = definition;
}

// Symbols are numbered as they are first mentioned, but a section holds them as they are defined.
static void list_variables(Object *object) {
    const Module *module = object->module;
    ARRAY(uint64_t) keys = {0};
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->kind == SYMBOL_VARIABLE && symbol->is_defined)
            ARRAY_PUSH(object->arena, keys, (uint64_t)symbol->position << 32 | id);
    }
    sort_keys(keys.items, keys.count);
    for (uint32_t i = 0; i < keys.count; i++) ARRAY_PUSH(object->arena, object->variables, (SymbolId)keys.items[i]);
}

static void link_to_associate(Object *object, SymbolId id) {
    const SymbolId associate = symbol_at(object->module, id)->associate;
    const Definition *definition = object_definition(object, associate);
    Section *section = section_at(object, object_definition(object, id)->location.section);
    section->ordered_by = definition->location.section;
    section->associate = associate;
}

void object_add_data(Object *object) {
    const Module *module = object->module;
    list_variables(object);
    for (uint32_t i = 0; i < object->variables.count; i++)
        if (!object_leaves_common(object, symbol_at(module, object->variables.items[i])))
            add_variable(object, object->variables.items[i]);
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        if (symbol_at(module, id)->kind == SYMBOL_ALIAS) add_alias(object, id);
        if (symbol_at(module, id)->has_associate && !object->target->is_jit) link_to_associate(object, id);
    }
    const uint32_t pointer_bytes = object_pointer_bytes(object);
    for (uint32_t i = 0; i < module->initializers.count; i++) {
        const Initializer *initializer = &module->initializers.items[i];
        const SectionId section = object_initializer_section(object, initializer);
        relocate_to_symbol(object, object_reserve_tail(object, section, pointer_bytes, pointer_bytes),
                           object_pointer_fixup(object), initializer->function, 0);
    }
}
