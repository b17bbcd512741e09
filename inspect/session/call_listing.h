// Lists the calls that pass a filter, as text.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "inspect/session/call_text.h"

namespace gpuscope::inspect {

struct Origins {
    std::optional<uint32_t> process, thread, context;

    bool admit(uint32_t fromProcess, uint32_t fromThread, uint32_t fromContext) const {
        return process.value_or(fromProcess) == fromProcess && thread.value_or(fromThread) == fromThread &&
               context.value_or(fromContext) == fromContext;
    }
};

struct CallFilter {
    uint64_t from = 0;
    uint64_t count = UINT64_MAX;         // Of those that pass.
    std::optional<std::string> pattern;  // RE2, searched for in the call's text.
    Origins origins;
};

void forEachCall(CallPrinter& printer, const CallFilter& filter,
                 const std::function<void(const replay::RecordedCall& call, std::string_view text)>& visit);

}  // namespace gpuscope::inspect
