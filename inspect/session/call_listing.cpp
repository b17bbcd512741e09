#include "inspect/session/call_listing.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>

#include "inspect/cancellation.h"

namespace gpuscope::inspect {

void forEachCall(CallPrinter& printer, const CallFilter& filter,
                 const std::function<void(const replay::RecordedCall& call, std::string_view text)>& visit) {
    std::optional<RE2> pattern;
    if (filter.pattern && !pattern.emplace(*filter.pattern, RE2::Quiet).ok())
        throw std::runtime_error(fmt::format("'{}' is no regular expression: {}", *filter.pattern, pattern->error()));
    replay::CallReader& reader = printer.reader();
    reader.seek(filter.from);
    std::string text;
    for (uint64_t shown = 0; shown < filter.count;) {
        const replay::RecordedCall* call = reader.next();
        if (!call) return;
        if (pattern && call->number % 4096 == 0) throwIfCancelled(call->number, reader.callCount());
        if (!filter.origins.admit(reader.processOf(*call), call->record.header().thread, call->record.header().context))
            continue;
        text.clear();
        printer.append(text, *call);
        if (pattern && !RE2::PartialMatch(text, *pattern)) continue;
        visit(*call, text);
        ++shown;
    }
}

}  // namespace gpuscope::inspect
