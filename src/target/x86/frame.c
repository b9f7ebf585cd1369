// Lays out the frame, and turns the shared opcodes and the pseudo-instructions into real ones.
// From the top: the return address, any room for a tail call's arguments, rbp if it is the frame pointer,
// saved registers, locals, outgoing arguments.
#include "machine/frame.h"

#include "machine/inline_assembly.h"
#include "target/x86/arch.h"
#include "target/x86/instructions_operands.h"

enum { WORD = 8, STACK_ALIGNMENT = 16, RED_ZONE_BYTES = 128, PAGE_BYTES = 4096 };

typedef struct {
    uint64_t saved;
    int32_t pushed_bytes;     // from the frame address down to the last saved register
    int32_t reserved_bytes;   // by which the prologue then lowers the stack pointer
    int32_t locals_offset;    // from the stack pointer after that; negative in the red zone
    uint32_t realignment;     // or 0
    bool moves_stack_pointer; // by an amount that is not known here
} Layout;

static uint32_t dwarf_number(uint32_t reg) {
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return reg < R8 ? numbers[reg] : reg;
}

static MachineInst *append(MachineFunction *mf, InstArray *out, X86Opcode opcode, const PhysReg *regs, uint32_t count) {
    MachineInst *inst = machine_append(mf, out, opcode, TYPE_I64, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = register_operand(regs[i]);
    return inst;
}

#define APPEND(NAME, ...) append(mf, out, X86_##NAME, (PhysReg[]){__VA_ARGS__}, sizeof((PhysReg[]){__VA_ARGS__}))

// How far rbp, as the frame pointer, is below the frame address.
static int32_t frame_pointer_depth(const MachineFunction *mf) { return 2 * WORD + (int32_t)mf->frame.argument_room; }

static Place at_offset(int32_t offset) { return (Place){.kind = PLACE_REGISTER, .offset = offset}; }

static void define_frame(MachineFunction *mf, InstArray *out, PhysReg reg, int32_t offset) {
    if (!mf->frame.uses_frame_pointer) frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(reg), offset);
}

// Lowers the stack pointer a page at a time, reading each, until it is at or below r11.
static void probe_down(MachineFunction *mf, InstArray *out) {
    enum { LOOP_BYTES = 17 };
    APPEND(SUB_IMM, RSP, RSP)->imm = PAGE_BYTES;
    APPEND(CMP_IMM, RSP)->place = at_offset(0);
    APPEND(CMP, RSP, R11);
    MachineInst *repeat = append(mf, out, X86_SKIP_IF, NULL, 0);
    repeat->condition = CC_A;
    repeat->imm = -LOOP_BYTES;
}

static void reserve(MachineFunction *mf, InstArray *out, const Layout *layout) {
    int32_t bytes = layout->reserved_bytes;
    if (mf->fn->flags & FUNCTION_PROBES_STACK && bytes >= PAGE_BYTES) {
        const int32_t pages = bytes - bytes % PAGE_BYTES;
        APPEND(LEA, R11, RSP)->place = at_offset(-pages);
        define_frame(mf, out, R11, layout->pushed_bytes + pages);
        probe_down(mf, out);
        define_frame(mf, out, RSP, layout->pushed_bytes + pages);
        bytes -= pages;
    }
    if (bytes == 0) return;
    APPEND(SUB_IMM, RSP, RSP)->imm = bytes;
    define_frame(mf, out, RSP, layout->pushed_bytes + layout->reserved_bytes);
}

// What aligning skips needs probes as much as what is reserved.
static void reserve_and_realign(MachineFunction *mf, InstArray *out, const Layout *layout) {
    const int64_t mask = -(int64_t)layout->realignment;
    if (mf->fn->flags & FUNCTION_PROBES_STACK && layout->reserved_bytes - mask >= PAGE_BYTES) {
        APPEND(LEA, R11, RSP)->place = at_offset(-layout->reserved_bytes);
        APPEND(AND_IMM, R11, R11)->imm = mask;
        probe_down(mf, out);
        APPEND(MOV, RSP, R11);
        return;
    }
    reserve(mf, out, layout);
    APPEND(AND_IMM, RSP, RSP)->imm = mask;
}

