// The interpreter's memory: one array of bytes in the module's byte order, with the variables and then the stack.
#include "interp/memory.h"

#include "interp/exceptions.h"
#include "interp/lanes.h"
#include "ir/control_registers.h"

// A function's address is its SymbolId plus one, below the memory.
static uint64_t first_address(const Interpreter *in) { return align_up(in->module->symbols.count + 1, 4096); }

uint8_t *interpreter_bytes(Interpreter *in, uint64_t address, uint64_t size) {
    const uint64_t offset = address - first_address(in);
    if (offset <= in->memory_size && size <= in->memory_size - offset) return in->memory + offset;
    in->fault = "an access outside the memory";
    return NULL;
}

uint64_t interpreter_allocate(Interpreter *in, uint64_t size, uint64_t alignment) {
    const uint64_t address = align_up(in->stack_top, alignment ? alignment : 1);
    if (!interpreter_bytes(in, address, size)) return 0;
    in->stack_top = address + size;
    return address;
}

// For lanes of one to eight whole bytes.
static void transfer_bytes(uint8_t *bytes, bool big_endian, Type type, const uint64_t *stored, uint64_t *loaded) {
    const uint32_t last = type_bytes(type) - 1, width = lane_bits(type);
    for (uint32_t lane = 0, at = 0; at <= last; lane++) {
        uint64_t word = stored ? stored[lane] : 0;
        for (uint32_t shift = 0; shift < width; shift += 8, at++) {
            uint8_t *byte = &bytes[big_endian ? last - at : at];
            if (stored)
                *byte = (uint8_t)(word >> shift);
            else
                word |= (uint64_t)*byte << shift;
        }
        if (!stored) loaded[lane] = word;
    }
}

// Moves a value from `stored` into memory or, if that is null, from memory into `loaded`.
static bool transfer(Interpreter *in, uint64_t address, Type type, const uint64_t *stored, uint64_t *loaded) {
    const uint32_t size = type_bytes(type), width = lane_bits(type);
    uint8_t *bytes = interpreter_bytes(in, address, size);
    if (!bytes) return false;
    if (width % 8 == 0 && width <= 64) {
        transfer_bytes(bytes, in->module->layout.big_endian, type, stored, loaded);
        return true;
    }
    if (stored)
        memset(bytes, 0, size);
    else
        memset(loaded, 0, type_words(type) * sizeof *loaded);
    for (uint32_t bit = 0, step = 0; bit < type_bits(type); bit += step) {
        const uint32_t in_lane = bit % width, word = bit / width * lane_words(type) + in_lane / 64;
        uint8_t *byte = &bytes[in->module->layout.big_endian ? size - 1 - bit / 8 : bit / 8];
        step = min_u32(min_u32(8 - bit % 8, 8 - in_lane % 8), width - in_lane);
        if (stored)
            *byte |= (uint8_t)((stored[word] >> in_lane % 64 & low_mask(step)) << bit % 8);
        else
            loaded[word] |= ((uint64_t)*byte >> bit % 8 & low_mask(step)) << in_lane % 64;
    }
    return true;
}

static void initialize(Interpreter *in, const Symbol *symbol, uint64_t address) {
    for (uint32_t i = 0; i < symbol->data.count; i++) {
        const DataPiece *piece = &symbol->data.items[i];
        const uint64_t at = address + piece->offset;
        if (piece->bytes) {
            memcpy(interpreter_bytes(in, at, piece->size), piece->bytes, piece->size);
            continue;
        }
        const uint64_t origin = piece->is_distance ? in->addresses[piece->origin] : piece->is_relative ? at : 0;
        const uint64_t value = in->addresses[piece->symbol] + (uint64_t)piece->addend - origin;
        transfer(in, at, integer_type(piece->size * 8), &value, NULL);
    }
}

