// The selection driver. It walks the blocks and their nodes backward, so that it meets each node after all its users,
// and knows whether any of them wants its register.
//
// A user is thus selected before the register that it reads exists, and names the node instead. All operands lie in a
// few long runs, so that one sweep at the end puts the registers in. Instructions are stored from the top of an array
// downward, one root's at a time, which leaves them in order. Only constants are slipped in afterwards.
#include "base/likely.h"
#include "ir/print.h"
#include "machine/select_shuffle.h"
#include "machine/select_state.h"

Vreg select_register(Selector *s, Arg arg) { return select_register_inline(s, arg); }

void select_add_operand_run(Selector *s, uint32_t count) {
    if (s->state->operand_runs.count) ARRAY_LAST(s->state->operand_runs).end = s->next_operand;
    const size_t size = (size_t)count + s->fn->nodes.count;
    s->next_operand = ARENA_NEW(s->mf->arena, Operand, size);
    s->operands_end = s->next_operand + size;
    ARRAY_PUSH(s->mf->arena, s->state->operand_runs, (OperandRun){s->next_operand, NULL});
}

static inline void give_register(Selector *s, Ref ref, Vreg vreg) {
    s->registers[ref] = vreg;
    if (vreg & STAND_IN) ARRAY_PUSH(s->mf->arena, s->state->aliases, ref);
}

void select_define_result(Selector *s, Ref node, uint32_t index, Vreg vreg) {
    IndexArray *pending = &s->state->pending_results;
    for (uint32_t i = pending->count; i--;) {
        const Ref result = pending->items[i];
        if (arg_of(s->fn, result, 0) != node || arg_of(s->fn, result, 1) != index) continue;
        give_register(s, result, vreg);
        pending->items[i] = pending->items[--pending->count];
    }
}

bool select_wants_result(const Selector *s, Ref node, uint32_t index) {
    const IndexArray *pending = &s->state->pending_results;
    for (uint32_t i = 0; i < pending->count; i++)
        if (arg_of(s->fn, pending->items[i], 0) == node && arg_of(s->fn, pending->items[i], 1) == index) return true;
    return false;
}

Arg select_without_rule(Selector *s, Ref ref) {
    const Op op = op_of(s->fn, ref);
    if (op == OP_SHUFFLE || op == OP_CONCAT || op == OP_SLICE || op == OP_SPLAT_LANE) return select_shuffle(s, ref);
    function_fail(s->fn, ERROR_INTERNAL, "no rule selects %s of type %s", op_name(op),
                  type_name(type_of(s->fn, ref)).chars);
}

// Moves the block's instructions to a new array, with room for `count` more and for many later blocks.
static NEVER_INLINE void move_code(Selector *s, size_t count) {
    SelectorState *state = s->state;
    const size_t placed = state->code ? (size_t)(state->code_end - state->code) : 0;
    const size_t size = 2 * (placed + count) + state->counted_nodes / 4 * 3;
    state->code_limit = ARENA_NEW(s->mf->arena, MachineInst, size);
    state->code_end = state->code_limit + size;
    if (placed) memcpy(state->code_end - placed, state->code, placed * sizeof *state->code);
    state->code = state->code_end - placed;
}

static inline void make_room(Selector *s, size_t count) {
    if (count * sizeof(MachineInst) > (size_t)((char *)s->state->code - (char *)s->state->code_limit))
        move_code(s, count);
}

// Copies instructions to their final place, and tells the frame of the slots that need space.
static inline MachineInst *place_all(const Selector *s, MachineInst *to, const InstArray *insts) {
    for (const MachineInst *inst = insts->items, *end = inst + insts->count; inst != end; inst++) {
        *to++ = *inst;
        assert(s->mf->frame.has_calls || !(inst->flags & INST_CALLS));
        if (inst->place.kind != PLACE_SLOT) continue;
        const StackSlot *slot = &s->fn->slots.items[inst->place.id];
        s->mf->frame.slots.items[inst->place.id] = (FrameSlot){slot->size, slot->alignment, 0};
    }
    return to;
}

// Puts the root's instructions before those that the block has so far.
static ALWAYS_INLINE void finish_root(Selector *s) {
    SelectorState *state = s->state;
    const InstArray insts = s->insts;
    s->insts.count = 0;
    uint32_t *start = &state->root_starts[state->root_count++];
    start[1] = start[0] + insts.count;
    make_room(s, insts.count);
    place_all(s, state->code -= insts.count, &insts);
}

