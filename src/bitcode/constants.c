// Keeps the records of constants, and builds each where it is used: as nodes, or as a variable's data. Constants may
// share their operands, so every one that is built counts toward the module's limit.
#include "bitcode/decoder.h"

typedef enum {
    CODE_SET_TYPE = 1,
    CODE_NULL,
    CODE_UNDEF,
    CODE_INTEGER,
    CODE_WIDE_INTEGER,
    CODE_FLOAT,
    CODE_AGGREGATE,
    CODE_STRING,
    CODE_C_STRING,
    CODE_BINARY,
    CODE_CAST,
    CODE_OLD_ADDRESS,
    CODE_SELECT,
    CODE_EXTRACT,
    CODE_INSERT,
    CODE_SHUFFLE,
    CODE_COMPARISON,
    CODE_RESIZING_SHUFFLE = 19,
    CODE_OLD_ADDRESS_IN_BOUNDS,
    CODE_BLOCK_ADDRESS,
    CODE_DATA,
    CODE_ASSEMBLY_OF_12,
    CODE_OLD_ADDRESS_IN_RANGE,
    CODE_NEGATION,
    CODE_POISON,
    CODE_LOCAL_EQUIVALENT,
    CODE_ASSEMBLY_OF_13,
    CODE_WITHOUT_CFI,
    CODE_ASSEMBLY,
    CODE_ADDRESS_IN_RANGE,
    CODE_ADDRESS,
    CODE_SIGNED_POINTER,
    CODE_SIGNED_POINTER_OF_22
} ConstantCode;

enum { MOST_LANE_WORDS = MAX_INTEGER_BITS / 64 };

static bool is_machine_integer(const Decoder *d, LlvmType type, uint32_t code) {
    if (type == d->l.pointer) return code == CODE_NULL;
    return (code == CODE_NULL || code == CODE_INTEGER) && has_integer_lanes(type) && !is_vector(type) &&
           lane_bits(type) <= 64;
}

void decode_constants(Decoder *d, BitBlock block, Arena *arena) {
    LlvmType type = TYPE_I32;
    for (Record record; next_record(&block, &record);) {
        ValueEntry entry = {{type, NO_REF}, ENTRY_INTEGER, {0}};
        if (record.code == CODE_SET_TYPE) {
            type = take_type(d, &record);
            if (type == TYPE_VOID) fail_record(&record, "a constant is void");
            continue;
        }
        if (!is_machine_integer(d, type, record.code)) {
            const Record kept = keep_record(&record, arena);
            entry.kind = ENTRY_CONSTANT;
            entry.record = arena_copy(arena, &kept, sizeof kept);
        } else if (record.code == CODE_INTEGER) {
            entry.bits = unfold_sign(take_field(&record)) & low_mask(lane_bits(type));
        }
        ARRAY_PUSH(d->arena, d->values, entry);
    }
}

const ValueEntry *constant_entry(const Decoder *d, uint64_t number) {
    if (number >= d->values.count || d->values.items[number].kind < ENTRY_INTEGER)
        fail_here(d, "a constant is not defined");
    return &d->values.items[number];
}

static uint32_t code_of(const ValueEntry *entry) { return entry->kind == ENTRY_CONSTANT ? entry->record->code : 0; }
static bool is_undefined(const ValueEntry *entry) {
    return code_of(entry) == CODE_UNDEF || code_of(entry) == CODE_POISON;
}
static bool is_packed(uint32_t code) { return code == CODE_DATA || code == CODE_STRING || code == CODE_C_STRING; }

static void check_form(const Decoder *d, bool is_right) {
    if (!is_right) fail_here(d, "a constant does not suit its type");
}

