// Declares and defines functions, variables and aliases.
#include "llvm/lower/replay.h"

static uint32_t linkage_of(LLVMValueRef global) {
    switch (as_global(global)->linkage) {
    case LLVMExternalLinkage: return LINKAGE_EXTERNAL;
    case LLVMAvailableExternallyLinkage: return LINKAGE_AVAILABLE_ELSEWHERE;
    case LLVMAppendingLinkage: return LINKAGE_APPENDING;
    case LLVMInternalLinkage: return LINKAGE_INTERNAL;
    case LLVMPrivateLinkage: return LINKAGE_PRIVATE;
    case LLVMCommonLinkage: return LINKAGE_COMMON;
    default: return LINKAGE_WEAK;
    }
}

static bool is_only_declared(LLVMValueRef global) {
    return is_declaration(global) || llvm_ignores_body(linkage_of(global));
}

static void declare(const Replay *r, LLVMValueRef value, SymbolId symbol) {
    static const uint8_t visibilities[] = {VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED};
    static const uint8_t models[] = {TLS_NONE, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC,
                                     TLS_LOCAL_EXEC};
    Lowering *l = r->l;
    const GraphGlobal *global = as_global(value);
    if (value->type->count) lowering_fail(l, ERROR_UNSUPPORTED, "address spaces are not supported");
    const SymbolKind kind = kind_of(value) == KIND_FUNCTION   ? SYMBOL_FUNCTION
                            : kind_of(value) == KIND_VARIABLE ? SYMBOL_VARIABLE
                                                              : SYMBOL_ALIAS;
    llvm_declare(l, symbol,
                 &(Declaration){.kind = kind,
                                .linkage = linkage_of(value),
                                .visibility = (Visibility)visibilities[global->visibility],
                                .tls = (TlsModel)models[global->thread_local_mode],
                                .is_dso_local = value->flags & FLAG_DSO_LOCAL,
                                .is_constant = value->flags & FLAG_CONSTANT});
    if (global->section) llvm_set_section(l, symbol, span_of(global->section), l->position);
    if (global->member.alignment)
        llvm_set_alignment(l, symbol, llvm_alignment(l, global->member.alignment, l->position));
    if (!global->comdat) return;
    llvm_define_comdat(l, span_of(entry_of(global->comdat)->key), (ComdatKind)global->comdat->selection, l->position);
    llvm_set_comdat(l, symbol, span_of(entry_of(global->comdat)->key), l->position);
}

SymbolId replay_symbol(Replay *r, LLVMValueRef global) {
    Lowering *l = r->l;
    if (global->stamp == r->module_stamp) return global->mark[0];
    char room[SYMBOL_NAME_ROOM];
    const Span name = symbol_name(global, room);
    if (as_global(global)->module != r->module)
        lowering_fail(l, ERROR_INVALID, "'@%s' belongs to another module", name.chars);
    if (strlen(name.chars) != name.length) lowering_fail(l, ERROR_INVALID, "a name cannot hold a zero byte");
    const SymbolId symbol = global->mark[0] = llvm_symbol(l, name, l->position);
    global->stamp = r->module_stamp;
    declare(r, global, symbol);
    if (kind_of(global) == KIND_FUNCTION) {
        const Prototype prototype = replay_prototype(r, global, is_only_declared(global));
        const Attributes attributes = replay_attributes(r, global);
        llvm_describe_function(l, symbol, &prototype, &attributes);
    }
    return symbol;
}

void replay_global(Replay *r, LLVMValueRef global) {
    Lowering *l = r->l;
    r->owner = global;
    r->defined_stamp = new_stamp(r->module->context);
    r->awaited_stamp = new_stamp(r->module->context);
    r->depth = 0;
    l->position = 0;
    const SymbolId symbol = replay_symbol(r, global);
    if (is_declaration(global) || (kind_of(global) == KIND_FUNCTION && is_only_declared(global))) {
        if (kind_of(global) >= KIND_ALIAS) lowering_fail(l, ERROR_INVALID, "an alias must name something");
        llvm_leave_undefined(l, symbol);
    } else if (kind_of(global) == KIND_FUNCTION) {
        replay_body(r, global);
    } else if (kind_of(global) == KIND_IFUNC) {
        llvm_begin_constants(l, symbol);
        llvm_define_ifunc(l, symbol, replay_constant(r, operand_at(global, 0)));
    } else if (kind_of(global) == KIND_ALIAS) {
        llvm_begin_constants(l, symbol);
        llvm_define_alias(l, symbol, replay_type(r, global->subject), replay_constant(r, operand_at(global, 0)));
    } else {
        replay_initializer(r, global);
        llvm_place_variable(l, symbol, replay_type(r, global->subject));
    }
    arena_reset(l->scratch);
    r->owner = NULL;
}
