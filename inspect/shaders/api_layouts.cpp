#include "inspect/shaders/api_layouts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "decode/align.h"
#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using decode::alignUp;
using decode::Member;
using decode::ScalarKind;
using replay::Variable;
namespace text = decode::text;

Member memberOf(const Variable& variable) {
    // By replay::ValueKind.
    constexpr ScalarKind kKinds[] = {ScalarKind::Float, ScalarKind::Signed, ScalarKind::Unsigned, ScalarKind::Boolean,
                                     ScalarKind::Opaque};
    return {.name = variable.name,
            .type = variable.type,
            .kind = kKinds[size_t(variable.kind)],
            .componentBytes = std::clamp(variable.componentBytes, 1U, 8U),
            .rows = std::max(variable.rows, 1U),
            .columns = std::max(variable.columns, 1U),
            .count = variable.count,
            .target = variable.target};
}

// False only where a known byte differs, or the buffer ends first. Any value but zero is a true one.
bool mayHold(KnownWords words, const Member& member, const Variable& variable) {
    if (member.end() > 4 * words.size()) return false;
    const uint32_t size = member.componentBytes, perElement = member.rows * member.columns;
    for (size_t index = 0; index < variable.value.size() / size && index / perElement < member.count; ++index) {
        const uint64_t offset = member.offsetOf(
            uint32_t(index / perElement), uint32_t(index % perElement / member.rows), uint32_t(index % member.rows));
        uint64_t found = 0, wanted = 0;
        for (uint32_t byte = 0; byte < size; ++byte) {
            const std::optional<uint32_t> word = words[(offset + byte) / 4];
            const uint8_t expected = variable.value[index * size + byte];
            found = found << 8 | (word ? *word >> (offset + byte) % 4 * 8 & 0xff : expected);
            wanted = wanted << 8 | expected;
        }
        if (member.kind == ScalarKind::Boolean ? !found != !wanted : found != wanted) return false;
    }
    return true;
}

// At `next` by the rule; or else, if its value is one that can be recognised, further on. The driver may keep what
// the API's reflection left out.
void place(PlacedVariables& placed, KnownWords words, Member member, const Variable& variable, uint32_t alignment,
           uint32_t size, uint32_t& next) {
    const bool recognisable = std::ranges::any_of(variable.value, [](uint8_t byte) { return byte != 0; });
    for (member.offset = alignUp(next, alignment); member.offset < 4 * words.size(); member.offset += alignment) {
        if (mayHold(words, member, variable)) {
            next = member.offset + size;
            placed.members.push_back(std::move(member));
            placed.variables.push_back(&variable);
            return;
        }
        if (!recognisable) break;
    }
    // With no word on which stages use it, this one most likely does not.
    if (variable.stages != 0 || variable.location < 0) placed.missing.push_back(variable.name);
}

using Matrix = std::array<float, 16>;

std::optional<Matrix> matrixSetting(const replay::EventState& api, std::string_view name) {
    const auto setting = std::ranges::find(api.settings, name, &replay::Setting::name);
    if (setting == api.settings.end()) return std::nullopt;
    Matrix matrix{};
    const std::vector<std::string_view> parts = text::split(setting->value, ',');
    if (parts.size() != matrix.size()) return std::nullopt;
    for (size_t index = 0; index < matrix.size(); ++index)
        std::from_chars(parts[index].begin(), parts[index].end(), matrix[index]);
    return matrix;
}

bool holdsMatrix(KnownWords words, const Member& member, const Matrix& matrix) {
    for (uint32_t index = 0; index < matrix.size(); ++index) {
        const auto word = words[member.offsetOf(0, index / 4, index % 4) / 4];
        if (!word || !(std::abs(std::bit_cast<float>(*word) - matrix[index]) <= 1e-4F * (1 + std::abs(matrix[index]))))
            return false;
    }
    return true;
}

