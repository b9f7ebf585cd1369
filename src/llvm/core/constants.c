// LLVM's functions for constants that are not expressions, and for inline assembly.
#include "llvm/core/core.h"

#include "api/floats.h"
#include "text/chars.h"

#include <locale.h>
#include <stdlib.h>

LLVMValueRef LLVMConstNull(LLVMTypeRef type) { return constant_zero(type); }
LLVMValueRef LLVMConstPointerNull(LLVMTypeRef type) { return constant_zero(type); }
LLVMValueRef LLVMConstAllOnes(LLVMTypeRef type) { return constant_words(type, NULL, 0, UINT64_MAX); }
LLVMValueRef LLVMGetUndef(LLVMTypeRef type) { return constant_undefined(type, KIND_UNDEF); }
LLVMValueRef LLVMGetPoison(LLVMTypeRef type) { return constant_undefined(type, KIND_POISON); }

LLVMValueRef LLVMConstInt(LLVMTypeRef type, unsigned long long number, LLVMBool is_signed) {
    return constant_words(type, &(uint64_t){number}, 1, is_signed && (long long)number < 0 ? UINT64_MAX : 0);
}

LLVMValueRef LLVMConstIntOfArbitraryPrecision(LLVMTypeRef type, unsigned count, const uint64_t words[]) {
    return constant_words(type, words, count, 0);
}

LLVMValueRef LLVMConstIntOfStringAndSize(LLVMTypeRef type, const char *text, unsigned length, uint8_t radix) {
    const bool is_negative = length && *text == '-';
    LLVMValueRef sum = constant_zero(type), factor = constant_number(type, radix);
    for (unsigned i = is_negative || (length && *text == '+'); i < length; i++) {
        const uint32_t digit = is_digit(text[i]) ? (uint32_t)(text[i] - '0') : (uint32_t)((text[i] | ' ') - 'a') + 10;
        if (digit >= radix) fatal_error("'%.*s' is not a number in base %u", (int)length, text, radix);
        sum = constant_expression((Operation){.opcode = LLVMMul}, (LLVMValueRef[]){sum, factor}, 2);
        sum = constant_expression((Operation){.opcode = is_negative ? LLVMSub : LLVMAdd},
                                  (LLVMValueRef[]){sum, constant_number(type, digit)}, 2);
    }
    return sum;
}

LLVMValueRef LLVMConstIntOfString(LLVMTypeRef type, const char *text, uint8_t radix) {
    return LLVMConstIntOfStringAndSize(type, text, span_of(text).length, radix);
}

static uint64_t first_word(LLVMValueRef number) {
    if (kind_of(number) != KIND_NUMBER) fatal_error("the value is not a constant number");
    return *words_of(number);
}

unsigned long long LLVMConstIntGetZExtValue(LLVMValueRef number) { return first_word(number); }
long long LLVMConstIntGetSExtValue(LLVMValueRef number) {
    return sign_extend(first_word(number), number_bits(number->type));
}

LLVMValueRef LLVMConstReal(LLVMTypeRef type, double number) { return constant_float(type, number); }

LLVMValueRef LLVMConstFPFromBits(LLVMTypeRef type, const uint64_t words[]) {
    return constant_words(type, words, (number_bits(scalar_of(type)) + 63) / 64, 0);
}

// The C library reads `float` and `double`. For a narrower type, a double that is rounded toward zero, and made odd if
// that was inexact, can be rounded again.
LLVMValueRef LLVMConstRealOfString(LLVMTypeRef type, const char *text) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) fatal_error("out of memory");
    const fenv_t floats = use_default_floats();
    double number = strtod_l(text, NULL, plain);
    (void)fesetround(FE_UPWARD);
    const double above = strtod_l(text, NULL, plain);
    (void)fesetround(FE_DOWNWARD);
    const double below = strtod_l(text, NULL, plain);
    const bool is_inexact = below < above;
    if (is_inexact && number_bits(scalar_of(type)) < 64) {
        uint64_t bits = 0;
        memcpy(&bits, below < 0 ? &above : &below, sizeof bits);
        memcpy(&number, &(uint64_t){bits | 1}, sizeof number);
    }
    restore_floats(&floats);
    freelocale(plain);
    if (is_inexact && number_bits(scalar_of(type)) > 64)
        fatal_error("'%s' needs more than a double: give its bits to LLVMConstFPFromBits", text);
    return constant_float(type, number);
}

LLVMValueRef LLVMConstRealOfStringAndSize(LLVMTypeRef type, const char *text, unsigned length) {
    char *copy = heap_copy(text, length);
    LLVMValueRef number = LLVMConstRealOfString(type, copy);
    free(copy);
    return number;
}

double LLVMConstRealGetDouble(LLVMValueRef number, LLVMBool *loses_information) {
    bool is_inexact = false;
    (void)first_word(number);
    const double value = float_value(number, &is_inexact);
    *loses_information = is_inexact;
    return value;
}

LLVMValueRef string_constant(LLVMContextRef context, Span text, bool ends_with_zero) {
    char *bytes = heap_copy(text.chars, text.length);
    const Span all = {bytes, text.length + ends_with_zero};
    LLVMValueRef string = constant_data(graph_sequence(LLVMArrayTypeKind, graph_integer(context, 8), all.length), all);
    free(bytes);
    return string;
}

