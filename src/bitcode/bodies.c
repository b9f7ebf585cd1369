// Reads the block of a function: numbers its values and blocks, and resolves what is used before it is defined.
#include "bitcode/operands.h"

typedef enum {
    CODE_BLOCK_COUNT = 1,
    CODE_SAME_LOCATION = 33,
    CODE_LOCATION = 35,
    CODE_BUNDLE = 55,
    CODE_ADDRESS_USERS = 60,
    CODE_LAST_DEBUG_RECORD = 66
} BodyCode;

static BlockId block_numbered(Decoder *d, uint32_t number) {
    BlockId *block = &d->body.blocks.items[number];
    if (*block == NO_BLOCK) *block = llvm_new_block(&d->l);
    return *block;
}

BlockId take_block(Decoder *d, Record *record) { return block_numbered(d, take_index(record, d->body.blocks.count)); }

SymbolId label_of_block(Decoder *d, SymbolId function, uint32_t block) {
    const SymbolId label = llvm_label(&d->l, function, (Span){(const char *)&block, sizeof block});
    while (d->label_blocks.count <= label) ARRAY_PUSH(d->arena, d->label_blocks, 0);
    d->label_blocks.items[label] = block;
    return label;
}

static void place_remaining_labels(Decoder *d, SymbolId function) {
    const IndexArray labels = symbol_at(d->l.module, function)->labels;
    for (uint32_t i = 0; i < labels.count; i++) {
        if (symbol_at(d->l.module, labels.items[i])->is_defined) continue;
        const uint32_t number = d->label_blocks.items[labels.items[i]];
        if (number >= d->body.blocks.count) fail_here(d, "an address is of no block");
        llvm_place_label(&d->l, labels.items[i], block_numbered(d, number));
    }
}

LlvmValue build_input(Decoder *d, Operand operand) {
    Lowering *l = &d->l;
    if (operand.type == TYPE_VOID || operand.number >= d->body.most_values) fail_here(d, "an operand is not defined");
    while (d->values.count <= operand.number) ARRAY_PUSH(d->arena, d->values, (ValueEntry){0});
    ValueEntry *entry = &d->values.items[operand.number];
    if (entry->kind == ENTRY_UNSEEN) {
        *entry = (ValueEntry){llvm_placeholder(l, operand.type), ENTRY_AWAITED, {0}};
        d->body.awaited_count++;
    }
    llvm_expect_type(l, operand.type, entry->value.type);
    return entry->kind <= ENTRY_LOCAL ? entry->value : build_entry(d, entry);
}

LlvmValue build_any_operand(Decoder *d, Operand operand) {
    if (is_composite(operand.type)) count_entry(d, operand.type);
    const LlvmValue value = build_input(d, operand);
    const EntryKind kind = d->values.items[operand.number].kind;
    if (kind <= ENTRY_LOCAL) llvm_note_any_use(&d->l, value, kind == ENTRY_AWAITED);
    return value;
}

static inline void define_value(Decoder *d, LlvmValue value) {
    if (d->body.next_value == d->values.count) ARRAY_PUSH(d->arena, d->values, (ValueEntry){0});
    ValueEntry *entry = &d->values.items[d->body.next_value++];
    if (UNLIKELY(entry->kind == ENTRY_AWAITED)) {
        llvm_expect_type(&d->l, entry->value.type, value.type);
        llvm_resolve_placeholder(&d->l, entry->value, value);
        d->body.awaited_count--;
    }
    entry->value = value;
    entry->kind = ENTRY_LOCAL;
}

static void declare_blocks(Decoder *d, Record *record, uint64_t most) {
    IndexArray *blocks = &d->body.blocks;
    if (blocks->count) fail_record(record, "a function counts its blocks twice");
    const uint32_t count = take_index(record, most);
    for (uint32_t i = 0; i < count; i++) ARRAY_PUSH(d->scratch, *blocks, i ? NO_BLOCK : 0);
}

static inline void decode_in_block(Decoder *d, Record *record) {
    Lowering *l = &d->l;
    BodyState *body = &d->body;
    if (l->b.block == NO_BLOCK) {
        if (body->begun_blocks >= body->blocks.count) fail_record(record, "an instruction is in no block");
        llvm_begin_block(l, block_numbered(d, body->begun_blocks++));
    }
    const Ref first = l->b.fn->nodes.count;
    ARRAY_PUSH(d->scratch, body->instructions, (InstructionSpan){first, NO_REF});
    const LlvmValue value = decode_instruction(d, record);
    llvm_check_expansion(l, l->b.fn->nodes.count, l->reached);
    if (value.type != TYPE_VOID) define_value(d, value);
}

static void decode_inner_block(Decoder *d, BitBlock block, SymbolId function) {
    if (block.kind == BLOCK_METADATA) decode_metadata(d, block, d->scratch);
    if (block.kind == BLOCK_ATTACHMENTS) decode_attachments(d, block, function);
    if (block.kind != BLOCK_CONSTANTS) return;
    if (d->body.instructions.count) fail_here(d, "constants follow an instruction");
    decode_constants(d, block, d->scratch);
    d->body.next_value = d->values.count;
}

void decode_body(Decoder *d, BitBlock block, SymbolId symbol, const Prototype *prototype, uint64_t personality) {
    Lowering *l = &d->l;
    BodyState *body = &d->body;
    const uint32_t first_value = d->values.count, first_metadata = d->metadata.count;
    const uint64_t most_records = (block.end - block.at) / block.id_width;
    *body = (BodyState){.next_value = first_value,
                        .most_values = first_value + prototype->count + most_records,
                        .result = prototype->result.value.type,
                        .begun_blocks = 1};
    const LlvmValue *parameters = llvm_begin_definition(l, symbol, prototype);
    for (uint32_t i = 0; i < prototype->count; i++) define_value(d, parameters[i]);
    if (personality) llvm_set_personality(l, build_entry(d, constant_entry(d, personality - 1)));
    Record record;
    BitBlock inner;
    for (Found found; (found = read_next(&block, &record, &inner)) != FOUND_END;) {
        l->position = record.position;
        if (found == FOUND_BLOCK)
            decode_inner_block(d, inner, symbol);
        else if (record.code == CODE_BLOCK_COUNT)
            declare_blocks(d, &record, most_records);
        else if (record.code == CODE_BUNDLE)
            body->has_bundle = true;
        else if (record.code == CODE_LOCATION || record.code == CODE_SAME_LOCATION)
            decode_location(d, record.code == CODE_LOCATION ? &record : NULL);
        else if (record.code < CODE_ADDRESS_USERS || record.code > CODE_LAST_DEBUG_RECORD)
            decode_in_block(d, &record);
    }
    if (l->b.block != NO_BLOCK || body->begun_blocks != body->blocks.count) fail_here(d, "a function ends too soon");
    if (body->awaited_count) fail_here(d, "an operand is not defined");
    place_remaining_labels(d, symbol);
    llvm_end_definition(l);
    d->values.count = first_value;
    d->metadata.count = first_metadata;
}
