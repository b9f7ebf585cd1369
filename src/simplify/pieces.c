// A slot is cut where an access starts or ends, with two exceptions. Nothing cuts a vector, whose lanes are inserted
// and extracted instead. And a read does not cut a scalar that is stored whole, since a shift gives it its part.
#include "simplify/pieces.h"

#include "ir/constant.h"
#include "simplify/bytes.h"

// A slot that needs more than these stays in memory. A gap is bytes that are only copied.
enum { LARGEST_PIECE = 128, MOST_GAP_BYTES = 128, GAP_PIECE = 16 };

typedef struct {
    const Function *fn;
    Arena *arena;
    Pieces *found;
    BlockId block;
    bool calls_setjmp;
} Finder;

static inline SlotOffset address_of(const Finder *f, Ref ref) {
    SlotOffset *address = &f->found->addresses[ref];
    if (!address->slot && op_of(f->fn, ref) == OP_SLOT) {
        address->slot = arg_of(f->fn, ref, 0) + 1;
        f->found->slots[address->slot - 1].unknown_uses += f->fn->uses[ref];
    }
    return *address;
}

static void add_access(const Finder *f, SlotOffset at, uint64_t size, Type type, bool writes) {
    Pieces *found = f->found;
    CutSlot *slot = &found->slots[at.slot - 1];
    if (!size || size > f->fn->slots.items[at.slot - 1].size - at.offset) return;
    const SlotAccess *last = slot->last_access ? &found->accesses.items[slot->last_access - 1] : NULL;
    slot->is_uniform =
        !at.offset && type != TYPE_VOID && (!last || (slot->is_uniform && type_bits(last->type) == type_bits(type)));
    ARRAY_PUSH(f->arena, found->accesses, (SlotAccess){at, (uint32_t)size, type, f->block, slot->last_access, writes});
    slot->last_access = found->accesses.count;
    slot->unknown_uses--;
}

static void add_block_access(const Finder *f, const Node *node, Ref address, bool writes) {
    const SlotOffset at = address_of(f, address);
    const Node *size = node_at(f->fn, node->args[2]);
    if (at.slot && size->op == OP_CONST) add_access(f, at, const_bits(size), TYPE_VOID, writes);
}

// For a node whose first operand may be an address in a slot.
static void look_at(Finder *f, Ref ref) {
    const Function *fn = f->fn;
    const Node *node = node_at(fn, ref);
    const Op op = (Op)node->op;
    if (!fn->uses[ref] && !node_has_effect(node)) return;
    const SlotOffset at = address_of(f, node->args[0]);
    if (op != OP_ADD && node->aux & ACCESS_VOLATILE) return;
    if (op == OP_MEMCPY || op == OP_MEMMOVE) add_block_access(f, node, node->args[1], false);
    if (!at.slot) return;
    CutSlot *slot = &f->found->slots[at.slot - 1];
    if (op == OP_LOAD || op == OP_STORE) {
        const Type type = op == OP_LOAD ? node->type : type_of(fn, node->args[1]);
        add_access(f, at, type_bytes(type), type, op == OP_STORE);
    } else if (op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET) {
        add_block_access(f, node, node->args[0], true);
    } else if (op_marks_lifetime(op)) {
        slot->unknown_uses--;
    } else if (op == OP_ADD && op_of(fn, node->args[1]) == OP_CONST) {
        const uint64_t offset = at.offset + (uint64_t)const_signed(node_at(fn, node->args[1]));
        if (offset > fn->slots.items[at.slot - 1].size) return;
        f->found->addresses[ref] = (SlotOffset){at.slot, (uint32_t)offset};
        slot->unknown_uses += fn->uses[ref] - 1;
    }
}

