// Merges the equal ends of blocks that jump to one place.
//
// Of the blocks that go there after the same last instruction, the first to be met keeps its tail. Each other loses as
// much as the two have in common, and jumps into the first, which is cut there. That costs nothing if the keeper falls
// through to the place, or the other block is all tail and vanishes. Any other merger adds a jump to what runs, so it
// must save a few instructions, and not lie on a loop's busiest ways. A function without a frame instead
// gets copies of its return.
#include "machine/frame.h"
#include "machine/passes.h"

enum { SHORTEST_TAIL = 3 };

#define BUSY_SHARE 0.2F

typedef struct {
    MachineFunction *mf;
    uint32_t selected_count;
    BlockId *keepers; // by the hash of a block's end, plus one
    uint32_t shift;   // of that hash
} Merger;

static bool are_equal(const MachineInst *x, const MachineInst *y) {
    if (x->opcode != y->opcode || x->imm != y->imm || x->type != y->type || x->condition != y->condition ||
        x->operand_count != y->operand_count ||
        (x->call | y->call) & (CALL_RETURNS_TWICE | CALL_IS_UNTRACKED | CALL_STAYS_APART))
        return false;
    const Place p = x->place, q = y->place;
    if (p.kind != q.kind || p.mode != q.mode || p.scale != q.scale || p.has_base != q.has_base ||
        p.has_index != q.has_index || p.id != q.id || p.offset != q.offset)
        return false;
    for (uint32_t i = 0; i < x->operand_count; i++)
        if (x->operands[i].reg != y->operands[i].reg) return false;
    return true;
}

// Of what comes before their jumps. The flags never pass from one block to another, so their readers stay.
static uint32_t common_length(const InstArray *one, const InstArray *other) {
    const MachineInst *x = &ARRAY_LAST(*one), *y = &ARRAY_LAST(*other);
    const uint32_t most = min_u32(one->count, other->count) - 1;
    uint32_t length = 0;
    if (x->place.id != y->place.id) return 0;
    for (; length < most; length++) {
        x--;
        y--;
        if (!are_equal(x, y) || x->flags & INST_READS_FLAGS) break;
    }
    return length;
}

static inline bool has_tail(const MachineBlock *block) {
    const InstArray insts = block->insts;
    return insts.count > 1 && ARRAY_LAST(insts).opcode == MI_JUMP &&
           !(insts.items[insts.count - 2].flags & INST_BRANCHES) && !block->landing_pad;
}

static inline BlockId *keeper_for(const Merger *m, BlockId id) {
    const MachineInst *jump = &ARRAY_LAST(m->mf->blocks.items[id].insts), *last = jump - 1;
    const uint32_t reg = last->operand_count ? last->operands[0].reg : 0;
    const uint32_t mixed = ((jump->place.id * 31 + last->opcode) * 31 + reg) * 31 + (uint32_t)last->imm +
                           (last->place.id + (uint32_t)last->place.offset) * 1021;
    return &m->keepers[mixed * UINT32_C(0x9E3779B1) >> m->shift];
}

static void replace_tail(MachineFunction *mf, BlockId id, uint32_t length, BlockId to) {
    MachineBlock *block = &mf->blocks.items[id];
    block->insts.count -= length;
    ARRAY_LAST(block->insts) = jump_to_block(to);
    block->successors = only_block(mf, to);
}

// Gives a block that is the last `length` instructions of this one.
static BlockId cut_off(const Merger *m, BlockId id, uint32_t length) {
    MachineFunction *mf = m->mf;
    MachineBlock tail = mf->blocks.items[id];
    if (tail.insts.count == length + 1 && id != 0) return id;
    const size_t size = (length + 1) * sizeof(MachineInst);
    tail.insts = (InstArray){arena_copy(mf->arena, &ARRAY_LAST(tail.insts) - length, size), length + 1, length + 1};
    tail.predecessors = only_block(mf, id);
    ARRAY_PUSH(mf->arena, mf->blocks, tail);
    const BlockId cut = mf->blocks.count - 1;
    replace_tail(mf, id, length, cut);
    *keeper_for(m, cut) = cut + 1;
    if (has_tail(&mf->blocks.items[id])) *keeper_for(m, id) = id + 1;
    return cut;
}

