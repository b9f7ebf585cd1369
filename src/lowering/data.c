// Lowers the values of variables into runs of bytes and addresses, in which zeros take no memory. Also takes the other
// constants that stand outside functions: what aliases name, and the lists of constructors and destructors.
#include "lowering/module_state.h"

#include "interp/evaluate.h"

// Fewer zeros than this between two values stay in their run.
enum { LONGEST_GAP = 64 };

static const char destructors[] = "llvm.global_dtors";

ValueRole llvm_role_of_value(const Lowering *l, SymbolId variable) {
    const char *name = symbol_at(l->module, variable)->name;
    const uint32_t linkage = global_at(l, variable)->linkage;
    if (is_llvm_name(name)) {
        if (!strcmp(name, "llvm.global_ctors") || !strcmp(name, destructors)) return VALUE_LISTS_INITIALIZERS;
        if (!strcmp(name, "llvm.used")) return VALUE_LISTS_RETAINED;
        if (linkage == LINKAGE_APPENDING) return VALUE_IS_IGNORED;
    }
    return linkage == LINKAGE_AVAILABLE_ELSEWHERE ? VALUE_IS_IGNORED : VALUE_IS_DATA;
}

void llvm_begin_constants(Lowering *l, SymbolId owner) { llvm_begin_function(l, owner, &(Prototype){0}, NULL); }

// symbol - subtracted + addend, where either symbol may be NO_SYMBOL.
typedef struct {
    SymbolId symbol, subtracted;
    uint64_t addend;
    bool is_thread_local;
} Address;

static _Noreturn void fail_not_constant(const Lowering *l) {
    lowering_fail(l, ERROR_UNSUPPORTED, "an object file cannot express this constant expression");
}

static uint32_t deeper(const Lowering *l, uint32_t depth) {
    if (depth == MAX_NESTING)
        fail(l->errors, ERROR_LIMIT, l->reached, "this nests past the limit of %d levels", MAX_NESTING);
    return depth + 1;
}

// The value of an expression without symbols; null if it has any.
static const uint64_t *evaluate_number(Lowering *l, Ref ref, uint32_t depth) {
    const Function *fn = l->b.fn;
    const Node *node = node_at(fn, ref);
    llvm_count_expansion(l, type_words(node->type) / 4);
    uint64_t *words = ARENA_ZEROED(l->scratch, uint64_t, type_words(node->type));
    if (is_constant(fn, ref)) const_to_words(fn, ref, words);
    if (is_constant(fn, ref) || node->op == OP_UNDEF) return words;
    if (node->op == OP_SYMBOL || node->op == OP_THREAD_LOCAL) return NULL;
    const List list = node_list(fn, node);
    const uint32_t direct = op_operand_count((Op)node->op);
    Value *operands = ARENA_NEW(l->scratch, Value, direct + list.count);
    bool is_known = true;
    depth = deeper(l, depth);
    for (uint32_t i = 0; is_known && i < direct + list.count; i++) {
        const Ref operand = i < direct ? node->args[i] : list.items[i - direct];
        operands[i] = (Value){type_of(fn, operand), evaluate_number(l, operand, depth)};
        is_known = operands[i].words != NULL;
    }
    return is_known && evaluate(l->module, node, operands, 0, words) ? words : NULL;
}

static SymbolId either_symbol(const Lowering *l, SymbolId x, SymbolId y) {
    if (x != NO_SYMBOL && y != NO_SYMBOL) fail_not_constant(l);
    return x == NO_SYMBOL ? y : x;
}

static Address evaluate_address(Lowering *l, Ref ref, uint32_t depth) {
    const Node *node = node_at(l->b.fn, ref);
    if (node->op == OP_SYMBOL || node->op == OP_THREAD_LOCAL)
        return (Address){node->args[0], NO_SYMBOL, (uint64_t)(int64_t)(int32_t)node->args[1],
                         node->op == OP_THREAD_LOCAL};
    const uint64_t *number = evaluate_number(l, ref, depth);
    if (number) return (Address){NO_SYMBOL, NO_SYMBOL, *number, false};
    if (node->op != OP_ADD && node->op != OP_SUB && node->op != OP_TRUNC) fail_not_constant(l);
    depth = deeper(l, depth);
    Address x = evaluate_address(l, node->args[0], depth);
    if (node->op != OP_TRUNC) {
        Address y = evaluate_address(l, node->args[1], depth);
        if (node->op == OP_SUB) y = (Address){y.subtracted, y.symbol, 0 - y.addend, y.is_thread_local};
        x = (Address){either_symbol(l, x.symbol, y.symbol), either_symbol(l, x.subtracted, y.subtracted),
                      x.addend + y.addend, x.is_thread_local || y.is_thread_local};
    }
    return x;
}

