#include "inspect/resources/draw_resources.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "inspect/resources/stage_resources.h"
#include "inspect/session/call_text.h"
#include "inspect/session/state_text.h"

namespace gpuscope::inspect {
namespace {

using decode::HardwareStage;

class NoMemory : public decode::GpuMemory {
    size_t read(decode::GpuAddress, std::span<std::byte>) const override { return 0; }
};

std::vector<BoundDescriptor> fixedDescriptors(const decode::HardwareDraw& draw) {
    std::vector<BoundDescriptor> found;
    if (draw.kind != decode::LaunchKind::Draw) return found;
    if (draw.indices) {
        decode::Descriptor buffer{.address = draw.indices->address, .stride = draw.indices->bytesPerIndex};
        buffer.bytes = uint64_t{buffer.stride} * draw.vertices.value_or(0);
        buffer.summary = fmt::format("{}-bit indices, at {:#x}", 8 * buffer.stride, uint64_t(buffer.address));
        found.push_back({.descriptor = std::move(buffer), .source = "the draw packet"});
    }
    for (decode::Descriptor& target : decode::renderTargets(draw.registers)) {
        const bool isColor = target.kind == decode::DescriptorKind::ColorTarget;
        const uint32_t slot = target.slot;
        found.push_back({.descriptor = std::move(target),
                         .source = isColor ? fmt::format("CB_COLOR{} registers", slot) : "DB registers",
                         .position = slot,
                         .written = true});
    }
    return found;
}

void merge(DrawResources& all, StageResources stage) {
    for (ConstantBuffer& buffer : stage.constants) {
        if (buffer.descriptor) *buffer.descriptor += uint32_t(all.descriptors.size());
        all.constants.push_back(std::move(buffer));
    }
    std::ranges::move(stage.descriptors, std::back_inserter(all.descriptors));
    for (const std::string& problem : stage.problems) {
        all.problems.push_back(fmt::format("{}: {}", nameOf(stage.launch.stage), problem));
    }
    all.programs.push_back({stage.launch.stage, std::move(stage.program)});
}

}  // namespace

std::string_view nameOf(Match match) {
    constexpr std::string_view kNames[] = {"none", "certain", "by order", "ambiguous"};
    return kNames[size_t(match)];
}

std::string BoundDescriptor::objectsText() const {
    std::string text;
    for (const replay::Binding& object : objects) {
        if (!text.empty()) text += match == Match::Ambiguous ? " or " : " and ";
        const bool isDefaultBlock = object.role == replay::Role::UniformBlock && object.resource.id.empty();
        text += isDefaultBlock
                    ? object.name
                    : fmt::format("{}{}{}", nameOf(object.role), object.name.empty() ? "" : " ", object.name);
        if (object.resource.id.empty()) continue;
        text += " (" + object.resource.id;
        if (!object.resource.label.empty()) appendQuoted(text += ' ', object.resource.label);
        text += ')';
    }
    return match == Match::ByOrder ? text + ", by its order among others like it" : text;
}

std::string ConstantBuffer::title() const {
    std::string text = fmt::format("{} {}", nameOf(stage), name);
    if (!resource.empty()) text += fmt::format(" ({})", resource);
    if (address) text += fmt::format(", {} bytes at {:#x}", bytes, uint64_t(*address));
    return bytes > kMaxConstantBytes ? fmt::format("{}; the first {} are shown", text, kMaxConstantBytes) : text;
}

void ConstantBuffer::relabel(std::span<const decode::Member> layout) {
    std::vector<std::optional<uint32_t>> values;
    for (const decode::ConstantWord& word : words) values.push_back(word.value);
    std::vector<decode::ConstantWord> labelled = decode::labelWords(values, layout);
    for (size_t index = 0; index < words.size(); ++index) {
        labelled[index].use = words[index].use;
        labelled[index].readers = std::move(words[index].readers);
    }
    words = std::move(labelled);
}

const decode::Instruction& DrawResources::instruction(HardwareStage stage, uint32_t index) const {
    return std::ranges::find(programs, stage, &StageProgram::stage)->program.instructions.at(index);
}

std::vector<replay::Stage> StageResources::apiStages() const {
    using enum replay::Stage;
    // By ShaderRole.
    constexpr std::optional<replay::Stage> kStages[] = {Vertex, TessControl, TessEvaluation, Geometry,
                                                        {},     Fragment,    Compute};
    std::vector<replay::Stage> stages;
    for (const decode::ShaderRole role : launch.roles) {
        if (const auto stage = kStages[size_t(role)]) stages.push_back(*stage);
    }
    return stages;
}

std::vector<std::optional<uint32_t>> StageResources::wordsAt(decode::GpuAddress address, uint64_t bytes) const {
    std::vector<uint32_t> raw((std::min<uint64_t>(bytes, kMaxConstantBytes) + 3) / 4);
    std::vector<std::optional<uint32_t>> words(raw.size());
    // A read stops at the first unknown byte, and known ones may follow.
    for (size_t next = 0; next < raw.size(); ++next) {
        const size_t known = memory.read(address + 4 * next, std::as_writable_bytes(std::span(raw).subspan(next))) / 4;
        for (const size_t end = next + known; next < end; ++next) words[next] = raw[next];
    }
    return words;
}

PlacedVariables StageResources::placeUniforms(const replay::Binding& block, KnownWords words) const {
    if (!block.resource.id.empty()) return placeBlock(*api, block, words);
    const auto stage = replay::Stage(std::countr_zero(block.stages));
    return placeDefaultBlock(*api, stage, isVliw() ? Packing::Slots : Packing::Tight, words);
}

DrawResources findResources(const decode::Chip& chip, const EventDraw& draw, const replay::EventState* api) {
    return findResources(chip, draw, api, [](replay::Stage) { return nullptr; });
}

DrawResources findResources(const decode::Chip& chip, const EventDraw& draw, const replay::EventState* api,
                            const NirOfStage& nirOf) {
    static const NoMemory kNoMemory;
    const decode::GpuMemory& memory = draw.memory ? static_cast<const decode::GpuMemory&>(*draw.memory) : kNoMemory;
    DrawResources all;
    for (const decode::ShaderLaunch& launch : draw.hardware.shaders) {
        StageResources stage{chip, draw, launch, memory, api, nirOf};
        stage.program = decode::disassemble(chip, memory, launch.code, launch.waveSize);
        if (stage.program.truncated) {
            stage.problems.push_back(
                fmt::format("the code at {:#x} is not all in known memory, so it may use more", uint64_t(launch.code)));
        }
        findDescriptors(stage);
        if (api) tieToApiObjects(stage);
        findConstants(stage);
        merge(all, std::move(stage));
    }
    for (BoundDescriptor& bound : fixedDescriptors(draw.hardware)) {
        if (api) tieFixedDescriptor(bound, draw, *api);
        all.descriptors.push_back(std::move(bound));
    }
    for (BoundDescriptor& bound : all.descriptors) {
        const bool points = bound.descriptor.kind != decode::DescriptorKind::Sampler;
        if (draw.memory && points) bound.mapping = draw.memory->mappingAt(bound.descriptor.address);
    }
    return all;
}

}  // namespace gpuscope::inspect
