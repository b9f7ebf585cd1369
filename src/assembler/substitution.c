// Puts a statement's operands into its text. The result is both what is assembled and what assembly output shows.
#include "assembler/state.h"
#include "output/directives.h"

#include <inttypes.h>
#include <stdlib.h>

static AsmLabel *label_printed_from(const AsmUse *use, uint32_t start) {
    Asm *a = use->a;
    a->at = use->text->chars.items + start;
    return asm_label(a, asm_take_name(a));
}

void asm_print_symbol(const AsmUse *use, SymbolId id, int64_t offset) {
    const Module *module = use->mf->fn->module;
    const uint32_t start = use->text->chars.count;
    print_operand_name(use->text, use->mf->target, module, id);
    AsmLabel *label = label_printed_from(use, start);
    if (id < module->inherited_symbols && label->symbol == NO_SYMBOL && !label->at.piece) label->symbol = id;
    if (offset) text_format(use->text, "%+" PRId64, offset);
}

bool asm_print_constant(const AsmUse *use, const AsmValue *value) {
    const AsmChoice *choice = &value->choice;
    switch (choice->kind) {
    case ASM_NUMBER: text_format(use->text, "%" PRId64, choice->number); return true;
    case ASM_SYMBOL: asm_print_symbol(use, choice->symbol, choice->number); return true;
    case ASM_LABEL:
        text_format(use->text, ".Lgoto%u_%" PRId64, use->a->state->statement_count, choice->number);
        return true;
    default: return false;
    }
}

static bool print_operand(const AsmUse *use, const AsmValue *value, char modifier) {
    if (use->a->syntax->print_operand(use, value, modifier)) return true;
    if (modifier == 'c' || modifier == 'l') return asm_print_constant(use, value);
    if (modifier != 'n' || value->choice.kind != ASM_NUMBER) return false;
    text_format(use->text, "%" PRId64, (int64_t)(0 - (uint64_t)value->choice.number));
    return true;
}

static const char *print_special(const AsmUse *use, const char *code) {
    const Span name = {code, (uint32_t)strcspn(code, "}")};
    switch (name.chars[name.length] ? asm_listed_name(name, "uid comment private") : -1) {
    case 0: text_format(use->text, "%u", use->a->state->statement_count); break;
    case 1: text_add(use->text, use->mf->target->arch->encoding->comment); break;
    case 2: text_add(use->text, ".L"); break;
    default: asm_fail(use->a, ERROR_INVALID, "'${:' is not followed by a known name");
    }
    return code + name.length + 1;
}

static const AsmValue *numbered_value(const MachineStatement *statement, uint32_t number) {
    const AsmStatement *source = statement->source;
    if (!source->has_way_out || number < source->way_out) return &statement->values[number];
    return &statement->values[number + 1 < source->operand_count ? number + 1 : source->way_out];
}

// `code` follows the `$`. Gives what comes after the operand.
static const char *substitute_operand(const AsmUse *use, const char *code) {
    const bool has_braces = *code == '{';
    code += has_braces;
    if (has_braces && *code == ':') return print_special(use, code + 1);
    char *end = NULL;
    const unsigned long index = *code >= '0' && *code <= '9' ? strtoul(code, &end, 10) : MAX_ASM_OPERANDS;
    if (index >= use->statement->source->operand_count) asm_fail(use->a, ERROR_INVALID, "a '$' names no operand");
    char modifier = '\0';
    if (has_braces && *end == ':' && end[1]) {
        modifier = end[1];
        end += 2;
    }
    if (has_braces && *end++ != '}') asm_fail(use->a, ERROR_INVALID, "an operand's braces are not closed");
    if (!print_operand(use, numbered_value(use->statement, (uint32_t)index), modifier))
        asm_fail(use->a, ERROR_INVALID, "operand %lu cannot be written with the modifier '%.1s'", index, &modifier);
    return end;
}

// `$(`, `$|` and `$)` stand around a choice for each dialect.
static void substitute_all(const AsmUse *use, const char *code) {
    enum { OUTSIDE = -1 };
    const int32_t dialect = use->a->is_intel;
    for (int32_t choice = OUTSIDE; *code;) {
        const bool is_shown = choice == OUTSIDE || choice == dialect;
        const char c = *code++;
        if (c == '$' && *code && strchr("(|)", *code)) {
            if (*code == '|' && choice == OUTSIDE) text_add_char(use->text, '|');
            choice = *code == '(' ? 0 : *code == '|' && choice != OUTSIDE ? choice + 1 : OUTSIDE;
            code++;
        } else if (c != '$' || *code == '$') {
            code += c == '$';
            if (is_shown && (c != '$' || !use->a->is_intel)) text_add_char(use->text, c);
        } else if (is_shown) {
            code = substitute_operand(use, code);
        }
    }
}

const char *asm_substitute(Asm *a, const MachineFunction *mf, const MachineInst *inst) {
    const MachineStatement *statement = machine_statement(mf, inst);
    const AsmStatement *source = statement->source;
    Text text = {a->arena, {0}};
    const AsmUse use = {a, &text, mf, inst, statement};
    a->state->source = (AsmSource){source->code + strspn(source->code, " \t\n"), source->position};
    a->is_intel = false;
    text_add(&text, "");
    a->syntax->surround(&use, false);
    text_add_char(&text, '\t');
    substitute_all(&use, source->code);
    text_add_char(&text, '\n');
    a->syntax->surround(&use, true);
    a->is_intel = false;
    a->state->statement_count++;
    return text.chars.items;
}
