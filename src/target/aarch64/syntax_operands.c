// Reads AArch64's operands, and the fields of syntax.def's lines.
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/syntax.h"
#include "target/neon/instructions_immediates.h"

static const char size_letters[] = "bhsdq";

static bool agrees(uint32_t *wanted, uint32_t found) {
    if (*wanted == ANY_SIZE) *wanted = found;
    return *wanted == found;
}

int32_t aarch64_take_general(Asm *a, uint32_t *bits, bool takes_sp) {
    static const uint8_t named[] = {A64_SP, A64_SP, A64_ZR, A64_ZR, A64_FRAME, A64_LINK, 16, 17};
    const Span word = asm_take_word(a);
    const bool is_narrow = word.length && (word.chars[0] | ' ') == 'w';
    int32_t number = asm_numbered_name(word, is_narrow ? "w" : "x", 31);
    const int32_t listed = asm_listed_name(word, "sp wsp xzr wzr fp lr ip0 ip1");
    if (listed >= 0) number = named[listed];
    if (number >= 0 && number != (takes_sp ? A64_ZR : A64_SP) && agrees(bits, is_narrow ? 32 : 64)) return number;
    a->at = word.chars;
    return -1;
}

int32_t aarch64_take_scalar(Asm *a, uint32_t bits) {
    return asm_take_numbered(a, (const char[]){size_letters[floor_log2(bits / 8)], '\0'}, 32);
}

int32_t aarch64_take_vector(Asm *a, uint32_t *lanes, uint32_t *bits) {
    static const uint8_t counts[] = {0, 0, 0, 0, 16, 8, 4, 2, 8, 4, 2, 1, 4, 2, 0, 0, 1};
    const int32_t number = asm_take_numbered(a, "v", 32);
    const int32_t shape =
        number >= 0 && asm_take(a, '.') ? asm_take_listed(a, "b h s d 16b 8h 4s 2d 8b 4h 2s 1d 4b 2h - - 1q") : -1;
    return shape >= 0 && agrees(lanes, counts[shape]) && agrees(bits, shape == 16 ? 128 : 8U << shape % 4) ? number
                                                                                                           : -1;
}

int32_t aarch64_take_list(Asm *a, uint32_t *count, uint32_t *lanes, uint32_t *bits) {
    const int32_t first = asm_take(a, '{') ? aarch64_take_vector(a, lanes, bits) : -1;
    uint32_t found = 1;
    for (bool is_range; first >= 0 && ((is_range = asm_take(a, '-')) || asm_take(a, ','));) {
        const int32_t next = aarch64_take_vector(a, lanes, bits);
        const uint32_t distance = (uint32_t)(next - first) % 32;
        if (next < 0 || (is_range ? distance < found : distance != found)) return -1;
        found = distance + 1;
    }
    return asm_take(a, '}') && found <= 4 && agrees(count, found) ? first : -1;
}

int32_t aarch64_take_condition(Asm *a) {
    const int32_t index = asm_take_listed(a, A64_CONDITIONS);
    return index < 0 ? -1 : index % 16;
}

bool aarch64_take_lane(Asm *a, uint32_t count, int64_t *lane) {
    return asm_take(a, '[') && asm_take_in_range(a, 0, count - 1, lane) && asm_take(a, ']');
}

