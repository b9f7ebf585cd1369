// Follows a shuffle's bytes back through the nodes that only move them, one level at a time. The planner prices each
// level, and the cheapest is emitted, counting the nodes that it makes unnecessary.
#include "machine/select_shuffle.h"

#include "ir/lane_map.h"
#include "machine/move_emitter.h"
#include "machine/wide_planner.h"
#include "shuffle/origins.h"
#include "shuffle/planner.h"

enum { MAX_LEVELS = 6, MAX_RENAMES = 4 };

// Merging must save most of an instruction, since rules may do better with the nodes apart than the planner can tell.
enum { LEAST_GAIN = INSTRUCTION / 2 };

// A value's bytes, in terms of values further back.
typedef struct {
    ByteMask bytes;
    Origin origins[MASK_BYTES]; // each value once, oldest first
    uint32_t count;
    Places shared; // those reached through a node that has other users
} Trail;

typedef struct {
    ShuffleRequest shuffle;
    Ref sources[MAX_SOURCES]; // oldest first
    uint32_t source_count;
    uint32_t shared_sources; // a bit for each
} Request;

static void add_origin(Trail *trail, Origin origin) {
    if (!origin.places) return;
    Origin *origins = trail->origins;
    uint32_t k = 0;
    while (k < trail->count && origins[k].value < origin.value) k++;
    if (k < trail->count && origins[k].value == origin.value) {
        origins[k].places |= origin.places;
        return;
    }
    for (uint32_t later = trail->count++; later > k; later--) origins[later] = origins[later - 1];
    origins[k] = origin;
}

// Operands are older than their users, so they join the list before `index`. Gives the index of the next origin.
static uint32_t step_back(const Selector *s, Trail *trail, uint32_t index) {
    const Origin origin = trail->origins[index];
    const uint32_t later = --trail->count - index;
    for (uint32_t k = index; k < trail->count; k++) trail->origins[k] = trail->origins[k + 1];
    Origin operands[2];
    trace_to_operands(s->fn, origin, &trail->bytes, operands);
    add_origin(trail, operands[0]);
    add_origin(trail, operands[1]);
    if (origin.value != s->root && !select_can_fold(s, origin.value)) trail->shared |= origin.places;
    return trail->count - later;
}

static void skip_renames(const Selector *s, Trail *trail) {
    bool has_changed = true;
    for (uint32_t round = 0; round < MAX_RENAMES && has_changed; round++) {
        has_changed = false;
        for (uint32_t k = 0; k < trail->count;) {
            const bool renames = renames_bytes(s->fn, trail->origins[k].value);
            k = renames ? step_back(s, trail, k) : k + 1;
            has_changed |= renames;
        }
    }
}

static void begin_trail(const Selector *s, Trail *trail, Ref ref) {
    const Places whole = place_range(0, type_bytes(type_of(s->fn, ref)));
    trail->bytes = mask_filled(&identity_mask, ~whole, BYTE_ANY);
    trail->origins[0] = (Origin){ref, whole};
    trail->count = 1;
    step_back(s, trail, 0);
    trail->shared = 0;
    skip_renames(s, trail);
}

// Fails if there are too many sources.
static bool make_request(const Selector *s, const Trail *trail, Request *request) {
    *request = (Request){.shuffle = {trail->bytes, NO_COST_LIMIT, select_loop_depth(s) > 0}};
    if (trail->count > MAX_SOURCES) return false;
    for (uint32_t k = 0; k < trail->count; k++) {
        const Origin origin = trail->origins[k];
        request->sources[request->source_count++] = origin.value;
        request->shared_sources |= (uint32_t)((trail->shared & origin.places) != 0) << k;
        if (k > 0) mask_add(&request->shuffle.mask, origin.places, byte_label(k, 0));
    }
    return true;
}

static uint32_t own_cost(const Selector *s, Ref ref) {
    Trail trail;
    Request request;
    begin_trail(s, &trail, ref);
    make_request(s, &trail, &request);
    return shuffle_cost(s->target, &request.shuffle);
}