// The API gives no value or place for built-in uniforms, but the three main matrices follow from its state. Mesa keeps
// them after the program's own, by rows or by columns.
void placeMatrices(PlacedVariables& placed, const replay::EventState& api, replay::Stage stage, KnownWords words,
                   uint32_t next) {
    const auto view = matrixSetting(api, "GL_MODELVIEW_MATRIX"),
               projection = matrixSetting(api, "GL_PROJECTION_MATRIX");
    if (!view || !projection) return;
    Matrix product{};
    for (size_t index = 0; index < 64; ++index) {
        const size_t column = index / 16, row = index / 4 % 4, term = index % 4;
        product[4 * column + row] += (*projection)[4 * term + row] * (*view)[4 * column + term];
    }
    const bool isFixedFunction =
        stage == replay::Stage::Vertex && std::ranges::count(api.shaders, stage, &replay::ShaderSource::stage) == 0;
    std::vector<uint32_t> taken;
    for (const auto& [name, matrix] :
         {std::pair{"gl_ModelViewProjectionMatrix", product}, std::pair{"gl_ModelViewMatrix", *view},
          std::pair{"gl_ProjectionMatrix", *projection}}) {
        const auto declared = std::ranges::find(api.variables, name, &Variable::name);
        if (!isFixedFunction && (declared == api.variables.end() || !isUsedBy(declared->stages, stage))) continue;
        Member member{.name = name, .type = "mat4", .rows = 4, .columns = 4, .matrixStride = 16, .isImplicit = true};
        // Each offset by columns, and then by rows.
        for (uint32_t step = alignUp(next, 16) / 8; 16 * (step / 2) + 64 <= 4 * words.size(); ++step) {
            member.offset = 16 * (step / 2);
            member.rowMajor = step % 2;
            const auto overlaps = [&](uint32_t other) {
                return member.offset < other + 64 && other < member.offset + 64;
            };
            if (std::ranges::any_of(taken, overlaps) || !holdsMatrix(words, member, matrix)) continue;
            taken.push_back(member.offset);
            placed.members.push_back(member);
            placed.variables.push_back(nullptr);
            break;
        }
    }
}

void addImplicit(PlacedVariables& placed, std::string name, uint32_t offset, uint32_t rows) {
    placed.members.push_back({.name = std::move(name),
                              .type = rows == 1 ? "uint" : "uint3",
                              .kind = ScalarKind::Unsigned,
                              .rows = rows,
                              .offset = offset,
                              .isImplicit = true});
    placed.variables.push_back(nullptr);
}

struct Argument {
    Member member;
    uint32_t alignment, size;
};

Argument argumentOf(const Variable& variable, uint32_t pointerBytes, uint32_t localPointerBytes) {
    const auto size = uint32_t(variable.value.size());
    if (variable.value.empty()) {
        const uint32_t bytes = variable.localBytes ? localPointerBytes : pointerBytes;
        Member member{variable.name, variable.type, ScalarKind::Pointer, bytes};
        member.target = variable.target;
        return {member, pointerBytes, bytes};
    }
    if (variable.kind == replay::ValueKind::Opaque) {
        // A struct, whose alignment the API does not tell.
        const uint32_t unit = size % 4 == 0 ? 4 : 1;
        return {{variable.name, variable.type, ScalarKind::Opaque, unit, 1, 1, size / unit, 0, unit}, unit, size};
    }
    const Member member = memberOf(variable);
    const uint32_t alignment = std::bit_ceil(member.rows) * member.componentBytes;
    return {member, alignment, std::max(size, alignment)};
}

// The next name or other character, past any comments. Empty at the end.
std::string_view takeToken(std::string_view& rest) {
    while (rest.starts_with("//") || rest.starts_with("/*")) rest = text::after(rest, rest[1] == '/' ? "\n" : "*/");
    const auto length = size_t(std::ranges::find_if_not(rest, text::isWordCharacter) - rest.begin());
    const std::string_view token = rest.substr(0, std::max<size_t>(length, 1));
    rest.remove_prefix(token.size());
    return token;
}

// The words in a block that has no instance name. NIR has a variable for each member of such a block.
std::set<std::string_view> wordsInBlock(const replay::EventState& api, replay::Stage stage, std::string_view block) {
    std::set<std::string_view> all, found;
    for (const replay::ShaderSource& shader : api.shaders) {
        bool isInside = false, isInLayout = false;
        std::string_view rest = shader.stage == stage ? shader.text : std::string_view();
        for (std::string_view last, token; !(token = takeToken(rest)).empty();) {
            if (std::isspace(uint8_t(token[0]))) continue;
            if (last == "}") token == ";" ? all.merge(found) : found.clear();
            if (token == "{" || token == "}") isInside = token == "{" && last == block;
            if (token == "(" || token == ")") isInLayout = token == "(";
            if (isInside && !isInLayout) found.insert(token);
            last = token;
        }
    }
    return all;
}

