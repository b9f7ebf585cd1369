// Turns a rule's result into C that builds nodes or emits instructions.
#include "rule.h"

typedef struct {
    Text *out;
    Arena *arena;
    const RuleSet *set;
    const Rule *rule;
    Text names; // those that the result itself binds
    uint32_t temporary_count;
} Writer;

typedef enum { NAME_UNKNOWN, NAME_VALUE, NAME_NUMBER } NameKind;

static NameKind kind_in_pattern(const Term *term, const char *name, bool is_plain) {
    if (term->binding && !strcmp(term->binding, name)) return NAME_VALUE;
    if (term->aux && !strcmp(term->aux, name)) return NAME_NUMBER;
    if (term->kind == TERM_NAME && !strcmp(term->text, name)) return is_plain ? NAME_NUMBER : NAME_VALUE;
    if (term->kind == TERM_CONSTANT && (!strcmp(term->text, name) || (name[0] == 'u' && !strcmp(term->text, name + 1))))
        return NAME_NUMBER;
    for (uint32_t i = 0; i < term->count; i++) {
        const NameKind kind = kind_in_pattern(term->args[i], name, i >= op_operand_count(term->op));
        if (kind != NAME_UNKNOWN) return kind;
    }
    return NAME_UNKNOWN;
}

// Any name that is not a value is taken for a C expression, such as `bits` or an enumerator.
static bool is_number(const Writer *w, const Term *term) {
    if (term->kind != TERM_NAME) return term->kind != TERM_NODE;
    return kind_in_pattern(w->rule->pattern, term->text, false) != NAME_VALUE && strcmp(term->text, "ref") != 0 &&
           !mentions(w->names.chars.items, term->text);
}

// C for a `:T`. `from` is the type that relative ones start from.
static const char *explicit_type(const Writer *w, const char *type, const char *from) {
    if (type[0] == '{' || !strcmp(type, "t")) return c_expression(w->arena, type);
    if (!strcmp(type, "wide")) return format(w->arena, "widened(%s)", from);
    if (!strcmp(type, "narrow")) return format(w->arena, "narrowed(%s)", from);
    const bool is_view = type[0] == 'v';
    if (!mentions("i1 i8 i16 i32 i64 f32 f64", type + is_view)) return format(w->arena, "type_of(fn, %s)", type);
    const char *lane = format(w->arena, "TYPE_%s", upper_case(w->arena, type + is_view));
    if (is_view) return format(w->arena, "vector_of_bytes(%s, type_bytes(%s))", lane, from);
    return w->set->target ? lane : format(w->arena, "with_lane(%s, %s)", from, lane);
}

static const char *declare(Writer *w, const char *name, const char *value) {
    if (name)
        text_format(&w->names, "%s ", name);
    else
        name = format(w->arena, "made%u_", ++w->temporary_count);
    text_format(w->out, "const %s %s = %s; ", w->set->target ? "Arg" : "Ref", name, value);
    return name;
}

static const char *write_term(Writer *w, const Term *term);

static const char *constant(Writer *w, const Term *term, const char *type) {
    if (term->type) type = explicit_type(w, term->type, type);
    return declare(w, term->binding,
                   format(w->arena, "build_const(b, %s, (uint64_t)%s)", type, c_expression(w->arena, term->text)));
}

static const char *helper_call(Writer *w, const Term *term) {
    Text call = {.arena = w->arena};
    text_format(&call, "%s(%s", term->text, w->set->target ? "s" : "b");
    for (uint32_t i = 0; i < term->count; i++) {
        const Term *arg = term->args[i];
        text_format(&call, ", %s", arg->kind == TERM_NODE ? write_term(w, arg) : c_expression(w->arena, arg->text));
    }
    text_add(&call, ")");
    return call.chars.items;
}

static const char *instruction_type(const Writer *w, const Term *term) {
    return term->type ? explicit_type(w, term->type, "t") : "t";
}

static const char *instruction(Writer *w, const Term *term) {
    Text args = {.arena = w->arena};
    text_add(&args, term->count ? "(const Arg[]){" : "NULL");
    for (uint32_t i = 0; i < term->count; i++)
        text_format(&args, "%s%s", write_term(w, term->args[i]), i + 1 < term->count ? ", " : "}");
    return format(w->arena, "%s_emit(s, %s%s, %s, %s, %u)", w->set->target, w->set->prefix, term->text,
                  instruction_type(w, term), args.chars.items, term->count);
}

static const char *inferred_type(const Writer *w, Op op, const char *operand_type) {
    if (op_typing(op) == TYPING_SAME || op == OP_SELECT || op == OP_BLEND || op == OP_INSERT) return operand_type;
    if (op_typing(op) == TYPING_COMPARE) return format(w->arena, "with_lane(%s, TYPE_I1)", operand_type);
    return op_typing(op) == TYPING_MASK ? format(w->arena, "as_integer(%s)", operand_type) : "t";
}

