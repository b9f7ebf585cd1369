// Lays out the stack frame and writes prologues, epilogues and spills. From the caller's stack pointer down, a frame
// holds the saved float, integer and vector registers, the locals, any dynamic allocations, the outgoing arguments and
// the linkage area. The frame pointer, where there is one, holds the caller's stack pointer.
#include "target/power/frame.h"

#include "machine/frame.h"

enum { RED_ZONE_BYTES = 288, STACK_ALIGNMENT = 16, PAGE_BYTES = 4096, SAVED_LINK_OFFSET = 16 };
enum { DWARF_FLOATS = 32, DWARF_LINK = 65, DWARF_VECTORS = 77 };

typedef struct {
    uint32_t floats, integers, vectors; // the saved registers, by their own numbers
    int64_t locals;                     // below the caller's stack pointer, unless the frame is realigned
    int64_t outgoing_bytes;
    int64_t size; // 0 if the red zone holds it all
    bool is_realigned, uses_toc;
} Layout;

static int64_t scalar_save_bytes(const Layout *layout) {
    return (int64_t)align_up(UINT64_C(8) * (count_ones(layout->floats) + count_ones(layout->integers)), 16);
}

static Layout lay_out(const MachineFunction *mf) {
    const Frame *frame = &mf->frame;
    const uint64_t vector_bank = frame_saved_registers(mf, BANK_VECTOR);
    const uint32_t least_outgoing = power_linkage_bytes(mf->target) + (mf->target->layout.big_endian ? 64 : 0);
    Layout layout = {
        .floats = (uint32_t)vector_bank,
        .vectors = (uint32_t)(vector_bank >> 32),
        .integers = (uint32_t)frame_saved_registers(mf, BANK_INTEGER),
        .outgoing_bytes = (int64_t)align_up(max_u32(mf->fn->outgoing_bytes, least_outgoing),
                                            max_u32(frame->locals_alignment, STACK_ALIGNMENT)),
        .is_realigned = frame->locals_alignment > STACK_ALIGNMENT,
    };
    if (frame->uses_frame_pointer) layout.integers |= UINT32_C(1) << POWER_FRAME_POINTER;
    layout.locals = scalar_save_bytes(&layout) + INT64_C(16) * count_ones(layout.vectors) + frame->locals_bytes;
    const int64_t red_zone = mf->fn->flags & FUNCTION_HAS_NO_RED_ZONE ? 0 : RED_ZONE_BYTES;
    if (frame->has_calls || frame->uses_frame_pointer || layout.locals > red_zone)
        layout.size = layout.locals + layout.outgoing_bytes;
    return layout;
}

// Accesses memory at an offset from the caller's stack pointer.
static void put_from_top(Assembler code, const Layout *layout, uint32_t opcode, Type type, PhysReg reg,
                         int64_t offset) {
    if (code.mf->frame.uses_frame_pointer)
        power_put_access(code, opcode, type, reg, POWER_FRAME_POINTER, offset);
    else
        power_put_access(code, opcode, type, reg, POWER_STACK, layout->size + offset);
}

static void note_transfer(Assembler code, bool is_save, uint32_t dwarf_register, int64_t offset) {
    frame_append_cfi(code.mf, code.out, is_save ? MI_CFI_SAVED : MI_CFI_RESTORED, dwarf_register, offset);
}

// These fit the red zone, so they move while the stack pointer is the caller's.
static void transfer_scalars(Assembler code, const Layout *layout, bool is_save) {
    int64_t offset = 0;
    for (uint64_t rest = (uint64_t)layout->floats << DWARF_FLOATS | layout->integers; rest;) {
        const uint32_t number = floor_log2(rest);
        rest &= low_mask(number);
        offset -= 8;
        if (number >= DWARF_FLOATS)
            power_put_access(code, is_save ? PPC_STF : PPC_LF, TYPE_F64, POWER_FLOAT_REG(number - DWARF_FLOATS),
                             POWER_STACK, offset);
        else
            power_put_access(code, is_save ? PPC_STD : PPC_LD, TYPE_I64, INTEGER_REG(number), POWER_STACK, offset);
        note_transfer(code, is_save, number, offset);
    }
}

