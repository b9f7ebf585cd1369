// Branch targets, signed return addresses, and the zeroing of registers on the way out of a function. All that the
// first two take are hints, which an older CPU skips.
#include "machine/defences.h"
#include "machine/frame.h"
#include "target/aarch64/finish_expand.h"
#include "target/neon/instructions_immediates.h"

void aarch64_prepare_defences(MachineFunction *mf) {
    static const MachineInst mark = {.opcode = A64_BTI_JUMP, .flags = INST_HAS_EFFECT};
    if (mf->fn->defences & DEFENCE_CLEARS) choose_cleared_registers(mf, 1 << A64_SCRATCH);
    mf->frame.cleared.banks[BANK_INTEGER] &= ~(UINT64_C(1) << A64_LINK | UINT64_C(1) << A64_FRAME);
    if (mf->fn->defences & DEFENCE_MARKS_LANDINGS) mark_landings(mf, &mark, true);
}

static bool signs(const Function *fn, bool saves_link) {
    return fn->defences & DEFENCE_SIGNS_RETURNS && (saves_link || fn->defences & DEFENCE_SIGNS_IN_LEAVES);
}

// Even a local function needs its mark, since a linker may reach it through a veneer. To sign counts as one.
void aarch64_defend_entry(Assembler a, bool saves_link) {
    if (signs(a.mf->fn, saves_link)) {
        aarch64_put(a, A64_PACIASP, TYPE_VOID, NULL, 0);
        frame_append_cfi(a.mf, a.out, MI_CFI_FLIP_SIGNED, 0, 0);
    } else if (a.mf->fn->defences & DEFENCE_MARKS_LANDINGS) {
        aarch64_put(a, A64_BTI_CALL, TYPE_VOID, NULL, 0);
    }
}

// The signature depends on the stack pointer at entry, which cannot be brought back while arguments lie below it.
void aarch64_defend_exit(Assembler a, bool saves_link) {
    enum { SPARE = 9, MODIFIER = 16, POINTER = 17 };
    if (!signs(a.mf->fn, saves_link)) return;
    if (a.mf->frame.argument_room) {
        aarch64_put_sum(a, MODIFIER, A64_SP, a.mf->frame.argument_room);
        PUT(a, A64_MOV, TYPE_I64, SPARE, POINTER);
        PUT(a, A64_MOV, TYPE_I64, POINTER, A64_LINK);
        aarch64_put(a, A64_AUTIA1716, TYPE_VOID, NULL, 0);
        PUT(a, A64_MOV, TYPE_I64, A64_LINK, POINTER);
        frame_append_cfi(a.mf, a.out, MI_CFI_FLIP_SIGNED, 0, 0);
        PUT(a, A64_MOV, TYPE_I64, POINTER, SPARE);
        aarch64_put_constant(a, SPARE, TYPE_I64, 0);
        return;
    }
    aarch64_put(a, A64_AUTIASP, TYPE_VOID, NULL, 0);
    frame_append_cfi(a.mf, a.out, MI_CFI_FLIP_SIGNED, 0, 0);
}

void aarch64_clear_registers(MachineFunction *mf, InstArray *out, RegSet registers) {
    const Assembler a = {mf, out};
    const NeonImmediate zero = neon_move_immediate(0, true);
    for (uint64_t left = registers.banks[BANK_INTEGER]; left; left &= left - 1)
        aarch64_put_constant(a, (PhysReg)trailing_zeros(left), TYPE_I64, 0);
    for (uint64_t left = registers.banks[BANK_VECTOR]; left; left &= left - 1)
        PUT(a, A64_MOVI, vector_of_bytes(neon_immediate_lane(zero), 16), VECTOR_REG(trailing_zeros(left)))->imm = zero;
}
