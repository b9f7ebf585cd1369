// What x86's constraints mean, and how an operand is written into inline assembly.
#include "target/x86/syntax.h"

// AsmChoice.special. Operands on x87's stack wait in memory.
enum { SPECIAL_FLAG = 1, SPECIAL_TOP = SPECIAL_FLAG + 16, SPECIAL_SECOND, SPECIAL_DEEPER, SPECIAL_STACK_POINTER };

static AsmChoice general(uint64_t among) { return asm_in_register(BANK_INTEGER, X86_CLASS_GPR, among); }
static AsmChoice vector(uint64_t among) { return asm_in_register(BANK_VECTOR, X86_CLASS_XMM, among); }
static AsmChoice any_vector(uint64_t among) { return asm_in_register(BANK_VECTOR, X86_CLASS_VECTOR, among); }
static AsmChoice on_stack(uint32_t special) { return (AsmChoice){.kind = ASM_MEMORY, .special = (uint8_t)special}; }

static AsmChoice special_general(uint32_t special, Type held) {
    AsmChoice choice = general(0);
    choice.special = (uint8_t)special;
    choice.held = held;
    return choice;
}

static AsmChoice mask(const Target *target, uint64_t among, Type type) {
    AsmChoice choice = asm_in_register(BANK_VECTOR, X86_CLASS_MASK, among);
    if (!target_has(target, X86_HAS_AVX512F) || among >> reg_number(K0) & 1 || type_bits(type) > 64)
        return (AsmChoice){0};
    choice.held = vector_type(TYPE_I1, max_u32(next_power_of_two(type_bits(type)), 16));
    return fits_mask_register(target, choice.held) ? choice : (AsmChoice){0};
}

static AsmChoice read_named(const Target *target, Span name, Type type) {
    if (name.length > 3 && !memcmp(name.chars, "@cc", 3)) {
        const int32_t condition = x86_condition_named((Span){name.chars + 3, name.length - 3});
        return condition < 0 ? (AsmChoice){0} : special_general(SPECIAL_FLAG + (uint32_t)condition, TYPE_I32);
    }
    const int32_t depth = asm_listed_name(name, "st(0) st(1) st");
    if (depth >= 0) return on_stack(SPECIAL_TOP + (uint32_t)depth % 2);
    const X86Register reg = x86_register_named(name);
    if (reg.file == FILE_VECTOR && (reg.number < 16 || target_has(target, X86_HAS_AVX512F)))
        return any_vector(UINT64_C(1) << reg.number);
    if (reg.file == FILE_MASK) return mask(target, UINT64_C(1) << reg_number((PhysReg)(K0 + reg.number)), type);
    if (reg.file != FILE_GENERAL || (reg.is_high_byte && type != TYPE_VOID)) return (AsmChoice){0};
    if (reg.number == RSP && !reg.is_high_byte) return special_general(SPECIAL_STACK_POINTER, TYPE_I64);
    return general(UINT64_C(1) << (reg.is_high_byte ? reg.number - 4 : reg.number));
}

static AsmChoice read_number(char letter, int64_t number, Type type) {
    const int64_t unsigned_number = (int64_t)((uint64_t)number & low_mask(type_bits(type)));
    switch (letter) {
    case 'I': return asm_number_if(fits_unsigned(unsigned_number, 5), unsigned_number);
    case 'J': return asm_number_if(fits_unsigned(unsigned_number, 6), unsigned_number);
    case 'K': return asm_number_if(fits_signed(number, 8), number);
    case 'L':
        return asm_number_if(unsigned_number == 0xFF || unsigned_number == 0xFFFF || unsigned_number == 0xFFFFFFFF,
                             unsigned_number);
    case 'M': return asm_number_if(fits_unsigned(unsigned_number, 2), unsigned_number);
    case 'N': return asm_number_if(fits_unsigned(unsigned_number, 8), unsigned_number);
    case 'O': return asm_number_if(fits_unsigned(unsigned_number, 7), unsigned_number);
    case 'e': return asm_number_if(fits_signed(number, 32), number);
    case 'Z': return asm_number_if(fits_unsigned(unsigned_number, 32), unsigned_number);
    default: return (AsmChoice){0};
    }
}

