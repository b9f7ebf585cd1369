// Finds the stack slots that are only read and written at fixed places, and cuts each into the pieces that can be
// values.
#pragma once

#include "ir/cfg.h"

// The most that one memcpy or memset may touch.
enum { MOST_PIECES_AT_ONCE = 64 };

typedef struct {
    uint32_t slot, offset, size;
    Type type;
} Piece;

typedef struct {
    uint32_t slot; // plus one; 0 for any other address
    uint32_t offset;
} SlotOffset;

typedef struct {
    SlotOffset at;
    uint32_t size;
    Type type; // TYPE_VOID for memcpy and its kin
    BlockId block;
    uint32_t previous; // of the same slot, plus one
    bool writes;
} SlotAccess;

typedef struct {
    uint32_t first, end;
} PieceRange;

typedef struct {
    bool is_cut;
    bool is_uniform;       // all its accesses are loads and stores of one size, at its start
    uint32_t last_access;  // plus one
    uint32_t unknown_uses; // of its addresses
    PieceRange pieces;     // in order. Bytes that nothing reads may be in none.
} CutSlot;

typedef struct {
    SlotOffset *addresses; // by Ref
    CutSlot *slots;
    ARRAY(Piece) pieces;
    ARRAY(SlotAccess) accesses; // block by block; those of slots that are not cut too
} Pieces;

// The function has its `uses`. Returns whether any slot is cut.
bool find_pieces(const Function *fn, const Cfg *cfg, Pieces *found, Arena *arena);

// Those that have any of these bytes.
PieceRange pieces_under(const Pieces *pieces, SlotOffset at, uint32_t size);