static void transfer_vectors(Assembler code, const Layout *layout, bool is_save) {
    static const uint16_t opcodes[2][2] = {{PPC_LVX, PPC_STVX}, {PPC_LXV, PPC_STXV}};
    const uint32_t opcode = opcodes[target_has(code.mf->target, POWER_9)][is_save];
    int64_t offset = -scalar_save_bytes(layout);
    for (uint32_t rest = layout->vectors; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        offset -= 16;
        put_from_top(code, layout, opcode, TYPE_I64, POWER_ALTIVEC_REG(number), offset);
        note_transfer(code, is_save, DWARF_VECTORS + number, offset);
    }
}

// Adds r0, which is not positive, to the stack pointer, and leaves the back chain in r12 there.
static void put_growth(Assembler code) {
    power_put(code, PPC_STDUX, TYPE_I64, 0, POWER_SCRATCH, POWER_STACK, POWER_R0)->place =
        (Place){.kind = PLACE_REGISTER, .has_index = true};
}

// The same, a page at a time.
static void put_probed_growth(Assembler code) {
    power_put(code, PPC_ADD, TYPE_I64, 0, POWER_R0, POWER_STACK, POWER_R0);
    power_put_access(code, PPC_STDU, TYPE_I64, POWER_SCRATCH, POWER_STACK, -PAGE_BYTES);
    power_put(code, PPC_CMPL, TYPE_I64, 0, POWER_STACK, POWER_R0, NO_REG);
    power_put_skip(code, PPC_GREATER, -2);
    power_put_access(code, PPC_STDX, TYPE_I64, POWER_SCRATCH, POWER_R0, 0);
    power_put_move(code, POWER_STACK, POWER_R0);
}

static void put_allocation(Assembler code, const Layout *layout) {
    MachineFunction *mf = code.mf;
    const bool is_probed = mf->fn->flags & FUNCTION_PROBES_STACK && layout->size > PAGE_BYTES;
    if (!layout->is_realigned && !is_probed && fits_signed(-layout->size, 16)) {
        power_put_access(code, PPC_STDU, TYPE_I64, POWER_STACK, POWER_STACK, -layout->size);
        return;
    }
    power_put_move(code, POWER_SCRATCH, POWER_STACK);
    if (!mf->frame.uses_frame_pointer) frame_append_cfi(mf, code.out, MI_CFI_DEFINE_FRAME, POWER_SCRATCH, 0);
    power_put_integer(code, POWER_R0, -layout->size);
    if (layout->is_realigned) {
        power_put(code, PPC_ADD, TYPE_I64, 0, POWER_R0, POWER_STACK, POWER_R0);
        power_put(code, PPC_RLDICR, TYPE_I64, power_numbers(0, 63 - floor_log2(mf->frame.locals_alignment), 0),
                  POWER_R0, POWER_R0, NO_REG);
        power_put(code, PPC_SUBF, TYPE_I64, 0, POWER_R0, POWER_STACK, POWER_R0);
    }
    (mf->fn->flags & FUNCTION_PROBES_STACK ? put_probed_growth : put_growth)(code);
}

static void prologue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    const Assembler code = {mf, out};
    if (mf->frame.has_calls) power_put(code, PPC_MFLR, TYPE_I64, 0, POWER_R0, NO_REG, NO_REG);
    transfer_scalars(code, layout, true);
    if (mf->frame.has_calls) {
        power_put_access(code, PPC_STD, TYPE_I64, POWER_R0, POWER_STACK, SAVED_LINK_OFFSET);
        note_transfer(code, true, DWARF_LINK, SAVED_LINK_OFFSET);
    }
    if (mf->frame.uses_frame_pointer) {
        power_put_move(code, POWER_FRAME_POINTER, POWER_STACK);
        frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, POWER_FRAME_POINTER, 0);
    }
    if (layout->size) {
        put_allocation(code, layout);
        if (!mf->frame.uses_frame_pointer) frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, POWER_STACK, layout->size);
    }
    transfer_vectors(code, layout, true);
}