Interpreter *interpreter_create(const Module *module, Arena *arena, uint64_t stack_bytes) {
    const Symbol *symbols = module->symbols.items;
    const uint32_t count = module->symbols.count;
    Interpreter *in = ARENA_NEW(arena, Interpreter, 1);
    *in = (Interpreter){.module = module,
                        .arena = arena,
                        .memory_size = stack_bytes,
                        .addresses = ARENA_ZEROED(arena, uint64_t, count),
                        .locations = ARENA_ZEROED(arena, uint32_t *, count)};
    for (SymbolId id = 0; id < count; id++)
        in->memory_size += symbols[id].size + symbols[id].alignment + symbols[id].labels.count;
    static const char allocator[] = "__cxa_allocate_exception";
    const bool has_exceptions = interner_find(&module->names, allocator, strlen(allocator)) != NOT_INTERNED;
    const uint64_t exception_bytes = has_exceptions ? MOST_EXCEPTIONS * EXCEPTION_BYTES : 0;
    in->memory_size += exception_bytes;
    in->memory = ARENA_ZEROED(arena, uint8_t, in->memory_size);
    in->stack_top = first_address(in);
    if (has_exceptions) in->exception_memory = interpreter_allocate(in, exception_bytes, EXCEPTION_BYTES);
    for (SymbolId id = 0; id < count; id++) {
        if (symbols[id].kind == SYMBOL_FUNCTION || is_type_of_runtime(&symbols[id])) in->addresses[id] = id + 1;
        for (uint32_t i = 0; i < symbols[id].labels.count; i++)
            in->addresses[symbols[id].labels.items[i]] = interpreter_allocate(in, 1, 1);
        if (symbols[id].kind == SYMBOL_VARIABLE && symbols[id].is_defined)
            in->addresses[id] = interpreter_allocate(in, symbols[id].size, symbols[id].alignment);
    }
    for (SymbolId id = 0; id < count; id++)
        if (symbols[id].kind == SYMBOL_ALIAS)
            in->addresses[id] = in->addresses[symbols[id].aliasee] + (uint64_t)symbols[id].alias_offset;
    for (SymbolId id = 0; id < count; id++) initialize(in, &symbols[id], in->addresses[id]);
    return in;
}

// Goes through the lanes in the order of their places in memory, which decides between overlapping stores.
static bool transfer_lanes(Interpreter *in, Op op, const Value *operands, uint64_t *result) {
    const bool stores = op_has(op, EFFECT), is_packed = op == OP_PACKED_LOAD || op == OP_PACKED_STORE;
    const Value addresses = operands[0], data = operands[2];
    const uint32_t count = lane_count(data.type);
    if (!stores) memcpy(result, data.words, type_words(data.type) * sizeof *result);
    for (uint32_t i = 0, place = 0; i < count; i++) {
        const uint32_t lane = in->module->layout.big_endian ? count - 1 - i : i;
        const uint64_t address = is_vector(addresses.type)
                                     ? addresses.words[lane]
                                     : addresses.words[0] + (uint64_t)place * lane_bytes(data.type);
        place += !is_packed || operands[1].words[lane];
        if (operands[1].words[lane] &&
            !transfer(in, address, lane_type(data.type), stores ? lane_value(data, lane).words : NULL,
                      result + (stores ? 0 : lane * lane_words(data.type))))
            return false;
    }
    return true;
}

