// Assembles an x86 instruction: takes its prefixes, works out what its mnemonic stands for, and tries each pattern.
#include "target/x86/syntax.h"

#include <stdio.h>

enum { NAME_SIZE = 40 };

typedef struct {
    X86Attempt attempt;
    bool is_known;
} Search;

static bool try_meanings(Search *s, const char *name) {
    const AsmMeanings meanings = asm_meanings(s->attempt.a, name);
    s->is_known |= meanings.lines.count || meanings.rows.count;
    for (uint32_t i = 0; i < meanings.lines.count; i++)
        if (x86_try_line(&s->attempt, &meanings.lines.items[i])) return true;
    for (uint32_t i = 0; i < meanings.rows.count; i++)
        if (x86_try_row(&s->attempt, meanings.rows.items[i])) return true;
    return false;
}

static bool try_schemes(Search *s, const char *name) {
    const X86Instruction *instruction = s->attempt.instruction;
    const uint32_t first = instruction->wants_evex  ? ENCODED_WITH_EVEX
                           : instruction->wants_vex ? ENCODED_WITH_VEX
                                                    : ENCODED_PLAINLY;
    for (uint32_t scheme = first; scheme <= (instruction->wants_vex ? ENCODED_WITH_VEX : ENCODED_WITH_EVEX); scheme++) {
        s->attempt.scheme = (X86Scheme)scheme;
        s->attempt.has_v = *name == 'v' && scheme != ENCODED_PLAINLY;
        if (try_meanings(s, name + s->attempt.has_v)) return true;
    }
    return false;
}

// As it is, without a letter for its size, and with one that its row has.
static bool try_spellings(Search *s, const char *mnemonic) {
    if (try_schemes(s, mnemonic)) return true;
    char name[NAME_SIZE];
    const int length = (int)strlen(mnemonic);
    for (const char *letter = "lq"; *letter && strstr(mnemonic, "si2s"); letter++) {
        (void)snprintf(name, sizeof name, "%s%c", mnemonic, *letter);
        if (try_schemes(s, name)) return true;
    }
    static const char suffixes[] = "bwlqxyz";
    const char *suffix = length > 1 ? strchr(suffixes, mnemonic[length - 1]) : NULL;
    if (!suffix) return false;
    *(*suffix >= 'x' ? &s->attempt.vector_bytes : &s->attempt.operand_bytes) = 1U << (suffix - suffixes);
    (void)snprintf(name, sizeof name, "%.*s", length - 1, mnemonic);
    const bool is_done = try_schemes(s, name);
    s->attempt.operand_bytes = s->attempt.vector_bytes = 0;
    return is_done;
}

// For a mnemonic that spells out its last operand, as `cmpltps` does: gives that number and the plain name, or -1.
static int32_t find_predicate(const char *mnemonic, char *name) {
    static const char floats[] =
        "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq "
        "unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us "
        "eq_oq lt_os le_os unord_q neq_uq nlt_us nle_us ord_q - nge_us ngt_us false_oq - ge_os gt_os true_uq";
    const char *stem = mnemonic + (*mnemonic == 'v');
    const uint32_t length = (uint32_t)strlen(stem);
    uint32_t start = 0, tail = 2;
    int32_t number = -1;
    if (length > 5 && !strncmp(stem, "cmp", 3)) {
        start = 3;
        number = asm_listed_name((Span){stem + start, length - start - tail}, floats);
        if (number >= 8 && stem == mnemonic) return -1;
        if (number >= 0) number %= 32;
    } else if (length > 6 && !strncmp(stem, "pcmp", 4) && stem != mnemonic) {
        start = 4;
        tail = stem[length - 2] == 'u' ? 2 : 1;
        number = asm_listed_name((Span){stem + start, length - start - tail}, "eq lt le false neq nlt nle true");
    } else if (length == 12 && !strncmp(stem, "pclmul", 6)) {
        start = 6;
        tail = 3;
        number = asm_listed_name((Span){stem + start, 6}, "lqlqdq hqlqdq lqhqdq hqhqdq");
        if (number >= 0) number = (number & 1) | (number & 2) << 3;
    }
    if (number >= 0)
        (void)snprintf(name, NAME_SIZE, "%.*s%s", (int)(stem + start - mnemonic), mnemonic, stem + length - tail);
    return number;
}