static void prologue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    int32_t depth = WORD + (int32_t)mf->frame.argument_room;
    if (mf->frame.argument_room) {
        APPEND(SUB_IMM, RSP, RSP)->imm = mf->frame.argument_room;
        frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(RSP), depth);
    }
    if (mf->frame.uses_frame_pointer) {
        depth += WORD;
        APPEND(PUSH, RBP);
        frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(RSP), depth);
        frame_append_cfi(mf, out, MI_CFI_SAVED, dwarf_number(RBP), -depth);
        APPEND(MOV, RBP, RSP);
        frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(RBP), depth);
    }
    for (uint64_t left = layout->saved; left; left &= left - 1) {
        const PhysReg reg = (PhysReg)trailing_zeros(left);
        depth += WORD;
        APPEND(PUSH, reg);
        define_frame(mf, out, RSP, depth);
        frame_append_cfi(mf, out, MI_CFI_SAVED, dwarf_number(reg), -depth);
    }
    (layout->realignment ? reserve_and_realign : reserve)(mf, out, layout);
}

static void epilogue(MachineFunction *mf, InstArray *out, void *context) {
    const Layout *layout = context;
    int32_t depth = layout->pushed_bytes;
    if (layout->moves_stack_pointer && !layout->saved) {
        APPEND(MOV, RSP, RBP);
    } else if (layout->moves_stack_pointer) {
        APPEND(LEA, RSP, RBP)->place = at_offset(frame_pointer_depth(mf) - depth);
    } else if (layout->reserved_bytes) {
        APPEND(ADD_IMM, RSP, RSP)->imm = layout->reserved_bytes;
        define_frame(mf, out, RSP, depth);
    }
    for (uint64_t left = layout->saved; left; left ^= UINT64_C(1) << floor_log2(left)) {
        APPEND(POP, (PhysReg)floor_log2(left));
        depth -= WORD;
        define_frame(mf, out, RSP, depth);
    }
    if (!mf->frame.uses_frame_pointer) return;
    APPEND(POP, RBP);
    frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(RSP), frame_pointer_depth(mf) - WORD);
}

static inline FrameAddress locate(const MachineFunction *mf, Place place, const Layout *layout) {
    const int64_t frame_address = layout->pushed_bytes + layout->reserved_bytes;
    int64_t offset = frame_area_offset(mf, place);
    bool uses_frame_pointer = false;
    if (place.kind == PLACE_INCOMING) {
        offset += frame_address;
        uses_frame_pointer = layout->moves_stack_pointer;
    } else if (place.kind == PLACE_SLOT) {
        offset += layout->locals_offset;
        uses_frame_pointer = mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK;
    }
    if (uses_frame_pointer) offset += frame_pointer_depth(mf) - frame_address;
    return (FrameAddress){uses_frame_pointer ? RBP : RSP, offset};
}

static void resolve_place(MachineFunction *mf, MachineInst *inst, const Layout *layout) {
    const FrameAddress at = locate(mf, inst->place, layout);
    frame_rebase(mf, inst, at.base, (int32_t)at.offset);
}

static void resolve_statement(const MachineFunction *mf, const MachineStatement *statement, const Layout *layout) {
    for (AsmValue *value = statement->values; value < statement->values + statement->source->operand_count; value++) {
        if (!place_is_in_frame(value->place)) continue;
        const FrameAddress at = locate(mf, value->place, layout);
        value->base = at.base;
        value->place = at_offset((int32_t)at.offset);
    }
}

// Without AVX512VL, only instructions on 512 bits can name the high registers.
static void widen_move(MachineInst *inst, uint32_t direction) {
    static const uint16_t opcodes[][3] = {{X86_MOVA, X86_VEXTRACT128_STORE, X86_BROADCAST128_LOAD},
                                          {X86_MOVA, X86_VEXTRACT256_STORE, X86_BROADCAST256_LOAD}};
    if (x86_is_zmm(inst->type) || !x86_needs_evex(inst) || (direction && !is_vector(inst->type))) return;
    inst->opcode = opcodes[x86_is_wide(inst->type)][direction];
    inst->type = vector_of_bytes(TYPE_F32, 64);
}