int32_t aarch64_take_system_register(Asm *a) {
    // Each name with its op0, op1, CRn, CRm and op2, as hexadecimal digits.
    static const char known[] =
        "nzcv 33420 daif 33421 svcr 33422 dit 33425 ssbs 33426 tco 33427 fpcr 33440 fpsr 33441 fpmr 33442 ctr_el0 "
        "33001 "
        "dczid_el0 33007 rndr 33240 rndrrs 33241 gcspr_el0 33251 tpidr_el0 33D02 tpidrro_el0 33D03 tpidr2_el0 33D05 "
        "cntfrq_el0 33E00 cntpct_el0 33E01 cntvct_el0 33E02 cntpctss_el0 33E05 cntvctss_el0 33E06 pmcr_el0 339C0 "
        "pmcntenset_el0 339C1 pmcntenclr_el0 339C2 pmselr_el0 339C5 pmccntr_el0 339D0 pmxevtyper_el0 339D1 "
        "pmxevcntr_el0 339D2 pmuserenr_el0 339E0 midr_el1 30000 mpidr_el1 30005 revidr_el1 30006 id_aa64pfr0_el1 30040 "
        "id_aa64pfr1_el1 30041 id_aa64zfr0_el1 30044 id_aa64smfr0_el1 30045 id_aa64dfr0_el1 30050 id_aa64dfr1_el1 "
        "30051 "
        "id_aa64isar0_el1 30060 id_aa64isar1_el1 30061 id_aa64isar2_el1 30062 id_aa64mmfr0_el1 30070 "
        "id_aa64mmfr1_el1 30071 id_aa64mmfr2_el1 30072 sp_el0 30410 currentel 30422 tpidr_el1 30D04 tpidr_el2 34D02 "
        "tpidr_el3 36D02";
    static const char marks[][3] = {"s", "_", "_c", "_c", "_"};
    static const uint8_t widths[] = {2, 3, 4, 4, 3};
    const Span word = asm_take_word(a);
    const int32_t index = asm_listed_name(word, known);
    const char *digits = known, *rest = word.chars;
    for (int32_t i = 0; i <= index && index % 2 == 0; i++) digits = strchr(digits, ' ') + 1;
    uint32_t code = 0;
    for (uint32_t i = 0; i < COUNT_OF(widths); i++) {
        const Span part = {rest,
                           (uint32_t)(strlen(marks[i]) + strspn(rest + strnlen(rest, strlen(marks[i])), "0123456789"))};
        int32_t number = digits[i] <= '9' ? digits[i] - '0' : digits[i] - 'A' + 10;
        if (digits == known)
            number = part.length <= (size_t)(a->at - rest) ? asm_numbered_name(part, marks[i], 1U << widths[i]) : -1;
        if (number < 0) return -1;
        code = code << widths[i] | (uint32_t)number;
        if (digits == known) rest += part.length;
    }
    return code >> 15 && (digits != known || rest == a->at) ? (int32_t)(code & 0x7FFF) : -1;
}

bool aarch64_take_float(Asm *a, int64_t *immediate) {
    double value = 0;
    (void)asm_take(a, '#');
    return asm_take_float(a, false, &value) &&
           (*immediate = neon_float_immediate(float_to_bits(TYPE_F64, value), 64)) != NO_NEON_IMMEDIATE;
}

bool aarch64_take_label(Asm *a, FixupKind fixup, AsmWord *word) {
    int64_t offset = 0;
    (void)asm_take(a, '#');
    word->expression = asm_take_expression(a);
    word->fixup = fixup;
    if (asm_is_number(word->expression, &offset)) word->expression = asm_plus(a, asm_here(a), offset);
    return word->expression && !a->modifier.length;
}

bool aarch64_take_symbol(Asm *a, uint32_t use, AsmWord *word) {
    (void)asm_take(a, '#');
    const Span name = asm_take(a, ':') ? asm_take_word(a) : (Span){0};
    if (name.length && !asm_take(a, ':')) return false;
    word->expression = asm_take_expression(a);
    if (!word->expression || a->modifier.length) return false;
    a->modifier = name;
    const AsmModifier *modifier = asm_find_modifier(a, use);
    if (modifier) word->fixup = modifier->fixup;
    return modifier;
}

bool aarch64_take_step(Asm *a, uint32_t bytes, uint32_t *bits) {
    enum { STEPS = 1 << 23 };
    if (!asm_take(a, ',')) return true;
    int64_t number = 0;
    const int32_t index = aarch64_take_general(a, &(uint32_t){64}, false);
    *bits |= STEPS | (index < 0 ? 31 : (uint32_t)index) << 16;
    return index < 0 ? asm_take_in_range(a, bytes, bytes, &number) : index != A64_ZR;
}

// Returns false unless one instruction can do it.
static bool encode_move(AsmWord *word, int64_t number) {
    enum { MOVN = 0x12800000, MOVZ = 0x52800000, ORR = 0x320003E0 };
    const uint32_t bits = word->shape;
    const uint64_t value = (uint64_t)number & low_mask(bits);
    if (!fits_signed(number, bits + 1)) return false;
    for (uint32_t inverts = 0; inverts < 2; inverts++) {
        const uint64_t rest = inverts ? ~value & low_mask(bits) : value;
        const uint32_t shift = rest ? trailing_zeros(rest) & ~15U : 0;
        if (rest >> shift > UINT16_MAX) continue;
        word->bits |= (inverts ? MOVN : MOVZ) | shift << 17 | (uint32_t)(rest >> shift) << 5;
        return true;
    }
    word->bits |= ORR | bitmask_encoding(value, bits) << 10;
    return is_bitmask(value, bits) && (word->bits & 31) != 31;
}

