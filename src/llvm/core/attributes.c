// LLVM's functions for attributes. The number of a kind is that of its word in riffle's reader.
#include "llvm/core/core.h"

#include "text/lexer.h"

typedef struct LLVMOpaqueAttributeRef Attribute;

unsigned LLVMGetEnumAttributeKindForName(const char *name, size_t length) {
    return attribute_word(span_with(name, length));
}
unsigned LLVMGetLastEnumAttributeKind(void) { return WORD_COUNT - 1; }

static LLVMAttributeRef word_attribute(LLVMContextRef context, Attribute attribute) {
    if (!attribute.word || attribute.word >= WORD_COUNT) fatal_error("%u is not a kind of attribute", attribute.word);
    return unique_attribute(context, &attribute);
}

LLVMAttributeRef LLVMCreateEnumAttribute(LLVMContextRef context, unsigned kind, uint64_t number) {
    return word_attribute(context, (Attribute){.word = kind, .number = number});
}

LLVMAttributeRef LLVMCreateTypeAttribute(LLVMContextRef context, unsigned kind, LLVMTypeRef type) {
    return word_attribute(context, (Attribute){.word = kind, .type = type});
}

LLVMAttributeRef LLVMCreateStringAttribute(LLVMContextRef context, const char *key, unsigned key_length,
                                           const char *text, unsigned length) {
    return unique_attribute(context, &(Attribute){.key = span_with(key, key_length), .text = span_with(text, length)});
}

unsigned LLVMGetEnumAttributeKind(LLVMAttributeRef attribute) { return attribute->word; }
uint64_t LLVMGetEnumAttributeValue(LLVMAttributeRef attribute) { return attribute->number; }
LLVMTypeRef LLVMGetTypeAttributeValue(LLVMAttributeRef attribute) { return attribute->type; }
LLVMBool LLVMIsEnumAttribute(LLVMAttributeRef attribute) { return attribute->word && !attribute->type; }
LLVMBool LLVMIsTypeAttribute(LLVMAttributeRef attribute) { return attribute->type != NULL; }
LLVMBool LLVMIsStringAttribute(LLVMAttributeRef attribute) { return !attribute->word; }

const char *LLVMGetStringAttributeKind(LLVMAttributeRef attribute, unsigned *length) {
    *length = attribute->key.length;
    return attribute->key.chars;
}

const char *LLVMGetStringAttributeValue(LLVMAttributeRef attribute, unsigned *length) {
    *length = attribute->text.length;
    return attribute->text.chars;
}

// Counts them, and lists them unless `attributes` is null.
static unsigned list_attributes(LLVMValueRef holder, LLVMAttributeIndex place, LLVMAttributeRef *attributes) {
    const Annotations *all = &as_member(holder)->annotations;
    unsigned count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        if (!all->items[i].attribute || all->items[i].place != place) continue;
        if (attributes) attributes[count] = all->items[i].attribute;
        count++;
    }
    return count;
}

static LLVMAttributeRef find_attribute(LLVMValueRef holder, LLVMAttributeIndex place, Attribute like) {
    const Annotation *found = find_annotation(holder, (Annotation){place, &like, NULL});
    return found ? found->attribute : NULL;
}

// A function's and a call's differ only in their names.
#define ACCESSORS(before, after)                                                                                       \
    void LLVMAdd##before##Attribute##after(LLVMValueRef holder, LLVMAttributeIndex place,                              \
                                           LLVMAttributeRef attribute) {                                               \
        annotate(holder, (Annotation){place, attribute, NULL});                                                        \
    }                                                                                                                  \
    unsigned LLVMGet##before##AttributeCount##after(LLVMValueRef holder, LLVMAttributeIndex place) {                   \
        return list_attributes(holder, place, NULL);                                                                   \
    }                                                                                                                  \
    void LLVMGet##before##Attributes##after(LLVMValueRef holder, LLVMAttributeIndex place, LLVMAttributeRef *all) {    \
        (void)list_attributes(holder, place, all);                                                                     \
    }                                                                                                                  \
    LLVMAttributeRef LLVMGet##before##EnumAttribute##after(LLVMValueRef holder, LLVMAttributeIndex place,              \
                                                           unsigned kind) {                                            \
        return find_attribute(holder, place, (Attribute){.word = kind});                                               \
    }                                                                                                                  \
    LLVMAttributeRef LLVMGet##before##StringAttribute##after(LLVMValueRef holder, LLVMAttributeIndex place,            \
                                                             const char *key, unsigned length) {                       \
        return find_attribute(holder, place, (Attribute){.key = {key, length}});                                       \
    }                                                                                                                  \
    void LLVMRemove##before##EnumAttribute##after(LLVMValueRef holder, LLVMAttributeIndex place, unsigned kind) {      \
        remove_annotation(holder, (Annotation){place, &(Attribute){.word = kind}, NULL});                              \
    }                                                                                                                  \
    void LLVMRemove##before##StringAttribute##after(LLVMValueRef holder, LLVMAttributeIndex place, const char *key,    \
                                                    unsigned length) {                                                 \
        remove_annotation(holder, (Annotation){place, &(Attribute){.key = {key, length}}, NULL});                      \
    }
ACCESSORS(, AtIndex)
ACCESSORS(CallSite, )

void LLVMAddTargetDependentFunctionAttr(LLVMValueRef function, const char *key, const char *text) {
    const Attribute attribute = {.key = span_of(key), .text = span_of(text)};
    LLVMAddAttributeAtIndex(function, FUNCTION_PLACE, unique_attribute(context_of(function), &attribute));
}

void set_parameter_alignment(LLVMValueRef holder, uint32_t place, uint32_t bytes) {
    LLVMAddAttributeAtIndex(holder, place, LLVMCreateEnumAttribute(context_of(holder), WORD_align, bytes));
}

void LLVMSetInstrParamAlignment(LLVMValueRef call, LLVMAttributeIndex place, unsigned bytes) {
    set_parameter_alignment(call, place, bytes);
}

void LLVMSetParamAlignment(LLVMValueRef parameter, unsigned bytes) {
    LLVMValueRef function = as_member(parameter)->parent;
    const ptrdiff_t index = as_member(parameter) - as_global(function)->parameters;
    set_parameter_alignment(function, FIRST_PARAMETER_PLACE + (uint32_t)index, bytes);
}
