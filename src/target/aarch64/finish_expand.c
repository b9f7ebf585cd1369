// Expands the stand-ins of the AArch64 table, which keep a sequence in one piece until registers are allocated:
//   CONSTANT, VECTOR_CONSTANT  the def gets `imm`, in each lane
//   POOL_LOAD                  the def gets the constant at the place
//   ADDRESS                    the def gets the place's address, or with MODE_GOT or MODE_TLS_OFFSET its table entry
//   TLS_CALL                   x0 gets the symbol's offset from the thread pointer
//   SWAP_IF_LOOP               old value; expected value, new value, address
//   SWAP_PAIR_LOOP             the same with two halves for each value, the low one first
//   UPDATE_LOOP                old value, scratch; operand, address; `imm` is the opcode that combines them, or 0
//   ALLOCATE                   the new memory's address; its size
//   AESE_AND_MIX               aese and then aesmc, which processors fuse if they are adjacent; AESD_AND_UNMIX likewise
#include "target/aarch64/finish_expand.h"
#include "target/aarch64/instructions_immediates.h"

enum { PAGE_BYTES = 4096 };

MachineInst *aarch64_put(Assembler a, uint32_t opcode, Type type, const PhysReg *registers, uint32_t count) {
    MachineInst *inst = machine_append(a.mf, a.out, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = register_operand(registers[i]);
    const uint32_t results = aarch64_form(opcode)->results;
    if (results != NO_RESULT) inst->operands[0].flags |= OPERAND_DEF;
    if (results == TWO_RESULTS) inst->operands[1].flags |= OPERAND_DEF;
    inst->flags = aarch64_row(opcode)->flags;
    return inst;
}

static void put_halfword(Assembler a, uint32_t opcode, Type type, PhysReg to, uint64_t value, uint32_t halfword) {
    MachineInst *inst = PUT(a, opcode, type, to);
    inst->imm = (int64_t)(value >> 16 * halfword & 0xFFFF);
    inst->condition = (uint8_t)halfword;
}

// Gives `to`, which holds `held`, the pieces in which that differs from `value`.
static void put_differences(Assembler a, PhysReg to, Type type, uint64_t held, uint64_t value) {
    for (uint32_t i = 0; i < lane_bits(type) / 16; i++)
        if ((held ^ value) >> 16 * i & 0xFFFF) put_halfword(a, A64_MOVK, type, to, value, i);
}

void aarch64_put_constant(Assembler a, PhysReg to, Type type, uint64_t value) {
    if (lane_bits(type) < 64 || value <= UINT32_MAX) type = TYPE_I32;
    const uint32_t bits = lane_bits(type);
    value &= low_mask(bits);
    const uint32_t from_zeros = differing_halfwords(value, 0, bits),
                   from_ones = differing_halfwords(value, UINT64_MAX, bits);
    const uint32_t moves = min_u32(from_zeros, from_ones);
    const uint64_t guesses[] = {value, repeat_bits(value, 32), repeat_bits(value >> 32, 32)};
    for (uint32_t i = 0; i < COUNT_OF(guesses); i++) {
        if (1 + differing_halfwords(value, guesses[i], bits) >= moves || !is_bitmask(guesses[i], bits)) continue;
        PUT(a, A64_MOV_BITMASK, type, to)->imm = (int64_t)guesses[i];
        put_differences(a, to, type, guesses[i], value);
        return;
    }
    const uint64_t filler = from_ones < from_zeros ? low_mask(bits) : 0;
    const uint32_t first = trailing_zeros(value ^ filler) % 64 / 16;
    put_halfword(a, filler ? A64_MOVN : A64_MOVZ, type, to, value ^ filler, first);
    put_differences(a, to, type, filler ^ ((value ^ filler) & UINT64_C(0xFFFF) << 16 * first), value);
}

void aarch64_put_sum(Assembler a, PhysReg to, PhysReg from, int64_t addend) {
    const int64_t magnitude = addend < 0 ? -addend : addend, low = magnitude & 0xFFF;
    if (magnitude >> 24) {
        aarch64_put_constant(a, A64_SCRATCH, TYPE_I64, (uint64_t)addend);
        PUT(a, A64_ADD_EXT, TYPE_I64, to, from, A64_SCRATCH)->condition = UXTX;
        return;
    }
    const uint32_t opcode = addend < 0 ? A64_SUB_IMM : A64_ADD_IMM;
    if (magnitude != low) {
        PUT(a, opcode, TYPE_I64, to, from)->imm = magnitude - low;
        from = to;
    }
    if (low || to != from) PUT(a, opcode, TYPE_I64, to, from)->imm = low;
}

static void put_branch_if(Assembler a, A64Condition condition, int32_t instructions) {
    MachineInst *branch = aarch64_put(a, A64_B_IF, TYPE_VOID, NULL, 0);
    branch->condition = (uint8_t)condition;
    branch->place.offset = 4 * instructions;
}

void aarch64_put_probes(Assembler a, uint64_t bytes) {
    aarch64_put_constant(a, A64_TAIL_CALLEE, TYPE_I64, bytes);
    aarch64_put_constant(a, A64_SCRATCH, TYPE_I64, 0);
    PUT(a, A64_LDR, TYPE_I64, A64_ZR, A64_SP, A64_SCRATCH)->place = (Place){.kind = PLACE_REGISTER, .has_index = true};
    PUT(a, A64_SUB_IMM, TYPE_I64, A64_SCRATCH, A64_SCRATCH)->imm = PAGE_BYTES;
    PUT(a, A64_CMN, TYPE_I64, A64_SCRATCH, A64_TAIL_CALLEE);
    put_branch_if(a, COND_GE, -3);
}

// An access to the place, with the scratch or the destination holding its page.
static void put_paged(Assembler a, uint32_t opcode, Type type, PhysReg to, PhysReg page, Place place) {
    PUT(a, A64_ADRP, TYPE_I64, page)->place = place;
    PUT(a, opcode, type, to, page)->place = place;
}

static void put_address(Assembler a, PhysReg to, Place place) {
    // A table entry has no addend, and that of a page must not lead far from the symbol.
    const bool is_entry = place.mode != MODE_PLAIN;
    const int32_t rest = is_entry || !fits_unsigned(place.offset, 20) ? place.offset : 0;
    place.offset -= rest;
    put_paged(a, is_entry ? A64_LDR : A64_ADD_SYMBOL, TYPE_I64, to, to, place);
    aarch64_put_sum(a, to, to, rest);
}

static const Place AT_BASE = {.kind = PLACE_REGISTER};

static void put_store_and_retry(Assembler a, Type type, PhysReg value, PhysReg address, int32_t loop_length) {
    PUT(a, A64_STLXR, type, A64_SCRATCH, value, address)->place = AT_BASE;
    PUT(a, A64_CBNZ, TYPE_I32, A64_SCRATCH)->place.offset = -4 * (loop_length - 1);
}

static void put_swap_if_loop(Assembler a, const MachineInst *inst) {
    const PhysReg old = inst->operands[0].reg, address = inst->operands[3].reg;
    const Type word = integer_type(register_bits(inst->type));
    PUT(a, A64_LDAXR, inst->type, old, address)->place = AT_BASE;
    PUT(a, A64_CMP_EXT, word, old, inst->operands[1].reg)->condition = (uint8_t)floor_log2(type_bytes(inst->type));
    put_branch_if(a, COND_NE, 3);
    put_store_and_retry(a, inst->type, inst->operands[2].reg, address, 5);
}

// The halves are sure to have been read at once only if a store succeeds, so those that differ are stored again.
static void put_swap_pair_loop(Assembler a, const MachineInst *inst) {
    const Operand *old = inst->operands, *expected = old + 2, *desired = old + 4;
    const PhysReg address = inst->operands[6].reg;
    PUT(a, A64_LDAXP, TYPE_I64, old[0].reg, old[1].reg, address)->place = AT_BASE;
    for (int32_t i = 0; i < 2; i++) {
        PUT(a, A64_CMP_EXT, TYPE_I64, old[i].reg, expected[i].reg)->condition = UXTX;
        put_branch_if(a, COND_NE, 5 - 2 * i);
    }
    PUT(a, A64_STLXP, TYPE_I64, A64_SCRATCH, desired[0].reg, desired[1].reg, address)->place = AT_BASE;
    put_branch_if(a, COND_EQ, 2);
    PUT(a, A64_STLXP, TYPE_I64, A64_SCRATCH, old[0].reg, old[1].reg, address)->place = AT_BASE;
    PUT(a, A64_CBNZ, TYPE_I32, A64_SCRATCH)->place.offset = -4 * 8;
}

static void put_update_loop(Assembler a, const MachineInst *inst) {
    const PhysReg old = inst->operands[0].reg, updated = inst->operands[1].reg;
    const PhysReg operand = inst->operands[2].reg, address = inst->operands[3].reg;
    PUT(a, A64_LDAXR, inst->type, old, address)->place = AT_BASE;
    if (inst->imm) PUT(a, (uint32_t)inst->imm, integer_type(register_bits(inst->type)), updated, old, operand);
    put_store_and_retry(a, inst->type, inst->imm ? updated : operand, address, inst->imm ? 4 : 3);
}

void aarch64_expand(Assembler a, const MachineInst *inst) {
    const PhysReg to = inst->operands[0].reg;
    switch (inst->opcode) {
    case A64_CONSTANT: aarch64_put_constant(a, to, inst->type, (uint64_t)inst->imm); break;
    case A64_VECTOR_CONSTANT:
        aarch64_put_constant(a, A64_SCRATCH, inst->type, (uint64_t)inst->imm);
        PUT(a, is_vector(inst->type) ? A64_DUP_GENERAL : A64_FMOV_IN, inst->type, to, A64_SCRATCH);
        break;
    case A64_POOL_LOAD: put_paged(a, A64_VLDR, inst->type, to, A64_SCRATCH, inst->place); break;
    case A64_ADDRESS: put_address(a, to, inst->place); break;
    case A64_TLS_CALL:
        put_paged(a, A64_LDR, TYPE_I64, inst->operands[1].reg, to, inst->place);
        PUT(a, A64_ADD_SYMBOL, TYPE_I64, to, to)->place = inst->place;
        PUT(a, A64_BLR, TYPE_I64, inst->operands[1].reg)->place = inst->place;
        break;
    case A64_AESE_AND_MIX:
    case A64_AESD_AND_UNMIX:
        PUT(a, inst->opcode == A64_AESE_AND_MIX ? A64_AESE : A64_AESD, inst->type, to, to, inst->operands[2].reg);
        PUT(a, inst->opcode == A64_AESE_AND_MIX ? A64_AESMC : A64_AESIMC, inst->type, to, to);
        break;
    case A64_SWAP_IF_LOOP: put_swap_if_loop(a, inst); break;
    case A64_SWAP_PAIR_LOOP: put_swap_pair_loop(a, inst); break;
    case A64_UPDATE_LOOP: put_update_loop(a, inst); break;
    default:
        PUT(a, A64_SUB_EXT, TYPE_I64, A64_SP, A64_SP, inst->operands[1].reg)->condition = UXTX;
        aarch64_put_sum(a, to, A64_SP, (int64_t)align_up(a.mf->fn->outgoing_bytes, 16));
    }
}
