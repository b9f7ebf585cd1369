// Value types: an integer or a float, alone or as the lanes of a vector, packed into 32 bits.
// Pointers are integers, and aggregates are taken apart before they reach the IR.
#pragma once

#include "base/bits.h"

// Bits 0-2: LaneKind. Bit 3: vector. Bits 4-15: bits in a lane. Bits 16-31: lanes, 1 for a scalar.
typedef uint32_t Type;

typedef enum { LANE_ODD, LANE_I1, LANE_I8, LANE_I16, LANE_I32, LANE_I64, LANE_F32, LANE_F64 } LaneKind;

enum {
    TYPE_VECTOR_FLAG = 8,
    TYPE_VOID = 0,
    TYPE_I1 = 1 << 16 | 1 << 4 | LANE_I1,
    TYPE_I8 = 1 << 16 | 8 << 4 | LANE_I8,
    TYPE_I16 = 1 << 16 | 16 << 4 | LANE_I16,
    TYPE_I32 = 1 << 16 | 32 << 4 | LANE_I32,
    TYPE_I64 = 1 << 16 | 64 << 4 | LANE_I64,
    TYPE_F32 = 1 << 16 | 32 << 4 | LANE_F32,
    TYPE_F64 = 1 << 16 | 64 << 4 | LANE_F64,
};

// What input may use. Expansions may go on to double either.
enum { MAX_INTEGER_BITS = 1024, MAX_LANES = 4096 };

#define VECTOR_TYPE(lane, lanes) ((Type)(lanes) << 16 | ((Type)(lane) & 0xFFFFU) | TYPE_VECTOR_FLAG)

static inline LaneKind lane_kind(Type type) { return (LaneKind)(type & 7); }
static inline uint32_t lane_bits(Type type) { return type >> 4 & 0xFFF; }
static inline uint32_t lane_bytes(Type type) { return (lane_bits(type) + 7) / 8; }
static inline uint32_t lane_count(Type type) { return type >> 16; }
static inline uint32_t type_bits(Type type) { return lane_bits(type) * lane_count(type); }
static inline uint32_t type_bytes(Type type) { return (type_bits(type) + 7) / 8; }
static inline bool is_vector(Type type) { return type & TYPE_VECTOR_FLAG; }
static inline bool is_float(Type type) { return lane_kind(type) >= LANE_F32; }
static inline bool is_integer(Type type) { return type != TYPE_VOID && !is_float(type); }

static inline bool is_mask(Type type) { return is_vector(type) && lane_kind(type) == LANE_I1; }
// Whether it is a vector of lanes that a register can have.
static inline bool has_plain_lanes(Type type) { return is_vector(type) && lane_kind(type) >= LANE_I8; }

// One bit for each pairing of a LaneKind with scalar or vector: what a rule's type filter tests.
static inline uint32_t type_class(Type type) { return UINT32_C(1) << (type & 15); }

static inline Type integer_type(uint32_t bits) {
    LaneKind kind = bits == 1 ? LANE_I1 : LANE_ODD;
    if (bits >= 8 && bits <= 64 && is_power_of_two(bits)) kind = (LaneKind)(floor_log2(bits) - 1);
    return UINT32_C(1) << 16 | bits << 4 | kind;
}

// Of a float lane, without the implicit leading one.
static inline uint32_t fraction_bits(Type type) { return lane_bits(type) == 32 ? 23 : 52; }

static inline Type float_type(uint32_t bits) { return bits == 32 ? TYPE_F32 : TYPE_F64; }
static inline Type lane_type(Type type) { return UINT32_C(1) << 16 | (type & 0xFFFF & ~(Type)TYPE_VECTOR_FLAG); }

// `lane` may be a vector type, whose lane type is taken.
static inline Type vector_type(Type lane, uint32_t lanes) { return VECTOR_TYPE(lane, lanes); }

// As many lanes of `lane` as fill `bytes`.
static inline Type vector_of_bytes(Type lane, uint32_t bytes) {
    return vector_type(lane, (bytes * 8 + lane_bits(lane) - 1) / lane_bits(lane));
}

// The same shape, scalar or vector, with other lanes.
static inline Type with_lane(Type type, Type lane) {
    return is_vector(type) ? vector_type(lane, lane_count(type)) : lane_type(lane);
}

static inline Type with_lane_bits(Type type, uint32_t bits) { return with_lane(type, integer_type(bits)); }
static inline Type as_integer(Type type) { return with_lane_bits(type, lane_bits(type)); }
static inline Type as_float(Type type) { return with_lane(type, float_type(lane_bits(type))); }

static inline Type widened(Type type) {
    return is_float(type) ? with_lane(type, TYPE_F64) : with_lane_bits(type, lane_bits(type) * 2);
}

static inline Type narrowed(Type type) {
    return is_float(type) ? with_lane(type, TYPE_F32) : with_lane_bits(type, lane_bits(type) / 2);
}

// Constants and the interpreter hold each lane in whole 64-bit words, least significant first, unused bits zero.
static inline uint32_t lane_words(Type type) { return (lane_bits(type) + 63) / 64; }
static inline uint32_t type_words(Type type) { return lane_words(type) * lane_count(type); }
