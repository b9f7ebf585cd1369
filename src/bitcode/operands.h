// Takes the operands of an instruction. A field is the distance back to a value, and one that reaches forward is
// followed by a type, unless the instruction implies that. Taking an operand builds nothing, so that the values can be
// built in another order than the record's.
#pragma once

#include "bitcode/decoder.h"

typedef struct {
    uint32_t number;
    LlvmType type;
} Operand;

static ALWAYS_INLINE Operand take_operand_of(const Decoder *d, Record *record, LlvmType type) {
    return (Operand){d->body.next_value - (uint32_t)take_field(record), type};
}

static ALWAYS_INLINE Operand take_operand(const Decoder *d, Record *record) {
    Operand operand = take_operand_of(d, record, TYPE_VOID);
    operand.type =
        LIKELY(operand.number < d->body.next_value) ? d->values.items[operand.number].value.type : take_type(d, record);
    return operand;
}

// For a phi's input, whose use is not here. The general way of the next, too.
LlvmValue build_input(Decoder *d, Operand operand);
LlvmValue build_any_operand(Decoder *d, Operand operand);

static ALWAYS_INLINE LlvmValue build_operand(Decoder *d, Operand operand) {
    if (UNLIKELY(operand.number >= d->body.next_value)) return build_any_operand(d, operand);
    const ValueEntry *entry = &d->values.items[operand.number];
    const LlvmValue value = entry->value;
    if (UNLIKELY(value.type != operand.type || is_composite(value.type))) return build_any_operand(d, operand);
    if (entry->kind == ENTRY_INTEGER)
        return (LlvmValue){value.type, build_const_bits(&d->l.b, held_type(value.type), entry->bits)};
    if (entry->kind != ENTRY_LOCAL) return build_entry(d, entry);
    llvm_note_use(&d->l, value);
    return value;
}

static ALWAYS_INLINE LlvmValue take_value(Decoder *d, Record *record) {
    return build_operand(d, take_operand(d, record));
}

static ALWAYS_INLINE LlvmValue take_value_of(Decoder *d, Record *record, LlvmType type) {
    return build_operand(d, take_operand_of(d, record, type));
}
