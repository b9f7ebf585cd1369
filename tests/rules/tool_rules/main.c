// tool_rules FILE SAMPLES ATTEMPTS [exhaustive]: checks the rewrite rules of a file against the interpreter.
// SAMPLES is LLVM IR. Prints each rule's place, verdict and text, and for one that is wrong the nodes that show it.
#include "checker.h"

#include "interp/evaluate.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "legalize/legalizer.h"
#include "simplify/fold.h"
#include "simplify/idioms.h"
#include "target/registry.h"

#include <stdio.h>
#include <stdlib.h>

enum { PERSISTENCE = 50 }; // how many times ATTEMPTS a rule gets before it counts as out of reach
enum { ENOUGH_INSTANCES = 12, ENOUGH_PAIRS = 2, MAX_TARGETS = 16, MAX_FILE_BYTES = 1 << 24 };

typedef struct {
    Errors errors;
    Arena lasting, scratch;
    Random random;
    const char *path;
    Target targets[MAX_TARGETS];
    uint32_t target_count;
    Samples samples;
    uint32_t attempts; // for each rule
    bool exhaustive;
    bool takes_any_scalar;    // for an expansion that no legal type reaches
    uint32_t exhausted_pairs; // how many of this rule's instances have had all values of two parameters
} Checker;

typedef enum { MISSED, INCOMPARABLE, AGREED, DISAGREED } Outcome;

