// Makes a machine instruction from a row of the table: its operands' constraints, its immediate form,
// and a load or constant folded into its memory operand.
#include "target/x86/emit.h"

#include "target/x86/arch.h"
#include "target/x86/forms.h"
#include "target/x86/instructions_operands.h"

// Without VEX, a whole vector in memory must be aligned; for movdqa it always must.
static uint32_t needed_alignment(const Target *target, uint32_t opcode, uint32_t bytes) {
    if (opcode == X86_MOVA) return bytes;
    return bytes == 16 && !x86_uses_vex(target, opcode) ? 16 : 1;
}

// A constant that is used again, or that can be made before its loop, is better off in a register; so are those that
// need no memory.
static bool folds_as_constant(const Selector *s, Ref value) {
    return is_constant(s->fn, value) && !is_const_equal(s->fn, value, 0) && !is_const_equal(s->fn, value, UINT64_MAX) &&
           select_use_count(s, value) <= 1 && !select_hoists_constants(s);
}

static bool fold_broadcast(Selector *s, uint32_t opcode, Type type, Ref value, X86Address *address) {
    const uint32_t code = x86_evex_code(opcode, type), bytes = x86_broadcast_bytes(code);
    if (!(code & CODE_BROADCASTS) || !is_vector(type) || !x86_has_evex_form(s->target, opcode, type)) return false;
    if (folds_as_constant(s, value)) {
        if (x86_constant_period(s->fn, value) > bytes) return false;
        *address = (X86Address){.place = x86_pooled_period(s, value, bytes)};
    } else {
        uint32_t offset = 0;
        const Ref load = x86_find_repeated_load(s, value, bytes, &offset);
        if (load == NO_REF) return false;
        *address = x86_address(s, arg_of(s->fn, load, 0), (int32_t)offset);
    }
    address->place.mode = ADDRESS_BROADCAST;
    return true;
}

static NEVER_INLINE bool fold_value(Selector *s, uint32_t opcode, Type type, const X86Slot *slot, Ref value,
                                    X86Address *address) {
    const uint32_t bytes = x86_memory_bytes(opcode, type, (X86Size)slot->size);
    if (s->target->mask_lanes && fold_broadcast(s, opcode, type, value, address)) return true;
    if (!x86_size_is_general(slot->size) && folds_as_constant(s, value)) {
        const uint32_t own = next_power_of_two(type_bytes(type_of(s->fn, value)));
        *address = (X86Address){.place = select_pooled_constant(s, value, max_u32(bytes, own))};
        return true;
    }
    const Ref load = x86_find_load(s, value, bytes);
    if (load == NO_REF || access_alignment(node_at(s->fn, load)->aux) < needed_alignment(s->target, opcode, bytes))
        return false;
    *address = x86_address(s, arg_of(s->fn, load, 0), 0);
    return true;
}

static inline bool may_be_memory(const Selector *s, Arg arg) {
    return arg.kind == ARG_VALUE && x86_may_be_memory(op_of(s->fn, (Ref)arg.value));
}

static inline bool try_fold(Selector *s, uint32_t opcode, Type type, const X86Slot *slot, Arg arg,
                            X86Address *address) {
    return may_be_memory(s, arg) && fold_value(s, opcode, type, slot, (Ref)arg.value, address);
}

// Insertps reads memory as a single lane, whichever its immediate names.
static bool memory_form_differs(uint32_t opcode, int64_t immediate) { return opcode == X86_INSERTPS && immediate >> 6; }

static ALWAYS_INLINE Type result_type(Type type, const X86Slot *slot) {
    if (x86_size_is_general(slot->size))
        return (slot->size <= SIZE_R_LANE ? lane_bits(type) == 64 : slot->size == SIZE_R64) ? TYPE_I64 : TYPE_I32;
    if (slot->size == SIZE_K) return VECTOR_TYPE(TYPE_I1, 64);
    if (!is_vector(type)) return slot->size == SIZE_HALF ? TYPE_F32 : type;
    return vector_type(type, 8 * x86_slot_vector_bytes(type, slot->size) >> floor_log2(lane_bits(type)));
}

