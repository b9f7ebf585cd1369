// AArch64 frames. Downward from the caller's stack pointer lie any room for a tail call's arguments, the saved
// registers, with the frame record lowest, then the locals, any dynamic allocations, and the outgoing arguments.
#include "machine/frame.h"
#include "target/aarch64/arch.h"
#include "target/aarch64/finish_expand.h"

enum { MAX_SAVES = 12, DWARF_FIRST_VECTOR = 64, ADDEND_LIMIT = 1 << 12 };

// A call touches no stack, so by convention a function that probes leaves at most this much untouched.
enum { UNPROBED_BYTES = 1024 };

// One or two registers, stored together.
typedef struct {
    PhysReg first, second;
    int32_t offset; // from the bottom of the save area
} Save;

typedef struct {
    Save saves[MAX_SAVES];
    uint32_t save_count;
    int32_t save_bytes;
    int64_t outgoing_bytes, lower_bytes; // the latter with the locals
    bool is_realigned, is_dynamic, saves_link;
} Layout;

static void add_saves(Layout *layout, RegBank bank, uint64_t numbers) {
    while (numbers) {
        PhysReg pair[2] = {NO_REG, NO_REG};
        const int32_t offset = layout->save_bytes;
        for (uint32_t i = 0; i < 2 && numbers; i++, numbers &= numbers - 1) {
            pair[i] = (PhysReg)(bank * BANK_SIZE + trailing_zeros(numbers));
            layout->save_bytes += 8;
        }
        layout->saves[layout->save_count++] = (Save){pair[0], pair[1], offset};
    }
}

static Layout lay_out(const MachineFunction *mf) {
    const Frame *frame = &mf->frame;
    const uint64_t link = UINT64_C(1) << A64_LINK;
    Layout layout = {.is_dynamic = mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK};
    layout.is_realigned = frame->locals_alignment > 16 && !layout.is_dynamic;
    uint64_t general = frame_saved_registers(mf, BANK_INTEGER);
    if (frame->uses_frame_pointer)
        add_saves(&layout, BANK_INTEGER, UINT64_C(1) << A64_FRAME | link);
    else if (frame->has_calls || reg_set_has(&frame->written, A64_LINK))
        general |= link;
    layout.saves_link = frame->uses_frame_pointer || general & link;
    add_saves(&layout, BANK_INTEGER, general);
    add_saves(&layout, BANK_VECTOR, frame_saved_registers(mf, BANK_VECTOR));
    layout.save_bytes = (int32_t)align_up((uint64_t)layout.save_bytes, 16);
    layout.outgoing_bytes =
        (int64_t)align_up(mf->fn->outgoing_bytes, layout.is_realigned ? frame->locals_alignment : 16);
    layout.lower_bytes = layout.outgoing_bytes + frame->locals_bytes;
    return layout;
}

// Here and below, depths and offsets count from under the room for arguments.
static void put_rule(Assembler a, SharedOpcode rule, PhysReg reg, int64_t offset) {
    if (reg == NO_REG) return;
    if (rule != MI_CFI_RESTORED) offset += (rule == MI_CFI_SAVED ? -1 : 1) * (int64_t)a.mf->frame.argument_room;
    frame_append_cfi(a.mf, a.out, rule, reg_number(reg) + (reg_bank(reg) == BANK_VECTOR ? DWARF_FIRST_VECTOR : 0),
                     offset);
}

