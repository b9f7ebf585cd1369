// Writes functions as assembly text: their labels, instructions, unwinding directives and jump tables.
#include "output/directives.h"
#include "output/unwind.h"

// The assembler misreads these in an operand, even between quotes. So operands use another name for such a symbol.
static bool needs_stand_in(const Symbol *symbol) { return symbol->name[0] == '%' || strpbrk(symbol->name, "\"\\;,@"); }

static void print_stand_ins(Text *text, const Module *module) {
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (!needs_stand_in(symbol)) continue;
        text_format(text, "\t.weakref\t.Lsymbol%u, ", id);
        print_symbol_name(text, symbol);
        text_add_char(text, '\n');
    }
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
    return assembly;
}

static void print_label(Printer *p, Place place) {
    const Function *fn = p->mf->fn;
    switch (place.kind) {
    case PLACE_SYMBOL:
        if (has_local_twin(p->mf->target, fn->module, symbol_at(fn->module, place.id)))
            print_twin_name(p->text, fn->module, place.id);
        else if (needs_stand_in(symbol_at(fn->module, place.id)))
            text_format(p->text, ".Lsymbol%u", place.id);
        else
            print_symbol_name(p->text, symbol_at(fn->module, place.id));
        break;
    case PLACE_CONSTANT: text_format(p->text, ".LCPI%u", place.id); break;
    case PLACE_BLOCK: text_format(p->text, ".LBB%u_%u", fn->symbol, place.id); break;
    case PLACE_JUMP_TABLE: text_format(p->text, ".LJTI%u_%u", fn->symbol, place.id); break;
    default: function_fail(fn, ERROR_INTERNAL, "an instruction names no label");
    }
}

Printer assembly_printer(const MachineFunction *mf, Text *text) {
    return (Printer){.mf = mf, .text = text, .label = print_label};
}

static void print_unwind_rule(Text *text, const MachineInst *inst) {
    const long long offset = inst->imm;
    switch (inst->opcode) {
    case MI_CFI_DEFINE_FRAME: text_format(text, "\t.cfi_def_cfa %d, %lld\n", inst->condition, offset); break;
    case MI_CFI_SAVED: text_format(text, "\t.cfi_offset %d, %lld\n", inst->condition, offset); break;
    case MI_CFI_RESTORED: text_format(text, "\t.cfi_restore %d\n", inst->condition); break;
    case MI_CFI_REMEMBER: text_add(text, "\t.cfi_remember_state\n"); break;
    default: text_add(text, "\t.cfi_restore_state\n"); break;
    }
}

static void print_blocks(Printer *p, const Encoding *encoding) {
    const MachineFunction *mf = p->mf;
    for (uint32_t i = 0; i < mf->layout.count; i++) {
        const MachineBlock *block = &mf->blocks.items[mf->layout.items[i]];
        print_alignment(p->text, UINT32_C(1) << block->alignment);
        if (i > 0 || block->predecessors.count) {
            print_label(p, (Place){.kind = PLACE_BLOCK, .id = mf->layout.items[i]});
            text_add(p->text, ":\n");
        }
        for (uint32_t j = 0; j < block->insts.count; j++) {
            const MachineInst *inst = &block->insts.items[j];
            if (inst->opcode == MI_NOTHING) continue;
            if (!is_unwind_rule(inst))
                encoding->print(p, inst);
            else if (needs_frame_description(mf))
                print_unwind_rule(p->text, inst);
        }
    }
}

static void print_exception_index_entry(const Printer *p, const Encoding *encoding) {
    uint8_t opcodes[MAX_UNWIND_OPCODES];
    const uint32_t count = needs_unwind_table(p->mf) ? encoding->unwind_opcodes(p->mf, opcodes) : 0;
    if (!needs_unwind_table(p->mf)) text_add(p->text, "\t.cantunwind\n");
    for (uint32_t i = 0; i < count; i++) text_format(p->text, "%s, 0x%02x", i ? "" : "\t.unwind_raw 0", opcodes[i]);
    text_add(p->text, count ? "\n\t.fnend\n" : "\t.fnend\n");
}

static void print_jump_tables(Printer *p) {
    const MachineFunction *mf = p->mf;
    print_alignment(p->text, sizeof(uint32_t));
    for (uint32_t t = 0; t < mf->jump_tables.count; t++) {
        const Place table = {.kind = PLACE_JUMP_TABLE, .id = t};
        print_label(p, table);
        text_add(p->text, ":\n");
        for (uint32_t i = 0; i < mf->jump_tables.items[t].count; i++) {
            text_add(p->text, "\t.4byte\t");
            print_label(p, (Place){.kind = PLACE_BLOCK, .id = mf->jump_tables.items[t].items[i]});
            text_add_char(p->text, '-');
            print_label(p, table);
            text_add_char(p->text, '\n');
        }
    }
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

void assembly_add_function(Assembly *assembly, const MachineFunction *mf, FunctionExtent extent) {
    const Encoding *encoding = assembly->object->encoding;
    const SymbolId id = mf->fn->symbol;
    Text *text = &assembly->text;
    Printer p = assembly_printer(mf, text);
    p.next_local_label = assembly->next_local_label;

    if (text->chars.count) text_add_char(text, '\n');
    switch_section(assembly, extent.start.section);
    if (encoding->print_function_start) encoding->print_function_start(&p);
    print_alignment(text, extent.alignment);
    print_function_label(assembly, id, extent.start.section);
    if (needs_frame_description(mf)) text_add(text, "\t.cfi_startproc\n");
    if (encoding->unwind_opcodes) text_add(text, "\t.fnstart\n");
    print_blocks(&p, encoding);
    if (needs_frame_description(mf)) text_add(text, "\t.cfi_endproc\n");
    if (encoding->unwind_opcodes) print_exception_index_entry(&p, encoding);

    const Symbol *symbol = symbol_at(assembly->object->module, id);
    print_symbol_directive(text, ".size", symbol, ", .-");
    if (object_has_descriptors(assembly->object))
        text_format(text, ".Lcode%u", id);
    else if (needs_stand_in(symbol))
        text_format(text, ".Lsymbol%u", id);
    else
        print_symbol_name(text, symbol);
    text_add_char(text, '\n');
    // The target's own directive has named only the stand-in.
    const uint32_t local_entry = object_definition(assembly->object, id)->local_entry_offset;
    if (local_entry && needs_stand_in(symbol)) {
        print_symbol_directive(text, ".localentry", symbol, "");
        text_format(text, ", %u\n", local_entry);
    }
    if (mf->jump_tables.count) {
        switch_section(assembly, extent.jump_table_section);
        print_jump_tables(&p);
    }
    print_new_constants(assembly);
    assembly->next_local_label = p.next_local_label;
}
