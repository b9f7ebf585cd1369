// Prints instructions and expressions, with their flags, attributes and metadata.
#include "llvm/text/printer.h"

#include "text/word_attributes.h"

#include <inttypes.h>

void print_flags(Text *text, uint32_t flags) {
    if ((flags & LLVMFastMathAll) == LLVMFastMathAll) {
        text_add(text, " fast");
        flags &= ~(uint32_t)LLVMFastMathAll;
    }
    if (flags & FLAG_IN_BOUNDS) flags &= ~(uint32_t)FLAG_NUSW;
    for (uint32_t bit = 0; bit < flag_spellings.count; bit++)
        if (flags >> bit & 1) text_format(text, " %s", spelling_of(&flag_spellings, bit));
}

// The numbers of some hints are codes that differ between LLVM's versions. Those are left out, unless they are zero
// and so allow nothing.
static void print_word_attribute(Text *text, LLVMAttributeRef attribute) {
    const Word word = (Word)attribute->word;
    const char *spelling = word_infos[word].spelling;
    const bool is_coded = word == WORD_memory || word == WORD_captures;
    if (attribute->text.length) {
        text_format(text, " %s%s", spelling, attribute->text.chars);
    } else if (attribute->type) {
        text_format(text, " %s(", spelling);
        spell_graph_type(text, attribute->type);
        text_add(text, ")");
    } else if (word == WORD_align) {
        text_format(text, " align %" PRIu64, attribute->number);
    } else if (word_takes_number(word)) {
        text_format(text, " %s(%" PRIu64 ")", spelling, attribute->number);
    } else if (!attribute->number || word == WORD_uwtable) {
        text_format(text, " %s%s", spelling, is_coded ? "(none)" : "");
    }
}

void print_attributes(Text *text, LLVMValueRef holder, uint32_t place) {
    const Annotations *all = &as_member(holder)->annotations;
    for (uint32_t i = 0; i < all->count; i++) {
        LLVMAttributeRef attribute = all->items[i].attribute;
        if (!attribute || all->items[i].place != place) continue;
        if (attribute->word) {
            print_word_attribute(text, attribute);
            continue;
        }
        text_add(text, " ");
        print_llvm_string(text, attribute->key);
        if (!attribute->text.length) continue;
        text_add(text, "=");
        print_llvm_string(text, attribute->text);
    }
}

void print_convention(Text *text, LLVMValueRef function_or_call) {
    const uint32_t number = as_member(function_or_call)->convention;
    if (!spelling_of(&convention_spellings, number))
        text_format(text, " cc%u", number);
    else if (number)
        text_format(text, " %s", spelling_of(&convention_spellings, number));
}

void print_attachments(Printer *p, LLVMValueRef member, const char *separator) {
    const Annotations *all = &as_member(member)->annotations;
    for (uint32_t i = 0; i < all->count; i++) {
        if (!all->items[i].node) continue;
        text_add(p->text, separator);
        print_metadata_name(p->text, context_of(member)->metadata_kind_names.items[all->items[i].place]);
        text_add(p->text, " ");
        print_operand(p, all->items[i].node);
    }
}

static void print_type_after(Text *text, const char *before, LLVMTypeRef type) {
    text_add(text, before);
    spell_graph_type(text, type);
}

static void print_operand_after(Printer *p, const char *before, LLVMValueRef user, uint32_t index) {
    text_add(p->text, before);
    print_typed_operand(p, operand_at(user, index));
}

static void print_operands(Printer *p, LLVMValueRef user, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) print_operand_after(p, i == first ? "" : ", ", user, i);
}

static void print_call(Printer *p, LLVMValueRef call) {
    Text *text = p->text;
    const uint32_t count = argument_count(call);
    print_convention(text, call);
    print_attributes(text, call, RESULT_PLACE);
    print_type_after(text, " ", call->subject->is_variadic ? call->subject : call->type);
    text_add(text, " ");
    print_operand(p, last_operand(call));
    text_add(text, "(");
    for (uint32_t i = 0; i < count; i++) {
        print_type_after(text, i ? ", " : "", operand_at(call, i)->type);
        print_attributes(text, call, FIRST_PARAMETER_PLACE + i);
        text_add(text, " ");
        print_operand(p, operand_at(call, i));
    }
    text_add(text, ")");
    print_attributes(text, call, FUNCTION_PLACE);
    if (opcode_of(call) == LLVMCall) return;
    print_operand_after(p, "\n          to ", call, count);
    text_add(text, opcode_of(call) == LLVMInvoke ? " unwind " : " [");
    print_operands(p, call, count + 1, call->operand_count - 1);
    if (opcode_of(call) == LLVMCallBr) text_add(text, "]");
}

static void print_phi(Printer *p, LLVMValueRef phi) {
    print_type_after(p->text, " ", phi->type);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        text_add(p->text, i % 2 ? ", " : i ? ", [ " : " [ ");
        print_operand(p, operand_at(phi, i));
        if (i % 2) text_add(p->text, " ]");
    }
}

