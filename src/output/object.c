// An object's sections, pooled constants and relocations.
#include "output/object.h"

enum {
    LARGEST_CONSTANT_ALIGNMENT = 64,
    USUAL_BYTES_PER_NODE = 8, // of code, with some to spare
};

Object *object_create(const Module *module, const Target *target, Arena *arena) {
    Object *object = ARENA_NEW(arena, Object, 1);
    *object = (Object){.module = module_fork(module, arena),
                       .target = target,
                       .encoding = target->arch->encoding,
                       .linking = target->arch->encoding->linking,
                       .arena = arena};
    object_new_section(object, "", NULL, SECTION_BYTES, 0);
    object->text = object_section(object, ".text", NULL, SECTION_BYTES, IS_LOADED | IS_CODE);
    // Room that is never touched costs nothing, while growing would touch each page twice.
    size_t nodes = 0;
    for (uint32_t i = 0; i < module->definitions.count; i++)
        nodes += symbol_at(module, module->definitions.items[i])->function->nodes.count;
    ARRAY_RESERVE(arena, section_at(object, object->text)->bytes, nodes * USUAL_BYTES_PER_NODE);
    return object;
}

SectionId object_new_section(Object *object, const char *name, const char *comdat, SectionKind kind, uint32_t flags) {
    const Section section = {.name = name, .comdat = comdat, .kind = kind, .flags = flags, .alignment = 1};
    ARRAY_PUSH(object->arena, object->sections, section);
    return object->sections.count - 1;
}

// The JIT does a linker's work as well, and joins the constants and the variables of one name.
static bool suits(const Object *object, const Section *section, uint32_t flags) {
    return !((section->flags ^ flags) &
             (IS_LOADED | IS_CODE | IS_PER_THREAD | (object->target->is_jit ? 0U : IS_WRITABLE)));
}

SectionId object_section(Object *object, const char *name, const char *comdat, SectionKind kind, uint32_t flags) {
    Text key = {object->arena, {0}};
    size_t size = strlen(name);
    if (object->target->is_jit) comdat = NULL;
    if (comdat) {
        text_append(&key, name, size + 1);
        text_add(&key, comdat);
        name = key.chars.items;
        size = key.chars.count;
    }
    const uint32_t number = intern(&object->section_keys, object->arena, name, size);
    if (number == object->latest_sections.count) ARRAY_PUSH(object->arena, object->latest_sections, NO_SECTION);
    SectionId *latest = &object->latest_sections.items[number];
    for (SectionId id = *latest; id; id = section_at(object, id)->namesake) {
        if (!suits(object, section_at(object, id), flags)) continue;
        section_at(object, id)->flags |= flags;
        return id;
    }
    const SectionId id =
        object_new_section(object, interned(&object->section_keys, number)->bytes, comdat, kind, flags);
    section_at(object, id)->namesake = *latest;
    *latest = id;
    return id;
}

SectionId object_find_section(const Object *object, const char *name) {
    const uint32_t number = interner_find(&object->section_keys, name, strlen(name));
    return number == NOT_INTERNED ? NO_SECTION : object->latest_sections.items[number];
}

Location object_reserve_tail(Object *object, SectionId id, uint64_t size, uint32_t alignment) {
    Section *section = section_at(object, id);
    section->alignment = max_u32(section->alignment, alignment);
    const uint64_t offset = align_up(section_size(section), alignment);
    const uint64_t limit =
        section->kind == SECTION_ZEROS ? low_mask(object_pointer_bytes(object) * 8 - 2) : MAX_SECTION_BYTES;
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

Location object_constant(Object *object, Span constant) {
    const uint32_t number = intern(&object->pooled, object->arena, constant.chars, constant.length);
    if (number == object->constant_offsets.count) {
        if (!object->constants) object->constants = object_section(object, ".rodata", NULL, SECTION_BYTES, IS_LOADED);
        const Location at =
            object_reserve(object, object->constants, constant.length, constant_alignment(constant.length));
        memcpy(bytes_at(object, at), constant.chars, constant.length);
        ARRAY_PUSH(object->arena, object->constant_offsets, (uint32_t)at.offset);
    }
    return (Location){object->constants, object->constant_offsets.items[number]};
}

void relocate_to_symbol(Object *object, Location at, FixupKind kind, SymbolId symbol, int64_t addend) {
    object_definition(object, symbol)->is_used = true;
    Section *section = section_at(object, at.section);
    ARRAY_PUSH(object->arena, section->relocations, (Relocation){(uint32_t)at.offset, kind, symbol, {0, 0}, addend});
}

void relocate_to_location(Object *object, Location at, FixupKind kind, Location to, int64_t addend) {
    Section *section = section_at(object, at.section);
    ARRAY_PUSH(object->arena, section->relocations, (Relocation){(uint32_t)at.offset, kind, NO_SYMBOL, to, addend});
}

void object_add_mapping_symbol(Object *object, const char *name, Location location) {
    ARRAY_PUSH(object->arena, object->mapping_symbols, (MappingSymbol){name, location});
}
