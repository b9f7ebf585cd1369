// Reads metadata, and applies the few kinds that riffle heeds. In a node, an operand's number counts from 1, and 0 is
// null.
#include "bitcode/decoder.h"

typedef enum {
    CODE_STRING,
    CODE_VALUE = 2,
    CODE_NODE,
    CODE_NAME,
    CODE_DISTINCT_NODE,
    CODE_KIND,
    CODE_NAMED_NODES = 10,
    CODE_STRINGS = 35,
    CODE_GLOBAL_ATTACHMENT,
    CODE_INDEX_OFFSET = 38,
    CODE_INDEX
} MetadataCode;

// The blob has their lengths, and then their characters.
static void decode_strings(Decoder *d, Record *record) {
    const uint64_t count = take_field(record),
                   start = (uint64_t)((const uint8_t *)record->blob.chars - d->stream.bytes);
    if (!record->blob.length) fail_record(record, "the strings of metadata are missing");
    uint32_t offset = take_index(record, record->blob.length + UINT64_C(1));
    BitBlock lengths = {.stream = &d->stream, .at = start * 8, .end = (start + offset) * 8};
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t length = read_length(&lengths);
        if (length > record->blob.length - offset) fail_record(record, "a string of metadata is too long");
        ARRAY_PUSH(d->arena, d->metadata,
                   (MetadataEntry){CODE_STRING, (uint32_t)length, record->blob.chars + offset, 0});
        offset += (uint32_t)length;
    }
}

void decode_metadata(Decoder *d, BitBlock block, Arena *arena) {
    Span name = {"", 0};
    for (Record record; next_record(&block, &record);) {
        const bool is_kept = record.code == CODE_VALUE || record.code == CODE_NODE ||
                             record.code == CODE_DISTINCT_NODE || is_kept_debug_node(&record);
        switch (record.code) {
        case CODE_STRINGS: decode_strings(d, &record); break;
        case CODE_NAME: name = take_chars(&record, fields_left(&record), d->arena); break;
        case CODE_NAMED_NODES:
            record.blob = name;
            ARRAY_PUSH(d->arena, d->named_metadata, keep_record(&record, d->arena));
            break;
        case CODE_GLOBAL_ATTACHMENT: ARRAY_PUSH(d->arena, d->global_attachments, keep_record(&record, d->arena)); break;
        case CODE_KIND:
        case CODE_INDEX_OFFSET:
        case CODE_INDEX: break;
        case CODE_STRING: fail_record(&record, "metadata is of no known kind");
        default:
            ARRAY_PUSH(d->arena, d->metadata,
                       (MetadataEntry){record.code, is_kept ? fields_left(&record) : 0,
                                       is_kept ? keep_record(&record, arena).next : NULL, 0});
        }
    }
}

void decode_metadata_kinds(Decoder *d, BitBlock block) {
    for (Record record; next_record(&block, &record);) {
        const uint64_t number = take_field(&record);
        if (intern(&d->kind_numbers, d->arena, &number, sizeof number) != d->kinds.count)
            fail_record(&record, "two kinds of metadata have one number");
        ARRAY_PUSH(d->arena, d->kinds, take_chars(&record, fields_left(&record), d->arena));
    }
}

// What is not there counts as an empty node.
static const MetadataEntry *entry_at(const Decoder *d, uint64_t number) {
    static const MetadataEntry none = {.code = CODE_NODE};
    return number < d->metadata.count ? &d->metadata.items[number] : &none;
}

static const MetadataEntry *operand_of(const Decoder *d, const MetadataEntry *node, uint32_t index) {
    const bool is_there = (node->code == CODE_NODE || node->code == CODE_DISTINCT_NODE) && index < node->count;
    return entry_at(d, is_there ? ((const uint64_t *)node->content)[index] - 1 : UINT64_MAX);
}

static Span text_of(const MetadataEntry *entry) {
    return entry->code == CODE_STRING ? (Span){entry->content, entry->count} : (Span){NULL, 0};
}

// Null unless it is a value of this kind.
static const ValueEntry *value_of(const Decoder *d, const MetadataEntry *entry, EntryKind kind) {
    const uint64_t number =
        entry->code == CODE_VALUE && entry->count == 2 ? ((const uint64_t *)entry->content)[1] : UINT64_MAX;
    return number < d->values.count && d->values.items[number].kind == kind ? &d->values.items[number] : NULL;
}

static const ValueEntry *integer_in(const Decoder *d, const MetadataEntry *node, uint32_t index) {
    return value_of(d, operand_of(d, node, index), ENTRY_INTEGER);
}

Span metadata_text(const Decoder *d, uint64_t number, bool is_in_node) {
    return text_of(is_in_node ? operand_of(d, entry_at(d, number), 0) : entry_at(d, number));
}

