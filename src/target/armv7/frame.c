// Lays out the frame, and adds the prologue and epilogues. From the top down:
// room for r0 to r3 if they are to adjoin the stack arguments, or for a tail call's arguments; saved core registers,
// saved D registers, locals, outgoing arguments. The frame pointer, if any, points at its own saved value.
#include "machine/frame.h"

#include "target/armv7/finish_expand.h"
#include "target/armv7/frame.h"

enum { CALLEE_SAVED_CORE = 0xFF0, ARGUMENT_ROOM = 16, PAGE_BYTES = 4096 };

static bool needs_argument_room(const Function *fn) {
    const Signature *signature = signature_at(fn->module, fn->signature);
    for (uint32_t i = 0; i < signature->param_count; i++)
        if (signature->params[i].flags & PARAM_BY_VALUE) return true;
    return signature->is_variadic;
}

static bool allocates_link(const MachineFunction *mf) { return reg_set_has(&mf->frame.written, ARM_LR); }

// How far below the saved registers the frame may reach, if that has to be probed; else 0.
static uint32_t probed_bytes(const MachineFunction *mf) {
    const uint32_t reach = mf->fn->outgoing_bytes + mf->frame.locals_bytes + 2 * mf->frame.locals_alignment;
    return mf->fn->flags & FUNCTION_PROBES_STACK && reach >= PAGE_BYTES ? reach : 0;
}

// A call touches no stack, and the caller may have left most of a page untouched: a push must come before any locals.
static bool must_push(const MachineFunction *mf) {
    return mf->fn->flags & FUNCTION_PROBES_STACK && (mf->frame.locals_bytes || probed_bytes(mf));
}

// `target_notes` is set if the code needs the link register as a scratch.
Layout armv7_lay_out(const MachineFunction *mf) {
    Layout l = {.room = max_u32(needs_argument_room(mf->fn) ? ARGUMENT_ROOM : 0, mf->frame.argument_room),
                .core_registers = (uint32_t)frame_saved_registers(mf, BANK_INTEGER),
                .outgoing = (uint32_t)align_up(mf->fn->outgoing_bytes,
                                               max_u32(mf->frame.locals_alignment, ARM_STACK_ALIGNMENT))};
    if (mf->frame.uses_frame_pointer) l.core_registers |= 1 << ARM_FP;
    if (l.core_registers || mf->frame.has_calls || mf->target_notes || allocates_link(mf) || must_push(mf))
        l.core_registers |= 1 << ARM_LR;
    const uint32_t unsaved = CALLEE_SAVED_CORE & ~l.core_registers;
    if (count_ones(l.core_registers) & 1) l.core_registers |= unsaved & -unsaved;
    const uint64_t doubles = frame_saved_registers(mf, BANK_VECTOR);
    if (doubles) {
        l.first_double = trailing_zeros(doubles);
        l.double_count = floor_log2(doubles) + 1 - l.first_double;
    }
    l.adjustment = l.outgoing + mf->frame.locals_bytes + (count_ones(l.core_registers) & 1) * 4;
    l.below_frame_pointer = count_ones(l.core_registers & low_mask(ARM_FP)) * 4 + l.double_count * 8;
    return l;
}

static bool realigns(const MachineFunction *mf) {
    return mf->frame.uses_frame_pointer && mf->frame.locals_alignment > ARM_STACK_ALIGNMENT &&
           !(mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK);
}

bool armv7_moves_stack(const MachineFunction *mf) { return realigns(mf) || mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK; }

static FrameAddress locate(const MachineFunction *mf, const Layout *l, Place place) {
    const int64_t offset = frame_area_offset(mf, place);
    if (place.kind == PLACE_OUTGOING) return (FrameAddress){ARM_SP, offset};
    if (place.kind == PLACE_INCOMING) {
        if (mf->frame.uses_frame_pointer) return (FrameAddress){ARM_FP, offset + 8 + l->room};
        return (FrameAddress){ARM_SP, offset + l->adjustment +
                                          (l->double_count * 8 + count_ones(l->core_registers) * 4 + l->room)};
    }
    if (!(mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK)) return (FrameAddress){ARM_SP, offset + l->outgoing};
    return (FrameAddress){ARM_FP, offset + l->outgoing - l->adjustment - l->below_frame_pointer};
}

static uint32_t access_opcode(const MachineInst *inst) {
    if (inst->opcode != MI_SPILL && inst->opcode != MI_RELOAD) return inst->opcode;
    if (reg_bank(inst->operands[0].reg) == BANK_INTEGER) return inst->opcode == MI_SPILL ? ARM_STR : ARM_LDR;
    return inst->opcode == MI_SPILL ? ARM_VSTR : ARM_VLDR;
}

