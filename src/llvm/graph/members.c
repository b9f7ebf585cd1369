// Names instructions, blocks, arguments and globals, and keeps the first two in their parents' lists.
#include "llvm/graph/graph.h"

#include <stdlib.h>

Name *scope_add(Scope *scope, Span name, const char *separator, void *owner) {
    char *numbered = NULL;
    Key key = key_of_text(name.chars, name.length);
    while (table_find(&scope->names, key)) {
        free(numbered);
        numbered = heap_format("%.*s%s%u", (int)name.length, name.chars, separator, ++scope->last_suffix);
        key = key_of_text(numbered, strlen(numbered));
    }
    Name *entry = entry_create(key, sizeof *entry);
    entry->owner = owner;
    table_insert(&scope->names, entry);
    free(numbered);
    return entry;
}

void *scope_find(const Scope *scope, Span name) {
    const Name *entry = table_find(&scope->names, key_of_text(name.chars, name.length));
    return entry ? entry->owner : NULL;
}

LLVMValueRef member_create(GraphKind kind, LLVMTypeRef type, size_t size) {
    LLVMValueRef member = heap_allocate(size);
    member->kind = (uint8_t)kind;
    member->keeps_uses = true;
    member->type = type;
    return member;
}

LLVMValueRef function_of(LLVMValueRef local) {
    LLVMValueRef parent = as_member(local)->parent;
    return parent && kind_of(parent) == KIND_BLOCK ? as_member(parent)->parent : parent;
}

// Null for a local that is in no function: its name is then in no table.
static Scope *scope_of(LLVMValueRef member) {
    if (is_global(member)) return &as_global(member)->module->symbols;
    LLVMValueRef function = function_of(member);
    return function ? &as_global(function)->locals : NULL;
}

// The new name may lie within the old one.
static void rename_member(LLVMValueRef member, Scope *from, Scope *to, Span text) {
    Name *old = as_member(member)->name, *name = NULL;
    if (old && from) table_remove(&from->names, old);
    if (text.length)
        name = to ? scope_add(to, text, is_global(member) ? "." : "", member)
                  : entry_create(key_of_text(text.chars, text.length), sizeof *name);
    as_member(member)->name = name;
    entry_free(old);
}

void set_name(LLVMValueRef member, Span name) {
    if (!is_member(member) || (!name.length && !as_member(member)->name)) return;
    if (member->type->kind == LLVMVoidTypeKind || (context_of(member)->discards_names && !is_global(member))) return;
    rename_member(member, scope_of(member), scope_of(member), name);
}

static void move_names(LLVMValueRef member, Scope *from, Scope *to) {
    if (from == to) return;
    if (kind_of(member) == KIND_BLOCK) {
        FOR_EACH_MEMBER(instruction, as_block(member)->instructions) move_names(instruction, from, to);
    }
    if (as_member(member)->name) rename_member(member, from, to, name_of(member));
}

void list_insert(MemberList *list, LLVMValueRef member, LLVMValueRef before) {
    LLVMValueRef *back = before ? &as_member(before)->previous : &list->last;
    as_member(member)->previous = *back;
    as_member(member)->next = before;
    *(*back ? &as_member(*back)->next : &list->first) = member;
    *back = member;
}

void list_remove(MemberList *list, LLVMValueRef member) {
    GraphMember *links = as_member(member);
    *(links->previous ? &as_member(links->previous)->next : &list->first) = links->next;
    *(links->next ? &as_member(links->next)->previous : &list->last) = links->previous;
    links->previous = links->next = NULL;
}

LLVMValueRef block_create(LLVMContextRef context, Span name) {
    LLVMValueRef block =
        member_create(KIND_BLOCK, simple_type(context, LLVMLabelTypeKind), sizeof(struct LLVMOpaqueBasicBlock));
    set_name(block, name);
    return block;
}

static MemberList *children_of(LLVMValueRef parent) {
    return kind_of(parent) == KIND_BLOCK ? &as_block(parent)->instructions : &as_global(parent)->blocks;
}

void attach_member(LLVMValueRef member, LLVMValueRef parent, LLVMValueRef before) {
    if (member == before) return;
    Scope *from = scope_of(member);
    if (as_member(member)->parent) list_remove(children_of(as_member(member)->parent), member);
    as_member(member)->parent = parent;
    if (parent) list_insert(children_of(parent), member, before);
    move_names(member, from, scope_of(member));
}

void detach_member(LLVMValueRef member) { attach_member(member, NULL, NULL); }

void release_member(LLVMValueRef member) {
    drop_operands(member);
    abandon_users(member);
    if (as_member(member)->name) rename_member(member, scope_of(member), NULL, (Span){0});
    if (member->operand_capacity) free(member->operands);
    free(as_member(member)->annotations.items);
}

void erase_member(LLVMValueRef member) {
    // Users most often follow their operands, so this order leaves few of them to be given poison.
    while (kind_of(member) == KIND_BLOCK && as_block(member)->instructions.last)
        erase_member(as_block(member)->instructions.last);
    release_member(member);
    if (as_member(member)->parent) list_remove(children_of(as_member(member)->parent), member);
    free(member);
}
