// Selects what is alike on every target: the entry, jumps, calls and returns, and the nodes that need no code.
#include "machine/inline_assembly.h"
#include "machine/select_state.h"

// A constant that goes straight into another register gains nothing from being hoisted.
static inline Operand passed_operand(Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    const Type type = node->type;
    const Vreg vreg =
        op_has((Op)node->op, FLOATS_FREE) ? select_free_value(s, ref, is_vector(type)) : select_demand(s, ref);
    return use_operand(vreg, select_class(s, type));
}

static Operand define_in(Selector *s, Ref ref, PhysReg reg) {
    const Type type = type_of(s->fn, ref);
    const RegClassId reg_class = select_class(s, type);
    s->registers[ref] = machine_new_vreg(s->mf, reg_class, type);
    return fixed_operand(def_operand(s->registers[ref], reg_class), reg);
}

static inline MachineInst *append_shared(Selector *s, SharedOpcode opcode, uint32_t flags, uint32_t operand_count) {
    if (operand_count > UINT16_MAX)
        function_fail(s->fn, ERROR_LIMIT, "more than %u values pass along one edge", UINT16_MAX);
    MachineInst *inst = select_append(s, opcode, TYPE_VOID, operand_count);
    inst->flags = (uint16_t)flags;
    return inst;
}

void select_entry(Selector *s) {
    const IndexArray parameters = s->state->parameters;
    Operand *operand = append_shared(s, MI_ENTRY, INST_HAS_EFFECT, parameters.count)->operands;
    for (uint32_t i = parameters.count; i--;)
        *operand++ = define_in(s, parameters.items[i], (PhysReg)arg_of(s->fn, parameters.items[i], 0));
}

void select_landing(Selector *s) {
    Ref *caught = s->state->caught;
    const uint32_t count = (uint32_t)(caught[0] != NO_REF) + (caught[1] != NO_REF);
    Operand *operand = append_shared(s, MI_ENTRY, INST_HAS_EFFECT, count)->operands;
    for (uint32_t i = 0; i < 2; i++) {
        if (caught[i] != NO_REF) *operand++ = define_in(s, caught[i], s->state->model->caught[i]);
        caught[i] = NO_REF;
    }
}

static MachineBlock *current_block(const Selector *s) {
    return &s->mf->blocks.items[machine_block_of(s, s->state->block)];
}

static inline Operand *append_jump(Selector *s, BlockId destination, uint32_t operand_count) {
    MachineInst *jump = append_shared(s, MI_JUMP, INST_BRANCHES, operand_count);
    jump->place = (Place){.kind = PLACE_BLOCK, .id = destination};
    return jump->operands;
}

static void select_jump(Selector *s, BlockId to, ListId argument_list) {
    const BlockId destination = s->state->cfg.blocks[to].rank;
    const uint32_t count = s->mf->blocks.items[destination].parameters.count;
    Operand *operand = append_jump(s, destination, count), *end = operand + count;
    for (Ref ref = s->fn->blocks.items[to].first; operand != end; ref++)
        if (op_of(s->fn, ref) == OP_PHI && s->state->uses[ref])
            *operand++ = passed_operand(s, list_at(s->fn, argument_list).items[arg_of(s->fn, ref, 0)]);
}

static void select_branch(Selector *s, Ref condition, BlockId taken, BlockId other) {
    const CfgBlock *blocks = s->state->cfg.blocks;
    s->state->model->branch(s, condition, blocks[taken].rank);
    append_jump(s, blocks[other].rank, 0);
}

static NEVER_INLINE void select_jump_table(Selector *s, const Node *node) {
    if (node->aux & JUMPS_TO_LABEL) {
        current_block(s)->jumps_to_label = true;
        s->state->model->jump_to_label(s, node->args[0]);
        return;
    }
    const List blocks = list_at(s->fn, node->args[2]);
    IndexArray table = {0};
    ARRAY_RESERVE(s->mf->arena, table, blocks.count);
    for (uint32_t i = 0; i < blocks.count; i++) ARRAY_PUSH(s->mf->arena, table, machine_block_of(s, blocks.items[i]));
    ARRAY_PUSH(s->mf->arena, s->mf->jump_tables, table);
    current_block(s)->jump_table = s->mf->jump_tables.count;
    s->state->model->jump_through_table(s, node->args[0], s->mf->jump_tables.count - 1);
}

// For operands that were reserved, and that turn out not to be needed.
static inline void leave_blank(Operand *first, const Operand *end) {
    for (; first != end; first++) first->vreg = NO_VREG;
}

