// The parts of the POWER target, which arch.c puts together.
#pragma once

#include "legalize/abi.h"
#include "machine/encoding.h"
#include "machine/model.h"
#include "target/power/instructions.h"

extern const Abi power_abi;
extern const MachineModel power_model;
extern const MoveSet power_moves;
extern const Encoding power_encoding;
extern const Linking power_linking;
extern const Syntax power_syntax;
extern const AsmConstraintRules power_constraints;

enum {
    FIXUP_BEFORE_FIRST = FIXUP_LAST_SHARED,
#define FIXUP(NAME, ...) FIXUP_##NAME,
#include "target/power/fixups.def"
#undef FIXUP
};

Ref power_lower(Builder *b, const Node *node);
bool power_is_native(const Target *target, const Function *fn, const Node *node);

Arg power_select(Selector *s, Ref ref);
void power_branch(Selector *s, Ref condition, BlockId taken);
void power_jump_through_table(Selector *s, Ref index, uint32_t table);
void power_jump_to_label(Selector *s, Ref address);

void power_improve(MachineFunction *mf);

// Drops the doubleword swaps around vector loads and stores where only lane-wise work lies between.
void power_remove_swaps(MachineFunction *mf);

void power_count_loops(MachineFunction *mf);

void power_finish(MachineFunction *mf);

// The bits of an instruction that hold this value in a PowerField.
uint32_t power_field(uint32_t kind, uint32_t value);

void power_print(Printer *p, const MachineInst *inst);

// ELFv1 or ELFv2.
static inline uint32_t power_abi_version(const Target *target) { return target->layout.big_endian ? 1 : 2; }
