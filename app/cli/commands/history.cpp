// `gpuscope history`: the events that touched a pixel.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "app/cli/with_progress.h"
#include "inspect/draws/pixel_history.h"

namespace gpuscope::cli {
namespace {

using inspect::textOf;
using replay::Verdict;

struct Arguments {
    std::string file, pixel, target;
    uint64_t event = 0;
    std::optional<uint64_t> from;
    bool json = false;
};

void parsePixel(std::string text, inspect::PixelQuestion& question) {
    std::erase(text, ' ');
    const char* end = text.c_str() + text.size();
    const auto x = std::from_chars(text.c_str(), end, question.x);
    if (x.ec == std::errc() && *x.ptr == ',')
        if (const auto y = std::from_chars(x.ptr + 1, end, question.y); y.ec == std::errc() && y.ptr == end) return;
    throw std::runtime_error(fmt::format("--pixel takes X,Y, counted from the bottom left, not '{}'", text));
}

Json jsonOf(const replay::PixelValue& value) {
    if (value == replay::PixelValue{}) return nullptr;
    return {{"color", value.color.empty() ? Json() : Json(value.color)},
            {"depth", value.depth < 0 ? Json() : Json(value.depth)},
            {"stencil", value.stencil < 0 ? Json() : Json(value.stencil)}};
}

void addVerdict(Json& json, Verdict verdict) {
    json["passed"] = verdict == Verdict::Passed;
    json["rejected_by"] = verdict == Verdict::Passed ? Json() : Json(replay::kVerdictNames[size_t(verdict)]);
}

Json jsonOf(const inspect::PixelHistory::Entry& entry) {
    const auto& [event, change] = entry;
    Json json = {{"event", event.id}, {"call", event.call}, {"kind", event.kind}, {"function", event.function}};
    addVerdict(json, change.fragments.empty()
                         ? Verdict::Passed
                         : std::ranges::max(change.fragments, {}, &replay::Fragment::verdict).verdict);
    json["before"] = jsonOf(change.before);
    json["after"] = jsonOf(change.after);
    json["fragments"] = Json::array();
    for (const replay::Fragment& fragment : change.fragments) {
        Json& item = json["fragments"].emplace_back(Json{{"primitive", nullptr}});
        const auto [draw, instance, primitive] = fragment.place;
        for (const auto& [name, number] : {std::pair{"primitive", primitive}, {"instance", instance}, {"draw", draw}})
            if (number >= 0) item[name] = number;
        addVerdict(item, fragment.verdict);
        item["output"] = jsonOf(fragment.output);
    }
    if (!change.note.empty()) json["note"] = change.note;
    return json;
}

void printText(const inspect::PixelQuestion& question, const inspect::PixelHistory& history) {
    fmt::print("Pixel {},{} of {}: ", question.x, question.y, history.targets[0].resource.id);
    if (history.entries.empty()) return fmt::print("no event touched it; --from 0 also looks at earlier frames.\n");
    const std::string first = textOf(history.entries[0].change.before);
    fmt::print("at first {}\n", first.empty() ? "without storage" : first);
    Table table({">Event", "Function", "Part", "Result", "Shader output", "Value after", "Note"});
    for (const auto& [event, change] : history.entries) {
        const size_t rows = std::max<size_t>(change.fragments.size(), 1);
        for (size_t i = 0; i < rows; ++i) {
            std::vector<std::string> row{i ? "" : std::to_string(uint64_t(event.id)), i ? "" : event.function, "",
                                         "changed", ""};
            if (i < change.fragments.size()) {
                const replay::Fragment& fragment = change.fragments[i];
                row[2] = textOf(fragment.place);
                row[3] = textOf(fragment.verdict);
                row[4] = textOf(fragment.output);
            }
            row.push_back(i + 1 == rows ? textOf(change.after) : "");
            row.push_back(i + 1 == rows ? change.note : "");
            table.add(std::move(row));
        }
    }
    table.print();
}

int run(const Arguments& arguments) {
    inspect::PixelQuestion question{.event = storage::EventId{arguments.event}, .target = arguments.target};
    parsePixel(arguments.pixel, question);
    if (arguments.from) question.from = storage::EventId{*arguments.from};
    inspect::Session session(arguments.file);
    session.needsOnlyState = true;
    const inspect::PixelHistory history =
        withProgress(session, [&] { return inspect::pixelHistory(session, question); });
    if (arguments.json) {
        JsonList list;
        for (const auto& entry : history.entries) list.add(jsonOf(entry));
        list.finish();
    } else {
        printText(question, history);
    }
    return kDone;
}

}  // namespace

void declareHistory(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("history", "List the events that touched a pixel, and what rejected them");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("EVENT", arguments->event, "The last event to look at; its target is followed").required();
    command.option("--pixel", arguments->pixel, "Counted from the bottom left, as in GL").valueName("X,Y").required();
    command.option("--target", arguments->target, "Which of the event's pictures; by default its first target")
        .valueName("RESOURCE");
    command.option("--from", arguments->from, "The first event; by default that of the frame").valueName("EVENT");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
