// rulegen INPUT OUTPUT: turns a rules file into C, with one function for each operation of each set.
#include "rule.h"

#include <stdio.h>
#include <stdlib.h>

// One of the functions that a set gives.
typedef struct {
    const char *name_prefix, *result, *parameters, *arguments;
    const char *locals; // what it must declare of fn, target and n
    const char *no_match;
    bool only_tests;
} Flavour;

static const Flavour REWRITE = {"",
                                "Ref",
                                "Builder *b, const Node *n",
                                "b, n",
                                "const Function *const fn = b->fn; const Target *const target = b->target;",
                                "NO_REF",
                                false};
static const Flavour SELECT = {
    "select_",
    "Arg",
    "Selector *s, Ref ref",
    "s, ref",
    "const Function *const fn = s->fn; const Target *const target = s->target; const Node *const n = node_at(fn, ref);",
    "arg_none()",
    false};
static const Flavour TEST = {
    "selects_", "bool", "const Target *target, const Function *fn, const Node *n", "target, fn, n", "", "false", true};

static bool needs_selector(const char *text) { return mentions(text, "s") || mentions(text, "ref"); }

// Whether the rule will match at selection if it matches in the legalizer.
static bool is_sure(const Rule *rule) {
    for (uint32_t i = 0; i < rule->pattern->count; i++) {
        const Term *arg = rule->pattern->args[i];
        if (arg->kind == TERM_NODE && (!op_has(arg->op, FLOATS_FREE) || arg->is_single_use)) return false;
    }
    return !rule->pattern->binding && !needs_selector(rule->guard);
}

static bool applies(const Flavour *flavour, const Rule *rule, Op op) {
    return rule->pattern->op == op && (!flavour->only_tests || is_sure(rule));
}

// Long functions, and all that emit, are kept out of line, or each call of the set would save the registers that any of
// them needs.
static const char *attributes_for(const RuleSet *set, const Flavour *flavour, Op op) {
    enum { MOST_INLINE_RULES = 2 };
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->rules.count; i++) count += applies(flavour, &set->rules.items[i], op);
    return (flavour == &SELECT || count > MOST_INLINE_RULES) && !flavour->only_tests ? "__attribute__((noinline))" : "";
}

// Returns the type_class() bits of the nodes that its rules may match; 0 if the set has no rule for the operation.
static uint32_t write_operation(Text *out, const RuleFile *file, const RuleSet *set, const Flavour *flavour, Op op) {
    uint32_t types = 0;
    for (uint32_t i = 0; i < set->rules.count; i++) {
        // Any rule answers a test, and the last are the likeliest to.
        const Rule *rule = &set->rules.items[flavour->only_tests ? set->rules.count - 1 - i : i];
        if (!applies(flavour, rule, op)) continue;
        if (!types)
            text_format(out,
                        "%s static %s %s%s_rules_for_%s(%s) { %s\n"
                        "const Type t = n->type; const uint32_t bits = lane_bits(t), lanes = lane_count(t);\n"
                        "const uint32_t size = type_bytes(t), aux = n->aux;\n"
                        "(void)fn, (void)target, (void)bits, (void)lanes, (void)size, (void)aux;\n",
                        attributes_for(set, flavour, op), flavour->result, flavour->name_prefix, set->name, op_name(op),
                        flavour->parameters, flavour->locals);
        types |= type_filter_mask(out->arena, rule->pattern->type, rule->line);
        text_format(out, "#line %u \"%s\"\ndo { ", rule->line, file->path);
        write_match(out, set, rule);
        write_availability(out, set, rule);
        if (flavour->only_tests)
            text_add(out, "return true; ");
        else
            write_result(out, file->path, set, rule);
        text_add(out, "} while (0);\n#line 1 \"generated\"\n");
    }
    if (types) text_format(out, "return %s; }\n", flavour->no_match);
    return types;
}

