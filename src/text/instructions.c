// Parses instructions, and the constant expressions that look like instructions.
#include "lowering/clearing.h"
#include "lowering/scalars.h"
#include "text/operands.h"

typedef ARRAY(LlvmValue) ValueArray;

static const LlvmValue no_value = {TYPE_VOID, NO_REF};

uint32_t parse_any_promises(Parser *p) {
    Lexer *lex = &p->lex;
    uint32_t promises = 0;
    if (lex_take_exactly(lex, "nuw ")) promises |= NO_UNSIGNED_WRAP;
    if (lex_take_exactly(lex, "nsw ")) promises |= NO_SIGNED_WRAP;
    while (!is_digit(lex->at[1]) && *lex->at != 'p') {
        const Word word = lex_take_class(lex, WORD_IS_PROMISE);
        if (!word) break;
        promises |= word_value(word);
    }
    return promises;
}

static LlvmValue parse_next_operand(Parser *p) {
    lex_expect_spaced(&p->lex, ',');
    return parse_typed_operand(p);
}

static ALWAYS_INLINE LlvmValue parse_next_address(Parser *p) {
    if (UNLIKELY(!starts_with(p->lex.at, ", ptr %"))) return parse_next_operand(p);
    p->lex.at += strlen(", ptr ");
    return parse_local_operand(p, p->l.pointer);
}

// An instruction does not repeat the type of its first operand, as a constant expression does.
static ALWAYS_INLINE LlvmValue parse_like_operand(Parser *p, LlvmValue first) {
    lex_expect_spaced(&p->lex, ',');
    return parse_operand(p, first.type);
}

static inline uint32_t parse_predicate(Parser *p, Op op) {
    const Word word = lex_peek_word(&p->lex);
    uint32_t predicate = word_value(word);
    if (op == OP_FCMP && word_class(word) == WORD_IS_INT_PREDICATE && icmp_is_unsigned(predicate)) {
        static const FloatPredicate unordered[] = {
            [ICMP_ULT] = FCMP_ULT, [ICMP_UGE] = FCMP_UGE, [ICMP_UGT] = FCMP_UGT, [ICMP_ULE] = FCMP_ULE};
        predicate = unordered[predicate];
    } else if (word_class(word) != (op == OP_ICMP ? WORD_IS_INT_PREDICATE : WORD_IS_FLOAT_PREDICATE)) {
        lex_fail_expected(&p->lex, op == OP_ICMP ? "a predicate such as 'eq'" : "a predicate such as 'oeq'");
    }
    lex_skip_word(&p->lex);
    return predicate;
}

static void skip_index_range(Parser *p) {
    if (p->lex.at[1] == 'n' && lex_take_word(&p->lex, WORD_inrange) && *p->lex.at == '(') lex_skip_group(&p->lex);
}

static LlvmValue parse_index(Parser *p) {
    skip_index_range(p);
    return parse_typed_operand(p);
}

// From where the next index starts. The first may have been read.
static NEVER_INLINE LlvmValue parse_indices(Parser *p, LlvmType type, LlvmValue base, LlvmValue first) {
    LlvmValue few[8];
    ValueArray indices = {few, first.type != TYPE_VOID, COUNT_OF(few)};
    few[0] = first;
    do {
        const LlvmValue index = parse_index(p);
        ARRAY_PUSH(p->scratch, indices, index);
    } while (take_operand_comma(p));
    return llvm_element_address(&p->l, type, base, indices.items, indices.count);
}

LlvmValue parse_element_address(Parser *p) {
    Lexer *lex = &p->lex;
    (void)lex_take_exactly(lex, "inbounds ");
    (void)lex_take_exactly(lex, "nuw ");
    LlvmType type = TYPE_I8;
    if (starts_with(lex->at, "i8, ")) {
        lex->at += strlen("i8");
    } else if (!take_common_scalar(p, &type)) {
        if (char_is(*lex->at, CHAR_STARTS_WORD)) (void)parse_promises(p);
        type = parse_repeated_type(p);
    }
    const LlvmValue base = parse_next_address(p);
    if (!starts_with(lex->at, ", i64 ") || char_is(lex->at[strlen(", i64 ")], CHAR_BLANK | CHAR_STARTS_SUFFIX))
        return take_operand_comma(p) ? parse_indices(p, type, base, no_value)
                                     : llvm_element_address(&p->l, type, base, NULL, 0);
    lex->at += strlen(", i64 ");
    uint64_t bits = 0;
    const LlvmValue index = *lex->at != '%' && take_machine_integer(lex, TYPE_I64, &bits)
                                ? (LlvmValue){TYPE_I64, build_const_bits(&p->l.b, TYPE_I64, bits)}
                                : parse_operand(p, TYPE_I64);
    return take_operand_comma(p) ? parse_indices(p, type, base, index)
                                 : llvm_plain_element_address(&p->l, type, base, index);
}

