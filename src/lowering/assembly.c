// Lowers the inline assembly that riffle understands: none at all, which hides values and orders memory accesses,
// and x86's cpuid and xgetbv with the moves around them. Those are followed symbolically, register by register.
#include "lowering/lowering.h"

#include <stdlib.h>

enum { MAX_CONSTRAINTS = 32, LONGEST_STATEMENT = 80 };

// Where a value can be: one of x86's registers or, from HOME_OPERANDS on, the register of the operand so numbered.
typedef enum {
    HOME_AX,
    HOME_BX,
    HOME_CX,
    HOME_DX,
    HOME_SI,
    HOME_DI,
    HOME_OPERANDS,
    NO_HOME = HOME_OPERANDS + MAX_CONSTRAINTS
} Home;

typedef struct {
    Lowering *l;
    const InlineAssembly *source;
    uint32_t output_count, operand_count;       // the outputs come first, those to memory among them
    const Argument *arguments[MAX_CONSTRAINTS]; // null for an output that is a result
    const char *constraints[MAX_CONSTRAINTS];   // each runs up to a comma or the end
    Home homes[MAX_CONSTRAINTS];
    Ref values[NO_HOME];
} Machine;

static _Noreturn void refuse(const Machine *m) {
    const char *code = m->source->code + strspn(m->source->code, " \t\n");
    lowering_fail(m->l, ERROR_UNSUPPORTED,
                  "inline assembly ('%.*s') is not supported, unless it is empty or x86's cpuid or xgetbv",
                  (int)min_u32((uint32_t)strcspn(code, "\n"), 40), code);
}

// Reads a name such as rbx, ebx or bx.
static Home read_register(const char **text) {
    static const char names[HOME_OPERANDS][3] = {"ax", "bx", "cx", "dx", "si", "di"};
    const char *name = *text + (**text == 'r' || **text == 'e');
    for (Home home = HOME_AX; home < HOME_OPERANDS; home++) {
        if (strncmp(name, names[home], 2) != 0) continue;
        *text = name + 2;
        return home;
    }
    return NO_HOME;
}

static uint32_t tied_output(const Machine *m, uint32_t operand, const char *digits) {
    const unsigned long tied = strtoul(digits, NULL, 10);
    if (tied >= min_u32(operand, m->output_count))
        lowering_fail(m->l, ERROR_INVALID, "this inline assembly ties an input to no output");
    return (uint32_t)tied;
}

static Home home_of_constraint(const Machine *m, uint32_t operand) {
    const char *text = m->constraints[operand];
    const Home own = (Home)(HOME_OPERANDS + operand);
    if (*text >= '0' && *text <= '9') return m->homes[tied_output(m, operand, text)];
    if (*text != '{') return own;
    for (uint32_t i = 0; i < operand; i++)
        if (!strncmp(text, m->constraints[i], strcspn(text, "}") + 1)) return m->homes[i];
    text++;
    const Home named = read_register(&text);
    return named != NO_HOME && *text == '}' ? named : own;
}

// An output to memory takes its address as an argument. Clobbers are dropped, and of alternatives the first is taken.
static void read_constraints(Machine *m, const Prototype *prototype) {
    uint32_t argument_count = 0;
    for (const char *text = m->source->constraints; *text; text += strcspn(text, ","), text += *text == ',') {
        if (*text == '~') continue;
        if (m->operand_count == MAX_CONSTRAINTS)
            lowering_fail(m->l, ERROR_LIMIT, "this inline assembly is past the limit of %d operands", MAX_CONSTRAINTS);
        const bool is_result = text[0] == '=' && text[1] != '*';
        if (text[0] == '=' && m->output_count++ != m->operand_count) refuse(m);
        if (!is_result && argument_count++ < prototype->count)
            m->arguments[m->operand_count] = &prototype->arguments[argument_count - 1];
        m->constraints[m->operand_count] = is_result ? text + 1 + (text[1] == '&') : text;
        m->homes[m->operand_count] = home_of_constraint(m, m->operand_count);
        m->operand_count++;
    }
    if (argument_count != prototype->count ||
        m->operand_count - argument_count != llvm_part_count(m->l, prototype->result.value.type))
        lowering_fail(m->l, ERROR_INVALID, "the constraints of this inline assembly do not match its type");
}

