// Turns labels into the object's symbols, and applies what the assembly says of the module's own.
#include "assembler/state.h"

// An assembler's name and a private symbol's are not the same name.
static SymbolId add_symbol(Asm *a, const char *name) {
    Module *module = a->state->object->module;
    const uint32_t count = module->symbols.count;
    const SymbolId id = module_runtime_symbol(module, name);
    if (id >= count) {
        symbol_at(module, id)->is_only_in_assembly = true;
        symbol_at(module, id)->position = a->state->source.position;
    }
    return id;
}

static Location place_of(Asm *a, const AsmSum *sum) {
    const Location location = sum->plus ? asm_locate(a, sum->plus) : (Location){NO_SECTION, 0};
    return (Location){location.section, location.offset + (uint64_t)sum->number};
}

static StatedType type_of_symbol(Object *object, SymbolId id) {
    const Symbol *symbol = symbol_at(object->module, id);
    if (symbol->is_assembled) return object_definition(object, id)->type;
    if (symbol->kind == SYMBOL_ALIAS) symbol = symbol_at(object->module, symbol->aliasee);
    return symbol->tls ? STATED_THREAD_LOCAL : symbol->kind == SYMBOL_FUNCTION ? STATED_FUNCTION : STATED_OBJECT;
}

// One that is set to another takes its type and size too. Returns false if that other is not defined here.
static bool describe(Asm *a, AsmLabel *label, Definition *definition) {
    Object *object = a->state->object;
    AsmSum sum = {label, NULL, 0};
    if (label->value && (!asm_evaluate(a, label->value, &sum) || sum.minus))
        asm_fail(a, ERROR_INVALID, "'%.100s' is neither a number nor an address", label->name);
    const AsmLabel *source = sum.plus ? sum.plus : label;
    if (!source->at.piece && source != label) {
        if (source->symbol == NO_SYMBOL || !object_definition(object, source->symbol)->location.section) return false;
        *definition = *object_definition(object, source->symbol);
        definition->type = (uint8_t)type_of_symbol(object, source->symbol);
    }
    definition->location = place_of(a, &sum);
    if (label->type || source->type) definition->type = (uint8_t)(label->type ? label->type : source->type);
    if (label->size || source->size)
        definition->size = (uint64_t)asm_known_value(a, label->size ? label->size : source->size);
    if (source->local_entry_offset) definition->local_entry_offset = source->local_entry_offset;
    const uint32_t flags = section_at(object, definition->location.section)->flags;
    if (flags & IS_PER_THREAD) definition->type = STATED_THREAD_LOCAL;
    if (flags & IS_CODE && definition->type != STATED_OBJECT) definition->code = definition->location;
    if (a->target->is_jit && definition->type == STATED_INDIRECT_FUNCTION)
        asm_fail(a, ERROR_UNSUPPORTED, "the JIT cannot load an indirect function from assembly");
    return true;
}

static void define(Asm *a, SymbolId id, Definition definition, Linkage linkage) {
    Object *object = a->state->object;
    Symbol *symbol = symbol_at(object->module, id);
    if (symbol->is_defined) asm_fail(a, ERROR_INVALID, "'%.100s' is defined twice", symbol->name);
    symbol->is_defined = symbol->is_assembled = true;
    if (symbol->linkage != LINKAGE_WEAK) symbol->linkage = linkage;
    definition.is_used = true;
    *object_definition(object, id) = definition;
}

