// Prints the launch, where it has stopped, and its waves, buffers and breakpoints.
#include <fmt/format.h>

#include <bit>

#include "app/cli/debug/console.h"
#include "app/cli/table.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace inspect;

// By StopReason.
constexpr std::string_view kReasons[] = {"chosen", "stepped", "breakpoint", "watchpoint",
                                         "writer", "start",   "wave-ended", "launch-ended",
                                         "fault",  "runaway", "interrupted"};

Json jsonOf(const DebugTarget& target, const debug::Touch& touch) {
    Json json = {{"item", touch.item}, {"lanes", touch.lanes}, {"writes", touch.writes}};
    if (touch.span.size)
        json.update({{"memory", target.nameOf(touch.span.space, touch.span.address)}, {"address", touch.span.address}});
    json.update({{"before", touch.before}, {"after", touch.after}});
    json.update(placeJson(target.code, touch.pc));
    return json;
}

Json jsonOf(const Breakpoint& breakpoint) {
    return {{"number", breakpoint.trap.number},
            {"kind", breakpoint.kind()},
            {"subject", breakpoint.subject},
            {"any", breakpoint.trap.isForAny},
            {"condition", breakpoint.trap.condition},
            {"enabled", breakpoint.isEnabled},
            {"hits", breakpoint.hits}};
}

// The work-item's registers that have changed, with their values.
std::vector<std::pair<std::string, uint64_t>> changesOf(const DebugTarget& target, const DebugState& state) {
    std::vector<std::pair<std::string, uint64_t>> changes;
    const debug::View& view = *state.view;
    for (size_t index = 0; index < state.vgprCount(); ++index)
        if (state.hasChangedVgpr(index, view.lane))
            changes.emplace_back(fmt::format("v{}", index), view.vgprs[index * debug::kLanes + view.lane]);
    for (const uint16_t index : generalSgprs(target))
        if (state.hasChangedSgpr(index)) changes.emplace_back(fmt::format("s{}", index), view.sgprs[index]);
    for (const SpecialRegister& special : specialRegisters())
        if (hasChanged(state, special)) changes.emplace_back(special.name, bitsOf(view, special));
    return changes;
}

void showChanges(Console& console) {
    constexpr size_t kMostShown = 6;
    const auto changes = changesOf(console.target(), console.state());
    std::string text;
    Json& json = console.record["changed"] = Json::object();
    for (const auto& [name, bits] : changes) {
        if (json.size() < kMostShown) text += fmt::format("{} {} = {:#x}", text.empty() ? "Changed:" : ",", name, bits);
        json[name] = bits;
    }
    if (changes.size() > kMostShown) text += fmt::format(", and {} more", changes.size() - kMostShown);
    if (!text.empty()) console.say(text);
}

void showPlace(Console& console) {
    const DebugCode& code = console.target().code;
    const DebugState& state = console.state();
    const uint64_t pc = state.wave().pc;
    console.record.update(placeJson(code, pc));
    if (const std::optional<SourceLine> line = code.lineAt(pc))
        console.say(fmt::format("{}: {}", code.nameOf(*line), decode::text::trim(code.textOf(*line))));
    const std::optional<CodePlace> place = code.placeOf(pc);
    console.say(
        fmt::format("=> {}  {}{}{}", code.nameOf(pc), place ? code.instructionAt(*place).text : "(unknown code)",
                    state.isActive(state.view->lane) ? "" : "  (the lane is inactive)",
                    state.wave().state == debug::WaveState::AtBarrier ? "  (the wave waits at a barrier)" : ""));
}

}  // namespace

void showLaunch(Console& console) {
    const DebugTarget& target = console.target();
    console.record.update({{"kernel", target.name()},
                           {"gpu", target.chip.name},
                           {"first_item", target.firstItem},
                           {"end_item", target.endItem},
                           {"group_size", target.shader.groupSize},
                           {"has_lines", target.code.hasLines()},
                           {"notes", target.notes}});
    console.say(target.summary());
    for (const std::string& note : target.notes) console.say(note);
    showStop(console);
}

void showStop(Console& console) {
    const DebugState& state = console.state();
    const debug::View& view = *state.view;
    const debug::Stop& stop = state.stop;
    Json& record = console.record;
    console.foundFault |= stop.reason == debug::StopReason::Fault || stop.reason == debug::StopReason::Runaway;
    record["stop"] = kReasons[size_t(stop.reason)];
    if (stop.trap) record["breakpoint"] = stop.trap;
    if (!stop.cause.empty()) record["cause"] = stop.cause;
    if (stop.touch.lanes) record["access"] = jsonOf(console.target(), stop.touch);
    record.update({{"time", view.time},
                   {"item", view.item},
                   {"group", view.group},
                   {"wave", view.wave},
                   {"lane", view.lane},
                   {"active", state.isActive(view.lane)},
                   {"state", nameOf(state.wave().state)},
                   {"executed", state.wave().executed}});

    const std::string why = stopText(console.target(), state);
    if (!why.empty() && stop.reason != debug::StopReason::Writer) console.say(why);
    if (std::exchange(console.shownItem, view.item) != view.item)
        console.say(fmt::format("Work-item {}: group {}, wave {}, lane {}", textOf(view.item), textOf(view.group),
                                view.wave, view.lane));
    if (state.wave().state != debug::WaveState::Ended) {
        showChanges(console);
        showPlace(console);
    } else if (why.empty()) {
        console.say("The wave has ended");
    }
    for (const auto& [format, expression] : console.displays) {
        try {
            record["displays"].push_back(showValue(console, {format, expression}));
        } catch (const std::runtime_error& error) {
            record["displays"].push_back({{"expression", expression}, {"error", error.what()}});
            console.say(fmt::format("{}: {}", expression, error.what()));
        }
    }
}