static _Noreturn void refuse_tie(const Machine *m) {
    lowering_fail(m->l, ERROR_UNSUPPORTED, "inline assembly that ties these two operands is not supported");
}

// An input in memory can be tied only to an output at its own address, which leaves nothing to do.
static void pass_argument(Machine *m, uint32_t operand) {
    const LlvmValue value = m->arguments[operand]->value;
    const char *text = m->constraints[operand];
    if (is_composite(value.type)) refuse(m);
    if (text[0] == '*' && text[1] >= '0' && text[1] <= '9') {
        const Argument *output = m->arguments[tied_output(m, operand, text + 1)];
        const Function *fn = m->l->b.fn;
        if (!output || (output->value.ref != value.ref &&
                        (op_of(fn, value.ref) != OP_SYMBOL ||
                         memcmp(node_at(fn, value.ref), node_at(fn, output->value.ref), sizeof(Node)) != 0)))
            refuse_tie(m);
    }
    const Ref hidden = build_unary(&m->l->b, OP_OPAQUE, value.ref);
    if (operand >= m->output_count) m->values[m->homes[operand]] = hidden;
}

static Ref value_at(const Machine *m, Home home, Type type) {
    Builder *b = &m->l->b;
    if (!m->values[home]) return build_const(b, type, 0);
    const Type from = type_of(b->fn, m->values[home]);
    if (type_bits(from) == type_bits(type)) return build_cast(b, OP_BITCAST, type, m->values[home]);
    if (is_vector(from) || is_vector(type) || is_float(from) || is_float(type)) refuse(m);
    return build_resize(b, OP_ZEXT, type, m->values[home]);
}

// Copies the next statement without blanks, comments or `%`, and with the AT&T choice of `$(a$|b$)`.
static const char *read_statement(const Machine *m, const char *code, char *statement) {
    uint32_t length = 0;
    while (*code && *code != '\n' && *code != ';') {
        if (!strncmp(code, "/*", 2) || !strncmp(code, "$|", 2)) {
            const char *end = strstr(code + 2, *code == '/' ? "*/" : "$)");
            if (!end) refuse(m);
            code = end + 2;
        } else if (!strncmp(code, "$(", 2)) {
            code += 2;
        } else if (!length && (*code == '#' || !strncmp(code, "//", 2))) {
            code += strcspn(code, "\n");
        } else {
            if (length + 1 == LONGEST_STATEMENT) refuse(m);
            if (!strchr(" \t%", *code)) statement[length++] = *code;
            code++;
        }
    }
    statement[length] = '\0';
    return code + (*code != '\0');
}

// Reads a register, `$1` or `${1:q}`, which `ending` must follow.
static Home read_operand(const Machine *m, const char **text, char ending) {
    Home home = read_register(text);
    if (home == NO_HOME && **text == '$') {
        const bool has_braces = (*text)[1] == '{';
        char *end = NULL;
        const unsigned long operand = strtoul(*text + 1 + has_braces, &end, 10);
        if (end == *text + 1 + has_braces || operand >= m->operand_count || strchr("*=", *m->constraints[operand]))
            refuse(m);
        home = m->homes[operand];
        *text = end;
        if (has_braces && *end == ':' && (end[1] == 'q' || end[1] == 'k' || end[1] == 'r')) *text += 2;
        if (has_braces && *(*text)++ != '}') refuse(m);
    }
    if (home == NO_HOME || *(*text)++ != ending) refuse(m);
    return home;
}

