// memcpy, memmove and memset: in line when the size is small and known or a call is forbidden, else the C library's.
#include "legalize/legalizer.h"

enum { MAX_INLINE_CHUNKS = 8 };

typedef struct {
    Type type;
    uint32_t offset;
} Chunk;

static Type chunk_type(const Builder *b, uint32_t bytes) {
    return bytes <= type_bytes(word_type(b)) ? integer_type(bytes * 8) : vector_type(TYPE_I8, bytes);
}

// Covers the bytes with chunks, of which the last may overlap the one before. `chunks` has room for a few extra.
static uint32_t plan_chunks(const Builder *b, uint32_t bytes, bool may_overlap, Chunk *chunks) {
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < bytes;) {
        const uint32_t left = bytes - offset;
        uint32_t size = min_u32(b->target->vector_bytes, UINT32_C(1) << floor_log2(left));
        if (may_overlap && offset && left < b->target->vector_bytes && !is_power_of_two(left)) {
            size = next_power_of_two(left);
            offset = bytes - size;
        }
        chunks[count++] = (Chunk){chunk_type(b, size), offset};
        offset += size;
    }
    return count;
}

static Ref repeated_byte(Builder *b, Type type, Ref byte) {
    if (is_vector(type)) return build_node(b, OP_SPLAT, 0, type, byte, 0, 0);
    return build_with_const(b, OP_MUL, build_cast(b, OP_ZEXT, type, byte), repeat_bits(1, 8));
}

static void do_in_line(Builder *b, Op op, Ref to, Ref source, uint32_t bytes, uint32_t access) {
    Chunk chunks[2 * MAX_INLINE_CHUNKS];
    Ref values[2 * MAX_INLINE_CHUNKS];
    const uint32_t count = plan_chunks(b, bytes, !(access & ACCESS_VOLATILE), chunks);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = op == OP_MEMSET ? repeated_byte(b, chunks[i].type, source)
                                    : build_load(b, chunks[i].type, source, chunks[i].offset, access);
        if (op != OP_MEMMOVE) build_store(b, values[i], to, chunks[i].offset, access);
    }
    for (uint32_t i = 0; op == OP_MEMMOVE && i < count; i++) build_store(b, values[i], to, chunks[i].offset, access);
}

static uint32_t inline_limit(const Builder *b) { return MAX_INLINE_CHUNKS * b->target->vector_bytes; }

// For memcpy and memset. `end` is a multiple of `step`, and not zero.
static void do_in_loop(Builder *b, Op op, Ref to, Ref source, Ref end, uint32_t step, uint32_t access) {
    const Type word = word_type(b);
    const BlockId loop = function_add_block(b->fn), again = function_add_block(b->fn), done = function_add_block(b->fn);
    Ref offset = build_const(b, word, 0);
    jump_with_values(b, loop, &offset, 1);
    begin_block_with_phis(b, loop, &word, 1, &offset);
    const Ref next_to = build_binary(b, OP_ADD, to, offset);
    do_in_line(b, op, next_to, op == OP_MEMSET ? source : build_binary(b, OP_ADD, source, offset), step, access);
    offset = build_with_const(b, OP_ADD, offset, step);
    build_branch(b, build_icmp(b, ICMP_NE, offset, end), again, done, BRANCH_UNKNOWN);
    builder_begin_block(b, again);
    jump_with_values(b, loop, &offset, 1);
    builder_begin_block(b, done);
}

static void do_without_calling(Builder *b, Op op, Ref to, Ref source, uint64_t bytes, uint32_t access) {
    const uint32_t step = inline_limit(b) / 2;
    const uint64_t looped = bytes <= inline_limit(b) ? 0 : bytes / step * step;
    if (looped) do_in_loop(b, op, to, source, build_const(b, word_type(b), looped), step, access);
    const Ref rest = build_with_const(b, OP_ADD, to, looped);
    if (op != OP_MEMSET) source = build_with_const(b, OP_ADD, source, looped);
    do_in_line(b, op, rest, source, (uint32_t)(bytes - looped), access);
}

void expand_block_operation(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref to = node->args[0], source = node->args[1], size = node->args[2];
    const uint32_t access = node->aux & ACCESS_VOLATILE;
    const bool is_known = op_of(b->fn, size) == OP_CONST;
    const uint64_t bytes = is_known ? const_bits(node_at(b->fn, size)) : UINT64_MAX;
    if (bytes <= inline_limit(b)) {
        do_in_line(b, op, to, source, (uint32_t)bytes, access);
    } else if (!(node->aux & ACCESS_IN_LINE)) {
        const Ref argument = op == OP_MEMSET ? build_cast(b, OP_ZEXT, TYPE_I32, source) : source;
        build_library_call(b, op_name(op), TYPE_VOID, (const Ref[]){to, argument, size}, 3);
    } else if (is_known) {
        do_without_calling(b, op, to, source, bytes, access);
    } else {
        const Conditional has_bytes = begin_if(b, build_icmp(b, ICMP_NE, size, build_const(b, word_type(b), 0)));
        do_in_loop(b, op, to, source, size, 1, access);
        end_if(b, has_bytes, NO_REF, NO_REF);
    }
}

void copy_without_calling(Builder *b, Ref to, Ref from, uint32_t bytes) {
    do_without_calling(b, OP_MEMCPY, to, from, bytes, 0);
}