static NEVER_INLINE void locate_instructions(const Selector *s, Ref ref) {
    for (uint32_t i = 0; i < s->insts.count; i++) s->insts.items[i].location = location_of(s->fn, ref);
}

// Other loads may pass each other, but volatile ones must not.
static void keep_reads_in_order(const Selector *s) {
    for (uint32_t i = 0; i < s->insts.count; i++)
        if (s->insts.items[i].flags & INST_READS_MEMORY) s->insts.items[i].flags |= INST_HAS_EFFECT;
}

static ALWAYS_INLINE void select_node(Selector *s, Ref ref, bool has_effect) {
    const Node *node = node_at(s->fn, ref);
    const Op op = (Op)node->op;
    const bool is_ordered_read = op_has(op, READS) & has_effect;
    s->root = ref;
    Arg result = arg_none();
    if (is_control(op))
        result = select_control(s, ref);
    else if (is_vector(node->type) && s->target->optimization)
        result = select_shuffle_chain(s, ref);
    if (result.kind == ARG_NONE) result = select_by_rules(s, ref);
    if (is_ordered_read) keep_reads_in_order(s);
    if (result.kind != ARG_DONE && s->registers[ref] == DEMANDED)
        give_register(s, ref, result.kind == ARG_REG ? (Vreg)result.value : select_register(s, result));
    if (UNLIKELY(s->fn->locations.count)) locate_instructions(s, ref);
    finish_root(s);
}

Arg select_as_operand(Selector *s, Ref ref) {
    const Op op = op_of(s->fn, ref);
    if (s->state->is_selecting_operand || is_control(op) || op_has(op, FLOATS_FREE)) return arg_value(ref);
    const Ref root = s->root;
    s->root = ref;
    s->state->is_selecting_operand = true;
    Arg result = s->target->optimization ? select_shuffle_chain(s, ref) : arg_none();
    if (result.kind == ARG_NONE) result = select_by_rules(s, ref);
    s->state->is_selecting_operand = false;
    s->root = root;
    return result;
}

// Slips in the constants that were made for the block, each before the earliest root that needs it, and those that
// were hoisted into it before its end. Its own are among the Materialized from `first` on.
static NEVER_INLINE void place_constants(Selector *s, uint32_t first) {
    SelectorState *state = s->state;
    const Materialized *made = state->materialized.items;
    uint64_t *order = ARENA_NEW(s->mf->arena, uint64_t, state->materialized.count - first);
    uint32_t count = 0;
    size_t total = 0;
    for (uint32_t i = first; i < state->materialized.count; i++) {
        if (made[i].block != state->block) continue;
        order[count++] = (uint64_t)~made[i].root << 32 | i;
        total += made[i].insts.count;
    }
    if (count > 1) sort_keys(order, count);
    const uint32_t hoisted = state->hoisted_into[state->block];
    for (uint32_t link = hoisted; link; link = made[link - 1].next) total += made[link - 1].insts.count;
    make_room(s, total);
    const MachineInst *from = state->code;
    MachineInst *to = state->code -= total;
    for (uint32_t i = 0; i < count; i++) {
        const Materialized *constant = &made[(uint32_t)order[i]];
        for (const MachineInst *user = state->code_end - state->root_starts[constant->root + 1]; from != user;)
            *to++ = *from++;
        to = place_all(s, to, &constant->insts);
    }
    if (!hoisted) return;
    while (from != state->code_end - state->root_starts[1]) *to++ = *from++;
    for (uint32_t link = hoisted; link; link = made[link - 1].next) to = place_all(s, to, &made[link - 1].insts);
}

static NEVER_INLINE void select_moved(Selector *s, Ref last) {
    for (Ref ref = last; ref != NO_REF; ref = s->state->moved_before[ref])
        if (s->registers[ref] == DEMANDED) select_node(s, ref, false);
}

static void select_body(Selector *s, BlockId id, Block block) {
    SelectorState *state = s->state;
    for (Ref ref = block.last - 1; ref >= block.first; ref--) {
        const bool has_effect = node_has_effect(node_at(s->fn, ref));
        if (!((s->registers[ref] == DEMANDED) | has_effect)) continue;
        if (state->moved && state->block_of[ref] != id) continue;
        state->effect_free_from = min_u32(state->effect_free_from, ref);
        select_node(s, ref, has_effect);
    }
}

