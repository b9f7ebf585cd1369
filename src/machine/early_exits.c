// Shrink-wrapping: lets a function leave by its first tests without ever making its frame.
//
// From the entry on, each block that needs no frame and can branch to a short way out gets a copy of that way, and the
// prologue moves to the block that follows. The copies lie before it, so the unwinding rules need no care. The
// allocator moves parameters to callee-saved registers before the first branch; those moves wait for the prologue too.
#include "machine/frame.h"
#include "machine/model.h"
#include "machine/passes.h"

enum { LONGEST_TEST = 16, LONGEST_EXIT = 8, MOST_MOVES = 8 };

// The moves that have been put off.
typedef struct {
    MachineInst items[MOST_MOVES];
    uint32_t count;
    uint64_t overwritten; // of their sources
} Moves;

static bool needs_frame(const MachineModel *model, PhysReg reg) {
    return reg_set_has(&model->callee_saved, reg) ||
           (reg_bank(reg) == BANK_INTEGER && model->frame_registers >> reg_number(reg) & 1);
}

// Makes the operand read what a move would have. Returns false if it cannot do without the frame or the moves.
static bool adapt_operand(const MachineModel *model, const Moves *moves, const MachineInst *inst, Operand *operand) {
    for (const MachineInst *move = moves->items; move < moves->items + moves->count; move++) {
        const PhysReg to = move->operands[0].reg, from = move->operands[1].reg;
        if (operand->reg != to || moves->overwritten >> from & 1) continue;
        const bool may_change = !operand->flags && model->classes[operand->reg_class].members >> reg_number(from) & 1;
        if (may_change || (inst->opcode == MI_COPY && !(operand->flags & OPERAND_DEF))) operand->reg = from;
        break;
    }
    return !needs_frame(model, operand->reg);
}

static bool append_frameless(MachineFunction *mf, InstArray *out, const MachineInst *inst, Moves *moves) {
    const bool leaves = inst->opcode == MI_RETURN || inst->opcode == MI_TAIL_CALL;
    const bool is_simple = inst->opcode >= MI_FIRST_TARGET_OPCODE || inst->opcode <= MI_COPY || inst->opcode == MI_JUMP;
    if (leaves ? inst->imm != 0 : !is_simple || inst->flags & INST_CALLS) return false;
    if (place_is_in_frame(inst->place)) return false;
    for (uint32_t i = 0; moves->count && i < inst->operand_count; i++)
        if (inst->operands[i].flags & OPERAND_EARLY) return false; // it might come to share a register with a use
    MachineInst copy = *inst;
    copy.operands = ARENA_NEW(mf->arena, Operand, copy.operand_count);
    for (uint32_t i = 0; i < copy.operand_count; i++) {
        copy.operands[i] = inst->operands[i];
        if (!adapt_operand(mf->target->arch->model, moves, inst, &copy.operands[i])) return false;
    }
    for (const Operand *def = copy.operands; def < copy.operands + copy.operand_count && def->flags & OPERAND_DEF;
         def++)
        for (uint32_t i = 0; i < moves->count; i++)
            if (moves->items[i].operands[1].reg == def->reg) moves->overwritten |= UINT64_C(1) << def->reg;
    ARRAY_PUSH(mf->arena, *out, copy);
    return true;
}

static bool is_sheltering(const MachineModel *model, const MachineInst *inst, const Moves *moves) {
    if (inst->opcode != MI_COPY || moves->count == MOST_MOVES) return false;
    const PhysReg to = inst->operands[0].reg;
    for (uint32_t i = 0; i < moves->count; i++)
        if (moves->items[i].operands[0].reg == to) return false;
    return reg_bank(to) == BANK_INTEGER && needs_frame(model, to) && !needs_frame(model, inst->operands[1].reg);
}

static bool copy_test(MachineFunction *mf, InstArray *out, InstArray insts, Moves *moves) {
    for (const MachineInst *inst = insts.items; inst < insts.items + insts.count; inst++) {
        if (is_sheltering(mf->target->arch->model, inst, moves))
            moves->items[moves->count++] = *inst;
        else if (!append_frameless(mf, out, inst, moves))
            return false;
    }
    return !moves->overwritten;
}

// Whether the code from this block on runs straight to a return, soon and without a call.
static bool is_way_out(const MachineFunction *mf, BlockId id) {
    for (uint32_t length = 0;;) {
        const InstArray insts = mf->blocks.items[id].insts;
        length += insts.count;
        if (!insts.count || length > LONGEST_EXIT) return false;
        if (insts.count > 1 && insts.items[insts.count - 2].flags & INST_BRANCHES) return false;
        const MachineInst *last = &ARRAY_LAST(insts);
        for (const MachineInst *inst = insts.items; inst < last; inst++)
            if (inst->flags & INST_CALLS) return false;
        if (last->opcode != MI_JUMP) return last->opcode == MI_RETURN || last->opcode == MI_TAIL_CALL;
        id = last->place.id;
    }
}

