// What the few kinds of metadata that riffle heeds mean for an instruction, a symbol or the module.
#include "lowering/module_state.h"

// A branch counts as likely when its weight is this many times the other's.
enum { LIKELY_RATIO = 100 };

// A load or store is one node for each of its parts.
void llvm_mark_instruction(const Lowering *l, Ref first, Ref end, Attachment kind) {
    const Function *fn = l->b.fn;
    for (Node *node = fn->nodes.items + first; node < fn->nodes.items + end; node++) {
        if (kind == ATTACHMENT_NONTEMPORAL && (node->op == OP_LOAD || node->op == OP_STORE))
            node->aux |= ACCESS_STREAMING;
        if (kind == ATTACHMENT_INVARIANT && node->op == OP_LOAD) node->aux |= ACCESS_INVARIANT;
        if (kind == ATTACHMENT_OUTSIDE_FRAME && node->op == OP_SLOT)
            fn->slots.items[node->args[0]].is_outside_coroutine = true;
    }
}

Site llvm_last_branch(const Lowering *l) {
    const Function *fn = l->b.fn;
    const Ref last = fn->nodes.count - 1;
    return (Site){fn->symbol,
                  op_of(fn, last) == OP_BRANCH && fn->blocks.items[l->state.block].last == last ? last : NO_REF};
}

BranchHint llvm_hint_of_weights(uint32_t if_true, uint32_t if_false) {
    if (if_true > (uint64_t)if_false * LIKELY_RATIO) return BRANCH_LIKELY;
    return if_false > (uint64_t)if_true * LIKELY_RATIO ? BRANCH_UNLIKELY : BRANCH_UNKNOWN;
}

void llvm_hint_branch(Lowering *l, Site branch, BranchHint hint) { node_of_site(l, branch)->aux = (uint16_t)hint; }

bool llvm_heeds_attachment(const Lowering *l, SymbolId id, Attachment attachment) {
    const Symbol *symbol = symbol_at(l->module, id);
    if (attachment == ATTACHMENT_TYPE_HASH) return symbol->kind == SYMBOL_FUNCTION;
    return attachment == ATTACHMENT_ASSOCIATE && symbol->is_defined;
}

void llvm_set_type_hash(Lowering *l, SymbolId function, const uint32_t hash[2]) {
    Symbol *symbol = symbol_at(l->module, function);
    memcpy(symbol->type_hash, hash, sizeof symbol->type_hash);
    symbol->has_type_hash = true;
}

void llvm_set_associate(Lowering *l, SymbolId variable, SymbolId associate) {
    const Module *module = l->module;
    Symbol *symbol = symbol_at(module, variable);
    if (symbol->kind != SYMBOL_VARIABLE || symbol->linkage == LINKAGE_COMMON ||
        !symbol_at(module, associate)->is_defined || symbol_at(module, associate)->kind == SYMBOL_ALIAS ||
        symbol_at(module, associate)->linkage == LINKAGE_COMMON)
        fail(l->errors, ERROR_UNSUPPORTED, symbol->position,
             "'associated' is supported only from a variable to a function or variable that has a section here");
    symbol->has_associate = true;
    symbol->associate = associate;
}

void llvm_add_to_note(Lowering *l, LinkerNote note, Span string) {
    enum { SPARE_BYTES = 1 << 16 };
    Arena *arena = l->module->arena;
    ByteArray *bytes = &l->module->notes[note];
    if (bytes->count + (uint64_t)string.length > (uint64_t)l->reached + SPARE_BYTES)
        lowering_fail(l, ERROR_LIMIT, "these strings are past the limit of 64 KiB more than the text");
    if (note == NOTE_COMMAND_LINE && !bytes->count) ARRAY_PUSH(arena, *bytes, 0);
    for (uint32_t i = 0; i < string.length; i++) ARRAY_PUSH(arena, *bytes, (uint8_t)string.chars[i]);
    ARRAY_PUSH(arena, *bytes, 0);
}