// The type of a number that stands as operand `index`.
static const char *number_type(const Writer *w, Op op, uint32_t index, const char *sibling_type) {
    if ((op == OP_EXTRACT && index == 1) || (op == OP_INSERT && index == 2)) return "TYPE_I32";
    return op == OP_INSERT && index == 1 ? format(w->arena, "lane_type(%s)", sibling_type) : sibling_type;
}

static const char *operation(Writer *w, const Term *term) {
    const Op op = term->op;
    if (op == OP_CONST && term->count == 1)
        return format(w->arena, "build_const(b, %s, (uint64_t)%s)", instruction_type(w, term),
                      c_expression(w->arena, term->args[0]->text));
    const uint32_t operands = op_operand_count(op);
    if (term->count < operands)
        fail(w->arena->errors, ERROR_INVALID, w->rule->line, "'%s' takes %u operands", term->text, operands);
    const char *args[MAX_TERM_ARGS] = {"0", "0", "0"};
    const char *operand_type = NULL;
    for (uint32_t i = 0; i < operands; i++) {
        args[i] = is_number(w, term->args[i]) ? NULL : write_term(w, term->args[i]);
        const bool is_condition = i == 0 && (op == OP_SELECT || op == OP_BLEND);
        if (args[i] && !operand_type && !is_condition) operand_type = format(w->arena, "type_of(fn, %s)", args[i]);
    }
    const char *from = operand_type ? operand_type : "t";
    const char *type = term->type ? explicit_type(w, term->type, from) : inferred_type(w, op, from);
    for (uint32_t i = 0; i < term->count; i++) {
        if (i >= operands)
            args[i] = format(w->arena, "(uint32_t)%s", c_expression(w->arena, term->args[i]->text));
        else if (!args[i])
            args[i] = constant(w, term->args[i], number_type(w, op, i, operand_type ? operand_type : type));
    }
    const char *name = upper_case(w->arena, term->text);
    if (!term->aux && ((op_typing(op) == TYPING_CAST && operands == 1) || op == OP_BITCAST || op == OP_VIEW))
        return format(w->arena, "build_cast(b, OP_%s, %s, %s)", name, type, args[0]);
    const char *aux = fixed_aux(w->arena, term);
    if (!aux) aux = term->aux ? term->aux : "0";
    return format(w->arena, "build_node(b, OP_%s, (uint32_t)%s, %s, %s, %s, %s)", name, aux, type, args[0], args[1],
                  args[2]);
}

// Returns C for the term's Ref or Arg.
static const char *write_term(Writer *w, const Term *term) {
    const bool selects = w->set->target != NULL;
    if (is_number(w, term))
        return selects ? format(w->arena, "arg_imm((int64_t)%s)", c_expression(w->arena, term->text))
                       : constant(w, term, "t");
    if (term->kind == TERM_NAME)
        return selects && !mentions(w->names.chars.items, term->text) ? format(w->arena, "arg_value(%s)", term->text)
                                                                      : term->text;
    if (is_helper(term)) return declare(w, term->binding, helper_call(w, term));
    if (is_instruction(term) != selects)
        fail(w->arena->errors, ERROR_INVALID, w->rule->line, "'%s' cannot be a result in this kind of set", term->text);
    return declare(w, term->binding, selects ? instruction(w, term) : operation(w, term));
}

static void write_term_availability(const Writer *w, const Term *term) {
    if (is_instruction(term))
        text_format(w->out, "if (!%s_has_instruction(target, %s%s, %s)) break; ", w->set->target, w->set->prefix,
                    term->text, instruction_type(w, term));
    for (uint32_t i = 0; i < term->count; i++) write_term_availability(w, term->args[i]);
}

void write_availability(Text *out, const RuleSet *set, const Rule *rule) {
    const Writer w = {.out = out, .arena = out->arena, .set = set, .rule = rule};
    if (set->target) write_term_availability(&w, rule->result);
}

void write_result(Text *out, const char *path, const RuleSet *set, const Rule *rule) {
    Writer w = {.out = out, .arena = out->arena, .set = set, .rule = rule, .names.arena = out->arena};
    const char *result = write_term(&w, rule->result);
    if (is_helper(rule->result))
        text_format(out, set->target ? "if (%s.kind == ARG_NONE) break; " : "if (%s == NO_REF) break; ", result);
    if (!set->target) text_format(out, "b->last_rule = %u; ", rule_number(rule));
    // In a file name of its own, so that gcov counts how often the rule was applied rather than tried.
    text_format(out, "\n#line %u \"%s.applied\"\nreturn %s; ", rule->line, path, result);
}
