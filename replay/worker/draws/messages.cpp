#include <algorithm>
#include <utility>

#include "api/enumerants.h"
#include "replay/worker/cl/cl_devices.h"
#include "replay/worker/draws/observations.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

constexpr size_t kMostMessages = 100'000;

class Listener {
public:
    void take(const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
        call_ = call.number;
        try {
            call.function->api == api::Api::Cl ? takeCl(call, cl) : takeGl(call, gl);
        } catch (const NoDevice&) {
            throw;
        } catch (const std::runtime_error& error) {
            add(MessageKind::NotReplayed, true, "", error.what());
        }
        // Drivers also speak during the replay's own calls.
        listening_ = false;
    }

    std::vector<Message> messages;

private:
    void add(MessageKind kind, bool isError, std::string code, std::string text) {
        text.erase(text.find_last_not_of(" \n") + 1);
        if (messages.size() < kMostMessages && !(code.empty() && text.empty()))
            messages.push_back({call_, kind, isError, std::move(code), std::move(text)});
    }

    static void hear(GLenum source, GLenum type, GLuint, GLenum, GLsizei, const GLchar* text, const void* user) {
        auto& self = *static_cast<Listener*>(const_cast<void*>(user));
        // Groups are shown with the events, and the compiler's words in its log.
        if (!self.listening_ || type == GL_DEBUG_TYPE_PUSH_GROUP || type == GL_DEBUG_TYPE_POP_GROUP ||
            source == GL_DEBUG_SOURCE_SHADER_COMPILER)
            return;
        if (source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR)
            self.explanation_ = text;
        else
            self.add(MessageKind::GlDebug, type == GL_DEBUG_TYPE_ERROR, api::describeEnum(api::Api::Gl, type), text);
    }

    void takeGl(const RecordedCall& call, GlPlayer& player) {
        const uint32_t id = call.record.header().context;
        GlContext* context = player.contexts().use(id);
        if (!context) return player.play(call);
        if (heard_.insert({&player, id}).second && context->features.has(43, 32, "GL_KHR_debug")) {
            DRIVER(glDebugMessageCallback)(hear, this);
            DRIVER(glDebugMessageControl)(GL_DONT_CARE, GL_DONT_CARE, GL_DEBUG_SEVERITY_LOW, 0, nullptr, GL_TRUE);
            DRIVER(glEnable)(GL_DEBUG_OUTPUT);
            DRIVER(glEnable)(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        }
        listening_ = true;
        if (const GLenum error = player.playForError(call))
            add(MessageKind::GlError, true, api::describeEnum(api::Api::Gl, error), std::exchange(explanation_, {}));
        listening_ = false;
        const bool creates = call.canonical() == Fn::glCreateShaderProgramv;
        if (creates || call.canonical() == Fn::glCompileShader || call.canonical() == Fn::glLinkProgram) {
            BuildLog log =
                glBuildLog(context->names(api::Meaning::Program).actual(creates ? call.result() : call.at(0)));
            add(MessageKind::BuildLog, log.failed, "", std::move(log.text));
        }
    }

    // The codes are those that the program got, since a call that failed is not replayed.
    void takeCl(const RecordedCall& call, ClPlayer& player) {
        const bool returned = call.function->result().meaning == api::Meaning::Status;
        cl_int status = returned ? call.result<cl_int>() : CL_SUCCESS;
        const int index = call.function->indexOf("errcode_ret");
        if (const auto code = index < 0 ? std::nullopt : call.record.attachment(index); code && code->size() == 4)
            status = cl_int(api::loadSlot(api::Scalar::I32, code->inlineData().data()));
        if (!call.record.has(api::kUnfinished) && (status != CL_SUCCESS || (index >= 0 && !call.result())))
            add(MessageKind::ClError, true, status ? clStatusName(status) : "", status ? "" : "it returned NULL");
        player.play(call);
        if (call.canonical() != Fn::clBuildProgram && call.canonical() != Fn::clCompileProgram) return;
        if (const ClObject* program = player.objects().find(call.at(0));
            program && program->actual && status != CL_INVALID_PROGRAM)
            add(MessageKind::BuildLog, status != CL_SUCCESS, "", clBuildLog(static_cast<cl_program>(program->actual)));
    }

    uint64_t call_ = 0;
    bool listening_ = false;
    std::string explanation_;  // Of the error that glGetError is about to give.
    std::set<std::pair<GlPlayer*, uint32_t>> heard_;
};

}  // namespace

BuildLog glBuildLog(GLuint object) {
    const bool shader = DRIVER(glIsShader)(object);
    if (!shader && !DRIVER(glIsProgram)(object)) return {};
    GLint built = 0, length = 0;
    const auto ask = shader ? DRIVER(glGetShaderiv) : DRIVER(glGetProgramiv);
    ask(object, shader ? GL_COMPILE_STATUS : GL_LINK_STATUS, &built);
    ask(object, GL_INFO_LOG_LENGTH, &length);
    std::string log(length + 1, '\0');
    (shader ? DRIVER(glGetShaderInfoLog) : DRIVER(glGetProgramInfoLog))(object, length + 1, nullptr, log.data());
    return {.failed = !built, .text = log.c_str()};
}

std::vector<Message> collectMessages(Player& player, const Request& request) {
    static Listener listener;  // The driver keeps its address.
    player.playTo(request.end, std::bind_front(&Listener::take, &listener));
    return std::move(listener.messages);
}

}  // namespace gpuscope::replay
