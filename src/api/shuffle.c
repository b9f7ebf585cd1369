// The public way to have a shuffle explained.
#include "api/context.h"
#include "shuffle/explain.h"

static const char *explain(riffle_context *context, const char *type, const char *mask, riffle_shuffle_format format) {
    if (!type || !mask || (unsigned)format > RIFFLE_SHUFFLE_IR)
        fail(&context->errors, ERROR_INVALID, NO_POSITION, "a shuffle needs a type, a mask and a format");
    const WrittenShuffle shuffle = read_shuffle(type, mask, &context->errors);
    arena_reset(&context->scratch);
    const Target target = context_target(context);
    Text text = {&context->scratch, {0}};
    if (format == RIFFLE_SHUFFLE_IR)
        write_shuffle_ir(&text, &shuffle);
    else if (format == RIFFLE_SHUFFLE_C)
        write_shuffle_c(&text, &shuffle, &target);
    else
        write_shuffle_diagram(&text, &shuffle, &target, format == RIFFLE_SHUFFLE_COLOURED_DIAGRAM);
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