// The arguments that the kernel declares, and that neither its body nor any macro names.
std::set<std::string_view> unnamedArguments(const replay::EventState& api) {
    std::set<std::string_view> declared, named;
    enum class Place : uint8_t { Before, Parameters, Body, After } place = Place::Before;
    bool inDirective = false;
    int depth = 0;
    std::string_view rest = api.shaders.empty() ? std::string_view() : api.shaders[0].text;
    for (std::string_view last, token; !(token = takeToken(rest)).empty(); last = token == "\r" ? last : token) {
        inDirective = token == "#" || (inDirective && (token != "\n" || last == "\\"));
        if (inDirective || place == Place::Body) named.insert(token);
        if (inDirective) continue;
        depth += (token == "{") - (token == "}");
        if (place == Place::Before && depth == 0 && token == api.launch.kernel) place = Place::Parameters;
        if (place == Place::Parameters) declared.insert(token);
        if (place == Place::Parameters && (token == "{" || token == ";")) place = depth ? Place::Body : Place::Before;
        if (place == Place::Body && depth == 0) place = Place::After;
    }
    std::erase_if(declared, [&](std::string_view name) { return place != Place::After || named.contains(name); });
    return declared;
}

}  // namespace

std::string_view withoutIndex(std::string_view name) { return name.substr(0, name.find('[')); }

bool isUsedBy(replay::StageMask stages, replay::Stage stage) { return stages == 0 || stages >> uint32_t(stage) & 1; }

uint64_t PlacedVariables::end() const {
    uint64_t last = 0;
    for (const Member& member : members) last = std::max(last, member.end());
    return last;
}

DeclarationOrder::DeclarationOrder(const replay::EventState& api, replay::Stage stage) {
    for (const replay::ShaderSource& shader : api.shaders) {
        bool declaring = false;
        for (std::string_view rest = shader.text; shader.stage == stage && !rest.empty();) {
            const std::string_view token = takeToken(rest);
            if (token == ";" || token == "uniform" || token == "buffer") declaring = token != ";";
            if (declaring && !token.empty() && text::isWordCharacter(token[0]))
                places_.try_emplace(token, places_.size());
        }
    }
}

size_t DeclarationOrder::placeOf(std::string_view name) const {
    const auto found = places_.find(name.substr(0, name.find_first_of(".[")));
    return found == places_.end() ? places_.size() : found->second;
}

std::vector<uint32_t> placeOfBlock(const replay::EventState& api, replay::Stage stage, const replay::Binding& block,
                                   const decode::NirShader& nir) {
    std::vector<uint32_t> place{0};
    for (std::string_view rest = block.name; !(rest = text::after(rest, "[")).empty();)
        place.push_back(uint32_t(text::leadingNumber(rest).value_or(0)));

    const bool isUniform = block.role == replay::Role::UniformBlock;
    const std::string_view name = withoutIndex(block.name);
    std::set<std::string_view> members = wordsInBlock(api, stage, name);
    // A macro may hide them in the source. Those of a uniform block are also known from the API.
    for (const Variable& member : api.variables)
        if (isUniform && member.block == block.name)
            members.insert(std::string_view(member.name).substr(0, member.name.find_first_of(".[")));
    std::set<uint32_t> found;
    for (const decode::NirVariable& variable : nir.variables) {
        const uint32_t index = variable.driverLocation.value_or(UINT32_MAX);
        if (variable.mode != (isUniform ? "ubo" : "ssbo") || index == UINT32_MAX) continue;
        if (withoutIndex(variable.type) == name || members.contains(variable.name)) found.insert(index);
    }
    if (found.size() != 1) return {};
    place[0] = *found.begin();
    return place;
}