static void find_accesses(Finder *f, const Cfg *cfg) {
    enum { IGNORED, IF_IN_SLOT, ALWAYS, CALL };
    static const uint8_t interest[OP_COUNT] = {[OP_LOAD] = IF_IN_SLOT,
                                               [OP_STORE] = IF_IN_SLOT,
                                               [OP_ADD] = IF_IN_SLOT,
                                               [OP_MEMSET] = IF_IN_SLOT,
                                               [OP_LIFETIME_START] = IF_IN_SLOT,
                                               [OP_LIFETIME_END] = IF_IN_SLOT,
                                               [OP_MEMCPY] = ALWAYS,
                                               [OP_MEMMOVE] = ALWAYS,
                                               [OP_CALL] = CALL};
    const Node *nodes = f->fn->nodes.items;
    const SlotOffset *addresses = f->found->addresses;
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const Block block = f->fn->blocks.items[f->block = cfg->order[rank]];
        for (const Node *node = nodes + block.first, *end = nodes + block.last; node < end; node++) {
            const uint8_t kind = interest[node->op];
            if (kind == IGNORED) continue;
            if (kind == CALL)
                f->calls_setjmp |= node->aux & CALL_RETURNS_TWICE;
            else if (addresses[node->args[0]].slot || nodes[node->args[0]].op == OP_SLOT || kind == ALWAYS)
                look_at(f, (Ref)(node - nodes));
        }
    }
}

PieceRange pieces_under(const Pieces *pieces, SlotOffset at, uint32_t size) {
    const PieceRange all = pieces->slots[at.slot - 1].pieces;
    const Piece *items = pieces->pieces.items;
    uint32_t first = all.first;
    for (uint32_t end = all.end; first < end;) {
        const uint32_t middle = first + (end - first) / 2;
        if (items[middle].offset + items[middle].size <= at.offset)
            first = middle + 1;
        else
            end = middle;
    }
    uint32_t end = first;
    while (end < all.end && items[end].offset < at.offset + size) end++;
    return (PieceRange){first, end};
}

// The ends of accesses are sorted by offset, then ends before starts, and then by these.
typedef enum { VECTOR, SCALAR_STORE, SCALAR_LOAD, BLOCK_WRITE, BLOCK_READ, EDGE_KINDS } EdgeKind;
enum { EDGE_STARTS = 8, EDGE_OFFSET_SHIFT = 4 };

static EdgeKind kind_of(const SlotAccess *access) {
    if (access->type == TYPE_VOID) return access->writes ? BLOCK_WRITE : BLOCK_READ;
    return is_vector(access->type) ? VECTOR : access->writes ? SCALAR_STORE : SCALAR_LOAD;
}

static const SlotAccess *access_numbered(const Pieces *found, uint32_t number) {
    return number ? &found->accesses.items[number - 1] : NULL;
}

// Returns how many there are, or 0 if a vector's lanes are not such as a register has.
static uint32_t sort_edges(const Finder *f, const CutSlot *slot, uint64_t **edges) {
    const SlotAccess *last = access_numbered(f->found, slot->last_access);
    uint32_t count = 0;
    for (const SlotAccess *access = last; access; access = access_numbered(f->found, access->previous)) count += 2;
    uint64_t *next = *edges = ARENA_NEW(f->arena, uint64_t, count);
    for (const SlotAccess *access = last; access; access = access_numbered(f->found, access->previous)) {
        if (is_vector(access->type) && !has_plain_lanes(access->type)) return 0;
        *next++ = (uint64_t)access->at.offset << EDGE_OFFSET_SHIFT | EDGE_STARTS | kind_of(access);
        *next++ = (uint64_t)(access->at.offset + access->size) << EDGE_OFFSET_SHIFT | kind_of(access);
    }
    sort_keys(*edges, count);
    return count;
}

// Adds the bytes between two cuts, given the kinds of access that have any of them. Returns false past a limit.
static bool add_pieces(const Finder *f, Piece piece, uint32_t kinds, uint32_t *gap_bytes) {
    Pieces *found = f->found;
    if (kinds & (1U << VECTOR | 1U << SCALAR_STORE | 1U << SCALAR_LOAD)) {
        const uint32_t lane = min_u32(UINT32_C(1) << trailing_zeros(piece.size), type_bytes(TYPE_I32));
        if (piece.size > LARGEST_PIECE) return false;
        piece.type =
            kinds & 1U << VECTOR ? vector_of_bytes(integer_type(lane * 8), piece.size) : integer_type(piece.size * 8);
        ARRAY_PUSH(f->arena, found->pieces, piece);
        return true;
    }
    if (!(kinds & 1U << BLOCK_READ)) return true;
    *gap_bytes += piece.size;
    if (*gap_bytes > MOST_GAP_BYTES) return false;
    for (uint32_t offset = piece.offset, end = offset + piece.size; offset < end; offset += piece.size) {
        piece.size = min_u32(UINT32_C(1) << floor_log2(end - offset), GAP_PIECE);
        ARRAY_PUSH(f->arena, found->pieces, (Piece){piece.slot, offset, piece.size, type_of_bytes(piece.size)});
    }
    return true;
}

