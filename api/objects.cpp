#include "api/objects.h"

#include "api/gl.h"

namespace gpuscope::api {

Meaning objectKindOf(uint32_t identifier) {
    switch (identifier) {
    case GL_BUFFER:
    case GL_BUFFER_OBJECT_EXT: return Meaning::Buffer;
    case GL_SHADER:
    case GL_PROGRAM:
    case GL_SHADER_OBJECT_EXT:
    case GL_PROGRAM_OBJECT_EXT: return Meaning::Program;
    case GL_VERTEX_ARRAY:
    case GL_VERTEX_ARRAY_OBJECT_EXT: return Meaning::VertexArray;
    case GL_QUERY:
    case GL_QUERY_OBJECT_EXT: return Meaning::Query;
    case GL_PROGRAM_PIPELINE:
    case GL_PROGRAM_PIPELINE_OBJECT_EXT: return Meaning::Pipeline;
    case GL_TRANSFORM_FEEDBACK: return Meaning::TransformFeedback;
    case GL_SAMPLER: return Meaning::Sampler;
    case GL_RENDERBUFFER: return Meaning::Renderbuffer;
    case GL_FRAMEBUFFER: return Meaning::Framebuffer;
    case GL_DISPLAY_LIST: return Meaning::Number;
    default: return Meaning::Texture;
    }
}

const char* objectKindName(Meaning kind) {
    switch (kind) {
    case Meaning::Buffer: return "buffer";
    case Meaning::Texture: return "texture";
    case Meaning::Renderbuffer: return "renderbuffer";
    case Meaning::Sampler: return "sampler";
    case Meaning::Program: return "program";
    case Meaning::AssemblyProgram: return "assembly program";
    case Meaning::Framebuffer: return "framebuffer";
    case Meaning::VertexArray: return "vertex array";
    case Meaning::TransformFeedback: return "transform feedback";
    case Meaning::Pipeline: return "pipeline";
    default: return nullptr;
    }
}

}  // namespace gpuscope::api