static bool is_worth_merging(const Merger *m, BlockId id, BlockId keeper, uint32_t length) {
    const MachineBlock *blocks = m->mf->blocks.items, *block = &blocks[id];
    const BlockId to = ARRAY_LAST(block->insts).place.id;
    if (block->loop != blocks[keeper].loop || blocks[keeper].is_cold > block->is_cold) return false;
    if (id + 1 == to && !block->is_cold) return false; // it falls through itself
    const bool falls_through = to >= m->selected_count ? blocks[to].predecessors.items[0] == keeper : keeper + 1 == to;
    if (falls_through || block->is_cold) return true;
    const bool is_busy = block->loop != NO_BLOCK && block->frequency > BUSY_SHARE * blocks[block->loop].frequency;
    return !is_busy && (length >= SHORTEST_TAIL || length + 1 == block->insts.count);
}

// Returns whether the block has lost some.
static inline bool merge_once(const Merger *m, BlockId id) {
    MachineFunction *mf = m->mf;
    BlockId *entry = keeper_for(m, id);
    const BlockId keeper = *entry - 1;
    const bool is_known = *entry && keeper != id && has_tail(&mf->blocks.items[keeper]);
    const uint32_t length = is_known ? common_length(&mf->blocks.items[id].insts, &mf->blocks.items[keeper].insts) : 0;
    if (!length) *entry = id + 1;
    if (!length || !is_worth_merging(m, id, keeper, length)) return false;
    replace_tail(mf, id, length, cut_off(m, keeper, length));
    return true;
}

// Where there is no frame to take down, a short way out is no longer than the jump to it.
static bool copy_return(MachineFunction *mf, BlockId id, InstArray way_out) {
    enum { LONGEST_RETURN = 2 };
    if (mf->frame.has_calls || way_out.count - 1 >= LONGEST_RETURN || ARRAY_LAST(way_out).opcode != MI_RETURN)
        return false;
    if (mf->frame.slots.count || frame_saved_registers(mf, BANK_INTEGER) || frame_saved_registers(mf, BANK_VECTOR))
        return false;
    const uint32_t first = way_out.items->opcode;
    if (first < MI_FIRST_TARGET_OPCODE && first != MI_COPY && first != MI_RETURN) return false;
    MachineBlock *block = &mf->blocks.items[id];
    block->insts.count--;
    block->successors.count = 0;
    for (uint32_t i = 0; i < way_out.count; i++) {
        MachineInst copy = way_out.items[i];
        copy.operands = ARENA_NEW(mf->arena, Operand, copy.operand_count);
        for (uint32_t k = 0; k < copy.operand_count; k++) copy.operands[k] = way_out.items[i].operands[k];
        ARRAY_PUSH(mf->arena, block->insts, copy);
    }
    return true;
}

// Going backward meets first the block that lies just before a join.
void merge_tails(MachineFunction *mf, uint32_t selected_count) {
    const uint32_t bits = ceil_log2(mf->blocks.count);
    const Merger m = {mf, selected_count, ARENA_ZEROED(mf->arena, BlockId, (size_t)1 << bits), 32 - bits};
    for (BlockId id = mf->blocks.count; id-- > 0;) {
        if (!has_tail(&mf->blocks.items[id])) continue;
        Place *target = &ARRAY_LAST(mf->blocks.items[id].insts).place;
        const InstArray next = mf->blocks.items[target->id].insts;
        if (next.count == 1 && next.items->opcode == MI_JUMP && mf->blocks.items[target->id].loop != target->id)
            target->id = next.items->place.id;
        if (target->id != id + 1 && copy_return(mf, id, mf->blocks.items[target->id].insts)) continue;
        while (merge_once(&m, id) && has_tail(&mf->blocks.items[id])) continue;
    }
}
