// Decides whether a function has a frame pointer, and adds the prologue and epilogues to its allocated code, through a
// target's hooks.
#include "machine/frame.h"

#include "base/order.h"

#include "legalize/abi.h"
#include "machine/code.h"
#include "machine/defences.h"
#include "machine/inline_assembly.h"
#include "machine/model.h"
#include "machine/passes.h"

void decide_frame_pointer(MachineFunction *mf) {
    const Function *fn = mf->fn;
    Frame *frame = &mf->frame;
    const uint32_t stack_alignment = mf->target->arch->abi->stack_alignment;
    frame->locals_alignment = stack_alignment;
    for (uint32_t i = 0; i < frame->slots.count; i++) {
        frame->locals_alignment = max_u32(frame->locals_alignment, frame->slots.items[i].alignment);
    }
    if (fn->flags & (FUNCTION_KEEPS_FRAME_POINTER | FUNCTION_HAS_DYNAMIC_STACK) ||
        (fn->flags & FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING && frame->has_calls) ||
        frame->locals_alignment > stack_alignment)
        frame->uses_frame_pointer = true;
    if (!frame->taker_of_frame_pointer) return;
    if (fn->flags & FUNCTION_HAS_DYNAMIC_STACK || frame->locals_alignment > stack_alignment)
        fail(mf->arena->errors, ERROR_UNSUPPORTED, frame->taker_of_frame_pointer->position,
             "this inline assembly takes the frame pointer, which its function cannot do without");
    frame->uses_frame_pointer = false;
}

uint64_t frame_saved_registers(const MachineFunction *mf, RegBank bank) {
    const MachineModel *model = mf->target->arch->model;
    uint64_t saved = mf->frame.written.banks[bank] & model->callee_saved.banks[bank];
    if (mf->frame.uses_frame_pointer && bank == BANK_INTEGER) saved &= ~(UINT64_C(1) << model->frame_pointer);
    return saved;
}

void frame_rebase(MachineFunction *mf, MachineInst *inst, PhysReg base, int32_t offset) {
    const uint32_t count = inst->operand_count;
    Operand *operands = ARENA_NEW(mf->arena, Operand, count + 1);
    for (uint32_t i = 0; i < count; i++) operands[i] = inst->operands[i];
    if (inst->place.has_index) operands[count] = operands[count - 1];
    operands[count - inst->place.has_index] = register_operand(base);
    inst->operands = operands;
    inst->operand_count++;
    inst->place.kind = PLACE_REGISTER;
    inst->place.id = 0;
    inst->place.offset = offset;
}

void frame_append_cfi(MachineFunction *mf, InstArray *out, SharedOpcode opcode, uint32_t dwarf_register,
                      int64_t offset) {
    if (!needs_unwind_table(mf)) return;
    MachineInst *inst = machine_append(mf, out, opcode, TYPE_VOID, 0);
    inst->condition = (uint8_t)dwarf_register;
    inst->imm = offset;
}

static void leave_function(MachineFunction *mf, InstArray *out, MachineInst *inst, const FrameHooks *hooks,
                           void *layout, bool code_follows) {
    const uint32_t start = out->count;
    hooks->epilogue(mf, out, layout);
    if (mf->fn->defences & DEFENCE_CLEARS) hooks->clear(mf, out, registers_to_clear(mf, inst));
    hooks->lower(mf, out, inst, layout);
    bool changes_rules = false;
    for (uint32_t i = start; i < out->count; i++) changes_rules |= is_unwind_rule(&out->items[i]);
    if (!changes_rules || !code_follows) return;
    machine_append(mf, out, MI_CFI_RECALL, TYPE_VOID, 0);
    const MachineInst remember = *machine_append(mf, out, MI_CFI_REMEMBER, TYPE_VOID, 0);
    memmove(&out->items[start + 1], &out->items[start], (out->count - 1 - start) * sizeof *out->items);
    out->items[start] = remember;
}

static bool goes_to_hook(const MachineInst *inst, const FrameHooks *hooks) {
    return hooks->lowers_everything || needs_lowering(inst);
}

// Replaces the instructions from `first` on.
static void replace_tail(MachineFunction *mf, InstArray *insts, uint32_t first, const InstArray *tail) {
    if (first + tail->count > insts->capacity) {
        insts->capacity = first + tail->count;
        insts->items =
            memcpy(ARENA_NEW(mf->arena, MachineInst, insts->capacity), insts->items, first * sizeof *tail->items);
    }
    memcpy(insts->items + first, tail->items, tail->count * sizeof *tail->items);
    insts->count = first + tail->count;
}

void frame_finish(MachineFunction *mf, const FrameHooks *hooks, void *layout) {
    InstArray out = {0};
    bool has_frame = false;
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        InstArray *insts = &mf->blocks.items[mf->layout.items[rank]].insts;
        const bool makes_frame = mf->layout.items[rank] == mf->frame.prologue_block;
        has_frame |= makes_frame;
        if (hooks->lower_in_place && !hooks->lower_in_place(mf, *insts, layout) && !makes_frame) continue;
        uint32_t first = 0;
        while (!makes_frame && first < insts->count && !goes_to_hook(&insts->items[first], hooks)) first++;
        if (!makes_frame && first == insts->count) continue;
        out.count = 0;
        ARRAY_RESERVE(mf->arena, out, insts->count - first + 2);
        if (makes_frame) hooks->prologue(mf, &out, layout);
        for (MachineInst *inst = insts->items + first; inst < insts->items + insts->count; inst++) {
            if (!goes_to_hook(inst, hooks) || inst->opcode == MI_ASSEMBLY) {
                ARRAY_PUSH(mf->arena, out, *inst);
                continue;
            }
            const DebugId location = inst->location;
            const uint32_t start = out.count;
            if (has_frame && (inst->opcode == MI_RETURN || inst->opcode == MI_TAIL_CALL))
                leave_function(mf, &out, inst, hooks, layout, rank + 1 < mf->layout.count);
            else if (inst->opcode != MI_NOTHING)
                hooks->lower(mf, &out, inst, layout);
            for (uint32_t i = start; location && i < out.count; i++) out.items[i].location = location;
        }
        if (first == 0 && rank + 1 == mf->layout.count)
            *insts = out;
        else
            replace_tail(mf, insts, first, &out);
    }
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(MI_NOTHING, MI_COPY, MI_JOIN, MI_UNDEF, MI_KEEP, MI_ENTRY);
ASSERT_IN_A_ROW(MI_CFI_DEFINE_FRAME, MI_CFI_SAVED, MI_CFI_RESTORED, MI_CFI_FLIP_SIGNED, MI_CFI_REMEMBER, MI_CFI_RECALL,
                MI_FIRST_TARGET_OPCODE);
ASSERT_IN_A_ROW(PLACE_NONE, PLACE_REGISTER, PLACE_SLOT, PLACE_INCOMING, PLACE_OUTGOING, PLACE_SYMBOL);
