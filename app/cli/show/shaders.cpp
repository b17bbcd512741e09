// `show source`, `show nir`, `show isa`, `show usage` and `show ranges`.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/output/hardware_output.h"
#include "app/cli/output/shader_output.h"
#include "app/cli/show/show.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/shaders/event_sources.h"

namespace gpuscope::cli {
namespace {

// Source needs no Radeon, and NVIDIA's driver gives out an assembly of its own. Returns whether it showed either.
bool showWithoutRadeon(const ShowRequest& request, std::string_view view) {
    const std::vector<storage::Run> runs = request.session.file().runs();
    if (request.gpu || runs.empty() ||
        std::ranges::any_of(runs, [](const storage::Run& run) { return run.chip.has_value(); }))
        return false;
    const bool isNvidias = view == "isa" && inspect::isNvidias(runs[0]);
    if (view != "source" && !isNvidias) return false;
    const replay::EventState& state = request.session.state(request.event.id);
    const inspect::Shader shader{.sources = isNvidias ? inspect::hostAssemblyOf(state) : inspect::sourcesOf(state)};
    if (request.json) printJson({{"device", runs[0].device}, {"sources", sourcesJson(shader, {})}});
    if (!request.json) printSources(shader, {});
    return true;
}

void showShaders(const ShowRequest& request, std::string_view view) {
    if (showWithoutRadeon(request, view)) return;
    inspect::RadeonRun run(request.session, request.gpu);
    const inspect::HardwareEvent event = run.hardware(request.event);
    const inspect::EventDraw& draw = run.draw(request.event, event, request.draw);
    std::vector<inspect::Shader> shaders = run.shaders().ofDraw(draw);
    // Sources take a replay, which a GL shader's other views can do without.
    if (draw.byApplication && (view == "source" || request.event.function.starts_with("cl")))
        addSources(shaders, request.session, request.event.id);

    Json json = {{"chip", event.chip.name}, {"draw", drawJson(event, draw)}, {"shaders", Json::array()}};
    if (!request.json) printDrawHeading(event, draw);
    for (const inspect::Shader& shader : shaders) {
        const inspect::ShaderUsage usage = usageOf(shader);
        if (request.json) {
            addView(json["shaders"].emplace_back(titleJson(shader)), shader, usage, view);
            continue;
        }
        fmt::print("\n");
        printShaderTitle(shader);
        printView(shader, usage, view, request.describesOpcodes);
    }
    if (request.json) printJson(json);
}

}  // namespace

void showSource(const ShowRequest& request) { showShaders(request, "source"); }
void showNir(const ShowRequest& request) { showShaders(request, "nir"); }
void showIsa(const ShowRequest& request) { showShaders(request, "isa"); }
void showUsage(const ShowRequest& request) { showShaders(request, "usage"); }
void showRanges(const ShowRequest& request) { showShaders(request, "ranges"); }

}  // namespace gpuscope::cli
