// Prints a function's instructions, unwinding directives and jump tables.
#include "output/listing.h"

#include "output/directives.h"
#include "output/unwind.h"

static void leave_gap(const Printer *p, const Interned *constant) {
    Listing *listing = p->context;
    ARRAY_PUSH(p->text->arena, listing->gaps, (LabelGap){p->text->chars.count, {constant->bytes, constant->size}});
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
    case PLACE_CONSTANT: leave_gap(p, interned(&fn->module->pool, place.id)); break;
    case PLACE_BLOCK: text_format(p->text, ".LBB%u_%u", fn->symbol, place.id); break;
    case PLACE_JUMP_TABLE: text_format(p->text, ".LJTI%u_%u", fn->symbol, place.id); break;
    default: function_fail(fn, ERROR_INTERNAL, "an instruction names no label");
    }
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

static void print_blocks(Printer *p, const Encoding *encoding, const FunctionCode *code) {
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
            else if (has_frame_description(encoding, code))
                print_unwind_rule(p->text, inst);
        }
    }
}

static void print_exception_index_entry(Text *text, const FunctionCode *code) {
    const ByteArray opcodes = code->unwind_opcodes;
    if (!code->can_unwind) text_add(text, "\t.cantunwind\n");
    for (uint32_t i = 0; i < opcodes.count; i++)
        text_format(text, "%s, 0x%02x", i ? "" : "\t.unwind_raw 0", opcodes.items[i]);
    text_add(text, opcodes.count ? "\n\t.fnend\n" : "\t.fnend\n");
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

Listing list_function(const MachineFunction *mf, const FunctionCode *code, Arena *arena) {
    const Encoding *encoding = mf->target->arch->encoding;
    Listing listing = {.text.arena = arena};
    Text *text = &listing.text;
    Printer p = {.mf = mf, .text = text, .label = print_label, .context = &listing};
    text_add(text, "");
    if (encoding->print_function_start) encoding->print_function_start(&p);
    listing.body = text->chars.count;
    if (has_frame_description(encoding, code)) text_add(text, "\t.cfi_startproc\n");
    if (encoding->unwind_opcodes) text_add(text, "\t.fnstart\n");
    print_blocks(&p, encoding, code);
    if (has_frame_description(encoding, code)) text_add(text, "\t.cfi_endproc\n");
    if (encoding->unwind_opcodes) print_exception_index_entry(text, code);
    listing.tables = text->chars.count;
    if (mf->jump_tables.count) print_jump_tables(&p);
    return listing;
}
