#include "inspect/explore/file_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/text.h"
#include "decode/tiling/copy.h"
#include "inspect/explore/texture_view.h"
#include "inspect/files.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/image/infer_layout.h"
#include "inspect/image/plugins.h"
#include "inspect/shaders/shader_files.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

std::string fileNameOf(const FileQuestion& question) { return std::filesystem::path(question.path).filename(); }

PacketDump packetsOf(const FileQuestion& question, std::string_view bytes) {
    const auto read = [&](Ring ring) { return readPackets(bytes, DumpForm::Detect, question.chip, ring); };
    for (Ring ring : {Ring::Graphics, Ring::Compute, Ring::Dma})
        if (question.options == nameOf(ring)) return read(ring);
    PacketDump graphics = read(Ring::Graphics);
    // Zeros are NOPs on a DMA ring, and nearly any word is a packet of type 0.
    const auto isCommand = [](const EventPacket& each) {
        return each.packet.format && (each.packet.type == PacketType::Type3 || !each.packet.is("NOP"));
    };
    const auto makesSense = [&](const HardwareEvent& event) {
        return !event.hasFault() && std::ranges::any_of(event.submissions.at(0).packets, isCommand);
    };
    if (makesSense(graphics.event)) return graphics;
    try {
        if (PacketDump dma = read(Ring::Dma); makesSense(dma.event)) return dma;
    } catch (const std::runtime_error&) {
        // A dump of several rings may have none for DMA.
    }
    return graphics;
}

struct SurfaceFile {
    explicit SurfaceFile(const FileQuestion& question)
        : parameters(layoutWords(question.options, {"skip", "descriptor"})) {
        if (question.chip) parameters.emplace("device", question.chip->name);
        if (question.path.empty()) return;
        bytes = file.emplace(question.path).bytes();
        png = decodePng(bytes);
        if (png) parameters.insert({{"width", std::to_string(png->width)}, {"height", std::to_string(png->height)}});
        if (parameters.contains("skip")) bytes = bytes.subspan(parseNumber("skip", parameters["skip"], bytes.size()));
    }

    Parameters parameters;
    std::optional<MappedFile> file;
    std::span<const std::byte> bytes;
    std::optional<Rgba8Image> png;
};

EventTexture textureOf(Parameters parameters) {
    EventTexture texture;
    if (parameters.contains("descriptor")) {
        if (!parameters.contains("device")) throw std::runtime_error("a descriptor means nothing without its chip");
        const Chip& chip = chipNamed(parameters["device"]);
        const std::vector<uint32_t> words = readDump(parameters["descriptor"], DumpForm::Text).words;
        const DrawResources resources{
            .descriptors = {{.descriptor = decodeDescriptor(chip.generation, DescriptorKind::Image, words)}}};
        const std::vector<EventTexture> found = texturesOf({}, &chip, &resources);
        if (found.empty() || !found[0].placement)
            throw std::runtime_error("the descriptor is of no image with a known format");
        texture.placement = found[0].placement;
    }
    texture.placement = reinterpreted(texture.placement.value_or(Placement{.format = plainFormat(4)}), parameters);
    return texture;
}

TextureMemory laidOut(const Placement& placement, const std::optional<Rgba8Image>& png) {
    TextureMemory memory{std::vector<std::byte>(placement.layout.size),
                         std::vector<ByteOrigin>(placement.layout.size, ByteOrigin::Padding)};
    for (const Level& level : placement.layout.levels) {
        const bool isGiven = png && &level == placement.layout.levels.data();
        std::vector<std::byte> linear =
            isGiven ? convert(png->picture(), placement.format).bytes
                    : testPicture(level.size.width, level.size.height * level.size.depth * level.samples,
                                  level.planeBytes());
        if (linear.size() != level.linearBytes())
            throw std::runtime_error(
                fmt::format("the picture has {}x{} pixels, which is not the surface's size", png->width, png->height));
        retile(level, linear, memory.bytes);
        std::ranges::fill(linear, std::byte(png && !isGiven ? ByteOrigin::Unknown : ByteOrigin::Derived));
        retile(level, linear, std::as_writable_bytes(std::span(memory.origins)));
    }
    return memory;
}

std::string wordsOf(const TiledSurface& surface) {
    std::string words;
    for (auto [key, value] : parametersOf(surface)) {
        std::ranges::replace(value, ' ', ',');
        words += fmt::format("{}={} ", key, value);
    }
    return words;
}

}  // namespace

