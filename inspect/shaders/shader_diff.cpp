#include "inspect/shaders/shader_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

struct Lines {
    std::vector<uint32_t> indexes;
    std::vector<std::string> keys;

    void add(uint32_t index, std::string key) {
        indexes.push_back(index);
        keys.push_back(std::move(key));
    }
};

// `text` without the digits that follow any of the prefixes.
std::string withoutNumbers(std::string text, text::Words prefixes) {
    for (std::string_view prefix : prefixes) {
        for (size_t at = 0; (at = text.find(prefix, at)) != text.npos;) {
            const bool startsWord = at == 0 || !text::isWordCharacter(text[at - 1]);
            at += prefix.size();
            if (startsWord) text.erase(at, text.find_first_not_of("0123456789abcdefx", at) - at);
        }
    }
    return text;
}

std::string keyOf(const Instruction& instruction) {
    // The encoding's suffix and a VLIW's slots follow from the registers that were chosen.
    std::string key = instruction.opcode->name;
    size_t at = std::min(instruction.text.size(), instruction.text.find(' '));
    for (const Operand& operand : instruction.operands) {
        const bool isForwarded =
            instruction.slot && text::containsAny(instruction.textOf(operand), {"PV.", "PS", "____"});
        const bool isNumbered = operand.kind == OperandKind::Vector || isForwarded ||
                                (operand.kind == OperandKind::Scalar && operand.index < sgpr::kTrapTemporary);
        if (!isNumbered || operand.textLength == 0 || operand.textBegin < at) continue;
        key.append(instruction.text, at, operand.textBegin - at);
        key += fmt::format("{}{}{}{}", operand.negate ? "-" : "", operand.absolute ? "|" : "",
                           operand.kind == OperandKind::Scalar ? 's' : 'v', operand.inferred ? 0 : operand.count);
        at = operand.textBegin + operand.textLength;
    }
    key.append(instruction.text, at);
    return withoutNumbers(key.substr(0, key.find(" bank_swizzle")), {"L_", "addr:", "count:"});
}

Lines linesOf(const Program& program) {
    Lines lines;
    for (const Instruction& instruction : program.instructions)
        lines.add(uint32_t(lines.keys.size()), keyOf(instruction));
    return lines;
}

Lines linesOf(const NirShader& shader) {
    using enum NirLine::Kind;
    Lines lines;
    for (uint32_t index = 0; index < shader.lines.size(); ++index) {
        const NirLine& line = shader.lines[index];
        const bool isIdentity = line.kind == Property && text::startsWithAny(line.text, {"name", "source_", "label"});
        if (line.kind == Blank || line.kind == Block || line.kind == Comment || isIdentity ||
            line.opcode == "load_const")
            continue;
        std::string key;
        size_t at = 0;
        for (const NirReference& reference : line.references) {
            const NirValue& value = shader.values[reference.value];
            key.append(line.text, at, reference.column - at)
                .append(value.constant ? fmt::format("#{}", *value.constant) : "#");
            at = reference.column + value.name.size();
        }
        key.append(line.text, at);
        key = withoutNumbers(key.substr(0, std::min(key.find("/* &"), key.find("//"))), {"block_", "ssa_"});
        // From 23.2 a phi names its blocks b1, b2, and names are padded to one width.
        if (line.opcode == "phi") key = withoutNumbers(key, {"b"});
        std::erase_if(key, [](char c) { return c == ' ' || c == '\t'; });
        lines.add(index, std::move(key));
    }
    return lines;
}

std::vector<AlignedLine> align(const Lines& before, const Lines& after) {
    std::vector<AlignedLine> aligned = alignLines(before.keys, after.keys);
    for (AlignedLine& line : aligned) {
        if (line.before) line.before = before.indexes[*line.before];
        if (line.after) line.after = after.indexes[*line.after];
    }
    return aligned;
}

bool differ(const Lines& a, const Lines& b) { return a.keys != b.keys; }

ShaderChange changeOf(const Shader* before, const Shader* after) {
    ShaderChange change{before, after};
    if (!before || !after) return change;
    const std::vector<Statistic> first = statisticsOf(*before, usageOf(*before));
    const std::vector<Statistic> second = statisticsOf(*after, usageOf(*after));
    for (size_t i = 0; i < first.size(); ++i)
        change.statistics.push_back({first[i].name, first[i].value, second[i].value});
    change.codeDiffers = differ(linesOf(before->program), linesOf(after->program));
    for (const ShaderStage& stage : before->stages) {
        // NIR from 2015, or a fragment of it, names no stage.
        const bool isOnlyPair = before->stages.size() == 1 && after->stages.size() == 1;
        const auto other =
            isOnlyPair ? after->stages.begin() : std::ranges::find(after->stages, stage.name, &ShaderStage::name);
        if (other == after->stages.end()) continue;
        change.stages.emplace_back(&stage, &*other);
        change.nirDiffers |= differ(linesOf(*stage.compiled), linesOf(*other->compiled));
        if (stage.handedOver && other->handedOver)
            change.nirDiffers |= differ(linesOf(*stage.handedOver), linesOf(*other->handedOver));
    }
    return change;
}

// Larger is worse. Shaders that did not change come last.
auto severityOf(const ShaderChange& change) {
    const auto growth = [&](std::string_view name) {
        const auto found = std::ranges::find(change.statistics, name, &StatisticChange::name);
        return found == change.statistics.end()
                   ? 0.0
                   : double(found->after - found->before) / double(std::max<int64_t>(found->before, 1));
    };
    return std::tuple(change.differs(), -growth("waves"), growth("spills"), growth("instructions"));
}

}  // namespace

std::vector<AlignedLine> alignIsa(const Program& before, const Program& after) {
    return align(linesOf(before), linesOf(after));
}

std::vector<AlignedLine> alignNir(const NirShader& before, const NirShader& after) {
    return align(linesOf(before), linesOf(after));
}

bool ShaderChange::differs() const {
    const auto changed = [](const StatisticChange& each) { return each.before != each.after; };
    return !before || !after || codeDiffers || nirDiffers || std::ranges::any_of(statistics, changed);
}

std::vector<ShaderChange> compareShaders(std::span<const Shader> before, std::span<const Shader> after) {
    if (before.size() == 1 && after.size() == 1) return {changeOf(before.data(), after.data())};
    std::map<std::string_view, std::deque<const Shader*>> unpaired;
    for (const Shader& shader : after) unpaired[shader.name].push_back(&shader);
    std::vector<ShaderChange> changes;
    for (const Shader& shader : before) {
        std::deque<const Shader*>& others = unpaired[shader.name];
        changes.push_back(changeOf(&shader, others.empty() ? nullptr : others.front()));
        if (!others.empty()) others.pop_front();
    }
    for (const auto& [name, others] : unpaired)
        for (const Shader* other : others) changes.push_back(changeOf(nullptr, other));
    std::ranges::stable_sort(changes, std::greater<>{}, severityOf);
    return changes;
}

}  // namespace gpuscope::inspect
