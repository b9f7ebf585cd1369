// What the files of the ARMv7 target offer one another.
#pragma once

#include "machine/encoding.h"
#include "output/linking.h"
#include "target/armv7/instructions_immediates.h"

enum { ARM_STACK_ALIGNMENT = 8 };

extern const Arch armv7_arch;
extern const Abi armv7_abi;
extern const MoveSet armv7_moves;
extern const MachineModel armv7_model;
extern const Encoding armv7_encoding;
extern const Linking armv7_linking;
extern const Syntax armv7_syntax;
extern const AsmConstraintRules armv7_constraints;

enum {
    FIXUP_BEFORE_FIRST = FIXUP_LAST_SHARED,
#define FIXUP(NAME, ...) FIXUP_##NAME,
#include "target/armv7/fixups.def"
#undef FIXUP
};

Ref armv7_split(Builder *b, const Node *node);
Ref armv7_lower(Builder *b, const Node *node);

bool armv7_is_native(const Target *target, const Function *fn, const Node *node);
Arg armv7_select(Selector *s, Ref ref);
void armv7_branch(Selector *s, Ref condition, BlockId taken);
void armv7_jump_through_table(Selector *s, Ref index, uint32_t table);
void armv7_jump_to_label(Selector *s, Ref address);
RegClassId armv7_class_of(Type type);

void armv7_improve(MachineFunction *mf);
void armv7_finish(MachineFunction *mf);
void armv7_predicate(MachineFunction *mf);
void armv7_place_literals(MachineFunction *mf);
uint32_t armv7_unwind_opcodes(const MachineFunction *mf, uint8_t opcodes[MAX_UNWIND_OPCODES]);

void armv7_print(Printer *p, const MachineInst *inst);
void armv7_print_file_start(Text *text, const Target *target);
void armv7_print_function_start(Printer *p);
bool armv7_store_addend(FixupKind kind, uint8_t *bytes, int32_t addend);
uint32_t armv7_write_attributes(const Target *target, uint8_t bytes[MAX_ATTRIBUTE_BYTES]);

// Of a finished instruction that has an address.
static inline uint32_t armv7_base_of(const MachineInst *inst) {
    return reg_number(inst->operands[inst->operand_count - 1 - inst->place.has_index].reg);
}

// A SHAPE_LANE operand names the lane's own D register, and the lane within that.
static inline uint32_t armv7_lane_register(const MachineInst *inst, PhysReg reg) {
    return reg_number(reg) + (uint32_t)inst->imm * armv7_element_bytes(armv7_form(inst->opcode), inst->type) / 8;
}

static inline uint32_t armv7_lane_within(const MachineInst *inst) {
    return (uint32_t)inst->imm % (8 / armv7_element_bytes(armv7_form(inst->opcode), inst->type));
}

// The number of the S register that a register of the vector bank stands for.
static inline uint32_t armv7_single_number(PhysReg reg) {
    return reg_number(reg) % ARM_ODD_SINGLES * 2 + reg_number(reg) / ARM_ODD_SINGLES;
}

// Three or four fields of Q registers. The first access must advance the base for the second.
static inline bool armv7_takes_two_accesses(const MachineInst *inst) {
    const ArmForm *form = armv7_form(inst->opcode);
    return form->extra == EXTRA_STRUCTURES && form->operands[2].shape != SHAPE_NONE && armv7_is_quad(inst->type);
}
