#include "decode/nir/nir.h"

#include <algorithm>
#include <stdexcept>

#include "decode/nir/nir_reader.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

constexpr ptrdiff_t kMostLines = 16'000'000;

// The column at which a shader starts on this line.
std::optional<size_t> startOfShader(std::string_view line) {
    for (std::string_view marker : {"shader: MESA_SHADER_", "decl_var ", "decl_function ", "decl_overload "})
        if (const size_t at = line.find(marker); at != line.npos) return at;
    const size_t at = line.find("impl ");
    return at != line.npos && trim(line).ends_with('{') ? std::optional(at) : std::nullopt;
}

// A logger's prefix is the same on each line but for its digits: a time, a process, or the "> " of a quoted mail.
std::string_view withoutPrefix(std::string_view line, std::string_view prefix) {
    if (trim(prefix).empty()) return line;
    const auto isFiller = [](char c) { return isDigit(c) || c == ' '; };
    size_t at = 0;
    const std::string_view fixed = prefix.substr(0, prefix.find_last_not_of(' ') + 1);
    for (char c : fixed) {
        if (isFiller(c)) continue;
        while (at < line.size() && isFiller(line[at])) ++at;
        if (at == line.size() || line[at++] != c) return line;
    }
    if (isDigit(fixed.back()))
        while (at < line.size() && line[at] == ' ') ++at;
    while (isDigit(fixed.back()) && at < line.size() && isDigit(line[at])) ++at;
    for (size_t i = fixed.size(); i < prefix.size() && at < line.size() && line[at] == ' '; ++i) ++at;
    return line.substr(at);
}

// Some instructions, pasted without the shader around them.
std::vector<NirShader> parseFragment(std::string_view text) {
    NirReader reader;
    while (!text.empty()) reader.add(takeUntil(text, '\n'));
    NirShader shader = reader.finish();
    if (std::ranges::none_of(shader.values, [](const NirValue& value) { return value.components > 0; })) return {};
    return {std::move(shader)};
}

}  // namespace

std::vector<NirShader> parseNir(std::string_view text) {
    if (std::ranges::count(text, '\n') > kMostLines)
        throw std::runtime_error("the log has more than 16 million lines, which is the limit");
    consume(text, kByteOrderMark);
    std::vector<NirShader> shaders;
    std::optional<NirReader> reader;
    std::string_view prefix;
    uint32_t first = 0;
    const auto finish = [&] {
        if (reader) shaders.emplace_back(reader->finish()).firstLogLine = first;
        reader.reset();
    };
    std::string_view rest = text;
    for (uint32_t number = 0; !rest.empty(); ++number) {
        const std::string_view line = takeUntil(rest, '\n');
        if (reader) {
            const std::string_view own = trim(withoutPrefix(line, prefix));
            const bool hasEnded = reader->isBetweenFunctions() && !own.empty() &&
                                  !startsWithAny(own, {"decl_function", "decl_overload", "impl "});
            if (hasEnded || contains(line, "shader: MESA_SHADER_")) finish();
        }
        if (!reader) {
            const std::optional<size_t> column = startOfShader(line);
            if (!column) continue;
            reader.emplace();
            prefix = line.substr(0, *column);
            first = number;
        }
        reader->add(withoutPrefix(line, prefix));
    }
    finish();
    if (shaders.empty()) return parseFragment(text);
    return shaders;
}

std::string_view NirShader::property(const std::string& name) const {
    const auto found = properties.find(name);
    return found == properties.end() ? std::string_view() : found->second;
}

std::vector<uint32_t> NirLine::sources() const {
    std::vector<uint32_t> sources;
    for (const NirReference& reference : references)
        if (!reference.defines) sources.push_back(reference.value);
    return sources;
}

size_t NirShader::instructionCount() const {
    return size_t(std::ranges::count(lines, NirLine::Kind::Instruction, &NirLine::kind));
}

std::optional<uint32_t> NirShader::groupItems() const {
    const std::string_view size = property(properties.contains("workgroup_size") ? "workgroup_size" : "workgroup-size");
    if (size.empty() || contains(size, "variable")) return std::nullopt;
    uint32_t items = 1;
    for (std::string_view side : split(size, ',')) items *= uint32_t(leadingNumber(side).value_or(1));
    return items;
}

std::string_view nameOf(NirDialect dialect) {
    constexpr std::string_view kNames[] = {"2015", "ssa_N", "%N"};
    return kNames[size_t(dialect)];
}

std::string_view nameOf(Divergence divergence) {
    constexpr std::string_view kNames[] = {"unknown", "uniform", "divergent"};
    return kNames[size_t(divergence)];
}

std::string_view nameOf(NirLine::Kind kind) {
    constexpr std::string_view kNames[] = {"blank",   "property",    "declaration", "block",
                                           "control", "instruction", "comment",     "unknown"};
    return kNames[size_t(kind)];
}

}  // namespace gpuscope::decode
