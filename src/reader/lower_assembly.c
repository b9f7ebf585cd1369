// Lowers inline assembly that is empty, and so only hides values or orders memory accesses.
#include "reader/lower.h"

#include <stdlib.h>

enum { MAX_CONSTRAINTS = 32 };

typedef struct {
    const char *outputs[MAX_CONSTRAINTS], *inputs[MAX_CONSTRAINTS]; // each runs up to a comma or the end
    uint32_t output_count, input_count;
} Constraints;

// An indirect output takes an argument, so it counts as an input. Clobbers are dropped.
static Constraints split_constraints(const Lowering *l, const char *text, const Prototype *prototype) {
    Constraints split = {0};
    for (; *text; text += *text == ',') {
        if (split.output_count + split.input_count == MAX_CONSTRAINTS)
            lowering_fail(l, ERROR_LIMIT, "inline assembly is past the limit of %d operands", MAX_CONSTRAINTS);
        if (text[0] == '=' && text[1] != '*')
            split.outputs[split.output_count++] = text + 1 + (text[1] == '&');
        else if (text[0] != '~')
            split.inputs[split.input_count++] = text;
        text += strcspn(text, ",");
    }
    if (split.input_count != prototype->count || split.output_count != llvm_part_count(l, prototype->result.value.type))
        lowering_fail(l, ERROR_INVALID, "the constraints of this inline assembly do not match its type");
    for (uint32_t i = 0; i < prototype->count; i++)
        if (is_composite(prototype->arguments[i].value.type))
            lowering_fail(l, ERROR_UNSUPPORTED, "an aggregate operand of inline assembly is not supported");
    return split;
}

static bool is_tied_to(const char *input, uint32_t output) {
    return *input >= '0' && *input <= '9' && strtoul(input, NULL, 10) == output;
}

// Whether two constraints name one register, such as {ax}.
static bool name_one_register(const char *x, const char *y) { return *x == '{' && !strncmp(x, y, strcspn(x, "}") + 1); }

static Ref convert_operand(Lowering *l, Ref value, Type type) {
    const Type from = type_of(l->b.fn, value);
    if (type_bits(from) == type_bits(type)) return build_cast(&l->b, OP_BITCAST, type, value);
    if (is_vector(from) || is_vector(type) || is_float(from) || is_float(type))
        lowering_fail(l, ERROR_UNSUPPORTED, "operands of inline assembly that share a register must have one size");
    return build_resize(&l->b, OP_ZEXT, type, value);
}

static LlvmValue lower_empty(Lowering *l, const Constraints *constraints, const Prototype *prototype) {
    Builder *b = &l->b;
    Ref hidden[MAX_CONSTRAINTS];
    for (uint32_t i = 0; i < prototype->count; i++)
        hidden[i] = build_unary(b, OP_OPAQUE, prototype->arguments[i].value.ref);
    build_node(b, OP_BARRIER, 0, TYPE_VOID, 0, 0, 0);
    LlvmValue result = llvm_new_value(l, prototype->result.value.type);
    for (uint32_t output = 0; output < constraints->output_count; output++) {
        const Type type = held_type(llvm_part_type(l, result.type, output).type);
        Ref value = NO_REF;
        for (uint32_t i = 0; i < prototype->count; i++)
            if (is_tied_to(constraints->inputs[i], output) ||
                name_one_register(constraints->outputs[output], constraints->inputs[i]))
                value = convert_operand(l, hidden[i], type);
        if (!value && *constraints->outputs[output] == '{')
            lowering_fail(l, ERROR_UNSUPPORTED, "inline assembly that reads a named register is not supported");
        llvm_set_part(l, &result, output, value ? value : build_const(b, type, 0));
    }
    return result;
}

LlvmValue llvm_inline_assembly(Lowering *l, const char *code, const char *constraints, const Prototype *prototype) {
    const Constraints split = split_constraints(l, constraints, prototype);
    code += strspn(code, " \t\n");
    if (!*code) return lower_empty(l, &split, prototype);
    lowering_fail(l, ERROR_UNSUPPORTED, "inline assembly ('%.*s') is not supported, unless it is empty",
                  (int)min_u32((uint32_t)strcspn(code, "\n"), 40), code);
}
