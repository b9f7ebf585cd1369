// Contexts: their settings, and the errors and warnings that they report.
#include "api/context.h"

#include "base/text.h"
#include "bitcode/bitcode.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)RIFFLE_INVALID == ERROR_INVALID && (int)RIFFLE_UNSUPPORTED == ERROR_UNSUPPORTED &&
                   (int)RIFFLE_LIMIT == ERROR_LIMIT && (int)RIFFLE_OUT_OF_MEMORY == ERROR_OUT_OF_MEMORY &&
                   (int)RIFFLE_INTERNAL == ERROR_INTERNAL,
               "the public error kinds are the internal ones");

enum { DEFAULT_OPTIMIZATION = 2, HIGHEST_OPTIMIZATION = 3 };

const char *riffle_version(void) { return RIFFLE_VERSION; }

char *locate_in_source(riffle_diagnostic *diagnostic, Source source, Position position) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    diagnostic->line = diagnostic->column = 0;
    diagnostic->source_line = "";
    if (!source.text || position > source.size || is_bitcode(source)) return NULL;

    const char *start = source.text, *at = source.text + position;
    if (position >= 3 && memcmp(start, byte_order_mark, 3) == 0) start += 3;
    diagnostic->line = 1;
    const int line_end = memchr(source.text, '\n', source.size) ? '\n' : '\r';
    for (const char *end; (end = memchr(start, line_end, (size_t)(at - start))); start = end + 1) diagnostic->line++;
    diagnostic->column = (uint32_t)(at - start) + 1;
    char *line = strndup(start, strcspn(start, "\r\n"));
    if (line) diagnostic->source_line = line;
    return line;
}

static void forward_warning(void *listener, Position position, const char *message) {
    const riffle_context *context = listener;
    if (!context->on_warning) return;
    riffle_diagnostic warning = {.kind = RIFFLE_OK, .message = message};
    char *line = locate_in_source(&warning, context->source, position);
    context->on_warning(context->warning_user, &warning);
    free(line);
}

riffle_context *riffle_context_create(void) {
    riffle_context *context = calloc(1, sizeof *context);
    if (!context) return NULL;
    context->errors.on_warning = forward_warning;
    context->errors.listener = context;
    context->scratch.errors = context->names.errors = context->linking.errors = &context->errors;
    shuffle_memory_init(&context->shuffles, &context->errors);
    context->settings = (Settings){.threads = 1, .optimization = DEFAULT_OPTIMIZATION, .is_pic = true};
    context->error = (riffle_diagnostic){.message = context->error_message, .source_line = ""};
    return context;
}

void riffle_context_free(riffle_context *context) {
    if (!context) return;
    for (uint32_t i = 0; i < SETTING_COUNT; i++) free(context->settings.strings[i]);
    arena_free(&context->scratch);
    arena_free(&context->names);
    arena_free(&context->linking);
    shuffle_memory_free(&context->shuffles);
    free(context->error_line);
    free(context);
}

jmp_buf *context_begin(riffle_context *context) {
    context->source = (Source){NULL, 0};
    return &context->errors.escape;
}

void context_record_error(riffle_context *context) {
    free(context->error_line);
    context->error.kind = (riffle_error_kind)context->errors.kind;
    memcpy(context->error_message, context->errors.message, sizeof context->error_message);
    if (is_bitcode(context->source) && context->errors.position <= context->source.size)
        (void)snprintf(context->error_message, sizeof context->error_message, "at byte %u: %.480s",
                       context->errors.position, context->errors.message);
    context->error_line = locate_in_source(&context->error, context->source, context->errors.position);
}

const riffle_diagnostic *riffle_last_error(const riffle_context *context) { return &context->error; }

void riffle_on_warning(riffle_context *context, riffle_warning_handler *handler, void *user) {
    context->on_warning = handler;
    context->warning_user = user;
}

void riffle_on_stage(riffle_context *context, riffle_stage_handler *handler, void *user) {
    context->observers.on_stage = handler;
    context->observers.stage_user = user;
}

void riffle_on_time(riffle_context *context, riffle_time_handler *handler, void *user) {
    context->observers.on_time = handler;
    context->observers.time_user = user;
}

