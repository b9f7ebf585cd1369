// The public way to have a shuffle explained.
#include "api/context.h"
#include "machine/wide_planner.h"

static const char *explain(riffle_context *context, const char *type, const char *mask, riffle_shuffle_format format) {
    if (!type || !mask || (unsigned)format > RIFFLE_SHUFFLE_IR)
        fail(&context->errors, ERROR_INVALID, NO_POSITION, "a shuffle needs a type, a mask and a format");
    const WrittenShuffle shuffle = read_shuffle(type, mask, &context->errors);
    arena_reset(&context->scratch);
    const Target target = context_target(context);
    Text text = {&context->scratch, {0}};
    const WidePlanner *wide = type_bytes(shuffle.type) > MASK_BYTES ? target.arch->moves->wide_planner : NULL;
    if (format == RIFFLE_SHUFFLE_IR)
        write_shuffle_ir(&text, &shuffle);
    else if (type_bytes(shuffle.type) > max_u32(target.vector_bytes, MASK_BYTES))
        fail(&context->errors, ERROR_INVALID, NO_POSITION,
             "a shuffle of 512 bits needs a CPU with AVX-512, such as x86-64-v4");
    else if (wide && lane_bits(shuffle.type) < 32 && target.mask_lanes < lane_count(shuffle.type))
        fail(&context->errors, ERROR_INVALID, NO_POSITION,
             "a shuffle of 512 bits with lanes of i8 or i16 needs AVX512BW");
    else if (format == RIFFLE_SHUFFLE_C)
        (wide ? wide->write_c : write_shuffle_c)(&text, &shuffle, &target);
    else
        (wide ? wide->write_diagram : write_shuffle_diagram)(&text, &shuffle, &target,
                                                             format == RIFFLE_SHUFFLE_COLOURED_DIAGRAM);
    return text.chars.items;
}

const char *riffle_explain_shuffle(riffle_context *context, const char *type, const char *mask,
                                   riffle_shuffle_format format) {
    if (API_FAILED(context)) {
        context_record_error(context);
        return NULL;
    }
    return explain(context, type, mask, format);
}
