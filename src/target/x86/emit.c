// Makes a machine instruction from a row of the table: its operands' constraints, its immediate form,
// and a load or constant folded into its memory operand.
#include "target/x86/emit.h"

#include "target/x86/operands.h"
#include "target/x86/x86.h"

// Keeps a symbol's address plus an offset within the 2 GB that the small code model promises.
enum { SYMBOL_OFFSET_BITS = 24 };

static bool is_direct_place(const Selector *s, Place place, AddressParts parts) {
    const int64_t offset = (int64_t)place.offset + parts.offset;
    if (place.kind != PLACE_SYMBOL) return place.kind != PLACE_NONE && fits_signed(offset, 30);
    return parts.index == NO_REF && fits_signed(offset, SYMBOL_OFFSET_BITS) &&
           target_reaches_directly(s->target, symbol_at(s->fn->module, place.id));
}

X86Address x86_address_of_parts(Selector *s, AddressParts parts) {
    if (parts.base == NO_REF && parts.scale <= 1) { // this spares the 32-bit offset that an index alone needs
        parts.base = parts.index;
        parts.index = parts.scale ? parts.index : NO_REF;
        parts.scale = 0;
    }
    X86Address address = {.place = {.kind = PLACE_REGISTER}};
    if (parts.base == NO_REF) {
        address.place.mode = ADDRESS_NO_BASE;
    } else {
        const Place place = select_place(s, parts.base);
        if (is_direct_place(s, place, parts))
            address.place = place;
        else
            address.base = select_register(s, arg_value(parts.base));
    }
    address.place.offset += parts.offset;
    if (parts.index != NO_REF) {
        address.index = select_register(s, arg_value(parts.index));
        address.place.has_index = true;
        address.place.scale = (uint8_t)parts.scale;
    }
    return address;
}

X86Address x86_address(Selector *s, Ref address, int32_t offset) {
    AddressParts parts = select_address(s, address, 0xF);
    if (!fits_signed((int64_t)parts.offset + offset, 32)) parts = (AddressParts){.base = address};
    parts.offset += offset;
    return x86_address_of_parts(s, parts);
}

Ref x86_foldable_load(const Selector *s, Ref value, uint32_t bytes) {
    for (;;) {
        const Node *node = node_at(s->fn, value);
        uint32_t loaded = type_bytes(node->type);
        Ref source = node->args[0];
        switch (node->op) {
        case OP_LOAD8:
        case OP_LOAD16: loaded = node->op == OP_LOAD8 ? 1 : 2; // fall through
        case OP_LOAD: return bytes <= loaded && select_can_fold(s, value) ? value : NO_REF;
        case OP_TRUNC:
            if (is_vector(node->type) || bytes > loaded) return NO_REF;
            break;
        case OP_SLICE:
            if (node->args[1] != 0) return NO_REF;
            break;
        case OP_INSERT:
            if (!is_const_equal(s->fn, node->args[2], 0) || bytes > lane_bytes(node->type)) return NO_REF;
            source = node->args[1];
            break;
        case OP_BITCAST:
        case OP_VIEW: break;
        default: return NO_REF;
        }
        if (!select_can_fold(s, value)) return NO_REF;
        value = source;
    }
}

// Without VEX, a whole vector in memory must be aligned; for movdqa it always must.
static uint32_t needed_alignment(const Target *target, uint32_t opcode, uint32_t bytes) {
    if (opcode == X86_MOVA) return bytes;
    return bytes == 16 && !target_has(target, X86_HAS_AVX) ? 16 : 1;
}

// A constant that is used again, or in a loop, is better off in a register; so are those that need no memory.
static bool folds_as_constant(const Selector *s, Ref value) {
    return is_constant(s->fn, value) && !is_const_equal(s->fn, value, 0) && !is_const_equal(s->fn, value, UINT64_MAX) &&
           select_loop_depth(s) == 0 && select_use_count(s, value) <= 1;
}

static bool try_fold(Selector *s, uint32_t opcode, Type type, const X86Slot *slot, Arg arg, X86Address *address) {
    if (arg.kind != ARG_VALUE) return false;
    const Ref value = (Ref)arg.value;
    const uint32_t bytes = x86_memory_bytes(opcode, type, (X86Size)slot->size);
    if (!x86_size_is_general(slot->size) && folds_as_constant(s, value)) {
        const uint32_t own = next_power_of_two(type_bytes(type_of(s->fn, value)));
        *address = (X86Address){.place = select_pooled_constant(s, value, max_u32(bytes, own))};
        return true;
    }
    const Ref load = x86_foldable_load(s, value, bytes);
    if (load == NO_REF || access_alignment(node_at(s->fn, load)->aux) < needed_alignment(s->target, opcode, bytes))
        return false;
    *address = x86_address(s, arg_of(s->fn, load, 0), 0);
    return true;
}

