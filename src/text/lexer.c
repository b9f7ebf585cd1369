// The lexer's tables, and its less frequent paths.
#include "text/lexer.h"

#include "lowering/module.h"

const WordInfo word_infos[WORD_COUNT] = {
    {"", 0, WORD_IS_OTHER, 0},
#define WORD(spelling, class, value) {#spelling, sizeof #spelling - 1, WORD_IS_##class, value},
#include "text/words.def"
#undef WORD
};

const uint8_t char_classes[256] = {
    ['a'] = CHAR_IN_NAME | CHAR_STARTS_WORD | CHAR_STARTS_SUFFIX, // of a type: `addrspace`
    ['*'] = CHAR_STARTS_SUFFIX,
    ['('] = CHAR_STARTS_SUFFIX,
    ['b' ... 'z'] = CHAR_IN_NAME | CHAR_STARTS_WORD,
    ['A' ... 'Z'] = CHAR_IN_NAME,
    ['0' ... '9'] = CHAR_IN_NAME,
    ['_'] = CHAR_IN_NAME,
    ['.'] = CHAR_IN_NAME,
    ['-'] = CHAR_IN_NAME,
    ['$'] = CHAR_IN_NAME,
    [' '] = CHAR_BLANK,
    ['\t'] = CHAR_BLANK,
    ['\r'] = CHAR_BLANK,
    ['\n'] = CHAR_BLANK,
    [';'] = CHAR_BLANK,
    ['/'] = CHAR_BLANK,
};

static uint32_t first_slot(uint64_t head, size_t length) {
    return (uint32_t)((head + length) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - WORD_SLOT_BITS));
}

static uint32_t next_slot(uint32_t slot) { return (slot + 1) & ((1U << WORD_SLOT_BITS) - 1); }

const char *lex_start_of_text(Source source, Errors *errors) {
    const char *text = source.text;
    if (!memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2) ||
        (source.size >= 4 && !text[0] != !text[1] && !text[2] != !text[3]))
        fail(errors, ERROR_UNSUPPORTED, NO_POSITION, "this text is UTF-16: save it as UTF-8");
    return memcmp(text, "\xEF\xBB\xBF", 3) ? text : text + 3;
}

void lexer_init(Lexer *lex, Source source, Arena *scratch) {
    *lex = (Lexer){.text = source.text, .end = source.text + source.size, .scratch = scratch};
    for (uint32_t word = NO_WORD + 1; word < WORD_COUNT; word++) {
        const WordInfo *info = &word_infos[word];
        uint32_t slot = first_slot(load_chars(info->spelling), info->length);
        while (lex->word_slots[slot]) slot = next_slot(slot);
        lex->word_slots[slot] = (uint16_t)word;
    }
    lex_move_to(lex, lex_start_of_text(source, scratch->errors));
}

_Noreturn void lex_fail_expected(const Lexer *lex, const char *expected) {
    enum { LONGEST_QUOTE = 40 };
    const char *at = lex->at;
    if (at >= lex->end) lex_fail(lex, ERROR_INVALID, "expected %s, but the text ends here", expected);
    if (*at < ' ' || *at > '~')
        lex_fail(lex, ERROR_INVALID, "expected %s, but found the byte 0x%02X", expected, (uint8_t)*at);
    const char *end = char_is(*at, CHAR_IN_NAME) || strchr("%@#!", *at) ? end_of_name(at + 1) : at + 1;
    lex_fail(lex, ERROR_INVALID, "expected %s, but found '%.*s'", expected,
             (int)min_u32((uint32_t)(end - at), LONGEST_QUOTE), at);
}

// As in LLVM, a carriage return alone ends a line too.
static inline const char *end_of_line(const Lexer *lex, const char *at) {
    for (;; at++) {
        uint32_t length = 0;
        while ((length = first_match(load_chunk(at) <= '\r')) == CHUNK_SIZE) at += CHUNK_SIZE;
        at += length;
        if (*at == '\n' || *at == '\r' || at >= lex->end) return at;
    }
}

