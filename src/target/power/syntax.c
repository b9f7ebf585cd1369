// Assembles POWER: reads its operands, for the rows of instructions.def and for the lines of syntax.def.
#include "target/power/syntax.h"

// A row is named by its opcode, then the index of its size, then the bits that a `.` or an `o` in the mnemonic sets.
enum { SIZE_SHIFT = 12, FLAGS_SHIFT = 16, RECORDS = 1, NOTES_OVERFLOW = 1 << 10 };
enum { MODIFIES_HALF = ASM_FIRST_USE, MODIFIES_MULTIPLE };

static const char words[] =
#define WORD(name, operands, bits) name "\t" operands "\t" #bits "\n"
#define ALIAS(name, count, text) name "\t=" #count "\t" text "\n"
#include "target/power/syntax.def"
#undef ALIAS
#undef WORD
    ;

// Gives what is left of the mnemonic after the row's, or null.
static const char *after_name(const PowerRow *row, uint32_t size, const char *mnemonic) {
    for (const char *c = row->mnemonic; c < row->mnemonic + sizeof row->mnemonic && *c; c++) {
        if (*c == '%' && size != 2) continue;
        if (*mnemonic++ != (*c == '#' ? "bhwd"[size] : *c == '$' ? "sssd"[size] : *c == '%' ? 's' : *c)) return NULL;
    }
    return mnemonic;
}

static uint32_t optional_bits(const PowerRow *row, uint32_t bits) {
    const uint32_t primary = bits >> 26, extended = bits >> 1 & 0x3FF;
    const uint8_t *fields = power_forms[row->form].fields;
    if (primary == 31 && (row->form == POWER_FORM_R_RR || row->form == POWER_FORM_R_R))
        return row->features                               ? 0
               : extended % 32 == 11 || extended % 32 == 9 ? RECORDS | (extended > 128 ? NOTES_OVERFLOW : 0)
                                                           : RECORDS | NOTES_OVERFLOW;
    if (primary == 31)
        return fields[0] == PPC_RA && fields[1] == PPC_RT && !(bits & 1) && strncmp(row->mnemonic, "popcnt", 6) != 0;
    return primary == 20 || primary == 21 || primary == 23 || primary == 30 ||
           ((primary == 59 || primary == 63) && fields[0] == PPC_FT);
}

static void find_rows(Asm *a, const char *mnemonic, IndexArray *rows) {
    static const uint16_t flags[] = {RECORDS, NOTES_OVERFLOW, RECORDS | NOTES_OVERFLOW};
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < PPC_OPCODE_END; opcode++) {
        const PowerRow *row = power_row(opcode);
        for (uint32_t size = 4; *row->mnemonic == *mnemonic && opcode != PPC_BC && size--;) {
            const char *rest = row->bits[size] ? after_name(row, size, mnemonic) : NULL;
            const int32_t suffix = rest && *rest ? asm_listed_name((Span){rest, (uint32_t)strlen(rest)}, ". o o.") : -1;
            if (!rest || (*rest && (suffix < 0 || flags[suffix] & ~optional_bits(row, row->bits[size])))) continue;
            ARRAY_PUSH(a->arena, *rows,
                       opcode | size << SIZE_SHIFT | (*rest ? (uint32_t)flags[suffix] << FLAGS_SHIFT : 0));
            break;
        }
    }
}

// A number, or a name such as `%r3` or `r3`.
static int32_t take_register(Asm *a, const char *prefix, uint32_t count) {
    const char *start = a->at;
    (void)asm_take(a, '%');
    int32_t number = asm_take_numbered(a, prefix, count);
    if (number < 0 && *prefix == 'r') number = asm_take_listed(a, "- sp rtoc");
    if (number < 0 && count == 64) number = asm_take_numbered(a, "f", 32);
    if (number >= 0) return number;
    number = count == 64 ? asm_take_numbered(a, "v", 32) : -1;
    if (number >= 0) return 32 + number;
    int64_t value = 0;
    a->at = start;
    return asm_take_number(a, &value) && value >= 0 && value < count ? (int32_t)value : -1;
}

