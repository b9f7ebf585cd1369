// Gives each shuffle its canonical form, and turns other ways of moving lanes into shuffles.
// Shuffles are merged here only where that cannot lose; instruction selection merges the rest by cost.
#include "simplify/shuffles.h"

#include "ir/lane_map.h"
#include "ir/lookup.h"
#include "simplify/shuffled_operands.h"

enum { MAX_TRACE_STEPS = 40, SHORT_MASK_LANES = 64 };

// How far a lane is followed toward where it was made.
typedef enum {
    TRACE_PIECES,   // through slices, concatenations and splats
    TRACE_RESIZING, // and through shuffles that change the length, or whose lanes no register has
    TRACE_ALL,
} Trace;

// A shuffle being put together, lane by lane.
typedef struct {
    Type type;
    Ref vectors[2];
    int32_t *mask;
    int32_t short_mask[SHORT_MASK_LANES];
} Draft;

static void begin_draft(Builder *b, Draft *draft, Type type) {
    const uint32_t lanes = lane_count(type);
    draft->type = type;
    draft->vectors[0] = draft->vectors[1] = NO_REF;
    draft->mask = lanes <= SHORT_MASK_LANES ? draft->short_mask : ARENA_NEW(b->fn->arena, int32_t, lanes);
}

// Fails on a third vector.
static inline bool draft_lane(const Function *fn, Draft *draft, uint32_t lane, LaneSource source) {
    draft->mask[lane] = source.lane;
    if (!source.vector) return true;
    if (!draft->vectors[0]) draft->vectors[0] = source.vector;
    if (draft->vectors[0] == source.vector) return true;
    if (!draft->vectors[1]) draft->vectors[1] = source.vector;
    draft->mask[lane] += (int32_t)lane_count(type_of(fn, draft->vectors[0]));
    return draft->vectors[1] == source.vector;
}

static bool is_constant_lane(const Function *fn, Ref index, Ref vector) {
    return op_of(fn, index) == OP_CONST && const_bits(node_at(fn, index)) < lane_count(type_of(fn, vector));
}

static bool is_traced(const Builder *b, Ref ref, Trace trace) {
    const Node *node = node_at(b->fn, ref);
    if (node->op != OP_SHUFFLE) return op_is_shuffle((Op)node->op);
    if (trace != TRACE_RESIZING) return trace == TRACE_ALL;
    return builder_is_single_use(b, ref) &&
           (node->type != type_of(b->fn, node->args[0]) || lane_kind(node->type) < LANE_I8);
}

static LaneSource trace_lane(const Builder *b, LaneSource source, Trace trace, uint32_t steps) {
    const Function *fn = b->fn;
    for (; source.vector; steps--) {
        const Node *node = node_at(fn, source.vector);
        if (node->op == OP_UNDEF) return (LaneSource){NO_REF, MASK_UNDEF};
        if (is_constant(fn, source.vector) && lane_bits(node->type) <= 64 &&
            const_lane(fn, source.vector, (uint32_t)source.lane) == 0)
            return (LaneSource){NO_REF, MASK_ZERO};
        if (steps == 0) break;
        if (is_traced(b, source.vector, trace))
            source = shuffle_lane_source(fn, node, (uint32_t)source.lane);
        else if (trace == TRACE_ALL && node->op == OP_INSERT && is_constant_lane(fn, node->args[2], source.vector) &&
                 !is_const_equal(fn, node->args[2], (uint64_t)source.lane))
            source.vector = node->args[0];
        else
            break;
    }
    return source;
}

static void exchange_vectors(const Function *fn, Draft *draft) {
    const Ref x = draft->vectors[0], y = draft->vectors[1];
    const int32_t x_lanes = (int32_t)lane_count(type_of(fn, x)), y_lanes = (int32_t)lane_count(type_of(fn, y));
    for (int32_t *index = draft->mask, *end = index + lane_count(draft->type); index < end; index++)
        if (*index >= 0) *index += *index < x_lanes ? y_lanes : -x_lanes;
    draft->vectors[0] = y;
    draft->vectors[1] = x;
}

