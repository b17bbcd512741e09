// `gpuscope overlay`: where the fragments of a draw or a frame fall, and what becomes of them.
#include "inspect/draws/overlay.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "app/cli/with_progress.h"
#include "inspect/image/contents_image.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file, kind, target;
    uint64_t event = 0;
    std::optional<uint64_t> from;
    std::optional<std::string> output;
    bool json = false;
};

void writePicture(inspect::Session& session, inspect::EventId event, const inspect::OverlayPicture& overlay,
                  const std::string& path) {
    const auto contents = session.contents(event, {overlay.target.resource.id, overlay.target.level});
    const decode::Picture target = inspect::imageOf(*contents).slice(overlay.target.layer);
    const std::vector<uint8_t> shown = displayPixels(target, {defaultRange(target)});
    const auto bytes = std::as_bytes(std::span(shown));
    inspect::Rgba8Image picture{target.width, target.height, {bytes.begin(), bytes.end()}};
    overlay.paintOver(picture);
    inspect::writeImage(path, {picture.picture().format, picture.width, picture.height, 1, picture.bytes, false, true});
}

void print(const Arguments& arguments, const inspect::OverlayPicture& overlay) {
    Json classes = Json::array();
    Table table({">Pixels", "Within", "Colour", "Meaning"});
    for (const auto& [text, colour, pixels, bounds] : overlay.legend) {
        const std::string code = fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
        classes.push_back(
            {{"meaning", text}, {"color", code}, {"pixels", pixels}, {"bounds", pixels ? Json(bounds) : Json()}});
        table.add({std::to_string(pixels),
                   pixels ? fmt::format("{}x{} at {},{}", bounds[2], bounds[3], bounds[0], bounds[1]) : "",
                   arguments.output ? code : "", text});
    }
    if (arguments.json)
        return printJson({{"event", arguments.event},
                          {"overlay", arguments.kind},
                          {"target", overlay.target.resource.id},
                          {"width", overlay.pixels.width},
                          {"height", overlay.pixels.height},
                          {"classes", std::move(classes)},
                          {"note", overlay.note.empty() ? Json() : Json(overlay.note)}});
    fmt::print("Event {} on {}, {}x{}{}{}\n", arguments.event, overlay.target.resource.id, overlay.pixels.width,
               overlay.pixels.height, overlay.note.empty() ? "" : ": ", overlay.note);
    overlay.legend.empty() ? fmt::print("No fragment was drawn to it.\n") : table.print();
}

int run(const Arguments& arguments) {
    const auto kind =
        replay::OverlayKind(std::ranges::find(replay::kOverlayNames, arguments.kind) - replay::kOverlayNames);
    inspect::OverlayQuestion question{storage::EventId{arguments.event}, kind, arguments.target};
    if (arguments.from && kind != replay::OverlayKind::Overdraw)
        throw std::runtime_error("--from is only for overdraw");
    if (arguments.from) question.from = storage::EventId{*arguments.from};
    if (arguments.output && std::filesystem::exists(*arguments.output))
        throw std::runtime_error(fmt::format("{} exists already; remove it or choose another name", *arguments.output));
    inspect::Session session(arguments.file);
    print(arguments, withProgress(session, [&] {
              inspect::OverlayPicture overlay = inspect::overlayOf(session, question);
              if (arguments.output) writePicture(session, question.event, overlay, *arguments.output);
              return overlay;
          }));
    return kDone;
}

}  // namespace

void declareOverlay(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command =
        root.subcommand("overlay", "Mark a draw, its edges, its tests or the overdraw on its target");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("EVENT", arguments->event, "A draw; for overdraw, the last event to count").required();
    command.option("KIND", arguments->kind, "What to mark")
        .required()
        .oneOf({std::begin(replay::kOverlayNames), std::end(replay::kOverlayNames)});
    command.option("-o,--output", arguments->output, "Write the marked picture to a new .png file").valueName("FILE");
    command.option("--target", arguments->target, "Which of the event's targets; by default the first")
        .valueName("RESOURCE");
    command.option("--from", arguments->from, "overdraw: the first event; by default that of the frame")
        .valueName("EVENT");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
