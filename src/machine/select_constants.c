// Computes constants and addresses that belong to no block: once for a block, or once before a loop nest.
#include "machine/select_state.h"

// Selects the value into instructions of its own, leaving those of the root as they are.
static Vreg materialize(Selector *s, Ref ref, InstArray *insts) {
    SelectorState *state = s->state;
    const InstArray interrupted = s->insts;
    InstArray *const enclosing = state->enclosing_constant;
    const Type type = type_of(s->fn, ref);
    s->insts = (InstArray){ARENA_NEW(s->mf->arena, MachineInst, 1), 0, 1};
    state->enclosing_constant = insts;
    Vreg vreg;
    if (op_of(s->fn, ref) != OP_UNDEF) {
        vreg = select_register(s, select_by_rules(s, ref));
    } else if (type == TYPE_I1) { // even an undefined i1 must be 0 or 1
        vreg = select_free_value(s, build_const(s->constants, type, 0), false);
    } else {
        vreg = machine_new_vreg(s->mf, select_class(s, type), type);
        select_append(s, MI_UNDEF, type, 1)->operands[0] = def_operand(vreg, select_class(s, type));
    }
    if (!insts->count)
        *insts = s->insts;
    else
        for (uint32_t i = 0; i < s->insts.count; i++) ARRAY_PUSH(s->mf->arena, *insts, s->insts.items[i]);
    state->enclosing_constant = enclosing;
    s->insts = interrupted;
    return vreg;
}

// Vectors of all zeros, or all ones, need only one register whatever their lanes.
static Ref shared_spelling(const Selector *s, Ref ref) {
    const Type type = type_of(s->fn, ref);
    if (!has_plain_lanes(type) || type_bytes(type) % 4) return ref;
    const bool is_zero = is_const_equal(s->fn, ref, 0);
    if (!is_zero && !is_const_equal(s->fn, ref, UINT64_MAX)) return ref;
    return build_const(s->constants, vector_of_bytes(TYPE_I32, type_bytes(type)), is_zero ? 0 : UINT64_MAX);
}

static BlockId hoisting_block(const Selector *s) {
    const BlockId id = s->state->block, before = block_for_constants(s, id);
    return before == id || s->mf->blocks.items[machine_block_of(s, id)].is_cold ? id : before;
}

bool select_hoists_constants(const Selector *s) { return hoisting_block(s) != s->state->block; }

Vreg select_free_value(Selector *s, Ref ref, bool may_hoist) {
    SelectorState *state = s->state;
    ref = shared_spelling(s, ref);
    if (state->enclosing_constant) return materialize(s, ref, state->enclosing_constant);

    const BlockId block = may_hoist && state->loops && op_of(s->fn, ref) != OP_UNDEF ? hoisting_block(s) : state->block;
    const bool hoists = block != state->block;
    IndexArray *latest = hoists ? &state->latest_hoisted : &state->latest_local;
    if (ref >= latest->count) {
        const uint32_t extra = s->fn->nodes.count - latest->count;
        ARRAY_RESERVE(s->mf->arena, *latest, extra);
        memset(latest->items + latest->count, 0, extra * sizeof *latest->items);
        latest->count += extra;
    }
    if (!latest->items[ref] || state->materialized.items[latest->items[ref] - 1].block != block ||
        op_of(s->fn, ref) == OP_UNDEF) {
        Materialized made = {.block = block, .next = hoists ? state->hoisted_into[block] : 0};
        made.vreg = materialize(s, ref, &made.insts);
        ARRAY_PUSH(s->mf->arena, state->materialized, made);
        latest->items[ref] = state->materialized.count;
        if (hoists) state->hoisted_into[block] = state->materialized.count;
    }
    Materialized *made = &state->materialized.items[latest->items[ref] - 1];
    made->root = state->root_count;
    return made->vreg;
}

Place select_pooled_constant(Selector *s, Ref constant, uint32_t bytes) {
    const uint32_t size = type_bytes(type_of(s->fn, constant));
    const uint32_t period = next_power_of_two(size);
    uint8_t *data = ARENA_ZEROED(s->mf->arena, uint8_t, max_u32(bytes, period));
    const_to_bytes(s->fn, constant, data);
    for (uint32_t i = period; i < bytes; i++) data[i] = data[i - period];
    for (uint32_t i = 0; s->target->layout.big_endian && i < bytes / 2; i++) {
        const uint8_t byte = data[i];
        data[i] = data[bytes - 1 - i];
        data[bytes - 1 - i] = byte;
    }
    Module *module = s->fn->module;
    return (Place){.kind = PLACE_CONSTANT, .id = intern(&module->pool, module->arena, data, bytes)};
}