static bool copy_way_out(MachineFunction *mf, InstArray *out, BlockId id, Moves moves) {
    for (const MachineInst *inst = mf->blocks.items[id].insts.items;;) {
        if (inst->opcode == MI_JUMP) {
            inst = mf->blocks.items[inst->place.id].insts.items;
            continue;
        }
        if (!append_frameless(mf, out, inst, &moves)) return false;
        if (inst->opcode == MI_RETURN || inst->opcode == MI_TAIL_CALL) return true;
        inst++;
    }
}

static void lead_to_copy(MachineFunction *mf, BlockId test, BlockId exit, InstArray copy) {
    const BlockId id = mf->blocks.count;
    ARRAY_PUSH(
        mf->arena, mf->blocks,
        (MachineBlock){.insts = copy, .predecessors = only_block(mf, test), .loop = NO_BLOCK, .outer_loop = NO_BLOCK});
    MachineBlock *block = &mf->blocks.items[test], *old = &mf->blocks.items[exit];
    for (uint32_t i = 0; i < 2; i++) {
        if (block->insts.items[block->insts.count - 1 - i].place.id == exit)
            block->insts.items[block->insts.count - 1 - i].place.id = id;
        if (block->successors.items[i] == exit) block->successors.items[i] = id;
    }
    if (old->predecessors.count > 1) return;
    old->insts.count = 1; // so it is left out
    old->insts.items[0] = jump_to_block(id);
}

// Gives the block that comes after the test, or 0 if the frame is needed first.
static BlockId pass_test(MachineFunction *mf, BlockId id, Moves *moves) {
    const MachineBlock *blocks = mf->blocks.items, *block = &blocks[id];
    const InstArray insts = block->insts;
    if (block->successors.count != 2 || insts.count < 2 || insts.count > LONGEST_TEST) return 0;
    const MachineInst *jump = &ARRAY_LAST(insts), *branch = jump - 1;
    if (jump->opcode != MI_JUMP || branch->place.kind != PLACE_BLOCK ||
        (insts.count > 2 && branch[-1].flags & INST_BRANCHES))
        return 0;
    const bool jumps_out = is_way_out(mf, jump->place.id);
    const BlockId exit = (jumps_out ? jump : branch)->place.id, next = (jumps_out ? branch : jump)->place.id;
    const bool is_next_in_order =
        next == id + 1 || (next == id + 2 && exit == id + 1 && blocks[exit].predecessors.count == 1);
    if (!is_next_in_order || exit == next || blocks[next].predecessors.count != 1 || blocks[next].is_cold ||
        !(jumps_out || is_way_out(mf, exit)))
        return 0;
    Moves later = *moves;
    InstArray test = {0}, way_out = {0};
    if (!copy_test(mf, &test, insts, &later) || !copy_way_out(mf, &way_out, exit, later)) return 0;
    *moves = later;
    mf->blocks.items[id].insts = test;
    lead_to_copy(mf, id, exit, way_out);
    return next;
}

// Whatever else a function asks for may have to happen at its entry.
static bool may_defer_prologue(const MachineFunction *mf) {
    const uint32_t harmless = FUNCTION_NEEDS_UNWIND_TABLE | FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING |
                              FUNCTION_HAS_NO_RED_ZONE | FUNCTION_MARKS_LIFETIMES | FUNCTION_RESERVES_FRAME_POINTER |
                              FUNCTION_NEEDS_NO_512_BITS | FUNCTION_PREFERS_512_BITS | FUNCTION_PREFERS_FEWER_BITS;
    return mf->target->arch->model->frame_registers && !(mf->fn->flags & ~harmless) && !mf->fn->handlers &&
           !mf->fn->defences && !mf->labels.count && !mf->frame.argument_room &&
           (mf->frame.has_calls || frame_saved_registers(mf, BANK_INTEGER));
}

void defer_prologue(MachineFunction *mf, uint32_t selected_count) {
    if (!may_defer_prologue(mf)) return;
    Moves moves;
    moves.count = 0;
    moves.overwritten = 0;
    BlockId id = 0;
    for (BlockId next; id + 2 < selected_count && (next = pass_test(mf, id, &moves));) id = next;
    if (!id) return;
    // The first instruction makes the block like no other, so that it is neither left out nor jumped to.
    InstArray *insts = &mf->blocks.items[id].insts, out = {0};
    ARRAY_PUSH(mf->arena, out, (MachineInst){.opcode = MI_NOTHING, .imm = 1});
    for (uint32_t i = 0; i < moves.count; i++) ARRAY_PUSH(mf->arena, out, moves.items[i]);
    for (uint32_t i = 0; i < insts->count; i++) ARRAY_PUSH(mf->arena, out, insts->items[i]);
    *insts = out;
    mf->frame.prologue_block = id;
}