// Whether trace_lane() leaves each lane of this vector as it is.
static bool ends_trace(const Builder *b, Ref ref, Trace trace, uint32_t steps) {
    const Op op = op_of(b->fn, ref);
    if (op == OP_UNDEF || is_constant(b->fn, ref)) return false;
    return steps == 0 || !(is_traced(b, ref, trace) || (trace == TRACE_ALL && op == OP_INSERT));
}

// Most masks can be taken as they are. Fails if a lane would have to be traced.
static bool draft_as_written(const Builder *b, Draft *draft, const Node *shuffle, Trace trace, uint32_t steps) {
    const Ref x = shuffle->args[0], y = shuffle->args[1];
    const uint32_t lanes = lane_count(shuffle->type), x_lanes = lane_count(type_of(b->fn, x));
    const int32_t *mask = shuffle_mask(b->fn, shuffle);
    uint32_t least = UINT32_MAX; // of the lane numbers, so not of what is negative
    int32_t greatest = MASK_UNDEF;
    for (uint32_t i = 0; i < lanes; i++) {
        least = min_u32(least, (uint32_t)mask[i]);
        greatest = mask[i] > greatest ? mask[i] : greatest;
    }
    const bool reads_x = least < x_lanes, reads_y = greatest >= (int32_t)x_lanes;
    if (reads_x && !ends_trace(b, x, trace, steps)) return false;
    if (reads_y && (x == y || !ends_trace(b, y, trace, steps))) return false;
    memcpy(draft->mask, mask, lanes * sizeof *mask);
    if (!reads_x && !reads_y) return true;
    draft->vectors[0] = x;
    if (!reads_y) return true;
    draft->vectors[1] = y;
    while (*mask < 0) mask++;
    if (*mask >= (int32_t)x_lanes) exchange_vectors(b->fn, draft);
    if (!reads_x) draft->vectors[1] = NO_REF;
    return true;
}

static bool draft_shuffle(Builder *b, Draft *draft, const Node *node, Trace trace, uint32_t steps) {
    begin_draft(b, draft, node->type);
    if (node->op == OP_SHUFFLE && draft_as_written(b, draft, node, trace, steps)) return true;
    const Node shuffle = *node;
    const Ref plain = ends_trace(b, shuffle.args[0], trace, steps) ? shuffle.args[0] : NO_REF;
    for (uint32_t i = 0; i < lane_count(shuffle.type); i++) {
        LaneSource source = shuffle_lane_source(b->fn, &shuffle, i);
        if (source.vector != plain) source = trace_lane(b, source, trace, steps);
        if (!draft_lane(b->fn, draft, i, source)) return false;
    }
    return true;
}

// Whether lane i is `first + i * step`.
static bool is_run(const Draft *draft, int32_t first, int32_t step, bool allows_undefined) {
    for (uint32_t i = 0; i < lane_count(draft->type); i++)
        if (draft->mask[i] != first + (int32_t)i * step && !(allows_undefined && draft->mask[i] == MASK_UNDEF))
            return false;
    return true;
}

// The node that says what the draft does. OP_NONE stands for its first arg, and OP_CONST for zero.
static Node classify(const Function *fn, const Draft *draft) {
    const Type type = draft->type;
    const Ref x = draft->vectors[0], y = draft->vectors[1];
    if (!x) return (Node){.op = is_run(draft, MASK_UNDEF, 0, false) ? OP_UNDEF : OP_CONST, .type = type};
    const int32_t lanes = (int32_t)lane_count(type), x_lanes = (int32_t)lane_count(type_of(fn, x));
    if (y) {
        const bool is_concat = lanes == x_lanes + (int32_t)lane_count(type_of(fn, y)) && is_run(draft, 0, 1, false);
        return (Node){is_concat ? OP_CONCAT : OP_SHUFFLE, 0, type, {x, y}};
    }
    int32_t defined = 0;
    while (draft->mask[defined] < 0) defined++;
    const int32_t first = draft->mask[defined] - defined;
    if (first >= 0 && first + lanes <= x_lanes && is_run(draft, first, 1, first % lanes == 0))
        return (Node){lanes == x_lanes ? OP_NONE : OP_SLICE, 0, type, {x, (uint32_t)first}};
    if (defined == 0 && is_run(draft, first, 0, false)) return (Node){OP_SPLAT_LANE, 0, type, {x, (uint32_t)first}};
    return (Node){OP_SHUFFLE, 0, type, {x}};
}