static void add_piece(DataWriter *writer, DataPiece piece) {
    ARRAY_PUSH(writer->l->module->arena, symbol_at(writer->l->module, writer->variable)->data, piece);
}

static void end_run(DataWriter *writer) {
    const uint32_t size = writer->run.count;
    if (size)
        add_piece(writer, (DataPiece){.offset = writer->run_offset,
                                      .size = size,
                                      .bytes = arena_copy(writer->l->module->arena, writer->run.items, size)});
    writer->run.count = 0;
}

// Returns room for `size` zeroed bytes. Offsets only grow.
static uint8_t *extend_run(DataWriter *writer, uint64_t offset, uint32_t size) {
    ByteArray *run = &writer->run;
    if (offset - writer->run_offset > (uint64_t)run->count + LONGEST_GAP || run->count > INT32_MAX / 2) end_run(writer);
    if (!run->count) writer->run_offset = offset;
    const uint32_t added = (uint32_t)(offset - writer->run_offset) - run->count + size;
    ARRAY_RESERVE(writer->l->scratch, *run, added);
    memset(run->items + run->count, 0, added);
    run->count += added;
    return run->items + run->count - size;
}

// A vector lies in memory as the integer that it bitcasts to.
void llvm_write_number(DataWriter *writer, uint64_t offset, Type type, const uint64_t *words) {
    uint64_t any = 0;
    for (uint32_t i = 0; i < type_words(type); i++) any |= words[i];
    if (!any) return;
    const uint32_t size = type_bytes(type), width = lane_bits(type), step = width % 8 ? 1 : 8;
    const bool is_big_endian = writer->l->module->layout.big_endian;
    uint8_t *bytes = extend_run(writer, offset, size);
    for (uint32_t lane = 0, place = 0; lane < lane_count(type); lane++, words += lane_words(type))
        for (uint32_t bit = 0; bit < width; bit += step, place += step)
            bytes[is_big_endian ? size - 1 - place / 8 : place / 8] |=
                (uint8_t)((words[bit / 64] >> bit % 64 & low_mask(step)) << place % 8);
}

// Whether it is the distance between two labels of one function, which is a number once that has been compiled.
static bool is_distance(const Lowering *l, Address address) {
    if (address.symbol == NO_SYMBOL || address.subtracted == NO_SYMBOL) return false;
    const Symbol *to = symbol_at(l->module, address.symbol), *from = symbol_at(l->module, address.subtracted);
    return to->kind == SYMBOL_LABEL && from->kind == SYMBOL_LABEL && to->aliasee == from->aliasee;
}

static void write_address(DataWriter *writer, uint64_t offset, Type type, Address address) {
    const Lowering *l = writer->l;
    if (address.symbol == address.subtracted) {
        if (lane_bits(type) > 64) fail_not_constant(l);
        llvm_write_number(writer, offset, type, &address.addend);
        return;
    }
    if (is_distance(l, address) && lane_kind(type) >= LANE_I8 && lane_bits(type) <= lane_bits(l->pointer)) {
        end_run(writer);
        add_piece(writer, (DataPiece){.offset = offset,
                                      .size = type_bytes(type),
                                      .symbol = address.symbol,
                                      .addend = sign_extend(address.addend, lane_bits(type)),
                                      .is_distance = true,
                                      .origin = address.subtracted});
        return;
    }
    const bool is_relative = address.subtracted != NO_SYMBOL;
    const bool fits = type == held_type(l->pointer) || (is_relative && type == TYPE_I32);
    if (!fits || address.is_thread_local || address.symbol == NO_SYMBOL ||
        (is_relative && address.subtracted != writer->variable))
        fail_not_constant(l);
    end_run(writer);
    const int64_t addend = sign_extend(address.addend + (is_relative ? offset : 0), lane_bits(type));
    add_piece(writer, (DataPiece){offset, type_bytes(type), NULL, address.symbol, addend, .is_relative = is_relative});
}

