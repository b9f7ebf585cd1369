// Moves pure work down to the conditional block that alone needs it. As with hoisting, a node is not moved in
// the function, only selected as part of another block.
#include "machine/select_state.h"

// How far up the dominator tree to look for a better block, before leaving a node where it is.
enum { MAX_CLIMB = 6 };

// Where a value's users so far lie in the walk of the dominator tree. All zeros if it has none.
typedef struct {
    uint32_t inverted_first, last;
} UserSpan;

typedef struct {
    Selector *s;
    const CfgBlock *blocks;
    BlockId *by_tree_place;
    UserSpan *users; // by Ref
} Sinker;

static inline void note_user(UserSpan *span, uint32_t place) {
    *span = (UserSpan){max_u32(span->inverted_first, ~place), max_u32(span->last, place)};
}

// A block with only a jump would otherwise vanish, and one with several ways in may run whenever `home` does.
static BlockId choose_block(const Sinker *k, BlockId home, UserSpan users) {
    const Function *fn = k->s->fn;
    BlockId id = k->by_tree_place[~users.inverted_first];
    for (uint32_t step = 0; step < MAX_CLIMB && id != home; step++, id = k->blocks[id].dominator) {
        const CfgBlock *block = &k->blocks[id];
        const Block nodes = fn->blocks.items[id];
        if (users.last < block->tree_end && block->loop == k->blocks[home].loop && block->predecessors.count == 1 &&
            (nodes.first < nodes.last || op_of(fn, nodes.last) != OP_JUMP))
            return id;
    }
    return home;
}

static bool may_fold_load(const Selector *s, const Node *node) {
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (op_of(s->fn, node->args[i]) == OP_LOAD && s->state->uses[node->args[i]] == 1) return true;
    return false;
}

static void sink(const Selector *s, Ref ref, BlockId to) {
    SelectorState *state = s->state;
    MovedNodes *moved = &state->moved[to];
    state->block_of[ref] = to;
    state->moved_before[ref] = NO_REF;
    *(moved->first_sunk ? &state->moved_before[moved->first_sunk] : &moved->last_sunk) = ref;
    moved->first_sunk = ref;
}

static void sink_from_block(const Sinker *k, BlockId id) {
    const Selector *s = k->s;
    const Block block = s->fn->blocks.items[id];
    const Node *nodes = s->fn->nodes.items;
    const BlockId *block_of = s->state->block_of;
    const uint32_t own_place = k->blocks[id].tree_first;
    UserSpan *users = k->users;
    for (Ref ref = block.last; ref >= block.first; ref--) {
        const Node *node = &nodes[ref];
        const uint32_t first_place = ~users[ref].inverted_first;
        if ((first_place == UINT32_MAX) & !node_has_effect(node)) continue;
        const bool is_movable = !op_has((Op)node->op, READS | EFFECT | PINNED | FLOATS_FREE | READS_MODE);
        if ((first_place > own_place) & is_movable && block_of[ref] == id && !may_fold_load(s, node)) {
            const BlockId to = choose_block(k, id, users[ref]);
            if (to != id) sink(s, ref, to);
        }
        const uint32_t place = block_of[ref] == id ? own_place : k->blocks[block_of[ref]].tree_first;
        const Operands operands = node_operands(node);
        note_user(&users[operands.refs[0]], place);
        note_user(&users[operands.refs[1]], place);
        note_user(&users[operands.refs[2]], place);
        if (!op_has((Op)node->op, HAS_LIST)) continue;
        const List list = node_list(s->fn, node);
        for (uint32_t i = 0; i < list.count; i++) note_user(&users[list.items[i]], place);
    }
}

void sink_to_users(Selector *s) {
    const Cfg *cfg = &s->state->cfg;
    const Sinker k = {s, cfg->blocks, ARENA_NEW(s->mf->arena, BlockId, cfg->count),
                      ARENA_ZEROED(s->mf->arena, UserSpan, s->fn->nodes.count)};
    for (uint32_t rank = 0; rank < cfg->count; rank++)
        k.by_tree_place[cfg->blocks[cfg->order[rank]].tree_first] = cfg->order[rank];
    for (uint32_t rank = cfg->count; rank--;) sink_from_block(&k, cfg->order[rank]);
}
