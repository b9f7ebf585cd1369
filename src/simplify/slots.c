// Cytron's construction: a piece of a slot gets a phi at the iterated dominance frontier of its stores, and a walk down
// the dominator tree then knows what each load would read. Phis that nothing needs are dropped by the next pass.
// An access that is not just one piece is put together from those under it, or taken apart into them.
#include "simplify/slots.h"

#include "ir/rewriter.h"
#include "simplify/bytes.h"
#include "simplify/pieces.h"

// Frontiers and phis can grow with the square of a function's size. Past this much work, a piece that would need
// them stays in memory.
enum { BASE_WORK = 250000, WORK_PER_NODE = 32 };

// So many pieces of aggregates may have phis, which keeps well below the limit for one block.
enum { MOST_CARRIED_PIECES = 4096 };

// A slot whose address was kept in another can be promoted once that one is.
enum { MOST_ROUNDS = 3 };

typedef struct {
    bool stays_in_memory;
    bool is_live_in;    // some block reads it before writing it
    BlockId last_store; // plus one
    IndexArray storing_blocks;
    Ref value; // during the walk
} Variable;

typedef struct {
    uint32_t piece;
    Ref previous;
    uint32_t scope_end; // the place in the walk from which the assignment no longer holds
} Assignment;

typedef struct {
    Rewriter rewriter;
    Pieces found;
    ByteEditor editor;
    Variable *variables;    // by piece
    bool *keeps_memory;     // by slot
    IndexArray *phi_pieces; // by BlockId
    BlockId *edge_blocks;   // by BlockId: the block that was last put on an edge to it
    ARRAY(Assignment) assignments;
    int64_t work_left;
    bool has_freed_address;
} Promotion;

static const Piece *piece_at(const Promotion *p, uint32_t piece) { return &p->found.pieces.items[piece]; }

static void find_stores(Promotion *p, Arena *arena) {
    const SlotAccess *access = p->found.accesses.items, *end = access + p->found.accesses.count;
    for (; access < end; access++) {
        if (!p->found.slots[access->at.slot - 1].is_cut) continue;
        const PieceRange range = pieces_under(&p->found, access->at, access->size);
        for (uint32_t i = range.first; i < range.end; i++) {
            const Piece *piece = piece_at(p, i);
            Variable *variable = &p->variables[i];
            if (variable->last_store == access->block + 1) continue;
            variable->is_live_in |= !access->writes || access->at.offset > piece->offset ||
                                    access->at.offset + access->size < piece->offset + piece->size;
            if (!access->writes) continue;
            variable->last_store = access->block + 1;
            ARRAY_PUSH(arena, variable->storing_blocks, access->block);
        }
    }
}

// They are incomplete if no work is left.
static IndexArray *find_frontiers(Promotion *p, Arena *arena) {
    const Cfg *cfg = &p->rewriter.cfg;
    IndexArray *frontiers = ARENA_ZEROED(arena, IndexArray, p->rewriter.old->blocks.count);
    for (uint32_t rank = 1; rank < cfg->count && p->work_left > 0; rank++) {
        const BlockId join = cfg->order[rank];
        const CfgBlock *block = &cfg->blocks[join];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            for (BlockId at = block->predecessors.items[i]; at != block->dominator; at = cfg->blocks[at].dominator) {
                if (frontiers[at].count && ARRAY_LAST(frontiers[at]) == join) break;
                ARRAY_PUSH(arena, frontiers[at], join);
                p->work_left--;
            }
        }
    }
    return frontiers;
}

static void place_phis(Promotion *p, Arena *arena) {
    p->work_left = BASE_WORK + WORK_PER_NODE * (int64_t)p->rewriter.old->nodes.count;
    const IndexArray *frontiers = find_frontiers(p, arena);
    for (uint32_t piece = 0, carried = 0; piece < p->found.pieces.count; piece++) {
        Variable *variable = &p->variables[piece];
        const uint32_t slot = piece_at(p, piece)->slot;
        if (!variable->is_live_in) continue;
        variable->stays_in_memory =
            p->work_left <= 0 || (!p->found.slots[slot].is_uniform && ++carried > MOST_CARRIED_PIECES);
        p->keeps_memory[slot] |= variable->stays_in_memory;
        IndexArray *pending = &variable->storing_blocks;
        while (!variable->stays_in_memory && pending->count) {
            const IndexArray frontier = frontiers[pending->items[--pending->count]];
            p->work_left -= frontier.count;
            for (uint32_t i = 0; i < frontier.count; i++) {
                IndexArray *phis = &p->phi_pieces[frontier.items[i]];
                if (phis->count && ARRAY_LAST(*phis) == piece) continue;
                ARRAY_PUSH(arena, *phis, piece);
                ARRAY_PUSH(arena, *pending, frontier.items[i]);
                p->work_left -= p->rewriter.cfg.blocks[frontier.items[i]].predecessors.count;
            }
        }
    }
}

