// A machine function of one block, built by hand, for planting faults that `-verify` is to find.
#pragma once

#include "ir/module.h"
#include "machine/model.h"
#include "target/registry.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

typedef struct {
    Errors errors;
    Arena arena;
    Target target;
    MachineFunction mf;
    InstArray *insts;
} Bench;

static inline void open_bench(Bench *bench, const char *triple, const char *cpu) {
    *bench = (Bench){.arena = {.errors = &bench->errors}};
    const Platform platform = find_platform(triple, NULL, &bench->errors, NO_POSITION);
    bench->target = choose_target(platform, cpu_features(platform, cpu, &bench->errors), NULL, &bench->errors).target;
    bench->target.checks_itself = true;
    bench->target.optimization = 2;
    Module *module = module_create(&bench->arena, bench->target.layout);
    bench->mf = (MachineFunction){.fn = function_create(module, &bench->arena, module_symbol(module, "f", 1), 0),
                                  .target = &bench->target,
                                  .arena = &bench->arena,
                                  .frame = {.locals_alignment = 16}};
    ARRAY_PUSH(&bench->arena, bench->mf.blocks, (MachineBlock){.loop = NO_BLOCK, .outer_loop = NO_BLOCK});
    machine_new_vreg(&bench->mf, 0, TYPE_VOID);
    bench->insts = &bench->mf.blocks.items[0].insts;
}

static inline MachineInst *append(Bench *bench, uint32_t opcode, Type type, const Operand *operands, uint32_t count) {
    MachineInst *inst = machine_append(&bench->mf, bench->insts, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = operands[i];
    return inst;
}

#define APPEND(bench, opcode, type, ...)                                                                               \
    append(bench, opcode, type, (const Operand[]){__VA_ARGS__}, COUNT_OF(((const Operand[]){__VA_ARGS__})))

// Runs the work, and closes the bench. It must fail with a message that has `complaint`; or if that is null, not fail.
static inline void expect(Bench *bench, void (*work)(Bench *bench), const char *complaint) {
    if (!setjmp(bench->errors.escape)) work(bench);
    arena_free(&bench->arena);
    assert_int_equal(bench->errors.kind, complaint ? ERROR_INTERNAL : ERROR_NONE);
    if (complaint) assert_non_null(strstr(bench->errors.message, complaint));
}
