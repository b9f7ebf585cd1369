// Lists every row of the x86 table, in each variant, width and kind of operand, with and without VEX and EVEX.
#include "harness.h"
#include "target/x86/instructions_operands.h"

typedef struct {
    Place place;
    PhysReg base, index;
} Address;

// clang-format off
#define AT(...) {.kind = PLACE_REGISTER, __VA_ARGS__}
static const Address addresses[] = {
    {AT(.offset = 0), RAX, NO_REG},
    {AT(.offset = 0), R13, NO_REG},
    {AT(.offset = -128), RSP, NO_REG},
    {AT(.offset = 128), R12, NO_REG},
    {AT(.has_index = true, .scale = 3), RBP, R9},
    {AT(.has_index = true, .offset = 4), R8, RCX},
    {AT(.has_index = true, .scale = 2, .mode = ADDRESS_NO_BASE), NO_REG, R12},
    {{.kind = PLACE_SYMBOL, .id = 1, .offset = 8}, NO_REG, NO_REG},
};
// clang-format on

// Numbers for the successive operands: the accumulator, low, byte-awkward and high registers.
static const uint8_t register_sets[][X86_MAX_SLOTS] = {
    {0, 1, 2, 3}, {6, 7, 5, 1}, {9, 3, 15, 8}, {2, 12, 4, 13}, {1, 3, 11, 2}};

static bool has_field(const X86Row *row, X86Field field) {
    for (const X86Slot *slot = row->form.slots; slot->field != FIELD_NONE; slot++)
        if (slot->field == field) return true;
    return false;
}

static PhysReg register_for(const X86Row *row, uint32_t index, const uint8_t *numbers, bool uses_vex) {
    const X86Slot *slot = &row->form.slots[index];
    if (slot->reg != NO_REG) return slot->reg;
    if (slot->field == FIELD_SELECTOR && !uses_vex) return VECTOR_REG(0);
    const bool is_tied = slot->field == FIELD_TIED ||
                         (!uses_vex && (slot->field == FIELD_VVVV || row->form.slots[0].field == FIELD_VVVV));
    const uint32_t number = numbers[is_tied ? 0 : index % 4];
    if (slot->size == SIZE_K) return (PhysReg)(K0 + 1 + number % 7);
    return x86_size_is_general(slot->size) ? INTEGER_REG(number % 16) : VECTOR_REG(number);
}

static int64_t immediate_for(const X86Row *row, Type type, uint32_t turn) {
    static const int64_t values[] = {1, -128, 0x1234, -0x12345678, 127};
    if (has_field(row, FIELD_DISTANCE)) return -17;
    if (has_field(row, FIELD_IMM8)) return (1 + turn * 13) % 32;
    if (has_field(row, FIELD_IMM_FULL) && type == TYPE_I64) return INT64_C(0x123456789ABCDEF0) + turn;
    return sign_extend((uint64_t)values[turn % COUNT_OF(values)], lane_bits(type));
}

static void check_with(Harness *h, const Target *target, uint32_t opcode, Type type, uint32_t turn,
                       const Address *address, const uint8_t *numbers, uint32_t flags) {
    const X86Row *row = x86_row(opcode);
    Operand operands[X86_MAX_SLOTS + 4];
    MachineInst inst = {
        .operands = operands, .opcode = (uint16_t)opcode, .type = type, .imm = immediate_for(row, type, turn)};
    inst.condition = (uint8_t)((opcode + turn * 7) % 16);
    inst.flags = (uint16_t)flags;
    if (flags & X86_INST_ROUNDS) inst.condition = (uint8_t)turn;
    for (uint32_t i = 0; row->form.slots[i].field != FIELD_NONE; i++)
        if (!x86_slot_is_number(&row->form.slots[i]) &&
            !(address && x86_slot_is_memory(&row->form, &row->form.slots[i])))
            operands[inst.operand_count++] =
                register_operand(register_for(row, i, numbers, x86_uses_vex(target, opcode)));
    if (flags & X86_INST_MASKING) operands[inst.operand_count++] = register_operand((PhysReg)(K0 + 1 + turn % 7));
    if ((flags & X86_INST_MASKING) == X86_INST_KEEPING) operands[inst.operand_count++] = operands[0];
    if (address) {
        inst.place = address->place;
        if (address->base != NO_REG) operands[inst.operand_count++] = register_operand(address->base);
        if (address->index != NO_REG) operands[inst.operand_count++] = register_operand(address->index);
    }
    harness_check(h, &inst);
}

