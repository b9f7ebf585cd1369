// Gives a function's own slots their offsets, above the spill slots. Small ones come first, where short offsets reach
// them. Under a stack protector the order is that of SlotKind, so that an array that overruns meets only other arrays
// on its way to the guard.
#include "legalize/abi.h"
#include "machine/passes.h"

enum { MAX_LOCALS_BYTES = 1 << 30, INDEX_BITS = 29, KIND_SHIFT = 61 };

static SlotKind kind_of(const MachineFunction *mf, uint32_t slot) {
    return slot < mf->fn->slots.count ? mf->fn->slots.items[slot].kind : SLOT_PLAIN;
}

// Of the protected arrays of one kind, the first to be declared is nearest the guard.
static uint64_t order_key(const MachineFunction *mf, uint32_t slot) {
    const SlotKind kind = kind_of(mf, slot);
    const uint32_t rank = kind >= SLOT_SMALL_ARRAY ? ~slot : mf->frame.slots.items[slot].size;
    return (uint64_t)kind << KIND_SHIFT | (uint64_t)rank << INDEX_BITS | slot;
}

static FrameSlot *slot_of_key(const MachineFunction *mf, uint64_t key) {
    return &mf->frame.slots.items[key & low_mask(INDEX_BITS)];
}

// Padding under the guard would hide a short overrun.
static void close_gaps_under_guard(const MachineFunction *mf, const uint64_t *keys, uint32_t count) {
    for (uint32_t i = count; i > 1 && keys[i - 2] >> KIND_SHIFT >= SLOT_SMALL_ARRAY; i--) {
        FrameSlot *slot = slot_of_key(mf, keys[i - 2]);
        slot->offset = (slot_of_key(mf, keys[i - 1])->offset - slot->size) & ~(slot->alignment - 1);
    }
}

void lay_out_own_slots(MachineFunction *mf, uint32_t slot_count) {
    Frame *frame = &mf->frame;
    uint64_t *keys = ARENA_NEW(mf->arena, uint64_t, slot_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < slot_count; i++)
        if (frame->slots.items[i].size) keys[count++] = order_key(mf, i);
    sort_keys(keys, count);
    uint64_t end = frame->locals_bytes;
    for (uint32_t i = 0; i < count; i++) {
        FrameSlot *slot = slot_of_key(mf, keys[i]);
        end = align_up(end, slot->alignment);
        slot->offset = (uint32_t)end;
        end += slot->size;
    }
    if (end > MAX_LOCALS_BYTES) function_fail(mf->fn, ERROR_LIMIT, "the stack frame is larger than 1 GiB");
    close_gaps_under_guard(mf, keys, count);
    frame->locals_bytes = (uint32_t)align_up(end, mf->target->arch->abi->stack_alignment);
}
