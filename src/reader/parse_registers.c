// Parses llvm.read_register and its kin, whose register is named by metadata that comes later in the text.
// Only the control registers of the floating-point environment are known.
#include "reader/intrinsics_control.h"
#include "reader/parser.h"

#include <strings.h>

// Reads the `!"name"` in a metadata node. Gives CONTROL_REGISTER_COUNT for any other name.
static ControlRegister parse_register_name(Lexer *lex) {
    static const struct {
        char name[12];
        ControlRegister reg;
    } names[] = {{"fpcr", CONTROL_FPCR},
                 {"3:3:4:4:0", CONTROL_FPCR},
                 {"fpsr", CONTROL_FPSR},
                 {"3:3:4:4:1", CONTROL_FPSR},
                 {"fpscr", CONTROL_ARM_FPSCR}};
    if (!starts_with(lex->at, "!\"")) return CONTROL_REGISTER_COUNT;
    lex->at++;
    const Span name = lex_string(lex);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (name.length == strlen(names[i].name) && !strncasecmp(name.chars, names[i].name, name.length))
            return names[i].reg;
    return CONTROL_REGISTER_COUNT;
}

static void name_register(const Parser *p, Function *fn, Ref ref, ControlRegister reg, Position position) {
    Node *node = &fn->nodes.items[ref];
    if (reg == CONTROL_REGISTER_COUNT)
        fail(p->l.errors, ERROR_UNSUPPORTED, position, "only the registers fpcr, fpsr and fpscr can be named");
    const Type type = node->op == OP_READ_CONTROL ? node->type : type_of(fn, node->args[0]);
    if (type != control_layouts[reg].type)
        fail(p->l.errors, ERROR_INVALID, position, "%s is a register of %u bits", control_layouts[reg].name,
             lane_bits(control_layouts[reg].type));
    node->aux = (uint16_t)reg;
    note_control_access(fn, node);
}

bool is_register_intrinsic(const char *intrinsic) {
    return !strncmp(intrinsic, "read_register", strlen("read_register")) ||
           !strncmp(intrinsic, "read_volatile_register", strlen("read_volatile_register")) ||
           !strncmp(intrinsic, "write_register", strlen("write_register"));
}

LlvmValue parse_register_access(Parser *p, const char *intrinsic, LlvmType result) {
    Lexer *lex = &p->lex;
    Lowering *l = &p->l;
    lex_expect(lex, '(');
    lex_expect_word(lex, WORD_metadata);
    RegisterUse use = {.function = l->b.fn->symbol, .position = lex_position(lex)};
    ControlRegister reg = CONTROL_REGISTER_COUNT;
    lex_expect(lex, '!');
    const bool is_in_line = lex_take(lex, '{');
    if (is_in_line) {
        reg = parse_register_name(lex);
        lex_expect(lex, '}');
    } else {
        use.metadata = lex_number(lex);
    }
    LlvmValue value = {result, NO_REF};
    const bool writes = intrinsic[0] == 'w';
    if (writes) {
        llvm_expect_type(l, TYPE_VOID, result);
        lex_expect(lex, ',');
        value.type = parse_type(p);
        parse_param_attributes(p, &(ParamAttributes){0}, false);
        value = parse_value(p, value.type);
    }
    lex_expect(lex, ')');
    if (value.type != TYPE_I32 && value.type != TYPE_I64) llvm_fail_operand(l, intrinsic, "i32 or i64", value.type);
    use.node = llvm_emit(l, writes ? OP_WRITE_CONTROL : OP_READ_CONTROL, 0, result, value.ref, 0, 0);
    if (is_in_line)
        name_register(p, l->b.fn, use.node, reg, use.position);
    else
        ARRAY_PUSH(p->arena, p->register_uses, use);
    return (LlvmValue){result, use.node};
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
        name_register(p, symbol_at(p->l.module, use.function)->function, use.node,
                      entry == NOT_INTERNED ? CONTROL_REGISTER_COUNT : (ControlRegister)p->named_registers.items[entry],
                      use.position);
    }
}
