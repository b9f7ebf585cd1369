// Replays the few kinds of metadata that riffle heeds.
#include "llvm/lower/replay.h"

// Null unless the node has such an operand, of this kind.
static LLVMValueRef operand_of_kind(LLVMValueRef node, uint32_t index, GraphKind kind) {
    LLVMValueRef operand = node && index < node_operand_count(node) ? operand_at(node, index) : NULL;
    return operand && kind_of(operand) == kind ? operand : NULL;
}

static Attachment attachment_of(const Replay *r, const Annotation *annotation, bool is_on_definition) {
    if (!annotation->node) return ATTACHMENT_HARMLESS;
    const char *kind = r->module->context->metadata_kind_names.items[annotation->place];
    return accept_attachment(span_of(kind), is_on_definition, r->l->position, r->l->errors);
}

static void hint_branch(const Replay *r, LLVMValueRef weights) {
    const Site branch = llvm_last_branch(r->l);
    LLVMValueRef label = operand_of_kind(weights, 0, KIND_STRING);
    if (branch.node == NO_REF || !label || !span_is(payload_of(label), "branch_weights")) return;
    const uint32_t first = operand_of_kind(weights, 1, KIND_STRING) ? 2 : 1;
    LLVMValueRef if_true = operand_of_kind(weights, first, KIND_NUMBER),
                 if_false = operand_of_kind(weights, first + 1, KIND_NUMBER);
    if (if_true && if_false)
        llvm_hint_branch(r->l, branch,
                         llvm_hint_of_weights((uint32_t)*words_of(if_true), (uint32_t)*words_of(if_false)));
}

void replay_attachments(const Replay *r, LLVMValueRef instruction, Ref first) {
    const Annotations *all = &as_member(instruction)->annotations;
    for (const Annotation *each = all->items; each < all->items + all->count; each++) {
        const Attachment kind = attachment_of(r, each, true);
        if (kind == ATTACHMENT_WEIGHTS && opcode_of(instruction) == LLVMBr) hint_branch(r, each->node);
        if (kind != ATTACHMENT_HARMLESS) llvm_mark_instruction(r->l, first, r->l->b.fn->nodes.count, kind);
    }
}

static void replay_global_attachment(Replay *r, LLVMValueRef global, const Annotation *annotation) {
    const Attachment kind = attachment_of(r, annotation, !is_declaration(global));
    const SymbolId symbol = replay_symbol(r, global);
    LLVMValueRef node = annotation->node;
    if (!llvm_heeds_attachment(r->l, symbol, kind)) return;
    if (kind == ATTACHMENT_ASSOCIATE) {
        LLVMValueRef associate = node->operand_count ? operand_at(node, 0) : NULL;
        if (associate && is_global(associate)) llvm_set_associate(r->l, symbol, replay_symbol(r, associate));
        return;
    }
    LLVMValueRef low = operand_of_kind(node, 0, KIND_NUMBER), high = operand_of_kind(node, 1, KIND_NUMBER);
    if (!low || !high) lowering_fail(r->l, ERROR_UNSUPPORTED, "'func_sanitize' is supported only as two 'i32' numbers");
    llvm_set_type_hash(r->l, symbol, (uint32_t[]){(uint32_t)*words_of(low), (uint32_t)*words_of(high)});
}

static void replay_named_node(const Replay *r, const char *name, LLVMValueRef node) {
    Lowering *l = r->l;
    const LinkerNote note = note_of_named_metadata(span_of(name));
    LLVMValueRef flag = operand_of_kind(node, 1, KIND_STRING), number = operand_of_kind(node, 2, KIND_NUMBER);
    if (flag && !strcmp(name, MODULE_FLAGS))
        apply_module_flag(l->module, l->isa, payload_of(flag), number ? *words_of(number) : 1, NO_POSITION);
    for (uint32_t i = 0; operand_of_kind(node, i, KIND_STRING); i++) {
        const Span string = payload_of(operand_at(node, i));
        if (note != NOTE_COUNT) llvm_add_to_note(l, note, string);
        if (l->is_foreign && !strcmp(name, "llvm.ident")) llvm_note_producer(l, string.chars);
    }
}

void replay_module_metadata(Replay *r) {
    FOR_EACH_GLOBAL(global, r->module) {
        const Annotations *all = &as_member(global)->annotations;
        for (uint32_t i = 0; i < all->count; i++) replay_global_attachment(r, global, &all->items[i]);
    }
    for (uint32_t i = 0; i < r->module->named_metadata.count; i++) {
        const NamedMetadata *named = &r->module->named_metadata.items[i];
        for (uint32_t n = 0; n < named->nodes.count; n++) replay_named_node(r, named->name, named->nodes.items[n]);
    }
}