static const char *end_of_block_comment(const Lexer *lex, const char *start) {
    for (const char *at = start + 2; at < lex->end; at++)
        if (at[0] == '*' && at[1] == '/') return at + 2;
    fail(lex->scratch->errors, ERROR_INVALID, (Position)(start - lex->text), "this comment is never closed");
}

__attribute__((noinline)) static const char *skip_any_blanks(const Lexer *lex, const char *at) {
    while (char_is(*at, CHAR_BLANK)) {
        if (*at == ' ')
            at += first_match(load_chunk(at) != ' ');
        else if (*at == ';')
            at = end_of_line(lex, at);
        else if (*at != '/')
            at++;
        else if (at[1] == '*')
            at = end_of_block_comment(lex, at);
        else
            break;
    }
    return at;
}

// LLVM leaves an empty line after a block, and lists the predecessors beside a label.
static NEVER_INLINE const char *skip_blanks_between_blocks(const Lexer *lex, const char *at) {
    if (starts_with(at, "\n\n") && !char_is(at[2], CHAR_BLANK)) return at + 2;
    if (*at != ' ') return skip_any_blanks(lex, at);
    while (first_match(load_chunk(at) != ' ') == CHUNK_SIZE) at += CHUNK_SIZE;
    at += first_match(load_chunk(at) != ' ');
    if (*at == ';') at = end_of_line(lex, at);
    return starts_indented_line(at) ? at + strlen("\n  ") : skip_any_blanks(lex, at);
}

const char *lex_skip_blanks(const Lexer *lex, const char *at) {
    return starts_indented_line(at) ? at + strlen("\n  ") : skip_blanks_between_blocks(lex, at);
}

static inline Word note_word(Lexer *lex, Word word, size_t length) {
    lex->word_start = lex->at;
    lex->word_end = lex->at + length;
    return lex->word = word;
}

__attribute__((noinline)) static Word look_up_any_word(Lexer *lex) {
    const size_t length = (size_t)(end_of_name(lex->at + 1) - lex->at);
    if (lex->at[length] == ':') return note_word(lex, NO_WORD, length);
    for (uint32_t slot = first_slot(load_chars(lex->at) & low_mask(8 * length), length);; slot = next_slot(slot)) {
        const Word word = (Word)lex->word_slots[slot];
        if (!word || (word_infos[word].length == length && !memcmp(word_infos[word].spelling, lex->at, length)))
            return note_word(lex, word, length);
    }
}

// Nearly every word is short, followed by a space or a bracket, and in the first slot that it hashes to.
Word lex_look_up_word(Lexer *lex) {
    const Chunk chars = load_chunk(lex->at);
    const uint32_t length = first_match(chars <= ',');
    const Chunk spelling = chunk_prefix(chars, length);
    const Word word = (Word)lex->word_slots[first_slot(load_chars((const char *)&spelling), length)];
    if (length == CHUNK_SIZE || lex->at[length] == '$') return look_up_any_word(lex);
    if (chunk_is_zero(spelling ^ load_chunk(word_infos[word].spelling))) return note_word(lex, word, length);
    return look_up_any_word(lex);
}

void lex_expect_anywhere(Lexer *lex, char c) { lex_expect(lex, c); }

void lex_expect_word(Lexer *lex, Word word) {
    if (lex_take_word(lex, word)) return;
    Text quoted = {.arena = lex->scratch};
    text_format(&quoted, "'%s'", word_infos[word].spelling);
    lex_fail_expected(lex, quoted.chars.items);
}

_Noreturn void lex_refuse_word(const Lexer *lex, Word word) {
    lex_fail(lex, ERROR_UNSUPPORTED, "'%s' is not supported", word_infos[word].spelling);
}

uint64_t lex_number(Lexer *lex) {
    const char *at = lex->at;
    if (!is_digit(*at)) lex_fail_expected(lex, "a number");
    uint32_t short_number = 0;
    const uint32_t digits = read_short_number(at, &short_number);
    uint64_t number = digits ? short_number : 0;
    for (at += digits; is_digit(*at); at++) {
        if (number > (UINT64_MAX - 9) / 10) lex_fail(lex, ERROR_LIMIT, "this number is too large");
        number = number * 10 + (uint64_t)(*at - '0');
    }
    lex_move_to(lex, at);
    return number;
}