static NEVER_INLINE Vreg register_of_number(Selector *s, const X86Slot *slot, Type type, int64_t number) {
    const Type constant_type = x86_size_is_general(slot->size) ? result_type(type, slot) : as_integer(type);
    return select_register(s, arg_value(build_const(s->constants, constant_type, (uint64_t)number)));
}

static inline Operand operand_in(const X86Slot *slot, Vreg vreg) {
    return (Operand){vreg, slot->reg, slot->reg_class, slot->flags};
}

static NEVER_INLINE void allow_high_registers(const Selector *s, const MachineInst *inst, uint32_t count) {
    if (!x86_has_evex_form(s->target, inst->opcode, inst->type)) return;
    for (Operand *operand = inst->operands; operand != inst->operands + count; operand++) {
        if (operand->reg_class != X86_CLASS_XMM) continue;
        operand->reg_class = X86_CLASS_VECTOR;
        if (operand->flags & OPERAND_DEF) s->mf->vregs.items[operand->vreg].reg_class = X86_CLASS_VECTOR;
    }
}

// Without VEX, the result overwrites the first source, and a blend's mask is in xmm0.
static NEVER_INLINE void constrain_for_sse(const X86Form *form, Operand *operands, bool has_memory) {
    if (x86_has_field(form, FIELD_VVVV)) operands[1].flags |= OPERAND_TIED;
    if (!x86_has_field(form, FIELD_SELECTOR)) return;
    Operand *mask = &operands[x86_operand_of_slot(form, form->operand_slots - 1U, has_memory)];
    *mask = fixed_operand(*mask, VECTOR_REG(0));
}

static ALWAYS_INLINE void set_place(MachineInst *inst, const X86Row *row, const X86Form *form, Place place) {
    enum { LOAD_LATENCY = 4 };
    inst->place = place;
    inst->flags &= (uint16_t)~INST_COMMUTES;
    const X86Slot *first = &form->slots[0];
    if (first->field == FIELD_MEMORY || (first->field == FIELD_RM && first->is_def)) inst->flags |= INST_HAS_EFFECT;
    if (row->traits & NO_ACCESS) return;
    if (place.kind != PLACE_CONSTANT) inst->flags |= INST_READS_MEMORY;
    inst->latency += LOAD_LATENCY;
}

// Without a branch, which the mix of 32 and 64 bits would mislead.
static inline int64_t low_bits_signed(int64_t value, Type type) {
    const uint32_t spare = (0 - lane_bits(type)) % 64;
    return (int64_t)((uint64_t)value << spare) >> spare;
}

// An i1 constant is 1 when true, not -1.
static inline int64_t number_of(const Selector *s, Arg arg) {
    if (arg.kind != ARG_VALUE) return arg.value;
    const Node *constant = node_at(s->fn, (Ref)arg.value);
    const int64_t bits = (int64_t)const_bits(constant);
    return constant->type == TYPE_I1 ? bits : low_bits_signed(bits, constant->type);
}

