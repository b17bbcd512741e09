#include "inspect/diff/event_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "decode/text.h"
#include "inspect/session/state_text.h"

namespace gpuscope::inspect {
namespace {

using enum DiffSection;
namespace text = decode::text;

std::string shortHash(const std::string& text) {
    return fmt::format("{:08x}", uint32_t(std::hash<std::string>{}(text)));
}

// By role, so that a vertex shader is compared with a vertex shader whichever hardware stage runs it.
std::string stageName(const EventDraw& draw, decode::HardwareStage stage) {
    if (stage == decode::HardwareStage::Fetch) return "vertex fetch";
    std::string name;
    for (const decode::ShaderRole role :
         std::ranges::find(draw.hardware.shaders, stage, &decode::ShaderLaunch::stage)->roles) {
        name += fmt::format("{}{}", name.empty() ? "" : " and ", nameOf(role));
    }
    return name;
}

void addWord(Facts& facts, DiffSection section, const std::string& prefix, const decode::DecodedWord& word) {
    if (word.fields.empty()) facts.add(section, prefix + word.name, fmt::format("{:#x}", word.value));
    for (const decode::DecodedField& field : word.fields) {
        const bool isWhole = word.fields.size() == 1 && field.format->bits == 32;
        const std::string subject =
            isWhole ? prefix + word.name : fmt::format("{}{}.{}", prefix, word.name, field.name());
        if (field.format->type != decode::FieldType::Address) {
            facts.add(section, subject, field.text());
        } else if (isWhole && !text::containsAny(word.name, {"_HI", "_EXT"})) {
            facts.add(section, subject, field.value ? "an address" : "null");
        }
    }
}

// Registers that an earlier draw left behind for a stage or a slot that this one does not use say nothing about it.
// User data and fetch constants are compared as the constants and descriptors that they are.
bool bearsOn(const EventDraw& draw, std::string_view name) {
    const decode::HardwareDraw& hardware = draw.hardware;
    if (text::containsAny(name, {"_USER_DATA_", "SQ_TEX_", "SQ_VTX_CONSTANT", "SQ_ALU_CONST"})) return false;
    // Writing one of these is an action, and leaves no state.
    if (text::startsWithAny(name, {"WAIT_UNTIL", "CP_COHER_", "CP_STRMOUT_CNTL"})) return false;
    if (hardware.registers.generation() >= decode::Generation::Gfx6 &&
        name.starts_with("COMPUTE_") != (hardware.kind == decode::LaunchKind::Dispatch)) {
        return false;
    }
    if (name.starts_with("VGT_DMA_") && !hardware.indices) return false;
    if (std::string_view rest = name;
        text::consume(rest, "CB_COLOR") && text::isDigit(rest[0]) && !rest.ends_with("_INFO")) {
        return decode::colorTarget(hardware.registers, uint32_t(*text::leadingNumber(rest))).has_value();
    }
    if (!text::startsWithAny(name, {"SPI_SHADER_PGM_", "SQ_PGM_"}) || hardware.kind == decode::LaunchKind::Dispatch)
        return true;
    return std::ranges::any_of(hardware.shaders,
                               [&](const auto& launch) { return name.ends_with(nameOf(launch.stage)); });
}

// Small numbers are far more often counts than the low halves of pointers.
bool isPointer(const EventDraw& draw, const ConstantBuffer& buffer, size_t index) {
    constexpr uint32_t kLowestPointer = 0x10000;
    const std::optional<uint32_t> low = buffer.words[index].value;
    if (!draw.memory || !low || *low % 4 != 0) return false;
    const auto next = index + 1 < buffer.words.size() ? buffer.words[index + 1].value : std::nullopt;
    if (next && *next && draw.memory->mappingAt(decode::joinAddress(*low, *next))) return true;
    // Mesa keeps its tables in the same 4 GiB as its code, and passes pointers of one word to them. It may point before
    // a table whose first entries are unused.
    const auto high = uint32_t(uint64_t(draw.hardware.shaders[0].code) >> 32);
    constexpr uint32_t kLargestTable = 0x1000;
    return *low >= kLowestPointer && (draw.memory->mappingAt(decode::joinAddress(*low, high)) ||
                                      draw.memory->mappingAt(decode::joinAddress(*low + kLargestTable, high)));
}

void addConstants(Facts& facts, const std::string& prefix, const EventDraw& draw, const ConstantBuffer& buffer) {
    for (size_t index = 0; index < buffer.words.size(); ++index) {
        const decode::ConstantWord& word = buffer.words[index];
        const bool isNamed = !word.type.empty();
        if (isNamed ? word.name.ends_with(" (high)") : word.use == decode::WordUse::Unread) continue;
        std::string value = !word.value ? "unknown" : isNamed ? word.text : fmt::format("{:#x}", *word.value);
        if (isNamed ? text::contains(word.type, "*") || word.type == "pointer" : isPointer(draw, buffer, index)) {
            value = fmt::format("an address{}", word.text.substr(std::min(word.text.find(':'), word.text.size())));
        }
        const std::string name = isNamed || !buffer.address ? word.name : fmt::format("byte {}", word.offset);
        facts.add(Constants, fmt::format("{}{} {}: {}", prefix, stageName(draw, buffer.stage), buffer.name, name),
                  value);
    }
}

void addDescriptor(Facts& facts, const std::string& prefix, const EventDraw& draw, const BoundDescriptor& bound) {
    const decode::Descriptor& descriptor = bound.descriptor;
    std::string subject =
        prefix + (bound.stage ? stageName(draw, *bound.stage) + " " : "") + std::string(nameOf(descriptor.kind));
    if (descriptor.kind == decode::DescriptorKind::ColorTarget) subject += fmt::format(" {}", descriptor.slot);
    if (bound.stage && bound.objects.size() == 1) subject += " " + bound.objects[0].name;
    facts.add(Descriptors, subject, descriptor.summary.substr(0, descriptor.summary.find(", at 0x")));
    // A target's words are among the registers.
    for (const decode::DecodedWord& word : descriptor.words) {
        if (bound.stage) addWord(facts, Descriptors, subject + ": ", word);
    }
}

}  // namespace

void Facts::add(DiffSection section, const std::string& subject, std::string value) {
    list_.emplace_back(Key(section, subject), std::move(value));
}

Facts::List Facts::numbered() const {
    List list = list_;
    std::map<Key, uint32_t> counts;
    for (auto& [key, value] : list)
        if (const uint32_t count = ++counts[key]; count > 1) key.second += fmt::format(" #{}", count);
    return list;
}

std::vector<Difference> Facts::differencesTo(const Facts& after) const {
    if (list_ == after.list_) return {};  // Most events of two captures are alike.
    const List ours = numbered(), theirs = after.numbered();
    const std::map<Key, std::string> ourValues(ours.begin(), ours.end()), theirValues(theirs.begin(), theirs.end());
    std::vector<Difference> differences;
    for (const auto& [key, value] : ours) {
        const auto other = theirValues.find(key);
        const auto second = other == theirValues.end() ? std::nullopt : std::optional(other->second);
        if (value != second) differences.push_back({key.first, key.second, value, second});
    }
    for (const auto& [key, value] : theirs) {
        if (!ourValues.contains(key)) differences.push_back({key.first, key.second, std::nullopt, value});
    }
    // Across generations, most fields that only one side has are zero, and do nothing.
    std::erase_if(differences, [](const Difference& each) {
        const bool isField = each.section == Registers || each.section == Descriptors;
        return isField && each.before.value_or("0") == "0" && each.after.value_or("0") == "0";
    });
    std::ranges::stable_sort(differences, {}, &Difference::section);
    return differences;
}

std::string withoutPointers(std::string text) {
    constexpr size_t kFewestDigits = 11;
    for (size_t at = 0; (at = text.find("0x", at)) != text.npos;) {
        at += 2;
        const size_t digits = std::min(text.find_first_not_of("0123456789abcdef", at), text.size()) - at;
        if (digits >= kFewestDigits) text.replace(at, digits, "...");
    }
    return text;
}

void addStateFacts(Facts& facts, const replay::EventState& state) {
    for (const replay::ShaderSource& shader : state.shaders) {
        facts.add(State, fmt::format("{} source", nameOf(shader.stage)),
                  fmt::format("{} bytes, hash {}", shader.text.size(), shortHash(shader.text)));
    }
    for (const replay::Binding& binding : state.bindings) {
        const std::string subject = binding.name.empty() ? fmt::format("{} {}", nameOf(binding.role), binding.slot)
                                                         : fmt::format("{} {}", nameOf(binding.role), binding.name);
        facts.add(State, subject, fmt::format("{} {}", binding.resource.id, resourceText(binding.resource)));
        facts.add(State, subject + ": view",
                  fmt::format("offset {}, size {}, level {}, layer {}", binding.offset, binding.size, binding.level,
                              binding.layer));
        if (!binding.details.empty()) facts.add(State, subject + ": details", binding.details);
    }
    for (const replay::Variable& variable : state.variables) {
        const size_t components = size_t{variable.rows} * variable.columns;
        if (variable.count <= 1 || variable.value.empty()) {
            facts.add(State, variable.name, variable.target.empty() ? valueText(variable) : variable.target);
            continue;
        }
        for (size_t index = 0; index < variable.value.size() / std::max(variable.componentBytes, 1U); ++index) {
            const std::string part = components > 1 ? fmt::format(" component {}", index % components) : "";
            facts.add(State, fmt::format("{}[{}]{}", variable.name, index / std::max<size_t>(components, 1), part),
                      componentText(variable, index));
        }
    }
    for (const replay::Setting& setting : state.settings)
        facts.add(State, setting.group + ": " + setting.name, setting.value);
}

void addDrawFacts(Facts& facts, const std::string& prefix, const EventDraw& draw, const DrawResources& resources) {
    facts.add(Draws, prefix + "packet", draw.hardware.summary());
    for (const StageProgram& stage : resources.programs) {
        // Operands can hold addresses.
        std::string opcodes;
        for (const decode::Instruction& instruction : stage.program.instructions) opcodes += instruction.opcode->name;
        facts.add(
            Draws, prefix + stageName(draw, stage.stage) + " shader",
            fmt::format("{} instructions, opcode hash {}", stage.program.instructions.size(), shortHash(opcodes)));
    }
    for (const ShownRegister& shown : draw.registers()) {
        if (bearsOn(draw, shown.word.name)) addWord(facts, Registers, prefix, shown.word);
    }
    for (const BoundDescriptor& bound : resources.descriptors) addDescriptor(facts, prefix, draw, bound);
    for (const ConstantBuffer& buffer : resources.constants) addConstants(facts, prefix, draw, buffer);
}

}  // namespace gpuscope::inspect
