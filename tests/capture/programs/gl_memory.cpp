// Scenarios in which GL reads or writes the program's memory.
#include <sys/mman.h>

#include <csignal>
#include <cstring>
#include <numeric>
#include <thread>

#include "tests/capture/programs/gl_support.h"

namespace {

struct Vertex {
    float x, y;
    uint8_t colour[4];
};

void writeTriangle(Vertex* to, int variant) {
    const float shift = 0.2f * float(variant) - 0.9f;
    const auto shade = uint8_t(40 * variant + 30);
    to[0] = {shift, -0.9f, {shade, 0, 255, 255}};
    to[1] = {shift + 0.6f, -0.7f, {0, shade, 0, 255}};
    to[2] = {shift, 0.9f, {255, 255, shade, 255}};
}

void pointAt(const Vertex* vertices) {
    const auto base = reinterpret_cast<uintptr_t>(vertices);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(2, GL_FLOAT, sizeof(Vertex), vertices);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Vertex), reinterpret_cast<const void*>(base + offsetof(Vertex, colour)));
}

constexpr GLbitfield kCoherent = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;

Vertex* mapForEver(GLbitfield extra = 0) {
    glBufferStorage(GL_ARRAY_BUFFER, 1 << 16, nullptr, GL_MAP_WRITE_BIT | kCoherent);
    pointAt(nullptr);
    return static_cast<Vertex*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, 1 << 16, GL_MAP_WRITE_BIT | kCoherent | extra));
}

void drawAndWait(int first = 0) {
    glDrawArrays(GL_TRIANGLES, first, 3);
    glFinish();
}

// The last `size` bytes before a page that cannot be read.
template <class T>
T* beforeGuardPage(size_t size) {
    auto* pages =
        static_cast<char*>(mmap(nullptr, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
    std::iota(pages, pages + (1 << 16), char(1));
    return reinterpret_cast<T*>(pages + (1 << 16) - size);
}

char* lazyPage = nullptr;
volatile int faults = 0;

void handleFaults() {
    std::signal(SIGSEGV, [](int) {
        faults = faults + 1;
        require(faults < 10, "only the program's own faults");
        mprotect(lazyPage, 4096, PROT_READ | PROT_WRITE);
    });
}

}  // namespace

SCENARIO(coherentMapping) {
    const Window window;
    newBuffer(GL_ARRAY_BUFFER);
    Vertex* mapped = mapForEver();
    for (int i = 0; i < 3; ++i) {
        writeTriangle(mapped, i);
        drawAndWait();
    }
    std::thread(writeTriangle, mapped + 3000, 4).join();
    drawAndWait(3000);
    printPicture();
}

SCENARIO(coherentWithExplicitFlush) {
    const Window window;
    newBuffer(GL_ARRAY_BUFFER);
    Vertex* mapped = mapForEver(GL_MAP_FLUSH_EXPLICIT_BIT);
    writeTriangle(mapped, 0);
    glFlushMappedBufferRange(GL_ARRAY_BUFFER, 0, 3 * sizeof(Vertex));
    drawAndWait();
    writeTriangle(mapped, 3);
    drawAndWait();
    printPicture();
}

SCENARIO(mappedNameReused) {
    const Window window;
    const GLuint name = 7;
    for (int i = 0; i < 4; ++i) {
        glBindBuffer(GL_ARRAY_BUFFER, name);
        writeTriangle(mapForEver(), i);
        drawAndWait();
        glDeleteBuffers(1, &name);
    }
    printPicture();
}

SCENARIO(coherentReadBack) {
    const Window window;
    glRectf(-0.5f, -0.5f, 0.3f, 0.8f);
    newBuffer(GL_PIXEL_PACK_BUFFER);
    constexpr size_t kBytes = size_t{kSide} * kSide * 4;
    glBufferStorage(GL_PIXEL_PACK_BUFFER, kBytes, std::vector<char>(kBytes).data(), GL_MAP_READ_BIT | kCoherent);
    const void* mapped = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, kBytes, GL_MAP_READ_BIT | kCoherent);
    glReadPixels(0, 0, kSide, kSide, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glClientWaitSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), GL_SYNC_FLUSH_COMMANDS_BIT, ~0ull);
    printChecksum(mapped, kBytes);
}