static bool is_in_reach(const MachineInst *inst, FrameAddress location) {
    const ArmExtra address = armv7_form(access_opcode(inst))->extra;
    return armv7_offset_fits(address, location.offset) &&
           armv7_offset_fits(address, location.offset + (armv7_is_quad(inst->type) ? 8 : 0));
}

static bool needs_scratch(const MachineFunction *mf, const Layout *l) {
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const InstArray *insts = &mf->blocks.items[mf->layout.items[rank]].insts;
        for (const MachineInst *inst = insts->items; inst < insts->items + insts->count; inst++)
            if (place_is_in_frame(inst->place) && inst->opcode != ARM_ADDRESS &&
                !is_in_reach(inst, locate(mf, l, inst->place)))
                return true;
    }
    return false;
}

// Touches a word in each page, from the top down. The link register has been saved.
static void probe(Assembler code, uint32_t bytes) {
    armv7_add_offset(code, ARM_IP, ARM_SP, -(int64_t)align_up(bytes, 4));
    PUT(code, ARM_MOV, TYPE_I32, 0, ARM_LR, ARM_SP);
    const uint32_t start = code.out->count;
    armv7_add_offset(code, ARM_LR, ARM_LR, -PAGE_BYTES);
    PUT(code, ARM_CMP, TYPE_I32, 0, ARM_LR, ARM_IP);
    PUT(code, ARM_MOV, TYPE_I32, 0, ARM_LR, ARM_IP)->condition = ARM_LO;
    PUT(code, ARM_STR, TYPE_I32, 0, ARM_IP, ARM_LR)->place.kind = PLACE_REGISTER;
    armv7_put(code, ARM_B, TYPE_VOID, -4 * (int64_t)(code.out->count - start), NULL, 0)->condition = ARM_HI;
    for (uint32_t i = start + 1; i < code.out->count; i++) code.out->items[i].flags |= ARM_INST_ATTACHED;
}

// It pops the link register, and changes no other but ip.
static void call_gnu_mcount(Assembler code) {
    armv7_add_offset(code, ARM_SP, ARM_SP, -4);
    PUT(code, ARM_STR, TYPE_I32, 0, ARM_LR, ARM_SP)->place.kind = PLACE_REGISTER;
    armv7_put(code, ARM_BL, TYPE_VOID, 0, NULL, 0)->place =
        (Place){.kind = PLACE_SYMBOL, .id = module_runtime_symbol(code.mf->fn->module, "__gnu_mcount_nc")};
}

static void prologue(MachineFunction *mf, InstArray *out, void *layout) {
    const Layout *l = layout;
    const Assembler code = {mf, out};
    if (mf->fn->flags & FUNCTION_CALLS_GNU_MCOUNT) call_gnu_mcount(code);
    armv7_add_offset(code, ARM_SP, ARM_SP, -(int64_t)l->room);
    if (l->core_registers) armv7_put(code, ARM_PUSH, TYPE_VOID, l->core_registers, NULL, 0);
    if (mf->frame.uses_frame_pointer)
        armv7_add_offset(code, ARM_FP, ARM_SP, l->below_frame_pointer - l->double_count * 8);
    if (l->double_count) armv7_put(code, ARM_VPUSH, TYPE_VOID, l->first_double | l->double_count << 8, NULL, 0);
    if (probed_bytes(mf)) probe(code, probed_bytes(mf));
    armv7_add_offset(code, ARM_SP, ARM_SP, -(int64_t)l->adjustment);
    if (realigns(mf)) PUT(code, ARM_BFC, TYPE_I32, floor_log2(mf->frame.locals_alignment) << 8, ARM_SP, ARM_SP);
}

static void epilogue(MachineFunction *mf, InstArray *out, void *layout) {
    const Layout *l = layout;
    const Assembler code = {mf, out};
    if (armv7_moves_stack(mf))
        armv7_add_offset(code, ARM_SP, ARM_FP, -(int64_t)l->below_frame_pointer);
    else
        armv7_add_offset(code, ARM_SP, ARM_SP, l->adjustment);
    if (l->double_count) armv7_put(code, ARM_VPOP, TYPE_VOID, l->first_double | l->double_count << 8, NULL, 0);
    if (l->core_registers) armv7_put(code, ARM_POP, TYPE_VOID, l->core_registers, NULL, 0);
}

// The room is given back along with the instruction's own shift, since a tail call's arguments may lie in it.
static void lower_return(Assembler code, const Layout *l, const MachineInst *inst) {
    if (!l->core_registers || l->room || inst->imm) {
        armv7_add_offset(code, ARM_SP, ARM_SP, l->room + inst->imm);
        PUT(code, ARM_BX, TYPE_VOID, 0, ARM_LR);
        return;
    }
    MachineInst *pop = &ARRAY_LAST(*code.out);
    pop->imm ^= 1 << ARM_LR | 1 << ARM_PC;
    pop->flags |= INST_BRANCHES;
}