static void check(Harness *h, const Target *target, uint32_t opcode, Type type, uint32_t turn, const Address *address) {
    check_with(h, target, opcode, type, turn, address, register_sets[turn % COUNT_OF(register_sets)], 0);
}

// Each operand is in turn the one that needs the fifth bit, and the offsets are those around a short displacement's
// reach.
static void check_evex_variant(Harness *h, const Target *target, uint32_t opcode, Type type) {
    static const uint8_t high_sets[][X86_MAX_SLOTS] = {{17, 9, 2, 3}, {1, 26, 16, 4}, {24, 18, 31, 20}, {8, 19, 5, 27}};
    static const int32_t offsets[] = {64, 127 * 4, -128 * 16, 127 * 64};
    const X86Row *row = x86_row(x86_evex_opcode(opcode));
    const bool takes_memory = has_field(row, FIELD_RM) || has_field(row, FIELD_MEMORY);
    const bool gives_vector = row->form.def_slots && row->form.slots[0].size != SIZE_K;
    const uint32_t masks[] = {0, X86_INST_MASKED, gives_vector ? X86_INST_ZEROING : 0,
                              gives_vector ? X86_INST_KEEPING : 0};
    for (uint32_t turn = 0; turn < COUNT_OF(high_sets); turn++) {
        const uint32_t flags = row->traits & NO_MASK ? 0 : masks[turn];
        Address address = {AT(.offset = offsets[turn], .has_index = turn & 1), turn & 2 ? R13 : RSP,
                           turn & 1 ? R9 : NO_REG};
        if (has_field(row, FIELD_INDICES))
            address = (Address){AT(.offset = offsets[turn], .has_index = true), R9, VECTOR_REG(6 + 8 * turn)};
        else if (!has_field(row, FIELD_MEMORY))
            check_with(h, target, opcode, type, turn, NULL, high_sets[turn], flags);
        if (turn == 1 && has_field(row, FIELD_RM) && is_vector(type) && x86_evex_code(opcode, type) & CODE_BROADCASTS)
            address.place.mode = ADDRESS_BROADCAST;
        if (takes_memory || has_field(row, FIELD_INDICES))
            check_with(h, target, opcode, type, turn, &address, high_sets[2], flags);
    }
}

static void check_rounding(Harness *h, const Target *target) {
    const Type singles = VECTOR_TYPE(TYPE_F32, 16);
    for (uint32_t mode = ROUND_NEAREST; mode <= ROUND_TO_ZERO; mode++) {
        check_with(h, target, X86_FMADD213, singles, mode, NULL, register_sets[2], X86_INST_ROUNDS | X86_INST_ZEROING);
        check_with(h, target, X86_FSQRT, TYPE_F64, mode, NULL, register_sets[2], X86_INST_ROUNDS);
        check_with(h, target, X86_CVT_FROM64, TYPE_F32, mode, NULL, register_sets[2], X86_INST_ROUNDS);
        check_with(h, target, X86_CVT_TO32, TYPE_F32, mode, NULL, register_sets[2], X86_INST_ROUNDS);
    }
    check_with(h, target, X86_KFCMP, singles, ROUND_AS_MODE, NULL, register_sets[2], X86_INST_ROUNDS);
}

