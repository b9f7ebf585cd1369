// Opens the assembly text, and puts each function's listing in its place there, with its labels.
#include "output/directives.h"
#include "output/unwind.h"

static void print_stand_ins(Text *text, const Module *module) {
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (!needs_stand_in(symbol)) continue;
        text_format(text, "\t.weakref\t.Lsymbol%u, ", id);
        print_symbol_name(text, symbol);
        text_add_char(text, '\n');
    }
}

// GNU as would take the plain directive to ask for a `%` before each register.
static void print_module_assembly(Text *text, const Module *module, bool is_x86) {
    bool names_intel = false;
    for (uint32_t i = 0; i < module->assembly.count; i++) {
        const char *line = module->assembly.items[i].text;
        names_intel |= strstr(line, ".intel_syntax") != NULL;
        text_format(text, "%s%s\n", line, strcmp(line + strspn(line, " \t"), ".intel_syntax") ? "" : " noprefix");
    }
    if (names_intel && is_x86) text_add(text, "\t.att_syntax\n");
}

Assembly assembly_begin(Object *object) {
    Assembly assembly = {.object = object, .text.arena = object->arena};
    const char *source_name = object->module->source_name;
    if (object->encoding->print_file_start) object->encoding->print_file_start(&assembly.text, object->target);
    if (source_name) {
        text_add(&assembly.text, "\t.file\t");
        print_string(&assembly.text, (const uint8_t *)source_name, strlen(source_name));
        text_add_char(&assembly.text, '\n');
    }
    print_stand_ins(&assembly.text, object->module);
    if (object->module->assembly.count && object->encoding->print_assembly_start)
        object->encoding->print_assembly_start(&assembly.text, object->target);
    print_module_assembly(&assembly.text, object->module, object->target->arch->isa == ISA_X86_64);
    return assembly;
}

static void print_function_label(Assembly *assembly, SymbolId id, SectionId code_section) {
    const Symbol *symbol = symbol_at(assembly->object->module, id);
    Text *text = &assembly->text;
    print_linkage(text, symbol);
    print_symbol_directive(text, ".type", symbol, ",%function\n");
    if (!object_has_descriptors(assembly->object)) {
        print_symbol_label(assembly, id);
        return;
    }
    switch_section(assembly, object_descriptor_section(assembly->object));
    print_alignment(text, object_pointer_bytes(assembly->object));
    print_symbol_label(assembly, id);
    text_format(text, "\t.quad\t.Lcode%u, .TOC.@tocbase, 0\n", id);
    switch_section(assembly, code_section);
    text_format(text, ".Lcode%u:\n", id);
}

static void print_body(Assembly *assembly, const Listing *listing) {
    const char *chars = listing->text.chars.items;
    uint32_t printed = listing->body;
    for (uint32_t i = 0; i < listing->gaps.count; i++) {
        const LabelGap gap = listing->gaps.items[i];
        text_append(&assembly->text, chars + printed, gap.offset - printed);
        text_format(&assembly->text, ".LCPI%u",
                    interner_find(&assembly->object->pooled, gap.constant.chars, gap.constant.length));
        printed = gap.offset;
    }
    text_append(&assembly->text, chars + printed, listing->tables - printed);
}

static void print_type_hash(Text *text, const Symbol *symbol, uint32_t alignment) {
    const uint32_t zeros = type_hash_room(symbol, alignment) - (uint32_t)sizeof symbol->type_hash;
    if (zeros) text_format(text, "\t.zero\t%u\n", zeros);
    text_format(text, "\t.4byte\t%u, %u\n", symbol->type_hash[0], symbol->type_hash[1]);
}

// ARM's directives put the handlers in their own section, and come back.
static void end_exception_index_entry(Assembly *assembly, const FunctionCode *code) {
    if (code->handlers) {
        text_add(&assembly->text, "\t.handlerdata\n");
        print_handler_table(assembly, code);
    }
    text_add(&assembly->text, "\t.fnend\n");
}

void assembly_add_function(Assembly *assembly, const FunctionCode *code, const Listing *listing,
                           FunctionExtent extent) {
    const SymbolId id = code->symbol;
    Text *text = &assembly->text;
    if (text->chars.count) text_add_char(text, '\n');
    switch_section(assembly, extent.start.section);
    text_append(text, listing->text.chars.items, listing->body);
    print_alignment(text, code->alignment);
    const Symbol *symbol = symbol_at(assembly->object->module, id);
    if (symbol->has_type_hash) print_type_hash(text, symbol, code->alignment);
    print_function_label(assembly, id, extent.start.section);
    print_body(assembly, listing);
    if (assembly->object->encoding->unwind_opcodes) end_exception_index_entry(assembly, code);

    print_symbol_directive(text, ".size", symbol, ", .-");
    if (object_has_descriptors(assembly->object))
        text_format(text, ".Lcode%u", id);
    else if (needs_stand_in(symbol))
        text_format(text, ".Lsymbol%u", id);
    else
        print_symbol_name(text, symbol);
    text_add_char(text, '\n');
    // The target's own directive has named only the stand-in.
    const uint32_t local_entry = code->local_entry_offset;
    if (local_entry && needs_stand_in(symbol)) {
        print_symbol_directive(text, ".localentry", symbol, "");
        text_format(text, ", %u\n", local_entry);
    }
    if (code->jump_tables.count) {
        switch_section(assembly, extent.jump_table_section);
        text_add(text, listing->text.chars.items + listing->tables);
    }
    if (extent.handler_section) {
        switch_section(assembly, extent.handler_section);
        print_handler_table(assembly, code);
    }
    print_new_constants(assembly);
}
