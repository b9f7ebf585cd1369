// Reads attributes. A group holds those of one parameter, of a result or of a function, and a list names groups. A
// group is taken apart when it is first used, since its types may come after it.
#include "bitcode/decoder.h"

#include "text/word_attributes.h"

typedef enum {
    FORM_WORD,
    FORM_NUMBER,
    FORM_KEY = 3,
    FORM_KEY_AND_TEXT,
    FORM_WITHOUT_TYPE,
    FORM_TYPE,
    FORM_RANGE,
    FORM_RANGES
} AttributeForm;

// By bitcode's number.
// clang-format off
static const uint16_t words[] = {
    NO_WORD, WORD_align, WORD_alwaysinline, WORD_byval, WORD_inlinehint, WORD_inreg, WORD_minsize, WORD_naked,
    WORD_nest, WORD_noalias, WORD_nobuiltin, WORD_nocapture, WORD_noduplicate, WORD_noimplicitfloat, WORD_noinline,
    WORD_nonlazybind, WORD_noredzone, WORD_noreturn, WORD_nounwind, WORD_optsize, WORD_readnone, WORD_readonly,
    WORD_returned, WORD_returns_twice, WORD_signext, WORD_alignstack, WORD_ssp, WORD_sspreq, WORD_sspstrong,
    WORD_sret, WORD_sanitize_address, WORD_sanitize_thread, WORD_sanitize_memory, WORD_uwtable, WORD_zeroext,
    WORD_builtin, WORD_cold, WORD_optnone, WORD_inalloca, WORD_nonnull, WORD_jumptable, WORD_dereferenceable,
    WORD_dereferenceable_or_null, WORD_convergent, WORD_safestack, WORD_argmemonly, WORD_swiftself, WORD_swifterror,
    WORD_norecurse, WORD_inaccessiblememonly, WORD_inaccessiblemem_or_argmemonly, WORD_allocsize, WORD_writeonly,
    WORD_speculatable, WORD_strictfp, WORD_sanitize_hwaddress, WORD_nocf_check, WORD_optforfuzzing,
    WORD_shadowcallstack, WORD_speculative_load_hardening, WORD_immarg, WORD_willreturn, WORD_nofree, WORD_nosync,
    WORD_sanitize_memtag, WORD_preallocated, WORD_nomerge, WORD_null_pointer_is_valid, WORD_noundef, WORD_byref,
    WORD_mustprogress, WORD_nocallback, WORD_hot, WORD_noprofile, WORD_vscale_range, WORD_swiftasync,
    WORD_nosanitize_coverage, WORD_elementtype, WORD_disable_sanitizer_instrumentation, WORD_nosanitize_bounds,
    WORD_allocalign, WORD_allocptr, WORD_allockind, WORD_presplitcoroutine, WORD_fn_ret_thunk_extern,
    WORD_skipprofile, WORD_memory, WORD_nofpclass, WORD_optdebug, WORD_writable, WORD_coro_only_destroy_when_complete,
    WORD_dead_on_unwind, WORD_range, WORD_sanitize_numerical_stability, WORD_initializes, WORD_hybrid_patchable,
    WORD_sanitize_realtime, WORD_sanitize_realtime_blocking, WORD_coro_elide_safe, WORD_noext,
    WORD_nodivergencesource, WORD_sanitize_type, WORD_captures, WORD_dead_on_return, WORD_sanitize_alloc_token,
    WORD_nocreateundeforpoison};
// clang-format on

#define OF_FUNCTION UINT32_MAX

struct AttributeGroup {
    uint64_t number;
    uint32_t place; // 0 for the result, then the parameters
    Record record;
    bool is_known[2]; // these two are by whether the function is only declared
    ParamAttributes of_parameter[2];
};

void decode_attribute_groups(Decoder *d, BitBlock block) {
    for (Record record; next_record(&block, &record);) {
        AttributeGroup *group = ARENA_ZEROED(d->arena, AttributeGroup, 1);
        group->number = take_field(&record);
        group->place = (uint32_t)take_field(&record);
        group->record = keep_record(&record, d->arena);
        if (intern(&d->group_numbers, d->arena, &group->number, sizeof group->number) != d->groups.count)
            fail_record(&record, "two groups of attributes have one number");
        ARRAY_PUSH(d->arena, d->groups, group);
    }
}

