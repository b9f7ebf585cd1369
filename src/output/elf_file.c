// Writes a relocatable ELF file of either word size and byte order. Its sections are, in order: the comdat groups,
// the object's own, their relocations, the symbols, the strings, and the symbols' section numbers if those need more
// than 16 bits.
#include "output/elf_file.h"

#include "output/debug/debug.h"
#include "output/elf_symbols.h"
#include "output/notes.h"

#include <elf.h>

// No linker needs a section's place in the file to be aligned further.
enum { LARGEST_FILE_ALIGNMENT = 64 };
enum { MAX_ELF32_SYMBOLS = 1 << 24 }; // that a relocation can name

typedef struct {
    uint32_t name, type, flags, link, info, alignment, entry_size;
    uint64_t address, offset, size;
} SectionHeader;

typedef struct {
    Object *object;
    uint32_t word; // bytes in an address
    bool big_endian;
    Interner comdats;
    IndexArray *group_members; // by the number of the comdat
    ElfSymbols table;
    uint32_t next_label;
    ARRAY(SectionHeader) headers;
    uint32_t symbol_section;
    uint64_t size;
    uint8_t *file, *cursor;
} ElfWriter;

static inline void put(ElfWriter *w, uint64_t value, uint32_t size) {
    store_integer(w->cursor, value, size, w->big_endian);
    w->cursor += size;
}

static inline void put_word(ElfWriter *w, uint64_t value) {
    if (w->word == 8)
        put(w, value, 8);
    else
        put(w, value, 4);
}

static uint32_t file_header_size(const ElfWriter *w) { return w->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr); }
static uint32_t section_header_size(const ElfWriter *w) {
    return w->word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

// From SHN_LORESERVE on, a section's number does not fit the 16-bit fields, which then say to look elsewhere.
static uint32_t short_index(uint32_t index) { return index < SHN_LORESERVE ? index : SHN_XINDEX; }
static uint32_t string_section(const ElfWriter *w) { return w->symbol_section + 1; }
static bool has_long_indices(const ElfWriter *w) { return string_section(w) + 1 >= SHN_LORESERVE; }

static void add_header(ElfWriter *w, const char *prefix, const char *name, SectionHeader header) {
    header.name = elf_add_string(&w->table.strings, prefix, name);
    ARRAY_PUSH(w->object->arena, w->headers, header);
}

static void add_to_group(ElfWriter *w, const Section *section) {
    if (!section->comdat) return;
    IndexArray *members = &w->group_members[interner_find(&w->comdats, section->comdat, strlen(section->comdat))];
    ARRAY_PUSH(w->object->arena, *members, w->headers.count);
}

static uint32_t section_type(SectionKind kind) {
    enum {
        SHT_LLVM_LINKER_OPTIONS = 0x6fff4c01,
        SHT_LLVM_ADDRSIG = 0x6fff4c03,
        SHT_LLVM_DEPENDENT_LIBRARIES = 0x6fff4c04
    };
    static const uint32_t types[SECTION_KIND_COUNT] = {
        [SECTION_BYTES] = SHT_PROGBITS,
        [SECTION_ZEROS] = SHT_NOBITS,
        [SECTION_NOTE] = SHT_NOTE,
        [SECTION_FIRST_CONSTRUCTORS] = SHT_PREINIT_ARRAY,
        [SECTION_CONSTRUCTORS] = SHT_INIT_ARRAY,
        [SECTION_DESTRUCTORS] = SHT_FINI_ARRAY,
        [SECTION_EXCEPTION_INDEX] = SHT_ARM_EXIDX,
        [SECTION_ATTRIBUTES] = SHT_ARM_ATTRIBUTES,
        [SECTION_LIBRARIES] = SHT_LLVM_DEPENDENT_LIBRARIES,
        [SECTION_LINKER_OPTIONS] = SHT_LLVM_LINKER_OPTIONS,
        [SECTION_ADDRESS_TABLE] = SHT_LLVM_ADDRSIG,
    };
    return types[kind];
}

static uint32_t section_flags(const Section *section) {
    static const struct {
        uint32_t own, elf;
    } pairs[] = {{IS_LOADED, SHF_ALLOC},
                 {IS_WRITABLE, SHF_WRITE},
                 {IS_CODE, SHF_EXECINSTR},
                 {IS_PER_THREAD, SHF_TLS},
                 {IS_ORDERED, SHF_LINK_ORDER},
                 {IS_RETAINED, SHF_GNU_RETAIN},
                 {IS_STRINGS, SHF_MERGE | SHF_STRINGS},
                 {IS_EXCLUDED, SHF_EXCLUDE}};
    uint32_t flags = section->comdat ? SHF_GROUP : 0;
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        if (section->flags & pairs[i].own) flags |= pairs[i].elf;
    return flags;
}

static void add_object_headers(ElfWriter *w, const uint64_t *addresses) {
    const Object *object = w->object;
    const uint32_t shift = w->table.first_section - 1;
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        add_to_group(w, section);
        add_header(w, "", section->name,
                   (SectionHeader){.type = section_type(section->kind),
                                   .flags = section_flags(section),
                                   .link = section->ordered_by ? section->ordered_by + shift : 0,
                                   .alignment = section->alignment,
                                   .entry_size = section->flags & IS_STRINGS ? 1 : 0,
                                   .address = addresses && section->flags & IS_LOADED ? addresses[id] : 0,
                                   .size = section_size(section)});
        if (section->kind == SECTION_ADDRESS_TABLE) ARRAY_LAST(w->headers).link = w->symbol_section;
    }
    const bool in_place = object->linking->store_addend != NULL;
    const uint32_t entry_size = w->word * (in_place ? 2 : 3);
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        if (!section->relocations.count) continue;
        add_to_group(w, section);
        add_header(w, in_place ? ".rel" : ".rela", section->name,
                   (SectionHeader){.type = in_place ? SHT_REL : SHT_RELA,
                                   .flags = SHF_INFO_LINK | (section->comdat ? SHF_GROUP : 0U),
                                   .link = w->symbol_section,
                                   .info = id + shift,
                                   .alignment = w->word,
                                   .entry_size = entry_size,
                                   .size = (uint64_t)section->relocations.count * entry_size});
    }
}

