// The sections that hold a module's notes: strings for the linker and other tools, which are no part of the program.
#pragma once

#include "output/object.h"

typedef struct {
    const char *name;
    SectionKind kind;
    uint32_t flags;
    const char *spelling; // of the flags, the type and the size of an entry, for the assembler
} NoteSection;

static inline NoteSection note_section(LinkerNote note) {
    static const NoteSection sections[NOTE_COUNT] = {
        [NOTE_LIBRARIES] = {".deplibs", SECTION_LIBRARIES, IS_STRINGS, "\"MS\",%0x6fff4c04,1"},
        [NOTE_LINKER_OPTIONS] = {".linker-options", SECTION_LINKER_OPTIONS, IS_EXCLUDED, "\"e\",%0x6fff4c01"},
        [NOTE_COMMAND_LINE] = {".GCC.command.line", SECTION_BYTES, IS_STRINGS, "\"MS\",%progbits,1"}};
    return sections[note];
}

#define PROPERTY_SECTION ".note.gnu.property"
enum { PROPERTY_WORDS = 8, PROPERTY_ALIGNMENT = 8 };

// The note by which a linker learns that a whole program keeps a defence. Returns false if there is none to claim.
static inline bool property_note(const Object *object, uint32_t words[PROPERTY_WORDS]) {
    enum { NAME_BYTES = 4, CONTENT_BYTES = 16, PROPERTIES = 5, GNU = 'G' | 'N' << 8 | 'U' << 16 };
    const Linking *linking = object->linking;
    const uint32_t defences = object->module->noted_defences;
    const uint32_t bits = (defences & DEFENCE_MARKS_LANDINGS ? linking->property.marks_landings : 0U) |
                          (defences & DEFENCE_SHADOW_STACK ? linking->property.shadow_stack : 0U) |
                          (defences & DEFENCE_SIGNS_RETURNS ? linking->property.signs_returns : 0U);
    const uint32_t note[PROPERTY_WORDS] = {NAME_BYTES,  CONTENT_BYTES, PROPERTIES, GNU, linking->property.type,
                                           sizeof bits, bits};
    memcpy(words, note, sizeof note);
    return bits;
}