void decode_attribute_lists(Decoder *d, BitBlock block) {
    enum { CODE_GROUPS = 2 };
    for (Record record; next_record(&block, &record);) {
        if (record.code != CODE_GROUPS) fail_record(&record, "a list of attributes is of no known kind");
        AttributeList list = {ARENA_NEW(d->arena, AttributeGroup *, fields_left(&record)), 0, 0};
        for (; fields_left(&record); record.next++) {
            const uint32_t entry = interner_find(&d->group_numbers, record.next, sizeof *record.next);
            if (entry == NOT_INTERNED) fail_record(&record, "a group of attributes is not defined");
            list.items[list.count++] = d->groups.items[entry];
        }
        ARRAY_PUSH(d->arena, d->attribute_lists, list);
    }
}

AttributeList take_attribute_list(const Decoder *d, Record *record) {
    const uint32_t number = take_index(record, d->attribute_lists.count + UINT64_C(1));
    return number ? d->attribute_lists.items[number - 1] : (AttributeList){0};
}

static Span take_terminated(const Decoder *d, Record *record) {
    uint32_t length = 0;
    while (length < fields_left(record) && record->next[length]) length++;
    const Span text = take_chars(record, length, d->scratch);
    (void)take_field(record);
    return text;
}

// Bounds of over 64 bits follow their counts of words.
void skip_range(Record *record, uint64_t bits) {
    const uint64_t counts = bits > 64 ? take_field(record) : 2, count = (uint32_t)counts + (counts >> 32);
    if (count > fields_left(record)) fail_record(record, "a record is too short");
    record->next += count;
}

static WordAttribute take_word(const Decoder *d, Record *record, uint64_t form) {
    const uint64_t number = take_field(record);
    if (!number || number >= COUNT_OF(words))
        fail(record->errors, ERROR_UNSUPPORTED, record->position, "attribute number %u is not supported",
             (uint32_t)number);
    WordAttribute attribute = {.word = (Word)words[number]};
    switch (form) {
    case FORM_WORD:
    case FORM_WITHOUT_TYPE: break;
    case FORM_NUMBER: attribute.number = take_field(record); break;
    case FORM_TYPE: attribute.type = take_type(d, record); break;
    case FORM_RANGE:
    case FORM_RANGES:
        for (uint64_t count = form == FORM_RANGES ? take_field(record) : 1, bits = take_field(record); count; count--)
            skip_range(record, bits);
        break;
    default: fail_record(record, "an attribute is of no known form");
    }
    return attribute;
}

static void take_group_apart(Decoder *d, AttributeGroup *group, bool only_declared) {
    FunctionAttributes of_function = {0};
    for (Record record = group->record; fields_left(&record);) {
        const uint64_t form = take_field(&record);
        if (form == FORM_KEY || form == FORM_KEY_AND_TEXT) {
            const Span key = take_terminated(d, &record),
                       text = form == FORM_KEY ? (Span){"", 0} : take_terminated(d, &record);
            if (group->place == OF_FUNCTION) add_string_attribute(&of_function, key, text, record.position, d->arena);
        } else if (group->place == OF_FUNCTION) {
            add_function_word(&d->l, &of_function, take_word(d, &record, form));
        } else {
            add_param_word(&d->l, &group->of_parameter[only_declared], take_word(d, &record, form), only_declared);
        }
    }
    if (group->place == OF_FUNCTION) llvm_define_attribute_set(&d->l, group->number, &of_function);
    group->is_known[only_declared] = true;
}

void apply_attribute_list(Decoder *d, AttributeList list, Argument *result, Argument *arguments, uint32_t count,
                          Attributes *attributes, bool only_declared) {
    if (UNLIKELY(list.count > count + UINT64_C(2))) llvm_count_expansion(&d->l, list.count);
    for (uint32_t i = 0; i < list.count; i++) {
        AttributeGroup *group = list.items[i];
        if (UNLIKELY(!group->is_known[only_declared])) take_group_apart(d, group, only_declared);
        if (group->place == OF_FUNCTION)
            ARRAY_PUSH(d->scratch, attributes->sets, group->number);
        else if (group->place <= count)
            (group->place ? &arguments[group->place - 1] : result)->attributes = group->of_parameter[only_declared];
    }
}
