// Arithmetic in AES's field, on vectors of bytes. No address and no branch depends on a byte.
#pragma once

#include "ir/builder.h"

// A function of a byte: the xor of `addend`, and of the column of each bit that is set.
typedef struct {
    uint8_t columns[8];
    uint8_t addend;
} AffineMap;

AffineMap affine_composition(const AffineMap *outer, const AffineMap *inner);

Ref build_affine(Builder *b, Ref x, const AffineMap *map);

// With a matrix for each eight bytes, as gf_affine takes them.
Ref build_affine_by_matrices(Builder *b, Ref x, Ref matrices);

Ref build_field_double(Builder *b, Ref x);
Ref build_field_product(Builder *b, Ref x, Ref y);

// after(1 / before(x)), where 1 / 0 is 0.
Ref build_field_inverse(Builder *b, Ref x, const AffineMap *before, const AffineMap *after);
