// The parts of the x86-64 back end that arch.c puts together.
#pragma once

#include "legalize/abi.h"
#include "machine/encoding.h"
#include "machine/model.h"
#include "machine/peephole.h"
#include "target/x86/instructions.h"

extern const Abi x86_abi;
extern const Encoding x86_encoding;
extern const Linking x86_linking;
extern const Syntax x86_syntax;
extern const AsmConstraintRules x86_constraints;

enum {
    FIXUP_BEFORE_FIRST = FIXUP_LAST_SHARED,
#define FIXUP(NAME, ...) FIXUP_##NAME,
#include "target/x86/fixups.def"
#undef FIXUP
};
extern const MachineModel x86_model;
extern const MoveSet x86_moves;

Ref x86_split(Builder *b, const Node *node);
Ref x86_lower(Builder *b, const Node *node);

bool x86_is_native(const Target *target, const Function *fn, const Node *node);
bool x86_takes_masks(const Target *target, const Function *fn, const Node *node);
Arg x86_select(Selector *s, Ref ref);
void x86_branch(Selector *s, Ref condition, BlockId taken);
void x86_jump_through_table(Selector *s, Ref index, uint32_t table);
void x86_jump_to_label(Selector *s, Ref address);
bool x86_fold_reload(MachineFunction *mf, MachineInst *inst, uint32_t operand, const MachineInst *recipe,
                     uint32_t slot);

// The `condition` of a call. Its `type` is wide if it passes or gives a ymm register.
enum { CALL_PASSES_YMM = 1 };

void x86_clear_upper_halves(MachineFunction *mf);
void x86_prepare_defences(MachineFunction *mf);
void x86_clear_registers(MachineFunction *mf, InstArray *out, RegSet registers);
void x86_complete_defences(MachineFunction *mf);
void x86_improve(MachineFunction *mf);
void x86_finish(MachineFunction *mf);
void x86_polish(MachineFunction *mf);
void x86_replay(Replay *replay, const MachineInst *inst);
void x86_break_false_dependences(MachineFunction *mf, MachineBlock *block);

// The shortest type with which X86_ZERO clears the whole register.
static inline Type x86_clearing_type(const Target *target, PhysReg reg, Type lane) {
    return vector_of_bytes(lane, reg >= XMM16 && !target_has(target, X86_HAS_AVX512VL) ? 64 : 16);
}

void x86_print_general(Text *text, uint32_t number, uint32_t bytes); // without its `%`
void x86_print(Printer *p, const MachineInst *inst);
