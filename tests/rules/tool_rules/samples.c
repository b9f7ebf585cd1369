// Takes instances from real IR, for operations with types of their own and for shapes that chance does not make.
#include "checker.h"

#include "text/reader.h"

enum { MAX_SAMPLE_NODES = 256, MAX_LIST = 64 };

void read_samples(Samples *samples, const Target *target, const char *text, Arena *arena, Arena *scratch) {
    Module *module = samples->module = module_create(arena, target->layout);
    read_module(module, target->arch->isa, (Source){text, (uint32_t)strlen(text)}, (ForeignAbi){0}, scratch);
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        const Function *fn = symbol_at(module, id)->function;
        for (Ref ref = 1; fn && ref < min_u32(fn->nodes.count, MAX_SAMPLE_NODES); ref++)
            ARRAY_PUSH(arena, samples->by_op[op_of(fn, ref)], (Sample){fn, ref});
    }
}

// What is not computed purely from other values becomes a parameter.
static Ref copy_node(Builder *b, const Function *from, Ref ref, Ref *copies) { // NOLINT(misc-no-recursion)
    if (copies[ref] != NO_REF) return copies[ref];
    Node node = *node_at(from, ref);
    const List list = node_list(from, &node);
    const bool is_kept = is_constant(from, ref) || node.op == OP_UNDEF || node.op == OP_SYMBOL ||
                         (op_is_pure((Op)node.op) && list.count + op_operand_count((Op)node.op) > 0);
    if (!is_kept || list.count > MAX_LIST) return copies[ref] = new_parameter(b, node.type);
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++)
        node.args[i] = copy_node(b, from, node.args[i], copies);
    Ref items[MAX_LIST];
    for (uint32_t i = 0; i < list.count; i++) items[i] = copy_node(b, from, list.items[i], copies);
    if (list.count) node.args[1] = function_add_list(b->fn, items, list.count);
    return copies[ref] = builder_emit(b, &node);
}

Ref build_sample(Builder *b, Random *random, const Samples *samples, Op op) {
    if (!samples->by_op[op].count) return NO_REF;
    const Sample sample = samples->by_op[op].items[random_below(random, samples->by_op[op].count)];
    Ref copies[MAX_SAMPLE_NODES] = {NO_REF};
    return copy_node(b, sample.fn, sample.ref, copies);
}