static void lower_move(const Target *target, MachineInst *inst) {
    static const uint16_t opcodes[][3] = {{X86_MOV, X86_STORE, X86_LOAD},
                                          {X86_MOVA, X86_MOVS_STORE, X86_MOVS_LOAD},
                                          {X86_MOVA, X86_MOVU_STORE, X86_MOVU},
                                          {X86_KMOV, X86_KMOV_STORE, X86_KMOV_LOAD}};
    const uint32_t direction = inst->opcode == MI_COPY ? 0 : inst->opcode == MI_SPILL ? 1 : 2;
    if (reg_bank(inst->operands[0].reg) == BANK_INTEGER) {
        inst->opcode = opcodes[0][direction];
        inst->type = TYPE_I64;
    } else if (inst->operands[0].reg >= K0) {
        inst->opcode = opcodes[3][direction];
        inst->type = integer_type(target->mask_lanes);
    } else {
        const uint32_t bytes = next_power_of_two(type_bytes(inst->type));
        inst->opcode = opcodes[bytes <= 8 ? 1 : 2][direction];
        inst->type = bytes <= 8 ? float_type(max_u32(bytes, 4) * 8) : vector_of_bytes(TYPE_F32, bytes);
        if (target->mask_lanes && !target_has(target, X86_HAS_AVX512VL)) widen_move(inst, direction);
    }
}

static void lower_call(MachineInst *inst) {
    const bool is_tail = inst->opcode == MI_TAIL_CALL;
    inst->type = TYPE_I64;
    if (inst->place.kind == PLACE_SYMBOL) {
        inst->opcode = is_tail ? X86_JMP : X86_CALL;
        inst->operand_count = 0;
    } else {
        inst->opcode = is_tail ? X86_JMP_TO : X86_CALL_TO;
        inst->operands += inst->operand_count - 1;
        inst->operand_count = 1;
    }
}

// Linkers know this sequence by its exact bytes.
static void call_for_thread_local(MachineFunction *mf, InstArray *out, Place variable) {
    static const char name[] = "__tls_get_addr";
    append(mf, out, X86_PREFIX_BYTE, NULL, 0)->imm = 0x66;
    APPEND(LEA, RDI)->place = variable;
    append(mf, out, X86_PREFIX_BYTE, NULL, 0)->imm = 0x66;
    append(mf, out, X86_PREFIX_BYTE, NULL, 0)->imm = 0x66;
    append(mf, out, X86_PREFIX_BYTE, NULL, 0)->imm = 0x48;
    append(mf, out, X86_CALL, NULL, 0)->place =
        (Place){.kind = PLACE_SYMBOL, .id = module_runtime_symbol(mf->fn->module, name)};
}

// Takes back what a `tailcc` callee has popped.
static void undo_pop(MachineFunction *mf, InstArray *out, const Layout *layout, int32_t bytes) {
    const int32_t depth = layout->pushed_bytes + layout->reserved_bytes;
    define_frame(mf, out, RSP, depth - bytes);
    APPEND(SUB_IMM, RSP, RSP)->imm = bytes;
    define_frame(mf, out, RSP, depth);
}

// After the epilogue, moves the stack pointer up to where the return address now is.
static void pop_arguments(MachineFunction *mf, InstArray *out, int64_t shift) {
    if (shift + mf->frame.argument_room == 0) return;
    APPEND(ADD_IMM, RSP, RSP)->imm = shift + mf->frame.argument_room;
    frame_append_cfi(mf, out, MI_CFI_DEFINE_FRAME, dwarf_number(RSP), WORD);
}

