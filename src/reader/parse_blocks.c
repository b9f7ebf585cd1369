// Parses the body of a function: its labels, phis and branches, and what stands around each instruction.
#include "reader/parser.h"

LlvmValue parse_phi(Parser *p) {
    Lowering *l = &p->l;
    (void)parse_promises(p);
    const LlvmType type = parse_type(p);
    if (type == TYPE_VOID) lowering_fail(l, ERROR_INVALID, "a value cannot have the type 'void'");
    const LlvmValue phi = llvm_phi(l, type);
    llvm_note_position(l);
    if (*p->lex.at != '[') return phi;
    do {
        lex_expect(&p->lex, '[');
        const Ref code = l->b.fn->nodes.count;
        const LlvmValue value = parse_phi_input(p, type);
        lex_expect(&p->lex, ',');
        parser_blame_here(p);
        llvm_phi_input(l, l->state.block, phi, parse_block_name(p), value, code);
        lex_expect(&p->lex, ']');
    } while (take_operand_comma(p));
    return phi;
}

void parse_branch(Parser *p) {
    if (lex_take_text(&p->lex, "label")) {
        llvm_jump(&p->l, parse_block_name(p));
        return;
    }
    const LlvmValue condition = parse_typed_value(p);
    lex_expect(&p->lex, ',');
    const BlockId if_true = parse_label(p);
    lex_expect(&p->lex, ',');
    llvm_branch(&p->l, condition, if_true, parse_label(p));
}

void parse_switch(Parser *p) {
    const LlvmValue value = parse_typed_value(p);
    lex_expect(&p->lex, ',');
    const BlockId otherwise = parse_label(p);
    ARRAY(SwitchCase) cases = {0};
    lex_expect(&p->lex, '[');
    while (!lex_take(&p->lex, ']')) {
        SwitchCase next = {.position = lex_position(&p->lex)};
        parse_member_type(p, value.type);
        next.value = parse_constant(p, value.type).ref;
        lex_expect(&p->lex, ',');
        next.target = parse_label(p);
        ARRAY_PUSH(p->scratch, cases, next);
    }
    llvm_switch(&p->l, value, otherwise, cases.items, cases.count);
    // Its weights are by case, and must not pass for those of the branch that it may have become.
    while (lex_take(&p->lex, ',')) {
        lex_skip_metadata(&p->lex);
        lex_skip_metadata(&p->lex);
    }
}

static void skip_debug_records(Lexer *lex) {
    while (*lex->at == '#') {
        if (memcmp(lex->at, "#dbg_", 5) != 0) lex_fail_expected(lex, "an instruction");
        lex_move_to(lex, end_of_name(lex->at + 1));
        if (*lex->at != '(') lex_fail_expected(lex, "'('");
        lex_skip_debug_record(lex);
    }
}

static void parse_instruction(Parser *p) {
    Lexer *lex = &p->lex;
    skip_debug_records(lex);
    const Position start = lex_position(lex);
    const bool is_named = *lex->at == '%';
    LocalId local = 0;
    if (is_named && !take_next_number(p, lex->at + 1, " = ", &local)) {
        local = parse_defined_name(p);
        lex_expect(lex, '=');
    }
    const Position position = lex_position(lex);
    p->l.position = position;
    const LlvmValue value = parse_operation(p);
    p->l.position = position;
    check_expansion(p, p->l.b.fn->nodes.count);
    llvm_note_position(&p->l);
    if (value.type != TYPE_VOID)
        define_local(p, is_named ? local : next_unnamed_local(p), value, start);
    else if (is_named)
        fail(p->l.errors, ERROR_INVALID, start, "this instruction has no result to name");
    if (*lex->at == ',') parse_attachments(p);
}

static LocalId parse_block_label(Parser *p) {
    Lexer *lex = &p->lex;
    LocalId label = 0;
    if (take_next_number(p, lex->at, ":", &label)) return label;
    if (*lex->at != '"' && *end_of_name(lex->at) != ':') return next_unnamed_local(p);
    label = parse_defined_name(p);
    lex_expect(lex, ':');
    return label;
}

static void parse_block(Parser *p, bool is_entry) {
    Lexer *lex = &p->lex;
    parser_blame_here(p);
    define_block(p, parse_block_label(p), is_entry);
    do {
        if (*lex->at == '}')
            lex_fail(lex, ERROR_INVALID, "the block must end with an instruction such as 'ret' or 'br'");
        parse_instruction(p);
    } while (p->l.b.block != NO_BLOCK);
}

void parse_function_body(Parser *p) {
    lex_expect(&p->lex, '{');
    parse_block(p, true);
    while (!lex_take(&p->lex, '}')) {
        if (lex_peek_word(&p->lex) == WORD_uselistorder)
            skip_use_list_order(p);
        else
            parse_block(p, false);
    }
    check_locals_are_defined(p);
}
