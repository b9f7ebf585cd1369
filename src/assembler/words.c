// Finds what a mnemonic may stand for, and matches instructions of 32 bits.
//
// Besides its rows, each target has a table of the instructions that are never selected. It is one string, so that it
// costs nothing until it is searched, with a line for each: a name, a tab, the operands, a tab, and the bits.
// - `<a:1|b:2>`, in a name or among the operands, is a choice of spellings, each with the bits that it flips.
// - `%u5.16` is a number of 16 bits at bit 5, and `%s` a signed one. The target reads the fields with other letters.
// - `?` is where the operands may end, with bits after a colon as in a choice. A `#` may be left out.
// An alias has `=` and its number of operands in their place, and instead of bits the text that it stands for, in which
// `$0` is its first operand and `$s` the part of the mnemonic from its name's first choice on. With `=*`, `$0` is
// all its operands. The bits of its name's choices are flipped in the result.
#include "assembler/state.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_ALIAS_OPERANDS = 8, MAX_ALIAS_DEPTH = 4 };

// Moves past the `|` or `>` that ends it.
static uint32_t read_choice(const char **pattern, Span *spelling) {
    *spelling = (Span){*pattern, (uint32_t)strcspn(*pattern, ":|>")};
    char *end = NULL;
    const char *after = *pattern + spelling->length;
    const uint32_t bits = *after == ':' ? (uint32_t)strtoul(after + 1, &end, 16) : 0;
    *pattern = (end ? end : after) + 1;
    return bits;
}

static bool match_name(const char *pattern, const char *mnemonic, uint32_t *bits) {
    for (; *pattern != '<'; pattern++, mnemonic++)
        if (*pattern != *mnemonic) return *pattern == '\t' && !*mnemonic;
    const char *rest = strchr(pattern++, '>') + 1;
    while (pattern != rest) {
        Span spelling;
        const uint32_t flipped = read_choice(&pattern, &spelling);
        if (strncmp(mnemonic, spelling.chars, spelling.length) != 0 ||
            !match_name(rest, mnemonic + spelling.length, bits))
            continue;
        *bits ^= flipped;
        return true;
    }
    return false;
}

AsmMeanings asm_meanings(Asm *a, const char *mnemonic) {
    AsmState *state = a->state;
    const uint32_t id = intern(&state->mnemonics, a->arena, mnemonic, strlen(mnemonic));
    if (id < state->meanings.count) return state->meanings.items[id];
    AsmMeanings meanings = {0};
    mnemonic = interned(&state->mnemonics, id)->bytes;
    for (const char *line = a->syntax->words; *line; line = strchr(line, '\n') + 1) {
        uint32_t bits = 0;
        if ((*line != *mnemonic && *line != '<') || !match_name(line, mnemonic, &bits)) continue;
        const AsmLine found = {strchr(line, '\t') + 1, mnemonic + strcspn(line, "<\t"), bits};
        ARRAY_PUSH(a->arena, meanings.lines, found);
    }
    a->syntax->find_rows(a, mnemonic, &meanings.rows);
    ARRAY_PUSH(a->arena, state->meanings, meanings);
    return meanings;
}

bool asm_take_in_range(Asm *a, int64_t least, int64_t greatest, int64_t *number) {
    const char *start = a->at;
    (void)asm_take(a, '#');
    if (asm_take_number(a, number) && *number >= least && *number <= greatest) return true;
    a->at = start;
    return false;
}

static bool take_spelling(Asm *a, Span spelling) {
    if (!spelling.length) return true;
    (void)asm_peek(a);
    const char *end = a->at + spelling.length;
    if (strncasecmp(a->at, spelling.chars, spelling.length) != 0) return false;
    if (asm_is_name_char(end[-1]) && asm_is_name_char(*end) && *end != '.') return false;
    a->at = end;
    return true;
}

static bool match_choice(Asm *a, const char **pattern, AsmWord *word) {
    const char *next = *pattern;
    for (*pattern = strchr(next, '>') + 1; next != *pattern;) {
        Span spelling;
        const uint32_t bits = read_choice(&next, &spelling);
        if (!take_spelling(a, spelling)) continue;
        word->bits ^= bits;
        return true;
    }
    return false;
}