// These three read what follows the operands, in an instruction or a constant expression.
static LlvmValue finish_cast(Parser *p, Word word, uint32_t promises, LlvmValue value) {
    if (!lex_take_exactly(&p->lex, "to ") && !lex_take_text(&p->lex, "to")) lex_fail_expected(&p->lex, "'to'");
    const LlvmType type = parse_operand_type(p);
    if (word == WORD_inttoptr) return llvm_integer_to_pointer(&p->l, value, type);
    if (word == WORD_ptrtoint || word == WORD_ptrtoaddr) return llvm_pointer_to_integer(&p->l, value, type);
    return llvm_plain_cast(&p->l, (Op)word_value(word), promises, value, type);
}

static LlvmValue finish_member_access(Parser *p, Word word, LlvmValue aggregate, LlvmValue member) {
    IndexArray path = {0};
    lex_expect(&p->lex, ',');
    do {
        const uint64_t index = lex_number(&p->lex);
        ARRAY_PUSH(p->scratch, path, index > UINT32_MAX ? UINT32_MAX : (uint32_t)index);
    } while (take_operand_comma(p));
    if (word == WORD_extractvalue) return llvm_extract_value(&p->l, aggregate, path.items, path.count);
    count_expansion(p, llvm_part_count(&p->l, aggregate.type) / 16); // only references are copied
    return llvm_insert_value(&p->l, aggregate, member, path.items, path.count);
}

static LlvmValue finish_choice(Parser *p, Word word, LlvmValue first, LlvmValue second, LlvmValue third) {
    switch (word) {
    case WORD_extractelement: return llvm_extract_element(&p->l, first, second);
    case WORD_insertelement: return llvm_insert_element(&p->l, first, second, third);
    case WORD_select: return llvm_select(&p->l, first, second, third);
    default:
        if (!is_llvm_vector(first.type)) llvm_fail_operand(&p->l, "shufflevector", "vectors", first.type);
        llvm_expect_type(&p->l, first.type, second.type);
        lex_expect(&p->lex, ',');
        return parse_shuffle_mask(p, first, second);
    }
}

static bool starts_expression(Word word) {
    switch (word) {
    case WORD_getelementptr:
    case WORD_icmp:
    case WORD_fcmp:
    case WORD_select:
    case WORD_shufflevector:
    case WORD_insertelement:
    case WORD_extractelement:
    case WORD_insertvalue:
    case WORD_extractvalue: return true;
    default: return word_class(word) == WORD_IS_ARITHMETIC || word_class(word) == WORD_IS_CAST;
    }
}

LlvmValue parse_arithmetic(Parser *p, Op op) {
    const uint32_t promises = parse_promises(p) & llvm_possible_promises(op);
    const LlvmValue x = parse_typed_operand(p), y = op == OP_FNEG ? x : parse_like_operand(p, x);
    return llvm_plain_arithmetic(&p->l, op, promises, x, y);
}

LlvmValue parse_comparison(Parser *p, Op op) {
    bool has_same_signs = false;
    uint32_t predicate = ICMP_EQ;
    if (op != OP_ICMP || !lex_take_exactly(&p->lex, "eq ")) {
        has_same_signs = op == OP_ICMP && lex_take_text(&p->lex, "samesign");
        if (word_class(lex_peek_word(&p->lex)) == WORD_IS_PROMISE) (void)parse_promises(p);
        predicate = parse_predicate(p, op);
    }
    const LlvmValue x = parse_typed_operand(p), y = parse_like_operand(p, x);
    if (has_same_signs) predicate = llvm_same_sign_predicate(&p->l, predicate, y);
    return llvm_plain_compare(&p->l, op, predicate, x, y);
}

LlvmValue parse_cast(Parser *p, Word word) {
    const uint32_t promises = parse_promises(p) & llvm_possible_promises((Op)word_value(word));
    return finish_cast(p, word, promises, parse_typed_operand(p));
}