static void print_terminator(Printer *p, LLVMValueRef terminator) {
    const uint32_t count = terminator->operand_count;
    if (count) print_operand_after(p, " ", terminator, 0);
    switch (opcode_of(terminator)) {
    case LLVMRet: text_add(p->text, count ? "" : " void"); break;
    case LLVMBr:
        for (uint32_t i = count; --i;) print_operand_after(p, ", ", terminator, i);
        break;
    case LLVMSwitch:
        print_operand_after(p, ", ", terminator, 1);
        text_add(p->text, " [");
        for (uint32_t i = 2; i < count; i++) print_operand_after(p, i % 2 ? ", " : "\n    ", terminator, i);
        text_add(p->text, "\n  ]");
        break;
    case LLVMIndirectBr:
        text_add(p->text, ", [");
        print_operands(p, terminator, 1, count);
        text_add(p->text, "]");
        break;
    default: break;
    }
}

static void print_landing_pad(Printer *p, LLVMValueRef pad) {
    print_type_after(p->text, " ", pad->type);
    if (pad->flags & FLAG_CLEANUP) text_add(p->text, "\n          cleanup");
    for (uint32_t i = 0; i < pad->operand_count; i++) {
        const bool is_filter = operand_at(pad, i)->type->kind == LLVMArrayTypeKind;
        print_operand_after(p, is_filter ? "\n          filter " : "\n          catch ", pad, i);
    }
}

// What follows the flags, for all that are not calls, phis, pads or terminators.
static void print_plain_operands(Printer *p, LLVMValueRef value) {
    Text *text = p->text;
    const LLVMOpcode opcode = opcode_of(value);
    const OpcodeClass class = opcode_class(opcode);
    const bool is_expression = kind_of(value) == KIND_EXPRESSION;
    const bool has_path = opcode == LLVMExtractValue || opcode == LLVMInsertValue;
    const bool omits_type = !is_expression && (class == IS_ARITHMETIC || class == IS_COMPARISON) &&
                            value->operand_count == 2 && operand_at(value, 0)->type == operand_at(value, 1)->type;
    const bool omits_count =
        opcode == LLVMAlloca && operand_at(value, 0) == constant_number(graph_integer(context_of(value), 32), 1);
    if (value->operand_count) text_add(text, " ");
    if (class == IS_COMPARISON)
        print_word(text, opcode == LLVMICmp ? &integer_predicate_spellings : &float_predicate_spellings,
                   value->predicate);
    if (opcode == LLVMAtomicRMW) print_word(text, &update_spellings, value->predicate);
    if (is_expression) text_add(text, "(");
    if (value->subject || opcode == LLVMLoad) {
        spell_graph_type(text, value->subject ? value->subject : value->type);
        if (!omits_count) text_add(text, ", ");
    }
    print_operands(p, value, 0, value->operand_count - (has_path || omits_type || omits_count));
    if (omits_type) {
        text_add(text, ", ");
        print_operand(p, operand_at(value, 1));
    }
    for (uint64_t i = 0; has_path && i < last_operand(value)->type->count; i++)
        text_format(text, ", %" PRIu64, data_member(last_operand(value), i));
    if (class == IS_CAST || opcode == LLVMVAArg) print_type_after(text, class == IS_CAST ? " to " : ", ", value->type);
    if (is_expression) text_add(text, ")");
}

void print_operation(Printer *p, LLVMValueRef value) {
    const LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMCall) print_word(p->text, &tail_spellings, value->predicate);
    text_add(p->text, opcode_infos[opcode].spelling);
    if ((opcode == LLVMLoad || opcode == LLVMStore) && as_member(value)->ordering) text_add(p->text, " atomic");
    print_flags(p->text, value->flags);
    if (opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr)
        print_call(p, value);
    else if (opcode == LLVMPHI)
        print_phi(p, value);
    else if (opcode == LLVMLandingPad)
        print_landing_pad(p, value);
    else if (opcode_class(opcode) == IS_TERMINATOR)
        print_terminator(p, value);
    else
        print_plain_operands(p, value);
}

void print_instruction(Printer *p, LLVMValueRef instruction) {
    Text *text = p->text;
    const GraphMember *member = as_member(instruction);
    text_add(text, "  ");
    if (instruction->type->kind != LLVMVoidTypeKind) {
        print_operand(p, instruction);
        text_add(text, " = ");
    }
    print_operation(p, instruction);
    if (member->ordering && instruction->flags & FLAG_SINGLE_THREAD) text_add(text, " syncscope(\"singlethread\")");
    const uint32_t orderings[] = {member->ordering, member->failure_ordering};
    for (uint32_t i = 0; i < COUNT_OF(orderings); i++)
        if (spelling_of(&ordering_spellings, orderings[i]))
            text_format(text, " %s", spelling_of(&ordering_spellings, orderings[i]));
    if (member->alignment || (member->ordering && opcode_of(instruction) != LLVMFence))
        text_format(text, ", align %u", member->alignment ? member->alignment : implied_alignment(instruction));
    print_attachments(p, instruction, ", ");
}
