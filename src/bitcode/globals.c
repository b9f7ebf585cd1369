// Keeps the records of variables, aliases and functions, and then feeds each to the lowering.
#include "bitcode/decoder.h"

// The fields of each sort of record, after its name. Older versions lack the last few.
// clang-format off
typedef enum {
    VARIABLE_TYPE, VARIABLE_FLAGS, VARIABLE_VALUE, VARIABLE_LINKAGE, VARIABLE_ALIGNMENT, VARIABLE_SECTION,
    VARIABLE_VISIBILITY, VARIABLE_TLS, VARIABLE_COMDAT = 11, VARIABLE_ATTRIBUTES, VARIABLE_IS_LOCAL,
    VARIABLE_PARTITION, VARIABLE_SANITIZERS = 16, VARIABLE_CODE_MODEL
} VariableField;

typedef enum {
    FUNCTION_TYPE, FUNCTION_CONVENTION, FUNCTION_IS_DECLARED, FUNCTION_LINKAGE, FUNCTION_ATTRIBUTES, FUNCTION_ALIGNMENT,
    FUNCTION_SECTION, FUNCTION_VISIBILITY, FUNCTION_COLLECTOR, FUNCTION_PROLOGUE = 10, FUNCTION_COMDAT = 12,
    FUNCTION_PREFIX, FUNCTION_PERSONALITY, FUNCTION_IS_LOCAL, FUNCTION_ADDRESS_SPACE, FUNCTION_PARTITION
} FunctionField;

typedef enum {
    ALIAS_TYPE, ALIAS_ADDRESS_SPACE, ALIAS_VALUE, ALIAS_LINKAGE, ALIAS_VISIBILITY, IFUNC_IS_LOCAL, IFUNC_PARTITION,
    ALIAS_TLS = IFUNC_PARTITION, ALIAS_IS_LOCAL = 8, ALIAS_PARTITION
} AliasField;
// clang-format on

enum { IS_CONSTANT = 1, HAS_OWN_TYPE = 2, ADDRESS_SPACE_SHIFT = 2, TAGS_MEMORY = 4 };

static uint64_t field_of(const GlobalEntry *global, uint32_t index) {
    return index < fields_left(&global->record) ? global->record.next[index] : 0;
}

// The record from this field on.
static Record from_field(const GlobalEntry *global, uint32_t index) {
    Record record = global->record;
    record.next += min_u32(index, fields_left(&record));
    return record;
}

static uint32_t index_in(const GlobalEntry *global, uint32_t field, uint64_t count) {
    if (field_of(global, field) >= count) fail_record(&global->record, "a number is out of range");
    return (uint32_t)field_of(global, field);
}

void add_global_entry(Decoder *d, GlobalSort sort, Record *record) {
    GlobalEntry global = {.sort = sort, .name = take_name(d, record), .symbol = NO_SYMBOL};
    global.record = keep_record(record, d->arena);
    if (fields_left(record) <= ALIAS_VISIBILITY) fail_record(record, "a record is too short");
    global.has_body = sort == GLOBAL_FUNCTION && !field_of(&global, FUNCTION_IS_DECLARED);
    ARRAY_PUSH(d->arena, d->values, (ValueEntry){{d->l.pointer, d->globals.count}, ENTRY_GLOBAL, {0}});
    ARRAY_PUSH(d->arena, d->globals, global);
}

static SymbolId symbol_of(Decoder *d, GlobalEntry *global) {
    if (global->symbol == NO_SYMBOL) global->symbol = llvm_symbol(&d->l, global->name, d->l.position);
    return global->symbol;
}

SymbolId symbol_of_entry(Decoder *d, const ValueEntry *global) {
    return symbol_of(d, &d->globals.items[global->value.ref]);
}

static uint32_t linkage_of(const GlobalEntry *global) {
    static const uint8_t linkages[] = {
        [1] = LINKAGE_WEAK, LINKAGE_APPENDING, LINKAGE_INTERNAL,    LINKAGE_WEAK, [7] = LINKAGE_WEAK,
        LINKAGE_COMMON,     LINKAGE_PRIVATE,   LINKAGE_WEAK,        LINKAGE_WEAK, LINKAGE_AVAILABLE_ELSEWHERE,
        LINKAGE_PRIVATE,    LINKAGE_PRIVATE,   [16] = LINKAGE_WEAK, LINKAGE_WEAK, LINKAGE_WEAK,
        LINKAGE_WEAK};
    return linkages[index_in(global, FUNCTION_LINKAGE, COUNT_OF(linkages))];
}