// Insertps reads memory as a single lane, whichever its immediate names.
static bool memory_form_differs(uint32_t opcode, int64_t immediate) { return opcode == X86_INSERTPS && immediate >> 6; }

static RegClassId class_of_slot(const X86Slot *slot) {
    return x86_size_is_general(slot->size) ? X86_CLASS_GPR : X86_CLASS_XMM;
}

static Type result_type(Type type, const X86Slot *slot) {
    if (x86_size_is_general(slot->size)) return x86_register_bytes(type, slot->size) == 8 ? TYPE_I64 : TYPE_I32;
    if (!is_vector(type)) return slot->size == SIZE_HALF ? TYPE_F32 : type;
    return vector_of_bytes(type, slot->size == SIZE_V && x86_is_wide(type) ? 32 : 16);
}

static Operand def_of_slot(Selector *s, Type type, const X86Slot *slot) {
    const RegClassId reg_class = class_of_slot(slot);
    const Operand def = def_operand(machine_new_vreg(s->mf, reg_class, result_type(type, slot)), reg_class);
    return slot->field == FIELD_FIXED ? fixed_operand(def, slot->reg) : def;
}

static Operand use_of_slot(Selector *s, const X86Row *row, const X86Slot *slot, Type type, Arg arg, bool uses_vex) {
    if (arg.kind == ARG_IMM) {
        const Type constant_type = x86_size_is_general(slot->size) ? result_type(type, slot) : as_integer(type);
        arg = arg_value(build_const(s->constants, constant_type, (uint64_t)arg.value));
    }
    const Operand use = use_operand(select_register(s, arg), class_of_slot(slot));
    switch (slot->field) {
    case FIELD_FIXED:
    case FIELD_CL: return fixed_operand(use, slot->reg);
    case FIELD_TIED: return flagged_operand(use, OPERAND_TIED);
    case FIELD_SELECTOR: return uses_vex ? use : fixed_operand(use, VECTOR_REG(0));
    case FIELD_VVVV: return uses_vex ? use : flagged_operand(use, OPERAND_TIED);
    default: return uses_vex || row->slots[0].field != FIELD_VVVV ? use : flagged_operand(use, OPERAND_TIED);
    }
}

static uint16_t flags_of(const X86Row *row, Place place) {
    uint32_t flags = (row->traits & SETS_FLAGS ? INST_WRITES_FLAGS : 0U) |
                     (row->traits & USES_FLAGS ? INST_READS_FLAGS : 0U) |
                     (row->traits & ORDERED ? INST_HAS_EFFECT : 0U);
    if (place.kind == PLACE_NONE) return (uint16_t)(flags | (row->traits & SYMMETRIC ? INST_COMMUTES : 0U));
    const X86Slot *first = &row->slots[0];
    if (first->field == FIELD_MEMORY || (first->field == FIELD_RM && first->is_def)) flags |= INST_HAS_EFFECT;
    if (!(row->traits & NO_ACCESS) && place.kind != PLACE_CONSTANT) flags |= INST_READS_MEMORY;
    return (uint16_t)flags;
}

static int64_t number_of(const Selector *s, Arg arg) {
    return arg.kind == ARG_VALUE ? const_signed(node_at(s->fn, (Ref)arg.value)) : arg.value;
}

