// Attributes, and the lists in which functions and instructions hold those and their metadata.
#include "llvm/graph/graph.h"

#include "text/word_attributes.h"

#include <stdlib.h>

uint32_t attribute_word(Span name) {
    for (uint32_t word = NO_WORD + 1; word < WORD_COUNT; word++)
        if (word_infos[word].length == name.length && span_is(name, word_infos[word].spelling))
            return word_is_attribute((Word)word) ? word : NO_WORD;
    return NO_WORD;
}

LLVMAttributeRef unique_attribute(LLVMContextRef context, const struct LLVMOpaqueAttributeRef *attribute) {
    const Span key = attribute->key, text = attribute->text;
    const uint64_t head[] = {(uint64_t)key.length << 32 | attribute->word, attribute->number,
                             (uintptr_t)attribute->type};
    const size_t size = (size_t)key.length + 1 + text.length;
    char *both = heap_allocate(size);
    if (key.length) memcpy(both, key.chars, key.length);
    if (text.length) memcpy(both + key.length + 1, text.chars, text.length);
    LLVMAttributeRef unique = table_intern(&context->attributes, (Key){head, both, sizeof head, size}, sizeof *unique);
    free(both);
    *unique = *attribute;
    unique->key.chars = entry_of(unique)->key + sizeof head;
    unique->text.chars = unique->key.chars + key.length + 1;
    return unique;
}

static bool are_alike(Annotation x, Annotation y) {
    if (x.place != y.place || !x.attribute != !y.attribute) return false;
    if (!x.attribute) return true;
    const Span key = x.attribute->key;
    return x.attribute->word == y.attribute->word && key.length == y.attribute->key.length &&
           (!key.length || !memcmp(key.chars, y.attribute->key.chars, key.length));
}

Annotation *find_annotation(LLVMValueRef member, Annotation like) {
    const Annotations *all = &as_member(member)->annotations;
    for (uint32_t i = 0; i < all->count; i++)
        if (are_alike(all->items[i], like)) return &all->items[i];
    return NULL;
}

void annotate(LLVMValueRef member, Annotation annotation) {
    Annotation *known = find_annotation(member, annotation);
    if (known)
        *known = annotation;
    else
        HEAP_PUSH(as_member(member)->annotations, annotation);
}

void remove_annotation(LLVMValueRef member, Annotation like) {
    Annotations *all = &as_member(member)->annotations;
    Annotation *known = find_annotation(member, like);
    if (known) memmove(known, known + 1, (size_t)(all->items + --all->count - known) * sizeof *known);
}
