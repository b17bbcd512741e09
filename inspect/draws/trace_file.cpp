#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "inspect/draws/observations.h"

namespace gpuscope::inspect {

// Events were timed one by one, so each is placed where the one before ends. Times are in microseconds, which Perfetto
// rounds to nanoseconds. It takes a pid or tid of 0 for none.
void writeTrace(const Session& session, const std::vector<EventTime>& times, NewFile& out) {
    using Json = nlohmann::ordered_json;
    const auto write = [&](std::string_view text) { out.write(std::as_bytes(std::span(text))); };
    const char* separator = "\n";
    const auto add = [&](const Json& item) {
        write(std::exchange(separator, ",\n") + item.dump(-1, ' ', false, Json::error_handler_t::replace));
    };
    const auto groups = session.debugGroups();
    std::set<std::pair<uint32_t, uint32_t>> threads;
    uint64_t now = 0;
    write(R"({"traceEvents":[)");
    for (const auto& [event, nanoseconds] : times) {
        Json details = {{"event", event.id}, {"call", event.call}, {"frame", event.frame}};
        if (const auto group = groups.find(event.debugGroup.value_or(-1)); group != groups.end())
            details["group"] = group->second.name;
        add({{"name", event.function},
             {"cat", event.kind},
             {"ph", "X"},
             {"ts", double(now) / 1000},
             {"dur", double(nanoseconds) / 1000},
             {"pid", event.process + 1},
             {"tid", event.thread + 1},
             {"args", std::move(details)}});
        threads.emplace(event.process, event.thread);
        // In a viewer that keeps microseconds in floating point, slices that touch could overlap.
        now += nanoseconds + 2;
    }
    for (const auto& [process, thread] : threads)
        for (const auto& [key, name] : {std::pair{"process_name", fmt::format("Process {} of the capture", process)},
                                        {"thread_name", fmt::format("Device time of thread {}", thread)}})
            add({{"name", key}, {"ph", "M"}, {"pid", process + 1}, {"tid", thread + 1}, {"args", {{"name", name}}}});
    write("\n]}\n");
    out.finish();
}

}  // namespace gpuscope::inspect
