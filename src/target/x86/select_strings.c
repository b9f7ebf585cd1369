// Each result of a string compare is selected as an instruction of its own, and improve.c merges equal ones.
#include "target/x86/select_strings.h"

#include "ir/strings.h"
#include "target/x86/emit.h"

Arg x86_select_strings(Selector *s, Ref compare) {
    static const uint8_t conditions[] = {[STRING_HAS_MATCH] = CC_B,
                                         [STRING_MATCHES_FIRST] = CC_O,
                                         [STRING_PATTERN_ENDS] = CC_S,
                                         [STRING_TEXT_ENDS] = CC_E,
                                         [STRING_GOES_ON] = CC_A};
    const Node node = *node_at(s->fn, compare);
    const StringResult wanted = string_result(node.aux);
    const Type bytes = VECTOR_TYPE(TYPE_I8, 16);
    const Arg pattern = arg_value(node.args[0]), control = arg_imm((uint8_t)node.aux);
    const uint32_t *others = node_list(s->fn, &node).items;
    const Arg result = node.op == OP_PCMPISTR
                           ? EMIT(s, wanted == STRING_MASK ? X86_PCMPISTRM : X86_PCMPISTRI, bytes, pattern,
                                  arg_value(node.args[1]), control)
                           : EMIT(s, wanted == STRING_MASK ? X86_PCMPESTRM : X86_PCMPESTRI, bytes, pattern,
                                  arg_value(others[0]), arg_value(others[1]), arg_value(others[2]), control);
    if (wanted == STRING_MASK || wanted == STRING_INDEX) return result;
    x86_mark_as_sharing(s);
    return EMIT(s, X86_MOVZXB, TYPE_I32, EMIT(s, X86_SET, TYPE_I32, arg_imm(conditions[wanted])));
}
