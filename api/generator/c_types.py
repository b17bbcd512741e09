"""Turns a C declaration into a Parameter, as far as its type alone tells."""

import re

from model import Parameter

SCALARS = {
    "Void": "void GLvoid",
    "Char": "char GLchar GLcharARB",
    "I8": "GLbyte",
    "U8": "GLubyte GLboolean",
    "I16": "GLshort",
    "U16": "GLushort GLhalfNV",
    "I32": "int int32_t Bool Status GLint GLsizei GLfixed GLclampx EGLint EGLNativeFileDescriptorKHR cl_int cl_GLint",
    "U32": "unsigned GLenum GLuint GLbitfield GLhandleARB EGLBoolean EGLenum cl_uint cl_bool cl_GLuint cl_GLenum",
    "I64": "long int64_t intptr_t GLint64 GLint64EXT GLintptr GLintptrARB GLsizeiptr GLsizeiptrARB GLvdpauSurfaceNV "
    "EGLAttrib EGLAttribKHR EGLnsecsANDROID",
    "U64": "size_t cl_ulong GLuint64 GLuint64EXT EGLTime EGLTimeKHR EGLTimeNV EGLuint64KHR EGLuint64NV",
    "F32": "float GLfloat GLclampf",
    "F64": "GLdouble GLclampd",
}
SCALAR_OF = {c_type: scalar for scalar, c_types in SCALARS.items() for c_type in c_types.split()}

CL_OBJECTS = r"cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler)"
CL_BITFIELDS = r"cl_(.*_flags|device_type|command_queue_properties)"
MEANINGS = {
    "GLboolean|EGLBoolean|Bool|cl_bool": "Boolean",
    "GLenum|EGLenum": "Enum",
    "GLbitfield": "Bitfield",
    "GLsync": "Sync",
    "GLhandleARB": "Program",
    r"GLDEBUGPROC\w*": "Callback",
}


def classify(base: str) -> tuple[str, str, str | None]:
    """The scalar, meaning and group of a type name. Whatever is not known is a handle, as wide as a pointer."""
    if re.fullmatch(CL_OBJECTS, base):
        return "Address", "ClObject", None
    if re.fullmatch(CL_BITFIELDS, base):
        return "U64", "Bitfield", base
    if re.fullmatch(r"cl_.*_propert(y|ies)(_khr)?", base):
        return "U64", "Number", None
    if re.fullmatch(r"cl_.*_(info|mode|type)", base):
        return "U32", "Enum", None
    meaning = next((meaning for pattern, meaning in MEANINGS.items() if re.fullmatch(pattern, base)), "Number")
    return SCALAR_OF.get(base, "Address"), meaning, None


def declare(name: str, c_type: str) -> Parameter:
    if "(" in c_type:
        return Parameter(name, "Address", meaning="Callback")
    depth = c_type.count("*") + c_type.count("[")
    words = [word for word in re.findall(r"[A-Za-z_]\w*", c_type) if word not in ("const", "struct")]
    scalar, meaning, group = classify("long" if "long" in words else words[0])
    if depth == 0:
        return Parameter(name, scalar, meaning=meaning, group=group)
    passing = "In" if c_type.lstrip().startswith("const") else "Out"
    if depth > 1:
        return Parameter(name, "Address", passing)
    extent = "Text" if scalar == "Char" and passing == "In" else "Unknown"
    return Parameter(name, scalar, passing, meaning, extent, group=group)


def declare_result(c_type: str) -> Parameter:
    result = declare("return", c_type)
    if c_type.strip() == "cl_int":
        result.meaning = "Status"
    return result
