// Prints AArch64 instructions in GNU syntax, field by field.
#include "target/aarch64/arch.h"
#include "target/neon/instructions_immediates.h"

#include <inttypes.h>
#include <strings.h>

static const char condition_names[][3] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                          "vc", "hi", "ls", "ge", "lt", "gt", "le"};
static const char shift_names[][4] = {"lsl", "lsr", "asr", "ror"};
static const char extension_names[][5] = {"uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"};

static char size_letter(uint32_t bits) { return "bhsdq"[floor_log2(bits / 8)]; }

static void print_general(Text *text, PhysReg reg, bool is_wide) {
    if (reg == A64_SP)
        text_add(text, is_wide ? "sp" : "wsp");
    else if (reg == A64_ZR)
        text_add(text, is_wide ? "xzr" : "wzr");
    else
        text_format(text, "%c%u", is_wide ? 'x' : 'w', reg_number(reg));
}

// With no `lanes`, only the lane size is given.
static void print_vector(Text *text, uint32_t number, uint32_t lanes, uint32_t bits) {
    text_format(text, "v%u.%.0u%c", number, lanes, size_letter(bits));
}

static void print_list(Text *text, const MachineInst *inst, PhysReg first, uint32_t lanes, uint32_t bits) {
    for (uint32_t i = 0; i < aarch64_row(inst->opcode)->registers; i++) {
        text_add(text, i ? ", " : "{ ");
        print_vector(text, (reg_number(first) + i) % 32, lanes, bits);
    }
    text_add(text, " }");
}

static bool is_register_name(const char *name) {
    static const char *const named[] = {"sp",   "wsp",  "xzr",  "wzr", "fp", "lr", "nzcv",
                                        "fpcr", "fpsr", "fpmr", "ffr", "vg", "zt0"};
    const size_t length = strcspn(name, ".");
    if (length < 2 || length > 4) return false;
    if (strchr("xwvbhsdqXWVBHSDQ", name[0]) && strspn(name + 1, "0123456789") == length - 1) return true;
    for (uint32_t i = 0; i < COUNT_OF(named); i++)
        if (strcasecmp(name, named[i]) == 0) return true;
    return false;
}

static void print_label(Printer *p, Place place) {
    if (place.kind == PLACE_NONE)
        text_add_char(p->text, '.');
    else
        p->label(p, place);
    if (place.offset) text_format(p->text, "%+d", place.offset);
}

// Bare, such a name would be taken for the register.
static void print_branch_target(Printer *p, Place place) {
    const bool is_wrapped =
        place.kind == PLACE_SYMBOL && is_register_name(symbol_at(p->mf->fn->module, place.id)->name);
    if (is_wrapped) text_add_char(p->text, '(');
    print_label(p, place);
    if (is_wrapped) text_add_char(p->text, ')');
}

static void print_symbol(Printer *p, Place place, bool is_page) {
    static const char *const modifiers[][2] = {
        [MODE_PLAIN] = {":lo12:", ""},
        [MODE_GOT] = {":got_lo12:", ":got:"},
        [MODE_TLS_OFFSET] = {":gottprel_lo12:", ":gottprel:"},
        [MODE_TLS_DESCRIPTOR] = {":tlsdesc_lo12:", ":tlsdesc:"},
        [MODE_TLS_HIGH] = {":tprel_hi12:", ""},
        [MODE_TLS_LOW] = {":tprel_lo12_nc:", ""},
    };
    text_add(p->text, modifiers[place.mode][is_page]);
    print_label(p, place);
    if (place.mode == MODE_TLS_HIGH) text_add(p->text, ", lsl #12");
}

static void print_address(Printer *p, Place place, PhysReg base, PhysReg index) {
    Text *text = p->text;
    text_add_char(text, '[');
    print_general(text, base, true);
    if (place.kind != PLACE_REGISTER) {
        text_add(text, ", ");
        print_symbol(p, place, false);
    } else if (place.has_index) {
        text_add(text, ", ");
        print_general(text, index, place.mode == MODE_PLAIN);
        if (place.mode != MODE_PLAIN) text_add(text, place.mode == MODE_UXTW ? ", uxtw" : ", sxtw");
        if (place.scale) text_format(text, "%s #%u", place.mode == MODE_PLAIN ? ", lsl" : "", place.scale);
    } else if (place.mode == MODE_POST) {
        text_format(text, "], #%d", place.offset);
        return;
    } else if (place.offset) {
        text_format(text, ", #%d", place.offset);
    }
    text_add(text, place.mode == MODE_PRE ? "]!" : "]");
}

static void print_float(Text *text, uint32_t immediate) {
    // Every such float is a multiple of 1/128. Integers keep the locale's decimal point out of the text.
    const int32_t scaled = (int32_t)(neon_float_value(immediate & 0x7F) * 10000000);
    text_format(text, "#%s%d.%07d", immediate & 0x80 ? "-" : "", scaled / 10000000, scaled % 10000000);
}

