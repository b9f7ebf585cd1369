// The parts of the AArch64 target, which arch.c puts together.
#pragma once

#include "legalize/abi.h"
#include "machine/encoding.h"
#include "machine/model.h"
#include "machine/peephole.h"
#include "target/aarch64/instructions.h"

extern const Arch aarch64_arch;
extern const Abi aarch64_abi;
extern const MachineModel aarch64_model;
extern const MoveSet aarch64_moves;
extern const Encoding aarch64_encoding;
extern const Linking aarch64_linking;
extern const Syntax aarch64_syntax;
extern const AsmConstraintRules aarch64_constraints;

enum {
    FIXUP_BEFORE_FIRST = FIXUP_LAST_SHARED,
#define FIXUP(NAME, ...) FIXUP_##NAME,
#include "target/aarch64/fixups.def"
#undef FIXUP
};

Ref aarch64_split(Builder *b, const Node *node);
Ref aarch64_lower(Builder *b, const Node *node);
bool aarch64_is_native(const Target *target, const Function *fn, const Node *node);

Arg aarch64_select(Selector *s, Ref ref);
void aarch64_branch(Selector *s, Ref condition, BlockId taken);
void aarch64_jump_through_table(Selector *s, Ref index, uint32_t table);
void aarch64_jump_to_label(Selector *s, Ref address);

// MachineFunction.target_notes.
enum { NOTE_HAS_BIT_SELECT = 1 };

void aarch64_improve(MachineFunction *mf);

// Makes each bit select overwrite an operand that dies there, before allocation.
void aarch64_choose_bit_selects(MachineFunction *mf);

// Joins neighbouring loads and stores into pairs, also before allocation. Returns whether it has left an MI_NOTHING.
bool aarch64_pair_accesses(MachineFunction *mf, InstArray *insts);

// Folds the stepping of a base register into an access through it, after allocation.
void aarch64_fold_steps(MachineFunction *mf);

// Joins the accesses to the stack that have come to be next to each other, once it is laid out.
void aarch64_pair_spills(MachineFunction *mf);

// For the check of those two.
void aarch64_replay(Replay *replay, const MachineInst *inst);

// Runs last of all, with the feature fix-cortex-a53-835769.
void aarch64_avoid_erratum(MachineFunction *mf);

void aarch64_finish(MachineFunction *mf);

void aarch64_print(Printer *p, const MachineInst *inst);
void aarch64_print_function_start(Printer *p);
