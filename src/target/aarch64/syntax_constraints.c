// What AArch64's constraints mean, and how an operand is written into inline assembly.
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/syntax.h"

// AsmChoice.special.
enum { SPECIAL_FLAG = 1, SPECIAL_SCRATCH = SPECIAL_FLAG + 16, SPECIAL_STACK_POINTER, SPECIAL_ZERO };

static AsmChoice general(uint64_t among, uint32_t special) {
    AsmChoice choice = asm_in_register(BANK_INTEGER, A64_CLASS_GENERAL, among);
    choice.special = (uint8_t)special;
    return choice;
}

static AsmChoice read_named(Span name) {
    if (name.length > 3 && !memcmp(name.chars, "@cc", 3)) {
        const int32_t index = asm_listed_name((Span){name.chars + 3, name.length - 3}, A64_CONDITIONS);
        return index < 0 || index % 16 > COND_LE ? (AsmChoice){0} : general(0, SPECIAL_FLAG + (uint32_t)index % 16);
    }
    const char letter[] = {(char)(name.chars[0] | ' '), '\0'};
    int32_t number = asm_numbered_name(name, letter, 32);
    if (number >= 0 && strchr("vqdshbz", *letter))
        return asm_in_register(BANK_VECTOR, A64_CLASS_VECTOR, UINT64_C(1) << number);
    if (!strchr("xwr", *letter) || number < 0)
        number = asm_listed_name(name, "fp lr sp") < 0 ? -1 : A64_FRAME + asm_listed_name(name, "fp lr sp");
    if (number == A64_SCRATCH || number == A64_SP)
        return general(0, number == A64_SP ? SPECIAL_STACK_POINTER : SPECIAL_SCRATCH);
    return number < 0 ? (AsmChoice){0} : general(UINT64_C(1) << number, 0);
}

static AsmChoice read_number(char letter, int64_t number) {
    const uint64_t value = (uint64_t)number;
    switch (letter) {
    case 'I': return asm_number_if(is_addend(value), number);
    case 'J': return asm_number_if(is_addend(0 - value), number);
    case 'K': return asm_number_if(fits_signed(number, 33) && is_bitmask((uint32_t)value, 32), (uint32_t)value);
    case 'L': return asm_number_if(is_bitmask(value, 64), number);
    case 'M': return asm_number_if(fits_signed(number, 33) && is_single_move((uint32_t)value, 32), (uint32_t)value);
    case 'N': return asm_number_if(is_single_move(value, 64), number);
    case 'Y': return asm_number_if(!number, 0);
    case 'z':
    case 'Z': return (AsmChoice){.kind = number ? ASM_NOTHING : ASM_NUMBER, .special = number ? 0 : SPECIAL_ZERO};
    default: return (AsmChoice){0};
    }
}

static AsmChoice read_constraint(const Target *target, Span code, Type type, const int64_t *number) {
    enum { EVEN_PAIRS = 0x5505555 };
    (void)target;
    if (code.chars[0] == '{')
        return code.length > 2 ? read_named((Span){code.chars + 1, code.length - 2}) : (AsmChoice){0};
    if (span_is(code, "Q") || span_is(code, "Ump")) return (AsmChoice){.kind = ASM_MEMORY};
    AsmChoice pair = general(EVEN_PAIRS, 0);
    pair.parts = 2;
    pair.spacing = 1;
    switch (code.length == 1 ? code.chars[0] : ' ') {
    case 'r': return type_bits(type) > 64 ? pair : general(0, 0);
    case 'w': return asm_in_register(BANK_VECTOR, A64_CLASS_VECTOR, 0);
    case 'x': return asm_in_register(BANK_VECTOR, A64_CLASS_LOW_VECTOR, 0);
    case 'y': return asm_in_register(BANK_VECTOR, A64_CLASS_VECTOR, 0xFF);
    case 'S': return (AsmChoice){.kind = ASM_SYMBOL};
    default: return number && code.length == 1 ? read_number(code.chars[0], *number) : (AsmChoice){0};
    }
}

const AsmConstraintRules aarch64_constraints = {.read = read_constraint};

bool aarch64_print_operand(const AsmUse *use, const AsmValue *value, char modifier) {
    const AsmChoice *choice = &value->choice;
    const char width = modifier == 'w' ? 'w' : 'x';
    const bool is_general = !modifier || modifier == 'w' || modifier == 'x';
    if (choice->kind == ASM_MEMORY || choice->kind == ASM_ADDRESS ||
        (choice->kind == ASM_REGISTER && modifier == 'a')) {
        text_format(use->text, "[x%u]", asm_base(use, value));
        return !modifier || modifier == 'a';
    }
    if (choice->kind == ASM_NUMBER && !choice->number && is_general && (modifier || choice->special)) {
        text_format(use->text, "%czr", width);
        return true;
    }
    if (choice->kind != ASM_REGISTER) return (is_general || modifier == 'a') && asm_print_constant(use, value);
    const PhysReg reg = choice->special == SPECIAL_SCRATCH
                            ? A64_SCRATCH
                            : asm_register(use, value, modifier == 'H' && choice->parts == 2);
    if (choice->special == SPECIAL_STACK_POINTER)
        text_add(use->text, width == 'w' ? "wsp" : "sp");
    else
        text_format(use->text, "%c%u",
                    reg_bank(reg) == BANK_INTEGER ? width
                    : modifier                    ? modifier
                                                  : 'v',
                    reg_number(reg));
    return reg_bank(reg) == BANK_INTEGER ? is_general || (modifier == 'H' && choice->parts == 2)
                                         : strchr("bhsdq", modifier) != NULL;
}

void aarch64_surround(const AsmUse *use, bool is_after) {
    for (uint32_t i = 0; i < use->statement->source->operand_count; i++) {
        const AsmValue *value = &use->statement->values[i];
        const uint32_t special = value->choice.special;
        if (!special || value->choice.kind != ASM_REGISTER || value->is_output != is_after) continue;
        const PhysReg reg = asm_register(use, value, 0);
        if (special == SPECIAL_SCRATCH)
            text_format(use->text, "\tmov\tx%u, x%u\n", is_after ? reg : A64_SCRATCH, is_after ? A64_SCRATCH : reg);
        else if (is_after && special == SPECIAL_STACK_POINTER)
            text_format(use->text, "\tmov\tx%u, sp\n", reg);
        else if (is_after)
            text_format(use->text, "\tcset\tw%u, %.2s\n", reg, &A64_CONDITIONS[3 * (special - SPECIAL_FLAG)]);
    }
}