// Puts the older vector first, so that equal shuffles are shared.
static void order_vectors(const Function *fn, Draft *draft) {
    const Ref x = draft->vectors[0], y = draft->vectors[1];
    if (y && (is_constant(fn, x) == is_constant(fn, y) ? x > y : is_constant(fn, x))) exchange_vectors(fn, draft);
}

// Gives NO_REF if the draft is what `original`, which may be null, already says.
static Ref build_draft(Builder *b, Draft *draft, const Node *original) {
    const Function *fn = b->fn;
    const Node node = classify(fn, draft);
    const uint32_t lanes = lane_count(node.type);
    if (node.op == OP_NONE) return node.args[0];
    if (node.op == OP_UNDEF) return build_undef(b, node.type);
    if (node.op == OP_CONST) return build_const(b, node.type, 0);
    if (node.op != OP_SHUFFLE) {
        if (original && original->op == node.op && !memcmp(original->args, node.args, sizeof node.args)) return NO_REF;
        return build_node(b, (Op)node.op, 0, node.type, node.args[0], node.args[1], 0);
    }
    order_vectors(fn, draft);
    const Ref x = draft->vectors[0], y = draft->vectors[1];
    if (original && original->op == OP_SHUFFLE && original->args[0] == x &&
        (y ? original->args[1] == y : !original->args[1] || op_of(fn, original->args[1]) == OP_UNDEF) &&
        !memcmp(shuffle_mask(fn, original), draft->mask, lanes * sizeof *draft->mask))
        return NO_REF;
    return build_shuffle(b, x, y, draft->mask, lanes);
}

static bool has_operand(const Function *fn, const Node *node, bool (*test)(Op)) {
    const bool has_second = op_operand_count((Op)node->op) > 1 && node->args[1];
    return test(op_of(fn, node->args[0])) || (has_second && test(op_of(fn, node->args[1])));
}

static bool op_is_piece(Op op) { return op != OP_SHUFFLE && op_is_shuffle(op); }
static bool op_holds_scalars(Op op) { return op == OP_INSERT || op == OP_BUILD || op == OP_SPLAT; }

Ref fold_shuffle(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    if (node->op == OP_CONCAT && (!b->target || !type_is_legal(b->target, node->type))) return NO_REF;
    Draft draft;
    if (has_operand(fn, node, op_is_piece) && draft_shuffle(b, &draft, node, TRACE_PIECES, MAX_TRACE_STEPS)) {
        // Rules look for a concatenation of pieces, so it gives way only to something simpler.
        if (node->op != OP_CONCAT || classify(fn, &draft).op != OP_SHUFFLE) return build_draft(b, &draft, node);
    }
    draft_shuffle(b, &draft, node, TRACE_PIECES, 0);
    return build_draft(b, &draft, node);
}

// The scalar that was put in a traced lane, or NO_REF.
static Ref scalar_in_lane(const Function *fn, LaneSource source) {
    const Node *node = node_at(fn, source.vector);
    if (node->op == OP_SPLAT) return node->args[0];
    if (node->op == OP_BUILD) return node_list(fn, node).items[source.lane];
    return node->op == OP_INSERT && is_const_equal(fn, node->args[2], (uint64_t)source.lane) ? node->args[1] : NO_REF;
}

