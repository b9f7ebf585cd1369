// Parses calling conventions, by name and by number.
#include "text/parser.h"

// For a word that riffle does not know, where a convention, an attribute or a type may stand.
static bool names_convention(const char *start, const char *end) {
    static const char *const families[] = {"aarch64_", "amdgpu_", "hhvm", "ptx_", "spir_"};
    for (uint32_t i = 0; i < COUNT_OF(families); i++)
        if (!strncmp(start, families[i], strlen(families[i]))) return true;
    return end - start > 4 && !memcmp(end - 2, "cc", 2);
}

Convention parse_convention(Parser *p, bool only_declared) {
    Lexer *lex = &p->lex;
    if (!char_is(*lex->at, CHAR_STARTS_WORD)) return CONVENTION_C;
    const Word word = lex_take_class(lex, WORD_IS_CONVENTION);
    if (word) return (Convention)word_value(word);
    const char *start = lex->at, *end = lex->word_end;
    const Position position = lex_position(lex);
    if (lex->word == WORD_cc || (start[0] == 'c' && start[1] == 'c' && is_digit(start[2]))) {
        lex_move_to(lex, start + 2);
        return llvm_convention(&p->l, lex_number(lex), only_declared, position);
    }
    if (lex->word || !names_convention(start, end)) return CONVENTION_C;
    if (!only_declared)
        lex_fail(lex, ERROR_UNSUPPORTED, "the calling convention '%.*s' is not supported", (int)(end - start), start);
    lex_move_to(lex, end);
    if (*lex->at == '(') lex_skip_group(lex);
    return CONVENTION_C;
}