static void add_headers(ElfWriter *w, const uint64_t *addresses) {
    const uint32_t group_count = w->comdats.entries.count;
    w->group_members = ARENA_ZEROED(w->object->arena, IndexArray, group_count);
    ARRAY_RESERVE(w->object->arena, w->headers, w->symbol_section + 3);
    ARRAY_PUSH(w->object->arena, w->headers, (SectionHeader){0});
    for (uint32_t i = 0; i < group_count; i++)
        add_header(w, "", ".group",
                   (SectionHeader){.type = SHT_GROUP,
                                   .link = w->symbol_section,
                                   .info = w->table.group_symbols[i],
                                   .alignment = 4,
                                   .entry_size = 4});
    add_object_headers(w, addresses);
    for (uint32_t i = 0; i < group_count; i++)
        w->headers.items[1 + i].size = (1 + w->group_members[i].count) * UINT64_C(4);
    const uint32_t symbol_size = w->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    add_header(w, "", ".symtab",
               (SectionHeader){.type = SHT_SYMTAB,
                               .link = string_section(w),
                               .info = w->table.first_global,
                               .alignment = w->word,
                               .entry_size = symbol_size,
                               .size = (uint64_t)w->table.symbols.count * symbol_size});
    add_header(w, "", ".strtab", (SectionHeader){.type = SHT_STRTAB, .alignment = 1});
    if (has_long_indices(w)) {
        add_header(w, "", ".symtab_shndx",
                   (SectionHeader){.type = SHT_SYMTAB_SHNDX,
                                   .link = w->symbol_section,
                                   .alignment = 4,
                                   .entry_size = 4,
                                   .size = w->table.symbols.count * UINT64_C(4)});
        w->headers.items[0].size = w->headers.count;
        if (short_index(string_section(w)) == SHN_XINDEX) w->headers.items[0].link = string_section(w);
    }
    w->headers.items[string_section(w)].size = w->table.strings.chars.count;
}

// Returns the offset of the section headers.
static uint64_t lay_out_file(ElfWriter *w) {
    uint64_t offset = file_header_size(w);
    for (uint32_t i = 1; i < w->headers.count; i++) {
        SectionHeader *header = &w->headers.items[i];
        header->offset = offset = align_up(offset, min_u32(header->alignment, LARGEST_FILE_ALIGNMENT));
        if (header->type != SHT_NOBITS) offset += header->size;
    }
    offset = align_up(offset, w->word);
    w->size = offset + (uint64_t)w->headers.count * section_header_size(w);
    if (w->size > INT32_MAX) fail(w->object->arena->errors, ERROR_LIMIT, NO_POSITION, "the object would exceed 2 GiB");
    return offset;
}