std::vector<std::string> optionWords(std::string_view options) {
    const std::vector<std::string_view> words = text::split(options, ' ');
    return {words.begin(), words.end()};
}

EventReport reportOnDump(const FileQuestion& question) {
    const MappedFile file(question.path);
    return reportOnPackets(question, {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()});
}

EventReport reportOnPackets(const FileQuestion& question, std::string_view bytes) {
    PacketDump dump = packetsOf(question, bytes);
    EventReport report;
    report.driver = fmt::format("{}, as {}", fileNameOf(question), dump.event.chip.name);
    for (const std::string& note : dump.dump.notes) report.driver += "; " + note;
    if (dump.dump.readPointer) report.readPointer = 4 * *dump.dump.readPointer;
    report.hardware = std::move(dump.event);
    report.draw = question.draw ? question.draw : report.hardware->mainDraw();
    report.whyNoDraw = "the dump has no draw or dispatch";
    if (report.draw)
        report.resources = findResources(report.hardware->chip, report.hardware->draw(question.draw), nullptr);
    return report;
}

EventReport reportOnShaders(const FileQuestion& question) {
    ShaderFileOptions options{.buildOptions = optionWords(question.options),
                              .mesa = question.mesa,
                              .acceptsNirAlone = true,
                              .keepsFunctions = true};
    if (question.chip) options.chips = {*question.chip};
    EventReport report;
    report.driver = fileNameOf(question);
    for (Shader& shader : loadShaders({question.path}, options)) report.shaders.emplace_back(std::move(shader));
    return report;
}

EventReport reportOnSurface(const FileQuestion& question) {
    const SurfaceFile given(question);
    EventReport report;
    report.driver = question.path.empty() ? "the test picture" : fileNameOf(question);
    EventTexture& texture = report.textures.emplace_back(textureOf(given.parameters));
    texture.name = report.driver;
    const uint64_t size = texture.placement->layout.size;
    TextureMemory memory;
    if (given.file && !given.png) {
        const std::span bytes = given.bytes.first(std::min(given.bytes.size(), size));
        memory = {{bytes.begin(), bytes.end()}, std::vector(bytes.size(), ByteOrigin::Read)};
        memory.bytes.resize(size);
        memory.origins.resize(size, ByteOrigin::Unknown);
        if (given.bytes.size() != size)
            memory.notes.push_back(fmt::format("the file has {} bytes, and the surface {}", given.bytes.size(), size));
    } else {
        memory = laidOut(*texture.placement, given.png);
    }
    for (ByteOrigin origin : memory.origins) ++memory.counts[size_t(origin)];
    report.dumpedSurface = std::make_shared<TextureMemory>(std::move(memory));
    return report;
}

std::vector<std::string> inferSurface(const FileQuestion& question, const std::string& picture) {
    const SurfaceFile given(question);
    if (!given.file || given.png) throw std::runtime_error("open the bytes that a driver made of the picture first");
    // What the last answer, or the user, said of the tiling is what is to be found.
    Parameters shape = given.parameters;
    std::erase_if(shape,
                  [](const auto& each) { return !text::isAnyOf(each.first, {"width", "height", "format", "bpe"}); });
    if (question.chip) shape["device"] = question.chip->name;
    // A PNG knows its size, where the options may hold only the guess that the file was opened with.
    if (!picture.empty() && decodePng(MappedFile(picture).bytes())) shape.erase("width"), shape.erase("height");
    const InferredLayout inferred =
        inferLayout(shape, picture.empty() ? std::nullopt : std::optional(picture), given.bytes);
    if (!inferred.whyNone.empty()) throw std::runtime_error("no tiling was found: " + inferred.whyNone);
    std::string rest = inferred.swapsRedAndBlue ? "format=B8G8R8A8_UNORM" : "";
    if (shape.contains("format"))
        rest = fmt::format("format={} size={}x{}", shape["format"], inferred.linear.surface.width,
                           inferred.linear.surface.height);
    if (given.parameters.contains("skip")) rest += " skip=" + given.parameters.at("skip");
    std::vector<std::string> answers;
    for (const TiledSurface& known : inferred.inference.known) answers.push_back(wordsOf(known) + rest);
    if (inferred.inference.solved) answers.push_back(wordsOf(*inferred.inference.solved) + rest);
    return answers;
}

void writeTestPicture(const FileQuestion& question, const std::string& path) {
    writeTestPicture(layoutWords(question.options, {"skip", "descriptor"}), path);
}

}  // namespace gpuscope::inspect
