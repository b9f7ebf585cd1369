// The scenes, each of which leans on another part of llvmpipe.
#include "scene.h"

// clang-format off
static const char screen[] = GLSL(
    out vec2 place;
    void main() {
        place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
        gl_Position = vec4(place * 2.0 - 1.0, 0, 1);
    });

#define VARYINGS(direction, name) #direction " Surface { vec3 position, normal; vec2 place; vec4 colour; } " name ";"
#define SURFACE(...) "#version 450 core\n" VARYINGS(in, "s") "out vec4 pixel;" #__VA_ARGS__

static const char mesh[] = "#version 450 core\n" VARYINGS(out, "s")
    "layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal;"
    "layout(location = 2) in vec2 place; layout(location = 3) in vec4 colour;"
    "uniform float turn = 0.9;"
    "void main() {"
    "    float a = turn + 1.1 * gl_InstanceID, c = cos(a), t = sin(a);"
    "    mat3 spin = mat3(1, 0, 0, 0, c, t, 0, -t, c) * mat3(0.96, 0, 0.28, 0, 1, 0, -0.28, 0, 0.96);"
    "    s.position = spin * position; s.normal = spin * normal; s.place = place; s.colour = colour;"
    "    gl_Position = vec4(s.position * vec3(2.2, 2.2, 1), 2.0 + s.position.z);"
    "}";

static const char coloured[] = SURFACE(void main() { pixel = s.colour; });

static const char lit[] = SURFACE(
    uniform vec3 lights[4] = {{2, 1, -3}, {-2, 2, -1}, {0, -3, -2}, {1, 1, 3}};
    uniform int light_count = 4;
    void main() {
        vec3 n = normalize(s.normal), eye = normalize(vec3(0, 0, -3) - s.position), sum = vec3(0.05);
        for (int i = 0; i < light_count; i++) {
            vec3 l = lights[i] - s.position;
            float fall = 6.0 / dot(l, l);
            l = normalize(l);
            sum += fall * (s.colour.rgb * max(dot(n, l), 0.0) + pow(max(dot(reflect(-l, n), eye), 0.0), 24.0));
        }
        pixel = vec4(sqrt(sum), 1);
    });

static const char textured[] = SURFACE(
    layout(binding = 0) uniform sampler2D skin;
    void main() { pixel = texture(skin, s.place) * (0.5 + s.colour); });

static const char many_textures[] = SURFACE(
    layout(binding = 0) uniform sampler2D skin;
    layout(binding = 1) uniform samplerCube sky;
    layout(binding = 2) uniform sampler3D grain;
    layout(binding = 3) uniform sampler2D packed_skin;
    void main() {
        pixel = 0.3 * (texture(skin, s.place * 3.0) + texture(sky, s.normal) + texture(grain, s.position)) +
                0.2 * texture(packed_skin, s.place) + 0.1 * textureGather(skin, s.place, 1);
    });

static const char shadowed[] = SURFACE(
    layout(binding = 0) uniform sampler2DShadow depths;
    void main() {
        vec3 at = s.position * vec3(0.5, 0.5, 0.25) + vec3(0.55, 0.45, 0.48);
        float light = textureOffset(depths, at, ivec2(-1, 0)) + textureOffset(depths, at, ivec2(1, 0)) +
                      textureOffset(depths, at, ivec2(0, -1)) + textureOffset(depths, at, ivec2(0, 1));
        pixel = s.colour * (0.3 + 0.17 * light);
    });

static const char cut_out[] = SURFACE(
    void main() {
        if (fract(s.place.x * 6.0) < 0.2) discard;
        pixel = s.colour * vec4(1, 0.8, 0.9, 0.4 + 0.3 * s.normal.z);
    });

static const char three_targets[] = "#version 450 core\n" VARYINGS(in, "s")
    "layout(location = 0) out vec4 pixels[3];"
    "void main() {"
    "    pixels[0] = s.colour * exp2(4.0 * s.normal.x); pixels[1] = vec4(s.position, 1); pixels[2] = vec4(abs(s.normal), 1);"
    "}";

static const char tone_map[] = GLSL(
    layout(binding = 0) uniform sampler2D halves;
    layout(binding = 1) uniform sampler2D floats;
    layout(binding = 2) uniform sampler2D small_floats;
    in vec2 place;
    out vec4 pixel;
    void main() {
        vec3 light = texture(halves, place * 0.99).rgb * texture(small_floats, place).rgb;
        light += abs(texelFetch(floats, ivec2(gl_FragCoord), 0).xyz);
        pixel = vec4(light / (1.0 + light), 1);
    });