// From here on, `form` is that of the opcode's row, and `on_vectors` tells whether the opcode is a vector one. Both are
// constants in the copies for common forms.
// `address` may be null. `args` has no entry for a source that it stands for.
static ALWAYS_INLINE Arg append_row(Selector *s, uint32_t opcode, Type type, const Arg *args, const X86Address *address,
                                    const X86Form *form, bool on_vectors) {
    const X86Row *row = x86_row(opcode);
    const uint32_t registers = form->operand_slots - (address ? form->memory_slots : 0U);
    const uint32_t first_moved = address ? form->rm_slot : X86_NO_SLOT;
    const uint32_t defs = first_moved < form->def_slots ? 0 : form->def_slots;
    const uint32_t count =
        registers + (address ? (uint32_t)(address->base != NO_VREG) + (address->index != NO_VREG) : 0);
    MachineInst *inst = select_append(s, opcode, type, count);
    Operand *operands = inst->operands;
    inst->flags = row->flags;
    inst->latency = row->latency;
    s->mf->target_notes |= row->traits & SHARES;
    if (address) {
        set_place(inst, row, form, address->place);
        if (address->base != NO_VREG) operands[registers] = use_operand(address->base, X86_CLASS_GPR);
        if (address->index != NO_VREG) operands[count - 1] = use_operand(address->index, X86_CLASS_GPR);
    }
    for (uint32_t i = 0; i < defs; i++) {
        const X86Slot *slot = &form->slots[i];
        operands[i] = operand_in(slot, machine_new_vreg(s->mf, slot->reg_class, result_type(type, slot)));
    }
#pragma GCC unroll 2
    for (uint32_t i = defs; i < registers; i++, args++) {
        const X86Slot *slot = &form->slots[i < first_moved ? i : i + form->memory_slots];
        operands[i] = operand_in(slot, args->kind == ARG_IMM ? register_of_number(s, slot, type, args->value)
                                                             : select_register_inline(s, *args));
    }
    if (on_vectors && (!target_has(s->target, X86_HAS_AVX) || row->traits & SSE_ONLY))
        constrain_for_sse(form, operands, address);
    if (on_vectors && s->target->mask_lanes) allow_high_registers(s, inst, registers);
    if (form->immediate) {
        const int64_t value = number_of(s, *args++);
        inst->imm = form->immediate == FIELD_IMM8 ? value & 0xFF : low_bits_signed(value, type);
    }
    if (x86_has_field(form, FIELD_CONDITION)) inst->condition = (uint8_t)args->value;
    return defs ? arg_reg(operands[0].vreg) : arg_done();
}

static inline bool is_immediate(const Selector *s, Arg arg, Type type) {
    if (arg.kind != ARG_IMM && (arg.kind != ARG_VALUE || op_of(s->fn, (Ref)arg.value) != OP_CONST)) return false;
    return (type != TYPE_I64) | fits_signed(number_of(s, arg), 32);
}

static NEVER_INLINE Type vector_variant_type(const Selector *s, uint32_t opcode, Type type) {
    const Type chosen = x86_vector_instruction_type(s->target, opcode, type);
    if (chosen == TYPE_VOID) function_fail(s->fn, ERROR_INTERNAL, "x86 instruction %u lacks a variant", opcode);
    return chosen;
}

static ALWAYS_INLINE Type variant_type(const Selector *s, uint32_t opcode, Type type, bool on_vectors) {
    assert(on_vectors == x86_is_vector_opcode(opcode));
    if (on_vectors) return vector_variant_type(s, opcode, type);
    assert(x86_has_instruction(s->target, opcode, type));
    return x86_general_type(type);
}

typedef Arg AppenderAt(Selector *s, uint32_t opcode, Type type, const Arg *args, const X86Address *address);

// Finds the address that is to fill the row's memory slot. Returns the arg that it stands for, or `count` for none.
static ALWAYS_INLINE uint32_t choose_memory_source(Selector *s, uint32_t opcode, Type type, const Arg *args,
                                                   uint32_t count, X86Address *address, const X86Form *form) {
    if (!form->memory_slots || form->rm_slot < form->def_slots) return count;
    const uint32_t source = (uint32_t)form->rm_slot - form->def_slots;
    const X86Slot *slot = &form->slots[form->rm_slot];
    assert(source < count);
    if (slot->field == FIELD_MEMORY) {
        const Arg at = args[source];
        *address = at.kind == ARG_VALUE ? x86_address(s, (Ref)at.value, 0)
                                        : (X86Address){{.kind = PLACE_REGISTER}, select_register(s, at), NO_VREG};
        return source;
    }
    if (form->immediate && memory_form_differs(opcode, args[count - 1].value)) return count;
    if (try_fold(s, opcode, type, slot, args[source], address)) return source;
    const bool may_swap = source < 2 && x86_row(opcode)->traits & SYMMETRIC;
    return may_swap && try_fold(s, opcode, type, slot, args[1 - source], address) ? 1 - source : count;
}

