#include <algorithm>
#include <utility>

#include "replay/worker/draws/held_event.h"
#include "replay/worker/draws/observations.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {
namespace {

// Timestamps, since the program may have a GL_TIME_ELAPSED query of its own active.
std::optional<uint64_t> playTimed(GlPlayer& player, const HeldEvent& event) {
    const GlContext* context = player.contexts().use(event.call().record.header().context);
    if (!context ||
        !context->features.has(33, 0, context->features.es ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query") ||
        (context->features.fixedFunction && api::glInteger(GL_LIST_INDEX))) {
        event.play(player);
        return std::nullopt;
    }
    GLuint queries[2] = {};
    GLuint64 stamps[2] = {};
    DRIVER(glGenQueries)(2, queries);
    DRIVER(glFinish)();
    DRIVER(glQueryCounter)(queries[0], GL_TIMESTAMP);
    // It takes stamps as it fills tiles, when the vertices have long been shaded.
    if (api::glText(GL_RENDERER).starts_with("llvmpipe")) DRIVER(glFinish)();
    event.play(player);
    DRIVER(glQueryCounter)(queries[1], GL_TIMESTAMP);
    StateChanges changes(context->features);
    changes.unbindQueryBuffer();
    for (const int i : {0, 1}) DRIVER(glGetQueryObjectui64v)(queries[i], GL_QUERY_RESULT, &stamps[i]);
    DRIVER(glDeleteQueries)(2, queries);
    return stamps[1] && stamps[1] >= stamps[0] ? std::optional(stamps[1] - stamps[0]) : std::nullopt;
}

// Takes those at the front that have ended.
void collect(std::deque<std::pair<uint64_t, cl_event>>& commands, bool all, std::vector<CallTime>& times) {
    for (; !commands.empty(); commands.pop_front()) {
        const auto [call, event] = commands.front();
        const auto start = api::clInfo<cl_ulong>(DRIVER(clGetEventProfilingInfo), event, CL_PROFILING_COMMAND_START);
        const auto end = api::clInfo<cl_ulong>(DRIVER(clGetEventProfilingInfo), event, CL_PROFILING_COMMAND_END);
        if (!end && !all) return;
        if (end && end >= start) times.push_back({call, end - start});
        DRIVER(clReleaseEvent)(event);
    }
}

}  // namespace

std::vector<CallTime> timeEvents(Player& player, const Request& request) {
    std::vector<CallTime> times;
    std::map<std::pair<GlPlayer*, uint32_t>, HeldEvent> held;
    std::deque<std::pair<uint64_t, cl_event>> commands;
    bool mayWaitForEver = false;
    player.playTo(request.end, [&](const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
        if (call.function->api == api::Api::Cl) {
            if (const cl_event event = cl.playProfiled(call)) commands.emplace_back(call.number, event);
            mayWaitForEver = cl.objects().openUserEvents > 0;
            return collect(commands, false, times);
        }
        HeldEvent& event = held[{&gl, call.record.header().context}];
        if (!event.isOpen() && !HeldEvent::startsWith(call)) return gl.play(call);
        if (!event.add(call)) return;
        if (const auto time = playTimed(gl, std::exchange(event, {}))) times.push_back({call.number, *time});
    });
    for (const auto& [call, event] : commands)
        if (!mayWaitForEver) DRIVER(clWaitForEvents)(1, &event);
    collect(commands, true, times);
    std::ranges::sort(times, {}, &CallTime::call);
    return times;
}

}  // namespace gpuscope::replay
