// Reads the tokens of LLVM's text. There is no token stream: the parser looks at the next character and asks for what
// it expects there. Every call leaves the cursor on the start of a token, past any space and comments.
#pragma once

#include "base/span.h"
#include "text/chars.h"
#include "text/reader.h"

typedef enum {
    WORD_IS_OTHER,
    WORD_IS_ARITHMETIC, // Op
    WORD_IS_CAST,       // Op, if it does not involve pointers
    WORD_IS_INSTRUCTION,
    WORD_IS_EXCEPTION,
    WORD_IS_REFUSED,
    WORD_IS_REFUSED_ATTRIBUTE, // of a function that is defined
    WORD_IS_PROMISE,           // Promise
    WORD_IS_INT_PREDICATE,     // IntPredicate
    WORD_IS_FLOAT_PREDICATE,   // FloatPredicate
    WORD_IS_ORDER,             // MemoryOrder
    WORD_IS_UPDATE,            // AtomicUpdate
    WORD_IS_TYPE,
    WORD_IS_LINKAGE,    // that of a Declaration
    WORD_IS_VISIBILITY, // Visibility
    WORD_IS_TLS_MODEL,  // TlsModel
    WORD_IS_QUALIFIER,
    WORD_IS_CONVENTION,         // Convention
    WORD_IS_PARAM_ATTRIBUTE,    // ParamFlag
    WORD_IS_FUNCTION_ATTRIBUTE, // Trait
} WordClass;

typedef enum {
    NO_WORD,
#define WORD(spelling, class, value) WORD_##spelling,
#include "text/words.def"
#undef WORD
    WORD_COUNT
} Word;

enum { LONGEST_WORD = 35, WORD_SLOT_BITS = 10 };

typedef struct {
    char spelling[LONGEST_WORD + 1];
    uint8_t length;
    uint8_t class; // WordClass
    uint16_t value;
} WordInfo;

extern const WordInfo word_infos[WORD_COUNT];

static inline WordClass word_class(Word word) { return (WordClass)word_infos[word].class; }
static inline uint32_t word_value(Word word) { return word_infos[word].value; }

typedef struct {
    const char *at, *text, *end;
    Arena *scratch;
    const char *word_start, *word_end; // of the word that was looked up last
    Word word;
    uint16_t word_slots[1 << WORD_SLOT_BITS];
} Lexer;

enum { CHAR_IN_NAME = 1, CHAR_STARTS_WORD = 2, CHAR_BLANK = 4, CHAR_STARTS_SUFFIX = 8 };
extern const uint8_t char_classes[256];

static inline bool char_is(char c, uint8_t class) { return char_classes[(uint8_t)c] & class; }

// Refuses what is plainly not LLVM's text, and steps over a byte order mark.
const char *lex_start_of_text(Source source, Errors *errors);
void lexer_init(Lexer *lex, Source source, Arena *scratch);

static inline Position lex_position(const Lexer *lex) { return (Position)(lex->at - lex->text); }
#define lex_fail(lex, kind, ...) fail((lex)->scratch->errors, kind, lex_position(lex), __VA_ARGS__)

// Says what was expected and what stands there instead.
_Noreturn void lex_fail_expected(const Lexer *lex, const char *expected);

// As LLVM starts each line of a block.
static inline bool starts_indented_line(const char *at) {
    return starts_with(at, "\n  ") && !char_is(at[3], CHAR_BLANK);
}

const char *lex_skip_blanks(const Lexer *lex, const char *at);

// Moves to the first token at or after `at`. All parsing waits for the cursor, so it moves by constants and on
// branches that are easy to predict, not by amounts that are computed from the text.
static inline void lex_move_to(Lexer *lex, const char *at) {
    if (char_is(*at, CHAR_BLANK)) at = *at == ' ' && !char_is(at[1], CHAR_BLANK) ? at + 1 : lex_skip_blanks(lex, at);
    lex->at = at;
}

static inline bool lex_take(Lexer *lex, char c) {
    if (*lex->at != c) return false;
    lex_move_to(lex, lex->at + 1);
    return true;
}

static inline void lex_expect(Lexer *lex, char c) {
    if (!lex_take(lex, c)) lex_fail_expected(lex, (const char[]){'\'', c, '\'', '\0'});
}

