// Replays with edited sources, and keeps what the compilers say of them.
#include <algorithm>

#include "replay/worker/draws/observations.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

// What comes after a failed build would only fail too.
struct BuildFailed {};

class Builds {
public:
    explicit Builds(const std::vector<SourceEdit>& edits) : edits_(edits) {}

    void takeGl(const RecordedCall& call, GlPlayer& player) {
        player.playForError(call);
        const bool creates = call.canonical() == Fn::glCreateShaderProgramv;
        GlContext* context = player.contexts().use(call.record.header().context);
        if (!context) return;
        const auto object = GLuint(context->names(api::Meaning::Program).actual(creates ? call.result() : call.at(0)));
        std::vector<ShaderSource> sources = context->group->programs.sources(object);
        if (call.canonical() == Fn::glCompileShader) {
            GLint length = 0;
            DRIVER(glGetShaderiv)(object, GL_SHADER_SOURCE_LENGTH, &length);
            std::string text(length + 1, '\0');
            DRIVER(glGetShaderSource)(object, length + 1, nullptr, text.data());
            sources = {{.text = text.c_str()}};
        }
        for (const ShaderSource& source : sources) {
            const auto edit = std::ranges::find(edits_, source.text, &SourceEdit::edited);
            if (edit == edits_.end()) continue;
            BuildLog log = glBuildLog(object);
            if (creates || call.canonical() == Fn::glCompileShader) log.edit = int32_t(edit - edits_.begin());
            return add(std::move(log));
        }
    }

    void takeCl(const RecordedCall& call, ClPlayer& player) {
        BuildLog log;
        try {
            player.play(call);
        } catch (const NoDevice&) {
            throw;
        } catch (const std::runtime_error& error) {
            log = {.failed = true, .text = error.what()};
        }
        if (call.canonical() == Fn::clLinkProgram) return log.failed ? add(log) : void();
        const ClObject* object = player.objects().find(call.at(0));
        const auto source = player.objects().sources.find(static_cast<cl_program>(object ? object->actual : nullptr));
        for (size_t i = 0; source != player.objects().sources.end() && i < edits_.size(); ++i) {
            const std::string &text = source->second.text, &edited = edits_[i].edited;
            const size_t at = edited.find(text);
            if (text != edited && (at == text.npos || edits_[i].original.find(text) != text.npos)) continue;
            log.edit = int32_t(i);
            log.linesBefore = uint32_t(std::count(edited.begin(), edited.begin() + ptrdiff_t(at), '\n'));
            log.text = clBuildLog(source->first);
            return add(log);
        }
    }

    std::vector<BuildLog> logs;

private:
    void add(BuildLog log) {
        const bool isNew = std::ranges::none_of(
            logs, [&](const BuildLog& earlier) { return earlier.edit == log.edit && earlier.text == log.text; });
        if (log.failed || (isNew && !log.text.empty())) logs.push_back(std::move(log));
        if (!logs.empty() && logs.back().failed) throw BuildFailed();
    }

    const std::vector<SourceEdit>& edits_;
};

}  // namespace

std::vector<BuildLog> buildEdits(Player& player, const Request& request) {
    Builds builds(request.edits);
    try {
        player.playTo(request.end, [&](const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
            switch (call.canonical()) {
            case Fn::glCompileShader:
            case Fn::glLinkProgram:
            case Fn::glProgramBinary:
            case Fn::glCreateShaderProgramv: return builds.takeGl(call, gl);
            case Fn::clBuildProgram:
            case Fn::clCompileProgram:
            case Fn::clLinkProgram: return builds.takeCl(call, cl);
            default: return call.function->api == api::Api::Cl ? cl.play(call) : gl.play(call);
            }
        });
    } catch (const BuildFailed&) {
        return std::move(builds.logs);
    }
    return std::move(builds.logs);
}

}  // namespace gpuscope::replay
