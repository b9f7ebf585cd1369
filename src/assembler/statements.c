// Runs statements in turn: defines their labels, follows conditions, and hands each to what reads it.
#include "assembler/state.h"

#include <strings.h>

enum { MAX_CONDITIONS = 64, MAX_DEPTH = 32, LONGEST_MNEMONIC = ASM_MNEMONIC_SIZE - 1, STATEMENT_COST = 64 };

// A bit for each open `.if`, the innermost lowest.
typedef struct {
    uint64_t skips, is_decided;
    uint32_t count;
} Conditions;

static Span take_compared_text(Asm *a) {
    Span text;
    if (asm_take_string(a, &text)) return text;
    text = (Span){a->at, (uint32_t)strcspn(a->at, ",")};
    a->at += text.length;
    while (text.length && strchr(" \t", text.chars[text.length - 1])) text.length--;
    return text;
}

static bool texts_are_equal(Asm *a) {
    const Span first = take_compared_text(a);
    asm_expect(a, ',');
    const Span second = take_compared_text(a);
    (void)asm_take_rest(a);
    return first.length == second.length && !memcmp(first.chars, second.chars, first.length);
}

static bool holds(Asm *a, Span directive) {
    // Each is followed by its opposite.
    const int32_t test = asm_listed_name(directive, ".if .ifeq .ifne - .iflt .ifge .ifgt .ifle .ifdef .ifndef - "
                                                    ".ifnotdef .ifb .ifnb .ifc .ifnc .ifeqs .ifnes .elseif");
    if (test < 0) asm_fail(a, ERROR_UNSUPPORTED, "unknown directive");
    bool outcome;
    switch (test / 2) {
    case 2: outcome = asm_expect_number(a, INT64_MIN, INT64_MAX) < 0; break;
    case 3: outcome = asm_expect_number(a, INT64_MIN, INT64_MAX) > 0; break;
    case 4:
    case 5: outcome = asm_is_defined(a, asm_label(a, asm_expect_name(a))); break;
    case 6: outcome = !asm_take_rest(a).length; break;
    case 7:
    case 8: outcome = texts_are_equal(a); break;
    default: outcome = asm_expect_number(a, INT64_MIN, INT64_MAX) != 0;
    }
    asm_expect_end(a);
    return outcome != test % 2;
}

// Returns false if the directive is not a conditional one.
static bool follow_condition(Asm *a, Conditions *c, Span name) {
    const int32_t later = asm_listed_name(name, ".endif .else .elseif");
    if (later < 0 && (name.length < 3 || strncasecmp(name.chars, ".if", 3) != 0)) return false;
    if (later >= 0 && !c->count) asm_fail(a, ERROR_INVALID, "no '.if' is open");
    if (later == 0) {
        *c = (Conditions){c->skips >> 1, c->is_decided >> 1, c->count - 1};
        return true;
    }
    if (later < 0) {
        if (c->count == MAX_CONDITIONS)
            asm_fail(a, ERROR_LIMIT, "'.if' is nested past the limit of %d", MAX_CONDITIONS);
        *c = (Conditions){c->skips << 1, c->is_decided << 1 | (c->skips != 0), c->count + 1};
    }
    const bool is_taken = !(c->is_decided & 1) && (later == 1 || holds(a, name));
    c->skips = (c->skips & ~UINT64_C(1)) | !is_taken;
    c->is_decided |= is_taken;
    return true;
}

// Defines the labels that open the statement, unless it is skipped, and gives the name after them.
static Span take_labels(Asm *a, bool is_skipped) {
    for (;;) {
        const Span name = asm_take_name(a);
        if (!name.length || !asm_take(a, ':')) return name;
        if (!is_skipped) asm_define_label(a, name);
    }
}

static void report(Asm *a, bool is_error) {
    Span message = {"", 0};
    (void)asm_take_string(a, &message);
    if (is_error) asm_fail(a, ERROR_INVALID, "the assembly reports an error");
    warn(a->arena->errors, a->state->source.position, "the assembly says: %s", message.chars);
}

static void run_directive(Asm *a, Span name) {
    static const char ignored[] =
        ".file .ident .loc .addrsig .addrsig_sym .arch .cpu .print .list .nolist .title .cfi_sections";
    if (a->syntax->directive(a, name) || asm_data_directive(a, name) || asm_section_directive(a, name) ||
        asm_symbol_directive(a, name) || asm_frame_directive(a, name))
        return;
    switch (asm_listed_name(name, ".exitm .purgem .error .err .warning .altmacro .noaltmacro")) {
    case 0: a->state->leaves_macro = a->state->depth > 1; return;
    case 1: asm_purge_macro(a); return;
    case 2:
    case 3: report(a, true); return;
    case 4: report(a, false); return;
    case 5: a->state->evaluates_arguments = true; return;
    case 6: a->state->evaluates_arguments = false; return;
    default: break;
    }
    if (asm_listed_name(name, ignored) < 0 && asm_listed_name(name, a->syntax->ignored_directives) < 0)
        asm_fail(a, ERROR_UNSUPPORTED, "unknown directive '%.*s'", (int)min_u32(name.length, LONGEST_MNEMONIC),
                 name.chars);
    (void)asm_take_rest(a);
}

