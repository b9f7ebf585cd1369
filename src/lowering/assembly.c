// Lowers inline assembly. Its constraints are taken apart here, but what their letters mean is left to the legalizer.
// A statement without code only hides values and orders memory accesses, which the IR can say on any target.
//
// The labels of an `asm goto` lie in code that is added to the statement, and that says in an extra output which one
// was reached. A switch on that follows. So the statement has one way out, on which all its outputs can be moved.
#include "ir/inline_assembly.h"
#include "lowering/module.h"

#include <stdlib.h>

typedef struct {
    Lowering *l;
    AsmStatement statement;
    AsmConstraint *operands;
    const Argument **arguments; // by operand; null for one that has none
    Text clobbers;
    bool clobbers_registers;
} Reading;

static _Noreturn void fail_constraints(const Lowering *l) {
    lowering_fail(l, ERROR_INVALID, "the constraints of this inline assembly do not match its type");
}

static void add_clobber(Reading *r, Span code) {
    if (code.length < 3 || code.chars[0] != '{') return;
    const Span name = {code.chars + 1, code.length - 2};
    if (asm_listed_name(name, "memory cc dirflag fpsr flags") >= 0) return;
    if (r->clobbers_registers) text_add_char(&r->clobbers, ' ');
    text_append(&r->clobbers, name.chars, name.length);
    r->clobbers_registers = true;
}

static AsmConstraint read_constraint(const Reading *r, const char *text, const char *end) {
    const uint32_t index = r->statement.operand_count;
    AsmConstraint operand = {.tied = NOT_TIED, .is_output = *text == '=', .is_label = *text == '!'};
    for (text += operand.is_output || operand.is_label; text < end && strchr("*&%", *text); text++) {
        operand.is_indirect |= *text == '*';
        operand.is_early |= *text == '&';
    }
    operand.codes = arena_copy(r->l->module->arena, text, (size_t)(end - text));
    if (operand.is_output ? index && !r->operands[index - 1].is_output : operand.is_early) fail_constraints(r->l);
    if (*text < '0' || *text > '9') return operand;
    const unsigned long tied = strtoul(text, NULL, 10);
    if (operand.is_output || operand.is_label || tied >= index || !r->operands[tied].is_output)
        lowering_fail(r->l, ERROR_INVALID, "this inline assembly ties an input to no output");
    for (uint32_t i = 0; i < index; i++)
        if (r->operands[i].tied == tied)
            lowering_fail(r->l, ERROR_INVALID, "this inline assembly ties two inputs to one output");
    operand.tied = (uint8_t)tied;
    return operand;
}

// A small struct or array goes in a register as an integer.
static Type pointee_type(Lowering *l, LlvmType type) {
    if (!is_composite(type)) return held_type(type);
    const uint64_t size = type_layout(&l->types, type, l->position).size;
    return size <= 16 && is_power_of_two(size) ? integer_type((uint32_t)size * 8) : TYPE_VOID;
}

static void take_argument(Reading *r, AsmConstraint *operand, const Argument *argument) {
    const LlvmType type = argument->value.type;
    if (is_composite(type))
        lowering_fail(r->l, ERROR_UNSUPPORTED, "inline assembly cannot take a struct or an array as a value");
    if (operand->is_indirect && type != r->l->pointer) fail_constraints(r->l);
    operand->type = operand->is_indirect ? pointee_type(r->l, argument->attributes.pointee) : held_type(type);
    r->arguments[operand - r->operands] = argument;
}

static void add_way_out(Reading *r) {
    AsmStatement *statement = &r->statement;
    statement->has_way_out = true;
    statement->way_out = (uint8_t)statement->operand_count;
    r->operands[statement->operand_count++] =
        (AsmConstraint){.codes = "r", .type = TYPE_I32, .tied = NOT_TIED, .is_output = true, .is_early = true};
}

