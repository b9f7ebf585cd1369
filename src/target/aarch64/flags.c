// Drops the compares whose flags are there already, or that an addition or subtraction can set on its way.
#include "target/aarch64/aarch64.h"

enum { WINDOW = 8 };

// The rows from ADD to SUB_EXT are followed by those that also set the flags, and then by those that only do.
static bool is_compare(uint32_t opcode) { return opcode >= A64_CMN && opcode <= A64_CMP_EXT; }
static bool is_test(uint32_t opcode) {
    return is_compare(opcode) || opcode == A64_TST || opcode == A64_TST_IMM || opcode == A64_FCMP ||
           opcode == A64_FCMP_ZERO;
}

static bool reads_the_same(const MachineInst *test, const MachineInst *other, uint32_t first_use) {
    if (other->type != test->type || other->imm != test->imm || other->condition != test->condition) return false;
    for (uint32_t i = 0; i < test->operand_count; i++)
        if (!test->operands[i].vreg || test->operands[i].vreg != other->operands[first_use + i].vreg) return false;
    return true;
}

static bool is_covered(const MachineInst *test, MachineInst *earlier, bool may_set_flags) {
    if (earlier->opcode == test->opcode) return reads_the_same(test, earlier, 0);
    if (!is_compare(test->opcode)) return false;
    const uint32_t variant = test->opcode - (uint32_t)A64_CMN;
    const bool is_plain = may_set_flags && earlier->opcode == A64_ADD + variant;
    if ((!is_plain && earlier->opcode != A64_ADDS + variant) || !reads_the_same(test, earlier, 1)) return false;
    earlier->opcode = (uint16_t)(A64_ADDS + variant);
    earlier->flags |= INST_WRITES_FLAGS;
    return true;
}

bool aarch64_share_flags(InstArray *insts) {
    bool has_dropped = false;
    for (uint32_t i = 1; i < insts->count; i++) {
        MachineInst *test = &insts->items[i];
        if (!is_test(test->opcode)) continue;
        bool are_read = false;
        for (uint32_t back = 1; back <= min_u32(i, WINDOW); back++) {
            MachineInst *earlier = test - back;
            if (is_covered(test, earlier, !are_read)) {
                *test = (MachineInst){.opcode = MI_NOTHING};
                has_dropped = true;
                break;
            }
            if (earlier->flags & INST_WRITES_FLAGS) break;
            are_read |= (earlier->flags & INST_READS_FLAGS) != 0;
        }
    }
    return has_dropped;
}