// Where one sort has what all have. 0 stands for a field that it lacks.
typedef struct {
    uint8_t visibility, tls, is_local, partition, alignment, section, comdat;
} Layout;

static const Layout layouts[GLOBAL_SORTS] = {
    [GLOBAL_VARIABLE] = {VARIABLE_VISIBILITY, VARIABLE_TLS, VARIABLE_IS_LOCAL, VARIABLE_PARTITION, VARIABLE_ALIGNMENT,
                         VARIABLE_SECTION, VARIABLE_COMDAT},
    [GLOBAL_ALIAS] = {ALIAS_VISIBILITY, ALIAS_TLS, ALIAS_IS_LOCAL, ALIAS_PARTITION, 0, 0, 0},
    [GLOBAL_IFUNC] = {ALIAS_VISIBILITY, 0, IFUNC_IS_LOCAL, IFUNC_PARTITION, 0, 0, 0},
    [GLOBAL_FUNCTION] = {FUNCTION_VISIBILITY, 0, FUNCTION_IS_LOCAL, FUNCTION_PARTITION, FUNCTION_ALIGNMENT,
                         FUNCTION_SECTION, FUNCTION_COMDAT}};

static SymbolId declare(Decoder *d, GlobalEntry *global, SymbolKind kind, uint64_t address_space) {
    Lowering *l = &d->l;
    const Layout layout = layouts[global->sort];
    const SymbolId symbol = symbol_of(d, global);
    if (address_space) lowering_fail(l, ERROR_UNSUPPORTED, "address spaces are not supported");
    if (field_of(global, layout.partition + 1U)) {
        Record record = from_field(global, layout.partition);
        check_global_property((Span){"partition", strlen("partition")}, take_name(d, &record), l->position, l->errors);
    }
    Declaration declaration = {.kind = kind,
                               .linkage = linkage_of(global),
                               .visibility = (Visibility)index_in(global, layout.visibility, VISIBILITY_PROTECTED + 1),
                               .tls = (TlsModel)(layout.tls ? index_in(global, layout.tls, TLS_LOCAL_EXEC + 1) : 0),
                               .is_constant =
                                   kind == SYMBOL_VARIABLE && field_of(global, VARIABLE_FLAGS) & IS_CONSTANT};
    // The text says so only where nothing else implies it.
    declaration.is_dso_local = field_of(global, layout.is_local) && !declaration.visibility &&
                               declaration.linkage != LINKAGE_INTERNAL && declaration.linkage != LINKAGE_PRIVATE;
    llvm_declare(l, symbol, &declaration);
    return symbol;
}

static void place(Decoder *d, const GlobalEntry *global) {
    Lowering *l = &d->l;
    const Layout layout = layouts[global->sort];
    const uint32_t section = index_in(global, layout.section, d->sections.count + UINT64_C(1)),
                   comdat = index_in(global, layout.comdat, d->comdats.count + UINT64_C(1));
    const Span names[] = {section ? d->sections.items[section - 1] : (Span){0},
                          comdat ? d->comdats.items[comdat - 1] : (Span){0}};
    llvm_count_expansion(l, (global->name.length + names[0].length + names[1].length) / 16); // all may be shared
    if (section) llvm_set_section(l, global->symbol, names[0], l->position);
    if (comdat) llvm_set_comdat(l, global->symbol, names[1], l->position);
    llvm_set_alignment(l, global->symbol, decode_alignment(d, field_of(global, layout.alignment)));
}

static void feed_variable(Decoder *d, GlobalEntry *global, LlvmType type) {
    static const char *const models[] = {NULL, "tiny", "small", "kernel", "medium", "large"};
    Lowering *l = &d->l;
    if (!(field_of(global, VARIABLE_FLAGS) & HAS_OWN_TYPE)) fail_record(&global->record, "a variable has no type");
    const SymbolId symbol =
        declare(d, global, SYMBOL_VARIABLE, field_of(global, VARIABLE_FLAGS) >> ADDRESS_SPACE_SHIFT);
    if (field_of(global, VARIABLE_VALUE)) decode_initializer(d, symbol, type, field_of(global, VARIABLE_VALUE) - 1);
    place(d, global);
    if (field_of(global, VARIABLE_SANITIZERS) & TAGS_MEMORY) refuse_word(d, "sanitize_memtag");
    const char *model = models[index_in(global, VARIABLE_CODE_MODEL, COUNT_OF(models))];
    if (model)
        check_global_property((Span){"code_model", strlen("code_model")}, (Span){model, (uint32_t)strlen(model)},
                              l->position, l->errors);
    if (field_of(global, VARIABLE_ATTRIBUTES)) {
        Record record = from_field(global, VARIABLE_ATTRIBUTES);
        apply_attribute_list(d, take_attribute_list(d, &record), &(Argument){0}, NULL, 0, &(Attributes){0}, true);
    }
    llvm_place_variable(l, symbol, type);
}