SCENARIO(pinnedMemory) {
    const Window window;
    alignas(4096) static Vertex own[1024];
    const GLuint buffer = newBuffer(GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD);
    glBufferData(GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, sizeof own, own, GL_STREAM_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    pointAt(nullptr);
    for (int i = 0; i < 2; ++i) {
        writeTriangle(own, i);
        drawAndWait();
    }
    printPicture();
}

SCENARIO(ownFaultHandler) {
    lazyPage = static_cast<char*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const bool early = std::strcmp(scenarioArgument(), "before") == 0;
    if (early) handleFaults();
    const Window window;
    newBuffer(GL_ARRAY_BUFFER);
    Vertex* mapped = mapForEver();
    if (!early) handleFaults();
    for (int i = 0; i < 2; ++i) {
        *static_cast<volatile char*>(lazyPage) = 1;
        writeTriangle(mapped, i);
        drawAndWait();
    }
    std::printf("%d faults\n", faults);
    printPicture();
}

SCENARIO(mappingAcrossFrames) {
    const Window window;
    newBuffer(GL_ARRAY_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, 3 * sizeof(Vertex), nullptr, GL_DYNAMIC_DRAW);
    auto* mapped = static_cast<Vertex*>(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY));
    window.swap();
    writeTriangle(mapped, 2);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    pointAt(nullptr);
    drawAndWait();
    printPicture();
}

SCENARIO(clientArrays) {
    const Window window;
    auto* vertices = beforeGuardPage<Vertex>(6 * sizeof(Vertex));
    auto* indices = beforeGuardPage<GLushort>(4 * sizeof(GLushort));
    const GLushort wanted[] = {0xffff, 3, 4, 5};
    std::memcpy(indices, wanted, sizeof wanted);
    pointAt(vertices);
    auto step = [&, variant = 0]() mutable {
        writeTriangle(vertices, variant++);
        writeTriangle(vertices + 3, variant);
    };
    step();
    glDrawArrays(GL_TRIANGLES, 1000000, 0);
    glDrawElements(GL_TRIANGLES, 0, GL_UNSIGNED_SHORT, indices + 4);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    step();
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    glDrawElements(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT, indices);
    step();
    glDrawElementsBaseVertex(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, indices + 1, -3);
    step();
    const GLsizei count = 3;
    const void* list = indices + 1;
    glMultiDrawElements(GL_TRIANGLES, &count, GL_UNSIGNED_SHORT, &list, 1);
    step();
    glBegin(GL_TRIANGLES);
    for (const int element : {3, 4, 5}) glArrayElement(element);
    glEnd();
    step();
    glNewList(1, GL_COMPILE);
    glDrawArrays(GL_TRIANGLES, 3, 3);
    glEndList();
    step();
    glCallList(1);
    newBuffer(GL_ELEMENT_ARRAY_BUFFER);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof wanted, wanted, GL_STATIC_DRAW);
    glDrawElements(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT, nullptr);
    printPicture();
}

SCENARIO(clientArraysInEs) {
    const Window window(Profile::Es2);
    const GLuint program =
        buildProgram("attribute vec2 at, shift; void main() { gl_Position = vec4(at + shift, 0, 1); }",
                     "void main() { gl_FragColor = vec4(1.0); }");
    auto* vertices = beforeGuardPage<Vertex>(3 * sizeof(Vertex));
    auto* shifts = beforeGuardPage<float>(4 * sizeof(float));
    writeTriangle(vertices, 0);
    const float wanted[] = {0, 0, 0.8f, 0.1f};
    std::memcpy(shifts, wanted, sizeof wanted);
    const GLint at = glGetAttribLocation(program, "at"), shift = glGetAttribLocation(program, "shift");
    glVertexAttribPointer(at, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), vertices);
    glVertexAttribPointer(shift, 2, GL_FLOAT, GL_FALSE, 0, shifts);
    glVertexAttribDivisor(shift, 1);
    glEnableVertexAttribArray(at);
    glEnableVertexAttribArray(shift);
    const GLubyte indices[] = {2, 1, 0};
    newBuffer(GL_ELEMENT_ARRAY_BUFFER);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glDrawElementsInstanced(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, nullptr, 2);
    printPicture();
}

SCENARIO(unpackState) {
    const Window window;
    newTexture();
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 21);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 4);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 4);
    // Rows of 63 bytes are padded to 64, but the last one is not.
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 8, 8, 0, GL_RGB, GL_UNSIGNED_BYTE, beforeGuardPage<char>(11 * 64 + 12 * 3));
    drawTexture();
    printPicture();

    glPixelStorei(GL_UNPACK_ROW_LENGTH, 24);
    glPixelStorei(GL_UNPACK_COMPRESSED_BLOCK_WIDTH, 4);
    glPixelStorei(GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, 4);
    glPixelStorei(GL_UNPACK_COMPRESSED_BLOCK_SIZE, 8);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RED_RGTC1, 8, 8, 0, 32,
                           beforeGuardPage<char>(2 * 48 + 3 * 8));
    drawTexture();
    printPicture();
}

SCENARIO(rejectedBadPointers) {
    const Window window;
    glBufferSubData(GL_ARRAY_BUFFER, 0, 1 << 20, beforeGuardPage<char>(16));
    glUniform4fv(0, 1, reinterpret_cast<const GLfloat*>(0xdead0000));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, -4, 1 << 30, 0, GL_RGBA, GL_FLOAT, beforeGuardPage<char>(0));
    require(glGetError() != GL_NO_ERROR, "an error");
    glRectf(0, 0, 1, 1);
    printPicture();
}