static bool update(Interpreter *in, const Node *node, const Value *operands, uint64_t *old) {
    static const Op ops[] = {[RMW_ADD] = OP_ADD,      [RMW_SUB] = OP_SUB,     [RMW_AND] = OP_AND,
                             [RMW_OR] = OP_OR,        [RMW_XOR] = OP_XOR,     [RMW_NAND] = OP_AND,
                             [RMW_SMIN] = OP_SMIN,    [RMW_SMAX] = OP_SMAX,   [RMW_UMIN] = OP_UMIN,
                             [RMW_UMAX] = OP_UMAX,    [RMW_FADD] = OP_FADD,   [RMW_FSUB] = OP_FSUB,
                             [RMW_FMIN] = OP_FMINNUM, [RMW_FMAX] = OP_FMAXNUM};
    const AtomicUpdate kind = access_update(node->aux);
    const Type type = kind >= RMW_FADD ? as_float(node->type) : node->type;
    const Node operation = {.op = (uint16_t)ops[kind], .type = type};
    const Value inputs[] = {{type, old}, {type, operands[1].words}};
    uint64_t words[MAX_INTEGER_BITS / 64];
    if (kind == RMW_EXCHANGE) return transfer(in, operands[0].words[0], type, operands[1].words, NULL);
    evaluate(in->module, &operation, inputs, in->flags, words);
    for (uint32_t i = 0; kind == RMW_NAND && i < type_words(type); i++) words[i] = ~words[i];
    return transfer(in, operands[0].words[0], type, words, NULL);
}

static bool fill_or_copy(Interpreter *in, Op op, const Value *operands) {
    const uint64_t size = operands[2].words[0];
    if (!size) return true;
    uint8_t *to = interpreter_bytes(in, operands[0].words[0], size);
    const uint8_t *from = op == OP_MEMSET ? to : interpreter_bytes(in, operands[1].words[0], size);
    if (!to || !from) return false;
    if (op == OP_MEMSET)
        memset(to, (int)operands[1].words[0], (size_t)size);
    else
        memmove(to, from, (size_t)size);
    return true;
}

// The interpreter always rounds to nearest, and keeps no flags.
static bool access_control(Interpreter *in, const Node *node, const Value *operands, uint64_t *result) {
    if (node->aux != CONTROL_ROUNDING) return interpreter_fail(in, "a control register, which it does not have");
    if (node->op == OP_READ_CONTROL) *result = TO_NEAREST;
    return node->op == OP_READ_CONTROL || operands[0].words[0] == TO_NEAREST ||
           interpreter_fail(in, "a rounding mode other than to nearest");
}

bool execute_memory_operation(Interpreter *in, const Node *node, const Value *operands, uint64_t *result) {
    const uint64_t address = op_operand_count((Op)node->op) ? operands[0].words[0] : 0;
    switch (node->op) {
    case OP_LOAD:
    case OP_ATOMIC_LOAD: return transfer(in, address, node->type, NULL, result);
    case OP_STORE:
    case OP_ATOMIC_STORE: return transfer(in, address, operands[1].type, operands[1].words, NULL);
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_PACKED_LOAD:
    case OP_PACKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: return transfer_lanes(in, (Op)node->op, operands, result);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return fill_or_copy(in, (Op)node->op, operands);
    case OP_ATOMIC_UPDATE: return transfer(in, address, node->type, NULL, result) && update(in, node, operands, result);
    case OP_ATOMIC_SWAP_IF:
        if (!transfer(in, address, node->type, NULL, result)) return false;
        return memcmp(result, operands[1].words, type_words(node->type) * sizeof *result) != 0 ||
               transfer(in, address, node->type, operands[2].words, NULL);
    case OP_ALLOCA: return (*result = interpreter_allocate(in, address, node->args[1])) != 0;
    case OP_STACK_SAVE: *result = in->stack_top; return true;
    case OP_STACK_RESTORE: in->stack_top = address; return true;
    case OP_READ_CONTROL:
    case OP_WRITE_CONTROL: return access_control(in, node, operands, result);
    case OP_CAUGHT: *result = in->caught[node->args[0]] & low_mask(lane_bits(node->type)); return true;
    case OP_LABEL:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END:
    case OP_PREFETCH:
    case OP_FENCE:
    case OP_LFENCE:
    case OP_SFENCE:
    case OP_PAUSE:
    case OP_VZEROUPPER:
    case OP_VZEROALL:
    case OP_CLFLUSH:
    case OP_BARRIER: return true;
    default: return interpreter_fail(in, op_name((Op)node->op));
    }
}