static void feed_alias(Decoder *d, GlobalEntry *global, LlvmType type) {
    const SymbolId symbol = declare(d, global, SYMBOL_ALIAS, field_of(global, ALIAS_ADDRESS_SPACE));
    llvm_count_expansion(&d->l, global->name.length / 16);
    llvm_begin_constants(&d->l, symbol);
    const LlvmValue value = build_entry(d, constant_entry(d, field_of(global, ALIAS_VALUE)));
    if (global->sort == GLOBAL_IFUNC)
        llvm_define_ifunc(&d->l, symbol, value);
    else
        llvm_define_alias(&d->l, symbol, type, value);
}

static void feed_function(Decoder *d, GlobalEntry *global, LlvmType type) {
    Lowering *l = &d->l;
    const Composite *function = function_type_of(d, &global->record, type);
    const SymbolId symbol = declare(d, global, SYMBOL_FUNCTION, field_of(global, FUNCTION_ADDRESS_SPACE));
    const bool only_declared = !global->has_body || llvm_ignores_body(linkage_of(global));
    const uint32_t count = (uint32_t)function->count;
    llvm_count_expansion(l, count / 4);
    Argument *arguments = ARENA_ZEROED(d->scratch, Argument, count);
    for (uint32_t i = 0; i < count; i++) arguments[i].value.type = function->fields[i];
    Prototype prototype = {.result.value.type = function->element,
                           .arguments = arguments,
                           .count = count,
                           .fixed_count = count,
                           .is_variadic = function->is_variadic,
                           .convention =
                               llvm_convention(l, field_of(global, FUNCTION_CONVENTION), only_declared, l->position)};
    Attributes attributes = {0};
    Record record = from_field(global, FUNCTION_ATTRIBUTES);
    apply_attribute_list(d, take_attribute_list(d, &record), &prototype.result, arguments, count, &attributes,
                         only_declared);
    place(d, global);
    if (field_of(global, FUNCTION_COLLECTOR)) refuse_word(d, "gc");
    if (field_of(global, FUNCTION_PROLOGUE)) refuse_word(d, "prologue");
    if (field_of(global, FUNCTION_PREFIX)) refuse_word(d, "prefix");
    llvm_describe_function(l, symbol, &prototype, &attributes);
    if (global->has_body && !global->body.stream) fail_record(&global->record, "a function's body is missing");
    if (only_declared)
        llvm_leave_undefined(l, symbol);
    else
        decode_body(d, global->body, symbol, &prototype, field_of(global, FUNCTION_PERSONALITY));
}

// The text numbers them.
static void name_the_unnamed(Decoder *d) {
    for (uint32_t sort = 0, number = 0; sort < GLOBAL_SORTS; sort++) {
        for (GlobalEntry *global = d->globals.items; global < d->globals.items + d->globals.count; global++) {
            if (global->sort != sort || global->name.length) continue;
            Text name = {.arena = d->arena};
            text_format(&name, "__unnamed_%u", number++);
            global->name = (Span){name.chars.items, name.chars.count};
        }
    }
}

void feed_globals(Decoder *d) {
    if (!d->globals.count) return;
    name_the_unnamed(d);
    for (uint32_t sort = 0; sort < GLOBAL_SORTS; sort++) {
        for (GlobalEntry *global = d->globals.items; global < d->globals.items + d->globals.count; global++) {
            if (global->sort != sort) continue;
            d->owner = global;
            d->l.position = global->record.position;
            const LlvmType type = d->types.items[index_in(global, VARIABLE_TYPE, d->types.count)];
            (sort == GLOBAL_VARIABLE   ? feed_variable
             : sort == GLOBAL_FUNCTION ? feed_function
                                       : feed_alias)(d, global, type);
            if (d->scratch->chunks) arena_reset(d->scratch);
        }
    }
    d->owner = NULL;
}
