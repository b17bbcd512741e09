#include "app/cli/show/texture.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/output/layout_output.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/show/show.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/texture/texture.h"

namespace gpuscope::cli {
namespace {

using namespace decode;
using inspect::ByteOrigin;
using inspect::EventTexture;
using inspect::TextureMemory;

constexpr size_t kFirstBytes = 32;

// Unknown bytes are ??, and padding is two dots.
std::string hexOf(const TextureMemory& memory, uint64_t offset, size_t count) {
    std::string text;
    for (uint64_t at = offset; at < std::min<uint64_t>(offset + count, memory.bytes.size()); ++at)
        text += (text.empty() ? "" : " ") + (memory.origins[at] == ByteOrigin::Unknown ? "??"
                                             : memory.origins[at] == ByteOrigin::Padding
                                                 ? ".."
                                                 : fmt::format("{:02x}", int(memory.bytes[at])));
    return text;
}

// Fills the JSON for one texture, and prints the text as it goes unless JSON is wanted.
class Report {
public:
    Report(const ShowRequest& request, const EventTexture& texture) : request_(request), texture_(texture) {}

    Json run(const inspect::SubmissionMemory* runMemory) {
        describe();
        if (texture_.placement) describeMemory(runMemory);
        for (const std::string& texel : request_.texture.texels) describeTexel(parseTexel(texel));
        for (const std::string& offset : request_.texture.offsets)
            describeOffset(parseNumber("the offset", offset, UINT64_MAX));
        if (request_.texture.memoryPicture) writeMemoryPicture(*request_.texture.memoryPicture);
        return json_;
    }

private:
    template <class... Values>
    void say(fmt::format_string<Values...> format, Values&&... values) const {
        if (!request_.json) fmt::print("{}\n", fmt::format(format, std::forward<Values>(values)...));
    }

    void describe() {
        json_ = {{"name", texture_.name}};
        if (texture_.binding) {
            const replay::Resource& resource = texture_.binding->resource;
            json_.update({{"resource", resource.id},
                          {"shape", resource.shape},
                          {"format", resource.format},
                          {"width", resource.width},
                          {"height", resource.height},
                          {"depth", resource.depth},
                          {"levels", resource.levels},
                          {"samples", resource.samples}});
            say("{}: {}, {} {} {}x{}x{}", texture_.name, resource.id, resource.shape, resource.format, resource.width,
                resource.height, resource.depth);
        } else {
            say("{}", texture_.name);
        }
        if (texture_.descriptor) {
            json_.update({{"descriptor", texture_.descriptor->summary}, {"match", nameOf(texture_.match)}});
            const bool inDoubt = texture_.binding && texture_.match != inspect::Match::Certain;
            say("  descriptor: {}{}", texture_.descriptor->summary,
                inDoubt ? fmt::format(" (match: {})", nameOf(texture_.match)) : "");
        }
        if (texture_.placement) return;
        json_["why_unplaced"] = texture_.whyUnplaced;
        say("  no layout: {}", texture_.whyUnplaced);
    }

    void describeMemory(const inspect::SubmissionMemory* runMemory) {
        const inspect::Placement& placement = *texture_.placement;
        json_.update({{"base", uint64_t(placement.base)},
                      {"memory_format", placement.format.name},
                      {"metadata", placement.metadata},
                      {"first_level", placement.firstLevel},
                      {"layout", layoutJson(placement.described, placement.layout)}});
        if (!request_.json) printLayout(placement.described, placement.layout, "  ");
        if (placement.firstLevel) say("  level 0 here is the API's level {}", placement.firstLevel);
        if (!placement.metadata.empty())
            say("  {} is on, so memory may be compressed or fast-cleared; the bytes below are as they lie once "
                "decompressed",
                placement.metadata);
        if (placement.layout.size > inspect::kMaxTextureMemory)
            return say("  it is too large for its bytes to be shown");

        memory_ = loadMemory(request_.session, request_.event.id, texture_, runMemory);
        std::string counts;
        for (const ByteOrigin origin :
             {ByteOrigin::Read, ByteOrigin::Executed, ByteOrigin::Derived, ByteOrigin::Unknown, ByteOrigin::Padding}) {
            const uint64_t count = memory_->counts[size_t(origin)];
            json_["origins"][std::string(nameOf(origin))] = count;
            if (count) counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", count, nameOf(origin));
        }
        json_.update({{"notes", memory_->notes}, {"first_bytes", hexOf(*memory_, 0, kFirstBytes)}});
        say("  bytes: {}\n  at {:#x}: {}", counts, uint64_t(placement.base), hexOf(*memory_, 0, kFirstBytes));
        for (const std::string& note : memory_->notes) say("  note: {}", note);
    }

    Json explained(const Layout& layout, const Texel& texel) const {
        const Explanation explanation = explain(layout, texel);
        Json result = explanationJson(explanation);
        result["address"] = uint64_t(texture_.placement->base) + explanation.offset;
        if (!request_.json) printExplanation(explanation, "  ");
        if (!memory_) return result;
        const std::string bytes = hexOf(*memory_, explanation.offset, layout.levels[texel.level].planeBytes());
        result.update({{"bytes", bytes}, {"origin", nameOf(memory_->origins[explanation.offset])}});
        say("    at {:#x}: {} ({})", uint64_t(texture_.placement->base) + explanation.offset, bytes,
            nameOf(memory_->origins[explanation.offset]));
        return result;
    }