static void export_label(Asm *a, AsmLabel *label) {
    Object *object = a->state->object;
    const bool is_own = label->at.piece || label->value || label->common_alignment;
    Definition definition = {0};
    a->state->source = label->source;
    if (is_own && !describe(a, label, &definition)) {
        if (label->binding < STATES_GLOBAL && label->symbol == NO_SYMBOL) return;
        asm_fail(a, ERROR_UNSUPPORTED, "'%.100s' is set to a symbol that is not defined here", label->name);
    }
    if (label->symbol == NO_SYMBOL) label->symbol = add_symbol(a, label->name);
    if (is_own) define(a, label->symbol, definition, label->common_alignment ? LINKAGE_COMMON : LINKAGE_INTERNAL);
    Symbol *symbol = symbol_at(object->module, label->symbol);
    if (label->common_alignment) {
        symbol->alignment = label->common_alignment;
        symbol->size = definition.size;
    } else if (label->binding == STATES_WEAK) {
        symbol->linkage = LINKAGE_WEAK;
    } else if (label->binding == STATES_GLOBAL && symbol->linkage == LINKAGE_INTERNAL) {
        symbol->linkage = LINKAGE_EXTERNAL;
    } else if (label->binding == STATES_LOCAL && symbol->is_defined && symbol->linkage < LINKAGE_INTERNAL) {
        symbol->linkage = LINKAGE_INTERNAL;
    }
    if (label->visibility) symbol->visibility = label->visibility;
    if (is_own) return;
    Definition *known = object_definition(object, label->symbol);
    if (label->type) known->type = (uint8_t)label->type;
    known->is_used |= label->binding == STATES_GLOBAL && !a->target->is_jit;
}

// What only a weak reference names need not exist.
static void weaken_referent(Asm *a, const AsmLabel *reference) {
    AsmSum sum;
    a->state->source = reference->source;
    if (!asm_evaluate(a, reference->value, &sum) || !sum.plus) asm_fail(a, ERROR_INVALID, "expected a symbol");
    if (!asm_is_defined(a, sum.plus) && sum.plus->symbol == NO_SYMBOL && !sum.plus->binding)
        sum.plus->binding = STATES_WEAK;
}

void asm_export_labels(Asm *a) {
    AsmState *state = a->state;
    for (uint32_t i = 0; i < state->labels.count; i++)
        if (state->labels.items[i]->is_weak_reference) weaken_referent(a, state->labels.items[i]);
    for (uint32_t i = 0; i < state->labels.count; i++) {
        AsmLabel *label = state->labels.items[i];
        const bool is_placed = label->at.piece || (label->value && label->value->operation);
        const bool is_described = label->binding || label->visibility || label->type || label->symbol != NO_SYMBOL;
        if (label->is_weak_reference || (label->is_temporary && label->binding < STATES_GLOBAL)) continue;
        if (is_placed || is_described) export_label(a, label);
    }
    for (uint32_t i = 0; i < state->links.count; i++) {
        const AsmLink link = state->links.items[i];
        state->source = link.label->source;
        const SectionId section = asm_locate(a, link.label).section;
        if (!section) asm_fail(a, ERROR_INVALID, "'%.100s' is not defined", link.label->name);
        section_at(state->object, link.section)->ordered_by = section;
    }
}

SymbolId asm_symbol_of(Asm *a, AsmLabel *label) {
    if (label->symbol != NO_SYMBOL) return label->symbol;
    if (!label->is_temporary) return label->symbol = add_symbol(a, label->name);
    if (!label->at.piece) asm_fail(a, ERROR_INVALID, "the label '%.100s' is not defined", label->name);
    Text name = {a->arena, {0}};
    text_format(&name, ".Llabel%u", a->state->object->module->symbols.count);
    label->name = name.chars.items;
    export_label(a, label);
    return label->symbol;
}

// A definition gains a second name, and a reference takes that name instead.
void asm_export_versions(Asm *a) {
    Object *object = a->state->object;
    for (uint32_t i = 0; i < a->state->versions.count && !a->target->is_jit; i++) {
        const AsmVersion version = a->state->versions.items[i];
        a->state->source = version.label->source;
        const SymbolId id = asm_symbol_of(a, version.label);
        const Symbol symbol = *symbol_at(object->module, id);
        char *name = arena_copy(a->arena, version.name.chars, version.name.length), *three = strstr(name, "@@@");
        if (three) memmove(three, three + (symbol.is_defined ? 1 : 2), strlen(three) - !symbol.is_defined);
        if (!symbol.is_defined || three || version.removes) {
            object_definition(object, id)->versioned_name = name;
            continue;
        }
        Definition definition = *object_definition(object, id);
        definition.type = (uint8_t)type_of_symbol(object, id);
        const SymbolId twin = add_symbol(a, name);
        define(a, twin, definition, symbol.linkage);
        symbol_at(object->module, twin)->visibility = symbol.visibility;
    }
}