static void select_block(Selector *s, MachineBlock *machine_block, BlockId id) {
    SelectorState *state = s->state;
    Block block = s->fn->blocks.items[id];
    const uint32_t first_constant = state->materialized.count;
    state->block = id;
    state->effect_free_from = s->root = block.last;
    state->root_count = 0;
    state->code_end = state->code;
    block.last = select_block_end(s, block.last);
    if (UNLIKELY(s->fn->locations.count)) locate_instructions(s, block.last);
    finish_root(s);
    if (state->moved && state->moved[id].last_hoisted) select_moved(s, state->moved[id].last_hoisted);
    select_body(s, id, block);
    if (state->moved && state->moved[id].last_sunk) select_moved(s, state->moved[id].last_sunk);
    if (id == 0 || (state->caught[0] | state->caught[1])) {
        (id ? select_landing : select_entry)(s);
        finish_root(s);
    }
    if ((state->materialized.count - first_constant) | state->hoisted_into[id]) place_constants(s, first_constant);
    const uint32_t count = (uint32_t)(state->code_end - state->code);
    machine_block->insts = (InstArray){state->code, count, count};
}

// A loop is left in the end, however unlikely that is in each round.
static BlockId unlikely_successor(const Selector *s, BlockId id) {
    const CfgBlock *blocks = s->state->cfg.blocks;
    const Node *fork = block_end(s->fn, id);
    if (fork->aux == BRANCH_UNKNOWN || fork->op != OP_BRANCH) return 0;
    const CfgBlock *unlikely = &blocks[fork->args[fork->aux == BRANCH_LIKELY ? 2 : 1]];
    return unlikely->loop_depth < blocks[id].loop_depth || fork->args[1] == fork->args[2] ? 0 : unlikely->rank;
}

// Whether it is a landing pad, or only cold blocks lead on to it, as to the code that several pads share.
static NEVER_INLINE bool follows_exception(const Selector *s, BlockId id) {
    const CfgBlock *blocks = s->state->cfg.blocks;
    const List entries = blocks[id].predecessors;
    const Node *first_entry = block_end(s->fn, entries.items[0]);
    if (first_entry->op == OP_INVOKED && first_entry->args[2] == id) return true;
    for (uint32_t i = 0; i < entries.count; i++) {
        const uint32_t rank = blocks[entries.items[i]].rank;
        if (rank < blocks[id].rank && !s->mf->blocks.items[rank].is_cold) return false;
    }
    return true;
}

static bool is_cold(const Selector *s, BlockId id) {
    const CfgBlock *block = &s->state->cfg.blocks[id];
    if (id == 0) return false;
    if (s->fn->handlers && follows_exception(s, id)) return true;
    const MachineBlock *dominator = &s->mf->blocks.items[machine_block_of(s, block->dominator)];
    return block_end(s->fn, id)->op == OP_UNREACHABLE || dominator->is_cold ||
           (dominator->unlikely_successor == block->rank && block->predecessors.count == 1);
}

static void add_machine_block(Selector *s, BlockId id) {
    MachineFunction *mf = s->mf;
    const CfgBlock *shapes = s->state->cfg.blocks, *shape = &shapes[id];
    MachineBlock *block = &mf->blocks.items[shape->rank];
    block->loop = machine_block_of(s, shape->loop);
    block->outer_loop = machine_block_of(s, shape->outer_loop);
    block->loop_depth = shape->loop_depth;
    block->is_cold = is_cold(s, id);
    block->unlikely_successor = unlikely_successor(s, id);
    const List entries = shape->predecessors;
    BlockId *predecessors = ARENA_NEW(mf->arena, BlockId, entries.count);
    block->predecessors = (IndexArray){predecessors, entries.count, entries.count};
    for (uint32_t i = 0; i < entries.count; i++) {
        predecessors[i] = shapes[entries.items[i]].rank;
        IndexArray *successors = &mf->blocks.items[predecessors[i]].successors;
        ARRAY_PUSH(mf->arena, *successors, shape->rank);
    }
    for (Ref ref = s->fn->blocks.items[id].first; op_of(s->fn, ref) == OP_PHI; ref++) {
        if (!s->state->uses[ref]) continue;
        const Type type = type_of(s->fn, ref);
        s->registers[ref] = machine_new_vreg(mf, select_class(s, type), type);
        ARRAY_PUSH(mf->arena, block->parameters, s->registers[ref]);
    }
}