// A shuffle whose lanes all come from scalars is a splat of one, or is built from them.
static Ref shuffle_of_scalars(Builder *b, const Node *node) {
    const Type type = node->type;
    const uint32_t lanes = lane_count(type);
    if (lanes > SHORT_MASK_LANES) return NO_REF;
    Ref scalars[SHORT_MASK_LANES], first = NO_REF;
    uint32_t scalar_lanes = 0;
    bool is_one_scalar = true, has_zero = false, is_shared = false;
    for (uint32_t i = 0; i < lanes; i++) {
        const LaneSource direct = shuffle_lane_source(b->fn, node, i);
        const LaneSource source = trace_lane(b, direct, TRACE_ALL, MAX_TRACE_STEPS);
        if (!source.vector) {
            has_zero |= source.lane == MASK_ZERO;
            scalars[i] =
                source.lane == MASK_ZERO ? build_const(b, lane_type(type), 0) : build_undef(b, lane_type(type));
            continue;
        }
        scalars[i] = scalar_in_lane(b->fn, source);
        if (!scalars[i]) return NO_REF;
        if (!scalar_lanes++) first = scalars[i];
        is_one_scalar &= scalars[i] == first;
        is_shared |= !builder_is_single_use(b, direct.vector);
    }
    if (!first) return NO_REF;
    if (is_one_scalar && !has_zero && scalar_lanes > 1) return build_node(b, OP_SPLAT, 0, type, first, 0, 0);
    return scalar_lanes == 1 && !is_shared ? build_vector(b, type, scalars) : NO_REF;
}

static bool only_clears_lanes(const Function *fn, const Node *node) {
    if (node->op != OP_SHUFFLE || node->type != type_of(fn, node->args[0])) return false;
    for (uint32_t i = 0; i < lane_count(node->type); i++)
        if (shuffle_mask(fn, node)[i] > MASK_UNDEF && shuffle_mask(fn, node)[i] != (int32_t)i) return false;
    return true;
}

static Ref merge_shuffles(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    const bool has_scalars = has_operand(fn, node, op_holds_scalars);
    if (!has_scalars && !has_operand(fn, node, op_is_shuffle)) return NO_REF;
    const Ref built = shuffle_of_scalars(b, node);
    if (built) return built;
    Draft draft;
    if (draft_shuffle(b, &draft, node, TRACE_ALL, MAX_TRACE_STEPS) && classify(fn, &draft).op != OP_SHUFFLE)
        return build_draft(b, &draft, node);
    if (only_clears_lanes(fn, node) && builder_is_single_use(b, node->args[0]) &&
        draft_shuffle(b, &draft, node, TRACE_ALL, 1))
        return build_draft(b, &draft, node);
    if (node->op != OP_CONCAT && draft_shuffle(b, &draft, node, TRACE_RESIZING, MAX_TRACE_STEPS))
        return build_draft(b, &draft, node);
    return NO_REF;
}

Ref build_merged_shuffle(Builder *b, Ref x, Ref y, const int32_t *mask, uint32_t lanes) {
    const Ref built = build_shuffle(b, x, y, mask, lanes);
    const Node node = *node_at(b->fn, built);
    const Ref merged = op_is_shuffle((Op)node.op) ? merge_shuffles(b, &node) : NO_REF;
    return merged != NO_REF ? merged : built;
}

static Ref extract_from_shuffle(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    if (!op_is_shuffle(op_of(fn, node->args[0])) || !is_constant_lane(fn, node->args[1], node->args[0])) return NO_REF;
    const LaneSource lane = {node->args[0], (int32_t)const_bits(node_at(fn, node->args[1]))};
    const LaneSource source = trace_lane(b, lane, TRACE_ALL, MAX_TRACE_STEPS);
    // The steps ran out. An extract from here would be traced in its turn, and so on up the whole chain.
    if (op_is_shuffle(op_of(fn, source.vector))) return NO_REF;
    if (source.vector) return build_extract(b, source.vector, (uint32_t)source.lane);
    return source.lane == MASK_ZERO ? build_const(b, node->type, 0) : build_undef(b, node->type);
}