static AsmChoice read_constraint(const Target *target, Span code, Type type, const int64_t *number) {
    static const char singles[] = "acdb  SD";
    if (code.chars[0] == '{')
        return code.length > 2 ? read_named(target, (Span){code.chars + 1, code.length - 2}, type) : (AsmChoice){0};
    if (span_is(code, "Yz")) return vector(1);
    if (span_is(code, "Yi") || span_is(code, "Yt") || span_is(code, "Y2")) return vector(0);
    if (span_is(code, "Yk") || span_is(code, "k")) return mask(target, 0, type);
    if (span_is(code, "Ws")) return (AsmChoice){.kind = ASM_SYMBOL};
    const char letter = code.length == 1 ? code.chars[0] : ' ';
    AsmChoice pair = general(1 << RAX);
    switch (letter) {
    case ' ': return (AsmChoice){0};
    case 'r':
    case 'q':
    case 'l': return general(0);
    case 'Q': return general(0x0F);
    case 'R': return general(0xFF & ~(1 << RSP));
    case 'A':
        pair.parts = type_bits(type) > 64 ? 2 : 1;
        pair.spacing = RDX - RAX;
        return pair;
    case 'x': return vector(0);
    case 'v': return target_has(target, X86_HAS_AVX512VL) || type_bytes(type) == 64 ? any_vector(0) : vector(0);
    case 't': return on_stack(SPECIAL_TOP);
    case 'u': return on_stack(SPECIAL_SECOND);
    case 'f': return on_stack(SPECIAL_DEEPER);
    default:
        if (strchr(singles, letter)) return general(UINT64_C(1) << (strchr(singles, letter) - singles));
        return number ? read_number(letter, *number, type) : (AsmChoice){0};
    }
}

const AsmConstraintRules x86_constraints = {.read = read_constraint, .integer_registers = 14, .folds_addresses = true};

static void print_general(const AsmUse *use, PhysReg reg, uint32_t bytes, bool is_marked) {
    text_add(use->text, is_marked && !use->a->is_intel ? "%" : "");
    x86_print_general(use->text, reg, bytes);
}

static void print_memory(const AsmUse *use, const AsmValue *value, int32_t added, bool is_relative) {
    const bool is_intel = use->a->is_intel, is_symbol = value->place.kind == PLACE_SYMBOL;
    const int64_t offset = (int64_t)value->place.offset + added;
    text_add(use->text, !is_intel ? "" : is_symbol && is_relative ? "[rip+" : "[");
    if (is_symbol) {
        asm_print_symbol(use, value->place.id, offset);
        text_add(use->text, is_intel ? "]" : is_relative ? "(%rip)" : "");
        return;
    }
    if (!is_intel) text_format(use->text, "%.0lld(", (long long)offset);
    print_general(use, asm_base(use, value), 8, true);
    text_format(use->text, !is_intel ? ")" : offset ? "%+lld]" : "]", (long long)offset);
}

static bool is_on_stack(const AsmValue *value) {
    return value->choice.special >= SPECIAL_TOP && value->choice.special <= SPECIAL_DEEPER;
}

// Those that may be anywhere lie under the others, in their order.
static uint32_t stack_depth(const AsmUse *use, const AsmValue *value) {
    if (value->choice.special != SPECIAL_DEEPER) return value->choice.special - (uint32_t)SPECIAL_TOP;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < use->statement->source->operand_count; i++) {
        const AsmValue *other = &use->statement->values[i];
        depth += is_on_stack(other) && !other->is_output && (other->choice.special != SPECIAL_DEEPER || other < value);
    }
    return depth;
}

static bool print_register(const AsmUse *use, const AsmValue *value, char modifier) {
    static const char sizes[] = "bwkqxtg";
    const PhysReg reg = value->choice.special == SPECIAL_STACK_POINTER ? RSP : asm_register(use, value, 0);
    const char *size = modifier ? strchr(sizes, modifier) : NULL, *mark = use->a->is_intel ? "" : "%";
    const uint32_t bytes = size ? 1U << (size - sizes) : next_power_of_two(type_bytes(value->type));
    if (reg >= K0) {
        text_format(use->text, "%sk%u", mark, (uint32_t)(reg - K0));
        return true;
    }
    if (reg_bank(reg) == BANK_VECTOR) {
        text_format(use->text, "%s%cmm%u", mark, "xyz"[bytes / 32], reg_number(reg));
        return !modifier || bytes >= 16;
    }
    switch (modifier) {
    case 'h': text_format(use->text, "%s%ch", mark, "acdb"[reg & 3]); return reg < RSP;
    case 'a':
    case 'A':
        text_add(use->text, modifier == 'a' ? (use->a->is_intel ? "[" : "(") : use->a->is_intel ? "" : "*");
        break;
    case 'P':
    case 'V':
    case 'c': break;
    default:
        if (modifier && (!size || bytes > 8)) return false;
    }
    print_general(use, reg, modifier == 'a' || modifier == 'V' ? 8 : min_u32(bytes, 8), modifier != 'V');
    if (modifier == 'a') text_add_char(use->text, use->a->is_intel ? ']' : ')');
    return true;
}