static void read_constraints(Reading *r, const char *text, const Prototype *prototype, bool may_jump) {
    Lowering *l = r->l;
    const LlvmType result = prototype->result.value.type;
    uint32_t most = 1U + may_jump, arguments = 0, results = 0;
    for (const char *c = text; *c && most < MAX_ASM_OPERANDS; c++) most += *c == ',';
    r->statement.operands = r->operands = ARENA_NEW(l->module->arena, AsmConstraint, most);
    r->arguments = ARENA_ZEROED(l->scratch, const Argument *, most);
    for (const char *end; *text; text = end + (*end == ',')) {
        end = text + strcspn(text, ",");
        if (*text == '~') {
            add_clobber(r, (Span){text + 1, (uint32_t)(end - text - 1)});
            continue;
        }
        if (may_jump && *text != '=' && !r->statement.has_way_out && r->statement.operand_count < MAX_ASM_OPERANDS)
            add_way_out(r);
        if (r->statement.operand_count == MAX_ASM_OPERANDS)
            lowering_fail(l, ERROR_LIMIT, "this inline assembly is past the limit of %d operands", MAX_ASM_OPERANDS);
        AsmConstraint *operand = &r->operands[r->statement.operand_count];
        *operand = read_constraint(r, text, end);
        r->statement.operand_count++;
        if (operand->is_output && r->statement.has_way_out) fail_constraints(l);
        if (operand->tied != NOT_TIED && r->statement.has_way_out && operand->tied == r->statement.way_out)
            fail_constraints(l);
        if (operand->is_label) {
            const uint32_t index = r->statement.operand_count - 1;
            if (!may_jump || operand->is_indirect || (l->state.last_label && l->state.last_label != index - 1))
                fail_constraints(l);
            if (!l->state.first_label) l->state.first_label = index;
            l->state.last_label = index;
        } else if (asm_has_argument(operand)) {
            if (arguments == prototype->count) fail_constraints(l);
            take_argument(r, operand, &prototype->arguments[arguments++]);
        } else {
            if (results == llvm_part_count(l, result)) fail_constraints(l);
            operand->type = held_type(llvm_part_type(l, result, results++).type);
        }
    }
    if (arguments != prototype->count || results != llvm_part_count(l, result)) fail_constraints(l);
}

// Skips blanks, empty statements, comments and the marks of dialects.
static const char *next_statement(const char *code) {
    for (;;) {
        code += strspn(code, " \t\r\n;");
        const char *comment_end = strncmp(code, "/*", 2) == 0 ? strstr(code + 2, "*/") : NULL;
        if (comment_end)
            code = comment_end + 2;
        else if (*code == '#' || !strncmp(code, "//", 2))
            code += strcspn(code, "\n");
        else if (*code == '$' && code[1] && strchr("(|)", code[1]))
            code += 2;
        else
            return code;
    }
}

// Whether it only asks about the CPU, in words that mean the same to 32-bit x86 as to x86-64.
static bool is_cpu_query(const char *code) {
    static const char words[][8] = {"cpuid", "xgetbv", ".byte", "mov", "xchg", "xor", ".if", ".endif"};
    if (!strstr(code, "cpuid") && !strstr(code, "xgetbv") && !strstr(code, ".byte")) return false;
    for (; *(code = next_statement(code)); code += strcspn(code, "\n;")) {
        uint32_t i = 0;
        while (i < COUNT_OF(words) && strncmp(code, words[i], strlen(words[i])) != 0) i++;
        if (i == COUNT_OF(words)) return false;
    }
    return true;
}

static void admit_foreign_code(Reading *r) {
    const char *code = next_statement(r->statement.code);
    if (r->l->isa != ISA_X86_64 || !llvm_was_made_for_i386(r->l) || !is_cpu_query(code))
        lowering_fail(r->l, ERROR_UNSUPPORTED, "inline assembly ('%.*s') for another architecture is not supported",
                      (int)min_u32((uint32_t)strcspn(code, "\n"), 40), code);
    add_clobber(r, (Span){"{rbx}", 5}); // of which it keeps only half
}

// The code numbers its operands as if the way out were not there.
static void add_labels(Reading *r) {
    const Lowering *l = r->l;
    const uint32_t output = r->statement.operand_count - 1, last = l->state.last_label;
    Text code = {l->scratch, {0}};
    text_add(&code, r->statement.code);
    for (uint32_t way = 0;; way = way ? way + 1 : l->state.first_label) {
        if (way) text_format(&code, "\n${%u:l}:", way - 1);
        if (l->isa == ISA_X86_64)
            text_format(&code, "\n\t$(movl $$%u, ${%u:k}$|mov ${%u:k}, %u$)", way, output, output, way);
        else if (l->isa == ISA_POWER)
            text_format(&code, "\n\tli $%u, %u", output, way);
        else
            text_format(&code, "\n\tmov ${%u%s}, #%u", output, l->isa == ISA_AARCH64 ? ":w" : "", way);
        if (way == last) break;
        text_format(&code, "\n\t%s .Lgone${:uid}", l->isa == ISA_X86_64 ? "jmp" : "b");
    }
    text_add(&code, "\n.Lgone${:uid}:");
    r->statement.code = code.chars.items;
}