static const char *closing_quote(const Lexer *lex, const char *opening) {
    const char *closing = memchr(opening + 1, '"', (size_t)(lex->end - opening - 1));
    if (!closing)
        fail(lex->scratch->errors, ERROR_INVALID, (Position)(opening - lex->text), "this string is never closed");
    return closing;
}

Span lex_string(Lexer *lex) {
    if (*lex->at != '"') lex_fail_expected(lex, "a string");
    const char *at = lex->at + 1, *end = closing_quote(lex, lex->at);
    lex_move_to(lex, end + 1);
    if (!memchr(at, '\\', (size_t)(end - at))) return (Span){at, (uint32_t)(end - at)};
    char *decoded = ARENA_NEW(lex->scratch, char, end - at);
    uint32_t length = 0;
    for (; at < end; at++) {
        char c = *at;
        if (c == '\\' && at[1] == '\\') {
            at++;
        } else if (c == '\\' && hex_digit(at[1]) < 16 && hex_digit(at[2]) < 16) {
            c = (char)(hex_digit(at[1]) << 4 | hex_digit(at[2]));
            at += 2;
        }
        decoded[length++] = c;
    }
    return (Span){decoded, length};
}

Span lex_name(Lexer *lex) {
    const Position position = lex_position(lex);
    const char *start = lex->at + (*lex->at == '%' || *lex->at == '@'), *end = end_of_long_name(start);
    if (end > start) {
        lex_move_to(lex, end);
        return (Span){start, (uint32_t)(end - start)};
    }
    if (*start != '"') lex_fail_expected(lex, "a name");
    lex->at = start;
    const Span name = lex_string(lex);
    if (!name.length || memchr(name.chars, '\0', name.length))
        fail(lex->scratch->errors, ERROR_INVALID, position, "a name cannot be empty or hold a zero byte");
    return name;
}

// The next bracket, quote, semicolon or zero byte, or some other character that is rare in a group.
static inline const char *next_shaping_char(const char *at) {
    for (;; at += CHUNK_SIZE) {
        const Chunk chars = load_chunk(at);
        const Chunk brackets =
            chunk_in_range(chars, '(', ')') | chunk_in_range(chars, ';', '>') | chunk_in_range(chars | ' ', '{', '}');
        const uint32_t length = first_match(brackets | (chars == '"') | (chars == 0));
        if (length < CHUNK_SIZE) return at + length;
    }
}

const char *lex_end_of_group(const Lexer *lex) {
    const char *at = lex->at;
    for (uint32_t depth = 0;; at++) {
        if (depth) at = next_shaping_char(at);
        switch (*at) {
        case '(':
        case '[':
        case '<':
        case '{': depth++; break;
        case ')':
        case ']':
        case '>':
        case '}':
            if (--depth) break;
            return at + 1;
        case '"': at = closing_quote(lex, at); break;
        case ';': at = end_of_line(lex, at); break;
        case '\0':
            if (at >= lex->end) lex_fail(lex, ERROR_INVALID, "this '%c' is never closed", *lex->at);
            break;
        default: break;
        }
    }
}

void lex_skip_group(Lexer *lex) { lex_move_to(lex, lex_end_of_group(lex)); }

// Where the line ends; null if it may hold a comment, or a second record or definition.
static inline const char *end_of_plain_line(const char *at) {
    for (;; at += CHUNK_SIZE) {
        const Chunk chars = load_chunk(at);
        const uint32_t length = first_match((chars < ' ') | (chars == '#') | (chars == ';') | (chars == '@'));
        if (length < CHUNK_SIZE) return at[length] == '\n' || at[length] == '\r' ? at + length : NULL;
    }
}

