// Spells symbols, strings and sections for the GNU assembler.
#include "output/directives.h"

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool needs_quotes(const char *prefix, const char *name) {
    if (!prefix[0] && !is_letter(name[0]) && !(name[0] == '.' && is_letter(name[1]))) return true;
    for (; *name; name++)
        if (!is_letter(*name) && !is_digit(*name) && *name != '.' && *name != '$') return true;
    return false;
}

static const char *name_prefix(const Symbol *symbol) {
    return symbol->linkage == LINKAGE_PRIVATE ? PRIVATE_PREFIX : "";
}

bool symbol_needs_quotes(const Symbol *symbol) { return needs_quotes(name_prefix(symbol), linker_name(symbol)); }

static void print_name(Text *text, const char *prefix, const char *name, Position position) {
    const bool is_quoted = needs_quotes(prefix, name);
    if (is_quoted) text_add_char(text, '"');
    text_add(text, prefix);
    if (!is_quoted) {
        text_add(text, name);
        return;
    }
    for (; *name; name++) {
        if ((unsigned char)*name < ' ')
            fail(text->arena->errors, ERROR_UNSUPPORTED, position,
                 "assembly text cannot spell a name that holds the control character 0x%02X; use -filetype=obj",
                 (unsigned)*name);
        if (*name == '"' || *name == '\\') text_add_char(text, '\\');
        text_add_char(text, *name);
    }
    text_add_char(text, '"');
}

void print_symbol_name(Text *text, const Symbol *symbol) {
    const char *name = linker_name(symbol);
    if (symbol->linkage != LINKAGE_PRIVATE && name[0] == '.' && (name[1] == 'L' || !name[1]))
        fail(text->arena->errors, ERROR_UNSUPPORTED, symbol->position,
             "assembly text reserves the name '%s'; use -filetype=obj", name);
    print_name(text, name_prefix(symbol), name, symbol->position);
}

void print_twin_name(Text *text, const Module *module, SymbolId id) {
    const char *name = linker_name(symbol_at(module, id));
    if (needs_quotes(PRIVATE_PREFIX, name))
        text_format(text, ".Ltwin%u", id);
    else
        text_format(text, PRIVATE_PREFIX "%s", name);
}

void print_operand_name(Text *text, const Target *target, const Module *module, SymbolId id) {
    if (has_local_twin(target, module, symbol_at(module, id)))
        print_twin_name(text, module, id);
    else if (needs_stand_in(symbol_at(module, id)))
        text_format(text, ".Lsymbol%u", id);
    else
        print_symbol_name(text, symbol_at(module, id));
}

void print_string(Text *text, const uint8_t *bytes, size_t size) {
    text_add_char(text, '"');
    for (size_t i = 0; i < size; i++) {
        const uint8_t c = bytes[i];
        const char octal[] = {'\\', (char)('0' + (c >> 6)), (char)('0' + (c >> 3 & 7)), (char)('0' + (c & 7))};
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
            text_add_char(text, (char)c);
        else
            text_append(text, octal, sizeof octal);
    }
    text_add_char(text, '"');
}

void print_symbol_directive(Text *text, const char *directive, const Symbol *symbol, const char *rest) {
    text_add_char(text, '\t');
    text_add(text, directive);
    text_add_char(text, '\t');
    print_symbol_name(text, symbol);
    text_add(text, rest);
}

void print_symbol_label(Assembly *assembly, SymbolId id) {
    const Object *object = assembly->object;
    const Symbol *symbol = symbol_at(object->module, id);
    print_symbol_name(&assembly->text, symbol);
    text_add(&assembly->text, ":\n");
    if (!has_local_twin(object->target, object->module, symbol)) return;
    print_twin_name(&assembly->text, object->module, id);
    text_add(&assembly->text, ":\n");
}

void print_linkage(Text *text, const Symbol *symbol) {
    if (symbol->linkage == LINKAGE_WEAK)
        print_symbol_directive(text, ".weak", symbol, "\n");
    else if (symbol->linkage < LINKAGE_INTERNAL)
        print_symbol_directive(text, ".globl", symbol, "\n");
    if (symbol->visibility == VISIBILITY_HIDDEN) print_symbol_directive(text, ".hidden", symbol, "\n");
    if (symbol->visibility == VISIBILITY_PROTECTED) print_symbol_directive(text, ".protected", symbol, "\n");
}

void print_alignment(Text *text, uint32_t alignment) {
    if (alignment > 1) text_format(text, "\t.p2align\t%u\n", floor_log2(alignment));
}

static const char *section_type_name(SectionKind kind) {
    switch (kind) {
    case SECTION_ZEROS: return "nobits";
    case SECTION_NOTE: return "note";
    case SECTION_CONSTRUCTORS: return "init_array";
    case SECTION_DESTRUCTORS: return "fini_array";
    case SECTION_FIRST_CONSTRUCTORS: return "preinit_array";
    default: return "progbits";
    }
}

static void print_section_name(Text *text, const char *name) {
    if (needs_quotes("", name))
        print_string(text, (const uint8_t *)name, strlen(name));
    else
        text_add(text, name);
}

void switch_section(Assembly *assembly, SectionId id) {
    if (assembly->section == id) return;
    assembly->section = id;
    Text *text = &assembly->text;
    if (id == assembly->object->text) {
        text_add(text, "\t.text\n");
        return;
    }
    const Section *section = section_at(assembly->object, id);
    text_add(text, "\t.section\t");
    print_section_name(text, section->name);
    text_format(text, ",\"a%s%s%s%s%s%s\",%%%s", section->flags & IS_WRITABLE ? "w" : "",
                section->flags & IS_CODE ? "x" : "", section->flags & IS_PER_THREAD ? "T" : "",
                section->flags & IS_ORDERED ? "o" : "", section->comdat ? "G" : "",
                section->flags & IS_RETAINED ? "R" : "", section_type_name(section->kind));
    if (section->flags & IS_ORDERED) {
        text_add_char(text, ',');
        print_symbol_name(text, symbol_at(assembly->object->module, section->associate));
    }
    if (section->comdat) {
        text_add_char(text, ',');
        print_section_name(text, section->comdat);
        if (!is_plain_group(assembly->object->module, section->comdat)) text_add(text, ",comdat");
    }
    if (section->namesake || section->flags & (IS_RETAINED | IS_ORDERED)) text_format(text, ",unique,%u", id);
    text_add_char(text, '\n');
}
