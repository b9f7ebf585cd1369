// What the scenes share. Each draws into framebuffer `target`, which is SIZE pixels square, in RGBA8 with depth and
// stencil.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stddef.h>

enum { SIZE = 256 };

typedef struct {
    const char *name;
    void (*prepare)(void); // may be null
    void (*draw)(void);
    const char *fragment, *vertex, *geometry, *control, *evaluation; // of the program that is in use at first
} Scene;

extern const Scene scenes[]; // up to one without a name
extern GLuint target, program;

#define GLSL(...) "#version 450 core\n" #__VA_ARGS__

// Each stage may be null.
GLuint link_program(const Scene *stages, const char *compute);

// Gives it to the texture unit, filled with noise unless `type` is 0.
GLuint make_texture(GLuint unit, GLenum kind, GLenum format, GLenum type, GLsizei size, GLsizei levels);
const void *noise(void); // a megabyte

// Its attributes are a position in floats, a normal in shorts, texture coordinates in halves, and a colour in bytes.
void draw_torus(GLenum mode, GLsizei copies);

// One triangle that covers the viewport, for a vertex shader that reads only gl_VertexID.
void draw_screen(void);