PlacedVariables placeDefaultBlock(const replay::EventState& api, replay::Stage stage, Packing packing,
                                  KnownWords words) {
    std::vector<const Variable*> uniforms;
    for (const Variable& variable : api.variables) {
        const bool takesRoom = variable.block.empty() && variable.kind != replay::ValueKind::Opaque;
        // Built-in state has no location, and comes after all that has one.
        if (takesRoom && variable.location >= 0 && isUsedBy(variable.stages, stage)) uniforms.push_back(&variable);
    }
    const DeclarationOrder order(api, stage);
    std::ranges::stable_sort(uniforms, {}, [&](const Variable* variable) { return order.placeOf(variable->name); });

    PlacedVariables placed;
    uint32_t next = 0;
    for (const Variable* variable : uniforms) {
        Member member = memberOf(*variable);
        const uint32_t alignment = packing == Packing::Slots ? 16 : std::max(member.componentBytes, 4U);
        member.matrixStride = alignUp(member.rows * member.componentBytes, alignment);
        member.arrayStride = member.matrixStride * member.columns;
        const uint32_t size = member.arrayStride * member.count;
        place(placed, words, std::move(member), *variable, alignment, size, next);
    }
    placeMatrices(placed, api, stage, words, next);
    return placed;
}

PlacedVariables placeBlock(const replay::EventState& api, const replay::Binding& block, KnownWords words) {
    PlacedVariables placed;
    for (const Variable& variable : api.variables) {
        if (variable.block.empty() || withoutIndex(variable.block) != withoutIndex(block.name)) continue;
        Member member = memberOf(variable);
        member.offset = variable.offset;
        member.arrayStride = variable.arrayStride;
        member.matrixStride = variable.matrixStride;
        member.rowMajor = variable.rowMajor;
        // Of an array of blocks, the values are those of one element.
        if (variable.block == block.name && member.end() <= 4 * words.size() && !mayHold(words, member, variable)) {
            placed.missing.push_back(variable.name);
        }
        placed.members.push_back(std::move(member));
        placed.variables.push_back(&variable);
    }
    return placed;
}

PlacedVariables placeKernelArguments(const replay::EventState& api, uint32_t first, uint32_t pointerBytes,
                                     KnownWords words) {
    // Alignment counts from the first argument.
    const KnownWords arguments = words.subspan(std::min<size_t>(first / 4, words.size()));
    PlacedVariables placed;
    uint32_t next = 0;
    for (const Variable& variable : api.variables) {
        auto [member, alignment, size] = argumentOf(variable, pointerBytes, 4);
        place(placed, arguments, std::move(member), variable, alignment, size, next);
    }
    addImplicit(placed, "work_dim", alignUp(next, 4), 1);
    addImplicit(placed, "global_offset", alignUp(next, 4) + 4, 3);
    for (Member& member : placed.members) member.offset += first;
    if (first == 0) return placed;
    addImplicit(placed, "num_groups", 0, 3);
    addImplicit(placed, "global_size", 12, 3);
    addImplicit(placed, "local_size", 24, 3);
    return placed;
}

PlacedVariables placeRusticlArguments(const replay::EventState& api, uint32_t pointerBytes, KnownWords words,
                                      const std::function<bool(uint64_t)>& isAddress) {
    const std::set<std::string_view> unused = unnamedArguments(api);
    PlacedVariables placed;
    uint32_t next = 0;
    for (const Variable& variable : api.variables) {
        if (text::startsWithAny(variable.type, {"image", "sampler_t"})) {
            // Samplers and read-only images leave a gap, whether they are used or not.
            const auto isWritten = [&](const replay::Binding& each) {
                return each.name == variable.name && each.writes;
            };
            if (std::ranges::none_of(api.bindings, isWritten)) next = alignUp(next, pointerBytes) + pointerBytes;
            continue;
        }
        if (unused.contains(variable.name)) continue;
        auto [member, alignment, size] = argumentOf(variable, pointerBytes, pointerBytes);
        member.offset = alignUp(next, alignment);
        // A struct may be aligned further than its size shows.
        if (member.kind == ScalarKind::Opaque)
            for (; alignment < size && !mayHold(words, member, variable); alignment *= 2)
                member.offset = alignUp(next, 2 * alignment);
        if (!mayHold(words, member, variable)) continue;
        if (member.kind == ScalarKind::Pointer && pointerBytes == 8 && text::contains(variable.target, ":")) {
            const std::optional<uint32_t> low = words[member.offset / 4], high = words[member.offset / 4 + 1];
            if (low && high && !isAddress(uint64_t{*high} << 32 | *low)) continue;
        }
        next = member.offset + size;
        placed.members.push_back(std::move(member));
        placed.variables.push_back(&variable);
    }
    return placed;
}

}  // namespace gpuscope::inspect