// Whether the scalar is a vector's lane, zero or undefined.
static bool find_scalar_source(const Function *fn, Ref scalar, LaneSource *source) {
    const Node *node = node_at(fn, scalar);
    if (node->op == OP_EXTRACT && is_constant_lane(fn, node->args[1], node->args[0])) {
        *source = (LaneSource){node->args[0], (int32_t)const_bits(node_at(fn, node->args[1]))};
        return true;
    }
    *source = (LaneSource){NO_REF, node->op == OP_UNDEF ? MASK_UNDEF : MASK_ZERO};
    return node->op == OP_UNDEF || is_const_equal(fn, scalar, 0);
}

static Ref insert_as_shuffle(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    const Ref vector = node->args[0];
    LaneSource inserted;
    if (lane_count(node->type) > SHORT_MASK_LANES || !is_constant_lane(fn, node->args[2], vector) ||
        !find_scalar_source(fn, node->args[1], &inserted))
        return NO_REF;
    // One zero is best inserted as a scalar.
    if (!inserted.vector && op_of(fn, vector) != OP_SHUFFLE) return NO_REF;
    const uint32_t place = (uint32_t)const_bits(node_at(fn, node->args[2]));
    Draft draft;
    for (uint32_t steps = builder_is_single_use(b, vector) && op_is_shuffle(op_of(fn, vector));; steps = 0) {
        begin_draft(b, &draft, node->type);
        bool fits = true;
        for (uint32_t i = 0; i < lane_count(node->type) && fits; i++)
            fits =
                draft_lane(fn, &draft, i,
                           i == place ? inserted : trace_lane(b, (LaneSource){vector, (int32_t)i}, TRACE_ALL, steps));
        if (fits) return build_draft(b, &draft, NULL);
    }
}

static Ref scalars_as_shuffle(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    Draft draft;
    begin_draft(b, &draft, node->type);
    for (uint32_t i = 0; i < lane_count(node->type); i++) {
        LaneSource source;
        const Ref scalar = node->op == OP_SPLAT ? node->args[0] : node_list(fn, node).items[i];
        if (!find_scalar_source(fn, scalar, &source) || !draft_lane(fn, &draft, i, source)) return NO_REF;
    }
    return build_draft(b, &draft, NULL);
}

// What a lane's number is made from, without the steps that keep the low bits of any number below `lanes`.
static const Node *origin_of_index(const Function *fn, Ref index, uint32_t lanes) {
    for (uint32_t steps = 0;; steps++, index = arg_of(fn, index, 0)) {
        const Node *node = node_at(fn, index);
        const bool wraps = node->op == OP_AND && is_const_equal(fn, node->args[1], lanes - 1);
        if (steps == 3 || (node->op != OP_ZEXT && node->op != OP_TRUNC && !wraps) || lane_kind(node->type) < LANE_I8)
            return node;
    }
}

// Each lane is the one of a table that the same lane of another vector names.
static Ref scalars_as_permutation(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    const uint32_t lanes = lane_count(node->type), bytes = type_bytes(node->type);
    if (!has_plain_lanes(node->type) || (bytes != 16 && bytes != 32 && bytes != 64)) return NO_REF;
    Ref table = NO_REF, indices = NO_REF;
    for (uint32_t i = 0; i < lanes; i++) {
        const Node *scalar = node_at(fn, node_list(fn, node).items[i]);
        if (scalar->op != OP_EXTRACT || (i && scalar->args[0] != table)) return NO_REF;
        const Node *index = origin_of_index(fn, scalar->args[1], lanes);
        if (index->op != OP_EXTRACT || !is_const_equal(fn, index->args[1], i) || (i && index->args[0] != indices))
            return NO_REF;
        table = scalar->args[0];
        indices = index->args[0];
    }
    const bool fits = type_of(fn, table) == node->type && type_of(fn, indices) == as_integer(node->type);
    return fits ? build_binary(b, OP_PERMUTE_ONE, table, indices) : NO_REF;
}

