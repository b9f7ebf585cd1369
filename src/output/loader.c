// The JIT's linker. One mapping holds the read-only sections and the GOT, then, from a new page on, the writable ones.
// Code reaches whatever is outside the module through the GOT, so that may lie at any distance.
#include "output/loader.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

// A caller built with UBSan reads the bytes before a function that it calls.
enum { BYTES_BEFORE_CODE = 16 };

typedef struct {
    Object *object;
    SymbolFinder *find;
    const void *finder;
    uint8_t *start;      // also serves as the TOC
    uint64_t *addresses; // by SectionId; offsets until there is a mapping
    uint64_t *outside;   // by SymbolId: the address of an undefined symbol
    uint32_t *got_slots; // by SymbolId: its entry plus one, or 0
    SectionId got;
} Loader;

static uint32_t relocation_flags(const Loader *l, const Section *section, const Relocation *relocation) {
    return section->flags & SHF_EXECINSTR ? l->object->encoding->relocation_flags(relocation->type) : 0;
}

static void make_got(Loader *l) {
    Object *object = l->object;
    const uint32_t word = object_pointer_bytes(object);
    l->got = object_section(object, ".got", NULL, SHT_PROGBITS, SHF_ALLOC);
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        for (uint32_t i = 0; i < section->relocations.count; i++) {
            const SymbolId symbol = section->relocations.items[i].symbol;
            if (!(relocation_flags(l, section, &section->relocations.items[i]) & RELOCATION_THROUGH_GOT)) continue;
            if (l->got_slots[symbol]) continue;
            const Location entry = object_reserve_tail(object, l->got, word, word);
            l->got_slots[symbol] = (uint32_t)entry.offset + 1;
            relocate_to_symbol(object, entry, object->encoding->pointer_relocation, symbol, 0);
        }
    }
}

// Places the sections that are writable, or those that are not, and returns where their pages end.
static uint64_t place_sections(const Loader *l, uint32_t writable, uint64_t offset, uint64_t page) {
    for (SectionId id = 1; id < l->object->sections.count; id++) {
        const Section *section = section_at(l->object, id);
        if ((section->flags & SHF_WRITE) != writable) continue;
        if (section->alignment > page || (writable && section->flags & SHF_EXECINSTR))
            fail(l->object->arena->errors, ERROR_UNSUPPORTED, NO_POSITION,
                 "the JIT cannot load section '%s', which is %s", section->name,
                 section->alignment > page ? "aligned to more than a page" : "both code and data");
        l->addresses[id] = align_up(offset, section->alignment);
        offset = l->addresses[id] + section_size(section);
        if (offset > INT32_MAX)
            fail(l->object->arena->errors, ERROR_LIMIT, NO_POSITION, "the JIT cannot load a module of over 2 GiB");
    }
    return align_up(offset, page);
}

static void find_outside_symbols(const Loader *l) {
    const Module *module = l->object->module;
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->is_defined || !object_definition(l->object, id)->is_used) continue;
        const bool is_toc = strcmp(symbol->name, ".TOC.") == 0;
        l->outside[id] = (uintptr_t)(is_toc ? l->start : l->find(l->finder, linker_name(symbol)));
        if (!l->outside[id] && symbol->linkage != LINKAGE_WEAK)
            fail(l->object->arena->errors, ERROR_INVALID, symbol->position, "undefined symbol '%s'",
                 linker_name(symbol));
    }
}

static uint64_t address_of(const Loader *l, Location location) {
    return l->addresses[location.section] + location.offset;
}

static uint64_t relocation_value(const Loader *l, const Relocation *relocation, uint32_t flags) {
    if (relocation->symbol == NO_SYMBOL) return address_of(l, relocation->location);
    if (flags & RELOCATION_THROUGH_GOT) return l->addresses[l->got] + l->got_slots[relocation->symbol] - 1;
    const Definition *definition = object_definition(l->object, relocation->symbol);
    if (flags & RELOCATION_CALL && definition->code.section)
        return address_of(l, definition->code) + definition->local_entry_offset;
    return definition->location.section ? address_of(l, definition->location) : l->outside[relocation->symbol];
}

