// The JIT's linker. It sorts the sections into variables, constants and code, which the GOT and the unwind table
// follow. Code reaches whatever is outside the module through the GOT, so that may lie at any distance.
#include "output/loader.h"

#include "output/jit/thread_locals.h"

#include <dlfcn.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

// A caller built with UBSan reads the bytes before a function that it calls.
enum { BYTES_BEFORE_CODE = 16 };

struct Loader {
    Object *object;
    SymbolFinder *find;
    const void *finder;
    Allotment *memory;
    uint8_t *toc;
    uint64_t *addresses; // by SectionId; offsets until there is memory
    uint64_t *outside;   // by SymbolId: the address of an undefined symbol, or of what an ifunc stands for
    uint32_t *got_slots; // by SymbolId: its entry plus one, or 0
    SectionId got;
    IndexArray thread_locals, ifuncs; // their symbols
    bool has_own_memory;
};

static uint32_t steps_of(const Loader *l, const Relocation *relocation) {
    return l->object->linking->fixups[relocation->kind].steps;
}

static void make_got(Loader *l) {
    Object *object = l->object;
    const uint32_t word = object_pointer_bytes(object);
    l->got = object_new_section(object, ".got", NULL, SECTION_BYTES, IS_LOADED);
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        for (uint32_t i = 0; i < section->relocations.count; i++) {
            const SymbolId symbol = section->relocations.items[i].symbol;
            if (!(steps_of(l, &section->relocations.items[i]) & LINK_THROUGH_GOT)) continue;
            if (l->got_slots[symbol]) continue;
            const Location entry = object_reserve_tail(object, l->got, word, word);
            l->got_slots[symbol] = (uint32_t)entry.offset + 1;
            relocate_to_symbol(object, entry, object_pointer_fixup(object), symbol, 0);
        }
    }
}

static bool names_ifunc(const Loader *l, const Relocation *relocation) {
    return relocation->symbol != NO_SYMBOL && symbol_at(l->object->module, relocation->symbol)->is_ifunc &&
           !(steps_of(l, relocation) & LINK_THROUGH_GOT);
}

// A thread-local that is not defined gets a header, in case it is the process's. What holds the address of an ifunc
// stays writable, since its resolver can run only once the rest is sealed.
static void prepare_special_symbols(Loader *l) {
    Object *object = l->object;
    SectionId headers = NO_SECTION;
    for (SymbolId id = 0; id < object->module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(object->module, id);
        if (symbol->is_ifunc) ARRAY_PUSH(object->arena, l->ifuncs, id);
        if (!symbol->tls || symbol->kind != SYMBOL_VARIABLE) continue;
        if (!symbol->is_defined && !object_definition(object, id)->is_used) continue;
        ARRAY_PUSH(object->arena, l->thread_locals, id);
        if (symbol->is_defined) continue;
        if (!headers) headers = object_new_section(object, ".tbss", NULL, SECTION_ZEROS, IS_LOADED | IS_WRITABLE);
        object_definition(object, id)->location = reserve_thread_local(object, headers, 0, 1);
    }
    for (SectionId id = 1; l->ifuncs.count && id < object->sections.count; id++) {
        Section *section = section_at(object, id);
        for (uint32_t i = 0; i < section->relocations.count; i++)
            if (names_ifunc(l, &section->relocations.items[i])) section->flags |= IS_WRITABLE;
    }
}

static Part part_of(const Loader *l, SectionId id) {
    const uint32_t flags = section_at(l->object, id)->flags;
    if (flags & IS_WRITABLE) return PART_VARIABLES;
    if (flags & IS_CODE || l->has_own_memory) return PART_CODE;
    return id == l->got || id == l->object->unwind_table ? PART_CODE : PART_CONSTANTS;
}

