// Makes constants: integers in at most five instructions, repeating vectors without memory, and the rest from the pool.
#include "target/power/emit.h"
#include "target/power/frame.h"

static uint32_t word_steps(int64_t value) { return fits_signed(value, 16) || !(value & 0xFFFF) ? 1 : 2; }

static void put_word(Assembler code, PhysReg reg, int64_t value) {
    const bool is_short = fits_signed(value, 16);
    power_put(code, is_short ? PPC_LI : PPC_LIS, TYPE_I64, is_short ? value : value >> 16, reg, NO_REG, NO_REG);
    if (word_steps(value) == 2) power_put(code, PPC_ORI, TYPE_I64, value & 0xFFFF, reg, reg, NO_REG);
}

// The value's bits between its leading and trailing zeros, sign-extended: `rldic` turns that back into the value.
static int64_t significant_bits(uint64_t value) {
    return sign_extend(value >> trailing_zeros(value), 64 - leading_zeros(value) - trailing_zeros(value));
}

static bool is_cheap_integer(int64_t value) {
    return fits_signed(value, 32) || fits_signed(significant_bits((uint64_t)value), 16);
}

void power_put_integer(Assembler code, PhysReg reg, int64_t value) {
    const uint64_t bits = (uint64_t)value;
    if (fits_signed(value, 32)) {
        put_word(code, reg, value);
    } else if (fits_signed(significant_bits(bits), 32)) {
        put_word(code, reg, significant_bits(bits));
        power_put(code, PPC_RLDIC, TYPE_I64, power_numbers(trailing_zeros(bits), leading_zeros(bits), 0), reg, reg,
                  NO_REG);
    } else if (bits == repeat_bits(bits, 32)) {
        put_word(code, reg, value >> 32);
        power_put(code, PPC_RLDIMI, TYPE_I64, power_numbers(32, 0, 0), reg, reg, reg);
    } else {
        put_word(code, reg, value >> 32);
        power_put(code, PPC_RLDICR, TYPE_I64, power_numbers(32, 31, 0), reg, reg, NO_REG);
        if (value >> 16 & 0xFFFF) power_put(code, PPC_ORIS, TYPE_I64, value >> 16 & 0xFFFF, reg, reg, NO_REG);
        if (value & 0xFFFF) power_put(code, PPC_ORI, TYPE_I64, value & 0xFFFF, reg, reg, NO_REG);
    }
}

// A splat of a small number, and then perhaps one instruction with that as all its operands.
typedef struct {
    uint16_t splat, then; // opcodes, or 0
    uint32_t splat_bits, then_bits;
    int64_t number;
} Recipe;

static uint32_t period_bits(uint64_t doubleword) {
    uint32_t bits = 8;
    while (repeat_bits(doubleword, bits) != doubleword) bits *= 2;
    return bits;
}

static uint16_t self_operation(uint64_t lane, uint32_t bits, uint64_t wanted) {
    const uint32_t count = (uint32_t)lane & (bits - 1);
    const uint64_t mask = low_mask(bits);
    if (((lane + lane) & mask) == wanted) return PPC_VADDUM;
    if ((lane << count & mask) == wanted) return PPC_VSL;
    if (lane >> count == wanted) return PPC_VSR;
    return count && ((lane << count | lane >> (bits - count)) & mask) == wanted ? PPC_VRL : 0;
}

static Recipe find_recipe(const Target *target, uint64_t doubleword) {
    const uint32_t bits = period_bits(doubleword), splat_bits = min_u32(bits, 32);
    const int64_t value = sign_extend(doubleword, bits);
    if (fits_signed(value, 5)) return (Recipe){PPC_VSPLTIS, bits == 64 ? PPC_VUPKLS : 0, splat_bits, 32, value};
    if (fits_signed(value, 8) && target_has(target, POWER_9)) {
        if (bits <= 16) return (Recipe){PPC_XXSPLTIB, bits == 16 ? PPC_VUPKLS : 0, 8, 8, value & 0xFF};
        return (Recipe){PPC_XXSPLTIB, PPC_VEXTSB2, 8, bits, value & 0xFF};
    }
    for (int64_t number = -16; number < 16; number++) {
        const uint64_t lane = repeat_bits((uint64_t)number, splat_bits) & low_mask(bits);
        const uint16_t then = self_operation(lane, bits, doubleword & low_mask(bits));
        if (then) return (Recipe){PPC_VSPLTIS, then, splat_bits, bits, number};
    }
    return (Recipe){0};
}

