// Labels, and the directives that say something of a symbol.
#include "assembler/state.h"

AsmLabel *asm_new_label(Asm *a) {
    const AsmLabel label = {.name = ".L", .symbol = NO_SYMBOL, .is_temporary = true, .source = a->state->source};
    asm_spend(a, sizeof label);
    return arena_copy(a->arena, &label, sizeof label);
}

static SymbolId find_symbol(const Module *module, Span name, bool is_private) {
    const SymbolId id = interner_find(&module->names, name.chars, name.length);
    return id != NOT_INTERNED && (symbol_at(module, id)->linkage == LINKAGE_PRIVATE) == is_private ? id : NO_SYMBOL;
}

AsmLabel *asm_label(Asm *a, Span name) {
    AsmState *state = a->state;
    const uint32_t id = intern(&state->label_names, a->arena, name.chars, name.length);
    if (id < state->labels.count) return state->labels.items[id];
    AsmLabel *label = asm_new_label(a);
    label->name = interned(&state->label_names, id)->bytes;
    label->is_temporary = !strncmp(label->name, ".L", 2);
    label->symbol = find_symbol(state->object->module, name, false);
    // llc's name for a private symbol.
    if (label->is_temporary && label->symbol == NO_SYMBOL)
        label->symbol = find_symbol(state->object->module, (Span){name.chars + 2, name.length - 2}, true);
    ARRAY_PUSH(a->arena, state->labels, label);
    return label;
}

static AsmLabel *number_of(Asm *a, Span digits) {
    while (digits.length > 1 && digits.chars[0] == '0') digits = (Span){digits.chars + 1, digits.length - 1};
    AsmLabel *number = asm_label(a, digits);
    number->is_temporary = true;
    return number;
}

AsmLabel *asm_numbered_label(Asm *a, Span digits, bool is_ahead) {
    AsmLabel *number = number_of(a, digits), **label = is_ahead ? &number->next : &number->previous;
    if (!*label) (*label = asm_new_label(a))->name = number->name;
    return *label;
}

bool asm_is_defined(const Asm *a, const AsmLabel *label) {
    if (label->at.piece || label->value || label->common_alignment) return true;
    return label->symbol != NO_SYMBOL && symbol_at(a->state->object->module, label->symbol)->is_defined;
}

bool asm_is_weak(const Asm *a, const AsmLabel *label) {
    if (label->binding == STATES_WEAK) return true;
    return label->symbol != NO_SYMBOL && symbol_at(a->state->object->module, label->symbol)->linkage == LINKAGE_WEAK;
}

static AsmLabel *label_to_define(Asm *a, Span name, bool may_have_value) {
    AsmLabel *label = asm_label(a, name);
    if (asm_is_defined(a, label) && !(may_have_value && label->value))
        asm_fail(a, ERROR_INVALID, "'%.100s' is defined twice", label->name);
    label->source = a->state->source;
    return label;
}

void asm_define_label(Asm *a, Span name) {
    if (strspn(name.chars, "0123456789") < name.length) {
        label_to_define(a, name, false)->at = asm_point(a);
        return;
    }
    AsmLabel *label = asm_numbered_label(a, name, true), *number = number_of(a, name);
    label->at = asm_point(a);
    number->previous = label;
    number->next = NULL;
}

// A symbol that is set again is a new one, so that what has named the old one keeps that.
void asm_assign(Asm *a, Span name) {
    const AsmExpr *value = asm_expect_expression(a);
    if (span_is(name, ".")) {
        asm_add_stretch(a, (AsmStretch){.kind = STRETCH_ORIGIN, .value = value, .filler_size = 1});
        return;
    }
    AsmLabel *label = label_to_define(a, name, true);
    if (label->value && label->value->operation) {
        AsmState *state = a->state;
        label = memcpy(asm_new_label(a), label, sizeof *label);
        state->labels.items[interner_find(&state->label_names, name.chars, name.length)] = label;
    }
    label->value = value;
}

static AsmLabel *take_label(Asm *a) {
    AsmLabel *label = asm_label(a, asm_expect_name(a));
    label->source = a->state->source;
    return label;
}

static void read_type(Asm *a) {
    AsmLabel *label = take_label(a);
    (void)asm_take(a, ',');
    if (asm_peek(a) && strchr("@%#", *a->at)) a->at++;
    const int32_t type = asm_listed_name(asm_take_name(a), "notype function object tls_object gnu_indirect_function "
                                                           "stt_notype stt_func stt_object stt_tls stt_gnu_ifunc");
    if (type < 0) asm_fail(a, ERROR_UNSUPPORTED, "unknown type of symbol");
    label->type = (StatedType)(type % STATED_TYPE_COUNT);
}

