// Saves and restores with one walk, so the two cannot disagree.
#include "llvm/engine/image.h"

#include "base/text.h"
#include "target/registry.h"

static const char signature[] = "riffle image";

typedef struct {
    Arena *arena;
    bool is_saving;
    Text saved;
    Span unread;
} Walk;

// Returns where the bytes are: when saving, `bytes`.
static const void *pass_bytes(Walk *walk, const void *bytes, size_t size) {
    if (walk->is_saving) {
        if (size) text_append(&walk->saved, bytes, size);
        return bytes;
    }
    if (size > walk->unread.length) fail(walk->arena->errors, ERROR_INVALID, NO_POSITION, "cached code is cut short");
    bytes = walk->unread.chars;
    walk->unread = (Span){walk->unread.chars + size, walk->unread.length - (uint32_t)size};
    return bytes;
}

static void pass_value(Walk *walk, void *value, size_t size) {
    const void *bytes = pass_bytes(walk, value, size);
    if (!walk->is_saving && size) memcpy(value, bytes, size);
}

#define PASS(walk, value) pass_value(walk, &(value), sizeof(value))

// When restoring, makes zeroed room for the items.
#define PASS_COUNT(walk, array)                                                                                        \
    (PASS(walk, (array).count),                                                                                        \
     (void)((walk)->is_saving || ((array).items = arena_allocate_zeroed(                                               \
                                      (walk)->arena, ((array).capacity = (array).count) * sizeof *(array).items))))

// Of items that hold no pointers.
#define PASS_ARRAY(walk, array)                                                                                        \
    (PASS_COUNT(walk, array), pass_value(walk, (array).items, (array).count * sizeof *(array).items))

static void pass_string(Walk *walk, const char **string) {
    uint32_t size = walk->is_saving ? (uint32_t)strlen(*string) + 1 : 0;
    PASS(walk, size);
    *string = pass_bytes(walk, *string, size);
}

// The module's symbols are frozen, so what is saved is a copy.
static void pass_symbol(Walk *walk, Symbol *place) {
    Symbol symbol = *place;
    pass_string(walk, &symbol.name);
    PASS(walk, symbol.kind);
    PASS(walk, symbol.linkage);
    PASS(walk, symbol.is_defined);
    PASS(walk, symbol.tls);
    PASS(walk, symbol.alignment);
    PASS(walk, symbol.aliasee);
    // Other modules are linked to it before its resolver could run.
    if (symbol.is_ifunc)
        fail(walk->arena->errors, ERROR_UNSUPPORTED, NO_POSITION, "this JIT does not support the ifunc '@%s'",
             symbol.name);
    symbol.position = NO_POSITION;
    if (!walk->is_saving) *place = symbol;
}

static void pass_section(Walk *walk, Section *section) {
    pass_string(walk, &section->name);
    PASS(walk, section->kind);
    PASS(walk, section->flags);
    PASS(walk, section->alignment);
    PASS(walk, section->namesake);
    PASS(walk, section->tail_size);
    PASS(walk, section->bytes.count);
    section->bytes.items = (uint8_t *)pass_bytes(walk, section->bytes.items, section->bytes.count);
    PASS_ARRAY(walk, section->relocations);
    PASS_COUNT(walk, section->overlays);
    for (uint32_t i = 0; i < section->overlays.count; i++) {
        Overlay *overlay = &section->overlays.items[i];
        PASS(walk, overlay->offset);
        PASS(walk, overlay->size);
        overlay->bytes = pass_bytes(walk, overlay->bytes, overlay->size);
    }
}

static void pass_object(Walk *walk, Object *object) {
    Module *module = object->module;
    if (memcmp(pass_bytes(walk, signature, sizeof signature), signature, sizeof signature) != 0)
        fail(walk->arena->errors, ERROR_INVALID, NO_POSITION, "cached code was not made by riffle");
    PASS_COUNT(walk, module->symbols);
    for (SymbolId id = 0; id < module->symbols.count; id++) pass_symbol(walk, symbol_at(module, id));
    PASS_ARRAY(walk, module->definitions);
    PASS_COUNT(walk, object->sections);
    for (SectionId id = 0; id < object->sections.count; id++) pass_section(walk, section_at(object, id));
    PASS_ARRAY(walk, object->definitions);
    PASS_ARRAY(walk, object->unwind_entries);
    PASS(walk, object->unwind_table);
}

Span save_image(Object *object) {
    Walk walk = {.arena = object->arena, .is_saving = true, .saved = {object->arena, {0}}};
    pass_object(&walk, object);
    return (Span){walk.saved.chars.items, walk.saved.chars.count};
}

// For `__start_NAME` and `__stop_NAME`.
static void index_sections(Object *object) {
    for (SectionId id = 1; id < object->sections.count; id++) {
        const char *name = section_at(object, id)->name;
        const uint32_t number = intern(&object->section_keys, object->arena, name, strlen(name));
        if (number == object->latest_sections.count) ARRAY_PUSH(object->arena, object->latest_sections, id);
        object->latest_sections.items[number] = id;
    }
}

Object *restore_image(Span image, Arena *arena) {
    const Platform host = host_platform();
    Target *target = ARENA_NEW(arena, Target, 1);
    *target = (Target){.arch = host.arch, .layout = host.name->layout, .is_pic = true, .is_jit = true};
    Object *object = object_create(module_create(arena, target->layout), target, arena);
    pass_object(&(Walk){.arena = arena, .unread = image}, object);
    index_sections(object);
    return object;
}
