// Links two modules. Of two globals with one name the stronger stays, and takes over the other's uses.
#include "llvm/graph/graph.h"

#include <stdlib.h>

typedef enum { ONLY_DECLARED, KNOWN_ELSEWHERE, DISCARDABLE, WEAK, COMMON, STRONG } Strength;

static Strength strength_of(LLVMValueRef global) {
    if (is_declaration(global)) return ONLY_DECLARED;
    switch (as_global(global)->linkage) {
    case LLVMAvailableExternallyLinkage: return KNOWN_ELSEWHERE;
    case LLVMLinkOnceAnyLinkage:
    case LLVMLinkOnceODRLinkage: return DISCARDABLE;
    case LLVMWeakAnyLinkage:
    case LLVMWeakODRLinkage: return WEAK;
    case LLVMCommonLinkage: return COMMON;
    default: return STRONG;
    }
}

static bool is_list(LLVMValueRef global) {
    return as_global(global)->linkage == LLVMAppendingLinkage && global->subject->kind == LLVMArrayTypeKind &&
           !is_declaration(global) && (!global->subject->count || constant_member(operand_at(global, 0), 0));
}

// The global of the destination that this one is to become one with, or null.
static LLVMValueRef namesake(LLVMModuleRef destination, LLVMValueRef global) {
    LLVMValueRef other = has_local_linkage(global) ? NULL : scope_find(&destination->symbols, name_of(global));
    return other && !has_local_linkage(other) ? other : NULL;
}

static void append_list(LLVMValueRef list, LLVMValueRef more) {
    GraphValues members = {0};
    for (uint64_t i = 0; i < list->subject->count; i++) HEAP_PUSH(members, constant_member(operand_at(list, 0), i));
    for (uint64_t i = 0; i < more->subject->count; i++) HEAP_PUSH(members, constant_member(operand_at(more, 0), i));
    list->subject = graph_sequence(LLVMArrayTypeKind, list->subject->element, members.count);
    list->type = graph_pointer(context_of(list), list->subject, 0);
    set_use(&list->operands[0], constant_aggregate(list->subject, members.items, members.count));
    free(members.items);
}

static void supersede(LLVMValueRef loser, LLVMValueRef winner) {
    replace_uses(loser, constant_expression((Operation){.opcode = LLVMBitCast, .type = loser->type}, &winner, 1));
    erase_global(loser);
}

static void move_global(LLVMModuleRef destination, LLVMValueRef value) {
    GraphGlobal *global = as_global(value);
    char *name = heap_copy(name_of(value).chars, name_of(value).length);
    set_name(value, span_of(""));
    list_remove(globals_of(global->module, kind_of(value)), value);
    global->module = destination;
    global->number = destination->last_number++;
    list_insert(globals_of(destination, kind_of(value)), value, NULL);
    // A local of the destination makes way for a name that others can see.
    LLVMValueRef local = has_local_linkage(value) ? NULL : scope_find(&destination->symbols, span_of(name));
    if (local) set_name(local, span_of(""));
    set_name(value, span_of(name));
    if (local) set_name(local, span_of(name));
    free(name);
    if (!global->comdat) return;
    const LLVMComdatSelectionKind selection = global->comdat->selection;
    const Key key = key_of_text(entry_of(global->comdat)->key, entry_of(global->comdat)->key_size);
    global->comdat = table_intern(&destination->comdats, key, sizeof *global->comdat);
    global->comdat->selection = selection;
}

static void link_global(LLVMModuleRef destination, LLVMValueRef global) {
    LLVMValueRef other = namesake(destination, global);
    if (other && is_list(other) && is_list(global)) append_list(other, global);
    if (other && as_global(other)->linkage == LLVMExternalWeakLinkage && is_declaration(global))
        as_global(other)->linkage = as_global(global)->linkage;
    if (other && strength_of(other) >= strength_of(global)) {
        supersede(global, other);
        return;
    }
    if (other) supersede(other, global);
    move_global(destination, global);
}

static char *find_conflict(LLVMModuleRef destination, LLVMModuleRef source) {
    if (destination->context != source->context) return heap_format("Linking modules of two different contexts");
    FOR_EACH_GLOBAL(global, source) {
        LLVMValueRef other = namesake(destination, global);
        if (!other) continue;
        if (strength_of(other) == STRONG && strength_of(global) == STRONG && !(is_list(other) && is_list(global)))
            return heap_format("Linking globals named '%s': symbol multiply defined!", name_of(global).chars);
        if (strength_of(other) == COMMON && strength_of(global) == COMMON && other->subject != global->subject)
            return heap_format("Linking common globals named '%s' of two types is not supported",
                               name_of(global).chars);
    }
    return NULL;
}

// A module flag is a node of a behaviour, a name and a value. The destination keeps its own.
static bool has_flag_like(const NamedMetadata *flags, LLVMValueRef flag) {
    for (uint32_t i = 0; flag->operand_count == 3 && i < flags->nodes.count; i++)
        if (flags->nodes.items[i]->operand_count == 3 && operand_at(flags->nodes.items[i], 1) == operand_at(flag, 1))
            return true;
    return false;
}

static void link_metadata(LLVMModuleRef destination, LLVMModuleRef source) {
    for (uint32_t i = 0; i < source->named_metadata.count; i++) {
        const NamedMetadata *from = &source->named_metadata.items[i];
        NamedMetadata *to = named_metadata(destination, span_of(from->name), true);
        const bool are_flags = !strcmp(from->name, MODULE_FLAGS);
        for (uint32_t n = 0; n < from->nodes.count; n++)
            if (!are_flags || !has_flag_like(to, from->nodes.items[n])) HEAP_PUSH(to->nodes, from->nodes.items[n]);
    }
    for (uint32_t i = 0; i < source->nodes.count; i++) HEAP_PUSH(destination->nodes, source->nodes.items[i]);
    source->nodes.count = 0;
}

char *link_modules(LLVMModuleRef destination, LLVMModuleRef source) {
    char *conflict = find_conflict(destination, source);
    if (!conflict) {
        for (MemberList *list = source->globals; list < source->globals + GLOBAL_KIND_COUNT; list++)
            while (list->first) link_global(destination, list->first);
        link_metadata(destination, source);
        append_module_assembly(destination, span_of(source->texts[TEXT_ASSEMBLY]));
        for (ModuleText which = TEXT_TRIPLE; which <= TEXT_DATA_LAYOUT; which++)
            if (!*destination->texts[which]) set_module_text(destination, which, span_of(source->texts[which]));
    }
    graph_module_free(source);
    return conflict;
}