static const char exploded[] = "#version 450 core\n" VARYINGS(in, "corners[]") VARYINGS(out, "s")
    "layout(triangles) in; layout(triangle_strip, max_vertices = 6) out;"
    "void main() {"
    "    for (int copy = 0; copy <= gl_PrimitiveIDIn % 2; copy++) {"
    "        for (int i = 0; i < 3; i++) {"
    "            s.position = corners[i].position; s.normal = corners[0].normal; s.place = corners[i].place;"
    "            s.colour = copy == 0 ? corners[i].colour : corners[i].colour.gbra;"
    "            gl_Position = gl_in[i].gl_Position + vec4(corners[0].normal * 0.2 * copy, 0);"
    "            EmitVertex();"
    "        }"
    "        EndPrimitive();"
    "    }"
    "}";

static const char grid[] = GLSL(
    void main() {
        int cell = gl_VertexID / 4;
        gl_Position = vec4(vec2(cell % 4 + (gl_VertexID & 1), cell / 4 + (gl_VertexID >> 1 & 1)) * 0.45 - 0.9, 0, 1);
    });

static const char patch_control[] = GLSL(
    layout(vertices = 4) out;
    out float heights[];
    patch out float mean;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        heights[gl_InvocationID] = length(gl_in[gl_InvocationID].gl_Position.xy);
        barrier();
        if (gl_InvocationID == 0) {
            mean = 0.25 * (heights[0] + heights[1] + heights[2] + heights[3]);
            gl_TessLevelInner[0] = gl_TessLevelInner[1] = 10.0 + 8.0 * heights[3];
            gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = gl_TessLevelOuter[3] = 12.0;
        }
    });

static const char patch_evaluation[] = "#version 450 core\n" VARYINGS(out, "s")
    "layout(quads, fractional_odd_spacing) in; in float heights[]; patch in float mean;"
    "void main() {"
    "    vec2 t = gl_TessCoord.xy;"
    "    vec4 p = mix(mix(gl_in[0].gl_Position, gl_in[1].gl_Position, t.x), mix(gl_in[2].gl_Position, gl_in[3].gl_Position, t.x), t.y);"
    "    float wave = sin(9.0 * p.x) * cos(7.0 * p.y);"
    "    s.position = p.xyz; s.normal = vec3(t, wave); s.place = t; s.colour = vec4(mean, 0.5 + 0.5 * wave, heights[1] * t.x, 1);"
    "    gl_Position = p + vec4(0, 0.05 * wave, 0, 0);"
    "}";

static const char blur[] = GLSL(
    layout(local_size_x = 16, local_size_y = 16) in;
    layout(binding = 0, rgba8) uniform readonly image2D source;
    layout(binding = 1, rgba8) uniform writeonly image2D result;
    layout(std430, binding = 0) buffer Histogram { uint bins[64]; };
    shared vec4 tile[16][16];
    shared uint brightest;
    void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID), own = ivec2(gl_LocalInvocationID);
        tile[own.y][own.x] = imageLoad(source, at);
        if (own == ivec2(0)) brightest = 0u;
        barrier();
        vec4 sum = vec4(0);
        for (int i = -2; i <= 2; i++) sum += tile[(own.y + i) & 15][own.x] + tile[own.y][(own.x + i) & 15];
        uint level = uint(sum.r * 6.3);
        atomicMax(brightest, level);
        atomicAdd(bins[level], 1u);
        barrier();
        imageStore(result, at, vec4(sum.rg * 0.1, float(brightest) / 64.0, 1));
    });

static const char histogram[] = GLSL(
    layout(binding = 1) uniform sampler2D result;
    layout(std430, binding = 0) readonly buffer Histogram { uint bins[64]; };
    in vec2 place;
    out vec4 pixel;
    void main() { pixel = texture(result, place) * vec4(1, 1, 1, float(bins[int(place.x * 64.0)] & 255u) / 255.0); });

