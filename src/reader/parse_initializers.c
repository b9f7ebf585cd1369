// Parses the initializers of variables into runs of bytes and addresses. Zeros take no memory.
// A constant that is not a plain number is built as code in a throwaway function, which is then evaluated.
#include "reader/parser.h"

#include "interp/evaluate.h"

// Fewer zeros than this between two values stay in their run.
enum { LONGEST_GAP = 64 };

typedef struct {
    Parser *p;
    SymbolId variable;
    ByteArray run;
    uint64_t run_offset;
} DataWriter;

// symbol - subtracted + addend, where either symbol may be NO_SYMBOL.
typedef struct {
    SymbolId symbol, subtracted;
    uint64_t addend;
    bool is_thread_local;
} Address;

static void begin_throwaway_function(Parser *p, SymbolId symbol) {
    llvm_begin_function(&p->l, symbol, &(Prototype){0}, NULL);
}

static _Noreturn void fail_not_constant(const Parser *p) {
    lowering_fail(&p->l, ERROR_UNSUPPORTED, "an object file cannot express this constant expression");
}

// The value of an expression without symbols; null if it has any.
static const uint64_t *evaluate_number(Parser *p, Ref ref) {
    const Function *fn = p->l.b.fn;
    const Node *node = node_at(fn, ref);
    count_expansion(p, type_words(node->type) / 4);
    uint64_t *words = ARENA_ZEROED(p->scratch, uint64_t, type_words(node->type));
    if (is_constant(fn, ref)) const_to_words(fn, ref, words);
    if (is_constant(fn, ref) || node->op == OP_UNDEF) return words;
    if (node->op == OP_SYMBOL || node->op == OP_THREAD_LOCAL) return NULL;
    const List list = node_list(fn, node);
    const uint32_t direct = op_operand_count((Op)node->op);
    Value *operands = ARENA_NEW(p->scratch, Value, direct + list.count);
    bool is_known = true;
    parser_descend(p);
    for (uint32_t i = 0; is_known && i < direct + list.count; i++) {
        const Ref operand = i < direct ? node->args[i] : list.items[i - direct];
        operands[i] = (Value){type_of(fn, operand), evaluate_number(p, operand)};
        is_known = operands[i].words != NULL;
    }
    parser_ascend(p);
    return is_known && evaluate(p->l.module, node, operands, 0, words) ? words : NULL;
}

static SymbolId either_symbol(const Parser *p, SymbolId x, SymbolId y) {
    if (x != NO_SYMBOL && y != NO_SYMBOL) fail_not_constant(p);
    return x == NO_SYMBOL ? y : x;
}

static Address evaluate_address(Parser *p, Ref ref) {
    const Node *node = node_at(p->l.b.fn, ref);
    if (node->op == OP_SYMBOL || node->op == OP_THREAD_LOCAL)
        return (Address){node->args[0], NO_SYMBOL, (uint64_t)(int64_t)(int32_t)node->args[1],
                         node->op == OP_THREAD_LOCAL};
    const uint64_t *number = evaluate_number(p, ref);
    if (number) return (Address){NO_SYMBOL, NO_SYMBOL, *number, false};
    if (node->op != OP_ADD && node->op != OP_SUB && node->op != OP_TRUNC) fail_not_constant(p);
    parser_descend(p);
    Address x = evaluate_address(p, node->args[0]);
    if (node->op != OP_TRUNC) {
        Address y = evaluate_address(p, node->args[1]);
        if (node->op == OP_SUB) y = (Address){y.subtracted, y.symbol, 0 - y.addend, y.is_thread_local};
        x = (Address){either_symbol(p, x.symbol, y.symbol), either_symbol(p, x.subtracted, y.subtracted),
                      x.addend + y.addend, x.is_thread_local || y.is_thread_local};
    }
    parser_ascend(p);
    return x;
}

static void add_piece(DataWriter *writer, DataPiece piece) {
    ARRAY_PUSH(writer->p->arena, symbol_at(writer->p->l.module, writer->variable)->data, piece);
}

static void end_run(DataWriter *writer) {
    const uint32_t size = writer->run.count;
    if (size)
        add_piece(writer, (DataPiece){.offset = writer->run_offset,
                                      .size = size,
                                      .bytes = arena_copy(writer->p->arena, writer->run.items, size)});
    writer->run.count = 0;
}