static Ref slot_of(Promotion *p, const Piece *piece) {
    return build_node(&p->rewriter.builder, OP_SLOT, 0, p->rewriter.old->module->layout.pointer, piece->slot, 0, 0);
}

static uint32_t slot_access(const Promotion *p, const Piece *piece) {
    return floor_log2(p->rewriter.old->slots.items[piece->slot].alignment);
}

static void assign(Promotion *p, uint32_t number, Ref value) {
    Builder *b = &p->rewriter.builder;
    Variable *variable = &p->variables[number];
    if (variable->stays_in_memory) {
        const Piece *piece = piece_at(p, number);
        build_store(b, value, slot_of(p, piece), piece->offset, slot_access(p, piece));
        return;
    }
    ARRAY_PUSH(b->fn->arena, p->assignments,
               (Assignment){number, variable->value, p->rewriter.cfg.blocks[b->block].tree_end});
    variable->value = value;
}

static Ref current_value(Promotion *p, uint32_t number) {
    Builder *b = &p->rewriter.builder;
    const Variable *variable = &p->variables[number];
    const Piece *piece = piece_at(p, number);
    if (variable->value != NO_REF) return variable->value;
    if (!variable->stays_in_memory) return build_undef(b, piece->type);
    return build_load(b, piece->type, slot_of(p, piece), piece->offset, slot_access(p, piece));
}

// What an access has of one piece.
typedef struct {
    uint32_t in_piece, in_access; // where it starts
    Type type;
} Overlap;

// `type` is that of the access, or TYPE_VOID.
static Overlap overlap_of(const Piece *piece, uint32_t offset, uint32_t size, Type type) {
    const uint32_t start = max_u32(offset, piece->offset);
    const uint32_t shared = min_u32(offset + size, piece->offset + piece->size) - start;
    if (shared != size || type == TYPE_VOID) type = shared == piece->size ? piece->type : type_of_bytes(shared);
    return (Overlap){start - piece->offset, start - offset, type};
}

static Type in_whole_bytes(Type type) { return type_bits(type) % 8 ? integer_type(type_bytes(type) * 8) : type; }

static Ref read_slot(Promotion *p, SlotOffset at, Type wanted) {
    Builder *b = &p->rewriter.builder;
    const CutSlot *slot = &p->found.slots[at.slot - 1];
    if (slot->is_uniform) return build_cast(b, OP_BITCAST, wanted, current_value(p, slot->pieces.first));
    const Type type = in_whole_bytes(wanted);
    const PieceRange range = pieces_under(&p->found, at, type_bytes(type));
    Ref value = build_undef(b, type);
    for (uint32_t i = range.first; i < range.end; i++) {
        const Overlap overlap = overlap_of(piece_at(p, i), at.offset, type_bytes(type), type);
        const Ref part = read_bytes(&p->editor, current_value(p, i), overlap.in_piece, overlap.type);
        value = replace_bytes(&p->editor, value, overlap.in_access, part);
    }
    return build_cast(b, OP_TRUNC, wanted, value);
}

static void write_slot(Promotion *p, SlotOffset at, Ref value) {
    Builder *b = &p->rewriter.builder;
    const CutSlot *slot = &p->found.slots[at.slot - 1];
    if (slot->is_uniform) {
        assign(p, slot->pieces.first, build_cast(b, OP_BITCAST, piece_at(p, slot->pieces.first)->type, value));
        return;
    }
    const Type type = in_whole_bytes(type_of(b->fn, value));
    const PieceRange range = pieces_under(&p->found, at, type_bytes(type));
    value = build_cast(b, OP_ZEXT, type, value);
    for (uint32_t i = range.first; i < range.end; i++) {
        const Piece *piece = piece_at(p, i);
        const Overlap overlap = overlap_of(piece, at.offset, type_bytes(type), type);
        const Ref part = read_bytes(&p->editor, value, overlap.in_access, overlap.type);
        const Ref old = type_bytes(overlap.type) == piece->size ? build_undef(b, piece->type) : current_value(p, i);
        assign(p, i, replace_bytes(&p->editor, old, overlap.in_piece, part));
    }
}

