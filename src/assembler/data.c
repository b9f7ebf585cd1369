// The directives that emit numbers, strings, padding and pools of constants.
#include "assembler/state.h"

enum { MAX_ALIGNMENT_BITS = 21 };

static void check_fits(const Asm *a, int64_t number, uint32_t size) {
    if (!fits_signed(number, size * 8 + 1)) asm_fail(a, ERROR_INVALID, "a number does not fit %u bytes", size);
}

static void emit_integer(Asm *a, uint64_t value, uint32_t size) {
    uint8_t bytes[sizeof value];
    store_integer(bytes, value, size, a->target->layout.big_endian);
    asm_emit(a, bytes, size);
}

void asm_emit_value(Asm *a, const AsmExpr *value, uint32_t size) {
    int64_t number = 0;
    const AsmModifier *modifier = a->modifier.length ? asm_find_modifier(a, size) : NULL;
    if (a->modifier.length && !modifier)
        asm_fail(a, ERROR_UNSUPPORTED, "the modifier is not known for data of this size");
    if (!modifier && asm_is_number(value, &number))
        check_fits(a, number, size);
    else
        asm_add_fixup(a, 0, modifier ? modifier->fixup : size == 8 ? FIXUP_ABSOLUTE64 : FIXUP_ABSOLUTE32, size, value);
    emit_integer(a, (uint64_t)number, size);
}

// ARM writes a modifier in brackets after the symbol.
static const AsmExpr *take_datum(Asm *a) {
    const AsmExpr *value = asm_take_expression(a);
    if (!value) asm_fail(a, ERROR_INVALID, "expected an expression");
    if (asm_peek(a) != '(') return value;
    const Span modifier = {a->at, (uint32_t)strcspn(a->at, ")") + 1};
    a->at += modifier.length - 1;
    asm_expect(a, ')');
    if (asm_peek(a) == '+' || *a->at == '-') value = asm_combine(a, '+', value, asm_expect_expression(a));
    a->modifier = modifier;
    return value;
}

// Only a hexadecimal number may have more than 64 bits.
static void emit_octa(Asm *a) {
    uint64_t halves[2] = {0, 0};
    if (asm_peek(a) == '0' && (a->at[1] | ' ') == 'x') {
        const Span word = asm_take_word(a);
        if (word.length > 34 || strspn(word.chars + 2, "0123456789abcdefABCDEF") != word.length - 2)
            asm_fail(a, ERROR_INVALID, "expected a number of 128 bits");
        for (const char *c = word.chars + 2; c < a->at; c++) {
            halves[1] = halves[1] << 4 | halves[0] >> 60;
            halves[0] = halves[0] << 4 | (uint64_t)(*c <= '9' ? *c - '0' : (*c | ' ') - 'a' + 10);
        }
    } else {
        halves[1] = asm_peek(a) == '-' ? UINT64_MAX : 0;
        halves[0] = (uint64_t)asm_expect_number(a, INT64_MIN, INT64_MAX);
        if (!halves[0]) halves[1] = 0;
    }
    for (uint32_t i = 0; i < 2; i++) emit_integer(a, halves[i ^ a->target->layout.big_endian], 8);
}

static void emit_float(Asm *a, uint32_t size) {
    double value = 0;
    if (!asm_take_float(a, size == 4, &value)) asm_fail(a, ERROR_INVALID, "expected a decimal number");
    emit_integer(a, float_to_bits(float_type(size * 8), value), size);
}

static void emit_strings(Asm *a, bool is_closed) {
    Span string;
    if (asm_peek(a) != '"') asm_fail(a, ERROR_INVALID, "expected a string");
    while (asm_take_string(a, &string)) asm_emit(a, (const uint8_t *)string.chars, string.length);
    if (is_closed) emit_integer(a, 0, 1);
}

// A count that is known gives plain bytes, across which distances are known too.
static void emit_fill(Asm *a, const AsmExpr *count, uint64_t filler, uint32_t size) {
    enum { FEW = 4096 };
    int64_t number = 0;
    if (filler && section_at(a->state->object, a->state->choice.current->id)->kind == SECTION_ZEROS)
        asm_fail(a, ERROR_INVALID, "the section holds only zeros");
    if (!asm_is_number(count, &number) || number > FEW) {
        asm_add_stretch(
            a, (AsmStretch){.kind = STRETCH_FILL, .value = count, .filler = filler, .filler_size = (uint8_t)size});
        return;
    }
    for (; number > 0; number--) {
        asm_spend(a, size);
        emit_integer(a, filler, size);
    }
}

// One that follows a comma, and may be left out.
static int64_t take_optional(Asm *a, int64_t otherwise, int64_t least, int64_t greatest) {
    return asm_take(a, ',') && asm_peek(a) && *a->at != ',' ? asm_expect_number(a, least, greatest) : otherwise;
}

static bool is_in_code(const Asm *a) {
    return section_at(a->state->object, a->state->choice.current->id)->flags & IS_CODE;
}

void asm_align(Asm *a, uint32_t alignment) {
    asm_add_stretch(a, (AsmStretch){.alignment = alignment, .most_padding = alignment, .filler_size = 1});
}