// The first save also makes room for them all, and its load gives that back.
static void put_save(Assembler a, const Layout *layout, uint32_t index, bool loads) {
    static const uint32_t opcodes[BANK_COUNT][2][2] = {{{A64_STR, A64_LDR}, {A64_STP, A64_LDP}},
                                                       {{A64_VSTR, A64_VLDR}, {A64_VSTP, A64_VLDP}}};
    const Save save = layout->saves[index];
    const bool is_pair = save.second != NO_REG;
    const uint32_t opcode = opcodes[reg_bank(save.first)][is_pair][loads];
    const Type type = reg_bank(save.first) == BANK_VECTOR ? TYPE_F64 : TYPE_I64;
    Place place = {.kind = PLACE_REGISTER, .offset = save.offset};
    if (index == 0) {
        place.mode = loads ? MODE_POST : MODE_PRE;
        place.offset = loads ? layout->save_bytes : -layout->save_bytes;
    }
    (is_pair ? PUT(a, opcode, type, save.first, save.second, A64_SP) : PUT(a, opcode, type, save.first, A64_SP))
        ->place = place;
}

// Moves the stack pointer from one depth below the caller's to another. That may take two instructions, and the
// unwind table must be right between them too.
static void move_stack(Assembler a, int64_t from, int64_t to) {
    const int64_t depths[] = {to - (to - from) % ADDEND_LIMIT, to};
    for (uint32_t i = 0; i < COUNT_OF(depths); from = depths[i++]) {
        if (depths[i] == from) continue;
        aarch64_put_sum(a, A64_SP, A64_SP, from - depths[i]);
        if (!a.mf->frame.uses_frame_pointer) put_rule(a, MI_CFI_DEFINE_FRAME, A64_SP, depths[i]);
    }
}

static void prologue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    const Assembler a = {mf, out};
    if (mf->fn->defences) aarch64_defend_entry(a, layout->saves_link);
    move_stack(a, -(int64_t)mf->frame.argument_room, 0);
    for (uint32_t i = 0; i < layout->save_count; i++) {
        put_save(a, layout, i, false);
        if (i == 0) put_rule(a, MI_CFI_DEFINE_FRAME, A64_SP, layout->save_bytes);
    }
    if (mf->frame.uses_frame_pointer) {
        aarch64_put_sum(a, A64_FRAME, A64_SP, 0);
        put_rule(a, MI_CFI_DEFINE_FRAME, A64_FRAME, layout->save_bytes);
    }
    for (uint32_t i = 0; i < layout->save_count; i++) {
        const Save save = layout->saves[i];
        put_rule(a, MI_CFI_SAVED, save.first, save.offset - layout->save_bytes);
        put_rule(a, MI_CFI_SAVED, save.second, save.offset + 8 - layout->save_bytes);
    }
    const uint64_t reach = (uint64_t)layout->lower_bytes + (layout->is_realigned ? mf->frame.locals_alignment : 0);
    const bool probes = mf->fn->flags & FUNCTION_PROBES_STACK && reach > UNPROBED_BYTES;
    if (probes) aarch64_put_probes(a, reach);
    if (layout->is_realigned) {
        aarch64_put_sum(a, A64_SCRATCH, A64_SP, -layout->lower_bytes);
        PUT(a, A64_AND_IMM, TYPE_I64, A64_SP, A64_SCRATCH)->imm = -(int64_t)mf->frame.locals_alignment;
    } else {
        move_stack(a, layout->save_bytes, layout->save_bytes + layout->lower_bytes);
    }
    if (probes) PUT(a, A64_LDR, TYPE_I64, A64_ZR, A64_SP)->place.kind = PLACE_REGISTER;
}

static void epilogue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    const Assembler a = {mf, out};
    if (layout->is_realigned || layout->is_dynamic)
        aarch64_put_sum(a, A64_SP, A64_FRAME, 0);
    else
        move_stack(a, layout->save_bytes + layout->lower_bytes, layout->save_bytes);
    for (uint32_t i = layout->save_count; i-- > 0;) put_save(a, layout, i, true);
    if (layout->save_count) put_rule(a, MI_CFI_DEFINE_FRAME, A64_SP, 0);
    for (uint32_t i = 0; i < layout->save_count; i++) {
        put_rule(a, MI_CFI_RESTORED, layout->saves[i].first, 0);
        put_rule(a, MI_CFI_RESTORED, layout->saves[i].second, 0);
    }
    if (mf->fn->defences) aarch64_defend_exit(a, layout->saves_link);
}