// Its slot is 0 unless that is cut.
static SlotOffset cut_address(const Promotion *p, Ref address) {
    const SlotOffset at = p->found.addresses[address];
    return at.slot && p->found.slots[at.slot - 1].is_cut ? at : (SlotOffset){0};
}

// A memcpy, memmove or memset goes piece by piece, and reads all before it writes.
static void move_pieces(Promotion *p, const Node *node, SlotOffset to, SlotOffset from) {
    Rewriter *r = &p->rewriter;
    Builder *b = &r->builder;
    const uint32_t size = (uint32_t)const_bits(node_at(r->old, node->args[2]));
    const uint32_t access = node->aux & ACCESS_ALIGNMENT_MASK;
    const SlotOffset guide = to.slot ? to : from;
    const PieceRange range = pieces_under(&p->found, guide, size);
    const Ref source = rewriter_value(r, node->args[1]);
    Ref values[MOST_PIECES_AT_ONCE];
    for (uint32_t i = range.first; i < range.end; i++) {
        const Overlap part = overlap_of(piece_at(p, i), guide.offset, size, TYPE_VOID);
        values[i - range.first] = node->op == OP_MEMSET ? repeat_byte(b, part.type, source)
                                  : from.slot
                                      ? read_slot(p, (SlotOffset){from.slot, from.offset + part.in_access}, part.type)
                                      : build_load(b, part.type, source, part.in_access, access);
    }
    for (uint32_t i = range.first; i < range.end; i++) {
        const uint32_t offset = overlap_of(piece_at(p, i), guide.offset, size, TYPE_VOID).in_access;
        const Ref value = values[i - range.first];
        if (to.slot)
            write_slot(p, (SlotOffset){to.slot, to.offset + offset}, value);
        else if (op_of(b->fn, value) != OP_UNDEF)
            build_store(b, value, rewriter_value(r, node->args[0]), offset, access);
    }
}

// Returns false if the node has nothing to do with the slots that are cut.
static bool rewrite_access(Promotion *p, Ref ref, const Node *node) {
    Rewriter *r = &p->rewriter;
    const SlotOffset at = cut_address(p, node_operands(node).refs[0]);
    const bool copies = node->op == OP_MEMCPY || node->op == OP_MEMMOVE;
    const SlotOffset from = copies ? cut_address(p, node->args[1]) : (SlotOffset){0};
    if ((!at.slot && !from.slot) || node->op == OP_ADD) return false;
    if (op_marks_lifetime((Op)node->op)) return !p->keeps_memory[at.slot - 1];
    if (node->op == OP_LOAD) {
        r->values[ref] = read_slot(p, at, node->type);
    } else if (node->op == OP_STORE) {
        p->has_freed_address |= op_of(r->old, node->args[1]) == OP_SLOT || p->found.addresses[node->args[1]].slot;
        write_slot(p, at, rewriter_value(r, node->args[1]));
    } else {
        move_pieces(p, node, at, from);
    }
    return true;
}

static void rewrite_jump(Promotion *p, const Node *jump) {
    Builder *b = &p->rewriter.builder;
    const List phis = rewriter_phis_after(&p->rewriter, jump);
    const IndexArray pieces = p->phi_pieces[jump->args[2]];
    Ref *inputs = rewriter_jump_values(&p->rewriter, jump, phis, pieces.count);
    for (uint32_t i = 0; i < pieces.count; i++) inputs[phis.count + i] = current_value(p, pieces.items[i]);
    build_jump(b, jump->args[2], inputs, phis.count + pieces.count);
}