static void read_alignment(Asm *a, bool is_power, uint32_t filler_size) {
    const int64_t number =
        !asm_peek(a) ? 2 : asm_expect_number(a, 0, is_power ? MAX_ALIGNMENT_BITS : 1 << MAX_ALIGNMENT_BITS);
    const uint32_t alignment = is_power ? UINT32_C(1) << number : max_u32((uint32_t)number, 1);
    if (!is_power_of_two(alignment)) asm_fail(a, ERROR_INVALID, "an alignment must be a power of two");
    const int64_t filler = take_optional(a, INT64_MIN, INT32_MIN, UINT32_MAX);
    const uint32_t most = (uint32_t)take_optional(a, 0, 0, UINT32_MAX);
    const bool is_nop = filler == INT64_MIN || (filler == 0x90 && filler_size == 1 && !a->syntax->has_words);
    asm_spend(a, alignment / 8);
    asm_add_stretch(a, (AsmStretch){.alignment = alignment,
                                    .most_padding = most ? most : alignment,
                                    .filler = filler == INT64_MIN ? 0 : (uint64_t)filler,
                                    .filler_size = (uint8_t)(is_nop && is_in_code(a) ? 0 : filler_size)});
}

static bool read_padding(Asm *a, Span name) {
    const int32_t alignment = asm_listed_name(name, ".p2align .p2alignw .p2alignl .balign .balignw .balignl .align");
    if (alignment >= 0) {
        read_alignment(a, alignment == 6 ? !a->syntax->aligns_by_bytes : alignment < 3, 1U << alignment % 3);
        return true;
    }
    const int32_t kind = asm_listed_name(name, ".nops .org .fill .zero .skip .space");
    if (kind < 0) return false;
    const AsmExpr *count = asm_expect_expression(a);
    const uint32_t size = kind == 2 ? (uint32_t)take_optional(a, 1, 1, 8) : 1;
    const uint64_t filler = (uint64_t)take_optional(a, 0, INT64_MIN, INT64_MAX) & UINT32_MAX;
    asm_mark(a, kind != 0);
    if (kind > 1)
        emit_fill(a, count, filler, size);
    else
        asm_add_stretch(a, (AsmStretch){.kind = kind ? STRETCH_ORIGIN : STRETCH_FILL,
                                        .value = count,
                                        .filler = filler,
                                        .filler_size = (uint8_t)kind});
    return true;
}

typedef enum {
    DATUM_INTEGER,
    DATUM_OCTA,
    DATUM_FLOAT,
    DATUM_TEXT,
    DATUM_STRING,
    DATUM_LEB,
    DATUM_SIGNED_LEB,
    DATUM_CODE
} Datum;

static void emit_datum(Asm *a, Datum kind, uint32_t size) {
    switch (kind) {
    case DATUM_INTEGER: asm_emit_value(a, take_datum(a), size); break;
    case DATUM_OCTA: emit_octa(a); break;
    case DATUM_FLOAT: emit_float(a, size); break;
    case DATUM_TEXT:
    case DATUM_STRING: emit_strings(a, kind == DATUM_STRING); break;
    case DATUM_CODE: emit_integer(a, (uint64_t)asm_expect_number(a, INT32_MIN, UINT32_MAX), size); break;
    default:
        asm_add_stretch(a, (AsmStretch){.kind = kind == DATUM_LEB ? STRETCH_LEB : STRETCH_SIGNED_LEB,
                                        .value = asm_expect_expression(a)});
    }
}

bool asm_data_directive(Asm *a, Span name) {
    static const struct {
        char names[40];
        uint8_t kind, size;
    } kinds[] = {
        {".byte .dc.b", DATUM_INTEGER, 1},
        {".short .hword .2byte .value .dc.w", DATUM_INTEGER, 2},
        {".long .int .4byte .dc.l", DATUM_INTEGER, 4},
        {".quad .8byte .xword .dword .llong", DATUM_INTEGER, 8},
        {".word .dc.a", DATUM_INTEGER, 0},
        {".octa", DATUM_OCTA, 16},
        {".float .single", DATUM_FLOAT, 4},
        {".double", DATUM_FLOAT, 8},
        {".ascii", DATUM_TEXT, 1},
        {".asciz .string", DATUM_STRING, 1},
        {".uleb128", DATUM_LEB, 1},
        {".sleb128", DATUM_SIGNED_LEB, 1},
        {".inst", DATUM_CODE, 4},
    };
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        const int32_t index = asm_listed_name(name, kinds[i].names);
        if (index < 0) continue;
        const uint32_t own_size = index ? object_pointer_bytes(a->state->object) : a->syntax->word_bytes;
        asm_mark(a, kinds[i].kind != DATUM_CODE);
        if (!asm_peek(a)) return true;
        do emit_datum(a, (Datum)kinds[i].kind, kinds[i].size ? kinds[i].size : own_size);
        while (asm_take(a, ','));
        return true;
    }
    if (asm_listed_name(name, ".ltorg .pool") < 0) return read_padding(a, name);
    asm_emit_literals(a, a->state->choice.current);
    return true;
}

const AsmExpr *asm_literal(Asm *a, const AsmExpr *value, uint32_t size) {
    const AsmLiteral literal = {a->state->choice.current, asm_new_label(a), value, size};
    ARRAY_PUSH(a->arena, a->state->literals, literal);
    return asm_of_label(a, literal.label);
}

void asm_emit_literals(Asm *a, const AsmSection *section) {
    AsmState *state = a->state;
    const AsmSectionChoice choice = state->choice;
    uint32_t kept = 0;
    asm_spend(a, state->literals.count);
    for (uint32_t i = 0; i < state->literals.count; i++) {
        const AsmLiteral literal = state->literals.items[i];
        if (section && literal.section != section) {
            state->literals.items[kept++] = literal;
            continue;
        }
        state->choice.current = literal.section;
        asm_align(a, literal.size);
        asm_mark(a, true);
        literal.label->at = asm_point(a);
        a->modifier.length = 0;
        asm_emit_value(a, literal.value, literal.size);
    }
    state->literals.count = kept;
    state->choice = choice;
}
