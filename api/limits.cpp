#include "api/limits.h"

#include <algorithm>
#include <cstdlib>

#include "api/cl.h"
#include "api/gl.h"

namespace gpuscope::api {
namespace {

constexpr LimitRule kGlRules[] = {
    {GL_MAX_TEXTURE_SIZE},
    {GL_MAX_3D_TEXTURE_SIZE},
    {GL_MAX_CUBE_MAP_TEXTURE_SIZE},
    {GL_MAX_RECTANGLE_TEXTURE_SIZE},
    {GL_MAX_ARRAY_TEXTURE_LAYERS},
    {GL_MAX_TEXTURE_BUFFER_SIZE},
    {GL_MAX_RENDERBUFFER_SIZE},
    {GL_MAX_SAMPLES},
    {GL_MAX_DRAW_BUFFERS},
    {GL_MAX_COLOR_ATTACHMENTS},
    {GL_MAX_VERTEX_ATTRIBS},
    {GL_MAX_VARYING_COMPONENTS},
    {GL_MAX_TEXTURE_IMAGE_UNITS},
    {GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS},
    {GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS},
    {GL_MAX_VERTEX_UNIFORM_COMPONENTS},
    {GL_MAX_FRAGMENT_UNIFORM_COMPONENTS},
    {GL_MAX_UNIFORM_BLOCK_SIZE},
    {GL_MAX_UNIFORM_BUFFER_BINDINGS},
    {GL_MAX_VERTEX_UNIFORM_BLOCKS},
    {GL_MAX_FRAGMENT_UNIFORM_BLOCKS},
    {GL_MAX_SHADER_STORAGE_BLOCK_SIZE},
    {GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS},
    {GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS},
    {GL_MAX_IMAGE_UNITS},
    {GL_MAX_GEOMETRY_OUTPUT_VERTICES},
    {GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS},
    {GL_MAX_COMPUTE_SHARED_MEMORY_SIZE},
    {GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, true},
    {GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, true},
    {GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT, true},
};

constexpr LimitRule kClRules[] = {
    {CL_DEVICE_MAX_WORK_GROUP_SIZE}, {CL_DEVICE_MAX_WORK_ITEM_SIZES}, {CL_DEVICE_MAX_MEM_ALLOC_SIZE},
    {CL_DEVICE_GLOBAL_MEM_SIZE},     {CL_DEVICE_LOCAL_MEM_SIZE},      {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE},
    {CL_DEVICE_MAX_CONSTANT_ARGS},   {CL_DEVICE_MAX_PARAMETER_SIZE},  {CL_DEVICE_MEM_BASE_ADDR_ALIGN, true},
};

template <class Visit>
void forEachWord(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find(' '));
        if (!word.empty()) visit(word);
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
}

bool hasApiOf(const Limits& limits, std::string_view extension) {
    const std::string_view prefix = extension.substr(0, 3);
    const auto first = limits.extensions.lower_bound(prefix);
    return first != limits.extensions.end() && first->starts_with(prefix);
}

size_t placeOfVersion(std::string_view text) {
    const auto isDigit = [&](size_t at) { return text[at] >= '0' && text[at] <= '9'; };
    for (size_t at = 0; at + 2 < text.size(); ++at)
        if (isDigit(at) && text[at + 1] == '.' && isDigit(at + 2)) return at;
    return text.npos;
}

}  // namespace

int versionIn(std::string_view text) {
    const size_t at = placeOfVersion(text);
    return at == text.npos ? 0 : (text[at] - '0') * 10 + text[at + 2] - '0';
}

void setVersionIn(std::span<char> text, int version) {
    const size_t at = placeOfVersion({text.data(), text.size()});
    if (at == std::string_view::npos) return;
    text[at] = char('0' + version / 10);
    text[at + 2] = char('0' + version % 10);
}

std::span<const LimitRule> glLimitRules() { return kGlRules; }
std::span<const LimitRule> clLimitRules() { return kClRules; }

Limits Limits::parse(std::string_view text) {
    Limits limits;
    forEachWord(text, [&](std::string_view word) {
        const std::string copy(word);
        if (const size_t equals = copy.find('='); equals != std::string::npos)
            limits.values[std::strtoul(copy.c_str(), nullptr, 10)] = std::strtoull(&copy[equals + 1], nullptr, 10);
        else
            limits.extensions.insert(copy);
    });
    return limits;
}

std::string Limits::text() const {
    std::string words;
    for (const auto& [name, value] : values) words += std::to_string(name) + "=" + std::to_string(value) + " ";
    for (const std::string& extension : extensions) words += extension + " ";
    return words;
}

void Limits::intersect(const Limits& other) {
    for (const auto& [name, value] : other.values) values[name] = narrow(name, value);
    std::set<std::string, std::less<>> common;
    for (const std::string& extension : extensions)
        if (other.allows(extension)) common.insert(extension);
    for (const std::string& extension : other.extensions)
        if (allows(extension)) common.insert(extension);
    extensions = std::move(common);
}

uint64_t Limits::narrow(uint32_t name, uint64_t value) const {
    const auto limit = values.find(name);
    if (limit == values.end()) return value;
    const auto aligns = [&](const LimitRule& rule) { return rule.name == name && rule.isAlignment; };
    const bool alignment = std::ranges::any_of(kGlRules, aligns) || std::ranges::any_of(kClRules, aligns);
    return alignment ? std::max(value, limit->second) : std::min(value, limit->second);
}

bool Limits::allows(std::string_view extension) const {
    return extensions.contains(extension) || !hasApiOf(*this, extension);
}

std::string Limits::narrowExtensions(std::string_view list) const {
    std::string kept;
    forEachWord(list, [&](std::string_view extension) {
        if (allows(extension)) kept.append(extension) += ' ';
    });
    return kept;
}

}  // namespace gpuscope::api
