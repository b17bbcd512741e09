// Lets whoever started slow work follow it and give it up, however deep in the calls the time is spent.
#pragma once

#include <cstdint>
#include <functional>

namespace gpuscope::inspect {

// While it lives, it is asked by the work on its thread. Returning false cancels that work.
class WorkWatch {
public:
    using KeepsGoing = std::function<bool(uint64_t done, uint64_t total)>;

    explicit WorkWatch(KeepsGoing keepsGoing);
    ~WorkWatch();
    WorkWatch(const WorkWatch&) = delete;

private:
    KeepsGoing outer_;
};

// For slow work to call now and then; a total of 0 says that it is not known. With no watch, nothing is cancelled.
bool isCancelled(uint64_t done = 0, uint64_t total = 0);
void throwIfCancelled(uint64_t done = 0, uint64_t total = 0);

}  // namespace gpuscope::inspect
