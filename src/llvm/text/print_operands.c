// Prints names, types, constants and metadata.
#include "llvm/text/printer.h"

#include "api/floats.h"
#include "text/lexer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_escaped(Text *text, Span string, bool is_name) {
    for (const char *at = string.chars; at < string.chars + string.length; at++) {
        const bool is_plain = is_name ? char_is(*at, CHAR_IN_NAME) && (at > string.chars || !is_digit(*at))
                                      : *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\';
        if (is_plain)
            text_add_char(text, *at);
        else
            text_format(text, "\\%02X", (uint8_t)*at);
    }
}

void print_llvm_string(Text *text, Span string) {
    text_add_char(text, '"');
    print_escaped(text, string, false);
    text_add_char(text, '"');
}

void print_name(Text *text, const char *sigil, Span name) {
    text_add(text, sigil);
    if (!is_digit(*name.chars) && end_of_name(name.chars) == name.chars + name.length && !strchr(name.chars, '$'))
        text_append(text, name.chars, name.length);
    else
        print_llvm_string(text, name);
}

void print_metadata_name(Text *text, const char *name) {
    text_add_char(text, '!');
    print_escaped(text, span_of(name), true);
}

void print_word(Text *text, const Spellings *spellings, uint32_t number) {
    if (spelling_of(spellings, number)) text_format(text, "%s ", spelling_of(spellings, number));
}

static void print_fields(Text *text, LLVMTypeRef type) {
    for (uint32_t i = 0; i < type->count; i++) {
        if (i) text_add(text, ", ");
        spell_graph_type(text, type->fields[i]);
    }
    if (type->is_variadic) text_add(text, type->count ? ", ..." : "...");
}

void print_struct_body(Text *text, LLVMTypeRef type) {
    if (type->is_opaque) {
        text_add(text, "opaque");
        return;
    }
    text_format(text, "%s{%s", type->is_packed ? "<" : "", type->count ? " " : "");
    print_fields(text, type);
    text_format(text, "%s}%s", type->count ? " " : "", type->is_packed ? ">" : "");
}

void spell_graph_type(Text *text, LLVMTypeRef type) {
    switch (type->kind) {
    case LLVMIntegerTypeKind: text_format(text, "i%" PRIu64, type->count); break;
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind:
    case LLVMScalableVectorTypeKind:
        text_format(text, "%s%" PRIu64 " x ",
                    type->kind == LLVMArrayTypeKind    ? "["
                    : type->kind == LLVMVectorTypeKind ? "<"
                                                       : "<vscale x ",
                    type->count);
        spell_graph_type(text, type->element);
        text_add(text, is_vector_type(type) ? ">" : "]");
        break;
    case LLVMStructTypeKind:
        if (type->name)
            print_name(text, "%", name_text(type->name));
        else if (type->identity)
            text_format(text, "%%%u", type->identity - 1);
        else
            print_struct_body(text, type);
        break;
    case LLVMFunctionTypeKind:
        spell_graph_type(text, type->element);
        text_add(text, " (");
        print_fields(text, type);
        text_add(text, ")");
        break;
    default:
        if (type->element)
            spell_graph_type(text, type->element);
        else
            text_add(text, spelling_of(&type_spellings, type->kind));
        if (type->count) text_format(text, " addrspace(%" PRIu64 ")", type->count);
        if (type->element) text_add(text, "*");
    }
}

// One of more than a word is printed in hexadecimal.
static void print_integer(Text *text, const uint64_t *words, uint32_t bits) {
    uint32_t top = (bits - 1) / 64;
    while (top && !words[top]) top--;
    if (bits == 1) {
        text_add(text, *words ? "true" : "false");
    } else if (bits <= 64) {
        text_format(text, "%" PRId64, sign_extend(*words, bits));
    } else {
        text_format(text, top ? "u0x%" PRIX64 : "%" PRIu64, words[top]);
        while (top-- > 0) text_format(text, "%016" PRIX64, words[top]);
    }
}

// In decimal if seven digits give it exactly. The locale chooses the C library's decimal point, so that is replaced.
static void print_double(Text *text, double value) {
    enum { PLACES = 6 };
    char decimal[32];
    uint64_t bits = 0, read = 0;
    const fenv_t floats = use_default_floats();
    (void)snprintf(decimal, sizeof decimal, "%.*e", PLACES, value);
    memcpy(&read, &(double){strtod(decimal, NULL)}, sizeof read);
    restore_floats(&floats);
    memcpy(&bits, &value, sizeof bits);
    const char *exponent = strchr(decimal, 'e');
    if (exponent && read == bits)
        text_format(text, "%.*s.%s", 1 + (*decimal == '-'), decimal, exponent - PLACES);
    else
        text_format(text, "0x%016" PRIX64, bits);
}