// A table of operations and types turns most nodes away before the switch, whose jump is hard to predict.
static void write_set(Text *out, const RuleFile *file, const RuleSet *set, const Flavour *flavour) {
    Text cases = {.arena = out->arena}, table = {.arena = out->arena};
    text_add(&cases, "");
    const char *head =
        set->target ? format(out->arena, "%s %s_%s%s", flavour->result, set->target, flavour->name_prefix, set->name)
                    : format(out->arena, "__attribute__((unused)) static %s %s", flavour->result, set->name);
    for (uint32_t op = 0; op < OP_COUNT; op++) {
        const uint32_t types = write_operation(out, file, set, flavour, (Op)op);
        text_format(&table, "%u,", types);
        if (types)
            text_format(&cases, "case OP_%s: return %s%s_rules_for_%s(%s);\n", upper_case(out->arena, op_name((Op)op)),
                        flavour->name_prefix, set->name, op_name((Op)op), flavour->arguments);
    }
    const char *filter = "";
    if (flavour == &SELECT) // its callers, which choose among sets, look at the table themselves
        text_format(out, "const uint16_t %s_%s_types[OP_COUNT] = {%s};\n", set->target, set->name, table.chars.items);
    else
        filter = format(out->arena,
                        "static const uint16_t types[OP_COUNT] = {%s};\n"
                        "if (!(types[n->op] & type_class(n->type))) return %s;\n",
                        table.chars.items, flavour->no_match);
    text_format(out, "%s(%s) { %s (void)fn, (void)target;\n%sswitch (n->op) {\n%sdefault: return %s; } }\n", head,
                flavour->parameters, flavour->locals, filter, cases.chars.items, flavour->no_match);
}

static void generate(Text *out, RuleFile *file) {
    text_add(out, "#include \"ir/constant.h\"\n"
                  "#define TYPE(value) type_of(fn, value)\n"
                  "#define BITS(value) lane_bits(type_of(fn, value))\n"
                  "#define SIZE(value) type_bytes(type_of(fn, value))\n");
    for (uint32_t i = 0; i < file->sets.count; i++) {
        RuleSet *set = &file->sets.items[i];
        expand_variants(file->arena, set);
        write_set(out, file, set, set->target ? &SELECT : &REWRITE);
        if (set->target) write_set(out, file, set, &TEST);
    }
}

static char *read_text(Arena *arena, const char *path) {
    FILE *stream = fopen(path, "r");
    if (!stream) fail(arena->errors, ERROR_INVALID, 0, "cannot read it");
    Text text = {.arena = arena};
    text_add(&text, "");
    for (int c = fgetc(stream); c != EOF; c = fgetc(stream)) text_add_char(&text, (char)c);
    (void)fclose(stream);
    return text.chars.items;
}

static void translate(Arena *arena, const char *input, const char *output) {
    // Naming the rules without their folder makes the output the same wherever the project is built.
    const char *folder_end = strrchr(input, '/');
    RuleFile file = {.arena = arena, .path = folder_end ? folder_end + 1 : input};
    Text out = {.arena = arena};
    parse_rule_file(&file, read_text(arena, input));
    generate(&out, &file);
    FILE *stream = fopen(output, "w");
    if (!stream) fail(arena->errors, ERROR_INVALID, 0, "cannot create %s", output);
    const bool is_written = fputs(out.chars.items, stream) != EOF;
    if (fclose(stream) || !is_written) fail(arena->errors, ERROR_INVALID, 0, "cannot write %s", output);
}

static bool try_to_translate(Arena *arena, const char *input, const char *output) {
    if (setjmp(arena->errors->escape)) return false;
    translate(arena, input, output);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("usage: rulegen INPUT OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    Errors errors = {.kind = ERROR_NONE};
    Arena arena = {.errors = &errors};
    const bool succeeded = try_to_translate(&arena, argv[1], argv[2]);
    if (!succeeded) (void)fprintf(stderr, "%s:%u: error: %s\n", argv[1], errors.position, errors.message);
    arena_free(&arena);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