static void check_variant(Harness *h, const Target *target, uint32_t opcode, Type type) {
    const X86Row *row = x86_row(opcode);
    if (x86_has_evex_form(target, opcode, type)) check_evex_variant(h, target, opcode, type);
    if (x86_is_zmm(type) || x86_code(opcode, type) & CODE_EVEX_ONLY) return;
    if (has_field(row, FIELD_INDICES)) {
        check(h, target, opcode, type, 0, &(Address){AT(.has_index = true, .scale = 2), R9, VECTOR_REG(4)});
        check(h, target, opcode, type, 2,
              &(Address){AT(.has_index = true, .mode = ADDRESS_NO_BASE), NO_REG, VECTOR_REG(12)});
        return;
    }
    for (uint32_t turn = 0; turn < COUNT_OF(register_sets) && !has_field(row, FIELD_MEMORY); turn++)
        check(h, target, opcode, type, turn, NULL);
    // Each variant takes every other address, which keeps the listing short.
    for (uint32_t turn = opcode & 1; turn < COUNT_OF(addresses); turn += 2)
        if (has_field(row, FIELD_RM) || has_field(row, FIELD_MEMORY))
            check(h, target, opcode, type, turn, &addresses[turn]);
}

static void check_rows(Harness *h, const Target *target, uint32_t first) {
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};
    for (uint32_t opcode = first; opcode < X86_OPCODE_END; opcode++)
        for (uint32_t i = 0; i < COUNT_OF(lanes) && !has_field(x86_row(opcode), FIELD_LABEL); i++)
            for (uint32_t bytes = 0; bytes <= 64; bytes = bytes ? 2 * bytes : 16) {
                const Type type = bytes ? vector_of_bytes(lanes[i], bytes) : lanes[i];
                if (x86_instruction_type(target, opcode, type) == type) check_variant(h, target, opcode, type);
            }
}

static void check_branches(Harness *h) {
    for (uint32_t turn = 0; turn < 32; turn++) {
        const Place block = {.kind = PLACE_BLOCK, .id = turn % 3 != 0};
        MachineInst branch = {.opcode = X86_JCC, .type = TYPE_I32, .place = block, .condition = turn % 16};
        branch.flags = turn % 3 == 2 ? INST_FAR : 0;
        harness_check(h, &branch);
        branch.opcode = MI_JUMP;
        harness_check(h, &branch);
    }
    const Place symbol = {.kind = PLACE_SYMBOL, .id = 1};
    harness_check(h, &(MachineInst){.opcode = X86_CALL, .type = TYPE_I64, .place = symbol});
    harness_check(h, &(MachineInst){.opcode = X86_JMP, .type = TYPE_I64, .place = symbol});
}

static void check_address_modes(Harness *h, const Target *target) {
    check(h, target, X86_LOAD, TYPE_I64, 2,
          &(Address){{.kind = PLACE_SYMBOL, .id = 1, .mode = ADDRESS_GOT}, NO_REG, NO_REG});
    check(h, target, X86_LOAD, TYPE_I64, 0, &(Address){AT(.mode = ADDRESS_THREAD, .offset = 40), NO_REG, NO_REG});
    check(h, target, X86_UD1, TYPE_I32, 0, &(Address){AT(.mode = ADDRESS_SHORT, .offset = 200), RAX, NO_REG});
    check(h, target, X86_XADD, TYPE_I16, 2, &(Address){AT(.mode = ADDRESS_LOCKED), RDI, NO_REG});
    check(h, target, X86_CMPXCHG, TYPE_I8, 1, &(Address){AT(.mode = ADDRESS_LOCKED), RDI, NO_REG});
}

void check_encodings(Harness *h) {
    const Target *target = harness_begin(h, "x86_64-linux-gnu", "sapphirerapids", NULL)->target;
    check_rows(h, target, MI_FIRST_TARGET_OPCODE);
    check_rounding(h, target);
    check_branches(h);
    check_address_modes(h, target);
    check_rows(h, harness_begin(h, "x86_64-linux-gnu", "tremont", NULL)->target, X86_MOVA);
    harness_require_opcodes(h, MI_FIRST_TARGET_OPCODE, X86_OPCODE_END);
}
