// A little-endian memory that records what is touched, and the meanings of the functions that expansions call.
#include "effects.h"

#include "checker.h"
#include "ir/control_registers.h"

#include <stdlib.h>

enum { SLOTS_START = 0x6B1D0000, SLOT_BYTES = 1 << 12, MAX_SLOTS = 16 };

uint64_t slot_address(uint32_t slot) { return SLOTS_START + (uint64_t)slot * SLOT_BYTES; }

static uint32_t find_byte(const Memory *memory, uint64_t address) {
    uint32_t index = 0;
    while (index < memory->count && memory->touched[index].address != address) index++;
    return index;
}

static struct TouchedByte *touch(Memory *memory, uint64_t address) {
    const uint32_t index = find_byte(memory, address);
    if (index == MAX_TOUCHED_BYTES) abort();
    if (index == memory->count)
        memory->touched[memory->count++] =
            (struct TouchedByte){address, (uint8_t)next_random(&(Random){memory->seed ^ address}), false};
    return &memory->touched[index];
}

// For lanes of whole bytes, as are those below.
static void load(Memory *memory, uint64_t address, Type type, uint64_t *words) {
    memset(words, 0, type_words(type) * sizeof *words);
    const uint32_t step = min_u32(8, lane_bytes(type));
    for (uint32_t i = 0; i < type_bytes(type); i++)
        words[i / step] |= (uint64_t)touch(memory, address + i)->value << i % step * 8;
}

static void store(Memory *memory, uint64_t address, Value value) {
    const uint32_t step = min_u32(8, lane_bytes(value.type));
    for (uint32_t i = 0; i < type_bytes(value.type); i++)
        *touch(memory, address + i) =
            (struct TouchedByte){address + i, (uint8_t)(value.words[i / step] >> i % step * 8), true};
}

// Memory is made to hold the expected value in every other round, which chance would never do.
static void swap_if(Memory *memory, uint64_t address, Value expected, Value replacement, uint64_t *old) {
    if (memory->seed % 2) store(memory, address, expected);
    load(memory, address, expected.type, old);
    if (!memcmp(old, expected.words, type_words(expected.type) * sizeof *old)) store(memory, address, replacement);
}

// The masked operations, on lanes of at most 64 bits. `operands` are the address or addresses, the mask and the data.
static void transfer_lanes(Memory *memory, const Value *operands, uint64_t *loaded) {
    const Type lane = lane_type(operands[2].type);
    for (uint32_t i = 0; i < lane_count(operands[2].type); i++) {
        const uint64_t address =
            is_vector(operands[0].type) ? operands[0].words[i] : *operands[0].words + (uint64_t)i * type_bytes(lane);
        if (loaded) loaded[i] = operands[2].words[i];
        if (operands[1].words[i] && loaded) load(memory, address, lane, &loaded[i]);
        if (operands[1].words[i] && !loaded) store(memory, address, (Value){lane, &operands[2].words[i]});
    }
}

static void gather_dwords(Memory *memory, const Node *node, const Value *operands, uint64_t *result) {
    for (uint32_t i = 0; i < lane_count(node->type); i++) {
        const uint64_t offset = (uint64_t)sign_extend(operands[1].words[i], 32) << node->aux;
        result[i] = 0;
        if (operands[2].words[i]) load(memory, *operands[0].words + offset, lane_type(node->type), &result[i]);
    }
}

// POWER's accesses of as many of 16 bytes as the low byte of an operand says.
static void transfer_with_length(Memory *memory, const Value *operands, uint64_t *loaded) {
    enum { BYTES = 16 };
    static const uint64_t zeros[BYTES];
    uint64_t mask[BYTES];
    for (uint32_t i = 0; i < BYTES; i++) mask[i] = i < (uint8_t)*operands[1].words;
    const Type type = vector_type(TYPE_I8, BYTES);
    transfer_lanes(memory, (const Value[]){operands[0], {type, mask}, loaded ? (Value){type, zeros} : operands[2]},
                   loaded);
}