// A kind is judged when it is first used on a definition, since every file lists all that its LLVM knows.
static Attachment take_kind(Decoder *d, Record *record, bool is_on_definition) {
    const uint64_t number = take_field(record);
    if (is_on_definition && number < COUNT_OF(d->known_kinds) && d->known_kinds[number])
        return (Attachment)(d->known_kinds[number] - 1);
    const uint32_t entry = interner_find(&d->kind_numbers, &number, sizeof number);
    if (entry == NOT_INTERNED) fail_record(record, "a kind of metadata is not defined");
    const Attachment kind =
        accept_attachment(d->kinds.items[entry], is_on_definition, record->position, record->errors);
    if (is_on_definition && number < COUNT_OF(d->known_kinds)) d->known_kinds[number] = (uint8_t)(kind + 1);
    return kind;
}

static void hint_branch(Decoder *d, Site branch, const MetadataEntry *weights) {
    if (branch.node == NO_REF || !span_is(text_of(operand_of(d, weights, 0)), "branch_weights")) return;
    const uint32_t first = text_of(operand_of(d, weights, 1)).chars ? 2 : 1;
    const ValueEntry *if_true = integer_in(d, weights, first), *if_false = integer_in(d, weights, first + 1);
    if (if_true && if_false)
        llvm_hint_branch(&d->l, branch, llvm_hint_of_weights((uint32_t)if_true->bits, (uint32_t)if_false->bits));
}

static void attach_to_symbol(Decoder *d, SymbolId symbol, Record *record, bool is_definition) {
    Lowering *l = &d->l;
    while (fields_left(record)) {
        const Attachment kind = take_kind(d, record, is_definition);
        const MetadataEntry *node = entry_at(d, take_field(record));
        if (!llvm_heeds_attachment(l, symbol, kind)) continue;
        const ValueEntry *low = integer_in(d, node, 0), *high = integer_in(d, node, 1),
                         *associate = value_of(d, operand_of(d, node, 0), ENTRY_GLOBAL);
        if (kind == ATTACHMENT_ASSOCIATE && associate) llvm_set_associate(l, symbol, symbol_of_entry(d, associate));
        if (kind != ATTACHMENT_TYPE_HASH) continue;
        if (!low || !high)
            lowering_fail(l, ERROR_UNSUPPORTED, "'func_sanitize' is supported only as two 'i32' numbers");
        llvm_set_type_hash(l, symbol, (uint32_t[]){(uint32_t)low->bits, (uint32_t)high->bits});
    }
}

// A record of an instruction starts with its number, and so has an odd length.
void decode_attachments(Decoder *d, BitBlock block, SymbolId function) {
    const BodyState *body = &d->body;
    for (Record record; next_record(&block, &record);) {
        d->l.position = record.position;
        if (fields_left(&record) % 2 == 0) attach_to_symbol(d, function, &record, true);
        if (!fields_left(&record)) continue;
        const uint32_t index = take_index(&record, body->instructions.count);
        const InstructionSpan *span = &body->instructions.items[index];
        const Ref end = index + 1 < body->instructions.count ? span[1].first : d->l.b.fn->nodes.count;
        while (fields_left(&record)) {
            const Attachment kind = take_kind(d, &record, true);
            const uint64_t node = take_field(&record);
            if (kind == ATTACHMENT_HARMLESS) continue;
            if (kind == ATTACHMENT_WEIGHTS) hint_branch(d, (Site){function, span->branch}, entry_at(d, node));
            llvm_count_expansion(&d->l, (end - span->first) / 16);
            llvm_mark_instruction(&d->l, span->first, end, kind);
        }
    }
}

static void apply_named_node(Decoder *d, Span name, const MetadataEntry *node) {
    Lowering *l = &d->l;
    const Span flag = text_of(operand_of(d, node, 1));
    const ValueEntry *number = integer_in(d, node, 2);
    if (flag.chars && span_is(name, "llvm.module.flags"))
        apply_module_flag(l->module, l->isa, flag, number ? number->bits : 1, l->position);
    const LinkerNote note = note_of_named_metadata(name);
    for (uint32_t i = 0; note != NOTE_COUNT && text_of(operand_of(d, node, i)).chars; i++)
        llvm_add_to_note(l, note, text_of(operand_of(d, node, i)));
    const Span identity = text_of(operand_of(d, node, 0));
    if (l->is_foreign && identity.chars && span_is(name, "llvm.ident"))
        llvm_note_producer(l, arena_copy(d->scratch, identity.chars, min_u32(identity.length, ERROR_MESSAGE_SIZE)));
}

void apply_module_metadata(Decoder *d) {
    for (uint32_t i = 0; i < d->global_attachments.count; i++) {
        Record *record = &d->global_attachments.items[i];
        d->l.position = record->position;
        const ValueEntry *global = constant_entry(d, take_field(record));
        if (global->kind != ENTRY_GLOBAL) fail_record(record, "metadata is attached to no global");
        const SymbolId symbol = symbol_of_entry(d, global);
        attach_to_symbol(d, symbol, record, symbol_at(d->l.module, symbol)->is_defined);
    }
    for (uint32_t i = 0; i < d->named_metadata.count; i++) {
        Record *record = &d->named_metadata.items[i];
        d->l.position = record->position;
        while (fields_left(record)) apply_named_node(d, record->blob, entry_at(d, take_field(record)));
    }
}
