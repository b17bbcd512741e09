// Transform feedback takes no assembly programs, but GL_FEEDBACK does. It clips, and clamps colours, so the program is
// rewritten to put every vertex in the middle of the view, with one of its results as the texture coordinates.
#include <fmt/core.h>

#include <algorithm>

#include "replay/worker/draws/mesh.h"

namespace gpuscope::replay {
namespace {

constexpr size_t kFloatsOfVertex = 12;  // GL_4D_COLOR_TEXTURE.

// A program that writes its results to the temporaries gpuscope0, gpuscope1 and so on, without its END.
struct Rewritten {
    std::string text;
    std::vector<std::string> results{"result.position"};
};

// Names, numbers and single marks, each with the blank before it if there was one. Comments are left out.
std::vector<std::string> tokensOf(std::string_view text) {
    std::vector<std::string> tokens;
    const auto inWord = [](char c) { return std::isalnum(uint8_t(c)) || c == '_' || c == '$'; };
    bool follows = false;
    for (size_t at = 0; at < text.size();) {
        size_t end = at + 1;
        while (inWord(text[at]) && end < text.size() && inWord(text[end])) ++end;
        if (text[at] == '#') end = std::min(text.find('\n', at), text.size());
        const bool isBlank = text[at] == '#' || std::isspace(uint8_t(text[at]));
        if (!isBlank) tokens.push_back((follows ? "" : " ") + std::string(text.substr(at, end - at)));
        follows = !isBlank;
        at = end;
    }
    return tokens;
}

// ARB_vertex_program, section 2.14.3.4.
Rewritten rewrite(std::string_view source) {
    const std::vector<std::string> tokens = tokensOf(source.substr(std::min(source.find("1.0") + 3, source.size())));
    const auto word = [&](size_t at) { return at < tokens.size() ? tokens[at].substr(tokens[at][0] == ' ') : ""; };
    Rewritten program;
    std::string options, body;
    for (size_t at = 0; at < tokens.size() && word(at) != "END"; ++at) {
        if (word(at) == "OPTION") {
            if (word(at + 1) != "ARB_position_invariant") options += fmt::format(" OPTION {};", word(at + 1));
            for (int row = 0; word(at + 1) == "ARB_position_invariant" && row < 4; ++row)
                body += fmt::format(" DP4 gpuscope0.{}, state.matrix.mvp.row[{}], vertex.position;", "xyzw"[row], row);
            at += 2;
        } else if (word(at) == "result") {
            std::string name = "result." + word(at += 2);
            if (name == "result.texcoord") name += word(at + 1) == "[" ? "[" + word((at += 3) - 1) + "]" : "[0]";
            for (const char* part : {"front", "back", "primary", "secondary"})
                if (word(at + 1) == "." && word(at + 2) == part && (at += 2, part[0] == 'b' || part[0] == 's'))
                    name += "." + word(at);
            if (!std::ranges::count(program.results, name)) program.results.push_back(name);
            body += fmt::format(" gpuscope{}", std::ranges::find(program.results, name) - program.results.begin());
        } else {
            body += word(at) == "OUTPUT" ? " ALIAS" : tokens[at];
        }
    }
    program.text = "!!ARBvp1.0" + options;
    for (size_t i = 0; i < program.results.size(); ++i)
        program.text += fmt::format(" TEMP gpuscope{0}; MOV gpuscope{0}, {{0, 0, 0, 1}};", i);
    program.text += body;
    return program;
}

using Parameters = std::vector<std::array<GLfloat, 4>>;

// As a new program, which it binds.
bool load(const std::string& text, const Parameters& locals) {
    GLuint program = 0;
    DRIVER(glGetError)();
    DRIVER(glGenProgramsARB)(1, &program);
    DRIVER(glBindProgramARB)(GL_VERTEX_PROGRAM_ARB, program);
    DRIVER(glProgramStringARB)(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, GLsizei(text.size()), text.data());
    for (GLuint i = 0; i < locals.size(); ++i)
        DRIVER(glProgramLocalParameter4fvARB)(GL_VERTEX_PROGRAM_ARB, i, locals[i].data());
    return DRIVER(glGetError)() == GL_NO_ERROR;
}

// The texture coordinates of the corners of separate primitives.
Bulk<double> feedBack(Rehearsal& rehearsal, const std::function<void()>& issue, size_t& corners) {
    constexpr size_t kMostFloats = size_t{1} << 28;
    std::vector<GLfloat> floats;
    GLint count = -1;
    for (size_t room = 1 << 16; count < 0 && room <= kMostFloats; room *= 8) {
        floats.resize(room);
        DRIVER(glFeedbackBuffer)(GLsizei(room), GL_4D_COLOR_TEXTURE, floats.data());
        DRIVER(glRenderMode)(GL_FEEDBACK);
        rehearsal.run(issue);
        count = DRIVER(glRenderMode)(GL_RENDER);
    }
    if (count < 0) throw std::runtime_error("the assembly program gives too many vertices");
    Bulk<double> values;
    for (const GLfloat* at = floats.data(); at < floats.data() + count;) {
        const auto token = GLenum(*at++);
        const size_t vertices = token == GL_POLYGON_TOKEN ? size_t(*at++) : token == GL_POINT_TOKEN ? 1 : 2;
        corners = std::min<size_t>(vertices, 3);
        for (size_t last = corners - 1; last < vertices; ++last)
            for (size_t corner = 0; corner < corners; ++corner) {
                const GLfloat* end = at + ((corner ? last + 1 - corners + corner : 0) + 1) * kFloatsOfVertex;
                values.insert(values.end(), end - 4, end);
            }
        at += vertices * kFloatsOfVertex;
    }
    return values;
}

}  // namespace

MeshTable captureAssemblyOutputs(Rehearsal& rehearsal, const OutputRequest& request) {
    const auto ask = [](GLenum name) {
        GLint value = 0;
        DRIVER(glGetProgramivARB)(GL_VERTEX_PROGRAM_ARB, name, &value);
        return value;
    };
    const GLint length = ask(GL_PROGRAM_LENGTH_ARB);
    std::string source(length + 1, '\0');
    DRIVER(glGetProgramStringARB)(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_STRING_ARB, source.data());
    source.resize(length);
    const Rewritten program = rewrite(source);

    Parameters locals(ask(GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB));
    for (GLuint i = 0; i < locals.size(); ++i)
        DRIVER(glGetProgramLocalParameterfvARB)(GL_VERTEX_PROGRAM_ARB, i, locals[i].data());
    StateChanges changes(rehearsal.features());
    changes.atEnd(
        [original = ask(GL_PROGRAM_BINDING_ARB)] { DRIVER(glBindProgramARB)(GL_VERTEX_PROGRAM_ARB, original); });
    DRIVER(glPushAttrib)(GL_ENABLE_BIT | GL_POLYGON_BIT);
    changes.atEnd([] { DRIVER(glPopAttrib)(); });
    DRIVER(glPolygonMode)(GL_FRONT_AND_BACK, GL_FILL);
    DRIVER(glDisable)(GL_CULL_FACE);
    for (GLint i = 0; i < api::glInteger(GL_MAX_CLIP_PLANES); ++i) DRIVER(glDisable)(GL_CLIP_PLANE0 + i);
    MeshTable table;
    size_t corners = 3;
    for (size_t i = 0; i < program.results.size(); ++i) {
        if (!load(fmt::format("{} MOV result.position, {{0, 0, 0, 1}}; MOV result.texcoord[0], gpuscope{}; END",
                              program.text, i),
                  locals))
            return {.note = "the assembly program cannot be rewritten to show its results"};
        const size_t skipped = request.issueSkipped ? feedBack(rehearsal, request.issueSkipped, corners).size() : 0;
        Bulk<double> values = feedBack(rehearsal, request.issue, corners);
        values.erase(values.begin(), values.begin() + ptrdiff_t(std::min(skipped, values.size())));
        table.vertices = values.size() / 4;
        values.resize(std::min<size_t>(table.vertices, request.limit) * 4);
        table.columns.push_back({program.results[i], "vec4", 4, std::move(values)});
    }
    table.mode = kOutputModes[corners - 1];
    return table;
}

}  // namespace gpuscope::replay