static ALWAYS_INLINE Arg emit_row(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count,
                                  const X86Form *form, bool on_vectors, AppenderAt *append_at) {
    type = variant_type(s, opcode, type, on_vectors);
    if (!on_vectors && !form->immediate && x86_row(opcode)->traits & TAKES_IMMEDIATE &&
        is_immediate(s, args[count - 1], type))
        return x86_emit(s, opcode + 1, type, args, count);
    X86Address address;
    const uint32_t folded = choose_memory_source(s, opcode, type, args, count, &address, form);
    if (folded == count && !x86_has_field(form, FIELD_MEMORY))
        return append_row(s, opcode, type, args, NULL, form, on_vectors);
    if (folded == 0 || folded == count - 1) return append_at(s, opcode, type, args + (folded == 0), &address);
    Arg others[X86_MAX_SLOTS];
    for (uint32_t i = 0; i + 1 < count; i++) others[i] = args[i + (i >= folded)];
    return append_at(s, opcode, type, others, &address);
}

#define DEFINE_EMITTERS(NAME, form, on_vectors)                                                                        \
    static NEVER_INLINE __attribute__((nonnull(5))) Arg append_at_##NAME(Selector *s, uint32_t opcode, Type type,      \
                                                                         const Arg *args, const X86Address *address) { \
        return append_row(s, opcode, type, args, address, form, on_vectors);                                           \
    }                                                                                                                  \
    static Arg emit_##NAME(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {                 \
        return emit_row(s, opcode, type, args, count, form, on_vectors, append_at_##NAME);                             \
    }
#define DEFINE_COMMON_EMITTERS(unused, NAME, ...)                                                                      \
    static const X86Form form_##NAME = X86_FORM(__VA_ARGS__);                                                          \
    DEFINE_EMITTERS(FORM_##NAME, &form_##NAME, is_vector_form(&form_##NAME))
#define NAME_COPY(function, NAME, ...) function##_FORM_##NAME,

DEFINE_EMITTERS(any, &x86_row(opcode)->form, x86_is_vector_opcode(opcode))
X86_COMMON_FORMS(DEFINE_COMMON_EMITTERS, 0)

X86Emitter *const x86_emitters[X86_FORM_COUNT] = {emit_any, X86_COMMON_FORMS(NAME_COPY, emit)};

Arg x86_emit_at(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count, X86Address address) {
    static AppenderAt *const appenders[X86_FORM_COUNT] = {append_at_any, X86_COMMON_FORMS(NAME_COPY, append_at)};
    type = variant_type(s, opcode, type, x86_is_vector_opcode(opcode));
    if (count && x86_row(opcode)->traits & TAKES_IMMEDIATE && is_immediate(s, args[count - 1], type)) opcode++;
    return appenders[x86_row(opcode)->common_form](s, opcode, type, args, &address);
}

// How many bytes of a pooled constant the instruction loads as they are, or 0. The pool aligns them to their number.
static uint32_t pooled_bytes(const MachineInst *recipe) {
    if (recipe->place.kind != PLACE_CONSTANT) return 0;
    if (recipe->opcode == X86_MOVU) return x86_vector_bytes(recipe->type);
    return recipe->opcode == X86_MOVS_LOAD ? type_bytes(recipe->type) : 0;
}

bool x86_fold_reload(MachineFunction *mf, MachineInst *inst, uint32_t operand, const MachineInst *recipe,
                     uint32_t slot) {
    if (inst->opcode < MI_FIRST_TARGET_OPCODE || inst->opcode >= X86_OPCODE_END || inst->place.kind != PLACE_NONE ||
        operand >= X86_MAX_SLOTS || inst->flags & X86_INST_ROUNDS || memory_form_differs(inst->opcode, inst->imm))
        return false;
    const X86Slot *source = &x86_row(inst->opcode)->form.slots[operand];
    if (source->field != FIELD_RM) return false;
    const uint32_t bytes = x86_memory_bytes(inst->opcode, inst->type, (X86Size)source->size);
    const FrameSlot *spilled = recipe ? NULL : &mf->frame.slots.items[slot];
    if (recipe ? pooled_bytes(recipe) < bytes
               : spilled->size < bytes || spilled->alignment < needed_alignment(mf->target, inst->opcode, bytes))
        return false;
    inst->operand_count--;
    for (uint32_t i = operand; i < inst->operand_count; i++) inst->operands[i] = inst->operands[i + 1];
    inst->place = recipe ? recipe->place : (Place){.kind = PLACE_SLOT, .id = slot};
    inst->flags = (uint16_t)((inst->flags & ~INST_COMMUTES) | INST_READS_MEMORY);
    return true;
}
