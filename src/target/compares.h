// Other ways to put an integer compare, which any target's selection may use.
#pragma once

#include "ir/function.h"

// Whether a compare instruction can hold this constant of so many bits.
typedef bool FitsCompare(uint64_t constant, uint32_t bits);

// Turns x < k into x <= k - 1 and the like, if only that neighbour of the bound fits. Returns whether it has.
static inline bool nudge_bound(uint32_t *predicate, uint64_t *bound, uint32_t bits, FitsCompare *fits) {
    if (icmp_is_equality(*predicate) || fits(*bound, bits)) return false;
    const uint32_t order = icmp_as_signed(*predicate);
    const bool goes_down = order == ICMP_SLT || order == ICMP_SGE;
    const uint64_t other = (goes_down ? *bound - 1 : *bound + 1) & low_mask(bits);
    const uint64_t least = icmp_is_signed(*predicate) ? UINT64_C(1) << (bits - 1) : 0;
    if ((goes_down ? *bound : other) == least || !fits(other, bits)) return false;
    *predicate = icmp_negated(icmp_swapped(*predicate));
    *bound = other;
    return true;
}

// A compare of two integers of two words each, as a subtraction with borrow finds it: x < y, or the negation of that.
typedef struct {
    Ref x_low, y_low, x_high, y_high;
    Ref tie; // the `and` that decides when the high words are equal
    bool is_signed, is_negated;
} WideCompare;

// Recognizes the legalizer's `high < high' || (high == high' && low < low')`, and its kin, in an `or` of two i1s.
bool match_wide_compare(const Function *fn, const Node *either, WideCompare *compare);