static void put_file_header(ElfWriter *w, uint64_t headers_offset) {
    const Linking *linking = w->object->linking;
    memcpy(w->file, ELFMAG, SELFMAG);
    w->file[EI_CLASS] = w->word == 8 ? ELFCLASS64 : ELFCLASS32;
    w->file[EI_DATA] = w->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    w->file[EI_VERSION] = EV_CURRENT;
    // GNU ld heeds SHF_GNU_RETAIN only in a file that says it is for GNU.
    for (uint32_t i = 1; i < w->headers.count; i++)
        if (w->headers.items[i].flags & SHF_GNU_RETAIN) w->file[EI_OSABI] = ELFOSABI_GNU;
    if (w->table.has_ifuncs) w->file[EI_OSABI] = ELFOSABI_GNU;
    if (w->object->target->is_freebsd) w->file[EI_OSABI] = ELFOSABI_FREEBSD;
    w->cursor = w->file + EI_NIDENT;
    put(w, ET_REL, 2);
    put(w, linking->elf_machine, 2);
    put(w, EV_CURRENT, 4);
    put_word(w, 0); // no entry point
    put_word(w, 0); // no program headers
    put_word(w, headers_offset);
    put(w, linking->elf_flags ? linking->elf_flags(w->object->target) : 0, 4);
    put(w, file_header_size(w), 2);
    put(w, 0, 4); // the program headers' size and number
    put(w, section_header_size(w), 2);
    put(w, has_long_indices(w) ? 0 : w->headers.count, 2);
    put(w, short_index(string_section(w)), 2);
}

static void put_section_header(ElfWriter *w, const SectionHeader *header) {
    put(w, header->name, 4);
    put(w, header->type, 4);
    put_word(w, header->flags);
    put_word(w, header->address);
    put_word(w, header->offset);
    put_word(w, header->size);
    put(w, header->link, 4);
    put(w, header->info, 4);
    put_word(w, header->alignment);
    put_word(w, header->entry_size);
}

static void put_symbol(ElfWriter *w, const ElfSymbol *symbol) {
    put(w, symbol->name, 4);
    if (w->word == 4) {
        put(w, symbol->value, 4);
        put(w, symbol->size, 4);
    }
    put(w, symbol->info, 1);
    put(w, symbol->other, 1);
    put(w, symbol->reserved_section ? symbol->reserved_section : short_index(symbol->section), 2);
    if (w->word == 8) {
        put(w, symbol->value, 8);
        put(w, symbol->size, 8);
    }
}

static void store_addend(const ElfWriter *w, FixupKind kind, uint8_t *bytes, int64_t addend) {
    if (kind == FIXUP_DEPENDENCE) return;
    if (kind <= FIXUP_LAST_SHARED)
        store_integer(bytes, (uint64_t)addend, w->word, w->big_endian);
    else if (!fits_signed(addend, 32) || !w->object->linking->store_addend(kind, bytes, (int32_t)addend))
        fail(w->object->arena->errors, ERROR_INTERNAL, NO_POSITION, "addend %lld does not fit relocation %u",
             (long long)addend, w->object->linking->fixups[kind].elf_type);
}

static uint32_t symbol_index(const ElfWriter *w, const Section *section, SymbolId id) {
    return section->flags & IS_CODE && w->table.twins[id] ? w->table.twins[id] : w->table.indices[id];
}

static void put_relocations(ElfWriter *w, const Section *section, uint8_t *contents) {
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        const Relocation *relocation = &section->relocations.items[i];
        uint64_t symbol = relocation->location.section;
        int64_t addend = relocation->addend;
        if (relocation->symbol != NO_SYMBOL)
            symbol = symbol_index(w, section, relocation->symbol);
        else if (elf_relocation_needs_label(w->object, section, relocation))
            symbol = w->next_label++;
        else
            addend += (int64_t)relocation->location.offset;
        const uint32_t type = w->object->linking->fixups[relocation->kind].elf_type;
        put_word(w, relocation->offset);
        put_word(w, w->word == 8 ? ELF64_R_INFO(symbol, type) : ELF32_R_INFO(symbol, type));
        if (w->object->linking->store_addend)
            store_addend(w, relocation->kind, contents + relocation->offset, addend);
        else
            put_word(w, (uint64_t)addend);
    }
}