static void place_sections(Loader *l, const OwnMemory *own) {
    const Object *object = l->object;
    MemoryRequest request = {.sizes[PART_CODE] = BYTES_BEFORE_CODE,
                             .has_got = section_size(section_at(object, l->got)) != 0};
    uint64_t *sizes = request.sizes;
    uint32_t *alignments = request.alignments;
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        const Part part = part_of(l, id);
        if (section->alignment > (uint32_t)sysconf(_SC_PAGESIZE))
            fail(object->arena->errors, ERROR_UNSUPPORTED, NO_POSITION,
                 "the JIT cannot load section '%s', which is aligned to more than a page", section->name);
        alignments[part] = max_u32(alignments[part], section->alignment);
        l->addresses[id] = align_up(sizes[part], section->alignment);
        sizes[part] = l->addresses[id] + section_size(section);
        if (sizes[part] > INT32_MAX) break; // too large to load
    }
    if (sizes[PART_VARIABLES] < alignments[PART_VARIABLES]) sizes[PART_VARIABLES] = alignments[PART_VARIABLES];
    if (own)
        own->allot(own->user, &request, l->memory->starts, object->arena->errors);
    else
        allot_memory(l->memory, object->target, sizes, object->unwind_entries.count, object->arena->errors);
    l->toc = l->memory->starts[PART_CODE];
    l->addresses[NO_SECTION] = (uintptr_t)l->toc;
    for (SectionId id = 1; id < object->sections.count; id++)
        l->addresses[id] += (uintptr_t)l->memory->starts[part_of(l, id)];
}

// The TOC, and the bounds of the module's named sections; 0 for any other symbol.
static uint64_t linker_defined_address(const Loader *l, const Symbol *symbol) {
    static const char start[] = "__start_", stop[] = "__stop_";
    const char *name = linker_name(symbol);
    if (strcmp(name, ".TOC.") == 0) return (uintptr_t)l->toc;
    const bool is_start = strncmp(name, start, strlen(start)) == 0;
    if (!is_start && strncmp(name, stop, strlen(stop)) != 0) return 0;
    const SectionId id = object_find_section(l->object, name + strlen(is_start ? start : stop));
    if (!id) return 0;
    const Section *section = section_at(l->object, id);
    if (section->namesake)
        fail(l->object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "the JIT keeps the code and the data of section '%s' apart, so '%s' has no value", section->name, name);
    return l->addresses[id] + (is_start ? 0 : section_size(section));
}

static void find_outside_symbols(const Loader *l) {
    const Module *module = l->object->module;
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->is_assembled)
            l->outside[id] = object_definition(l->object, id)->location.offset; // if it is a number
        if (symbol->is_defined || !object_definition(l->object, id)->is_used) continue;
        l->outside[id] = linker_defined_address(l, symbol);
        if (!l->outside[id]) l->outside[id] = (uintptr_t)l->find(l->finder, linker_name(symbol));
        if (!l->outside[id] && symbol->linkage != LINKAGE_WEAK)
            fail(l->object->arena->errors, ERROR_INVALID, symbol->position, "undefined symbol '%s'",
                 linker_name(symbol));
    }
}

static uint64_t address_of(const Loader *l, Location location) {
    return l->addresses[location.section] + location.offset;
}

static void register_thread_local(const Loader *l, SymbolId id) {
    const Symbol *symbol = symbol_at(l->object->module, id);
    const Definition *definition = object_definition(l->object, id);
    void *value = loaded_pointer(l->memory, address_of(l, definition->location));
    *header_of_thread_local(value) = (ThreadLocalHeader){
        .owner = l->memory, .size = (size_t)definition->size, .alignment = max_u32(symbol->alignment, sizeof(void *))};
    l->memory->has_thread_locals = true;
    add_thread_local(value, symbol->is_defined ? NULL : linker_name(symbol), l->object->arena->errors);
}