static void lower_call(Assembler code, const Layout *l, const MachineInst *inst) {
    const bool returns = inst->opcode == MI_CALL;
    if (!returns) armv7_add_offset(code, ARM_SP, ARM_SP, l->room + inst->imm);
    if (inst->place.kind == PLACE_SYMBOL)
        armv7_put(code, returns ? ARM_BL : ARM_B, TYPE_VOID, 0, NULL, 0)->place = inst->place;
    else
        PUT(code, returns ? ARM_BLX : ARM_BX, TYPE_VOID, 0, inst->operands[inst->operand_count - 1].reg);
    ARRAY_LAST(*code.out).flags |= inst->flags & INST_CALLS;
    if (returns) armv7_add_offset(code, ARM_SP, ARM_SP, -inst->imm); // what a `tailcc` callee has popped
}

static void lower_copy(Assembler code, const MachineInst *inst) {
    const PhysReg to = inst->operands[0].reg, from = inst->operands[1].reg;
    if (reg_bank(to) == BANK_INTEGER)
        PUT(code, ARM_MOV, TYPE_I32, 0, to, from);
    else if (is_vector(inst->type))
        PUT(code, ARM_VORR, inst->type, 0, to, from, from);
    else
        PUT(code, ARM_FMOV, TYPE_F64, 0, to, from);
}

// A load of a core register can use that for the address. Otherwise the link register serves; if it holds a value,
// it is pushed meanwhile, with ip in case the link register is what is stored.
static void lower_far_access(Assembler code, MachineInst *inst, FrameAddress location) {
    enum { BORROWED = 1 << ARM_IP | 1 << ARM_LR };
    const PhysReg value = inst->operand_count ? inst->operands[0].reg : NO_REG;
    const bool loads_core = value < VECTOR_REG(0) && armv7_form(inst->opcode)->operands[0].flags & OPERAND_DEF;
    const bool borrows = !loads_core && allocates_link(code.mf);
    const PhysReg scratch = loads_core ? value : value == ARM_LR ? ARM_IP : ARM_LR;
    if (borrows) armv7_put(code, ARM_PUSH, TYPE_VOID, BORROWED, NULL, 0);
    if (borrows && location.base == ARM_SP) location.offset += 8;
    const int64_t near = location.offset % 4 && reg_bank(value) == BANK_VECTOR ? 0 : location.offset % 256;
    armv7_add_offset(code, scratch, location.base, location.offset - near);
    frame_rebase(code.mf, inst, scratch, (int32_t)near);
    armv7_expand(code, inst);
    if (borrows) armv7_put(code, ARM_POP, TYPE_VOID, BORROWED, NULL, 0);
}

static void lower_frame_access(Assembler code, const Layout *l, MachineInst *inst) {
    const FrameAddress location = locate(code.mf, l, inst->place);
    if (inst->opcode == ARM_ADDRESS) {
        armv7_add_offset(code, inst->operands[0].reg, location.base, location.offset);
        return;
    }
    const uint32_t opcode = access_opcode(inst);
    if (opcode != inst->opcode && reg_bank(inst->operands[0].reg) == BANK_VECTOR)
        inst->type = vector_of_bytes(TYPE_F64, type_bytes(inst->type));
    inst->opcode = (uint16_t)opcode;
    if (is_in_reach(inst, location)) {
        frame_rebase(code.mf, inst, location.base, (int32_t)location.offset);
        armv7_expand(code, inst);
    } else {
        lower_far_access(code, inst, location);
    }
}

static void lower(MachineFunction *mf, InstArray *out, MachineInst *inst, void *layout) {
    const Assembler code = {mf, out};
    if (place_is_in_frame(inst->place))
        lower_frame_access(code, layout, inst);
    else if (inst->opcode >= MI_FIRST_TARGET_OPCODE)
        armv7_expand(code, inst);
    else if (inst->opcode == MI_COPY)
        lower_copy(code, inst);
    else if (inst->opcode == MI_RETURN)
        lower_return(code, layout, inst);
    else if (inst->opcode == MI_CALL || inst->opcode == MI_TAIL_CALL)
        lower_call(code, layout, inst);
    else if (inst->opcode == MI_JUMP)
        ARRAY_PUSH(mf->arena, *out, *inst);
}

void armv7_finish(MachineFunction *mf) {
    static const FrameHooks hooks = {prologue, epilogue, lower, .lowers_everything = true};
    Layout l = armv7_lay_out(mf);
    if (!l.core_registers && needs_scratch(mf, &l)) {
        mf->target_notes = true;
        l = armv7_lay_out(mf);
    }
    frame_finish(mf, &hooks, &l);
    armv7_predicate(mf);
    armv7_place_literals(mf);
}