static void put_contents(ElfWriter *w) {
    const SectionHeader *headers = w->headers.items;
    const uint32_t shift = w->table.first_section - 1;
    uint32_t index = 1;
    for (; index <= shift; index++) {
        const IndexArray members = w->group_members[index - 1];
        w->cursor = w->file + headers[index].offset;
        put(w, is_plain_group(w->object->module, interned(&w->comdats, index - 1)->bytes) ? 0 : GRP_COMDAT, 4);
        for (uint32_t i = 0; i < members.count; i++) put(w, members.items[i], 4);
    }
    for (; index - shift < w->object->sections.count; index++)
        copy_section(section_at(w->object, index - shift), w->file + headers[index].offset);
    for (; index < w->symbol_section; index++) {
        const uint32_t patched = headers[index].info;
        w->cursor = w->file + headers[index].offset;
        put_relocations(w, section_at(w->object, patched - shift), w->file + headers[patched].offset);
    }
    w->cursor = w->file + headers[index].offset;
    for (uint32_t i = 0; i < w->table.symbols.count; i++) put_symbol(w, &w->table.symbols.items[i]);
    memcpy(w->file + headers[index + 1].offset, w->table.strings.chars.items, w->table.strings.chars.count);
    if (!has_long_indices(w)) return;
    w->cursor = w->file + headers[index + 2].offset;
    for (uint32_t i = 0; i < w->table.symbols.count; i++) {
        const uint32_t section = w->table.symbols.items[i].section;
        put(w, short_index(section) == SHN_XINDEX ? section : 0, 4);
    }
}

static void add_property_note(Object *object) {
    uint32_t words[PROPERTY_WORDS];
    if (object->target->is_jit || !property_note(object, words)) return;
    const SectionId section = object_new_section(object, PROPERTY_SECTION, NULL, SECTION_NOTE, IS_LOADED);
    uint8_t *bytes = bytes_at(object, object_reserve(object, section, sizeof words, PROPERTY_ALIGNMENT));
    for (uint32_t i = 0; i < PROPERTY_WORDS; i++)
        store_integer(bytes + i * sizeof *words, words[i], sizeof *words, false);
}

static void add_notes_for_linker(Object *object) {
    add_property_note(object);
    if (object->linking->write_attributes) {
        uint8_t *bytes = arena_allocate(object->arena, MAX_ATTRIBUTE_BYTES);
        const uint32_t size = object->linking->write_attributes(object->target, bytes);
        const SectionId section = object_section(object, ".ARM.attributes", NULL, SECTION_ATTRIBUTES, 0);
        object_overlay(object, object_reserve_tail(object, section, size, 1), bytes, size);
    }
    for (uint32_t note = 0; note < NOTE_COUNT; note++) {
        const ByteArray strings = object->module->notes[note];
        if (!strings.count) continue;
        const NoteSection home = note_section((LinkerNote)note);
        const SectionId section = object_new_section(object, home.name, NULL, home.kind, home.flags);
        object_overlay(object, object_reserve_tail(object, section, strings.count, 1), strings.items, strings.count);
    }
    object_section(object, ".note.GNU-stack", NULL, SECTION_BYTES, 0);
}

// The symbols' numbers, as ULEB128.
static void fill_address_table(const ElfWriter *w, SectionId table) {
    Object *object = w->object;
    for (SymbolId id = 0; id < object->module->symbols.count; id++) {
        for (uint32_t rest = object_needs_address(object, id) ? w->table.indices[id] : 0; rest; rest >>= 7)
            ARRAY_PUSH(object->arena, section_at(object, table)->bytes,
                       (uint8_t)(rest > INT8_MAX ? rest | 0x80 : rest));
    }
}

FileImage write_elf(Object *object, const uint64_t *addresses) {
    ElfWriter w = {
        .object = object, .word = object_pointer_bytes(object), .big_endian = object->target->layout.big_endian};
    add_notes_for_linker(object);
    add_debug_sections(object, addresses);
    const SectionId address_table =
        object->module->options.has_address_table
            ? object_new_section(object, ".llvm_addrsig", NULL, SECTION_ADDRESS_TABLE, IS_EXCLUDED)
            : NO_SECTION;
    w.symbol_section = w.next_label = object->sections.count;
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        if (section->comdat) intern(&w.comdats, object->arena, section->comdat, strlen(section->comdat));
        if (section->relocations.count) w.symbol_section++;
    }
    w.symbol_section += w.comdats.entries.count;
    w.table = elf_collect_symbols(object, &w.comdats);
    if (w.word == 4 && w.table.symbols.count > MAX_ELF32_SYMBOLS)
        fail(object->arena->errors, ERROR_LIMIT, NO_POSITION, "the object would have %u symbols; the limit is %d",
             w.table.symbols.count, MAX_ELF32_SYMBOLS);
    if (address_table) fill_address_table(&w, address_table);
    add_headers(&w, addresses);
    const uint64_t headers_offset = lay_out_file(&w);
    w.file = arena_allocate_sparse(object->arena, (size_t)w.size);
    put_file_header(&w, headers_offset);
    put_contents(&w);
    w.cursor = w.file + headers_offset;
    for (uint32_t i = 0; i < w.headers.count; i++) put_section_header(&w, &w.headers.items[i]);
    return (FileImage){w.file, (size_t)w.size};
}
