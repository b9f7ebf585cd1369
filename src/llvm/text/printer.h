// What the files that print the graph share. What has no name is numbered in the marks of one stamp.
#pragma once

#include "llvm/text/text.h"

typedef struct {
    Text *text;
    uint64_t stamp;
    GraphValues nodes; // by number, as they were first mentioned
} Printer;

// print_operands.c

// In quotes, with escapes.
void print_llvm_string(Text *text, Span string);

// The sigil may be empty.
void print_name(Text *text, const char *sigil, Span name);
void print_metadata_name(Text *text, const char *name);

// The word for the number and a space, if there is one.
void print_word(Text *text, const Spellings *spellings, uint32_t number);
void print_operand(Printer *p, LLVMValueRef value);
void print_typed_operand(Printer *p, LLVMValueRef value);
void print_node(Printer *p, LLVMValueRef node);
void print_struct_body(Text *text, LLVMTypeRef type);

// print_instructions.c

// With a space before each.
void print_flags(Text *text, uint32_t flags);
void print_attributes(Text *text, LLVMValueRef holder, uint32_t place);
void print_convention(Text *text, LLVMValueRef function_or_call);
void print_attachments(Printer *p, LLVMValueRef member, const char *separator);

// An instruction without its name, or an expression.
void print_operation(Printer *p, LLVMValueRef value);
void print_instruction(Printer *p, LLVMValueRef instruction);