// `args` has no entry for a source that `address` stands for.
static Arg append_row(Selector *s, uint32_t opcode, Type type, const Arg *args, const X86Address *address) {
    enum { LOAD_LATENCY = 4 };
    const X86Row *row = x86_row(opcode);
    const bool uses_vex = x86_uses_vex(s->target, opcode), has_memory = address->place.kind != PLACE_NONE;
    Operand operands[X86_MAX_SLOTS + 2];
    uint32_t count = 0;
    int64_t immediate = 0, condition = 0;
    for (const X86Slot *slot = row->slots; slot->field != FIELD_NONE; slot++) {
        if (has_memory && x86_slot_is_memory(row, slot)) continue;
        if (slot->is_def)
            operands[count++] = def_of_slot(s, type, slot);
        else if (!x86_slot_is_number(slot))
            operands[count++] = use_of_slot(s, row, slot, type, *args++, uses_vex);
        else if (slot->field == FIELD_CONDITION)
            condition = (args++)->value;
        else if (slot->field == FIELD_IMM8)
            immediate = number_of(s, *args++) & 0xFF;
        else
            immediate = sign_extend((uint64_t)number_of(s, *args++), lane_bits(type));
    }
    if (address->base != NO_VREG) operands[count++] = use_operand(address->base, X86_CLASS_GPR);
    if (address->index != NO_VREG) operands[count++] = use_operand(address->index, X86_CLASS_GPR);
    MachineInst *inst = select_append(s, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = operands[i];
    inst->place = address->place;
    inst->imm = immediate;
    inst->condition = (uint8_t)condition;
    inst->flags = flags_of(row, address->place);
    inst->latency = (uint8_t)(row->latency + (has_memory && !(row->traits & NO_ACCESS) ? LOAD_LATENCY : 0));
    return count && operands[0].flags & OPERAND_DEF ? arg_reg(operands[0].vreg) : arg_done();
}

static bool is_immediate(const Selector *s, Arg arg, Type type) {
    if (arg.kind != ARG_IMM && (arg.kind != ARG_VALUE || op_of(s->fn, (Ref)arg.value) != OP_CONST)) return false;
    return type != TYPE_I64 || fits_signed(number_of(s, arg), 32);
}

static Type checked_type(const Selector *s, uint32_t opcode, Type type) {
    const Type chosen = x86_instruction_type(s->target, opcode, type);
    if (chosen == TYPE_VOID) function_fail(s->fn, ERROR_INTERNAL, "x86 instruction %u lacks a variant", opcode);
    return chosen;
}

// An i1 constant is 1 when true, not -1.
static Arg as_unsigned_if_boolean(const Selector *s, Arg arg) {
    const bool is_boolean = arg.kind == ARG_VALUE && type_of(s->fn, (Ref)arg.value) == TYPE_I1;
    return is_boolean ? arg_imm((int64_t)const_bits(node_at(s->fn, (Ref)arg.value))) : arg;
}

Arg x86_emit_at(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count, X86Address address) {
    type = checked_type(s, opcode, type);
    if (x86_row(opcode)->traits & TAKES_IMMEDIATE && count && is_immediate(s, args[count - 1], type)) opcode++;
    return append_row(s, opcode, type, args, &address);
}

Arg x86_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    type = checked_type(s, opcode, type);
    Arg sources[X86_MAX_SLOTS] = {{ARG_NONE, 0}};
    for (uint32_t i = 0; i < count; i++) sources[i] = args[i];
    if (x86_row(opcode)->traits & TAKES_IMMEDIATE && is_immediate(s, sources[count - 1], type)) {
        sources[count - 1] = as_unsigned_if_boolean(s, sources[count - 1]);
        opcode++;
    }
    const X86Row *row = x86_row(opcode);
    const X86Slot *slots = row->slots;
    while (slots->is_def) slots++;
    X86Address address = {0};
    uint32_t folded = 0;
    while (folded < count && slots[folded].field != FIELD_RM && slots[folded].field != FIELD_MEMORY) folded++;
    if (folded == count || memory_form_differs(opcode, sources[count - 1].value)) {
        folded = count;
    } else if (slots[folded].field == FIELD_MEMORY) {
        const Arg at = sources[folded];
        address = at.kind == ARG_VALUE ? x86_address(s, (Ref)at.value, 0)
                                       : (X86Address){{.kind = PLACE_REGISTER}, select_register(s, at), NO_VREG};
    } else if (!try_fold(s, opcode, type, &slots[folded], sources[folded], &address)) {
        if (row->traits & SYMMETRIC && folded < 2 &&
            try_fold(s, opcode, type, &slots[folded], sources[1 - folded], &address))
            sources[1 - folded] = sources[folded];
        else
            folded = count;
    }
    for (uint32_t i = folded; i + 1 < count; i++) sources[i] = sources[i + 1];
    const Arg result = append_row(s, opcode, type, sources, &address);
    if (slots[0].field == FIELD_FIXED) ARRAY_LAST(s->insts).flags &= (uint16_t)~INST_COMMUTES;
    return row->slots[0].field == FIELD_SELF ? x86_repeatable(s, result) : result;
}

bool x86_fold_reload(MachineFunction *mf, MachineInst *inst, uint32_t operand, uint32_t slot) {
    if (inst->opcode < MI_FIRST_TARGET_OPCODE || inst->opcode >= X86_OPCODE_END || inst->place.kind != PLACE_NONE ||
        operand >= X86_MAX_SLOTS || memory_form_differs(inst->opcode, inst->imm))
        return false;
    const X86Slot *source = &x86_row(inst->opcode)->slots[operand];
    if (source->field != FIELD_RM) return false;
    const uint32_t bytes = x86_memory_bytes(inst->opcode, inst->type, (X86Size)source->size);
    const FrameSlot *spilled = &mf->frame.slots.items[slot];
    if (spilled->size < bytes || spilled->alignment < needed_alignment(mf->target, inst->opcode, bytes)) return false;
    inst->operand_count--;
    for (uint32_t i = operand; i < inst->operand_count; i++) inst->operands[i] = inst->operands[i + 1];
    inst->place = (Place){.kind = PLACE_SLOT, .id = slot};
    inst->flags = (uint16_t)((inst->flags & ~INST_COMMUTES) | INST_READS_MEMORY);
    return true;
}