static void print_number(Text *text, LLVMValueRef number) {
    const uint64_t *words = words_of(number);
    switch (number->type->kind) {
    case LLVMIntegerTypeKind: print_integer(text, words, number_bits(number->type)); break;
    case LLVMHalfTypeKind: text_format(text, "0xH%04" PRIX64, *words); break;
    case LLVMBFloatTypeKind: text_format(text, "0xR%04" PRIX64, *words); break;
    case LLVMX86_FP80TypeKind: text_format(text, "0xK%04" PRIX64 "%016" PRIX64, words[1], words[0]); break;
    case LLVMFP128TypeKind: text_format(text, "0xL%016" PRIX64 "%016" PRIX64, words[0], words[1]); break;
    case LLVMPPC_FP128TypeKind: text_format(text, "0xM%016" PRIX64 "%016" PRIX64, words[0], words[1]); break;
    default: print_double(text, float_value(number, &(bool){false}));
    }
}

static void print_aggregate(Printer *p, LLVMValueRef aggregate) {
    LLVMTypeRef type = aggregate->type;
    const bool is_data = kind_of(aggregate) == KIND_DATA, is_struct = type->kind == LLVMStructTypeKind;
    if (is_data && type->kind == LLVMArrayTypeKind && number_bits(type->element) == 8) {
        text_add(p->text, "c");
        print_llvm_string(p->text, payload_of(aggregate));
        return;
    }
    text_add(p->text, is_struct ? (type->is_packed ? "<{ " : "{ ") : is_vector_type(type) ? "<" : "[");
    for (uint32_t i = 0; i < (is_data ? type->count : aggregate->operand_count); i++) {
        if (i) text_add(p->text, ", ");
        print_typed_operand(p, is_data ? constant_member(aggregate, i) : operand_at(aggregate, i));
    }
    text_add(p->text, is_struct ? (type->is_packed ? " }>" : " }") : is_vector_type(type) ? ">" : "]");
}

static void print_assembly(Text *text, LLVMValueRef assembly) {
    const Span code = span_of(payload_of(assembly).chars);
    text_add(text, "asm");
    print_flags(text, assembly->flags);
    text_add(text, " ");
    print_llvm_string(text, code);
    text_add(text, ", ");
    print_llvm_string(text, span_of(code.chars + code.length + 1));
}

static void print_member(const Printer *p, LLVMValueRef member) {
    const char *sigil = is_global(member) ? "@" : "%";
    if (as_member(member)->name)
        print_name(p->text, sigil, name_of(member));
    else if (member->stamp == p->stamp)
        text_format(p->text, "%s%u", sigil, member->mark[0]);
    else
        text_add(p->text, "<badref>");
}

static void print_node_operand(Printer *p, LLVMValueRef operand) {
    if (!operand)
        text_add(p->text, "null");
    else if (is_metadata(operand))
        print_operand(p, operand);
    else
        print_typed_operand(p, operand);
}

void print_node(Printer *p, LLVMValueRef node) {
    text_add(p->text, node->flags & FLAG_DISTINCT ? "distinct !" : "!");
    if (node_form(node)) {
        uint32_t next = 0;
        for (const char *at = payload_of(node_form(node)).chars; *at; at++) {
            if (*at == *OPERAND_MARK)
                print_node_operand(p, operand_at(node, next++));
            else
                text_add_char(p->text, *at);
        }
        return;
    }
    text_add(p->text, "{");
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (i) text_add(p->text, ", ");
        print_node_operand(p, operand_at(node, i));
    }
    text_add(p->text, "}");
}

static void print_node_number(Printer *p, LLVMValueRef node) {
    if (node->stamp != p->stamp) {
        node->stamp = p->stamp;
        node->mark[0] = p->nodes.count;
        ARRAY_PUSH(p->text->arena, p->nodes, node);
    }
    text_format(p->text, "!%u", node->mark[0]);
}

void print_operand(Printer *p, LLVMValueRef value) {
    Text *text = p->text;
    const LLVMTypeKind type = value->type->kind;
    switch (kind_of(value)) {
    case KIND_NUMBER: print_number(text, value); break;
    case KIND_ZERO:
        text_add(text, type == LLVMPointerTypeKind ? "null" : type == LLVMTokenTypeKind ? "none" : "zeroinitializer");
        break;
    case KIND_UNDEF: text_add(text, "undef"); break;
    case KIND_POISON: text_add(text, "poison"); break;
    case KIND_DATA:
    case KIND_AGGREGATE: print_aggregate(p, value); break;
    case KIND_EXPRESSION: print_operation(p, value); break;
    case KIND_BLOCK_ADDRESS:
        text_add(text, "blockaddress(");
        print_operand(p, operand_at(value, 0));
        text_add(text, ", ");
        print_operand(p, operand_at(value, 1));
        text_add(text, ")");
        break;
    case KIND_ASSEMBLY: print_assembly(text, value); break;
    case KIND_STRING:
        text_add(text, "!");
        print_llvm_string(text, payload_of(value));
        break;
    case KIND_NODE: print_node_number(p, value); break;
    case KIND_WRAPPER: print_node_operand(p, operand_at(value, 0)); break;
    default: print_member(p, value);
    }
}

void print_typed_operand(Printer *p, LLVMValueRef value) {
    spell_graph_type(p->text, value->type);
    text_add_char(p->text, ' ');
    print_operand(p, value);
}