static FrameAddress locate(const MachineFunction *mf, const Layout *layout, Place place) {
    const int64_t offset = frame_area_offset(mf, place) + (place.kind == PLACE_INCOMING ? mf->frame.argument_room : 0);
    if (place.kind == PLACE_OUTGOING) return (FrameAddress){A64_SP, offset};
    if (place.kind == PLACE_SLOT)
        return layout->is_dynamic ? (FrameAddress){A64_FRAME, offset - mf->frame.locals_bytes}
                                  : (FrameAddress){A64_SP, offset + layout->outgoing_bytes};
    if (mf->frame.uses_frame_pointer) return (FrameAddress){A64_FRAME, offset + layout->save_bytes};
    return (FrameAddress){A64_SP, offset + layout->save_bytes + layout->lower_bytes};
}

static bool reaches(const MachineInst *inst, int64_t offset) {
    const uint32_t bytes = access_bytes(inst->opcode, inst->type);
    return address_kind(inst->opcode) == FIELD_ADDRESS ? is_access_offset(offset, bytes)
                                                       : is_pair_offset(offset, bytes);
}

static void put_frame_access(Assembler a, const Layout *layout, MachineInst *inst) {
    FrameAddress at = locate(a.mf, layout, inst->place);
    if (inst->opcode == A64_ADDRESS) {
        aarch64_put_sum(a, inst->operands[0].reg, at.base, at.offset);
        return;
    }
    if (!reaches(inst, at.offset)) {
        const int64_t rest = reaches(inst, at.offset & 0xFFF) ? at.offset & 0xFFF : 0;
        aarch64_put_sum(a, A64_SCRATCH, at.base, at.offset - rest);
        at = (FrameAddress){A64_SCRATCH, rest};
    }
    frame_rebase(a.mf, inst, at.base, (int32_t)at.offset);
    ARRAY_PUSH(a.mf->arena, *a.out, *inst);
}

// Turns the instruction into another with the same operands.
static void become(MachineInst *inst, uint32_t opcode, Type type) {
    inst->opcode = (uint16_t)opcode;
    inst->type = type;
    inst->flags = aarch64_row(opcode)->flags;
}

static void become_branch(MachineInst *call) {
    const bool is_tail = call->opcode == MI_TAIL_CALL;
    if (call->place.kind == PLACE_SYMBOL) {
        become(call, is_tail ? A64_B : A64_BL, TYPE_VOID);
        call->operand_count = 0;
    } else {
        become(call, is_tail ? A64_BR : A64_BLR, TYPE_I64);
        call->operands += call->operand_count - 1;
        call->operand_count = 1;
    }
}

// After the epilogue, gives back the room for arguments and adds the instruction's own shift.
static void pop_arguments(Assembler a, const MachineInst *inst) {
    const int64_t bytes = inst->imm + a.mf->frame.argument_room;
    if (!bytes) return;
    aarch64_put_sum(a, A64_SP, A64_SP, bytes);
    put_rule(a, MI_CFI_DEFINE_FRAME, A64_SP, -(int64_t)a.mf->frame.argument_room);
}

static void put_call(Assembler a, const Layout *layout, MachineInst *inst) {
    const bool is_tail = inst->opcode == MI_TAIL_CALL;
    if (is_tail) pop_arguments(a, inst);
    become_branch(inst);
    ARRAY_PUSH(a.mf->arena, *a.out, *inst);
    if (is_tail || !inst->imm) return;
    // Takes back what a `tailcc` callee has popped.
    const int64_t depth = layout->save_bytes + layout->lower_bytes;
    if (!a.mf->frame.uses_frame_pointer) put_rule(a, MI_CFI_DEFINE_FRAME, A64_SP, depth - inst->imm);
    move_stack(a, depth - inst->imm, depth);
}