static void read_common(Asm *a, bool is_local) {
    enum { MAX_ALIGNMENT = 1 << 21, USUAL_ALIGNMENT = 16 };
    AsmLabel *label = label_to_define(a, asm_expect_name(a), false);
    asm_expect(a, ',');
    const int64_t size = asm_expect_number(a, 0, INT32_MAX);
    uint32_t alignment = min_u32(next_power_of_two((uint32_t)size), USUAL_ALIGNMENT);
    if (asm_take(a, ',')) alignment = next_power_of_two((uint32_t)asm_expect_number(a, 0, MAX_ALIGNMENT));
    label->size = asm_number(a, size);
    label->type = STATED_OBJECT;
    if (!is_local && label->binding == STATES_NOTHING) label->binding = STATES_GLOBAL;
    if (label->binding == STATES_GLOBAL && !is_local && !a->target->is_jit) {
        label->common_alignment = alignment;
        return;
    }
    const AsmSectionChoice choice = a->state->choice;
    asm_enter_named_section(a, ".bss");
    asm_align(a, alignment);
    label->at = asm_point(a);
    asm_add_stretch(a, (AsmStretch){.kind = STRETCH_FILL, .value = label->size, .filler_size = 1});
    a->state->choice = choice;
}

static void read_version(Asm *a) {
    AsmVersion version = {.label = take_label(a)};
    asm_expect(a, ',');
    if (asm_peek(a) == '"')
        version.name = asm_expect_name(a);
    else
        a->at += (version.name = (Span){a->at, (uint32_t)strcspn(a->at, ", \t")}).length;
    if (!memchr(version.name.chars, '@', version.name.length))
        asm_fail(a, ERROR_INVALID, "expected a name with an '@'");
    version.removes = asm_take(a, ',');
    if (version.removes && asm_take_listed(a, "remove") < 0) asm_fail(a, ERROR_UNSUPPORTED, "expected 'remove'");
    ARRAY_PUSH(a->arena, a->state->versions, version);
}

void asm_set_local_entry(Asm *a) {
    AsmLabel *label = take_label(a);
    asm_expect(a, ',');
    label->local_entry_offset = (uint32_t)asm_expect_number(a, 0, 64);
    if (label->local_entry_offset && (label->local_entry_offset < 4 || !is_power_of_two(label->local_entry_offset)))
        asm_fail(a, ERROR_UNSUPPORTED, "a local entry must lie 4, 8, 16, 32 or 64 bytes into its function");
}

static bool read_list(Asm *a, Span name) {
    static const struct {
        StatedBinding binding;
        Visibility visibility;
    } meanings[] = {{.binding = STATES_GLOBAL},
                    {.binding = STATES_GLOBAL},
                    {.binding = STATES_WEAK},
                    {.binding = STATES_LOCAL},
                    {.visibility = VISIBILITY_HIDDEN},
                    {.visibility = VISIBILITY_HIDDEN},
                    {.visibility = VISIBILITY_PROTECTED},
                    {.binding = STATES_NOTHING}};
    const int32_t kind = asm_listed_name(name, ".globl .global .weak .local .hidden .internal .protected .extern");
    if (kind < 0) return false;
    do {
        AsmLabel *label = take_label(a);
        if (meanings[kind].binding && label->binding != STATES_WEAK) label->binding = meanings[kind].binding;
        if (meanings[kind].visibility) label->visibility = meanings[kind].visibility;
    } while (asm_take(a, ','));
    return true;
}

bool asm_symbol_directive(Asm *a, Span name) {
    const int32_t kind = asm_listed_name(name, ".type .size .comm .lcomm .symver .weakref .equiv .set .equ .eqv");
    switch (kind) {
    case -1: return read_list(a, name);
    case 0: read_type(a); break;
    case 1: {
        AsmLabel *label = take_label(a);
        asm_expect(a, ',');
        label->size = asm_expect_expression(a);
        break;
    }
    case 2:
    case 3: read_common(a, kind == 3); break;
    case 4: read_version(a); break;
    default:
        name = asm_expect_name(a);
        asm_expect(a, ',');
        if (kind <= 6) label_to_define(a, name, false)->is_weak_reference = kind == 5;
        asm_assign(a, name);
    }
    return true;
}
