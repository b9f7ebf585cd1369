// Writes POWER instructions as assembly text, with registers as plain numbers, as llc does.
#include "output/directives.h"
#include "target/power/arch.h"

#include <inttypes.h>

// By PowerPlaceMode.
static const char *const modifiers[] = {"@toc", "@got", "@tprel", "@got@tprel", "@got@tlsgd"};

static void print_mnemonic(Printer *p, const char *mnemonic, Type type) {
    const uint32_t size = power_size_index(type);
    text_add_char(p->text, '\t');
    for (; *mnemonic; mnemonic++) {
        if (*mnemonic == '#')
            text_add_char(p->text, "bhwd"[size]);
        else if (*mnemonic == '$')
            text_add_char(p->text, "sssd"[size]);
        else if (*mnemonic != '%')
            text_add_char(p->text, *mnemonic);
        else if (size == 2)
            text_add_char(p->text, 's');
    }
}

// LLVM's assembler takes no operand that opens with a quote.
static void print_place(Printer *p, Place place) {
    const bool is_wrapped = place.kind == PLACE_SYMBOL && symbol_needs_quotes(symbol_at(p->mf->fn->module, place.id));
    if (is_wrapped) text_add_char(p->text, '(');
    p->label(p, place);
    if (is_wrapped) text_add_char(p->text, ')');
}

static void print_displacement(Printer *p, Place place, const char *half) {
    if (place.kind == PLACE_REGISTER) {
        text_format(p->text, "%" PRId32, place.offset);
        return;
    }
    print_place(p, place);
    if (place.offset) text_format(p->text, "%+" PRId32, place.offset);
    text_format(p->text, "%s%s", modifiers[place.mode], half);
}

static void print_address(Printer *p, uint32_t kind, Place place, const Operand *registers) {
    const uint32_t base = registers[0].reg;
    if (kind == PPC_AT_X) {
        text_format(p->text, "%u, %u", place.has_index ? base : 0, place.has_index ? registers[1].reg : base);
    } else if (kind == PPC_AT_HIGH) {
        text_format(p->text, "%u, ", base);
        print_displacement(p, place, "@ha");
    } else {
        print_displacement(p, place, "@l");
        text_format(p->text, "(%u)", base);
    }
}

static void print_label(Printer *p, const MachineInst *inst) {
    if (inst->place.kind == PLACE_NONE)
        text_format(p->text, ".%+" PRId64, inst->imm);
    else
        print_place(p, inst->place);
}

static int32_t number_value(uint32_t kind, uint64_t numbers) {
    switch (kind) {
    case PPC_SIGNED16: return (int32_t)sign_extend(numbers, 16);
    case PPC_UNSIGNED16: return (int32_t)(numbers & 0xFFFF);
    case PPC_SIGNED5: return (int32_t)sign_extend(numbers, 5);
    default: return (int32_t)(numbers & 0xFF);
    }
}

static void print_row(Printer *p, const MachineInst *inst) {
    const PowerRow *row = power_row(inst->opcode);
    const uint8_t *fields = power_forms[row->form].fields;
    uint32_t next = 0;
    uint64_t numbers = (uint64_t)inst->imm;
    print_mnemonic(p, row->mnemonic, inst->type);
    for (const uint8_t *kind = fields; *kind; kind++) {
        text_add(p->text, kind == fields ? " " : ", ");
        if (power_field_is_register(*kind)) {
            text_format(p->text, "%u", reg_number(inst->operands[next].reg) % (*kind >= PPC_XT ? 64 : 32));
            next += next == 0 && row->traits & TIED ? 2 : 1;
        } else if (power_field_is_number(*kind)) {
            text_format(p->text, "%" PRId32, number_value(*kind, numbers));
            numbers >>= 8;
        } else if (power_field_is_address(*kind)) {
            print_address(p, *kind, inst->place, &inst->operands[next]);
        } else if (*kind >= PPC_NEAR_LABEL) {
            print_label(p, inst);
        } else {
            text_format(p->text, "%u", *kind == PPC_CR_FIELD ? inst->condition : reg_number(inst->operands[0].reg));
        }
    }
}

// Writes the commonest special cases under their own names. Returns false for any other instruction.
static bool print_alias(Printer *p, const MachineInst *inst) {
    if (inst->opcode != PPC_OR && inst->opcode != PPC_XXPERMDI) return false;
    const uint32_t result = reg_number(inst->operands[0].reg), source = reg_number(inst->operands[1].reg);
    if (source != reg_number(inst->operands[2].reg) || (inst->opcode == PPC_XXPERMDI && inst->imm != 2)) return false;
    text_format(p->text, "\t%s %u, %u", inst->opcode == PPC_OR ? "mr" : "xxswapd", result, source);
    return true;
}

static void print_branch(Printer *p, const MachineInst *inst) {
    static const char names[2][4][3] = {{"lt", "gt", "eq", "un"}, {"ge", "le", "ne", "nu"}};
    const bool is_far = inst->flags & INST_FAR, if_clear = inst->condition & PPC_NOT;
    const uint32_t bit = inst->condition & PPC_BIT_MASK;
    if (inst->condition & PPC_COUNTS_DOWN)
        text_add(p->text, if_clear != is_far ? "\tbdnz " : "\tbdz ");
    else
        text_format(p->text, "\tb%s %u, ", names[if_clear != is_far][bit % 4], bit / 4);
    if (is_far) text_add(p->text, ".+8\n\tb ");
    print_label(p, inst);
}

static void print_global_entry(Printer *p) {
    const uint32_t id = p->mf->fn->symbol, entry = p->next_local_label++;
    text_format(p->text, "\t.Lentry%u_%u: addis 2, 12, .TOC.-.Lentry%u_%u@ha\n", id, entry, id, entry);
    text_format(p->text, "\taddi 2, 2, .TOC.-.Lentry%u_%u@l\n\t.localentry ", id, entry);
    p->label(p, (Place){.kind = PLACE_SYMBOL, .id = p->mf->fn->symbol});
    text_add(p->text, ", 8");
}

void power_print(Printer *p, const MachineInst *inst) {
    switch (inst->opcode) {
    case MI_JUMP:
        text_add(p->text, "\tb ");
        print_place(p, inst->place);
        break;
    case PPC_BC: print_branch(p, inst); break;
    case PPC_GLOBAL_ENTRY: print_global_entry(p); break;
    case PPC_CALL_TLS:
        text_add(p->text, "\tbl __tls_get_addr(");
        p->label(p, inst->place);
        text_add(p->text, "@tlsgd)");
        break;
    case PPC_ADD_TLS:
        text_format(p->text, "\tadd %u, %u, ", inst->operands[0].reg, inst->operands[1].reg);
        p->label(p, inst->place);
        text_add(p->text, "@tls");
        break;
    default:
        if (!print_alias(p, inst)) print_row(p, inst);
    }
    text_add_char(p->text, '\n');
}