// Returns false if it is not a prefix.
static bool take_prefix(Asm *a, const char *word, X86Instruction *instruction) {
    static const uint8_t bytes[] = {0xF0, 0xF3, 0xF3, 0xF3, 0xF2, 0xF2, 0xF2, 0xF3, 0xF2, 0x26, 0x2E,
                                    0x36, 0x3E, 0x64, 0x65, 0x3E, 0x66, 0x67, 0x48, 0x48, 0x40};
    const int32_t index =
        asm_listed_name((Span){word, (uint32_t)strlen(word)},
                        "lock rep repe repz repne repnz xacquire xrelease bnd es cs ss ds fs gs notrack "
                        "data16 addr32 rex64 rex.w rex");
    if (index < 0) return false;
    const uint8_t byte = bytes[index];
    uint8_t *kind = byte == 0xF0     ? &instruction->lock
                    : byte > 0xF0    ? &instruction->repeat
                    : byte == 0x66   ? &instruction->operand_size
                    : byte == 0x67   ? &instruction->address_size
                    : byte >> 4 == 4 ? &instruction->rex
                                     : &instruction->segment;
    if (!asm_peek(a) || *kind || kind == &instruction->operand_size)
        asm_emit_instruction(a, &byte, 1);
    else
        *kind = byte;
    return true;
}

// Leaves the mnemonic in `name`, which is empty if there were only prefixes.
static void take_prefixes(Asm *a, char *name, X86Instruction *instruction) {
    while (*name ? take_prefix(a, name, instruction) : asm_peek(a) == '{') {
        if (asm_take(a, '{')) {
            const int32_t wish = asm_take_listed(a, "vex vex2 vex3 evex");
            if (wish < 0) asm_fail(a, ERROR_UNSUPPORTED, "unknown prefix");
            *(wish == 3 ? &instruction->wants_evex : &instruction->wants_vex) = true;
            instruction->wants_long_vex = wish == 2;
            asm_expect(a, '}');
        }
        asm_take_mnemonic(a, name);
    }
    if (*name) return;
    asm_expect_end(a);
    const uint8_t left[] = {instruction->segment, instruction->address_size, instruction->repeat, instruction->lock,
                            instruction->rex};
    for (uint32_t i = 0; i < COUNT_OF(left); i++) asm_emit_instruction(a, &left[i], left[i] != 0);
}

static bool try_jump(Asm *a, const char *name, const X86Instruction *instruction) {
    const X86Written *to = instruction->operands;
    const Span ending = {name + 1, (uint32_t)strlen(name + 1)};
    if (*name != 'j' || instruction->count != 1 || !to->is_bare) return false;
    const int32_t condition = x86_condition_named(ending);
    if (condition < 0 && asm_listed_name(ending, "mp mpq") < 0) return false;
    a->modifier = to->modifier;
    if (!asm_find_modifier(a, MODIFIES_BRANCH))
        asm_fail(a, ERROR_UNSUPPORTED, "the modifier is not known for this operand");
    asm_emit_instruction(a, &instruction->segment, instruction->segment != 0);
    asm_emit_instruction(a, &instruction->repeat, instruction->repeat != 0);
    AsmBranch branch = {0xEB, {0xE9}, 1, FIXUP_SHORT_BRANCH, FIXUP_CALL};
    if (condition >= 0)
        branch = (AsmBranch){
            (uint8_t)(0x70 + condition), {0x0F, (uint8_t)(0x80 + condition)}, 2, FIXUP_SHORT_BRANCH, FIXUP_CALL};
    asm_emit_branch(a, branch, to->value);
    return true;
}

static bool try_special(Search *s, const char *name, X86Instruction *instruction) {
    Asm *a = s->attempt.a;
    X86Written *operands = instruction->operands;
    int64_t number = 0;
    if (!strcmp(name, "int") && instruction->count == 1 && asm_is_number(operands->value, &number) && number == 3) {
        instruction->count = 0;
        return try_schemes(s, "int3");
    }
    if (!strncmp(name, "imul", 4) && instruction->count == 2 && operands[1].kind == WRITTEN_NUMBER) {
        operands[instruction->count++] = operands[1];
        operands[1] = operands[0];
    }
    // The short form would be a nop, which leaves the upper half alone.
    if (!strncmp(name, "xchg", 4) && instruction->count == 2 && operands[0].kind == WRITTEN_REGISTER &&
        operands[1].kind == WRITTEN_REGISTER && !operands[0].reg.number && !operands[1].reg.number &&
        operands[0].reg.bytes == operands[1].reg.bytes && operands[0].reg.bytes >= 4 && operands[0].reg.bytes <= 8) {
        const bool is_nop = operands[0].reg.bytes == 8;
        asm_emit_instruction(a, is_nop ? (const uint8_t[]){0x90} : (const uint8_t[]){0x87, 0xC0}, is_nop ? 1 : 2);
        return true;
    }
    return try_jump(a, name, instruction);
}

