// Answers the rules' questions about what an instruction may absorb: other nodes, loads and address arithmetic.
#include "machine/select_state.h"

enum { MAX_PEELED_OFFSETS = 4 };

uint32_t select_use_count(const Selector *s, Ref ref) {
    return ref < s->state->counted_nodes ? s->state->uses[ref] : 1;
}

bool select_is_in_block(const Selector *s, Ref ref) {
    if (s->state->block_of) return ref < s->state->counted_nodes && s->state->block_of[ref] == s->state->block;
    const Block block = s->fn->blocks.items[s->state->block];
    return block.first <= ref && ref <= block.last;
}

uint32_t select_loop_depth(const Selector *s) { return s->state->cfg.blocks[s->state->block].loop_depth; }

bool select_is_demanded(const Selector *s, Ref ref) {
    return ref < s->state->counted_nodes && s->registers[ref] == DEMANDED;
}

bool select_is_loop_invariant(const Selector *s, Ref ref) {
    const Cfg *cfg = &s->state->cfg;
    const BlockId loop = cfg->blocks[s->state->block].loop;
    if (loop == NO_BLOCK) return false;
    return op_has(op_of(s->fn, ref), FLOATS_FREE) || cfg->blocks[s->state->block_of[ref]].rank < cfg->blocks[loop].rank;
}

Ref start_of_effect_free_run(const Selector *s, Ref limit) {
    Ref first = s->state->effect_free_from;
    while (first > limit && !node_has_effect(node_at(s->fn, first - 1))) first--;
    return s->state->effect_free_from = first;
}

bool select_can_fold(const Selector *s, Ref ref) {
    if (select_use_count(s, ref) != 1) return false;
    const Node *node = node_at(s->fn, ref);
    if (op_is_pure((Op)node->op)) return !select_is_loop_invariant(s, ref);
    return op_has((Op)node->op, READS) && !node_has_effect(node) && select_is_in_block(s, ref) &&
           start_of_effect_free_run(s, ref) <= ref;
}

// Whether the loop's last jump passes the value back to the phi.
static NEVER_INLINE bool is_step_of_phi(const Selector *s, Ref ref, Ref phi) {
    if (!s->state->block_of || select_use_count(s, ref) < 2) return false;
    const List entries = s->state->cfg.blocks[s->state->block_of[phi]].predecessors;
    return node_list(s->fn, block_end(s->fn, entries.items[entries.count - 1])).items[arg_of(s->fn, phi, 0)] == ref;
}

// Takes added constants off a value that counts `1 << scale` times, for as long as the offset stays small.
static ALWAYS_INLINE Ref peel_offset(const Selector *s, Ref ref, uint32_t scale, int32_t *offset) {
    for (uint32_t i = 0; i < MAX_PEELED_OFFSETS; i++) {
        const Node *node = node_at(s->fn, ref);
        if (!is_sum_node(node) || op_of(s->fn, node->args[1]) != OP_CONST) break;
        // The step of an induction variable is computed anyway, and reading the old value after it would cost a copy.
        if (op_of(s->fn, node->args[0]) == OP_PHI && is_step_of_phi(s, ref, node->args[0])) break;
        const Node *constant = node_at(s->fn, node->args[1]);
        const int64_t added = constant->type == TYPE_I64 ? (int64_t)const_bits(constant) : const_signed(constant);
        if (!fits_signed(added, 31) || !fits_signed(*offset + added * (INT64_C(1) << scale), 31)) break;
        *offset += (int32_t)(added * (INT64_C(1) << scale));
        ref = node->args[0];
    }
    return ref;
}

static bool is_near(const Selector *s, Ref ref) { return select_is_in_block(s, ref) || select_can_fold(s, ref); }

// The shift that an address mode could do for this value, or 0.
static uint32_t usable_scale(const Selector *s, Ref ref, uint32_t scales) {
    const Node *node = node_at(s->fn, ref);
    if (node->op != OP_SHL || op_of(s->fn, node->args[1]) != OP_CONST) return 0;
    const uint64_t count = const_bits(node_at(s->fn, node->args[1]));
    return count < 32 && scales >> count & 1 ? (uint32_t)count : 0;
}

// Takes the sum that is the base apart, if its index has one of the scales.
static NEVER_INLINE AddressParts with_index(const Selector *s, AddressParts parts, uint32_t scales) {
    const Node *sum = node_at(s->fn, parts.base);
    if (op_of(s->fn, sum->args[1]) == OP_CONST || !is_near(s, parts.base)) return parts;
    Ref base = sum->args[0], index = sum->args[1];
    if (op_has(op_of(s->fn, index), FLOATS_FREE) ||
        (usable_scale(s, base, scales) && !usable_scale(s, index, scales))) {
        base = sum->args[1];
        index = sum->args[0];
    }
    parts.scale = usable_scale(s, index, scales);
    if (!(scales >> parts.scale & 1)) return parts;
    parts.base = peel_offset(s, base, 0, &parts.offset);
    parts.index = peel_offset(s, parts.scale ? arg_of(s->fn, index, 0) : index, parts.scale, &parts.offset);
    return parts;
}

AddressParts select_parts_of_sum(const Selector *s, Ref address, uint32_t scales) {
    int32_t offset = 0;
    const Ref base = peel_offset(s, address, 0, &offset);
    const AddressParts parts = {.base = base, .offset = offset};
    return scales && is_sum_node(node_at(s->fn, base)) ? with_index(s, parts, scales) : parts;
}

Place select_place(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    switch (node->op) {
    case OP_SLOT: return (Place){.kind = PLACE_SLOT, .id = node->args[0]};
    case OP_INCOMING: return (Place){.kind = PLACE_INCOMING, .offset = (int32_t)node->args[0]};
    case OP_OUTGOING: return (Place){.kind = PLACE_OUTGOING, .offset = (int32_t)node->args[0]};
    case OP_SYMBOL: return (Place){.kind = PLACE_SYMBOL, .id = node->args[0], .offset = (int32_t)node->args[1]};
    default: return (Place){.kind = PLACE_NONE};
    }
}
