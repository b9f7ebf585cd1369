// Recognizes the compares of integers that the legalizer has cut in two.
#include "target/compares.h"

static bool is_strict(uint32_t predicate) {
    const uint32_t order = icmp_as_unsigned(predicate);
    return order == ICMP_ULT || order == ICMP_UGT;
}

static bool are_parts_of_order(const Node *high, const Node *same, const Node *low) {
    if (high->op != OP_ICMP || same->op != OP_ICMP || low->op != OP_ICMP) return false;
    if (same->aux != ICMP_EQ || !is_strict(high->aux) || !icmp_is_unsigned(low->aux)) return false;
    return (same->args[0] == high->args[0] && same->args[1] == high->args[1]) ||
           (same->args[0] == high->args[1] && same->args[1] == high->args[0]);
}

bool match_wide_compare(const Function *fn, const Node *either, WideCompare *compare) {
    for (uint32_t turn = 0; turn < 4; turn++) {
        const Ref tie = either->args[turn / 2];
        if (op_of(fn, tie) != OP_AND) continue;
        const Node *high = node_at(fn, either->args[1 - turn / 2]), *low = node_at(fn, arg_of(fn, tie, 1 - turn % 2));
        if (!are_parts_of_order(high, node_at(fn, arg_of(fn, tie, turn % 2)), low)) continue;
        const bool is_negated = !is_strict(low->aux), swaps_low = low->aux == ICMP_UGT || low->aux == ICMP_ULE;
        const bool swaps_high = (icmp_as_unsigned(high->aux) == ICMP_UGT) != is_negated;
        *compare = (WideCompare){.x_low = low->args[swaps_low],
                                 .y_low = low->args[!swaps_low],
                                 .x_high = high->args[swaps_high],
                                 .y_high = high->args[!swaps_high],
                                 .tie = tie,
                                 .is_signed = icmp_is_signed(high->aux),
                                 .is_negated = is_negated};
        return true;
    }
    return false;
}