void showBreakpoint(Console& console, const Breakpoint& breakpoint) {
    console.record.update(jsonOf(breakpoint));
    console.say(fmt::format("Set {} {}: {}", breakpoint.kind(), breakpoint.trap.number, breakpoint.text()));
}

void showWriters(Console& console, const Typed& typed) {
    const auto [span, type] = console.debugger.locate(typed.arguments, true);
    const Writers writers = console.debugger.findWriters(span);
    console.record.update(
        {{"count", writers.count}, {"complete", writers.whyPartial.empty()}, {"writes", Json::array()}});
    uint64_t listed = 0;
    for (const debug::Touch& touch : writers.latest) listed += touch.lanes;
    console.say(fmt::format("{} write{} to {} {}{}", writers.count, writers.count == 1 ? "" : "s", typed.arguments,
                            span.space == debug::Space::Lds ? "by this work-group so far" : "in this launch",
                            listed < writers.count ? "; the last:"
                            : listed               ? ":"
                                                   : ""));
    for (const debug::Touch& touch : writers.latest) {
        console.record["writes"].push_back(jsonOf(console.target(), touch));
        console.say("  " + touchText(console.target(), touch, type));
    }
    if (!writers.whyPartial.empty()) console.say("Not all of the launch was searched: " + writers.whyPartial);
    if (writers.count) showStop(console);
}

void showWaves(Console& console, const Typed&) {
    const debug::View& view = *console.state().view;
    Table table({">Wave", "State", ">Executed", "EXEC", "At"});
    for (size_t number = 0; number < view.waves.size(); ++number) {
        const debug::WaveSummary& wave = view.waves[number];
        const bool hasEnded = wave.state == debug::WaveState::Ended;
        Json json = {{"wave", number}, {"state", nameOf(wave.state)}, {"executed", wave.executed}, {"exec", wave.exec}};
        if (!hasEnded) json.update(placeJson(console.target().code, wave.pc));
        console.record["waves"].push_back(json);
        table.add({fmt::format("{}{}", number == view.wave ? "* " : "", number), std::string(nameOf(wave.state)),
                   std::to_string(wave.executed), fmt::format("{:016x}", wave.exec),
                   hasEnded ? "" : placeText(console.target().code, wave.pc)});
    }
    if (!console.isJson) table.print();
}

void showBuffers(Console& console, const Typed&) {
    const DebugTarget& target = console.target();
    Table table({"Name", "Type", "Value", ">Bytes", "Resource", "Note"});
    Json& list = console.record["names"] = Json::array();
    for (const debug::Symbol& symbol : target.symbols) {
        if (target.isAlias(symbol)) continue;
        std::vector<std::string> row{symbol.name, symbol.type.name(), valueText(symbol.type, symbol.bits)};
        Json& json =
            list.emplace_back(Json{{"name", row[0]}, {"type", row[1]}, {"text", row[2]}, {"bits", symbol.bits}});
        if (const auto region = std::ranges::find(target.regions, symbol.name, &Region::name);
            region != target.regions.end()) {
            json.update({{"bytes", region->size}, {"resource", region->resource}, {"match", nameOf(region->match)}});
            row.insert(row.end(), {std::to_string(region->size), region->resource,
                                   region->match == Match::ByOrder ? "named by its order among others like it"
                                   : region->isImage               ? "an image, as it is tiled"
                                                                   : ""});
        }
        table.add(std::move(row));
    }
    if (!console.isJson) table.print();
}

void showBreakpoints(Console& console, const Typed&) {
    Table table({">Number", "Kind", "Enabled", ">Hits", "What"});
    Json& list = console.record["breakpoints"] = Json::array();
    for (const Breakpoint& each : console.state().breakpoints) {
        list.push_back(jsonOf(each));
        table.add({std::to_string(each.trap.number), std::string(each.kind()), each.isEnabled ? "yes" : "no",
                   std::to_string(each.hits), each.text()});
    }
    if (list.empty()) console.say("There are no breakpoints or watchpoints.");
    if (!console.isJson) table.print();
}

}  // namespace gpuscope::cli