static bool can_look_through(const Selector *s, Ref value) {
    return moves_bytes(s->fn, value) && !select_is_loop_invariant(s, value);
}

// Goes one level back. Returns false if it cannot, and adds the cost of the nodes that are then not needed.
static bool extend_trail(const Selector *s, Trail *trail, bool passes_shared, uint32_t *saved) {
    bool has_changed = false;
    for (uint32_t k = 0; k < trail->count;) {
        const Origin origin = trail->origins[k];
        const bool is_own = !(origin.places & trail->shared) && select_can_fold(s, origin.value);
        if ((!is_own && !passes_shared) || !can_look_through(s, origin.value)) {
            k++;
            continue;
        }
        if (is_own) *saved += own_cost(s, origin.value);
        k = step_back(s, trail, k);
        has_changed = true;
    }
    if (has_changed) skip_renames(s, trail);
    return has_changed;
}

// Past nodes that have other users, nothing more is saved. A single move can then be beaten only by finding the whole
// value ready, which is not worth looking for once the trail has fanned out.
static bool is_hopeless(const Trail *trail, uint32_t cost_to_beat) {
    return trail->count > 2 && !(sourced_places(&trail->bytes) & ~trail->shared) && cost_to_beat < INSTRUCTION * 3 / 4;
}

// Leaves the cheapest request in `best`, and tells whether it merges nodes.
static bool choose_request(const Selector *s, Ref ref, Request *best) {
    Trail trail;
    begin_trail(s, &trail, ref);
    make_request(s, &trail, best);
    uint32_t saved = 0, best_saved = 0, best_cost = NO_COST_LIMIT;
    bool is_merged = false;
    for (uint32_t level = 0; level < MAX_LEVELS; level++) {
        if (!extend_trail(s, &trail, false, &saved) && !extend_trail(s, &trail, true, &saved)) break;
        Request request;
        if (!make_request(s, &trail, &request)) continue;
        if (best_cost == NO_COST_LIMIT) best_cost = shuffle_cost(s->target, &best->shuffle);
        const uint32_t even = best_cost + saved - best_saved;
        if (even <= LEAST_GAIN) continue;
        if (is_hopeless(&trail, even - LEAST_GAIN)) break;
        request.shuffle.limit = even - LEAST_GAIN;
        const uint32_t cost = shuffle_cost(s->target, &request.shuffle);
        if (cost == request.shuffle.limit) continue;
        *best = request;
        best_cost = cost;
        best_saved = saved;
        is_merged = true;
    }
    return is_merged;
}

// A constant source can be shuffled now, if it helps to have its bytes where the result wants them.
static void arrange_constant(Selector *s, Request *request, uint32_t k, uint32_t size) {
    uint8_t old[MASK_BYTES], arranged[MASK_BYTES] = {0};
    const_to_bytes(s->fn, request->sources[k], old);
    ByteMask mask = request->shuffle.mask;
    for (uint32_t i = 0; i < size; i++) {
        if (label_source(mask.bytes[i]) != k) continue;
        arranged[i] = old[label_byte(mask.bytes[i])];
        mask.bytes[i] = byte_label(k, i);
    }
    const ShuffleRequest other = {mask, shuffle_cost(s->target, &request->shuffle), request->shuffle.is_in_loop};
    if (shuffle_cost(s->target, &other) == other.limit) return;
    request->shuffle = other;
    request->sources[k] = build_const_bytes(s->constants, move_type(1, size), arranged);
}