static bool patch_data(const Loader *l, uint32_t type, uint8_t *bytes, uint64_t address, uint64_t value) {
    const Encoding *encoding = l->object->encoding;
    const uint32_t word = object_pointer_bytes(l->object);
    const bool is_absolute = type == encoding->pointer_relocation || type == encoding->absolute32_relocation;
    const bool is_word = type == encoding->pointer_relocation || type == encoding->relative64_relocation;
    if (!is_absolute) value -= address;
    store_integer(bytes, value, is_word ? word : 4, l->object->target->layout.big_endian);
    return is_word || word == 4 || (is_absolute ? value <= UINT32_MAX : fits_signed((int64_t)value, 32));
}

static void relocate(const Loader *l, SectionId id, const Relocation *relocation) {
    const Object *object = l->object;
    const Section *section = section_at(object, id);
    const uint32_t flags = relocation_flags(l, section, relocation);
    uint64_t value = relocation_value(l, relocation, flags) + (uint64_t)relocation->addend;
    if (flags & RELOCATION_FROM_TOC) value -= (uintptr_t)l->start;
    uint8_t *bytes = section->bytes.items + relocation->offset;
    const uint64_t address = l->addresses[id] + relocation->offset;

    const bool is_toc_pointer = relocation->symbol == NO_SYMBOL && relocation->location.section == NO_SECTION;
    const uint32_t type = is_toc_pointer ? object->encoding->pointer_relocation : relocation->type;
    const bool is_code = section->flags & SHF_EXECINSTR && type != object->encoding->pointer_relocation;
    if (is_code ? object->encoding->patch(object->target, type, bytes, address, value)
                : patch_data(l, type, bytes, address, value))
        return;
    fail(object->arena->errors, ERROR_LIMIT, NO_POSITION, "'%s' is out of reach of a reference in section '%s'",
         relocation->symbol == NO_SYMBOL ? section_at(object, relocation->location.section)->name
                                         : symbol_at(object->module, relocation->symbol)->name,
         section->name);
}

// Afterward each section's bytes are those in the mapping, relocated.
static void move_sections(const Loader *l) {
    for (SectionId id = 1; id < l->object->sections.count; id++) {
        Section *section = section_at(l->object, id);
        if (section->type == SHT_NOBITS) continue;
        uint8_t *place = l->start + (l->addresses[id] - (uintptr_t)l->start);
        const uint32_t size = (uint32_t)section_size(section);
        copy_section(section, place);
        section->bytes = (ByteArray){place, size, size};
        section->tail_size = section->overlays.count = 0;
        for (uint32_t i = 0; i < section->relocations.count; i++) relocate(l, id, &section->relocations.items[i]);
        section->relocations.count = 0;
        if (section->flags & SHF_EXECINSTR) __builtin___clear_cache((char *)place, (char *)place + size);
    }
}

const uint64_t *load_object(Object *object, SymbolFinder *find, const void *finder, Mapping *mapping) {
    Arena *arena = object->arena;
    const uint32_t symbol_count = object->module->symbols.count;
    Loader l = {.object = object,
                .find = find,
                .finder = finder,
                .outside = ARENA_ZEROED(arena, uint64_t, symbol_count),
                .got_slots = ARENA_ZEROED(arena, uint32_t, symbol_count)};
    make_got(&l);
    l.addresses = ARENA_ZEROED(arena, uint64_t, object->sections.count);
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const size_t read_only_size = (size_t)place_sections(&l, 0, BYTES_BEFORE_CODE, page);
    const size_t size = (size_t)place_sections(&l, SHF_WRITE, read_only_size, page);

    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) fail(arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    l.start = pages;
    *mapping = (Mapping){pages, size};
    for (SectionId id = 0; id < object->sections.count; id++) l.addresses[id] += (uintptr_t)pages;
    find_outside_symbols(&l);
    move_sections(&l);
    if (mprotect(pages, read_only_size, PROT_READ | PROT_EXEC) != 0)
        fail(arena->errors, errno == ENOMEM ? ERROR_OUT_OF_MEMORY : ERROR_UNSUPPORTED, NO_POSITION,
             "the system refuses to make memory executable");
    return l.addresses;
}

void unload_object(Mapping mapping) {
    if (mapping.start) munmap(mapping.start, mapping.size);
}
