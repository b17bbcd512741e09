#include "app/cli/commands/diff_shaders.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/output/shader_output.h"
#include "app/cli/table.h"
#include "decode/text.h"
#include "inspect/files.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/shaders/shader_diff.h"

namespace gpuscope::cli {
namespace {

using namespace inspect;

struct DiffLine {
    char mark;                  // ' ', '-' or '+'.
    std::string before, after;  // Where it is on each side.
    std::string text;
};

struct Section {
    std::string title;
    std::vector<DiffLine> lines;
};

// `describe` gives the place and the text of a line of one side.
template <class Side, class Describe>
Section sectionOf(std::string title, const std::vector<AlignedLine>& aligned, const Side& before, const Side& after,
                  Describe describe) {
    Section section{std::move(title)};
    for (const AlignedLine& line : aligned) {
        DiffLine& shown = section.lines.emplace_back(line.isSame() ? ' ' : line.before ? '-' : '+');
        if (line.before) std::tie(shown.before, shown.text) = describe(before, *line.before);
        if (line.after) std::tie(shown.after, shown.text) = describe(after, *line.after);
    }
    return section;
}

std::vector<Section> sectionsOf(const ShaderChange& change) {
    std::vector<Section> sections;
    if (!change.before || !change.after) return sections;
    const auto nirLine = [](const decode::NirShader& nir, uint32_t line) {
        return std::pair(std::to_string(line + 1), std::string(decode::text::trim(nir.lines[line].text)));
    };
    for (const auto& [first, second] : change.stages) {
        const auto add = [&](const char* when, const auto& before, const auto& after) {
            if (before && after)
                sections.push_back(
                    sectionOf(fmt::format("NIR{}", when), alignNir(*before, *after), *before, *after, nirLine));
        };
        add(" as handed to the driver", first->handedOver, second->handedOver);
        add(first->handedOver ? " as compiled" : "", first->compiled, second->compiled);
    }
    const auto instruction = [](const decode::Program& program, uint32_t index) {
        return std::pair(fmt::format("{:04x}", program.instructions[index].offset), program.instructions[index].text);
    };
    const decode::Program& before = change.before->program;
    if (!before.instructions.empty() || !change.after->program.instructions.empty())
        sections.push_back(
            sectionOf("ISA", alignIsa(before, change.after->program), before, change.after->program, instruction));
    return sections;
}

void printSection(const Section& section) {
    constexpr size_t kContext = 2;
    const auto count = [&](char mark) { return std::ranges::count(section.lines, mark, &DiffLine::mark); };
    fmt::print("-- {}: {} lines alike, {} removed, {} added\n", section.title, count(' '), count('-'), count('+'));
    bool skipped = false;
    for (size_t i = 0; i < section.lines.size(); ++i) {
        const size_t first = i - std::min(i, kContext);
        const std::span near =
            std::span(section.lines).subspan(first, std::min(section.lines.size(), i + kContext + 1) - first);
        const bool isShown = std::ranges::any_of(near, [](const DiffLine& line) { return line.mark != ' '; });
        if (std::exchange(skipped, !isShown) && isShown) fmt::print("  ...\n");
        const DiffLine& line = section.lines[i];
        if (isShown) fmt::print("{} {:>5} {:>5}  {}\n", line.mark, line.before, line.after, line.text);
    }
}

std::string changeText(const StatisticChange& change) {
    return change.before == change.after ? "" : fmt::format("{} -> {}", change.before, change.after);
}

const Shader& shaderOf(const ShaderChange& change) { return change.before ? *change.before : *change.after; }

void printRanking(std::span<const ShaderChange> changes) {
    std::vector<std::string> headings = {"SHADER", "DIFFERS IN"};
    const auto paired =
        std::ranges::find_if(changes, [](const ShaderChange& each) { return !each.statistics.empty(); });
    for (size_t i = 0; paired != changes.end() && i < paired->statistics.size(); ++i)
        headings.emplace_back(paired->statistics[i].name);
    Table table(headings);
    size_t same = 0;
    for (const ShaderChange& change : changes) {
        same += !change.differs();
        if (!change.differs()) continue;
        const char* parts = !change.before      ? "only in B"
                            : !change.after     ? "only in A"
                            : change.nirDiffers ? (change.codeDiffers ? "NIR, ISA" : "NIR")
                                                : (change.codeDiffers ? "ISA" : "figures");
        std::vector<std::string> row = {shaderOf(change).name, parts};
        std::ranges::transform(change.statistics, std::back_inserter(row), changeText);
        table.add(std::move(row));
    }
    table.print();
    fmt::print("{} of {} shaders differ.\n", changes.size() - same, changes.size());
}

// One that is missing gets a capture's error.
bool isCapture(const DiffSide& side) {
    return isCaptureFile(side.path) || (side.path != "-" && !std::filesystem::exists(side.path));
}

std::vector<Shader> shadersOf(const DiffSide& side, ShaderFileOptions options) {
    if (!isCapture(side)) {
        if (side.event) throw std::runtime_error(fmt::format("{} is no capture, and has no events", side.path));
        if (side.run) options.chips = {decode::chipNamed(*side.run)};
        options.acceptsNirAlone = true;
        return loadShaders({side.path}, options);
    }
    Session session(side.path);
    RadeonRun run(session, side.run || options.chips.empty() ? side.run : std::string(options.chips[0].name));
    const RunShaders& found = run.shaders();
    std::vector<Shader> shaders;
    if (side.event) {
        const Event event = session.event(EventId{*side.event});
        shaders = found.ofDraw(run.draw(event, run.hardware(event), std::nullopt));
    } else {
        shaders = found.ofRun(run.data());
    }
    if (options.kernel)
        std::erase_if(shaders, [&](const Shader& each) { return !each.name.ends_with(*options.kernel); });
    return shaders;
}

}  // namespace

Json changeJson(const ShaderChange& change, bool inFull) {
    Json json = {{"name", shaderOf(change).name},
                 {"differs", change.differs()},
                 {"isa_differs", change.codeDiffers},
                 {"nir_differs", change.nirDiffers},
                 {"before", change.before ? titleJson(*change.before) : Json()},
                 {"after", change.after ? titleJson(*change.after) : Json()}};
    for (const StatisticChange& each : change.statistics)
        json["statistics"][keyOf(each.name)] = {each.before, each.after};
    for (const Section& section : inFull ? sectionsOf(change) : std::vector<Section>{}) {
        Json lines = Json::array();
        for (const DiffLine& line : section.lines)
            lines.push_back({{"mark", std::string(1, line.mark)},
                             {"before", line.before},
                             {"after", line.after},
                             {"text", line.text}});
        json["sections"].push_back({{"title", section.title}, {"lines", std::move(lines)}});
    }
    return json;
}

void printChange(const ShaderChange& change) {
    if (!change.differs() || !change.before || !change.after) return;
    fmt::print("== {}\n", shaderOf(change).name);
    for (const Section& section : sectionsOf(change)) printSection(section);
    Table table({"", ">A", ">B", ">Change"});
    for (const auto& [name, a, b] : change.statistics)
        if (a != b) table.add({std::string(name), std::to_string(a), std::to_string(b), fmt::format("{:+}", b - a)});
    table.print();
    fmt::print("\n");
}

void ShaderDiffOptions::declare(const Command& diff) {
    diff.flag("--shaders", isAskedFor, "Compare the shaders of captures: their NIR, ISA and statistics");
    diff.flag("--full", inFull, "Shaders: show the aligned lines of every pair");
    diff.option("--gpu", inputs.chips, "Shaders: the chip, for a side without @CHIP").valueName("CHIP");
    inputs.declare(diff);
}

bool ShaderDiffOptions::applyTo(const DiffSide& before, const DiffSide& after) const {
    return isAskedFor || inFull || !isCapture(before) || !isCapture(after);
}

int diffShaders(const DiffSide& beforeSide, const DiffSide& afterSide, const ShaderDiffOptions& options, bool json) {
    // --mesa is for B only, so that A shows what this machine's own Mesa does.
    ShaderFileOptions withOwnMesa = options.inputs.options();
    withOwnMesa.mesa.reset();
    const std::vector<Shader> before = shadersOf(beforeSide, withOwnMesa);
    const std::vector<Shader> after = shadersOf(afterSide, options.inputs.options());
    const std::vector<ShaderChange> changes = compareShaders(before, after);
    const bool inFull = options.inFull || changes.size() == 1;
    Json list = Json::array();
    for (const ShaderChange& change : changes) {
        if (json) list.push_back(changeJson(change, inFull));
        if (!json && inFull) printChange(change);
    }
    const bool differs = std::ranges::any_of(changes, &ShaderChange::differs);
    if (json) printJson(list);
    if (!json && (changes.size() != 1 || !differs)) printRanking(changes);
    return differs ? kFoundSomething : kDone;
}

}  // namespace gpuscope::cli