static void add_targets(Checker *c) {
    static const struct {
        const char *folders, *triple, *cpu;
    } machines[] = {{"x86", "x86_64-linux-gnu", "x86-64"},
                    {"x86", "x86_64-linux-gnu", "core2"},
                    {"x86", "x86_64-linux-gnu", "x86-64-v2"},
                    {"x86", "x86_64-linux-gnu", "sandybridge"},
                    {"x86", "x86_64-linux-gnu", "x86-64-v3"},
                    {"x86", "x86_64-linux-gnu", "knl"},
                    {"x86", "x86_64-linux-gnu", "icelake-server"},
                    {"aarch64 neon", "aarch64-linux-gnu", "generic"},
                    {"aarch64 neon", "aarch64-linux-gnu", "neoverse-v1"},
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

// What the compiler calls to reach the set; null if this target does not.
static RewriteRules *entry_point(const Checker *c, const RuleSet *set, const Target *target) {
    if (strstr(c->path, "src/simplify/")) return strstr(set->name, "idioms") ? find_idiom : fold_node;
    if (strstr(c->path, "src/legalize/")) return expand_by_rules;
    return strstr(set->name, "split") ? target->arch->split : target->arch->lower;
}

static Ref fold_and_emit(Builder *b, const Node *node) {
    const Ref folded = fold_node(b, node);
    return folded != NO_REF ? folded : builder_emit(b, node);
}

// Whether the compiler could bring this node to these rules.
static bool is_possible(const Builder *b, RewriteRules *rules, const Node *node) {
    if (rules == find_idiom) return !is_widened_lane(node) || lane_type(type_of(b->fn, node->args[0])) == TYPE_I32;
    if (rules == fold_node) return true;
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
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        Node node = *node_at(fn, ref);
        if (node.op == OP_PARAM || op_has((Op)node.op, LOWERED))
            node = (Node){.op = node.type == TYPE_VOID ? OP_BARRIER : OP_UNDEF, .type = node.type};
        if (is_widened_lane(&node)) node.type = lane_type(type_of(fn, node.args[0]));
        builder_emit(&b, &node);
    }
    build_return(&b, NULL, 0);
    verify_function(copy, arena);
}

static void show(const Checker *c, const Rule *rule, Builder *b, Ref before, Ref after) {
    build_return(b, (const Ref[]){before, after}, 2);
    Text text = {.arena = b->fn->arena};
    print_function(&text, b->fn);
    printf("%s:%u: the two results differ\n%s", c->path, rule->line, text.chars.items);
}

// The operations of one intrinsic family take only that family's types, so their instances come from the samples.
static bool is_in_shared_vocabulary(const Term *term) {
    bool is_shared = term->op <= OP_SPLAT_LANE || !op_is_pure(term->op);
    for (uint32_t i = 0; i < term->count; i++) is_shared &= is_in_shared_vocabulary(term->args[i]);
    return is_shared;
}

// Some rules are reached only when earlier ones, which want an operand to themselves, cannot have it.
static void expect_other_uses(Builder *b) {
    for (Ref ref = 0; ref < b->fn->nodes.count; ref++) ARRAY_PUSH(b->fn->arena, b->expected_uses, 2);
}

static Outcome try_instance(Checker *c, const RuleSet *set, const Rule *rule, int32_t byte) {
    const Target *target = &c->targets[random_below(&c->random, c->target_count)];
    RewriteRules *rules = entry_point(c, set, target);
    const bool is_sample = !is_in_shared_vocabulary(rule->pattern) || random_below(&c->random, 8) == 0;
    Module *module = is_sample ? c->samples.module : module_create(&c->scratch, target->layout);
    if (module->layout.pointer != target->layout.pointer) return MISSED;
    Function *fn = function_create(module, &c->scratch, module_symbol(module, "f", 1),
                                   module_add_signature(module, &(Signature){0}));
    Legalizer legalizer = {.guard_failure = NO_BLOCK}; // which expansions expect their builder to be part of
    Builder *b = &legalizer.rewriter.builder;
    builder_init(b, fn, true);
    b->target = target;
    builder_begin_block(b, function_add_block(fn));
    const Ref before = is_sample ? build_sample(b, &c->random, &c->samples, rule->pattern->op)
                                 : build_instance(b, &c->random, rule->pattern, byte, rules == target->arch->split);
    if (!rules || before == NO_REF || before != fn->nodes.count - 1 || op_of(fn, before) != rule->pattern->op)
        return MISSED;
    const Node node = *node_at(fn, before);
    if (!(c->takes_any_scalar && !is_vector(node.type)) && !is_possible(b, rules, &node)) return MISSED;
    const uint32_t exhausted =
        byte == ANY_LANES ? 0 : min_u32(count_byte_parameters(fn), 1 + (c->exhausted_pairs < ENOUGH_PAIRS));
    if (byte != ANY_LANES && !exhausted) return MISSED;
    verify_instance(fn, &c->scratch);

    if (random_below(&c->random, 8) == 0) expect_other_uses(b);
    b->transform = fold_and_emit;
    if (rules != fold_node && fold_node(b, &node) != NO_REF) return MISSED;
    b->last_rule = 0;
    const Ref after = rules(b, &node);
    if (after == NO_REF || b->last_rule != rule_number(rule)) return MISSED;
    c->exhausted_pairs += exhausted == 2;
    uint32_t compared = 0;
    const uint32_t flags = strstr(c->path, "src/target/armv7/") ? EVALUATE_FLUSHES_DENORMALS : 0;
    if (values_agree(fn, &c->random, before, after, flags, exhausted, &compared))
        return compared ? AGREED : INCOMPARABLE;
    show(c, rule, b, before, after);
    return DISAGREED;
}

// An instance that the verifier rejects is simply another miss.
static Outcome attempt(Checker *c, const RuleSet *set, const Rule *rule, int32_t byte) {
    arena_reset(&c->scratch);
    if (setjmp(c->errors.escape)) return MISSED;
    return try_instance(c, set, rule, byte);
}

// Gives the most telling outcome.
static Outcome attempt_until(Checker *c, const RuleSet *set, const Rule *rule, int32_t byte, uint32_t attempts,
                             uint32_t enough) {
    Outcome best = MISSED;
    for (uint32_t i = 0, reached = 0; i < attempts && reached < enough * 16 && best != DISAGREED; i++) {
        const Outcome outcome = attempt(c, set, rule, byte);
        reached += outcome == AGREED ? 16 : outcome == INCOMPARABLE;
        if (outcome > best) best = outcome;
    }
    return best;
}

// A rule's instances follow from its text, so they do not change when other rules come and go.
static Outcome check_rule(Checker *c, const RuleSet *set, const Rule *rule) {
    c->random.state = 0;
    for (const char *letter = rule->text; *letter; letter++)
        c->random.state = next_random(&c->random) + (uint8_t)*letter;
    c->takes_any_scalar = false;
    Outcome outcome = attempt_until(c, set, rule, ANY_LANES, c->attempts, ENOUGH_INSTANCES);
    c->takes_any_scalar = outcome == MISSED && entry_point(c, set, c->targets) == expand_by_rules;
    if (c->takes_any_scalar) outcome = attempt_until(c, set, rule, ANY_LANES, c->attempts, ENOUGH_INSTANCES);
    if (outcome == MISSED) outcome = attempt_until(c, set, rule, ANY_LANES, PERSISTENCE * c->attempts, 1);
    c->exhausted_pairs = 0;
    for (int32_t byte = 0; c->exhaustive && outcome == AGREED && byte <= UINT8_MAX; byte++)
        if (attempt_until(c, set, rule, byte, c->attempts / 1024, 1) == DISAGREED) return DISAGREED;
    return outcome;
}

static char *read_text(Checker *c, const char *path) {
    char *text = ARENA_ZEROED(&c->lasting, char, MAX_FILE_BYTES);
    FILE *stream = fopen(path, "r");
    const size_t size = stream ? fread(text, 1, MAX_FILE_BYTES, stream) : 0;
    if (stream) (void)fclose(stream);
    if (!size || size > MAX_FILE_BYTES / 2) fail(&c->errors, ERROR_INVALID, NO_POSITION, "cannot read %s", path);
    return text;
}

static bool check_file(Checker *c, const char *samples) {
    static const char *const verdicts[] = {"not reached", "has nothing to compare", "agrees", "is wrong"};
    RuleFile file = {.arena = &c->lasting, .path = c->path};
    parse_rule_file(&file, read_text(c, c->path));
    add_targets(c);
    read_samples(&c->samples, &c->targets[0], read_text(c, samples), &c->lasting, &c->scratch);
    bool all_agree = true;
    for (const RuleSet *set = file.sets.items; set < file.sets.items + file.sets.count; set++) {
        for (const Rule *rule = set->rules.items; !set->target && rule < set->rules.items + set->rules.count; rule++) {
            const Outcome outcome = check_rule(c, set, rule);
            printf("%s:%u: %s: %s\n", c->path, rule->line, verdicts[outcome], rule->text);
            all_agree &= outcome != DISAGREED;
        }
    }
    return all_agree;
}

int main(int argc, char **argv) {
    static Checker c = {.lasting.errors = &c.errors, .scratch.errors = &c.errors};
    if (argc < 4) return EXIT_FAILURE;
    c.path = argv[1];
    c.attempts = (uint32_t)strtoul(argv[3], NULL, 10);
    c.exhaustive = argc > 4;
    if (!setjmp(c.errors.escape)) return check_file(&c, argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
    (void)fprintf(stderr, "%s\n", c.errors.message);
    return EXIT_FAILURE;
}
