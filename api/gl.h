// OpenGL's types, constants and prototypes, for use with DRIVER().
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <string>

#include "api/driver.h"

namespace gpuscope::api {

inline GLint glInteger(GLenum name) {
    GLint value = 0;
    DRIVER(glGetIntegerv)(name, &value);
    return value;
}

// The shader goes with the program, or when it is detached.
inline GLuint glAddShader(GLuint program, GLenum type, const char* source) {
    const GLuint shader = DRIVER(glCreateShader)(type);
    DRIVER(glShaderSource)(shader, 1, &source, nullptr);
    DRIVER(glCompileShader)(shader);
    DRIVER(glAttachShader)(program, shader);
    DRIVER(glDeleteShader)(shader);
    return shader;
}

inline std::string glText(GLenum name) {
    const GLubyte* text = DRIVER(glGetString)(name);
    return text ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace gpuscope::api