// Returns room for `size` zeroed bytes. Offsets only grow.
static uint8_t *extend_run(DataWriter *writer, uint64_t offset, uint32_t size) {
    ByteArray *run = &writer->run;
    if (offset - writer->run_offset > (uint64_t)run->count + LONGEST_GAP || run->count > INT32_MAX / 2) end_run(writer);
    if (!run->count) writer->run_offset = offset;
    const uint32_t added = (uint32_t)(offset - writer->run_offset) - run->count + size;
    ARRAY_RESERVE(writer->p->scratch, *run, added);
    memset(run->items + run->count, 0, added);
    run->count += added;
    return run->items + run->count - size;
}

// A vector lies in memory as the integer that it bitcasts to.
static void write_number(DataWriter *writer, uint64_t offset, Type type, const uint64_t *words) {
    uint64_t any = 0;
    for (uint32_t i = 0; i < type_words(type); i++) any |= words[i];
    if (!any) return;
    const uint32_t size = type_bytes(type), width = lane_bits(type), step = width % 8 ? 1 : 8;
    const bool is_big_endian = writer->p->l.module->layout.big_endian;
    uint8_t *bytes = extend_run(writer, offset, size);
    for (uint32_t lane = 0, place = 0; lane < lane_count(type); lane++, words += lane_words(type))
        for (uint32_t bit = 0; bit < width; bit += step, place += step)
            bytes[is_big_endian ? size - 1 - place / 8 : place / 8] |=
                (uint8_t)((words[bit / 64] >> bit % 64 & low_mask(step)) << place % 8);
}

static void write_address(DataWriter *writer, uint64_t offset, Type type, Address address) {
    const Parser *p = writer->p;
    if (address.symbol == address.subtracted) {
        if (lane_bits(type) > 64) fail_not_constant(p);
        write_number(writer, offset, type, &address.addend);
        return;
    }
    const bool is_relative = address.subtracted != NO_SYMBOL;
    const bool fits = type == held_type(p->l.pointer) || (is_relative && type == TYPE_I32);
    if (!fits || address.is_thread_local || address.symbol == NO_SYMBOL ||
        (is_relative && address.subtracted != writer->variable))
        fail_not_constant(p);
    end_run(writer);
    const int64_t addend = sign_extend(address.addend + (is_relative ? offset : 0), lane_bits(type));
    add_piece(writer, (DataPiece){offset, type_bytes(type), NULL, address.symbol, addend, is_relative});
}

static void write_value(DataWriter *writer, uint64_t offset, Ref ref) {
    Parser *p = writer->p;
    const Node *node = node_at(p->l.b.fn, ref);
    const uint64_t *number = evaluate_number(p, ref);
    if (number) {
        write_number(writer, offset, node->type, number);
    } else if (!is_vector(node->type)) {
        write_address(writer, offset, node->type, evaluate_address(p, ref));
    } else {
        if ((node->op != OP_BUILD && node->op != OP_SPLAT) || lane_bits(node->type) % 8) fail_not_constant(p);
        count_expansion(p, lane_count(node->type));
        for (uint32_t i = 0, lanes = lane_count(node->type); i < lanes; i++) {
            const uint32_t lane = p->l.module->layout.big_endian ? lanes - 1 - i : i;
            write_value(writer, offset + (uint64_t)i * lane_bytes(node->type),
                        node->op == OP_SPLAT ? node->args[0] : node_list(p->l.b.fn, node).items[lane]);
        }
    }
}

static void write_word(DataWriter *writer, uint64_t offset, uint32_t size, uint64_t bits) {
    if (!bits) return;
    uint8_t *bytes = extend_run(writer, offset, size);
    const uint32_t flip = writer->p->l.module->layout.big_endian ? size - 1 : 0;
    for (uint32_t i = 0; i < size; i++, bits >>= 8) bytes[i ^ flip] = (uint8_t)bits;
}

// Out of line, so that each level of nested data takes little stack.
__attribute__((noinline)) static void parse_leaf(DataWriter *writer, LlvmType type, uint64_t offset) {
    Parser *p = writer->p;
    uint64_t words[MAX_INTEGER_BITS / 64];
    parser_blame_here(p);
    if (!is_vector(type) && parse_literal(p, type, words) != LITERAL_ABSENT)
        write_number(writer, offset, held_type(type), words);
    else
        write_value(writer, offset, parse_constant(p, type).ref);
}