static void put_splat_of_integer(Assembler code, PhysReg reg, uint64_t doubleword) {
    const bool is_power9 = target_has(code.mf->target, POWER_9);
    const uint32_t bits = max_u32(period_bits(doubleword), is_power9 ? 32 : 16);
    const Type type = integer_type(bits);
    power_put_integer(code, POWER_SCRATCH, sign_extend(doubleword, bits));
    if (is_power9) {
        power_put(code, bits == 32 ? PPC_MTVSRWS : PPC_MTVSRDD, type, 0, reg, POWER_SCRATCH,
                  bits == 32 ? NO_REG : POWER_SCRATCH);
        return;
    }
    power_put(code, PPC_MTVSRD, type, 0, reg, POWER_SCRATCH, NO_REG);
    if (bits == 64)
        power_put(code, PPC_XXPERMDI, type, 0, reg, reg, reg);
    else
        power_put(code, PPC_VSPLT, type, 64 / bits - 1, reg, reg, NO_REG);
}

void power_put_repeated_constant(Assembler code, PhysReg reg, uint64_t doubleword) {
    const Recipe recipe = find_recipe(code.mf->target, doubleword);
    if (!recipe.splat) {
        put_splat_of_integer(code, reg, doubleword);
        return;
    }
    power_put(code, recipe.splat, integer_type(recipe.splat_bits), recipe.number, reg, NO_REG, NO_REG);
    if (!recipe.then) return;
    const bool is_unary = recipe.then == PPC_VUPKLS || recipe.then == PPC_VEXTSB2;
    power_put(code, recipe.then, integer_type(recipe.then_bits), 0, reg, reg, is_unary ? NO_REG : reg);
}

// Whether a constant is one doubleword over and over. A short vector's missing lanes are free to continue it.
static bool repeats_doubleword(const Function *fn, Ref constant, uint64_t *doubleword) {
    const Type type = type_of(fn, constant);
    const uint32_t bits = lane_bits(type), lanes = lane_count(type), period = 64 / bits;
    *doubleword = 0;
    for (uint32_t i = 0; i < period; i++) *doubleword |= const_lane(fn, constant, i % lanes) << i * bits;
    for (uint32_t i = period; i < lanes; i++)
        if (const_lane(fn, constant, i) != const_lane(fn, constant, i - period)) return false;
    return true;
}

static Arg select_vector_constant(Selector *s, Ref constant) {
    const Place nowhere = {0};
    uint64_t doubleword;
    if (repeats_doubleword(s->fn, constant, &doubleword)) {
        if (doubleword == 0 || doubleword == UINT64_MAX)
            return power_emit(s, doubleword ? PPC_ONES : PPC_ZEROS, POWER_BYTES, NULL, 0);
        if (period_bits(doubleword) < 64 || is_cheap_integer((int64_t)doubleword) ||
            find_recipe(s->target, doubleword).splat)
            return power_emit_repeatable(s, PPC_REPEATED_CONSTANT, POWER_BYTES, POWER_VR, nowhere, (int64_t)doubleword);
    }
    const Place place = select_pooled_constant(s, constant, 16);
    if (target_has(s->target, POWER_9)) return power_emit_repeatable(s, PPC_LXV, POWER_BYTES, POWER_VSR, place, 0);
    return power_emit_repeatable(s, PPC_LVX, POWER_BYTES, POWER_VR, place, 0);
}

Arg power_select_constant(Selector *s, Ref constant) {
    const Node node = *node_at(s->fn, constant);
    if (is_vector(node.type)) return select_vector_constant(s, constant);
    if (is_float(node.type)) {
        if (const_bits(&node) == 0) return power_emit(s, PPC_ZEROS, node.type, NULL, 0);
        const Place place = select_pooled_constant(s, constant, type_bytes(node.type));
        return power_emit_repeatable(s, PPC_LF, node.type, POWER_FPR, place, 0);
    }
    const int64_t value = node.type == TYPE_I1 ? (int64_t)const_bits(&node) : const_signed(&node);
    if (fits_signed(value, 16)) return EMIT(s, PPC_LI, TYPE_I64, arg_imm(value));
    return power_emit_repeatable(s, PPC_CONSTANT, TYPE_I64, POWER_GPR, (Place){0}, value);
}
