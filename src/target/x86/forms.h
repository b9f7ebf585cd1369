// Makes an X86Form from the words of forms.def, while the C compiler runs.
//
// In those words a form is a list of up to six slots, and a slot is one integer: its X86Field in bits 0-7, its X86Size
// in bits 8-12, bit 13 if it is a result, and its fixed register from bit 16 on. The list is padded with zeros, which
// are FIELD_NONE. The preprocessor has no loops, so each question about a form is a question about one slot, which is
// asked of all six and summed, or-ed, or weighted by position to find the one slot that says yes.
#pragma once

#include "target/x86/instructions.h"

#include "target/x86/forms.def"

// clang-format off
// Questions about one slot.
#define FIELD_OF(slot)   ((slot) & 0xFF)
#define SIZE_OF(slot)    ((slot) >> 8 & 31)
#define IS_DEF(slot)     ((slot) >> 13 & 1)
#define FIELD_BIT(slot)  (1 << FIELD_OF(slot))
#define SIZE_BIT(slot)   (1 << SIZE_OF(slot))
#define IS_IN(slot, set) ((set) >> FIELD_OF(slot) & 1) // `set` has a bit for each field
#define IS_REG(slot)     IS_IN(slot, 1 << FIELD_REG | 1 << FIELD_SELF)
#define IS_VVVV(slot)    IS_IN(slot, 1 << FIELD_VVVV | 1 << FIELD_SELF)
#define IS_MEMORY(slot)  IS_IN(slot, 1 << FIELD_RM | 1 << FIELD_MEMORY | 1 << FIELD_INDICES)
#define IS_RM(slot)      (IS_MEMORY(slot) | IS_IN(slot, 1 << FIELD_RM_REG | 1 << FIELD_SELF | 1 << FIELD_OPCODE))
#define IS_OPERAND(slot) IS_IN(slot, (1 << FIELD_IMM8) - (1 << FIELD_REG)) // the fields before the numbers
#define IMMEDIATE(slot)  (FIELD_OF(slot) * IS_IN(slot, ~((1 << FIELD_IMM8) - 1) & ~(1 << FIELD_CONDITION)))

// Ways to ask them of six. If no slot says yes, FIND's -1 becomes X86_NO_SLOT.
#define SUM(of, a, b, c, d, e, f)   (of(a) + of(b) + of(c) + of(d) + of(e) + of(f))
#define UNION(of, a, b, c, d, e, f) (of(a) | of(b) | of(c) | of(d) | of(e) | of(f))
#define FIND(is, a, b, c, d, e, f)  ((is(a) + 2 * is(b) + 3 * is(c) + 4 * is(d) + 5 * is(e) + 6 * is(f) - 1) & X86_NO_SLOT)

// An X86Slot, with the class and flags of its Operand.
#define UNPACKED(slot) {FIELD_OF(slot), SIZE_OF(slot), IS_DEF(slot), (slot) >> 16, \
    SIZE_OF(slot) >= SIZE_R ? X86_CLASS_GPR : SIZE_OF(slot) == SIZE_K ? X86_CLASS_MASK : X86_CLASS_XMM, \
    IS_DEF(slot) * OPERAND_DEF | IS_IN(slot, 1 << FIELD_TIED) * OPERAND_TIED | \
    IS_IN(slot, 1 << FIELD_FIXED | 1 << FIELD_CL) * OPERAND_FIXED}

// Where an instruction updates memory, the address stands for two slots: the result, and the source tied to it.
#define FROM_SLOTS(a, b, c, d, e, f, ...) { \
    .fields = UNION(FIELD_BIT, a, b, c, d, e, f),       .sizes = UNION(SIZE_BIT, a, b, c, d, e, f), \
    .reg_slot = FIND(IS_REG, a, b, c, d, e, f),         .rm_slot = FIND(IS_RM, a, b, c, d, e, f), \
    .vvvv_slot = FIND(IS_VVVV, a, b, c, d, e, f),       .def_slots = SUM(IS_DEF, a, b, c, d, e, f), \
    .operand_slots = SUM(IS_OPERAND, a, b, c, d, e, f), .immediate = SUM(IMMEDIATE, a, b, c, d, e, f), \
    .memory_slots = SUM(IS_MEMORY, a, b, c, d, e, f) + (IS_MEMORY(a) & IS_IN(b, 1 << FIELD_TIED)), \
    .slots = {UNPACKED(a), UNPACKED(b), UNPACKED(c), UNPACKED(d), UNPACKED(e), UNPACKED(f)}}

// The initializer of an X86Form.
#define X86_FORM(...) FROM_SLOTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
// clang-format on

// Whether the rows of a common form are those of vector registers.
static inline bool is_vector_form(const X86Form *common) { return common->slots[0].size < SIZE_R; }
