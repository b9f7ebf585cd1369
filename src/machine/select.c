// The selection driver: walks the blocks and their nodes backward, then puts the instructions in order.
#include "ir/print.h"
#include "machine/select_shuffle.h"
#include "machine/select_state.h"

Vreg select_register(Selector *s, Arg arg) {
    if (arg.kind == ARG_REG) return (Vreg)arg.value;
    if (arg.kind != ARG_VALUE)
        function_fail(s->fn, ERROR_INTERNAL, "a rule for %s lacks a register", op_name(op_of(s->fn, s->root)));
    const Ref ref = (Ref)arg.value;
    if (op_has(op_of(s->fn, ref), FLOATS_FREE)) return select_free_value(s, ref, true);
    Vreg *known = &s->state->registers[ref];
    *known |= *known == NO_VREG ? DEMANDED : 0;
    return STAND_IN | ref;
}

void select_define_result(Selector *s, Ref node, uint32_t index, Vreg vreg) {
    IndexArray *pending = &s->state->pending_results;
    for (uint32_t i = pending->count; i--;) {
        const Ref result = pending->items[i];
        if (arg_of(s->fn, result, 0) != node || arg_of(s->fn, result, 1) != index) continue;
        s->state->registers[result] = vreg;
        pending->items[i] = pending->items[--pending->count];
    }
}

Arg select_by_rules(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    const Arg result = s->target->arch->model->select(s, ref);
    if (result.kind != ARG_NONE) return result;
    if (node.op == OP_SHUFFLE || node.op == OP_CONCAT || node.op == OP_SLICE || node.op == OP_SPLAT_LANE)
        return select_shuffle(s, ref);
    function_fail(s->fn, ERROR_INTERNAL, "no rule selects %s of type %s", op_name((Op)node.op),
                  type_name(node.type).chars);
}

static inline void begin_group(Selector *s) { ARRAY_PUSH(s->mf->arena, s->state->groups, (Group){s->insts.count, 0}); }

// Other loads may pass each other, but volatile ones must not.
static void keep_reads_in_order(const Selector *s) {
    for (uint32_t i = ARRAY_LAST(s->state->groups).start; i < s->insts.count; i++)
        if (s->insts.items[i].flags & INST_READS_MEMORY) s->insts.items[i].flags |= INST_HAS_EFFECT;
}

static void select_node(Selector *s, Ref ref) {
    SelectorState *state = s->state;
    s->root = ref;
    const bool has_effect = state->last_effect == ref;
    if (has_effect) {
        const Ref first = s->fn->blocks.items[state->block].first;
        for (state->last_effect = ref - 1; state->last_effect >= first; state->last_effect--)
            if (node_has_effect(node_at(s->fn, state->last_effect))) break;
    }
    begin_group(s);
    Arg result = select_control(s, ref);
    if (result.kind == ARG_NONE && is_vector(type_of(s->fn, ref))) result = select_shuffle_chain(s, ref);
    if (result.kind == ARG_NONE) result = select_by_rules(s, ref);
    if (has_effect && op_has(op_of(s->fn, ref), READS)) keep_reads_in_order(s);
    if (result.kind != ARG_DONE && state->registers[ref] == DEMANDED)
        state->registers[ref] = select_register(s, result);
}

static inline MachineInst *append_all(MachineInst *to, const MachineInst *first, const MachineInst *end) {
    while (first < end) *to++ = *first++;
    return to;
}

// `first_constant` is the first Materialized that was made for this block.
static void put_in_order(Selector *s, InstArray *insts, uint32_t first_constant) {
    SelectorState *state = s->state;
    Materialized *constants = state->materialized.items;
    uint32_t total = s->insts.count;
    state->groups.items[0].constants = state->hoisted_into[state->block];
    for (uint32_t link = state->groups.items[0].constants; link; link = constants[link - 1].next)
        total += constants[link - 1].insts.count;
    for (uint32_t i = state->materialized.count; i-- > first_constant;) {
        if (constants[i].block != state->block) continue;
        Group *group = &state->groups.items[constants[i].group];
        constants[i].next = group->constants;
        group->constants = i + 1;
        total += constants[i].insts.count;
    }
    MachineInst *next = ARENA_NEW(s->mf->arena, MachineInst, total);
    *insts = (InstArray){next, total, total};
    const MachineInst *selected = s->insts.items;
    uint32_t end = s->insts.count;
    for (const Group *group = state->groups.items + state->groups.count; group > state->groups.items;) {
        for (uint32_t link = (--group)->constants; link; link = constants[link - 1].next) {
            const InstArray *made = &constants[link - 1].insts;
            next = append_all(next, made->items, made->items + made->count);
        }
        next = append_all(next, selected + group->start, selected + end);
        end = group->start;
    }
}