// A branch or a jump table passes no values, so each of its edges to a block that gains phis gets a block that does.
static void pass_values_from_fork(Promotion *p, BlockId fork) {
    Builder *b = &p->rewriter.builder;
    const List successors = block_successors(p->rewriter.old, fork);
    const BlockId first_added = b->fn->blocks.count;
    for (uint32_t i = 0; i < successors.count; i++) {
        const BlockId to = successors.items[i];
        const IndexArray pieces = p->phi_pieces[to];
        if (!pieces.count) continue;
        if (p->edge_blocks[to] < first_added) {
            builder_begin_block(b, p->edge_blocks[to] = function_add_block(b->fn));
            Ref *inputs = ARENA_NEW(b->fn->arena, Ref, pieces.count);
            for (uint32_t k = 0; k < pieces.count; k++) inputs[k] = current_value(p, pieces.items[k]);
            build_jump(b, to, inputs, pieces.count);
        }
        Node *end = &b->fn->nodes.items[b->fn->blocks.items[fork].last];
        *(end->op != OP_JUMP_TABLE ? &end->args[1 + i] : &b->fn->lists.items[end->args[2] + 1 + i]) =
            p->edge_blocks[to];
    }
}

static void rewrite_block(Promotion *p, BlockId id) {
    Rewriter *r = &p->rewriter;
    Builder *b = &r->builder;
    builder_begin_block(b, id);
    const List phis = rewriter_phis(r, id);
    for (uint32_t i = 0; i < phis.count; i++)
        r->values[phis.items[i]] = build_phi(b, type_of(r->old, phis.items[i]), i);
    for (uint32_t i = 0; i < p->phi_pieces[id].count; i++) {
        const uint32_t piece = p->phi_pieces[id].items[i];
        assign(p, piece, build_phi(b, piece_at(p, piece)->type, phis.count + i));
    }
    for (Ref ref = r->old->blocks.items[id].first; ref <= r->old->blocks.items[id].last; ref++) {
        const Node *old = node_at(r->old, ref);
        if (!rewriter_needs_in_body(r, ref)) continue;
        rewriter_reach(r, ref);
        if (rewrite_access(p, ref, old)) continue;
        if (old->op == OP_JUMP) {
            rewrite_jump(p, old);
        } else {
            Node node;
            rewriter_translate(r, old, &node);
            r->values[ref] = builder_emit(b, &node);
        }
    }
    if (block_end(r->old, id)->op != OP_JUMP) pass_values_from_fork(p, id);
}

static Function *promote_pieces(Promotion *p, const Function *fn, const Target *target, Arena *arena) {
    rewriter_init(&p->rewriter, fn, target, arena, builder_emit);
    p->editor.b = &p->rewriter.builder;
    p->variables = ARENA_ZEROED(arena, Variable, p->found.pieces.count);
    p->keeps_memory = ARENA_ZEROED(arena, bool, fn->slots.count);
    p->phi_pieces = ARENA_ZEROED(arena, IndexArray, fn->blocks.count);
    p->edge_blocks = ARENA_ZEROED(arena, BlockId, fn->blocks.count);
    find_stores(p, arena);
    place_phis(p, arena);

    const Cfg *cfg = &p->rewriter.cfg;
    BlockId *walk = ARENA_NEW(arena, BlockId, cfg->count);
    for (uint32_t rank = 0; rank < cfg->count; rank++)
        walk[cfg->blocks[cfg->order[rank]].tree_first] = cfg->order[rank];
    for (uint32_t place = 0; place < cfg->count; place++) {
        for (; p->assignments.count && ARRAY_LAST(p->assignments).scope_end <= place; p->assignments.count--)
            p->variables[ARRAY_LAST(p->assignments).piece].value = ARRAY_LAST(p->assignments).previous;
        rewrite_block(p, walk[place]);
    }
    return rewriter_finish(&p->rewriter);
}

Function *promote_slots(Function *fn, const Target *target, Arena *arena) {
    for (uint32_t round = 0; round < MOST_ROUNDS && fn->slots.count; round++) {
        const Cfg flow = cfg_analyze(fn, arena);
        fn->uses = count_uses(fn, &flow, arena);
        Pieces found;
        if (!find_pieces(fn, &flow, &found, arena)) break;
        Promotion p = {.found = found};
        fn = promote_pieces(&p, fn, target, arena);
        if (!p.has_freed_address) break;
    }
    return fn;
}
