// Stores the values that are reloaded: once where they are defined or, if that would run more often,
// wherever they leave a register. Values that are never live together share stack space.
#include "legalize/abi.h"
#include "machine/allocator/frequencies.h"

#include <stdlib.h>

enum { SMALLEST_VECTOR_SLOT = 8, ALIGNED_ENOUGH = 16, SLOT_SIZE_CLASSES = 8, MAX_LOOPS_LEFT = 16 };

// An unaligned slot may straddle two cache lines, which in a loop costs more than a frame pointer does.
void align_wide_spills(Allocator *a) {
    MachineFunction *mf = a->mf;
    const uint32_t widest = mf->target->vector_bytes;
    if (widest <= max_u32(mf->target->arch->abi->stack_alignment, ALIGNED_ENOUGH) ||
        mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK || mf->frame.taker_of_frame_pointer ||
        a->most_vectors_in_loop <= register_count(a, BANK_VECTOR))
        return;
    for (Vreg vreg = 1; vreg < mf->vregs.count; vreg++) {
        if (type_bytes(mf->vregs.items[vreg].type) != widest) continue;
        mf->frame.locals_alignment = max_u32(mf->frame.locals_alignment, widest);
        mf->frame.uses_frame_pointer = true;
    }
}

uint32_t add_spill_slot(Allocator *a, Type type, Point start, Point end) {
    const Target *target = a->mf->target;
    uint32_t size = next_power_of_two(type_bytes(type));
    if (type != target->layout.pointer) size = max_u32(size, SMALLEST_VECTOR_SLOT);
    ARRAY_PUSH(a->arena, a->mf->frame.slots, (FrameSlot){size, min_u32(size, a->mf->frame.locals_alignment), 0});
    ARRAY_PUSH(a->arena, a->slots, (SpillSlot){.start = start, .end = end});
    return a->slots.count - 1;
}

uint32_t spill_slot_of(Allocator *a, Vreg vreg) {
    Travel *travel = own_travel(a, vreg);
    if (travel->slot) return travel->slot - 1;
    const Vreg owner_vreg = travel->slot_owner ? travel->slot_owner : vreg;
    Travel *owners_travel = own_travel(a, owner_vreg);
    if (!owners_travel->slot) {
        // A parameter's slot may be written by any jump to its block.
        const Lifetime *owner = &a->values[owner_vreg];
        const IndexArray *predecessors = &a->mf->blocks.items[owner->block].predecessors;
        Point start = owner->start, end = owner->end;
        for (uint32_t i = 0; owner->is_parameter && i < predecessors->count; i++) {
            start = min_u32(start, a->blocks[predecessors->items[i]].exit - 1);
            end = max_u32(end, a->blocks[predecessors->items[i]].exit);
        }
        owners_travel->slot = add_spill_slot(a, moved_type(a, owner_vreg, owner->units), start, end) + 1;
    }
    travel->slot = owners_travel->slot;
    SpillSlot *slot = &a->slots.items[travel->slot - 1];
    slot->end = max_u32(slot->end, a->values[vreg].end);
    return travel->slot - 1;
}

// The block before the outermost of a natural loop and those around it that is not around the value's definition;
// or NO_BLOCK.
static BlockId hoisted_block(const Allocator *a, const Lifetime *value, BlockId loop) {
    BlockId outermost = NO_BLOCK;
    for (uint32_t level = 0; level < MAX_LOOPS_LEFT && loop != NO_BLOCK && loop > value->block; level++) {
        outermost = loop;
        loop = a->mf->blocks.items[loop].outer_loop;
    }
    return outermost == NO_BLOCK ? NO_BLOCK : a->blocks[outermost].loop->preheader;
}

static void add_site(Allocator *a, SpillSite site, float frequency) {
    own_travel(a, site.vreg)->spill_cost += frequency;
    ARRAY_PUSH(a->arena, a->sites, site);
}

static void add_site_at_exit(Allocator *a, Vreg vreg, BlockId block) {
    Travel *travel = own_travel(a, vreg);
    const BlockState *state = &a->blocks[block];
    if (travel->hoisted_to == block + 1) return;
    travel->hoisted_to = block + 1;
    const PhysReg reg = register_in(a, state->on_exit, vreg);
    if (reg == NO_REG || reg_set_has(&state->on_exit->saved, reg)) return;
    const uint32_t index = first_branch(&a->mf->blocks.items[block].insts);
    add_site(a, (SpillSite){NULL, vreg, block, index, reg, reg_set_has(&state->untouched, reg), false},
             block_frequency(a, block));
}

void note_eviction(Allocator *a, Vreg vreg, PhysReg reg) {
    const Lifetime *value = &a->values[vreg];
    if (value->has_recipe) {
        if (!value->last_use) own_travel(a, vreg)->is_unread = true;
        return;
    }
    if (!a->optimizes) return;
    const MachineBlock *block = &a->mf->blocks.items[a->block];
    const BlockId hoisted = hoisted_block(a, value, block->loop);
    if (hoisted != NO_BLOCK)
        add_site_at_exit(a, vreg, hoisted);
    else
        add_site(a, (SpillSite){NULL, vreg, a->block, a->out.count, reg, reg_set_has(&a->state->untouched, reg), false},
                 block->frequency);
}