// A number, or a sum such as `4*cr7+eq`.
static int32_t take_condition_bit(Asm *a) {
    int64_t sum = 0;
    do {
        int64_t product = 1;
        do {
            (void)asm_take(a, '%');
            int64_t factor = asm_take_listed(a, "lt gt eq so - - - un");
            if (factor >= 0) factor %= 4;
            if (factor < 0) factor = asm_take_numbered(a, "cr", 8);
            if (factor < 0 && (!asm_is_number(asm_take_term(a), &factor) || factor < 0)) return -1;
            if (factor > 31 || product * factor > 31) return -1;
            product *= factor;
        } while (asm_take(a, '*'));
        sum += product;
        if (sum > 31) return -1;
    } while (asm_take(a, '+'));
    return (int32_t)sum;
}

// A number of 16 bits that is a multiple of `step`, or an expression for the linker.
static bool take_half(Asm *a, int64_t least, int64_t greatest, uint32_t step, AsmWord *word) {
    const AsmExpr *value = asm_take_expression(a);
    int64_t number = 0;
    if (!a->modifier.length && asm_is_number(value, &number)) {
        word->bits |= (uint32_t)number & UINT16_MAX;
        return number >= least && number <= greatest && number % step == 0;
    }
    const AsmModifier *modifier = value ? asm_find_modifier(a, step == 1 ? MODIFIES_HALF : MODIFIES_MULTIPLE) : NULL;
    if (modifier) *word = (AsmWord){word->bits, 0, value, modifier->fixup, a->target->layout.big_endian ? 2 : 0};
    return modifier;
}

static bool take_label(Asm *a, FixupKind fixup, AsmWord *word) {
    int64_t offset = 0;
    const AsmExpr *value = asm_take_expression(a);
    if (!value || (a->modifier.length && asm_listed_name(a->modifier, "@plt") < 0)) return false;
    *word =
        (AsmWord){word->bits, 0, asm_is_number(value, &offset) ? asm_plus(a, asm_here(a), offset) : value, fixup, 0};
    if (!asm_take(a, '(')) return true;
    value = asm_take_expression(a);
    if (!value || asm_listed_name(a->modifier, "@tlsgd") < 0 || !asm_take(a, ')') || asm_peek(a)) return false;
    asm_add_fixup(a, 0, FIXUP_TLS_CALL, 0, value);
    return true;
}

// `symbol@tls` stands for the thread pointer.
static bool take_thread_pointer(Asm *a, AsmWord *word) {
    *word = (AsmWord){word->bits | power_field(PPC_RB, POWER_THREAD), 0, asm_take_expression(a), FIXUP_TLS_ADD, 0};
    return word->expression && asm_listed_name(a->modifier, "@tls") == 0;
}

static bool put(AsmWord *word, uint32_t kind, int32_t value) {
    if (value >= 0) word->bits |= power_field(kind, (uint32_t)value);
    return value >= 0;
}

static bool take_field(Asm *a, uint32_t kind, AsmWord *word);

static bool take_address(Asm *a, uint32_t kind, AsmWord *word) {
    if (kind == PPC_AT_X || kind == PPC_AT_HIGH)
        return take_field(a, PPC_RA, word) && asm_take(a, ',') &&
               take_field(a, kind == PPC_AT_X ? PPC_RB : PPC_SIGNED16, word);
    return take_half(a, INT16_MIN, INT16_MAX,
                     kind == PPC_AT_D    ? 1
                     : kind == PPC_AT_DS ? 4
                                         : 16,
                     word) &&
           asm_take(a, '(') && take_field(a, PPC_RA, word) && asm_take(a, ')');
}

static bool take_field(Asm *a, uint32_t kind, AsmWord *word) {
    enum { ADDIS = 15 };
    if (power_field_is_address(kind)) return take_address(a, kind, word);
    if (power_field_is_register(kind)) {
        const char *prefix = kind <= PPC_RC ? "r" : kind <= PPC_FC ? "f" : kind <= PPC_VC ? "v" : "vs";
        const char *start = a->at;
        if (put(word, kind, take_register(a, prefix, kind <= PPC_VC ? 32 : 64))) return true;
        a->at = start;
        return kind == PPC_RB && take_thread_pointer(a, word);
    }
    int64_t number = 0;
    switch (kind) {
    case PPC_SIGNED16: return take_half(a, INT16_MIN, word->bits >> 26 == ADDIS ? UINT16_MAX : INT16_MAX, 1, word);
    case PPC_UNSIGNED16: return take_half(a, word->bits >> 26 == 10 ? INT16_MIN : 0, UINT16_MAX, 1, word);
    case PPC_CR_FIELD: return put(word, kind, take_register(a, "cr", 8));
    case PPC_NEAR_LABEL:
    case PPC_FAR_LABEL: return take_label(a, kind == PPC_NEAR_LABEL ? FIXUP_BRANCH : FIXUP_JUMP, word);
    case PPC_XA_AGAIN:
    case PPC_XB_AGAIN: return false;
    default: break;
    }
    const int64_t limit = INT64_C(1) << count_ones(power_field(kind, UINT32_MAX));
    if (!asm_take_number(a, &number)) return false;
    word->bits |= power_field(kind, (uint32_t)number);
    if (kind == PPC_SIGNED5) return fits_signed(number, 5);
    return number < limit && number >= (kind == PPC_BYTE ? INT8_MIN : 0);
}