static void epilogue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    const Assembler code = {mf, out};
    transfer_vectors(code, layout, false);
    if (layout->size) {
        put_from_top(code, layout, PPC_LA, TYPE_I64, POWER_STACK, 0);
        frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, POWER_STACK, 0);
    }
    if (mf->frame.has_calls) power_put_access(code, PPC_LD, TYPE_I64, POWER_R0, POWER_STACK, SAVED_LINK_OFFSET);
    transfer_scalars(code, layout, false);
    if (mf->frame.has_calls) {
        power_put(code, PPC_MTLR, TYPE_I64, 0, POWER_R0, NO_REG, NO_REG);
        note_transfer(code, false, DWARF_LINK, 0);
    }
}

// A spill slot is only ever read by a reload, so POWER8 may keep its doublewords in either order.
static uint32_t spill_opcode(const Target *target, const MachineInst *inst) {
    const bool is_spill = inst->opcode == MI_SPILL;
    const PhysReg reg = inst->operands[0].reg;
    if (reg_bank(reg) == BANK_INTEGER) return is_spill ? PPC_STD : PPC_LD;
    if (!is_vector(inst->type)) {
        if (reg_number(reg) < 32) return is_spill ? PPC_STF : PPC_LF;
        return is_spill ? PPC_STXSDX : PPC_LXSDX;
    }
    if (target_has(target, POWER_9)) return is_spill ? PPC_STXV : PPC_LXV;
    return is_spill ? PPC_STXVD2X : PPC_LXVD2X;
}

static void put_in_frame(Assembler code, const Layout *layout, uint32_t opcode, Type type, const MachineInst *inst) {
    const PhysReg reg = inst->operand_count ? inst->operands[0].reg : NO_REG;
    const int64_t offset = frame_area_offset(code.mf, inst->place);
    if (inst->place.kind == PLACE_OUTGOING)
        power_put_access(code, opcode, type, reg, POWER_STACK, offset);
    else if (inst->place.kind == PLACE_INCOMING)
        put_from_top(code, layout, opcode, type, reg, offset);
    else if (layout->is_realigned)
        power_put_access(code, opcode, type, reg, POWER_STACK, layout->outgoing_bytes + offset);
    else
        put_from_top(code, layout, opcode, type, reg, offset - layout->locals);
}

static void lower(MachineFunction *mf, InstArray *out, MachineInst *inst, void *context) {
    Layout *layout = context;
    const Assembler code = {mf, out};
    if (inst->opcode == MI_SPILL || inst->opcode == MI_RELOAD) {
        put_in_frame(code, layout, spill_opcode(mf->target, inst), TYPE_F64, inst);
    } else if (place_is_in_frame(inst->place)) {
        put_in_frame(code, layout, inst->opcode, inst->type, inst);
    } else if (inst->opcode == PPC_ALLOCA) {
        power_put_access(code, PPC_LD, TYPE_I64, POWER_SCRATCH, POWER_STACK, 0);
        power_put(code, PPC_NEG, TYPE_I64, 0, POWER_R0, inst->operands[1].reg, NO_REG);
        put_growth(code);
        power_put_access(code, PPC_LA, TYPE_I64, inst->operands[0].reg, POWER_STACK, layout->outgoing_bytes);
    } else {
        layout->uses_toc |= power_expand(code, inst);
    }
}

static void add_global_entry(MachineFunction *mf) {
    static const char toc[] = ".TOC.";
    InstArray *insts = &mf->blocks.items[mf->layout.items[0]].insts;
    MachineInst entry = *machine_append(mf, insts, PPC_GLOBAL_ENTRY, TYPE_VOID, 0);
    entry.place = (Place){.kind = PLACE_SYMBOL, .id = module_runtime_symbol(mf->fn->module, toc)};
    memmove(insts->items + 1, insts->items, (insts->count - 1) * sizeof entry);
    insts->items[0] = entry;
}

void power_finish(MachineFunction *mf) {
    static const FrameHooks hooks = {prologue, epilogue, lower, .lowers_everything = true};
    Layout layout = lay_out(mf);
    frame_finish(mf, &hooks, &layout);
    if ((layout.uses_toc || mf->statements.count) && !mf->target->layout.big_endian) add_global_entry(mf);
}