static void read_instruction(Asm *a, const char *mnemonic) {
    X86Instruction instruction = {.rounding = NO_ROUNDING};
    char name[NAME_SIZE], plain[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s", mnemonic);
    take_prefixes(a, name, &instruction);
    if (!*name) return;
    x86_read_operands(a, &instruction);
    Search s = {.attempt = {.a = a, .instruction = &instruction}};
    if (try_special(&s, name, &instruction) || try_spellings(&s, name)) return;
    const int32_t predicate = find_predicate(name, plain);
    if (predicate >= 0 && instruction.count < X86_MAX_WRITTEN) {
        instruction.operands[instruction.count++] =
            (X86Written){.kind = WRITTEN_NUMBER, .value = asm_number(a, predicate)};
        if (try_spellings(&s, plain)) return;
    }
    asm_fail_instruction(a, name,
                         s.is_known ||
                             (*name == 'j' && x86_condition_named((Span){name + 1, (uint32_t)strlen(name + 1)}) >= 0));
}

static bool read_directive(Asm *a, Span name) {
    const int32_t dialect = asm_listed_name(name, ".att_syntax .intel_syntax");
    if (dialect < 0) return false;
    a->is_intel = dialect;
    (void)asm_take_listed(a, dialect ? "noprefix prefix" : "prefix");
    return true;
}

static int32_t take_dwarf_register(Asm *a) {
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    enum { RETURN_ADDRESS = 16, FIRST_XMM = 17 };
    const char *start = a->at;
    (void)asm_take(a, '%');
    const X86Register reg = x86_register_named(asm_take_word(a));
    if (reg.file == FILE_GENERAL) return reg.number < R8 ? numbers[reg.number] : reg.number;
    if (reg.file == FILE_POINTER) return RETURN_ADDRESS;
    if (reg.file == FILE_VECTOR && reg.number < 16) return FIRST_XMM + reg.number;
    a->at = start;
    return -1;
}

static bool is_register(const Asm *a, Span name) { return a->is_intel && x86_register_named(name).file; }

static const AsmModifier modifiers[] = {
    {"", 4, FIXUP_ABSOLUTE32, 0},
    {"", 8, FIXUP_ABSOLUTE64, 0},
    {"", MODIFIES_DISPLACEMENT, FIXUP_SIGNED32, FIXUP_RELATIVE32},
    {"", MODIFIES_RELATIVE, FIXUP_RELATIVE32, 0},
    {"", MODIFIES_BRANCH, FIXUP_CALL, 0},
    {"@plt", MODIFIES_BRANCH, FIXUP_CALL, 0},
    {"@plt", MODIFIES_RELATIVE, FIXUP_CALL, 0},
    {"@plt", 4, FIXUP_CALL, FIXUP_CALL},
    {"@gotpcrel", MODIFIES_RELATIVE, FIXUP_GOT_WORD, 0},
    {"@gotpcrel", 4, FIXUP_GOT_WORD, 0},
    {"@gottpoff", MODIFIES_RELATIVE, FIXUP_TLS_GOT_ENTRY, 0},
    {"@tlsgd", MODIFIES_RELATIVE, FIXUP_TLS_INDEX, 0},
    {"@tlsld", MODIFIES_RELATIVE, FIXUP_TLS_MODULE, 0},
    {"@tpoff", MODIFIES_DISPLACEMENT, FIXUP_TLS_OFFSET, 0},
    {"@tpoff", 4, FIXUP_TLS_OFFSET, 0},
    {"@dtpoff", MODIFIES_DISPLACEMENT, FIXUP_TLS_IN_MODULE, 0},
    {"@dtpoff", 4, FIXUP_TLS_IN_MODULE, 0},
    {"", 0, 0, 0},
};

const Syntax x86_syntax = {
    .instruction = read_instruction,
    .directive = read_directive,
    .take_dwarf_register = take_dwarf_register,
    .print_operand = x86_print_operand,
    .surround = x86_surround,
    .modifiers = modifiers,
    .relative_fixups = UINT64_C(1) << FIXUP_SHORT_BRANCH | UINT64_C(1) << FIXUP_CALL,
    .constant_fixups = UINT64_C(1) << FIXUP_SIGNED32,
    .ignored_directives = ".code64",
    .far_jump = "jmp *.Lfar@GOTPCREL(%rip)",
    .word_bytes = 2,
    .aligns_by_bytes = true,
    .words = x86_words,
    .find_rows = x86_find_rows,
    .is_register = is_register,
};