void note_edge_eviction(Allocator *a, Vreg vreg, PhysReg reg, JoinEdge *edge) {
    const BlockId hoisted = hoisted_block(a, &a->values[vreg], edge_loop(a, edge));
    if (hoisted != NO_BLOCK || ends_in_plain_jump(a, edge->from)) {
        add_site_at_exit(a, vreg, hoisted != NO_BLOCK ? hoisted : edge->from);
        return;
    }
    const bool reads_entry_value = reg_set_has(&a->blocks[edge->from].untouched, reg);
    add_site(a, (SpillSite){edge, vreg, edge->from, 0, reg, reads_entry_value, false},
             edge_frequency(a, edge->from, edge->to));
}

bool is_spilled_at_def(const Allocator *a, const Lifetime *value) {
    if (value->has_recipe || value->def_reg == NO_REG || a->mf->fn->flags & FUNCTION_CALLS_RETURNS_TWICE) return true;
    const Travel *travel = travel_of(a, value);
    return !a->optimizes || travel->is_stored_by_jumps || travel->spill_cost >= 0.9F * block_frequency(a, value->block);
}

static int compare_keys(uint64_t left, uint64_t right) { return (left > right) - (left < right); }

static int compare_sites(const void *left_site, const void *right_site) {
    const SpillSite *left = left_site, *right = right_site;
    const int order =
        compare_keys((uint64_t)left->block << 32 | left->index, (uint64_t)right->block << 32 | right->index);
    return order ? order : compare_keys(left->vreg, right->vreg);
}

static void choose_sites(Allocator *a) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < a->sites.count; i++) {
        SpillSite site = a->sites.items[i];
        const Lifetime *value = &a->values[site.vreg];
        if (!value->is_reloaded || site.is_needless || is_spilled_at_def(a, value)) continue;
        if (site.fork_edge) site.block = edge_block(a, site.fork_edge);
        a->sites.items[kept++] = site;
    }
    a->sites.count = kept;
    for (uint32_t i = 1; i < a->travels.count; i++) {
        const Vreg vreg = a->travels.items[i].vreg;
        const Lifetime *value = &a->values[vreg];
        if (a->travels.items[i].is_stored_by_jumps) continue;
        if (value->is_reloaded && value->def_reg != NO_REG && is_spilled_at_def(a, value))
            ARRAY_PUSH(a->arena, a->sites,
                       (SpillSite){NULL, vreg, value->block, value->def_index, value->def_reg, false, false});
    }
}

void insert_spills(Allocator *a) {
    choose_sites(a);
    if (!a->sites.count) return;
    qsort(a->sites.items, a->sites.count, sizeof *a->sites.items, compare_sites);
    for (uint32_t first = 0, end = 0; first < a->sites.count; first = end) {
        const SpillSite *sites = a->sites.items;
        while (end < a->sites.count && sites[end].block == sites[first].block) end++;
        InstArray *insts = &a->mf->blocks.items[sites[first].block].insts;
        ARRAY_RESERVE(a->arena, *insts, end - first);
        uint32_t unmoved = insts->count;
        for (uint32_t i = end; i-- > first;) {
            const SpillSite *site = &sites[i];
            MachineInst *gap = &insts->items[site->index + (i - first)];
            memmove(gap + 1, &insts->items[site->index], (unmoved - site->index) * sizeof *gap);
            make_slot_access(a, gap, MI_SPILL, site->reg, spill_slot_of(a, site->vreg),
                             moved_type(a, site->vreg, a->values[site->vreg].units));
            unmoved = site->index;
        }
        insts->count += end - first;
    }
}

void lay_out_spill_slots(Allocator *a) {
    // An event is a point, then whether the slot ends there, then the slot.
    const uint64_t ends = UINT64_C(1) << 32;
    uint64_t *events = ARENA_NEW(a->arena, uint64_t, a->slots.count * 2);
    uint32_t count = 0;
    for (uint32_t i = 0; i < a->slots.count; i++) {
        const SpillSlot *slot = &a->slots.items[i];
        if (!slot->is_used) continue;
        events[count++] = (uint64_t)slot->start << 33 | i;
        if (!(a->mf->fn->flags & FUNCTION_CALLS_RETURNS_TWICE)) events[count++] = (uint64_t)slot->end << 33 | ends | i;
    }
    sort_keys(events, count);
    Frame *frame = &a->mf->frame;
    IndexArray unused[SLOT_SIZE_CLASSES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        FrameSlot *slot = &frame->slots.items[a->first_spill_slot + (uint32_t)events[i]];
        IndexArray *offsets = &unused[floor_log2(slot->size)];
        if (events[i] & ends) {
            ARRAY_PUSH(a->arena, *offsets, slot->offset);
        } else if (offsets->count) {
            slot->offset = offsets->items[--offsets->count];
        } else {
            slot->offset = (uint32_t)align_up(frame->locals_bytes, slot->alignment);
            frame->locals_bytes = slot->offset + slot->size;
        }
    }
    FrameSlot *slots = frame->slots.items + a->first_spill_slot;
    for (uint32_t i = 0; i < a->slots.count; i++)
        if (a->slots.items[i].same_as) slots[i].offset = slots[a->slots.items[i].same_as - 1].offset;
}
