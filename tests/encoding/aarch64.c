// Hands the harness every row of the AArch64 table, for each type that it takes, with varied registers and numbers.
#include "harness.h"
#include "target/aarch64/instructions.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/neon/instructions_immediates.h"

enum { ROUNDS = 12 };

typedef struct {
    MachineInst inst;
    Operand operands[12];
    uint32_t round;
    uint64_t seed;
} Sample;

static uint32_t pick(Sample *s, uint32_t count) {
    s->seed = s->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(s->seed >> 33) % count;
}

// The first two rounds take the ends of a range.
static uint32_t pick_in(Sample *s, uint32_t least, uint32_t greatest) {
    return s->round == 0 ? least : s->round == 1 ? greatest : least + pick(s, greatest - least + 1);
}

// General registers differ from each other, which exclusive stores, pairs and stepped bases require.
static void add_general(Sample *s) {
    s->operands[s->inst.operand_count] = register_operand((PhysReg)((s->round * 5 + s->inst.operand_count * 7U) % 31));
    s->inst.operand_count++;
}

static void add_registers(Sample *s, Field field, uint32_t copies) {
    const uint32_t count = field_register_count(s->inst.opcode, field.kind), start = s->inst.operand_count;
    const bool is_low = field.kind == FIELD_MULTIPLIER && field_lane_bits(&s->inst, field) == 16;
    if (field.kind <= FIELD_EXTENDED) {
        add_general(s);
    } else {
        const uint32_t first = (s->round * 11 + start * 5) % (is_low ? 16 : 33 - count);
        for (uint32_t i = 0; i < count; i++)
            s->operands[s->inst.operand_count++] = register_operand(VECTOR_REG(first + i));
    }
    for (uint32_t i = 0; i < count * (copies - 1); i++) s->operands[s->inst.operand_count++] = s->operands[start + i];
}

static void choose_address(Sample *s, uint32_t kind) {
    const uint32_t opcode = s->inst.opcode, bytes = access_bytes(opcode, s->inst.type);
    Place *place = &s->inst.place;
    *place = (Place){.kind = PLACE_REGISTER};
    add_general(s);
    if (s->round == 0) s->operands[s->inst.operand_count - 1].reg = A64_SP;
    if (kind == FIELD_BASE) {
        if (aarch64_row(opcode)->registers && s->round % 2)
            *place = (Place){.kind = PLACE_REGISTER, .mode = MODE_POST, .offset = (int32_t)list_bytes(&s->inst)};
    } else if (kind == FIELD_PAIR_ADDRESS) {
        place->offset = ((int32_t)pick_in(s, 0, 127) - 64) * (int32_t)bytes;
        place->mode = (uint8_t)(s->round % 3 && place->offset ? MODE_PRE + s->round % 2 : MODE_PLAIN);
    } else if (s->round < 3) {
        place->offset = (int32_t)(pick_in(s, 0, 4095) * bytes);
    } else if (s->round < 6) {
        place->offset = (int32_t)pick(s, 256) * 2 - 255;
        place->mode = (uint8_t)(s->round == 3 || opcode == A64_PRFM ? MODE_PLAIN : MODE_PRE + s->round % 2);
    } else if (s->round < 10) {
        *place = (Place){.kind = PLACE_REGISTER, .mode = (uint8_t)(s->round % 3), .has_index = true};
        place->scale = (uint8_t)(s->round % 2 * floor_log2(bytes));
        add_general(s);
    } else {
        const bool is_entry = opcode == A64_LDR && bytes == 8 && s->round == 10;
        *place = (Place){.kind = PLACE_SYMBOL, .mode = is_entry ? MODE_GOT : MODE_PLAIN, .has_base = true, .id = 1};
    }
}

static uint64_t some_bitmask(Sample *s, uint32_t bits) {
    const uint32_t size = 2U << pick(s, floor_log2(bits)), turn = 1 + pick(s, 63);
    const uint64_t run = repeat_bits(low_mask(1 + pick(s, size - 1)), size);
    return (run >> turn | run << (64 - turn)) & low_mask(bits);
}

