// Writes data as assembly text: pooled constants, variables, aliases and constructors.
#include "output/debug/debug.h"
#include "output/directives.h"
#include "output/notes.h"

enum { BYTES_IN_A_LINE = 16, CHARACTERS_IN_A_LINE = 64 };

static bool looks_like_text(const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i + 1 < size; i++)
        if ((bytes[i] < ' ' || bytes[i] > '~') && bytes[i] != '\n' && bytes[i] != '\t') return false;
    return size > 1;
}

void print_bytes(Text *text, const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) {
        // Spelled out, since formatting each byte of every shuffle mask would be a tenth of the compile time.
        const char digits[] = {(char)('0' + bytes[i] / 100), (char)('0' + bytes[i] / 10 % 10),
                               (char)('0' + bytes[i] % 10)};
        const size_t length = 1U + (bytes[i] >= 10) + (bytes[i] >= 100);
        text_add(text, i % BYTES_IN_A_LINE ? "," : "\t.byte\t");
        text_append(text, digits + sizeof digits - length, length);
        if (i + 1 == size || (i + 1) % BYTES_IN_A_LINE == 0) text_add_char(text, '\n');
    }
}

static void print_characters(Text *text, const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i < size; i += CHARACTERS_IN_A_LINE) {
        text_add(text, "\t.ascii\t");
        print_string(text, bytes + i, min_u32(size - i, CHARACTERS_IN_A_LINE));
        text_add_char(text, '\n');
    }
}

static void print_zeros(Text *text, uint64_t size) {
    if (size) text_format(text, "\t.zero\t%llu\n", (unsigned long long)size);
}

static void print_address(Text *text, const Symbol *symbol, uint32_t size, int64_t addend, bool is_relative) {
    print_symbol_directive(text, size == 8 ? ".8byte" : ".4byte", symbol, "");
    if (addend) text_format(text, "%+lld", (long long)addend);
    text_add(text, is_relative ? "-.\n" : "\n");
}

void print_new_constants(Assembly *assembly) {
    const Object *object = assembly->object;
    while (assembly->constants_printed < object->pooled.entries.count) {
        const uint32_t number = assembly->constants_printed++;
        const Interned *constant = interned(&object->pooled, number);
        switch_section(assembly, object->constants);
        print_alignment(&assembly->text, constant_alignment(constant->size));
        text_format(&assembly->text, ".LCPI%u:\n", number);
        print_bytes(&assembly->text, constant->bytes, constant->size);
    }
}

static void print_distance(Text *text, const Module *module, const DataPiece *piece) {
    static const char *const directives[] = {".byte", ".2byte", ".4byte", ".8byte"};
    print_symbol_directive(text, directives[floor_log2(piece->size)], symbol_at(module, piece->symbol), "-");
    print_symbol_name(text, symbol_at(module, piece->origin));
    text_format(text, "%+lld\n", (long long)piece->addend);
}

// Returns where the last piece ends.
static uint64_t print_pieces(Text *text, const Module *module, const Symbol *symbol) {
    uint64_t end = 0;
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const DataPiece *piece = &symbol->data.items[i];
        print_zeros(text, piece->offset - end);
        if (piece->is_distance)
            print_distance(text, module, piece);
        else if (!piece->bytes)
            print_address(text, symbol_at(module, piece->symbol), piece->size, piece->addend, piece->is_relative);
        else if (looks_like_text(piece->bytes, piece->size))
            print_characters(text, piece->bytes, piece->size);
        else
            print_bytes(text, piece->bytes, piece->size);
        end = piece->offset + piece->size;
    }
    return end;
}

static void print_size(Text *text, const Symbol *symbol, uint64_t size) {
    print_symbol_directive(text, ".size", symbol, "");
    text_format(text, ", %llu\n", (unsigned long long)size);
}

static void print_variable(Assembly *assembly, SymbolId id) {
    Object *object = assembly->object;
    Text *text = &assembly->text;
    const Symbol *symbol = symbol_at(object->module, id);
    text_add_char(text, '\n');
    print_linkage(text, symbol);
    if (object_leaves_common(object, symbol)) {
        print_symbol_directive(text, ".comm", symbol, "");
        text_format(text, ",%llu,%u\n", (unsigned long long)variable_room(symbol), max_u32(symbol->alignment, 1));
        return;
    }
    const SectionId section = object_definition(object, id)->location.section;
    print_symbol_directive(text, ".type", symbol, ",%object\n");
    switch_section(assembly, section);
    print_alignment(text, symbol->alignment);
    print_symbol_label(assembly, id);
    const uint64_t end =
        section_at(object, section)->kind == SECTION_ZEROS ? 0 : print_pieces(text, object->module, symbol);
    print_zeros(text, variable_room(symbol) - end);
    print_size(text, symbol, symbol->size);
}

