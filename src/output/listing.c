// Prints a function's instructions, unwinding directives and jump tables.
#include "output/listing.h"

#include "machine/inline_assembly.h"
#include "output/directives.h"
#include "output/table_writer.h"
#include "output/unwind.h"

static void leave_gap(const Printer *p, const Interned *constant) {
    Listing *listing = p->context;
    ARRAY_PUSH(p->text->arena, listing->gaps, (LabelGap){p->text->chars.count, {constant->bytes, constant->size}});
}

static void print_label(Printer *p, Place place) {
    const Function *fn = p->mf->fn;
    switch (place.kind) {
    case PLACE_SYMBOL: print_operand_name(p->text, p->mf->target, fn->module, place.id); break;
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
    case MI_CFI_FLIP_SIGNED: text_add(text, "\t.cfi_negate_ra_state\n"); break;
    case MI_CFI_REMEMBER: text_add(text, "\t.cfi_remember_state\n"); break;
    default: text_add(text, "\t.cfi_restore_state\n"); break;
    }
}

static void print_blocks(Printer *p, const Encoding *encoding, const FunctionCode *code) {
    const MachineFunction *mf = p->mf;
    uint32_t ranges = 0;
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
            if (inst->opcode == MI_CALL_RANGE)
                text_format(p->text, ".Lrange%u_%u:\n", code->symbol, ranges++);
            else if (inst->opcode == MI_ASSEMBLY)
                text_add(p->text, machine_statement(mf, inst)->text);
            else if (!is_unwind_rule(inst))
                encoding->print(p, inst);
            else if (has_frame_description(encoding, code))
                print_unwind_rule(p->text, inst);
        }
    }
    if (ranges) text_format(p->text, ".Lrange%u_%u:\n", code->symbol, ranges);
}

static void print_labels(Printer *p, const IndexArray *labels) {
    const MachineFunction *mf = p->mf;
    const Module *module = mf->fn->module;
    BlockId *blocks = ARENA_NEW(mf->arena, BlockId, labels->count);
    for (uint32_t i = 0; i < labels->count; i++) blocks[i] = NO_BLOCK;
    for (uint32_t i = 0; i < mf->labels.count; i++)
        blocks[symbol_at(module, mf->labels.items[i].symbol)->alias_offset] = mf->labels.items[i].block;
    for (uint32_t i = 0; i < labels->count; i++) {
        print_symbol_directive(p->text, ".set", symbol_at(module, labels->items[i]), ", ");
        if (blocks[i] == NO_BLOCK || blocks[i] == 0)
            text_format(p->text, ".Lbegin%u+%u", mf->fn->symbol, blocks[i] ? i : 0);
        else
            print_label(p, (Place){.kind = PLACE_BLOCK, .id = blocks[i]});
        text_add_char(p->text, '\n');
    }
}

static void print_frame_start(Printer *p, const FunctionCode *code) {
    text_add(p->text, "\t.cfi_startproc\n");
    if (!code->handlers) return;
    text_format(p->text, "\t.cfi_personality %d, ", DW_EH_PE_INDIRECT_PCREL_SDATA4);
    print_label(p, (Place){.kind = PLACE_SYMBOL, .id = code->handlers->personality.cell});
    text_format(p->text, "\n\t.cfi_lsda %d, .Lhandlers%u\n", DW_EH_PE_PCREL_SDATA4, code->symbol);
}

static void print_unwind_opcodes(Printer *p, const FunctionCode *code) {
    Text *text = p->text;
    const ByteArray opcodes = code->unwind_opcodes;
    if (!code->can_unwind) text_add(text, "\t.cantunwind\n");
    for (uint32_t i = 0; i < opcodes.count; i++)
        text_format(text, "%s, 0x%02x", i ? "" : "\t.unwind_raw 0", opcodes.items[i]);
    if (opcodes.count) text_add_char(text, '\n');
    if (!code->handlers) return;
    const SymbolId routine = code->handlers->personality.symbol;
    text_add(text, "\t.personality ");
    if (needs_stand_in(symbol_at(p->mf->fn->module, routine)))
        text_format(text, ".Lsymbol%u", routine);
    else
        print_symbol_name(text, symbol_at(p->mf->fn->module, routine));
    text_add_char(text, '\n');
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
    if (mf->statements.count && encoding->print_assembly_start) encoding->print_assembly_start(text, mf->target);
    listing.body = text->chars.count;
    const IndexArray *labels = &symbol_at(mf->fn->module, code->symbol)->labels;
    if (code->handlers || labels->count || code->lines.count) text_format(text, ".Lbegin%u:\n", code->symbol);
    if (has_frame_description(encoding, code)) print_frame_start(&p, code);
    if (encoding->unwind_opcodes) text_add(text, "\t.fnstart\n");
    print_blocks(&p, encoding, code);
    if (has_frame_description(encoding, code)) text_add(text, "\t.cfi_endproc\n");
    if (labels->count) print_labels(&p, labels);
    if (encoding->unwind_opcodes) print_unwind_opcodes(&p, code);
    listing.tables = text->chars.count;
    if (mf->jump_tables.count) print_jump_tables(&p);
    return listing;
}