static void print_pattern(Text *text, NeonImmediate immediate) {
    const Type lane = neon_immediate_lane(immediate);
    const uint32_t mode = neon_mode(immediate);
    if (is_float(lane)) {
        print_float(text, immediate);
        return;
    }
    text_format(text, "#%#" PRIx64, lane == TYPE_I64 ? neon_immediate_value(immediate) : immediate & 0xFF);
    if (lane == TYPE_I8 || lane == TYPE_I64) return;
    if (mode >= 12)
        text_format(text, ", msl #%u", (mode - 11) * 8);
    else if (mode & 6)
        text_format(text, ", lsl #%u", (mode & 6) * 4);
}

static void print_register_field(Text *text, const MachineInst *inst, Field field, PhysReg reg) {
    const uint32_t bits = field_lane_bits(inst, field), number = reg_number(reg);
    const uint32_t spacing = field.lanes == LANES_SHORT ? 2 * bits : max_u32(bits, 1);
    const uint32_t lanes = (field.kind == FIELD_FULL || is_full_width(inst) ? 128 : 64) / spacing;
    const bool is_scalar = (field.kind == FIELD_VECTOR || field.kind == FIELD_FULL) && is_scalar_form(inst);
    switch (is_scalar ? FIELD_SCALAR : field.kind) {
    case FIELD_GENERAL: print_general(text, reg, bits == 64); break;
    case FIELD_W:
    case FIELD_X: print_general(text, reg, field.kind == FIELD_X); break;
    case FIELD_EXTENDED: print_general(text, reg, inst->condition % 4 == UXTX); break;
    case FIELD_VECTOR:
    case FIELD_FULL: print_vector(text, number, lanes, bits); break;
    case FIELD_SCALAR: text_format(text, "%c%u", size_letter(bits), number); break;
    case FIELD_WHOLE: text_format(text, "%c%u", size_letter(8 * access_bytes(inst->opcode, inst->type)), number); break;
    case FIELD_LIST: print_list(text, inst, reg, lanes, bits); break;
    case FIELD_TABLE: print_list(text, inst, reg, 16, 8); break;
    default:
        if (field.kind == FIELD_LANE_LIST)
            print_list(text, inst, reg, 0, bits);
        else
            print_vector(text, number, 0, bits);
        text_format(text, "[%u]", field.kind == FIELD_SOURCE_LANE ? inst->condition : (uint32_t)inst->imm);
    }
}

static const char *system_register_name(A64SystemRegister reg) {
    switch (reg) {
    case SYSTEM_FPCR: return "fpcr";
    case SYSTEM_FPSR: return "fpsr";
    case SYSTEM_CNTVCT_EL0: return "cntvct_el0";
    case SYSTEM_TPIDRRO_EL0: return "tpidrro_el0";
    case SYSTEM_TPIDR_EL1: return "tpidr_el1";
    case SYSTEM_TPIDR_EL2: return "tpidr_el2";
    case SYSTEM_TPIDR_EL3: return "tpidr_el3";
    default: return "tpidr_el0";
    }
}

static void print_other_field(Printer *p, const MachineInst *inst, Field field) {
    Text *text = p->text;
    const uint32_t imm = (uint32_t)inst->imm, condition = inst->condition;
    switch (field.kind) {
    case FIELD_SYMBOL: print_symbol(p, inst->place, inst->opcode == A64_ADRP); break;
    case FIELD_LABEL: print_branch_target(p, inst->place); break;
    case FIELD_ADDEND: text_format(text, imm < 0x1000 ? "#%u" : "#%u, lsl #12", imm < 0x1000 ? imm : imm >> 12); break;
    case FIELD_BITMASK:
        text_format(text, "#%#" PRIx64, (uint64_t)inst->imm & low_mask(register_bits(inst->type)));
        break;
    case FIELD_FLOAT: print_float(text, imm); break;
    case FIELD_PATTERN: print_pattern(text, imm); break;
    case FIELD_HINT:
        text_format(text, "%sl%u%s",
                    imm & 16  ? "pst"
                    : imm & 8 ? "pli"
                              : "pld",
                    (imm >> 1 & 3) + 1, imm & 1 ? "strm" : "keep");
        break;
    case FIELD_WIDTH: text_format(text, "#%u", condition); break;
    case FIELD_HALFWORD: text_format(text, "lsl #%u", condition * 16); break;
    case FIELD_CONDITION:
    case FIELD_NEGATED_CONDITION: text_add(text, condition_names[condition & 15]); break;
    case FIELD_FLAGS: text_format(text, "#%u", condition >> 4); break;
    case FIELD_SHIFT: text_format(text, "%s #%u", shift_names[condition], imm); break;
    case FIELD_EXTEND: text_format(text, imm ? "%s #%u" : "%s", extension_names[condition], imm); break;
    case FIELD_ZERO: text_add(text, is_float(inst->type) ? "#0.0" : "#0"); break;
    case FIELD_LANE_BITS: text_format(text, "#%u", field_lane_bits(inst, field)); break;
    case FIELD_SYSTEM: text_add(text, system_register_name((A64SystemRegister)imm)); break;
    default: text_format(text, "#%u", imm);
    }
}

