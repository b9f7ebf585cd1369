// Applies attributes that are words, as attributes.c does while it parses them.
#include "text/word_attributes.h"

static bool is_refused_on_parameters(Word word) {
    return word == WORD_inalloca || word == WORD_preallocated || word == WORD_nest || word == WORD_swiftself ||
           word == WORD_swiftasync || word == WORD_swifterror;
}

bool word_is_attribute(Word word) {
    const WordClass class = word_class(word);
    return class == WORD_IS_PARAM_ATTRIBUTE || class == WORD_IS_FUNCTION_ATTRIBUTE ||
           class == WORD_IS_REFUSED_ATTRIBUTE || is_refused_on_parameters(word);
}

static void note_foreign_word(Lowering *l, ParamAttributes *attributes, WordAttribute attribute, bool only_declared) {
    if (attribute.word == WORD_noundef) llvm_note_noundef(l, attributes);
    if (attribute.word == WORD_dead_on_return) llvm_note_dead_on_return(l, attributes);
    if (!only_declared && (attribute.word == WORD_sret || attribute.word == WORD_byval) && attribute.type != TYPE_VOID)
        llvm_note_type_in_memory(l, attributes, attribute.type);
}

void add_param_word(Lowering *l, ParamAttributes *attributes, WordAttribute attribute, bool only_declared) {
    const Word word = attribute.word;
    if (word_class(word) == WORD_IS_REFUSED && !only_declared)
        lowering_fail(l, ERROR_UNSUPPORTED, "'%s' is not supported", word_infos[word].spelling);
    if (word_class(word) != WORD_IS_PARAM_ATTRIBUTE) return;
    if (l->is_foreign) note_foreign_word(l, attributes, attribute, only_declared);
    attributes->flags |= word_value(word);
    if (word == WORD_noalias) attributes->promises |= POINTER_IS_UNALIASED;
    if (word == WORD_readonly) attributes->promises |= POINTER_IS_READ_ONLY;
    if (word == WORD_align) attributes->alignment = llvm_alignment(l, attribute.number, l->position);
    if (word == WORD_alignstack) attributes->stack_alignment = llvm_alignment(l, attribute.number, l->position);
    if ((word == WORD_byval || word == WORD_elementtype) && attribute.type != TYPE_VOID)
        attributes->pointee = attribute.type;
}

void add_function_word(Lowering *l, FunctionAttributes *attributes, WordAttribute attribute) {
    const Word word = attribute.word;
    if (word == WORD_align)
        attributes->alignment = llvm_alignment(l, attribute.number, l->position);
    else if (word == WORD_alignstack || word_class(word) == WORD_IS_REFUSED_ATTRIBUTE)
        note_refused_attribute(attributes, (Span){word_infos[word].spelling, word_infos[word].length}, l->position,
                               l->module->arena);
    else if (word_class(word) == WORD_IS_FUNCTION_ATTRIBUTE)
        attributes->traits |= word_value(word);
}
