// Draws scenes with OpenGL and no display.
//   scenes FOLDER FRAMES [NAME...]   writes each one's pixels to FOLDER/NAME, and prints its times in CPU seconds
//   scenes FOLDER churn COUNT        compiles, draws and deletes that many shaders, printing the memory in use
// Last it prints the libraries of LLVM's name that are loaded.
#include "../libraries.h"
#include "scene.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

GLuint target, program;

static void require(bool holds, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "scenes: %s\n", what);
    exit(EXIT_FAILURE);
}

static void attach_shader(GLuint linked, GLenum kind, const char *source) {
    if (!source) return;
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    char log[2000] = "";
    GLint is_compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(is_compiled, log);
    glAttachShader(linked, shader);
    glDeleteShader(shader);
}

GLuint link_program(const Scene *stages, const char *compute) {
    const GLuint linked = glCreateProgram();
    attach_shader(linked, GL_COMPUTE_SHADER, compute);
    if (stages) {
        attach_shader(linked, GL_VERTEX_SHADER, stages->vertex);
        attach_shader(linked, GL_TESS_CONTROL_SHADER, stages->control);
        attach_shader(linked, GL_TESS_EVALUATION_SHADER, stages->evaluation);
        attach_shader(linked, GL_GEOMETRY_SHADER, stages->geometry);
        attach_shader(linked, GL_FRAGMENT_SHADER, stages->fragment);
    }
    glLinkProgram(linked);
    char log[2000] = "";
    GLint is_linked = 0;
    glGetProgramiv(linked, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(linked, sizeof log, NULL, log);
    require(is_linked, log);
    return linked;
}

const void *noise(void) {
    static uint32_t words[1 << 18];
    if (words[0]) return words;
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        state = state * 1664525 + 1013904223;
        words[i] = state ^ state >> 15;
    }
    return words;
}

GLuint make_texture(GLuint unit, GLenum kind, GLenum format, GLenum type, GLsizei size, GLsizei levels) {
    GLuint texture = 0;
    glCreateTextures(kind, 1, &texture);
    if (kind == GL_TEXTURE_3D)
        glTextureStorage3D(texture, levels, format, size, size, size);
    else
        glTextureStorage2D(texture, levels, format, size, size);
    for (GLint level = 0; type && level < levels; level++, size /= 2) {
        const GLsizei depth = kind == GL_TEXTURE_3D ? size : 6;
        if (kind == GL_TEXTURE_2D)
            glTextureSubImage2D(texture, level, 0, 0, size, size, GL_RGBA, type, noise());
        else
            glTextureSubImage3D(texture, level, 0, 0, 0, size, size, depth, GL_RGBA, type, noise());
    }
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    glBindTextureUnit(unit, texture);
    return texture;
}

enum { RINGS = 48, SIDES = 24 };

typedef struct {
    float position[3];
    int16_t normal[4];
    uint16_t place[2];
    uint8_t colour[4];
} Vertex;

static GLuint torus, no_attributes;

// For numbers from 1 up to 65504.
static uint16_t half_of(float number) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return (uint16_t)((bits >> 13) - (112 << 10));
}

static Vertex torus_vertex(int ring, int side) {
    const float u = (float)ring / (float)RINGS, v = (float)side / (float)SIDES, a = u * 6.2831853F, b = v * 6.2831853F;
    const float radius = 0.62F + 0.3F * cosf(b);
    return (Vertex){
        {radius * cosf(a), radius * sinf(a), 0.3F * sinf(b)},
        {(int16_t)(32767 * cosf(b) * cosf(a)), (int16_t)(32767 * cosf(b) * sinf(a)), (int16_t)(32767 * sinf(b))},
        {half_of(1 + 3 * u), half_of(1 + v)},
        {(uint8_t)(255 * u), (uint8_t)(255 * v), (uint8_t)(ring * side), 160}};
}

static void add_attribute(GLuint index, GLint count, GLenum type, size_t offset) {
    glVertexArrayAttribFormat(torus, index, count, type, type == GL_SHORT || type == GL_UNSIGNED_BYTE, (GLuint)offset);
    glVertexArrayAttribBinding(torus, index, 0);
    glEnableVertexArrayAttrib(torus, index);
}