// From after the word.
static LlvmValue parse_expression_operands(Parser *p, Word word) {
    const Op op = (Op)word_value(word);
    if (word_class(word) == WORD_IS_ARITHMETIC) return parse_arithmetic(p, op);
    if (word == WORD_icmp || word == WORD_fcmp) return parse_comparison(p, word == WORD_icmp ? OP_ICMP : OP_FCMP);
    if (word == WORD_getelementptr) return parse_element_address(p);
    if (word_class(word) == WORD_IS_CAST) return parse_cast(p, word);
    (void)parse_promises(p);
    const LlvmValue first = parse_typed_value(p);
    const LlvmValue second = word == WORD_extractvalue ? no_value : parse_next_operand(p);
    if (word == WORD_insertvalue || word == WORD_extractvalue) return finish_member_access(p, word, first, second);
    const bool has_third = word == WORD_select || word == WORD_insertelement;
    return finish_choice(p, word, first, second, has_third ? parse_next_operand(p) : no_value);
}

// Constant expressions nest, so what is known of one waits in the arena, and a level takes little of the stack.
typedef struct {
    Word word;
    uint32_t aux;     // its promises or its predicate
    LlvmType indexed; // by a `getelementptr`
    uint32_t least_operands;
    ValueArray operands;
} Expression;

static uint32_t least_operands(Word word) {
    switch (word) {
    case WORD_getelementptr:
    case WORD_extractvalue:
    case WORD_fneg: return 1;
    case WORD_select:
    case WORD_insertelement: return 3;
    default: return word_class(word) == WORD_IS_CAST ? 1 : 2;
    }
}

__attribute__((noinline)) static Expression *open_expression(Parser *p, Word word) {
    Expression *e = ARENA_NEW(p->scratch, Expression, 1);
    *e = (Expression){.word = word, .least_operands = least_operands(word)};
    lex_skip_word(&p->lex);
    if (word == WORD_icmp) (void)lex_take_text(&p->lex, "samesign");
    const uint32_t promises = parse_promises(p);
    e->aux = word == WORD_icmp || word == WORD_fcmp ? parse_predicate(p, word == WORD_icmp ? OP_ICMP : OP_FCMP)
                                                    : promises & llvm_possible_promises((Op)word_value(word));
    skip_index_range(p);
    lex_expect(&p->lex, '(');
    if (word != WORD_getelementptr) return e;
    e->indexed = parse_type(p);
    lex_expect(&p->lex, ',');
    return e;
}

// Returns whether another operand follows.
__attribute__((noinline)) static bool add_operand(Parser *p, Expression *e, LlvmValue operand) {
    ARRAY_PUSH(p->scratch, e->operands, operand);
    if (e->operands.count < e->least_operands) {
        lex_expect(&p->lex, ',');
        return true;
    }
    if (e->word != WORD_getelementptr || !take_operand_comma(p)) return false;
    skip_index_range(p);
    return true;
}

__attribute__((noinline)) static LlvmValue finish_expression(Parser *p, const Expression *e) {
    const LlvmValue *x = e->operands.items, last = ARRAY_LAST(e->operands);
    switch (e->word) {
    case WORD_icmp: return llvm_compare(&p->l, OP_ICMP, e->aux, *x, last);
    case WORD_fcmp: return llvm_compare(&p->l, OP_FCMP, e->aux, *x, last);
    case WORD_getelementptr: return llvm_element_address(&p->l, e->indexed, *x, x + 1, e->operands.count - 1);
    case WORD_insertvalue:
    case WORD_extractvalue: return finish_member_access(p, e->word, *x, last);
    default: break;
    }
    if (word_class(e->word) == WORD_IS_CAST) return finish_cast(p, e->word, e->aux, *x);
    if (word_class(e->word) != WORD_IS_ARITHMETIC) return finish_choice(p, e->word, *x, x[1], last);
    return llvm_arithmetic(&p->l, (Op)word_value(e->word), e->aux, *x, last);
}

LlvmValue parse_constant_expression(Parser *p, Word word) {
    if (!starts_expression(word)) return no_value;
    Expression *e = open_expression(p, word);
    while (add_operand(p, e, parse_typed_constant(p))) continue;
    const LlvmValue value = finish_expression(p, e);
    lex_expect(&p->lex, ')');
    return value;
}