static bool match_row(Asm *a, uint32_t key, AsmWord *word) {
    const PowerRow *row = power_row(key % (1 << SIZE_SHIFT));
    const uint8_t *kind = power_forms[row->form].fields;
    const bool takes_bits = row->form == POWER_FORM_CONDITION_BITS;
    word->bits = row->bits[key >> SIZE_SHIFT & 3] | key >> FLAGS_SHIFT;
    if (*kind == PPC_CR_FIELD && strchr(a->at, ',') == strrchr(a->at, ',')) kind++;
    for (const uint8_t *first = kind; *kind; kind++) {
        if (kind != first && !asm_take(a, ',')) return false;
        const bool is_bit = takes_bits || (row->form == POWER_FORM_R_RR_CONDITION && !kind[1]);
        if (!(is_bit ? put(word, *kind, take_condition_bit(a)) : take_field(a, *kind, word))) return false;
    }
    return true;
}

// A run of ones, which may wrap round, stands for its two ends.
static bool take_mask(Asm *a, AsmWord *word) {
    int64_t number = 0;
    if (!asm_take_in_range(a, INT32_MIN, UINT32_MAX, &number) || !(uint32_t)number) return false;
    const uint32_t mask = (uint32_t)number, starts = mask & ~(mask >> 1 | mask << 31),
                   ends = mask & ~(mask << 1 | mask >> 31);
    word->bits |= starts ? (31 - floor_log2(starts)) << 6 | (31 - floor_log2(ends)) << 1 : 31U << 1;
    return count_ones(starts) <= 1;
}

static bool match_field(Asm *a, char letter, uint32_t position, AsmWord *word) {
    static const char letters[] = "DEXIULJMN";
    static const uint8_t kinds[] = {PPC_AT_D,       PPC_AT_DS,     PPC_AT_X,       PPC_SIGNED16, PPC_UNSIGNED16,
                                    PPC_NEAR_LABEL, PPC_FAR_LABEL, PPC_MASK_EDGE6, PPC_AT_DQ};
    if (strchr(letters, letter)) return take_field(a, kinds[strchr(letters, letter) - letters], word);
    int64_t number = 0;
    int32_t found = 0;
    switch (letter) {
    case 'x': return take_field(a, position == 21 ? PPC_XT : position == 16 ? PPC_XA : PPC_XB, word);
    case 'm': return take_mask(a, word);
    case 'p':
        if (!asm_take_in_range(a, 0, 1023, &number)) return false;
        found = (int32_t)(number >> 5 | (number & 31) << 5);
        break;
    case 'b': found = take_condition_bit(a); break;
    case 'c': found = take_register(a, "cr", 8); break;
    default: found = take_register(a, (const char[]){letter, '\0'}, 32);
    }
    word->bits ^= (uint32_t)found << position;
    return found >= 0;
}

// A `+` or a `-` right after a conditional branch says whether it is likely.
static void read_instruction(Asm *a, const char *mnemonic) {
    const char hint = *mnemonic == 'b' && a->at[-1] > ' ' && (*a->at == '+' || *a->at == '-') ? *a->at++ : '\0';
    AsmWord word;
    const AsmOutcome outcome = asm_match_word(a, mnemonic, &word);
    if (outcome != ASM_MATCHED) asm_fail_instruction(a, mnemonic, outcome == ASM_MISMATCHED);
    const uint32_t tests = word.bits >> 21 & 0x14;
    if (hint && word.bits >> 26 != 18 && (tests == 4 || tests == 0x10))
        word.bits |= ((tests == 4 ? 2U : 8U) | (hint == '+')) << 21;
    asm_emit_word(a, &word);
}

