// What the checkers of one thread have found in a launch: for each rule and instruction the first case, and a count.
#pragma once

#include <map>
#include <optional>

#include "decode/kernel_log/kernel_log.h"
#include "vgpu/waves/work_group.h"

namespace gpuscope::vgpu {

// A lane of the running work-group, at the instruction that has this address.
struct Actor {
    uint64_t address = 0;
    uint32_t wave = 0;
    uint32_t lane = 0;
};

class Findings {
public:
    using Key = std::pair<uint64_t, decode::KernelRule>;

    void enter(const WorkGroup& group) { group_ = &group; }
    const WorkGroup& group() const { return *group_; }

    // Counts a case. Returns the finding if it is new, for the caller to say what the problem is.
    decode::KernelFinding* add(decode::KernelRule rule, const Actor& actor, const std::optional<Actor>& other = {});

    // Keeps the cases of the earlier work-group, so that the result does not depend on the threads.
    void merge(const Findings& other);
    const std::map<Key, decode::KernelFinding>& all() const { return all_; }

private:
    decode::KernelPlace placeOf(const Actor& actor) const;

    const WorkGroup* group_ = nullptr;
    std::map<Key, decode::KernelFinding> all_;
};

}  // namespace gpuscope::vgpu
