// Takes selected code through the remaining passes, and settles the frame around them.
#include "machine/passes.h"

#include "legalize/abi.h"
#include "machine/model.h"

static const float assumed_loop_rounds = 8, cold_rarity = 64;

static float edge_weight(const MachineBlock *from, const MachineBlock *to) {
    if (to->is_cold && !from->is_cold) return 1.0F / cold_rarity;
    return to->loop_depth < from->loop_depth ? 1.0F / (assumed_loop_rounds - 1) : 1;
}

static const float *estimate_frequencies(const MachineFunction *mf) {
    float *frequencies = ARENA_ZEROED(mf->arena, float, mf->blocks.count);
    frequencies[0] = 1;
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        const MachineBlock *block = &mf->blocks.items[id];
        const IndexArray *successors = &block->successors;
        if (block->loop == id) frequencies[id] *= assumed_loop_rounds;
        float total = 0;
        for (uint32_t i = 0; i < successors->count; i++)
            total += edge_weight(block, &mf->blocks.items[successors->items[i]]);
        for (uint32_t i = 0; i < successors->count; i++) {
            const BlockId to = successors->items[i];
            if (to > id) frequencies[to] += frequencies[id] * edge_weight(block, &mf->blocks.items[to]) / total;
        }
    }
    return frequencies;
}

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
    const float *frequencies = estimate_frequencies(mf);
    allocate_registers(mf, frequencies);
    lay_out_blocks(mf, frequencies);
    lay_out_own_slots(mf, own_slots);
    model->finish(mf);
}
