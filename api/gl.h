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

inline std::string glText(GLenum name) {
    const GLubyte* text = DRIVER(glGetString)(name);
    return text ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace gpuscope::api