// An immediate whose lanes are those of the type, and that this row can take.
static NeonImmediate some_pattern(Sample *s) {
    const uint32_t opcode = s->inst.opcode;
    const bool is_logic = opcode == A64_VORR_IMM || opcode == A64_VBIC_IMM;
    for (;;) {
        const NeonImmediate immediate = pick(s, 2 * NEON_OP);
        const uint32_t mode = neon_mode(immediate);
        if (neon_immediate_lane(immediate) == lane_type(s->inst.type) && (mode >= 12 ? !is_logic : mode % 2 == 0) &&
            neon_is_inverted(immediate) == (opcode == A64_MVNI))
            return immediate;
    }
}

static void choose_symbol(Sample *s) {
    s->inst.place = (Place){.kind = PLACE_SYMBOL, .id = 1};
    s->inst.place.mode = s->inst.opcode == A64_ADRP && s->round % 2 ? MODE_GOT : MODE_PLAIN;
    if (s->inst.place.mode == MODE_PLAIN) s->inst.place.offset = (int32_t)pick(s, 1000);
}

static void choose_label(Sample *s) {
    const bool is_call = s->inst.opcode == A64_B || s->inst.opcode == A64_BL;
    s->inst.place = (Place){.kind = is_call ? PLACE_SYMBOL : PLACE_BLOCK, .id = is_call ? 1 : s->round % 2};
    if (s->round == 3 && !is_call) s->inst.flags = INST_FAR;
    if (s->round == 4) s->inst.place = (Place){.offset = -12};
}

static uint32_t greatest_number(const Sample *s) {
    switch (aarch64_row(s->inst.opcode)->form) {
    case FORM_EXCEPTION:
    case FORM_MOVE_WIDE: return 0xFFFF;
    case FORM_WHOLE3_ROTATED:
    case FORM_FUNNEL: return lane_bits(s->inst.type) - 1;
    case FORM_WINDOW: return is_full_width(&s->inst) ? 15 : 7;
    default: return 31;
    }
}

static void choose_number(Sample *s, Field field) {
    static const A64SystemRegister system_registers[] = {SYSTEM_FPCR,        SYSTEM_FPSR,      SYSTEM_TPIDR_EL0,
                                                         SYSTEM_TPIDRRO_EL0, SYSTEM_TPIDR_EL1, SYSTEM_TPIDR_EL2,
                                                         SYSTEM_TPIDR_EL3,   SYSTEM_CNTVCT_EL0};
    MachineInst *inst = &s->inst;
    const uint32_t bits = field_lane_bits(inst, field);
    switch (field.kind) {
    case FIELD_LANE:
    case FIELD_MULTIPLIER:
    case FIELD_LANE_LIST: inst->imm = pick_in(s, 0, 128 / bits - 1); break;
    case FIELD_SOURCE_LANE: inst->condition = (uint8_t)pick(s, 128 / bits); break;
    case FIELD_SYMBOL: choose_symbol(s); break;
    case FIELD_LABEL: choose_label(s); break;
    case FIELD_NUMBER: inst->imm = pick_in(s, 0, greatest_number(s)); break;
    case FIELD_ADDEND: inst->imm = pick_in(s, 0, 0xFFF) << (s->round % 2 * 12); break;
    case FIELD_BITMASK:
        // `mov` stands for a bitmask only if no wide move gives the same.
        do inst->imm = (int64_t)some_bitmask(s, bits);
        while (inst->opcode == A64_MOV_BITMASK && (differing_halfwords((uint64_t)inst->imm, 0, bits) < 2 ||
                                                   differing_halfwords((uint64_t)inst->imm, UINT64_MAX, bits) < 2));
        break;
    case FIELD_TO_BIT:
    case FIELD_FROM_BIT:
    case FIELD_BIT:
    case FIELD_LEFT: inst->imm = pick_in(s, 0, bits - 1); break;
    case FIELD_RIGHT: inst->imm = pick_in(s, 1, bits); break;
    case FIELD_FRACTION: inst->imm = pick_in(s, 1, 32); break;
    case FIELD_FLOAT: inst->imm = pick_in(s, 0, 255); break;
    case FIELD_PATTERN: inst->imm = some_pattern(s); break;
    case FIELD_HINT: inst->imm = pick(s, 3) * 8 + pick(s, 6); break;
    case FIELD_SYSTEM: inst->imm = system_registers[s->round % COUNT_OF(system_registers)]; break;
    case FIELD_WIDTH: inst->condition = (uint8_t)(1 + pick(s, bits - (uint32_t)inst->imm)); break;
    case FIELD_HALFWORD: inst->condition = (uint8_t)pick(s, bits / 16); break;
    case FIELD_SOURCE_BITS: inst->condition = (uint8_t)(64 >> s->round % (field.position == 31 ? 2 : 3)); break;
    case FIELD_CONDITION:
    case FIELD_NEGATED_CONDITION:
    case FIELD_SUFFIX: inst->condition |= (uint8_t)pick_in(s, COND_EQ, COND_LE); break;
    case FIELD_FLAGS: inst->condition = (uint8_t)(pick(s, 16) << 4); break;
    case FIELD_SHIFT:
        inst->condition =
            (uint8_t)pick_in(s, SHIFT_LSL, aarch64_row(inst->opcode)->traits & WITH_BITMASK ? SHIFT_ROR : SHIFT_ASR);
        inst->imm = pick_in(s, 0, bits - 1);
        break;
    case FIELD_EXTEND:
        inst->condition = (uint8_t)(pick(s, 2) * SXTB + pick(s, bits == 64 ? 4 : 3));
        inst->imm = pick_in(s, 0, 4);
        break;
    default: break;
    }
}