static MachineInst *append_with(Selector *s, SharedOpcode opcode, uint32_t flags, Operand *operands, uint32_t count) {
    assert(count <= UINT16_MAX); // each has a register of its own
    MachineInst *inst = append_shared(s, opcode, flags, 0);
    inst->operands = operands;
    inst->operand_count = (uint16_t)count;
    return inst;
}

// The values of a call or return, each in its register. Returns how many there are.
static uint32_t fill_passed_registers(Selector *s, const Node *node, Operand *operands) {
    const List values = node_list(s->fn, node), registers = list_at(s->fn, node->args[2]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < values.count; i++)
        if (op_of(s->fn, values.items[i]) != OP_UNDEF)
            operands[count++] = fixed_operand(passed_operand(s, values.items[i]), (PhysReg)registers.items[i]);
    return count;
}

static int32_t stack_shift(const Function *fn, const Node *node) {
    const List registers = list_at(fn, node->args[2]);
    return registers.count > node_list(fn, node).count ? (int32_t)registers.items[registers.count - 1] : 0;
}

static bool is_direct_callee(const Selector *s, const Node *callee) {
    if (callee->op != OP_SYMBOL || callee->args[1]) return false;
    const Symbol *symbol = symbol_at(s->fn->module, callee->args[0]);
    return symbol->kind != SYMBOL_VARIABLE && (!s->target->is_jit || target_reaches_directly(s->target, symbol));
}

static void select_call(Selector *s, Ref ref, SharedOpcode opcode) {
    const Node call = *node_at(s->fn, ref), callee = *node_at(s->fn, call.args[0]);
    if (opcode == MI_CALL && call.aux & CALL_MUST_BE_TAIL)
        function_fail(s->fn, ERROR_UNSUPPORTED, "this target cannot make the 'musttail' or 'tailcc' call a jump");
    IndexArray *pending = &s->state->pending_results;
    const uint32_t most = pending->count + node_list(s->fn, &call).count + 1;
    Operand *operands = select_new_operands(s, most);
    uint32_t count = 0;
    for (uint32_t i = pending->count; i--;) {
        const Ref result = pending->items[i];
        if (arg_of(s->fn, result, 0) != ref) continue;
        operands[count++] = define_in(s, result, (PhysReg)arg_of(s->fn, result, 1));
        pending->items[i] = pending->items[--pending->count];
    }
    count += fill_passed_registers(s, &call, operands + count);
    const bool is_direct = is_direct_callee(s, &callee);
    if (!is_direct) {
        const Operand address = passed_operand(s, call.args[0]);
        operands[count++] = opcode == MI_CALL ? address : fixed_operand(address, s->state->model->tail_callee);
    }
    leave_blank(operands + count, operands + most);
    const uint32_t flags = opcode == MI_CALL ? INST_CALLS | INST_WRITES_FLAGS : INST_BRANCHES;
    MachineInst *inst = append_with(s, opcode, flags | INST_READS_MEMORY | INST_HAS_EFFECT, operands, count);
    if (is_direct) inst->place = (Place){.kind = PLACE_SYMBOL, .id = callee.args[0]};
    inst->call = call.aux;
    inst->imm = stack_shift(s->fn, &call);
    if (inst->imm < 0) s->mf->frame.argument_room = max_u32(s->mf->frame.argument_room, (uint32_t)-inst->imm);
    s->mf->frame.has_calls |= opcode == MI_CALL;
    if (s->state->model->constrain_call) s->state->model->constrain_call(s, inst);
}

// The call that this return only passes the results of, if the target can jump to it instead; else NO_REF.
static Ref tail_call_before(const Selector *s, Ref end) {
    const MachineModel *model = s->state->model;
    const Ref first = s->fn->blocks.items[s->state->block].first, call = start_of_effect_free_run(s, first) - 1;
    if (call < first) return NO_REF;
    const Node *node = node_at(s->fn, call), *leave = node_at(s->fn, end);
    if (node->op != OP_CALL || !(node->aux & CALL_MAY_BE_TAIL)) return NO_REF;
    // The callee may longjmp back into this frame.
    if (s->fn->flags & FUNCTION_CALLS_RETURNS_TWICE && !(node->aux & CALL_MUST_BE_TAIL)) return NO_REF;
    const List values = node_list(s->fn, leave), registers = list_at(s->fn, leave->args[2]);
    for (uint32_t i = 0; i < values.count; i++) {
        const Node *value = node_at(s->fn, values.items[i]);
        if (value->op != OP_RESULT || value->args[0] != call || value->args[1] != registers.items[i]) return NO_REF;
    }
    const Node *callee = node_at(s->fn, node->args[0]);
    const Symbol *symbol = is_direct_callee(s, callee) ? symbol_at(s->fn->module, callee->args[0]) : NULL;
    if (model->drops_weak_branches && symbol && !symbol->is_defined && symbol->linkage == LINKAGE_WEAK) return NO_REF;
    return !model->can_tail_call || model->can_tail_call(s, symbol) ? call : NO_REF;
}