// Fills in the words of a scalar that is a plain number or undefined, and else returns false.
static bool decode_number(const Decoder *d, const ValueEntry *entry, uint64_t *words) {
    const LlvmType type = entry->value.type;
    const uint32_t code = code_of(entry), count = lane_words(type), bits = lane_bits(type);
    if (entry->kind == ENTRY_INTEGER) *words = entry->bits;
    if (code == 0 || (code > CODE_FLOAT && code != CODE_POISON)) return entry->kind == ENTRY_INTEGER;
    Record record = *entry->record;
    memset(words, 0, count * sizeof *words);
    if (code == CODE_FLOAT) {
        check_form(d, !has_integer_lanes(type) && !has_pointer_lanes(type));
        const uint64_t first = take_field(&record), second = count > 1 ? take_field(&record) : 0;
        const bool is_swapped = type_tag(type) == TAG_FLOAT_PAIR && d->l.module->layout.big_endian;
        words[count - 1] = bits == 80 ? first >> 48 : is_swapped ? first : second;
        words[0] = bits == 80 ? first << 16 | (second & UINT16_MAX) : is_swapped ? second : first;
    } else if (code == CODE_INTEGER || code == CODE_WIDE_INTEGER) {
        check_form(d, has_integer_lanes(type) && fields_left(&record));
        for (uint32_t i = 0; i < count; i++)
            words[i] = code == CODE_INTEGER && i ? 0 - (*words >> 63) : unfold_sign(take_optional(&record));
    }
    words[count - 1] &= low_mask(bits - 64 * (count - 1));
    return true;
}

static const ValueEntry *take_entry(const Decoder *d, Record *record, LlvmType type) {
    const ValueEntry *entry = constant_entry(d, take_field(record));
    llvm_expect_type(&d->l, type, entry->value.type);
    return entry;
}

static LlvmValue take_constant(Decoder *d, Record *record) {
    return build_entry(d, constant_entry(d, take_field(record)));
}

static LlvmValue take_typed_constant(Decoder *d, Record *record) {
    const LlvmType type = take_type(d, record);
    return build_entry(d, take_entry(d, record, type));
}

// The record of a constant with this many members. A C string's last is left out.
static Record members_of(const Decoder *d, const ValueEntry *entry, uint64_t count) {
    check_form(d, (code_of(entry) == CODE_AGGREGATE || is_packed(code_of(entry))) &&
                      fields_left(entry->record) + (uint64_t)(code_of(entry) == CODE_C_STRING) == count);
    return *entry->record;
}

static uint64_t take_packed(const Decoder *d, Record *record, LlvmType type) {
    check_form(d, !is_composite(type) && !is_vector(type) && lane_bits(type) <= 64 && lane_bits(type) % 8 == 0);
    return take_optional(record) & low_mask(lane_bits(type));
}

