// tool_rules FILE ATTEMPTS [exhaustive]: checks the rewrite rules of a file against the interpreter.
// Prints a line for each rule that is wrong, with the nodes that show it, and for each that no instance reached.
#include "checker.h"

#include "ir/print.h"
#include "ir/verify.h"
#include "legalize/legalizer.h"
#include "simplify/fold.h"
#include "simplify/idioms.h"
#include "target/registry.h"

#include <stdio.h>
#include <stdlib.h>

enum { ENOUGH_INSTANCES = 12, MAX_TARGETS = 16, MAX_FILE_BYTES = 1 << 20 };

typedef struct {
    Errors errors;
    Arena lasting, scratch;
    Random random;
    const char *path;
    Target targets[MAX_TARGETS];
    uint32_t target_count;
    bool exhaustive;
} Checker;

typedef enum { MISSED, AGREED, DISAGREED } Outcome;

static void add_targets(Checker *c) {
    static const struct {
        const char *folders, *triple, *cpu;
    } machines[] = {{"x86", "x86_64-linux-gnu", "x86-64"},
                    {"x86", "x86_64-linux-gnu", "core2"},
                    {"x86", "x86_64-linux-gnu", "x86-64-v2"},
                    {"x86", "x86_64-linux-gnu", "sandybridge"},
                    {"x86", "x86_64-linux-gnu", "x86-64-v3"},
                    {"aarch64 neon", "aarch64-linux-gnu", "generic"},
                    {"aarch64 neon", "aarch64-linux-gnu", "neoverse-n1"},
                    {"armv7 neon", "armv7-linux-gnueabihf", "cortex-a9"},
                    {"armv7 neon", "armv7-linux-gnueabihf", "cortex-a15"},
                    {"power", "powerpc64le-linux-gnu", "pwr8"},
                    {"power", "powerpc64le-linux-gnu", "pwr9"}};
    const char *owner = strstr(c->path, "src/target/");
    if (owner)
        owner = arena_copy(&c->lasting, owner + strlen("src/target/"), strcspn(owner + strlen("src/target/"), "/"));
    for (uint32_t i = 0; i < COUNT_OF(machines); i++) {
        if (owner && !mentions(machines[i].folders, owner)) continue;
        const Platform platform = find_platform(machines[i].triple, NULL, &c->errors, NO_POSITION);
        c->targets[c->target_count++] =
            choose_target(platform, cpu_features(platform, machines[i].cpu, &c->errors), NULL, &c->errors).target;
    }
}

static Ref expand_any(Builder *b, const Node *node) {
    static RewriteRules *const sets[] = {expand_integer, expand_float, expand_vector,
                                         expand_neon,    expand_x86,   expand_power};
    Ref result = NO_REF;
    for (uint32_t i = 0; i < COUNT_OF(sets) && result == NO_REF; i++) result = sets[i](b, node);
    return result;
}

// What the compiler calls to reach the set; null if this target does not.
static RewriteRules *entry_point(const Checker *c, const RuleSet *set, const Target *target) {
    if (strstr(c->path, "src/simplify/")) return strstr(set->name, "idioms") ? find_idiom : fold_node;
    if (strstr(c->path, "src/legalize/")) return expand_any;
    return strstr(set->name, "split") ? target->arch->split : target->arch->lower;
}

static Ref fold_and_emit(Builder *b, const Node *node) {
    const Ref folded = fold_node(b, node);
    return folded != NO_REF ? folded : builder_emit(b, node);
}

// Whether the compiler could bring this node to these rules.
static bool is_possible(const Builder *b, RewriteRules *rules, const Node *node) {
    if (rules == fold_node || rules == find_idiom) return true;
    bool is_legal =
        type_is_legal(b->target, node->type) && (node->type != TYPE_I1 || op_typing((Op)node->op) != TYPING_SAME);
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Type type = type_of(b->fn, node->args[i]);
        is_legal &= type_is_legal(b->target, type) && (type != TYPE_I1 || node->op == OP_SELECT || node->op == OP_ZEXT);
    }
    if (node->op == OP_BUILD) is_legal &= type_is_legal(b->target, lane_type(node->type));
    return is_legal != (rules == b->target->arch->split);
}

// The verifier wants a whole function, so it gets a copy with a signature and a return.
static void verify_instance(const Function *fn, Arena *arena) {
    Function *copy = function_create(fn->module, arena, fn->symbol, 0);
    copy->lists = fn->lists;
    copy->lists.capacity = copy->lists.count;
    Builder b;
    builder_init(&b, copy, false);
    builder_begin_block(&b, function_add_block(copy));
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        builder_emit(&b,
                     op_of(fn, ref) == OP_PARAM ? &(Node){.op = OP_UNDEF, .type = type_of(fn, ref)} : node_at(fn, ref));
    build_return(&b, NULL, 0);
    verify_function(copy, NULL, arena);
}