static LlvmValue lower_statement(Reading *r, LlvmType result_type) {
    Lowering *l = r->l;
    Module *module = l->module;
    Ref *values = ARENA_NEW(l->scratch, Ref, r->statement.operand_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->statement.operand_count; i++)
        if (r->arguments[i]) values[count++] = r->arguments[i]->value.ref;
    r->statement.clobbers = arena_copy(module->arena, r->clobbers.chars.items, r->clobbers.chars.count);
    r->statement.code = arena_copy(module->arena, r->statement.code, strlen(r->statement.code));
    const AsmStatement *kept = arena_copy(module->arena, &r->statement, sizeof r->statement);
    ARRAY_PUSH(module->arena, module->statements, kept);
    l->b.fn->flags |= FUNCTION_HAS_ASSEMBLY | FUNCTION_HAS_NO_RED_ZONE;
    const Ref node = llvm_emit(l, OP_ASSEMBLY, 0, TYPE_VOID, module->statements.count - 1,
                               function_add_list(l->b.fn, values, count), 0);
    LlvmValue result = llvm_new_value(l, result_type);
    for (uint32_t i = 0; i < llvm_part_count(l, result_type); i++) {
        const Type type = held_type(llvm_part_type(l, result_type, i).type);
        llvm_set_part(l, &result, i, llvm_emit(l, OP_RESULT, 0, type, node, i, 0));
    }
    if (r->statement.has_way_out)
        l->state.way_out = llvm_emit(l, OP_RESULT, 0, TYPE_I32, node, llvm_part_count(l, result_type), 0);
    return result;
}

static _Noreturn void refuse_tie(const Lowering *l) {
    lowering_fail(l, ERROR_UNSUPPORTED, "inline assembly that ties these two operands is not supported");
}

// The input that is in the output's place, or NOT_TIED.
static uint32_t source_of(const Reading *r, uint32_t output) {
    const char *codes = r->operands[output].codes;
    for (uint32_t i = output + 1; i < r->statement.operand_count; i++) {
        const AsmConstraint *input = &r->operands[i];
        if (input->tied == output || (!input->is_output && *codes == '{' && !strcmp(input->codes, codes))) return i;
    }
    return NOT_TIED;
}

static bool reads_named_register(const Reading *r) {
    for (uint32_t i = 0; i < r->statement.operand_count && r->operands[i].is_output; i++)
        if (*r->operands[i].codes == '{' && source_of(r, i) == NOT_TIED) return true;
    return false;
}

static Ref converted(Lowering *l, Ref value, Type type) {
    const Type from = type_of(l->b.fn, value);
    if (type_bits(from) == type_bits(type)) return build_cast(&l->b, OP_BITCAST, type, value);
    if (is_vector(from) || is_vector(type) || is_float(from) || is_float(type)) refuse_tie(l);
    return build_resize(&l->b, OP_ZEXT, type, value);
}

// An input in memory can be tied only to an output at its own address, which leaves nothing to do.
static void check_same_address(const Lowering *l, const Argument *output, Ref input) {
    const Function *fn = l->b.fn;
    if (output && output->value.ref == input) return;
    if (!output || op_of(fn, input) != OP_SYMBOL ||
        memcmp(node_at(fn, input), node_at(fn, output->value.ref), sizeof(Node)) != 0)
        refuse_tie(l);
}

static void store_output(Lowering *l, const Argument *output, Ref value) {
    const LlvmType type = output->attributes.pointee;
    if (type == TYPE_VOID || type_layout(&l->types, type, l->position).size < type_bytes(type_of(l->b.fn, value)))
        refuse_tie(l);
    const Type stored = is_composite(type) ? type_of(l->b.fn, value) : held_type(type);
    llvm_store(l, (LlvmValue){stored, converted(l, value, stored)}, output->value, (Access){.alignment = 1});
}