static void make_torus(void) {
    static Vertex vertices[(RINGS + 1) * (SIDES + 1)];
    static uint16_t indices[RINGS * SIDES * 6];
    static const int corners[] = {0, SIDES + 1, 1, 1, SIDES + 1, SIDES + 2};
    for (int i = 0; i < (RINGS + 1) * (SIDES + 1); i++) vertices[i] = torus_vertex(i / (SIDES + 1), i % (SIDES + 1));
    for (int i = 0; i < RINGS * SIDES * 6; i++) indices[i] = (uint16_t)(i / 6 + i / 6 / SIDES + corners[i % 6]);
    GLuint buffers[2];
    glCreateBuffers(2, buffers);
    glNamedBufferData(buffers[0], sizeof vertices, vertices, GL_STATIC_DRAW);
    glNamedBufferData(buffers[1], sizeof indices, indices, GL_STATIC_DRAW);
    glCreateVertexArrays(1, &torus);
    glCreateVertexArrays(1, &no_attributes);
    glVertexArrayVertexBuffer(torus, 0, buffers[0], 0, sizeof(Vertex));
    glVertexArrayElementBuffer(torus, buffers[1]);
    add_attribute(0, 3, GL_FLOAT, offsetof(Vertex, position));
    add_attribute(1, 4, GL_SHORT, offsetof(Vertex, normal));
    add_attribute(2, 2, GL_HALF_FLOAT, offsetof(Vertex, place));
    add_attribute(3, 4, GL_UNSIGNED_BYTE, offsetof(Vertex, colour));
}

void draw_torus(GLenum mode, GLsizei copies) {
    glBindVertexArray(torus);
    glDrawElementsInstanced(mode, RINGS * SIDES * 6, GL_UNSIGNED_SHORT, NULL, copies);
}

void draw_screen(void) {
    glBindVertexArray(no_attributes);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static EGLDisplay display;

static EGLContext open_context(void) {
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "there is no OpenGL 4.5");
    require(strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"), "the renderer is not llvmpipe");
    GLuint buffers[2];
    glCreateRenderbuffers(2, buffers);
    glNamedRenderbufferStorage(buffers[0], GL_RGBA8, SIZE, SIZE);
    glNamedRenderbufferStorage(buffers[1], GL_DEPTH24_STENCIL8, SIZE, SIZE);
    glCreateFramebuffers(1, &target);
    glNamedFramebufferRenderbuffer(target, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[0]);
    glNamedFramebufferRenderbuffer(target, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, buffers[1]);
    glViewport(0, 0, SIZE, SIZE);
    glClearColor(0.1F, 0.2F, 0.3F, 1);
    make_torus();
    (void)noise();
    return context;
}

static void close_context(EGLContext context) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
}

static double cpu_seconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void draw_frame(const Scene *scene) {
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glUseProgram(program);
    scene->draw();
    glFinish();
}

static void write_pixels(const char *folder, const char *name) {
    static uint8_t pixels[SIZE * SIZE * 4];
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(glGetError() == GL_NO_ERROR, "OpenGL reports an error");
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(pixels, sizeof pixels, 1, file) == 1 && fclose(file) == 0, "cannot write the pixels");
}

// Prints the time from its shaders' source to the first frame, that from the start of the process, and the least of a
// later frame.
static void show(const Scene *scene, const char *folder, long frames) {
    EGLContext context = open_context();
    const double start = cpu_seconds();
    program = link_program(scene, NULL);
    glUseProgram(program);
    if (scene->prepare) scene->prepare();
    draw_frame(scene);
    const double first = cpu_seconds();
    double least = INFINITY;
    for (long frame = 1; frame < frames; frame++) {
        const double before = cpu_seconds();
        draw_frame(scene);
        least = fmin(least, cpu_seconds() - before);
    }
    write_pixels(folder, scene->name);
    printf("scene %s %.6f %.6f %.6f\n", scene->name, first - start, first, least);
    close_context(context);
}

static long resident_pages(void) {
    char line[200] = "", *rest = NULL;
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file) && fclose(file) == 0, "cannot read /proc/self/statm");
    (void)strtol(line, &rest, 10);
    return strtol(rest, NULL, 10);
}

static void churn(long count) {
    EGLContext context = open_context();
    glViewport(0, 0, 8, 8);
    for (long i = 0; i < count; i++) {
        char source[200];
        (void)snprintf(source, sizeof source,
                       "#version 450\nout vec4 pixel; void main() { pixel = fract(gl_FragCoord * 0.%ld1); }", i);
        Scene scene = scenes[0];
        scene.fragment = source;
        scene.draw = draw_screen;
        scene.vertex = GLSL(void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID / 2, 0, 1); });
        program = link_program(&scene, NULL);
        draw_frame(&scene);
        glDeleteProgram(program);
        printf("memory %zu %ld\n", mallinfo2().uordblks, resident_pages());
    }
    close_context(context);
}

static bool is_among(const char *name, char **names) {
    for (; *names; names++)
        if (strcmp(*names, name) == 0) return true;
    return false;
}

int main(int count, char **arguments) {
    require(count > 2, "usage: scenes FOLDER FRAMES [NAME...]");
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "EGL has no surfaceless platform");
    if (count == 4 && strcmp(arguments[2], "churn") == 0) churn(strtol(arguments[3], NULL, 10));
    for (const Scene *scene = scenes; scene->name; scene++)
        if (count == 3 || is_among(scene->name, arguments + 3))
            show(scene, arguments[1], strtol(arguments[2], NULL, 10));
    print_llvm_libraries();
    return eglTerminate(display) ? EXIT_SUCCESS : EXIT_FAILURE;
}