// It is another load's, or else one that each thread can ask the dynamic linker for.
static void link_thread_local(const Loader *l, SymbolId id) {
    const Symbol *symbol = symbol_at(l->object->module, id);
    const void *found = loaded_pointer(l->memory, l->outside[id]);
    if (is_thread_local(found))
        object_definition(l->object, id)->location = (Location){NO_SECTION, 0};
    else if (found == dlsym(RTLD_DEFAULT, linker_name(symbol)))
        register_thread_local(l, id);
    else
        fail(l->object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "the thread-local '%s' was given one address for all threads", linker_name(symbol));
}

static uint64_t relocation_value(const Loader *l, const Relocation *relocation, uint32_t steps) {
    if (relocation->symbol == NO_SYMBOL) return address_of(l, relocation->location);
    if (steps & LINK_THROUGH_GOT) return l->addresses[l->got] + l->got_slots[relocation->symbol] - 1;
    if (l->ifuncs.count && names_ifunc(l, relocation)) return l->outside[relocation->symbol];
    const Definition *definition = object_definition(l->object, relocation->symbol);
    if (steps & LINK_TO_CODE && definition->code.section)
        return address_of(l, definition->code) + definition->local_entry_offset;
    return definition->location.section ? address_of(l, definition->location) : l->outside[relocation->symbol];
}

static bool patch_data(const Loader *l, FixupKind kind, uint8_t *bytes, uint64_t address, uint64_t value) {
    if (kind == FIXUP_RELATIVE31) { // within the code, which is less than 1 GiB
        store_integer(bytes, (value - address) & INT32_MAX, 4, l->object->target->layout.big_endian);
        return true;
    }
    const uint32_t word = object_pointer_bytes(l->object);
    const bool is_absolute = kind != FIXUP_RELATIVE32 && kind != FIXUP_RELATIVE64;
    const bool is_word = kind != FIXUP_RELATIVE32 && kind != FIXUP_ABSOLUTE32;
    if (!is_absolute) value -= address;
    store_integer(bytes, value, is_word ? word : 4, l->object->target->layout.big_endian);
    return is_word || word == 4 || (is_absolute ? value <= UINT32_MAX : fits_signed((int64_t)value, 32));
}

static void relocate(const Loader *l, SectionId id, const Relocation *relocation) {
    const Object *object = l->object;
    const Section *section = section_at(object, id);
    const uint32_t steps = steps_of(l, relocation);
    uint64_t value = relocation_value(l, relocation, steps) + (uint64_t)relocation->addend;
    if (steps & LINK_FROM_TOC) value -= (uintptr_t)l->toc;
    uint8_t *bytes = section->bytes.items + relocation->offset;
    const uint64_t address = l->addresses[id] + relocation->offset;

    const FixupKind kind = relocation->kind;
    if (kind > FIXUP_LAST_SHARED ? object->encoding->patch(object->target, kind, bytes, address, value)
                                 : patch_data(l, kind, bytes, address, value))
        return;
    fail(object->arena->errors, ERROR_LIMIT, NO_POSITION, "'%s' is out of reach of a reference in section '%s'",
         relocation->symbol == NO_SYMBOL ? section_at(object, relocation->location.section)->name
                                         : symbol_at(object->module, relocation->symbol)->name,
         section->name);
}

// Afterward each section's bytes are those in memory, relocated but for the addresses of ifuncs.
static void move_sections(const Loader *l) {
    for (SectionId id = 1; id < l->object->sections.count; id++) {
        Section *section = section_at(l->object, id);
        if (section->kind == SECTION_ZEROS) continue;
        uint8_t *place = loaded_pointer(l->memory, l->addresses[id]);
        const uint32_t size = (uint32_t)section_size(section);
        copy_section(section, place);
        section->bytes = (ByteArray){place, size, size};
        section->tail_size = section->overlays.count = 0;
        uint32_t waiting = 0;
        for (uint32_t i = 0; i < section->relocations.count; i++) {
            const Relocation *relocation = &section->relocations.items[i];
            if (l->ifuncs.count && names_ifunc(l, relocation))
                section->relocations.items[waiting++] = *relocation;
            else
                relocate(l, id, relocation);
        }
        section->relocations.count = waiting;
        if (section->flags & IS_CODE) __builtin___clear_cache((char *)place, (char *)place + size);
    }
}

