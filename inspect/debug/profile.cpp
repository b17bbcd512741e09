#include "inspect/debug/profile.h"

#include <fmt/core.h>

namespace gpuscope::inspect {
namespace {

std::string mean(uint64_t sum, uint64_t count) {
    if (count == 0) return "";
    return sum % count == 0 ? std::to_string(sum / count) : fmt::format("{:.1f}", double(sum) / double(count));
}

}  // namespace

void Measured::add(const Measured& other) {
    using debug::Counts;
    for (const auto count :
         {&Counts::executions, &Counts::activeLanes, &Counts::accesses, &Counts::transactions,
          &Counts::fewestTransactions, &Counts::ldsAccesses, &Counts::ldsPasses, &Counts::bankConflicts})
        this->*count += other.*count;
    laneExecutions += other.laneExecutions;
}

std::string Measured::lanesText() const { return mean(activeLanes, laneExecutions); }

std::string Measured::transactionsText() const {
    const std::string text = mean(transactions, accesses), fewest = mean(fewestTransactions, accesses);
    return text == fewest ? text : fmt::format("{} ({})", text, fewest);
}

std::string Measured::conflictsText() const { return ldsAccesses ? std::to_string(bankConflicts) : ""; }

std::string Measured::description() const {
    std::string text = fmt::format("{} instructions executed by waves", executions);
    if (laneExecutions) text += fmt::format("\n{} of 64 lanes active in vector instructions", lanesText());
    if (accesses)
        text += fmt::format("\n{} memory accesses in {} transactions of 64 bytes, where {} could hold the bytes",
                            accesses, transactions, fewestTransactions);
    if (ldsAccesses)
        text += fmt::format("\n{} LDS accesses in {} passes, {} of them for bank conflicts", ldsAccesses, ldsPasses,
                            bankConflicts);
    return text;
}

DebugProfile::DebugProfile(const DebugCode& code, const debug::Reply& reply)
    : groups(reply.groups), groupsDone(reply.groupsDone), whyPartial(whyCutShort(reply.reached)) {
    for (const debug::Counts& counts : reply.counts) {
        const std::optional<CodePlace> place = code.placeOf(counts.address);
        Measured measured{counts};
        if (place && usesLanes(code.instructionAt(*place))) {
            measured.laneExecutions = counts.executions;
        } else {
            measured.activeLanes = 0;
        }
        byAddress[counts.address] = measured;
        total.add(measured);
        if (const std::optional<SourceLine> line = code.lineAt(counts.address)) byLine[*line].add(measured);
    }
}

std::string whyCutShort(const debug::Stop& reached) {
    switch (reached.reason) {
    case debug::StopReason::Fault: return "the launch ends at a fault (" + reached.cause + ")";
    case debug::StopReason::Runaway: return "a work-group reached the limit of instructions";
    case debug::StopReason::Interrupted: return "it was interrupted";
    default: return "";
    }
}

}  // namespace gpuscope::inspect
