// Assembles an ARMv7 instruction: finds the condition in its mnemonic, and tries what is left.
#include "target/armv7/syntax.h"

#include <stdio.h>

enum { ALWAYS = 14, CONDITION_SHIFT = 28, LONGEST_OLD_SUFFIX = 2 };

static const char words[] =
#define WORD(name, operands, bits) name "\t" operands "\t" #bits "\n"
#define ALIAS(name, count, text) name "\t=" #count "\t" text "\n"
#include "target/armv7/syntax.def"
#undef ALIAS
#undef WORD
    ;

static int32_t condition_named(Span name) {
    return asm_listed_name(name, "eq ne cs cc mi pl vs vc hi ls ge lt gt le al - - - hs lo") % 16;
}

// The first operand may stand for the second too.
static AsmOutcome match_either_way(Asm *a, const char *name, AsmWord *word) {
    const AsmOutcome outcome = asm_match_word(a, name, word);
    const char *start = a->at, *comma = strchr(start, ',');
    if (outcome != ASM_MISMATCHED || !comma) return outcome;
    Text text = {a->arena, {0}};
    text_append(&text, start, (size_t)(comma + 1 - start));
    text_add(&text, start);
    a->at = text.chars.items;
    if (asm_match_word(a, name, word) == ASM_MATCHED) return ASM_MATCHED;
    a->at = start;
    return ASM_MISMATCHED;
}

// Takes the two letters from `start` on for a condition. The older syntax has a suffix after those, as in `ldreqb`.
static AsmOutcome match_conditional(Asm *a, const char *name, size_t start, AsmWord *word) {
    char plain[ASM_MNEMONIC_SIZE];
    const int32_t condition = condition_named((Span){name + start, 2});
    if (condition < 0) return ASM_UNKNOWN;
    (void)snprintf(plain, sizeof plain, "%.*s%s", (int)start, name, name + start + 2);
    const char *operands = a->at;
    const AsmOutcome outcome = match_either_way(a, plain, word);
    if (outcome != ASM_MATCHED || condition == ALWAYS) return outcome;
    if (word->bits >> CONDITION_SHIFT != ALWAYS) {
        a->at = operands;
        return ASM_MISMATCHED;
    }
    word->bits ^= (uint32_t)(ALWAYS ^ condition) << CONDITION_SHIFT;
    if (word->fixup == FIXUP_CALL) word->fixup = FIXUP_JUMP; // a linker may not turn it into a blx
    return ASM_MATCHED;
}

static void read_instruction(Asm *a, const char *mnemonic) {
    char name[ASM_MNEMONIC_SIZE];
    const size_t stem = strcspn(mnemonic, ".");
    const char *types = mnemonic + stem;
    if (asm_listed_name((Span){types, (uint32_t)strlen(types)}, ".w .n") >= 0) types += 2;
    (void)snprintf(name, sizeof name, "%.*s%s", (int)stem, mnemonic, types);
    // Thumb's `it` says nothing that the instructions after it do not.
    if (!strncmp(name, "it", 2) && stem <= 5 && !name[2 + strspn(name + 2, "te")] &&
        condition_named(asm_take_word(a)) >= 0)
        return;
    AsmWord word;
    AsmOutcome outcome = match_either_way(a, name, &word);
    for (size_t tail = 0; outcome != ASM_MATCHED && tail <= LONGEST_OLD_SUFFIX && tail + 2 < stem; tail++)
        outcome = (AsmOutcome)max_u32(outcome, match_conditional(a, name, stem - 2 - tail, &word));
    if (outcome != ASM_MATCHED) asm_fail_instruction(a, mnemonic, outcome == ASM_MISMATCHED);
    asm_emit_word(a, &word);
}

static bool read_directive(Asm *a, Span name) {
    int64_t bits = 0;
    const int32_t kind = asm_listed_name(name, ".code .thumb .thumb_func .force_thumb .inst.n .inst.w");
    if (kind < 0) return armv7_unwinding_directive(a, name);
    if (kind || !asm_take_in_range(a, 32, 32, &bits)) asm_fail(a, ERROR_UNSUPPORTED, "Thumb code is not supported");
    return true;
}

static const AsmModifier modifiers[] = {
    {"lower16", MODIFIES_HALF, FIXUP_LOW_HALF, FIXUP_RELATIVE_LOW},
    {"upper16", MODIFIES_HALF, FIXUP_HIGH_HALF, FIXUP_RELATIVE_HIGH},
    {"(got_prel)", 4, FIXUP_GOT_ENTRY, 0},
    {"(tlsgd)", 4, FIXUP_TLS_INDEX, 0},
    {"(gottpoff)", 4, FIXUP_TLS_GOT_ENTRY, 0},
    {"(tpoff)", 4, FIXUP_TLS_OFFSET, 0},
    {"(target1)", 4, FIXUP_ABSOLUTE32, 0},
    {"", 0, 0, 0},
};

static bool is_register(const Asm *a, Span name) {
    (void)a;
    return asm_numbered_name(name, "r", 16) >= 0 || asm_listed_name(name, "sp lr pc") >= 0;
}

#define BIT(NAME) UINT64_C(1) << FIXUP_##NAME

const Syntax armv7_syntax = {
    .instruction = read_instruction,
    .directive = read_directive,
    .take_dwarf_register = armv7_take_core,
    .print_operand = armv7_print_operand,
    .surround = armv7_surround,
    .modifiers = modifiers,
    .relative_fixups = BIT(CALL) | BIT(JUMP) | BIT(WORD_LOAD) | BIT(HALF_LOAD) | BIT(FLOAT_LOAD) | BIT(ADDRESS) |
                       BIT(RELATIVE_LOW) | BIT(RELATIVE_HIGH),
    .constant_fixups = BIT(LOW_HALF) | BIT(HIGH_HALF),
    .ignored_directives = ".syntax .arm .fpu .arch_extension .object_arch .eabi_attribute",
    .far_jump = "ldr pc, [pc, #-4]; .word .Lfar",
    .word_bytes = 4,
    .has_words = true,
    .words = words,
    .find_rows = armv7_find_rows,
    .match_row = armv7_match_row,
    .match_field = armv7_match_field,
    .is_register = is_register,
};
