// `gpuscope edit`: an event's results, code and registers with its sources changed.
#include "inspect/draws/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "app/cli/commands/diff_shaders.h"
#include "app/cli/table.h"
#include "app/cli/with_progress.h"
#include "decode/text.h"
#include "inspect/draws/edit_on_chip.h"
#include "inspect/explore/texture_view.h"
#include "inspect/files.h"
#include "inspect/image/contents_image.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

using namespace inspect;
namespace fs = std::filesystem;

constexpr size_t kListedElements = 8;

struct Arguments {
    std::string file;
    uint64_t event = 0;
    std::vector<std::string> sources;
    std::optional<uint64_t> at;
    std::optional<std::string> gpu, output;
    bool json = false;
};

// Before any is written, so that a refusal leaves nothing behind.
std::vector<std::string> newFilesIn(const std::string& folder, std::vector<std::string> names) {
    for (std::string& name : names)
        if (name = fs::path(folder) / name; fs::exists(name))
            throw std::runtime_error(fmt::format("{} exists already; remove it or choose another folder", name));
    std::error_code error;
    if (fs::create_directories(folder, error); error)
        throw std::runtime_error(fmt::format("cannot create {}: {}", folder, error.message()));
    return names;
}

int saveSources(const Arguments& arguments, const std::vector<NamedSource>& sources) {
    if (!arguments.output)
        throw std::runtime_error("name the edited sources, or save the recorded ones with -o DIR to start from");
    std::vector<std::string> paths;
    for (const NamedSource& source : sources) paths.push_back(source.name);
    paths = newFilesIn(*arguments.output, paths);
    for (size_t i = 0; i < sources.size(); ++i) {
        NewFile file(paths[i]);
        file.write(std::as_bytes(std::span(sources[i].text)));
        file.finish();
    }
    arguments.json ? printJson({{"sources", paths}}) : fmt::print("{}\n", fmt::join(paths, "\n"));
    return kDone;
}

// By the name that it was saved with, or else by its extension; or the only one there is.
std::string sourceMeantBy(const fs::path& path, const std::vector<NamedSource>& sources) {
    std::vector<std::string> names, alike;
    for (const NamedSource& source : sources) {
        if (source.name == decode::text::lowerCase(path.filename().string())) return source.name;
        if (fs::path(source.name).extension() == decode::text::lowerCase(path.extension().string()))
            alike.push_back(source.name);
        names.push_back(source.name);
    }
    if (alike.size() == 1 || names.size() == 1) return alike.empty() ? names[0] : alike[0];
    throw std::runtime_error(
        fmt::format("which source does {} replace? Give it the name or the extension of one of: {}", path.string(),
                    fmt::join(names, ", ")));
}

// Prints it unless JSON is wanted. `files` are for the old, the new and the difference, or empty.
Json comparePictures(const EditResult& result, std::span<const std::string> files, bool prints) {
    const Image before = imageOf(*result.sides[0]), after = imageOf(*result.sides[1]);
    PictureDifference all{{before.width, before.height}};
    for (uint32_t slice = 0; slice < before.depth; ++slice) {
        const PictureDifference one = differenceOf(before.slice(slice), after.slice(slice));
        all.pixels.bytes.insert(all.pixels.bytes.end(), one.pixels.bytes.begin(), one.pixels.bytes.end());
        all.count += one.count;
        all.largest = std::max(all.largest, one.largest);
    }
    const bool isTarget = result.isBottomUp();
    if (!files.empty()) {
        for (const size_t side : {0, 1}) exportContents(*result.sides[side], files[side], isTarget);
        writeImage(files[2], {all.pixels.picture().format, before.width, before.height, before.depth, all.pixels.bytes,
                              false, isTarget});
    }
    const uint64_t pixels = uint64_t{before.width} * before.height * before.depth;
    if (prints && all.count) fmt::print("{} of {} pixels differ, by at most {:.4g}\n", all.count, pixels, all.largest);
    if (prints && !all.count) fmt::print("no pixel differs\n");
    return {{"elements", pixels}, {"changed", all.count}, {"largest_change", all.largest}};
}

Json compareBuffers(const EditResult& result, std::span<const std::string> files, bool prints) {
    const BufferDifference difference(result);
    for (size_t side = 0; side < files.size(); ++side) exportContents(*result.sides[side], files[side], false);
    Json changes = Json::array();
    Table table({">Element", ">Offset", ">Recorded", ">Edited"});
    for (const uint64_t element :
         std::span(difference.changed()).first(std::min(difference.changed().size(), kListedElements))) {
        const std::string before = difference.valueText(0, element), after = difference.valueText(1, element);
        changes.push_back(
            {{"element", element}, {"offset", difference.offsetOf(element)}, {"before", before}, {"after", after}});
        table.add({std::to_string(element), std::to_string(difference.offsetOf(element)), before, after});
    }
    if (prints) {
        fmt::print("{} of {} {}s differ\n", difference.changedCount(), difference.elements(), difference.type());
        table.print("  ");
    }
    return {{"elements", difference.elements()},
            {"changed", difference.changedCount()},
            {"type", difference.type()},
            {"first_changes", std::move(changes)}};
}