static NEVER_INLINE LlvmValue build_computed_vector(Decoder *d, LlvmType type, Record record) {
    const uint32_t lanes = lane_count(held_type(type));
    Ref *scalars = ARENA_NEW(d->scratch, Ref, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        scalars[d->l.module->layout.big_endian ? lanes - 1 - i : i] =
            build_entry(d, take_entry(d, &record, llvm_lane(type))).ref;
    return (LlvmValue){type, build_vector(&d->l.b, held_type(type), scalars)};
}

static NEVER_INLINE LlvmValue build_constant_vector(Decoder *d, const ValueEntry *entry) {
    const LlvmType type = entry->value.type, lane = llvm_lane(type);
    const uint32_t lanes = lane_count(held_type(type)), width = lane_words(type);
    uint64_t *words = ARENA_NEW(d->scratch, uint64_t, (size_t)lanes *width);
    bool *is_defined = ARENA_NEW(d->scratch, bool, lanes);
    Record record = members_of(d, entry, lanes);
    llvm_count_expansion(&d->l, lanes * width / 16);
    for (uint32_t i = 0; i < lanes; i++) {
        const ValueEntry *member = is_packed(record.code) ? NULL : take_entry(d, &record, lane);
        if (!member) words[i] = take_packed(d, &record, lane);
        if (member && !decode_number(d, member, words + (size_t)i * width))
            return build_computed_vector(d, type, *entry->record);
        is_defined[i] = !member || !is_undefined(member);
    }
    return llvm_partial_constant(&d->l, type, words, is_defined);
}

static NEVER_INLINE LlvmValue build_aggregate(Decoder *d, const ValueEntry *entry) {
    Lowering *l = &d->l;
    LlvmValue value = llvm_new_value(l, entry->value.type);
    const Composite *composite = composite_of(&l->types, value.type);
    Record record = members_of(d, entry, composite->count);
    for (uint32_t i = 0, next = 0; i < composite->count; i++) {
        const LlvmType type = composite->kind == COMPOSITE_ARRAY ? composite->element : composite->fields[i];
        const uint64_t bits = is_packed(record.code) ? take_packed(d, &record, type) : 0;
        const LlvmValue member = is_packed(record.code)
                                     ? (LlvmValue){type, build_const_bits(&l->b, held_type(type), bits)}
                                     : build_entry(d, take_entry(d, &record, type));
        for (uint32_t part = 0; part < llvm_part_count(l, type); part++)
            llvm_set_part(l, &value, next++, llvm_part(l, member, part));
    }
    return value;
}

int32_t *decode_mask(Decoder *d, const ValueEntry *mask) {
    const LlvmType type = mask->value.type;
    (void)llvm_part_count(&d->l, type);
    if (!is_llvm_vector(type) || llvm_lane(type) != TYPE_I32)
        llvm_fail_operand(&d->l, "shufflevector", "a mask of i32 lanes", type);
    count_entry(d, type);
    int32_t *lanes = ARENA_NEW(d->scratch, int32_t, lane_count(type));
    const bool is_uniform = is_undefined(mask) || code_of(mask) == CODE_NULL;
    Record record = is_uniform ? (Record){0} : members_of(d, mask, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const ValueEntry *lane = record.code == CODE_AGGREGATE ? take_entry(d, &record, TYPE_I32) : mask;
        if (lane != mask && lane->kind != ENTRY_INTEGER && !is_undefined(lane))
            lowering_fail(&d->l, ERROR_UNSUPPORTED, "a shuffle mask cannot be an expression");
        const uint64_t number = lane->kind == ENTRY_INTEGER ? lane->bits : lane == mask ? take_optional(&record) : 0;
        lanes[i] = is_undefined(lane) ? MASK_UNDEF : (int32_t)min_u32((uint32_t)number, INT32_MAX);
    }
    return lanes;
}

static NEVER_INLINE LlvmValue build_address(Decoder *d, Record *record) {
    const LlvmType type = take_type(d, record);
    if (record->code != CODE_OLD_ADDRESS && record->code != CODE_OLD_ADDRESS_IN_BOUNDS) (void)take_field(record);
    if (record->code == CODE_ADDRESS_IN_RANGE) skip_range(record, take_field(record));
    const LlvmValue base = take_typed_constant(d, record);
    const uint32_t count = (fields_left(record) + 1) / 2;
    LlvmValue *indices = ARENA_NEW(d->scratch, LlvmValue, count);
    for (uint32_t i = 0; i < count; i++) indices[i] = take_typed_constant(d, record);
    return llvm_element_address(&d->l, type, base, indices, count);
}

static NEVER_INLINE LlvmValue build_block_address(Decoder *d, Record *record) {
    (void)take_type(d, record);
    const ValueEntry *function = constant_entry(d, take_field(record));
    check_form(d, function->kind == ENTRY_GLOBAL);
    return llvm_symbol_address(&d->l, label_of_block(d, symbol_of_entry(d, function), take_index(record, UINT32_MAX)));
}

// Those with up to three operands, whose types are left out where the result's tells them.
static NEVER_INLINE LlvmValue build_expression(Decoder *d, Record *record, LlvmType type) {
    Lowering *l = &d->l;
    const uint32_t code = record->code;
    const uint64_t opcode = code == CODE_BINARY || code == CODE_CAST || code == CODE_NEGATION ? take_field(record) : 0;
    const bool has_type =
        code == CODE_CAST || code == CODE_EXTRACT || code == CODE_COMPARISON || code == CODE_RESIZING_SHUFFLE;
    const LlvmValue x = has_type ? take_typed_constant(d, record) : take_constant(d, record);
    if (code == CODE_CAST) return decode_cast(d, opcode, 0, x, type);
    if (code == CODE_NEGATION) return decode_negation(d, opcode, 0, x);
    const LlvmValue y = code == CODE_EXTRACT ? take_typed_constant(d, record) : take_constant(d, record);
    switch (code) {
    case CODE_BINARY: return decode_binary(d, opcode, take_optional(record), x, y);
    case CODE_COMPARISON: return decode_comparison(d, take_field(record), 0, x, y);
    case CODE_EXTRACT: return llvm_extract_element(l, x, y);
    case CODE_INSERT: return llvm_insert_element(l, x, y, take_typed_constant(d, record));
    case CODE_SELECT: return llvm_select(l, x, y, take_constant(d, record));
    default: {
        const ValueEntry *mask = constant_entry(d, take_field(record));
        int32_t *lanes = decode_mask(d, mask);
        return llvm_shuffle(l, x, y, lanes, lane_count(mask->value.type));
    }
    }
}

static NEVER_INLINE LlvmValue build_scalar(Decoder *d, const ValueEntry *entry) {
    const LlvmType type = entry->value.type;
    uint64_t words[MOST_LANE_WORDS];
    check_form(d, !is_composite(type) && !is_vector(type) && decode_number(d, entry, words));
    return (LlvmValue){type, lane_bits(type) <= 64 ? build_const(&d->l.b, held_type(type), *words)
                                                   : build_const_words(&d->l.b, held_type(type), words)};
}

static LlvmValue build_constant(Decoder *d, const ValueEntry *entry) {
    const LlvmType type = entry->value.type;
    Record *record =
        arena_copy(d->scratch, entry->record, sizeof *record); // constants nest, and the stack may be small
    switch (record->code) {
    case CODE_NULL: return llvm_zero(&d->l, type);
    case CODE_UNDEF:
    case CODE_POISON: return llvm_undef(&d->l, type);
    case CODE_INTEGER:
    case CODE_WIDE_INTEGER:
    case CODE_FLOAT: return build_scalar(d, entry);
    case CODE_AGGREGATE:
    case CODE_STRING:
    case CODE_C_STRING:
    case CODE_DATA:
        check_form(d, is_composite(type) || is_vector(type));
        return is_composite(type) ? build_aggregate(d, entry) : build_constant_vector(d, entry);
    case CODE_OLD_ADDRESS:
    case CODE_OLD_ADDRESS_IN_BOUNDS:
    case CODE_OLD_ADDRESS_IN_RANGE:
    case CODE_ADDRESS_IN_RANGE:
    case CODE_ADDRESS: return build_address(d, record);
    case CODE_BLOCK_ADDRESS: return build_block_address(d, record);
    case CODE_LOCAL_EQUIVALENT:
    case CODE_WITHOUT_CFI: return take_typed_constant(d, record);
    case CODE_BINARY:
    case CODE_CAST:
    case CODE_SELECT:
    case CODE_EXTRACT:
    case CODE_INSERT:
    case CODE_SHUFFLE:
    case CODE_COMPARISON:
    case CODE_RESIZING_SHUFFLE:
    case CODE_NEGATION: return build_expression(d, record, type);
    case CODE_SIGNED_POINTER:
    case CODE_SIGNED_POINTER_OF_22: refuse_word(d, "ptrauth");
    default: fail_record(record, "a constant is of no known kind, or is assembly that is not called");
    }
}

LlvmValue build_entry(Decoder *d, const ValueEntry *constant) {
    Lowering *l = &d->l;
    const LlvmType type = constant->value.type;
    if (constant->kind == ENTRY_INTEGER)
        return (LlvmValue){type, build_const_bits(&l->b, held_type(type), constant->bits)};
    if (constant->kind == ENTRY_GLOBAL) return llvm_take_address(l, symbol_of_entry(d, constant), l->position);
    if (++d->depth > MAX_NESTING) lowering_fail(l, ERROR_LIMIT, "this nests past the limit of %d levels", MAX_NESTING);
    llvm_count_expansion(l, 1 + fields_left(constant->record) / 16 + llvm_expansion_of(l, type));
    const LlvmValue value = build_constant(d, constant);
    llvm_expect_type(l, type, value.type);
    d->depth--;
    return value;
}

bool decode_assembly(Decoder *d, const ValueEntry *entry, InlineAssembly *assembly, bool *may_unwind) {
    enum { ALIGNS_STACK = 2, IS_INTEL = 4, MAY_UNWIND = 8 };
    const uint32_t code = code_of(entry);
    if (code != CODE_ASSEMBLY && code != CODE_ASSEMBLY_OF_13 && code != CODE_ASSEMBLY_OF_12) return false;
    Record record = *entry->record;
    llvm_count_expansion(&d->l, fields_left(&record) / 16);
    if (code == CODE_ASSEMBLY) (void)take_type(d, &record);
    const uint64_t flags = take_field(&record);
    *assembly = (InlineAssembly){.is_intel = flags & IS_INTEL};
    assembly->code = take_chars(&record, take_field(&record), d->scratch).chars;
    assembly->constraints = take_chars(&record, take_field(&record), d->scratch).chars;
    *may_unwind = flags & MAY_UNWIND;
    return true;
}

static NEVER_INLINE void write_leaf(Decoder *d, DataWriter *writer, const ValueEntry *entry, uint64_t offset) {
    uint64_t words[MOST_LANE_WORDS];
    if (!is_vector(entry->value.type) && decode_number(d, entry, words))
        llvm_write_number(writer, offset, held_type(entry->value.type), words);
    else
        llvm_write_constant(writer, offset, build_entry(d, entry));
}

static NEVER_INLINE void write_packed(Decoder *d, DataWriter *writer, const Composite *array, Record *record,
                                      uint64_t offset) {
    check_form(d, array->kind == COMPOSITE_ARRAY);
    if (array->element == TYPE_I8) {
        Span bytes = take_chars(record, fields_left(record), d->scratch);
        bytes.length += record->code == CODE_C_STRING;
        llvm_write_bytes(writer, offset, bytes);
        return;
    }
    for (uint64_t i = 0; i < array->count; i++) {
        const uint64_t bits = take_packed(d, record, array->element);
        check_form(d, is_power_of_two(lane_bits(array->element)));
        llvm_write_word(writer, offset + i * (array->size / array->count), lane_bytes(array->element), bits);
    }
}

// It nests no deeper than its type, which has been laid out.
static void write_entry(Decoder *d, DataWriter *writer, const ValueEntry *entry, uint64_t offset) {
    if (is_undefined(entry) || code_of(entry) == CODE_NULL) return;
    if (!is_composite(entry->value.type)) {
        write_leaf(d, writer, entry, offset);
        return;
    }
    const Composite *composite = composite_of(&d->l.types, entry->value.type);
    Record record = members_of(d, entry, composite->count);
    llvm_count_expansion(&d->l, 1 + fields_left(&record) / 8);
    if (is_packed(record.code)) write_packed(d, writer, composite, &record, offset);
    const bool is_array = composite->kind == COMPOSITE_ARRAY;
    for (uint64_t i = 0; fields_left(&record); i++)
        write_entry(d, writer, take_entry(d, &record, is_array ? composite->element : composite->fields[i]),
                    offset + (is_array ? i * (composite->size / composite->count) : composite->offsets[i]));
}

// Only the names matter, as in the text.
static void retain_entry(Decoder *d, const ValueEntry *entry) {
    for (uint32_t i = 0; i < MAX_NESTING && entry->kind == ENTRY_CONSTANT && fields_left(entry->record) > 2; i++) {
        const bool has_flags = code_of(entry) == CODE_ADDRESS && fields_left(entry->record) > 3;
        entry = constant_entry(d, entry->record->next[2 + has_flags]);
    }
    if (entry->kind == ENTRY_GLOBAL) llvm_retain(&d->l, symbol_of_entry(d, entry));
}

void decode_initializer(Decoder *d, SymbolId variable, LlvmType type, uint64_t number) {
    Lowering *l = &d->l;
    const ValueEntry *entry = constant_entry(d, number);
    const ValueRole role = llvm_role_of_value(l, variable);
    llvm_expect_type(l, type, entry->value.type);
    if (role == VALUE_IS_DATA) {
        DataWriter writer = llvm_begin_data(l, variable, type);
        llvm_begin_constants(l, variable);
        write_entry(d, &writer, entry, 0);
        llvm_end_data(&writer);
    } else if (role != VALUE_IS_IGNORED && code_of(entry) == CODE_AGGREGATE) {
        if (role == VALUE_LISTS_INITIALIZERS) llvm_begin_constants(l, variable);
        for (Record record = *entry->record; fields_left(&record);) {
            if (role == VALUE_LISTS_INITIALIZERS)
                llvm_add_initializer(l, variable, take_constant(d, &record));
            else
                retain_entry(d, constant_entry(d, take_field(&record)));
        }
    }
}

bool is_null_constant(const ValueEntry *entry) {
    return entry->kind == ENTRY_CONSTANT && entry->record->code == CODE_NULL;
}