static void show(const Checker *c, const Rule *rule, Builder *b, Ref before, Ref after) {
    build_return(b, (const Ref[]){before, after}, 2);
    Text text = {.arena = b->fn->arena};
    print_function(&text, b->fn);
    printf("%s:%u: wrong: the two results differ\n%s", c->path, rule->line, text.chars.items);
}

static Outcome try_instance(Checker *c, const RuleSet *set, const Rule *rule) {
    const Target *target = &c->targets[random_below(&c->random, c->target_count)];
    RewriteRules *rules = entry_point(c, set, target);
    Module *module = module_create(&c->scratch, target->layout);
    Function *fn = function_create(module, &c->scratch, module_symbol(module, "f", 1),
                                   module_add_signature(module, &(Signature){0}));
    Legalizer legalizer = {.guard_failure = NO_BLOCK}; // which expansions expect their builder to be part of
    Builder *b = &legalizer.rewriter.builder;
    builder_init(b, fn, true);
    b->target = target;
    builder_begin_block(b, function_add_block(fn));
    const Ref before = build_instance(b, &c->random, rule->pattern);
    if (!rules || before == NO_REF || before != fn->nodes.count - 1 || op_of(fn, before) != rule->pattern->op)
        return MISSED;
    const Node node = *node_at(fn, before);
    if (!is_possible(b, rules, &node)) return MISSED;
    verify_instance(fn, &c->scratch);

    b->transform = fold_and_emit;
    if (rules != fold_node && fold_node(b, &node) != NO_REF) return MISSED;
    b->last_rule = 0;
    const Ref after = rules(b, &node);
    if (after == NO_REF || b->last_rule != rule->line || fn->blocks.count > 1) return MISSED;
    uint32_t compared = 0;
    if (values_agree(fn, &c->random, before, after, c->exhaustive, &compared)) return compared ? AGREED : MISSED;
    show(c, rule, b, before, after);
    return DISAGREED;
}

// An instance that the verifier rejects is simply another miss.
static Outcome attempt(Checker *c, const RuleSet *set, const Rule *rule) {
    arena_reset(&c->scratch);
    if (setjmp(c->errors.escape)) return MISSED;
    return try_instance(c, set, rule);
}

// The operations of one intrinsic family take only that family's types, so the intrinsic tests cover those.
static bool is_in_shared_vocabulary(const Term *term) {
    bool is_shared = term->op <= OP_SPLAT_LANE && (!term->op || op_is_pure(term->op));
    for (uint32_t i = 0; i < term->count; i++) is_shared &= is_in_shared_vocabulary(term->args[i]);
    return is_shared;
}

static bool check_rule(Checker *c, const RuleSet *set, const Rule *rule, uint32_t attempts) {
    if (!is_in_shared_vocabulary(rule->pattern)) return true;
    uint32_t agreed = 0;
    for (uint32_t i = 0; i < attempts && agreed < ENOUGH_INSTANCES; i++) {
        const Outcome outcome = attempt(c, set, rule);
        if (outcome == DISAGREED) return false;
        agreed += outcome == AGREED;
    }
    printf("%s:%u: %s\n", c->path, rule->line, agreed ? "agrees" : "not reached");
    return true;
}

static bool check_file(Checker *c, uint32_t attempts) {
    FILE *stream = fopen(c->path, "r");
    if (!stream) return false;
    char *text = ARENA_ZEROED(&c->lasting, char, MAX_FILE_BYTES + 1);
    const bool is_read = fread(text, 1, MAX_FILE_BYTES, stream) > 0;
    (void)fclose(stream);
    RuleFile file = {.arena = &c->lasting, .path = c->path};
    parse_rule_file(&file, text);
    add_targets(c);
    bool all_agree = is_read;
    for (const RuleSet *set = file.sets.items; set < file.sets.items + file.sets.count; set++)
        for (uint32_t i = 0; !set->target && i < set->rules.count; i++)
            all_agree &= check_rule(c, set, &set->rules.items[i], attempts);
    return all_agree;
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    Checker c = {.path = argv[1], .exhaustive = argc > 3};
    c.lasting.errors = c.scratch.errors = &c.errors;
    const bool all_agree = check_file(&c, (uint32_t)strtoul(argv[2], NULL, 10));
    arena_free(&c.lasting);
    arena_free(&c.scratch);
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