    // `pixel` counts the API's pixels, layers and levels.
    void describeTexel(const Texel& pixel) {
        Json result = Json::object();
        if (texture_.binding) {
            const int32_t sample = texture_.binding->resource.samples > 1 ? int32_t(std::min(pixel.sample, 1024U)) : -1;
            const inspect::ApiPicture picture =
                loadPicture(request_.session, request_.event.id, texture_, pixel.level, sample);
            const Rgba value = texelValue(picture.image.slice(pixel.slice), pixel.x, pixel.y);
            result["value"] = value;
            say("  pixel {},{} = {:.9g}, {:.9g}, {:.9g}, {:.9g}", pixel.x, pixel.y, value[0], value[1], value[2],
                value[3]);
        }
        if (const std::optional<inspect::Placement>& placement = texture_.placement) {
            Texel element = pixel;
            element.x /= placement->format.blockWidth;
            element.y /= placement->format.blockHeight;
            if (const std::optional<Texel> placed = placement->inLayout(element))
                result.update(explained(placement->layout, *placed));
            else
                say("  the descriptor does not cover it");
        }
        json_["texels"].push_back(result);
    }

    const inspect::Placement& placement() const {
        if (!texture_.placement)
            throw std::runtime_error(fmt::format("{} has no layout: {}", texture_.name, texture_.whyUnplaced));
        return *texture_.placement;
    }

    void describeOffset(uint64_t offset) {
        const Layout& layout = placement().layoutAt(offset);
        json_["offsets"].push_back(offsetReport(layout, offset, !request_.json, "  ",
                                                [&](const Texel& texel) { return explained(layout, texel); }));
    }

    void writeMemoryPicture(const std::string& path) const {
        const inspect::MemoryWindow window = wholeSurface(placement());
        if (!memory_)
            throw std::runtime_error(fmt::format("{} is too large for a picture of its memory", texture_.name));
        if (inspect::imageFileKind(path) != inspect::ImageFileKind::Png)
            throw std::runtime_error("the picture of memory must be a .png, where unknown bytes can be marked");
        DisplayOptions options;
        if (texture_.binding)
            options.range = defaultRange(loadPicture(request_.session, request_.event.id, texture_,
                                                     uint32_t(std::max(placement().firstLevel, 0)))
                                             .image.slice(0));
        const inspect::Rgba8Image image = memoryPicture(placement(), *memory_, window, options);
        inspect::writeImage(path, {image.picture().format, image.width, image.height, 1, image.bytes});
    }

    const ShowRequest& request_;
    const EventTexture& texture_;
    std::optional<TextureMemory> memory_;
    Json json_;
};

void keepChosen(std::vector<EventTexture>& textures, const TextureOptions& options) {
    std::string names;
    for (const EventTexture& texture : textures)
        names += fmt::format("{}'{}'", names.empty() ? "" : ", ", texture.name);
    if (options.name)
        std::erase_if(textures, [&](const EventTexture& texture) {
            return texture.name != *options.name && (!texture.binding || texture.binding->resource.id != *options.name);
        });
    const bool wantsOne = !options.texels.empty() || !options.offsets.empty() || options.memoryPicture;
    if (textures.empty() && (options.name || wantsOne))
        throw std::runtime_error(
            fmt::format("the event has no such texture; it has {}", names.empty() ? "none" : names));
    if (wantsOne) textures.resize(1);
}

}  // namespace

void TextureOptions::declare(const Command& show) {
    show.option("--texture", name, "texture: only the one of this name or id; the next three default to the first")
        .valueName("NAME");
    show.option("--at", texels, "texture: the value and the address of this pixel")
        .valueName("X,Y[,LAYER[,LEVEL[,SAMPLE]]]");
    show.option("--offset", offsets, "texture: the texel at this offset from the base").valueName("BYTES");
    show.option("--memory-picture", memoryPicture, "texture: write its memory, in the order of addresses")
        .valueName("PNG");
}

void showTexture(const ShowRequest& request) {
    reportedPlugins();
    const replay::EventState state = request.session.state(request.event.id);
    std::optional<inspect::RadeonRun> run;
    inspect::HardwareEvent hardware;
    try {
        hardware = run.emplace(request.session, request.gpu).hardware(request.event);
    } catch (const std::runtime_error&) {
        if (request.gpu || request.draw) throw;  // Otherwise the pictures are shown alone.
    }
    inspect::DrawResources resources;
    if (request.draw || !hardware.draws.empty()) {
        const inspect::EventDraw& draw = run->draw(request.event, hardware, request.draw);
        resources = run->resources(request.event, draw);
    }
    std::vector<EventTexture> textures = inspect::texturesOf(state, run ? &run->data().chip() : nullptr, &resources);
    placeByCopies(textures, hardware);
    const auto memory = runMemoryOf(hardware, request.draw);
    keepChosen(textures, request.texture);
    Json list = Json::array();
    for (const EventTexture& texture : textures) {
        if (!request.json && !list.empty()) fmt::print("\n");
        list.push_back(Report(request, texture).run(memory.get()));
    }
    if (request.json)
        printJson(list);
    else if (textures.empty())
        fmt::print("The event uses no texture, image or target.\n");
}

}  // namespace gpuscope::cli