LLVMValueRef LLVMConstStringInContext2(LLVMContextRef context, const char *text, size_t length, LLVMBool has_no_zero) {
    return string_constant(context, span_with(text, length), !has_no_zero);
}

LLVMValueRef LLVMConstStringInContext(LLVMContextRef context, const char *text, unsigned length, LLVMBool has_no_zero) {
    return LLVMConstStringInContext2(context, text, length, has_no_zero);
}

LLVMValueRef LLVMConstString(const char *text, unsigned length, LLVMBool has_no_zero) {
    return LLVMConstStringInContext2(global_context(), text, length, has_no_zero);
}

LLVMBool LLVMIsConstantString(LLVMValueRef value) {
    return kind_of(value) == KIND_DATA && value->type->kind == LLVMArrayTypeKind &&
           number_bits(value->type->element) == 8;
}

const char *LLVMGetRawDataValues(LLVMValueRef data, size_t *size) {
    return give_text(kind_of(data) == KIND_DATA ? payload_of(data) : span_of(""), size);
}

const char *LLVMGetAsString(LLVMValueRef data, size_t *length) { return LLVMGetRawDataValues(data, length); }

LLVMValueRef LLVMConstDataArray(LLVMTypeRef element, const char *bytes, size_t size) {
    const uint32_t bits = number_bits(element);
    if (bits < 8 || bits > 64 || !is_power_of_two(bits) || size % (bits / 8))
        fatal_error("LLVMConstDataArray needs whole numbers of 8, 16, 32 or 64 bits");
    return constant_data(graph_sequence(LLVMArrayTypeKind, element, size / (bits / 8)), span_with(bytes, size));
}

LLVMValueRef LLVMConstStructInContext(LLVMContextRef context, LLVMValueRef *fields, unsigned count,
                                      LLVMBool is_packed) {
    LLVMTypeRef *types = heap_allocate(count * sizeof(LLVMTypeRef));
    for (unsigned i = 0; i < count; i++) types[i] = fields[i]->type;
    LLVMTypeRef type = graph_struct(context, types, count, is_packed);
    free(types);
    return constant_aggregate(type, fields, count);
}

LLVMValueRef LLVMConstStruct(LLVMValueRef *fields, unsigned count, LLVMBool is_packed) {
    return LLVMConstStructInContext(global_context(), fields, count, is_packed);
}

LLVMValueRef LLVMConstNamedStruct(LLVMTypeRef type, LLVMValueRef *fields, unsigned count) {
    return constant_aggregate(type, fields, count);
}

LLVMValueRef LLVMConstArray2(LLVMTypeRef element, LLVMValueRef *members, uint64_t count) {
    if (count > INT32_MAX) fatal_error("a constant array is past the limit of %d elements", INT32_MAX);
    return constant_aggregate(graph_sequence(LLVMArrayTypeKind, element, count), members, (uint32_t)count);
}

LLVMValueRef LLVMConstArray(LLVMTypeRef element, LLVMValueRef *members, unsigned count) {
    return LLVMConstArray2(element, members, count);
}

LLVMValueRef LLVMConstVector(LLVMValueRef *lanes, unsigned count) {
    if (!count) fatal_error("a vector needs one or more lanes");
    return constant_aggregate(graph_sequence(LLVMVectorTypeKind, lanes[0]->type, count), lanes, count);
}

LLVMValueRef LLVMGetAggregateElement(LLVMValueRef constant, unsigned index) { return constant_member(constant, index); }
LLVMValueRef LLVMGetElementAsConstant(LLVMValueRef constant, unsigned index) {
    return constant_member(constant, index);
}

LLVMValueRef LLVMBlockAddress(LLVMValueRef function, LLVMBasicBlockRef block) {
    return constant_block_address(function, block_value(block));
}

LLVMValueRef LLVMGetBlockAddressFunction(LLVMValueRef address) { return operand_at(address, 0); }
LLVMBasicBlockRef LLVMGetBlockAddressBasicBlock(LLVMValueRef address) { return as_block(operand_at(address, 1)); }

LLVMValueRef LLVMGetInlineAsm(LLVMTypeRef type, const char *code, size_t code_length, const char *constraints,
                              size_t constraints_length, LLVMBool has_side_effects, LLVMBool aligns_stack,
                              LLVMInlineAsmDialect dialect, LLVMBool may_unwind) {
    return inline_assembly(type, span_with(code, code_length), span_with(constraints, constraints_length),
                           (has_side_effects ? FLAG_SIDE_EFFECTS : 0) | (aligns_stack ? FLAG_ALIGNS_STACK : 0) |
                               (dialect == LLVMInlineAsmDialectIntel ? FLAG_INTEL_DIALECT : 0) |
                               (may_unwind ? FLAG_MAY_UNWIND : 0));
}

LLVMValueRef LLVMConstInlineAsm(LLVMTypeRef type, const char *code, const char *constraints, LLVMBool has_side_effects,
                                LLVMBool aligns_stack) {
    return LLVMGetInlineAsm(type, code, strlen(code), constraints, strlen(constraints), has_side_effects, aligns_stack,
                            LLVMInlineAsmDialectATT, false);
}