// Returns whether the scope is one thread.
static bool parse_scope(Parser *p) {
    if (!lex_take_word(&p->lex, WORD_syncscope)) return false;
    lex_expect(&p->lex, '(');
    const bool is_single_thread = span_is(lex_string(&p->lex), "singlethread");
    lex_expect(&p->lex, ')');
    return is_single_thread;
}

static MemoryOrder parse_order(Parser *p) {
    (void)parse_scope(p);
    const Word word = lex_take_class(&p->lex, WORD_IS_ORDER);
    if (!word) lex_fail_expected(&p->lex, "an ordering such as 'seq_cst'");
    return (MemoryOrder)word_value(word);
}

static uint32_t parse_trailing_alignment(Parser *p) {
    if (lex_take_exactly(&p->lex, ", align ")) return parse_alignment(p);
    if (!take_operand_comma(p)) return 0;
    if (!lex_take_text(&p->lex, "align")) lex_fail_expected(&p->lex, "'align' or metadata");
    return parse_alignment(p);
}

// The same, but quicker for one or two digits.
static ALWAYS_INLINE uint32_t parse_small_alignment(Parser *p) {
    const char *digits = p->lex.at + strlen(", align "), *end = digits + 1;
    if (UNLIKELY(!starts_with(p->lex.at, ", align ") || !is_digit(*digits))) return parse_trailing_alignment(p);
    uint32_t alignment = (uint32_t)(*digits - '0');
    if (is_digit(*end)) {
        alignment = alignment * 10 + (uint32_t)(*end++ - '0');
        if (is_digit(*end)) return parse_trailing_alignment(p);
    }
    if (UNLIKELY(!is_power_of_two(alignment))) return parse_trailing_alignment(p);
    lex_move_to(&p->lex, end);
    return alignment;
}

static NEVER_INLINE LlvmValue parse_any_access(Parser *p, Word word) {
    const bool is_atomic = lex_take_word(&p->lex, WORD_atomic);
    Access access = {.is_volatile = lex_take_word(&p->lex, WORD_volatile)};
    const LlvmType type = parse_type(p);
    const bool clears = word == WORD_store && !is_atomic && !access.is_volatile && llvm_is_cleared_whole(&p->l, type) &&
                        lex_take_word(&p->lex, WORD_zeroinitializer);
    const LlvmValue value = word == WORD_store && !clears ? parse_value(p, type) : (LlvmValue){type, NO_REF};
    const LlvmValue address = parse_next_operand(p);
    if (is_atomic) access.order = parse_order(p);
    access.alignment = parse_trailing_alignment(p);
    if (word == WORD_load) return llvm_load(&p->l, value.type, address, access);
    if (clears)
        llvm_clear(&p->l, type, address, access);
    else
        llvm_store(&p->l, value, address, access);
    return no_value;
}

// Takes the type of a load or a store, unless a word such as `volatile` may come first.
static ALWAYS_INLINE bool take_accessed_type(Parser *p, LlvmType *type) {
    if (take_common_scalar(p, type)) return true;
    if (*p->lex.at != '<') return false;
    *type = parse_type(p);
    return true;
}

LlvmValue parse_load(Parser *p) {
    LlvmType type = TYPE_VOID;
    if (!take_accessed_type(p, &type)) return parse_any_access(p, WORD_load);
    const LlvmValue address = parse_next_address(p);
    return llvm_plain_load(&p->l, type, address, parse_small_alignment(p));
}

LlvmValue parse_store(Parser *p) {
    LlvmType type = TYPE_VOID;
    if (!take_accessed_type(p, &type)) return parse_any_access(p, WORD_store);
    const LlvmValue value = parse_operand(p, type), address = parse_next_address(p);
    llvm_plain_store(&p->l, value, address, parse_small_alignment(p));
    return no_value;
}

static AtomicUpdate parse_update(Parser *p) {
    static const struct {
        Word word;
        AtomicUpdate update;
    } arithmetic[] = {{WORD_add, RMW_ADD}, {WORD_sub, RMW_SUB},   {WORD_and, RMW_AND},  {WORD_or, RMW_OR},
                      {WORD_xor, RMW_XOR}, {WORD_fadd, RMW_FADD}, {WORD_fsub, RMW_FSUB}};
    for (uint32_t i = 0; i < COUNT_OF(arithmetic); i++)
        if (lex_take_word(&p->lex, arithmetic[i].word)) return arithmetic[i].update;
    const Word word = lex_take_class(&p->lex, WORD_IS_UPDATE);
    if (!word) lex_fail_expected(&p->lex, "an operation such as 'add'");
    return (AtomicUpdate)word_value(word);
}