static inline void select_moved(Selector *s, Ref last) {
    for (Ref ref = last; ref != NO_REF; ref = s->state->moved_before[ref])
        if (s->state->registers[ref] == DEMANDED) select_node(s, ref);
}

static void select_block(Selector *s, BlockId id) {
    SelectorState *state = s->state;
    MachineBlock *machine_block = &s->mf->blocks.items[machine_block_of(s, id)];
    const Block block = s->fn->blocks.items[id];
    const uint32_t first_constant = state->materialized.count;
    state->block = id;
    state->hoisting_block = machine_block->is_cold ? id : block_for_constants(s, id);
    state->last_effect = block.last;
    state->groups.count = 0;
    s->insts.count = 0;
    select_node(s, block.last);
    if (state->moved) select_moved(s, state->moved[id].last_hoisted);
    for (Ref ref = block.last - 1; ref >= block.first; ref--) {
        const Node *node = node_at(s->fn, ref);
        if (state->registers[ref] != DEMANDED && ref != state->last_effect) continue;
        if (node->op == OP_PARAM || (state->block_of && state->block_of[ref] != id)) continue;
        if (node->op == OP_RESULT) {
            ARRAY_PUSH(s->mf->arena, state->pending_results, ref);
            (void)select_register(s, arg_value(node->args[0]));
        } else {
            select_node(s, ref);
        }
    }
    if (state->moved) select_moved(s, state->moved[id].last_sunk);
    if (id == 0) {
        begin_group(s);
        select_entry(s);
    }
    put_in_order(s, &machine_block->insts, first_constant);
}

// A loop is left in the end, however unlikely that is in each round.
static BlockId unlikely_successor(const Selector *s, BlockId id) {
    const CfgBlock *blocks = s->state->cfg.blocks;
    const Node *fork = block_end(s->fn, id);
    if ((fork->op != OP_BRANCH) | (fork->aux == BRANCH_UNKNOWN)) return 0;
    const CfgBlock *unlikely = &blocks[fork->args[fork->aux == BRANCH_LIKELY ? 2 : 1]];
    return unlikely->loop_depth < blocks[id].loop_depth || fork->args[1] == fork->args[2] ? 0 : unlikely->rank;
}

static bool is_cold(const Selector *s, BlockId id) {
    const CfgBlock *block = &s->state->cfg.blocks[id];
    if (id == 0) return false;
    const MachineBlock *dominator = &s->mf->blocks.items[machine_block_of(s, block->dominator)];
    return block_end(s->fn, id)->op == OP_UNREACHABLE || dominator->is_cold ||
           (dominator->unlikely_successor == block->rank && block->predecessors.count == 1);
}

static IndexArray room_for(const MachineFunction *mf, uint32_t count) {
    return (IndexArray){ARENA_NEW(mf->arena, uint32_t, count), 0, count};
}

static void add_machine_block(Selector *s, BlockId id) {
    MachineFunction *mf = s->mf;
    const CfgBlock *shape = &s->state->cfg.blocks[id];
    MachineBlock *block = &mf->blocks.items[shape->rank];
    block->loop = machine_block_of(s, shape->loop);
    block->outer_loop = machine_block_of(s, shape->outer_loop);
    block->loop_depth = shape->loop_depth;
    block->is_cold = is_cold(s, id);
    block->unlikely_successor = unlikely_successor(s, id);
    block->predecessors = room_for(mf, shape->predecessors.count);
    for (uint32_t i = 0; i < shape->predecessors.count; i++) {
        const BlockId from = machine_block_of(s, shape->predecessors.items[i]);
        ARRAY_PUSH(mf->arena, block->predecessors, from);
        ARRAY_PUSH(mf->arena, mf->blocks.items[from].successors, shape->rank);
    }
    const Block nodes = s->fn->blocks.items[id];
    for (Ref ref = nodes.first; op_of(s->fn, ref) == OP_PHI; ref++) {
        if (!s->state->uses[ref]) continue;
        const Type type = type_of(s->fn, ref);
        s->state->registers[ref] = machine_new_vreg(mf, select_class(s, type), type);
        ARRAY_PUSH(mf->arena, block->parameters, s->state->registers[ref]);
    }
}

