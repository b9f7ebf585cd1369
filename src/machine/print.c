// Prints machine code alike for every target. %7 is a virtual register; r3 and v3 are the real ones of that number in
// the integer and the vector bank.
#include "machine/print.h"

#include "ir/print.h"
#include "machine/encoding.h"

#include <inttypes.h>

static const char *opcode_name(const MachineFunction *mf, const MachineInst *inst) {
    static const char names[MI_FIRST_TARGET_OPCODE][16] = {
        [MI_NOTHING] = "nothing",
        [MI_COPY] = "copy",
        [MI_JOIN] = "join",
        [MI_UNDEF] = "undef",
        [MI_KEEP] = "keep",
        [MI_ENTRY] = "entry",
        [MI_CALL] = "call",
        [MI_RETURN] = "return",
        [MI_TAIL_CALL] = "tail_call",
        [MI_JUMP] = "jump",
        [MI_SPILL] = "spill",
        [MI_RELOAD] = "reload",
        [MI_CALL_RANGE] = "call_range",
        [MI_ASSEMBLY] = "assembly",
        [MI_CFI_DEFINE_FRAME] = "cfi_frame",
        [MI_CFI_SAVED] = "cfi_saved",
        [MI_CFI_RESTORED] = "cfi_restored",
        [MI_CFI_FLIP_SIGNED] = "cfi_flip_signed",
        [MI_CFI_REMEMBER] = "cfi_remember",
        [MI_CFI_RECALL] = "cfi_recall",
    };
    return inst->opcode < MI_FIRST_TARGET_OPCODE ? names[inst->opcode] : mf->target->arch->encoding->mnemonic(inst);
}

static void print_operand(Text *text, Operand operand) {
    if (operand.vreg) text_format(text, "%%%" PRIu32 "%s", operand.vreg, operand.reg == NO_REG ? "" : ":");
    if (operand.reg != NO_REG)
        text_format(text, "%c%" PRIu32, reg_bank(operand.reg) == BANK_INTEGER ? 'r' : 'v', reg_number(operand.reg));
    if (!operand.vreg && operand.reg == NO_REG) text_add_char(text, '_');
    if (operand.flags & OPERAND_TIED) text_add(text, "(tied)");
    if (operand.flags & OPERAND_EARLY) text_add(text, "(early)");
}

static void print_place(Text *text, const MachineFunction *mf, Place place) {
    static const char numbered[][10] = {
        [PLACE_SLOT] = "slot", [PLACE_CONSTANT] = "constant", [PLACE_BLOCK] = "b", [PLACE_JUMP_TABLE] = "table"};
    text_add(text, " [");
    if (place.kind == PLACE_SYMBOL)
        text_format(text, "@%s", symbol_at(mf->fn->module, place.id)->name);
    else if (numbered[place.kind][0])
        text_format(text, "%s%" PRIu32, numbered[place.kind], place.id);
    else
        text_add(text, place.kind == PLACE_REGISTER ? "base" : place.kind == PLACE_INCOMING ? "incoming" : "outgoing");
    if (place.has_index) text_format(text, "+index*%u", 1U << place.scale);
    if (place.offset) text_format(text, "%+" PRId32, place.offset);
    text_add_char(text, ']');
}

static void print_instruction(Text *text, const MachineFunction *mf, const MachineInst *inst) {
    uint32_t defs = 0;
    text_add(text, "    ");
    for (; defs < inst->operand_count && inst->operands[defs].flags & OPERAND_DEF; defs++) {
        text_add(text, defs ? ", " : "");
        print_operand(text, inst->operands[defs]);
    }
    text_format(text, "%s%s", defs ? " = " : "", opcode_name(mf, inst));
    if (inst->condition) text_format(text, ".%u", inst->condition);
    if (inst->type != TYPE_VOID) text_format(text, " %s", type_name(inst->type).chars);
    for (uint32_t i = defs; i < inst->operand_count; i++) {
        text_add(text, i > defs ? ", " : " ");
        print_operand(text, inst->operands[i]);
    }
    if (inst->place.kind != PLACE_NONE) print_place(text, mf, inst->place);
    if (inst->imm) text_format(text, " #%" PRId64, inst->imm);
    text_add_char(text, '\n');
}

static void print_block(Text *text, const MachineFunction *mf, BlockId id) {
    const MachineBlock *block = &mf->blocks.items[id];
    text_format(text, "b%" PRIu32, id);
    for (uint32_t i = 0; i < block->parameters.count; i++)
        text_format(text, "%s%%%" PRIu32, i ? ", " : "(", block->parameters.items[i]);
    text_format(text, "%s:%s\n", block->parameters.count ? ")" : "", block->is_cold ? " ; cold" : "");
    for (uint32_t i = 0; i < block->insts.count; i++)
        if (block->insts.items[i].opcode != MI_NOTHING) print_instruction(text, mf, &block->insts.items[i]);
    if (block->landing_pad) text_format(text, "    ; unwinds to b%" PRIu32 "\n", block->landing_pad);
}

void print_machine_function(Text *text, const MachineFunction *mf) {
    text_format(text, "machine function @%s\n", symbol_at(mf->fn->module, mf->fn->symbol)->name);
    const uint32_t count = mf->layout.count ? mf->layout.count : mf->blocks.count;
    for (uint32_t i = 0; i < count; i++) print_block(text, mf, mf->layout.count ? mf->layout.items[i] : i);
}