// With the arguments that glibc gives it.
static uint64_t call_resolver(void *resolver) {
#ifdef __linux__
    const unsigned long capabilities[3] = {sizeof capabilities, getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
#else
    const unsigned long capabilities[3] = {sizeof capabilities};
#endif
    unsigned long first = capabilities[1];
#ifdef __aarch64__
    first |= 1UL << 62; // the second argument is there
#endif
    return (uintptr_t)((void *(*)(unsigned long, const unsigned long *))resolver)(first, capabilities);
}

static void resolve_ifuncs(const Loader *l) {
    for (uint32_t i = 0; i < l->ifuncs.count; i++) {
        const Location resolver = object_definition(l->object, l->ifuncs.items[i])->location;
        l->outside[l->ifuncs.items[i]] = call_resolver(loaded_pointer(l->memory, address_of(l, resolver)));
    }
    for (SectionId id = 1; id < l->object->sections.count; id++) {
        Section *section = section_at(l->object, id);
        for (uint32_t i = 0; i < section->relocations.count; i++) relocate(l, id, &section->relocations.items[i]);
        section->relocations.count = 0;
    }
}

void *ifunc_choice(const Loader *l, SymbolId id) { return loaded_pointer(l->memory, l->outside[id]); }

static const UnwoundFunction *functions_in_order(const Loader *l) {
    const Object *object = l->object;
    const UnwindEntry *entries = object->unwind_entries.items;
    const uint32_t count = object->unwind_entries.count;
    uint64_t *keys = ARENA_NEW(object->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) keys[i] = (address_of(l, entries[i].code) - (uintptr_t)l->toc) << 32 | i;
    sort_keys(keys, count);
    UnwoundFunction *functions = ARENA_NEW(object->arena, UnwoundFunction, count);
    for (uint32_t i = 0; i < count; i++) {
        const UnwindEntry entry = entries[(uint32_t)keys[i]];
        functions[i] = (UnwoundFunction){loaded_pointer(l->memory, address_of(l, entry.code)),
                                         loaded_pointer(l->memory, address_of(l, entry.description))};
    }
    return functions;
}

Loader *place_object(Object *object, Allotment *memory, const OwnMemory *own) {
    Arena *arena = object->arena;
    const uint32_t symbol_count = object->module->symbols.count;
    Loader *l = ARENA_NEW(arena, Loader, 1);
    *l = (Loader){.object = object,
                  .memory = memory,
                  .outside = ARENA_ZEROED(arena, uint64_t, symbol_count),
                  .got_slots = ARENA_ZEROED(arena, uint32_t, symbol_count),
                  .has_own_memory = own};
    make_got(l);
    prepare_special_symbols(l);
    l->addresses = ARENA_ZEROED(arena, uint64_t, object->sections.count);
    place_sections(l, own);
    for (uint32_t i = 0; i < l->thread_locals.count; i++)
        if (symbol_at(object->module, l->thread_locals.items[i])->is_defined)
            register_thread_local(l, l->thread_locals.items[i]);
    return l;
}

const uint64_t *section_addresses(const Loader *l) { return l->addresses; }

void link_object(Loader *l, SymbolFinder *find, const void *finder) {
    l->find = find;
    l->finder = finder;
    find_outside_symbols(l);
    for (uint32_t i = 0; i < l->thread_locals.count; i++)
        if (!symbol_at(l->object->module, l->thread_locals.items[i])->is_defined)
            link_thread_local(l, l->thread_locals.items[i]);
    move_sections(l);
    if (l->has_own_memory) return;
    seal_memory(l->memory, functions_in_order(l), l->object->unwind_entries.count, l->object->arena->errors);
    if (l->ifuncs.count) resolve_ifuncs(l);
}