// A value's stand-in can only name an earlier node, so one pass upward settles them all.
static void resolve_aliases(const Selector *s) {
    Vreg *registers = s->state->registers;
    for (Ref ref = 1; ref < s->state->counted_nodes; ref++)
        if (registers[ref] > DEMANDED) registers[ref] = registers[registers[ref] & ~STAND_IN];
}

// Replaces the stand-ins, and tells the frame of calls and of the slots that need space.
static void complete_instruction(const Selector *s, const MachineInst *inst) {
    const Vreg *registers = s->state->registers;
    for (Operand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
        const Ref ref = choose_u32(operand->vreg & STAND_IN, operand->vreg & ~STAND_IN, NO_REF);
        operand->vreg = choose_u32(operand->vreg & STAND_IN, registers[ref], operand->vreg);
        if (operand->vreg & STAND_IN)
            function_fail(s->fn, ERROR_INTERNAL, "%s was given no register", op_name(op_of(s->fn, ref)));
    }
    Frame *frame = &s->mf->frame;
    frame->has_calls |= (inst->flags & INST_CALLS) != 0;
    if (inst->place.kind != PLACE_SLOT) return;
    const StackSlot slot = s->fn->slots.items[inst->place.id];
    frame->slots.items[inst->place.id] = (FrameSlot){slot.size, slot.alignment, 0};
}

static void complete_function(const Selector *s) {
    MachineFunction *mf = s->mf;
    resolve_aliases(s);
    for (uint32_t i = 0; i < s->fn->slots.count; i++) ARRAY_PUSH(mf->arena, mf->frame.slots, (FrameSlot){0, 1, 0});
    for (const MachineBlock *block = mf->blocks.items; block < mf->blocks.items + mf->blocks.count; block++)
        for (const MachineInst *inst = block->insts.items, *end = inst + block->insts.count; inst < end; inst++)
            complete_instruction(s, inst);
}

static MachineFunction *create_machine_function(const Function *fn, const Target *target, Arena *arena,
                                                uint32_t blocks) {
    MachineFunction *mf = ARENA_NEW(arena, MachineFunction, 1);
    *mf = (MachineFunction){.fn = fn, .target = target, .arena = arena};
    mf->blocks.count = blocks;
    mf->blocks.capacity = blocks + blocks / 4; // the allocator adds some
    mf->blocks.items = memset(ARENA_NEW(arena, MachineBlock, mf->blocks.capacity), 0, blocks * sizeof(MachineBlock));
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
    if (s->target->optimization >= 2) sink_to_users(s);
}

MachineFunction *select_function(Function *fn, const Target *target, Arena *arena) {
    if (target->optimization >= 2 && target->arch->model->splits_conditions) split_conditions(fn, arena);
    SelectorState state = {.cfg = cfg_analyze(fn, arena), .counted_nodes = fn->nodes.count};
    state.uses = count_uses(fn, &state.cfg, arena);
    state.registers = ARENA_ZEROED(arena, Vreg, fn->nodes.count);
    state.hoisted_into = ARENA_ZEROED(arena, uint32_t, fn->blocks.count);

    Builder constants;
    builder_init(&constants, fn, true);
    constants.target = target;
    Selector s = {fn,  target, create_machine_function(fn, target, arena, state.cfg.count), &constants, NO_REF,
                  {0}, &state};
    for (uint32_t rank = 0; rank < state.cfg.count; rank++)
        s.mf->blocks.items[rank].successors = room_for(s.mf, block_successors(fn, state.cfg.order[rank]).count);
    for (uint32_t rank = 0; rank < state.cfg.count; rank++) add_machine_block(&s, state.cfg.order[rank]);
    ARRAY_RESERVE(arena, s.insts, 1U);
    if (state.cfg.count > 1) move_nodes(&s);
    for (uint32_t rank = state.cfg.count; rank--;) select_block(&s, state.cfg.order[rank]);
    complete_function(&s);
    return s.mf;
}
