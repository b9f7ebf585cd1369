// Parses llvm.read_register and its kin, whose register is named by metadata that comes later in the text.
#include "text/parser.h"

// Reads the `!"name"` in a metadata node. Gives CONTROL_REGISTER_COUNT for any other name.
static ControlRegister parse_register_name(Lexer *lex) {
    if (!starts_with(lex->at, "!\"")) return CONTROL_REGISTER_COUNT;
    lex->at++;
    return llvm_find_register(lex_string(lex));
}

LlvmValue parse_register_access(Parser *p, const char *intrinsic, LlvmType result) {
    Lexer *lex = &p->lex;
    Lowering *l = &p->l;
    lex_expect(lex, '(');
    lex_expect_word(lex, WORD_metadata);
    RegisterUse use = {.access.function = l->b.fn->symbol, .position = lex_position(lex)};
    ControlRegister reg = CONTROL_REGISTER_COUNT;
    lex_expect(lex, '!');
    const bool is_in_line = lex_take(lex, '{');
    if (is_in_line) {
        reg = parse_register_name(lex);
        lex_expect(lex, '}');
    } else {
        use.metadata = lex_number(lex);
    }
    LlvmValue written = {TYPE_VOID, NO_REF};
    if (llvm_register_access_of(intrinsic) == REGISTER_WRITTEN) {
        lex_expect(lex, ',');
        const LlvmType type = parse_type(p);
        parse_param_attributes(p, &(ParamAttributes){0}, false);
        written = parse_value(p, type);
    }
    lex_expect(lex, ')');
    const LlvmValue value = llvm_access_register(l, intrinsic, result, written);
    use.access.node = value.ref;
    if (is_in_line)
        llvm_name_register(l, use.access, reg, use.position);
    else
        ARRAY_PUSH(p->arena, p->register_uses, use);
    return value;
}

void peek_register_name(Parser *p, uint64_t number) {
    const char *start = p->lex.at;
    const ControlRegister reg = parse_register_name(&p->lex);
    p->lex.at = start;
    if (reg != CONTROL_REGISTER_COUNT &&
        intern(&p->register_numbers, p->arena, &number, sizeof number) == p->named_registers.count)
        ARRAY_PUSH(p->arena, p->named_registers, (uint8_t)reg);
}

void apply_register_names(Parser *p) {
    for (uint32_t i = 0; i < p->register_uses.count; i++) {
        const RegisterUse use = p->register_uses.items[i];
        const uint32_t entry = interner_find(&p->register_numbers, &use.metadata, sizeof use.metadata);
        llvm_name_register(&p->l, use.access,
                           entry == NOT_INTERNED ? CONTROL_REGISTER_COUNT
                                                 : (ControlRegister)p->named_registers.items[entry],
                           use.position);
    }
}