static void parse_data(DataWriter *writer, LlvmType type, uint64_t offset) {
    Parser *p = writer->p;
    if (lex_take_word(&p->lex, WORD_zeroinitializer) || lex_take_word(&p->lex, WORD_undef) ||
        lex_take_word(&p->lex, WORD_poison))
        return;
    if (!is_composite(type)) {
        parse_leaf(writer, type, offset);
        return;
    }
    const Span bytes = parse_byte_string(p, type);
    if (bytes.length) memcpy(extend_run(writer, offset, bytes.length), bytes.chars, bytes.length);
    if (bytes.chars) return;
    const Composite *composite = composite_of(&p->l.types, type);
    const bool is_array = composite->kind == COMPOSITE_ARRAY;
    const uint64_t stride = is_array && composite->count ? composite->size / composite->count : 0;
    for (uint64_t i = 0; i < composite->count; i++) {
        const LlvmType member = is_array ? composite->element : composite->fields[i];
        const uint64_t place = offset + (is_array ? i * stride : composite->offsets[i]);
        if (!i || !lex_take(&p->lex, ',')) parse_before_member(p, type, i);
        parse_member_type(p, member);
        uint64_t bits = 0;
        if (take_small_integer(&p->lex, member, &bits))
            write_word(writer, place, lane_bits(member) / 8, bits);
        else
            parse_data(writer, member, place);
    }
    parse_after_members(p, type);
}

void parse_initializer(Parser *p, SymbolId variable, LlvmType type) {
    DataWriter writer = {.p = p, .variable = variable};
    begin_throwaway_function(p, variable);
    parse_data(&writer, type, 0);
    end_run(&writer);
}

static Address plain_address(Parser *p, LlvmValue value) {
    llvm_expect_type(&p->l, p->l.pointer, value.type);
    const Address address = evaluate_address(p, value.ref);
    if (address.subtracted != NO_SYMBOL) fail_not_constant(p);
    return address;
}

static bool has_size(const TypeTable *types, LlvmType type) {
    return is_composite(type) ? composite_of(types, type)->kind <= COMPOSITE_ARRAY : type != TYPE_VOID;
}

void parse_aliasee(Parser *p, SymbolId alias, LlvmType type) {
    lex_expect(&p->lex, ',');
    begin_throwaway_function(p, alias);
    parser_blame_here(p);
    // An expression may stand here without its type.
    LlvmValue value = parse_constant_expression(p, lex_peek_word(&p->lex));
    if (value.type == TYPE_VOID) value = parse_typed_constant(p);
    const Address address = plain_address(p, value);
    if (address.symbol == NO_SYMBOL) fail_not_constant(p);
    Symbol *symbol = symbol_at(p->l.module, alias);
    symbol->is_defined = true;
    if (has_size(&p->l.types, type)) symbol->size = type_layout(&p->l.types, type, p->l.position).size;
    symbol->aliasee = address.symbol;
    symbol->alias_offset = sign_extend(address.addend, lane_bits(p->l.pointer));
}

// Only the names matter. Reading the entries as constants would make each a use of its symbol.
void parse_used_list(Parser *p) {
    Lexer *lex = &p->lex;
    uint32_t depth = 0;
    do {
        if (*lex->at == '@') {
            const SymbolId id = parse_symbol(p);
            symbol_at(p->l.module, id)->is_retained = true;
        } else if (lex_take(lex, '[') || lex_take(lex, '(')) {
            depth++;
        } else if (lex_take(lex, ']') || lex_take(lex, ')')) {
            depth--;
        } else {
            lex_skip_token(lex);
        }
    } while (depth);
}

void parse_initializer_list(Parser *p, LlvmType type, bool is_destructor) {
    Lowering *l = &p->l;
    if (!is_composite_kind(&l->types, type, COMPOSITE_ARRAY))
        llvm_fail_operand(l, "llvm.global_ctors", "an array", type);
    if (lex_take_word(&p->lex, WORD_zeroinitializer)) return;
    begin_throwaway_function(p, 0);
    const Composite *array = composite_of(&l->types, type);
    for (uint64_t i = 0; i < array->count; i++) {
        parse_before_member(p, type, i);
        parse_member_type(p, array->element);
        const LlvmValue entry = parse_constant(p, array->element);
        const LlvmValue priority = llvm_extract_value(l, entry, &(uint32_t){0}, 1);
        const Address function = plain_address(p, llvm_extract_value(l, entry, &(uint32_t){1}, 1));
        llvm_expect_type(l, TYPE_I32, priority.type);
        if (function.addend) fail_not_constant(p);
        const SymbolId key = composite_of(&l->types, entry.type)->count > 2
                                 ? plain_address(p, llvm_extract_value(l, entry, &(uint32_t){2}, 1)).symbol
                                 : NO_SYMBOL;
        const uint32_t rank = min_u32((uint32_t)evaluate_address(p, priority.ref).addend, DEFAULT_PRIORITY);
        const Initializer initializer = {function.symbol, key, rank, is_destructor};
        if (function.symbol != NO_SYMBOL) ARRAY_PUSH(p->arena, l->module->initializers, initializer);
    }
    parse_after_members(p, type);
}