static bool match_field(Asm *a, const char **pattern, AsmWord *word) {
    const char letter = **pattern;
    char *end = NULL;
    const char *digits = *pattern + 1;
    const uint32_t position = *digits >= '0' && *digits <= '9' ? (uint32_t)strtoul(digits, &end, 10) : 0;
    *pattern = end ? end : digits;
    if (letter != 'u' && letter != 's') return a->syntax->match_field(a, letter, position, word);
    const uint32_t width = (uint32_t)strtoul(*pattern + 1, &end, 10);
    const int64_t least = letter == 's' ? -(INT64_C(1) << (width - 1)) : 0;
    int64_t number = 0;
    *pattern = end;
    if (!asm_take_in_range(a, least, least + (int64_t)low_mask(width), &number)) return false;
    word->bits ^= (uint32_t)((uint64_t)number & low_mask(width)) << position;
    return true;
}

static bool match_line(Asm *a, const AsmLine *line, AsmWord *word) {
    const char *pattern = line->line;
    word->bits = (uint32_t)strtoul(strchr(pattern, '\t') + 1, NULL, 16) ^ line->bits;
    for (char c; (c = *pattern++) != '\t';) {
        if (c == '?') {
            char *end = NULL;
            const uint32_t bits = *pattern == ':' ? (uint32_t)strtoul(pattern + 1, &end, 16) : 0;
            pattern = end ? end : pattern;
            if (asm_peek(a)) continue;
            word->bits ^= bits;
            break;
        }
        if (c == '#' || c == ' ') {
            (void)asm_take(a, c);
            continue;
        }
        if (!(c == '<' ? match_choice(a, &pattern, word) : c == '%' ? match_field(a, &pattern, word) : asm_take(a, c)))
            return false;
    }
    return true;
}

static uint32_t split_operands(Asm *a, Span *operands) {
    uint32_t count = 0;
    for (; asm_peek(a) && count < MAX_ALIAS_OPERANDS; (void)asm_take(a, ',')) {
        const char *start = a->at;
        for (int32_t depth = 0; *a->at && (*a->at != ',' || depth > 0); a->at++)
            depth += (strchr("([{", *a->at) != NULL) - (strchr(")]}", *a->at) != NULL);
        operands[count++] = (Span){start, (uint32_t)(a->at - start)};
    }
    return count;
}

static bool match_alias(Asm *a, const AsmLine *line, AsmWord *word) {
    Span operands[MAX_ALIAS_OPERANDS];
    if (a->state->alias_depth == MAX_ALIAS_DEPTH) return false;
    if (line->line[1] == '*')
        operands[0] = asm_take_rest(a);
    else if (split_operands(a, operands) != (uint32_t)(line->line[1] - '0'))
        return false;
    const char *end = a->at;
    Text text = {a->arena, {0}};
    for (const char *c = line->line + 3; *c != '\n'; c++) {
        if (*c != '$') {
            text_add_char(&text, *c);
        } else if (*++c == 's') {
            text_add(&text, line->rest);
        } else {
            const Span operand = operands[*c - '0'];
            const bool is_marked = operand.length && operand.chars[0] == '#' && c[-2] == '(';
            text_append(&text, operand.chars + is_marked, operand.length - is_marked);
        }
    }
    asm_spend(a, 2 * (uint64_t)text.chars.capacity);
    char *space = strchr(text.chars.items, ' ');
    a->at = space ? space + 1 : "";
    if (space) *space = '\0';
    a->state->alias_depth++;
    const bool is_matched = asm_match_word(a, text.chars.items, word) == ASM_MATCHED;
    a->state->alias_depth--;
    a->at = end;
    word->bits ^= line->bits;
    return is_matched;
}

AsmOutcome asm_match_word(Asm *a, const char *mnemonic, AsmWord *word) {
    const AsmMeanings meanings = asm_meanings(a, mnemonic);
    const uint32_t rows = meanings.rows.count, count = rows + meanings.lines.count;
    const char *start = a->at;
    for (uint32_t i = 0; i < count; i++) {
        const AsmLine *line = i < rows ? NULL : &meanings.lines.items[i - rows];
        *word = (AsmWord){0};
        const bool is_matched = !line                ? a->syntax->match_row(a, meanings.rows.items[i], word)
                                : *line->line == '=' ? match_alias(a, line, word)
                                                     : match_line(a, line, word);
        if (is_matched && !asm_peek(a)) return ASM_MATCHED;
        a->at = start;
    }
    return count ? ASM_MISMATCHED : ASM_UNKNOWN;
}

void asm_read_word(Asm *a, const char *mnemonic) {
    AsmWord word;
    const AsmOutcome outcome = asm_match_word(a, mnemonic, &word);
    if (outcome != ASM_MATCHED) asm_fail_instruction(a, mnemonic, outcome == ASM_MISMATCHED);
    asm_emit_word(a, &word);
}