static bool read_directive(Asm *a, Span name) {
    if (asm_listed_name(name, ".localentry") < 0) return false;
    asm_set_local_entry(a);
    return true;
}

static int32_t take_dwarf_register(Asm *a) {
    enum { FLOATS = 32, LINK = 65, CONDITIONS = 68, VECTORS = 77 };
    static const struct {
        char prefix[3];
        uint8_t first, count;
    } files[] = {{"r", 0, 32}, {"f", FLOATS, 32}, {"cr", CONDITIONS, 8}, {"v", VECTORS, 32}};
    (void)asm_take(a, '%');
    for (uint32_t i = 0; i < COUNT_OF(files); i++) {
        const int32_t number = asm_take_numbered(a, files[i].prefix, files[i].count);
        if (number >= 0) return files[i].first + number;
    }
    return asm_take_listed(a, "lr") == 0 ? LINK : -1;
}

#define BOTH(name, half, multiple)                                                                                     \
    {name, MODIFIES_HALF, FIXUP_##half, 0}, {name, MODIFIES_MULTIPLE, FIXUP_##multiple, 0}

static const AsmModifier modifiers[] = {
    {"@l", MODIFIES_HALF, FIXUP_LOW, FIXUP_RELATIVE_LOW},
    {"@l", MODIFIES_MULTIPLE, FIXUP_LOW_DS, 0},
    {"@ha", MODIFIES_HALF, FIXUP_ADJUSTED, FIXUP_RELATIVE_HIGH},
    {"@h", MODIFIES_HALF, FIXUP_CHECKED_HIGH, 0},
    {"@high", MODIFIES_HALF, FIXUP_HIGH, 0},
    {"@higher", MODIFIES_HALF, FIXUP_HIGHER, 0},
    {"@highest", MODIFIES_HALF, FIXUP_HIGHEST, 0},
    BOTH("", HALF, HALF_DS),
    BOTH("@toc", TOC, TOC_DS),
    BOTH("@toc@l", TOC_LOW, TOC_LOW_DS),
    BOTH("@got@l", GOT_LOW, GOT_LOW_DS),
    BOTH("@tprel@l", TLS_LOW, TLS_LOW_DS),
    {"@got", MODIFIES_MULTIPLE, FIXUP_GOT_DS, 0},
    {"@toc@ha", MODIFIES_HALF, FIXUP_TOC_HIGH, 0},
    {"@got@ha", MODIFIES_HALF, FIXUP_GOT_HIGH, 0},
    {"@tprel@ha", MODIFIES_HALF, FIXUP_TLS_HIGH, 0},
    {"@got@tprel@ha", MODIFIES_HALF, FIXUP_TLS_GOT_HIGH, 0},
    {"@got@tprel@l", MODIFIES_MULTIPLE, FIXUP_TLS_GOT_LOW_DS, 0},
    {"@got@tlsgd@ha", MODIFIES_HALF, FIXUP_TLS_INDEX_HIGH, 0},
    {"@got@tlsgd@l", MODIFIES_HALF, FIXUP_TLS_INDEX_LOW, 0},
    {"@tocbase", 8, FIXUP_TOC_BASE, 0},
    {"", 0, 0, 0},
};

static bool is_register(const Asm *a, Span name) {
    (void)a;
    return asm_numbered_name(name, "cr", 8) >= 0;
}

#define BIT(NAME) UINT64_C(1) << FIXUP_##NAME

const Syntax power_syntax = {
    .instruction = read_instruction,
    .directive = read_directive,
    .take_dwarf_register = take_dwarf_register,
    .print_operand = power_print_operand,
    .surround = power_surround,
    .modifiers = modifiers,
    .relative_fixups = BIT(JUMP) | BIT(BRANCH) | BIT(RELATIVE_HIGH) | BIT(RELATIVE_LOW),
    .constant_fixups = BIT(HALF) | BIT(HALF_DS) | BIT(LOW) | BIT(LOW_DS) | BIT(ADJUSTED) | BIT(CHECKED_HIGH) |
                       BIT(HIGH) | BIT(HIGHER) | BIT(HIGHEST),
    .ignored_directives = ".machine .abiversion .gnu_attribute",
    .word_bytes = 2,
    .has_words = true,
    .words = words,
    .find_rows = find_rows,
    .match_row = match_row,
    .match_field = match_field,
    .is_register = is_register,
};