static void run_query(Machine *m, Op op, const Home *results, uint32_t count) {
    Builder *b = &m->l->b;
    const Ref subleaf = value_at(m, HOME_CX, TYPE_I32);
    const Ref query = op == OP_CPUID ? build_node(b, op, 0, TYPE_VOID, value_at(m, HOME_AX, TYPE_I32), subleaf, 0)
                                     : build_node(b, op, 0, TYPE_VOID, subleaf, 0, 0);
    for (uint32_t i = 0; i < count; i++) m->values[results[i]] = build_node(b, OP_RESULT, 0, TYPE_I32, query, i, 0);
}

// Returns whether it is a query.
static bool run_statement(Machine *m, const char *text) {
    if (!strcmp(text, "cpuid") || !strcmp(text, ".byte0x0f,0xa2")) {
        run_query(m, OP_CPUID, (const Home[]){HOME_AX, HOME_BX, HOME_CX, HOME_DX}, 4);
        return true;
    }
    if (!strcmp(text, "xgetbv") || !strcmp(text, ".byte0x0f,0x01,0xd0")) {
        run_query(m, OP_XGETBV, (const Home[]){HOME_AX, HOME_DX}, 2);
        return true;
    }
    // These guard a move between two operands that may be one register.
    if (!strncmp(text, ".ifnc", 5) || !strcmp(text, ".endif")) return false;
    const bool exchanges = !strncmp(text, "xchg", 4), clears = !strncmp(text, "xor", 3);
    if (!exchanges && !clears && strncmp(text, "mov", 3) != 0) refuse(m);
    text += exchanges ? 4 : 3;
    text += *text == 'q' || *text == 'l';
    const Home first = read_operand(m, &text, ','), second = read_operand(m, &text, '\0');
    const Home to = m->source->is_intel ? first : second, from = m->source->is_intel ? second : first;
    const Ref replaced = m->values[to];
    if (clears && to != from) refuse(m);
    m->values[to] = clears ? NO_REF : m->values[from];
    if (exchanges) m->values[from] = replaced;
    return false;
}

// An output to memory has a value only if an input is tied to it.
static void store_output(const Machine *m, uint32_t operand) {
    const Argument *output = m->arguments[operand];
    const LlvmType type = output->attributes.pointee;
    const Ref value = m->values[m->homes[operand]];
    if (!value) return;
    if (type == TYPE_VOID ||
        type_layout(&m->l->types, type, m->l->position).size < type_bytes(type_of(m->l->b.fn, value)))
        refuse_tie(m);
    const Type stored = is_composite(type) ? type_of(m->l->b.fn, value) : held_type(type);
    llvm_store(m->l, (LlvmValue){stored, value_at(m, m->homes[operand], stored)}, output->value,
               (Access){.alignment = 1});
}

LlvmValue llvm_inline_assembly(Lowering *l, const InlineAssembly *source, const Prototype *prototype) {
    Machine m = {.l = l, .source = source};
    read_constraints(&m, prototype);
    for (uint32_t i = 0; i < m.operand_count; i++)
        if (m.arguments[i]) pass_argument(&m, i);
    build_node(&l->b, OP_BARRIER, 0, TYPE_VOID, 0, 0, 0);

    bool is_empty = true, has_query = false;
    for (const char *code = source->code; *code;) {
        char statement[LONGEST_STATEMENT];
        code = read_statement(&m, code, statement);
        if (!*statement) continue;
        if (l->isa != ISA_X86_64) refuse(&m);
        is_empty = false;
        has_query |= run_statement(&m, statement);
    }
    if (!is_empty && !has_query) refuse(&m);

    LlvmValue result = llvm_new_value(l, prototype->result.value.type);
    for (uint32_t i = 0, part = 0; i < m.output_count; i++) {
        if (m.arguments[i]) {
            store_output(&m, i);
            continue;
        }
        if (!m.values[m.homes[i]] && *m.constraints[i] == '{')
            lowering_fail(l, ERROR_UNSUPPORTED, "inline assembly that reads a named register is not supported");
        llvm_set_part(l, &result, part, value_at(&m, m.homes[i], held_type(llvm_part_type(l, result.type, part).type)));
        part++;
    }
    return result;
}