static LlvmValue parse_atomic_update(Parser *p) {
    Access access = {.is_volatile = lex_take_word(&p->lex, WORD_volatile)};
    const AtomicUpdate update = parse_update(p);
    const LlvmValue address = parse_typed_value(p), value = parse_next_operand(p);
    access.order = parse_order(p);
    access.alignment = parse_trailing_alignment(p);
    return llvm_atomic_update(&p->l, update, address, value, access);
}

static LlvmValue parse_compare_exchange(Parser *p) {
    (void)lex_take_word(&p->lex, WORD_weak);
    Access access = {.is_volatile = lex_take_word(&p->lex, WORD_volatile)};
    const LlvmValue address = parse_typed_value(p), expected = parse_next_operand(p), desired = parse_next_operand(p);
    const MemoryOrder success = parse_order(p), failure = parse_order(p);
    access.order = llvm_either_order(success, failure);
    access.alignment = parse_trailing_alignment(p);
    return llvm_compare_exchange(&p->l, address, expected, desired, access);
}

static LlvmValue parse_alloca(Parser *p) {
    const Word refused = lex_peek_word(&p->lex);
    if (word_class(refused) == WORD_IS_REFUSED) lex_refuse_word(&p->lex, refused);
    const LlvmType type = parse_type(p);
    LlvmValue count = no_value;
    uint32_t alignment = 0;
    while (take_operand_comma(p)) {
        if (lex_take_text(&p->lex, "align"))
            alignment = parse_alignment(p);
        else
            count = parse_typed_value(p);
    }
    return llvm_alloca(&p->l, type, count, alignment);
}

static void parse_return(Parser *p) {
    parse_member_type(p, p->result_type);
    count_value(p, p->result_type);
    llvm_return(&p->l, p->result_type == TYPE_VOID ? no_value : parse_value(p, p->result_type));
}

LlvmValue parse_any_operation(Parser *p) {
    Lowering *l = &p->l;
    const Word word = lex_peek_word(&p->lex);
    if (starts_expression(word)) {
        lex_skip_word(&p->lex);
        return parse_expression_operands(p, word);
    }
    if (word_class(word) == WORD_IS_EXCEPTION)
        lowering_fail(l, ERROR_UNSUPPORTED,
                      "'%s' is not supported: it is for Windows and WebAssembly, so compile for Linux or FreeBSD",
                      word_infos[word].spelling);
    if (word_class(word) == WORD_IS_REFUSED) lex_refuse_word(&p->lex, word);
    if (word_class(word) != WORD_IS_INSTRUCTION) lex_fail_expected(&p->lex, "an instruction");
    lex_skip_word(&p->lex);
    switch (word) {
    case WORD_load:
    case WORD_store: return parse_any_access(p, word);
    case WORD_phi: return parse_phi(p);
    case WORD_alloca: return parse_alloca(p);
    case WORD_freeze: return llvm_freeze(l, parse_typed_value(p));
    case WORD_atomicrmw: return parse_atomic_update(p);
    case WORD_cmpxchg: return parse_compare_exchange(p);
    case WORD_va_arg: {
        const LlvmValue list = parse_typed_value(p);
        lex_expect(&p->lex, ',');
        return llvm_va_arg(l, list, parse_type(p));
    }
    case WORD_fence: {
        const bool is_single_thread = parse_scope(p);
        llvm_fence(l, parse_order(p), is_single_thread);
        break;
    }
    case WORD_br: parse_branch(p); break;
    case WORD_switch: parse_switch(p); break;
    case WORD_ret: parse_return(p); break;
    case WORD_callbr: return parse_call_branch(p);
    case WORD_invoke: return parse_invoke(p);
    case WORD_landingpad: return parse_landing_pad(p);
    case WORD_resume: llvm_resume(l, parse_typed_value(p)); break;
    case WORD_indirectbr: parse_indirect_branch(p); break;
    case WORD_unreachable: build_node(&l->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0); break;
    default: return parse_call(p, word);
    }
    return no_value;
}