Json compareResults(const Arguments& arguments, const std::vector<EditResult>& results) {
    std::vector<std::string> files;
    for (const EditResult& result : arguments.output ? results : std::vector<EditResult>()) {
        const replay::Binding& binding = result.binding;
        std::string stem = binding.resource.id + (binding.level ? fmt::format("-level{}", binding.level) : "");
        std::ranges::replace(stem, ':', '-');
        for (const char* part : {"recorded", "edited", "difference"})
            if (binding.resource.isImage || part[0] != 'd')
                files.push_back(fmt::format("{}-{}.{}", stem, part, binding.resource.isImage ? "png" : "raw"));
    }
    if (arguments.output) files = newFilesIn(*arguments.output, files);
    Json list = Json::array();
    std::span<const std::string> rest = files;
    for (const EditResult& result : results) {
        const replay::Resource& resource = result.binding.resource;
        const auto own = rest.first(std::min<size_t>(rest.size(), resource.isImage ? 3 : 2));
        rest = rest.subspan(own.size());
        if (!arguments.json)
            fmt::print("{}{}: ", result.title(), result.title() == resource.id ? "" : " (" + resource.id + ")");
        list.push_back({{"resource", resource.id}, {"name", result.title()}, {"files", own}});
        list.back().update((resource.isImage ? comparePictures : compareBuffers)(result, own, !arguments.json));
    }
    if (!arguments.json && results.empty()) fmt::print("The event writes nothing that could be compared.\n");
    if (!arguments.json && !files.empty()) fmt::print("Wrote {}\n", fmt::join(files, ", "));
    return list;
}

Json compareCode(const ChipEdit& edit, bool prints) {
    Json shaders = Json::array(), registers = Json::array();
    const std::vector<ShaderChange> changes = compareShaders(edit.shaders[0], edit.shaders[1]);
    const bool differs = std::ranges::any_of(changes, &ShaderChange::differs);
    if (prints)
        fmt::print("\nOn {}, {}\n", edit.chip, differs ? "A is as recorded and B as edited:" : "the code is the same.");
    for (const ShaderChange& change : changes)
        prints ? printChange(change) : shaders.push_back(changeJson(change, true));
    Table table({"Register", ">A", ">B"});
    for (const Difference& each : edit.registers) {
        registers.push_back(
            {{"name", each.subject}, {"before", each.before.value_or("")}, {"after", each.after.value_or("")}});
        table.add({each.subject, each.before.value_or("-"), each.after.value_or("-")});
    }
    if (prints) table.print();
    return {{"name", edit.chip},
            {"driver", edit.driver},
            {"shaders", std::move(shaders)},
            {"registers", std::move(registers)}};
}

int run(const Arguments& arguments) {
    Session session(arguments.file);
    const Event event = session.event(EventId{arguments.event});
    const auto recorded = withProgress(session, [&] { return editableSources(event, session.state(event.id)); });
    if (arguments.sources.empty()) return saveSources(arguments, recorded);

    EditQuestion question{event.id};
    if (arguments.at) question.shown = EventId{*arguments.at};
    std::map<std::string, std::string> paths;
    for (const std::string& path : arguments.sources) {
        question.sources.push_back({sourceMeantBy(path, recorded), readTextFile(path)});
        if (!paths.emplace(question.sources.back().name, path).second)
            throw std::runtime_error(fmt::format("two files would replace {}", question.sources.back().name));
    }
    std::optional<std::string> gpu = arguments.gpu;
    for (const storage::Run& each : session.file().runs())
        if (!arguments.gpu && each.chip) gpu = each.chip;

    EditOutcome outcome = withProgress(session, [&] { return replayEdited(session, question); });
    Json json = {
        {"event", event.id}, {"built", outcome.isBuilt}, {"diagnostics", Json::array()}, {"notes", outcome.notes}};
    for (Diagnostic& each : outcome.diagnostics) {
        each.source = paths[each.source];
        json["diagnostics"].push_back({{"file", each.source},
                                       {"line", each.line},
                                       {"column", each.column},
                                       {"error", each.isError},
                                       {"text", each.text}});
        if (!arguments.json) fmt::print(stderr, "{}\n", each.fullText());
    }
    if (outcome.isBuilt) {
        std::optional<ChipEdit> onChip;
        if (gpu) onChip = withProgress(session, [&] { return editOnChip(session, question, *gpu); });
        for (const std::string& note : outcome.notes)
            if (!arguments.json) fmt::print("Note: {}.\n", note);
        json["results"] = compareResults(arguments, outcome.results);
        json["chip"] = onChip ? compareCode(*onChip, !arguments.json) : Json();
    }
    if (arguments.json) printJson(json);
    return outcome.isBuilt ? kDone : kBadInput;
}

}  // namespace

void declareEdit(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("edit", "Replay with a shader or kernel changed, and compare the results");
    command.option("FILE", arguments->file, "The capture, which is only read").required();
    command.option("EVENT", arguments->event, "A draw or dispatch that runs the source").required();
    command.option("SOURCE", arguments->sources, "The edited files, such as fragment.frag or program.cl");
    command
        .option("-o,--output", arguments->output,
                "Save the old and new results here; with no SOURCE, the recorded sources")
        .valueName("DIR");
    command.option("--at", arguments->at, "Compare the results of this later event, such as the swap")
        .valueName("EVENT");
    command.option("--gpu", arguments->gpu, "Compare the code on this chip; by default that of the newest run")
        .valueName("CHIP");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