static bool call(Memory *memory, const Function *fn, const Node *node, const Value *arguments) {
    static const struct {
        const char *name;
        Op op;
        Type from, to;
    } functions[] = {{"fmaf", OP_FMA, TYPE_F32, TYPE_F32},
                     {"fma", OP_FMA, TYPE_F64, TYPE_F64},
                     {"fmodf", OP_FREM, TYPE_F32, TYPE_F32},
                     {"fmod", OP_FREM, TYPE_F64, TYPE_F64},
                     {"nearbyintf", OP_NEARBYINT, TYPE_F32, TYPE_F32},
                     {"nearbyint", OP_NEARBYINT, TYPE_F64, TYPE_F64},
                     {"__divsi3", OP_SDIV, TYPE_I32, TYPE_I32},
                     {"__udivsi3", OP_UDIV, TYPE_I32, TYPE_I32},
                     {"__modsi3", OP_SREM, TYPE_I32, TYPE_I32},
                     {"__umodsi3", OP_UREM, TYPE_I32, TYPE_I32},
                     {"__divdi3", OP_SDIV, TYPE_I64, TYPE_I64},
                     {"__udivdi3", OP_UDIV, TYPE_I64, TYPE_I64},
                     {"__moddi3", OP_SREM, TYPE_I64, TYPE_I64},
                     {"__umoddi3", OP_UREM, TYPE_I64, TYPE_I64},
                     {"__aeabi_l2f", OP_SITOFP, TYPE_I64, TYPE_F32},
                     {"__aeabi_l2d", OP_SITOFP, TYPE_I64, TYPE_F64},
                     {"__aeabi_ul2f", OP_UITOFP, TYPE_I64, TYPE_F32},
                     {"__aeabi_ul2d", OP_UITOFP, TYPE_I64, TYPE_F64},
                     {"__aeabi_f2lz", OP_FPTOSI, TYPE_F32, TYPE_I64},
                     {"__aeabi_d2lz", OP_FPTOSI, TYPE_F64, TYPE_I64},
                     {"__aeabi_f2ulz", OP_FPTOUI, TYPE_F32, TYPE_I64},
                     {"__aeabi_d2ulz", OP_FPTOUI, TYPE_F64, TYPE_I64}};
    const char *name = symbol_at(fn->module, arg_of(fn, node->args[0], 0))->name;
    for (uint32_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name) != 0) continue;
        Value operands[3];
        for (uint32_t j = 0; j < op_operand_count(functions[i].op); j++)
            operands[j] = (Value){functions[i].from, arguments[j].words};
        const Node meaning = {.op = (uint16_t)functions[i].op, .type = functions[i].to};
        return evaluate(fn->module, &meaning, operands, 0, memory->results[0]);
    }
    return false;
}

bool perform(Memory *memory, const Function *fn, const Node *node, const Value *operands, uint64_t *result) {
    const uint64_t address = op_operand_count((Op)node->op) ? operands[0].words[0] : 0;
    switch (node->op) {
    case OP_LOAD:
    case OP_ATOMIC_LOAD: load(memory, address, node->type, result); return true;
    case OP_LOAD8:
    case OP_LOAD16: load(memory, address, node->op == OP_LOAD8 ? TYPE_I8 : TYPE_I16, result); return true;
    case OP_LOAD_PAIR:
        load(memory, address, node->type, memory->results[0]);
        load(memory, address + type_bytes(node->type), node->type, memory->results[1]);
        return true;
    case OP_STORE:
    case OP_ATOMIC_STORE: store(memory, address, operands[1]); return true;
    case OP_STORE8:
    case OP_STORE16:
        store(memory, address, (Value){node->op == OP_STORE8 ? TYPE_I8 : TYPE_I16, operands[1].words});
        return true;
    case OP_STORE_PAIR:
        store(memory, address, operands[1]);
        store(memory, address + type_bytes(operands[1].type), operands[2]);
        return true;
    case OP_MASKED_LOAD:
    case OP_GATHER: transfer_lanes(memory, operands, result); return true;
    case OP_MASKED_STORE: transfer_lanes(memory, operands, NULL); return true;
    case OP_GATHER_DWORDS: gather_dwords(memory, node, operands, result); return true;
    case OP_LXVL: transfer_with_length(memory, operands, result); return true;
    case OP_STXVL: transfer_with_length(memory, operands, NULL); return true;
    case OP_ATOMIC_UPDATE:
        load(memory, address, node->type, result);
        store(memory, address, operands[1]);
        return access_update(node->aux) == RMW_EXCHANGE;
    case OP_ATOMIC_SWAP_IF: swap_if(memory, address, operands[1], operands[2], result); return true;
    case OP_OPAQUE: memcpy(result, operands[0].words, type_words(node->type) * sizeof *result); return true;
    case OP_READ_CONTROL: *result = TO_NEAREST; return node->aux == CONTROL_ROUNDING;
    case OP_CALL: return call(memory, fn, node, operands + 1);
    case OP_CARRY_STEP:
        if (!evaluate(fn->module, &(Node){OP_CARRIED, node->aux, integer_type(128), {0}}, operands, 0,
                      *memory->results))
            return false;
        *memory->results[1] = memory->results[0][1];
        return true;
    case OP_RESULT:
        memcpy(result, memory->results[node->args[1]], type_words(node->type) * sizeof *result);
        return true;
    default: return false;
    }
}

static bool is_within(const Memory *part, const Memory *whole) {
    for (const struct TouchedByte *byte = part->touched; byte < part->touched + part->count; byte++) {
        if (byte->address >= slot_address(0) && byte->address < slot_address(MAX_SLOTS)) continue;
        const struct TouchedByte *other = &whole->touched[find_byte(whole, byte->address)];
        if (other == whole->touched + whole->count || other->value != byte->value ||
            other->is_written != byte->is_written)
            return false;
    }
    return true;
}

bool memories_agree(const Memory *before, const Memory *after) {
    return is_within(before, after) && is_within(after, before);
}
