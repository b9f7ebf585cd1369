// Builds the symbol table of an ELF file: sections, labels and local symbols, then the global ones.
#include "output/elf_symbols.h"

#include <elf.h>

uint32_t elf_add_string(Text *strings, const char *prefix, const char *name) {
    const uint32_t offset = strings->chars.count;
    if (prefix[0]) text_add(strings, prefix);
    text_append(strings, name, strlen(name) + 1);
    return offset;
}

bool elf_relocation_needs_label(const Object *object, const Section *section, const Relocation *relocation) {
    return object->linking->store_addend && section->flags & IS_CODE && relocation->symbol == NO_SYMBOL;
}

static uint32_t add_symbol(ElfSymbols *table, ElfSymbol symbol) {
    ARRAY_PUSH(table->object->arena, table->symbols, symbol);
    return table->symbols.count - 1;
}

static uint32_t section_index(const ElfSymbols *table, SectionId section) {
    return section ? table->first_section + section - 1 : SHN_UNDEF;
}

static void add_local(ElfSymbols *table, uint32_t name, uint8_t type, Location location) {
    add_symbol(table, (ElfSymbol){.name = name,
                                  .info = type,
                                  .section = section_index(table, location.section),
                                  .value = location.offset});
}

static void add_labels(ElfSymbols *table) {
    const Object *object = table->object;
    const uint32_t name = elf_add_string(&table->strings, "", ".Ldata");
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        for (uint32_t i = 0; i < section->relocations.count; i++) {
            const Relocation *relocation = &section->relocations.items[i];
            if (elf_relocation_needs_label(object, section, relocation))
                add_local(table, name, STT_NOTYPE, relocation->location);
        }
    }
}

static bool is_local(const Symbol *symbol) { return symbol->is_defined && symbol->linkage >= LINKAGE_INTERNAL; }

static uint32_t symbol_type(const Module *module, const Symbol *symbol, const Definition *definition) {
    static const uint8_t stated[STATED_TYPE_COUNT] = {STT_NOTYPE, STT_FUNC, STT_OBJECT, STT_TLS, STT_GNU_IFUNC};
    if (symbol->is_assembled || definition->type) return stated[definition->type];
    if (symbol->is_ifunc) return STT_GNU_IFUNC;
    if (symbol->kind == SYMBOL_ALIAS) symbol = symbol_at(module, symbol->aliasee);
    if (symbol->tls) return STT_TLS;
    if (!symbol->is_defined || symbol->kind == SYMBOL_LABEL) return STT_NOTYPE;
    return symbol->kind == SYMBOL_FUNCTION ? STT_FUNC : STT_OBJECT;
}

static void add_module_symbol(ElfSymbols *table, SymbolId id) {
    static const uint8_t visibilities[] = {
        [VISIBILITY_DEFAULT] = STV_DEFAULT, [VISIBILITY_HIDDEN] = STV_HIDDEN, [VISIBILITY_PROTECTED] = STV_PROTECTED};
    Object *object = table->object;
    const Symbol *symbol = symbol_at(object->module, id);
    const Definition *definition = object_definition(object, id);
    if (!symbol->is_defined && !definition->is_used) return;

    uint32_t binding = symbol->linkage == LINKAGE_WEAK ? STB_WEAK : STB_GLOBAL;
    if (is_local(symbol)) binding = STB_LOCAL;
    const char *prefix = symbol->linkage == LINKAGE_PRIVATE ? PRIVATE_PREFIX : "";
    ElfSymbol entry = {
        .name = elf_add_string(&table->strings, prefix,
                               definition->versioned_name ? definition->versioned_name : linker_name(symbol)),
        .info = (uint8_t)ELF64_ST_INFO(binding, symbol_type(object->module, symbol, definition)),
        .other = (uint8_t)(visibilities[symbol->visibility] | floor_log2(definition->local_entry_offset)
                                                                  << STO_PPC64_LOCAL_BIT),
        .section = section_index(table, definition->location.section),
        .value = definition->location.offset,
        .size = definition->size,
    };
    if (symbol->is_assembled && !definition->location.section) entry.reserved_section = SHN_ABS;
    if (object_leaves_common(object, symbol)) {
        entry.reserved_section = SHN_COMMON;
        entry.value = max_u32(symbol->alignment, 1);
        entry.size = variable_room(symbol);
    }
    table->has_ifuncs |= ELF64_ST_TYPE(entry.info) == STT_GNU_IFUNC;
    table->indices[id] = add_symbol(table, entry);
}