static void write_value(DataWriter *writer, uint64_t offset, Ref ref) {
    Lowering *l = writer->l;
    const Node *node = node_at(l->b.fn, ref);
    const uint64_t *number = evaluate_number(l, ref, 0);
    if (number) {
        llvm_write_number(writer, offset, node->type, number);
    } else if (!is_vector(node->type)) {
        write_address(writer, offset, node->type, evaluate_address(l, ref, 0));
    } else {
        if ((node->op != OP_BUILD && node->op != OP_SPLAT) || lane_bits(node->type) % 8) fail_not_constant(l);
        llvm_count_expansion(l, lane_count(node->type));
        for (uint32_t i = 0, lanes = lane_count(node->type); i < lanes; i++) {
            const uint32_t lane = l->module->layout.big_endian ? lanes - 1 - i : i;
            write_value(writer, offset + (uint64_t)i * lane_bytes(node->type),
                        node->op == OP_SPLAT ? node->args[0] : node_list(l->b.fn, node).items[lane]);
        }
    }
}

void llvm_write_word(DataWriter *writer, uint64_t offset, uint32_t size, uint64_t bits) {
    if (!bits) return;
    uint8_t *bytes = extend_run(writer, offset, size);
    const uint32_t flip = writer->l->module->layout.big_endian ? size - 1 : 0;
    for (uint32_t i = 0; i < size; i++, bits >>= 8) bytes[i ^ flip] = (uint8_t)bits;
}

void llvm_write_constant(DataWriter *writer, uint64_t offset, LlvmValue scalar_or_vector) {
    write_value(writer, offset, scalar_or_vector.ref);
}

void llvm_write_bytes(DataWriter *writer, uint64_t offset, Span bytes) {
    if (!bytes.length) return;
    if (bytes.length == writer->size)
        add_piece(writer, (DataPiece){.size = bytes.length,
                                      .bytes = arena_copy(writer->l->module->arena, bytes.chars, bytes.length)});
    else
        memcpy(extend_run(writer, offset, bytes.length), bytes.chars, bytes.length);
}

DataWriter llvm_begin_data(Lowering *l, SymbolId variable, LlvmType type) {
    const uint64_t size = type_layout(&l->types, type, l->position).size;
    if (size > low_mask(lane_bits(l->pointer) - 1))
        lowering_fail(l, ERROR_LIMIT, "'@%s' is past this target's limit of 2 GiB",
                      symbol_at(l->module, variable)->name);
    return (DataWriter){.l = l, .variable = variable, .size = size};
}

void llvm_end_data(DataWriter *writer) {
    end_run(writer);
    Symbol *symbol = symbol_at(writer->l->module, writer->variable);
    symbol->is_defined = true;
    symbol->size = writer->size;
}

static Address plain_address(Lowering *l, LlvmValue value) {
    llvm_expect_type(l, l->pointer, value.type);
    const Address address = evaluate_address(l, value.ref, 0);
    if (address.subtracted != NO_SYMBOL) fail_not_constant(l);
    return address;
}

static bool has_size(const TypeTable *types, LlvmType type) {
    return is_composite(type) ? composite_of(types, type)->kind <= COMPOSITE_ARRAY : type != TYPE_VOID;
}

void llvm_define_alias(Lowering *l, SymbolId alias, LlvmType type, LlvmValue aliasee) {
    const Address address = plain_address(l, aliasee);
    if (address.symbol == NO_SYMBOL) fail_not_constant(l);
    Symbol *symbol = symbol_at(l->module, alias);
    symbol->is_defined = true;
    if (has_size(&l->types, type)) symbol->size = type_layout(&l->types, type, l->position).size;
    symbol->aliasee = address.symbol;
    symbol->alias_offset = sign_extend(address.addend, lane_bits(l->pointer));
}

void llvm_define_ifunc(Lowering *l, SymbolId ifunc, LlvmValue resolver) {
    llvm_define_alias(l, ifunc, TYPE_VOID, resolver);
    symbol_at(l->module, ifunc)->is_ifunc = true;
}

void llvm_add_initializer(Lowering *l, SymbolId list, LlvmValue element) {
    const bool is_destructor = !strcmp(symbol_at(l->module, list)->name, destructors);
    const LlvmValue priority = llvm_extract_value(l, element, &(uint32_t){0}, 1);
    const Address function = plain_address(l, llvm_extract_value(l, element, &(uint32_t){1}, 1));
    llvm_expect_type(l, TYPE_I32, priority.type);
    if (function.addend) fail_not_constant(l);
    const SymbolId key = composite_of(&l->types, element.type)->count > 2
                             ? plain_address(l, llvm_extract_value(l, element, &(uint32_t){2}, 1)).symbol
                             : NO_SYMBOL;
    const uint32_t rank = min_u32((uint32_t)evaluate_address(l, priority.ref, 0).addend, DEFAULT_PRIORITY);
    const Initializer initializer = {function.symbol, key, rank, is_destructor};
    if (function.symbol != NO_SYMBOL) ARRAY_PUSH(l->module->arena, l->module->initializers, initializer);
}