static void print_alias(Assembly *assembly, SymbolId id) {
    Text *text = &assembly->text;
    const Symbol *alias = symbol_at(assembly->object->module, id);
    const Symbol *aliasee = symbol_at(assembly->object->module, alias->aliasee);
    print_linkage(text, alias);
    const char *type = aliasee->kind == SYMBOL_FUNCTION ? ",%function\n" : ",%object\n";
    print_symbol_directive(text, ".type", alias, alias->is_ifunc ? ",%gnu_indirect_function\n" : type);
    print_symbol_directive(text, ".set", alias, ", ");
    print_symbol_name(text, aliasee);
    if (alias->alias_offset) text_format(text, "%+lld", (long long)alias->alias_offset);
    text_add_char(text, '\n');
    if (aliasee->kind != SYMBOL_FUNCTION) print_size(text, alias, object_definition(assembly->object, id)->size);
}

// To an assembler, a section's name is a symbol.
static void check_no_symbol_is_named(Object *object, const char *section) {
    const SymbolId id = interner_find(&object->module->names, section, strlen(section));
    if (id == NOT_INTERNED) return;
    const Symbol *symbol = symbol_at(object->module, id);
    if (symbol->linkage != LINKAGE_PRIVATE && (symbol->is_defined || object_definition(object, id)->is_used))
        fail(object->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "assembly text cannot spell a symbol with the name of the section '%s'; use -filetype=obj", section);
}

static void check_section_names(Object *object) {
    static const char *const implied[] = {".data", ".bss", ".eh_frame", ".note.GNU-stack"};
    for (uint32_t i = 0; i < COUNT_OF(implied); i++) check_no_symbol_is_named(object, implied[i]);
    for (SectionId id = 1; id < object->sections.count; id++)
        check_no_symbol_is_named(object, section_at(object, id)->name);
}

static void print_notes(Text *text, const Module *module) {
    for (uint32_t note = 0; note < NOTE_COUNT; note++) {
        if (!module->notes[note].count) continue;
        const NoteSection section = note_section((LinkerNote)note);
        text_format(text, "\n\t.section\t\"%s\",%s\n", section.name, section.spelling);
        print_characters(text, module->notes[note].items, module->notes[note].count);
    }
}

static void print_property_note(Text *text, const Object *object) {
    uint32_t words[PROPERTY_WORDS];
    if (!property_note(object, words)) return;
    text_add(text, "\n\t.section\t" PROPERTY_SECTION ",\"a\",%note\n");
    print_alignment(text, PROPERTY_ALIGNMENT);
    for (uint32_t i = 0; i < PROPERTY_WORDS; i++) text_format(text, "\t.4byte\t%#x\n", words[i]);
}

void assembly_finish(Assembly *assembly) {
    Object *object = assembly->object;
    const Module *module = object->module;
    check_section_names(object);
    for (uint32_t i = 0; i < object->variables.count; i++) print_variable(assembly, object->variables.items[i]);
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->kind == SYMBOL_ALIAS)
            print_alias(assembly, id);
        else if (!symbol->is_only_in_assembly &&
                 (symbol->is_assembled || (!symbol->is_defined && object_definition(object, id)->is_used)))
            print_linkage(&assembly->text, symbol);
    }
    for (uint32_t i = 0; i < module->initializers.count; i++) {
        const Initializer *initializer = &module->initializers.items[i];
        switch_section(assembly, object_initializer_section(object, initializer));
        print_alignment(&assembly->text, object_pointer_bytes(object));
        print_address(&assembly->text, symbol_at(module, initializer->function), object_pointer_bytes(object), 0,
                      false);
    }
    print_notes(&assembly->text, module);
    print_property_note(&assembly->text, object);
    print_debug_sections(&assembly->text, object);
    if (module->options.has_address_table) text_add(&assembly->text, "\t.addrsig\n");
    for (SymbolId id = 0; module->options.has_address_table && id < module->symbols.count; id++)
        if (object_needs_address(object, id))
            print_symbol_directive(&assembly->text, ".addrsig_sym", symbol_at(module, id), "\n");
    text_add(&assembly->text, "\n\t.section\t.note.GNU-stack,\"\",%progbits\n");
}
