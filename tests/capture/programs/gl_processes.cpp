// Scenarios about processes, and how they end.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <string>

#include "tests/capture/programs/gl_support.h"

SCENARIO(rectangle) {
    const Window window;
    glRectf(-0.5f, 0, 1, 1);
    printPicture();
}

// With the argument "exec" the child becomes a new program; otherwise it goes on as a copy.
SCENARIO(forks) {
    const bool exec = scenarioArgument() == std::string("exec");
    eglBindAPI(EGL_OPENGL_API);  // So that the parent is connected when it forks.
    if (fork() == 0) {
        exec ? void(execl("/proc/self/exe", "child", "rectangle", nullptr)) : rectangle();
        _exit(0);
    }
    wait(nullptr);
    const Window window;
    glColor3f(1, 0, 0);
    glRectf(-1, -1, 0, 0);
    if (fork() == 0) _exit(0);
    wait(nullptr);
    printPicture();
}

SCENARIO(endsAbruptly) {
    const Window window;
    for (int i = 1; i <= 600000; ++i) glLineStipple(i, 0);
    const std::string how = scenarioArgument();
    if (how == "kill") std::raise(SIGKILL);
    if (how == "abort") std::abort();
    if (how == "exit") _exit(5);
    if (how == "input") glLoadMatrixf(reinterpret_cast<const GLfloat*>(0x10));
    glGetFloatv(GL_LINE_WIDTH, reinterpret_cast<GLfloat*>(0x10));
}

// Its parent is gpuscope, which the test has started for this. Its argument is a command that lists the capture.
SCENARIO(killsRecorder) {
    const Window window;
    glRectf(0, 0, 1, 1);
    const std::string listing = scenarioArgument();
    while (std::system((listing + " 2>/dev/null | grep -q glRectf").c_str()) != 0) usleep(10'000);
    kill(getppid(), SIGKILL);
    for (int i = 0; i < 2000000; ++i) glLineStipple(1, 0);
    printPicture();
}

SCENARIO(uploadsMuch) {
    const Window window;
    std::vector<uint32_t> noise(1 << 20);
    std::mt19937 random(1);
    newBuffer(GL_ARRAY_BUFFER);
    for (int i = 0; i < 12; ++i) {
        usleep(i == 0 ? 400'000 : 0);  // Time for the start to be committed.
        noise[0] = random();
        for (size_t at = 1; at < noise.size(); ++at) noise[at] = noise[at - 1] * 1664525 + 1013904223;
        glBufferData(GL_ARRAY_BUFFER, GLsizeiptr(noise.size() * 4), noise.data(), GL_STATIC_DRAW);
    }
    glRectf(0, 0, 1, 1);
    printPicture();
}