static Ref select_as_shuffle(Builder *b, const Node *node) {
    if (op_of(b->fn, node->args[0]) != OP_CONST_DATA) return NO_REF;
    Draft draft;
    begin_draft(b, &draft, node->type);
    for (uint32_t i = 0; i < lane_count(node->type); i++)
        draft_lane(b->fn, &draft, i, (LaneSource){node->args[const_lane(b->fn, node->args[0], i) ? 1 : 2], (int32_t)i});
    return build_draft(b, &draft, NULL);
}

static Ref pshufb_as_shuffle(Builder *b, const Node *node) {
    if (!is_constant(b->fn, node->args[1])) return NO_REF;
    int32_t mask[64];
    for (uint32_t i = 0; i < lane_count(node->type); i++) {
        const uint64_t index = const_lane(b->fn, node->args[1], i);
        mask[i] = index & 0x80 ? MASK_ZERO : (int32_t)((i & 48) | (index & 15));
    }
    return build_shuffle(b, node->args[0], NO_REF, mask, lane_count(node->type));
}

static Ref permute_as_shuffle(Builder *b, const Node *node) {
    if (!is_constant(b->fn, node->args[2])) return NO_REF;
    int32_t mask[16];
    for (uint32_t i = 0; i < COUNT_OF(mask); i++) mask[i] = (int32_t)(const_lane(b->fn, node->args[2], i) & 31);
    return build_shuffle(b, node->args[0], node->args[1], mask, COUNT_OF(mask));
}

Ref permutation_as_shuffle(Builder *b, const Node *node) {
    if (!is_constant(b->fn, node->args[1])) return NO_REF;
    const uint32_t reach = lane_count(type_of(b->fn, node->args[0])) << (node->op == OP_PERMUTE_TWO);
    int32_t mask[64];
    for (uint32_t i = 0; i < lane_count(node->type); i++)
        mask[i] = (int32_t)(const_lane(b->fn, node->args[1], i) % reach);
    return build_shuffle(b, node->args[0], node->args[2], mask, lane_count(node->type));
}

static Ref lookup_as_shuffle(Builder *b, const Node *node) {
    if (!is_constant(b->fn, node->args[0])) return NO_REF;
    const Lookup lookup = lookup_of(b->fn, node);
    Ref table = lookup.tables[0];
    for (uint32_t k = 1; k < lookup.count; k++) table = build_concat(b, table, lookup.tables[k]);
    const uint32_t size = lane_count(type_of(b->fn, table));
    int32_t mask[16];
    for (uint32_t i = 0; i < lane_count(node->type); i++) {
        const uint64_t index = const_lane(b->fn, lookup.indices, i);
        mask[i] = (int32_t)(index < size ? index : size + i);
    }
    return build_shuffle(b, table, lookup.fallback, mask, lane_count(node->type));
}

Ref combine_shuffles(Builder *b, const Node *node) {
    const Ref fused =
        node->op == OP_SHUFFLE && op_of(b->fn, node->args[0]) == OP_FMA ? alternate_fmas(b, node) : NO_REF;
    if (fused != NO_REF) return fused;
    if (op_is_shuffle((Op)node->op)) return merge_shuffles(b, node);
    switch (node->op) {
    case OP_EXTRACT: return extract_from_shuffle(b, node);
    case OP_INSERT: return insert_as_shuffle(b, node);
    case OP_SPLAT: return scalars_as_shuffle(b, node);
    case OP_BUILD: {
        const Ref shuffled = scalars_as_shuffle(b, node);
        return shuffled != NO_REF ? shuffled : scalars_as_permutation(b, node);
    }
    case OP_SELECT: return select_as_shuffle(b, node);
    case OP_PSHUFB: return pshufb_as_shuffle(b, node);
    case OP_PERMUTE: return permute_as_shuffle(b, node);
    case OP_PERMUTE_ONE:
    case OP_PERMUTE_TWO: return permutation_as_shuffle(b, node);
    case OP_LOOKUP: return lookup_as_shuffle(b, node);
    default: return sink_shuffles(b, node);
    }
}
