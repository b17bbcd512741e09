// Steps through a capture's events as the GUI does, asking for each one's state and first target.
// Usage: stepping_bench CAPTURE FIRST_EVENT. Prints the median and the longest step, in milliseconds.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "inspect/session/session.h"

int main(int argc, char** argv) {
    using namespace gpuscope;
    if (argc != 3) return 2;
    inspect::Session session(argv[1]);
    std::vector<double> times;
    for (uint64_t id = std::stoull(argv[2]); id < session.eventCount(); ++id) {
        const auto start = std::chrono::steady_clock::now();
        const std::vector<replay::Binding>& bindings = session.state(storage::EventId{id}).bindings;
        const auto target = std::ranges::find(bindings, replay::Role::ColorTarget, &replay::Binding::role);
        if (target != bindings.end()) session.contents(storage::EventId{id}, {target->resource.id});
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    if (times.size() < 2) return 2;
    times.erase(times.begin());  // Getting to the first event is no step.
    std::ranges::sort(times);
    fmt::print("{:.1f} {:.1f}\n", times[times.size() / 2], times.back());
}
