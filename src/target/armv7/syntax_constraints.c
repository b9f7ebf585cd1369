// What ARMv7's constraints mean, and how an operand is written into inline assembly.
#include "target/armv7/syntax.h"

// AsmChoice.special. An odd S register is the upper half of the D register in `among`.
enum { SPECIAL_ODD_SINGLE = 1, SPECIAL_STACK_POINTER };

static AsmChoice core(uint64_t among, Type type) {
    enum { EVEN_PAIRS = 0x155 };
    AsmChoice choice = asm_in_register(BANK_INTEGER, ARM_CLASS_CORE, among);
    if (type_bits(type) <= 32) return choice;
    choice.parts = 2;
    choice.spacing = 1;
    choice.among = among ? among & 0x7FF : EVEN_PAIRS;
    return choice.among ? choice : (AsmChoice){0};
}

static bool is_single(Type type) { return type_bits(type) <= 32 && !has_plain_lanes(type); }

static AsmChoice vector(ArmClass doubles, ArmClass quads, uint64_t among, Type type) {
    return asm_in_register(BANK_VECTOR,
                           type_bits(type) > 64                        ? quads
                           : is_single(type) && doubles == ARM_CLASS_D ? ARM_CLASS_LOW_D
                                                                       : doubles,
                           among);
}

static AsmChoice read_named(Span name, Type type) {
    const bool is_clobber = type == TYPE_VOID;
    AsmChoice choice = {0};
    int32_t number = armv7_core_named(name);
    if (number >= 0 && number != ARM_PC) choice = core(number == ARM_SP ? 0 : UINT64_C(1) << number, type);
    if (number == ARM_SP) choice.special = SPECIAL_STACK_POINTER;
    number = asm_numbered_name(name, "s", 32);
    if (number >= 0 && is_single(type)) {
        choice = asm_in_register(BANK_VECTOR, ARM_CLASS_LOW_D, UINT64_C(1) << number / 2);
        choice.special = number % 2 ? SPECIAL_ODD_SINGLE : 0;
    }
    number = asm_numbered_name(name, "d", 32);
    if (number >= 0 && type_bits(type) <= 64) {
        choice = asm_in_register(BANK_VECTOR, ARM_CLASS_D, UINT64_C(1) << number);
        if (is_single(type)) choice.held = TYPE_F64;
    }
    number = asm_numbered_name(name, "q", 16);
    if (number >= 0 && (is_clobber || type_bits(type) == 128))
        choice = asm_in_register(BANK_VECTOR, ARM_CLASS_Q, UINT64_C(1) << 2 * number);
    return choice;
}

static bool fits_letter(char letter, int64_t number) {
    const uint32_t value = (uint32_t)number;
    switch (letter) {
    case 'I': return armv7_is_immediate(value);
    case 'J': return number >= -4095 && number <= 4095;
    case 'K': return armv7_is_immediate(~value);
    case 'L': return armv7_is_immediate(0 - value);
    case 'M': return value <= 32 || is_power_of_two(value);
    case 'j': return fits_unsigned(number, 16);
    default: return false;
    }
}

static AsmChoice read_constraint(const Target *target, Span code, Type type, const int64_t *number) {
    enum { LOWEST_QUADS = 0x55, EVEN_CORES = 0x5555, ODD_CORES = 0x0AAA };
    (void)target;
    if (code.chars[0] == '{')
        return code.length > 2 ? read_named((Span){code.chars + 1, code.length - 2}, type) : (AsmChoice){0};
    if (code.chars[0] == 'Q' || code.chars[0] == 'U') return (AsmChoice){.kind = ASM_MEMORY};
    if (span_is(code, "Te") || span_is(code, "To")) return core(code.chars[1] == 'e' ? EVEN_CORES : ODD_CORES, type);
    switch (code.length == 1 ? code.chars[0] : ' ') {
    case 'r':
    case 'l': return core(0, type);
    case 'w': return vector(ARM_CLASS_D, ARM_CLASS_Q, 0, type);
    case 't': return vector(ARM_CLASS_LOW_D, ARM_CLASS_LOW_Q, 0, type);
    case 'x': return vector(ARM_CLASS_LOWEST_D, ARM_CLASS_Q, type_bits(type) > 64 ? LOWEST_QUADS : 0, type);
    default:
        return number && code.length == 1
                   ? asm_number_if(fits_signed(*number, 33) && fits_letter(code.chars[0], *number), *number)
                   : (AsmChoice){0};
    }
}

const AsmConstraintRules armv7_constraints = {.read = read_constraint};

static uint32_t odd_single(const AsmValue *value) { return 2 * trailing_zeros(value->choice.among) + 1; }

static bool print_vector(const AsmUse *use, const AsmValue *value, char modifier) {
    const uint32_t number = reg_number(asm_register(use, value, 0)), bits = type_bits(value->choice.held);
    const uint32_t single = value->choice.special ? odd_single(value) : 2 * number;
    if (modifier == 'y')
        text_format(use->text, "d%u[%u]", single / 2, single % 2);
    else if (modifier == 'e' || modifier == 'f')
        text_format(use->text, "d%u", number + (modifier == 'f'));
    else if (value->choice.held == TYPE_F32)
        text_format(use->text, "s%u", single);
    else
        text_format(use->text, bits > 64 ? "q%u" : "d%u", bits > 64 ? number / 2 : number);
    return strchr(bits > 64 ? "Pqef" : "Pqy", modifier);
}

bool armv7_print_operand(const AsmUse *use, const AsmValue *value, char modifier) {
    const AsmChoice *choice = &value->choice;
    if (choice->kind == ASM_MEMORY || choice->kind == ASM_ADDRESS ||
        (choice->kind == ASM_REGISTER && modifier == 'a')) {
        text_format(use->text, modifier == 'm' ? "r%u" : "[r%u]", asm_base(use, value));
        return strchr("maA", modifier);
    }
    if (choice->kind == ASM_NUMBER && (modifier == 'B' || modifier == 'L')) {
        text_format(use->text, "%d",
                    modifier == 'B' ? ~(int32_t)choice->number : (int32_t)(choice->number & UINT16_MAX));
        return true;
    }
    if (choice->kind != ASM_REGISTER) {
        if (modifier && modifier != 'a') return false;
        text_add(use->text, !modifier && choice->kind == ASM_NUMBER ? "#" : "");
        return asm_print_constant(use, value);
    }
    if (choice->bank == BANK_VECTOR) return print_vector(use, value, modifier);
    const uint32_t first = choice->special ? ARM_SP : asm_register(use, value, 0);
    if (modifier == 'M')
        text_format(use->text, choice->parts == 2 ? "{r%u, r%u}" : "{r%u}", first, first + 1);
    else
        text_format(use->text, "r%u", first + (modifier == 'H' || modifier == 'R'));
    return strchr(choice->parts == 2 ? "MHQR" : "MQ", modifier);
}

void armv7_surround(const AsmUse *use, bool is_after) {
    for (uint32_t i = 0; i < use->statement->source->operand_count; i++) {
        const AsmValue *value = &use->statement->values[i];
        if (!value->choice.special || value->is_output != is_after) continue;
        const uint32_t number = reg_number(asm_register(use, value, 0));
        if (value->choice.special == SPECIAL_ODD_SINGLE)
            text_format(use->text, "\tvmov.f32\ts%u, s%u\n", is_after ? 2 * number : odd_single(value),
                        is_after ? odd_single(value) : 2 * number);
        else if (is_after)
            text_format(use->text, "\tmov\tr%u, sp\n", number);
    }
}