static void check_row(Harness *h, uint32_t opcode, Type type) {
    const A64Form *form = aarch64_form(opcode);
    const bool has_address = address_kind(opcode) == FIELD_ADDRESS;
    for (uint32_t round = 0; round < (has_address || !is_vector(type) ? ROUNDS : ROUNDS / 3); round++) {
        Sample s = {
            .inst = {.opcode = (uint16_t)opcode, .type = type}, .round = round, .seed = opcode * 977U + type + round};
        s.inst.operands = s.operands;
        for (const Field *field = form->fields; field->kind != FIELD_END; field++) {
            if (field->kind < FIELD_ADDRESS)
                add_registers(&s, *field,
                              field == form->fields && has_tied_result(aarch64_form(opcode), opcode) ? 2 : 1);
            else if (field->kind <= FIELD_BASE)
                choose_address(&s, field->kind);
            choose_number(&s, *field);
        }
        harness_check(h, &s.inst);
    }
}

// The shapes that the type sets cannot rule out, and that no rule asks for.
static bool is_missing_shape(uint32_t opcode, Type type) {
    const A64Row *row = aarch64_row(opcode);
    if (row->form == FORM_ACROSS && row->bits >> 28 & 1) return lane_count(type) != 2;
    if (row->form == FORM_ACROSS || row->form == FORM_ACROSS_LONG || row->form == FORM_HALF_ACROSS)
        return lane_count(type) < 4;
    if (aarch64_form(opcode)->sizing & SIZE_PAIR) return type_bytes(type) < 4;
    if (row->form == FORM_SHA1_ROUNDS || row->form == FORM_SHA2_ROUNDS) return type_bytes(type) < 16;
    if (opcode >= A64_CONSTANT) return true;
    return row->types == UINT16_MAX && type != TYPE_I64;
}

static void check_type(Harness *h, const Target *target, Type type) {
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < A64_OPCODE_END; opcode++) {
        if (!aarch64_has_instruction(target, opcode, type) || is_missing_shape(opcode, type)) continue;
        check_row(h, opcode, type);
        if (aarch64_form(opcode)->sizing & SIZE_UPPER && type_bytes(type) == 16) check_row(h, opcode | A64_UPPER, type);
    }
}

void check_encodings(Harness *h) {
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};
    const Target *target = harness_begin(h, "aarch64-linux-gnu", "neoverse-v1", NULL)->target;
    for (uint32_t i = 0; i < COUNT_OF(lanes); i++) {
        check_type(h, target, lanes[i]);
        check_type(h, target, vector_type(lanes[i], 1));
        if (lane_bits(lanes[i]) < 64) check_type(h, target, vector_of_bytes(lanes[i], 8));
        check_type(h, target, vector_of_bytes(lanes[i], 16));
    }
    harness_require_opcodes(h, MI_FIRST_TARGET_OPCODE, A64_CONSTANT);
}