static bool take_pair_address(Asm *a, uint32_t scale, bool may_step, AsmWord *word) {
    const int32_t base = asm_take(a, '[') ? aarch64_take_general(a, &(uint32_t){64}, true) : -1;
    const bool is_after = asm_take(a, ']');
    int64_t offset = 0;
    const bool has_offset = asm_take(a, ',');
    if (base < 0 || (has_offset && !asm_take_in_range(a, INT16_MIN, INT16_MAX, &offset)) ||
        (!is_after && !asm_take(a, ']')))
        return false;
    const bool steps = is_after ? has_offset : asm_take(a, '!');
    word->bits |= (uint32_t)base << 5 | (uint32_t)(offset >> scale & 0x7F) << 15;
    if (may_step) word->bits |= !steps ? 1U << 24 : is_after ? 1U << 23 : 3U << 23;
    return is_pair_offset(offset, 1U << scale) && (may_step || !steps);
}

static bool take_whole_list(Asm *a, AsmWord *word) {
    static const uint8_t opcodes[] = {0, 0x7, 0xA, 0x6, 0x2};
    uint32_t count = ANY_SIZE, lanes = ANY_SIZE, bits = ANY_SIZE;
    const int32_t first = aarch64_take_list(a, &count, &lanes, &bits);
    if (first < 0 || lanes * bits < 64 || bits > 64) return false;
    word->shape = count * lanes * bits / 8;
    word->bits |=
        (uint32_t)first | floor_log2(bits / 8) << 10 | (uint32_t)opcodes[count] << 12 | (lanes * bits / 128) << 30;
    return true;
}

static int32_t take_sized_general(Asm *a, uint32_t size_bit, bool takes_sp, AsmWord *word) {
    if (!word->shape) word->shape = ANY_SIZE;
    const int32_t number = aarch64_take_general(a, &word->shape, takes_sp);
    word->bits |= (uint32_t)(word->shape == 64) << size_bit;
    return number;
}

// The rest of the fields are numbers of five bits or less, at their position.
static int32_t take_plain_field(Asm *a, char letter, AsmWord *word) {
    int64_t number = -1;
    switch (letter) {
    case 'R': return take_sized_general(a, 31, false, word);
    case 'T': return take_sized_general(a, 31, true, word);
    case 'r': return take_sized_general(a, 30, false, word);
    case 'W': return aarch64_take_general(a, &(uint32_t){32}, false);
    case 'X':
    case 'S': return aarch64_take_general(a, &(uint32_t){64}, letter == 'S');
    case 'H':
    case 'F':
    case 'D':
    case 'Q': return aarch64_take_scalar(a, letter == 'H' ? 16 : letter == 'F' ? 32 : letter == 'D' ? 64 : 128);
    case 'v': return asm_take_numbered(a, "v", 32);
    case 'C': return asm_take_numbered(a, "c", 16);
    case 'c': return aarch64_take_condition(a);
    case 'i': return (number = aarch64_take_condition(a)) > COND_LE ? -1 : number < 0 ? -1 : (int32_t)number ^ 1;
    default: return asm_take_in_range(a, 0, 4, &number) ? (int32_t)number : -1;
    }
}

bool aarch64_match_field(Asm *a, char letter, uint32_t position, AsmWord *word) {
    int64_t number = 0;
    int32_t found = 0;
    switch (letter) {
    case 'a': return aarch64_take_label(a, FIXUP_ADDRESS, word);
    case 'L': return aarch64_take_label(a, FIXUP_LITERAL, word);
    case 'K':
        word->expression = asm_take_expression(a);
        if (!word->expression || a->modifier.length) return false;
        word->expression = asm_literal(a, word->expression, word->shape / 8);
        word->fixup = FIXUP_LITERAL;
        return true;
    case 'l': return take_whole_list(a, word);
    case 'p': return aarch64_take_step(a, word->shape, &word->bits);
    case 'P':
    case 'N': return take_pair_address(a, position ? position : floor_log2(word->shape / 8), letter == 'P', word);
    case 'm': return asm_take_in_range(a, INT64_MIN, INT64_MAX, &number) && encode_move(word, number);
    case 'n':
        if (!asm_take_in_range(a, 0, word->shape - 1, &number)) return false;
        word->bits |= (uint32_t)number << position | (uint32_t)(word->shape == 64) << 22;
        return true;
    case 'y': word->bits |= (uint32_t)(found = aarch64_take_system_register(a)) << 5; return found >= 0;
    case 'e': // the second of a pair, which starts at an even register
        number = word->bits >> position & 31;
        return number % 2 == 0 && (take_sized_general(a, 30, false, word) & 31) == number + 1;
    case 'g': word->bits |= (word->bits >> 5 & 31) << position; return true;
    default: word->bits ^= (uint32_t)((found = take_plain_field(a, letter, word)) & 31) << position; return found >= 0;
    }
}