bool x86_print_operand(const AsmUse *use, const AsmValue *value, char modifier) {
    const uint32_t kind = value->choice.kind;
    const bool is_intel = use->a->is_intel, is_plain = !modifier || strchr("bhwkqxtgV", modifier);
    if (is_on_stack(value)) {
        text_format(use->text, "%sst(%u)", is_intel ? "" : "%", stack_depth(use, value));
        return !modifier;
    }
    if (kind == ASM_REGISTER) return print_register(use, value, modifier);
    if (kind == ASM_MEMORY || kind == ASM_ADDRESS) {
        print_memory(use, value, modifier == 'H' ? 8 : 0, modifier != 'P');
        return is_plain || strchr("HPa", modifier);
    }
    if (modifier == 'a' && kind == ASM_SYMBOL) {
        text_add(use->text, is_intel ? "[rip+" : "");
        asm_print_constant(use, value);
        text_add(use->text, is_intel ? "]" : "(%rip)");
        return true;
    }
    if (!is_plain && !strchr("aPp", modifier)) return false;
    if (is_plain && kind != ASM_LABEL) text_add(use->text, !is_intel ? "$" : kind == ASM_SYMBOL ? "offset " : "");
    return asm_print_constant(use, value);
}

static void print_stack_move(const AsmUse *use, const AsmValue *value, const char *mnemonic) {
    const Type type = value->tied == NOT_TIED ? value->type : use->statement->values[value->tied].type;
    const uint32_t bytes = type_bytes(type);
    if (bytes < 4 || is_vector(type)) asm_fail(use->a, ERROR_UNSUPPORTED, "x87's stack holds only floats");
    text_format(use->text, "\t%s%c\t", mnemonic, bytes == 4 ? 's' : bytes == 8 ? 'l' : 't');
    print_memory(use, value, 0, true);
    text_add_char(use->text, '\n');
}

// The statement itself pops the inputs that are tied or clobbered.
static void surround_with_stack(const AsmUse *use, bool is_after) {
    enum { STACK_SIZE = 8 };
    const AsmValue *values = use->statement->values, *end = values + use->statement->source->operand_count;
    for (uint32_t step = 0; step < STACK_SIZE; step++) {
        const uint32_t depth = is_after ? step : STACK_SIZE - 1 - step;
        for (const AsmValue *value = values; value < end; value++)
            if (is_on_stack(value) && value->is_output == is_after && stack_depth(use, value) == depth)
                print_stack_move(use, value, is_after ? "fstp" : "fld");
    }
    for (const AsmValue *value = values; value < end && is_after; value++) {
        if (!is_on_stack(value)) continue;
        bool is_popped = value->is_output || use->statement->special_clobbers >> value->choice.special & 1;
        for (const AsmValue *output = values; output->is_output && !is_popped; output++)
            is_popped = output->choice.special == value->choice.special;
        if (value->is_output && value->choice.special == SPECIAL_DEEPER)
            asm_fail(use->a, ERROR_INVALID, "an output on x87's stack must name its register");
        if (!is_popped) text_add(use->text, "\tfstp\t%st(0)\n");
    }
}

static void print_special_output(const AsmUse *use, const AsmValue *value) {
    static const char conditions[][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                         "s", "ns", "p", "np", "l", "ge", "le", "g"};
    const PhysReg reg = asm_register(use, value, 0);
    const bool is_flag = value->choice.special != SPECIAL_STACK_POINTER;
    text_format(use->text, is_flag ? "\tset%s\t" : "\tmovq\t%%rsp, ",
                conditions[(value->choice.special - SPECIAL_FLAG) % 16]);
    print_general(use, reg, is_flag ? 1 : 8, true);
    if (is_flag && type_bits(value->type) > 8) {
        text_add(use->text, "\n\tmovzbl\t");
        print_general(use, reg, 1, true);
        text_add(use->text, ", ");
        print_general(use, reg, 4, true);
    }
    text_add_char(use->text, '\n');
}

void x86_surround(const AsmUse *use, bool is_after) {
    const AsmStatement *source = use->statement->source;
    if (source->is_intel && is_after) text_add(use->text, "\t.att_syntax\n");
    use->a->is_intel = false;
    surround_with_stack(use, is_after);
    for (const AsmValue *value = use->statement->values; value < use->statement->values + source->operand_count;
         value++)
        if (is_after && value->is_output && value->choice.special && !is_on_stack(value))
            print_special_output(use, value);
    if (!source->is_intel || is_after) return;
    text_add(use->text, "\t.intel_syntax noprefix\n");
    use->a->is_intel = true;
}