static LlvmValue lower_empty_statement(Reading *r, LlvmType result_type) {
    Lowering *l = r->l;
    const uint32_t count = r->statement.operand_count;
    Ref *hidden = ARENA_NEW(l->scratch, Ref, count);
    for (uint32_t i = 0; i < count; i++)
        if (r->arguments[i]) hidden[i] = build_unary(&l->b, OP_OPAQUE, r->arguments[i]->value.ref);
    build_node(&l->b, OP_BARRIER, 0, TYPE_VOID, 0, 0, 0);
    LlvmValue result = llvm_new_value(l, result_type);
    for (uint32_t i = 0, part = 0; i < count && r->operands[i].is_output; i++) {
        const uint32_t source = source_of(r, i);
        const Type type = r->operands[i].type;
        if (source != NOT_TIED && r->operands[source].is_indirect)
            check_same_address(l, r->arguments[i], r->arguments[source]->value.ref);
        else if (!r->arguments[i])
            llvm_set_part(l, &result, part++,
                          source == NOT_TIED ? build_const(&l->b, type, 0) : converted(l, hidden[source], type));
        else if (source != NOT_TIED)
            store_output(l, r->arguments[i], hidden[source]);
    }
    return result;
}

LlvmValue llvm_inline_assembly(Lowering *l, const InlineAssembly *source, const Prototype *prototype) {
    const LlvmType result_type = prototype->result.value.type;
    Reading r = {.l = l,
                 .statement = {.code = source->code,
                               .position = l->position,
                               .is_intel = source->is_intel,
                               .aligns_stack = source->aligns_stack},
                 .clobbers.arena = l->scratch};
    text_add(&r.clobbers, "");
    read_constraints(&r, source->constraints, prototype, source->may_jump);
    if (*next_statement(source->code) || reads_named_register(&r) || r.statement.has_way_out) {
        if (l->is_foreign) admit_foreign_code(&r);
        if (r.statement.has_way_out) add_labels(&r);
        return lower_statement(&r, result_type);
    }
    const LlvmValue result = lower_empty_statement(&r, result_type);
    if (r.clobbers_registers && !l->is_foreign) {
        r.statement.code = "";
        r.statement.operand_count = 0;
        lower_statement(&r, TYPE_VOID);
    }
    return result;
}

void llvm_call_branch(Lowering *l, BlockId normal, const BlockId *labels, uint32_t count) {
    LoweringState *state = &l->state;
    const uint32_t first = state->first_label, named = first ? state->last_label + 1 - first : 0;
    if (count && !named)
        lowering_fail(l, ERROR_UNSUPPORTED, "a 'callbr' needs assembly with '!i' constraints, as from LLVM 15 on");
    if (count != named)
        lowering_fail(l, ERROR_INVALID, "this 'callbr' has %u labels, but its assembly %u", count, named);
    state->first_label = state->last_label = 0;
    SwitchCase *cases = ARENA_NEW(l->scratch, SwitchCase, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = (SwitchCase){build_const(&l->b, TYPE_I32, first + i), labels[i], l->position};
    if (count)
        llvm_switch(l, (LlvmValue){TYPE_I32, state->way_out}, normal, cases, count);
    else
        llvm_jump(l, normal);
}

void llvm_add_module_assembly(Lowering *l, Span code) {
    if (memchr(code.chars, '\0', code.length)) lowering_fail(l, ERROR_INVALID, "assembly cannot hold a zero byte");
    const char *text = arena_copy(l->module->arena, code.chars, code.length);
    if (!*next_statement(text) && !l->module->assembly.count) return;
    // libstdc++'s <iostream> has this line. It only makes older libraries fail to link.
    static const char iostream[] = ".globl _ZSt21ios_base_library_initv";
    if (l->is_foreign && !strncmp(text, iostream, sizeof iostream - 1) && !*next_statement(text + sizeof iostream - 1))
        return;
    if (l->is_foreign) lowering_fail(l, ERROR_UNSUPPORTED, "'module asm' for another architecture is not supported");
    ARRAY_PUSH(l->module->arena, l->module->assembly, (AssemblyLine){text, l->position});
}
