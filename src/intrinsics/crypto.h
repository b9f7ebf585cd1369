// Builders for the intrinsics of AES and SHA, which several architectures have, and of GFNI.
#pragma once

#include "intrinsics/intrinsics.h"
#include "ir/crypto.h"

// `op` of the operands' bytes. Its aux is the immediate that follows them, or else `argument`.
IntrinsicBuilder build_on_bytes;

// ARM's rounds begin with the key, and mix the columns in a step of their own.
IntrinsicBuilder build_keyed_round, build_mixing;

// POWER's vncipher has the key before InvMixColumns.
IntrinsicBuilder build_inverse_cipher;

// ARM's, which take and give the fifth word as a scalar.
IntrinsicBuilder build_sha1_rounds, build_sha1_rotation;

IntrinsicBuilder build_x86_sha1_rounds, build_power_sigma;

// SHA-3's, which are plain logic and rotations.
IntrinsicBuilder build_xor_of_three, build_clear_and_xor, build_rotate_and_xor, build_xor_and_rotate;

// The rows that both ARMs have.
#define ARM_CRYPTO(prefix)                                                                                             \
    BUILT(prefix "aese", "v16i8(v16i8,v16i8)", 0, build_keyed_round, AES_ENC_LAST, 0),                                 \
        BUILT(prefix "aesd", "v16i8(v16i8,v16i8)", 0, build_keyed_round, AES_DEC_LAST, 0),                             \
        BUILT(prefix "aesmc", "v16i8(v16i8)", 0, build_mixing, AES_MIX, 0),                                            \
        BUILT(prefix "aesimc", "v16i8(v16i8)", 0, build_mixing, AES_UNMIX, 0),                                         \
        BUILT(prefix "sha1c", "T(T,i32,T)", V128(OF_I32), build_sha1_rounds, NONE, SHA1_CHOICE),                       \
        BUILT(prefix "sha1p", "T(T,i32,T)", V128(OF_I32), build_sha1_rounds, NONE, SHA1_PARITY),                       \
        BUILT(prefix "sha1m", "T(T,i32,T)", V128(OF_I32), build_sha1_rounds, NONE, SHA1_MAJORITY),                     \
        BUILT(prefix "sha1h", "i32(i32)", 0, build_sha1_rotation, NONE, 0),                                            \
        AS_OP(prefix "sha1su0", "T(T,T,T)", V128(OF_I32), SHA1SU0),                                                    \
        AS_OP(prefix "sha1su1", "T(T,T)", V128(OF_I32), SHA1SU1),                                                      \
        AS_OP(prefix "sha256h", "T(T,T,T)", V128(OF_I32), SHA256H),                                                    \
        AS_OP(prefix "sha256h2", "T(T,T,T)", V128(OF_I32), SHA256H2),                                                  \
        AS_OP(prefix "sha256su0", "T(T,T)", V128(OF_I32), SHA256SU0),                                                  \
        AS_OP(prefix "sha256su1", "T(T,T,T)", V128(OF_I32), SHA256SU1)