static NEVER_INLINE void select_return(Selector *s, Ref ref) {
    s->state->tail_call = tail_call_before(s, ref);
    if (s->state->tail_call != NO_REF) return;
    const Node node = *node_at(s->fn, ref);
    const uint32_t most = node_list(s->fn, &node).count;
    Operand *operands = select_new_operands(s, most);
    const uint32_t count = fill_passed_registers(s, &node, operands);
    leave_blank(operands + count, operands + most);
    append_with(s, MI_RETURN, INST_BRANCHES | INST_HAS_EFFECT, operands, count)->imm = stack_shift(s->fn, &node);
}

// A def tied to the use, so that nothing after it can tell where the value came from.
static Arg select_opaque(Selector *s, Ref value, uint32_t flags) {
    const Type type = type_of(s->fn, value);
    Operand *operands = select_new_operands(s, 2);
    operands[1] = flagged_operand(passed_operand(s, value), OPERAND_TIED);
    operands[0] = def_operand(machine_new_vreg(s->mf, operands[1].reg_class, type), operands[1].reg_class);
    append_with(s, MI_KEEP, flags, operands, 2)->type = type;
    return arg_reg(operands[0].vreg);
}

// A value whose lanes were only moved may borrow a register that is undefined, or of which a spill keeps only part.
static Arg select_freeze(Selector *s, Ref value) {
    const Node *node = node_at(s->fn, value);
    const bool may_borrow = (is_vector(node->type) || is_float(node->type)) && op_is_pure((Op)node->op) &&
                            op_typing((Op)node->op) == TYPING_OTHER;
    return may_borrow ? select_opaque(s, value, 0) : arg_value(value);
}

Arg select_control(Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    switch (node->op) {
    case OP_FREEZE: return select_freeze(s, node->args[0]);
    case OP_OPAQUE:
        if (node->aux == OPAQUE_STRIPS_SIGNATURE) return s->state->model->strip_signature(s, node->args[0]);
        return select_opaque(s, node->args[0], INST_HAS_EFFECT);
    case OP_BARRIER: append_shared(s, MI_KEEP, INST_READS_MEMORY | INST_HAS_EFFECT, 0); break;
    case OP_CALL: select_call(s, ref, ref == s->state->tail_call ? MI_TAIL_CALL : MI_CALL); break;
    case OP_CAUGHT: s->state->caught[node->args[0]] = ref; break;
    case OP_LABEL:
        ARRAY_PUSH(s->mf->arena, s->mf->labels, (BlockLabel){node->args[0], machine_block_of(s, s->state->block)});
        break;
    case OP_ASSEMBLY: select_assembly(s, ref); break;
    case OP_PARAM: ARRAY_PUSH(s->mf->arena, s->state->parameters, ref); break;
    default:
        assert(node->op == OP_RESULT);
        ARRAY_PUSH(s->mf->arena, s->state->pending_results, ref);
        (void)select_demand(s, node->args[0]);
    }
    return arg_done();
}

// The call is selected as part of the block's end, so that whatever is hoisted into the block comes before it.
static NEVER_INLINE Ref select_invoke(Selector *s, Ref end) {
    const Node fork = *node_at(s->fn, end);
    Ref call = end - 1;
    for (; op_of(s->fn, call) != OP_CALL; call--)
        if (op_of(s->fn, call) == OP_RESULT && s->registers[call] == DEMANDED)
            ARRAY_PUSH(s->mf->arena, s->state->pending_results, call);
    s->state->effect_free_from = s->root = call;
    select_call(s, call, MI_CALL);
    append_jump(s, machine_block_of(s, fork.args[1]), 0);
    current_block(s)->landing_pad = machine_block_of(s, fork.args[2]);
    current_block(s)->action = fork.args[0];
    return call;
}

Ref select_block_end(Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (node->op == OP_BRANCH)
        select_branch(s, node->args[0], node->args[1], node->args[2]);
    else if (node->op == OP_JUMP)
        select_jump(s, node->args[2], node->args[1]);
    else if (node->op == OP_RETURN)
        select_return(s, ref);
    else if (node->op == OP_JUMP_TABLE)
        select_jump_table(s, node);
    else if (node->op == OP_INVOKED)
        return select_invoke(s, ref);
    else
        assert(node->op == OP_UNREACHABLE);
    return ref;
}
