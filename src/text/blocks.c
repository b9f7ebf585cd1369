// Parses the body of a function: its labels, phis and branches, and what stands around each instruction.
#include "text/operands.h"

static ALWAYS_INLINE BlockId parse_block_name(Parser *p) {
    if (*p->lex.at != '%') lex_fail_expected(&p->lex, "the name of a block");
    return parse_forward_local(p, p->l.label).ref;
}

BlockId parse_label(Parser *p) {
    if (!lex_take_text(&p->lex, "label")) lex_fail_expected(&p->lex, "'label'");
    return parse_block_name(p);
}

static ALWAYS_INLINE BlockId parse_next_label(Parser *p) {
    if (LIKELY(starts_with(p->lex.at, ", label %"))) {
        p->lex.at += strlen(", label ");
        return parse_block_name(p);
    }
    lex_expect_anywhere(&p->lex, ',');
    return parse_label(p);
}

LlvmValue parse_phi(Parser *p) {
    Lowering *l = &p->l;
    LlvmType type = TYPE_VOID;
    if (!take_common_scalar(p, &type)) {
        (void)parse_promises(p);
        type = parse_type(p);
        if (type == TYPE_VOID) lowering_fail(l, ERROR_INVALID, "a value cannot have the type 'void'");
    }
    const LlvmValue phi = llvm_phi(l, type);
    if (*p->lex.at != '[') return phi;
    for (lex_expect_spaced(&p->lex, '[');;) {
        const Ref code = l->b.fn->nodes.count;
        if (is_composite(type)) count_value(p, type);
        const LlvmValue value = *p->lex.at == '%' ? parse_forward_local(p, type) : parse_constant(p, type);
        lex_expect_spaced(&p->lex, ',');
        parser_blame_here(p);
        llvm_phi_input(l, l->state.block, phi, parse_block_name(p), value, code);
        if (lex_take_exactly(&p->lex, "], [ ")) continue;
        lex_expect(&p->lex, ']');
        if (!take_operand_comma(p)) return phi;
        lex_expect_anywhere(&p->lex, '[');
    }
}

void parse_branch(Parser *p) {
    LlvmValue condition = {TYPE_VOID, NO_REF};
    if (starts_with(p->lex.at, "i1 %")) {
        p->lex.at += strlen("i1 ");
        condition = parse_local_operand(p, TYPE_I1);
    } else if (lex_take_text(&p->lex, "label")) {
        llvm_jump(&p->l, parse_block_name(p));
        return;
    } else {
        condition = parse_typed_value(p);
    }
    const BlockId if_true = parse_next_label(p);
    llvm_branch(&p->l, condition, if_true, parse_next_label(p));
}

void parse_switch(Parser *p) {
    const LlvmValue value = parse_typed_value(p);
    lex_expect_anywhere(&p->lex, ',');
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
    const Ref first = p->l.b.fn->nodes.count;
    llvm_switch(&p->l, value, otherwise, cases.items, cases.count);
    // Its weights are by case, and must not pass for those of the branch that it may have become.
    while (lex_take(&p->lex, ',')) {
        if (lex_take_text(&p->lex, "!dbg")) {
            parse_location(p, first);
            continue;
        }
        lex_skip_metadata(&p->lex);
        lex_skip_metadata(&p->lex);
    }
}

// Nine in ten instructions are of a few kinds, which are told apart without waiting for a look-up.
static inline LlvmValue parse_operation(Parser *p) {
    Lexer *lex = &p->lex;
    switch (*lex->at) {
    case 'a':
        if (lex_take_exactly(lex, "add ")) return parse_arithmetic(p, OP_ADD);
        if (lex_take_exactly(lex, "and ")) return parse_arithmetic(p, OP_AND);
        break;
    case 'b':
        if (!lex_take_exactly(lex, "br ")) break;
        parse_branch(p);
        return (LlvmValue){TYPE_VOID, NO_REF};
    case 'c':
        if (lex_take_exactly(lex, "call ")) return parse_call(p, WORD_call);
        break;
    case 'g':
        if (lex_take_exactly(lex, "getelementptr ")) return parse_element_address(p);
        break;
    case 'i':
        if (lex_take_exactly(lex, "icmp ")) return parse_comparison(p, OP_ICMP);
        break;
    case 'l':
        if (lex_take_exactly(lex, "load ")) return parse_load(p);
        break;
    case 'p':
        if (lex_take_exactly(lex, "phi ")) return parse_phi(p);
        break;
    case 's':
        if (lex_take_exactly(lex, "store ")) return parse_store(p);
        break;
    case 't':
        if (lex_take_exactly(lex, "tail ")) return parse_call(p, WORD_tail);
        break;
    case 'z':
        if (lex_take_exactly(lex, "zext ")) return parse_cast(p, WORD_zext);
        break;
    default: break;
    }
    return parse_any_operation(p);
}

static inline void parse_instruction(Parser *p) {
    Lexer *lex = &p->lex;
    if (UNLIKELY(*lex->at == '#')) lex_skip_debug_records(lex);
    const char *start = lex->at;
    prefetch_text(start);
    const bool is_named = *start == '%';
    LocalId local = 0;
    if (is_named && !take_next_number(p, start + 1, " = ", &local)) {
        local = parse_defined_name(p);
        lex_expect_spaced(lex, '=');
    }
    const Position position = lex_position(lex);
    const Ref first = p->l.b.fn->nodes.count;
    p->l.position = position;
    const LlvmValue value = parse_operation(p);
    p->l.position = position;
    check_expansion(p, p->l.b.fn->nodes.count);
    if (value.type != TYPE_VOID)
        define_local(p, is_named ? local : next_unnamed_local(p), value, (Position)(start - lex->text));
    else if (is_named)
        fail(p->l.errors, ERROR_INVALID, (Position)(start - lex->text), "this instruction has no result to name");
    if (*lex->at != ',') return;
    const char *end = skip_plain_attachments(lex->at);
    if (LIKELY(starts_indented_line(end)))
        lex->at = end + strlen("\n  ");
    else
        lex_move_to(lex, end);
    if (UNLIKELY(*lex->at == ',')) parse_attachments(p, first);
}

static LocalId parse_block_label(Parser *p) {
    Lexer *lex = &p->lex;
    LocalId label = 0;
    if (take_next_number(p, lex->at, ":", &label)) return label;
    if (*lex->at != '"' && *end_of_long_name(lex->at) != ':') return next_unnamed_local(p);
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
    for (bool is_entry = true; is_entry || !lex_take(&p->lex, '}'); is_entry = false) {
        if (!is_entry && lex_peek_word(&p->lex) == WORD_uselistorder)
            lex_skip_use_list_order(&p->lex);
        else
            parse_block(p, is_entry);
    }
    place_remaining_labels(p);
    check_locals_are_defined(p);
}