static void spell_out_registers(Asm *a) {
    const AsmState *state = a->state;
    Text text = {a->arena, {0}};
    while (*a->at) {
        const Span word = strchr(" \t", *a->at) ? (Span){0} : asm_take_word(a);
        const uint32_t id = word.length ? interner_find(&state->register_names, word.chars, word.length) : NOT_INTERNED;
        const Span meant =
            id != NOT_INTERNED && state->named_registers.items[id].length ? state->named_registers.items[id] : word;
        if (word.length)
            text_append(&text, meant.chars, meant.length);
        else
            text_add_char(&text, *a->at++);
        asm_spend(a, meant.length);
    }
    if (text.chars.count) a->at = text.chars.items;
}

static void name_register(Asm *a, Span name, Span meaning) {
    AsmState *state = a->state;
    const uint32_t id = intern(&state->register_names, a->arena, name.chars, name.length);
    if (id == state->named_registers.count) ARRAY_PUSH(a->arena, state->named_registers, meaning);
    state->named_registers.items[id] = meaning;
}

static void copy_mnemonic(Span name, char mnemonic[ASM_MNEMONIC_SIZE]) {
    const uint32_t length = min_u32(name.length, LONGEST_MNEMONIC);
    for (uint32_t i = 0; i < length; i++)
        mnemonic[i] = name.chars[i] >= 'A' && name.chars[i] <= 'Z' ? (char)(name.chars[i] | ' ') : name.chars[i];
    mnemonic[length] = '\0';
}

void asm_take_mnemonic(Asm *a, char mnemonic[ASM_MNEMONIC_SIZE]) { copy_mnemonic(asm_take_name(a), mnemonic); }

static void run_instruction(Asm *a, Span name) {
    char mnemonic[ASM_MNEMONIC_SIZE];
    copy_mnemonic(name, mnemonic);
    if (a->state->named_registers.count) spell_out_registers(a);
    if (asm_peek(a) == '.' && !strncmp(a->at, ".req", 4) && !asm_is_name_char(a->at[4])) {
        a->at += 4;
        name_register(a, name, asm_take_rest(a));
        return;
    }
    a->syntax->instruction(a, mnemonic);
}

static void run_named(Asm *a, Span name) {
    if (asm_listed_name(name, ".unreq") == 0) {
        name_register(a, asm_take_word(a), (Span){0});
        return;
    }
    if (name.length && asm_peek(a) == '=' && a->at[1] != '=') {
        a->at++;
        asm_assign(a, name);
    } else if (name.length && asm_run_macro(a, name)) {
        return;
    } else if (name.length && name.chars[0] == '.') {
        run_directive(a, name);
    } else if (name.length || (asm_peek(a) && *a->at != '#')) {
        run_instruction(a, name);
    } else {
        return;
    }
    asm_expect_end(a);
}

void asm_run(Asm *a, const AsmSource *statements, uint32_t count) {
    AsmState *state = a->state;
    Conditions conditions = {0};
    if (++state->depth > MAX_DEPTH) asm_fail(a, ERROR_LIMIT, "macros are nested past the limit of %d", MAX_DEPTH);
    for (uint32_t i = 0; i < count && !state->leaves_macro; i++) {
        state->source = statements[i];
        a->at = statements[i].text;
        asm_spend(a, STATEMENT_COST + strlen(a->at));
        const Span name = take_labels(a, conditions.skips);
        const bool is_directive = name.length && name.chars[0] == '.';
        if ((is_directive && follow_condition(a, &conditions, name)) || conditions.skips) continue;
        const int32_t block = is_directive ? asm_listed_name(name, ".macro .rept .rep .irp .irpc") : -1;
        if (block < 0)
            run_named(a, name);
        else if (block == 0)
            i += asm_define_macro(a, statements + i + 1, count - i - 1);
        else
            i += asm_repeat(a, name, statements + i + 1, count - i - 1);
    }
    if (conditions.count && !state->leaves_macro) asm_fail(a, ERROR_INVALID, "an '.if' has no '.endif'");
    state->depth--;
}

void asm_run_text(Asm *a, const char *text, Position position) {
    AsmSources statements = {0};
    bool in_comment = false;
    asm_split(a, text, position, &in_comment, &statements);
    asm_run(a, statements.items, statements.count);
}