static bool is_unwritten(const MachineInst *inst, uint32_t kind) {
    return kind == FIELD_SUFFIX || kind == FIELD_AGAIN || kind == FIELD_SOURCE_BITS ||
           (kind == FIELD_HALFWORD && !inst->condition) ||
           (kind == FIELD_SHIFT && !inst->imm && inst->condition == SHIFT_LSL);
}

static void print_mnemonic(Text *text, const MachineInst *inst) {
    const char *mnemonic = aarch64_row(inst->opcode)->mnemonic;
    const Place place = inst->place;
    const uint32_t sizing = aarch64_form(inst->opcode)->sizing;
    if (address_kind(inst->opcode) == FIELD_ADDRESS && place.kind == PLACE_REGISTER && place.mode == MODE_PLAIN &&
        !is_scaled_offset(place.offset, access_bytes(inst->opcode, inst->type))) {
        const int stem = inst->opcode == A64_PRFM ? 3 : 2;
        text_format(text, "\t%.*su%s", stem, mnemonic, mnemonic + stem);
    } else {
        text_format(text, "\t%s%s", mnemonic, inst->opcode & A64_UPPER ? "2" : "");
    }
    if (sizing & SIZE_ATOMIC && lane_bits(inst->type) < 32) text_add_char(text, size_letter(lane_bits(inst->type)));
    if (inst->opcode == A64_B_IF) text_format(text, ".%s", condition_names[inst->condition]);
}

static void print_row(Printer *p, const MachineInst *inst) {
    if (inst->opcode == A64_BLR && inst->place.mode == MODE_TLS_DESCRIPTOR) {
        text_add(p->text, "\t.tlsdesccall\t");
        print_label(p, inst->place);
        text_add_char(p->text, '\n');
    }
    print_mnemonic(p->text, inst);
    const Field *fields = aarch64_form(inst->opcode)->fields;
    const char *separator = "\t";
    for (uint32_t i = 0; fields[i].kind != FIELD_END; i++) {
        if (is_unwritten(inst, fields[i].kind)) continue;
        text_add(p->text, separator);
        separator = ", ";
        if (fields[i].kind < FIELD_ADDRESS)
            print_register_field(p->text, inst, fields[i], field_register(inst, aarch64_form(inst->opcode), i));
        else if (fields[i].kind <= FIELD_BASE)
            print_address(p, inst->place, field_register(inst, aarch64_form(inst->opcode), i),
                          inst->operands[inst->operand_count - 1].reg);
        else
            print_other_field(p, inst, fields[i]);
    }
    text_add_char(p->text, '\n');
}

void aarch64_print(Printer *p, const MachineInst *inst) {
    if (inst->opcode != MI_JUMP && !(inst->flags & INST_FAR)) {
        print_row(p, inst);
        return;
    }
    MachineInst skip = *inst;
    skip.place = (Place){.offset = 8};
    if (aarch64_invert_branch(&skip)) print_row(p, &skip);
    print_row(p, &(MachineInst){.opcode = A64_B, .place = inst->place});
}

void aarch64_print_function_start(Printer *p) {
    static const struct {
        Features feature;
        char name[8];
    } extensions[] = {{A64_DOTPROD, "dotprod"}, {A64_CRC, "crc"},          {A64_AES, "aes"},  {A64_LSE, "lse"},
                      {A64_SHA2, "sha2"},       {A64_SHA3, "sha3"},        {A64_RDM, "rdma"}, {A64_I8MM, "i8mm"},
                      {A64_FULL_FP16, "fp16"},  {A64_FP16_FML, "fp16fml"}, {A64_BF16, "bf16"}};
    const Features features = p->mf->target->features;
    bool has_begun = false;
    for (uint32_t i = 0; i < COUNT_OF(extensions); i++) {
        if (!(features & extensions[i].feature)) continue;
        if (!has_begun)
            text_add(p->text, features & (A64_DOTPROD | A64_SHA3 | A64_I8MM | A64_FULL_FP16 | A64_BF16)
                                  ? "\t.arch\tarmv8.2-a"
                                  : "\t.arch\tarmv8-a");
        text_format(p->text, "+%s", extensions[i].name);
        has_begun = true;
    }
    if (has_begun) text_add_char(p->text, '\n');
}