static const char fractal[] = GLSL(
    uniform int limit = 48;
    in vec2 place;
    out vec4 pixel;
    void main() {
        vec2 c = place * 2.6 - vec2(2.0, 1.3), z = vec2(0);
        int i = 0;
        for (; i < limit && dot(z, z) < 4.0; i++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        pixel = vec4(fract(vec3(0.031, 0.057, 0.11) * i), 1);
    });

static const char marched[] = GLSL(
    uniform int steps = 24;
    in vec2 place;
    out vec4 pixel;
    float field(vec3 p) {
        float ball = length(mod(p, 2.0) - 1.0) - 0.45, ground = p.y + 0.8 + 0.1 * sin(3.0 * p.x);
        float h = clamp(0.5 + 2.0 * (ground - ball), 0.0, 1.0);
        return mix(ground, ball, h) - 0.25 * h * (1.0 - h);
    }
    void main() {
        vec3 ray = normalize(vec3(place - 0.5, 0.8)), p = vec3(0.2, 0.1, 0);
        for (int i = 0; i < steps; i++) {
            float d = field(p);
            if (d < 0.01) break;
            p += ray * d;
        }
        vec2 e = vec2(0.01, 0);
        vec3 n = normalize(vec3(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - field(p));
        pixel = vec4((0.5 + 0.5 * n) * exp(-0.15 * length(p)), 1);
    });

static const char sorted[] = GLSL(
    uniform int count = 8;
    out vec4 pixel;
    void main() {
        uint keys[8], h = uint(gl_FragCoord.x) / 4u * 2654435761u ^ uint(gl_FragCoord.y) / 4u * 40503u;
        for (int i = 0; i < count; i++) {
            h = (h ^ h >> 15) * 2246822519u + uint(bitCount(h) + findMSB(h));
            int j = i;
            for (; j > 0 && keys[j - 1] > h; j--) keys[j] = keys[j - 1];
            keys[j] = h;
        }
        double fine = fract(sqrt(double(keys[count / 2])));
        pixel = vec4(unpackUnorm4x8(bitfieldReverse(keys[count - 2])).xy, float(fine), float(keys[1] % 251u) / 255.0);
    });
// clang-format on

static GLuint other_program, other_target, storage;

static void draw_solid(void) {
    glEnable(GL_DEPTH_TEST);
    draw_torus(GL_TRIANGLES, 2);
    glDisable(GL_DEPTH_TEST);
}

static void prepare_texture(void) { make_texture(0, GL_TEXTURE_2D, GL_RGBA8, GL_UNSIGNED_BYTE, 64, 1); }

static void prepare_textures(void) {
    enum { DXT5 = 0x83F3, PACKED_SIZE = 32 };
    make_texture(0, GL_TEXTURE_2D, GL_SRGB8_ALPHA8, GL_UNSIGNED_BYTE, 64, 7);
    make_texture(1, GL_TEXTURE_CUBE_MAP, GL_RGB10_A2, GL_UNSIGNED_INT_2_10_10_10_REV, 16, 5);
    make_texture(2, GL_TEXTURE_3D, GL_RGBA16, GL_UNSIGNED_SHORT, 8, 1);
    glCompressedTextureSubImage2D(make_texture(3, GL_TEXTURE_2D, DXT5, 0, PACKED_SIZE, 1), 0, 0, 0, PACKED_SIZE,
                                  PACKED_SIZE, DXT5, PACKED_SIZE * PACKED_SIZE, noise());
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

static void prepare_shadows(void) {
    const GLuint depths = make_texture(0, GL_TEXTURE_2D, GL_DEPTH_COMPONENT32F, 0, SIZE, 1);
    glTextureParameteri(depths, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glCreateFramebuffers(1, &other_target);
    glNamedFramebufferTexture(other_target, GL_DEPTH_ATTACHMENT, depths, 0);
    other_program = link_program(&(Scene){.vertex = mesh}, NULL);
}

static void draw_shadows(void) {
    glBindFramebuffer(GL_FRAMEBUFFER, other_target);
    glClear(GL_DEPTH_BUFFER_BIT);
    glUseProgram(other_program);
    draw_solid();
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glUseProgram(program);
    draw_solid();
}

static void draw_blended(void) {
    glEnable(GL_BLEND);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_GREATER, 5, 0xFF);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_torus(GL_TRIANGLES, 2);
    glBlendEquationSeparate(GL_FUNC_REVERSE_SUBTRACT, GL_MAX);
    glBlendFuncSeparate(GL_DST_COLOR, GL_ONE, GL_ONE, GL_ONE);
    draw_torus(GL_TRIANGLES, 1);
}

static void prepare_float_targets(void) {
    static const GLenum formats[] = {GL_RGBA16F, GL_RGBA32F, GL_R11F_G11F_B10F};
    static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT2};
    glCreateFramebuffers(1, &other_target);
    for (GLuint i = 0; i < 3; i++)
        glNamedFramebufferTexture(other_target, attachments[i], make_texture(i, GL_TEXTURE_2D, formats[i], 0, SIZE, 1),
                                  0);
    glNamedFramebufferDrawBuffers(other_target, 3, attachments);
    glBlendFunc(GL_ONE, GL_ONE);
    other_program = link_program(&(Scene){.vertex = screen, .fragment = tone_map}, NULL);
}

static void draw_float_targets(void) {
    glBindFramebuffer(GL_FRAMEBUFFER, other_target);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    draw_torus(GL_TRIANGLES, 1);
    glDisable(GL_BLEND);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glUseProgram(other_program);
    draw_screen();
}

static void prepare_samples(void) {
    GLuint buffers[2];
    glCreateRenderbuffers(2, buffers);
    glNamedRenderbufferStorageMultisample(buffers[0], 4, GL_RGBA8, SIZE, SIZE);
    glNamedRenderbufferStorageMultisample(buffers[1], 4, GL_DEPTH_COMPONENT16, SIZE, SIZE);
    glCreateFramebuffers(1, &other_target);
    glNamedFramebufferRenderbuffer(other_target, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[0]);
    glNamedFramebufferRenderbuffer(other_target, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, buffers[1]);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
}

static void draw_samples(void) {
    glBindFramebuffer(GL_FRAMEBUFFER, other_target);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_solid();
    glBlitNamedFramebuffer(other_target, target, 0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

static void prepare_patches(void) {
    GLuint no_attributes = 0;
    glCreateVertexArrays(1, &no_attributes);
    glBindVertexArray(no_attributes);
    glPatchParameteri(GL_PATCH_VERTICES, 4);
}

static void draw_patches(void) { glDrawArrays(GL_PATCHES, 0, 64); }

static void prepare_compute(void) {
    glBindImageTexture(0, make_texture(0, GL_TEXTURE_2D, GL_RGBA8, GL_UNSIGNED_BYTE, SIZE, 1), 0, 0, 0, GL_READ_ONLY,
                       GL_RGBA8);
    glBindImageTexture(1, make_texture(1, GL_TEXTURE_2D, GL_RGBA8, 0, SIZE, 1), 0, 0, 0, GL_WRITE_ONLY, GL_RGBA8);
    glCreateBuffers(1, &storage);
    glNamedBufferData(storage, 64 * sizeof(GLuint), NULL, GL_DYNAMIC_COPY);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, storage);
    other_program = link_program(NULL, blur);
}

static void draw_compute(void) {
    glClearNamedBufferData(storage, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    glUseProgram(other_program);
    glDispatchCompute(SIZE / 16, SIZE / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glUseProgram(program);
    draw_screen();
}

const Scene scenes[] = {
    {"colours", NULL, draw_solid, coloured, .vertex = mesh},
    {"lighting", NULL, draw_solid, lit, .vertex = mesh},
    {"texture", prepare_texture, draw_solid, textured, .vertex = mesh},
    {"textures", prepare_textures, draw_solid, many_textures, .vertex = mesh},
    {"shadows", prepare_shadows, draw_shadows, shadowed, .vertex = mesh},
    {"blending", NULL, draw_blended, cut_out, .vertex = mesh},
    {"float-targets", prepare_float_targets, draw_float_targets, three_targets, .vertex = mesh},
    {"multisampling", prepare_samples, draw_samples, coloured, .vertex = mesh},
    {"geometry", NULL, draw_solid, coloured, .vertex = mesh, .geometry = exploded},
    {"tessellation", prepare_patches, draw_patches, coloured, grid, NULL, patch_control, patch_evaluation},
    {"compute", prepare_compute, draw_compute, histogram, .vertex = screen},
    {"fractal", NULL, draw_screen, fractal, .vertex = screen},
    {"ray-marching", NULL, draw_screen, marched, .vertex = screen},
    {"sorting", NULL, draw_screen, sorted, .vertex = screen},
    {0},
};
