// Takes selected code through the remaining passes, and settles the frame around them.
#include "machine/passes.h"

#include "legalize/abi.h"
#include "machine/model.h"

static void decide_frame_pointer(MachineFunction *mf) {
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
}

void machine_complete(MachineFunction *mf) {
    const MachineModel *model = mf->target->arch->model;
    decide_frame_pointer(mf);
    if (model->before_allocation) model->before_allocation(mf);
    const uint32_t own_slots = mf->frame.slots.count;
    const uint32_t selected_blocks = mf->blocks.count;
    allocate_registers(mf);
    lay_out_blocks(mf, selected_blocks);
    lay_out_own_slots(mf, own_slots);
    model->finish(mf);
}
