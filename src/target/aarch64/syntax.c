// AArch64's assembly syntax: its table, modifiers and directives.
#include "target/aarch64/syntax.h"

static const char words[] =
#define WORD(name, operands, bits) name "\t" operands "\t" #bits "\n"
#define ALIAS(name, count, text) name "\t=" #count "\t" text "\n"
#include "target/aarch64/syntax.def"
#undef ALIAS
#undef WORD
    ;

static bool read_directive(Asm *a, Span name) {
    if (asm_listed_name(name, ".tlsdesccall") < 0) return false;
    AsmWord call = {0};
    if (!aarch64_take_label(a, FIXUP_DESCRIPTOR_CALL, &call)) asm_fail(a, ERROR_INVALID, "expected a symbol");
    asm_add_fixup(a, 0, call.fixup, 0, call.expression);
    return true;
}

static int32_t take_dwarf_register(Asm *a) {
    enum { FIRST_VECTOR = 64 };
    const int32_t general = aarch64_take_general(a, &(uint32_t){ANY_SIZE}, true);
    for (uint32_t bits = 8; general < 0 && bits <= 128; bits *= 2) {
        const int32_t number = aarch64_take_scalar(a, bits);
        if (number >= 0) return FIRST_VECTOR + number;
    }
    return general;
}

static const AsmModifier modifiers[] = {
    {"", MODIFIES_PAGE, FIXUP_PAGE, 0},
    {"pg_hi21", MODIFIES_PAGE, FIXUP_PAGE, 0},
    {"got", MODIFIES_PAGE, FIXUP_GOT_PAGE, 0},
    {"gottprel", MODIFIES_PAGE, FIXUP_TLS_GOT_PAGE, 0},
    {"tlsdesc", MODIFIES_PAGE, FIXUP_DESCRIPTOR_PAGE, 0},
    {"lo12", MODIFIES_ADDEND, FIXUP_ADD, 0},
    {"tprel_hi12", MODIFIES_ADDEND, FIXUP_TLS_HIGH, 0},
    {"tprel_lo12_nc", MODIFIES_ADDEND, FIXUP_TLS_LOW, 0},
    {"tlsdesc_lo12", MODIFIES_ADDEND, FIXUP_DESCRIPTOR_ADD, 0},
    {"lo12", MODIFIES_ACCESS, FIXUP_ACCESS8, 0},
    {"lo12", MODIFIES_ACCESS + 1, FIXUP_ACCESS16, 0},
    {"lo12", MODIFIES_ACCESS + 2, FIXUP_ACCESS32, 0},
    {"lo12", MODIFIES_ACCESS + 3, FIXUP_ACCESS64, 0},
    {"lo12", MODIFIES_ACCESS + 4, FIXUP_ACCESS128, 0},
    {"got_lo12", MODIFIES_ACCESS + 3, FIXUP_GOT_LOAD, 0},
    {"gottprel_lo12", MODIFIES_ACCESS + 3, FIXUP_TLS_GOT_LOAD, 0},
    {"tlsdesc_lo12", MODIFIES_ACCESS + 3, FIXUP_DESCRIPTOR_LOAD, 0},
    {"", 0, 0, 0},
};

static bool is_register(const Asm *a, Span name) {
    (void)a;
    if (name.length < 2 || name.length > 3) return false;
    const char letter[] = {(char)(name.chars[0] | ' '), '\0'};
    return (strchr("wxbhsdqv", *letter) && asm_numbered_name(name, letter, 32) >= 0) ||
           asm_listed_name(name, "sp wsp xzr wzr") >= 0;
}

#define BIT(NAME) UINT64_C(1) << FIXUP_##NAME

const Syntax aarch64_syntax = {
    .instruction = asm_read_word,
    .directive = read_directive,
    .take_dwarf_register = take_dwarf_register,
    .print_operand = aarch64_print_operand,
    .surround = aarch64_surround,
    .modifiers = modifiers,
    .relative_fixups = BIT(CALL) | BIT(JUMP) | BIT(BRANCH) | BIT(BIT_BRANCH) | BIT(ADDRESS) | BIT(LITERAL),
    .constant_fixups = BIT(ADD),
    .ignored_directives = ".arch_extension",
    .far_jump = "adrp x16, :got:.Lfar; ldr x16, [x16, :got_lo12:.Lfar]; br x16",
    .word_bytes = 4,
    .has_words = true,
    .words = words,
    .find_rows = aarch64_find_rows,
    .match_row = aarch64_match_row,
    .match_field = aarch64_match_field,
    .is_register = is_register,
};