static bool cut_at_edges(const Finder *f, uint32_t slot, const uint64_t *edges, uint32_t count) {
    uint32_t open[EDGE_KINDS] = {0}, start = 0, kinds = 0, gap_bytes = 0;
    for (uint32_t i = 0; i < count;) {
        const uint32_t offset = (uint32_t)(edges[i] >> EDGE_OFFSET_SHIFT), first = i;
        bool is_written_edge = false;
        for (; i < count && edges[i] >> EDGE_OFFSET_SHIFT == offset; i++) {
            const EdgeKind kind = (EdgeKind)(edges[i] % EDGE_STARTS);
            is_written_edge |= kind != SCALAR_LOAD && kind != BLOCK_READ;
            open[kind] -= !(edges[i] & EDGE_STARTS);
        }
        if (!open[VECTOR] && (is_written_edge || !open[SCALAR_STORE])) {
            if (!add_pieces(f, (Piece){slot, start, offset - start, TYPE_VOID}, kinds, &gap_bytes)) return false;
            start = offset;
            kinds = 0;
        }
        for (uint32_t k = first; k < i; k++) open[edges[k] % EDGE_STARTS] += (edges[k] & EDGE_STARTS) != 0;
        for (uint32_t kind = 0; kind < EDGE_KINDS; kind++) kinds |= (uint32_t)(open[kind] != 0) << kind;
    }
    return true;
}

// A piece takes the type of the first access that is just that piece. Returns false past a limit.
static bool choose_types(const Finder *f, const CutSlot *slot) {
    const Pieces *found = f->found;
    for (const SlotAccess *access = access_numbered(found, slot->last_access); access;
         access = access_numbered(found, access->previous)) {
        const PieceRange range = pieces_under(found, access->at, access->size);
        if (range.end - range.first > MOST_PIECES_AT_ONCE) return false;
        if (access->type == TYPE_VOID) continue;
        Piece *piece = &found->pieces.items[range.first];
        if (piece->offset == access->at.offset && type_bits(access->type) == piece->size * 8 &&
            is_vector(access->type) == is_vector(piece->type))
            piece->type = access->type;
    }
    return true;
}

static bool cut_slot(const Finder *f, uint32_t number) {
    Pieces *found = f->found;
    CutSlot *slot = &found->slots[number];
    const SlotAccess *last = access_numbered(found, slot->last_access);
    slot->pieces = (PieceRange){found->pieces.count, found->pieces.count + 1};
    if (slot->is_uniform) {
        const SlotAccess *first = last;
        while (first->previous) first = access_numbered(found, first->previous);
        ARRAY_PUSH(f->arena, found->pieces, (Piece){number, 0, first->size, first->type});
        return true;
    }
    uint64_t *edges = NULL;
    const uint32_t count = sort_edges(f, slot, &edges);
    bool is_cut = count && cut_at_edges(f, number, edges, count);
    slot->pieces.end = found->pieces.count;
    is_cut = is_cut && choose_types(f, slot);
    if (!is_cut) found->pieces.count = slot->pieces.first;
    return is_cut;
}

bool find_pieces(const Function *fn, const Cfg *cfg, Pieces *found, Arena *arena) {
    *found = (Pieces){.addresses = ARENA_ZEROED(arena, SlotOffset, fn->nodes.count),
                      .slots = ARENA_ZEROED(arena, CutSlot, fn->slots.count)};
    Finder f = {.fn = fn, .arena = arena, .found = found};
    find_accesses(&f, cfg);
    // After a longjmp, memory holds the latest value of a variable, and a register an older one.
    if (f.calls_setjmp) return false;
    bool has_any = false;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        CutSlot *slot = &found->slots[i];
        slot->is_cut = !slot->unknown_uses && (!slot->last_access || cut_slot(&f, i));
        has_any |= slot->is_cut && slot->last_access;
    }
    return has_any;
}