// Returns false if the place is out of one instruction's reach.
static bool reach_frame_in_place(MachineFunction *mf, MachineInst *inst, const Layout *layout) {
    const FrameAddress at = locate(mf, layout, inst->place);
    const bool is_sum = inst->opcode == A64_ADDRESS;
    if (is_sum ? at.offset < 0 || at.offset >= ADDEND_LIMIT : inst->flags & INST_EXPANDS || !reaches(inst, at.offset))
        return false;
    frame_rebase(mf, inst, at.base, (int32_t)at.offset);
    if (!is_sum) return true;
    become(inst, A64_ADD_IMM, TYPE_I64);
    inst->imm = at.offset;
    inst->place = (Place){.kind = PLACE_NONE};
    return true;
}

// Returns false if the instruction needs `lower`.
static inline bool lower_one_in_place(MachineFunction *mf, MachineInst *inst, const Layout *layout) {
    switch (inst->opcode) {
    case MI_COPY:
        if (reg_bank(inst->operands[0].reg) == BANK_INTEGER)
            become(inst, A64_MOV, TYPE_I64);
        else
            become(inst, A64_VMOV, VECTOR_TYPE(TYPE_I8, 16));
        return true;
    case MI_CALL:
        if (inst->imm) return false;
        become_branch(inst);
        return true;
    case A64_CONSTANT:
        if ((uint64_t)inst->imm > UINT16_MAX) return false;
        become(inst, A64_MOVZ, TYPE_I32);
        return true;
    case MI_SPILL: inst->opcode = reg_bank(inst->operands[0].reg) == BANK_VECTOR ? A64_VSTR : A64_STR; break;
    case MI_RELOAD: inst->opcode = reg_bank(inst->operands[0].reg) == BANK_VECTOR ? A64_VLDR : A64_LDR; break;
    default: break;
    }
    return place_is_in_frame(inst->place) && reach_frame_in_place(mf, inst, layout);
}

static bool lower_in_place(MachineFunction *mf, InstArray insts, void *context) {
    bool is_any_left = false;
    for (MachineInst *inst = insts.items, *end = inst + insts.count; inst != end; inst++)
        if (needs_lowering(inst)) is_any_left |= !lower_one_in_place(mf, inst, context);
    return is_any_left;
}

static void lower(MachineFunction *mf, InstArray *out, MachineInst *inst, void *context) {
    const Assembler a = {mf, out};
    switch (inst->opcode) {
    case MI_CALL:
    case MI_TAIL_CALL: put_call(a, context, inst); return;
    case MI_RETURN:
        pop_arguments(a, inst);
        aarch64_put(a, A64_RET, TYPE_VOID, NULL, 0);
        return;
    default: break;
    }
    if (aarch64_row(inst->opcode)->registers && inst->place.offset && inst->place.mode == MODE_PLAIN) {
        Operand *base = &inst->operands[inst->operand_count - 1];
        aarch64_put_sum(a, A64_SCRATCH, base->reg, inst->place.offset);
        *base = register_operand(A64_SCRATCH);
        inst->place.offset = 0;
    }
    if (place_is_in_frame(inst->place))
        put_frame_access(a, context, inst);
    else if (aarch64_row(inst->opcode)->flags & INST_EXPANDS)
        aarch64_expand(a, inst);
    else
        ARRAY_PUSH(mf->arena, *out, *inst);
}

void aarch64_finish(MachineFunction *mf) {
    static const FrameHooks hooks = {.prologue = prologue,
                                     .epilogue = epilogue,
                                     .lower = lower,
                                     .lower_in_place = lower_in_place,
                                     .clear = aarch64_clear_registers};
    Layout layout = lay_out(mf);
    if (mf->target->optimization) aarch64_fold_steps(mf);
    if (mf->fn->defences) aarch64_prepare_defences(mf);
    frame_finish(mf, &hooks, &layout);
    if (mf->target->optimization && layout.lower_bytes) aarch64_pair_spills(mf);
    if (target_has(mf->target, A64_FIX_835769)) aarch64_avoid_erratum(mf);
}