static void add_twin(ElfSymbols *table, SymbolId id) {
    const Definition *definition = object_definition(table->object, id);
    if (!definition->is_used) return;
    table->twins[id] = table->symbols.count;
    const char *name = linker_name(symbol_at(table->object->module, id));
    add_local(table, elf_add_string(&table->strings, PRIVATE_PREFIX, name), STT_NOTYPE, definition->location);
}

// The defined symbol that has the comdat's name, if there is one.
static SymbolId group_signature(const Module *module, const Interned *comdat) {
    const SymbolId id = interner_find(&module->names, comdat->bytes, comdat->size);
    if (id == NOT_INTERNED) return NO_SYMBOL;
    return symbol_at(module, id)->is_defined && symbol_at(module, id)->linkage != LINKAGE_PRIVATE ? id : NO_SYMBOL;
}

ElfSymbols elf_collect_symbols(Object *object, const Interner *comdats) {
    const Module *module = object->module;
    const uint32_t group_count = comdats->entries.count;
    ElfSymbols table = {.object = object,
                        .first_section = 1 + group_count,
                        .strings.arena = object->arena,
                        .indices = ARENA_ZEROED(object->arena, uint32_t, module->symbols.count),
                        .twins = ARENA_ZEROED(object->arena, uint32_t, module->symbols.count),
                        .group_symbols = ARENA_ZEROED(object->arena, uint32_t, group_count)};
    ARRAY_RESERVE(object->arena, table.symbols, (size_t)module->symbols.count + object->sections.count + 1);
    add_local(&table, elf_add_string(&table.strings, "", ""), STT_NOTYPE, (Location){NO_SECTION, 0});
    for (SectionId id = 1; id < object->sections.count; id++) add_local(&table, 0, STT_SECTION, (Location){id, 0});
    if (object->linking->store_addend) add_labels(&table);
    if (module->source_name) {
        const uint32_t name = elf_add_string(&table.strings, "", module->source_name);
        add_symbol(&table, (ElfSymbol){.name = name, .info = STT_FILE, .reserved_section = SHN_ABS});
    }
    for (uint32_t i = 0; i < object->mapping_symbols.count; i++) {
        const MappingSymbol *mapping = &object->mapping_symbols.items[i];
        add_local(&table, elf_add_string(&table.strings, "", mapping->name), STT_NOTYPE, mapping->location);
    }
    for (uint32_t i = 0; i < group_count; i++) {
        if (group_signature(module, interned(comdats, i)) != NO_SYMBOL) continue;
        const uint32_t name = elf_add_string(&table.strings, "", interned(comdats, i)->bytes);
        table.group_symbols[i] = add_symbol(&table, (ElfSymbol){.name = name, .section = 1 + i});
    }
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        if (is_local(symbol_at(module, id))) add_module_symbol(&table, id);
        if (has_local_twin(object->target, module, symbol_at(module, id))) add_twin(&table, id);
    }
    table.first_global = table.symbols.count;
    for (SymbolId id = 0; id < module->symbols.count; id++)
        if (!is_local(symbol_at(module, id))) add_module_symbol(&table, id);
    for (uint32_t i = 0; i < group_count; i++)
        if (!table.group_symbols[i])
            table.group_symbols[i] = table.indices[group_signature(module, interned(comdats, i))];
    return table;
}