static bool set_string(riffle_context *context, Setting setting, const char *value) {
    if (API_FAILED(context)) {
        context_record_error(context);
        return false;
    }
    char *copy = value && value[0] ? strdup(value) : NULL;
    if (value && value[0] && !copy) fail(&context->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    free(context->settings.strings[setting]);
    context->settings.strings[setting] = copy;
    return true;
}

bool riffle_set_triple(riffle_context *context, const char *triple) {
    return set_string(context, SETTING_TRIPLE, triple);
}
bool riffle_set_arch(riffle_context *context, const char *arch) { return set_string(context, SETTING_ARCH, arch); }
bool riffle_set_cpu(riffle_context *context, const char *cpu) { return set_string(context, SETTING_CPU, cpu); }
bool riffle_set_features(riffle_context *context, const char *features) {
    return set_string(context, SETTING_FEATURES, features);
}

void riffle_set_optimization(riffle_context *context, unsigned level) {
    context->settings.optimization = (uint8_t)min_u32(level, HIGHEST_OPTIMIZATION);
}

void riffle_set_threads(riffle_context *context, unsigned count) { context->settings.threads = count; }
void riffle_set_pic(riffle_context *context, bool is_pic) { context->settings.is_pic = is_pic; }

void riffle_set_hard_floats(riffle_context *context, bool are_hard) { context->settings.has_hard_floats = are_hard; }

void riffle_set_function_sections(riffle_context *context, bool has_sections) {
    context->settings.options.has_function_sections = has_sections;
}

void riffle_set_data_sections(riffle_context *context, bool has_sections) {
    context->settings.options.has_data_sections = has_sections;
}

void riffle_set_address_table(riffle_context *context, bool has_table) {
    context->settings.options.has_address_table = has_table;
}

void riffle_set_frame_pointer(riffle_context *context, riffle_frame_pointer kind) {
    static const uint32_t flags[] = {[RIFFLE_FRAME_POINTER_RESERVED] = FUNCTION_RESERVES_FRAME_POINTER,
                                     [RIFFLE_FRAME_POINTER_NON_LEAF] =
                                         FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING | FUNCTION_RESERVES_FRAME_POINTER,
                                     [RIFFLE_FRAME_POINTER_ALL] = FUNCTION_KEEPS_FRAME_POINTER};
    context->settings.options.frame_flags = flags[min_u32(kind, RIFFLE_FRAME_POINTER_ALL)];
}

void riffle_set_contraction(riffle_context *context, riffle_contraction contraction) {
    context->settings.options.splits_multiply_adds = contraction == RIFFLE_CONTRACT_OFF;
    context->settings.options.fuses_everywhere = contraction == RIFFLE_CONTRACT_FAST;
}

void riffle_set_foreign_integers(riffle_context *context, riffle_foreign_integers integers) {
    const uint32_t unless_signed = integers == RIFFLE_FOREIGN_UNSIGNED ? PARAM_ZERO_EXTENDED : 0;
    context->settings.foreign.extension = integers == RIFFLE_FOREIGN_SIGNED ? PARAM_SIGN_EXTENDED : unless_signed;
}

void riffle_set_foreign_as_written(riffle_context *context, bool is_as_written) {
    context->settings.foreign.is_as_written = is_as_written;
}
void riffle_set_verify(riffle_context *context, bool verifies) { context->settings.verifies = verifies; }

Platform settings_platform(riffle_context *context, const Settings *settings, SourceTriple written) {
    if (settings->strings[SETTING_TRIPLE]) written = (SourceTriple){settings->strings[SETTING_TRIPLE], NO_POSITION};
    const char *soft = settings->has_hard_floats && written.triple ? strstr(written.triple, "eabi") : NULL;
    if (soft && !strstr(soft, "eabihf")) {
        Text hard = {.arena = &context->scratch};
        text_format(&hard, "%.*seabihf%s", (int)(soft - written.triple), written.triple, soft + strlen("eabi"));
        written.triple = hard.chars.items;
    }
    return find_platform(written.triple, settings->strings[SETTING_ARCH], &context->errors, written.position);
}

static Features features_of(riffle_context *context, Platform platform, const char *cpu) {
    if (!cpu || strcmp(cpu, "native") != 0 || !platform_is_host(platform))
        return cpu_features(platform, cpu, &context->errors);
    if (!context->knows_host_features) context->host_features = cpu_features(platform, cpu, &context->errors);
    context->knows_host_features = true;
    return context->host_features;
}

TargetChoice settings_target(riffle_context *context, const Settings *settings, Platform platform, const char *cpu) {
    Features features = features_of(context, platform, cpu);
    // The JIT's default takes this machine's instructions, but keeps one convention on all machines.
    if (!settings->strings[SETTING_CPU]) features &= ~platform.arch->convention_features;
    TargetChoice choice = choose_target(platform, features, settings->strings[SETTING_FEATURES], &context->errors);
    choice.target.is_pic = settings->is_pic;
    choice.target.checks_itself = settings->verifies;
    choice.target.optimization = settings->optimization;
    choice.target.shuffles = &context->shuffles;
    return choice;
}

static Platform context_platform(riffle_context *context) {
    return settings_platform(context, &context->settings, (SourceTriple){NULL, NO_POSITION});
}

Target context_target(riffle_context *context) {
    const Settings *settings = &context->settings;
    return settings_target(context, settings, context_platform(context), settings->strings[SETTING_CPU]).target;
}

static const char *listed_name(riffle_context *context, const char *(*name_at)(const Arch *, size_t), size_t index) {
    if (API_FAILED(context)) {
        context_record_error(context);
        return NULL;
    }
    const char *name = name_at(context_platform(context).arch, index);
    if (!name) return NULL;
    const uint32_t id = intern(&context->listed_names, &context->names, name, strcspn(name, " "));
    return interned(&context->listed_names, id)->bytes;
}

const char *riffle_cpu_name(riffle_context *context, size_t index) { return listed_name(context, cpu_name_at, index); }

const char *riffle_feature_name(riffle_context *context, size_t index) {
    return listed_name(context, feature_name_at, index);
}
