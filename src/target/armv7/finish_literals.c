// Places the constants and addresses that finished code loads in pools among its instructions. A pool goes where
// control cannot reach it, if such a place comes soon enough; otherwise a branch leads around it.
#include "machine/frame.h"
#include "machine/inline_assembly.h"
#include "target/armv7/finish_expand.h"

enum {
    PC_AHEAD = 8,
    VLDR_REACH = 1020,
    LDR_REACH = 4092,
    MARGIN = 64, // covers a branch, and the longest run of attached instructions
    EARLY = 512, // a pool takes a free place once its limit is this near
};

typedef struct {
    InstArray *insts;
    uint32_t index, position;
    uint32_t offset; // of its literal within the pool
} Load;

typedef struct {
    MachineFunction *mf;
    ARRAY(Load) loads;
    InstArray words;
    uint32_t position; // of the next instruction
    uint32_t limit;    // the last position at which the pool may start
} Pool;

static uint32_t add_constant(Pool *pool, const MachineInst *load) {
    const uint32_t count = lane_bytes(load->type) / 4;
    const uint8_t *bytes =
        (const uint8_t *)interned(&pool->mf->fn->module->pool, load->place.id)->bytes + load->place.offset;
    int64_t values[2] = {0, 0};
    for (uint32_t i = 0; i < count * 4; i++) values[i / 4] |= (int64_t)bytes[i] << i % 4 * 8;
    const MachineInst *words = pool->words.items;
    for (uint32_t i = 0; i + count <= pool->words.count; i++) {
        const MachineInst *last = &words[i + count - 1];
        if (words[i].imm == values[0] && last->imm == values[count - 1] && !words[i].place.kind && !last->place.kind)
            return i * 4;
    }
    for (uint32_t i = 0; i < count; i++) machine_append(pool->mf, &pool->words, ARM_WORD, TYPE_I32, 0)->imm = values[i];
    return (pool->words.count - count) * 4;
}

// The instruction after the load adds the program counter. The pool's own position is added once it is known.
static uint32_t add_address(Pool *pool, const MachineInst *load) {
    const uint32_t offset = pool->words.count * 4;
    Place place = load->place;
    if (place.mode != ARM_REFERENCE_TLS_LOCAL)
        place.offset = (int32_t)((uint32_t)place.offset + offset - (pool->position + 4 + PC_AHEAD));
    machine_append(pool->mf, &pool->words, ARM_WORD, TYPE_I32, 0)->place = place;
    return offset;
}

static void add_load(Pool *pool, InstArray *out, const MachineInst *load) {
    const uint32_t offset = load->opcode == ARM_VLDR ? add_constant(pool, load) : add_address(pool, load);
    const uint32_t reach = load->opcode == ARM_VLDR ? VLDR_REACH : LDR_REACH;
    pool->limit = min_u32(pool->limit, pool->position + PC_AHEAD + reach - offset);
    ARRAY_PUSH(pool->mf->arena, pool->loads, (Load){out, out->count, pool->position, offset});
}

static void flush(Pool *pool, InstArray *out, bool is_reachable) {
    const uint32_t bytes = pool->words.count * 4;
    if (is_reachable) {
        armv7_put((Assembler){pool->mf, out}, ARM_B, TYPE_VOID, bytes + 4, NULL, 0);
        pool->position += 4;
    }
    for (const Load *load = pool->loads.items; load < pool->loads.items + pool->loads.count; load++) {
        MachineInst *inst = &load->insts->items[load->index];
        inst->place = (Place){0};
        frame_rebase(pool->mf, inst, ARM_PC, (int32_t)(pool->position + load->offset - load->position - PC_AHEAD));
    }
    pool->words.items[0].condition |= ARM_POOL_BEGINS;
    ARRAY_LAST(pool->words).condition |= ARM_POOL_ENDS;
    for (MachineInst *word = pool->words.items; word < pool->words.items + pool->words.count; word++) {
        if (word->place.kind != PLACE_NONE && word->place.mode != ARM_REFERENCE_TLS_LOCAL)
            word->place.offset = (int32_t)((uint32_t)word->place.offset + pool->position);
        ARRAY_PUSH(pool->mf->arena, *out, *word);
    }
    pool->position += bytes;
    pool->loads.count = pool->words.count = 0;
    pool->limit = UINT32_MAX;
}

static bool loads_literal(const MachineInst *inst) {
    return (inst->opcode == ARM_VLDR || inst->opcode == ARM_LDR) && inst->place.kind != PLACE_REGISTER;
}

static bool never_falls_through(const MachineInst *inst) {
    return inst->opcode == MI_JUMP || (inst->flags & INST_BRANCHES && inst->condition == ARM_ALWAYS);
}

static bool is_full(const Pool *pool) {
    return pool->position + MARGIN > pool->limit || pool->words.count * 4 + MARGIN > VLDR_REACH;
}

// No pool can lie within a statement of assembly, and no load may reach across one whose size is yet to be seen.
static void pass_statement(Pool *pool, InstArray *out, const MachineInst *inst) {
    const uint32_t size = pool->mf->reader->read(pool->mf, inst);
    if (pool->words.count && (uint64_t)pool->position + size + MARGIN > pool->limit) flush(pool, out, true);
    ARRAY_PUSH(pool->mf->arena, *out, *inst);
    if (size != VARYING_SIZE) pool->position += size;
}

static void place_in_block(Pool *pool, InstArray *insts) {
    const InstArray old = *insts;
    uint32_t first = 0;
    while (first < old.count && !loads_literal(&old.items[first]) && old.items[first].opcode != MI_ASSEMBLY) first++;
    if (first == old.count && (uint64_t)pool->position + (uint64_t)old.count * 4 + MARGIN <= pool->limit) {
        pool->position += old.count * 4;
        return;
    }
    *insts = (InstArray){0};
    ARRAY_RESERVE(pool->mf->arena, *insts, old.count + 8);
    for (const MachineInst *inst = old.items; inst < old.items + old.count; inst++) {
        if (inst->opcode == MI_ASSEMBLY) {
            pass_statement(pool, insts, inst);
            continue;
        }
        if (!(inst->flags & ARM_INST_ATTACHED) && is_full(pool)) flush(pool, insts, true);
        if (loads_literal(inst)) add_load(pool, insts, inst);
        ARRAY_PUSH(pool->mf->arena, *insts, *inst);
        pool->position += 4;
    }
}

void armv7_place_literals(MachineFunction *mf) {
    Pool pool = {.mf = mf, .limit = UINT32_MAX};
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        MachineBlock *block = &mf->blocks.items[mf->layout.items[rank]];
        block->alignment = 0;
        place_in_block(&pool, &block->insts);
        if (pool.words.count == 0) continue;
        const bool is_free_place = block->insts.count && never_falls_through(&ARRAY_LAST(block->insts));
        if (rank + 1 == mf->layout.count || (is_free_place && pool.position + EARLY > pool.limit))
            flush(&pool, &block->insts, false);
    }
}
