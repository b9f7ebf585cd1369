// What POWER's constraints mean, and how an operand is written into inline assembly.
#include "target/power/syntax.h"

// AsmChoice.special: the reserved integer registers by their number, then the others.
enum { SPECIAL_REGISTER = 1, SPECIAL_COUNT = SPECIAL_REGISTER + 16, SPECIAL_LINK, SPECIAL_CONDITION };

static AsmChoice special(uint32_t number) {
    AsmChoice choice = asm_in_register(BANK_INTEGER, POWER_GPR, 0);
    choice.special = (uint8_t)number;
    choice.is_link = number == SPECIAL_LINK;
    choice.is_kept = number >= SPECIAL_CONDITION;
    return choice;
}

// A `float` is held as a double, so a narrow integer cannot pass for one.
static AsmChoice in_vector_bank(PowerClass reg_class, uint64_t among, Type type) {
    AsmChoice choice = asm_in_register(BANK_VECTOR, reg_class, among);
    if (!is_float(type) && !is_vector(type) && type_bits(type) <= 64) choice.held = TYPE_F64;
    return reg_class == POWER_FPR && type_bits(type) > 64 ? (AsmChoice){0} : choice;
}

static AsmChoice read_named(Span name, Type type) {
    int32_t number = asm_numbered_name(name, (name.chars[0] | ' ') == 'x' ? "x" : "r", 32);
    if (number >= 0)
        return power_model.allocatable.banks[BANK_INTEGER] >> number & 1
                   ? asm_in_register(BANK_INTEGER, POWER_GPR, UINT64_C(1) << number)
                   : special(SPECIAL_REGISTER + (uint32_t)number);
    number = asm_numbered_name(name, "f", 32);
    if (number < 0) number = asm_numbered_name(name, "fr", 32);
    if (number >= 0) return in_vector_bank(POWER_FPR, UINT64_C(1) << number, type);
    number = asm_numbered_name(name, "v", 32);
    if (number >= 0) return in_vector_bank(POWER_VR, UINT64_C(1) << (32 + number), type);
    number = asm_numbered_name(name, "vs", 64);
    if (number >= 0) return in_vector_bank(POWER_VSR, UINT64_C(1) << number, type);
    number = asm_listed_name(name, "ctr lr cr2 cr3 cr4 - - - ctr8 lr8");
    return number < 0 || (type != TYPE_VOID && number % 8 > 1) ? (AsmChoice){0}
                                                               : special(SPECIAL_COUNT + (uint32_t)number % 8);
}

static bool fits_letter(char letter, int64_t number) {
    switch (letter) {
    case 'I': return fits_signed(number, 16);
    case 'J': return number % 0x10000 == 0 && fits_unsigned(number, 32);
    case 'K': return fits_unsigned(number, 16);
    case 'L': return number % 0x10000 == 0 && fits_signed(number, 32);
    case 'M': return number > 31;
    case 'N': return number > 0 && is_power_of_two((uint64_t)number);
    case 'O': return number == 0;
    case 'P': return number != INT64_MIN && fits_signed(-number, 16);
    default: return false;
    }
}

static AsmChoice read_constraint(const Target *target, Span code, Type type, const int64_t *number) {
    (void)target;
    if (code.chars[0] == '{')
        return code.length > 2 ? read_named((Span){code.chars + 1, code.length - 2}, type) : (AsmChoice){0};
    if (code.length == 2 && code.chars[0] == 'w' && strchr("adfisw", code.chars[1]))
        return in_vector_bank(POWER_VSR, 0, type);
    if (span_is(code, "es") || strchr("ZYQ", code.chars[0])) return (AsmChoice){.kind = ASM_MEMORY};
    switch (code.length == 1 ? code.chars[0] : ' ') {
    case 'r':
    case 'b': return asm_in_register(BANK_INTEGER, POWER_GPR, 0);
    case 'f':
    case 'd': return in_vector_bank(POWER_FPR, 0, type);
    case 'v': return in_vector_bank(POWER_VR, 0, type);
    case 'c': return special(SPECIAL_COUNT);
    case 'l': return special(SPECIAL_LINK);
    default:
        return number && code.length == 1 ? asm_number_if(fits_letter(code.chars[0], *number), *number)
                                          : (AsmChoice){0};
    }
}

const AsmConstraintRules power_constraints = {.read = read_constraint};

bool power_print_operand(const AsmUse *use, const AsmValue *value, char modifier) {
    const AsmChoice *choice = &value->choice;
    if (modifier == 'I') text_add(use->text, choice->kind == ASM_NUMBER ? "i" : "");
    if (modifier == 'I' || modifier == 'U' || modifier == 'X') return true;
    if (choice->kind == ASM_MEMORY || choice->kind == ASM_ADDRESS ||
        (choice->kind == ASM_REGISTER && modifier == 'a')) {
        text_format(use->text, modifier == 'y' ? "0, %u" : modifier == 'L' ? "8(%u)" : "0(%u)", asm_base(use, value));
        return strchr("yLa", modifier);
    }
    if (choice->kind != ASM_REGISTER) return !modifier && asm_print_constant(use, value);
    const uint32_t number =
        choice->special ? choice->special - (uint32_t)SPECIAL_REGISTER : reg_number(asm_register(use, value, 0));
    text_format(use->text, "%u", choice->reg_class == POWER_VR && modifier != 'x' ? number - 32 : number);
    return choice->special < SPECIAL_COUNT && (!modifier || modifier == 'x');
}

static void print_move(const AsmUse *use, const AsmValue *value) {
    const uint32_t reg = asm_register(use, value, 0), special = value->choice.special,
                   named = special - SPECIAL_REGISTER;
    if (special >= SPECIAL_COUNT)
        text_format(use->text, "\tm%c%s %u\n", value->is_output ? 'f' : 't', special == SPECIAL_LINK ? "lr" : "ctr",
                    reg);
    else if (value->is_output)
        text_format(use->text, "\tmr %u, %u\n", reg, named);
    else if (named == POWER_R0 || named == POWER_SCRATCH)
        text_format(use->text, "\tmr %u, %u\n", named, reg);
}

// The fields 2 to 4 of the condition register are the caller's, and compiled code never saves them.
void power_surround(const AsmUse *use, bool is_after) {
    const MachineStatement *statement = use->statement;
    if (statement->special_clobbers >> SPECIAL_CONDITION)
        text_format(use->text, is_after ? "\tmtcrf 56, %u\n" : "\tmfcr %u\n",
                    use->inst->operands[statement->scratch].reg);
    for (const AsmValue *value = statement->values; value < statement->values + statement->source->operand_count;
         value++)
        if (value->choice.special && value->is_output == is_after) print_move(use, value);
}
