// The rewrites that AArch64 and ARMv7 share. A target tries its own rules first.
#pragma once

#include "ir/target.h"

// For Arch.split: steps that keep whole registers busy, for vectors wider than one.
Ref neon_split(Builder *b, const Node *node);

// For Arch.lower. Afterward, a vector extension or truncation doubles or halves its lanes, a vector shift that is not
// one of NEON's has one constant count, icmp_mask is never `ne`, and fcmp_mask is `oeq`, `ogt`, `oge`, `olt` or `ole`.
Ref neon_lower(Builder *b, const Node *node);

// Gives each negative lane the weight of its bit within a byte.
Ref neon_weighed_signs(Builder *b, Ref x);

// The sign bits of 16 or 32 bytes, by pairwise sums of vectors of `pairwise_bytes`.
Ref neon_byte_signs(Builder *b, Ref x, uint32_t pairwise_bytes);