static Arg emit_request(Selector *s, Ref ref, Request *request) {
    const Type type = type_of(s->fn, ref);
    for (uint32_t k = 0; k < request->source_count; k++)
        if (is_constant(s->fn, request->sources[k])) arrange_constant(s, request, k, type_bytes(type));
    const uint32_t trivial = mask_satisfied_by(&request->shuffle.mask);
    if (trivial == SATISFIED_BY_ANYTHING) return arg_value(build_undef(s->constants, type));
    if (trivial == SATISFIED_BY_ZERO) return arg_value(build_const(s->constants, type, 0));
    if (trivial != SATISFIED_BY_NOTHING) return arg_value(request->sources[trivial]);

    const Plan plan = plan_shuffle(s->target, &request->shuffle, s->mf->arena);
    Arg *values = ARENA_NEW(s->mf->arena, Arg, PLAN_FIRST_STEP + plan.steps.count);
    uint32_t *uses = ARENA_ZEROED(s->mf->arena, uint32_t, PLAN_FIRST_STEP + plan.steps.count), zero_width = 0;
    for (const PlanStep *step = plan.steps.items; step < plan.steps.items + plan.steps.count; step++) {
        for (uint32_t k = 0; k < step->operand_count; k++) {
            uses[step->operands[k]]++;
            if (step->operands[k] == PLAN_ZERO) zero_width = max_u32(zero_width, step->use.width);
        }
    }
    // Only a source that is read once may be folded into its instruction.
    for (uint32_t k = 0; k < request->source_count; k++) {
        values[k] = arg_value(request->sources[k]);
        if (uses[k] > 1 || request->shared_sources >> k & 1) values[k] = arg_reg(select_register(s, values[k]));
    }
    if (zero_width) values[PLAN_ZERO] = arg_value(build_const(s->constants, move_type(4, zero_width), 0));
    for (uint32_t i = 0; i < plan.steps.count; i++) {
        const PlanStep *step = &plan.steps.items[i];
        MoveEmitter emitter = {.s = s, .is_float = is_float(type), .is_last = PLAN_FIRST_STEP + i == plan.result};
        for (uint32_t k = 0; k < step->operand_count; k++) {
            emitter.operands[k] = values[step->operands[k]];
            emitter.sole_uses |= (uint8_t)((uses[step->operands[k]] == 1) << k);
            if (i > 0 && step->operands[k] == PLAN_FIRST_STEP + i - 1)
                emitter.fresh |= emitter.sole_uses & (uint8_t)(1 << k);
        }
        values[PLAN_FIRST_STEP + i] = moves_of(s->target)->emission->emit(&emitter, &step->use);
    }
    return values[plan.result];
}

static bool has_shuffled_operand(const Function *fn, const Node *node) {
    for (uint32_t k = 0; k < op_operand_count((Op)node->op); k++) {
        Ref operand = node->args[k];
        for (uint32_t round = 0; round < MAX_RENAMES && renames_bytes(fn, operand); round++)
            operand = arg_of(fn, operand, 0);
        if (op_is_shuffle(op_of(fn, operand)) || op_of(fn, operand) == OP_BSWAP) return true;
        if (node->op == OP_OR && (op_of(fn, operand) == OP_AND || op_of(fn, operand) == OP_OR)) return true;
    }
    return false;
}

// Whether the node is for the planner's other build.
static bool is_too_wide(const Selector *s, const Node *node) {
    if (MASK_BYTES >= s->target->vector_bytes) return false;
    uint32_t widest = type_bytes(node->type);
    for (uint32_t k = 0; k < op_operand_count((Op)node->op); k++)
        widest = max_u32(widest, type_bytes(type_of(s->fn, node->args[k])));
    return widest > MASK_BYTES;
}

Arg select_shuffle_chain(Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (!is_vector(node->type) || node->op == OP_SHUFFLE || !op_may_move_bytes((Op)node->op)) return arg_none();
    if (is_too_wide(s, node)) return s->target->arch->moves->wide_planner->select_chain(s, ref);
    if (!has_shuffled_operand(s->fn, node) || !moves_bytes(s->fn, ref) || renames_bytes(s->fn, ref)) return arg_none();
    Request request;
    return choose_request(s, ref, &request) ? emit_request(s, ref, &request) : arg_none();
}

Arg select_shuffle(Selector *s, Ref ref) {
    if (is_too_wide(s, node_at(s->fn, ref))) return s->target->arch->moves->wide_planner->select(s, ref);
    Request request;
    choose_request(s, ref, &request);
    return emit_request(s, ref, &request);
}