// LLVM gives a record a line of its own, which ends with a reference to its location.
static void skip_debug_record(Lexer *lex) {
    const char *line_end = end_of_plain_line(lex->at), *at = line_end ? line_end - 1 : lex->at;
    if (*at == ')')
        while (is_digit(*--at)) {
        }
    if (*at == '!' && starts_with(at - 2, ", "))
        lex_move_to(lex, line_end);
    else
        lex_skip_group(lex);
}

// Whether the line starts as `!1 = !DIBasicType(` does, with a kind that no location leads to.
static inline bool starts_unused_debug_node(const char *at) {
    const Chunk chars = load_chunk(at + 1);
    const char *rest = at + 1 + first_match((chars < '0') | (chars > '9'));
    if (*at != '!' || rest == at + 1) return false;
    if (starts_with(rest, " = distinct !DI")) return starts_with(rest + strlen(" = distinct !DI"), "Composite");
    const char *kind = rest + strlen(" = !DI");
    return starts_with(rest, " = !DI") && !starts_with(kind, "Locat") && !starts_with(kind, "Lex") &&
           !starts_with(kind, "File");
}

// Debug information is most of a file that has it, and LLVM writes one node to a line.
void lex_skip_debug_nodes(Lexer *lex) {
    const char *at = lex->at;
    while (starts_unused_debug_node(at)) {
        const char *end = end_of_plain_line(at);
        if (!end) break;
        const char *next = end + 1 + (*end == '\r');
        if (end[-1] != ')' || *next != '!' || !is_digit(next[1])) break;
        at = next;
    }
    lex->at = at;
}

void lex_skip_token(Lexer *lex) {
    const char c = *lex->at;
    if (lex->at >= lex->end) lex_fail_expected(lex, "more");
    if (c == '(' || c == '[' || c == '<' || c == '{')
        lex_skip_group(lex);
    else
        lex_move_to(lex, c == '"' ? closing_quote(lex, lex->at) + 1 : end_of_name(lex->at + 1));
}

void lex_skip_metadata(Lexer *lex) {
    if (*lex->at != '!') lex_fail_expected(lex, "metadata");
    const char *start = lex->at + 1, *end = end_of_name(start);
    while (*end == '\\') end = end_of_name(end + 1);
    lex_move_to(lex, end);
    if (end == start ? *lex->at == '{' : *end == '(')
        lex_skip_group(lex);
    else if (end == start)
        (void)lex_string(lex);
}

void lex_skip_summary_entry(Lexer *lex) {
    lex_expect(lex, '^');
    (void)lex_number(lex);
    lex_expect(lex, '=');
    (void)lex_name(lex);
    lex_expect(lex, ':');
    lex_skip_token(lex);
}

// It ends with a list of numbers in braces.
void lex_skip_use_list_order(Lexer *lex) {
    while (!(lex_take(lex, ',') && *lex->at == '{')) lex_skip_token(lex);
    lex_skip_group(lex);
}

void lex_skip_debug_records(Lexer *lex) {
    while (*lex->at == '#') {
        if (memcmp(lex->at, "#dbg_", 5) != 0) lex_fail_expected(lex, "an instruction");
        lex_move_to(lex, end_of_name(lex->at + 1));
        if (*lex->at != '(') lex_fail_expected(lex, "'('");
        skip_debug_record(lex);
    }
}

Span lex_metadata_name(Lexer *lex) {
    const char *start = lex->at + 1;
    lex_skip_metadata(lex);
    const char *end = end_of_name(start);
    if (*end != '\\') return (Span){start, (uint32_t)(end - start)};
    Text name = {.arena = lex->scratch};
    for (const char *at = start; char_is(*at, CHAR_IN_NAME) || *at == '\\'; at++) {
        const bool is_escape = *at == '\\' && hex_digit(at[1]) < 16 && hex_digit(at[2]) < 16;
        text_add_char(&name, is_escape ? (char)(hex_digit(at[1]) << 4 | hex_digit(at[2])) : *at);
        if (is_escape) at += 2;
    }
    return (Span){name.chars.items, name.chars.count};
}