// The node that an alias names was selected after it, so going back over them settles chains too.
static void replace_stand_ins(const Selector *s) {
    Vreg *registers = s->registers, all = 0;
    for (uint32_t i = s->state->aliases.count; i--;) {
        Vreg *alias = &registers[s->state->aliases.items[i]];
        *alias = registers[*alias & ~STAND_IN];
    }
    ARRAY_LAST(s->state->operand_runs).end = s->next_operand;
    for (uint32_t i = 0; i < s->state->operand_runs.count; i++) {
        const OperandRun run = s->state->operand_runs.items[i];
        for (Operand *operand = run.first; operand != run.end; operand++) {
            const uint32_t stands_in = 0 - (operand->vreg >> 31); // as a mask; NO_REF's register is NO_VREG
            operand->vreg = (operand->vreg & ~stands_in) | registers[(operand->vreg ^ STAND_IN) & stands_in];
            all |= operand->vreg;
        }
    }
    if (all & STAND_IN) function_fail(s->fn, ERROR_INTERNAL, "a value was given no register");
}

static MachineFunction *create_machine_function(const Function *fn, const Target *target, Arena *arena,
                                                uint32_t blocks) {
    MachineFunction *mf = ARENA_NEW(arena, MachineFunction, 1);
    *mf = (MachineFunction){.fn = fn, .target = target, .arena = arena};
    mf->blocks.count = blocks;
    mf->blocks.capacity = blocks + blocks / 4; // the allocator adds some
    mf->blocks.items = memset(ARENA_NEW(arena, MachineBlock, mf->blocks.capacity), 0, blocks * sizeof(MachineBlock));
    BlockId *successors = ARENA_NEW(arena, BlockId, 2 * (size_t)blocks); // only a jump table has more
    for (uint32_t i = 0; i < blocks; i++)
        mf->blocks.items[i].successors = (IndexArray){&successors[(size_t)2 * i], 0, 2};
    for (uint32_t i = 0; i < fn->slots.count; i++) ARRAY_PUSH(arena, mf->frame.slots, (FrameSlot){0, 1, 0});
    ARRAY_RESERVE(arena, mf->vregs, fn->nodes.count);
    ARRAY_PUSH(arena, mf->vregs, (VregInfo){TYPE_VOID, 0});
    return mf;
}

static void move_nodes(Selector *s) {
    SelectorState *state = s->state;
    state->block_of = blocks_of_nodes(s->fn, &state->cfg, s->mf->arena);
    if (!s->target->optimization) return;
    state->moved = ARENA_ZEROED(s->mf->arena, MovedNodes, s->fn->blocks.count);
    state->moved_before = ARENA_NEW(s->mf->arena, Ref, s->fn->nodes.count);
    hoist_invariants(s);
    if (s->target->optimization >= 2 && !(s->fn->flags & FUNCTION_BORROWS_FLOAT_MODES)) sink_to_users(s);
}

MachineFunction *select_function(Function *fn, const Target *target, Arena *arena) {
    if (target->optimization >= 2 && target->arch->model->splits_conditions) split_conditions(fn, arena);
    SelectorState state = {
        .model = target->arch->model, .cfg = cfg_analyze(fn, arena), .counted_nodes = fn->nodes.count};
    state.uses = count_uses(fn, &state.cfg, arena);
    state.root_starts = ARENA_NEW(arena, uint32_t, fn->nodes.count + 2);
    state.root_starts[0] = 0;
    state.hoisted_into = ARENA_ZEROED(arena, uint32_t, fn->blocks.count);

    Builder constants;
    builder_init(&constants, fn, true);
    constants.target = target;
    Selector s = {.fn = fn,
                  .target = target,
                  .mf = create_machine_function(fn, target, arena, state.cfg.count),
                  .constants = &constants,
                  .registers = ARENA_ZEROED(arena, Vreg, fn->nodes.count),
                  .state = &state};
    for (uint32_t rank = 0; rank < state.cfg.count; rank++) add_machine_block(&s, state.cfg.order[rank]);
    if (state.cfg.count > 1) move_nodes(&s);
    ARRAY_RESERVE(arena, s.insts, 1U);
    select_add_operand_run(&s, 0);
    move_code(&s, 1);
    for (uint32_t rank = state.cfg.count; rank--;) select_block(&s, &s.mf->blocks.items[rank], state.cfg.order[rank]);
    replace_stand_ins(&s);
    return s.mf;
}
