#include "inspect/explore/event_report.h"

#include <algorithm>

#include "inspect/files.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/shaders/shader_files.h"

namespace gpuscope::inspect {

AnalysedShader::AnalysedShader(Shader analysed) : shader(std::move(analysed)), usage(usageOf(shader)) {
    decode::Allocation allocation = usage.allocation;
    const uint32_t most = shader.program.isVliw() ? 128 : 256;
    for (allocation.vgprs = 0; allocation.vgprs <= most; ++allocation.vgprs)
        wavesByVgprs.push_back(decode::findOccupancy(shader.chip, allocation).waves);
}

const BoundDescriptor* EventReport::earlierOf(const BoundDescriptor& descriptor) const {
    const auto found = std::ranges::find_if(earlier.descriptors, [&](const BoundDescriptor& other) {
        return other.stage == descriptor.stage && other.instructions == descriptor.instructions &&
               other.descriptor.kind == descriptor.descriptor.kind &&
               other.descriptor.slot == descriptor.descriptor.slot;
    });
    return found == earlier.descriptors.end() ? nullptr : &*found;
}

const ConstantBuffer* EventReport::earlierOf(const ConstantBuffer& buffer) const {
    const BoundDescriptor* wanted = buffer.descriptor ? earlierOf(resources.descriptors[*buffer.descriptor]) : nullptr;
    const auto found = std::ranges::find_if(earlier.constants, [&](const ConstantBuffer& other) {
        if (buffer.descriptor) return other.descriptor && &earlier.descriptors[*other.descriptor] == wanted;
        return !other.descriptor && other.stage == buffer.stage &&
               other.address.has_value() == buffer.address.has_value();
    });
    return found == earlier.constants.end() ? nullptr : &*found;
}

size_t EventReport::mainShader() const {
    return shaderOf(decode::HardwareStage::Ps).value_or(std::max<size_t>(shaders.size(), 1) - 1);
}

std::optional<size_t> EventReport::shaderOf(decode::HardwareStage stage) const {
    for (size_t index = 0; index < shaders.size(); ++index)
        if (shaders[index].shader.hardwareStage == nameOf(stage)) return index;
    return std::nullopt;
}

EventReport reportOnDump(const std::string& path, const decode::Chip* chip, std::optional<uint32_t> draw) {
    const MappedFile file(path);
    const std::string_view bytes(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
    PacketDump dump = readPackets(bytes, decode::DumpForm::Detect, chip, decode::Ring::Graphics);
    EventReport report;
    report.driver = std::filesystem::path(path).filename().string() + ", as " + std::string(dump.event.chip.name);
    for (const std::string& note : dump.dump.notes) report.driver += "; " + note;
    report.hardware = std::move(dump.event);
    report.draw = draw ? draw : report.hardware->mainDraw();
    report.whyNoDraw = "the dump has no draw or dispatch";
    if (report.draw) report.resources = findResources(report.hardware->chip, report.hardware->draw(draw), nullptr);
    return report;
}

EventReport reportOnShaders(const std::string& path, const decode::Chip* chip) {
    ShaderFileOptions options{.acceptsNirAlone = true};
    if (chip) options.chips = {*chip};
    EventReport report;
    report.driver = std::filesystem::path(path).filename();
    for (Shader& shader : loadShaders({path}, options)) report.shaders.emplace_back(std::move(shader));
    return report;
}

}  // namespace gpuscope::inspect
