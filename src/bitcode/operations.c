// Gives bitcode's numbers for arithmetic, casts and comparisons their meanings, with their flags.
#include "bitcode/decoder.h"

#include "lowering/scalars.h"

static _Noreturn void fail_operation(const Decoder *d) { fail_here(d, "an operation is of no known kind"); }

uint32_t decode_fast_math(uint64_t flags) {
    enum { EVERYTHING = 1, NNAN = 2, NSZ = 8, CONTRACT = 32, REASSOC = 128 };
    if (flags & EVERYTHING) flags = UINT64_MAX;
    return (flags & NNAN ? NO_NANS : 0U) | (flags & NSZ ? NO_SIGNED_ZEROS : 0U) |
           (flags & CONTRACT ? MAY_CONTRACT : 0U) | (flags & REASSOC ? MAY_REASSOCIATE : 0U);
}

// What the two lowest flags of an operation on integers promise.
typedef struct {
    uint16_t op;
    uint8_t first, second;
} Meaning;

#define WRAPS NO_UNSIGNED_WRAP, NO_SIGNED_WRAP

static uint32_t promises_of(Meaning meaning, uint64_t flags) {
    return (flags & 1 ? meaning.first : 0U) | (flags & 2 ? meaning.second : 0U);
}

LlvmValue decode_binary(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x, LlvmValue y) {
    static const Meaning on_integers[] = {
        {OP_ADD, WRAPS}, {OP_SUB, WRAPS},         {OP_MUL, WRAPS}, {OP_UDIV, IS_EXACT, 0}, {OP_SDIV, IS_EXACT, 0},
        {OP_UREM, 0, 0}, {OP_SREM, 0, 0},         {OP_SHL, WRAPS}, {OP_LSHR, IS_EXACT, 0}, {OP_ASHR, IS_EXACT, 0},
        {OP_AND, 0, 0},  {OP_OR, IS_DISJOINT, 0}, {OP_XOR, 0, 0}};
    static const uint16_t on_floats[COUNT_OF(on_integers)] = {OP_FADD, OP_FSUB, OP_FMUL, OP_NONE,
                                                              OP_FDIV, OP_NONE, OP_FREM};
    if (opcode >= COUNT_OF(on_integers)) fail_operation(d);
    if (has_integer_lanes(x.type) || !on_floats[opcode])
        return llvm_plain_arithmetic(&d->l, (Op)on_integers[opcode].op, promises_of(on_integers[opcode], flags), x, y);
    return llvm_arithmetic(&d->l, (Op)on_floats[opcode], decode_fast_math(flags) & llvm_possible_promises(OP_FADD), x,
                           y);
}

LlvmValue decode_negation(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x) {
    if (opcode) fail_operation(d);
    return llvm_arithmetic(&d->l, OP_FNEG, decode_fast_math(flags) & llvm_possible_promises(OP_FNEG), x, x);
}

LlvmValue decode_cast(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x, LlvmType to) {
    enum { TO_POINTER = 10 };
    static const Meaning casts[] = {{OP_TRUNC, WRAPS},  {OP_ZEXT, NOT_NEGATIVE, 0},
                                    {OP_SEXT, 0, 0},    {OP_FPTOUI, 0, 0},
                                    {OP_FPTOSI, 0, 0},  {OP_UITOFP, NOT_NEGATIVE, 0},
                                    {OP_SITOFP, 0, 0},  {OP_FPTRUNC, 0, 0},
                                    {OP_FPEXT, 0, 0},   {OP_NONE, 0, 0},
                                    {OP_NONE, 0, 0},    {OP_BITCAST, 0, 0},
                                    {OP_BITCAST, 0, 0}, {OP_NONE, 0, 0}};
    if (opcode >= COUNT_OF(casts)) fail_operation(d);
    const Op op = (Op)casts[opcode].op;
    if (op == OP_NONE) return (opcode == TO_POINTER ? llvm_integer_to_pointer : llvm_pointer_to_integer)(&d->l, x, to);
    const uint32_t promises =
        op == OP_FPTRUNC || op == OP_FPEXT ? decode_fast_math(flags) : promises_of(casts[opcode], flags);
    return llvm_plain_cast(&d->l, op, promises ? promises & llvm_possible_promises(op) : 0, x, to);
}

LlvmValue decode_comparison(Decoder *d, uint64_t predicate, uint64_t flags, LlvmValue x, LlvmValue y) {
    if (predicate <= FCMP_TRUE) return llvm_compare(&d->l, OP_FCMP, (uint32_t)predicate, x, y);
    const uint32_t meant = llvm_integer_predicate(predicate);
    if (meant == UINT32_MAX) fail_operation(d);
    return llvm_plain_compare(&d->l, OP_ICMP, flags & 1 ? llvm_same_sign_predicate(&d->l, meant, y) : meant, x, y);
}
