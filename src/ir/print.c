// Writes a function's blocks in the order of their numbers, with constants and addresses spelled out where used.
#include "ir/print.h"

#include "ir/constant.h"

#include <inttypes.h>
#include <stdio.h>

TypeName type_name(Type type) {
    TypeName name = {"void"};
    if (type == TYPE_VOID) return name;
    char lane[8];
    if (is_float(type))
        (void)snprintf(lane, sizeof lane, "%s", lane_bits(type) == 32 ? "float" : "double");
    else
        (void)snprintf(lane, sizeof lane, "i%" PRIu32, lane_bits(type));
    if (is_vector(type))
        (void)snprintf(name.chars, sizeof name.chars, "<%" PRIu32 " x %s>", lane_count(type), lane);
    else
        memcpy(name.chars, lane, strlen(lane) + 1);
    return name;
}

static void print_lane(Text *text, Type type, const uint64_t *words) {
    if (is_float(type) || lane_words(type) > 1) {
        text_add(text, "0x");
        for (uint32_t i = lane_words(type); i-- > 0;)
            text_format(text, "%0*" PRIx64, i + 1 < lane_words(type) ? 16 : 1, words[i]);
    } else {
        text_format(text, "%" PRId64, lane_bits(type) == 1 ? (int64_t)*words : sign_extend(*words, lane_bits(type)));
    }
}

static void print_value(Text *text, const Function *fn, Ref ref) {
    if (ref == NO_REF || ref >= fn->nodes.count || !op_has(op_of(fn, ref), FLOATS_FREE)) {
        text_format(text, "%%%" PRIu32, ref);
        return;
    }
    const Node *node = node_at(fn, ref);
    if (node->op == OP_SYMBOL) {
        text_format(text, "@%s", symbol_at(fn->module, node->args[0])->name);
        if (node->args[1]) text_format(text, "%+" PRId32, (int32_t)node->args[1]);
    } else if (node->op == OP_CONST) {
        text_format(text, "%s ", type_name(node->type).chars);
        print_lane(text, node->type, &(uint64_t){const_bits(node)});
    } else if (node->op == OP_CONST_DATA) {
        const uint64_t *words = interned(&fn->module->pool, node->args[0])->bytes;
        text_format(text, "%s <", type_name(node->type).chars);
        for (uint32_t i = 0; i < lane_count(node->type); i++, words += lane_words(node->type)) {
            if (i) text_add(text, ", ");
            print_lane(text, node->type, words);
        }
        text_add(text, ">");
    } else if (node->op == OP_UNDEF) {
        text_format(text, "%s undef", type_name(node->type).chars);
    } else {
        text_format(text, "%s(%" PRId32 ")", op_name((Op)node->op), (int32_t)node->args[0]);
    }
}

static bool has_op_in_aux(Op op) {
    return op == OP_REDUCE || op == OP_PAIRWISE || (op >= OP_ROUND_TO_HALF && op <= OP_HALF_ACROSS) || op == OP_X87;
}

static void print_aux(Text *text, const Node *node) {
    static const char integer[][4] = {"eq", "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule"};
    const Op op = (Op)node->op;
    if ((op == OP_ICMP || op == OP_ICMP_MASK) && node->aux < COUNT_OF(integer))
        text_format(text, ".%s", integer[node->aux]);
    else if ((op == OP_FCMP || op == OP_FCMPS || op == OP_FCMP_MASK || op == OP_HALF_MASK) && node->aux <= FCMP_TRUE)
        text_format(text, ".%s", fcmp_name(node->aux));
    else if (has_op_in_aux(op) && node->aux < OP_COUNT)
        text_format(text, ".%s", op_name((Op)node->aux));
    else if (node->aux)
        text_format(text, ".%#x", node->aux);
}

static void print_mask(Text *text, const Function *fn, const Node *node) {
    const int32_t *mask = shuffle_mask(fn, node);
    for (uint32_t i = 0; i < lane_count(node->type); i++) {
        text_add(text, i ? " " : ", [");
        if (mask[i] < 0)
            text_add(text, mask[i] == MASK_ZERO ? "z" : "u");
        else
            text_format(text, "%" PRId32, mask[i]);
    }
    text_add(text, "]");
}

// The args that are not values.
static void print_numbers(Text *text, const Function *fn, const Node *node) {
    const Op op = (Op)node->op;
    if (op == OP_SHUFFLE) {
        print_mask(text, fn, node);
        return;
    }
    if (op_has(op, HAS_LIST) || op_has(op, ENDS_BLOCK)) return;
    uint32_t end = 3;
    while (end && !node->args[end - 1]) end--;
    if (op == OP_PARAM || op == OP_PHI || op == OP_RESULT || op == OP_SLICE || op == OP_SPLAT_LANE)
        end = op_operand_count(op) + 1;
    for (uint32_t i = op_operand_count(op); i < end; i++)
        text_format(text, "%s#%" PRIu32, i ? ", " : " ", node->args[i]);
}

static void print_node(Text *text, const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    text_add(text, "    ");
    if (node->type != TYPE_VOID || node->op == OP_CALL || node->op == OP_ASSEMBLY)
        text_format(text, "%%%" PRIu32 ": %s = ", ref, type_name(node->type).chars);
    text_add(text, op_name((Op)node->op));
    print_aux(text, node);
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        text_add(text, i ? ", " : " ");
        print_value(text, fn, node->args[i]);
    }
    print_numbers(text, fn, node);
    const List list = node_list(fn, node);
    for (uint32_t i = 0; i < list.count; i++) {
        text_add(text, i ? ", " : " (");
        print_value(text, fn, list.items[i]);
    }
    if (list.count) text_add(text, ")");
}

void print_function(Text *text, const Function *fn) {
    text_format(text, "function @%s {\n", symbol_at(fn->module, fn->symbol)->name);
    for (uint32_t i = 0; i < fn->slots.count; i++)
        text_format(text, "    slot(%" PRIu32 "): %" PRIu32 " bytes, aligned to %" PRIu32 "\n", i,
                    fn->slots.items[i].size, fn->slots.items[i].alignment);
    for (BlockId id = 0; id < fn->blocks.count; id++) {
        const Block block = fn->blocks.items[id];
        if (block.last == NO_REF) continue;
        text_format(text, "b%" PRIu32 ":", id);
        for (Ref ref = block.first; ref <= block.last; ref++) {
            if (op_has(op_of(fn, ref), FLOATS_FREE) || op_of(fn, ref) == OP_NONE) continue;
            text_add(text, "\n");
            print_node(text, fn, ref);
        }
        const List successors = block_successors(fn, id);
        for (uint32_t i = 0; i < successors.count; i++)
            text_format(text, "%sb%" PRIu32, i ? ", " : " -> ", successors.items[i]);
        text_add(text, "\n");
    }
    text_add(text, "}\n");
}