void lex_expect_anywhere(Lexer *lex, char c);

// As lex_expect, but quicker where a space follows, as LLVM has it after most punctuation.
static inline void lex_expect_spaced(Lexer *lex, char c) {
    const char *at = lex->at;
    if (LIKELY(!memcmp(at, (const char[]){c, ' '}, 2) && !char_is(at[2], CHAR_BLANK)))
        lex->at = at + 2;
    else
        lex_expect_anywhere(lex, c);
}

static inline const char *end_of_name(const char *at) {
    while (char_is(*at, CHAR_IN_NAME)) at++;
    return at;
}

// As end_of_name, with no branch for each character.
static inline const char *end_of_long_name(const char *at) {
    for (;; at += CHUNK_SIZE) {
        const Chunk chars = load_chunk(at), letters = chunk_in_range(chars | ' ', 'a', 'z');
        const Chunk others = (chunk_in_range(chars, '-', '9') & (chars != '/')) | (chars == '_') | (chars == '$');
        const uint32_t length = first_match(~(letters | others));
        if (length < CHUNK_SIZE) return at + length;
    }
}

// Takes this word without a look-up; for the few that are expected most often.
static inline bool lex_take_text(Lexer *lex, const char *word) {
    const size_t length = strlen(word);
    if (memcmp(lex->at, word, length) != 0 || char_is(lex->at[length], CHAR_IN_NAME)) return false;
    lex_move_to(lex, lex->at + length);
    return true;
}

// Takes this text, blanks and all.
static inline bool lex_take_exactly(Lexer *lex, const char *text) {
    if (!starts_with(lex->at, text)) return false;
    lex_move_to(lex, lex->at + strlen(text));
    return true;
}

Word lex_look_up_word(Lexer *lex);

// The word at the cursor, which stays there. A label is no word.
static inline Word lex_peek_word(Lexer *lex) {
    if (lex->word_start == lex->at) return lex->word;
    return char_is(*lex->at, CHAR_STARTS_WORD) ? lex_look_up_word(lex) : NO_WORD;
}

// Steps over the word that was just peeked at.
static inline void lex_skip_word(Lexer *lex) { lex_move_to(lex, lex->word_end); }

static inline bool lex_take_word(Lexer *lex, Word word) {
    if (*lex->at != word_infos[word].spelling[0] || lex_peek_word(lex) != word) return false;
    lex_skip_word(lex);
    return true;
}

// Returns NO_WORD, and takes nothing, if the word is of another class.
static inline Word lex_take_class(Lexer *lex, WordClass class) {
    const Word word = lex_peek_word(lex);
    if (word_class(word) != class) return NO_WORD;
    lex_skip_word(lex);
    return word;
}

void lex_expect_word(Lexer *lex, Word word);

// Says that the word, which is at the cursor, is not supported.
_Noreturn void lex_refuse_word(const Lexer *lex, Word word);

// A decimal number without a sign.
uint64_t lex_number(Lexer *lex);

// A string with its escapes decoded. It points into the text or the scratch arena.
Span lex_string(Lexer *lex);

// The name, bare or quoted, that starts at the cursor or directly after the sigil there. It holds no zero byte.
Span lex_name(Lexer *lex);

// Steps over a bracketed group of any kind, with all that is nested in it.
void lex_skip_group(Lexer *lex);
const char *lex_end_of_group(const Lexer *lex);

// Steps over the debug records that are next, if any.
void lex_skip_debug_records(Lexer *lex);

// Steps over an entry of the summary that -flto adds, such as `^2 = blockcount: 0`.
void lex_skip_summary_entry(Lexer *lex);
void lex_skip_use_list_order(Lexer *lex);

// Steps over as many definitions of debug information as follow each other.
void lex_skip_debug_nodes(Lexer *lex);

// Steps over a token of any kind. A bracketed group counts as one.
void lex_skip_token(Lexer *lex);

// Steps over a reference to metadata, or a metadata string or node.
void lex_skip_metadata(Lexer *lex);

// Reads the likes of `!tbaa`, and gives the name after the `!`.
Span lex_metadata_name(Lexer *lex);
