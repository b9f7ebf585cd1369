// Adds vzeroupper before control passes to code that may use SSE, which is slow while any ymm register's upper half
// is in use.
#include "target/x86/arch.h"

static bool has_ymm_parameter(const Function *fn) {
    for (Ref ref = fn->blocks.items[0].first; ref <= fn->blocks.items[0].last; ref++)
        if (op_of(fn, ref) == OP_PARAM && x86_is_wide(type_of(fn, ref))) return true;
    return false;
}

static bool has_ymm_result(const Function *fn) {
    for (BlockId block = 0; block < fn->blocks.count; block++) {
        if (block_end(fn, block)->op != OP_RETURN) continue;
        const List values = node_list(fn, block_end(fn, block));
        for (uint32_t i = 0; i < values.count; i++)
            if (x86_is_wide(type_of(fn, values.items[i]))) return true;
    }
    return false;
}

static bool is_call(const MachineInst *inst) {
    return inst->opcode == MI_CALL || inst->opcode == MI_TAIL_CALL || inst->opcode == X86_TLS_CALL;
}

static bool passes_ymm(const MachineInst *call) { return call->condition & CALL_PASSES_YMM; }

static inline bool is_dirty_after(const MachineInst *inst, bool is_dirty) {
    if (is_call(inst)) return x86_is_wide(inst->type);
    if (inst->opcode == X86_VZEROUPPER || inst->opcode == X86_VZEROALL) return false;
    return is_dirty || x86_is_wide(inst->type);
}

typedef struct {
    bool has_call, has_return;
    bool may_dirty;    // it has an instruction or a call on ymm registers
    bool ends_dirty;   // whatever the state on entry
    bool starts_dirty; // an upper half may be in use on entry
} BlockState;

// Most blocks have nothing wide, and one loop without branches finds that out.
static BlockState survey_block(InstArray insts) {
    if (!insts.count) return (BlockState){0};
    uint32_t flags = 0, widest = 0;
    for (const MachineInst *inst = insts.items, *end = inst + insts.count; inst != end; inst++) {
        flags |= inst->flags;
        widest = max_u32(widest, type_bits(inst->type));
    }
    BlockState state = {.has_call = flags & INST_CALLS || ARRAY_LAST(insts).opcode == MI_TAIL_CALL,
                        .has_return = ARRAY_LAST(insts).opcode == MI_RETURN,
                        .may_dirty = widest > 128};
    if (!state.may_dirty) return state;
    for (uint32_t i = insts.count; i-- > 0 && !state.ends_dirty;) {
        state.ends_dirty = x86_is_wide(insts.items[i].type);
        if (is_call(&insts.items[i])) break;
    }
    return state;
}

static const BlockState *survey_blocks(const MachineFunction *mf, bool starts_dirty) {
    BlockState *states = ARENA_ZEROED(mf->arena, BlockState, mf->blocks.count);
    IndexArray pending = {0}; // blocks that leave an upper half in use
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const BlockId id = mf->layout.items[rank];
        BlockState *state = &states[id];
        *state = survey_block(mf->blocks.items[id].insts);
        state->starts_dirty = rank == 0 && starts_dirty;
        if (state->ends_dirty || (state->starts_dirty && !state->has_call)) ARRAY_PUSH(mf->arena, pending, id);
    }
    while (pending.count) {
        const IndexArray successors = mf->blocks.items[pending.items[--pending.count]].successors;
        for (uint32_t i = 0; i < successors.count; i++) {
            BlockState *next = &states[successors.items[i]];
            if (!next->starts_dirty && !next->has_call) ARRAY_PUSH(mf->arena, pending, successors.items[i]);
            next->starts_dirty = true;
        }
    }
    return states;
}

static bool has_wide_value(const MachineFunction *mf) {
    for (uint32_t i = 1; i < mf->vregs.count; i++)
        if (x86_is_wide(mf->vregs.items[i].type)) return true;
    return false;
}

void x86_clear_upper_halves(MachineFunction *mf) {
    if (!mf->frame.written.banks[BANK_VECTOR] || !has_wide_value(mf)) return;
    const bool takes_ymm = has_ymm_parameter(mf->fn);
    // A caller that passes or receives a ymm register clears the upper halves itself.
    const bool caller_clears = takes_ymm || has_ymm_result(mf->fn);
    const BlockState *states = survey_blocks(mf, takes_ymm);
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        InstArray *insts = &mf->blocks.items[mf->layout.items[rank]].insts;
        const BlockState state = states[mf->layout.items[rank]];
        if (!((state.has_call | state.has_return) & (state.starts_dirty | state.may_dirty))) continue;
        bool is_dirty = state.starts_dirty;
        InstArray out = {0};
        uint32_t copied = 0;
        for (uint32_t i = 0; i < insts->count; i++) {
            const MachineInst *inst = &insts->items[i];
            const bool returns_to_sse = inst->opcode == MI_RETURN && !caller_clears;
            if (is_dirty && (returns_to_sse || (is_call(inst) && !passes_ymm(inst)))) {
                while (copied < i) ARRAY_PUSH(mf->arena, out, insts->items[copied++]);
                machine_append(mf, &out, X86_VZEROUPPER, TYPE_I32, 0);
            }
            is_dirty = is_dirty_after(inst, is_dirty);
        }
        if (!out.count) continue;
        while (copied < insts->count) ARRAY_PUSH(mf->arena, out, insts->items[copied++]);
        *insts = out;
    }
}
