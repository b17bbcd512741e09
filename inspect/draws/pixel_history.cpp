#include "inspect/draws/pixel_history.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "inspect/draws/fresh_worker.h"
#include "inspect/draws/targets.h"

namespace gpuscope::inspect {

PixelHistory pixelHistory(Session& session, const PixelQuestion& question) {
    const Event event = session.event(question.event);
    const uint64_t firstCall = firstCallFrom(session, event, question.from);
    PixelHistory history{targetsOf(session, event, question.target)};
    const auto [width, height] = sizeOf(history.targets[0]);
    if (question.x >= width || question.y >= height)
        throw std::runtime_error(fmt::format("pixel {},{} is outside {}, which is {}x{}", question.x, question.y,
                                             history.targets[0].resource.id, width, height));
    replay::Reply reply = askAfresh(session, {.task = replay::Task::History,
                                              .end = uint64_t(event.call) + 1,
                                              .eventCall = uint64_t(event.call),
                                              .pixel = {question.x, question.y, history.targets, firstCall}});
    for (replay::PixelChange& change : reply.history)
        if (const auto id = session.eventAtOrBefore(CallId{change.call}))
            history.entries.push_back({session.event(*id), std::move(change)});
    return history;
}

std::string textOf(const replay::PixelValue& value) {
    std::string text;
    for (const double channel : value.color)
        text += channel == std::floor(channel) ? fmt::format(" {}", channel) : fmt::format(" {:.4g}", channel);
    if (value.depth >= 0) text += fmt::format(" z={:.7g}", value.depth);
    if (value.stencil >= 0) text += fmt::format(" s={}", value.stencil);
    return text.erase(0, 1);
}

std::string textOf(const replay::DrawPlace& place) {
    std::string text;
    for (const auto& [name, number] :
         {std::pair{"draw", place.draw}, {"instance", place.instance}, {"primitive", place.primitive}})
        if (number >= 0) text += fmt::format(", {} {}", name, number);
    return text.erase(0, 2);
}

std::string textOf(replay::Verdict verdict) {
    return fmt::format("{}{}",
                       verdict == replay::Verdict::Passed ? "" : "rejected: ", replay::kVerdictNames[size_t(verdict)]);
}

}  // namespace gpuscope::inspect