static bool lower_in_place(MachineFunction *mf, InstArray insts, void *context) {
    bool is_any_left = false;
    for (MachineInst *inst = insts.items, *end = inst + insts.count; inst != end; inst++) {
        const uint32_t opcode = inst->opcode;
        if ((opcode < MI_FIRST_TARGET_OPCODE) & (opcode != MI_JUMP)) {
            if (opcode == MI_COPY || opcode == MI_SPILL || opcode == MI_RELOAD)
                lower_move(mf->target, inst);
            else if (opcode == MI_CALL && !inst->imm)
                lower_call(inst);
            else
                is_any_left = true;
        }
        is_any_left |= opcode > X86_OPCODE_END;
        if (place_is_in_frame(inst->place)) resolve_place(mf, inst, context);
    }
    return is_any_left;
}

static void lower(MachineFunction *mf, InstArray *out, MachineInst *inst, void *context) {
    if (inst->opcode == X86_TLS_CALL) {
        call_for_thread_local(mf, out, inst->place);
        return;
    }
    if (inst->opcode == X86_SWAP_PAIR_IF) {
        APPEND(CMPXCHG16B, inst->operands[inst->operand_count - 1].reg)->place =
            (Place){.kind = PLACE_REGISTER, .mode = ADDRESS_LOCKED};
        return;
    }
    assert(inst->opcode == MI_CALL || inst->opcode == MI_TAIL_CALL || inst->opcode == MI_RETURN);
    const int32_t popped = inst->opcode == MI_CALL ? (int32_t)inst->imm : 0;
    if (inst->opcode != MI_CALL) pop_arguments(mf, out, inst->imm);
    if (inst->opcode == MI_RETURN)
        *inst = (MachineInst){.opcode = X86_RET, .type = TYPE_I64, .flags = inst->flags};
    else
        lower_call(inst);
    ARRAY_PUSH(mf->arena, *out, *inst);
    if (popped) undo_pop(mf, out, context, popped);
}

static Layout lay_out(const MachineFunction *mf) {
    const Frame *frame = &mf->frame;
    const bool is_dynamic = mf->fn->flags & FUNCTION_HAS_DYNAMIC_STACK;
    Layout layout = {.saved = frame_saved_registers(mf, BANK_INTEGER)};
    layout.pushed_bytes =
        WORD * (int32_t)(1 + frame->uses_frame_pointer + count_ones(layout.saved)) + (int32_t)frame->argument_room;
    layout.realignment = frame->locals_alignment > STACK_ALIGNMENT && !is_dynamic ? frame->locals_alignment : 0;
    layout.moves_stack_pointer = is_dynamic || layout.realignment;
    const uint64_t outgoing = align_up(mf->fn->outgoing_bytes, max_u32(layout.realignment, STACK_ALIGNMENT));
    const uint64_t needed = outgoing + frame->locals_bytes;
    if (!fits_signed((int64_t)needed, 31)) function_fail(mf->fn, ERROR_LIMIT, "the stack frame is over 1 GB");
    const bool is_leaf = !frame->has_calls && !layout.moves_stack_pointer;
    if (needed || !is_leaf) layout.reserved_bytes = (int32_t)needed + layout.pushed_bytes % STACK_ALIGNMENT;
    layout.locals_offset = (int32_t)outgoing;
    if (is_leaf && layout.reserved_bytes <= RED_ZONE_BYTES && !(mf->fn->flags & FUNCTION_HAS_NO_RED_ZONE)) {
        layout.locals_offset -= layout.reserved_bytes;
        layout.reserved_bytes = 0;
    }
    return layout;
}

void x86_finish(MachineFunction *mf) {
    static const FrameHooks hooks = {.prologue = prologue,
                                     .epilogue = epilogue,
                                     .lower = lower,
                                     .lower_in_place = lower_in_place,
                                     .clear = x86_clear_registers};
    Layout layout = lay_out(mf);
    if (target_has(mf->target, X86_HAS_AVX)) x86_clear_upper_halves(mf);
    for (uint32_t i = 0; i < mf->statements.count; i++) resolve_statement(mf, &mf->statements.items[i], &layout);
    if (mf->fn->defences) x86_prepare_defences(mf);
    frame_finish(mf, &hooks, &layout);
    if (mf->target->optimization) x86_polish(mf);
    if (mf->fn->defences) x86_complete_defences(mf);
}
